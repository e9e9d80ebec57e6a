//! What the host supplies: resources, `cbuffer`s, push constants and loose uniforms.

use std::sync::Arc;

use syntax::tree::{self, DeclarationKind, Name};
use syntax::{Symbol, TokenRange};

use super::qualifiers::{Declared, Site, order};
use super::{declarations, types, variables};
use crate::check::Checker;
use crate::codes;
use crate::definitions::{DefinitionKind, Global};
use crate::hir::{ExprId, ExprKind, Operands, Operation, Stmt};
use crate::layout::Layout;
use crate::objects::{Access, Object, ObjectKind};
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::scope::qualified;
use crate::types::{Dimension, Member, Struct, Ty};

/// A global that holds resources is split into no more variables than this.
const MOST_PARTS: usize = 4096;

/// Declares a global that is neither `static` nor `groupshared`.
pub(super) fn uniform(c: &mut Checker<'_>, mut global: Global, name: Name, declared: &Declared) {
    let (ty, object) = (global.ty, global.ty.innermost().object());
    global.qualifiers.flags = (global.qualifiers.flags - Flags::CONST) | order(c, global.qualifiers.flags);
    if !ty.is_error() {
        check_attributes(c, ty, declared, name);
    }
    super::variables::check_name(c, name);
    match (global.qualifiers.storage, object) {
        (Storage::PushConstant | Storage::ShaderRecord, _) => {
            global.ty = ty.object().map_or(ty, |object| object.element);
            global.qualifiers.flags |= Flags::BLOCK;
            global.qualifiers.packing = Some(Object::record_packing(&c.features.settings));
        }
        (_, Some(object)) if object.is_resource() => bind(c, &mut global, object),
        (_, Some(_)) => {
            c.report(codes::INVALID_TYPE, name.range(), format!("the host cannot supply {}", c.show(ty)));
            global.ty = Ty::error();
        }
        _ if ty.contains(&Ty::is_object) && ty.leaf_count() > MOST_PARTS * 16 => {
            c.report(syntax::codes::LIMIT_EXCEEDED, name.range(), "this holds too much beside its resources".into());
            global.ty = Ty::error();
        }
        _ if ty.contains(&Ty::is_object) => {
            global.qualifiers.storage = Storage::Uniform;
            global.qualifiers.flags |= Flags::SPLIT;
            let mut leaves = Vec::new();
            split(c, &global, &mut 0, &mut leaves);
            leaves.into_iter().for_each(|leaf| _ = c.add_global(leaf, None));
            return c.define(name, DefinitionKind::Variable(Arc::new(global)));
        }
        _ => global.qualifiers.storage = Storage::Uniform,
    }
    c.add_global(global, Some(name));
}

fn bind(c: &Checker<'_>, global: &mut Global, object: Object) {
    let (implied, qualifiers) = (object.qualifiers(&c.features.settings), &mut global.qualifiers);
    (qualifiers.storage, qualifiers.packing) = (implied.storage, implied.packing);
    qualifiers.flags = (qualifiers.flags - Flags::MAJORNESS) | implied.flags;
    qualifiers.format = qualifiers.format.or(implied.format);
}

fn check_attributes(c: &mut Checker<'_>, ty: Ty, declared: &Declared, name: Name) {
    let object = ty.innermost().object();
    let is_constants = ty.object().is_some_and(|object| object.kind == ObjectKind::Constants);
    let is_subpass = object.and_then(Object::image).is_some_and(|image| image.dimension == Dimension::Subpass);
    let is_record = matches!(declared.qualifiers.storage, Storage::PushConstant | Storage::ShaderRecord);
    let rules = [
        ("vk::push_constant", is_constants || (ty.as_struct().is_some() && !ty.contains(&Ty::is_object)), "a struct"),
        ("vk::shader_record_ext", is_constants, "a `ConstantBuffer`"),
        ("vk::shader_record_nv", is_constants, "a `ConstantBuffer`"),
        ("vk::binding", ty.contains(&Ty::is_object) && !is_record, "a resource that has a descriptor"),
        ("vk::counter_binding", object.is_some_and(Object::has_counter), "a structured buffer that can be written"),
        ("vk::input_attachment_index", is_subpass, "a `SubpassInput`"),
    ];
    for (attribute, _, wanted) in rules.into_iter().filter(|(_, holds, _)| !holds) {
        let Some(written) = declared.word(attribute) else { continue };
        let at = if attribute == "vk::binding" && !is_record { name } else { written };
        c.report(
            codes::INVALID_QUALIFIER,
            at.range(),
            format!("`{attribute}` is only for {wanted}, and `{}` is none", name.text),
        );
    }
    let expected = object.map_or('c', Object::register);
    if let Some((letter, at)) = declared.register.filter(|&(letter, _)| letter != expected && object.is_some()) {
        c.report(
            codes::INVALID_QUALIFIER,
            at,
            format!("{} takes a `{expected}` register, not `{letter}`", c.show(ty.innermost())),
        );
    }
}

