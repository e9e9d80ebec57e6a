//! Implicit conversions.

use super::types::{Pointer, is_same};
use super::{has_version_2, type_names};
use crate::check::Checker;
use crate::codes;
use crate::constant::{Const, Value};
use crate::dialect::Conversions;
use crate::hir::{ExprId, ExprKind, Operation};
use crate::model::Conversion;
use crate::qualifiers::Flags;
use crate::types::{Scalar, Ty};

/// From best to worst, for choosing among overloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
    Promotion,
    Conversion,
    Splat,
    /// Between pointers to different things. C allows it, with a warning.
    Reinterpretation,
}

pub(super) struct Implicit;

/// Whether one exists can depend on the value, as for a null pointer, so all is left to [`implicit`].
impl Conversions for Implicit {
    fn between(&self, from: Ty, to: Ty) -> Option<Conversion> {
        let decayed = from.as_array().map(|(element, _)| element).or(from.pointer().map(|pointer| pointer.pointee));
        Some(match (decayed, to.pointer()) {
            (Some(from), Some(to)) if is_same(from, to.pointee) => Conversion::Same,
            (Some(from), Some(to)) if from.is_void() || to.pointee.is_void() => Conversion::Implicit,
            (Some(_), Some(_)) => Conversion::Explicit,
            _ if is_same(from, to) => Conversion::Same,
            _ if from.numeric().is_some_and(|it| it.is_scalar()) && to.numeric().is_some() => Conversion::Implicit,
            _ => Conversion::None,
        })
    }

    fn rank(&self, _: &Checker<'_>, _: Ty, _: Ty) -> Option<u8> {
        Some(1)
    }

    fn convert(&self, checker: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
        implicit(checker, value, to)
    }
}

pub(super) fn promoted(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool || (scalar.is_integer() && scalar.bits() < 32) { Scalar::I32 } else { scalar }
}

pub(super) fn is_null(checker: &Checker<'_>, id: ExprId) -> bool {
    let ty = checker.ty(id);
    let can_be = ty.is_integer_scalar() || ty.pointer().is_some_and(|pointer| pointer.pointee.is_void());
    can_be && matches!(&checker.body[id].kind, ExprKind::Value(value) if value.is_zero())
}

/// Whether all that lies in the first pointer's address space lies in the second's.
pub(super) fn space_fits(checker: &Checker<'_>, from: Pointer, to: Pointer) -> bool {
    match (from.space(), to.space()) {
        (from, to) if from == to => true,
        (from, Flags::GENERIC_SPACE) => from != Flags::CONSTANT_SPACE,
        // In OpenCL C 1.2, which the program may be, these are one space.
        (Flags::GENERIC_SPACE, Flags::PRIVATE_SPACE) => checker.features.settings.is_version_inferred,
        _ => false,
    }
}

pub(super) fn rank(checker: &Checker<'_>, value: ExprId, to: Ty) -> Option<Rank> {
    let from = checker.ty(value);
    if let Some((source, target)) = from.pointer().zip(to.pointer()).filter(|_| !is_null(checker, value)) {
        return space_fits(checker, source, target).then(|| pointer_rank(source, target));
    }
    Some(match (from.numeric(), to.numeric()) {
        _ if is_same(from, to) => Rank::Exact,
        (Some(from), _) if !from.is_scalar() => return None,
        (Some(_), Some(to)) if !to.is_scalar() => Rank::Splat,
        (Some(from), Some(to)) => match (from.scalar, to.scalar) {
            (Scalar::F32, Scalar::F64) | (Scalar::F16, Scalar::F32) => Rank::Promotion,
            (from, to) if promoted(from) == to => Rank::Promotion,
            _ => Rank::Conversion,
        },
        _ if to.is_pointer() && is_null(checker, value) => Rank::Conversion,
        _ if from.is_pointer() && to == Scalar::Bool.ty() => Rank::Conversion,
        _ if to.is_sampler() && from.is_integer_scalar() => Rank::Conversion,
        _ => return None,
    })
}

pub(super) fn pointer_rank(from: Pointer, to: Pointer) -> Rank {
    match is_same(from.pointee, to.pointee) {
        _ if from.flags.contains(Flags::CONST) && !to.flags.intersects(Flags::CONST | Flags::CONSTANT_SPACE) => {
            Rank::Reinterpretation
        }
        true if from.space() == to.space() => Rank::Exact,
        true => Rank::Promotion,
        false if from.pointee.is_void() || to.pointee.is_void() => Rank::Conversion,
        false => Rank::Reinterpretation,
    }
}

/// Converts as an assignment does, or reports that it cannot.
pub(super) fn implicit(checker: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
    let (from, at) = (checker.ty(value), checker.range(value));
    if from.is_error() || to.is_error() {
        return checker.push(ExprKind::Value(Value::Error), to, at);
    }
    let mismatch = |checker: &Checker<'_>| format!("expected {}, found {}", checker.show(to), checker.show(from));
    match rank(checker, value, to) {
        None => {
            let message = mismatch(checker);
            let help = remedy(checker, from, to);
            checker.report(codes::TYPE_MISMATCH, at, message).help = help;
            return checker.push(ExprKind::Value(Value::Error), to, at);
        }
        Some(Rank::Reinterpretation) => {
            let message = mismatch(checker);
            checker.report(codes::INCOMPATIBLE_POINTER, at, message).help("cast it, if that is meant".into());
        }
        Some(_) => {}
    }
    convert(checker, value, to)
}

fn remedy(checker: &Checker<'_>, from: Ty, to: Ty) -> Option<String> {
    if let Some(target) = to.pointer().filter(|_| from.is_pointer()) {
        let is_unstated = target.space() == Flags::PRIVATE_SPACE && !has_version_2(checker.features);
        let reason = if is_unstated { ", and one that names none is `private`" } else { "" };
        return Some(format!("a pointer cannot change its address space{reason}"));
    }
    let is_alike = from.lanes() > 1 && from.lanes() == to.lanes();
    is_alike.then(|| format!("convert it with `convert_{}(...)`", type_names::spell(to)))
}

/// Converts whether or not that is implicit.
pub(super) fn convert(checker: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
    let (from, at) = (checker.ty(value), checker.range(value));
    match to.numeric() {
        _ if from == to => value,
        _ if to.is_pointer() && is_null(checker, value) => checker.push(ExprKind::Value(Value::Zero), to, at),
        Some(vector) if vector.is_vector() && from.lanes() == 1 => {
            let lane = checker.convert(value, vector.scalar.ty());
            checker.operate(Operation::Construct, &[lane], to, at)
        }
        None if to.is_sampler() => match checker.required_constant(value, "a sampler") {
            Some(Value::Known(known)) => checker.push_known(Const { ty: to, ..known }, at),
            _ => checker.push(ExprKind::Value(Value::Error), to, at),
        },
        _ => checker.convert(value, to),
    }
}
