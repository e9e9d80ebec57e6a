//! One file can have several paths: through symbolic links, and in any letter case on some file systems.
//!
//! A [`File`](crate::File) keeps the path that it was asked for by, since its name and its neighbours give it meaning.

use std::path::{Component, Path, PathBuf};

/// With no link in it, and in its true case. `None` if nothing is there.
pub(crate) fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// Removes `.` and `..`, so that files that do not exist have one name too. It still leads where the system would go.
pub fn normalise(path: &Path) -> PathBuf {
    normalise_by(path, &real_path)
}

/// The same, by spelling alone.
pub(crate) fn normalise_spelling(path: &Path) -> PathBuf {
    normalise_by(path, &|_| None)
}

pub(crate) fn normalise_by(path: &Path, real_path: &dyn Fn(&Path) -> Option<PathBuf>) -> PathBuf {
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

/// Whether two paths lead to one file with the same neighbours, so that either would include the same things.
pub(crate) fn are_interchangeable(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| real_path(path).zip(path.parent().and_then(real_path));
    are_namesakes(a, b) && place(a).is_some_and(|first| Some(first) == place(b))
}

pub(crate) fn are_namesakes(a: &Path, b: &Path) -> bool {
    a.file_name().zip(b.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
}
