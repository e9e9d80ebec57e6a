//! `[[vk::combinedImageSampler]]`: a texture and a sampler at one binding become one variable.

use ir::{Id, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Descriptor, editor};

/// Says whether there was anything to combine.
pub(super) fn combine(module: &mut Module, descriptors: &[Descriptor]) -> bool {
    let element = |module: &Module, variable| {
        let whole = editor::pointee(module, editor::global(module, variable)?.ty);
        editor::global(module, editor::array_type(module, variable).map_or(whole, |array| array.arg(0))).cloned()
    };
    let marked = descriptors
        .iter()
        .filter(|descriptor| descriptor.is_combined)
        .filter_map(|descriptor| editor::variable_of(module, descriptor));
    let marked: Vec<(Id, Inst)> = marked.filter_map(|variable| Some((variable, element(module, variable)?))).collect();
    // For each pointer to a texture: the type that it now points to, and the type of such a pointer.
    let (mut textures, mut samplers) = (FxHashMap::default(), FxHashSet::default());
    for (variable, ty) in &marked {
        let Some(at) = module.globals.iter().position(|inst| inst.id == *variable).filter(|_| ty.op == Op::TypeImage)
        else {
            samplers.insert(*variable);
            continue;
        };
        let (class, like, combined) = (
            module.globals[at].arg(0),
            editor::array_type(module, *variable),
            editor::intern(module, Op::TypeSampledImage, &[ty.id]),
        );
        let whole = editor::array_like(module, like, combined);
        let [to_whole, to_element] =
            [whole, combined].map(|pointee| editor::intern(module, Op::TypePointer, &[class, pointee]));
        let retyped = Inst { ty: to_whole, ..module.globals.remove(at) };
        module.globals.push(retyped);
        textures.insert(*variable, (combined, to_element));
    }
    if textures.is_empty() {
        return false;
    }
    let (mut functions, mut wholes, mut replacements) =
        (std::mem::take(&mut module.functions), FxHashMap::default(), FxHashMap::default());
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut inst in std::mem::take(&mut block.insts) {
            match (inst.op, inst.args.first().and_then(|first| textures.get(first)).copied()) {
                (Op::AccessChain, Some(types)) => {
                    inst.ty = types.1;
                    textures.insert(inst.id, types);
                }
                (Op::Load, Some((combined, _))) => {
                    let whole = module.fresh_id();
                    block.insts.push(Inst { ty: combined, id: whole, ..inst.clone() });
                    wholes.insert(inst.id, whole);
                    inst = Inst::new(Op::Image, inst.ty, inst.id, &[whole]).at(inst.position);
                }
                (Op::AccessChain | Op::Load, _) if samplers.contains(&inst.arg(0)) => _ = samplers.insert(inst.id),
                (Op::SampledImage, _) if samplers.contains(&inst.arg(1)) => {
                    replacements.extend(wholes.get(&inst.arg(0)).map(|&whole| (inst.id, whole)))
                }
                _ => {}
            }
            block.insts.push(inst);
        }
    }
    module.functions = functions;
    editor::substitute(module, &replacements);
    // A sampler that is also used with another texture stays, and shares the binding.
    let is_kept = module.functions.iter().flat_map(|function| function.body()).any(|inst| {
        inst.op == Op::SampledImage && samplers.contains(&inst.arg(1)) && !replacements.contains_key(&inst.id)
    });
    editor::remove(module, &replacements.into_keys().chain(samplers.into_iter().filter(|_| !is_kept)).collect());
    true
}
