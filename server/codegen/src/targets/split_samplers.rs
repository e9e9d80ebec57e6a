//! Turns each combined image sampler into an image and a sampler.

use ir::{Id, Inst, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, StorageClass};

use super::editor::Editor;

/// How far a sampler's binding is from its image's. It is the same in every stage, and WebGPU's bindings end at 999.
const SAMPLER_BINDING_OFFSET: u32 = 500;

const CLASS: StorageClass = StorageClass::UniformConstant;

/// No function may take a combined sampler as a parameter.
pub(super) fn split(editor: &mut Editor) {
    // The pointers to the image and to the sampler, for each pointer to both.
    let mut halves: FxHashMap<Id, [Id; 2]> = FxHashMap::default();
    for variable in editor.variables(CLASS) {
        if editor.without_arrays(editor.pointee(variable.ty)).op != Op::TypeSampledImage {
            continue;
        }
        let pair = pointer_types(editor, variable.ty).map(|ty| editor.declare(Op::Variable, ty, &[CLASS as u32]));
        let ([set, binding], name) = (slot(editor, variable.id), editor.name(variable.id));
        for (id, suffix) in pair.into_iter().zip(["", "_sampler"]) {
            editor.decorate(id, Decoration::DescriptorSet, &[set]);
            editor.decorate(id, Decoration::Binding, &[binding]);
            editor.rename(id, &format!("{name}{suffix}"));
        }
        halves.insert(variable.id, pair);
    }
    editor.remove(&halves.keys().copied().collect::<Vec<_>>());
    editor.rewrite(|editor, inst, code| match (inst.op, halves.get(&inst.arg(0)).copied()) {
        (Op::Load, Some(pointers)) => {
            let types = types(editor, inst.ty);
            let values = [0, 1].map(|half| editor.emit(code, Op::Load, types[half], &[pointers[half]]));
            code.push(Inst::new(Op::SampledImage, inst.ty, inst.id, &values));
        }
        (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, Some(pointers)) => {
            let types = pointer_types(editor, inst.ty);
            let step = |half: usize| [&[pointers[half]], inst.args_from(1)].concat();
            halves.insert(inst.id, [0, 1].map(|half| editor.emit(code, inst.op, types[half], &step(half))));
        }
        _ => code.push(inst),
    });
    move_samplers(editor);
}

fn slot(editor: &Editor, variable: Id) -> [u32; 2] {
    [Decoration::DescriptorSet, Decoration::Binding].map(|it| editor.number(variable, it).unwrap_or_default())
}

/// Those that share a binding with something else, as HLSL's `s0` does with `t0`.
fn move_samplers(editor: &mut Editor) {
    let is_bound = |inst: &&Inst| inst.is_variable() && editor.number(inst.id, Decoration::Binding).is_some();
    let (samplers, others): (Vec<_>, Vec<_>) = (editor.module.globals.iter().filter(is_bound))
        .partition(|variable| editor.without_arrays(editor.pointee(variable.ty)).op == Op::TypeSampler);
    let [samplers, others] =
        [samplers, others].map(|it| it.iter().map(|it| (it.id, slot(editor, it.id))).collect::<Vec<_>>());
    let mut taken: FxHashSet<_> = samplers.iter().chain(&others).map(|(_, slot)| *slot).collect();
    for (id, [set, binding]) in samplers.into_iter().filter(|(_, slot)| others.iter().any(|other| other.1 == *slot)) {
        let free = (binding.saturating_add(SAMPLER_BINDING_OFFSET)..u32::MAX).find(|&it| taken.insert([set, it]));
        editor.decorate(id, Decoration::Binding, &[free.unwrap_or(binding)]);
    }
}

fn pointer_types(editor: &mut Editor, pointer: Id) -> [Id; 2] {
    types(editor, editor.pointee(pointer)).map(|ty| editor.pointer(CLASS, ty))
}

fn types(editor: &mut Editor, combined: Id) -> [Id; 2] {
    let inst = editor.global(combined).clone();
    match inst.op {
        Op::TypeArray | Op::TypeRuntimeArray => {
            types(editor, inst.arg(0)).map(|ty| editor.intern(inst.op, NO_ID, &[&[ty], inst.args_from(1)].concat()))
        }
        _ => [inst.arg(0), editor.intern(Op::TypeSampler, NO_ID, &[])],
    }
}
