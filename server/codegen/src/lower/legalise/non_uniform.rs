//! `NonUniformResourceIndex` marks a value, but Vulkan wants the mark on the resource that the value picks.
//!
//! Lowering moves the mark along within an expression. Once a marked value is stored or passed, any index may be
//! it, so every descriptor that is picked at run time gets the mark. That is never wrong, only slower.

use ir::{Id, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, Dim, StorageClass};

use super::editor;

fn carries_mark(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::Load | Op::SampledImage | Op::Image | Op::ImageTexelPointer)
}

fn capability(module: &Module, variable: &Inst, element: &Inst) -> Option<Capability> {
    use Capability::*;
    Some(match element.op {
        Op::TypeImage if element.arg(1) == Dim::DimSubpassData as u32 => InputAttachmentArrayNonUniformIndexing,
        Op::TypeImage => match (element.arg(1) == Dim::DimBuffer as u32, element.arg(5) == 2) {
            (true, true) => StorageTexelBufferArrayNonUniformIndexing,
            (true, false) => UniformTexelBufferArrayNonUniformIndexing,
            (false, true) => StorageImageArrayNonUniformIndexing,
            (false, false) => SampledImageArrayNonUniformIndexing,
        },
        Op::TypeSampler | Op::TypeSampledImage => SampledImageArrayNonUniformIndexing,
        Op::TypeStruct
            if variable.arg(0) == StorageClass::Uniform as u32
                && module.decoration(element.id, Decoration::Block).is_some() =>
        {
            UniformBufferArrayNonUniformIndexing
        }
        Op::TypeStruct => StorageBufferArrayNonUniformIndexing,
        _ => return None,
    })
}

/// Says whether it marked anything.
pub(super) fn spread(module: &mut Module) -> bool {
    let is_mark =
        |annotation: &&Inst| annotation.op == Op::Decorate && annotation.arg(1) == Decoration::NonUniform as u32;
    let marked: FxHashSet<Id> = module.annotations.iter().filter(is_mark).map(|annotation| annotation.arg(0)).collect();
    if marked.is_empty() {
        return false;
    }
    let code = || module.functions.iter().flat_map(|function| function.body());
    let indices: FxHashSet<Id> =
        code().filter(|inst| marked.contains(&inst.id) && !carries_mark(inst.op)).map(|inst| inst.id).collect();
    let mut has_strayed = false;
    code()
        .filter(|inst| !marked.contains(&inst.id))
        .for_each(|inst| inst.for_each_id(|id| has_strayed |= indices.contains(&id)));
    let arrays = module
        .globals
        .iter()
        .filter(|inst| has_strayed && inst.is_variable() && module.decoration(inst.id, Decoration::Binding).is_some());
    let arrays: FxHashMap<Id, Option<Capability>> = arrays
        .filter_map(|variable| {
            Some((
                variable.id,
                capability(module, variable, editor::global(module, editor::array_type(module, variable.id)?.arg(0))?),
            ))
        })
        .collect();
    let (definitions, mut added, mut capabilities) = (module.definitions(), Vec::new(), Vec::new());
    let mut reached = FxHashSet::default();
    for inst in code().filter(|inst| carries_mark(inst.op)) {
        let picks = inst.op == Op::AccessChain && definitions.constant(inst.arg(1)).is_none();
        let array = arrays.get(&inst.arg(0)).filter(|_| picks);
        capabilities.extend(array.copied().flatten());
        if array.is_some()
            || reached.contains(&inst.arg(0))
            || (inst.op == Op::SampledImage && reached.contains(&inst.arg(1)))
        {
            reached.insert(inst.id);
            added.extend(Some(inst.id).filter(|id| !marked.contains(id)));
        }
    }
    capabilities.into_iter().for_each(|capability| module.add_capability(capability));
    added.iter().for_each(|&id| editor::decorate(module, id, Decoration::NonUniform, &[]));
    !added.is_empty()
}
