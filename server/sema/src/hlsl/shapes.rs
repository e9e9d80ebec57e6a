//! Scalars, vectors and matrices as HLSL sees them.

use crate::types::{Guise, Numeric, Scalar, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar,
    Vector(u8),
    /// Rows and columns.
    Matrix(u8, u8),
}

impl Shape {
    pub fn of(numeric: Numeric) -> Shape {
        match numeric.guise {
            Guise::Row => Shape::Matrix(1, numeric.rows),
            Guise::Column => Shape::Matrix(numeric.rows, 1),
            _ if numeric.is_matrix() => Shape::Matrix(numeric.columns, numeric.rows),
            _ if numeric.is_vector() || numeric.guise == Guise::Vector => Shape::Vector(numeric.rows),
            _ => Shape::Scalar,
        }
    }

    pub fn with(self, scalar: Scalar) -> Ty {
        let (columns, rows, guise) = match self {
            Shape::Scalar => (1, 1, Guise::Plain),
            Shape::Vector(1) => (1, 1, Guise::Vector),
            Shape::Vector(width) => (1, width, Guise::Plain),
            Shape::Matrix(1, width) => (1, width, Guise::Row),
            Shape::Matrix(height, 1) => (1, height, Guise::Column),
            Shape::Matrix(height, width) => (height, width, Guise::Plain),
        };
        Numeric { scalar, columns, rows, guise }.ty()
    }

    pub fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(width) => width,
            Shape::Matrix(rows, columns) => rows * columns,
        }
    }

    /// Whether its scalars lie in one line.
    fn is_linear(self) -> bool {
        !matches!(self, Shape::Matrix(2.., 2..))
    }

    /// Whether a value of this shape converts implicitly.
    pub fn converts_to(self, other: Shape) -> bool {
        match (self, other) {
            _ if self.count() == 1 || other.count() == 1 => true,
            (Shape::Matrix(a, b), Shape::Matrix(c, d)) => a >= c && b >= d,
            _ => {
                self.count() == other.count() || (self.count() > other.count() && self.is_linear() && other.is_linear())
            }
        }
    }

    /// What the operands of an operator both become.
    pub fn common(self, other: Shape) -> Option<Shape> {
        match (self, other) {
            (_, Shape::Scalar) => Some(self),
            _ if self.count() == 1 => Some(other),
            _ if self.count() > 1
                && (other.count() == 1 || self.count() == other.count() && other.converts_to(self)) =>
            {
                Some(self)
            }
            _ if self.converts_to(other) => Some(other),
            _ => other.converts_to(self).then_some(self),
        }
    }
}

/// Orders the types of one kind from narrow to wide.
pub(super) fn width_rank(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Bool => 0,
        Scalar::Half => 24,
        _ if scalar.is_relaxed() => 12,
        _ => scalar.bits(),
    }
}

/// The type in which two scalars are combined.
pub(super) fn common_scalar(a: Scalar, b: Scalar) -> Scalar {
    if a.is_float() != b.is_float() {
        return if a.is_float() { a } else { b };
    }
    let order = |scalar: Scalar| (width_rank(scalar), !scalar.is_signed());
    if order(a) >= order(b) { a } else { b }
}
