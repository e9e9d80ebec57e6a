//! Replaces an innermost loop of fixed length with a copy of its body for each trip.
//!
//! Breaks or continues in the body need something to leave, and get a switch of one case: around
//! all the copies, or around each. A loop with both stays a loop.

use ir::{Block, Function, Id, Inst, NO_ID, Op, Words};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::LoopControl;

use crate::context::{Context, Outcome, mark, rewrite};
use crate::flow::{self, Structure, incoming};
use crate::id_map::IdMap;
use crate::loops::{Loop, Trips, innermost_loops};
use crate::memory::is_chain;
use crate::repair;

/// The most trips that are unrolled on request, and unasked.
const MOST_REQUESTED_TRIPS: u32 = 1024;
const MOST_TRIPS: u32 = 16;
/// How many instructions one run of the pass may add.
const GROWTH_BUDGET: usize = 100_000;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut budget = GROWTH_BUDGET;
    let mut ids = IdMap::default();
    cx.each_function(functions, |cx, function| {
        if !function.blocks.iter().any(|block| block.loop_merge().is_some()) {
            return false;
        }
        let structure = cx.graphs.structure(function);
        let loops = innermost_loops(function, &structure);
        let mut plans: Vec<Plan> =
            loops.filter_map(|found| plan(cx, function, &structure, found, &mut budget)).collect();
        if plans.is_empty() {
            return false;
        }
        find_escaping_values(function, &mut plans);
        // With several exits, what escapes goes through a phi.
        plans.retain(|plan| !plan.has_breaks || plan.escaping.iter().all(|&value| cx.is_data(cx.type_of(value))));
        for plan in &plans {
            let copies = unroll(cx, function, plan, &mut ids);
            // The first copy has the header's label. The loop's other blocks are now unreachable.
            let mut copies = copies.into_iter();
            copies.next().into_iter().for_each(|first| function.blocks[plan.shape.header as usize] = first);
            function.blocks.extend(copies);
        }
        cx.commit(function);
        flow::normalise(cx, function);
        repair::sampled_images(cx, function);
        !plans.is_empty()
    })
}

struct Plan {
    shape: Loop,
    trips: Trips,
    has_breaks: bool,
    has_continues: bool,
    /// The loop's values that are used after it.
    escaping: Vec<Id>,
}

fn plan(cx: &mut Context, function: &Function, structure: &Structure, shape: Loop, budget: &mut usize) -> Option<Plan> {
    let control = LoopControl::from_bits_retain(function.blocks[shape.header as usize].loop_merge()?.arg(2));
    let is_requested = control.contains(LoopControl::UNROLL);
    if control.contains(LoopControl::DONT_UNROLL) {
        return None;
    }
    let trips = shape.trips(cx, function, structure, if is_requested { MOST_REQUESTED_TRIPS } else { MOST_TRIPS })?;
    let Structure { cfg, nesting, .. } = structure;
    let others = |target| cfg.predecessors.of(target).iter().copied().filter(|&source| Some(source) != trips.test);
    let breaks: Vec<u32> = others(shape.merge).collect();
    let ends_body = |&source: &u32| {
        let is_outermost = nesting.innermost(source) == shape.header;
        is_outermost && cfg.successors.of(source).iter().all(|&to| to == shape.continue_target || to == shape.merge)
    };
    let is_continue = |source: &u32| shape.continue_target != shape.header && !ends_body(source);
    let continues: Vec<u32> = others(shape.continue_target).filter(is_continue).collect();
    // From inside a switch, a loop can be left and another switch cannot.
    let can_leave = |&source: &u32| {
        let is_switch = function.blocks[source as usize].insts.last().is_some_and(|last| last.op == Op::Switch);
        !is_switch && (source == shape.header || nesting.parent_breakable[source as usize] == shape.header)
    };
    if (!breaks.is_empty() && !continues.is_empty()) || !breaks.iter().chain(&continues).all(can_leave) {
        return None;
    }
    let blocks = shape.blocks(function);
    let size: usize = blocks.iter().map(|block| 1 + block.insts.len()).sum();
    let pays = || trips.repeats == 0 || trips.repeats as usize * lasting_size(cx, blocks, &trips) <= size;
    *budget = budget.checked_sub(size * trips.repeats as usize).filter(|_| is_requested || pays())?;
    Some(Plan {
        shape,
        trips,
        has_breaks: !breaks.is_empty(),
        has_continues: !continues.is_empty(),
        escaping: Vec::new(),
    })
}

