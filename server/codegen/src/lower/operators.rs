//! Operations on values.

use ir::{Id, Op, Version};
use sema::hir::{BinaryOp, Operation, Swizzle, UnaryOp};
use sema::types::{Numeric, Scalar, Ty};
use smallvec::SmallVec;

use super::unit::Lowerer;

#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub id: Id,
    pub ty: Ty,
}

pub(super) type Ids = SmallVec<[Id; 8]>;

fn scalar_opcode(op: BinaryOp, scalar: Scalar) -> Op {
    use Op::*;
    let [float, signed, unsigned] = match op {
        BinaryOp::Eq if scalar == Scalar::Bool => [LogicalEqual; 3],
        BinaryOp::NotEq if scalar == Scalar::Bool => [LogicalNotEqual; 3],
        BinaryOp::Add => [FAdd, IAdd, IAdd],
        BinaryOp::Sub => [FSub, ISub, ISub],
        BinaryOp::Mul => [FMul, IMul, IMul],
        BinaryOp::Div => [FDiv, SDiv, UDiv],
        BinaryOp::Rem => [FMod, SMod, UMod],
        BinaryOp::Eq => [FOrdEqual, IEqual, IEqual],
        BinaryOp::NotEq => [FUnordNotEqual, INotEqual, INotEqual],
        BinaryOp::Less => [FOrdLessThan, SLessThan, ULessThan],
        BinaryOp::LessEq => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual],
        BinaryOp::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan],
        BinaryOp::GreaterEq => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual],
        BinaryOp::Shl => [ShiftLeftLogical; 3],
        BinaryOp::Shr => [ShiftRightArithmetic, ShiftRightArithmetic, ShiftRightLogical],
        BinaryOp::BitAnd => [BitwiseAnd; 3],
        BinaryOp::BitOr => [BitwiseOr; 3],
        BinaryOp::BitXor => [BitwiseXor; 3],
        BinaryOp::And => [LogicalAnd; 3],
        BinaryOp::Or => [LogicalOr; 3],
        BinaryOp::Xor => [LogicalNotEqual; 3],
    };
    if scalar.is_float() {
        float
    } else if scalar.is_signed() {
        signed
    } else {
        unsigned
    }
}

