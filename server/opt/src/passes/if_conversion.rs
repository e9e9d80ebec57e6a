//! Runs both arms of a short `if` that has no effects, and picks the results with `OpSelect`.

use std::rc::Rc;

use ir::cfg::Cfg;
use ir::{Function, Id, Inst, NO_ID, Op, Version};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirv::SelectionControl;

use crate::context::{Context, Outcome, rewrite};
use crate::effects::{Effect, effect};
use crate::flow::{self, incoming, jump};
use crate::memory::{Memory, Roots, is_chain};

/// The most instructions that both arms may hold together, and the most if flattening was asked for.
const MOST_SPECULATED: usize = 12;
const MOST_FLATTENED: usize = 256;
/// How deep selects may nest. Beyond that, branches skip enough work to pay for themselves.
const DEEPEST_NESTING: u32 = 4;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut roots = Roots::new(cx);
    cx.each_function(functions, |cx, function| {
        if function.blocks.len() < 3 {
            return false;
        }
        let mut converter = Converter {
            cfg: cx.graphs.cfg(function),
            safe_loads: safe_loads(cx, function, &mut roots),
            depths: vec![0; function.blocks.len()],
        };
        // Inner selections come later, and must go first.
        let converted =
            (0..function.blocks.len() as u32).rev().filter(|&at| converter.convert(cx, function, at).is_some());
        let changed = converted.count() > 0;
        function.blocks.retain(|block| !block.insts.is_empty());
        changed
    })
}

/// The loads that can run anywhere: of read-only memory that is certainly there.
fn safe_loads(cx: &Context, function: &Function, roots: &mut Roots) -> FxHashSet<Id> {
    use spirv::StorageClass::{Input, PushConstant, Uniform};
    let mut safe = FxHashSet::default();
    for inst in function.body().filter(|inst| is_chain(inst) || inst.op == Op::Load) {
        roots.note(inst);
        let base = inst.arg(0);
        let pointee = cx.pointee(cx.type_of(base));
        // An element of an array of descriptors need not be bound.
        let is_whole = |class| {
            class == Input || (matches!(class, Uniform | PushConstant) && cx.global_op(pointee) == Op::TypeStruct)
        };
        let is_there = safe.contains(&base)
            || (cx.global_op(base) == Op::Variable && cx.storage_class(base).is_some_and(is_whole));
        let in_bounds =
            || inst.args_from(1).iter().try_fold(pointee, |ty, &index| cx.part_type(ty, cx.index(index)?)).is_some();
        if is_there && if inst.op == Op::Load { roots.memory(cx, inst) == Memory::ReadOnly } else { in_bounds() } {
            safe.insert(inst.id);
        }
    }
    safe
}

struct Converter {
    cfg: Rc<Cfg>,
    safe_loads: FxHashSet<Id>,
    /// For a block that was a merge block, the depth of the selects that replaced its phis.
    depths: Vec<u32>,
}

type Arm = SmallVec<[u32; 4]>;

