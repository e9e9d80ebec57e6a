//! What depends on what, within one function.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use syntax::TokenRange;

pub(super) type Node = usize;

/// A set of the reasons for which something may not be uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Causes(u128);

impl Causes {
    /// It differs from one invocation to the next.
    pub const VARIES: Causes = Causes(1);
    pub const VARIES_BY_SUBGROUP: Causes = Causes(2);
    pub const VARIES_AT_ALL: Causes = Causes(3);
    /// The control flow of the call.
    pub const CALL: Causes = Causes(4);

    /// Parameters past the 62nd are taken to be uniform.
    pub fn argument(index: usize) -> Causes {
        Causes(8u128.checked_shl(2 * index as u32).unwrap_or(0))
    }

    /// What an argument points to.
    pub fn contents(index: usize) -> Causes {
        Causes(Causes::argument(index).0 << 1)
    }

    pub fn meets(self, other: Causes) -> bool {
        self.0 & other.0 != 0
    }

    pub fn common(self, other: Causes) -> Causes {
        Causes(self.0 & other.0)
    }

    pub fn without(self, other: Causes) -> Causes {
        Causes(self.0 & !other.0)
    }
}

/// A step in explaining an error.
#[derive(Clone, Copy)]
pub(super) struct Note {
    pub at: TokenRange,
    pub text: &'static str,
}

#[derive(Default)]
pub(super) struct Graph {
    /// For each node, what it is by itself.
    own: Vec<(Causes, Option<Note>)>,
    /// The first is uniform only if the second is.
    edges: Vec<(Node, Node)>,
    /// For each node that joins two, the second.
    joined: FxHashMap<Node, Node>,
}

/// The second nodes of the sorted edges that start at `node`.
fn neighbours(edges: &[(Node, Node)], node: Node) -> impl Iterator<Item = Node> {
    edges[edges.partition_point(|edge| edge.0 < node)..]
        .iter()
        .take_while(move |edge| edge.0 == node)
        .map(|edge| edge.1)
}

impl Graph {
    pub fn source(&mut self, causes: Causes, note: Option<Note>) -> Node {
        self.own.push((causes, note));
        self.own.len() - 1
    }

    pub fn add_edge(&mut self, from: Node, to: Node) {
        self.edges.push((from, to));
    }

    /// A new node, to which more edges can be added.
    pub fn after(&mut self, node: Node, note: Option<Note>) -> Node {
        let new = self.source(Causes::default(), note);
        self.add_edge(new, node);
        new
    }

    pub fn join(&mut self, first: Node, second: Node) -> Node {
        // Each `break` joins every variable again, though few have changed since the last.
        if first == second || self.joined.get(&first) == Some(&second) {
            return first;
        }
        let joined = self.after(first, None);
        self.joined.insert(joined, second);
        self.add_edge(joined, second);
        joined
    }

    /// For each node, all that it can reach.
    pub fn causes(&self) -> Vec<Causes> {
        let mut causes: Vec<Causes> = self.own.iter().map(|(causes, _)| *causes).collect();
        let mut reversed: Vec<_> = self.edges.iter().map(|&(from, to)| (to, from)).collect();
        reversed.sort_unstable();
        let mut pending: Vec<Node> = (0..causes.len()).filter(|&node| causes[node] != Causes::default()).collect();
        while let Some(node) = pending.pop() {
            for dependant in neighbours(&reversed, node) {
                if causes[node].without(causes[dependant]) != Causes::default() {
                    causes[dependant].0 |= causes[node].0;
                    pending.push(dependant);
                }
            }
        }
        causes
    }

    /// The first and the last note on the shortest way from `start` to a source of `fatal`.
    pub fn explain(&self, start: Node, fatal: Causes, causes: &[Causes]) -> Vec<Note> {
        let mut edges = self.edges.clone();
        edges.sort_unstable();
        let mut is_seen = vec![false; self.own.len()];
        let mut pending = VecDeque::from([(start, None)]);
        while let Some((node, first)) = pending.pop_front() {
            let (own, note) = self.own[node];
            if own.meets(fatal) {
                return first.into_iter().chain(note).collect();
            }
            let onward = neighbours(&edges, node).filter(|&next| causes[next].meets(fatal));
            pending.extend(
                onward.filter(|&next| !std::mem::replace(&mut is_seen[next], true)).map(|next| (next, first.or(note))),
            );
        }
        Vec::new()
    }
}