/// How much of one copy would be left once its counters are constants.
fn lasting_size(cx: &Context, blocks: &[Block], trips: &Trips) -> usize {
    let mut folds: FxHashSet<Id> = trips.counters.iter().copied().collect();
    let mut size = 0;
    for (index, block) in blocks.iter().enumerate() {
        size += if block.merge().is_some_and(|merge| merge.op == Op::SelectionMerge) { 6 } else { 0 };
        for inst in &block.insts[if index == 0 { block.phi_count() } else { 0 }..block.body_end()] {
            let is_known = |id: &Id| folds.contains(id) || cx.is_constant(*id);
            let mut will_fold = true;
            match inst.op {
                // A local array whose indices become constant is split and promoted.
                _ if is_chain(inst) => {
                    will_fold = cx.storage_class(inst.id) == Some(spirv::StorageClass::Function)
                        && inst.args_from(1).iter().all(is_known);
                }
                Op::Load | Op::Store => will_fold = folds.contains(&inst.arg(0)),
                _ => inst.for_each_id(|id| will_fold &= is_known(&id) || id == cx.glsl),
            }
            size += usize::from(!will_fold);
            folds.extend((will_fold && inst.op != Op::Load).then_some(inst.id));
        }
    }
    size
}

fn find_escaping_values(function: &Function, plans: &mut [Plan]) {
    let mut homes: FxHashMap<Id, usize> = FxHashMap::default();
    for (number, plan) in plans.iter().enumerate() {
        let insts = plan.shape.blocks(function).iter().flat_map(|block| &block.insts);
        homes.extend(insts.filter(|inst| inst.id != NO_ID).map(|inst| (inst.id, number)));
    }
    for (block, at) in function.blocks.iter().zip(0..) {
        for inst in &block.insts {
            inst.for_each_id(|id| {
                let Some(plan) = homes.get(&id).map(|&number| &mut plans[number]) else { return };
                let is_inside = (plan.shape.header..plan.shape.merge).contains(&at)
                    || (at == plan.shape.merge && inst.op == Op::Phi);
                if !is_inside {
                    plan.escaping.push(id);
                    homes.remove(&id);
                }
            });
        }
    }
}

/// Makes the copies, and gives the merge block's phis their edges from them.
fn unroll(cx: &mut Context, function: &mut Function, plan: &Plan, ids: &mut IdMap<Id>) -> Vec<Block> {
    let Plan { shape, trips, .. } = plan;
    let label_of = |block: u32| function.blocks[block as usize].label;
    let (blocks, merge) = (shape.blocks(function), &function.blocks[shape.merge as usize]);
    let (header, beside) = (&blocks[0], &blocks[0].insts[blocks[0].body_end()]);
    let (phis, merge_phis) = (&header.insts[..header.phi_count()], &merge.insts[..merge.phi_count()]);
    let mut exit_phis: Vec<Inst> = merge_phis.iter().map(|phi| Inst { args: Words::new(), ..phi.clone() }).collect();
    exit_phis.extend(plan.escaping.iter().map(|&value| cx.new_inst(Op::Phi, cx.type_of(value), &[], beside)));

    let mut copies = Vec::new();
    let mut start = header.label;
    let open_switch = |cx: &mut Context, start: &mut Id, merge: Id, copies: &mut Vec<Block>| {
        let label = std::mem::replace(start, cx.fresh(NO_ID));
        copies.push(flow::breakable_header(cx, label, *start, merge, beside));
    };
    if plan.has_breaks {
        open_switch(cx, &mut start, merge.label, &mut copies);
    }
    let mut values: Vec<Id> = phis.iter().map(|phi| incoming(phi, label_of(shape.entry)).unwrap_or(NO_ID)).collect();
    for trip in 0..=trips.repeats {
        let is_last = trip == trips.repeats;
        for block in blocks {
            ids.set(block.label, cx.fresh(NO_ID));
            block
                .insts
                .iter()
                .filter(|inst| inst.id != NO_ID)
                .for_each(|inst| ids.set(inst.id, cx.fresh_like(inst.id)));
        }
        // The last trip may end at its test, before any continue.
        if plan.has_continues && (!is_last || trips.test.is_some_and(|test| test >= shape.continue_target)) {
            open_switch(cx, &mut start, ids.map(label_of(shape.continue_target)), &mut copies);
        }
        ids.set(header.label, start);
        start = if is_last { merge.label } else { cx.fresh(NO_ID) };
        for (block, at) in blocks.iter().zip(shape.header..) {
            let mut copy = copy_block(block, ids);
            if at == shape.header {
                flow::remove_merge(&mut copy);
                copy.insts.iter_mut().zip(&values).for_each(|(phi, &value)| rewrite(phi, Op::CopyObject, &[value]));
            }
            if trips.test == Some(at) {
                let stay = copy.targets().find(|&target| target != merge.label).filter(|_| !is_last);
                flow::branch_to(&mut copy, stay.unwrap_or(merge.label));
            }
            if copy.targets().any(|target| target == merge.label) {
                let outgoing = merge_phis
                    .iter()
                    .map(|phi| incoming(phi, block.label).unwrap_or(NO_ID))
                    .chain(plan.escaping.iter().copied());
                exit_phis
                    .iter_mut()
                    .zip(outgoing)
                    .for_each(|(phi, value)| phi.args.extend([ids.map(value), copy.label]));
            }
            flow::retarget(&mut copy, ids.map(header.label), start);
            copies.push(copy);
        }
        values = phis.iter().map(|phi| ids.map(incoming(phi, label_of(shape.latch)).unwrap_or(NO_ID))).collect();
    }
    for block in blocks {
        block.insts.iter().map(|inst| inst.id).chain([block.label]).for_each(|id| ids.set(id, NO_ID));
    }
    for (&value, phi) in plan.escaping.iter().zip(&exit_phis[merge_phis.len()..]) {
        if cx.marks(value) & !mark::RELAXED == mark::NON_UNIFORM {
            cx.copy_decorations(value, phi.id);
        }
        cx.replace(value, phi.id);
    }
    let old_phis = ..merge_phis.len();
    function.blocks[shape.merge as usize].insts.splice(old_phis, exit_phis);
    copies
}

