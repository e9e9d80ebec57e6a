//! Constructors. Their arguments already have the right scalar type.

use ir::{Id, Op};
use sema::hir::Swizzle;
use sema::types::{Numeric, Ty};

use super::operators::{Ids, Typed};
use super::types::has_sampler;
use super::unit::Lowerer;

impl Lowerer<'_> {
    pub fn construct(&mut self, ty: Ty, arguments: &[Typed]) -> Id {
        let ids: Ids = arguments.iter().map(|argument| argument.id).collect();
        match (ty.numeric(), ty.image(), arguments) {
            (Some(_), _, [only]) if only.ty == ty => only.id,
            (Some(matrix), ..) if matrix.is_matrix() => self.construct_matrix(matrix, arguments),
            (Some(vector), ..) => self.construct_vector(vector, arguments),
            (_, Some(image), _) if has_sampler(image) => self.emit(Op::SampledImage, ty, &ids),
            (_, Some(_), _) => ids[0],
            _ => self.composite(ty, &ids),
        }
    }

    fn construct_vector(&mut self, vector: Numeric, arguments: &[Typed]) -> Id {
        let shapes = || arguments.iter().filter_map(|argument| argument.ty.numeric());
        let has_matrix = shapes().any(Numeric::is_matrix);
        match *arguments {
            [only] if shapes().all(Numeric::is_scalar) => self.splat(only, vector.rows),
            [only] if !has_matrix => self.swizzle(only, Swizzle::new(0..vector.rows)),
            // Only an instruction, not a constant, can take vectors among a vector's parts.
            _ if shapes().map(Numeric::count).sum::<usize>() == vector.count()
                && !has_matrix
                && !self.is_specialising =>
            {
                let parts: Ids = arguments.iter().map(|argument| argument.id).collect();
                self.emit(Op::CompositeConstruct, vector.column(), &parts)
            }
            _ => {
                let scalars = self.scalars(arguments, vector.count());
                if vector.is_scalar() { scalars[0] } else { self.composite(vector.column(), &scalars) }
            }
        }
    }

    /// The first `count` scalars of the arguments.
    fn scalars(&mut self, arguments: &[Typed], count: usize) -> Vec<Id> {
        let mut scalars = Vec::new();
        for argument in arguments {
            let Some(shape) = argument.ty.numeric() else { continue };
            for index in 0..shape.count().min(count - scalars.len()) as u32 {
                let (column, row) = (index / u32::from(shape.rows), index % u32::from(shape.rows));
                let path = if shape.is_matrix() { &[argument.id, column, row][..] } else { &[argument.id, row] };
                scalars.push(if shape.is_scalar() {
                    argument.id
                } else {
                    self.emit(Op::CompositeExtract, shape.scalar.ty(), path)
                });
            }
        }
        scalars
    }

    fn construct_matrix(&mut self, matrix: Numeric, arguments: &[Typed]) -> Id {
        let (column_ty, rows) = (matrix.column(), usize::from(matrix.rows));
        let only = if let [only] = arguments { only.ty.numeric().filter(|shape| !shape.is_vector()) } else { None };
        let columns: Ids = match only {
            Some(source) => {
                (0..matrix.columns).map(|column| self.resized_column(matrix, column, arguments[0], source)).collect()
            }
            None if arguments.iter().all(|argument| argument.ty == column_ty) => {
                arguments.iter().map(|column| column.id).collect()
            }
            None => self
                .scalars(arguments, matrix.count())
                .chunks(rows)
                .map(|column| self.composite(column_ty, column))
                .collect(),
        };
        self.composite(matrix.with(matrix.scalar), &columns)
    }

    /// A column of a matrix that is made from a scalar, which fills the diagonal, or from another
    /// matrix, which the identity fills out.
    fn resized_column(&mut self, matrix: Numeric, column: u8, argument: Typed, source: Numeric) -> Id {
        let mut scalars = Vec::new();
        if source.is_matrix() && column < source.columns {
            let taken = self.extract(argument, column.into());
            if source.rows >= matrix.rows {
                return self.swizzle(taken, Swizzle::new(0..matrix.rows));
            }
            scalars = self.scalars(&[taken], source.rows.into());
        }
        for row in scalars.len() as u8..matrix.rows {
            scalars.push(if row == column && source.is_scalar() {
                argument.id
            } else {
                self.filled(matrix.scalar, 1, (row == column).into())
            });
        }
        self.composite(matrix.column(), &scalars)
    }
}
