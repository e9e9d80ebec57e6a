//! Joins a block to the one before it, when each is the other's only neighbour.

use ir::{Block, Function, Op};

use crate::context::{Context, Outcome};
use crate::flow::{self, Structure};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    cx.each_function(functions, |cx, function| function.blocks.len() > 1 && merge(cx, function))
}

fn merge(cx: &mut Context, function: &mut Function) -> bool {
    let structure = cx.graphs.structure(function);
    let mut changed = false;
    for at in 0..function.blocks.len() as u32 {
        let mut is_named = structure.is_named(at);
        while let Some(next) = absorbable(function, &structure, at, is_named) {
            is_named |= structure.is_named(next);
            let insts = std::mem::take(&mut function.blocks[next as usize].insts);
            cx.replace(function.blocks[next as usize].label, function.blocks[at as usize].label);
            append(&mut function.blocks[at as usize], insts);
            changed = true;
        }
    }
    if changed {
        function.blocks.retain(|block| !block.insts.is_empty());
        // Only phis and merge instructions name the blocks that went.
        for block in &mut function.blocks {
            flow::phis_mut(block).for_each(|phi| cx.resolve_operands(phi));
            let end = block.body_end();
            cx.resolve_operands(&mut block.insts[end]);
        }
    }
    changed
}

/// The block that `at` can take in. `is_named` says whether `at` is a merge block or continue target.
fn absorbable(function: &Function, structure: &Structure, at: u32, is_named: bool) -> Option<u32> {
    let Structure { cfg, nesting, header_of } = structure;
    let block = &function.blocks[at as usize];
    let next = cfg.block(block.insts.last().filter(|last| last.op == Op::Branch)?.arg(0))?;
    if next <= at || cfg.predecessors.of(next).len() != 1 || !cfg.is_reachable(at) {
        return None;
    }
    let follower = &function.blocks[next as usize];
    let is_loop_header = block.merge().is_some();
    if structure.is_named(next) {
        // The end of a loop's body can become its continue target.
        let header = header_of[next as usize];
        let is_continue = nesting.continue_target[header as usize] == next;
        return (is_continue && !is_named && !is_loop_header && nesting.parent[at as usize] == header).then_some(next);
    }
    let branches = follower.insts.last().is_some_and(|last| matches!(last.op, Op::Branch | Op::BranchConditional));
    (!is_loop_header || (follower.merge().is_none() && branches)).then_some(next)
}

/// Replaces the branch that ends `block` with `insts`. A loop's merge instruction stays last but one.
fn append(block: &mut Block, mut insts: Vec<ir::Inst>) {
    let is_loop_header = block.merge().is_some();
    block.insts.pop();
    let merge = if is_loop_header { block.insts.pop() } else { None };
    block.insts.append(&mut insts);
    if let Some(merge) = merge {
        block.insts.insert(block.insts.len() - 1, merge);
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn joins_a_loop_header_with_its_test() {
        let body = "
            OpBranch %head
            %head = OpLabel  OpLoopMerge %done %next None  OpBranch %test
            %test = OpLabel  %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpBranchConditional %c %body %done
            %body = OpLabel  OpStore %out_i %i  OpBranch %next
            %next = OpLabel  OpBranch %head
            %done = OpLabel  OpReturn";
        Shader::with_body(body).check(
            "merge-blocks",
            expect![[r#"
            %_entry = OpLabel
            OpBranch %_head
            %_head = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            OpLoopMerge %_done %_body None
            OpBranchConditional %_c %_body %_done
            %_body = OpLabel
            OpStore %out_i %_i
            OpBranch %_head
            %_done = OpLabel
            OpReturn
        "#]],
        );
    }
}
