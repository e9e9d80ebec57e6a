//! Gives a function one return, outside every construct, so that it can be inlined.
//!
//! The body is wrapped in a switch of one case, and a return becomes a break. A break leaves only
//! one loop or switch, so a return from inside one sets a flag that is tested after it.

use ir::cfg::NO_BLOCK;
use ir::{Block, Function, Id, Inst, NO_ID, Op, Words};

use crate::context::{Context, Outcome, statement};
use crate::flow::{self, Structure};
use crate::repair;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    cx.each_function(functions, merge_returns)
}

pub(super) fn is_return(inst: &Inst) -> bool {
    matches!(inst.op, Op::Return | Op::ReturnValue)
}

/// Afterwards only the last block can return.
pub(super) fn merge_returns(cx: &mut Context, function: &mut Function) -> bool {
    let returns = |block: &Block| block.insts.last().is_some_and(is_return);
    // In structured order, the last block is outside every construct.
    let Some(first) = function.blocks.iter().position(returns).filter(|&first| first + 1 < function.blocks.len())
    else {
        return false;
    };
    let structure = cx.graphs.structure(function);
    let beside = function.blocks[first].insts[function.blocks[first].body_end()].clone();
    let result = (beside.op == Op::ReturnValue).then(|| cx.new_variable(function.def.ty, &beside));
    let mut exits = Exits { exit: cx.fresh(NO_ID), guards: vec![NO_ID; function.blocks.len()], flag: None };
    for (block, at) in function.blocks.iter_mut().zip(0..).filter(|(block, _)| returns(block)) {
        let Some(last) = block.insts.pop() else { continue };
        block.insts.extend(result.iter().map(|result| statement(Op::Store, &[result.id, last.arg(0)], &last)));
        let construct = structure.nesting.parent_breakable[at];
        if construct != NO_BLOCK {
            let (flag, set) = (exits.flag(cx, &beside), cx.boolean(true));
            block.insts.push(statement(Op::Store, &[flag, set], &last));
        }
        block.insts.push(statement(Op::Branch, &[exits.way_out(cx, construct)], &last));
    }
    // Inner constructs come later, and ask for the guards of those around them.
    let mut guards = Vec::new();
    for header in (0..function.blocks.len() as u32).rev() {
        if exits.guards[header as usize] != NO_ID {
            guards.push(guard(cx, function, &structure, header, &mut exits, &beside));
        }
    }
    function.blocks.append(&mut guards);
    wrap(cx, function, &exits, result, &beside);
    flow::normalise(cx, function);
    if exits.flag.is_some() {
        repair::dominance(cx, function);
    }
    true
}

struct Exits {
    /// The label of the one block that returns.
    exit: Id,
    /// For each loop or switch that is returned from, its new merge block, which tests the flag.
    guards: Vec<Id>,
    flag: Option<Inst>,
}

impl Exits {
    fn flag(&mut self, cx: &mut Context, beside: &Inst) -> Id {
        let make = || {
            let clear = cx.boolean(false);
            let mut flag = cx.new_variable(cx.type_of(clear), beside);
            flag.args.push(clear);
            flag
        };
        self.flag.get_or_insert_with(make).id
    }

    /// Where to break to, to go on returning from inside `construct`.
    fn way_out(&mut self, cx: &mut Context, construct: u32) -> Id {
        let Some(guard) = self.guards.get_mut(construct as usize) else { return self.exit };
        if *guard == NO_ID {
            *guard = cx.fresh(NO_ID);
        }
        *guard
    }
}

/// Makes the block that takes over as the merge block of `header`.
fn guard(
    cx: &mut Context,
    function: &mut Function,
    structure: &Structure,
    header: u32,
    exits: &mut Exits,
    beside: &Inst,
) -> Block {
    let (label, merge) = (exits.guards[header as usize], structure.nesting.merge[header as usize]);
    let merge_label = function.blocks[merge as usize].label;
    let block = &mut function.blocks[header as usize];
    let end = block.body_end();
    block.insts[end].args[0] = label;
    // If the old merge block heads a loop, its back edge stays.
    for &source in structure.cfg.predecessors.of(merge).iter().filter(|&&source| source < merge) {
        flow::retarget(&mut function.blocks[source as usize], merge_label, label);
    }
    let mut insts = Vec::new();
    for phi in flow::phis_mut(&mut function.blocks[merge as usize]) {
        let moved = cx.new_inst(Op::Phi, phi.ty, &phi.args, phi);
        phi.args.extend([moved.id, label]);
        insts.push(moved);
    }
    let (flag, clear) = (exits.flag(cx, beside), cx.boolean(false));
    let returned = cx.new_inst(Op::Load, cx.type_of(clear), &[flag], beside);
    let way_out = exits.way_out(cx, structure.nesting.parent_breakable[header as usize]);
    let branch = statement(Op::BranchConditional, &[returned.id, way_out, merge_label], beside);
    insts.extend([returned, branch]);
    Block::new(label, insts)
}

/// Adds the entry block that opens the switch, and the exit block that follows it.
fn wrap(cx: &mut Context, function: &mut Function, exits: &Exits, result: Option<Inst>, beside: &Inst) {
    let load = result.as_ref().map(|result| cx.new_inst(Op::Load, function.def.ty, &[result.id], beside));
    let value: Words = load.iter().map(|load| load.id).collect();
    function
        .blocks
        .push(Block::new(exits.exit, load.into_iter().chain([statement(beside.op, &value, beside)]).collect()));
    let (label, body) = (cx.fresh(NO_ID), &mut function.blocks[0]);
    let mut entry = flow::breakable_header(cx, label, body.label, exits.exit, beside);
    let variables = body.insts.iter().take_while(|inst| inst.is_variable()).count();
    entry.insts.splice(0..0, body.insts.drain(..variables).chain(result).chain(exits.flag.clone()));
    function.blocks.insert(0, entry);
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn a_return_in_a_loop_sets_a_flag_and_values_still_reach_their_uses() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpBranch %head
            %head = OpLabel  OpLoopMerge %done %next None  OpBranch %body
            %body = OpLabel  OpSelectionMerge %stay None  OpBranchConditional %c %leave %stay
            %leave = OpLabel  OpReturn
            %stay = OpLabel  %late = OpIAdd %int %i %i1  OpBranch %next
            %next = OpLabel  OpBranchConditional %c %head %done
            %done = OpLabel  OpStore %out_i %late  OpReturn";
        Shader::with_body(body).check(
            "merge-return ssa-rewrite eliminate-dead-code-aggressive",
            expect![[r#"
            %_block = OpLabel
            OpSelectionMerge %_block_2 None
            OpSwitch %uint_0 %_entry
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            OpBranch %_head
            %_head = OpLabel
            %_1 = OpPhi %int %undef_int %_entry %_late %_next
            OpLoopMerge %_block_1 %_next None
            OpBranch %_body
            %_body = OpLabel
            OpSelectionMerge %_stay None
            OpBranchConditional %_c %_leave %_stay
            %_leave = OpLabel
            OpBranch %_block_1
            %_stay = OpLabel
            %_late = OpIAdd %int %_i %int_1
            OpBranch %_next
            %_next = OpLabel
            OpBranchConditional %_c %_head %_block_1
            %_block_1 = OpLabel
            %_2 = OpPhi %int %_1 %_leave %_late %_next
            %_3 = OpPhi %bool %true %_leave %false %_next
            OpBranchConditional %_3 %_block_2 %_done
            %_done = OpLabel
            OpStore %out_i %_2
            OpBranch %_block_2
            %_block_2 = OpLabel
            OpReturn
        "#]],
        );
    }
}
