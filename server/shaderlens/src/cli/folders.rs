//! Searching the folders that a command is given.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Fault;

/// The files below a folder in order of their names, hidden ones aside.
pub fn files_in(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Fault>> {
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(move |entry| !is_hidden(entry));
    let paths = entries.map(|entry| entry.map(DirEntry::into_path).map_err(|error| Fault::bad_call(error.to_string())));
    paths.filter(|path| !path.as_ref().is_ok_and(|path| path.is_dir()))
}
