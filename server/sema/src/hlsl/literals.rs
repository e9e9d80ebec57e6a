//! Numbers. One with no suffix has no type until it meets one, so its exact value is kept beside it.

use syntax::literal::{self, Number};
use syntax::tree::Name;
use syntax::{Symbol, TokenRange};

use crate::check::Checker;
use crate::constant::{Const, Lane};
use crate::hir::{ExprId, ExprKind, Operation};
use crate::types::Scalar;

pub(super) fn suffixed(number: Number, suffix: &str, has_16_bit_types: bool) -> Option<Scalar> {
    Some(match (number, suffix.to_ascii_lowercase().as_str()) {
        (Number::Integer(value), "u") if value > u32::MAX.into() => Scalar::U64,
        (Number::Integer(_), "u") => Scalar::U32,
        (Number::Integer(_), "'") => Scalar::I32,
        (Number::Integer(_), "l" | "ll") => Scalar::I64,
        (Number::Integer(_), "ul" | "lu" | "ull" | "llu") => Scalar::U64,
        (Number::Float(_), "f") => Scalar::F32,
        (Number::Float(_), "h") if has_16_bit_types => Scalar::F16,
        (Number::Float(_), "h") => Scalar::Half,
        (Number::Float(_), "l") => Scalar::F64,
        _ => return None,
    })
}

pub(super) fn number(c: &mut Checker<'_>, text: &str, range: TokenRange) -> ExprId {
    let exact = |number| match number {
        Number::Integer(value) => {
            Const::new(if value >> 63 == 0 { Scalar::I64 } else { Scalar::U64 }.ty(), [Lane(value)])
        }
        Number::Float(value) => Const::new(Scalar::F64.ty(), [Lane::float(Scalar::F64, value)]),
    };
    if let Some(binary) = text.strip_prefix("0b").or_else(|| text.strip_prefix("0B"))
        && let (digits, suffix) = binary.split_at(binary.find(|it| !matches!(it, '0' | '1')).unwrap_or(binary.len()))
        && let Ok(value) = u64::from_str_radix(digits, 2)
        && suffix.chars().all(|letter| "uUlL".contains(letter))
    {
        return number(c, &format!("{value:#x}{suffix}"), range);
    }
    // `1.xxx` is one token, but an integer and a swizzle.
    let swizzled = text.split_once('.').filter(|(_, letters)| letters.starts_with(['x', 'r']));
    match (literal::number(swizzled.map_or(text, |(digits, _)| digits)), swizzled) {
        (Ok((number, "")), None) => push(c, exact(number), range),
        (Ok((number, "")), Some((_, letters))) => {
            let scalar = push(c, exact(number), range);
            super::access::member(c, scalar, Name { text: Symbol::new(letters), token: range.start }, range)
        }
        _ => c.number(text, range),
    }
}

/// Adds a literal. Until it is converted, it counts as the narrowest of the usual types that holds it.
pub(super) fn push(c: &mut Checker<'_>, exact: Const, range: TokenRange) -> ExprId {
    let from = exact.ty.scalar().unwrap_or(Scalar::I64);
    let scalar = match exact.as_integer() {
        None => Scalar::F32,
        Some(value) if i32::try_from(value).is_ok() => Scalar::I32,
        Some(value) if u32::try_from(value).is_ok() => Scalar::U32,
        Some(_) => from,
    };
    let id = c.push_known(Const::new(scalar.ty(), [exact.lanes[0].convert(from, scalar)]), range);
    c.literals.insert(id, Some(exact));
    id
}

pub(super) fn is_literal(c: &Checker<'_>, id: ExprId) -> bool {
    c.literals.contains_key(&id)
}

pub(super) fn exact(c: &Checker<'_>, id: ExprId) -> Option<Const> {
    c.literals.get(&id)?.clone()
}

/// Gives a literal its type. Anything else is left as it is.
pub(super) fn settle(c: &mut Checker<'_>, id: ExprId, scalar: Scalar) -> ExprId {
    let range = c.range(id);
    match (c.literals.remove(&id), &c.body[id].kind) {
        (Some(Some(exact)), _) => {
            let lane = exact.lanes[0].convert(exact.ty.scalar().unwrap_or(scalar), scalar);
            c.push_known(Const::new(scalar.ty(), [lane]), range)
        }
        (Some(None), ExprKind::Operation(Operation::Select, operands)) => {
            let [condition, then, otherwise] = [operands[0], operands[1], operands[2]];
            let operands = [condition, settle(c, then, scalar), settle(c, otherwise, scalar)];
            c.operate(Operation::Select, &operands, scalar.ty(), range)
        }
        _ => id,
    }
}

/// The scalar type in which some values are combined. A literal takes that of the others if it is of their kind.
pub(super) fn common_scalar(c: &Checker<'_>, values: impl Iterator<Item = ExprId> + Clone) -> Option<Scalar> {
    let of = |literal: bool| {
        let scalars = values.clone().filter(|&id| is_literal(c, id) == literal).filter_map(|id| c.ty(id).scalar());
        scalars.reduce(super::shapes::common_scalar)
    };
    match (of(false), of(true)) {
        (Some(typed), Some(literal))
            if typed.is_float() || (typed.is_integer() && literal.is_integer() && literal.bits() <= 32) =>
        {
            Some(typed)
        }
        (Some(typed), Some(literal)) => Some(super::shapes::common_scalar(typed, literal)),
        (typed, literal) => typed.or(literal),
    }
}
