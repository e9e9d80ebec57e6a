//! What each of many entry points reaches, without a walk of the program for each.

use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// One bit for each of the starts that are followed together.
type Starts = u64;

/// For each list of nodes in `starts`, the facts of all the nodes that it leads to. Each is given once, in the order
/// of the nodes. `edges` has the nodes that each leads to directly.
pub(crate) fn facts_reached<Fact: Copy + Eq + Hash, Facts: IntoIterator<Item = Fact>>(
    edges: &[Vec<usize>],
    starts: &[Vec<usize>],
    facts_of: impl Fn(usize) -> Facts,
) -> Vec<Vec<Fact>> {
    let ranks = ranks(edges, starts);
    let (mut facts, mut numbers, mut held) = (Vec::new(), FxHashMap::default(), Vec::new());
    for node in (0..edges.len()).filter(|&node| ranks[node].is_some()) {
        for fact in facts_of(node) {
            let number = *numbers.entry(fact).or_insert_with(|| {
                facts.push(fact);
                facts.len() - 1
            });
            held.push((node, number));
        }
    }
    let of_some = |starts: &[Vec<usize>]| {
        let (of_nodes, mut of_facts) = (spread(edges, &ranks, starts), vec![Starts::MIN; facts.len()]);
        held.iter().for_each(|&(node, number)| of_facts[number] |= of_nodes[node]);
        let mut found = vec![Vec::new(); starts.len()];
        for (&fact, mut bits) in facts.iter().zip(of_facts) {
            while bits != 0 {
                found[bits.trailing_zeros() as usize].push(fact);
                bits &= bits - 1;
            }
        }
        found
    };
    starts.chunks(Starts::BITS as usize).flat_map(of_some).collect()
}

/// Outside cycles, a node ranks above all that it leads to. One that is not reached has no rank.
fn ranks(edges: &[Vec<usize>], starts: &[Vec<usize>]) -> Vec<Option<usize>> {
    let (mut ranks, mut is_met, mut finished) = (vec![None; edges.len()], vec![false; edges.len()], 0..);
    let mut pending = Vec::from_iter(starts.iter().flatten().map(|&node| (node, false)));
    while let Some((node, is_finished)) = pending.pop() {
        if is_finished {
            ranks[node] = finished.next();
        } else if !std::mem::replace(&mut is_met[node], true) {
            pending.push((node, true));
            pending.extend(edges[node].iter().map(|&next| (next, false)));
        }
    }
    ranks
}

/// Which starts reach each node. Highest first, a node is passed on only once unless it is in or after a cycle.
fn spread(edges: &[Vec<usize>], ranks: &[Option<usize>], starts: &[Vec<usize>]) -> Vec<Starts> {
    let (mut reached, mut is_pending, mut pending) =
        (vec![0; edges.len()], vec![false; edges.len()], BinaryHeap::new());
    let mut firsts = starts.iter().enumerate().map(|(bit, nodes)| (1 << bit, nodes));
    loop {
        let mut highest = || {
            let (_, node): (_, usize) = pending.pop()?;
            is_pending[node] = false;
            Some((reached[node], &edges[node]))
        };
        let Some((arriving, nodes)) = firsts.next().or_else(&mut highest) else { return reached };
        for &node in nodes {
            if arriving & !reached[node] != 0 && !std::mem::replace(&mut is_pending[node], true) {
                pending.push((ranks[node], node));
            }
            reached[node] |= arriving;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_walk_for_each_start() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..100 {
            let mut lists = |lists| -> Vec<Vec<usize>> {
                (0..lists).map(|_| (0..random.usize(..3)).map(|_| random.usize(..count)).collect()).collect()
            };
            let (edges, starts) = (lists(count), lists(2 * count));
            let walk = |start: &Vec<usize>| {
                let (mut pending, mut seen) = (start.clone(), std::collections::BTreeSet::new());
                while let Some(node) = pending.pop() {
                    pending.extend(if seen.insert(node) { &edges[node][..] } else { &[] });
                }
                let mut facts = Vec::from_iter(seen.into_iter().map(|node| node / 2));
                facts.dedup();
                facts
            };
            assert_eq!(facts_reached(&edges, &starts, |node| [node / 2]), Vec::from_iter(starts.iter().map(walk)));
        }
    }
}
