//! Finds a crate's folder from the manifests alone. Cargo is never run.

use std::path::{Component, Path, PathBuf};

use globset::Glob;
use rustc_hash::FxHashMap;
use toml::Value;

use super::manifest::Manifest;
use super::packages::Package;
use crate::aliases::normalise_spelling;
use crate::{Db, File};

const MANIFEST: &str = "Cargo.toml";
/// It bounds what `members = ["*/*/*/*"]` can cost.
const MOST_MEMBERS: usize = 5_000;

fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

fn workspace_of<'db>(db: &'db dyn Db, manifest: Manifest<'db>) -> Manifest<'db> {
    let named = manifest.text(&["package", "workspace"]);
    let named = named.and_then(|path| Manifest::inside(db, &manifest.folder.join(path), MANIFEST));
    let is_root = |other: &Manifest<'_>| other.get(&["workspace"]).is_some();
    named.or_else(|| Manifest::above(db, manifest.file.path(db), MANIFEST).find(is_root)).unwrap_or(manifest)
}

fn matching_folders(db: &dyn Db, base: &Path, pattern: &str) -> Vec<PathBuf> {
    let descend = |folders: Vec<PathBuf>, component: Component<'_>| {
        let name = component.as_os_str().to_string_lossy();
        let Some(glob) = name.contains(['*', '?', '[']).then(|| Glob::new(&name).ok()).flatten() else {
            return folders.iter().map(|folder| folder.join(component)).collect();
        };
        let matcher = &glob.compile_matcher();
        let inside = folders.iter().flat_map(|folder| {
            let entries = db.folder(folder).entries(db).iter();
            entries.filter(|entry| entry.is_folder && matcher.is_match(&entry.name)).map(|it| folder.join(&it.name))
        });
        inside.take(MOST_MEMBERS).collect()
    };
    Path::new(pattern).components().fold(vec![base.to_owned()], descend)
}

/// The folders of a workspace's crates by their names, its own crate's too.
#[salsa::tracked]
fn members(db: &dyn Db, workspace: File) -> FxHashMap<String, PathBuf> {
    let Some(workspace) = Manifest::of(db, workspace) else { return FxHashMap::default() };
    let patterns = workspace.get(&["workspace", "members"]).and_then(Value::as_array).into_iter().flatten();
    let folders = patterns.filter_map(Value::as_str).flat_map(|it| matching_folders(db, workspace.folder, it));
    let crates = folders.filter_map(|folder| Manifest::inside(db, &folder, MANIFEST)).chain([workspace]);
    crates.filter_map(|it| Some((identifier(it.text(&["package", "name"])?), it.folder.to_owned()))).collect()
}

struct Dependency<'db> {
    /// What the dependent calls it.
    name: String,
    package: &'db str,
    folder: Option<PathBuf>,
}

fn dependencies<'db>(manifest: Manifest<'db>, workspace: Manifest<'db>) -> Vec<Dependency<'db>> {
    let targets = manifest.get(&["target"]).and_then(Value::as_table).into_iter().flat_map(|it| it.values());
    let own = ["dependencies", "dev-dependencies", "build-dependencies"].map(|key| manifest.get(&[key]));
    let tables = own.into_iter().chain(targets.map(|target| target.get("dependencies"))).flatten();
    let dependency = |(name, entry): (&'db String, &'db Value)| {
        let inherited = entry.get("workspace").and_then(|_| workspace.get(&["workspace", "dependencies", name]));
        let (entry, base) = inherited.map_or((entry, manifest.folder), |entry| (entry, workspace.folder));
        // Cargo follows no link here either.
        let folder = entry.get("path").and_then(Value::as_str).map(|path| normalise_spelling(&base.join(path)));
        Dependency {
            name: identifier(name),
            package: entry.get("package").and_then(Value::as_str).unwrap_or(name),
            folder,
        }
    };
    tables.filter_map(Value::as_table).flatten().map(dependency).collect()
}

/// Where Cargo has unpacked, or the project has vendored, the version that is locked.
fn locked(db: &dyn Db, workspace: Manifest<'_>, package: &str) -> Option<Package> {
    let entries = Manifest::inside(db, workspace.folder, "Cargo.lock")?.get(&["package"])?.as_array()?;
    let (name, version) = entries.iter().rev().find_map(|entry| {
        let name = entry.get("name")?.as_str().filter(|name| identifier(name) == identifier(package))?;
        Some((name, entry.get("version")?.as_str()?))
    })?;
    // `home_dir` may load the system's modules for looking up users, which a static binary cannot do safely.
    let folder = |variable| std::env::var_os(variable).map(PathBuf::from);
    let user = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
    let home = folder("CARGO_HOME").or_else(|| Some(folder(user)?.join(".cargo")));
    let registries = home.iter().flat_map(|home| matching_folders(db, home, "registry/src/*"));
    let unpacked = registries.map(|registry| registry.join(format!("{name}-{version}")));
    let mut folders = std::iter::once(workspace.folder.join("vendor").join(name)).chain(unpacked);
    let folder = folders.find(|folder| Manifest::inside(db, folder, MANIFEST).is_some());
    Some(folder.map_or(Package::Unavailable, Package::Folder))
}

/// The crate that a file's own crate would know by this name.
pub(super) fn find(db: &dyn Db, from: File, name: &str) -> Option<Package> {
    let (manifest, name) = (Manifest::above(db, from.path(db), MANIFEST).next()?, identifier(name));
    let workspace = workspace_of(db, manifest);
    let dependencies = dependencies(manifest, workspace);
    let direct = dependencies.iter().find(|dependency| dependency.name == name);
    let package = direct.map_or(name.clone(), |dependency| identifier(dependency.package));
    let member_of = |workspace: File| members(db, workspace).get(&package).cloned();
    // An engine's crate stands for the others of its workspace.
    let beside_dependency = |dependency: &Dependency<'_>| {
        member_of(workspace_of(db, Manifest::inside(db, dependency.folder.as_ref()?, MANIFEST)?).file)
    };
    let local = (direct.and_then(|dependency| dependency.folder.clone()))
        .or_else(|| [manifest.file, workspace.file].into_iter().find_map(member_of))
        .or_else(|| dependencies.iter().find_map(beside_dependency));
    // With no lock file, `bevy_pbr` is taken to come with `bevy`.
    let may_bring_it = |dependency: &Dependency<'_>| {
        let is_fetched = dependency.folder.as_ref().is_none_or(|it| Manifest::inside(db, it, MANIFEST).is_none());
        let rest = package.strip_prefix(&identifier(dependency.package));
        is_fetched && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    (local.map(Package::Folder))
        .or_else(|| locked(db, workspace, &package))
        .or_else(|| dependencies.iter().any(may_bring_it).then_some(Package::Unavailable))
}

/// The names that are worth offering, in any order.
pub(super) fn names(db: &dyn Db, from: File) -> Vec<String> {
    let Some(manifest) = Manifest::above(db, from.path(db), MANIFEST).next() else { return Vec::new() };
    let workspace = workspace_of(db, manifest);
    let own = dependencies(manifest, workspace).into_iter().map(|dependency| dependency.name);
    members(db, workspace.file).keys().cloned().chain(own).collect()
}
