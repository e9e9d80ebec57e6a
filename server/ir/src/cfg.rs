//! The control-flow graph of a function, and its dominator tree. Blocks are named by their index.

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::{Function, Id, Inst};

/// Stands for no block.
pub const NO_BLOCK: u32 = u32::MAX;

/// A list of blocks for each block, in one allocation.
#[derive(Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// Groups the second of each pair under the first, keeping their order.
    pub fn from_pairs(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(from, _)| starts[from as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![0; starts[count + 1] as usize];
        for (from, to) in pairs {
            let next = &mut starts[from as usize + 1];
            items[*next as usize] = to;
            *next += 1;
        }
        Adjacency { starts, items }
    }

    #[inline]
    pub fn of(&self, block: u32) -> &[u32] {
        &self.items[self.starts[block as usize] as usize..self.starts[block as usize + 1] as usize]
    }
}

/// Which edges a graph has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// Those that execution can take.
    Branches,
    /// Also those from a header to its merge block and continue target.
    Structural,
}

pub struct Cfg {
    index: FxHashMap<Id, u32>,
    /// Without repeats.
    pub successors: Adjacency,
    pub predecessors: Adjacency,
    /// The reachable blocks in reverse post-order. With structural edges, each construct is one run
    /// of it, and a loop's continue construct comes after the loop's body.
    pub order: Vec<u32>,
    /// Each block's place in `order`, or [`NO_BLOCK`].
    pub rank: Vec<u32>,
}

impl Cfg {
    /// Branches to labels that the function lacks are ignored.
    pub fn new(function: &Function, edges: Edges) -> Self {
        Cfg::with_index(function, edges, function.blocks.iter().map(|block| block.label).zip(0..).collect())
    }

    /// The graph of other edges between the same blocks, in the same order.
    pub fn with_edges(&self, function: &Function, edges: Edges) -> Self {
        Cfg::with_index(function, edges, self.index.clone())
    }

    fn with_index(function: &Function, edges: Edges, index: FxHashMap<Id, u32>) -> Self {
        let count = function.blocks.len();
        let mut pairs = Vec::with_capacity(count * 3);
        let mut last_source = vec![NO_BLOCK; count];
        for (block, from) in function.blocks.iter().zip(0..) {
            let mut add = |label| {
                if let Some(&to) = index.get(&label)
                    && std::mem::replace(&mut last_source[to as usize], from) != from
                {
                    pairs.push((from, to));
                }
            };
            // What the search visits first ends up last in the order.
            if let Some(merge) = block.merge().filter(|_| edges == Edges::Structural) {
                merge.for_each_id(&mut add);
            }
            block.targets().rev().for_each(add);
        }
        let successors = Adjacency::from_pairs(count, pairs.iter().copied());
        let predecessors = Adjacency::from_pairs(count, pairs.iter().map(|&(from, to)| (to, from)));
        let order = reverse_post_order(count, &successors);
        let mut rank = vec![NO_BLOCK; count];
        order.iter().zip(0..).for_each(|(&block, place)| rank[block as usize] = place);
        Cfg { index, successors, predecessors, order, rank }
    }

    /// The block with this label.
    #[inline]
    pub fn block(&self, label: Id) -> Option<u32> {
        self.index.get(&label).copied()
    }

    pub fn is_reachable(&self, block: u32) -> bool {
        self.rank[block as usize] != NO_BLOCK
    }
}

