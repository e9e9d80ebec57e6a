//! Operators. Each works on every scalar of its operands.

use syntax::tree::{self, Name};
use syntax::{Symbol, TokenRange};

use super::shapes::Shape;
use super::{calls, conversions, literals};
use crate::check::Checker;
use crate::codes;
use crate::constant::{self, Const};
use crate::hir::{BinaryOp, ExprId, ExprKind, Operation, UnaryOp};
use crate::types::{Scalar, Ty};

/// The operator of a struct, if `operand` is one.
fn overloaded(
    c: &mut Checker<'_>,
    spelling: &str,
    operand: ExprId,
    rest: &[ExprId],
    range: TokenRange,
) -> Option<ExprId> {
    let operand = conversions::opened(c, operand);
    let token = if rest.is_empty() { range.start } else { c.range(operand).end };
    calls::operator(c, Name { text: Symbol::new(&format!("operator{spelling}")), token }, operand, rest, range)
}

fn invalid(c: &mut Checker<'_>, spelling: &str, operands: &[ExprId], range: TokenRange) -> ExprId {
    if operands.iter().any(|&operand| c.ty(operand).is_error()) {
        return c.error(range);
    }
    let names: Vec<_> = operands.iter().map(|&operand| c.show(c.ty(operand))).collect();
    c.fail(codes::INVALID_OPERANDS, range, format!("`{spelling}` cannot be applied to {}", names.join(" and ")))
}

fn promoted(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::I32 } else { scalar }
}

pub(super) fn unary(c: &mut Checker<'_>, op: UnaryOp, operand: tree::ExprId, range: TokenRange) -> ExprId {
    let operand = c.value(operand);
    let Some(numeric) =
        c.ty(operand).numeric().filter(|numeric| op != UnaryOp::Complement || !numeric.scalar.is_float())
    else {
        return overloaded(c, op.spelling(), operand, &[], range)
            .unwrap_or_else(|| invalid(c, op.spelling(), &[operand], range));
    };
    let exact = literals::exact(c, operand).filter(|_| op != UnaryOp::Not);
    if let Some(result) = exact.and_then(|exact| constant::apply(Operation::Unary(op), exact.ty, &[&exact])) {
        return literals::push(c, result, range);
    }
    let ty = numeric.with(if op == UnaryOp::Not { Scalar::Bool } else { promoted(numeric.scalar) });
    let operand = conversions::convert(c, operand, ty);
    c.operate(Operation::Unary(op), &[operand], ty, range)
}

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Eq | NotEq | Less | LessEq | Greater | GreaterEq)
}

