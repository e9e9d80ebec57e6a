//! The folders that `package::` and the names of other packages stand for.

use std::path::{Path, PathBuf};

use toml::Value;

use super::manifest::Manifest;
use super::namespace::exists;
use super::{cargo, npm};
use crate::{Db, File, normalise, options};

const MANIFEST: &str = "wesl.toml";
const OTHER_MANIFESTS: [&str; 3] = ["Cargo.toml", "package.json", "deno.json"];
/// How far above a file that belongs to no project its root may lie.
const MOST_LEVELS: usize = 4;

pub(super) enum Package {
    Folder(PathBuf),
    /// The project depends on it, but its sources are not on this machine.
    Unavailable,
}

fn declared_roots(manifest: Manifest<'_>) -> Vec<PathBuf> {
    // Earlier editions had no `[package]` heading.
    let root = manifest.text(&["package", "root"]).or_else(|| manifest.text(&["root"]));
    let root = normalise(&manifest.folder.join(root.unwrap_or("shaders")));
    match (super::namespace::is_module(&root), root.parent()) {
        (true, Some(parent)) => vec![root.with_extension(""), parent.to_owned()],
        _ => vec![root],
    }
}

/// The roots of the package in a folder, as others see it.
pub(super) fn roots_in(db: &dyn Db, folder: &Path) -> Vec<PathBuf> {
    let customary = || ["src", "src/shaders", "shaders", "."].map(|root| normalise(&folder.join(root))).to_vec();
    Manifest::inside(db, folder, MANIFEST).map_or_else(customary, declared_roots)
}

/// Where a file's `package::` may start, the likeliest first. With no `wesl.toml`, only the host program knows.
pub(super) fn own_roots(db: &dyn Db, file: File) -> Vec<PathBuf> {
    let path = file.path(db);
    let declared = Manifest::above(db, path, MANIFEST).next().map(declared_roots).unwrap_or_default();
    if declared.iter().any(|root| path.starts_with(root)) {
        return declared;
    }
    let is_project = |folder: &Path| OTHER_MANIFESTS.iter().any(|name| exists(db, db.file(&folder.join(name))));
    let project = path.ancestors().skip(1).position(is_project);
    let mut folders: Vec<&Path> = path.ancestors().skip(1).take(project.map_or(MOST_LEVELS, |it| it + 1)).collect();
    let rank = |folder: &Path| ["assets", "shaders", "src"].iter().position(|name| folder.ends_with(name));
    folders.sort_by_key(|folder| rank(folder).unwrap_or(usize::MAX));
    let configured = options(db, file).include_dirs.iter().cloned();
    declared.into_iter().chain(folders.into_iter().map(Path::to_owned)).chain(configured).collect()
}

/// Whether the nearest manifest of a package manager is Cargo's.
pub fn is_in_crate(db: &dyn Db, file: File) -> bool {
    let manifest = |folder: &Path| OTHER_MANIFESTS.iter().position(|name| exists(db, db.file(&folder.join(name))));
    file.path(db).ancestors().skip(1).find_map(manifest) == Some(0)
}

/// What `wesl.toml` lists under this name.
pub(super) fn listed(db: &dyn Db, from: File, name: &str) -> Option<Package> {
    let manifest = Manifest::above(db, from.path(db), MANIFEST).next()?;
    let entry = manifest.get(&["dependencies", name])?;
    if let Some(path) = entry.get("path").and_then(Value::as_str) {
        return Some(Package::Folder(normalise(&manifest.folder.join(path))));
    }
    let package = entry.get("package").and_then(Value::as_str).unwrap_or(name);
    Some(managed(db, from, package).unwrap_or(Package::Unavailable))
}

/// What a package manager has under this name.
pub(super) fn managed(db: &dyn Db, from: File, name: &str) -> Option<Package> {
    cargo::find(db, from, name).or_else(|| npm::find(db, from, name))
}

/// The names that may be packages, in any order.
pub(super) fn names(db: &dyn Db, from: File) -> Vec<String> {
    let table =
        Manifest::above(db, from.path(db), MANIFEST).next().and_then(|it| it.get(&["dependencies"])?.as_table());
    table.into_iter().flat_map(|table| table.keys().cloned()).chain(cargo::names(db, from)).collect()
}

/// What is wrong with a manifest that would have said where a file's packages are.
pub(super) fn fault(db: &dyn Db, from: File) -> Option<String> {
    let mut manifests = [MANIFEST, "Cargo.toml"].into_iter().flat_map(|it| Manifest::above(db, from.path(db), it));
    manifests.find_map(|it| Some(format!("`{}` cannot be read: {}", it.file.path(db).display(), it.fault()?)))
}
