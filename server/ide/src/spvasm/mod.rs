//! Editor features for SPIR-V assembly.
//!
//! They read the assembler's tokens rather than its module, which lacks every instruction that has an error.

mod completion;
mod hover;
mod ids;
mod instruction;
mod reference;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use completion::completions;
pub(crate) use hover::hover;
pub(crate) use ids::{occurrences, prepare_rename, rename};
