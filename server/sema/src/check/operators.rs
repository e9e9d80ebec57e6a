//! Operators.

use syntax::{TokenRange, tree};

use super::Checker;
use crate::codes;
use crate::constant::{Const, Lane};
use crate::dialect::{Construct, Versioned};
use crate::hir::{BinaryOp, ExprId, ExprKind, Operation, UnaryOp};
use crate::layout::Layout;
use crate::qualifiers::{Packing, Slot};
use crate::types::{Numeric, Scalar, Ty, TyKind};

/// The types to which a binary operator's operands convert, and that of its result.
struct Typing {
    left: Ty,
    right: Ty,
    result: Ty,
}

impl Checker<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: tree::ExprId, range: TokenRange) -> ExprId {
        let operand = self.value(operand);
        let ty = self.ty(operand);
        let is_allowed = ty.numeric().is_some_and(|numeric| match op {
            UnaryOp::Plus | UnaryOp::Negate => numeric.scalar != Scalar::Bool,
            UnaryOp::Not => numeric.is_scalar() && numeric.scalar == Scalar::Bool,
            UnaryOp::Complement => numeric.scalar.is_integer(),
        });
        self.check_operand(operand);
        if op == UnaryOp::Complement {
            self.require_version(Versioned::IntegerOperator, range);
        }
        if is_allowed {
            self.operate(Operation::Unary(op), &[operand], ty, range)
        } else {
            self.invalid_operands(op.spelling(), &[ty], range)
        }
    }

    pub fn invalid_operands(&mut self, op: &str, types: &[Ty], range: TokenRange) -> ExprId {
        if !types.iter().any(|ty| ty.is_error()) {
            let names: Vec<_> = types.iter().map(|&ty| self.show(ty)).collect();
            let numerics: Vec<Numeric> = types.iter().filter_map(|ty| ty.numeric()).collect();
            let help = match op {
                "%" if numerics.iter().any(|numeric| numeric.scalar.is_float()) => {
                    Some("use `mod` for floating-point values")
                }
                "<" | "<=" | ">" | ">=" if numerics.iter().any(|numeric| numeric.is_vector()) => {
                    Some("compare vectors with `lessThan`, `greaterThan` and their kin")
                }
                _ => None,
            };
            let message = format!("`{op}` cannot be applied to {}", names.join(" and "));
            self.report(codes::INVALID_OPERANDS, range, message).help = help.map(str::to_owned);
        }
        self.error(range)
    }

    pub fn binary(&mut self, op: BinaryOp, left: tree::ExprId, right: tree::ExprId, range: TokenRange) -> ExprId {
        let (left, right) = (self.value(left), self.value(right));
        if let Some(result) = self.reference_arithmetic(op, left, right, range) {
            return result;
        }
        let types = [self.ty(left), self.ty(right)];
        let Some(typing) = self.typing(op, types[0], types[1]) else {
            return self.invalid_operands(op.spelling(), &types, range);
        };
        self.require_operator(op, range);
        self.require_array_values(typing.left, range);
        self.rules.check_operand(self, types[0], range);
        self.rules.check_operand(self, types[1], range);
        let operands = [self.convert(left, typing.left), self.convert(right, typing.right)];
        self.operate(Operation::Binary(op), &operands, typing.result, range)
    }

    pub(super) fn check_operand(&mut self, operand: ExprId) {
        self.rules.check_operand(self, self.ty(operand), self.range(operand));
    }

    fn require_operator(&mut self, op: BinaryOp, at: TokenRange) {
        use BinaryOp::*;
        if matches!(op, Rem | Shl | Shr | BitAnd | BitOr | BitXor) {
            self.require_version(Versioned::IntegerOperator, at);
        }
    }

    fn typing(&self, op: BinaryOp, left: Ty, right: Ty) -> Option<Typing> {
        use BinaryOp::*;
        let boolean = Scalar::Bool.ty();
        let (Some(a), Some(b)) = (left.numeric(), right.numeric()) else {
            let is_comparable = !left.contains(&|ty| {
                ty.is_opaque()
                    || ty.is_reference()
                    || ty.is_block()
                    || ty.is_unsized_array()
                    || matches!(ty.kind(), TyKind::Void | TyKind::Error | TyKind::String)
            });
            return (matches!(op, Eq | NotEq) && left == right && is_comparable).then_some(Typing {
                left,
                right,
                result: boolean,
            });
        };
        if matches!(op, Shl | Shr) {
            let fits = a.scalar.is_integer() && b.scalar.is_integer() && (b.is_scalar() || a.has_shape_of(b));
            return fits.then_some(Typing { left, right, result: left });
        }
        let scalar = self.common_scalar(a.scalar, b.scalar)?;
        let are_scalars = a.is_scalar() && b.is_scalar();
        let result = match op {
            Eq | NotEq => a.has_shape_of(b).then_some(boolean)?,
            And | Or | Xor => (are_scalars && scalar == Scalar::Bool).then_some(boolean)?,
            _ if scalar == Scalar::Bool => return None,
            Less | LessEq | Greater | GreaterEq => are_scalars.then_some(boolean)?,
            Rem | BitAnd | BitOr | BitXor if !scalar.is_integer() => return None,
            _ if a.is_scalar() => b.with(scalar),
            _ if b.is_scalar() => a.with(scalar),
            Mul if a.is_matrix() => (a.columns == b.rows).then(|| Ty::matrix(scalar, b.columns, a.rows))?,
            Mul if b.is_matrix() => (a.rows == b.rows).then(|| Ty::vector(scalar, b.columns))?,
            _ => a.has_shape_of(b).then(|| a.with(scalar))?,
        };
        Some(Typing { left: a.with(scalar), right: b.with(scalar), result })
    }

    /// A reference plus or minus a count of blocks, or the count between two references.
    pub fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        range: TokenRange,
    ) -> Option<ExprId> {
        let (reference, other) = match op {
            BinaryOp::Add if self.ty(right).is_reference() => (right, left),
            BinaryOp::Add | BinaryOp::Sub if self.ty(left).is_reference() => (left, right),
            _ => return None,
        };
        let ty = self.ty(reference);
        let is_difference = op == BinaryOp::Sub && self.ty(other) == ty;
        let stride =
            self.reference_stride(ty, range).filter(|_| is_difference || self.ty(other).is_integer_scalar())?;
        let wide = Scalar::I64.ty();
        let (address, other) = (self.convert(reference, wide), self.convert(other, wide));
        if is_difference {
            let bytes = self.operate(Operation::Binary(op), &[address, other], wide, range);
            return Some(self.operate(Operation::Binary(BinaryOp::Div), &[bytes, stride], wide, range));
        }
        let bytes = self.operate(Operation::Binary(BinaryOp::Mul), &[other, stride], wide, range);
        let moved = self.operate(Operation::Binary(op), &[address, bytes], wide, range);
        Some(self.convert(moved, ty))
    }

    /// The bytes from one block to the next; `None` if the block has no fixed size.
    fn reference_stride(&mut self, ty: Ty, at: TokenRange) -> Option<ExprId> {
        let TyKind::Reference(name) = ty.kind() else { return None };
        let referent = self.referent(*name).filter(|referent| !referent.block.contains(&Ty::is_unsized_array))?;
        self.require_construct(Construct::ReferenceArithmetic, "arithmetic on a reference", at);
        // The size ends with the last member, short of the padding that a struct would have.
        let (layout, block) =
            (Layout::new(referent.qualifiers.packing.unwrap_or(Packing::Std430)), referent.block.as_struct()?);
        let ends = block
            .members
            .iter()
            .zip(layout.offsets(block))
            .map(|(member, offset)| offset.saturating_add(layout.of_member(member).extent(member.ty).size));
        let size = ends.max().unwrap_or(0);
        let stride =
            u64::from(size).next_multiple_of(referent.qualifiers.get(Slot::ReferenceAlign).unwrap_or(16).into());
        Some(self.push_known(Const::new(Scalar::I64.ty(), [Lane(stride)]), at))
    }

    pub fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: tree::ExprId,
        value: tree::ExprId,
        range: TokenRange,
    ) -> ExprId {
        let target = if op.is_some() { self.value(target) } else { self.expression(target) };
        let (ty, value) = (self.ty(target), self.value(value));
        if !self.write(target) {
            return self.error(range);
        }
        op.into_iter().for_each(|op| self.require_operator(op, range));
        if op.is_some() || ty.numeric().is_none() {
            self.check_operand(target);
        }
        self.require_array_values(ty, range);
        let value = match op {
            None => Some(self.coerce(value, ty)),
            Some(BinaryOp::Add | BinaryOp::Sub) if ty.is_reference() && self.ty(value).is_integer_scalar() => {
                self.reference_stride(ty, range).map(|stride| {
                    let count = self.convert(value, Scalar::I64.ty());
                    self.operate(Operation::Binary(BinaryOp::Mul), &[count, stride], Scalar::I64.ty(), range)
                })
            }
            Some(op) => {
                let typing =
                    self.typing(op, ty, self.ty(value)).filter(|typing| typing.left == ty && typing.result == ty);
                typing.map(|typing| self.convert(value, typing.right))
            }
        }
        .ok_or([ty, self.ty(value)]);
        match value {
            Ok(value) => self.push(
                ExprKind::Assign { op: op.map(Operation::Binary), target, value, gives_old_value: false },
                ty,
                range,
            ),
            Err(types) => self.invalid_operands(&format!("{}=", op.map_or("", BinaryOp::spelling)), &types, range),
        }
    }

    pub fn step(&mut self, op: BinaryOp, target: tree::ExprId, is_postfix: bool, range: TokenRange) -> ExprId {
        let target = self.value(target);
        let ty = self.ty(target);
        self.check_operand(target);
        let one = match ty.scalar() {
            Some(Scalar::Bool) => None,
            Some(scalar) => Some(self.push_known(Const::number(scalar, 1), range)),
            None => self.reference_stride(ty, range),
        };
        match one {
            None => self.invalid_operands(&op.spelling().repeat(2), &[ty], range),
            Some(_) if !self.write(target) => self.error(range),
            Some(value) => self.push(
                ExprKind::Assign { op: Some(Operation::Binary(op)), target, value, gives_old_value: is_postfix },
                ty,
                range,
            ),
        }
    }

    pub fn conditional(
        &mut self,
        condition: tree::ExprId,
        then: tree::ExprId,
        otherwise: tree::ExprId,
        range: TokenRange,
    ) -> ExprId {
        let (condition, then, otherwise) = (self.condition(condition), self.value(then), self.value(otherwise));
        let (a, b) = (self.ty(then), self.ty(otherwise));
        if a.is_error() || b.is_error() {
            return self.error(range);
        }
        let Some((_, ty)) = [(a, b), (b, a)].into_iter().find(|&(from, to)| self.rank(from, to).is_some()) else {
            return self.fail(
                codes::TYPE_MISMATCH,
                range,
                format!("the alternatives of `?:` are {} and {}", self.show(a), self.show(b)),
            );
        };
        if ty.contains(&|part| part.is_opaque() || part.is_block() || *part.kind() == TyKind::String) {
            return self.invalid_operands("?:", &[ty], range);
        }
        self.require_array_values(ty, range);
        let operands = [condition, self.convert(then, ty), self.convert(otherwise, ty)];
        self.operate(Operation::Select, &operands, ty, range)
    }
}
