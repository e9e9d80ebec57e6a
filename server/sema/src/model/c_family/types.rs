//! Types: of expressions, their members and their conversions.

use syntax::preprocess::FileRange;

use super::CFamily;
use super::things::Thing;
use crate::hir::{Expr, ExprKind};
use crate::interface::interface;
use crate::model::{Conversion, Type, TypeId, Vector};
use crate::queries::bodies;
use crate::types::{Ty, TyKind};

impl<'db> CFamily<'db> {
    pub(super) fn type_id(&self, ty: Ty) -> TypeId {
        TypeId(self.types.number(ty, ty))
    }

    /// The block that a reference points to; any other type itself.
    pub(super) fn pointee(&self, ty: Ty) -> Ty {
        let TyKind::Reference(name) = ty.kind() else { return ty };
        interface(self.db, self.root).referent(*name).map_or(ty, |referent| referent.block)
    }

    pub(super) fn expression_type(&self, at: FileRange) -> Option<TypeId> {
        // A member of a block with no name has the block's expression under the same token.
        let is_implied = |expr: &Expr| matches!(&expr.kind, ExprKind::Global(global) if global.name == "");
        let found = self.items_touching(at.file, at.range).find_map(|item| {
            let mut exprs = bodies(self.db, self.items[item]).flat_map(|body| &body.exprs);
            let mut matching =
                exprs.by_ref().filter(|expr| !is_implied(expr) && self.place(item, expr.range) == Some(at));
            // Conversions follow under the same tokens. All the parts of a macro's expansion share its place.
            let first = matching.next()?;
            let length = |expr: &Expr| expr.range.end - expr.range.start;
            Some(matching.fold(first, |best, expr| if length(expr) > length(best) { expr } else { best }).ty)
        });
        found.filter(|ty| !ty.is_error()).map(|ty| self.type_id(ty))
    }

    pub(super) fn describe_type(&self, ty: Ty) -> Type {
        let innermost = ty.innermost();
        let structure = self.pointee(innermost).as_struct().filter(|structure| !structure.members.is_empty());
        let vector = ty.numeric().filter(|numeric| !numeric.is_matrix()).map(|numeric| Vector {
            width: numeric.rows,
            is_float: numeric.scalar.is_float(),
            swizzled: [1, 2, 3, 4].map(|width| self.type_id(Ty::vector(numeric.scalar, width))),
        });
        Type {
            name: self.dialect.type_name(ty),
            declared_by: structure.map(|structure| self.id(Thing::Type(structure.name, innermost))),
            element: ty.element().map(|(element, _)| self.type_id(element)),
            vector,
        }
    }

    pub(super) fn members_of(&self, ty: Ty) -> Vec<Thing<'db>> {
        let ty = self.pointee(ty);
        let Some(structure) = ty.as_struct() else { return Vec::from_iter(ty.element().map(|_| Thing::Length)) };
        match self.usable_builtin(structure.name.as_str()) {
            Some(Thing::BuiltinBlock(_, members)) => {
                members.iter().filter(|it| it.availability.holds(self.features)).map(Thing::variable).collect()
            }
            _ => (0..structure.members.len() as u32).map(|index| Thing::Member(ty, index)).collect(),
        }
    }

    pub(super) fn conversion_between(&self, from: Ty, to: Ty) -> Conversion {
        if from == to {
            return Conversion::Same;
        }
        let Some((from, to)) = from.numeric().zip(to.numeric()) else { return Conversion::None };
        let widens = || self.features.rules().conversion_rank(from.scalar, to.scalar, self.features).is_some();
        if from.has_shape_of(to) && widens() {
            Conversion::Implicit
        } else if from.is_scalar() || from.count() >= to.count() || (from.is_matrix() && to.is_matrix()) {
            Conversion::Explicit
        } else {
            Conversion::None
        }
    }
}
