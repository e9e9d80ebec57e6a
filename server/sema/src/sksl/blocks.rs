//! Interface blocks, and declarations that are only modifiers.

use syntax::TokenRange;
use syntax::tree::{self, DeclarationKind};

use super::declarations::{complete_varying, uniform_fault};
use super::qualifiers::{self, LOCAL_SIZES};
use super::type_names::is_atomic;
use super::{habits, is_effect};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::{Ambient, DefinitionKind};
use crate::modes::{Aspect, Mode};
use crate::qualifiers::{Flags, Packing, Slot, Storage};
use crate::types::Ty;

pub(super) fn declare(c: &mut Checker<'_>, declaration: &tree::Declaration) {
    let start = TokenRange::single(declaration.range.start);
    match &declaration.kind {
        DeclarationKind::Precision(_) => {
            let at = TokenRange::new(declaration.range.start, declaration.range.end + 1);
            let help = format!("{}, and write `half` where low precision will do", habits::REMOVAL);
            c.report(codes::GLSL_HABIT, at, "SkSL has no default precision".into()).help(help);
        }
        _ if !c.is_at_file_scope() => {
            c.report(codes::INVALID_DECLARATION, start, "this can only be declared outside functions".into());
        }
        DeclarationKind::Block(block) => declare_block(c, block, &declaration.qualifiers),
        DeclarationKind::Qualifiers { names } if names.is_empty() && !is_effect(c) => declare_modes(c, declaration),
        _ => _ = c.report(codes::INVALID_DECLARATION, start, "expected a type and a name".into()),
    }
}

fn declare_modes(c: &mut Checker<'_>, declaration: &tree::Declaration) {
    let storage = qualifiers::read(c, &declaration.qualifiers, Site::Defaults).storage;
    for qualifier in &declaration.qualifiers {
        let &tree::Qualifier::Layout { name, value: Some(value) } = qualifier else { continue };
        let Some(axis) = LOCAL_SIZES.iter().position(|&known| name.text == known) else { continue };
        let (aspect, size) = (Aspect::WorkgroupSize(axis as u8), c.natural_number(value, name.text.as_str()));
        let fault = match size {
            _ if storage != Storage::Input => Some("belongs in a declaration that ends in `in;`"),
            _ if !c.features.is_in(&[workspace::Stage::Compute]) => Some("is only for compute programs"),
            _ if c.modes().find(aspect).is_some() => Some("is already declared"),
            Some(0) => Some("cannot be 0"),
            _ => None,
        };
        if let Some(fault) = fault {
            c.report(codes::INVALID_LAYOUT, name.range(), format!("`{}` {fault}", name.text));
        }
        c.declared.ambient.push(Ambient::Mode(Mode { aspect, spirv: "", value: size, at: c.anchor(name.range()) }));
    }
}

fn declare_block(c: &mut Checker<'_>, block: &tree::Block, written: &[tree::Qualifier]) {
    let (mut qualifiers, at) = (qualifiers::read(c, written, Site::Block), block.name.range());
    let storage = qualifiers.storage;
    let is_bound = qualifiers.get(Slot::Set).or(qualifiers.get(Slot::Binding)).is_some();
    let fault = match storage {
        _ if is_effect(c) => Some("a runtime effect has no blocks; declare each uniform by itself"),
        _ if block.instance.as_ref().is_some_and(|it| it.initialiser.is_some()) => Some("a block cannot have a value"),
        Storage::PushConstant if is_bound => Some("push constants have no `set` or `binding`"),
        _ if storage != Storage::Buffer && qualifiers.has(Flags::MEMORY) => {
            Some("only a buffer is `readonly` or `writeonly`")
        }
        _ => None,
    };
    if let Some(fault) = fault {
        c.report(codes::INVALID_DECLARATION, at, fault.into());
    }
    let is_new = c.check_new_name(block.name);
    let (mut members, names) = c.members(&block.members, Site::BlockMember, at);
    let count = members.len();
    for (index, (member, name)) in members.iter_mut().zip(&names).enumerate() {
        member.qualifiers.storage = storage;
        let fault = if member.ty.is_unsized_array() && !(storage == Storage::Buffer && index + 1 == count) {
            Some("only a buffer's last member may leave out its size".to_owned())
        } else if member.ty.contains(&is_atomic) && (storage != Storage::Buffer || qualifiers.has(Flags::READ_ONLY)) {
            Some("an atomic must be in a buffer that can be written".to_owned())
        } else {
            uniform_fault(c, member.ty).filter(|_| matches!(storage, Storage::Uniform | Storage::PushConstant))
        };
        if let Some(fault) = fault {
            c.report(codes::INVALID_TYPE, name.range(), fault);
        }
        if storage.is_varying() {
            member.qualifiers.flags |= qualifiers.flags & Flags::INTERPOLATION;
            complete_varying(c, member.ty, &mut member.qualifiers, name.range());
        }
    }
    // With no storage of its own, it is a plain struct.
    let is_interface = storage.is_varying() || storage.is_laid_out();
    let ty = c.within_limits(Ty::structure(block.name.text, members, is_interface), at);
    if storage.is_laid_out() {
        let packing = if storage == Storage::Uniform { Packing::Std140 } else { Packing::Std430 };
        c.check_offsets(ty, &names, *qualifiers.packing.insert(packing));
    }
    if is_new {
        c.define(block.name, DefinitionKind::Type(ty));
    }
    let full = block.instance.as_ref().map_or(ty, |instance| c.with_dimensions(ty, &instance.dimensions));
    if full.is_unsized_array() {
        c.report(codes::INVALID_ARRAY_SIZE, at, "an array of blocks needs a size".into());
    }
    c.add_block(block, full, qualifiers, &names);
}
