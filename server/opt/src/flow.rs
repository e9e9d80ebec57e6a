//! The normal form of control flow, which every pass may assume and must leave behind.
//!
//! Blocks are in structured order: dominators first, and each loop in one run that its merge block
//! follows. The only unreachable blocks are the empty ones that a merge instruction must name.
//! No phi has a single edge.

use std::rc::Rc;

use ir::cfg::{Cfg, Dominators, Edges, NO_BLOCK, Nesting};
use ir::{Block, Function, Id, Inst, Op, Words};
use rustc_hash::FxHashMap;

use crate::context::{Context, rewrite, statement};

/// The graph of real branches, with the nesting of constructs.
pub(crate) struct Structure {
    pub cfg: Rc<Cfg>,
    pub nesting: Nesting,
    /// For a merge block or a continue target, the header that names it.
    pub header_of: Vec<u32>,
}

impl Structure {
    pub fn new(function: &Function, cfg: Rc<Cfg>) -> Self {
        let structural = cfg.with_edges(function, Edges::Structural);
        let nesting = Nesting::new(function, &structural, &Dominators::new(&structural));
        let mut header_of = vec![NO_BLOCK; function.blocks.len()];
        for named in [&nesting.continue_target, &nesting.merge] {
            for (&block, header) in named.iter().zip(0..).filter(|&(&block, _)| block != NO_BLOCK) {
                header_of[block as usize] = header;
            }
        }
        Structure { cfg, nesting, header_of }
    }

    /// Whether a merge instruction names `block`.
    pub fn is_named(&self, block: u32) -> bool {
        self.header_of[block as usize] != NO_BLOCK
    }

    /// The blocks that reach the merge of `header` early: from a nested construct, or on a condition.
    /// While there are any, the construct must stay.
    pub fn early_exits(&self, function: &Function, header: u32) -> impl Iterator<Item = u32> {
        let sources = self.cfg.predecessors.of(self.nesting.merge[header as usize]).iter().copied();
        let merge = self.nesting.merge[header as usize];
        sources.filter(move |&source| {
            let is_plain =
                self.nesting.parent[source as usize] == header && jump(&function.blocks[source as usize]).is_some();
            source != header && source < merge && !is_plain
        })
    }
}

/// Where a block that is no header goes unconditionally.
pub(crate) fn jump(block: &Block) -> Option<Id> {
    block.insts.last().filter(|last| last.op == Op::Branch && block.merge().is_none()).map(|last| last.arg(0))
}

pub(crate) fn remove_merge(block: &mut Block) {
    if block.merge().is_some() {
        block.insts.remove(block.body_end());
    }
}

/// Replaces the terminator with a branch to `target`.
pub(crate) fn branch_to(block: &mut Block, target: Id) {
    if let Some(last) = block.insts.last_mut() {
        rewrite(last, Op::Branch, &[target]);
    }
}

pub(crate) fn retarget(block: &mut Block, from: Id, to: Id) {
    if let Some(last) = block.insts.last_mut() {
        last.target_indices().for_each(|at| last.args[at] = if last.args[at] == from { to } else { last.args[at] });
    }
}

pub(crate) fn phis_mut(block: &mut Block) -> impl Iterator<Item = &mut Inst> {
    block.insts.iter_mut().take_while(|inst| inst.op == Op::Phi)
}

/// The value that `phi` takes from the block `parent`.
pub(crate) fn incoming(phi: &Inst, parent: Id) -> Option<Id> {
    phi.args.chunks_exact(2).find(|pair| pair[1] == parent).map(|pair| pair[0])
}

/// The header of a switch with one case, which exists so that its body can break to `merge`.
pub(crate) fn breakable_header(cx: &mut Context, label: Id, body: Id, merge: Id, beside: &Inst) -> Block {
    Block::new(
        label,
        vec![statement(Op::SelectionMerge, &[merge, 0], beside), statement(Op::Switch, &[cx.uint(0), body], beside)],
    )
}

