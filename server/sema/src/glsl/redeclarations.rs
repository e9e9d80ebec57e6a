//! Declaring a variable again, to give it a size or more qualifiers.

use syntax::tree::{self, Name};

use super::{blocks, qualifiers};
use crate::check::{Checker, Meaning, Site};
use crate::codes;
use crate::definitions::{DefinitionKind, Global};
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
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

/// Handles a built-in, or an array that had no size. Returns false for any other name.
pub(super) fn redeclare(checker: &mut Checker<'_>, new: &Global, name: Name) -> bool {
    let earlier = match checker.lookup(name.text) {
        Some(Meaning::Defined(DefinitionKind::Variable(earlier)))
            if earlier.builtin.is_some() || earlier.ty.is_unsized_array() =>
        {
            Global::clone(&earlier)
        }
        None if let Some(builtin) = checker.builtin_variable(name, None) => builtin.global(),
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
    let global = merged(checker, earlier, ty, &new.qualifiers, name);
    checker.add_global(global, Some(name));
    true
}

/// `out gl_PerVertex { ... };` and its kin. Each member is a variable of its own to us.
pub(super) fn redeclare_block(checker: &mut Checker<'_>, block: &tree::Block, outer: &Qualifiers) {
    let (members, names) = checker.members(&block.members, Site::BuiltinMember, block.name.range());
    let instance = block.instance.as_ref().map(|instance| instance.name);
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
        member.qualifiers.inherit(outer, &[Slot::XfbBuffer, Slot::XfbStride, Slot::Stream]);
        super::globals::inherit_defaults(checker, &mut member.qualifiers);
        let ty = instance.map_or(member.ty, |_| Ty::array(member.ty, Length::Unsized));
        let global = merged(checker, builtin.global(), ty, &member.qualifiers, name);
        checker.add_global(global, Some(name).filter(|_| instance.is_none()));
    }
}

/// `invariant x;`, `precise x;`, or a buffer reference type ahead of its members.
pub(super) fn qualify(checker: &mut Checker<'_>, declaration: &tree::Declaration, names: &[Name]) {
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
                Some(builtin) => Some(builtin.global()),
                None => {
                    checker.report_unknown(name, "variable");
                    continue;
                }
            },
        };
        match earlier.filter(|earlier| {
            !added.has(Flags::INVARIANT) || (earlier.qualifiers.storage.is_varying() && checker.is_at_file_scope())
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
