//! Which shader a header is read as part of.

use codegen::Sources;
use sema::entry_points::entry_points;
use workspace::includes::distance;
use workspace::{Db, File, Language, preprocessed, settings, stage_roots};

use crate::{Cancellable, Project, Snapshot};

/// So many of the nearest are tried before a header is read alone.
const MOST_TRIED: usize = 64;

impl Snapshot {
    /// The shaders that include a file, the nearest first.
    pub fn includers(self, file: File) -> Cancellable<Vec<File>> {
        self.search(|db, project| {
            let is_shader = |it: &File| reader(db, *it, file).is_some_and(|root| !settings(db, root).is_header);
            let mut all: Vec<File> = project.candidates(db, file).filter(is_shader).collect();
            all.extend(project.includer_of(db, file).map(|root| root.whole(db)).filter(|active| !all.contains(active)));
            all
        })
    }

    pub fn includes(self, shader: File, header: File) -> Cancellable<bool> {
        self.search(|db, _| reader(db, shader, header).is_some())
    }
}

fn is_preprocessed(db: &dyn Db, file: File) -> bool {
    matches!(workspace::language(db, file), Language::Glsl | Language::Hlsl | Language::OpenCl)
}

/// Whether a file is no whole shader, so that it may rely on what comes before it.
fn is_fragment(db: &dyn Db, file: File) -> bool {
    let (settings, options) = (settings(db, file), workspace::options(db, file));
    let is_told = options.stage.is_some() || options.entry_point.is_some() || options.profile.is_some();
    // Asking so costs a search of the workspace, which the command line should not make for every shader.
    let has_no_entry_point = || !workspace::states_version(db, file) && entry_points(db, file).found.is_empty();
    settings.is_header || (!is_told && (workspace::lacks_its_top(db, file) || has_no_entry_point()))
}

/// The first of a shader's stages that includes `header`.
fn reader(db: &dyn Db, shader: File, header: File) -> Option<File> {
    let mut roots = stage_roots(db, shader).iter().copied().filter(|_| is_preprocessed(db, shader));
    roots.find(|&root| preprocessed(db, root).included_at.contains_key(&header.id(db)))
}

impl Project {
    /// The root of the program that `file` is read as part of, unless that is its own.
    pub(crate) fn includer_of(&self, db: &dyn Db, file: File) -> Option<File> {
        if self.includer == Some(file) || !is_preprocessed(db, file) {
            return None;
        }
        if let Some(chosen) = self.includer.and_then(|shader| reader(db, shader, file)) {
            return Some(chosen);
        }
        if !is_fragment(db, file) {
            return None;
        }
        // Headers are set aside first, as there may be many of them nearer than any shader.
        let shaders = self.candidates(db, file).filter(|&it| is_preprocessed(db, it) && !is_fragment(db, it));
        let shader = shaders.take(MOST_TRIED).find_map(|shader| reader(db, shader, file));
        // Where no shader leads here, the header that brings most with it is the next best.
        shader.or_else(|| {
            let readers = self.candidates(db, file).take(MOST_TRIED).filter_map(|header| reader(db, header, file));
            let outer = readers.filter(|&root| reader(db, file, root).is_none());
            outer.min_by_key(|&root| std::cmp::Reverse(preprocessed(db, root).included_at.len()))
        })
    }

    /// Open documents first, then by distance.
    fn candidates<'db>(&self, db: &'db dyn Db, header: File) -> impl Iterator<Item = File> + 'db {
        let own = header.path(db);
        let open = self.open.iter().map(|file| (false, file.path(db).to_owned()));
        let indexed = db.index().possible_includers(own).into_iter().map(ToOwned::to_owned);
        let mut paths: Vec<_> =
            open.chain(indexed.chain(crate::project::unindexed_beside(db, own)).map(|it| (true, it))).collect();
        paths
            .retain(|(is_closed, path)| path != own && !(*is_closed && self.open.iter().any(|it| it.path(db) == path)));
        paths.sort_by_cached_key(|(is_closed, path)| (*is_closed, distance(own, path), path.clone()));
        let wanted = paths.into_iter().filter(move |(_, path)| !workspace::configuration::is_excluded(db, path));
        wanted.map(move |(_, path)| db.file(&path))
    }
}

/// A program's files as seen from one of its headers. Only those that it brings in count as included.
pub(crate) fn seen_from(db: &dyn Db, root: File, header: File) -> Sources {
    let own = header.id(db);
    let mut led_by = rustc_hash::FxHashMap::default();
    // An `#include` is recorded before those in the file that it names.
    for &(at, included) in &preprocessed(db, root).includes {
        if let Some(origin) = if at.file == own { Some(at) } else { led_by.get(&at.file).copied() } {
            led_by.entry(included).or_insert(origin);
        }
    }
    Sources::with_includes(db, root).rerooted(own, |file| led_by.get(&file).copied().filter(|_| file != own))
}
