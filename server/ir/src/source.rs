//! The source language, files and lines of a module.
//!
//! They are kept as a table and not as instructions, so that passes never meet an `OpLine` and
//! writing a module that was read cannot double them.

use rustc_hash::FxHashMap;
use spirv::SourceLanguage;

use crate::Position;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// The language and its version.
    pub language: Option<(SourceLanguage, u32)>,
    /// The main file first.
    pub files: Vec<SourceFile>,
    pub locations: FxHashMap<Position, Location>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub name: String,
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// An index into [`Source::files`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}
