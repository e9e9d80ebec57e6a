//! What the program declares outside functions, by name and by scope.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::Symbol;
use syntax::tree::DeclarationKind;
use workspace::{Db, File};

use super::CFamily;
use super::things::Thing;
use crate::definitions::{Definition, DefinitionKind, Template};
use crate::model::{EntityId, Kind};
use crate::queries::{declarations, heads};
use crate::scope::{Scope, path_of};
use crate::types::{Guise, Ty};

/// For each definition, its item and its index among that item's.
#[salsa::tracked(no_eq)]
fn places_by_name(db: &dyn Db, file: File) -> FxHashMap<Symbol, SmallVec<[(u32, u32); 2]>> {
    let mut places = FxHashMap::<Symbol, SmallVec<_>>::default();
    for (declared, item) in declarations(db, file).zip(0..) {
        for (definition, index) in declared.definitions.iter().zip(0..) {
            places.entry(definition.name).or_default().push((item, index));
        }
    }
    places
}

/// Where the members of a class or an enum are declared.
pub(super) fn scope_of(ty: Ty) -> Option<Scope> {
    match ty.numeric().map(|numeric| numeric.guise) {
        Some(Guise::Enum(scope)) => Some(scope),
        _ => ty.as_struct()?.scope,
    }
}

/// A class's scope, and those of its bases at any depth.
pub(super) fn with_bases(scope: Scope) -> Vec<Scope> {
    let mut all = vec![scope];
    let mut next = 0;
    while let Some(&scope) = all.get(next) {
        let new: Vec<Scope> = scope.bases.iter().copied().filter(|base| !all.contains(base)).collect();
        all.extend(new);
        next += 1;
    }
    all
}

pub(super) fn template_kind(template: &Template) -> Kind {
    let declaration = &template.written.declaration;
    match &declaration.kind {
        DeclarationKind::Function(_) if template.receiver.is_some() => Kind::Method,
        DeclarationKind::Function(_) => Kind::Function,
        DeclarationKind::Variables { declarators, .. } if declarators.is_empty() => Kind::Struct,
        _ if declaration.has_word("typedef") => Kind::Type,
        _ => Kind::Constant,
    }
}

impl<'db> CFamily<'db> {
    pub(super) fn definitions(&self) -> impl Iterator<Item = &'db Definition> {
        declarations(self.db, self.root).flat_map(|declared| &declared.definitions)
    }

    pub(super) fn definitions_named(
        &self,
        name: Symbol,
    ) -> impl DoubleEndedIterator<Item = &'db Definition> + use<'db> {
        let (heads, places) = (heads(self.db, self.root), places_by_name(self.db, self.root).get(&name));
        places.into_iter().flatten().map(move |&(item, index)| &heads[item as usize].0.definitions[index as usize])
    }

    /// Each overload and function template once. With no scope, those of every scope.
    pub(super) fn functions_named(&self, name: Symbol, scope: Option<Symbol>) -> Vec<EntityId> {
        let mut found = Vec::new();
        for definition in self.definitions_named(name).filter(|it| scope.is_none_or(|scope| it.scope == scope)) {
            let is_function = match &definition.kind {
                DefinitionKind::Template(it) => matches!(template_kind(it), Kind::Function | Kind::Method),
                other => matches!(other, DefinitionKind::Function(_)),
            };
            let id = is_function.then(|| self.id(Thing::defined(definition)));
            found.extend(id.filter(|id| !found.contains(id)));
        }
        found
    }

    /// What a namespace, an enum or a class and its bases declare, other than fields and the class's own name.
    pub(super) fn declared_in(&self, scope: Scope) -> Vec<Thing<'db>> {
        let scopes = with_bases(scope);
        let is_inside = |it: &&Definition| scopes.iter().any(|scope| scope.path == it.scope && scope.name != it.name);
        self.definitions().filter(is_inside).map(Thing::defined).collect()
    }

    /// The template that a scope is an instance of.
    pub(super) fn template_of(&self, scope: Scope) -> Option<&'db Definition> {
        let is_it =
            |it: &&Definition| it.scope == path_of(scope.parent) && matches!(it.kind, DefinitionKind::Template(_));
        scope.arguments.as_ref().and_then(|_| self.definitions_named(scope.name).find(is_it))
    }

    /// Inside a class, its own name stands for a type that has no members yet.
    pub(super) fn completed(&self, ty: Ty) -> Ty {
        let Some(scope) = ty.as_struct().filter(|class| !class.is_complete).and_then(|class| class.scope) else {
            return ty;
        };
        let complete = self.definitions_named(scope.name).rev().find_map(|definition| match definition.kind {
            DefinitionKind::Type(whole) if scope_of(whole).is_some_and(|it| it.path == scope.path) => Some(whole),
            _ => None,
        });
        complete.unwrap_or(ty)
    }
}