/// The scalar type in which an operator computes.
fn working_scalar(c: &Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Scalar> {
    use BinaryOp::*;
    let common = literals::common_scalar(c, [left, right].into_iter())?;
    match op {
        Xor => None,
        And | Or => Some(Scalar::Bool),
        Eq | NotEq => Some(common),
        Shl | Shr | BitAnd | BitOr | BitXor if common.is_float() => None,
        Shl | Shr if !literals::is_literal(c, left) || common.bits() < 64 => c.ty(left).scalar().map(promoted),
        _ => Some(promoted(common)),
    }
}

/// The right operand as the operation needs it. A shift takes only the low bits of its distance.
fn right_operand(c: &mut Checker<'_>, op: BinaryOp, right: ExprId, ty: Ty) -> ExprId {
    let right = coerce_operand(c, right, ty);
    let Some(numeric) = ty.numeric().filter(|_| matches!(op, BinaryOp::Shl | BinaryOp::Shr)) else { return right };
    let lane = Const::number(numeric.scalar, i64::from(numeric.scalar.bits()) - 1).lanes[0];
    let mask = c.push_known(Const::new(ty, vec![lane; numeric.count()]), c.range(right));
    c.operate(Operation::Lanewise(BinaryOp::BitAnd), &[right, mask], ty, c.range(right))
}

/// As `coerce`, but a literal gets the exact type even where it seems to have it.
fn coerce_operand(c: &mut Checker<'_>, operand: ExprId, ty: Ty) -> ExprId {
    let operand = literals::settle(c, operand, ty.scalar().unwrap_or(Scalar::I32));
    c.coerce(operand, ty)
}

fn of_literals(c: &Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Const> {
    let (a, b) = (literals::exact(c, left)?, literals::exact(c, right)?);
    let ty = super::shapes::common_scalar(a.ty.scalar()?, b.ty.scalar()?).ty();
    let [a, b] = [a, b].map(|exact| constant::apply(Operation::Convert, ty, &[&exact]));
    let is_arithmetic = !is_comparison(op) && !matches!(op, BinaryOp::And | BinaryOp::Or);
    constant::apply(Operation::Lanewise(op), ty, &[&a?, &b?]).filter(|_| is_arithmetic)
}

pub(super) fn binary(
    c: &mut Checker<'_>,
    op: BinaryOp,
    left: tree::ExprId,
    right: tree::ExprId,
    range: TokenRange,
) -> ExprId {
    let (left, right) = (c.value(left), c.value(right));
    let numerics = c.ty(left).numeric().zip(c.ty(right).numeric());
    let typing = numerics
        .and_then(|(a, b)| Some((a, b, Shape::of(a).common(Shape::of(b))?, working_scalar(c, op, left, right)?)));
    let Some((a, b, shape, scalar)) = typing else {
        return overloaded(c, op.spelling(), left, &[right], range)
            .unwrap_or_else(|| invalid(c, op.spelling(), &[left, right], range));
    };
    if let Some(exact) = of_literals(c, op, left, right) {
        return literals::push(c, exact, range);
    }
    let ty = shape.with(scalar);
    let short_circuits = matches!(op, BinaryOp::And | BinaryOp::Or) && c.features.settings.hlsl.standard >= 2021;
    if short_circuits && shape.count() > 1 {
        let help = format!("use `{}(a, b)`", if op == BinaryOp::And { "and" } else { "or" });
        c.report(codes::INVALID_OPERANDS, range, format!("since HLSL 2021, `{}` takes only scalars", op.spelling()))
            .help(help);
        return c.error(range);
    }
    // SPIR-V multiplies by a scalar without spreading it first.
    if op == BinaryOp::Mul && scalar.is_float() && a.is_scalar() != b.is_scalar() {
        let of = |is_scalar: bool| if is_scalar { scalar.ty() } else { ty };
        let operands = [coerce_operand(c, left, of(a.is_scalar())), coerce_operand(c, right, of(b.is_scalar()))];
        return c.operate(Operation::Binary(op), &operands, ty, range);
    }
    let operands = [coerce_operand(c, left, ty), right_operand(c, op, right, ty)];
    let operation = if short_circuits { Operation::Binary(op) } else { Operation::Lanewise(op) };
    c.operate(operation, &operands, if is_comparison(op) { shape.with(Scalar::Bool) } else { ty }, range)
}

pub(super) fn assignment(
    c: &mut Checker<'_>,
    op: Option<BinaryOp>,
    target: tree::ExprId,
    value: tree::ExprId,
    range: TokenRange,
) -> ExprId {
    let (target, value) = (c.expression(target), c.value(value));
    let ty = c.ty(target);
    if !c.write(target) {
        return c.error(range);
    }
    let Some(op) = op else {
        super::variables::refuse_ray_query(c, ty, "assigning", range);
        let value = coerce_operand(c, value, ty);
        return c.push(ExprKind::Assign { op: None, target, value, gives_old_value: false }, ty, range);
    };
    let numerics = ty.numeric().zip(c.ty(value).numeric());
    let Some(((numeric, other), scalar)) = numerics.zip(working_scalar(c, op, target, value)) else {
        return invalid(c, &format!("{}=", op.spelling()), &[target, value], range);
    };
    let scales = op == BinaryOp::Mul && scalar.is_float() && other.is_scalar();
    let value = right_operand(c, op, value, if scales { scalar.ty() } else { numeric.with(scalar) });
    let op = Some(if scales { Operation::Binary(op) } else { Operation::Lanewise(op) });
    c.push(ExprKind::Assign { op, target, value, gives_old_value: false }, ty, range)
}

pub(super) fn step(
    c: &mut Checker<'_>,
    op: BinaryOp,
    target: tree::ExprId,
    is_postfix: bool,
    range: TokenRange,
) -> ExprId {
    let target = c.expression(target);
    let ty = c.ty(target);
    let Some(numeric) = ty.numeric().filter(|numeric| numeric.scalar != Scalar::Bool) else {
        return invalid(c, &op.spelling().repeat(2), &[target], range);
    };
    if !c.write(target) {
        return c.error(range);
    }
    let value = c.push_known(Const::new(ty, vec![Const::number(numeric.scalar, 1).lanes[0]; numeric.count()]), range);
    c.push(
        ExprKind::Assign { op: Some(Operation::Lanewise(op)), target, value, gives_old_value: is_postfix },
        ty,
        range,
    )
}

pub(super) fn conditional(c: &mut Checker<'_>, written: [tree::ExprId; 3], range: TokenRange) -> ExprId {
    let [condition, then, otherwise] = written.map(|operand| c.value(operand));
    let [then, otherwise] = [then, otherwise].map(|value| conversions::opened(c, value));
    let (test, a, b) = (c.ty(condition), c.ty(then), c.ty(otherwise));
    if [test, a, b].iter().any(|ty| ty.is_error()) {
        return c.error(range);
    }
    let Some(test) = test.numeric().map(Shape::of) else {
        return c.fail(codes::TYPE_MISMATCH, c.range(condition), format!("a condition cannot be {}", c.show(test)));
    };
    let short_circuits = c.features.settings.hlsl.standard >= 2021;
    if short_circuits && test.count() > 1 {
        c.report(codes::TYPE_MISMATCH, range, "since HLSL 2021, the condition of `?:` must be a scalar".into())
            .help("use `select(condition, a, b)`".into());
        return c.error(range);
    }
    let ty = match a.numeric().zip(b.numeric()) {
        _ if a == b && test.count() == 1 && (short_circuits || !a.contains(&|part| part.as_struct().is_some())) => {
            Some(a)
        }
        Some((x, y)) => {
            let shape = Shape::of(x).common(Shape::of(y)).and_then(|shape| match (test.count(), shape.count()) {
                (1, _) => Some(shape),
                (_, 1) => Some(test),
                (given, needed) => (given == needed).then_some(shape),
            });
            shape
                .zip(literals::common_scalar(c, [then, otherwise].into_iter()))
                .map(|(shape, scalar)| shape.with(scalar))
        }
        None => None,
    };
    let Some(ty) = ty else {
        let message =
            format!("`?:` cannot choose between {} and {} by {}", c.show(a), c.show(b), c.show(c.ty(condition)));
        return c.fail(codes::TYPE_MISMATCH, range, message);
    };
    super::variables::refuse_ray_query(c, ty, "choosing", range);
    let are_literals =
        test.count() == 1 && a == b && literals::is_literal(c, then) && literals::is_literal(c, otherwise);
    if are_literals || short_circuits || ty.numeric().is_none() {
        let condition = conversions::convert(c, condition, Scalar::Bool.ty());
        if let Some(known) = c.known(condition).filter(|_| are_literals) {
            return if known.lanes[0].0 != 0 { then } else { otherwise };
        }
        let [then, otherwise] =
            [then, otherwise].map(|value| if are_literals { value } else { coerce_operand(c, value, ty) });
        let chosen = c.operate(Operation::Select, &[condition, then, otherwise], ty, range);
        if are_literals {
            c.literals.insert(chosen, None);
        }
        return chosen;
    }
    let test = ty.numeric().map_or(ty, |numeric| numeric.with(Scalar::Bool));
    let operands =
        [conversions::convert(c, condition, test), coerce_operand(c, then, ty), coerce_operand(c, otherwise, ty)];
    c.operate(Operation::Blend, &operands, ty, range)
}
