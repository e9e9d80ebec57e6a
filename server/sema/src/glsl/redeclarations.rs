//! Declaring a variable again, to give it a size or more qualifiers.

use syntax::tree::{self, Name};
use workspace::Stage;

use super::{blocks, qualifiers, restrictions};
use crate::builtins::{BuiltinVariable, Gate};
use crate::check::{Checker, Meaning, Site};
use crate::codes;
use crate::definitions::{Ambient, DefinitionKind, Global};
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage, Subject};
use crate::types::{Length, Ty};

/// Whether `ty` is `earlier`, perhaps with a size where that had none.
fn completes(ty: Ty, earlier: Ty) -> bool {
    ty == earlier || matches!((ty.as_array(), earlier.as_array()), (Some((a, _)), Some((b, Length::Unsized))) if a == b)
}

fn merged(checker: &Checker<'_>, mut earlier: Global, ty: Ty, added: &Qualifiers, name: Name) -> Global {
    earlier.qualifiers.flags |= added.flags;
    earlier.qualifiers.inherit(added, &[Slot::XfbBuffer, Slot::XfbOffset, Slot::XfbStride, Slot::Stream]);
    Global { ty, at: Some(checker.anchor(name.range())), ..earlier }
}

/// Whether it is one of the built-ins that make up `gl_PerVertex`.
pub(super) fn is_per_vertex(variable: &BuiltinVariable) -> bool {
    let is_member = variable.name.starts_with("gl_in[") || variable.name.starts_with("gl_out[");
    let is_output = variable.qualifiers.storage == Storage::Output && variable.member_name().is_none();
    let is_fixed_function = variable.is_emulated() && !variable.availability.stages.contains(&Stage::Fragment);
    is_member
        || (is_output
            && (is_fixed_function
                || matches!(variable.spirv, "Position" | "PointSize" | "ClipDistance" | "CullDistance")))
}

/// The members that the program has kept of the input or output `gl_PerVertex`, if it has declared that again.
fn kept_members(checker: &Checker<'_>, storage: Storage) -> Option<Ty> {
    checker.environment.defaults(storage).find_map(|defaults| match defaults.subject.as_deref() {
        Some(Subject::BuiltinBlock(members, _)) => Some(*members),
        _ => None,
    })
}

pub(super) fn member_type(checker: &Checker<'_>, variable: &BuiltinVariable) -> Option<Ty> {
    let name = variable.member_name().filter(|_| is_per_vertex(variable))?;
    let kept = kept_members(checker, variable.qualifiers.storage)?.as_struct()?;
    let member = kept.members.iter().find(|member| member.name == name)?;
    let (element, length) = variable.ty.as_array()?;
    completes(member.ty, element).then(|| Ty::array(member.ty, length))
}

pub(super) fn check_use(checker: &mut Checker<'_>, variable: &BuiltinVariable, name: Name) {
    let availability = &variable.availability;
    // Looking the name up has already asked for an extension that would do.
    if availability.is_of_other_versions(checker.features) && checker.features.has(availability.extensions) {
        return checker.report_builtin_version(availability, name.text.as_str(), name.range());
    }
    let kept = kept_members(checker, variable.qualifiers.storage).filter(|_| is_per_vertex(variable));
    if kept.and_then(Ty::as_struct).is_some_and(|kept| kept.members.iter().all(|member| member.name != name.text)) {
        let message = format!("`{}` is left out of this shader's `gl_PerVertex`", name.text);
        checker.report(codes::UNKNOWN_MEMBER, name.range(), message);
    }
}

fn check_size(checker: &mut Checker<'_>, name: Name, ty: Ty) {
    let limit = restrictions::builtin_limit(checker, name.text.as_str());
    if let Some((limit, _)) = limit.filter(|&(_, most)| ty.part_count().is_some_and(|count| count > most)) {
        checker.report(
            codes::INVALID_ARRAY_SIZE,
            name.range(),
            format!("`{}` cannot be larger than `{limit}`", name.text),
        );
    }
}

/// Only a size, a layout or an interpolation is a reason to declare a built-in again, or a separable program.
fn may_be_redeclared(checker: &Checker<'_>, variable: &BuiltinVariable) -> bool {
    let is_separable = Gate::since(410, 310).or("GL_ARB_separate_shader_objects").is_open(checker.features);
    match variable.spirv {
        "FragCoord" => Gate::since(150, 310).or("GL_ARB_fragment_coord_conventions").is_open(checker.features),
        "FragDepth" => {
            Gate::since(420, 310).or("GL_ARB_conservative_depth GL_EXT_conservative_depth").is_open(checker.features)
        }
        "Position" | "PointSize" => is_separable,
        "SampleMask" | "ClipDistance" | "CullDistance" | "FragStencilRefEXT" => true,
        "" => {
            variable.qualifiers.storage.is_varying()
                && variable.name != "gl_FragColor"
                && variable.name != "gl_FragData"
                && !(variable.qualifiers.storage == Storage::Input && checker.stage() == Some(Stage::Vertex))
        }
        other => {
            other.ends_with("EXT")
                || other.ends_with("KHR")
                || checker.features.has("GL_ARB_shader_viewport_layer_array")
        }
    }
}

