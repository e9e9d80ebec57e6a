//! Products, transposes and reductions of HLSL's values, which SPIR-V has only for floats and whole matrices.

use ir::{Id, Op};
use sema::builtins::Overload;
use sema::hir::{BinaryOp, Swizzle};
use sema::types::{Guise, Numeric, Scalar, Ty};

use super::flatten::Supply;
use super::operators::{Ids, Typed};
use super::unit::Lowerer;

/// Its rows and columns as HLSL counts them. A vector is a row, unless it is on the right of a product.
fn extent(numeric: Numeric, is_right: bool) -> (u8, u8) {
    match numeric.guise {
        _ if numeric.is_matrix() => (numeric.columns, numeric.rows),
        Guise::Column => (numeric.rows, 1),
        Guise::Row => (1, numeric.rows),
        _ if is_right => (numeric.rows, 1),
        _ => (1, numeric.rows),
    }
}

impl Lowerer<'_> {
    fn leaves(&mut self, value: Typed) -> Vec<Typed> {
        let mut supply = Supply::new(&[value], false);
        std::iter::from_fn(|| self.next_leaf(&mut supply)).collect()
    }

    /// `mul` and `dot`.
    pub fn product(&mut self, left: Typed, right: Typed, ty: Ty) -> Id {
        let (Some(a), Some(b)) = (left.ty.numeric(), right.ty.numeric()) else {
            return self.unexpected("a product of no numbers");
        };
        let ((rows, inner), (_, columns)) = (extent(a, false), extent(b, true));
        match () {
            _ if a.is_scalar() || b.is_scalar() => return self.binary(BinaryOp::Mul, ty, left, right),
            _ if !a.scalar.is_float() || inner == 1 => {}
            _ if a.is_vector() && b.is_vector() => return self.emit(Op::Dot, ty, &[left.id, right.id]),
            // SPIR-V's matrices are HLSL's transposed, so the factors change places.
            _ => return self.binary(BinaryOp::Mul, ty, right, left),
        }
        let (left, right, scalar) = (self.leaves(left), self.leaves(right), a.scalar.ty());
        let (inner, columns, mut cells) = (usize::from(inner), usize::from(columns), Vec::new());
        for cell in 0..usize::from(rows) * columns {
            let mut sum = None;
            for step in 0..inner {
                let id = self.binary(
                    BinaryOp::Mul,
                    scalar,
                    left[cell / columns * inner + step],
                    right[step * columns + cell % columns],
                );
                let term = Typed { id, ty: scalar };
                sum = Some(
                    sum.map_or(term, |sum| Typed { id: self.binary(BinaryOp::Add, scalar, sum, term), ty: scalar }),
                );
            }
            cells.extend(sum);
        }
        self.take(ty, &mut Supply::new(&cells, false))
    }

    pub fn transpose(&mut self, matrix: Typed, ty: Ty) -> Id {
        match matrix.ty.numeric().filter(|numeric| numeric.is_matrix()) {
            None => matrix.id,
            Some(numeric) if numeric.scalar.is_float() => self.emit(Op::Transpose, ty, &[matrix.id]),
            Some(Numeric { columns, rows, .. }) => {
                let turned: Ids = (0..rows)
                    .map(|row| self.swizzle(matrix, Swizzle::new((0..columns).map(|column| column * rows + row))))
                    .collect();
                self.composite(ty, &turned)
            }
        }
    }

    /// `any` and `all`.
    pub fn reduce(&mut self, overload: &Overload, value: Typed) -> Id {
        let (op, boolean) = (self.opcode(overload.instruction), Scalar::Bool.ty());
        match value.ty.numeric() {
            Some(matrix) if matrix.is_matrix() => {
                let columns: Vec<Typed> =
                    (0..matrix.columns).map(|column| self.extract(value, column.into())).collect();
                let each: Ids = columns.into_iter().map(|column| self.reduce(overload, column)).collect();
                let all = self.composite(Ty::vector(Scalar::Bool, matrix.columns), &each);
                self.emit(op, boolean, &[all])
            }
            Some(vector) if vector.is_vector() => self.emit(op, boolean, &[value.id]),
            _ => value.id,
        }
    }
}
