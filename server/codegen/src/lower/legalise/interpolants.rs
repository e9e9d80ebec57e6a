//! HLSL interpolates a value again, and SPIR-V a variable. So the value is traced back to the input that it is.

use ir::{Id, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, GlslStd450Op as Glsl, StorageClass};

/// Copies and swizzles of an input nest no deeper than this.
const DEEPEST: u32 = 16;

struct Tracer<'a> {
    definitions: &'a FxHashMap<Id, Inst>,
    inputs: &'a FxHashSet<Id>,
    /// The interpolation, as it was asked for.
    request: &'a Inst,
    next_id: Id,
    made: Vec<Inst>,
}

impl Tracer<'_> {
    /// The value as it would be at the other place.
    fn moved(&mut self, value: Id, depth: u32) -> Option<Id> {
        let mut inst = self.definitions.get(&value).filter(|_| depth < DEEPEST)?.clone();
        let operands = match inst.op {
            Op::Load if self.inputs.contains(&inst.arg(0)) => {
                let input = inst.arg(0);
                inst = Inst { ty: inst.ty, ..self.request.clone() };
                inst.args[2] = input;
                0
            }
            Op::CompositeExtract | Op::CopyObject => 1,
            Op::VectorShuffle => 2,
            Op::CompositeConstruct => inst.args.len(),
            _ => return None,
        };
        for index in 0..operands {
            inst.args[index] = self.moved(inst.arg(index), depth + 1)?;
        }
        let id = self.next_id;
        self.next_id += 1;
        self.made.push(Inst { id, ..inst });
        Some(id)
    }
}

/// The inputs that are scalars or vectors of 32-bit floats.
fn interpolants(module: &Module) -> FxHashSet<Id> {
    let definitions = module.definitions();
    let is_float = |variable: &&Inst| {
        let ty = definitions.get(variable.ty).and_then(|pointer| definitions.get(pointer.arg(1)));
        let scalar = ty.and_then(|ty| if ty.op == Op::TypeVector { definitions.get(ty.arg(0)) } else { Some(ty) });
        scalar.is_some_and(|scalar| scalar.op == Op::TypeFloat && scalar.arg(0) == 32)
    };
    let inputs = module.globals.iter().filter(|it| it.op == Op::Variable && it.arg(0) == StorageClass::Input as u32);
    inputs.filter(is_float).map(|variable| variable.id).collect()
}

/// Rewrites those that can be traced, and says whether all are.
pub(super) fn trace(module: &mut Module) -> bool {
    let set = module.import("GLSL.std.450");
    let is_request = |inst: &Inst| {
        let instructions = [Glsl::InterpolateAtCentroid, Glsl::InterpolateAtSample, Glsl::InterpolateAtOffset];
        inst.op == Op::ExtInst && Some(inst.arg(0)) == set && instructions.iter().any(|&it| it as u32 == inst.arg(1))
    };
    if !module.functions.iter().flat_map(|function| function.body()).any(is_request) {
        return true;
    }
    module.add_capability(Capability::InterpolationFunction);
    let (inputs, mut are_all_traced) = (interpolants(module), true);
    for function in &mut module.functions {
        let definitions = function.body().map(|inst| (inst.id, inst.clone())).collect();
        for block in &mut function.blocks {
            for mut inst in std::mem::take(&mut block.insts) {
                if is_request(&inst) && !inputs.contains(&inst.arg(2)) {
                    let (inputs, next_id) = (&inputs, module.bound);
                    let mut tracer =
                        Tracer { definitions: &definitions, inputs, request: &inst, next_id, made: Vec::new() };
                    if tracer.moved(inst.arg(2), 0).is_some()
                        && let Some(last) = tracer.made.pop()
                    {
                        module.bound = tracer.next_id;
                        block.insts.append(&mut tracer.made);
                        inst = Inst { id: inst.id, ..last };
                    } else {
                        are_all_traced = false;
                    }
                }
                block.insts.push(inst);
            }
        }
    }
    are_all_traced
}