/// Handles a built-in, or an array that had no size. Returns false for any other name.
pub(super) fn redeclare(checker: &mut Checker<'_>, new: &Global, name: Name) -> bool {
    let earlier = match checker.lookup(name.text) {
        Some(Meaning::Defined(DefinitionKind::Variable(earlier)))
            if earlier.builtin.is_some() || earlier.ty.is_unsized_array() =>
        {
            Global::clone(&earlier)
        }
        None if let Some(builtin) = checker.builtin_variable(name, None) => {
            if !may_be_redeclared(checker, builtin) {
                checker.check_unreserved(name);
                return true;
            }
            check_use(checker, builtin, name);
            builtin.global()
        }
        _ => return false,
    };
    if new.ty.is_error() {
        return true;
    }
    let ty = if completes(earlier.ty, new.ty) { earlier.ty } else { new.ty };
    if !completes(ty, earlier.ty) || new.qualifiers.storage != earlier.qualifiers.storage || earlier.is_folded() {
        let declared = format!("{}{}", qualifiers::spell(&earlier.qualifiers), checker.rules.type_name(earlier.ty));
        checker.report(
            codes::REDEFINITION,
            name.range(),
            format!("`{}` is already declared, as `{declared}`", name.text),
        );
        return true;
    }
    if earlier.builtin.is_some() && earlier.at.is_some() && earlier.qualifiers.subject != new.qualifiers.subject {
        checker.report(
            codes::INVALID_LAYOUT,
            name.range(),
            format!("`{}` was declared with another layout", name.text),
        );
    }
    let mut earlier = earlier;
    earlier.qualifiers.subject.clone_from(&new.qualifiers.subject);
    check_size(checker, name, ty);
    let global = merged(checker, earlier, ty, &new.qualifiers, name);
    checker.add_global(global, Some(name));
    true
}

/// `out gl_PerVertex { ... };` and its kin. Each member is a variable of its own to us.
pub(super) fn redeclare_block(checker: &mut Checker<'_>, block: &tree::Block, outer: &Qualifiers) {
    let (members, names) = checker.members(&block.members, Site::BuiltinMember, block.name.range());
    let instance = block.instance.as_ref().map(|instance| instance.name);
    if block.name.text == "gl_PerVertex" {
        if let Some(message) = per_vertex_fault(checker, block, outer.storage) {
            checker.report(codes::INVALID_DECLARATION, block.name.range(), message);
            return;
        }
        let subject = Subject::BuiltinBlock(
            Ty::structure(block.name.text, members.clone(), true),
            checker.anchor(block.name.range()),
        );
        let kept = Qualifiers { subject: Some(Box::new(subject)), ..Qualifiers::of(outer.storage, Flags::empty()) };
        checker.declared.ambient.push(Ambient::Defaults(kept));
    }
    let mut members = members;
    blocks::spread_capture_offsets(&mut members, outer);
    for (mut member, name) in members.into_iter().zip(names) {
        let builtin = checker.builtin_variable(instance.unwrap_or(name), instance.map(|_| name.text));
        let element = |ty: Ty| if instance.is_some() { ty.part(0).unwrap_or(ty) } else { ty };
        let Some(builtin) = builtin.filter(|builtin| builtin.qualifiers.storage == outer.storage) else {
            checker.report(
                codes::UNKNOWN_MEMBER,
                name.range(),
                format!("this `{}` has no member `{}`", block.name.text, name.text),
            );
            continue;
        };
        if !completes(member.ty, element(builtin.ty)) && !member.ty.is_error() {
            checker.report(
                codes::TYPE_MISMATCH,
                name.range(),
                format!("`{}` must be {}", name.text, checker.show(element(builtin.ty))),
            );
            continue;
        }
        check_size(checker, name, member.ty);
        member.qualifiers.inherit(outer, &[Slot::XfbBuffer, Slot::XfbStride, Slot::Stream]);
        super::globals::inherit_defaults(checker, &mut member.qualifiers);
        let ty = instance.map_or(member.ty, |_| Ty::array(member.ty, Length::Unsized));
        let global = merged(checker, builtin.global(), ty, &member.qualifiers, name);
        checker.add_global(global, Some(name).filter(|_| instance.is_none()));
    }
}

