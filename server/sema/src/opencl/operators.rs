//! Operators. A comparison is checked as one that gives truth values, and a conversion of those to integers.

use syntax::TokenRange;
use syntax::tree::{self, BinaryOp, UnaryOp};

use super::conversions::{convert, implicit, is_null, promoted, space_fits};
use super::types::{Pointer, integer, is_same};
use super::{expressions, places, records};
use crate::check::Checker;
use crate::codes;
use crate::constant::Const;
use crate::hir::{ExprId, ExprKind, Operation};
use crate::qualifiers::Flags;
use crate::types::{Scalar, Ty};

pub(super) fn is_integer(ty: Ty) -> bool {
    ty.numeric().is_some_and(|numeric| numeric.is_scalar() && !numeric.scalar.is_float())
}

fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Eq | NotEq | Less | LessEq | Greater | GreaterEq)
}

/// What C's usual arithmetic conversions make of two scalars.
fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    let weight = |scalar: &Scalar| (scalar.is_float(), scalar.bits(), !scalar.is_signed());
    std::cmp::max_by_key(promoted(a), promoted(b), weight)
}

/// The type to which both operands convert.
fn common_type(checker: &Checker<'_>, left: ExprId, right: ExprId) -> Option<Ty> {
    let (a, b) = (checker.ty(left).numeric()?, checker.ty(right).numeric()?);
    let (vector, scalar, id) = match (a.is_scalar(), b.is_scalar()) {
        (true, true) => return Some(common_scalar(a.scalar, b.scalar).ty()),
        (false, false) => return is_same(a.ty(), b.ty()).then(|| a.ty()),
        (false, true) => (a, b.scalar, right),
        (true, false) => (b, a.scalar, left),
    };
    // Compilers differ on a constant that outranks the components, as in `v * 0.5`, so that is taken.
    let outranks = match (scalar.is_float(), vector.scalar.is_float()) {
        (true, false) => true,
        (false, true) => false,
        _ => scalar != Scalar::Bool && scalar.bits() > vector.scalar.bits() && checker.known(id).is_none(),
    };
    (!outranks).then(|| vector.ty())
}

fn constant(checker: &mut Checker<'_>, ty: Ty, value: i64, at: TokenRange) -> ExprId {
    let lane = checker.push_known(Const::number(Scalar::I32, value), at);
    convert(checker, lane, ty)
}

/// True is 1 as a scalar, and has every bit set in a vector as wide as `compared`.
fn as_integers(checker: &mut Checker<'_>, truth: ExprId, compared: Ty, at: TokenRange) -> ExprId {
    let Some(vector) = compared.numeric().filter(|numeric| numeric.is_vector()) else {
        return checker.operate(Operation::Convert, &[truth], Scalar::I32.ty(), at);
    };
    let ty = vector.with(integer(vector.scalar.bits(), true));
    let (set, clear) = (constant(checker, ty, -1, at), constant(checker, ty, 0, at));
    checker.operate(Operation::Blend, &[truth, set, clear], ty, at)
}

fn truth_of(ty: Ty) -> Ty {
    Ty::vector(Scalar::Bool, ty.lanes())
}

fn is_testable(ty: Ty) -> bool {
    ty.numeric().is_some() || ty.is_pointer()
}

pub(super) fn as_offset(checker: &mut Checker<'_>, index: ExprId) -> ExprId {
    checker.convert(index, Scalar::I32.ty())
}

