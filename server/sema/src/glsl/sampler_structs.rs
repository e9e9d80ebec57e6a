//! Uniform structs that hold samplers. Vulkan has none, so each member becomes a uniform of its own, with the
//! struct's array dimensions outermost: `lights[i].map` is `lights.map[i]`.

use std::sync::Arc;

use syntax::tree::Name;
use syntax::{Symbol, TokenRange};

use crate::check::Checker;

use crate::definitions::{DefinitionKind, Global};
use crate::hir::{ExprId, ExprKind, Operation};
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::types::{ImageClass, Ty};

pub fn is_one(ty: Ty) -> bool {
    ty.innermost().as_struct().is_some() && ty.contains(&Ty::is_opaque)
}

fn member_uniform(owner: &Global, index: usize) -> Option<Global> {
    let member = owner.ty.innermost().as_struct()?.members.get(index)?;
    let name = Symbol::new(&format!("{}.{}", owner.name, member.name));
    let flags = if is_one(member.ty) { Flags::SPLIT } else { Flags::empty() };
    Some(Global::new(name, name, owner.ty.with_innermost(member.ty), Qualifiers::of(Storage::Uniform, flags)))
}

/// The uniforms that stand for it, in the order of its members.
pub fn leaves(owner: &Global) -> Vec<Global> {
    let members = (0..).map_while(|index| member_uniform(owner, index));
    members.flat_map(|member| if is_one(member.ty) { leaves(&member) } else { vec![member] }).collect()
}

/// The types of those, which also stand for a parameter.
pub fn leaf_types(ty: Ty) -> Vec<Ty> {
    match ty.innermost().as_struct().filter(|_| is_one(ty)) {
        Some(structure) => {
            structure.members.iter().flat_map(|member| leaf_types(ty.with_innermost(member.ty))).collect()
        }
        None => vec![ty],
    }
}

pub(super) fn can_split(global: &Global) -> bool {
    let is_bindable = |leaf: &Global| {
        let element = leaf.ty.as_array().map_or(leaf.ty, |(element, _)| element);
        let is_sampler =
            element.image().is_some_and(|image| image.class == ImageClass::Combined && !element.is_atomic_counter());
        is_sampler || !leaf.ty.contains(&Ty::is_opaque)
    };
    let is_placed = global.qualifiers.get(Slot::Binding).or(global.qualifiers.get(Slot::Set)).is_some();
    !is_placed && !global.ty.is_unsized_array() && leaves(global).iter().all(is_bindable)
}

pub(super) fn declare(checker: &mut Checker<'_>, mut global: Global, name: Name) {
    for leaf in leaves(&global) {
        checker.add_global(leaf, None);
    }
    global.qualifiers.flags |= Flags::SPLIT;
    checker.define(name, DefinitionKind::Variable(Arc::new(global)));
}

/// Turns `base`, if it is such a struct or an element of an array of them, into its member.
pub(super) fn enter_member(checker: &mut Checker<'_>, base: ExprId, index: usize, range: TokenRange) -> Option<ExprId> {
    let indexed = |&id: &ExprId| match &checker.body[id].kind {
        ExprKind::Operation(Operation::Index, operands) => Some(operands[0]),
        _ => None,
    };
    let member_type = checker.ty(base).part(index).filter(|_| is_one(checker.ty(base)))?;
    let chain: Vec<ExprId> = std::iter::successors(Some(base), indexed).collect();
    let root = *chain.last()?;
    let member = match &checker.body[root].kind {
        ExprKind::Global(owner) if owner.qualifiers.has(Flags::SPLIT) => member_uniform(owner, index)?,
        _ => return None,
    };
    checker.body.exprs[root.0 as usize].kind = ExprKind::Global(Arc::new(member));
    for id in chain {
        let expr = &mut checker.body.exprs[id.0 as usize];
        expr.ty = expr.ty.with_innermost(member_type);
    }
    checker.body.exprs[base.0 as usize].range = range;
    Some(base)
}
