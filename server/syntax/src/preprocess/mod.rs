//! The preprocessor.
//!
//! It works in runs: one chunk of a file, or several if a macro's arguments cross their border. A run
//! is remembered with the macros that it read, and replayed while they are unchanged. So an edit
//! preprocesses one chunk, and only steps over the others. In an included file, a run takes a group
//! of chunks, so that there are fewer steps.

mod condition;
mod directives;
mod driver;
mod expand;
mod macros;
mod output;
mod run;
#[cfg(test)]
mod tests;
mod text;

pub use driver::{Found, Includer, Missing, preprocess};
pub use macros::{Macro, Macros};
pub use output::{Directive, FileProblem, FileRange, Located, Preprocessed};
pub(crate) use run::RunCache;

/// A file, as numbered by the [`Includer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// The message for words after a whole directive, which some dialects only warn of.
pub const TRAILING_TEXT: &str = "unexpected text after the directive";
