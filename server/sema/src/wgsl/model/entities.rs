//! What each thing is, and where it is declared.

use syntax::preprocess::FileRange;
use syntax::wgsl::tree::{self, Binder, DeclarationKind};
use syntax::{Anchor, ItemKey, TextRange, TokenRange};

use super::paths::last_segment;
use super::{Analysis, Thing};
use crate::model::{Declaration, Entity, Kind, Role, Traits};
use crate::wgsl::checked::{Global, GlobalKind, Local, Parameter, Storage, Target};
use crate::wgsl::queries;
use crate::wgsl::types::{Access, Space, Ty};

/// What [`Target::Local`] can stand for.
pub(super) enum Inner<'db> {
    Parameter(&'db Global, &'db Parameter),
    Local(&'db Local),
}

fn role(Storage { space, .. }: Storage) -> Role {
    match space {
        Space::Uniform | Space::Immediate | Space::Handle => Role::Uniform,
        Space::Storage => Role::Buffer,
        Space::Workgroup | Space::TaskPayload => Role::Shared,
        _ => Role::None,
    }
}

fn when(condition: bool, traits: Traits) -> Traits {
    if condition { traits } else { Traits::empty() }
}

impl<'db> Analysis<'db> {
    pub(super) fn global(&self, key: ItemKey) -> Option<&'db Global> {
        Some(queries::global(self.db, self.item(key)?))
    }

    pub(super) fn syntax(&self, key: ItemKey) -> Option<&'db tree::Declaration> {
        Some(&queries::head_tree(self.db, self.item(key)?).1)
    }

    pub(super) fn inner(&self, function: ItemKey, index: u32) -> Option<Inner<'db>> {
        let global = self.global(function)?;
        Some(match global.signature()?.parameters.get(index as usize) {
            Some(parameter) => Inner::Parameter(global, parameter),
            None => Inner::Local(queries::body(self.db, self.item(function)?)?.checked.locals.get(index as usize)?),
        })
    }

    pub(super) fn summary(&self, thing: Thing) -> Entity {
        let entity = |name: &str, kind, traits, ty| Entity {
            name: thing.alias.map_or(name, |alias| alias.as_str()).to_owned(),
            kind,
            role: Role::None,
            traits,
            ty: self.known_type(ty),
            owner: None,
        };
        match thing.target {
            Target::Local(index) => match thing.function.and_then(|function| self.inner(function, index)) {
                Some(Inner::Parameter(function, Parameter { name, ty, .. })) => Entity {
                    role: if function.stage().is_some() { Role::Input } else { Role::None },
                    ..entity(name.as_str(), Kind::Parameter, Traits::READ_ONLY, *ty)
                },
                Some(Inner::Local(Local { name, binder, typed, is_inferred, .. })) => {
                    let kind = if *binder == Some(Binder::Const) { Kind::Constant } else { Kind::Local };
                    let traits = when(*binder != Some(Binder::Var), Traits::READ_ONLY);
                    entity(
                        name.as_str(),
                        kind,
                        traits | when(*is_inferred && !typed.ty.is_abstract(), Traits::INFERRED_TYPE),
                        typed.ty,
                    )
                }
                None => entity("", Kind::Local, Traits::empty(), Ty::Error),
            },
            Target::Global(key) => {
                let Some((global, syntax)) = self.global(key).zip(self.syntax(key)) else {
                    return entity(key.name.as_str(), Kind::Global, Traits::empty(), Ty::Error);
                };
                let (kind, traits) = match (&global.kind, &syntax.kind) {
                    (_, DeclarationKind::Struct(..)) => (Kind::Struct, Traits::empty()),
                    (GlobalKind::Function(it), _) => (Kind::Function, when(it.stage.is_some(), Traits::ENTRY_POINT)),
                    (GlobalKind::Variable(it), _) => (Kind::Global, when(it.access == Access::Read, Traits::READ_ONLY)),
                    (GlobalKind::Const(_) | GlobalKind::Override { .. }, _) => (Kind::Constant, Traits::READ_ONLY),
                    _ => (Kind::Type, Traits::empty()),
                };
                let is_inferred = matches!(&syntax.kind, DeclarationKind::Variable(variable) if variable.ty.is_none());
                let traits = traits | when(is_inferred && !global.ty.is_abstract(), Traits::INFERRED_TYPE);
                Entity {
                    role: global.storage().map_or(Role::None, role),
                    ..entity(key.name.as_str(), kind, traits, global.ty)
                }
            }
            Target::Member(owner, index) => {
                let member = &owner.members()[index as usize];
                let traits = when(matches!(owner, Ty::Struct(it) if it.item.is_none()), Traits::BUILTIN);
                Entity {
                    owner: Some(self.type_id(owner)),
                    ..entity(member.name.as_str(), Kind::Member, traits, member.ty)
                }
            }
            Target::Swizzle(letters, ty) => entity(letters.as_str(), Kind::Swizzle, Traits::BUILTIN, ty),
            Target::Function(function, instance) => {
                let result = instance.map(|instance| instance.result).or_else(|| function.only_result());
                entity(function.line.name, Kind::Function, Traits::BUILTIN, result.unwrap_or_default())
            }
            Target::Value(value) if value.constant.is_some() => {
                entity(value.line.name, Kind::Constant, Traits::BUILTIN | Traits::READ_ONLY, Ty::U32)
            }
            Target::Value(value) => Entity {
                role: if thing.is_input { Role::Input } else { Role::Output },
                ..entity(value.line.name, Kind::Global, Traits::BUILTIN, value.ty.unwrap_or_default())
            },
            Target::Supplied(name, _) => entity(name.as_str(), Kind::Constant, Traits::READ_ONLY, Ty::Error),
            Target::Module(_, path) => entity(last_segment(path), Kind::Namespace, Traits::empty(), Ty::Error),
            Target::Type(name, ty) => entity(name.as_str(), Kind::Type, Traits::BUILTIN, ty),
        }
    }

    pub(super) fn declaration(&self, thing: Thing) -> Option<Declaration> {
        let field = |key, index: u32| match &self.syntax(key)?.kind {
            DeclarationKind::Struct(_, fields) => fields.get(index as usize),
            DeclarationKind::Function(function) => function.parameters.get(index as usize),
            _ => None,
        };
        let of_field = |key, index| field(key, index).map(|field| (key, field.name.at(), field.at));
        let (item, name, whole) = match thing.target {
            Target::Local(index) => match self.inner(thing.function?, index)? {
                Inner::Parameter(..) => of_field(thing.function?, index)?,
                Inner::Local(local) => (thing.function?, TokenRange::single(local.token), local.statement),
            },
            Target::Global(key) if key.name != syntax::Symbol::empty() => {
                let item = self.item(key)?;
                let count = item.definition(self.db).as_ref().unwrap_or(&item.head(self.db).0).len();
                (key, self.global(key)?.anchor().tokens, TokenRange::new(0, count as u32))
            }
            Target::Member(Ty::Struct(definition), index) => of_field(definition.item?, index)?,
            Target::Module(from, path) => {
                let start = FileRange { file: self.step(from, path)?.file?.id(self.db), range: TextRange::default() };
                return Some(Declaration { name: start, whole: start, is_definition: true });
            }
            _ => return None,
        };
        let [name, whole] = [name, whole].map(|tokens| self.locate(Anchor { item, tokens }));
        Some(Declaration { name: name?, whole: whole?, is_definition: true })
    }
}
