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
    let slot = |editor: &Editor, id| {
        [Decoration::DescriptorSet, Decoration::Binding].map(|it| editor.number(id, it).unwrap_or_default())
    };
    let mut taken: FxHashSet<_> = editor.module.globals.iter().filter(|it| it.is_variable()).map(|it| slot(editor, it.id)).collect();
    // The pointers to the image and to the sampler, for each pointer to both.
    let mut halves: FxHashMap<Id, [Id; 2]> = FxHashMap::default();
    for variable in editor.variables(CLASS) {
        if editor.without_arrays(editor.pointee(variable.ty)).op != Op::TypeSampledImage {
            continue;
        }
        let pair = pointer_types(editor, variable.ty).map(|ty| editor.declare(Op::Variable, ty, &[CLASS as u32]));
        let ([set, binding], name) = (slot(editor, variable.id), editor.name(variable.id));
        let free = (binding.saturating_add(SAMPLER_BINDING_OFFSET)..u32::MAX).find(|&it| taken.insert([set, it]));
        for (id, binding, suffix) in [(pair[0], binding, ""), (pair[1], free.unwrap_or(u32::MAX), "_sampler")] {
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
