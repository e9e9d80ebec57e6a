//! Follows a path from module to module.

use std::path::{Path, PathBuf};

use syntax::Symbol;

use super::packages::{self, Package};
use super::{defined, first_segment, markup};
use crate::database::Folder;
use crate::{Db, File, detect, options};

/// In order of preference.
const EXTENSIONS: [&str; 4] = ["wesl", "wgsl", "WESL", "WGSL"];
/// What a package's own module may be called inside its root.
const ROOT_MODULES: [&str; 2] = ["package", "lib"];

pub(super) fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

pub fn is_named_as_wesl(path: &Path) -> bool {
    detect::extension(path).as_deref() == Some("wesl")
}

/// Unlike the contents, it outlives an edit.
#[salsa::tracked(returns(copy))]
pub(super) fn exists(db: &dyn Db, file: File) -> bool {
    file.contents(db).is_ok()
}

fn first_file(db: &dyn Db, paths: impl IntoIterator<Item = PathBuf>) -> Option<File> {
    paths.into_iter().map(|path| db.file(&path)).find(|&file| exists(db, file))
}

/// What can come before a `::`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// WESL's `a/b` is the file `a/b.wesl`, and its children are in the folder `a/b`. Either may be missing.
    Module(PathBuf),
    /// The same, with each root that it may have.
    Package(Vec<PathBuf>),
    /// One of naga_oil's paths or the start of some, as seen from a file.
    Defined(Symbol, File),
    /// A path in quotes.
    File(File),
    /// What the host supplies.
    Constants,
}

impl Namespace {
    fn folders(&self) -> &[PathBuf] {
        match self {
            Namespace::Module(stem) => std::slice::from_ref(stem),
            Namespace::Package(roots) => roots,
            _ => &[],
        }
    }

    fn file(&self, db: &dyn Db) -> Option<File> {
        let with_extensions = |stem: PathBuf| EXTENSIONS.map(|extension| stem.with_added_extension(extension));
        match self {
            Namespace::Module(stem) => first_file(db, with_extensions(stem.clone())),
            Namespace::Package(roots) => {
                let stems = |root: &PathBuf| ROOT_MODULES.map(|name| root.join(name)).into_iter().chain([root.clone()]);
                first_file(db, roots.iter().flat_map(stems).flat_map(with_extensions))
            }
            &Namespace::Defined(path, from) => namesakes(db, path, from).iter().find(|it| it.0 == path).map(|it| it.1),
            Namespace::File(file) => Some(*file),
            Namespace::Constants => None,
        }
    }

    fn child(&self, db: &dyn Db, name: &str) -> Option<Namespace> {
        if let &Namespace::Defined(path, from) = self {
            return defined(db, Symbol::new(&format!("{path}::{name}")), from);
        }
        if name == "super" {
            return Some(Namespace::Package(vec![self.folders().first()?.parent()?.to_owned()]));
        }
        let mut children =
            self.folders().iter().filter(|_| !name.is_empty()).map(|it| Namespace::Module(it.join(name)));
        children.find(|child| child.file(db).is_some() || !db.folder(&child.folders()[0]).entries(db).is_empty())
    }

    /// The names of the modules inside, in order.
    pub fn children(&self, db: &dyn Db) -> Vec<String> {
        let names = match self {
            &Namespace::Defined(path, from) => {
                let rest = |(other, _): &(Symbol, File)| other.as_str().strip_prefix(path.as_str())?.strip_prefix("::");
                namesakes(db, path, from).iter().filter_map(rest).map(|rest| first_segment(rest).to_owned()).collect()
            }
            _ => self
                .folders()
                .iter()
                .map(|it| children_in(db, db.folder(it)))
                .find(|it| !it.is_empty())
                .unwrap_or_default(),
        };
        sorted(names)
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names.dedup();
    names
}

/// While an import is unresolved, every edit asks this for a suggestion.
#[salsa::tracked(returns(clone))]
fn children_in(db: &dyn Db, folder: Folder) -> Vec<String> {
    let folder = folder.path(db);
    let name = |file: &File| {
        let first = Path::new(file.path(db).strip_prefix(folder).ok()?.iter().next()?);
        Some(first.file_stem()?.to_str()?.to_owned()).filter(|name| !name.contains(['-', '.', ' ']))
    };
    sorted(defined::modules_below(db, folder).iter().filter_map(name).collect())
}

fn namesakes(db: &dyn Db, path: Symbol, from: File) -> &[(Symbol, File)] {
    defined::starting_with(db, from, Symbol::new(first_segment(path.as_str())))
}

fn defined(db: &dyn Db, path: Symbol, from: File) -> Option<Namespace> {
    let mut rests =
        namesakes(db, path, from).iter().filter_map(|(other, _)| other.as_str().strip_prefix(path.as_str()));
    rests.any(|rest| rest.is_empty() || rest.starts_with("::")).then_some(Namespace::Defined(path, from))
}

/// Whether a file's paths are naga_oil's rather than WESL's.
#[salsa::tracked(returns(copy))]
fn is_for_naga_oil(db: &dyn Db, file: File) -> bool {
    let markup = markup(db, file);
    markup.has_directives || (markup.imports.is_empty() && !is_named_as_wesl(file.path(db)))
}

/// A path from Bevy's `assets` folder, or from a folder above the file.
fn quoted(db: &dyn Db, from: File, path: &str) -> Option<File> {
    if let Some((name, rest)) = path.strip_prefix("embedded://").and_then(|path| path.split_once('/')) {
        let Package::Folder(folder) = packages::managed(db, from, name)? else { return None };
        return first_file(db, [folder.join("src").join(rest)]);
    }
    let above = from.path(db).ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("assets")]);
    first_file(db, above.chain(options(db, from).include_dirs.iter().cloned()).map(|folder| folder.join(path)))
}

