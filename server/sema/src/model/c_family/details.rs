//! What hover says about each kind of thing.

use syntax::Anchor;

use super::CFamily;
use super::macros::spelled;
use super::render::{self, Render};
use super::things::{Thing, bit_field, member};
use crate::builtins::{Availability, BuiltinVariable};
use crate::definitions::{DefinitionKind, Global};
use crate::interface::interface;
use crate::model::{self, Details, EntityId, Model, WordKind};
use crate::qualifiers::{Qualifiers, Slot, Storage};
use crate::types::Ty;

/// Each with the other way to state it.
const SLOTS: [(&str, Slot, Slot); 3] = [
    ("set", Slot::Set, Slot::Space),
    ("binding", Slot::Binding, Slot::Register),
    ("location", Slot::Location, Slot::Location),
];

impl<'db> CFamily<'db> {
    pub(super) fn describe(&self, id: EntityId) -> Details {
        let details = self.checked_details(id);
        // What has an unknown type, or a template's parameter for one, says more as it is written.
        let is_vague = |ty: Ty| ty.contains(&Ty::is_error);
        let at = match self.thing(id) {
            Thing::Local(at, local) if is_vague(local.ty) => Some(at),
            Thing::Parameter(at, parameter) if is_vague(parameter.ty) => Some(at),
            Thing::Function(it) if is_vague(it.result) || it.parameters.iter().any(|it| is_vague(it.ty)) => Some(it.at),
            Thing::Named(definition) if details.code.is_empty() => Some(definition.at),
            Thing::Member(owner, index) if member(owner, index).is_some_and(|it| is_vague(it.ty)) => {
                self.declared_names(id).pop()
            }
            _ => None,
        };
        Details { code: at.and_then(|at| self.as_written(at)).unwrap_or(details.code), ..details }
    }

    /// A declaration, up to its body or its value.
    pub(super) fn as_written(&self, name: Anchor) -> Option<String> {
        let (item, name) = (self.program.item_index(name.item)?, name.tokens.start as usize);
        let (tokens, brackets, extent) = (self.tokens(item), self.brackets(item), self.extent(item, name));
        let ends = |&index: &usize| {
            matches!(tokens[index].spelling(), "{" | ";" | "=") && brackets.parent(index) == brackets.parent(name)
        };
        Some(spelled(tokens[extent.start..(name..extent.end).find(ends).unwrap_or(extent.end)].iter().copied()))
    }

    fn checked_details(&self, id: EntityId) -> Details {
        let render = Render(self.dialect);
        let plain = |code| Details { code, ..Details::default() };
        let thing = self.thing(id);
        match thing.clone() {
            Thing::Local(_, local) => Details {
                value: local.value.as_ref().and_then(|value| render.value(value)),
                ..plain(render.variable(&Qualifiers::of(Storage::Private, local.flags), local.ty, local.name))
            },
            Thing::Parameter(at, parameter) => Details {
                slots: [self.location(&thing, parameter.qualifiers.as_deref()), self.parameter_slots(at)].concat(),
                ..plain(render.parameter(&parameter) + &render::semantic(parameter.qualifiers.as_deref()))
            },
            Thing::BitField(owner, index) => bit_field(owner, index).map_or_else(Details::default, |field| Details {
                placements: self.placements(owner, Some(field.member)),
                ..plain(format!("{} {}.{} : {}", render.ty(field.ty), render.ty(owner), field.name, field.bits.width))
            }),
            Thing::Named(definition) => plain(match definition.kind {
                DefinitionKind::Namespace(scope) => format!("namespace {}", scope.path),
                DefinitionKind::Alias(ty, _) if ty.is_error() => definition.name.to_string(),
                DefinitionKind::Alias(ty, _) => format!("typedef {}", render.named(ty, definition.name.as_str())),
                _ => String::new(),
            }),
            Thing::Global(global) => match global.builtin {
                Some(builtin) => self.builtin_variable(builtin),
                None => Details {
                    value: global.value.as_ref().and_then(|value| render.value(value)),
                    slots: self.slots(&global),
                    placements: self.global_placements(&global),
                    ..plain(render.variable(&global.qualifiers, global.ty, global.name))
                },
            },
            Thing::Member(owner, index) => Details {
                placements: self.placements(owner, Some(index)),
                slots: self.location(&thing, member(owner, index).map(|member| &member.qualifiers)),
                ..plain(member(owner, index).map_or(String::new(), |member| {
                    let semantic = render::semantic(Some(&member.qualifiers));
                    let tag = owner.as_struct().filter(|_| self.dialect.has_pointers()).map(|it| it.name.to_string());
                    render.named(
                        member.ty,
                        &format!("{}.{}{semantic}", tag.unwrap_or_else(|| render.ty(owner)), member.name),
                    )
                }))
            },
            Thing::Swizzle(name, ty) => plain(format!("{} {name}", render.ty(ty))),
            Thing::Type(name, ty) if self.is_builtin_type(name, ty) => {
                plain(if ty.is_error() { name.to_string() } else { render.definition(ty) })
            }
            Thing::Type(_, ty) => Details {
                placements: self.placements(self.pointee(ty), None),
                slots: self.unnamed_block(ty).map(|block| self.slots(block)).unwrap_or_default(),
                ..plain(render.definition(self.pointee(ty)))
            },
            Thing::Function(it) => plain(render.signature(&it)),
            Thing::Builtin(overload) => Details {
                documentation: Some(overload.documentation()),
                spirv: Some(render::instruction(overload, self.stage())),
                link: self.link(overload.name, &overload.availability),
                ..plain(render.overload(overload))
            },
            Thing::BuiltinBlock(name, members) => {
                let usable = members.iter().filter(|member| self.is_available(&member.availability));
                let names: Vec<_> = usable.filter_map(BuiltinVariable::member_name).collect();
                let documentation = format!("One block for each vertex or primitive, with `{}`.", names.join("`, `"));
                Details { documentation: Some(documentation), ..plain(format!("{name}[]")) }
            }
            Thing::Length => Details {
                documentation: Some("How many elements, components or columns it has.".into()),
                ..plain("int length()".into())
            },
            Thing::Macro(name, definition) => plain(self.macro_code(name, definition)),
            Thing::MacroParameter(name, _) => plain(name.to_string()),
        }
    }

