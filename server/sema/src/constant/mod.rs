//! Values that are known before the shader runs.

mod functions;
mod operations;
mod specialised;

use std::sync::Arc;

pub(crate) use functions::call;
pub(crate) use operations::{apply, lanes_held};
pub use specialised::{Spec, SpecKind, SpecNode};

use crate::types::{Scalar, Ty};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Known(Const),
    /// Fixed when the pipeline is made.
    Specialised(Spec),
    /// Every bit zero, in a type of any size.
    Zero,
    /// It should be constant, but has an error that is already reported.
    Error,
}

impl Value {
    pub fn is_zero(&self) -> bool {
        match self {
            Value::Known(known) => known.lanes.iter().all(|lane| lane.0 == 0),
            other => *other == Value::Zero,
        }
    }
}

/// A constant's scalars, in order: columns, elements and members one after another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    pub ty: Ty,
    pub lanes: Arc<[Lane]>,
}

/// One scalar: an integer extended to 64 bits, 0 or 1 for a `bool`, or the bits of an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane(pub u64);

impl Lane {
    /// Wraps to the type's width.
    pub fn integer(scalar: Scalar, bits: u64) -> Lane {
        let unused = 64 - scalar.bits();
        Lane(if scalar.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused })
    }

    /// Rounds to the type's precision.
    pub fn float(scalar: Scalar, value: f64) -> Lane {
        let rounded = match scalar.stored() {
            Scalar::F16 => half::f16::from_f64(value).to_f64(),
            Scalar::F32 => f64::from(value as f32),
            _ => value,
        };
        // The sign of a NaN depends on the processor, and our output must not.
        Lane(if rounded.is_nan() { f64::NAN } else { rounded }.to_bits())
    }

    pub fn as_float(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// The number that it stands for in an integer type.
    pub fn as_integer(self, scalar: Scalar) -> i128 {
        if scalar.is_signed() { (self.0 as i64).into() } else { self.0.into() }
    }

    pub fn convert(self, from: Scalar, to: Scalar) -> Lane {
        match (from.is_float(), to) {
            (true, Scalar::Bool) => (self.as_float() != 0.0).into(),
            (false, Scalar::Bool) => (self.0 != 0).into(),
            (true, _) if to.is_float() => Lane::float(to, self.as_float()),
            (true, _) => Lane::integer(to, self.as_float() as i128 as u64),
            (false, _) if to.is_float() => Lane::float(to, self.as_integer(from) as f64),
            (false, _) => Lane::integer(to, self.0),
        }
    }

    /// As the type stores it in memory.
    pub fn bits(self, scalar: Scalar) -> u64 {
        match scalar.stored() {
            Scalar::F16 => half::f16::from_f64(self.as_float()).to_bits().into(),
            Scalar::F32 => (self.as_float() as f32).to_bits().into(),
            _ => self.0,
        }
    }
}

impl From<bool> for Lane {
    fn from(value: bool) -> Lane {
        Lane(value.into())
    }
}

impl Const {
    pub fn new(ty: Ty, lanes: impl IntoIterator<Item = Lane>) -> Const {
        Const { ty, lanes: lanes.into_iter().collect() }
    }

    /// A whole number in any scalar type.
    pub fn number(scalar: Scalar, value: i64) -> Const {
        Const::new(scalar.ty(), [Lane(value as u64).convert(Scalar::I64, scalar)])
    }

    pub fn as_integer(&self) -> Option<i128> {
        self.ty.scalar().filter(|_| self.ty.is_integer_scalar()).map(|scalar| self.lanes[0].as_integer(scalar))
    }

    pub fn as_index(&self) -> Option<u32> {
        self.as_integer()?.try_into().ok()
    }

    /// A member, an element, a column or a component.
    pub fn part(&self, index: usize) -> Option<Const> {
        let ty = self.ty.part(index)?;
        let count = ty.leaf_count();
        let start = match self.ty.as_struct() {
            Some(structure) => structure.members[..index].iter().map(|member| member.ty.leaf_count()).sum(),
            None => index.checked_mul(count)?,
        };
        Some(Const { ty, lanes: self.lanes.get(start..start.checked_add(count)?)?.into() })
    }

    /// A lane of a vector, or the only one of a scalar.
    fn spread(&self, index: usize) -> Lane {
        self.lanes[index.min(self.lanes.len() - 1)]
    }
}
