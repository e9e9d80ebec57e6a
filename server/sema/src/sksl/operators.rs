//! Operators with two or three operands.

use syntax::{TokenRange, tree};

use super::conversions::{Cost, convert, cost};
use super::type_names::{is_atomic, is_opaque};
use super::{es2, swizzles};
use crate::check::Checker;
use crate::codes;
use crate::hir::{BinaryOp, ExprId, ExprKind, Operation};
use crate::types::{Guise, Numeric, Scalar, Ty};

/// The types to which the operands convert, and that of the result.
type Typing = ([Ty; 2], Ty);

pub(super) fn check_operand(c: &mut Checker<'_>, ty: Ty, at: TokenRange) {
    if is_atomic(ty) {
        c.report(codes::INVALID_OPERANDS, at, "an `atomicUint` is used only through the atomic functions".into());
    }
}

fn is_for_integers(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Rem | Shl | Shr | BitAnd | BitOr | BitXor)
}

/// The one of two types to which the other converts more cheaply.
fn common(c: &Checker<'_>, left: Ty, right: Ty) -> Option<Ty> {
    // Of two literals, the one that holds more.
    let is_large = left.numeric().is_some_and(|left| left.guise == Guise::Literal && left.scalar == Scalar::U32);
    let allowed = |from, to| cost(from, to).filter(|cost: &Cost| cost.is_allowed(c.features));
    match (allowed(right, left), allowed(left, right)) {
        (Some(to_left), Some(to_right)) if to_left < to_right || is_large => Some(left),
        (_, Some(_)) => Some(right),
        (to_left, None) => to_left.map(|_| left),
    }
}

fn component(number: Numeric) -> Ty {
    Numeric { columns: 1, rows: 1, ..number }.ty()
}

fn typing(c: &Checker<'_>, op: BinaryOp, [left, right]: [Ty; 2], assigns: bool) -> Option<Typing> {
    use BinaryOp::*;
    let boolean = Scalar::Bool.ty();
    match op {
        _ if [left, right].iter().any(|ty| ty.is_void() || ty.is_error() || ty.contains(&is_opaque)) => return None,
        Eq | NotEq => return common(c, left, right).map(|ty| ([ty; 2], boolean)),
        And | Or | Xor => return (left == boolean && right == boolean).then_some(([boolean; 2], boolean)),
        _ => {}
    }
    let (a, b) = (left.numeric()?, right.numeric()?);
    let shared = match assigns {
        true => c.rank(component(b), component(a)).map(|_| component(a)),
        false => common(c, component(a), component(b)),
    };
    let shared = shared?.numeric().filter(|it| it.scalar != Scalar::Bool)?;
    let shaped = |columns, rows| Numeric { columns, rows, ..shared }.ty();
    let operands = [a, b].map(|operand| shaped(operand.columns, operand.rows));
    let result = match op {
        _ if is_for_integers(op) && !shared.scalar.is_integer() => return None,
        Less | LessEq | Greater | GreaterEq => (a.is_scalar() && b.is_scalar()).then_some(boolean)?,
        _ if a.is_scalar() => operands[1],
        _ if b.is_scalar() => operands[0],
        Mul if a.is_matrix() => (a.columns == b.rows).then(|| shaped(b.columns, a.rows))?,
        Mul if b.is_matrix() => (a.rows == b.rows).then(|| shaped(1, b.columns))?,
        _ => a.has_shape_of(b).then_some(operands[0])?,
    };
    (!assigns || result == left).then_some((operands, result))
}

/// A whole number that is known, and not by a constant's name, takes the type of an integer beside it.
fn operand_types(c: &Checker<'_>, written: [tree::ExprId; 2], values: [ExprId; 2]) -> [Ty; 2] {
    let types = values.map(|value| c.ty(value));
    let adapts = |side: usize| {
        let is_name = matches!(c.tree[c.unparenthesised(written[side])].kind, tree::ExprKind::Name(_));
        let is_other_literal = types[1 - side].numeric().is_some_and(|other| other.guise == Guise::Literal);
        types.iter().all(|ty| ty.is_integer_scalar())
            && c.known(values[side]).is_some()
            && !is_name
            && !is_other_literal
    };
    match (adapts(0), adapts(1)) {
        (true, false) => [types[1]; 2],
        (false, true) => [types[0]; 2],
        _ => types,
    }
}

fn has_zero(c: &Checker<'_>, value: ExprId) -> bool {
    match (c.known(value), &c.body[value].kind) {
        (Some(known), _) => {
            let is_float = known.ty.scalar().is_some_and(Scalar::is_float);
            known.lanes.iter().any(|lane| if is_float { lane.as_float() == 0.0 } else { lane.0 == 0 })
        }
        (_, ExprKind::Operation(Operation::Construct, parts)) => parts.iter().any(|&part| has_zero(c, part)),
        _ => false,
    }
}

