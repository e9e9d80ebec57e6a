//! Finds the file that an `#include` names.

use std::cmp::Reverse;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use syntax::codes::MISSING_INCLUDE;
use syntax::preprocess::{FileId, Found, Includer, Missing};

use crate::aliases::normalise_in;
use crate::{Db, File, HostPreset, SourceOptions, disk, hosts};

pub(crate) struct Resolver<'db> {
    pub db: &'db dyn Db,
    pub root: File,
    pub options: &'db SourceOptions,
    pub host: HostPreset,
    pub host_preludes: &'db [File],
    pub epilogue: Option<File>,
    /// For each real path, the first file that was asked about.
    pub identities: FxHashMap<&'db Path, FileId>,
}

/// Where `path` would lie under a virtual prefix or in an include folder, in order.
pub fn configured_places(options: &SourceOptions, path: &str) -> Vec<PathBuf> {
    let below = |(prefix, folder): &(String, PathBuf)| {
        let rest = path.strip_prefix(prefix.trim_end_matches('/')).filter(|it| it.is_empty() || it.starts_with('/'))?;
        Some((rest.len(), folder.join(rest.trim_start_matches('/'))))
    };
    let mut mapped: Vec<_> = options.include_prefixes.iter().filter_map(below).collect();
    mapped.sort_by_key(|(unmatched, _)| *unmatched);
    let in_folders = options.include_dirs.iter().map(|dir| dir.join(path.trim_start_matches('/')));
    mapped.into_iter().map(|(_, place)| place).chain(in_folders).collect()
}

/// How far apart two files lie: steps up from the first, then steps down to the second.
pub fn distance(from: &Path, to: &Path) -> (usize, usize) {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    (from.components().count() - shared, to.components().count() - shared)
}

impl Resolver<'_> {
    fn places(&self, from: &Path, path: &str, is_angled: bool) -> Vec<PathBuf> {
        let beside = |file: &Path| file.with_file_name("").join(path);
        let mut places = configured_places(self.options, path);
        places.insert(if is_angled { places.len() } else { 0 }, beside(from));
        places.push(beside(self.root.path(self.db)));
        places
    }

    /// The file that `path` would be if letter case did not count.
    fn in_any_case(&self, path: &Path) -> Option<PathBuf> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Some(path.to_owned()) };
        let listed = |folder: &Path| {
            let names = || self.db.folder(folder).entries(self.db).iter().map(|entry| &entry.name);
            let found = names().find(|it| *it == name).or_else(|| names().find(|it| it.eq_ignore_ascii_case(name)))?;
            Some(folder.join(found))
        };
        match self.db.folder(parent).entries(self.db).is_empty() {
            true => listed(&self.in_any_case(parent)?),
            false => listed(parent),
        }
    }

    /// The nearest of the workspace's files whose path ends most like the one written.
    fn search(&self, from: &Path, path: &str) -> Option<PathBuf> {
        let written = Path::new(path);
        let parts: Vec<_> = written.components().rev().take_while(|it| matches!(it, Component::Normal(_))).collect();
        // The start of a long or rooted path may be an engine's own name for a folder.
        let needed = if path.starts_with('/') && parts.len() == 2 { 1 } else { parts.len().min(2) };
        let matching = |candidate: &Path| {
            let pairs = candidate.components().rev().zip(&parts);
            pairs.take_while(|(a, b)| a.as_os_str().eq_ignore_ascii_case(b.as_os_str())).count()
        };
        let candidates = self.db.index().namesakes(written).filter(|it| *it != from && matching(it) >= needed);
        let is_miscased = |candidate: &Path| differs_in_case(written, candidate);
        candidates.min_by_key(|it| (Reverse(matching(it)), is_miscased(it), distance(from, it))).map(Path::to_owned)
    }

    fn found(&self, file: File) -> Found {
        Found { file: file.id(self.db), source: file.source(self.db), true_spelling: None }
    }

    fn supplied_by_host(&self, path: &str) -> Option<Result<Found, Missing>> {
        if path == hosts::FLUTTER_HEADER {
            return Some(Ok(self.found(hosts::flutter_header(self.db))));
        }
        let message = || format!("three.js supplies `{path}` when it runs, so what that declares is unknown");
        (self.host == HostPreset::Three && hosts::is_chunk(path)).then(|| Err((hosts::codes::HOST_INCLUDE, message())))
    }

    fn read(&self, place: &Path, written: &str) -> Option<Result<Found, Missing>> {
        let file = self.db.file(place).as_opened(self.db);
        match file.contents(self.db) {
            Ok(_) => Some(Ok(self.found(file))),
            Err(reason) if reason == disk::NOT_FOUND => None,
            Err(reason) => Some(Err((MISSING_INCLUDE, format!("cannot read `{written}`: {reason}")))),
        }
    }
}

