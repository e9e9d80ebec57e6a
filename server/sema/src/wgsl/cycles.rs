//! Finds where to cut a graph of declarations, so that following it always ends, and soon.

use rustc_hash::FxHashMap;
use syntax::{ItemKey, Symbol};

/// It bounds the recursion of the queries, and of naga.
pub const MAX_CHAIN: u32 = 2_000;
/// How much of a cycle an error spells out.
const MOST_NAMES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The declaration leads back to itself through these.
    Cycle(Vec<Symbol>),
    TooDeep,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    /// With its place on the path.
    Open(usize),
    /// With the length of the longest chain from it.
    Done(u32),
}

/// `edges` holds indices into `keys`. No cycle or overlong chain is left once the edges into the result are gone.
pub fn cuts(keys: &[ItemKey], edges: &[Vec<usize>]) -> FxHashMap<ItemKey, Cut> {
    let (mut states, mut cuts) = (vec![State::New; keys.len()], FxHashMap::default());
    // Each node with the number of its edges that have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for root in 0..keys.len() {
        path.extend((states[root] == State::New).then_some((root, 0)));
        while let Some((node, followed)) = path.pop() {
            states[node] = State::Open(path.len());
            let Some(&next) = edges[node].get(followed) else {
                let length = |&next: &usize| if let State::Done(length) = states[next] { length } else { 0 };
                let longest = edges[node].iter().map(length).max().unwrap_or(0) + 1;
                if longest > MAX_CHAIN {
                    cuts.entry(keys[node]).or_insert(Cut::TooDeep);
                }
                states[node] = State::Done(if cuts.contains_key(&keys[node]) { 0 } else { longest });
                continue;
            };
            path.push((node, followed + 1));
            match states[next] {
                State::New => path.push((next, 0)),
                State::Open(place) => {
                    let between = path[place + 1..].iter().take(MOST_NAMES).map(|&(node, _)| keys[node].name);
                    cuts.entry(keys[next]).or_insert_with(|| Cut::Cycle(between.collect()));
                }
                State::Done(_) => {}
            }
        }
    }
    cuts
}
