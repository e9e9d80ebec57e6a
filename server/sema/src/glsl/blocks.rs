//! Interface blocks.

use std::sync::Arc;

use syntax::tree::{self, Name};

use super::globals::{component_fault, flags_fault, inherit_defaults, varying_fault};
use super::{qualifiers, redeclarations, restrictions, versions};
use crate::check::{Checker, Meaning, Site};
use crate::codes;
use crate::definitions::{Ambient, DefinitionKind, Referent};
use crate::layout::{Layout, locations};
use crate::qualifiers::{Flags, Packing, Qualifiers, Slot, Storage};
use crate::types::{Member, Ty, TyKind};

pub(super) fn declare(checker: &mut Checker<'_>, block: &tree::Block, written: &[tree::Qualifier]) {
    let mut qualifiers = qualifiers::read(checker, written, Site::Block);
    match qualifiers.storage {
        Storage::Uniform => checker.require_gate(versions::UNIFORM_BLOCKS, "a uniform block", block.name.range()),
        Storage::Input | Storage::Output => {
            checker.require_gate(versions::VARYING_BLOCKS, "an input or output block", block.name.range())
        }
        _ => true,
    };
    if matches!(
        block.name.text.as_str(),
        "gl_PerVertex" | "gl_PerFragment" | "gl_MeshPerVertexEXT" | "gl_MeshPerPrimitiveEXT"
    ) {
        return redeclarations::redeclare_block(checker, block, &qualifiers);
    }
    let at = block.name.range();
    let is_reference = qualifiers.has(Flags::BUFFER_REFERENCE);
    if is_reference {
        declare_reference_type(checker, block.name);
    } else {
        checker.check_new_name(block.name);
    }
    complete_qualifiers(checker, &mut qualifiers, block.name);
    let (mut members, names) = checker.members(&block.members, Site::BlockMember, at);
    let count = members.len();
    for (index, (member, &name)) in members.iter_mut().zip(&names).enumerate() {
        complete_member(checker, member, name, &qualifiers, index + 1 == count);
    }
    if qualifiers.storage.is_varying() {
        spread_locations(checker, &mut members, &qualifiers, block.name);
        spread_capture_offsets(&mut members, &qualifiers);
    }
    let ty = checker.within_limits(Ty::structure(block.name.text, members, true), at);
    if let Some(packing) = qualifiers.packing {
        checker.check_offsets(ty, &names, packing);
    }
    if is_reference {
        checker.declared.ambient.push(Ambient::Referent(Arc::new(Referent {
            name: block.name.text,
            block: ty,
            qualifiers: qualifiers.clone(),
        })));
        if block.instance.is_none() {
            return checker.refer_to_members(ty, &names);
        }
    }
    declare_instance(checker, block, ty, qualifiers, &names);
}

/// A reference type may be declared ahead of its members, to let blocks point at each other.
pub(super) fn declare_reference_type(checker: &mut Checker<'_>, name: Name) {
    let ty = Ty::new(TyKind::Reference(name.text));
    let is_announced =
        matches!(checker.lookup(name.text), Some(Meaning::Defined(DefinitionKind::Type(earlier))) if earlier == ty);
    if !is_announced || checker.referent(name.text).is_some() {
        checker.check_new_name(name);
    }
    checker.define(name, DefinitionKind::Type(ty));
}

