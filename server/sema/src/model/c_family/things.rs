//! What a name can stand for, and when two names stand for the same.

use std::sync::Arc;

use syntax::preprocess::{FileRange, Macro};
use syntax::{Anchor, Symbol};

use super::CFamily;
use super::definitions::{scope_of, template_kind};
use crate::builtins::{BuiltinVariable, Overload};
use crate::constant::Value;
use crate::definitions::{Definition, DefinitionKind, Global, Parameter, Signature};
use crate::entry_points::entry_points;
use crate::hir::Local;
use crate::model::{Entity, EntityId, Kind, Role, Traits};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{BitField, Length, Member, Scalar, Ty};

#[derive(Clone)]
pub(super) enum Thing<'db> {
    Local(Anchor, &'db Local),
    Parameter(Anchor, Parameter),
    Global(Arc<Global>),
    Member(Ty, u32),
    BitField(Ty, u32),
    /// An alias, a namespace, a template or a template's parameter.
    Named(Arc<Definition>),
    Swizzle(Symbol, Ty),
    /// By one of its names.
    Type(Symbol, Ty),
    Function(Arc<Signature>),
    Builtin(&'static Overload),
    /// A built-in array of blocks, with its members.
    BuiltinBlock(Symbol, &'static [BuiltinVariable]),
    /// The method that counts an array's elements.
    Length,
    /// All macros of one name are one thing, shown by the definition in force where it was first met.
    Macro(Symbol, Option<&'db Macro>),
    MacroParameter(Symbol, FileRange),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Namespace(Symbol),
    BitField(Ty, u32),
    Declared(Anchor),
    /// Built-ins that share a variable differ in name.
    Global(Symbol, Symbol),
    Member(Ty, u32),
    Swizzle(Symbol, Ty),
    Type(Symbol, Ty),
    Function(Symbol),
    Builtin(*const Overload),
    Length,
    Macro(Symbol),
    MacroParameter(FileRange),
}

impl<'db> Thing<'db> {
    pub fn defined(definition: &Definition) -> Thing<'db> {
        match &definition.kind {
            DefinitionKind::Alias(..) | DefinitionKind::Namespace(_) | DefinitionKind::Template(_) => {
                Thing::Named(Arc::new(definition.clone()))
            }
            DefinitionKind::Variable(global) => Thing::Global(global.clone()),
            DefinitionKind::BlockMember(block, index) => Thing::Member(block.ty, *index),
            DefinitionKind::Type(ty) => Thing::Type(definition.name, *ty),
            DefinitionKind::Function(signature) => Thing::Function(signature.clone()),
        }
    }

    pub fn variable(builtin: &'static BuiltinVariable) -> Thing<'db> {
        Thing::Global(Arc::new(builtin.global()))
    }

    pub fn key(&self) -> Key {
        match self {
            Thing::Named(definition) if let DefinitionKind::Namespace(scope) = definition.kind => {
                Key::Namespace(scope.path)
            }
            Thing::Named(definition) => Key::Declared(definition.at),
            Thing::BitField(owner, index) => Key::BitField(*owner, *index),
            Thing::Local(at, _) | Thing::Parameter(at, _) => Key::Declared(*at),
            Thing::Global(global) => Key::Global(global.key, global.name),
            Thing::BuiltinBlock(name, _) => Key::Global(*name, *name),
            Thing::Member(owner, index) => Key::Member(*owner, *index),
            Thing::Swizzle(name, ty) => Key::Swizzle(*name, *ty),
            Thing::Type(name, ty) => Key::Type(*name, *ty),
            Thing::Function(signature) => Key::Function(signature.key),
            Thing::Builtin(overload) => Key::Builtin(*overload),
            Thing::Length => Key::Length,
            Thing::Macro(name, _) => Key::Macro(*name),
            Thing::MacroParameter(_, at) => Key::MacroParameter(*at),
        }
    }
}

pub(super) fn member(owner: Ty, index: u32) -> Option<&'static Member> {
    owner.as_struct()?.members.get(index as usize)
}

pub(super) fn bit_field(owner: Ty, index: u32) -> Option<&'static BitField> {
    owner.as_struct()?.bit_fields.get(index as usize)
}

fn role(storage: Storage) -> Role {
    match storage {
        Storage::Private | Storage::InOut => Role::None,
        Storage::Uniform | Storage::PushConstant | Storage::ShaderRecord => Role::Uniform,
        Storage::Buffer => Role::Buffer,
        Storage::Input | Storage::IncomingRayPayload | Storage::IncomingCallableData | Storage::HitAttribute => {
            Role::Input
        }
        Storage::Output | Storage::RayPayload | Storage::CallableData => Role::Output,
        Storage::Workgroup | Storage::TaskPayload => Role::Shared,
    }
}

fn function_kind(receiver: Option<Ty>) -> Kind {
    if receiver.is_some() { Kind::Method } else { Kind::Function }
}

fn is_read_only(qualifiers: &Qualifiers) -> bool {
    qualifiers.has(Flags::CONST | Flags::READ_ONLY)
        || qualifiers.storage == Storage::Input
        || role(qualifiers.storage) == Role::Uniform
}

impl<'db> CFamily<'db> {
    pub(super) fn id(&self, thing: Thing<'db>) -> EntityId {
        let thing = if let Thing::Type(name, ty) = thing { Thing::Type(name, self.completed(ty)) } else { thing };
        EntityId(self.things.number(thing.key(), thing))
    }

    pub(super) fn thing(&self, id: EntityId) -> Thing<'db> {
        self.things.get(id.0)
    }

    pub(super) fn is_builtin_type(&self, name: Symbol, ty: Ty) -> bool {
        let is_known =
            self.dialect.type_named(name.as_str()).is_some() || self.dialect.is_template(name) || ty.is_object();
        is_known && scope_of(ty).is_none() && !ty.is_block()
    }

    /// Whether it is a struct that the language itself declares.
    fn is_builtin_struct(&self, ty: Ty) -> bool {
        ty.as_struct().is_some_and(|it| self.dialect.type_named(it.name.as_str()).is_some_and(|(known, _)| known == ty))
    }

    /// An input's or output's, where only its use by an entry point makes it one.
    fn role_as_varying(&self, thing: &Thing<'db>) -> Option<Role> {
        let (first, others) = self.varyings_of(thing).split_first()?;
        let storage = first.qualifiers.storage;
        others.iter().all(|other| other.qualifiers.storage == storage).then(|| role(storage))
    }

    pub(super) fn summary(&self, thing: &Thing<'db>) -> Entity {
        let plain = |name: &str, kind, ty: Option<Ty>| Entity {
            name: name.to_owned(),
            kind,
            role: Role::None,
            traits: Traits::empty(),
            ty: ty.filter(|ty| !ty.is_error()).map(|ty| self.type_id(ty)),
            owner: None,
        };
        let builtin = |name, kind, ty| Entity { traits: Traits::BUILTIN, ..plain(name, kind, Some(ty)) };
        let variable = |name: &str, kind, ty, qualifiers: &Qualifiers| Entity {
            role: role(qualifiers.storage),
            traits: if is_read_only(qualifiers) { Traits::READ_ONLY } else { Traits::empty() },
            ..plain(name, kind, Some(ty))
        };
        let private = |flags| Qualifiers::of(Storage::Private, flags);
        match thing {
            Thing::Local(at, local) => {
                let kind = if local.value.is_some() { Kind::Constant } else { Kind::Local };
                let mut entity = variable(local.name.as_str(), kind, local.ty, &private(local.flags));
                entity.traits.set(Traits::INFERRED_TYPE, self.omits_length(*at, local.ty));
                entity
            }
            Thing::Parameter(_, it) => Entity {
                role: self.role_as_varying(thing).unwrap_or_default(),
                ..variable(it.name.as_str(), Kind::Parameter, it.ty, &private(it.flags))
            },
            Thing::BitField(owner, index) => {
                let field = bit_field(*owner, *index);
                let name = field.map_or("", |field| field.name.as_str());
                Entity { owner: Some(self.type_id(*owner)), ..plain(name, Kind::Member, field.map(|field| field.ty)) }
            }
            Thing::Named(definition) => match &definition.kind {
                DefinitionKind::Alias(ty, _) => plain(definition.name.as_str(), Kind::Type, Some(*ty)),
                DefinitionKind::Template(template) => Entity {
                    owner: template.receiver.map(|ty| self.type_id(ty)),
                    ..plain(definition.name.as_str(), template_kind(template), None)
                },
                _ => plain(definition.name.as_str(), Kind::Namespace, None),
            },
            Thing::Global(global) => {
                let is_constant = global.is_folded() || matches!(global.value, Some(Value::Specialised(_)));
                let name = global.builtin.and_then(BuiltinVariable::member_name).unwrap_or(global.name.as_str());
                let enumerated =
                    scope_of(global.ty).and_then(|scope| global.key.as_str().strip_prefix(scope.path.as_str()));
                let kind = match is_constant {
                    true if global.ty.numeric().is_some() && enumerated.is_some_and(|it| it.starts_with("::")) => {
                        Kind::Enumerant
                    }
                    true => Kind::Constant,
                    false => Kind::Global,
                };
                // A member of a built-in block is one variable for all the block's elements.
                let ty = global.ty.part(0).filter(|_| global.name != name).unwrap_or(global.ty);
                let mut entity = variable(name, kind, ty, &global.qualifiers);
                if ty.innermost().object().is_some_and(|object| object.access != crate::objects::Access::Read) {
                    entity.traits.remove(Traits::READ_ONLY);
                }
                entity.traits.set(Traits::BUILTIN, global.builtin.is_some());
                entity.traits.set(Traits::INFERRED_TYPE, global.at.is_some_and(|at| self.omits_length(at, ty)));
                entity
            }
            Thing::Member(owner, index) => match member(*owner, *index) {
                Some(it) => {
                    let mut entity = variable(it.name.as_str(), Kind::Member, it.ty, &it.qualifiers);
                    entity.owner = Some(self.type_id(*owner));
                    entity.role = self.role_as_varying(thing).unwrap_or(entity.role);
                    entity.traits.set(Traits::BUILTIN, self.is_builtin_struct(*owner));
                    entity
                }
                None => plain("", Kind::Member, None),
            },
            Thing::Swizzle(name, ty) => builtin(name.as_str(), Kind::Swizzle, *ty),
            Thing::Type(name, ty) if self.is_builtin_type(*name, *ty) => builtin(name.as_str(), Kind::Type, *ty),
            Thing::Type(name, ty) => {
                let is_own_name = scope_of(*ty).is_some_and(|scope| scope.name == *name);
                let kind = match self.pointee(*ty).as_struct() {
                    Some(structure) if is_own_name || structure.name == *name => Kind::Struct,
                    None if is_own_name => Kind::Enum,
                    _ => Kind::Type,
                };
                plain(name.as_str(), kind, Some(*ty))
            }
            Thing::Function(signature) => {
                let mut entity =
                    plain(signature.name.as_str(), function_kind(signature.receiver), Some(signature.result));
                entity.owner = signature.receiver.map(|ty| self.type_id(ty));
                entity.traits.set(Traits::ENTRY_POINT, entry_points(self.db, self.root).roots.contains(&signature.key));
                entity
            }
            Thing::Builtin(overload) => Entity {
                owner: overload.receiver.map(|ty| self.type_id(ty)),
                ..builtin(overload.name, function_kind(overload.receiver), overload.result)
            },
            Thing::BuiltinBlock(name, members) => Entity {
                role: members.first().map_or(Role::None, |first| role(first.qualifiers.storage)),
                ..builtin(name.as_str(), Kind::Global, Ty::array(Ty::structure(*name, vec![], true), Length::Unsized))
            },
            Thing::Length => builtin("length", Kind::Method, Scalar::I32.ty()),
            Thing::Macro(name, _) if self.defines_of(name.as_str()).is_empty() => {
                Entity { traits: Traits::BUILTIN, ..plain(name.as_str(), Kind::Macro, None) }
            }
            Thing::Macro(name, _) => plain(name.as_str(), Kind::Macro, None),
            Thing::MacroParameter(name, _) => plain(name.as_str(), Kind::Parameter, None),
        }
    }

    /// Whether an array is declared with `[]`, and gets its length from its initialiser.
    fn omits_length(&self, name: Anchor, ty: Ty) -> bool {
        let Some(item) = self.program.item_index(name.item).filter(|_| ty.as_array().is_some()) else { return false };
        let (before, rest) = self.tokens(item).split_at(name.tokens.start as usize);
        let mut around = before.last_chunk::<2>().into_iter().chain(rest.get(1..).and_then(<[_]>::first_chunk));
        !ty.is_unsized_array() && around.any(|[open, close]| (open.spelling(), close.spelling()) == ("[", "]"))
    }
}