/// The members or elements of a global that holds resources.
fn parts(c: &Checker<'_>, whole: &Global) -> Vec<Global> {
    let part = |index: usize| {
        let member = whole.ty.as_struct().map(|class| &class.members[index]);
        let label = member.map_or(format!("[{index}]"), |member| format!(".{}", member.name));
        let [name, key] = [whole.name, whole.key].map(|outer| Symbol::new(&format!("{outer}{label}")));
        let mut part = Global { name, key, ty: whole.ty.part(index)?, ..whole.clone() };
        part.qualifiers.flags -= Flags::SPLIT;
        if let Some(member) = member {
            part.qualifiers.flags = member.qualifiers.flags & (Flags::MAJORNESS | Flags::COHERENT);
            part.qualifiers.format = member.qualifiers.format;
        }
        match part.ty.innermost().object() {
            Some(object) => bind(c, &mut part, object),
            None if part.ty.contains(&Ty::is_object) => part.qualifiers.flags |= Flags::SPLIT,
            None => part.qualifiers = Qualifiers::of(Storage::Uniform, part.qualifiers.flags),
        }
        Some(part)
    };
    (0..whole.ty.default_part_count().unwrap_or(0).min(MOST_PARTS)).filter_map(part).collect()
}

/// Each resource takes the next binding, if the whole has one.
fn split(c: &Checker<'_>, whole: &Global, next: &mut u32, leaves: &mut Vec<Global>) {
    for mut part in parts(c, whole) {
        if part.qualifiers.has(Flags::SPLIT) {
            split(c, &part, next, leaves);
            continue;
        }
        if part.ty.innermost().is_object() {
            for slot in [Slot::Binding, Slot::Register] {
                part.qualifiers
                    .get(slot)
                    .into_iter()
                    .for_each(|first| part.qualifiers.set(slot, first.saturating_add(*next)));
            }
            *next = next.saturating_add(part.ty.leaf_count() as u32);
        }
        leaves.push(part);
    }
}

/// The value of a global that is split.
pub(super) fn gathered(c: &mut Checker<'_>, whole: &Global, range: TokenRange) -> ExprId {
    // Each part is a global of its own, which takes as much as some expressions.
    if !c.affords(4 * whole.ty.part_count().unwrap_or(0)) {
        return c.error(range);
    }
    let mut operands = Operands::new();
    for part in parts(c, whole) {
        let (ty, is_split) = (part.ty, part.qualifiers.has(Flags::SPLIT));
        operands.push(if is_split {
            gathered(c, &part, range)
        } else {
            c.push(ExprKind::Global(Arc::new(part)), ty, range)
        });
    }
    c.push(ExprKind::Operation(Operation::Construct, operands), whole.ty, range)
}

