//! The shaders around a document, for features that look beyond its own program.

use std::path::{Path, PathBuf};

use codegen::Sources;
use sema::model::{model, text};
use workspace::configuration::{is_configuration, is_excluded};
use workspace::index::is_source;
use workspace::{Db, File, workspace_files};

use crate::program::Program;

#[derive(Clone, Default)]
pub struct Project {
    /// Their text may differ from the disk's, or not be there at all.
    pub open: Vec<File>,
    /// The shader that the user wants the document read as part of; the document itself, to have it read alone.
    pub includer: Option<File>,
}

/// What was found in several programs, with the texts that its ranges refer to.
#[derive(Default)]
pub struct Across<T> {
    pub found: T,
    pub programs: Vec<Sources>,
}

/// For a file outside the workspace, the shaders in its folder.
pub(crate) fn unindexed_beside(db: &dyn Db, path: &Path) -> Vec<PathBuf> {
    let is_indexed = db.index().roots().iter().any(|root| path.starts_with(root));
    let Some(folder) = path.parent().filter(|_| !is_indexed) else { return Vec::new() };
    let files = db.folder(folder).entries(db).iter().filter(|entry| !entry.is_folder);
    files.map(|entry| folder.join(&entry.name)).filter(|path| is_source(path)).collect()
}

impl Project {
    /// The shaders whose text passes a test. Those that fail it stay out of the database.
    pub(crate) fn shaders(&self, db: &dyn Db, near: Option<File>, test: impl Fn(&str) -> bool) -> Vec<File> {
        let beside = near.map(|file| unindexed_beside(db, file.path(db))).unwrap_or_default();
        let mut found: Vec<File> = self.open.iter().copied().filter(|file| test(&file.source(db).text())).collect();
        for path in workspace_files(db).iter().chain(&beside).filter(|path| is_source(path)) {
            db.unwind_if_revision_cancelled();
            if self.open.iter().all(|file| file.path(db) != path)
                && workspace::read_text(path).is_ok_and(|text| test(&text))
                && !is_excluded(db, path)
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
        let model = model(db, root).filter(|_| !is_configuration(root.path(db)))?;
        Some(ask(&Program {
            db,
            model: &*model,
            project: self,
            root,
            file: root.id(db),
            text: text(db, root.whole(db)),
        }))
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
