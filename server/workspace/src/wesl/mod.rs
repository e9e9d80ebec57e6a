//! Which files the paths of WESL and naga_oil lead to. What those files declare is no concern here.

mod cargo;
mod defined;
mod manifest;
mod namespace;
mod npm;
mod packages;

use std::collections::VecDeque;
use std::sync::Arc;

pub use namespace::{Namespace, Route, Step, first_segments, is_named_as_wesl, route};
pub use packages::is_in_crate;
use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::wgsl::markup::{Markup, Segment};
use syntax::{Symbol, TextRange};

use crate::{Db, File};

/// In one piece. For plain WGSL, this is the only copy that an edit makes.
#[salsa::tracked(no_eq)]
pub fn text(db: &dyn Db, file: File) -> Arc<String> {
    Arc::new(file.source(db).text())
}

/// For a file with no markup, it stays the same through every edit.
#[salsa::tracked]
pub fn markup(db: &dyn Db, file: File) -> Markup {
    Markup::of(text(db, file))
}

/// The part of a file that steers the paths of others: all of a manifest, or what `#define_import_path` says.
pub fn routing(db: &dyn Db, file: File) -> Option<String> {
    match file.path(db) {
        path if ["wesl.toml", "Cargo.toml", "package.json"].iter().any(|name| path.ends_with(name)) => {
            Some(file.source(db).text())
        }
        path if namespace::is_module(path) => {
            // It is asked on every edit, and this reads no more than the source keeps at hand.
            let names_file = |tokens: &Vec<syntax::Token>| tokens.iter().any(|it| it.is_word("define_import_path"));
            let directive = file.contents(db).as_ref().ok()?.outer_directives().find(names_file)?;
            Some(directive.iter().map(|token| format!("{} ", token.text)).collect())
        }
        _ => None,
    }
}

pub fn joined(segments: &[Segment]) -> Symbol {
    Symbol::new(&segments.iter().map(|segment| segment.name.as_str()).collect::<Vec<_>>().join("::"))
}

/// An inline path, with the path of the import that its first segment names.
pub fn expanded(path: Symbol, imported: Symbol) -> Symbol {
    path.as_str().find("::").map_or(imported, |rest| Symbol::new(&format!("{imported}{}", &path.as_str()[rest..])))
}

pub fn first_segment(path: &str) -> &str {
    path.split_once("::").map_or(path, |(first, _)| first)
}

/// The files along the paths in any branch of a file, each with the segment or path that leads there.
#[salsa::tracked(returns(deref))]
fn dependencies(db: &dyn Db, file: File) -> Vec<(File, TextRange)> {
    let (markup, mut found) = (markup(db, file), Vec::new());
    for import in markup.imports.iter().filter(|import| !import.path.is_empty()) {
        let steps = route(db, file, joined(&import.path)).steps.iter().zip(&import.path);
        found.extend(steps.filter_map(|(step, segment)| Some((step.file?, segment.range))));
    }
    for &(path, range) in &markup.inline_paths {
        let imports = markup.imports.iter().filter(|import| import.name.name == first_segment(path.as_str()));
        let paths: Vec<Symbol> = imports.map(|import| expanded(path, joined(&import.path))).collect();
        for &path in if paths.is_empty() { std::slice::from_ref(&path) } else { &paths } {
            found.extend(route(db, file, path).steps.iter().filter_map(|step| Some((step.file?, range))));
        }
    }
    found
}

/// The files that a root may use under some defines, the nearest first, each with the path in the root that leads there.
#[salsa::tracked(returns(deref))]
pub fn imported_files(db: &dyn Db, root: File) -> Vec<(File, FileRange)> {
    let in_root = |&(file, range): &(File, TextRange)| (file, FileRange { file: root.id(db), range });
    let mut pending: VecDeque<_> = dependencies(db, root).iter().map(in_root).collect();
    let (mut seen, mut found) = (FxHashSet::from_iter([root]), Vec::new());
    while let Some((file, at)) = pending.pop_front() {
        if seen.insert(file) {
            found.push((file, at));
            pending.extend(dependencies(db, file).iter().map(|&(next, _)| (next, at)));
        }
    }
    found
}
