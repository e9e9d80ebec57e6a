//! Replaces calls with copies of the callee.
//!
//! Copying runs from each function that stays down through its callees, so every instruction is
//! copied once, straight to its final place, however deep the calls go.

use ir::{Block, Function, Id, Inst, NO_ID, Op, Words};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::FunctionControl;

use super::merge_return::{is_return, merge_returns};
use crate::context::{Context, Outcome, statement};
use crate::flow;
use crate::id_map::IdMap;
use crate::usage::root_functions;
use crate::{Cancelled, repair};

/// Inlining may add this many instructions, and `GROWTH_FACTOR` times the module's own.
const GROWTH_ALLOWANCE: usize = 200_000;
const GROWTH_FACTOR: usize = 4;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let index: FxHashMap<Id, usize> = functions.iter().map(Function::id).zip(0..).collect();
    let callees = |function: &Function| calls(function).filter_map(|call| index.get(&call.arg(0)).copied()).collect();
    let callees: Vec<Vec<usize>> = functions.iter().map(callees).collect();
    let plan = plan(cx, functions, &callees)?;
    if !plan.iter().any(|callee| callee.is_inlined) {
        return Ok(false);
    }
    let mut pending: Vec<usize> =
        root_functions(cx.module, functions).filter_map(|id| index.get(&id).copied()).collect();
    let mut copier = Copier { index: &index, plan: &plan, ids: cx.id_map(), ends_as: cx.id_map() };
    let mut bodies: Vec<Option<Vec<Block>>> = vec![None; functions.len()];
    let mut visited = FxHashSet::default();
    while let Some(root) = pending.pop() {
        if visited.insert(root) && !callees[root].is_empty() {
            let blocks = copier.expand(cx, functions, root)?;
            let left = blocks.iter().flat_map(|block| &block.insts).filter(|inst| inst.op == Op::FunctionCall);
            pending.extend(left.filter_map(|call| index.get(&call.arg(0))));
            bodies[root] = Some(blocks);
        }
    }
    for (function, body) in functions.iter_mut().zip(bodies) {
        if let Some(blocks) = body {
            function.blocks = blocks;
            flow::normalise(cx, function);
            repair::sampled_images(cx, function);
        }
    }
    Ok(true)
}

fn calls(function: &Function) -> impl Iterator<Item = &Inst> {
    function.body().filter(|inst| inst.op == Op::FunctionCall)
}

#[derive(Clone, Default)]
struct Plan {
    is_inlined: bool,
    /// With its own callees inlined.
    size: usize,
    /// Whether it has a path that never returns, which a continue construct must not.
    may_not_return: bool,
    /// Which of its blocks are in a continue construct, if any callee cares.
    in_continue: Vec<bool>,
}

/// Decides, callees first, which functions to inline, and readies them and their callers.
fn plan(cx: &mut Context, functions: &mut [Function], callees: &[Vec<usize>]) -> Result<Vec<Plan>, Cancelled> {
    let mut callers = vec![Vec::new(); functions.len()];
    for (caller, called) in callees.iter().enumerate() {
        called.iter().for_each(|&callee| callers[callee].push(caller));
    }
    let mut waiting: Vec<usize> = callees.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..functions.len()).filter(|&at| waiting[at] == 0).collect();
    let mut budget = GROWTH_ALLOWANCE + GROWTH_FACTOR * functions.iter().map(Function::size).sum::<usize>();
    let mut plans = vec![Plan::default(); functions.len()];
    // A recursive function never becomes ready, and so is never inlined.
    let mut next = 0;
    while let Some(&at) = ready.get(next) {
        cx.poll()?;
        next += 1;
        let function = &mut functions[at];
        let inlined = || callees[at].iter().map(|&callee| &plans[callee]).filter(|callee| callee.is_inlined);
        let size = function.size() + inlined().map(|callee| callee.size).sum::<usize>();
        let growth = size.saturating_mul(callers[at].len().saturating_sub(1));
        let is_wanted = function.def.arg(0) & FunctionControl::DONT_INLINE.bits() == 0;
        let is_inlined = is_wanted && !function.is_import() && !callers[at].is_empty() && growth <= budget;
        if is_inlined {
            budget -= growth;
            merge_returns(cx, function);
        }
        let is_dead_end =
            |block: &Block| block.targets().next().is_none() && !block.insts.last().is_some_and(is_return);
        let never_returns = !function.blocks.last().and_then(|block| block.insts.last()).is_some_and(is_return);
        let may_not_return =
            never_returns || function.blocks.iter().any(is_dead_end) || inlined().any(|callee| callee.may_not_return);
        plans[at] = Plan { is_inlined, size, may_not_return, in_continue: Vec::new() };
        for &caller in &callers[at] {
            waiting[caller] -= 1;
            ready.extend((waiting[caller] == 0).then_some(caller));
        }
    }
    for (at, function) in functions.iter_mut().enumerate() {
        if callees[at].iter().any(|&callee| plans[callee].is_inlined) {
            move_calls_out_of_loop_headers(cx, function);
        }
        if callees[at].iter().any(|&callee| plans[callee].may_not_return) {
            plans[at].in_continue = cx.graphs.structure(function).nesting.in_continue.clone();
        }
    }
    Ok(plans)
}

