//! Operators on scalars and vectors.

use ir::{Id, Op};
use sema::hir::{BinaryOp, UnaryOp};
use sema::types::{Scalar, Ty};

use super::emitter::Emitter;

/// For floats, signed integers, unsigned ones and truth values.
fn opcodes(op: BinaryOp) -> [Op; 4] {
    use Op::*;
    match op {
        BinaryOp::Add => [FAdd, IAdd, IAdd, Nop],
        BinaryOp::Sub => [FSub, ISub, ISub, Nop],
        BinaryOp::Mul => [FMul, IMul, IMul, Nop],
        BinaryOp::Div => [FDiv, SDiv, UDiv, Nop],
        BinaryOp::Rem => [FRem, SRem, UMod, Nop],
        BinaryOp::Shl => [ShiftLeftLogical; 4],
        BinaryOp::Shr => [Nop, ShiftRightArithmetic, ShiftRightLogical, Nop],
        BinaryOp::BitAnd => [BitwiseAnd; 4],
        BinaryOp::BitOr => [BitwiseOr; 4],
        BinaryOp::BitXor => [BitwiseXor; 4],
        BinaryOp::And => [LogicalAnd; 4],
        BinaryOp::Or => [LogicalOr; 4],
        BinaryOp::Xor => [LogicalNotEqual; 4],
        BinaryOp::Eq => [FOrdEqual, IEqual, IEqual, LogicalEqual],
        BinaryOp::NotEq => [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
        BinaryOp::Less => [FOrdLessThan, SLessThan, ULessThan, Nop],
        BinaryOp::LessEq => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, Nop],
        BinaryOp::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan, Nop],
        BinaryOp::GreaterEq => [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, Nop],
    }
}

impl Emitter<'_> {
    /// Both operands have the type `from`.
    pub fn binary(&mut self, op: BinaryOp, [left, right]: [Id; 2], from: Ty, to: Ty) -> Id {
        let [float, signed, unsigned, truth] = opcodes(op);
        let op = match from.scalar() {
            Some(Scalar::Bool) => truth,
            Some(scalar) if scalar.is_float() => float,
            Some(scalar) if scalar.is_signed() => signed,
            _ => unsigned,
        };
        self.by_chunks(to, &[(left, from), (right, from)], |emitter, ty, ids| {
            if op != Op::SRem {
                return emitter.emit(op, ty, ids);
            }
            // Vulkan leaves that instruction undefined for negative operands.
            let quotient = emitter.emit(Op::SDiv, ty, ids);
            let multiple = emitter.emit(Op::IMul, ty, &[quotient, ids[1]]);
            emitter.emit(Op::ISub, ty, &[ids[0], multiple])
        })
    }

    pub fn unary(&mut self, op: UnaryOp, operand: Id, ty: Ty) -> Id {
        let op = match op {
            UnaryOp::Plus => return operand,
            UnaryOp::Negate if ty.scalar().is_some_and(Scalar::is_float) => Op::FNegate,
            UnaryOp::Negate => Op::SNegate,
            UnaryOp::Not => Op::LogicalNot,
            UnaryOp::Complement => Op::Not,
        };
        self.by_chunks(ty, &[(operand, ty)], |emitter, ty, ids| emitter.emit(op, ty, ids))
    }
}
