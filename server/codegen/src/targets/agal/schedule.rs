//! Which of the graph's floats are computed, where, and in what order.

use super::graph::{Destination, Lane, Node, Step};
use super::instruction::File;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Readers {
    None,
    One(usize),
    Several,
}

/// Without the steps that no output needs, and without the copies that can be spared.
pub(super) fn live_nodes(mut nodes: Vec<Node>) -> Vec<Node> {
    let readers = drop_unread(&mut nodes);
    for reader in 0..nodes.len() {
        let moved = |step: &Option<Step>| {
            let Lane::Result(node, at) = step.filter(|step| *step == Step::copy(step.first.at(0)))?.first.at(0) else {
                return None;
            };
            let is_only_reader = readers[node as usize][usize::from(at)] == Readers::One(reader);
            nodes[node as usize].steps[usize::from(at)].filter(|step| is_only_reader && !step.opcode.has_fixed_result())
        };
        // What is only copied is computed where the copy was to go.
        nodes[reader].steps = nodes[reader].steps.iter().map(|step| moved(step).or(*step)).collect();
    }
    drop_unread(&mut nodes);
    nodes
}

fn drop_unread(nodes: &mut [Node]) -> Vec<[Readers; 4]> {
    let mut readers = vec![[Readers::None; 4]; nodes.len()];
    for (reader, node) in nodes.iter_mut().enumerate().rev() {
        if node.destination == Destination::Temporary {
            let unread = node.steps.iter_mut().zip(readers[reader]).filter(|(_, readers)| *readers == Readers::None);
            unread.for_each(|(step, _)| *step = None);
        }
        for (node, at) in reads(node) {
            let known = &mut readers[node][at];
            *known = if [Readers::None, Readers::One(reader)].contains(known) {
                Readers::One(reader)
            } else {
                Readers::Several
            };
        }
    }
    readers
}

/// The results that a node reads, by node and lane.
pub(super) fn reads(node: &Node) -> impl Iterator<Item = (usize, usize)> {
    let operands = node.steps.iter().flatten().flat_map(Step::operands);
    operands.filter_map(|lane| if let Lane::Result(node, at) = lane { Some((node as usize, at.into())) } else { None })
}

/// The source's order, and one that computes each value as it is first needed. Either can take fewer registers.
pub(super) fn orders(nodes: &[Node]) -> [Vec<usize>; 2] {
    let is_live = |&at: &usize| nodes[at].steps.iter().any(Option::is_some);
    let mut in_source: Vec<usize> = (0..nodes.len()).filter(is_live).collect();
    // A varying is written as soon as it is known, which frees what it is made of.
    in_source.sort_by_key(|&at| match nodes[at].destination {
        Destination::Output(register) if register.file == File::Varying => {
            reads(&nodes[at]).map(|(node, _)| node).max().unwrap_or(at)
        }
        _ => at,
    });

    let (mut on_demand, mut is_placed) = (Vec::new(), vec![false; nodes.len()]);
    let mut pending: Vec<usize> =
        in_source.iter().rev().copied().filter(|&at| nodes[at].destination != Destination::Temporary).collect();
    while let Some(&at) = pending.last() {
        match reads(&nodes[at]).map(|(node, _)| node).filter(|&node| !is_placed[node]).min() {
            Some(operand) => pending.push(operand),
            None => {
                is_placed[at] = true;
                on_demand.extend(pending.pop());
            }
        }
    }
    [in_source, on_demand]
}
