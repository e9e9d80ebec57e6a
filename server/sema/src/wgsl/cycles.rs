//! Finds where to cut a graph of declarations, so that following it always ends, and soon.
//!
//! Each module asks for itself, and all must agree. So what is cut does not depend on where the search starts.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{ItemKey, Symbol};
use workspace::Db;

use super::queries::Item;

/// It bounds the recursion of the queries, and of naga.
pub const MAX_CHAIN: u32 = 2_000;
/// How much of a cycle an error spells out.
const MOST_NAMES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The declaration leads back to itself through these.
    Cycle(Vec<Symbol>),
    /// An earlier one stands for its cycle.
    InCycle,
    TooDeep,
}

type Graph<'db> = DiGraph<Item<'db>, ()>;

fn explore<'db>(db: &'db dyn Db, roots: &[Item<'db>], edges: impl Fn(Item<'db>) -> Vec<Item<'db>>) -> Graph<'db> {
    let mut graph = Graph::default();
    let mut nodes: FxHashMap<Item<'db>, NodeIndex> = roots.iter().map(|&item| (item, graph.add_node(item))).collect();
    let mut next = 0;
    while next < graph.node_count() {
        db.unwind_if_revision_cancelled();
        let node = NodeIndex::new(next);
        for item in edges(graph[node]) {
            let target = *nodes.entry(item).or_insert_with(|| graph.add_node(item));
            graph.add_edge(node, target, ());
        }
        next += 1;
    }
    graph
}

/// The nodes between `start` and itself, on a shortest way.
fn way_round(graph: &Graph<'_>, start: NodeIndex, component: &[NodeIndex]) -> Vec<NodeIndex> {
    let mut unseen: FxHashSet<NodeIndex> = component.iter().copied().collect();
    let (mut pending, mut previous) = (VecDeque::from([start]), FxHashMap::default());
    while let Some(node) = pending.pop_front() {
        for next in graph.neighbors(node).filter(|next| unseen.remove(next)) {
            previous.insert(next, node);
            pending.push_back(next);
        }
    }
    let backwards = std::iter::successors(previous.get(&start), |node| previous.get(node));
    let mut way: Vec<NodeIndex> = backwards.copied().take_while(|&node| node != start).collect();
    way.reverse();
    way
}

/// No cycle or overlong chain can be reached from `roots` once the edges into the result are gone.
pub fn cuts<'db>(
    db: &'db dyn Db,
    roots: &[Item<'db>],
    edges: impl Fn(Item<'db>) -> Vec<Item<'db>>,
) -> FxHashMap<ItemKey, Cut> {
    let graph = explore(db, roots, edges);
    let (mut lengths, mut cuts) = (vec![0; graph.node_count()], FxHashMap::default());
    let key = |node: NodeIndex| graph[node].key(db);
    // It uses no recursion, and gives each component after those that it leads to.
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let Some(&first) = component.iter().min() else { continue };
        if component.len() > 1 || graph.contains_edge(first, first) {
            let between = way_round(&graph, first, &component).into_iter().take(MOST_NAMES);
            cuts.extend(component.iter().map(|&node| (key(node), Cut::InCycle)));
            cuts.insert(key(first), Cut::Cycle(between.map(|node| key(node).name).collect()));
            continue;
        }
        match graph.neighbors(first).map(|next| lengths[next.index()]).max().unwrap_or(0) + 1 {
            length if length > MAX_CHAIN => _ = cuts.insert(key(first), Cut::TooDeep),
            length => lengths[first.index()] = length,
        }
    }
    cuts
}