fn differs_in_case(written: &Path, found: &Path) -> bool {
    let pairs = written.iter().rev().zip(found.iter().rev());
    pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).any(|(a, b)| a != b)
}

/// `written`, with the letter case that its end has in `found`.
fn respelled(written: &str, found: &Path) -> String {
    let mut parts: Vec<&str> = written.split('/').collect();
    for (part, real) in parts.iter_mut().rev().zip(found.iter().rev()) {
        *part = real.to_str().filter(|real| real.eq_ignore_ascii_case(part)).unwrap_or(part);
    }
    parts.join("/")
}

impl Includer for Resolver<'_> {
    fn resolve(&mut self, from: FileId, written: &str, is_angled: bool) -> Result<Found, Missing> {
        self.db.unwind_if_revision_cancelled();
        let (from, path) = (self.db.file_by_id(from).path(self.db), written.replace('\\', "/"));
        let places = self.places(from, &path, is_angled);
        let mut failure = None;
        for outcome in places.iter().filter_map(|place| self.read(place, written)) {
            match outcome {
                Ok(found) => return Ok(found),
                Err(reason) => failure = Some(reason),
            }
        }
        if let Some(reason) = failure {
            return Err(reason);
        }
        if let Some(outcome) = self.supplied_by_host(&path) {
            return outcome;
        }
        let other_case = places.iter().find_map(|place| self.in_any_case(&normalise_in(self.db, place)));
        let found = other_case.or_else(|| self.search(from, &path)).and_then(|place| {
            let true_spelling = differs_in_case(Path::new(&path), &place).then(|| respelled(&path, &place));
            Some(self.read(&place, written)?.map(|found| Found { true_spelling, ..found }))
        });
        found.unwrap_or_else(|| {
            Err((
                MISSING_INCLUDE,
                format!("cannot find `{written}` beside this file, in an include folder or in the workspace"),
            ))
        })
    }

    fn preludes(&mut self) -> Vec<Result<Found, Missing>> {
        // A prelude that is open sees only those before it.
        let paths = self.options.preludes.iter().take_while(|path| *path != self.root.path(self.db));
        let read = |path: &PathBuf| {
            let name = path.display().to_string();
            self.read(path, &name)
                .unwrap_or_else(|| Err((MISSING_INCLUDE, format!("cannot find the prelude `{name}`"))))
        };
        self.host_preludes.iter().map(|&file| Ok(self.found(file))).chain(paths.map(read)).collect()
    }

    fn epilogue(&mut self) -> Option<Found> {
        self.epilogue.map(|file| self.found(file))
    }

    fn identity(&mut self, id: FileId) -> FileId {
        let on_disk = Some(self.db.file_by_id(id)).filter(|file| !file.is_built_in(self.db));
        let real_path = on_disk.and_then(|file| self.db.real_path(file.path(self.db)));
        real_path.map_or(id, |path| *self.identities.entry(path).or_insert(id))
    }

    fn name(&self, file: FileId) -> String {
        self.db.file_by_id(file).path(self.db).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
