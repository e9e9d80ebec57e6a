//! Types: of expressions, their members and their conversions.

use syntax::preprocess::FileRange;

use super::CFamily;
use super::definitions::{scope_of, with_bases};
use super::things::Thing;
use crate::hir::{Body, Expr, ExprKind};
use crate::interface::interface;
use crate::model::{Conversion, Kind, Type, TypeId, Vector, encloses};
use crate::qualifiers::Flags;
use crate::queries::bodies;
use crate::types::{Ty, TyKind};

/// Those of its bases come first.
fn fields<'db>(ty: Ty) -> Vec<Thing<'db>> {
    let Some(structure) = ty.as_struct() else { return Vec::new() };
    let members = structure.members.iter().zip(0..).flat_map(|(member, index)| match member.qualifiers.flags {
        flags if flags.contains(Flags::BASE) || member.name == "" => fields(member.ty),
        flags if flags.contains(Flags::BIT_FIELDS) => Vec::new(),
        _ => vec![Thing::Member(ty, index)],
    });
    members.chain((0..structure.bit_fields.len() as u32).map(|index| Thing::BitField(ty, index))).collect()
}

/// Where the dialect converts between any numbers, and may cut a vector short.
fn lax_conversion(from: Ty, to: Ty) -> Conversion {
    let is_base =
        || scope_of(from).zip(scope_of(to)).is_some_and(|(derived, base)| with_bases(derived).contains(&base));
    match (from.numeric(), to.numeric()) {
        (Some(_), Some(_)) if scope_of(to).is_some() => Conversion::Explicit,
        (Some(from), Some(to)) if from.is_scalar() || from.count() >= to.count() => Conversion::Implicit,
        (None, None) if is_base() => Conversion::Implicit,
        _ if from.contains(&Ty::is_object) || to.contains(&Ty::is_object) || from.is_void() => Conversion::None,
        _ if from.leaf_count() == 1 || from.leaf_count() >= to.leaf_count() => Conversion::Explicit,
        _ => Conversion::None,
    }
}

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
        let found = self.items_touching(at.file, at.range).find_map(|item| {
            // A bare member has its block or its `this` under the same token.
            let is_implied = |body: &Body, expr: &Expr| match &expr.kind {
                ExprKind::Global(global) => global.name == "",
                ExprKind::Local(id) => {
                    body[*id].name == "this"
                        && !self.tokens(item)[expr.range.start as usize..].iter().take(2).any(|it| it.is_word("this"))
                }
                _ => false,
            };
            let exprs = bodies(self.db, self.items[item])
                .flat_map(|body| body.exprs.iter().filter(move |it| !is_implied(body, it)));
            let is_inside = |place: FileRange| place.file == at.file && encloses(at.range, place.range);
            let may_start: Vec<bool> = self.program.token_places(item).map(is_inside).collect();
            let near = exprs.filter(|expr| may_start.get(expr.range.start as usize) == Some(&true));
            let mut matching = near.filter(|expr| self.place(item, expr.range) == Some(at));
            // Conversions follow under the same tokens. All the parts of a macro's expansion share its place.
            let first = matching.next()?;
            let length = |expr: &Expr| expr.range.end - expr.range.start;
            Some(matching.fold(first, |best, expr| if length(expr) > length(best) { expr } else { best }).ty)
        });
        found.filter(|ty| !ty.is_error()).map(|ty| self.type_id(ty))
    }

    pub(super) fn describe_type(&self, ty: Ty) -> Type {
        let pointee = ty.pointer().map(|pointer| self.completed(pointer.pointee));
        let held =
            ty.innermost().object().map(|object| object.element).or(pointee).filter(|element| !element.is_void());
        let innermost = held.unwrap_or(ty).innermost();
        let structure = self.pointee(innermost).as_struct().filter(|it| !it.is_block || !it.members.is_empty());
        let declared_name = scope_of(innermost).map(|scope| scope.name).or(structure.map(|structure| structure.name));
        let vector = ty.numeric().filter(|numeric| !numeric.is_matrix()).map(|numeric| Vector {
            width: numeric.rows,
            is_float: numeric.scalar.is_float(),
            swizzled: [1, 2, 3, 4].map(|width| self.type_id(Ty::vector(numeric.scalar, width))),
        });
        Type {
            name: self.dialect.type_name(ty),
            declared_by: declared_name.map(|name| self.id(Thing::Type(name, innermost))),
            element: ty.element().map(|(element, _)| element).or(held).map(|element| self.type_id(element)),
            vector,
        }
    }

    pub(super) fn members_of(&self, ty: Ty) -> Vec<Thing<'db>> {
        let ty = self.completed(ty.object().filter(|it| it.is_constants()).map_or(self.pointee(ty), |it| it.element));
        let Some(structure) = ty.as_struct() else {
            let mut methods = self.dialect.methods_of(ty);
            methods.retain(|method| !method.name.starts_with("__") && self.is_available(&method.availability));
            methods.dedup_by_key(|method| method.name);
            let length = ty.element().filter(|_| self.language.has_length).map(|_| Thing::Length);
            return methods.into_iter().map(Thing::Builtin).chain(length).collect();
        };
        if let Some(Thing::BuiltinBlock(_, members)) = self.usable_builtin(structure.name.as_str()) {
            return members.iter().filter(|it| self.is_available(&it.availability)).map(Thing::variable).collect();
        }
        let mut found = fields(ty);
        if let Some(scope) = structure.scope {
            // An instance's methods are made only where they are called, so its template's stand for them.
            let pattern = self.template_of(scope).and_then(|template| self.program.item_index(template.at.item));
            let written =
                pattern.into_iter().flat_map(|item| self.head_declarations(item)).map(|it| self.thing(it.entity));
            let others = self.declared_in(scope).into_iter().chain(written);
            found.extend(others.filter(|it| self.summary(it).kind == Kind::Method));
        }
        found
    }

    pub(super) fn conversion_between(&self, from: Ty, to: Ty) -> Conversion {
        if from == to {
            return Conversion::Same;
        }
        if let Some(own) = self.features.rules().conversions().and_then(|conversions| conversions.between(from, to)) {
            return own;
        }
        if self.features.rules().conversions().is_some_and(|conversions| conversions.are_lax()) {
            return lax_conversion(from, to);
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
