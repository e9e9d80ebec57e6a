//! Branch targets, dominance, phis and the rules of structured control flow.

use rustc_hash::FxHashMap;
use spirv::{Capability, Op};

use super::{Rule, Verifier};
use crate::cfg::{Cfg, Dominators, Edges, NO_BLOCK, Nesting};
use crate::{Function, Id, Inst, NO_ID, grammar};

impl Verifier<'_> {
    pub(super) fn check_control_flow(&mut self, function: &Function) {
        let cfg = Cfg::new(function, Edges::Branches);
        let before = self.findings.len();
        self.check_targets(function, &cfg);
        if self.findings.len() > before {
            return;
        }
        self.check_dominance(function, &cfg);
        let is_shader = grammar::implied_capabilities(&self.module.capabilities).contains(&Capability::Shader);
        if is_shader || !self.module.symbols.is_empty() {
            self.check_structure(function, &cfg);
        }
    }

    fn check_targets(&mut self, function: &Function, cfg: &Cfg) {
        for block in &function.blocks {
            let mut check = |inst: &Inst, label| match cfg.block(label) {
                None => self.report_id(Rule::ControlFlow, inst.position, label, "is not a block of this function"),
                Some(0) => {
                    self.report_id(Rule::ControlFlow, inst.position, label, "is the entry: nothing may branch to it")
                }
                Some(_) => {}
            };
            block.merge().into_iter().for_each(|merge| merge.for_each_id(|label| check(merge, label)));
            block.insts.last().into_iter().for_each(|last| last.targets().for_each(|label| check(last, label)));
        }
    }

    fn check_dominance(&mut self, function: &Function, cfg: &Cfg) {
        let dominators = Dominators::new(cfg);
        let mut places: FxHashMap<Id, (u32, usize)> = FxHashMap::default();
        for (block, at) in function.blocks.iter().zip(0..) {
            let results = block.insts.iter().enumerate().filter(|(_, inst)| inst.id != NO_ID);
            places.extend(results.map(|(index, inst)| (inst.id, (at, index))));
        }
        let reaches = |id: Id, block: u32, index: usize| match places.get(&id) {
            Some(&(home, place)) if home == block => place < index,
            Some(&(home, _)) => !cfg.is_reachable(block) || dominators.dominates(home, block),
            None => true,
        };
        for (block, at) in function.blocks.iter().zip(0..) {
            if (at..NO_BLOCK).contains(&dominators.parent[at as usize]) {
                self.report_id(Rule::Dominance, block.position, block.label, "comes before a block that dominates it");
            }
            for (index, inst) in block.insts.iter().enumerate() {
                let mut check = |id, block, index| {
                    if !reaches(id, block, index) {
                        self.report_id(Rule::Dominance, inst.position, id, "is not defined on every path to this use");
                    }
                };
                if inst.op == Op::Phi {
                    let incoming = inst.args.chunks_exact(2).filter_map(|pair| Some((pair[0], cfg.block(pair[1])?)));
                    incoming.for_each(|(value, from)| check(value, from, usize::MAX));
                    self.check_phi_parents(inst, at, cfg);
                } else if inst.op != Op::ExtInstWithForwardRefsKHR {
                    inst.for_each_id(|id| check(id, at, index));
                }
            }
        }
    }

    fn check_phi_parents(&mut self, phi: &Inst, block: u32, cfg: &Cfg) {
        let mut parents: Vec<_> = phi.args.chunks_exact(2).map(|pair| cfg.block(pair[1]).unwrap_or(NO_BLOCK)).collect();
        parents.sort_unstable();
        if parents != cfg.predecessors.of(block) {
            self.report_inst(Rule::ControlFlow, phi, "must have one value for each block that branches here");
        }
    }

    fn check_structure(&mut self, function: &Function, branches: &Cfg) {
        let cfg = Cfg::new(function, Edges::Structural);
        let dominators = Dominators::new(&cfg);
        let nesting = Nesting::new(function, &cfg, &dominators);
        let before = self.findings.len();
        let mut is_exit = vec![false; function.blocks.len()];
        for &at in &cfg.order {
            let Some(merge) = function.blocks[at as usize].merge() else { continue };
            let (merge_block, continue_target) = (nesting.merge[at as usize], nesting.continue_target[at as usize]);
            let is_back_edge = |&&from: &&u32| dominators.dominates(at, from);
            let complaint = if std::mem::replace(&mut is_exit[merge_block as usize], true) {
                "is already the merge block of another construct"
            } else if merge_block == at || merge_block == continue_target {
                "cannot be both the merge block and a part of its construct"
            } else if !dominators.dominates(at, merge_block) {
                "can be reached without passing its header"
            } else if nesting.is_loop(at) && branches.predecessors.of(at).iter().filter(is_back_edge).count() > 1 {
                "ends a loop that has more than one back edge"
            } else {
                continue;
            };
            self.report_id(Rule::ControlFlow, merge.position, merge.arg(0), complaint);
        }
        if self.findings.len() > before {
            return;
        }
        nesting.continue_target.iter().filter(|&&at| at != NO_BLOCK).for_each(|&at| is_exit[at as usize] = true);
        for &at in &cfg.order {
            let block = &function.blocks[at as usize];
            let Some(last) = block.insts.last() else { continue };
            let targets = branches.successors.of(at);
            let is_plain = |&to: &u32| !is_exit[to as usize] && branches.predecessors.of(to).len() == 1;
            let has_merge = block.merge().is_some_and(|merge| merge.op == Op::SelectionMerge);
            if !has_merge && (last.op == Op::Switch || (targets.len() > 1 && targets.iter().all(is_plain))) {
                self.report_inst(
                    Rule::ControlFlow,
                    last,
                    "starts a selection, and needs an OpSelectionMerge before it",
                );
            }
            for &to in targets {
                if let Some(complaint) = objection_to_edge(at, to, &nesting, &dominators) {
                    self.report_id(Rule::ControlFlow, last.position, function.blocks[to as usize].label, complaint);
                }
            }
        }
    }
}

fn objection_to_edge(from: u32, to: u32, nesting: &Nesting, dominators: &Dominators) -> Option<&'static str> {
    let in_loop = nesting.innermost_loop(from);
    if dominators.dominates(to, from) {
        let is_latch = nesting.is_loop(to) && dominators.dominates(nesting.continue_target[to as usize], from);
        return (!is_latch).then_some("can be branched back to only as a loop header, from its continue construct");
    }
    if let Some(&latch) = nesting.continue_target.get(in_loop as usize)
        && dominators.dominates(latch, from)
        && !dominators.dominates(latch, to)
        && nesting.merge[in_loop as usize] != to
    {
        return Some("is outside this continue construct, and is neither the loop's header nor its merge block");
    }
    let (construct, breakable) = (nesting.innermost(from), nesting.parent_breakable[from as usize]);
    let ends = |header: u32| nesting.merge.get(header as usize) == Some(&to);
    let continues = nesting.continue_target.get(in_loop as usize) == Some(&to);
    let is_case = breakable != NO_BLOCK && breakable != in_loop && dominators.parent[to as usize] == breakable;
    let stays = nesting.parent[to as usize] == construct;
    let is_allowed = stays || ends(construct) || ends(breakable) || ends(in_loop) || continues || is_case;
    (!is_allowed).then_some("is outside this construct, and is not its merge block, a break or a continue")
}