impl Converter {
    fn convert(&mut self, cx: &mut Context, function: &mut Function, at: u32) -> Option<()> {
        let header = &function.blocks[at as usize];
        let declared = header.merge().filter(|merge| merge.op == Op::SelectionMerge)?;
        let branch =
            header.insts.last().filter(|last| last.op == Op::BranchConditional && last.arg(1) != last.arg(2))?;
        let control = SelectionControl::from_bits_retain(declared.arg(1));
        let (merge_label, condition) = (declared.arg(0), branch.arg(0));
        let merge = self.cfg.block(merge_label)?;
        if control.contains(SelectionControl::DONT_FLATTEN) || self.cfg.predecessors.of(merge).len() != 2 {
            return None;
        }
        let mut budget = if control.contains(SelectionControl::FLATTEN) { MOST_FLATTENED } else { MOST_SPECULATED };
        let arms = [1, 2].map(|operand| self.arm(cx, function, branch.arg(operand), merge_label, &mut budget));
        let [Some(if_true), Some(if_false)] = arms else { return None };
        let depth = 1 + if_true.iter().chain(&if_false).map(|&block| self.depths[block as usize]).max().unwrap_or(0);
        let phis = &function.blocks[merge as usize].insts[..function.blocks[merge as usize].phi_count()];
        let is_selectable = |phi: &Inst| {
            cx.scalar_type(phi.ty).is_some_and(|ty| matches!(ty.op, Op::TypeBool | Op::TypeInt | Op::TypeFloat))
        };
        if depth > DEEPEST_NESTING || !phis.iter().all(is_selectable) {
            return None;
        }
        self.depths[merge as usize] = depth;

        let parents =
            [&if_true, &if_false].map(|arm| function.blocks[arm.last().copied().unwrap_or(at) as usize].label);
        let mut hoisted = Vec::new();
        for &block in if_true.iter().chain(&if_false) {
            hoisted.append(&mut function.blocks[block as usize].insts);
            hoisted.pop();
        }
        for phi in flow::phis_mut(&mut function.blocks[merge as usize]) {
            let [a, b] = parents.map(|parent| incoming(phi, parent).unwrap_or(NO_ID));
            let condition = condition_for(cx, phi, condition, &mut hoisted);
            rewrite(phi, Op::Select, &[condition, a, b]);
        }
        let header = &mut function.blocks[at as usize];
        flow::remove_merge(header);
        flow::branch_to(header, merge_label);
        let end = header.body_end();
        header.insts.splice(end..end, hoisted);
        Some(())
    }

    /// The blocks from `label` to `merge`, if they run straight there and are safe to run always.
    fn arm(&self, cx: &Context, function: &Function, mut label: Id, merge: Id, budget: &mut usize) -> Option<Arm> {
        let mut arm = Arm::new();
        while label != merge {
            let at = self.cfg.block(label)?;
            let block = &function.blocks[at as usize];
            label = jump(block).filter(|_| self.cfg.predecessors.of(at).len() == 1 || self.depths[at as usize] > 0)?;
            let body = &block.insts[..block.body_end()];
            *budget = budget.checked_sub(body.len())?;
            let is_safe = |inst: &Inst| {
                self.safe_loads.contains(&inst.id) || (effect(cx, inst) == Effect::Pure && !is_chain(inst))
            };
            if !body.iter().all(is_safe) || arm.len() > MOST_FLATTENED {
                return None;
            }
            arm.push(at);
        }
        Some(arm)
    }
}

/// Before SPIR-V 1.4, a select of vectors takes a vector of conditions.
fn condition_for(cx: &mut Context, phi: &Inst, condition: Id, code: &mut Vec<Inst>) -> Id {
    let Some(size) = cx.vector_size(phi.ty).filter(|_| cx.module.version < Version::V1_4) else { return condition };
    let ty = cx.intern(Op::TypeVector, NO_ID, &[cx.type_of(condition), size]);
    let splat = cx.new_inst(Op::CompositeConstruct, ty, &vec![condition; size as usize], phi);
    let id = splat.id;
    code.push(splat);
    id
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn a_short_arm_becomes_a_select() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpSelectionMerge %end None
            OpBranchConditional %c %then %end
            %then = OpLabel  %t = OpIMul %int %i %i  OpBranch %end
            %end = OpLabel  %r = OpPhi %int %t %then %i0 %entry  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check(
            "if-conversion merge-blocks",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            %_t = OpIMul %int %_i %_i
            %_r = OpSelect %int %_c %_t %int_0
            OpStore %out_i %_r
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_division_keeps_its_guard() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpSelectionMerge %end None
            OpBranchConditional %c %then %end
            %then = OpLabel  %t = OpSDiv %int %i3 %i  OpBranch %end
            %end = OpLabel  %r = OpPhi %int %t %then %i0 %entry  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check_unchanged("if-conversion");
    }

    #[test]
    fn a_request_to_branch_is_kept() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpSelectionMerge %end DontFlatten
            OpBranchConditional %c %then %end
            %then = OpLabel  %t = OpIMul %int %i %i  OpBranch %end
            %end = OpLabel  %r = OpPhi %int %t %then %i0 %entry  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check_unchanged("if-conversion");
    }
}
