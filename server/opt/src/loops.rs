//! Finds loops, and counts their trips by running their counters at compile time.

use ir::cfg::NO_BLOCK;
use ir::{Block, Function, Id, Inst, Op};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::flow::{Structure, incoming};
use crate::fold::fold;

/// How many operations deep a counter's step or a loop's test may be.
const DEEPEST_EXPRESSION: usize = 6;

/// A loop with one way in. Its blocks are those from `header` up to `merge`.
pub(crate) struct Loop {
    /// The block that enters it.
    pub entry: u32,
    pub header: u32,
    pub continue_target: u32,
    /// The block with the back edge.
    pub latch: u32,
    pub merge: u32,
}

pub(crate) struct Trips {
    /// How often the back edge is taken, unless a break comes first.
    pub repeats: u32,
    /// The block whose branch ends the loop then. A loop whose back edge is unreachable has none.
    pub test: Option<u32>,
    /// The header's phis that are constant on each trip.
    pub counters: Vec<Id>,
}

/// The loops that contain no other.
pub(crate) fn innermost_loops(function: &Function, structure: &Structure) -> impl Iterator<Item = Loop> {
    let Structure { cfg, nesting, .. } = structure;
    (0..function.blocks.len() as u32).filter(|&at| nesting.is_loop(at)).filter_map(|header| {
        let &[entry, latch] = cfg.predecessors.of(header) else { return None };
        let (merge, continue_target) = (nesting.merge[header as usize], nesting.continue_target[header as usize]);
        let is_one_run = entry < header && (header..merge).contains(&latch) && !nesting.is_loop(merge);
        let is_innermost = is_one_run && (header..merge).all(|block| nesting.innermost_loop(block) == header);
        is_innermost.then_some(Loop { entry, header, continue_target, latch, merge })
    })
}

impl Loop {
    pub fn blocks<'a>(&self, function: &'a Function) -> &'a [Block] {
        &function.blocks[self.header as usize..self.merge as usize]
    }

    /// `None` if the number of trips isn't fixed, or is above `limit`.
    pub fn trips(&self, cx: &mut Context, function: &Function, structure: &Structure, limit: u32) -> Option<Trips> {
        if !structure.cfg.is_reachable(self.latch) {
            return Some(Trips { repeats: 0, test: None, counters: Vec::new() });
        }
        self.tests(function, structure).find_map(|test| self.count(cx, function, test, limit))
    }

    /// The blocks that can leave the loop and that every trip runs.
    fn tests(&self, function: &Function, structure: &Structure) -> impl Iterator<Item = u32> {
        let Structure { cfg, nesting, .. } = structure;
        let first_continue = cfg.predecessors.of(self.continue_target).first().copied().unwrap_or(NO_BLOCK);
        let is_test = move |&at: &u32| {
            let block = &function.blocks[at as usize];
            let is_outermost =
                at == self.header || (nesting.parent[at as usize] == self.header && block.merge().is_none());
            let forks = cfg.successors.of(at).len() == 2
                && block.insts.last().is_some_and(|last| last.op == Op::BranchConditional);
            is_outermost && forks && (at <= first_continue || at == self.latch)
        };
        // Each try costs a pass over the loop.
        cfg.predecessors.of(self.merge).iter().copied().filter(is_test).take(4)
    }

    fn count(&self, cx: &mut Context, function: &Function, test: u32, limit: u32) -> Option<Trips> {
        let label = |block: u32| function.blocks[block as usize].label;
        let header = &function.blocks[self.header as usize];
        let branch = function.blocks[test as usize].insts.last()?;
        let exits_on = u64::from(branch.arg(1) == label(self.merge));
        let phis = &header.insts[..header.phi_count()];
        let start =
            |phi: &Inst| Some((phi.id, incoming(phi, label(self.entry)).filter(|&value| cx.is_constant(value))?));
        let mut known: FxHashMap<Id, Id> = phis.iter().filter_map(start).collect();
        let code = self.blocks(function).iter().flat_map(|block| &block.insts);
        let code: FxHashMap<Id, &Inst> = code.filter(|inst| inst.op != Op::Phi).map(|inst| (inst.id, inst)).collect();
        for repeats in 0..=limit {
            let condition = evaluate(cx, branch.arg(0), &code, &mut known, 0)?;
            if cx.scalar(condition)? == exits_on {
                let counters = phis.iter().map(|phi| phi.id).filter(|id| known.contains_key(id)).collect();
                return Some(Trips { repeats, test: Some(test), counters });
            }
            let step = |phi: &Inst| {
                known.contains_key(&phi.id).then_some(())?;
                Some((phi.id, evaluate(cx, incoming(phi, label(self.latch))?, &code, &mut known, 0)?))
            };
            known = phis.iter().filter_map(step).collect();
        }
        None
    }
}

/// The constant that `id` is on a trip where the values in `known` are.
fn evaluate(
    cx: &mut Context,
    id: Id,
    code: &FxHashMap<Id, &Inst>,
    known: &mut FxHashMap<Id, Id>,
    depth: usize,
) -> Option<Id> {
    if let Some(constant) = known.get(&id).copied().or_else(|| cx.is_constant(id).then_some(id)) {
        return Some(constant);
    }
    let mut inst = Inst::clone(code.get(&id).filter(|_| depth < DEEPEST_EXPRESSION)?);
    let mut is_known = true;
    inst.for_each_id_mut(|operand| {
        if is_known && *operand != cx.glsl {
            let constant = evaluate(cx, *operand, code, known, depth + 1);
            is_known = constant.is_some();
            *operand = constant.unwrap_or(*operand);
        }
    });
    let constant = is_known.then(|| fold(cx, &inst))??;
    known.insert(id, constant);
    Some(constant)
}
