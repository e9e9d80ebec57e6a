//! Checks the stages of a pipeline against each other, as a linker does.
//!
//! Each language describes its entry points as [`shader::Shader`]s. All the rest is written once, over those.

pub(crate) mod api;
pub mod codes;
mod compare;
mod describe;
mod findings;
mod links;
mod report;
pub(crate) mod shader;

pub use describe::obscures_interface;
pub use findings::partners;
pub use report::diagnostics;