/// Inlining splits the calling block, and a loop's merge instruction must stay where its phis are.
fn move_calls_out_of_loop_headers(cx: &mut Context, function: &mut Function) {
    let has_call =
        |block: &Block| block.loop_merge().is_some() && block.insts.iter().any(|inst| inst.op == Op::FunctionCall);
    let mut added = Vec::new();
    let mut ends_as = FxHashMap::default();
    for header in function.blocks.iter_mut().filter(|block| has_call(block)) {
        let mut body = header.insts.split_off(header.phi_count());
        let (Some(branch), Some(mut merge)) = (body.pop(), body.pop()) else { continue };
        let (body_label, end_label) = (cx.fresh(NO_ID), cx.fresh(NO_ID));
        if merge.arg(1) == header.label {
            merge.args[1] = end_label;
        }
        header.insts.extend([merge, statement(Op::Branch, &[body_label], &branch)]);
        body.push(statement(Op::Branch, &[end_label], &branch));
        added.extend([Block::new(body_label, body), Block::new(end_label, vec![branch])]);
        ends_as.insert(header.label, end_label);
    }
    if !added.is_empty() {
        for phi in function.blocks.iter_mut().flat_map(flow::phis_mut) {
            phi.args
                .iter_mut()
                .skip(1)
                .step_by(2)
                .for_each(|parent| *parent = ends_as.get(parent).copied().unwrap_or(*parent));
        }
        function.blocks.append(&mut added);
        flow::normalise(cx, function);
    }
}

/// A function being copied.
struct Frame {
    function: usize,
    block: usize,
    inst: usize,
    /// The call that it replaces, already renamed. The outermost frame has none.
    call: Option<Inst>,
    in_continue: bool,
}

struct Copier<'a> {
    index: &'a FxHashMap<Id, usize>,
    plan: &'a [Plan],
    /// The ids of the current copy of each function. Without recursion there is only one.
    ids: IdMap<Id>,
    /// For each copied block, the label of the block that holds its terminator.
    ends_as: IdMap<Id>,
}

/// The body being built. Its last block is open.
struct Body {
    blocks: Vec<Block>,
    variables: Vec<Inst>,
}

impl Body {
    fn push(&mut self, inst: Inst) {
        if let Some(block) = self.blocks.last_mut() {
            block.insts.push(inst);
        }
    }
}

