//! `wesl.toml` and `Cargo.toml` as tables.

use std::path::Path;

use toml::{Table, Value};

use crate::{Db, File};

/// The error is in words for the user.
#[salsa::tracked]
fn parsed(db: &dyn Db, file: File) -> Result<Table, String> {
    file.source(db).text().parse().map_err(|error: toml::de::Error| error.message().trim_end().to_owned())
}

#[derive(Clone, Copy)]
pub(super) struct Manifest<'db> {
    pub file: File,
    pub folder: &'db Path,
    contents: &'db Result<Table, String>,
}

impl<'db> Manifest<'db> {
    pub fn of(db: &'db dyn Db, file: File) -> Option<Manifest<'db>> {
        super::namespace::exists(db, file).then_some(())?;
        Some(Manifest { file, folder: file.path(db).parent()?, contents: parsed(db, file) })
    }

    pub fn inside(db: &'db dyn Db, folder: &Path, name: &str) -> Option<Manifest<'db>> {
        Manifest::of(db, db.file(&folder.join(name)))
    }

    /// Those in the folders above a path, the nearest first.
    pub fn above(db: &'db dyn Db, path: &'db Path, name: &'db str) -> impl Iterator<Item = Manifest<'db>> {
        path.ancestors().skip(1).filter_map(move |folder| Manifest::inside(db, folder, name))
    }

    pub fn get(self, keys: &[&str]) -> Option<&'db Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.contents.as_ref().ok()?.get(*first)?, |value, key| value.get(key))
    }

    pub fn text(self, keys: &[&str]) -> Option<&'db str> {
        self.get(keys)?.as_str()
    }

    pub fn fault(self) -> Option<&'db str> {
        self.contents.as_ref().err().map(String::as_str)
    }
}