fn complete_qualifiers(checker: &mut Checker<'_>, qualifiers: &mut Qualifiers, name: Name) {
    inherit_defaults(checker, qualifiers);
    let (storage, at) = (qualifiers.storage, name.range());
    if storage == Storage::Uniform && qualifiers.packing == Some(Packing::Std430) {
        checker.require_extension("GL_EXT_scalar_block_layout", "`std430` on a uniform block", at);
    }
    if storage.is_laid_out() {
        qualifiers.packing.get_or_insert(if storage == Storage::Uniform { Packing::Std140 } else { Packing::Std430 });
    }
    let is_bound = qualifiers.get(Slot::Set).or(qualifiers.get(Slot::Binding)).is_some();
    let message = match storage {
        Storage::Private | Storage::Workgroup | Storage::TaskPayload => {
            "a block must be `uniform`, `buffer`, `in` or `out`"
        }
        Storage::PushConstant | Storage::ShaderRecord if is_bound => {
            "push constants and shader records have no `set` or `binding`"
        }
        _ if qualifiers.has(Flags::PRECISION) => "a block has no precision; give one to its members",
        _ if checker.features.settings.version.is_es()
            && qualifiers.has(Flags::INTERPOLATION | Flags::CENTROID | Flags::INVARIANT) =>
        {
            "in GLSL ES, only a block's members can have this qualifier"
        }
        _ if storage.is_laid_out() && qualifiers.get(Slot::Location).is_some() => {
            "only input and output blocks have a `location`"
        }
        _ => return,
    };
    checker.report(codes::INVALID_QUALIFIER, at, message.into());
}

fn complete_member(checker: &mut Checker<'_>, member: &mut Member, name: Name, block: &Qualifiers, is_last: bool) {
    let own = &mut member.qualifiers;
    let stated = std::mem::replace(&mut own.storage, block.storage);
    let is_located = own.get(Slot::Location).or(own.get(Slot::Component)).is_some();
    let is_placed = own.get(Slot::Offset).or(own.get(Slot::Align)).is_some() || own.has(Flags::MAJORNESS);
    let inner = member.ty.as_array().map_or(member.ty, |(element, _)| element);
    let wrong = |message: &str| Some((codes::INVALID_QUALIFIER, message.to_owned()));
    let fault = if stated != Storage::Private
        && qualifiers::quote(stated, Flags::empty()) != qualifiers::quote(block.storage, Flags::empty())
    {
        wrong("a member's storage qualifier must be that of its block")
    } else if is_located && !block.storage.is_varying() {
        wrong("only the members of input and output blocks have locations")
    } else if is_placed && !block.storage.is_laid_out() {
        wrong("only the members of uniform and buffer blocks have a layout in memory")
    } else if [Slot::Stream, Slot::XfbBuffer]
        .iter()
        .any(|&slot| own.get(slot).is_some_and(|stated| stated != block.get(slot).unwrap_or(0)))
    {
        wrong("a member's `stream` and `xfb_buffer` must be those of its block")
    } else if member.ty.contains(&Ty::is_opaque) {
        Some((
            codes::INVALID_TYPE,
            format!("a block cannot hold {}; declare it as a uniform of its own", checker.show(member.ty)),
        ))
    } else if inner.is_unsized_array() {
        Some((codes::INVALID_ARRAY_SIZE, "only an array's first size may be left out".into()))
    } else if member.ty.is_unsized_array()
        && !(is_last && matches!(block.storage, Storage::Buffer | Storage::ShaderRecord))
    {
        if checker.features.settings.version.is_es() {
            Some((codes::INVALID_ARRAY_SIZE, "only a buffer's last member may be an array with no size".into()))
        } else {
            block
                .has(Flags::BUFFER_REFERENCE)
                .then(|| (codes::NOT_SUPPORTED, "behind a reference, only the last member may have no size".into()))
        }
    } else {
        let access = if block.storage.is_laid_out() { Flags::MEMORY } else { Flags::empty() };
        flags_fault(checker, member.ty, &Qualifiers::of(own.storage, own.flags - access))
    };
    if let Some((code, message)) = fault {
        checker.report(code, name.range(), message);
    }
    own.inherit(block, &[Slot::Align]);
    if !own.has(Flags::MAJORNESS) {
        own.flags |= block.flags & Flags::MAJORNESS;
    }
    if !own.has(Flags::INTERPOLATION) {
        own.flags |= block.flags & Flags::INTERPOLATION;
    }
    own.flags |= block.flags & (Flags::MEMORY | Flags::AUXILIARY | Flags::INVARIANT | Flags::PER_PRIMITIVE);
}

