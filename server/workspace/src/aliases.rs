//! One file can have several paths: through symbolic links, and in any letter case on some file systems.
//!
//! A [`File`] keeps the path that it was asked for by, since its name and its neighbours give it meaning.

use std::path::{Component, Path, PathBuf};

use crate::{Db, File};

/// With no link in it, and in its true case. `None` if nothing is there.
pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// Removes `.` and `..`, so that files that do not exist have one name too. It still leads where the system would go.
pub fn normalise(path: &Path) -> PathBuf {
    normalise_by(path, &real_path)
}

/// The same for queries. It asks the disk once, and a change to a link wakes them.
pub(crate) fn normalise_in(db: &dyn Db, path: &Path) -> PathBuf {
    normalise_by(path, &|path| db.real_path(path).map(Path::to_owned))
}

/// The same, by spelling alone.
pub(crate) fn normalise_spelling(path: &Path) -> PathBuf {
    normalise_by(path, &|_| None)
}

fn normalise_by(path: &Path, real_path: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                // Windows removes `..` before it follows a link, and other systems afterwards.
                let target = if cfg!(windows) { None } else { real_path(&normal) };
                normal.pop();
                if let Some(above) = target.as_deref().map(|target| target.parent().unwrap_or(target))
                    && real_path(&normal).as_deref() != Some(above)
                {
                    normal = above.to_owned();
                }
            }
            other => normal.push(other),
        }
    }
    normal
}

impl File {
    /// Whether the other is the same file with the same text, by whatever path.
    pub fn is_alias_of(self, db: &dyn Db, other: File) -> bool {
        self == other
            || (self.source(db).len() == other.source(db).len()
                && lead_to_one(db, self.path(db), other.path(db))
                && self.source(db).text() == other.source(db).text())
    }

    /// Itself, or the document that it is open as. That must have the same neighbours, to include the same things.
    pub(crate) fn as_opened(self, db: &dyn Db) -> File {
        let (own, open) = (self.path(db), self.open_namesakes(db));
        let is_interchangeable = |other: &Path| {
            lead_to_one(db, own, other) && own.parent().zip(other.parent()).is_some_and(|(a, b)| lead_to_one(db, a, b))
        };
        if open.contains(&self) {
            return self;
        }
        open.iter().copied().find(|other| is_interchangeable(other.path(db))).unwrap_or(self)
    }
}

fn lead_to_one(db: &dyn Db, a: &Path, b: &Path) -> bool {
    db.real_path(a).is_some_and(|real| db.real_path(b) == Some(real))
}
