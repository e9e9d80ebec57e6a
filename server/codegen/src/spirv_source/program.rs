//! A verified module as the input of a job.

use std::sync::Arc;

use ir::Module;
use spirv::ExecutionModel;
use workspace::Stage;

use super::SpirvSource;
use crate::{EntryPoint, Failure, Linked, Program, stage_of};

pub(super) struct WholeModule {
    pub module: Module,
    pub source: Arc<SpirvSource>,
}

/// Models that we never generate count as the nearest stage, so that their entry points can be chosen.
fn describe(entry: &ir::EntryPoint) -> Option<EntryPoint> {
    let stage = match entry.model {
        ExecutionModel::Kernel => Stage::Compute,
        ExecutionModel::TaskNV => Stage::Task,
        ExecutionModel::MeshNV => Stage::Mesh,
        model => stage_of(model)?,
    };
    Some(EntryPoint { name: entry.name.clone(), stage })
}

impl Program for WholeModule {
    fn entry_points(&self) -> Vec<EntryPoint> {
        self.module.entry_points.iter().filter_map(describe).collect()
    }

    fn is_whole_module(&self) -> bool {
        true
    }

    fn link(self: Box<Self>, entry_points: &[EntryPoint], _with_positions: bool) -> Result<Linked, Failure> {
        let WholeModule { mut module, source } = *self;
        let is_unwanted = |entry: &mut _| describe(entry).is_some_and(|entry| !entry_points.contains(&entry));
        let mut dropped: Vec<_> = module.entry_points.extract_if(.., is_unwanted).map(|entry| entry.function).collect();
        // Entry points may share a function, and so its execution modes.
        dropped.retain(|&function| module.entry_points.iter().all(|kept| kept.function != function));
        module.execution_modes.retain(|mode| !dropped.contains(&mode.arg(0)));
        let locate = move |position| source.text().map(|text| text.at(&text.assembly.range_of(position, None)));
        Ok(Linked { module, locate: Box::new(locate) })
    }
}
