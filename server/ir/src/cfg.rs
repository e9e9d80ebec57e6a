//! The control-flow graph of a function, and its dominator tree. Blocks are named by their index.

use rustc_hash::FxHashMap;

use crate::{Function, Id};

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
        let count = function.blocks.len();
        let index: FxHashMap<Id, u32> = function.blocks.iter().map(|block| block.label).zip(0..).collect();
        let mut pairs = Vec::with_capacity(count * 2);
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
    let mut stack = Vec::new();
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
