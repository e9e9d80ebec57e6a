//! Internal to shaderlens: editor features as functions of a database snapshot.
//!
//! A [`Host`] takes changes, and hands out a [`Snapshot`] for each question. The command line and
//! the language server see the compiler through these two alone.

mod builtins;
mod call_hierarchy;
mod choices;
mod colours;
mod compile;
mod completion;
mod configuration;
mod cost;
mod definition;
mod diagnostics;
mod disassemble;
mod fixes;
pub mod folding;
pub mod format;
mod host;
mod hover;
mod includers;
mod inlay_hints;
mod interface;
pub mod markdown;
mod program;
mod project;
mod references;
mod rename;
mod second_core;
pub mod selection;
mod semantic_tokens;
mod signature_help;
pub mod sksl;
mod spvasm;
mod stages;
mod symbols;

pub use builtins::BuiltinUse;
pub use call_hierarchy::Calls;
pub use choices::Reading;
pub use codegen::preview::{BasicBlock, FlowGraph, changed_lines};
pub use codegen::reflect::{Builtin, BuiltinKind, Place, Reflection};
pub use codegen::{
    Artifact, Checkpoint, Emit, EntryPoint, Failure, Job, Optimisation, Request, SourceFile, SourceRun, Sources,
};
pub use colours::Swatch;
pub use compile::{Expansion, Preparation, blocks_compilation};
pub use completion::{Completion, CompletionKind, CompletionOptions, Completions, Described};
pub use configuration::{CODES, Context};
pub use cost::{Costs, Definition};
pub use definition::{BuiltinPage, Destination, Goal};
pub use disassemble::disassemble;
pub use fixes::Fix;
pub use host::{Answer, Cancellable, Host, STACK_BYTES, Snapshot};
pub use hover::Hover;
pub use inlay_hints::{HintKind, InlayHint};
pub use interface::InterfaceNode;
pub use opt::PASSES;
pub use project::{Across, Project};
pub use references::Occurrence;
pub use rename::{Refusal, Renaming, TextEdit};
pub use sema::model::{Access, Entity, Include, Kind, Role, Traits};
pub use semantic_tokens::SemanticToken;
pub use signature_help::Overload;
pub use symbols::Symbol;
pub use syntax::preprocess::{FileId, FileRange};
pub use syntax::{Code, Encoding, Position, Severity, Source, TextRange};
pub use workspace::configuration::is_configuration;
pub use workspace::index::Index;
pub use workspace::{
    BufferLayout, Diagnostic, Effect, File, HostPreset, Input, Language, SourceOptions, Stage, Stamp, TargetEnv, glsl,
    hlsl, normalise, parse_define, parse_standard, read_bytes, read_standard_input, stamp, walk,
};
