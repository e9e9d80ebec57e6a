//! The shaders around a document, for features that look beyond its own program.

use std::path::PathBuf;

use codegen::Sources;
use sema::model::{model, text};
use walkdir::{DirEntry, WalkDir};
use workspace::{Db, File, Language};

use crate::program::Program;

/// Bounds the search when the editor was opened on something like a home folder.
const MOST_ENTRIES: usize = 200_000;

#[derive(Clone, Default)]
pub struct Project {
    /// Without any, the document's own folder is searched.
    pub folders: Vec<PathBuf>,
    /// Their text may differ from the disk's, or not be there at all.
    pub open: Vec<File>,
    /// A shader that includes the document. A header is read as part of it, so that it sees what it would there.
    pub includer: Option<File>,
}

/// What was found in several programs, with the texts that its ranges refer to.
#[derive(Default)]
pub struct Across<T> {
    pub found: T,
    pub programs: Vec<Sources>,
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "target")
}

impl Project {
    /// The shaders whose text passes a test. Those that fail it stay out of the database.
    pub(crate) fn shaders(&self, db: &dyn Db, near: Option<File>, test: impl Fn(&str) -> bool) -> Vec<File> {
        let beside = near.and_then(|file| file.path(db).parent()).filter(|_| self.folders.is_empty());
        let walks = self.folders.iter().map(WalkDir::new).chain(beside.map(|folder| WalkDir::new(folder).max_depth(1)));
        let entries = walks.flat_map(|walk| walk.sort_by_file_name().into_iter().filter_entry(is_searched));
        let mut found: Vec<File> = self.open.iter().copied().filter(|file| test(&file.source(db).text())).collect();
        for entry in entries.take(MOST_ENTRIES).flatten().filter(|entry| entry.file_type().is_file()) {
            db.unwind_if_revision_cancelled();
            let path = entry.path();
            let is_source = |language| !matches!(language, Language::SpirvAssembly | Language::SpirvBinary);
            if Language::of_path(path).is_some_and(is_source)
                && self.open.iter().all(|file| file.path(db) != path)
                && std::fs::read(path).is_ok_and(|bytes| test(&String::from_utf8_lossy(&bytes)))
            {
                found.push(db.file(path));
            }
        }
        found.sort_by_key(|file| file.path(db));
        found.dedup();
        found
    }

    /// `None` if the root's language has no front end.
    pub(crate) fn read<T>(&self, db: &dyn Db, root: File, ask: impl FnOnce(&Program<'_>) -> T) -> Option<T> {
        let model = model(db, root)?;
        Some(ask(&Program { db, model: &*model, project: self, root, file: root.id(db), text: text(db, root) }))
    }
}

impl Program<'_> {
    pub fn sources(&self) -> Sources {
        if self.model.included_files().is_empty() {
            Sources::single(self.db, self.root)
        } else {
            Sources::with_includes(self.db, self.root)
        }
    }
}
