//! The core instructions, on one component.

use half::f16;
use ir::{Id, Op};
use spirv::Capability;

use crate::context::Context;

/// The type of a component, with its width. An integer's signedness comes from the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    Int(u32),
    Float(u32),
}

impl Scalar {
    /// For a scalar or vector type that the module may have constants of. A narrow type can be
    /// declared for storage alone.
    pub fn of(cx: &Context, ty: Id) -> Option<Scalar> {
        let ty = cx.scalar_type(ty)?;
        match (ty.op, &ty.args[..]) {
            (Op::TypeBool, _) => Some(Scalar::Bool),
            (Op::TypeInt, &[8, _]) => cx.has(Capability::Int8).then_some(Scalar::Int(8)),
            (Op::TypeInt, &[16, _]) => cx.has(Capability::Int16).then_some(Scalar::Int(16)),
            (Op::TypeInt, &[width @ (32 | 64), _]) => Some(Scalar::Int(width)),
            (Op::TypeFloat, &[16]) => cx.has(Capability::Float16).then_some(Scalar::Float(16)),
            (Op::TypeFloat, &[width @ (32 | 64)]) => Some(Scalar::Float(width)),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(width) | Scalar::Float(width) => width,
        }
    }

    pub fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.width())
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.width())) as i64 >> (64 - self.width())
    }

    /// The value of a normal number or a zero.
    pub fn to_float(self, bits: u64) -> Option<f64> {
        let (value, is_normal) = match self {
            Scalar::Float(16) => (f16::from_bits(bits as u16).to_f64(), f16::from_bits(bits as u16).is_normal()),
            Scalar::Float(32) => (f64::from(f32::from_bits(bits as u32)), f32::from_bits(bits as u32).is_normal()),
            Scalar::Float(_) => (f64::from_bits(bits), f64::from_bits(bits).is_normal()),
            _ => return None,
        };
        (is_normal || value == 0.0).then_some(value)
    }

    /// The bits of `value` once rounded, if that is a normal number or a zero.
    pub fn encode_float(self, value: f64) -> Option<u64> {
        let bits = match self {
            Scalar::Float(16) => u64::from(f16::from_f64(value).to_bits()),
            Scalar::Float(32) => u64::from((value as f32).to_bits()),
            _ => value.to_bits(),
        };
        self.to_float(bits).map(|_| bits)
    }
}

/// `ty` is the type of the first operand. An operation of one operand ignores `b`.
pub(super) fn compute(op: Op, ty: Scalar, result: Scalar, a: u64, b: u64) -> Option<u64> {
    let bits = match ty {
        Scalar::Bool => u64::from(boolean(op, a != 0, b != 0)?),
        Scalar::Int(_) => integer(op, ty, result, a, b)?,
        Scalar::Float(_) => float(op, result, ty.to_float(a)?, ty.to_float(b)?)?,
    };
    Some(result.truncate(bits))
}

fn boolean(op: Op, a: bool, b: bool) -> Option<bool> {
    match op {
        Op::LogicalNot => Some(!a),
        Op::LogicalAnd => Some(a && b),
        Op::LogicalOr => Some(a || b),
        Op::LogicalEqual => Some(a == b),
        Op::LogicalNotEqual => Some(a != b),
        _ => None,
    }
}

fn integer(op: Op, ty: Scalar, result: Scalar, a: u64, b: u64) -> Option<u64> {
    let (x, y) = (ty.signed(a), ty.signed(b));
    let shift = (b < u64::from(ty.width())).then_some(b);
    let divisor = Some(y).filter(|&y| y != 0 && (y != -1 || a != 1 << (ty.width() - 1)));
    Some(match op {
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => (x / divisor?) as u64,
        // Vulkan leaves these undefined for negative operands.
        Op::SRem | Op::SMod if x >= 0 && y > 0 => (x % y) as u64,
        Op::ShiftLeftLogical => a << shift?,
        Op::ShiftRightLogical => a >> shift?,
        Op::ShiftRightArithmetic => (x >> shift?) as u64,
        Op::BitwiseAnd => a & b,
        Op::BitwiseOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::BitCount => u64::from(a.count_ones()),
        Op::BitReverse => a.reverse_bits() >> (64 - ty.width()),
        Op::UConvert => a,
        Op::SConvert => x as u64,
        // Going through a double would round a very large value twice.
        Op::ConvertUToF if a >> 53 == 0 => result.encode_float(a as f64)?,
        Op::ConvertSToF if x.unsigned_abs() >> 53 == 0 => result.encode_float(x as f64)?,
        Op::IEqual => u64::from(a == b),
        Op::INotEqual => u64::from(a != b),
        Op::ULessThan => u64::from(a < b),
        Op::ULessThanEqual => u64::from(a <= b),
        Op::UGreaterThan => u64::from(a > b),
        Op::UGreaterThanEqual => u64::from(a >= b),
        Op::SLessThan => u64::from(x < y),
        Op::SLessThanEqual => u64::from(x <= y),
        Op::SGreaterThan => u64::from(x > y),
        Op::SGreaterThanEqual => u64::from(x >= y),
        _ => return None,
    })
}

/// A double holds the exact result closely enough that rounding it again to a narrower type is right.
fn float(op: Op, result: Scalar, a: f64, b: f64) -> Option<u64> {
    let range = 2f64.powi(result.width() as i32);
    match op {
        Op::FNegate => result.encode_float(-a),
        Op::FAdd => result.encode_float(a + b),
        Op::FSub => result.encode_float(a - b),
        Op::FMul | Op::VectorTimesScalar => result.encode_float(a * b),
        Op::FDiv => result.encode_float(a / b),
        Op::FRem | Op::FMod if a >= 0.0 && b > 0.0 => result.encode_float(a % b),
        Op::FConvert => result.encode_float(a),
        Op::ConvertFToU => (a > -1.0 && a < range).then_some(a as u64),
        Op::ConvertFToS => (a >= -range / 2.0 && a < range / 2.0).then_some(a as i64 as u64),
        Op::IsNan | Op::IsInf => Some(0),
        Op::FOrdEqual | Op::FUnordEqual => Some(u64::from(a == b)),
        Op::FOrdNotEqual | Op::FUnordNotEqual => Some(u64::from(a != b)),
        Op::FOrdLessThan | Op::FUnordLessThan => Some(u64::from(a < b)),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => Some(u64::from(a <= b)),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => Some(u64::from(a > b)),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => Some(u64::from(a >= b)),
        _ => None,
    }
}
