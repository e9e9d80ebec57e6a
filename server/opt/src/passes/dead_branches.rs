//! Resolves branches whose outcome is known, as far as structured control flow allows.

use ir::cfg::NO_BLOCK;
use ir::{Function, Id, Inst, NumberType, Op};

use crate::context::{Context, Outcome, rewrite};
use crate::flow;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    cx.each_function(functions, |cx, function| {
        let is_decided = |block: &ir::Block| block.insts.last().is_some_and(|last| known_target(cx, last).is_some());
        function.blocks.iter().any(is_decided) && resolve(cx, function)
    })
}

/// The only label that a conditional branch or a switch can go to.
fn known_target(cx: &Context, branch: &Inst) -> Option<Id> {
    if !matches!(branch.op, Op::BranchConditional | Op::Switch) {
        return None;
    }
    let first = branch.targets().next()?;
    if branch.targets().all(|target| target == first) { Some(first) } else { taken(cx, branch, branch.arg(0)) }
}

/// Where `branch` goes when its condition or selector is `constant`.
pub(super) fn taken(cx: &Context, branch: &Inst, constant: Id) -> Option<Id> {
    let value = cx.scalar(constant)?;
    if branch.op == Op::BranchConditional {
        return Some(branch.arg(if value != 0 { 1 } else { 2 }));
    }
    let (number, width) = (NumberType::of(cx.global(cx.type_of(constant))?)?, branch.case_width());
    let case = branch.args_from(2).chunks_exact(width + 1).find(|case| number.bits(&case[..width]) == value);
    Some(case.map_or(branch.arg(1), |case| case[width]))
}

fn resolve(cx: &mut Context, function: &mut Function) -> bool {
    let structure = cx.graphs.structure(function);
    let nesting = &structure.nesting;
    let mut changed = false;
    for &at in &structure.cfg.order {
        let block = &function.blocks[at as usize];
        let Some(last) = block.insts.last() else { continue };
        let Some(target) = known_target(cx, last) else { continue };
        let in_loop = nesting.innermost_loop(at);
        if in_loop != NO_BLOCK {
            // A loop keeps its back edge, and one inside a continue construct must be able to end.
            let header = function.blocks[in_loop as usize].label;
            if nesting.in_continue[in_loop as usize] || (target != header && block.targets().any(|to| to == header)) {
                continue;
            }
        }
        let is_selection = block.merge().is_some_and(|merge| merge.op == Op::SelectionMerge);
        let is_needed = is_selection
            && block.merge().is_some_and(|merge| merge.arg(0) != target)
            && structure.early_exits(function, at).next().is_some();
        let (is_switch, has_cases, selector) = (last.op == Op::Switch, last.args.len() > 2, last.arg(0));
        let block = &mut function.blocks[at as usize];
        if !is_needed {
            if is_selection {
                flow::remove_merge(block);
            }
            flow::branch_to(block, target);
        } else if let Some(switch) = block.insts.last_mut().filter(|_| is_switch && has_cases) {
            rewrite(switch, Op::Switch, &[selector, target]);
        } else {
            continue;
        }
        changed = true;
    }
    if changed {
        flow::normalise(cx, function);
    }
    changed
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn takes_the_constant_case() {
        let body = "
            OpSelectionMerge %end None  OpSwitch %i2 %end 1 %one 2 %two
            %one = OpLabel  OpBranch %end
            %two = OpLabel  OpBranch %end
            %end = OpLabel  %r = OpPhi %int %i0 %entry %i1 %one %i3 %two  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check(
            "eliminate-dead-branches",
            expect![[r#"
            %_entry = OpLabel
            OpBranch %_two
            %_two = OpLabel
            OpBranch %_end
            %_end = OpLabel
            OpStore %out_i %int_3
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_loop_keeps_its_back_edge() {
        let body = "
            OpBranch %head
            %head = OpLabel  OpLoopMerge %done %next None  OpBranch %next
            %next = OpLabel  OpBranchConditional %false %head %done
            %done = OpLabel  OpReturn";
        Shader::with_body(body).check_unchanged("eliminate-dead-branches");
    }
}