fn per_vertex_fault(checker: &Checker<'_>, block: &tree::Block, storage: Storage) -> Option<String> {
    let wanted = match (checker.stage()?, storage) {
        (Stage::TessControl | Stage::TessEval | Stage::Geometry, Storage::Input) => Some("gl_in"),
        (Stage::TessControl, Storage::Output) => Some("gl_out"),
        (Stage::Vertex | Stage::TessEval | Stage::Geometry, Storage::Output) => None,
        (stage, _) => return Some(format!("the {stage} stage has no such `gl_PerVertex`")),
    };
    let stated = block.instance.as_ref().map(|instance| (instance.name.text.as_str(), instance.dimensions.len()));
    match wanted {
        _ if kept_members(checker, storage).is_some() => Some("this `gl_PerVertex` is already declared again".into()),
        _ if stated == wanted.map(|name| (name, 1)) => None,
        Some(name) => Some(format!("this `gl_PerVertex` must be named `{name}[]`")),
        None => Some("this `gl_PerVertex` takes no instance name".into()),
    }
}

/// `invariant x;`, `precise x;`, or a buffer reference type ahead of its members.
pub(super) fn qualify(checker: &mut Checker<'_>, declaration: &tree::Declaration, names: &[Name]) {
    // `lowp float;` and `layout(offset = 4) uniform atomic_uint;` name a type, and declare no variable.
    if let [only] = *names
        && checker.lookup(only.text).is_none()
        && checker.rules.type_named(only.text.as_str()).is_some()
    {
        if only.text == "atomic_uint" {
            super::stage_layouts::declare_defaults(checker, declaration);
        }
        return;
    }
    let added = qualifiers::read(checker, &declaration.qualifiers, Site::Block);
    for &name in names {
        if added.has(Flags::BUFFER_REFERENCE) {
            blocks::declare_reference_type(checker, name);
            continue;
        }
        if added
            != Qualifiers::of(Storage::Private, added.flags & (Flags::INVARIANT | Flags::PRECISE | Flags::PRECISION))
        {
            checker.report(syntax::codes::SYNTAX, name.range(), "expected both a type and a name".into());
            continue;
        }
        let earlier = match checker.lookup(name.text) {
            Some(Meaning::Local(id)) if !added.has(Flags::INVARIANT) => {
                checker.add_local_flags(id, added.flags);
                continue;
            }
            Some(Meaning::Defined(DefinitionKind::Variable(global) | DefinitionKind::BlockMember(global, _))) => {
                Some(Global::clone(&global))
            }
            Some(_) => None,
            None => match checker.builtin_variable(name, None) {
                Some(builtin) => {
                    check_use(checker, builtin, name);
                    Some(builtin.global())
                }
                None => {
                    checker.report_unknown(name, "variable");
                    continue;
                }
            },
        };
        match earlier.filter(|earlier| {
            !added.has(Flags::INVARIANT) || (can_be_invariant(checker, earlier) && checker.is_at_file_scope())
        }) {
            Some(_) if !checker.is_at_file_scope() => checker.body.is_precise = true,
            Some(earlier) => requalify(checker, earlier, &added, name),
            None => {
                checker.report(
                    codes::INVALID_QUALIFIER,
                    name.range(),
                    format!("`{}` cannot take this qualifier here", name.text),
                );
            }
        }
    }
}

fn can_be_invariant(checker: &Checker<'_>, variable: &Global) -> bool {
    match variable.qualifiers.storage {
        Storage::Input => {
            let is_output_only = Gate::since(420, 300).binds(checker.features);
            !is_output_only && checker.stage() != Some(Stage::Vertex) && variable.name != "gl_FrontFacing"
        }
        storage => storage == Storage::Output,
    }
}

/// Qualifying one member of a block qualifies them all, which only promises more.
fn requalify(checker: &mut Checker<'_>, earlier: Global, added: &Qualifiers, name: Name) {
    let member =
        earlier.ty.as_struct().and_then(|block| block.members.iter().position(|member| member.name == name.text));
    let member = member.filter(|_| earlier.name != name.text);
    let at = earlier.at;
    let global = merged(checker, earlier.clone(), earlier.ty, added, name);
    let global = checker.add_global(Global { at: at.or(global.at), ..global }, Some(name).filter(|_| member.is_none()));
    if let Some(index) = member {
        checker.define(name, DefinitionKind::BlockMember(global, index as u32));
    }
}
