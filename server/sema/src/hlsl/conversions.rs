//! Conversions: what they cost, and the expressions that do them.

use super::literals;
use super::shapes::{Shape, width_rank};
use crate::check::Checker;
use crate::codes;
use crate::constant::{Const, Value};
use crate::dialect::Conversions;
use crate::hir::{ExprId, ExprKind, Operation, Swizzle};
use crate::objects::{Object, ObjectKind};
use crate::types::{Guise, Length, Numeric, Scalar, Ty};

/// Each is worse than any number of those before it. What a call costs is the sum over its arguments.
const SPLAT: u32 = 1 << 9;
const PROMOTION: u32 = 1 << 13;
const NARROWING: u32 = 1 << 17;
const CHANGE_OF_KIND: u32 = 1 << 21;
const TRUNCATION: u32 = 1 << 25;

pub(super) const FLATTEN: Operation = Operation::Flatten { splits_bit_fields: false };

pub(super) struct Implicit;

impl Conversions for Implicit {
    fn rank(&self, c: &Checker<'_>, from: Ty, to: Ty) -> Option<u8> {
        cost(c, from, to, false).map(|cost| cost.min(1) as u8)
    }

    fn convert(&self, c: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
        let from = c.ty(value);
        if from.numeric().zip(to.numeric()).is_some_and(|(from, to)| to.count() < from.count()) {
            let message = format!("{} is cut down to {} here", c.show(from), c.show(to));
            let help = format!("if that is meant, cast it with `({})`", c.rules.type_name(to));
            c.report(codes::IMPLICIT_TRUNCATION, c.range(value), message).help(help);
        }
        convert(c, value, to)
    }
}

pub(super) fn scalar_cost(from: Scalar, to: Scalar, is_literal: bool) -> u32 {
    // Between equals, the usual types are the likelier to be meant.
    let oddness = match to {
        Scalar::F32 | Scalar::I32 => 0,
        Scalar::U32 | Scalar::Half => 1,
        Scalar::Bool => 4,
        _ => 2 + u32::from(to.bits() == 64),
    };
    let (a, b) = (width_rank(from), width_rank(to));
    match () {
        _ if from == to => 0,
        _ if from.is_float() != to.is_float() || to == Scalar::Bool => CHANGE_OF_KIND + oddness,
        _ if is_literal => oddness,
        _ if from == Scalar::Bool => NARROWING + oddness,
        _ if b > a && from.is_signed() == to.is_signed() => PROMOTION + (b - a) / 4,
        _ => NARROWING + a.abs_diff(b) / 4 + u32::from(from.is_signed() != to.is_signed()),
    }
}

/// `None` if there is no implicit conversion.
pub(super) fn cost(c: &Checker<'_>, from: Ty, to: Ty, is_literal: bool) -> Option<u32> {
    if from == to {
        return Some(0);
    }
    if let (Some(a), Some(b)) = (from.numeric(), to.numeric()) {
        let (source, target) = (Shape::of(a), Shape::of(b));
        let reshaping = match target.count().cmp(&source.count()) {
            _ if !source.converts_to(target) || matches!(b.guise, Guise::Enum(_)) => return None,
            std::cmp::Ordering::Less => TRUNCATION + u32::from(source.count() - target.count()),
            std::cmp::Ordering::Equal => u32::from(a.guise != b.guise || source != target),
            std::cmp::Ordering::Greater => SPLAT,
        };
        return Some(reshaping + scalar_cost(a.scalar, b.scalar, is_literal));
    }
    if let (Some((a, length)), Some((b, wanted))) = (from.as_array(), to.as_array()) {
        let is_same_shape = a.leaf_count() == b.leaf_count() && !a.contains(&Ty::is_object);
        return match wanted {
            Length::Unsized if a == b && a.is_resource() => Some(1),
            _ if length == wanted && is_same_shape => cost(c, a, b, false),
            _ => None,
        };
    }
    if let Some(object) = from.object() {
        return match (object.kind, to.object()) {
            (ObjectKind::Heap { holds_samplers, is_element: true }, Some(wanted)) => {
                (wanted.is_resource() && holds_samplers == (wanted.register() == 's')).then_some(1)
            }
            (ObjectKind::Texture { .. }, Some(wanted)) => {
                (Object { count: wanted.count, ..object } == wanted).then_some(1)
            }
            _ => Some(cost(c, object.is_constants().then_some(object.element)?, to, false)? + 1),
        };
    }
    if let Some(path) = path_to_base(from, to) {
        return Some(PROMOTION + path.len() as u32);
    }
    let is_twin = from.as_struct().is_some() && to.as_struct().is_some() && from.leaves() == to.leaves();
    (is_twin && c.features.settings.hlsl.standard < 2021).then_some(NARROWING)
}

