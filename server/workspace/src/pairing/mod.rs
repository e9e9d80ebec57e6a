//! Which files hold the other stages of a shader's pipeline.

mod names;

use std::path::Path;

use rustc_hash::FxHashMap;

use self::names::Family;
use crate::configuration::{governing, is_excluded};
use crate::{Db, File, Folder, Language, Stage, language};

/// Bounds the files that one shader makes us read.
const MOST_GO_BETWEENS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline {
    /// With the file that was asked about. Those that were listed may be missing.
    pub files: Vec<File>,
    /// No configuration lists it.
    pub is_guessed: bool,
}

/// The names of a folder's shaders, by what they have in common.
#[salsa::tracked]
fn families(db: &dyn Db, folder: Folder) -> FxHashMap<Family, Vec<(String, Stage)>> {
    let mut families: FxHashMap<Family, Vec<_>> = FxHashMap::default();
    let names = folder.entries(db).iter().filter(|entry| !entry.is_folder).filter_map(|entry| entry.name.to_str());
    for name in names.filter(|name| Language::of_path(Path::new(name)).is_some()) {
        if let Some((family, stage)) = names::split(name) {
            families.entry(family).or_default().push((name.to_owned(), stage));
        }
    }
    families
}

fn listings<'db>(db: &'db dyn Db, path: &Path) -> impl Iterator<Item = &'db Vec<std::path::PathBuf>> {
    let pipelines = governing(db, path).into_iter().flat_map(|configuration| &configuration.pipelines);
    pipelines.filter(move |paths| paths.iter().any(|listed| listed == path))
}

/// The file of that name beside `file`, if a guess may put the two together.
fn neighbour(db: &dyn Db, file: File, name: &str) -> Option<File> {
    let path = file.path(db).with_file_name(name);
    let is_free = path != file.path(db) && listings(db, &path).next().is_none() && !is_excluded(db, &path);
    is_free
        .then(|| db.file(&path))
        .filter(|&other| other.contents(db).is_ok() && language(db, other) == language(db, file))
}

fn family_and_folder(db: &dyn Db, file: File) -> Option<(Family, Folder)> {
    let path = file.path(db);
    let (family, _) = names::split(path.file_name()?.to_str()?)?;
    Some((family, db.folder(path.parent()?)))
}

/// Those that list the file. Failing that, one guess: the file and its siblings, if it has any.
#[salsa::tracked(returns(deref))]
pub fn pipelines(db: &dyn Db, file: File) -> Vec<Pipeline> {
    let listed = |paths: &Vec<std::path::PathBuf>| {
        let distinct = paths.iter().enumerate().filter(|&(index, path)| !paths[..index].contains(path));
        Pipeline { files: distinct.map(|(_, path)| db.file(path)).collect(), is_guessed: false }
    };
    let configured: Vec<Pipeline> = listings(db, file.path(db)).map(listed).collect();
    if !configured.is_empty() {
        return configured;
    }
    let names = family_and_folder(db, file).and_then(|(family, folder)| families(db, folder).get(&family));
    let siblings = names.into_iter().flatten().filter_map(|(name, _)| neighbour(db, file, name));
    vec![Pipeline { files: std::iter::once(file).chain(siblings).collect(), is_guessed: true }]
}

/// The shaders beside a file that lack a first or a last stage of their own name, and so must run with others.
fn strays(db: &dyn Db, file: File) -> impl Iterator<Item = &(String, Stage)> {
    let has = |members: &[(String, Stage)], wanted: &[Stage]| members.iter().any(|(_, stage)| wanted.contains(stage));
    family_and_folder(db, file).into_iter().flat_map(move |(own, folder)| {
        let others = families(db, folder).iter().filter(move |(family, _)| **family != own).map(|(_, members)| members);
        others.filter(move |it| !has(it, &[Stage::Vertex, Stage::Mesh]) || !has(it, &[Stage::Fragment])).flatten()
    })
}

/// The tessellation and geometry shaders of other names that may come between two that seem to be a pair.
#[salsa::tracked(returns(deref))]
pub fn go_betweens(db: &dyn Db, file: File) -> Vec<File> {
    let between = strays(db, file).filter(|it| matches!(it.1, Stage::TessControl | Stage::TessEval | Stage::Geometry));
    let mut names: Vec<&str> = between.map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names.into_iter().filter_map(|name| neighbour(db, file, name)).take(MOST_GO_BETWEENS).collect()
}

/// Whether a fragment shader of another name may borrow the file's outputs.
#[salsa::tracked(returns(copy))]
pub fn may_be_shared(db: &dyn Db, file: File) -> bool {
    strays(db, file).any(|&(_, stage)| stage == Stage::Fragment)
}
