//! Which shaders and headers the workspace holds, and which names each includes.
//!
//! It is a picture of the disk, taken on first use. The server takes another when [`Index::is_stale`].

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::disk::{self, Stamp, stamp};
use crate::walk::{IGNORE_FILES, walk};
use crate::{Db, Language};

/// Bounds the search when the workspace is something like a home folder.
const MOST_ENTRIES: usize = 200_000;

/// Files that shaders include, but that may as well be C's.
const HEADER_EXTENSIONS: [&str; 10] = ["h", "hpp", "hxx", "inc", "inl", "incl", "cginc", "ush", "sh", "vh"];

pub fn may_be_included(path: &Path) -> bool {
    let is_header = |extension: &std::ffi::OsStr| HEADER_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it));
    path.extension().is_some_and(is_header) || is_source(path)
}

/// Whether a file is named as a shader that is written by hand.
pub fn is_source(path: &Path) -> bool {
    Language::of_path(path).is_some_and(|it| !matches!(it, Language::SpirvAssembly | Language::SpirvBinary))
}

/// The shaders in the workspace, with the headers that are not named as such.
pub fn workspace_files(db: &dyn Db) -> &[PathBuf] {
    &db.index().tree().files
}

#[derive(Default)]
pub struct Index {
    roots: Vec<PathBuf>,
    tree: OnceLock<Tree>,
    graph: OnceLock<Graph>,
}

#[derive(Default)]
struct Tree {
    files: Vec<PathBuf>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Each folder and ignore file: while these stay, so do the files.
    witnesses: Vec<(PathBuf, Stamp)>,
}

#[derive(Default)]
struct Graph {
    /// For the shaders, and the headers that they lead to.
    scanned: FxHashMap<PathBuf, (Stamp, Arc<[String]>)>,
    includers_by_name: FxHashMap<String, Vec<usize>>,
}

/// Files are matched by the last part of their path, in any letter case.
fn key(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Index {
    pub fn new(roots: Vec<PathBuf>) -> Index {
        Index { roots, ..Index::default() }
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(&self.roots))
    }

    fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(self.tree(), &Graph::default(), &|_, _| {}))
    }

    /// Takes the whole picture now. `progress` hears how many files were read, and of about how many.
    pub fn scan(&self, earlier: Option<&Index>, progress: &dyn Fn(usize, usize)) {
        let earlier = earlier.and_then(|index| index.graph.get());
        self.graph.get_or_init(|| Graph::new(self.tree(), earlier.unwrap_or(&Graph::default()), progress));
    }

    pub fn is_stale(&self) -> bool {
        let scanned = self.graph.get().into_iter().flat_map(|it| &it.scanned).map(|(path, (stamp, _))| (path, stamp));
        let witnesses = self.tree.get().into_iter().flat_map(|it| &it.witnesses).map(|(path, stamp)| (path, stamp));
        witnesses.chain(scanned).any(|(path, then)| stamp(path) != *then)
    }

    pub fn tells_the_same_as(&self, other: &Index) -> bool {
        self.tree().files == other.tree().files && self.graph().includers_by_name == other.graph().includers_by_name
    }

    /// The files that have the same name as `path`.
    pub(crate) fn namesakes(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let tree = self.tree();
        tree.by_name.get(&key(path)).into_iter().flatten().map(|&index| tree.files[index].as_path())
    }

    /// The files that may include a header, directly or not. Only preprocessing one tells for sure.
    pub fn possible_includers(&self, header: &Path) -> Vec<&Path> {
        let (tree, graph) = (self.tree(), self.graph());
        let (mut found, mut names) = (FxHashSet::default(), vec![key(header)]);
        while let Some(name) = names.pop() {
            let direct = graph.includers_by_name.get(&name).into_iter().flatten();
            names.extend(direct.filter(|&&index| found.insert(index)).map(|&index| key(&tree.files[index])));
        }
        found.into_iter().map(|index| tree.files[index].as_path()).filter(|path| *path != header).collect()
    }
}

impl Tree {
    fn new(roots: &[PathBuf]) -> Tree {
        let mut tree = Tree::default();
        for entry in roots.iter().flat_map(|root| walk(root).take(MOST_ENTRIES)).flatten() {
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                let rules = IGNORE_FILES.iter().map(|name| entry.path().join(name));
                tree.witnesses.extend(rules.filter_map(|path| stamp(&path).map(|stamp| (path, Some(stamp)))));
                tree.witnesses.push((entry.path().to_owned(), stamp(entry.path())));
            } else if may_be_included(entry.path()) {
                tree.files.push(entry.into_path());
            }
        }
        // One root may lie within another.
        tree.files.sort();
        tree.files.dedup();
        for (index, path) in tree.files.iter().enumerate() {
            tree.by_name.entry(key(path)).or_default().push(index);
        }
        tree
    }
}

impl Graph {
    fn new(tree: &Tree, earlier: &Graph, progress: &dyn Fn(usize, usize)) -> Graph {
        let mut graph = Graph::default();
        // A C++ project's own headers are never read, since no shader names them.
        let mut due: Vec<usize> = (0..tree.files.len()).filter(|&index| is_source(&tree.files[index])).collect();
        let mut done = 0;
        while let Some(&index) = due.get(done) {
            let (path, now) = (&tree.files[index], stamp(&tree.files[index]));
            let kept = earlier.scanned.get(path).filter(|(then, _)| *then == now).map(|(_, names)| names.clone());
            let names = kept.unwrap_or_else(|| disk::read_text(path).map(|it| included_names(&it)).unwrap_or_default());
            for name in names.iter() {
                let includers = graph.includers_by_name.entry(name.clone()).or_default();
                if includers.is_empty() {
                    due.extend(tree.by_name.get(name).into_iter().flatten().filter(|&&it| !is_source(&tree.files[it])));
                }
                includers.push(index);
            }
            graph.scanned.insert(path.clone(), (now, names));
            done += 1;
            progress(done, due.len());
        }
        graph
    }
}

fn included_names(text: &str) -> Arc<[String]> {
    let name = |line: &str| {
        let quoted = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        let path = quoted.trim_end().trim_start_matches(['"', '<', '\'']).split(['"', '>', '\'', ';']).next()?;
        Some(path.rsplit(['/', '\\']).next()?.to_lowercase())
    };
    text.split(['\n', '\r']).filter_map(name).collect()
}