/// If any member has a location, all get one: SPIR-V takes them on the variable or on every member.
fn spread_locations(checker: &mut Checker<'_>, members: &mut [Member], block: &Qualifiers, name: Name) {
    let is_placed =
        |member: &Member| member.qualifiers.get(Slot::Location).or(member.qualifiers.get(Slot::Component)).is_some();
    if !members.iter().any(is_placed) {
        return;
    }
    let mut next = block.get(Slot::Location);
    if next.is_none() && !members.iter().all(|member| member.qualifiers.get(Slot::Location).is_some()) {
        checker.report(
            codes::INVALID_LAYOUT,
            name.range(),
            "give the block a `location`, or give one to every member".into(),
        );
        return;
    }
    for member in members {
        let location = member.qualifiers.get(Slot::Location).or(next).unwrap_or(0);
        member.qualifiers.set(Slot::Location, location);
        next = Some(location.saturating_add(locations(member.ty)));
        if let Some((code, message)) = component_fault(member.ty, &member.qualifiers) {
            checker.report(code, name.range(), format!("in `{}`: {message}", member.name));
        }
    }
}

/// An `xfb_offset` on the block captures every member, one after another.
pub(super) fn spread_capture_offsets(members: &mut [Member], block: &Qualifiers) {
    let Some(mut next) = block.get(Slot::XfbOffset) else { return };
    for member in members {
        let extent = Layout::new(Packing::Scalar).extent(member.ty);
        let offset =
            member.qualifiers.get(Slot::XfbOffset).or(next.checked_next_multiple_of(extent.align)).unwrap_or(next);
        member.qualifiers.set(Slot::XfbOffset, offset);
        next = offset.saturating_add(extent.size);
    }
}

fn declare_instance(
    checker: &mut Checker<'_>,
    block: &tree::Block,
    ty: Ty,
    mut qualifiers: Qualifiers,
    names: &[Name],
) {
    let instance = block.instance.as_ref();
    let name = instance.map_or(block.name, |instance| instance.name);
    let full = instance.map_or(ty, |instance| checker.with_dimensions(ty, &instance.dimensions));
    let has_located_member = ty
        .block()
        .is_some_and(|block| block.members.iter().any(|member| member.qualifiers.get(Slot::Location).is_some()));
    let is_arrayed = checker.modes().arrayed_length(checker.stage(), &qualifiers).is_some();
    let per_vertex = full.as_array().filter(|_| is_arrayed).map_or(full, |(element, _)| element);
    restrictions::unsized_array(checker, full, &qualifiers, name.range());
    let fault = match instance.and_then(|instance| instance.initialiser) {
        Some(_) => Some((codes::INVALID_DECLARATION, "a block cannot have an initialiser".into())),
        None if full.is_error() => None,
        None if full != ty && matches!(qualifiers.storage, Storage::PushConstant | Storage::ShaderRecord) => {
            Some((codes::INVALID_TYPE, "this kind of block cannot be an array".into()))
        }
        None if full.as_array().is_some_and(|(element, _)| element.is_unsized_array()) => {
            Some((codes::INVALID_ARRAY_SIZE, "only an array's first size may be left out".into()))
        }
        None if has_located_member && per_vertex.as_array().is_some() => Some((
            codes::INVALID_LAYOUT,
            "in an array of blocks, the members cannot have locations of their own".into(),
        )),
        None => flags_fault(checker, full, &qualifiers)
            .or_else(|| varying_fault(checker, full, &qualifiers).filter(|_| qualifiers.storage.is_varying())),
    };
    if let Some((code, message)) = fault {
        checker.report(code, block.name.range(), message);
        qualifiers.flags |= Flags::FAULTY;
    }
    checker.add_block(block, full, qualifiers, names);
}
