//! Searching a folder, past what its ignore files name.
//!
//! The library can read those itself, but would wait on a pipe or fill the memory from a device, and a repository
//! can hold a link to either.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};

use crate::{aliases, disk};

/// Of those in one folder, the later overrules.
pub(crate) const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

/// Everything below a folder in order of names, but for what is hidden, what Git ignores, and other tools' stores.
pub fn walk(folder: &Path) -> ignore::Walk {
    let (root, real) = (folder.to_owned(), aliases::real_path(folder).unwrap_or_else(|| folder.to_owned()));
    let mut outer = Vec::from_iter(real.ancestors().map(Rules::of));
    outer.reverse();
    let (above, open) = (outer.len() - 1, Mutex::new(outer));
    let is_wanted = move |entry: &DirEntry| {
        let mut open = open.lock().unwrap_or_else(PoisonError::into_inner);
        open.truncate(above + entry.depth());
        let path = real.join(entry.path().strip_prefix(&root).unwrap_or(entry.path()));
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_wanted = !(is_ignored(&open, &path, is_folder) || (is_folder && is_store(&path)));
        open.extend((is_wanted && is_folder).then(|| Rules::of(&path)));
        is_wanted
    };
    let mut builder = WalkBuilder::new(folder);
    builder.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).filter_entry(is_wanted).build()
}

struct Rules {
    patterns: Gitignore,
    /// The rules of the folders around it do not hold inside.
    is_repository: bool,
}

impl Rules {
    fn of(folder: &Path) -> Rules {
        let mut builder = GitignoreBuilder::new(folder);
        for text in IGNORE_FILES.iter().filter_map(|name| disk::read_text(&folder.join(name)).ok()) {
            // Git too passes over a malformed pattern.
            text.lines().for_each(|line| _ = builder.add_line(None, line));
        }
        let patterns = builder.build().unwrap_or_else(|_| Gitignore::empty());
        Rules { patterns, is_repository: folder.join(".git").exists() }
    }
}

/// `open` holds the rules of the folders around `path`, the nearest last.
fn is_ignored(open: &[Rules], path: &Path, is_folder: bool) -> bool {
    let top = open.iter().rposition(|rules| rules.is_repository).unwrap_or(0);
    let mut verdicts = open[top..].iter().rev().map(|rules| rules.patterns.matched(path, is_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

fn is_store(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.join("CACHEDIR.TAG").exists()
}
