//! The blocks of each function, and the branches between them.

use std::sync::atomic::AtomicBool;

use ir::{Block, DebugInfo, Id, Op};
use rustc_hash::FxHashMap;
use syntax::preprocess::FileRange;

use crate::{Failure, Job};

pub struct FlowGraph {
    /// This and all other names are the listing's.
    pub name: String,
    pub is_entry_point: bool,
    /// The entry block first.
    pub blocks: Vec<BasicBlock>,
}

pub struct BasicBlock {
    pub name: String,
    pub instructions: Vec<String>,
    /// The source of its first instruction that has one.
    pub from: Option<FileRange>,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    /// An index into the function's blocks.
    pub to: usize,
    /// When it is taken: `true`, `false`, `default`, the values of cases, or nothing for always.
    pub label: String,
    /// It starts a loop's next iteration.
    pub is_back: bool,
}

impl Job {
    /// The request must ask for a source map, or blocks may lack their source.
    pub fn control_flow(self, cancelled: &AtomicBool) -> Result<Vec<FlowGraph>, Failure> {
        let (mut linked, request) = self.link()?;
        request.optimisation.apply(&mut linked.module, request.preserve_bindings, cancelled)?;
        let listing = ir::print(&linked.module, DebugInfo::Omit);
        let lines: Vec<&str> = listing.text.lines().map(str::trim).collect();
        let line = |number: usize| lines.get(number).copied().unwrap_or_default();
        let result_on = |number: usize| line(number).split(' ').next().unwrap_or_default().to_owned();
        let labels: Vec<usize> = (0..lines.len()).filter(|&number| line(number).ends_with(" = OpLabel")).collect();
        // A string, which comes before all code, may have a line that looks like one.
        let blocks: usize = linked.module.functions.iter().map(|function| function.blocks.len()).sum();
        let mut labels = labels[labels.len().saturating_sub(blocks)..].iter().copied();
        let mut graphs = Vec::new();
        for function in linked.module.functions.iter().filter(|function| !function.is_import()) {
            let index: FxHashMap<Id, usize> = function.blocks.iter().map(|block| block.label).zip(0..).collect();
            let starts: Vec<usize> = labels.by_ref().take(function.blocks.len()).collect();
            let describe = |(own, (block, &start)): (usize, (&Block, &usize))| {
                let end = start + block.insts.len();
                let mut positions = block.insts.iter().filter(|inst| !inst.is_variable() && inst.op != Op::Phi);
                let edge = |(target, label)| {
                    let to = *index.get(&target)?;
                    Some(Edge { to, label, is_back: to <= own && function.blocks[to].loop_merge().is_some() })
                };
                BasicBlock {
                    name: result_on(start),
                    instructions: (start + 1..=end).map(|number| line(number).to_owned()).collect(),
                    from: positions
                        .find_map(|inst| (linked.locate)(Some(inst.position).filter(|&at| at != ir::NO_POSITION)?)),
                    edges: exits(block, line(end)).into_iter().filter_map(edge).collect(),
                }
            };
            graphs.push(FlowGraph {
                name: result_on(starts.first().map_or(0, |start| start.saturating_sub(1 + function.parameters.len()))),
                is_entry_point: linked.module.entry_points.iter().any(|entry| entry.function == function.id()),
                blocks: function.blocks.iter().zip(&starts).enumerate().map(describe).collect(),
            });
        }
        Ok(graphs)
    }
}

/// Each target once, with when it is taken. The printed `branch` has the cases' values in their own type.
fn exits(block: &Block, branch: &str) -> Vec<(Id, String)> {
    let labels: Vec<&str> = match block.insts.last().map(|inst| inst.op) {
        Some(Op::BranchConditional) => vec!["true", "false"],
        Some(Op::Switch) => std::iter::once("default").chain(branch.split(' ').skip(3).step_by(2)).collect(),
        _ => vec![""],
    };
    let mut exits: Vec<(Id, String)> = Vec::new();
    for (target, label) in block.targets().zip(labels) {
        match exits.iter_mut().find(|(known, _)| *known == target) {
            Some((_, earlier)) => earlier.extend([", ", label]),
            None => exits.push((target, label.to_owned())),
        }
    }
    exits
}