pub(super) fn unary(checker: &mut Checker<'_>, op: UnaryOp, written: tree::ExprId, at: TokenRange) -> ExprId {
    let value = expressions::value(checker, written);
    let ty = checker.ty(value);
    match ty.numeric() {
        _ if ty.is_error() => checker.error(at),
        _ if op == UnaryOp::Not && is_testable(ty) => {
            let truth = checker.convert(value, truth_of(ty));
            let opposite = checker.operate(Operation::Unary(op), &[truth], truth_of(ty), at);
            as_integers(checker, opposite, ty, at)
        }
        Some(numeric) if op != UnaryOp::Complement || !numeric.scalar.is_float() => {
            let ty = if numeric.is_scalar() { promoted(numeric.scalar).ty() } else { ty };
            let value = checker.convert(value, ty);
            checker.operate(Operation::Unary(op), &[value], ty, at)
        }
        _ => {
            checker.fail(codes::INVALID_OPERANDS, at, format!("`{}` does not take {}", op.spelling(), checker.show(ty)))
        }
    }
}

fn refuse(checker: &mut Checker<'_>, operator: &str, left: ExprId, right: ExprId, at: TokenRange) -> ExprId {
    let (a, b) = (checker.ty(left), checker.ty(right));
    if !a.is_error() && !b.is_error() {
        let message = format!("`{operator}` does not take {} and {}", checker.show(a), checker.show(b));
        let is_alike = a.lanes() > 1 && a.lanes() == b.lanes() && !is_same(a, b);
        let help = is_alike.then(|| format!("convert one, as with `convert_{}(...)`", checker.rules.type_name(a)));
        checker.report(codes::INVALID_OPERANDS, at, message).help = help;
    }
    checker.error(at)
}

/// The type in which an arithmetic operator works, and its right operand in that type.
fn arithmetic(checker: &mut Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId) -> Option<(Ty, ExprId)> {
    use BinaryOp::*;
    let (a, b, at) = (checker.ty(left).numeric()?, checker.ty(right).numeric()?, checker.range(right));
    let needs_integers = matches!(op, Rem | Shl | Shr | BitAnd | BitOr | BitXor);
    if op == Xor || (needs_integers && (a.scalar.is_float() || b.scalar.is_float())) {
        return None;
    }
    if !matches!(op, Shl | Shr) {
        let ty = common_type(checker, left, right)?;
        return Some((ty, convert(checker, right, ty)));
    }
    let ty = if a.is_scalar() { promoted(a.scalar).ty() } else { a.ty() };
    // Only the low bits of a shift's count matter.
    let count = (b.is_scalar() || b.rows == a.rows).then(|| convert(checker, right, ty))?;
    let mask = constant(checker, ty, i64::from(ty.scalar()?.bits()) - 1, at);
    Some((ty, checker.operate(Operation::Lanewise(BitAnd), &[count, mask], ty, at)))
}

/// Its type, with the size of what it points to known.
fn steppable(checker: &mut Checker<'_>, id: ExprId) -> Option<Ty> {
    let pointer = checker.ty(id).pointer()?;
    let pointee = Some(pointer.pointee).filter(|it| it.is_void());
    let pointee = pointee.unwrap_or_else(|| records::sized(checker, pointer.pointee, checker.range(id)));
    Some(if pointee.is_error() { pointee } else { Pointer { pointee, ..pointer }.ty() })
}

pub(super) fn binary(checker: &mut Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId, at: TokenRange) -> ExprId {
    let (a, b) = (checker.ty(left), checker.ty(right));
    let result = match op {
        BinaryOp::And | BinaryOp::Or => logical(checker, op, left, right, at),
        _ if a.is_pointer() || b.is_pointer() => on_pointers(checker, op, left, right, at),
        _ => arithmetic(checker, op, left, right).map(|(ty, right)| {
            let operands = [convert(checker, left, ty), right];
            if !is_comparison(op) {
                return checker.operate(Operation::Lanewise(op), &operands, ty, at);
            }
            let truth = checker.operate(Operation::Lanewise(op), &operands, truth_of(ty), at);
            as_integers(checker, truth, ty, at)
        }),
    };
    result.unwrap_or_else(|| refuse(checker, op.spelling(), left, right, at))
}

