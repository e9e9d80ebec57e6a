//! Replaces an instruction with an equal one that dominates it.

use std::hash::BuildHasher;

use ir::cfg::Dominators;
use ir::{Function, Inst, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::context::{Context, Outcome, mark};
use crate::effects::{Effect, effect};
use crate::memory::{Memory, Roots};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut roots = Roots::new(cx);
    cx.each_function(functions, |cx, function| number(cx, function, &mut roots))
}

fn number(cx: &mut Context, function: &mut Function, roots: &mut Roots) -> bool {
    let dominators = Dominators::new(&cx.graphs.cfg(function));
    // The latest place of each hash. In pre-order, one that no longer dominates never will again.
    let mut latest: FxHashMap<u32, (u32, u32)> = FxHashMap::default();
    latest.reserve(function.size());
    let mut changed = false;
    for at in dominators.preorder() {
        for index in 0..function.blocks[at as usize].insts.len() {
            let inst = &mut function.blocks[at as usize].insts[index];
            cx.resolve_operands(inst);
            roots.note(inst);
            let stays_in_block = match effect(cx, inst) {
                Effect::Pure | Effect::Guarded => false,
                Effect::Load if roots.memory(cx, inst) == Memory::ReadOnly => false,
                Effect::Convergent => true,
                Effect::Structure if inst.op == Op::Phi => true,
                _ => continue,
            };
            let marks = cx.marks(inst.id);
            if marks & mark::OTHER != 0 {
                continue;
            }
            let hash = FxBuildHasher.hash_one((inst.op, inst.ty, marks, operands(inst))) as u32;
            let place = latest.entry(hash).or_insert((at, index as u32));
            let [earlier, inst] =
                [*place, (at, index as u32)].map(|(at, index)| &function.blocks[at as usize].insts[index as usize]);
            let is_available = || if stays_in_block { place.0 == at } else { dominators.dominates(place.0, at) };
            let is_equal = || {
                (earlier.op, earlier.ty, cx.marks(earlier.id)) == (inst.op, inst.ty, marks)
                    && operands(earlier) == operands(inst)
            };
            if earlier.id != inst.id && is_available() && is_equal() {
                let value = earlier.id;
                cx.replace_inst(&mut function.blocks[at as usize].insts[index], value);
                changed = true;
            } else {
                *place = (at, index as u32);
            }
        }
    }
    if changed {
        cx.commit_walked(function);
    }
    changed
}

/// The operands, with the first two in a fixed order where theirs doesn't matter.
fn operands(inst: &Inst) -> (u32, u32, &[u32]) {
    use Op::*;
    let commutes = matches!(inst.op, IAdd | IMul | FAdd | FMul | Dot | BitwiseAnd | BitwiseOr | BitwiseXor)
        || matches!(inst.op, LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual | IEqual | INotEqual | FOrdEqual);
    match inst.args[..] {
        [a, b] if commutes => (a.min(b), a.max(b), &[]),
        _ => (0, 0, &inst.args),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn reuses_inputs_and_sums_but_not_a_derivative_from_another_block() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  %x = OpLoad %float %in_f
            %sum = OpFAdd %float %x %f1  %slope = OpDPdx %float %sum  OpSelectionMerge %end None
            OpBranchConditional %c %then %end
            %then = OpLabel  %y = OpLoad %float %in_f  %again = OpFAdd %float %f1 %y
            %inner = OpDPdx %float %again  OpBranch %end
            %end = OpLabel  OpReturn";
        Shader::with_body(body).check(
            "redundancy-elimination",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            %_x = OpLoad %float %in_f
            %_sum = OpFAdd %float %_x %float_1
            %_slope = OpDPdx %float %_sum
            OpSelectionMerge %_end None
            OpBranchConditional %_c %_then %_end
            %_then = OpLabel
            %_inner = OpDPdx %float %_sum
            OpBranch %_end
            %_end = OpLabel
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_relaxed_result_cannot_stand_for_a_full_one() {
        let decorations = "OpDecorate %low RelaxedPrecision";
        let body = "
            %x = OpLoad %float %in_f  %low = OpFMul %float %x %x  %high = OpFMul %float %x %x  OpReturn";
        Shader { decorations, body, ..Shader::default() }.check_unchanged("redundancy-elimination");
    }
}