/// Declares a `cbuffer` or a `tbuffer`, whose members are globals.
pub(super) fn declare(c: &mut Checker<'_>, block: &tree::Block, qualifiers: &[tree::Qualifier], out: &mut Vec<Stmt>) {
    let declared = Declared::read(c, qualifiers, Site::Buffer);
    if !c.is_at_file_scope() {
        c.report(
            codes::INVALID_DECLARATION,
            block.name.range(),
            "a buffer can only be declared outside functions".into(),
        );
        return;
    }
    let kind = if declared.word("tbuffer").is_some() { ObjectKind::TextureBuffer } else { ObjectKind::Constants };
    let like = Object::new(kind, Access::Read, Ty::void());
    if let Some((letter, at)) = declared.register.filter(|&(letter, _)| letter != like.register() && letter != 'c') {
        c.report(
            codes::INVALID_QUALIFIER,
            at,
            format!("this buffer takes a `{}` register, not `{letter}`", like.register()),
        );
    }
    let (mut members, mut names) = (Vec::new(), Vec::new());
    for written in &block.members {
        match &written.kind {
            DeclarationKind::Variables { ty, declarators }
                if written.is_field() && !written.has_word("groupshared") =>
            {
                let mut common = Declared::read(c, &written.qualifiers, Site::BufferMember);
                let base = types::declared(c, ty, &mut common);
                for declarator in declarators {
                    let mut own = common.clone();
                    own.extend(c, &declarator.annotations, Site::BufferMember);
                    if base.contains(&Ty::is_object) {
                        variables::variable(c, base, declarator, own, out);
                    } else {
                        members.push(member(c, base, declarator, &own, like.storage()));
                        names.push(declarator.name);
                    }
                }
            }
            // It may use the members, so it waits for them.
            DeclarationKind::Function(_) => {}
            _ => declarations::declaration(c, written, out),
        }
    }
    let ty = c.within_limits(Ty::structure(block.name.text, members, true), block.name.range());
    let key = Symbol::new(&format!(
        "<buffer {} {} {}>",
        qualified(c.scope, block.name.text),
        c.item.ordinal,
        block.name.token
    ));
    let mut global =
        Global { at: Some(c.anchor(block.name.range())), ..Global::new(Symbol::empty(), key, ty, declared.qualifiers) };
    if global.qualifiers.storage == Storage::Private {
        bind(c, &mut global, like);
    } else {
        global.qualifiers.packing = Some(Object::record_packing(&c.features.settings));
    }
    if let Some(members) = ty.as_struct() {
        check_offsets(
            c,
            members,
            Layout::new(global.qualifiers.packing.unwrap_or(crate::qualifiers::Packing::Std140)),
            &names,
        );
    }
    c.refer(block.name.token, crate::hir::Target::Type(ty));
    let global = if names.is_empty() { Arc::new(global) } else { c.add_global(global, None) };
    for (name, index) in names.into_iter().zip(0..) {
        super::variables::check_name(c, name);
        c.define(name, DefinitionKind::BlockMember(global.clone(), index));
    }
    for written in block.members.iter().filter(|written| matches!(written.kind, DeclarationKind::Function(_))) {
        declarations::declaration(c, written, out);
    }
}

fn member(
    c: &mut Checker<'_>,
    base: Ty,
    declarator: &tree::Declarator,
    declared: &Declared,
    storage: Storage,
) -> Member {
    let mut ty = variables::sized_type(c, base, declarator);
    if let Some(written) = declarator.initialiser {
        let value = super::constructors::initialiser(c, written, ty);
        ty = if ty.is_unsized_array() { c.ty(value) } else { ty };
        c.report(
            codes::IGNORED_INITIALISER,
            c.range(value),
            "a buffer is filled by the host, so this value is ignored".into(),
        );
    }
    if ty.is_unsized_array() {
        c.report(
            codes::INVALID_ARRAY_SIZE,
            declarator.name.range(),
            format!("`{}` needs a size", declarator.name.text),
        );
        ty = Ty::error();
    }
    let read_only = if storage == Storage::Buffer { Flags::READ_ONLY } else { Flags::empty() };
    let mut qualifiers = Qualifiers::of(storage, order(c, declared.qualifiers.flags) | read_only);
    if declared.register.is_none() {
        qualifiers.inherit(&declared.qualifiers, &[Slot::Offset]);
    }
    Member { name: declarator.name.text, ty, qualifiers }
}

/// The members that begin inside an earlier one, each with that other.
pub(super) fn overlaps(block: &Struct, layout: Layout) -> Vec<(usize, usize)> {
    if block.members.iter().all(|member| member.qualifiers.get(Slot::Offset).is_none()) {
        return Vec::new();
    }
    let mut spans: Vec<(u32, usize)> = layout.offsets(block).into_iter().zip(0..).collect();
    spans.sort_unstable();
    let end = |(offset, index): (u32, usize)| {
        offset.saturating_add(layout.of_member(&block.members[index]).extent(block.members[index].ty).size)
    };
    let (mut found, mut furthest) = (Vec::new(), None);
    for span in spans {
        found.extend(furthest.filter(|&earlier| span.0 < end(earlier)).map(|(_, earlier)| (span.1, earlier)));
        furthest = furthest.filter(|&earlier| end(earlier) >= end(span)).or(Some(span));
    }
    found
}

fn check_offsets(c: &mut Checker<'_>, block: &Struct, layout: Layout, names: &[Name]) {
    let in_direct3d = overlaps(block, Layout::new(crate::qualifiers::Packing::Direct3dConstant));
    for pair @ (later, earlier) in overlaps(block, layout) {
        let (code, how) = if in_direct3d.contains(&pair) {
            (codes::INVALID_LAYOUT, "")
        } else {
            (codes::NOT_EXPRESSIBLE, " in Vulkan's layout")
        };
        c.report(
            code,
            names[later].range(),
            format!("`{}` overlaps `{}`{how}", names[later].text, names[earlier].text),
        );
    }
}
