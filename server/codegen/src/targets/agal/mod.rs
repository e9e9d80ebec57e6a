//! AGAL, the assembly language of Stage3D. It has floats in fours, and no jumps.
//!
//! The entry point is *run* on unknown inputs, which leaves a [`graph`] of operations on floats: calls and loops
//! unroll, branches become selects, and aggregates dissolve. What the outputs need of it is then given registers.

mod bytecode;
mod constants;
mod flow;
mod functions;
mod graph;
mod instruction;
mod interface;
mod limits;
mod map;
mod operations;
mod ports;
mod schedule;
mod temporaries;
mod text;
mod value;
mod vector;

use std::sync::atomic::AtomicBool;

use ir::{Listing, Module};
use spirv::ExecutionModel;

use super::editor::Editor;
use super::{blame, obstacle, only_one};
use crate::{Failure, stage_of};
use constants::Constants;
use flow::Machine;
use graph::Graph;
use instruction::{Instruction, Stage};
use interface::Interface;
pub use limits::Version;
use map::Map;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// With the map as comments.
    Text,
    Bytecode,
    /// From names to registers, as JSON.
    Map,
}

pub(crate) struct Program {
    instructions: Vec<Instruction>,
    map: Map,
}

impl Program {
    pub fn text(&self) -> Listing {
        text::write(&self.instructions, &self.map)
    }

    pub fn bytecode(&self) -> Vec<u8> {
        bytecode::write(&self.instructions, self.map.version, self.map.stage)
    }

    pub fn map(&self) -> Result<String, Failure> {
        serde_json::to_string_pretty(&self.map).map(|json| json + "\n").map_err(|it| Failure::Internal(it.to_string()))
    }
}

pub(crate) fn compile(module: &mut Module, version: Version, cancelled: &AtomicBool) -> Result<Program, Failure> {
    translate(&Editor::new(module), version, cancelled).map_err(|failure| blame(version, failure))
}

fn translate(editor: &Editor, version: Version, cancelled: &AtomicBool) -> Result<Program, Failure> {
    let entry_points = &editor.module.entry_points;
    only_one(entry_points.iter().map(|entry| (entry.name.as_str(), stage_of(entry.model))))?;
    let stage = match entry_points[0].model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::Fragment => Stage::Fragment,
        _ => return Err(obstacle("it has only vertex and fragment shaders")),
    };
    let graph = Graph::default();
    let mut interface = Interface::new(editor, stage);
    let outputs = Machine::run(&graph, &mut interface, &entry_points[0], cancelled)?;
    let nodes = schedule::live_nodes(graph.take_nodes());
    let mut map = Map::new(version, stage, outputs);
    let reads = interface.bind(&nodes, &mut map)?;
    let constants = Constants::new(&interface, &nodes, &mut map);
    let allocate = |order: Vec<usize>| temporaries::allocate(&nodes, &order, &reads, constants.clone());
    let [first, second] = schedule::orders(&nodes).map(allocate);
    let best = if second.temporaries < first.temporaries { second } else { first };
    best.constants.describe_literals(&mut map);
    limits::check(&best.instructions, best.constants.count(), version, stage)?;
    Ok(Program { instructions: best.instructions, map })
}