fn logical(checker: &mut Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId, at: TokenRange) -> Option<ExprId> {
    let (a, b) = (checker.ty(left), checker.ty(right));
    let (operation, ty) = match a.lanes().max(b.lanes()) {
        1 => (Operation::Binary(op), Some(a).filter(|_| is_testable(a) && is_testable(b))?),
        _ => (Operation::Lanewise(op), common_type(checker, left, right)?),
    };
    let operands = [left, right].map(|operand| convert(checker, operand, truth_of(ty)));
    // The second operand need not be constant where the first decides.
    let decides =
        ty.lanes() == 1 && checker.known(operands[0]).is_some_and(|it| (it.lanes[0].0 != 0) == (op == BinaryOp::Or));
    let truth = if decides { operands[0] } else { checker.operate(operation, &operands, truth_of(ty), at) };
    Some(as_integers(checker, truth, ty, at))
}

/// The type to which two pointers, or a pointer and a null one, both convert.
fn common_pointer(checker: &Checker<'_>, left: ExprId, right: ExprId) -> Option<Ty> {
    let (a, b) = (checker.ty(left), checker.ty(right));
    match (a.pointer(), b.pointer()) {
        (Some(_), _) if is_null(checker, right) => Some(a),
        (_, Some(_)) if is_null(checker, left) => Some(b),
        (Some(a), Some(b)) => {
            let space = [(a, b), (b, a)].into_iter().find(|&(from, to)| space_fits(checker, from, to))?.1.space();
            let pointee = if is_same(a.pointee, b.pointee) { a.pointee } else { Ty::void() };
            Some(Pointer { pointee, flags: ((a.flags | b.flags) - Flags::SPACES) | space }.ty())
        }
        _ => None,
    }
}

fn on_pointers(checker: &mut Checker<'_>, op: BinaryOp, left: ExprId, right: ExprId, at: TokenRange) -> Option<ExprId> {
    let (a, b, operation) = (checker.ty(left), checker.ty(right), Operation::Binary(op));
    let (ty, operands) = match op {
        _ if is_comparison(op) => {
            let common = common_pointer(checker, left, right)?;
            let operands = [left, right].map(|operand| convert(checker, operand, common));
            let truth = checker.operate(operation, &operands, Scalar::Bool.ty(), at);
            return Some(as_integers(checker, truth, common, at));
        }
        BinaryOp::Add if is_integer(a) => return on_pointers(checker, op, right, left, at),
        BinaryOp::Add | BinaryOp::Sub if is_integer(b) => {
            let ty = steppable(checker, left)?;
            (ty, [checker.convert(left, ty), as_offset(checker, right)])
        }
        BinaryOp::Sub if is_same(a.pointer()?.pointee, b.pointer()?.pointee) => {
            common_pointer(checker, left, right)?;
            let ty = steppable(checker, left)?;
            (super::type_names::parse("ptrdiff_t")?, [checker.convert(left, ty), right])
        }
        _ => return None,
    };
    Some(checker.operate(operation, &operands, ty, at))
}

pub(super) fn assignment(
    checker: &mut Checker<'_>,
    op: Option<BinaryOp>,
    target: tree::ExprId,
    value: tree::ExprId,
    at: TokenRange,
) -> ExprId {
    let (target, value) = (expressions::operand(checker, target), expressions::value(checker, value));
    if !places::write(checker, target) {
        return checker.error(at);
    }
    let ty = checker.ty(target);
    let Some(op) = op else {
        let value = implicit(checker, value, ty);
        return checker.push(ExprKind::Assign { op: None, target, value, gives_old_value: false }, ty, at);
    };
    update(checker, op, target, value, false, at)
        .unwrap_or_else(|| refuse(checker, &format!("{}=", op.spelling()), target, value, at))
}

