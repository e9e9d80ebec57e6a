//! Unary and binary operators.

use syntax::TokenRange;
use syntax::wgsl::tree::{BinaryOp, ExprId, ExprKind, UnaryOp};

use super::{Checker, listed};
use crate::codes;
use crate::wgsl::checked::{Phase, Typed};
use crate::wgsl::evaluate::{self, Value};
use crate::wgsl::types::{Opaque, Scalar, Space, Ty};

/// What the operands convert to, and then the result.
fn overload(operator: BinaryOp, left: Ty, right: Ty, phase: Phase) -> Option<[Ty; 3]> {
    use BinaryOp::*;
    if let Some(matrix) = [left, right].into_iter().find(|ty| matches!(ty, Ty::Opaque(Opaque::CooperativeMatrix, _))) {
        return Some([left, right, matrix]);
    }
    if operator.is_shift() {
        let left = if phase == Phase::Const { left } else { left.concrete() };
        let amount = Ty::vector(left.width()?, Scalar::U32);
        return (left.scalar()?.is_integer() && right.converts_to(amount)).then_some([left, amount, left]);
    }
    let scalar = left.scalar()?.common(right.scalar()?)?;
    let (left, right) = (left.with_leaf(scalar), right.with_leaf(scalar));
    let (is_bool, alike) = (scalar == Scalar::Bool, left.width().filter(|_| left == right));
    let result = match (operator, left, right) {
        (LogicalAnd | LogicalOr, Ty::BOOL, Ty::BOOL) => Ty::BOOL,
        (And | Or, ..) if is_bool => alike.map(|_| left)?,
        (And | Or | Xor, ..) if scalar.is_integer() => alike.map(|_| left)?,
        (Equal | NotEqual, ..) => Ty::vector(alike?, Scalar::Bool),
        _ if is_bool || operator.is_bitwise() || operator.short_circuits() => return None,
        _ if operator.is_comparison() => Ty::vector(alike?, Scalar::Bool),
        (_, Ty::Scalar(_) | Ty::Vector(..), Ty::Scalar(_)) | (Multiply, Ty::Matrix(..), Ty::Scalar(_)) => left,
        (_, Ty::Scalar(_), Ty::Vector(..)) | (Multiply, Ty::Scalar(_), Ty::Matrix(..)) => right,
        (_, Ty::Vector(..), _) | (Add | Subtract, Ty::Matrix(..), _) if left == right => left,
        (Multiply, Ty::Matrix(columns, rows, _), Ty::Vector(width, _)) if columns == width => Ty::Vector(rows, scalar),
        (Multiply, Ty::Vector(width, _), Ty::Matrix(columns, rows, _)) if rows == width => Ty::Vector(columns, scalar),
        (Multiply, Ty::Matrix(inner, rows, _), Ty::Matrix(columns, other, _)) if inner == other => {
            Ty::Matrix(columns, rows, scalar)
        }
        _ => return None,
    };
    Some([left, right, result])
}

