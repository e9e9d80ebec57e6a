//! Internal to shaderlens: files, options and the items of a program, as salsa inputs and queries.
//!
//! A program is named by its root [`File`]. This crate knows nothing of types.

mod database;
mod detect;
mod diagnostic;
mod disk;
pub mod glsl;
pub mod hlsl;
mod options;
mod program;

pub use database::{Database, Db, File};
pub use detect::{Settings, language, settings};
pub use diagnostic::Diagnostic;
pub use disk::normalise;
pub use options::{BufferLayout, Language, SourceOptions, Stage, TargetEnv};
pub use program::{Item, Surroundings, included_files, items, preprocessed};
