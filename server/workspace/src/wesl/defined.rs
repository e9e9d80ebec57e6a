//! naga_oil's modules, which name themselves with `#define_import_path` and may lie anywhere.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::Path;

use syntax::Symbol;

use super::namespace::is_module;
use super::packages::{self, Package};
use super::{first_segment, markup};
use crate::{Db, File, workspace_files};

/// It bounds the search of a package, which links could make endless.
const MOST_FOLDERS: usize = 300;

#[salsa::tracked(returns(copy))]
fn import_path(db: &dyn Db, file: File) -> Option<Symbol> {
    markup(db, file).import_path
}

fn named(db: &dyn Db, files: impl IntoIterator<Item = File>) -> impl Iterator<Item = (Symbol, File)> {
    files.into_iter().filter_map(move |file| Some((import_path(db, file)?, file)))
}

#[salsa::tracked(returns(deref))]
pub(super) fn in_workspace(db: &dyn Db) -> Vec<(Symbol, File)> {
    named(db, workspace_files(db).iter().filter(|path| is_module(path)).map(|path| db.file(path))).collect()
}

fn modules_in(db: &dyn Db, folder: &Path) -> impl Iterator<Item = File> {
    let paths = db.folder(folder).entries(db).iter().map(|entry| folder.join(&entry.name));
    paths.filter(|path| is_module(path)).map(|path| db.file(&path))
}

pub(super) fn modules_below(db: &dyn Db, root: &Path) -> Vec<File> {
    let (mut pending, mut files) = (VecDeque::from([root.to_owned()]), Vec::new());
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = pending.pop_front() else { break };
        let inner = db.folder(&folder).entries(db).iter().filter(|entry| entry.is_folder);
        let names = inner.filter_map(|entry| entry.name.to_str());
        let searched = names.filter(|name| !name.starts_with('.') && !matches!(*name, "target" | "node_modules"));
        pending.extend(searched.map(|name| folder.join(name)));
        files.extend(modules_in(db, &folder));
    }
    files
}

/// Those whose paths start with a segment, and of namesakes the nearest to a file first.
#[salsa::tracked(returns(deref))]
pub(super) fn starting_with(db: &dyn Db, from: File, first: Symbol) -> Vec<(Symbol, File)> {
    let (own, mut found) = (from.path(db), in_workspace(db).to_vec());
    found.extend(named(db, own.parent().into_iter().flat_map(|folder| modules_in(db, folder))));
    // By custom, the first segment is the crate's name.
    if let Some(Package::Folder(folder)) = packages::managed(db, from, first.as_str()) {
        found.extend(named(db, modules_below(db, &folder.join("src"))));
    }
    for folder in &crate::options(db, from).include_dirs {
        found.extend(named(db, modules_below(db, folder)));
    }
    found.retain(|(path, _)| first == first_segment(path.as_str()));
    let shared = |file: File| file.path(db).components().zip(own.components()).take_while(|(a, b)| a == b).count();
    found.sort_by_key(|&(path, file)| (path.as_str(), Reverse(shared(file)), file.path(db)));
    found.dedup();
    // Of two that are as near, the shorter is likely a stand-in for when a feature is off.
    for rivals in found.chunk_by_mut(|a, b| a.0 == b.0 && shared(a.1) == shared(b.1)).filter(|it| it.len() > 1) {
        rivals.sort_by_key(|&(_, file)| Reverse(file.source(db).len()));
    }
    found
}
