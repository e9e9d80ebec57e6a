//! Makes a linked HLSL program into one that Vulkan takes.
//!
//! Vulkan wants each use of a resource or an interpolant to name its variable, and each offset of a sample to be a
//! constant. These can often be read off the module as it is. Where they cannot, it is optimised a step further, and
//! no more than that.

mod combined;
mod editor;
mod interpolants;
mod non_uniform;
mod offsets;
mod origins;
mod uses;

use ir::Module;
use sema::interface::Interface;
use sema::qualifiers::{Flags, Slot};
use syntax::Symbol;

use crate::Failure;

/// A resource's variable, or that of its counter.
#[derive(Clone, Debug)]
pub(super) struct Descriptor {
    handle: u32,
    name: Symbol,
    set: u32,
    binding: u32,
    is_counter: bool,
    is_combined: bool,
}

pub(super) fn descriptors(interface: &Interface) -> Vec<Descriptor> {
    let describe = |variable: &sema::interface::Variable| {
        let (declared, qualifiers) = (&variable.declared, &variable.qualifiers);
        Some(Descriptor {
            handle: variable.handle,
            name: declared.name,
            set: qualifiers.get(Slot::Set)?,
            binding: qualifiers.get(Slot::Binding)?,
            is_counter: !declared.ty.innermost().is_object(),
            is_combined: qualifiers.has(Flags::COMBINED),
        })
    };
    interface.variables.iter().filter_map(describe).collect()
}

/// Each is tried only if those before it leave something open. None moves a load or a store past another, since
/// two uses that are still open may turn out to be the same memory.
const STEPS: [&[&str]; 4] = [
    &["inline", "eliminate-dead-functions", "private-to-local", "scalar-replacement", "ssa-rewrite"],
    FOLD,
    FOLD,
    FOLD,
];
const FOLD: &[&str] = &[
    "ccp",
    "simplify-instructions",
    "eliminate-dead-branches",
    "merge-blocks",
    "loop-unroll",
    "scalar-replacement",
    "ssa-rewrite",
    "ccp",
    "simplify-instructions",
    "eliminate-dead-branches",
];

pub(super) fn legalise(module: &mut Module, descriptors: &[Descriptor]) -> Result<(), Failure> {
    let mut steps = STEPS.iter();
    let resolved = loop {
        let fault = match uses::resolve(module) {
            Ok(_) if !offsets::make_constant(module) => {
                "the offset of a sample is not a constant, as Vulkan needs it to be"
            }
            Ok(_) if !interpolants::trace(module) => {
                "only an input that is a scalar or a vector can be interpolated again"
            }
            Ok(resolved) => break resolved,
            Err(fault) => fault,
        };
        let passes: Vec<_> = steps
            .next()
            .ok_or_else(|| Failure::Uncompilable(fault.into()))?
            .iter()
            .filter_map(|name| opt::find_pass(name))
            .collect();
        opt::run_passes(module, &passes, opt::Options::default()).map_err(|opt::Cancelled| Failure::Cancelled)?;
    };
    let mut has_changed = uses::replace(module, descriptors, &resolved);
    has_changed |= combined::combine(module, descriptors);
    has_changed |= non_uniform::spread(module);
    if has_changed { super::requirements::declare(module).map_err(Failure::Uncompilable) } else { Ok(()) }
}