impl Copier<'_> {
    /// The blocks of `root` with its calls inlined. Its own ids stay.
    fn expand(&mut self, cx: &mut Context, functions: &[Function], root: usize) -> Result<Vec<Block>, Cancelled> {
        let function = &functions[root];
        function
            .insts()
            .map(|inst| inst.id)
            .chain(function.blocks.iter().map(|block| block.label))
            .for_each(|id| self.ids.set(id, NO_ID));
        let entry = &function.blocks[0];
        let mut body = Body { blocks: vec![Block { insts: Vec::new(), ..*entry }], variables: Vec::new() };
        let mut stack = vec![Frame { function: root, block: 0, inst: 0, call: None, in_continue: false }];
        while let Some(frame) = stack.last_mut() {
            let function = &functions[frame.function];
            let block = &function.blocks[frame.block];
            let Some(original) = block.insts.get(frame.inst) else {
                self.ends_as.set(self.ids.map(block.label), body.blocks.last().map_or(NO_ID, |open| open.label));
                (frame.block, frame.inst) = (frame.block + 1, 0);
                match function.blocks.get(frame.block) {
                    Some(next) => body.blocks.push(Block {
                        label: self.ids.map(next.label),
                        position: next.position,
                        insts: Vec::with_capacity(next.insts.len()),
                    }),
                    None => stack
                        .pop()
                        .and_then(|frame| frame.call)
                        .into_iter()
                        .for_each(|call| resume(cx, &mut body, call)),
                }
                continue;
            };
            frame.inst += 1;
            let mut inst = Inst { id: self.ids.map(original.id), args: Words::from_slice(&original.args), ..*original };
            inst.for_each_id_mut(|id| *id = self.ids.map(*id));
            if inst.origin == 0 && frame.call.is_some() {
                inst.origin = function.def.origin;
            }
            if inst.is_variable() {
                // An initialiser must take effect at every call.
                if inst.op == Op::Variable && inst.args.len() > 1 && frame.call.is_some() {
                    body.push(statement(Op::Store, &[inst.id, inst.arg(1)], &inst));
                    inst.args.truncate(1);
                }
                body.variables.push(inst);
                continue;
            }
            let callee = self.index.get(&inst.arg(0)).copied().filter(|_| inst.op == Op::FunctionCall);
            let in_continue =
                frame.in_continue || self.plan[frame.function].in_continue.get(frame.block) == Some(&true);
            match callee
                .filter(|&callee| self.plan[callee].is_inlined && !(in_continue && self.plan[callee].may_not_return))
            {
                Some(callee) => {
                    cx.poll()?;
                    self.rename(cx, &functions[callee], inst.args_from(1));
                    stack.push(Frame { function: callee, block: 0, inst: 0, call: Some(inst), in_continue });
                }
                None => body.push(inst),
            }
        }
        for phi in body.blocks.iter_mut().flat_map(flow::phis_mut) {
            phi.args.iter_mut().skip(1).step_by(2).for_each(|parent| *parent = self.ends_as.map(*parent));
        }
        body.blocks[0].insts.splice(0..0, body.variables);
        Ok(body.blocks)
    }

    /// Chooses the ids for a new copy of `callee`.
    fn rename(&mut self, cx: &mut Context, callee: &Function, arguments: &[Id]) {
        callee.parameters.iter().zip(arguments).for_each(|(parameter, &argument)| self.ids.set(parameter.id, argument));
        for block in &callee.blocks {
            self.ids.set(block.label, cx.fresh(NO_ID));
            block
                .insts
                .iter()
                .filter(|inst| inst.id != NO_ID)
                .for_each(|inst| self.ids.set(inst.id, cx.fresh_like(inst.id)));
        }
    }
}

