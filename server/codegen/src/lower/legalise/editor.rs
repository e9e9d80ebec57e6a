//! Small changes to a linked module.

use ir::{Id, Inst, Module, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Decoration;

use super::Descriptor;

pub(super) fn global(module: &Module, id: Id) -> Option<&Inst> {
    module.globals.iter().find(|inst| inst.id == id)
}

/// The type that a pointer type points to.
pub(super) fn pointee(module: &Module, pointer: Id) -> Id {
    global(module, pointer).map_or(NO_ID, |pointer| pointer.arg(1))
}

/// For a variable that is an array of descriptors, the array's type.
pub(super) fn array_type(module: &Module, variable: Id) -> Option<Inst> {
    let ty = global(module, pointee(module, global(module, variable)?.ty))?;
    matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray).then(|| ty.clone())
}

/// A type that has no decorations.
pub(super) fn intern(module: &mut Module, op: Op, args: &[u32]) -> Id {
    let is_plain = |inst: &&Inst| module.decoration(inst.id, Decoration::ArrayStride).is_none();
    let found = module.globals.iter().filter(|inst| inst.op == op && inst.args_from(0) == args).find(is_plain);
    found.map(|inst| inst.id).unwrap_or_else(|| {
        let id = module.fresh_id();
        module.globals.push(Inst::new(op, NO_ID, id, args));
        id
    })
}

/// An array of the same length as `like`, if that is one, and else the element itself.
pub(super) fn array_like(module: &mut Module, like: Option<Inst>, element: Id) -> Id {
    like.map_or(element, |like| intern(module, like.op, &[&[element], like.args_from(1)].concat()))
}

pub(super) fn decorate(module: &mut Module, id: Id, decoration: Decoration, operands: &[u32]) {
    module.annotations.push(Inst::void(Op::Decorate, &[&[id, decoration as u32], operands].concat()));
}

pub(super) fn variable_of(module: &Module, descriptor: &Descriptor) -> Option<Id> {
    let named = module.names.iter().filter(|name| name.op == Op::Name && name.string(1) == descriptor.name.as_str());
    named.map(|name| name.arg(0)).find(|&id| {
        module.decoration(id, Decoration::Binding) == Some(&[descriptor.binding])
            && module.decoration(id, Decoration::DescriptorSet) == Some(&[descriptor.set])
    })
}

pub(super) fn substitute(module: &mut Module, replacements: &FxHashMap<Id, Id>) {
    for inst in module.functions.iter_mut().flat_map(|function| function.body_mut()) {
        inst.for_each_id_mut(|id| *id = replacements.get(id).copied().unwrap_or(*id));
    }
}

/// Drops whatever defines or describes these ids.
pub(super) fn remove(module: &mut Module, ids: &FxHashSet<Id>) {
    module.functions.retain(|function| !ids.contains(&function.id()));
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.insts.retain(|inst| !ids.contains(&inst.id));
    }
    module.globals.retain(|inst| !ids.contains(&inst.id));
    module.names.retain(|name| !ids.contains(&name.arg(0)));
    module.annotations.retain(|annotation| !ids.contains(&annotation.arg(0)));
    module.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|id| !ids.contains(id)));
}
