//! Searching the folders that a command is given.

use std::path::{Path, PathBuf};

use ide::{Host, Language};

use super::Fault;

/// The shaders below a folder in order of their names, but for those that are hidden, ignored or excluded.
pub fn shaders_in(folder: &Path, host: &Host) -> Vec<Result<(PathBuf, Language), Fault>> {
    let shader = |path: PathBuf| {
        let absolute = ide::normalise(&std::path::absolute(&path).ok()?);
        // Compiled modules often lie beside their sources.
        let language = host.language_of_path(&absolute).filter(|&it| it != Language::SpirvBinary)?;
        (!path.is_dir() && !host.is_excluded(&absolute)).then_some((path, language))
    };
    let entries = ide::walk(folder).map(|entry| entry.map_err(|error| Fault::bad_call(error.to_string())));
    entries.filter_map(|entry| entry.map(|entry| shader(entry.into_path())).transpose()).collect()
}
