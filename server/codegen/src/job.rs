//! From a checked program to its output: link, optimise, emit.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use syntax::preprocess::FileRange;
use workspace::Stage;

use crate::{Artifact, Emit, Optimisation, Sources, emit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
}

/// What a front end makes of a source that has no errors.
pub trait Program: Send {
    fn entry_points(&self) -> Vec<EntryPoint>;

    /// The module with just `entry_points`. Positions may be left out unless `with_positions`.
    fn link(self: Box<Self>, entry_points: &[EntryPoint], with_positions: bool) -> Result<Linked, Failure>;
}

pub struct Linked {
    pub module: ir::Module,
    /// The source text that an instruction's position stands for.
    pub locate: Box<dyn Fn(ir::Position) -> Option<FileRange>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    pub optimisation: Optimisation,
    pub emit: Emit,
    /// Keeps only the entry points of this name.
    pub entry_point: Option<String>,
    /// Keeps only the entry points of this stage.
    pub stage: Option<Stage>,
    /// Asks for source text and lines in the module, with files named from this folder.
    pub debug_root: Option<PathBuf>,
    /// Asks where each line of a listing came from.
    pub source_map: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The request names something that does not exist.
    BadRequest(String),
    /// The source has no errors, yet it does not make a module.
    Uncompilable(String),
    /// A fault of ours.
    Internal(String),
    Cancelled,
}

pub struct Job {
    pub program: Box<dyn Program>,
    pub sources: Sources,
    pub request: Request,
}

impl Job {
    /// Gives up soon after `cancelled` is set.
    pub fn run(self, cancelled: &AtomicBool) -> Result<Artifact, Failure> {
        let Job { program, sources, request } = self;
        let proceed = || if cancelled.load(Ordering::Relaxed) { Err(Failure::Cancelled) } else { Ok(()) };
        let entry_points = request.select(program.entry_points())?;
        proceed()?;
        let mut linked = program.link(&entry_points, request.source_map || request.debug_root.is_some())?;
        request.optimisation.apply(&mut linked.module, cancelled)?;
        proceed()?;
        emit::emit(linked, &sources, &request)
    }
}

impl Request {
    /// The entry points that are asked for. It is a failure if there are none.
    pub fn select(&self, all: Vec<EntryPoint>) -> Result<Vec<EntryPoint>, Failure> {
        if all.is_empty() && self.entry_point.is_none() {
            return Err(Failure::Uncompilable("there is no entry point to compile".into()));
        }
        let is_wanted = |entry: &&EntryPoint| {
            self.entry_point.as_ref().is_none_or(|name| *name == entry.name)
                && self.stage.is_none_or(|stage| stage == entry.stage)
        };
        let wanted: Vec<_> = all.iter().filter(is_wanted).cloned().collect();
        if !wanted.is_empty() {
            return Ok(wanted);
        }
        let stage = self.stage.map(|stage| format!("{stage} ")).unwrap_or_default();
        let name = self.entry_point.as_ref().map(|name| format!(" named `{name}`")).unwrap_or_default();
        let found: Vec<_> = all.iter().map(|entry| format!("`{}` ({})", entry.name, entry.stage)).collect();
        let found = if found.is_empty() { "none".to_owned() } else { found.join(", ") };
        Err(Failure::BadRequest(format!("there is no {stage}entry point{name}; the file has {found}")))
    }
}
