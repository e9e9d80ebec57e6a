//! What each function comes to once it is optimised.

use std::sync::atomic::AtomicBool;

use ir::{Function, Id, Inst, Module, NO_POSITION, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::FunctionControl;
use syntax::preprocess::{FileId, FileRange};

use super::liveness::{self, Widths};
use super::poll;
use crate::{Failure, Job};

/// Giving every function its own copy of all that it calls can take quadratic space. Past this many instructions,
/// nothing is inlined, and each call counts as its callee.
const MOST_INLINED: usize = 200_000;

/// Instructions as they stand: one in a loop counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub arithmetic: u32,
    pub texture: u32,
    pub memory: u32,
    pub branch: u32,
    /// The most scalars that are live at once.
    pub live: u32,
}

pub struct FunctionCost {
    pub name: String,
    pub is_entry_point: bool,
    /// Somewhere in the function's source.
    pub at: Option<FileRange>,
    pub cost: Cost,
}

impl Job {
    /// Each entry point, and each function in `file` as if nothing were known of its arguments. The program must not
    /// have been prepared for optimising, which leaves out unused functions, and the request must ask for a source map.
    pub fn costs(self, file: FileId, cancelled: &AtomicBool) -> Result<Vec<FunctionCost>, Failure> {
        let options = opt::Options { cancelled: &poll(cancelled), preserve_bindings: false };
        let (linked, _) = self.link()?;
        let place = |function: &Function| {
            let mut positions = function.insts().map(|inst| inst.position).filter(|&at| at != NO_POSITION);
            Some((function.id(), positions.find_map(&linked.locate)?))
        };
        let places: FxHashMap<Id, FileRange> = linked.module.functions.iter().filter_map(place).collect();
        let mut whole = linked.module;
        opt::tidy(&mut whole);
        let is_entry_point = |id: &Id| whole.entry_points.iter().any(|entry| entry.function == *id);
        let is_wanted = |id: &Id| places.get(id).is_none_or(|at| at.file == file) && !is_entry_point(id);
        let helpers: Vec<Id> = whole.functions.iter().map(Function::id).filter(is_wanted).collect();

        let debug_names =
            whole.names.iter().filter(|inst| inst.op == Op::Name).map(|inst| (inst.arg(0), inst.string(1)));
        let entry_names = whole.entry_points.iter().map(|entry| (entry.function, entry.name.clone()));
        let names: FxHashMap<Id, String> = debug_names.chain(entry_names).collect();

        let mut found = Vec::new();
        let mut measure = |mut module: Module, roots: &[Id], is_entry_point| {
            opt::optimize(&mut module, opt::Goal::Speed, options)?;
            let costs = measure_all(&module, options)?;
            found.extend(roots.iter().filter_map(|id| {
                let name = names.get(id).cloned().unwrap_or_default();
                Some(FunctionCost { name, is_entry_point, at: places.get(id).copied(), cost: *costs.get(id)? })
            }));
            Ok::<(), Failure>(())
        };
        if !helpers.is_empty() {
            measure(as_library(&whole, &helpers), &helpers, false)?;
        }
        let entry_points: Vec<Id> = whole.entry_points.iter().map(|entry| entry.function).collect();
        measure(whole, &entry_points, true)?;
        Ok(found)
    }
}

/// A copy in which `roots` are what must be kept, instead of the entry points.
fn as_library(module: &Module, roots: &[Id]) -> Module {
    let mut sizes: FxHashMap<Id, usize> = FxHashMap::default();
    for function in callees_first(module) {
        let inlined = callees(function).filter_map(|callee| sizes.get(&callee).copied());
        sizes.insert(function.id(), inlined.fold(function.size(), usize::saturating_add));
    }
    let mut library = module.clone();
    library.entry_points.clear();
    library.execution_modes.clear();
    library.symbols = roots.iter().map(|&id| (id, id.to_string())).collect();
    if roots.iter().filter_map(|id| sizes.get(id).copied()).fold(0, usize::saturating_add) > MOST_INLINED {
        for control in library.functions.iter_mut().filter_map(|function| function.def.args.first_mut()) {
            *control = FunctionControl::DONT_INLINE.bits();
        }
    }
    library
}

fn callees(function: &Function) -> impl Iterator<Item = Id> {
    function.body().filter(|inst| inst.op == Op::FunctionCall).map(|call| call.arg(0))
}

fn callees_first(module: &Module) -> Vec<&Function> {
    let by_id: FxHashMap<Id, &Function> = module.functions.iter().map(|function| (function.id(), function)).collect();
    let mut pending: Vec<(&Function, bool)> = module.functions.iter().map(|function| (function, false)).collect();
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    while let Some((function, is_ready)) = pending.pop() {
        if is_ready {
            order.push(function);
        } else if seen.insert(function.id()) {
            pending.push((function, true));
            pending.extend(callees(function).filter_map(|callee| Some((*by_id.get(&callee)?, false))));
        }
    }
    order
}

fn measure_all(module: &Module, options: opt::Options) -> Result<FxHashMap<Id, Cost>, Failure> {
    let widths = Widths::new(module);
    let is_remark = |import: &&Inst| import.string(0).starts_with("NonSemantic.");
    let remarks: Vec<Id> = module.imports.iter().filter(is_remark).map(|import| import.id).collect();
    let mut costs: FxHashMap<Id, Cost> = FxHashMap::default();
    for function in callees_first(module) {
        if (options.cancelled)() {
            return Err(Failure::Cancelled);
        }
        let of = |inst: &Inst| match inst.op {
            Op::FunctionCall => costs.get(&inst.arg(0)).copied().unwrap_or_default(),
            Op::ExtInst if remarks.contains(&inst.arg(0)) => Cost::default(),
            // It only names a texture or a sampler.
            Op::Load if widths.of(inst.ty) == 0 => Cost::default(),
            op => cost_of(op),
        };
        let live = liveness::peak(function, &widths, |inst| of(inst).live);
        let cost = function.body().map(of).fold(Cost { live, ..Cost::default() }, |sum, next| Cost {
            arithmetic: sum.arithmetic.saturating_add(next.arithmetic),
            texture: sum.texture.saturating_add(next.texture),
            memory: sum.memory.saturating_add(next.memory),
            branch: sum.branch.saturating_add(next.branch),
            live,
        });
        costs.insert(function.id(), cost);
    }
    Ok(costs)
}

/// Shuffles, addresses, phis and plain jumps are in no class: a driver makes little or nothing of them.
fn cost_of(op: Op) -> Cost {
    use Op::*;
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    let is_arithmetic = op == ExtInst
        || within(ConvertFToU, FwidthCoarse)
        || within(SDot, SUDotAccSat)
        || within(GroupNonUniformElect, GroupNonUniformQuadSwap);
    let is_texture = within(ImageSampleImplicitLod, ImageWrite)
        || within(ImageQueryFormat, ImageQuerySamples)
        || within(ImageSparseSampleImplicitLod, ImageSparseDrefGather)
        || op == ImageSparseRead;
    let is_memory = within(Load, CopyMemorySized)
        || within(AtomicLoad, AtomicXor)
        || matches!(op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT);
    Cost {
        arithmetic: is_arithmetic.into(),
        texture: is_texture.into(),
        memory: is_memory.into(),
        branch: matches!(op, BranchConditional | Switch).into(),
        live: 0,
    }
}
