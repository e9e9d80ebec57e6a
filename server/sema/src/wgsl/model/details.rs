//! What hover says of each thing.

use syntax::ItemKey;
use syntax::preprocess::FileRange;
use syntax::wgsl::TokenKind;
use syntax::wgsl::tree::Binder;

use super::entities::Inner;
use super::{Analysis, Thing};
use crate::model::{Details, Placement, Slot, WordKind};
use crate::wgsl::builtins::Line;
use crate::wgsl::checked::{Global, GlobalKind, Io, Local, Reference, Signature, Storage, Target};
use crate::wgsl::types::{Holds, Space, Ty};
use crate::wgsl::{queries, vocabulary};

/// That of a struct, and then those of its members.
pub(super) fn placements(ty: Ty) -> (Placement, Vec<Placement>) {
    let (layout, placed) = (ty.layout(), Vec::from_iter((0..ty.members().len()).map(|at| member_placement(ty, at))));
    let padding = placed.iter().map(|member| member.padding).sum();
    (Placement { size: layout.size, align: layout.align, padding, ..Placement::default() }, placed)
}

fn member_placement(owner: Ty, index: usize) -> Placement {
    let member = &owner.members()[index];
    let end = owner.members().get(index + 1).map_or(owner.layout().size, |next| next.offset);
    let (offset, size) = (member.offset, member.ty.layout().size);
    let padding = if size == 0 { 0 } else { end.saturating_sub(offset).saturating_sub(size) };
    Placement { offset: Some(offset), size, align: member.layout.align, padding, ..Placement::default() }
}