/// Restores the normal form after branches have changed. A phi loses the values of edges that are
/// gone, and is undefined along new ones.
pub(crate) fn normalise(cx: &mut Context, function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let mut cfg = cx.graphs.cfg(function);
    let has_unreachable = cfg.order.len() < function.blocks.len();
    if has_unreachable {
        empty_unreachable_blocks(function, &cfg);
    }
    let order = cfg.with_edges(function, Edges::Structural).order;
    let is_sorted = order.iter().copied().eq(0..function.blocks.len() as u32);
    if !is_sorted {
        let mut blocks: Vec<Option<Block>> = std::mem::take(&mut function.blocks).into_iter().map(Some).collect();
        function.blocks = order.iter().filter_map(|&block| blocks[block as usize].take()).collect();
    }
    if has_unreachable || !is_sorted {
        cfg = cx.graphs.cfg(function);
    }
    if match_phis_to_edges(cx, function, &cfg) {
        cx.commit(function);
    }
}

fn empty_unreachable_blocks(function: &mut Function, cfg: &Cfg) {
    let mut is_named = vec![false; function.blocks.len()];
    for merge in cfg.order.iter().filter_map(|&block| function.blocks[block as usize].merge()) {
        merge.for_each_id(|label| cfg.block(label).into_iter().for_each(|block| is_named[block as usize] = true));
    }
    for (block, _) in function.blocks.iter_mut().zip(0..).filter(|&(_, at)| !cfg.is_reachable(at)) {
        block.insts.drain(..block.insts.len().saturating_sub(1));
        block.insts.iter_mut().for_each(|last| rewrite(last, Op::Unreachable, &[]));
    }
    let unreachable = |label| cfg.block(label).filter(|&block| !cfg.is_reachable(block));
    for &at in &cfg.order {
        let header = &mut function.blocks[at as usize];
        let (Some(merge), label) = (header.merge(), header.label) else { continue };
        if merge.op == Op::LoopMerge {
            unreachable(merge.arg(1))
                .into_iter()
                .for_each(|latch| branch_to(&mut function.blocks[latch as usize], label));
        } else if unreachable(merge.arg(0)).is_some() && header.insts.last().is_some_and(|last| last.op != Op::Switch) {
            // Neither arm comes back, so one of them can be what follows the selection.
            let is_arm = |&&arm: &&u32| !is_named[arm as usize] && cfg.predecessors.of(arm).len() == 1;
            if let Some(&arm) = cfg.successors.of(at).iter().find(is_arm) {
                is_named[arm as usize] = true;
                let (label, end) = (function.blocks[arm as usize].label, function.blocks[at as usize].body_end());
                function.blocks[at as usize].insts[end].args[0] = label;
            } else if cfg.successors.of(at).iter().all(|&exit| is_named[exit as usize]) {
                remove_merge(header);
            }
        }
    }
}

/// Returns whether any phi was replaced.
fn match_phis_to_edges(cx: &mut Context, function: &mut Function, cfg: &Cfg) -> bool {
    let labels: Vec<Id> = function.blocks.iter().map(|block| block.label).collect();
    let mut replaced = false;
    for (block, at) in function.blocks.iter_mut().zip(0..) {
        let parents = cfg.predecessors.of(at);
        for phi in phis_mut(block) {
            let is_right =
                |(pair, &parent): (&[u32], &u32)| pair[1] == labels[parent as usize] && cfg.is_reachable(parent);
            if phi.args.len() != 2 * parents.len() || !phi.args.chunks_exact(2).zip(parents).all(is_right) {
                let values: FxHashMap<Id, Id> = phi.args.chunks_exact(2).map(|pair| (pair[1], pair[0])).collect();
                let mut args = Words::new();
                for &parent in parents {
                    let value = values.get(&labels[parent as usize]).copied().filter(|_| cfg.is_reachable(parent));
                    args.extend([value.unwrap_or_else(|| cx.undef(phi.ty)), labels[parent as usize]]);
                }
                phi.args = args;
            }
            if let [value, _] = phi.args[..] {
                cx.replace_inst(phi, value);
                replaced = true;
            }
        }
    }
    replaced
}
