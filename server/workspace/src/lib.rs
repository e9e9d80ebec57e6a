//! Internal to shaderlens: files, options and the items of a program, as salsa inputs and queries.
//!
//! A program is named by its root [`File`]. This crate knows nothing of types.

mod aliases;
mod compile_commands;
pub mod configuration;
mod database;
mod detect;
mod diagnostic;
mod disk;
pub mod glsl;
pub mod hlsl;
pub mod hosts;
pub mod includes;
pub mod index;
mod opencl;
pub mod pairing;
mod program;
mod sections;
pub mod sksl;
mod source_options;
mod walk;
pub mod wesl;

pub use aliases::normalise;
pub use configuration::options;
pub use database::{Database, Db, File, Folder, Input};
pub use detect::{Settings, lacks_its_top, language, settings, states_version};
pub use diagnostic::Diagnostic;
pub use disk::{FolderEntry, Stamp, read_bytes, read_standard_input, read_text, stamp};
pub use index::workspace_files;
pub use program::{Item, Surroundings, included_files, items, outline, preprocessed};
pub use sections::{other_stages_text, stage_roots};
pub use source_options::{
    BufferLayout, Effect, HostPreset, Language, Level, SourceOptions, Stage, TargetEnv, parse_define, parse_standard,
};
pub use walk::walk;
