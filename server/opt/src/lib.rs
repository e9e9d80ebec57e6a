//! Optimisation passes over [`ir::Module`], and the pipelines made of them.
//!
//! - [`tidy`] cleans up one unit before linking.
//! - [`optimize`] runs the whole-program pipeline, and [`run_passes`] any of [`PASSES`].
//! - [`Usage`] says which functions, variables and members the entry points use.
//!
//! Each takes a module in which [`ir::verify`] finds nothing. Each pass takes time linear in the
//! code, or nearly so, and keeps the position of every instruction that it keeps.

mod context;
mod effects;
mod flow;
mod fold;
mod graphs;
mod id_map;
mod loops;
mod memory;
mod passes;
mod pipeline;
mod prepare;
mod repair;
#[cfg(test)]
mod testing;
mod usage;

pub use passes::{PASSES, Pass, find_pass};
pub use pipeline::{Cancelled, Goal, Options, Step, optimize, run_passes, tidy};
pub use usage::Usage;
