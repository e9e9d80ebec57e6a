//! Keeps an output that the shader reads back, or builds a component at a time, in a local variable,
//! and stores it once before returning. Reading an output is slow or impossible on some targets.

use ir::{Function, Id, Inst, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, ExecutionModel, StorageClass};

use super::merge_return::is_return;
use super::private_to_local::{localise, retain_movable};
use crate::context::{Context, Outcome, statement};
use crate::memory::Roots;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    // A block of built-ins stays: storing all of it would write members that the shader doesn't.
    let is_plain_output = |inst: &&Inst| {
        inst.op == Op::Variable
            && inst.arg(0) == StorageClass::Output as u32
            && matches!(
                cx.global_op(cx.pointee(inst.ty)),
                Op::TypeFloat | Op::TypeInt | Op::TypeVector | Op::TypeMatrix
            )
            && cx.scalar_type(cx.pointee(inst.ty)).is_some_and(|ty| ty.op == Op::TypeMatrix || ty.arg(0) >= 32)
            && cx.decoration(inst.id, Decoration::Volatile).is_none()
    };
    let mut outputs: FxHashSet<Id> = cx.module.globals.iter().filter(is_plain_output).map(|inst| inst.id).collect();
    if outputs.is_empty() {
        return Ok(false);
    }
    let mut entries = retain_movable(cx, functions, &mut outputs);
    for entry in cx.module.entry_points.iter().filter(|entry| !emits_on_return(entry.model)) {
        entries.remove(&entry.function);
    }
    let mut roots = Roots::new(cx);
    cx.each_function(functions, |cx, function| {
        if !entries.contains(&function.id()) {
            return false;
        }
        let moved = localise(cx, function, &worth_moving(function, &outputs, &mut roots));
        for block in function.blocks.iter_mut().filter(|block| block.insts.last().is_some_and(is_return)) {
            for (output, local) in &moved {
                let end = block.body_end();
                let load = cx.new_inst(Op::Load, cx.pointee(local.ty), &[local.id], &block.insts[end]);
                let store = statement(Op::Store, &[*output, load.id], &load);
                block.insts.splice(end..end, [load, store]);
            }
        }
        !moved.is_empty()
    })
}

/// In the other stages, outputs are shared between invocations or emitted along the way.
fn emits_on_return(model: ExecutionModel) -> bool {
    matches!(model, ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::TessellationEvaluation)
}

fn worth_moving(function: &Function, outputs: &FxHashSet<Id>, roots: &mut Roots) -> FxHashSet<Id> {
    // For each output: whether it is stored to, and how many accesses would go.
    let mut uses: FxHashMap<Id, (bool, usize)> = FxHashMap::default();
    let mut returns = 0;
    for inst in function.body() {
        roots.note(inst);
        returns += usize::from(is_return(inst));
        let root = roots.of(inst.arg(0));
        if matches!(inst.op, Op::Load | Op::Store) && outputs.contains(&root) {
            let (is_stored, saved) = uses.entry(root).or_default();
            *is_stored |= inst.op == Op::Store;
            *saved += usize::from(inst.op == Op::Load || root != inst.arg(0));
        }
    }
    uses.into_iter()
        .filter(|&(_, (is_stored, saved))| is_stored && saved >= returns.max(1))
        .map(|(output, _)| output)
        .collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn an_output_that_is_read_back_is_stored_once() {
        let body = "
            %x = OpLoad %float %in_f  OpStore %out_f %x
            %back = OpLoad %float %out_f  %y = OpFMul %float %back %f2  OpStore %out_f %y  OpReturn";
        Shader::with_body(body).check(
            "outputs-to-temporaries ssa-rewrite",
            expect![[r#"
            %_entry = OpLabel
            %_x = OpLoad %float %in_f
            %_y = OpFMul %float %_x %float_2
            OpStore %out_f %_y
            OpReturn
        "#]],
        );
    }

    #[test]
    fn an_output_that_is_only_stored_stays() {
        let body = "OpStore %out_f %f1  OpReturn";
        Shader::with_body(body).check_unchanged("outputs-to-temporaries");
    }
}
