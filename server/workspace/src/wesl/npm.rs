//! Finds an npm package's folder.

use std::path::Path;

use serde_json::Value;

use super::defined::modules_below;
use super::namespace::exists;
use super::packages::{Package, roots_in};
use crate::{Db, File};

#[derive(Default, PartialEq, Eq)]
struct Manifest {
    name: Option<String>,
    dependencies: Vec<String>,
}

#[salsa::tracked]
fn parsed(db: &dyn Db, file: File) -> Manifest {
    let json: Value = serde_json::from_str(&file.source(db).text()).unwrap_or_default();
    let tables = ["dependencies", "devDependencies", "peerDependencies"].map(|key| json[key].as_object());
    let dependencies = tables.into_iter().flatten().flat_map(|table| table.keys().cloned()).collect();
    Manifest { name: json["name"].as_str().map(str::to_owned), dependencies }
}

fn manifest_in<'db>(db: &'db dyn Db, folder: &Path) -> Option<&'db Manifest> {
    let file = db.file(&folder.join("package.json"));
    exists(db, file).then(|| parsed(db, file))
}

/// WESL spells `@scope/some-name` as `scope__some_name`.
fn identifier(name: &str) -> String {
    name.trim_start_matches('@').replace('/', "__").replace('-', "_")
}

/// `name` is spelled as by npm or as in WESL. A package may name itself.
pub(super) fn find(db: &dyn Db, from: File, name: &str) -> Option<Package> {
    let (folders, is_it) = (from.path(db).ancestors().skip(1), |other: &&String| identifier(other) == identifier(name));
    let manifests = Vec::from_iter(folders.clone().filter_map(|folder| Some((folder, manifest_in(db, folder)?))));
    if let Some((folder, _)) = manifests.iter().find(|(_, manifest)| manifest.name.iter().any(|own| is_it(&own))) {
        return Some(Package::Folder(folder.to_path_buf()));
    }
    let listed = manifests.iter().flat_map(|(_, manifest)| &manifest.dependencies).find(is_it);
    let mut candidates = folders.map(|it| it.join("node_modules").join(listed.map_or(name, String::as_str)));
    let Some(folder) = candidates.find(|folder| manifest_in(db, folder).is_some()) else {
        return listed.map(|_| Package::Unavailable);
    };
    // Many hold their shaders only as JavaScript.
    let has_sources = roots_in(db, &folder).iter().any(|root| !modules_below(db, root).is_empty());
    Some(if has_sources { Package::Folder(folder) } else { Package::Unavailable })
}