pub(super) fn step(
    checker: &mut Checker<'_>,
    op: BinaryOp,
    target: tree::ExprId,
    is_postfix: bool,
    at: TokenRange,
) -> ExprId {
    let target = expressions::operand(checker, target);
    if !places::write(checker, target) {
        return checker.error(at);
    }
    let one = checker.push_known(Const::number(Scalar::I32, 1), at);
    update(checker, op, target, one, is_postfix, at).unwrap_or_else(|| {
        let message = format!("`{0}{0}` does not take {1}", op.spelling(), checker.show(checker.ty(target)));
        checker.fail(codes::INVALID_OPERANDS, at, message)
    })
}

/// For a pointer, the result's type is the one by which it moves.
fn update(
    checker: &mut Checker<'_>,
    op: BinaryOp,
    target: ExprId,
    value: ExprId,
    gives_old_value: bool,
    at: TokenRange,
) -> Option<ExprId> {
    let ty = checker.ty(target);
    let (operation, value, ty) = if ty.is_pointer() {
        let moves = matches!(op, BinaryOp::Add | BinaryOp::Sub) && is_integer(checker.ty(value));
        (Operation::Binary(op), moves.then(|| as_offset(checker, value))?, steppable(checker, target)?)
    } else {
        let (_, value) = arithmetic(checker, op, target, value).filter(|(common, _)| common.lanes() == ty.lanes())?;
        (Operation::Lanewise(op), value, ty)
    };
    Some(checker.push(ExprKind::Assign { op: Some(operation), target, value, gives_old_value }, ty, at))
}

pub(super) fn conditional(checker: &mut Checker<'_>, written: [tree::ExprId; 3], at: TokenRange) -> ExprId {
    let [condition, then, otherwise] = written.map(|operand| expressions::value(checker, operand));
    let [mask, a, b] = [condition, then, otherwise].map(|operand| checker.ty(operand));
    if [mask, a, b].iter().any(|ty| ty.is_error()) {
        return checker.error(at);
    }
    let common = match a.numeric() {
        Some(numeric) if mask.lanes() > 1 && numeric.is_scalar() && is_same(a, b) => Some(a),
        _ if a.is_void() || b.is_void() => Some(Ty::void()),
        _ if a.as_struct().is_some() => Some(a).filter(|_| is_same(a, b)),
        _ => common_type(checker, then, otherwise).or_else(|| common_pointer(checker, then, otherwise)),
    };
    let Some(ty) = common else { return refuse(checker, "?:", then, otherwise, at) };
    let Some(vector) = mask.numeric().filter(|numeric| numeric.is_vector()) else {
        let condition = implicit(checker, condition, Scalar::Bool.ty());
        let operands = [condition, convert(checker, then, ty), convert(checker, otherwise, ty)];
        return match checker.known(condition).map(|known| operands[if known.lanes[0].0 != 0 { 1 } else { 2 }]) {
            Some(chosen) if checker.known(chosen).is_some() => checker.operate(Operation::Convert, &[chosen], ty, at),
            _ => checker.operate(Operation::Select, &operands, ty, at),
        };
    };
    let fits = |it: &Scalar| it.bits() == vector.scalar.bits() && [1, vector.rows].contains(&ty.lanes());
    let Some(scalar) = ty.scalar().filter(fits).filter(|_| vector.scalar.is_integer()) else {
        let message = format!("{} cannot choose between the components of {}", checker.show(mask), checker.show(ty));
        let help = "it must be a vector of integers with as many components, of the same size".to_owned();
        checker.report(codes::INVALID_OPERANDS, checker.range(condition), message).help(help);
        return checker.error(at);
    };
    let (ty, signed) = (vector.with(scalar), vector.with(integer(scalar.bits(), true)));
    let compared = [checker.convert(condition, signed), constant(checker, signed, 0, at)];
    let truth = checker.operate(Operation::Lanewise(BinaryOp::Less), &compared, truth_of(ty), at);
    let operands = [truth, convert(checker, then, ty), convert(checker, otherwise, ty)];
    checker.operate(Operation::Blend, &operands, ty, at)
}
