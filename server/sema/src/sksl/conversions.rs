//! Skia's coercions, and what each costs.

use std::ops::Add;

use super::type_names::is_atomic;
use crate::check::Checker;
use crate::codes;
use crate::constant::Const;
use crate::dialect::{Conversions, Features};
use crate::hir::ExprId;
use crate::types::{Guise, Numeric, Scalar, Ty};

/// Any narrowing is worse than any widening.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    narrowing: u32,
    widening: u32,
}

impl Cost {
    /// Only runtime effects narrow without being told to.
    pub fn is_allowed(self, features: &Features) -> bool {
        self.narrowing == 0 || features.settings.sksl.effect.is_some()
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost { narrowing: self.narrowing + other.narrowing, widening: self.widening + other.widening }
    }
}

/// A coercion costs the distance between two of these.
fn priority(number: Numeric) -> u32 {
    match number.scalar {
        Scalar::F32 if number.guise == Guise::Literal => 8,
        Scalar::F32 => 10,
        Scalar::RelaxedF32 => 9,
        _ if number.guise == Guise::Literal => 5,
        Scalar::I32 => 7,
        Scalar::U32 => 6,
        Scalar::RelaxedI32 => 4,
        _ => 3,
    }
}

pub(super) fn cost(from: Ty, to: Ty) -> Option<Cost> {
    if from == to {
        return Some(Cost::default());
    }
    if let Some(((from, length), (to, wanted))) = from.as_array().zip(to.as_array()) {
        return cost(from, to).filter(|_| length == wanted);
    }
    let (a, b) = (from.numeric()?, to.numeric()?);
    if !a.has_shape_of(b) || is_atomic(from) || is_atomic(to) || [a.scalar, b.scalar].contains(&Scalar::Bool) {
        return None;
    }
    if a.guise == Guise::Literal && a.scalar.is_integer() {
        return Some(Cost::default());
    }
    let (from, to) = (priority(a), priority(b));
    (a.scalar.stored() == b.scalar.stored())
        .then(|| Cost { narrowing: from.saturating_sub(to), widening: to.saturating_sub(from) })
}

pub(super) fn rank(from: Ty, to: Ty, features: &Features) -> Option<u8> {
    let cost = cost(from, to).filter(|cost| cost.is_allowed(features))?;
    Some((cost.narrowing * 16 + cost.widening) as u8)
}

/// Converts whether or not that is implicit. A constant must fit its new type.
pub(super) fn convert(c: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
    let (from, at) = (c.ty(value), c.range(value));
    let Some(known) = c.known(value).filter(|_| from != to).cloned() else { return c.convert(value, to) };
    let Some((source, target)) = from.innermost().scalar().zip(to.innermost().scalar()) else { return value };
    if target.is_integer() {
        let bits = if target.is_relaxed() { 16 } else { 32 };
        let range = if target.is_signed() { -(1i64 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits };
        let mut numbers = known
            .lanes
            .iter()
            .map(|lane| if source.is_float() { lane.as_float() } else { lane.as_integer(source) as f64 });
        if let Some(number) = numbers.find(|&number| number < range.start as f64 || number > (range.end - 1) as f64) {
            c.report(codes::INVALID_CONSTANT, at, format!("{number} does not fit in {}", c.show(target.ty())));
        }
    }
    c.push_known(Const::new(to, known.lanes.iter().map(|lane| lane.convert(source, target))), at)
}

/// A literal that meets no other type is an `int` or a `float`.
pub(super) fn without_literal(c: &mut Checker<'_>, value: ExprId) -> ExprId {
    match c.ty(value).numeric().filter(|number| number.guise == Guise::Literal) {
        Some(number) => convert(c, value, if number.scalar.is_float() { Scalar::F32 } else { Scalar::I32 }.ty()),
        None => value,
    }
}

pub(super) struct Coercions;

impl Conversions for Coercions {
    fn are_lax(&self) -> bool {
        false
    }

    fn rank(&self, checker: &Checker<'_>, from: Ty, to: Ty) -> Option<u8> {
        rank(from, to, checker.features)
    }

    fn convert(&self, checker: &mut Checker<'_>, value: ExprId, to: Ty) -> ExprId {
        convert(checker, value, to)
    }
}
