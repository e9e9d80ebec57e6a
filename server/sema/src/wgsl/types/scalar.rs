//! The scalar types, with naga's wider and narrower ones.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    AbstractInt,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    AbstractFloat,
    F16,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub fn named(name: &str) -> Option<Scalar> {
        [F32, U32, I32, Bool, F16, F64, I64, U64, I16, U16].into_iter().find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            AbstractInt => "AbstractInt",
            I16 => "i16",
            U16 => "u16",
            I32 => "i32",
            U32 => "u32",
            I64 => "i64",
            U64 => "u64",
            AbstractFloat => "AbstractFloat",
            F16 => "f16",
            F32 => "f32",
            F64 => "f64",
        }
    }

    /// What follows a literal of this type, if it has literals.
    pub fn suffix(self) -> Option<&'static str> {
        Some(match self {
            Bool | AbstractInt | AbstractFloat => "",
            I32 => "i",
            U32 => "u",
            I64 => "li",
            U64 => "lu",
            F16 => "h",
            F32 => "f",
            F64 => "lf",
            I16 | U16 => return None,
        })
    }

    pub fn is_abstract(self) -> bool {
        matches!(self, AbstractInt | AbstractFloat)
    }

    pub fn is_float(self) -> bool {
        matches!(self, AbstractFloat | F16 | F32 | F64)
    }

    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U16 | U32 | U64)
    }

    pub fn bits(self) -> u32 {
        match self {
            I16 | U16 | F16 => 16,
            Bool | I32 | U32 | F32 => 32,
            AbstractInt | AbstractFloat | I64 | U64 | F64 => 64,
        }
    }

    /// Of an integer type.
    pub fn range(self) -> RangeInclusive<i128> {
        let half = 1i128 << (self.bits() - 1);
        if self.is_unsigned() { 0..=2 * half - 1 } else { -half..=half - 1 }
    }

    pub fn concrete(self) -> Scalar {
        match self {
            AbstractInt => I32,
            AbstractFloat => F32,
            other => other,
        }
    }

    pub fn converts_to(self, target: Scalar) -> bool {
        self == target || (self == AbstractInt && target != Bool) || (self == AbstractFloat && target.is_float())
    }

    pub fn common(self, other: Scalar) -> Option<Scalar> {
        if other.converts_to(self) { Some(self) } else { self.converts_to(other).then_some(other) }
    }
}
