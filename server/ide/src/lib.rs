//! Internal to shaderlens: editor features as functions of a database snapshot.
//!
//! A [`Host`] takes changes, and hands out a [`Snapshot`] for each question. The command line and
//! the language server see the compiler through these two alone.

mod builtins;
mod compile;
mod describe;
mod diagnostics;
mod host;
mod hover;
mod navigate;
mod render;
mod spvasm;

pub use codegen::reflect::{Builtin, BuiltinKind, Place, Reflection};
pub use codegen::{Artifact, Emit, EntryPoint, Failure, Job, Optimisation, Request, SourceFile, SourceRun, Sources};
pub use compile::{Preparation, blocks_compilation};
pub use describe::{BuiltinUse, Hover};
pub use diagnostics::unsupported_language;
pub use host::{Answer, Cancellable, Host, STACK_BYTES, Snapshot};
pub use navigate::{Completion, CompletionKind, Completions, Occurrence, Refusal, Renaming, TextEdit};
pub use opt::PASSES;
pub use syntax::preprocess::{FileId, FileRange};
pub use syntax::{Code, Encoding, Position, Severity, Source, TextRange};
pub use workspace::{Diagnostic, File, Language, SourceOptions, Stage, TargetEnv, glsl, normalise};

pub mod folding;
pub mod format;
pub mod selection;