fn reverse_post_order(count: usize, successors: &Adjacency) -> Vec<u32> {
    let mut order = Vec::with_capacity(count);
    let mut seen = vec![false; count];
    let mut stack = Vec::with_capacity(count);
    if let Some(entry) = seen.first_mut() {
        *entry = true;
        stack.push((0, successors.of(0).iter()));
    }
    while let Some((block, rest)) = stack.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut seen[next as usize], true)) {
            Some(&next) => stack.push((next, successors.of(next).iter())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

pub struct Dominators {
    /// [`NO_BLOCK`] for the entry and for unreachable blocks.
    pub parent: Vec<u32>,
    /// Each block's subtree as a range of pre-order numbers; empty if it is unreachable.
    spans: Vec<(u32, u32)>,
}

impl Dominators {
    /// Cooper, Harvey and Kennedy's algorithm, which settles in one round on structured code.
    pub fn new(cfg: &Cfg) -> Self {
        let count = cfg.rank.len();
        let mut parent = vec![NO_BLOCK; count];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in cfg.order.iter().skip(1) {
                let known = cfg.predecessors.of(block).iter().filter(|&&p| p == 0 || parent[p as usize] != NO_BLOCK);
                // Latest first, so that many breaks from one chain climb it only once.
                let common = known.rev().copied().reduce(|a, b| common_ancestor(&parent, &cfg.rank, a, b));
                let common = common.unwrap_or(NO_BLOCK);
                changed |= std::mem::replace(&mut parent[block as usize], common) != common;
            }
        }
        let mut sizes = vec![1; count];
        for &block in cfg.order.iter().skip(1).rev() {
            sizes[parent[block as usize] as usize] += sizes[block as usize];
        }
        let mut spans = vec![(0, 0); count];
        let mut next_child = vec![0; count];
        for &block in &cfg.order {
            let size = sizes[block as usize];
            let start = next_child.get_mut(parent[block as usize] as usize).map_or(0, |next| {
                *next += size;
                *next - size
            });
            spans[block as usize] = (start, start + size);
            next_child[block as usize] = start + 1;
        }
        Dominators { parent, spans }
    }

    /// Whether every path to the reachable block `b` passes through `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (outer, inner) = (self.spans[a as usize], self.spans[b as usize]);
        inner.0 != inner.1 && outer.0 <= inner.0 && inner.1 <= outer.1
    }

    /// The reachable blocks, each followed by those that it dominates.
    pub fn preorder(&self) -> Vec<u32> {
        let mut order = vec![0; self.spans.first().map_or(0, |entry| entry.1 as usize)];
        for (span, block) in self.spans.iter().zip(0..).filter(|(span, _)| span.0 != span.1) {
            order[span.0 as usize] = block;
        }
        order
    }
}

fn common_ancestor(parent: &[u32], rank: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        if rank[a as usize] > rank[b as usize] {
            a = parent[a as usize];
        } else {
            b = parent[b as usize];
        }
    }
    a
}

/// How the blocks of structured code nest in selections and loops.
pub struct Nesting {
    /// The header of the innermost construct around each block. A header is outside its own.
    pub parent: Vec<u32>,
    /// The header of the innermost loop around each block.
    pub parent_loop: Vec<u32>,
    /// The header of the innermost loop or switch around each block.
    pub parent_breakable: Vec<u32>,
    /// Each header's merge block.
    pub merge: Vec<u32>,
    /// Each loop header's continue target.
    pub continue_target: Vec<u32>,
    /// Whether a block is in the continue construct of any loop around it.
    pub in_continue: Vec<bool>,
}

impl Nesting {
    /// `cfg` and `dominators` must be over [`Edges::Structural`].
    pub fn new(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Self {
        let none = vec![NO_BLOCK; function.blocks.len()];
        let mut nesting = Nesting {
            in_continue: vec![false; none.len()],
            parent: none.clone(),
            parent_loop: none.clone(),
            parent_breakable: none.clone(),
            merge: none.clone(),
            continue_target: none,
        };
        for &block in &cfg.order {
            let at = block as usize;
            let named =
                |merge: Option<&Inst>, operand| merge.and_then(|m| cfg.block(m.arg(operand))).unwrap_or(NO_BLOCK);
            nesting.merge[at] = named(function.blocks[at].merge(), 0);
            nesting.continue_target[at] = named(function.blocks[at].loop_merge(), 1);
            let dominator = dominators.parent[at];
            if dominator == NO_BLOCK {
                continue;
            }
            let mut parent = nesting.innermost(dominator);
            if parent != NO_BLOCK && nesting.merge[parent as usize] == block {
                parent = nesting.parent[parent as usize];
            }
            nesting.in_continue[at] =
                nesting.in_continue[dominator as usize] || nesting.continue_target[dominator as usize] == block;
            if let Some(header) = function.blocks.get(parent as usize) {
                let is_loop = nesting.is_loop(parent);
                let is_switch = header.insts.last().is_some_and(|last| last.op == Op::Switch);
                nesting.parent[at] = parent;
                nesting.parent_loop[at] = if is_loop { parent } else { nesting.parent_loop[parent as usize] };
                nesting.parent_breakable[at] =
                    if is_loop || is_switch { parent } else { nesting.parent_breakable[parent as usize] };
            }
        }
        nesting
    }

    pub fn is_loop(&self, block: u32) -> bool {
        self.continue_target[block as usize] != NO_BLOCK
    }

    /// The header of the construct that a block's branch is in: the block itself if it is one.
    pub fn innermost(&self, block: u32) -> u32 {
        if self.merge[block as usize] == NO_BLOCK { self.parent[block as usize] } else { block }
    }

    /// As [`Nesting::innermost`], for loops alone.
    pub fn innermost_loop(&self, block: u32) -> u32 {
        if self.is_loop(block) { block } else { self.parent_loop[block as usize] }
    }
}
