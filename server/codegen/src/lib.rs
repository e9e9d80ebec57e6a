//! Internal to shaderlens: checked programs to SPIR-V.
//!
//! Each front end yields a [`Program`], which owns its data. A [`Job`] takes it the rest of the way
//! with no database snapshot held, so that an edit never waits for the optimiser.

mod emit;
mod job;
mod joined;
pub mod lower;
mod optimise;
pub mod preview;
pub mod reflect;
mod sources;
pub mod spirv_source;
pub mod targets;
pub mod wgsl;

pub use emit::{Artifact, Emit, SourceRun};
pub use job::{EntryPoint, Failure, Job, Linked, Program, Request, stage_of};
pub use joined::join;
pub use optimise::{Checkpoint, Optimisation};
pub use sources::{SourceFile, Sources};