/// Reopens the callee's last block for the code after `call`, and gives the call its result.
fn resume(cx: &mut Context, body: &mut Body, call: Inst) {
    let returned = body.blocks.last_mut().and_then(|block| block.insts.pop_if(|last| is_return(last)));
    if returned.is_none() {
        body.blocks.push(Block::new(cx.fresh(NO_ID), Vec::new()));
    }
    if cx.global_op(call.ty) != Op::TypeVoid {
        let value = returned.map_or_else(|| cx.undef(call.ty), |last| last.arg(0));
        body.push(Inst { op: Op::CopyObject, args: Words::from_slice(&[value]), ..call });
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{Shader, lines};

    #[test]
    fn an_early_return_becomes_a_break() {
        let declarations = "
            %f = OpFunction %int None %fn_int  %x = OpFunctionParameter %int
            %start = OpLabel  %c = OpSLessThan %bool %x %i0  OpSelectionMerge %rest None
            OpBranchConditional %c %early %rest
            %early = OpLabel  OpReturnValue %i0
            %rest = OpLabel  OpReturnValue %x  OpFunctionEnd";
        let body = "
            %i = OpLoad %int %in_i  %r = OpFunctionCall %int %f %i  OpStore %out_i %r  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check(
            "inline eliminate-dead-functions ssa-rewrite merge-blocks",
            expect![[r#"
                %f_entry = OpLabel
                %_i = OpLoad %int %in_i
                OpSelectionMerge %_block None
                OpSwitch %uint_0 %f_block
                %f_block = OpLabel
                %f_1 = OpSLessThan %bool %_i %int_0
                OpSelectionMerge %f_block_2 None
                OpBranchConditional %f_1 %f_block_1 %f_block_2
                %f_block_1 = OpLabel
                OpBranch %_block
                %f_block_2 = OpLabel
                OpBranch %_block
                %_block = OpLabel
                %f_2 = OpPhi %int %int_0 %f_block_1 %_i %f_block_2
                %_r = OpCopyObject %int %f_2
                OpStore %out_i %_r
                OpReturn
            "#]],
        );
    }

    #[test]
    fn a_kill_stays_out_of_a_continue_construct() {
        let declarations = "%f = OpFunction %void None %fn_void  %start = OpLabel  OpKill  OpFunctionEnd";
        let body = "
            OpBranch %head
            %head = OpLabel  OpLoopMerge %done %next None  OpBranchConditional %true %next %done
            %next = OpLabel  %call = OpFunctionCall %void %f  OpBranch %head
            %done = OpLabel  OpReturn";
        let (module, _) = Shader { declarations, body, ..Shader::default() }.run("inline");
        assert_eq!(lines(&module, |line| line.contains("OpFunctionCall"), "").lines().count(), 1);
    }

    #[test]
    fn a_call_can_leave_a_loop_of_one_block() {
        let declarations = "
            %f = OpFunction %int None %fn_int  %x = OpFunctionParameter %int
            %start = OpLabel  %y = OpIAdd %int %x %i1  OpReturnValue %y  OpFunctionEnd";
        let body = "
            OpBranch %head
            %head = OpLabel  %n = OpPhi %int %i0 %entry %r %head  %r = OpFunctionCall %int %f %n
            %c = OpSLessThan %bool %r %i3
            OpLoopMerge %done %head None  OpBranchConditional %c %head %done
            %done = OpLabel  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check(
            "inline eliminate-dead-functions merge-blocks",
            expect![[r#"
                %_entry = OpLabel
                OpBranch %_head
                %_head = OpLabel
                %_n = OpPhi %int %int_0 %_entry %_r %_block
                %f_1 = OpIAdd %int %_n %int_1
                %_r = OpCopyObject %int %f_1
                %_c = OpSLessThan %bool %_r %int_3
                OpLoopMerge %_done %_block None
                OpBranch %_block
                %_block = OpLabel
                OpBranchConditional %_c %_head %_done
                %_done = OpLabel
                OpReturn
            "#]],
        );
    }

    #[test]
    fn calls_that_double_at_each_level_stop_at_the_budget() {
        let level = |n: u32| {
            let calls = format!("%a{n} = OpFunctionCall %void %g{0}  %b{n} = OpFunctionCall %void %g{0}", n + 1);
            let work = if n == 40 { "OpStore %out_i %i0" } else { &calls };
            format!("%g{n} = OpFunction %void None %fn_void  %start{n} = OpLabel  {work}  OpReturn  OpFunctionEnd\n")
        };
        let declarations: &str = &(0..=40).map(level).collect::<String>();
        let body = "%call = OpFunctionCall %void %g0  OpReturn";
        let (module, _) = Shader { declarations, body, ..Shader::default() }.run("inline");
        assert!(module.code_size() < 2 * super::GROWTH_ALLOWANCE);
    }
}
