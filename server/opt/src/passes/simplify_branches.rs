//! Branches straight past empty arms, and rebuilds an `if` from a switch that exists for one break.

use ir::{Function, Op};

use crate::context::{Context, Outcome, statement};
use crate::flow::{self, Structure, jump};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    cx.each_function(functions, |cx, function| {
        let mut changed = false;
        if function.blocks.iter().any(is_wrapper) && unwrap_switches(cx, function) {
            flow::normalise(cx, function);
            changed = true;
        }
        if function.blocks.iter().any(|block| block.insts.len() == 1 && jump(block).is_some())
            && skip_empty_arms(cx, function)
        {
            flow::normalise(cx, function);
            changed = true;
        }
        changed
    })
}

fn is_wrapper(block: &ir::Block) -> bool {
    block.merge().is_some() && block.insts.last().is_some_and(|last| last.op == Op::Switch && last.args.len() == 2)
}

fn is_if(block: &ir::Block) -> bool {
    block.merge().is_some_and(|merge| merge.op == Op::SelectionMerge)
        && block.insts.last().is_some_and(|last| last.op == Op::BranchConditional)
}

/// Whether the arms of an `if` never meet: one path at most comes to its merge block.
fn never_joins(function: &Function, structure: &Structure, header: u32) -> bool {
    structure.cfg.predecessors.of(structure.nesting.merge[header as usize]).len() == 1
        && structure.early_exits(function, header).next().is_none()
}

/// `if (c) { break; }` becomes one conditional branch, and an empty `else` goes.
fn skip_empty_arms(cx: &mut Context, function: &mut Function) -> bool {
    let structure = cx.graphs.structure(function);
    let Structure { cfg, nesting, .. } = &*structure;
    let mut changed = false;
    for &at in &cfg.order {
        if !is_if(&function.blocks[at as usize]) {
            continue;
        }
        let skippable = cfg.successors.of(at).iter().find_map(|&arm| {
            let block = &function.blocks[arm as usize];
            let target = cfg.block(jump(block).filter(|_| block.insts.len() == 1)?)?;
            let is_own = !structure.is_named(arm) && cfg.predecessors.of(arm).len() == 1;
            let is_new = !cfg.successors.of(at).contains(&target);
            (is_own && is_new && target > arm && structure.is_named(target)).then_some((arm, target))
        });
        let Some((arm, target)) = skippable else { continue };
        let [label, arm_label, target_label] = [at, arm, target].map(|block| function.blocks[block as usize].label);
        if target != nesting.merge[at as usize] && never_joins(function, &structure, at) {
            flow::remove_merge(&mut function.blocks[at as usize]);
        }
        flow::retarget(&mut function.blocks[at as usize], arm_label, target_label);
        // Only the target's phis still name the arm.
        cx.replace(arm_label, label);
        changed = true;
    }
    function.blocks.iter_mut().flat_map(flow::phis_mut).for_each(|phi| cx.resolve_operands(phi));
    changed
}

/// `switch (0) { default: if (c) { a; break; } b; }` becomes `if (c) { a; } else { b; }`.
fn unwrap_switches(cx: &mut Context, function: &mut Function) -> bool {
    let structure = cx.graphs.structure(function);
    let nesting = &structure.nesting;
    let mut changed = false;
    for &at in &structure.cfg.order {
        if !is_wrapper(&function.blocks[at as usize]) {
            continue;
        }
        // The block directly in the switch that decides each early exit.
        let decider =
            |exit: u32| if nesting.parent[exit as usize] == at { exit } else { nesting.parent[exit as usize] };
        let exits: Vec<u32> = structure.early_exits(function, at).collect();
        let Some(fork) = exits.first().map(|&exit| decider(exit)) else { continue };
        let is_plain =
            |&exit: &u32| exit == fork || (decider(exit) == fork && function.blocks[exit as usize].merge().is_none());
        let block = &function.blocks[fork as usize];
        let can_fork = match block.merge() {
            Some(_) => is_if(block) && never_joins(function, &structure, fork),
            None => block.insts.last().is_some_and(|last| last.op == Op::BranchConditional),
        };
        if !can_fork || nesting.parent[fork as usize] != at || !exits.iter().all(is_plain) {
            continue;
        }
        let merge = function.blocks[nesting.merge[at as usize] as usize].label;
        let block = &mut function.blocks[fork as usize];
        let control = block.merge().map_or(0, |old| old.arg(1));
        flow::remove_merge(block);
        let end = block.body_end();
        block.insts.insert(end, statement(Op::SelectionMerge, &[merge, control], &block.insts[end]));
        let header = &mut function.blocks[at as usize];
        let body = header.targets().next().unwrap_or(merge);
        flow::remove_merge(header);
        flow::branch_to(header, body);
        changed = true;
    }
    changed
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn a_switch_for_one_break_becomes_an_if() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpSelectionMerge %end None  OpSwitch %i0 %body
            %body = OpLabel  OpSelectionMerge %rest None  OpBranchConditional %c %early %rest
            %early = OpLabel  OpBranch %end
            %rest = OpLabel  OpStore %out_i %i  OpBranch %end
            %end = OpLabel  OpReturn";
        Shader::with_body(body).check(
            "simplify-branches merge-blocks",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            OpSelectionMerge %_end None
            OpBranchConditional %_c %_end %_rest
            %_rest = OpLabel
            OpStore %out_i %_i
            OpBranch %_end
            %_end = OpLabel
            OpReturn
        "#]],
        );
    }
}
