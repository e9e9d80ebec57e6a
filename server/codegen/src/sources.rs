//! The files of one program, kept for use after the snapshot is gone.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use syntax::Source;
use syntax::preprocess::{FileId, FileRange};
use workspace::{Db, File, Language};

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub source: Source,
    /// Its ranges mean nothing, and `source` is not worth showing.
    pub is_binary: bool,
    /// Its path is only a name.
    pub is_built_in: bool,
    /// The `#include` or import in the root file that first led here.
    pub included_at: Option<FileRange>,
}

impl SourceFile {
    /// The path as seen from `folder`, if it lies below.
    pub fn name_from(&self, folder: &Path) -> String {
        self.path.strip_prefix(folder).unwrap_or(&self.path).display().to_string()
    }
}

#[derive(Clone, Debug)]
pub struct Sources {
    root: FileId,
    files: FxHashMap<FileId, SourceFile>,
    /// The programs of the other stages, which diagnostics point into.
    partners: Vec<Sources>,
}

impl Sources {
    /// For a language that has no includes.
    pub fn single(db: &dyn Db, root: File) -> Sources {
        let mut sources = Sources { root: root.id(db), files: FxHashMap::default(), partners: Vec::new() };
        sources.add(db, root, None);
        sources
    }

    /// The root and all that it includes or imports.
    pub fn with_includes(db: &dyn Db, root: File) -> Sources {
        let mut sources = Sources::single(db, root);
        if workspace::language(db, root) == Language::Wgsl {
            workspace::wesl::imported_files(db, root).iter().for_each(|&(file, at)| sources.add(db, file, Some(at)));
            return sources;
        }
        for (&id, &at) in workspace::preprocessed(db, root).included_at.iter().filter(|(id, _)| **id != root.id(db)) {
            sources.add(db, db.file_by_id(id), Some(at));
        }
        sources
    }

    fn add(&mut self, db: &dyn Db, file: File, included_at: Option<FileRange>) {
        let source = file.source(db);
        let is_binary = included_at.is_none() && workspace::language(db, file) == Language::SpirvBinary;
        self.files.insert(
            file.id(db),
            SourceFile {
                path: file.path(db).to_owned(),
                source,
                is_binary,
                is_built_in: file.is_built_in(db),
                included_at,
            },
        );
    }

    pub fn with_partners(self, partners: Vec<Sources>) -> Sources {
        Sources { partners, ..self }
    }

    pub fn root_id(&self) -> FileId {
        self.root
    }

    pub fn root(&self) -> &SourceFile {
        &self.files[&self.root]
    }

    /// A file that is no part of the program stands for the root.
    pub fn get(&self, id: FileId) -> &SourceFile {
        let of_partner = || self.partners.iter().find_map(|partner| partner.files.get(&id));
        self.files.get(&id).or_else(of_partner).unwrap_or_else(|| self.root())
    }

    pub fn contains(&self, id: FileId) -> bool {
        self.files.contains_key(&id)
    }

    /// Whether it is part of the program or of a partner's.
    pub fn depends_on(&self, id: FileId) -> bool {
        self.contains(id) || self.partners.iter().any(|partner| partner.contains(id))
    }

    /// With the files of another program that has the same root.
    pub fn merged(mut self, other: Sources) -> Sources {
        other.files.into_iter().for_each(|(id, file)| _ = self.files.entry(id).or_insert(file));
        self
    }

    /// As seen from another of its files. `way_in` gives the `#include` there that leads to a file.
    pub fn rerooted(mut self, root: FileId, way_in: impl Fn(FileId) -> Option<FileRange>) -> Sources {
        self.files.iter_mut().for_each(|(&id, file)| file.included_at = way_in(id));
        Sources { root, ..self }
    }

    pub fn iter(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.values()
    }
}
