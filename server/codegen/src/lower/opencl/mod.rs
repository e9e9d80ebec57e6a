//! OpenCL C to IR.
//!
//! Vulkan's pointers are logical, so C's are taken apart: a pointer is an object's number and an offset, and
//! a function that takes or gives one is lowered in place of each call. Each kernel is one unit.
//!
//! How an object is best declared, and what a pointer in a variable may point to, is only known once all uses
//! have been seen. So a kernel is lowered again until a round adds nothing to its [`facts`].

mod addresses;
mod atomics;
mod builtins;
mod calls;
mod constants;
mod conversions;
mod emitter;
mod entry;
mod expressions;
mod facts;
mod images;
mod jumps;
mod memory;
mod objects;
mod operators;
mod places;
mod reflection;
mod statements;
mod types;
mod vectors;
mod work_items;

use std::sync::Arc;

use emitter::Emitter;
use facts::Facts;
use ir::{Listed, Module};
use sema::features;
use sema::opencl::kernels::{Shared, kernels};
use spirv::SourceLanguage;
use syntax::Anchor;
use syntax::preprocess::Preprocessed;
use workspace::{Db, File, Stage, preprocessed};

use super::budget::Budget;
use crate::{EntryPoint, Failure, Linked, Program};

#[derive(Debug, PartialEq, Eq)]
struct Unit {
    module: Module,
    /// What each of the module's positions stands for.
    positions: Vec<Anchor>,
    failure: Option<Failure>,
}

#[salsa::tracked]
fn kernel_unit(db: &dyn Db, file: File, index: usize, is_tidied: bool) -> Arc<Unit> {
    let (all, mut facts) = (kernels(db, file), Facts::default());
    loop {
        db.unwind_if_revision_cancelled();
        facts.have_grown = false;
        let mut unit = Emitter::new(db, file, &all.kernels[index], &all.shared, &mut facts).kernel();
        if !facts.have_grown || facts.are_final {
            if is_tidied && unit.failure.is_none() {
                opt::tidy(&mut unit.module);
            }
            return Arc::new(unit);
        }
    }
}

struct Lowered {
    /// Each with whether the host chooses its work-group size.
    kernels: Vec<(EntryPoint, bool, Arc<Unit>)>,
    shared: Shared,
    text: Arc<Preprocessed>,
    version: u32,
}

pub(super) fn program(db: &dyn Db, file: File, will_be_optimised: bool) -> Result<Box<dyn Program>, Failure> {
    let (all, mut budget) = (kernels(db, file), Budget::of(db, file));
    let lower = |(index, kernel): (usize, &sema::opencl::kernels::Kernel)| {
        let entry = EntryPoint { name: kernel.signature.name.to_string(), stage: Stage::Compute };
        let unit = kernel_unit(db, file, index, will_be_optimised);
        budget.spend(&unit.module).map(|()| (entry, kernel.required_size.is_none(), unit.clone()))
    };
    Ok(Box::new(Lowered {
        kernels: all.kernels.iter().enumerate().map(lower).collect::<Result<_, _>>()?,
        shared: all.shared.clone(),
        text: preprocessed(db, file).clone(),
        version: features(db, file).settings.version.number,
    }))
}

impl Program for Lowered {
    fn entry_points(&self) -> Vec<EntryPoint> {
        self.kernels.iter().map(|(entry, ..)| entry.clone()).collect()
    }

    fn link(self: Box<Self>, wanted: &[EntryPoint], _: bool) -> Result<Linked, Failure> {
        let Lowered { mut kernels, shared, text, version } = *self;
        kernels.retain(|(entry, ..)| wanted.contains(entry));
        if let Some(failure) = kernels.iter().find_map(|(.., unit)| unit.failure.clone()) {
            return Err(failure);
        }
        let (mut units, mut positions) = (Vec::new(), Vec::new());
        for (.., unit) in &kernels {
            units.push((&unit.module, positions.len() as u32));
            positions.extend(&unit.positions);
        }
        let has_free_size = kernels.iter().any(|(_, is_free, _)| *is_free);
        let common = units.first().map(|(first, _)| reflection::of_program(first.version, &shared, has_free_size));
        units.extend(common.iter().map(|module| (module, 0)));
        let mut module = ir::link(&units);
        // The number is as SPIR-V has it for OpenCL C: 120000 for 1.2.
        module.source.language = Some((SourceLanguage::OpenCL_C, version * 1000));
        ir::update_interfaces(&mut module, Listed::Keep);
        let locate = move |position: ir::Position| Some(text.locate(*positions.get(position as usize)?)?.at);
        Ok(Linked { module, locate: Box::new(locate) })
    }
}