fn slots(numbers: &[(&'static str, Option<u32>)]) -> Vec<Slot> {
    numbers.iter().filter_map(|&(name, value)| Some(Slot { name, value: value?, is_assigned: false })).collect()
}

fn code(code: String) -> Details {
    Details { code, ..Details::default() }
}

/// A member or a parameter.
fn field(name: &str, ty: Ty, io: Io) -> Details {
    let builtin = io.builtin.map(|builtin| format!("@builtin({}) ", builtin.line.name)).unwrap_or_default();
    Details { slots: slots(&[("location", io.location)]), ..code(format!("{builtin}{name}: {ty}")) }
}

fn link(anchor: &str) -> Option<String> {
    Some(format!("{}#{anchor}", vocabulary().word(WordKind::Link, "specification")?.documentation))
}

/// The specification's anchors follow several patterns.
fn function_anchor(name: &str) -> String {
    match name {
        "abs" | "max" | "min" | "saturate" => format!("{name}-float-builtin"),
        "extractBits" | "firstLeadingBit" => format!("{name}-signed-builtin"),
        "clamp" | "textureSampleBaseClampToEdge" => name.to_owned(),
        "textureBarrier" => format!("{name}-builtin"),
        _ if name.starts_with("texture") => name.to_ascii_lowercase(),
        _ if name.starts_with("atomic") => "atomic-builtin-functions".to_owned(),
        _ if ["subgroup", "quad", "buffer"].iter().any(|family| name.starts_with(family)) => {
            format!("{}-builtin", name.to_ascii_lowercase())
        }
        _ => format!("{name}-builtin"),
    }
}

fn builtin(line: &Line, text: String, spirv: &str, anchor: &str) -> Details {
    Details {
        documentation: Some(line.documentation()),
        spirv: (!spirv.is_empty()).then(|| spirv.to_owned()),
        link: link(anchor).filter(|_| !line.heading.is_nagas),
        ..code(text)
    }
}

pub(super) fn function_label(function: &Global, signature: &Signature) -> String {
    let parameters: Vec<_> = signature.parameters.iter().map(|it| format!("{}: {}", it.name, it.ty)).collect();
    let result = if function.ty == Ty::Void { String::new() } else { format!(" -> {}", function.ty) };
    format!("fn {}({}){result}", function.item.name, parameters.join(", "))
}

impl Analysis<'_> {
    pub(super) fn removable_text(&self, thing: Thing) -> Option<FileRange> {
        let is_removable = match thing.target {
            Target::Local(index) => {
                let function = thing.function?;
                matches!(self.inner(function, index)?, Inner::Local(local) if self.is_removable(function, index, local))
            }
            Target::Global(key) => self.global(key).is_some(),
            _ => false,
        };
        self.declaration(thing).filter(|_| is_removable).map(|declaration| declaration.whole)
    }

    pub(super) fn describe(&self, thing: Thing) -> Option<Details> {
        Some(match thing.target {
            Target::Local(index) => match self.inner(thing.function?, index)? {
                Inner::Parameter(_, parameter) => field(parameter.name.as_str(), parameter.ty, parameter.io),
                Inner::Local(local @ Local { name, typed, .. }) => {
                    let keyword = match local.binder {
                        Some(Binder::Var) => "var",
                        Some(Binder::Const) => "const",
                        _ => "let",
                    };
                    Details {
                        value: typed.value.as_ref().map(|value| value.spelled(typed.ty)),
                        ..code(format!("{keyword} {name}: {}", typed.ty))
                    }
                }
            },
            Target::Global(key) => self.describe_global(self.global(key)?),
            Target::Member(owner, index) => {
                let member = owner.members().get(index as usize)?;
                let placement = self.has_layout(owner).then(|| member_placement(owner, index as usize));
                Details { placements: Vec::from_iter(placement), ..field(member.name.as_str(), member.ty, member.io) }
            }
            Target::Swizzle(letters, ty) => code(format!("{letters}: {ty}")),
            Target::Function(function, instance) => {
                let (instance, line) = (instance.as_deref(), &function.line);
                builtin(
                    line,
                    format!("fn {}", function.label(instance)),
                    function.spirv(instance),
                    &function_anchor(line.name),
                )
            }
            Target::Value(value) => {
                let keyword = if value.constant.is_some() { "const " } else { "" };
                let text = format!("{keyword}{}: {}", value.line.name, value.type_name);
                let details = builtin(&value.line, text, value.spirv(thing.is_input), "builtin-inputs-outputs");
                Details { value: value.constant.map(|constant| constant.to_string()), ..details }
            }
            Target::Supplied(name, value) => Details {
                value: value.map(|value| value.to_string()),
                documentation: Some("The host supplies it. Here it has a value only if a define gives it one.".into()),
                ..code(format!("const {name}"))
            },
            Target::Module(_, path) => code(format!("import {path}")),
            Target::Type(name, Ty::Error) => code(name.to_string()),
            Target::Type(_, ty) => code(ty.to_string()),
        })
    }

    fn describe_global(&self, global: &Global) -> Details {
        let (name, ty) = (global.item.name, global.ty);
        match (&global.kind, ty) {
            (GlobalKind::Type, Ty::Struct(definition)) if definition.item == Some(global.item) => {
                let members = definition.members.iter().map(|member| format!("    {}: {},\n", member.name, member.ty));
                Details {
                    placements: Vec::from_iter(self.has_layout(ty).then(|| placements(ty).0)),
                    ..code(format!("struct {name} {{\n{}}}", members.collect::<String>()))
                }
            }
            (GlobalKind::Type | GlobalKind::Unknown, _) => code(format!("alias {name} = {ty}")),
            (GlobalKind::Const(value), _) => {
                Details { value: value.as_ref().map(|value| value.spelled(ty)), ..code(format!("const {name}: {ty}")) }
            }
            (GlobalKind::Override { id }, _) => {
                Details { slots: slots(&[("id", *id)]), ..code(format!("override {name}: {ty}")) }
            }
            (&GlobalKind::Variable(Storage { space, access, binding }), _) => {
                let template = match space {
                    Space::Handle => String::new(),
                    Space::Storage => format!("<storage, {}>", access.name()),
                    _ => format!("<{}>", space.name()),
                };
                let (group, binding) = binding.unzip();
                Details {
                    slots: slots(&[("group", group), ("binding", binding)]),
                    ..code(format!("var{template} {name}: {ty}"))
                }
            }
            (GlobalKind::Function(signature), _) => code(function_label(global, signature)),
        }
    }

    /// Offsets mean nothing for a struct that only passes between stages.
    fn has_layout(&self, ty: Ty) -> bool {
        let is_interface = ty.members().iter().any(|member| member.io != Io::default());
        let is_shareable = !ty.holds().intersects(Holds::BOOL | Holds::ERROR | Holds::ABSTRACT);
        is_shareable && (!is_interface || super::lints::buffer_types(self.db, self.root).contains(&ty))
    }

    /// Whether a local's statement stands alone and has no effect, and nothing else names the local.
    fn is_removable(&self, function: ItemKey, index: u32, local: &Local) -> bool {
        let Some(item) = self.item(function) else { return false };
        let (Some(body), Some(tokens)) = (queries::body(self.db, item), item.definition(self.db)) else { return false };
        let statement = local.statement;
        let is_obstacle = |reference: &Reference| match reference.target {
            Target::Function(called, _) => statement.contains(reference.token) && called.line.heading.has_effect,
            target => target == Target::Local(index) && reference.token != local.token,
        };
        tokens.get(statement.end as usize - 1).is_some_and(|last| last.kind == TokenKind::Semicolon)
            && !body.checked.calls.iter().any(|&(call, _)| statement.contains(body.tree[call].at.start))
            && !body.checked.references.iter().any(is_obstacle)
    }
}