fn check_operator(c: &mut Checker<'_>, op: BinaryOp, [left, right]: [ExprId; 2], at: TokenRange) {
    if is_for_integers(op) {
        es2::limit(c, at, &format!("has no `{}`", op.spelling()));
    }
    es2::limit_arrays(c, c.ty(left), at, "compare");
    let distance = c.known(left).and(c.known(right)).and_then(|known| known.as_integer());
    if matches!(op, BinaryOp::Div | BinaryOp::Rem) && has_zero(c, right) {
        c.report(codes::INVALID_CONSTANT, at, "this divides by zero".into());
    } else if matches!(op, BinaryOp::Shl | BinaryOp::Shr) && distance.is_some_and(|bits| !(0..32).contains(&bits)) {
        c.report(codes::INVALID_CONSTANT, at, "a constant can only be shifted by 0 to 31 bits".into());
    }
}

pub(super) fn binary(c: &mut Checker<'_>, op: BinaryOp, written: [tree::ExprId; 2], range: TokenRange) -> ExprId {
    let values = written.map(|operand| c.value(operand));
    let Some((wanted, result)) = typing(c, op, operand_types(c, written, values), false) else {
        return c.invalid_operands(op.spelling(), &values.map(|value| c.ty(value)), range);
    };
    let mut operands = [0, 1].map(|side| convert(c, values[side], wanted[side]));
    check_operator(c, op, operands, range);
    if matches!(op, BinaryOp::Shl | BinaryOp::Shr) && wanted[0] != result {
        operands[0] = c.operate(Operation::Construct, &operands[..1], result, c.range(operands[0]));
    }
    c.operate(Operation::Binary(op), &operands, result, range)
}

pub(super) fn assignment(
    c: &mut Checker<'_>,
    op: Option<BinaryOp>,
    written: [tree::ExprId; 2],
    range: TokenRange,
) -> ExprId {
    let target = if op.is_some() { c.value(written[0]) } else { c.expression(written[0]) };
    let (ty, value) = (c.ty(target), c.value(written[1]));
    swizzles::merge(c, target);
    if !c.write(target) {
        return c.error(range);
    }
    let types = operand_types(c, written, [target, value]);
    let value = match op {
        None if ty.contains(&is_atomic) => None,
        None if types[1] != c.ty(value) => Some(convert(c, value, ty)),
        None => Some(c.coerce(value, ty)),
        Some(op) => typing(c, op, types, true).map(|(wanted, _)| convert(c, value, wanted[1])),
    }
    .ok_or(types);
    match (value, op) {
        (Err(types), _) => {
            return c.invalid_operands(&format!("{}=", op.map_or("", BinaryOp::spelling)), &types, range);
        }
        (Ok(value), Some(op)) => check_operator(c, op, [target, value], range),
        (Ok(_), None) => es2::limit_arrays(c, ty, range, "assign"),
    }
    let value = value.unwrap_or(target);
    c.push(ExprKind::Assign { op: op.map(Operation::Binary), target, value, gives_old_value: false }, ty, range)
}

pub(super) fn conditional(
    c: &mut Checker<'_>,
    condition: tree::ExprId,
    written: [tree::ExprId; 2],
    range: TokenRange,
) -> ExprId {
    let (condition, values) = (c.condition(condition), written.map(|alternative| c.value(alternative)));
    let [a, b] = values.map(|value| c.ty(value));
    if a.is_error() || b.is_error() {
        return c.error(range);
    }
    let Some(ty) = common(c, a, b) else {
        let message = format!("the alternatives of `?:` are {} and {}", c.show(a), c.show(b));
        return c.fail(codes::TYPE_MISMATCH, range, message);
    };
    if ty.is_void() || ty.contains(&is_opaque) || es2::has_array(ty) {
        return c.invalid_operands("?:", &[ty], range);
    }
    let [then, otherwise] = values.map(|value| convert(c, value, ty));
    // What a constant condition picks can be assigned to.
    match c.known(condition).map(|known| if known.lanes[0].0 != 0 { then } else { otherwise }) {
        Some(picked) => unchanged(c, picked, range),
        None => c.operate(Operation::Select, &[condition, then, otherwise], ty, range),
    }
}

/// Skia drops a `+`, so what follows it can still be assigned to.
pub(super) fn plus(c: &mut Checker<'_>, operand: tree::ExprId, range: TokenRange) -> ExprId {
    let operand = c.value(operand);
    let ty = c.ty(operand);
    match ty.scalar().filter(|&scalar| scalar != Scalar::Bool && !is_atomic(ty)) {
        Some(_) => unchanged(c, operand, range),
        None => c.invalid_operands("+", &[ty], range),
    }
}

fn unchanged(c: &mut Checker<'_>, inner: ExprId, range: TokenRange) -> ExprId {
    c.body.exprs[inner.0 as usize].range = range;
    inner
}

pub(super) fn sequence(c: &mut Checker<'_>, written: [tree::ExprId; 2], range: TokenRange) -> ExprId {
    let [first, second] = written.map(|operand| c.value(operand));
    let types = [c.ty(first), c.ty(second)];
    if types.into_iter().any(is_opaque) {
        return c.invalid_operands(",", &types, range);
    }
    es2::limit_arrays(c, types[0], range, "apply `,` to");
    c.push(ExprKind::Sequence(first, second), types[1], range)
}