impl Lowerer<'_> {
    /// Applies an operation to operands that are all evaluated already.
    pub fn operate(&mut self, operation: Operation, ty: Ty, operands: &[Typed]) -> Id {
        match (operation, operands) {
            (Operation::Unary(op), &[operand]) => self.unary(op, operand),
            (Operation::Binary(op), &[left, right]) => self.binary(op, ty, left, right),
            (Operation::Select, &[condition, then, otherwise]) => {
                let width = ty.numeric().filter(|_| !self.is_at_least(Version::V1_4)).map_or(1, |vector| vector.rows);
                let condition = self.splat(condition, width);
                self.emit(Op::Select, ty, &[condition, then.id, otherwise.id])
            }
            (Operation::Lanewise(op), &[left, right]) => self.lanewise(op, ty, left, right),
            (Operation::Blend, _) if let Some(matrix) = ty.numeric().filter(|numeric| numeric.is_matrix()) => {
                self.by_columns(matrix, operands, &|this, columns| this.operate(operation, matrix.column(), columns))
            }
            (Operation::Blend, &[condition, then, otherwise]) => {
                self.emit(Op::Select, ty, &[condition.id, then.id, otherwise.id])
            }
            (Operation::Flatten { splits_bit_fields }, _) => self.flatten(ty, operands, splits_bit_fields),
            (Operation::Construct, &[index]) if let Some(heap) = ty.object() => self.heap_element(heap, index.id),
            (Operation::Convert, &[operand]) => self.convert(operand, ty),
            (Operation::Construct, _) => self.construct(ty, operands),
            (Operation::Swizzle(swizzle), &[vector]) => self.swizzle(vector, swizzle),
            (Operation::Member(index), &[base]) => self.extract(base, index).id,
            (Operation::Index, &[base, index]) => match self.literal(index.id) {
                Some(index) => self.extract(base, index).id,
                None => self.emit(Op::VectorExtractDynamic, ty, &[base.id, index.id]),
            },
            _ => self.unexpected("an operation with the wrong number of operands"),
        }
    }

    pub fn extract(&mut self, composite: Typed, index: u32) -> Typed {
        let ty = composite.ty.part(index as usize).unwrap_or(composite.ty);
        Typed { id: self.emit(Op::CompositeExtract, ty, &[composite.id, index]), ty }
    }

    /// Widens a scalar to a vector, and leaves anything else as it is.
    pub fn splat(&mut self, value: Typed, width: u8) -> Id {
        let Some(scalar) = value.ty.numeric().filter(|numeric| numeric.is_scalar() && width > 1) else {
            return value.id;
        };
        self.composite(Ty::vector(scalar.scalar, width), &[value.id; 4][..width.into()])
    }

    /// From exactly its parts. It is a constant if they all are.
    pub fn composite(&mut self, ty: Ty, parts: &[Id]) -> Id {
        let ty = self.ty(ty);
        if parts.iter().all(|&part| self.b.is_constant(part)) {
            self.b.constant_composite(ty, parts)
        } else {
            self.emit_typed(Op::CompositeConstruct, ty, parts)
        }
    }

    pub fn swizzle(&mut self, vector: Typed, swizzle: Swizzle) -> Id {
        let (Some(shape), picked) = (vector.ty.numeric(), swizzle.components()) else {
            return self.unexpected("a swizzle of no vector");
        };
        match *picked {
            _ if shape.is_scalar() => self.splat(vector, picked.len() as u8),
            _ if shape.is_matrix() => {
                let cell = |&cell: &u8| {
                    self.emit(
                        Op::CompositeExtract,
                        shape.scalar.ty(),
                        &[vector.id, (cell / shape.rows).into(), (cell % shape.rows).into()],
                    )
                };
                let cells: Ids = picked.iter().map(cell).collect();
                if let [only] = *cells {
                    only
                } else {
                    self.composite(Ty::vector(shape.scalar, cells.len() as u8), &cells)
                }
            }
            _ if picked.iter().copied().eq(0..shape.rows) => vector.id,
            [only] => self.extract(vector, only.into()).id,
            _ => {
                let operands: Ids =
                    [vector.id; 2].into_iter().chain(picked.iter().map(|&component| component.into())).collect();
                self.emit(Op::VectorShuffle, Ty::vector(shape.scalar, picked.len() as u8), &operands)
            }
        }
    }

    /// Builds a matrix column by column. `column` gets each operand's column, or a scalar operand whole.
    pub fn by_columns(
        &mut self,
        matrix: Numeric,
        operands: &[Typed],
        column: &dyn Fn(&mut Self, &[Typed]) -> Id,
    ) -> Id {
        let mut columns = Ids::new();
        for index in 0..matrix.columns {
            let part = |&operand: &Typed| {
                if operand.ty.element().is_some() { self.extract(operand, index.into()) } else { operand }
            };
            let parts: SmallVec<[Typed; 3]> = operands.iter().map(part).collect();
            columns.push(column(self, &parts));
        }
        self.composite(matrix.with(matrix.scalar), &columns)
    }

    fn unary(&mut self, op: UnaryOp, operand: Typed) -> Id {
        let opcode = match (op, operand.ty.numeric()) {
            (UnaryOp::Plus, _) => return operand.id,
            (_, Some(matrix)) if matrix.is_matrix() => {
                return self.by_columns(matrix, &[operand], &|this, parts| this.unary(op, parts[0]));
            }
            (UnaryOp::Negate, Some(numeric)) if numeric.scalar.is_float() => Op::FNegate,
            (UnaryOp::Negate, _) => Op::SNegate,
            (UnaryOp::Not, _) => Op::LogicalNot,
            (UnaryOp::Complement, _) => Op::Not,
        };
        self.emit(opcode, operand.ty, &[operand.id])
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Ty, left: Typed, right: Typed) -> Id {
        if matches!(op, BinaryOp::Eq | BinaryOp::NotEq) {
            return self.equality(op, left, right);
        }
        let (Some(a), Some(b), Some(result)) = (left.ty.numeric(), right.ty.numeric(), ty.numeric()) else {
            // `reference += bytes`
            let address = Typed { id: self.convert(left, right.ty), ty: right.ty };
            let moved = Typed { id: self.binary(op, right.ty, address, right), ty: right.ty };
            return self.convert(moved, ty);
        };
        if op == BinaryOp::Mul && a.scalar.is_float() {
            if a.is_scalar() && !b.is_scalar() {
                return self.binary(op, ty, right, left);
            }
            let product = match (a.is_matrix(), b.is_matrix()) {
                (true, true) => Some(Op::MatrixTimesMatrix),
                (true, false) => Some(if b.is_scalar() { Op::MatrixTimesScalar } else { Op::MatrixTimesVector }),
                (false, true) => Some(Op::VectorTimesMatrix),
                (false, false) => (a.is_vector() && b.is_scalar()).then_some(Op::VectorTimesScalar),
            };
            if let Some(product) = product {
                return self.emit(product, ty, &[left.id, right.id]);
            }
        }
        if result.is_matrix() {
            return self.by_columns(result, &[left, right], &|this, parts| {
                this.binary(op, result.column(), parts[0], parts[1])
            });
        }
        let operands = [self.splat(left, result.rows), self.splat(right, result.rows)];
        self.emit(scalar_opcode(op, a.scalar), ty, &operands)
    }

    fn lanewise(&mut self, op: BinaryOp, ty: Ty, left: Typed, right: Typed) -> Id {
        if let Some(matrix) = ty.numeric().filter(|numeric| numeric.is_matrix()) {
            return self.by_columns(matrix, &[left, right], &|this, parts| {
                this.lanewise(op, matrix.column(), parts[0], parts[1])
            });
        }
        let opcode = match scalar_opcode(op, left.ty.scalar().unwrap_or(Scalar::I32)) {
            Op::FMod => Op::FRem,
            Op::SMod => Op::SRem,
            other => other,
        };
        self.emit(opcode, ty, &[left.id, right.id])
    }

    fn equality(&mut self, op: BinaryOp, left: Typed, right: Typed) -> Id {
        let boolean = Scalar::Bool.ty();
        let (over_vector, join) = if op == BinaryOp::Eq { (Op::All, Op::LogicalAnd) } else { (Op::Any, Op::LogicalOr) };
        if left.ty.is_reference() {
            let ty = Ty::vector(Scalar::U32, 2);
            let [left, right] = [left, right].map(|reference| Typed { id: self.convert(reference, ty), ty });
            return self.equality(op, left, right);
        }
        if let Some(numeric) = left.ty.numeric().filter(|numeric| !numeric.is_matrix()) {
            let each = self.emit(scalar_opcode(op, numeric.scalar), numeric.with(Scalar::Bool), &[left.id, right.id]);
            return if numeric.is_scalar() { each } else { self.emit(over_vector, boolean, &[each]) };
        }
        let mut result = None;
        for index in 0..self.unrolled_count(left.ty, "comparing") {
            let parts = (self.extract(left, index), self.extract(right, index));
            let equal = self.equality(op, parts.0, parts.1);
            result = Some(result.map_or(equal, |so_far| self.emit(join, boolean, &[so_far, equal])));
        }
        result.unwrap_or(ir::NO_ID)
    }

    /// How many parts to go through one by one; 0 if that cannot be done.
    pub fn unrolled_count(&mut self, ty: Ty, doing: &str) -> u32 {
        const MOST_SCALARS: u32 = 1 << 16;
        match ty.part_count() {
            Some(count) if ty.leaf_count() <= MOST_SCALARS as usize => return count as u32,
            Some(_) => self.unsupported(&format!("{doing} a value of over {MOST_SCALARS} numbers")),
            None => self.unsupported(&format!("{doing} a whole array whose size is a specialisation constant")),
        };
        0
    }
}