/// The members that lead from a struct to one that it inherits from.
pub(super) fn path_to_base(from: Ty, to: Ty) -> Option<Vec<u32>> {
    if from == to {
        return Some(Vec::new());
    }
    from.as_struct()?.bases().find_map(|(index, base)| Some([vec![index], path_to_base(base, to)?].concat()))
}

pub(super) fn enter(c: &mut Checker<'_>, value: ExprId, path: &[u32]) -> ExprId {
    path.iter().fold(value, |outer, &index| {
        let ty = c.ty(outer).part(index as usize).unwrap_or_else(Ty::error);
        c.operate(Operation::Member(index), &[outer], ty, c.range(outer))
    })
}

/// What a `ConstantBuffer` holds; anything else as it is.
pub(super) fn opened(c: &mut Checker<'_>, value: ExprId) -> ExprId {
    match c.ty(value).object().filter(|object| object.is_constants()) {
        Some(object) => c.push(ExprKind::Contents(value), object.element, c.range(value)),
        None => value,
    }
}

/// As another type that is stored the same way.
pub(super) fn retype(c: &mut Checker<'_>, value: ExprId, ty: Ty) -> ExprId {
    let range = c.range(value);
    match &c.body[value].kind {
        _ if c.ty(value) == ty => value,
        ExprKind::Value(Value::Known(known)) => c.push_known(Const { ty, lanes: known.lanes.clone() }, range),
        _ if ty.numeric().is_some() && c.is_constant_expression(value) => {
            c.operate(Operation::Convert, &[value], ty, range)
        }
        _ => c.push(ExprKind::Retyped(value), ty, range),
    }
}

/// Converts in silence, by a cast if need be.
pub(super) fn convert(c: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
    let value = literals::settle(c, value, to.scalar().or(c.ty(value).scalar()).unwrap_or(Scalar::I32));
    let value = if to.is_object() { value } else { opened(c, value) };
    let (from, range) = (c.ty(value), c.range(value));
    match (from.numeric(), to.numeric()) {
        _ if from == to || from.is_error() => value,
        (Some(a), Some(b)) if a.count() > b.count() => {
            let cut = reshape(c, value, a, Shape::of(b));
            c.convert(cut, to)
        }
        (Some(a), Some(b)) if a.has_shape_of(b) && a.scalar != b.scalar => c.convert(value, to),
        (Some(a), Some(b)) if a.has_shape_of(b) => retype(c, value, to),
        (Some(a), Some(b)) => {
            let converted = c.convert(value, a.with(b.scalar));
            reshape(c, converted, Numeric { scalar: b.scalar, ..a }, Shape::of(b))
        }
        _ if let Some(path) = path_to_base(from, to) => enter(c, value, &path),
        _ if (from.is_object() && to.is_object()) || to.is_unsized_array() => retype(c, value, to),
        _ if c.known(value).is_some_and(|known| known.lanes.iter().all(|lane| lane.0 == 0)) && to.leaf_count() > 16 => {
            c.push(ExprKind::Value(Value::Zero), to, range)
        }
        _ => flatten(c, FLATTEN, &[value], to, range),
    }
}

pub(super) fn flatten(
    c: &mut Checker<'_>,
    operation: Operation,
    parts: &[ExprId],
    to: Ty,
    range: syntax::TokenRange,
) -> ExprId {
    if to.leaf_count() > Ty::MOST_LEAVES {
        return c.fail(syntax::codes::LIMIT_EXCEEDED, range, format!("this fills over {} scalars", Ty::MOST_LEAVES));
    }
    c.operate(operation, parts, to, range)
}

/// To another number of scalars, or another arrangement.
fn reshape(c: &mut Checker<'_>, value: ExprId, from: Numeric, shape: Shape) -> ExprId {
    let (to, range) = (shape.with(from.scalar), c.range(value));
    let operation = match (Shape::of(from), shape) {
        (Shape::Matrix(2.., 2..), Shape::Matrix(2.., 2..)) => Operation::Construct,
        (_, Shape::Matrix(2.., 2..)) => FLATTEN,
        _ if from.is_scalar() => Operation::Construct,
        (Shape::Matrix(_, width), Shape::Matrix(height, 1)) => {
            Operation::Swizzle(Swizzle::new((0..height).map(|row| row * width)))
        }
        _ => Operation::Swizzle(Swizzle::new(0..shape.count())),
    };
    c.operate(operation, &[value], to, range)
}