/// Whether an operand of `outer` may be an `inner` expression with no parentheses.
fn may_contain(outer: BinaryOp, inner: BinaryOp) -> bool {
    if outer.is_shift() {
        false
    } else if outer.is_bitwise() || inner.is_bitwise() || inner.short_circuits() {
        outer == inner
    } else {
        !(outer.is_comparison() && inner.is_comparison())
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOp, id: ExprId, at: TokenRange) -> Typed {
        let (spelling, takes): (_, fn(Scalar) -> bool) = match operator {
            UnaryOp::AddressOf => return self.address_of(id, at),
            UnaryOp::Dereference => return self.dereference(id, at),
            UnaryOp::Negate => ("-", |scalar| scalar != Scalar::Bool && !scalar.is_unsigned()),
            UnaryOp::Not => ("!", |scalar| scalar == Scalar::Bool),
            UnaryOp::Complement => ("~", Scalar::is_integer),
        };
        let operand = self.operand(id);
        match operand.ty.scalar().filter(|&scalar| takes(scalar) && operand.ty.width().is_some()) {
            Some(scalar) => {
                let value = operand.value.as_ref().map(|value| evaluate::unary(operator, value, scalar));
                Typed { value: self.evaluated(value, at), ..operand }
            }
            None if operand.is_error() => operand,
            None => self.fail(codes::INVALID_OPERANDS, at, format!("`{spelling}` does not take `{}`", operand.ty)),
        }
    }

    fn address_of(&mut self, id: ExprId, at: TokenRange) -> Typed {
        let operand = self.expression(id);
        let subject = match operand.reference() {
            _ if operand.is_error() => return operand,
            None => "a value that is not in a `var`",
            Some(view) if view.is_component => "a vector's component",
            Some(view) if view.space == Space::Handle && !matches!(operand.ty, Ty::BindingArray(_)) => {
                "a texture or a sampler"
            }
            Some(view) => return Typed { ty: Ty::pointer(view.space, view.access, operand.ty), ..operand },
        };
        self.fail(codes::INVALID_OPERANDS, at, format!("{subject} has no address"))
    }

    fn dereference(&mut self, id: ExprId, at: TokenRange) -> Typed {
        let operand = self.operand(id);
        match operand.ty {
            Ty::Pointer(..) | Ty::Error => Typed { ty: operand.ty.pointee(), ..operand },
            other => self.fail(codes::INVALID_OPERANDS, at, format!("`*` takes a pointer, not `{other}`")),
        }
    }

    pub(super) fn binary(&mut self, operator: BinaryOp, left: ExprId, right: ExprId, at: TokenRange) -> Typed {
        let unbracketed = [left, right].into_iter().find_map(|id| match self.tree[id].kind {
            ExprKind::Binary(inner, ..) if !may_contain(operator, inner) => Some((inner, self.tree[id].at)),
            _ => None,
        });
        let left = self.operand(left);
        let decided = Some(Value::Bool(operator == BinaryOp::LogicalOr));
        let is_decided = operator.short_circuits() && left.value == decided;
        let was_skipped = self.is_skipped;
        self.is_skipped |= is_decided;
        let right = self.operand(right);
        self.is_skipped = was_skipped;
        if let Some((inner, at)) = unbracketed.filter(|_| !left.is_error() && !right.is_error()) {
            let message = format!("`{}` next to `{}` needs parentheses", inner.spelling(), operator.spelling());
            // If the types do not fit either, the order that was meant is not the one that wgpu takes.
            if overload(operator, left.ty, right.ty, Phase::Const).is_none() {
                return self.fail(syntax::codes::SYNTAX, at, message);
            }
            self.not_portable(at, message);
        }
        let result = self.apply(operator, left, right, at);
        if is_decided && result.phase == Phase::Const { Typed { value: decided, ..result } } else { result }
    }

    pub(super) fn apply(&mut self, operator: BinaryOp, left: Typed, right: Typed, at: TokenRange) -> Typed {
        if left.is_error() || right.is_error() {
            return Typed::default();
        }
        let phase = left.phase.max(right.phase);
        let Some([left_ty, right_ty, ty]) = overload(operator, left.ty, right.ty, phase) else {
            let message = format!("`{}` does not take {}", operator.spelling(), listed([left.ty, right.ty]));
            let differ = left.ty.scalar().zip(right.ty.scalar()).is_some_and(|(a, b)| a.common(b).is_none());
            self.report(codes::INVALID_OPERANDS, at, message).help = match operator.is_shift() {
                true => Some("shift an integer by a `u32`, or a vector by a vector of `u32`".to_owned()),
                false => differ.then(|| "only literals and constants with no type convert by themselves".to_owned()),
            };
            return Typed::default();
        };
        let (left, right) = (self.convert(left, left_ty), self.convert(right, right_ty));
        let mut value = None;
        if let Some(fault) = right_operand_fault(operator, left_ty, &right) {
            self.invalid_constant(right.at, fault);
        } else if let Some((a, b)) = left.value.as_ref().zip(right.value.as_ref()) {
            value = self.evaluated(Some(evaluate::binary(operator, (a, left_ty), (b, right_ty))), at);
        }
        Typed { ty, phase, value, view: None, at }
    }
}

/// What is wrong with a constant on the right, whatever stands on the left.
fn right_operand_fault(operator: BinaryOp, left: Ty, right: &Typed) -> Option<String> {
    let (scalar, mut numbers) = (left.scalar()?, right.value.as_ref()?.parts().iter().filter_map(Value::integer));
    match operator {
        BinaryOp::Divide | BinaryOp::Remainder => numbers.any(|it| it == 0).then(|| "this divides by zero".to_owned()),
        _ if operator.is_shift() && !scalar.is_abstract() => {
            let amount = numbers.find(|&amount| amount >= scalar.bits().into())?;
            Some(format!("`{}` has {} bits, so it cannot be shifted by {amount}", scalar.name(), scalar.bits()))
        }
        _ => None,
    }
}
