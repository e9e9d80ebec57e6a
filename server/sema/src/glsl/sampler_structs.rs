//! Uniform structs that hold samplers. Vulkan has none, so each member becomes a uniform of its own, with the
//! struct's array dimensions outermost: `lights[i].map` is `lights.map[i]`.

use std::sync::Arc;

use syntax::tree::Name;
use syntax::{Symbol, TokenRange};

use crate::check::Checker;
use crate::codes;
use crate::definitions::{DefinitionKind, Global};
use crate::hir::{ExprId, ExprKind, Operation};
use crate::qualifiers::{Flags, Qualifiers, Slot, Storage};
use crate::types::{Dimension, ImageClass, Ty};

pub(super) fn is_one(ty: Ty) -> bool {
    ty.innermost().as_struct().is_some() && ty.contains(&Ty::is_opaque)
}

/// `ty` with `element` in place of its innermost type.
fn with_innermost(ty: Ty, element: Ty) -> Ty {
    ty.as_array().map_or(element, |(inner, length)| Ty::array(with_innermost(inner, element), length))
}

fn member_uniform(owner: &Global, index: usize) -> Option<Global> {
    let member = owner.ty.innermost().as_struct()?.members.get(index)?;
    let name = Symbol::new(&format!("{}.{}", owner.name, member.name));
    let flags = if is_one(member.ty) { Flags::SPLIT } else { Flags::empty() };
    Some(Global::new(name, name, with_innermost(owner.ty, member.ty), Qualifiers::of(Storage::Uniform, flags)))
}

fn leaves(owner: &Global) -> Vec<Global> {
    let members = (0..).map_while(|index| member_uniform(owner, index));
    members.flat_map(|member| if is_one(member.ty) { leaves(&member) } else { vec![member] }).collect()
}

pub(super) fn can_split(global: &Global) -> bool {
    let is_bindable = |leaf: &Global| {
        let element = leaf.ty.as_array().map_or(leaf.ty, |(element, _)| element);
        let is_sampler = element
            .image()
            .is_some_and(|image| image.class == ImageClass::Combined && image.dimension != Dimension::Rect);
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
        expr.ty = with_innermost(expr.ty, member_type);
    }
    checker.body.exprs[base.0 as usize].range = range;
    Some(base)
}

/// Any such struct that is still named once the code is checked is used as a whole.
pub(super) fn report_whole_uses(checker: &mut Checker<'_>) {
    let is_split = |kind: &ExprKind| matches!(kind, ExprKind::Global(global) if global.qualifiers.has(Flags::SPLIT));
    let uses: Vec<_> = checker.body.exprs.iter().filter(|expr| is_split(&expr.kind)).map(|expr| expr.range).collect();
    uses.into_iter().for_each(|at| report_whole_use(checker, at));
}

pub(super) fn report_whole_use(checker: &mut Checker<'_>, at: TokenRange) {
    let message = "using the whole of a struct that holds samplers is not supported yet; use its members";
    checker.report(codes::NOT_SUPPORTED, at, message.into());
}
