//! What hover says about each kind of thing.

use super::CFamily;
use super::render::{self, Render};
use super::things::{Thing, member};
use crate::builtins::{Availability, BuiltinVariable};
use crate::definitions::Global;
use crate::interface::interface;
use crate::model::{self, Details, EntityId, Model, WordKind};
use crate::qualifiers::{Qualifiers, Slot, Storage};
use crate::types::Ty;

const SLOTS: [(&str, Slot); 3] = [("set", Slot::Set), ("binding", Slot::Binding), ("location", Slot::Location)];

impl CFamily<'_> {
    pub(super) fn describe(&self, id: EntityId) -> Details {
        let render = Render(self.dialect);
        let plain = |code| Details { code, ..Details::default() };
        match self.thing(id) {
            Thing::Local(_, local) => Details {
                value: local.value.as_ref().and_then(|value| render.value(value)),
                removal: self.removal(id),
                ..plain(render.variable(&Qualifiers::of(Storage::Private, local.flags), local.ty, local.name))
            },
            Thing::Parameter(_, parameter) => plain(render.parameter(&parameter)),
            Thing::Global(global) => match global.builtin {
                Some(builtin) => self.builtin_variable(builtin),
                None => Details {
                    value: global.value.as_ref().and_then(|value| render.value(value)),
                    slots: self.slots(&global),
                    placements: if global.ty.is_block() {
                        self.placements(global.ty.innermost(), None)
                    } else {
                        vec![]
                    },
                    removal: self.removal(id),
                    ..plain(render.variable(&global.qualifiers, global.ty, global.name))
                },
            },
            Thing::Member(owner, index) => Details {
                placements: self.placements(owner, Some(index)),
                ..plain(member(owner, index).map_or(String::new(), |member| {
                    format!("{} {}.{}", render.ty(member.ty), render.ty(owner), member.name)
                }))
            },
            Thing::Swizzle(name, ty) => plain(format!("{} {name}", render.ty(ty))),
            Thing::Type(name, ty) if self.is_builtin_type(name, ty) => plain(render.ty(ty)),
            Thing::Type(_, ty) => Details {
                placements: self.placements(self.pointee(ty), None),
                slots: self.unnamed_block(ty).map(|block| self.slots(block)).unwrap_or_default(),
                removal: self.removal(id),
                ..plain(render.definition(self.pointee(ty)))
            },
            Thing::Function(it) => Details {
                removal: self.removal(id),
                ..plain(render.function(it.name.as_str(), it.result, &it.parameters))
            },
            Thing::Builtin(overload) => Details {
                documentation: Some(overload.documentation()),
                spirv: Some(render::instruction(overload, self.features.settings.stage)),
                link: self.link(overload.name, &overload.availability),
                ..plain(render.overload(overload))
            },
            Thing::BuiltinBlock(name, members) => {
                let usable = members.iter().filter(|member| member.availability.holds(self.features));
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
            spirv: Some(render::variable_spirv(builtin)),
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

    fn slots(&self, global: &Global) -> Vec<model::Slot> {
        let Some(variable) = interface(self.db, self.root).variable(global.key) else { return Vec::new() };
        let slot = |(name, slot)| {
            let value = variable.qualifiers.get(slot)?;
            // Leaving out the set is how one says set 0.
            let is_assigned = global.qualifiers.get(slot).is_none() && (slot, value) != (Slot::Set, 0);
            Some(model::Slot { name, value, is_assigned: is_assigned && !self.features.settings.is_header })
        };
        SLOTS.into_iter().filter_map(slot).collect()
    }
}