fn copy_block(block: &Block, ids: &IdMap<Id>) -> Block {
    let mut copy = Block { label: ids.map(block.label), ..block.clone() };
    for inst in &mut copy.insts {
        inst.id = ids.map(inst.id);
        inst.for_each_id_mut(|id| *id = ids.map(*id));
    }
    copy
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{Shader, squaring_loop};

    #[test]
    fn a_short_loop_unrolls_unasked() {
        let body = &squaring_loop("%i2", "None", "OpBranch %next");
        Shader::with_body(body).check(
            "loop-unroll simplify-instructions eliminate-dead-code-aggressive merge-blocks",
            expect![[r#"
                %_entry = OpLabel
                %_x = OpLoad %int %in_i
                %_1 = OpIMul %int %_x %_x
                %_2 = OpIMul %int %_1 %_1
                OpStore %out_i %_2
                OpReturn
            "#]],
        );
    }

    #[test]
    fn breaks_get_a_switch_to_leave() {
        let end_of_body = "%big = OpSLessThan %bool %i3 %sum1  OpBranchConditional %big %done %next";
        let body = &squaring_loop("%i2", "Unroll", end_of_body);
        Shader::with_body(body).check(
            "loop-unroll simplify-instructions eliminate-dead-code-aggressive merge-blocks",
            expect![[r#"
                %_entry = OpLabel
                %_x = OpLoad %int %in_i
                OpSelectionMerge %_done None
                OpSwitch %uint_0 %_block
                %_block = OpLabel
                %_1 = OpIMul %int %_x %_x
                %_2 = OpSLessThan %bool %int_3 %_1
                OpBranchConditional %_2 %_done %_block_1
                %_block_1 = OpLabel
                %_3 = OpIMul %int %_1 %_1
                %_4 = OpSLessThan %bool %int_3 %_3
                OpBranchConditional %_4 %_done %_block_2
                %_block_2 = OpLabel
                OpBranch %_done
                %_done = OpLabel
                %_5 = OpPhi %int %_x %_block %_1 %_block_1 %_3 %_block_2
                OpStore %out_i %_5
                OpReturn
            "#]],
        );
    }

    #[test]
    fn a_request_to_loop_is_kept() {
        let body = &squaring_loop("%i2", "DontUnroll", "OpBranch %next");
        Shader::with_body(body).check_unchanged("loop-unroll");
    }

    #[test]
    fn a_loop_of_unknown_length_stays() {
        let body = &squaring_loop("%x", "Unroll", "OpBranch %next");
        Shader::with_body(body).check_unchanged("loop-unroll");
    }
}