/// The error says whether the package is known and only lacks its sources.
fn start(db: &dyn Db, from: File, name: &str) -> Result<Namespace, bool> {
    let (own, is_for_naga_oil) = (Namespace::Module(from.path(db).with_extension("")), is_for_naga_oil(db, from));
    let of_package = |package| match package {
        Package::Folder(folder) => Ok(Namespace::Package(packages::roots_in(db, &folder))),
        Package::Unavailable => Err(true),
    };
    // A host may give naga_oil a file under its own name.
    let loose = || {
        let beside = from.path(db).parent().filter(|_| is_for_naga_oil).map(Path::to_owned);
        let folders = beside.into_iter().chain(options(db, from).include_dirs.iter().cloned());
        Namespace::Package(folders.collect()).child(db, name)
    };
    match name {
        "package" => Ok(Namespace::Package(packages::own_roots(db, from))),
        "super" => own.child(db, name).ok_or(false),
        _ if name.starts_with('"') => quoted(db, from, name.trim_matches('"')).map(Namespace::File).ok_or(false),
        _ => (is_for_naga_oil.then(|| defined(db, Symbol::new(name), from)).flatten().map(Ok))
            .or_else(|| packages::listed(db, from, name).map(of_package))
            .or_else(|| loose().map(Ok))
            .or_else(|| (name == "constants").then_some(Ok(Namespace::Constants)))
            .or_else(|| packages::managed(db, from, name).map(of_package))
            .unwrap_or(Err(false)),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub namespace: Namespace,
    pub file: Option<File>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// One for each segment, for as long as they name modules.
    pub steps: Vec<Step>,
    /// The first segment is a dependency whose sources are not on this machine.
    pub is_unavailable: bool,
    /// What is wrong with a manifest that may have led further.
    pub fault: Option<String>,
}

/// `path` is written as in an import, so it starts with no imported name.
#[salsa::tracked]
pub fn route(db: &dyn Db, from: File, path: Symbol) -> Route {
    let mut segments = path.as_str().split("::");
    let first = start(db, from, segments.next().unwrap_or_default());
    let is_unavailable = first == Err(true);
    let namespaces = std::iter::successors(first.ok(), |namespace| namespace.child(db, segments.next()?));
    let steps: Vec<Step> = namespaces.map(|namespace| Step { file: namespace.file(db), namespace }).collect();
    Route { fault: (steps.len() < 2).then(|| packages::fault(db, from)).flatten(), steps, is_unavailable }
}

/// What a file's paths can start with, in order.
pub fn first_segments(db: &dyn Db, from: File) -> Vec<String> {
    let has_modules = |name: &String| {
        let steps = &route(db, from, Symbol::new(name)).steps;
        steps.iter().any(|step| step.file.is_some() || !step.namespace.children(db).is_empty())
    };
    let mut names: Vec<String> = packages::names(db, from).into_iter().filter(has_modules).collect();
    match is_for_naga_oil(db, from) {
        true => names.extend(defined::in_workspace(db).iter().map(|(path, _)| first_segment(path.as_str()).to_owned())),
        false => names.extend(["package", "super", "constants"].map(str::to_owned)),
    }
    sorted(names)
}
