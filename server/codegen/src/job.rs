//! From a checked program to its output: link, optimise, emit.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use spirv::ExecutionModel;
use syntax::preprocess::FileRange;
use workspace::Stage;

use crate::reflect::{Builtin, Reflection, record_builtins, reflect};
use crate::targets::{self, Target};
use crate::{Artifact, Emit, Optimisation, Sources, emit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    pub name: String,
    pub stage: Stage,
}

pub(crate) fn model_of(stage: Stage) -> ExecutionModel {
    match stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::TessControl => ExecutionModel::TessellationControl,
        Stage::TessEval => ExecutionModel::TessellationEvaluation,
        Stage::Geometry => ExecutionModel::Geometry,
        Stage::Fragment => ExecutionModel::Fragment,
        Stage::Compute => ExecutionModel::GLCompute,
        Stage::Task => ExecutionModel::TaskEXT,
        Stage::Mesh => ExecutionModel::MeshEXT,
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::Intersection => ExecutionModel::IntersectionKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::Miss => ExecutionModel::MissKHR,
        Stage::Callable => ExecutionModel::CallableKHR,
    }
}

pub fn stage_of(model: ExecutionModel) -> Option<Stage> {
    Stage::ALL.iter().copied().find(|&stage| model_of(stage) == model)
}

/// What a front end makes of a source that has no errors.
pub trait Program: Send {
    fn entry_points(&self) -> Vec<EntryPoint>;

    /// Whether it is a module already, which needs no entry point and carries its own debug information.
    fn is_whole_module(&self) -> bool {
        false
    }

    /// For a WGSL source, naga's own module with just `entry_points`.
    fn naga_module(&self, _entry_points: &[EntryPoint]) -> Option<Result<naga::Module, Failure>> {
        None
    }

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
    /// Keeps unused resources, for a pipeline layout that needs them.
    pub preserve_bindings: bool,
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
    /// Those that the source uses. They go into the module with the debug information.
    pub builtins: Vec<Builtin>,
}

impl Job {
    /// Gives up soon after `cancelled` is set.
    pub fn run(self, cancelled: &AtomicBool) -> Result<Artifact, Failure> {
        let proceed = || if cancelled.load(Ordering::Relaxed) { Err(Failure::Cancelled) } else { Ok(()) };
        proceed()?;
        if let Some(text) = self.as_wgpu_would() {
            return Ok(Artifact::Text(text?, Vec::new()));
        }
        let (mut linked, request) = self.link()?;
        request.optimisation.apply(&mut linked.module, request.preserve_bindings, cancelled)?;
        proceed()?;
        emit::emit(linked, &request, cancelled)
    }

    /// A WGSL source goes to other languages without SPIR-V, except where its names must survive for WebGL.
    fn as_wgpu_would(&self) -> Option<Result<String, Failure>> {
        let Emit::Source(target) = self.request.emit else { return None };
        let entry_points = self.request.select(self.program.entry_points()).ok().filter(|_| target != Target::Essl)?;
        Some(self.program.naga_module(&entry_points)?.and_then(|module| targets::from_naga(&module, target)))
    }

    /// The interface as declared: nothing is optimised.
    pub fn reflect(self) -> Result<Reflection, Failure> {
        self.link().map(|(linked, _)| reflect(&linked.module))
    }

    pub(crate) fn link(self) -> Result<(Linked, Request), Failure> {
        let Job { program, sources, request, builtins } = self;
        let is_module = program.is_whole_module();
        let takes_all = is_module && request.entry_point.is_none() && request.stage.is_none();
        let entry_points = if takes_all { program.entry_points() } else { request.select(program.entry_points())? };
        let mut linked = program.link(&entry_points, request.source_map || request.debug_root.is_some())?;
        if let Some(root) = request.debug_root.as_ref().filter(|_| !is_module) {
            emit::record_sources(&mut linked, &sources, root);
            record_builtins(&mut linked.module, &builtins);
        }
        Ok((linked, request))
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