    fn builtin_variable(&self, builtin: &'static BuiltinVariable) -> Details {
        Details {
            code: builtin.declaration.to_owned(),
            documentation: Some(builtin.documentation()),
            spirv: Some(builtin.lowering()),
            link: self.link(builtin.member_name().unwrap_or(builtin.name), &builtin.availability),
            implies: self.dialect.library().source_of(builtin).map(|source| self.id(Thing::variable(source))),
            ..Details::default()
        }
    }

    /// The vocabulary's links are listed by name, by extension, or for all that is left. A `*` ends a prefix.
    fn link(&self, name: &str, availability: &Availability) -> Option<String> {
        let extension = availability.extensions.split(' ').next().filter(|first| !first.is_empty());
        let is_match =
            |pattern: &str, key: &str| pattern.strip_suffix('*').map_or(pattern == key, |it| key.starts_with(it));
        let link =
            self.vocabulary().words(WordKind::Link).find(|link| is_match(&link.text, extension.unwrap_or(name)))?;
        let lower = name.to_lowercase();
        Some(link.documentation.replace("{name}", name).replace("{lower}", &lower))
    }

    /// The variable of a block that has no instance name.
    fn unnamed_block(&self, ty: Ty) -> Option<&Global> {
        let mut declared = interface(self.db, self.root).variables.iter().map(|variable| &*variable.declared);
        declared.find(|global| global.ty == ty && global.name == "")
    }

    /// For a parameter or member that is an input or output. A system value's location follows from its name.
    fn location(&self, thing: &Thing<'db>, written: Option<&Qualifiers>) -> Vec<model::Slot> {
        let is_stated = written.is_some_and(|it| {
            it.get(Slot::Location).is_some()
                || it.semantic.is_some_and(|it| it.name.as_str().to_uppercase().starts_with("SV_"))
        });
        let mut values: Vec<u32> =
            self.varyings_of(thing).iter().filter_map(|it| it.qualifiers.get(Slot::Location)).collect();
        values.dedup();
        values.into_iter().map(|value| model::Slot { name: "location", value, is_assigned: !is_stated }).collect()
    }

    fn parameter_slots(&self, at: Anchor) -> Vec<model::Slot> {
        let slots = self.dialect.parameter_slots(self.db, self.root, at);
        slots.into_iter().map(|(name, value)| model::Slot { name, value, is_assigned: true }).collect()
    }

    /// Of a block, or of a uniform that is gathered into one.
    fn global_placements(&self, global: &Global) -> Vec<model::Placement> {
        let interface = interface(self.db, self.root);
        match interface.variable(global.key).and_then(|it| it.loose_index).zip(interface.loose_uniforms()) {
            Some((index, block)) => self.placements(block.declared.ty, Some(index)),
            None if global.ty.is_block() => self.placements(global.ty.innermost(), None),
            None => Vec::new(),
        }
    }

    fn slots(&self, global: &Global) -> Vec<model::Slot> {
        let Some(variable) = interface(self.db, self.root).variable(global.key) else { return Vec::new() };
        let slot = |(name, slot, alternative)| {
            let value = variable.qualifiers.get(slot)?;
            // Leaving out the set is how one says set 0.
            let is_assigned = global.qualifiers.get(slot).or(global.qualifiers.get(alternative)).is_none()
                && (slot, value) != (Slot::Set, 0);
            Some(model::Slot { name, value, is_assigned: is_assigned && !self.features.settings.is_header })
        };
        SLOTS.into_iter().filter_map(slot).collect()
    }
}
