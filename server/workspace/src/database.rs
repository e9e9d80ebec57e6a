//! The salsa database and its inputs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};
use syntax::Source;
use syntax::preprocess::FileId;

use crate::compile_commands::{self, Commands};
use crate::disk::{self, Contents, FolderEntry};
use crate::index::Index;
use crate::{Language, SourceOptions, Stage, aliases};

/// A path that someone asked about. A missing file is an input too, so creating it wakes the askers.
#[salsa::input(debug)]
pub struct File {
    #[returns(copy)]
    pub id: FileId,
    #[returns(deref)]
    pub path: PathBuf,
    /// The text, or why there is none.
    pub contents: Result<Source, String>,
    /// The bytes, if they start as a SPIR-V module does.
    pub binary: Option<Arc<[u8]>>,
    /// What the editor takes the file for.
    #[returns(copy)]
    pub language_hint: Option<Language>,
    /// It is only the root of one stage in that file, whose id, path and text it shares.
    #[returns(copy)]
    pub view_of: Option<(File, Stage)>,
    /// Its text comes with shaderlens, and its path is only a name.
    #[returns(copy)]
    pub is_built_in: bool,
    /// The open files that have its name in any letter case. They may be this one by another path.
    #[returns(deref)]
    pub(crate) open_namesakes: Vec<File>,
    /// What the user chose in the editor. It overrides all else.
    #[default]
    #[returns(copy)]
    pub chosen: (Option<Language>, Option<Stage>),
    #[default]
    #[returns(copy)]
    pub chosen_effect: Option<crate::Effect>,
}

impl File {
    /// The text, which is empty for a file that cannot be read.
    pub fn source(self, db: &dyn Db) -> Source {
        self.whole(db).contents(db).clone().unwrap_or_else(|_| Source::new(""))
    }

    /// Itself, or what it is a view of.
    pub fn whole(self, db: &dyn Db) -> File {
        self.view_of(db).map_or(self, |(whole, _)| whole)
    }
}

/// What a folder holds.
#[salsa::input(debug)]
pub struct Folder {
    #[returns(deref)]
    pub path: PathBuf,
    #[returns(deref)]
    pub entries: Vec<FolderEntry>,
}

/// A `compile_commands.json`. It is no [`File`], since it may be huge and little of it matters.
#[salsa::input(debug)]
pub struct Build {
    #[returns(deref)]
    path: PathBuf,
    pub(crate) commands: Commands,
}

/// Where a path leads.
#[salsa::input(debug)]
pub struct PathTarget {
    #[returns(deref)]
    path: PathBuf,
    real_path: Option<PathBuf>,
}

/// Anything that was read from the disk, or looked for there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    File(File),
    Folder(Folder),
    Build(Build),
    PathTarget(PathTarget),
}

impl Input {
    pub fn path(self, db: &dyn Db) -> &Path {
        match self {
            Input::File(file) => file.path(db),
            Input::Folder(folder) => folder.path(db),
            Input::Build(build) => build.path(db),
            Input::PathTarget(target) => target.path(db),
        }
    }
}

#[salsa::input(singleton)]
struct Session {
    flags: SourceOptions,
    editor_settings: SourceOptions,
    index: Arc<Index>,
}

#[salsa::db]
pub trait Db: salsa::Database {
    /// The file at a path, read from the disk on first use.
    fn file(&self, path: &Path) -> File;

    fn file_by_id(&self, id: FileId) -> File;

    fn view(&self, file: File, stage: Stage) -> File;

    /// The same name and text give the same file.
    fn built_in(&self, name: &str, text: &str) -> File;

    fn folder(&self, path: &Path) -> Folder;

    fn build(&self, path: &Path) -> Build;

    /// All the paths to one file or folder give the same. `None` if nothing is there.
    fn real_path(&self, path: &Path) -> Option<&Path>;

    /// They override all else. [`crate::options`] gives what holds for a file.
    fn flags(&self) -> &SourceOptions;

    /// All else overrides them.
    fn editor_settings(&self) -> &SourceOptions;

    fn index(&self) -> &Index;
}

#[derive(Default)]
struct Files {
    by_path: FxHashMap<PathBuf, File>,
    by_id: Vec<File>,
    views: FxHashMap<(File, Stage), File>,
    built_in: FxHashMap<(String, String), File>,
    folders: FxHashMap<PathBuf, Folder>,
    builds: FxHashMap<PathBuf, Build>,
    targets: FxHashMap<PathBuf, PathTarget>,
    /// The files whose text overrides the disk's.
    open: BTreeMap<PathBuf, File>,
}

impl Files {
    fn open_namesakes(&self, path: &Path) -> Vec<File> {
        self.open.iter().filter(|(other, _)| are_namesakes(path, other)).map(|(_, &file)| file).collect()
    }
}

fn are_namesakes(a: &Path, b: &Path) -> bool {
    a.file_name().zip(b.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// A clone is a snapshot. A change waits until every clone is dropped, and cancels their queries.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Database>,
    files: Arc<Mutex<Files>>,
}

impl Database {
    pub fn new(options: SourceOptions) -> Database {
        Database::with_storage(salsa::Storage::default(), options)
    }

    /// A database that reports salsa's events, for tests of what is recomputed.
    pub fn observed(options: SourceOptions, observer: Box<dyn Fn(salsa::Event) + Send + Sync>) -> Database {
        Database::with_storage(salsa::Storage::new(Some(observer)), options)
    }

    fn with_storage(storage: salsa::Storage<Database>, options: SourceOptions) -> Database {
        let db = Database { storage, files: Arc::default() };
        let _ =
            Session::builder(options, SourceOptions::default(), Arc::default()).durability(Durability::HIGH).new(&db);
        db
    }

    /// Frees the results that newer ones have replaced, which the next change would otherwise have to do first.
    /// While there is a clone it does nothing, so it neither waits nor cancels.
    pub fn free_replaced_results(&mut self) {
        if Arc::strong_count(&self.files) == 1 {
            salsa::Database::trigger_lru_eviction(self);
        }
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_flags(&mut self, flags: SourceOptions) {
        Session::get(self).set_flags(self).to(flags);
    }

    pub fn set_editor_settings(&mut self, settings: SourceOptions) {
        Session::get(self).set_editor_settings(self).to(settings);
    }

    pub fn set_index(&mut self, index: Arc<Index>) {
        Session::get(self).set_index(self).to(index);
    }

    /// Gives a file text that overrides the disk's, sharing what it can with the text it had.
    pub fn set_text(&mut self, path: &Path, text: &str) -> File {
        let file = self.file_or(path, |_| Ok(Contents::of(&[])));
        let source = file.contents(self).as_ref().map_or_else(|_| Some(Source::new(text)), |old| old.replaced(text));
        if let Some(source) = source {
            self.set_source(file, source);
        }
        self.set_binary(file, None);
        if self.files().open.insert(file.path(self).to_owned(), file).is_none() {
            self.tell_namesakes_of(file);
        }
        file
    }

    /// For a file that was opened or closed.
    fn tell_namesakes_of(&mut self, file: File) {
        let (mut all, open) = {
            let files = self.files();
            (Vec::from_iter(files.by_path.values().copied()), files.open_namesakes(file.path(self)))
        };
        all.retain(|other| are_namesakes(other.path(self), file.path(self)));
        all.into_iter().for_each(|other| _ = other.set_open_namesakes(self).to(open.clone()));
    }

    /// As [`Database::set_text`], for bytes that may be text or a module.
    pub fn set_bytes(&mut self, path: &Path, bytes: &[u8]) -> File {
        let Contents { text, binary } = Contents::of(bytes);
        let file = self.set_text(path, &text);
        self.set_binary(file, binary);
        file
    }

    /// Returns whether it changed.
    fn set_binary(&mut self, file: File, binary: Option<Arc<[u8]>>) -> bool {
        let differs = *file.binary(self) != binary;
        if differs {
            file.set_binary(self).to(binary);
        }
        differs
    }

    pub fn set_source(&mut self, file: File, source: Source) {
        let _previous = file.set_contents(self).to(Ok(source));
    }

    /// Reads from the disk again. Returns whether it changed.
    pub fn reload(&mut self, input: Input) -> bool {
        match input {
            Input::File(file) => self.reload_file(file),
            Input::Folder(folder) => {
                let entries = Some(disk::list(folder.path(self))).filter(|now| now != folder.entries(self));
                entries.map(|entries| folder.set_entries(self).to(entries)).is_some()
            }
            Input::Build(build) => {
                let commands = Some(compile_commands::read(build.path(self))).filter(|now| now != build.commands(self));
                commands.map(|commands| build.set_commands(self).to(commands)).is_some()
            }
            Input::PathTarget(target) => {
                let real_path = Some(aliases::real_path(target.path(self))).filter(|now| now != target.real_path(self));
                real_path.map(|real_path| target.set_real_path(self).to(real_path)).is_some()
            }
        }
    }

    fn reload_file(&mut self, file: File) -> bool {
        if self.files().open.remove(file.path(self)).is_some() {
            self.tell_namesakes_of(file);
        }
        let (text, binary) = split(disk::read(file.path(self)));
        let contents = match (text, file.contents(self)) {
            (Ok(text), Ok(old)) => old.replaced(&text).map(Ok),
            (Ok(text), Err(_)) => Some(Ok(Source::new(&text))),
            (Err(reason), old) => (old.as_ref().err() != Some(&reason)).then_some(Err(reason)),
        };
        contents.map(|contents| file.set_contents(self).to(contents)).is_some() | self.set_binary(file, binary)
    }

    /// All that was ever asked about, what is missing too.
    pub fn inputs(&self) -> Vec<Input> {
        let Files { by_path, folders, builds, targets, .. } = &*self.files();
        let mut inputs = Vec::from_iter(by_path.values().copied().map(Input::File));
        inputs.extend(folders.values().copied().map(Input::Folder));
        inputs.extend(builds.values().copied().map(Input::Build));
        inputs.extend(targets.values().copied().map(Input::PathTarget));
        inputs
    }

    fn file_or(&self, path: &Path, load: fn(&Path) -> Result<Contents, String>) -> File {
        let path = aliases::normalise_in(self, path);
        let mut files = self.files();
        if let Some(&file) = files.by_path.get(&path) {
            return file;
        }
        let (text, binary) = split(load(&path));
        let source = text.map(|text| Source::new(&text));
        let (id, namesakes) = (FileId(files.by_id.len() as u32), files.open_namesakes(&path));
        let file = File::new(self, id, path.clone(), source, binary, None, None, false, namesakes);
        files.by_id.push(file);
        files.by_path.insert(path, file);
        file
    }
}

fn split(contents: Result<Contents, String>) -> (Result<String, String>, Option<Arc<[u8]>>) {
    contents.map_or_else(|reason| (Err(reason), None), |Contents { text, binary }| (Ok(text), binary))
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn file(&self, path: &Path) -> File {
        self.file_or(path, disk::read)
    }

    fn file_by_id(&self, id: FileId) -> File {
        self.files().by_id[id.0 as usize]
    }

    fn view(&self, file: File, stage: Stage) -> File {
        let (id, path) = (file.id(self), file.path(self).to_owned());
        let make = || File::new(self, id, path, Err(String::new()), None, None, Some((file, stage)), false, Vec::new());
        *self.files().views.entry((file, stage)).or_insert_with(make)
    }

    fn built_in(&self, name: &str, text: &str) -> File {
        let Files { by_id, built_in, .. } = &mut *self.files();
        *built_in.entry((name.to_owned(), text.to_owned())).or_insert_with(|| {
            let (id, path) = (FileId(by_id.len() as u32), PathBuf::from(format!("<built-in>/{name}")));
            *by_id.push_mut(File::new(self, id, path, Ok(Source::new(text)), None, None, None, true, Vec::new()))
        })
    }

    fn folder(&self, path: &Path) -> Folder {
        let read = |path: &PathBuf| Folder::new(self, path.clone(), disk::list(path));
        let path = aliases::normalise_in(self, path);
        *self.files().folders.entry(path).or_insert_with_key(read)
    }

    fn build(&self, path: &Path) -> Build {
        let read = |path: &PathBuf| Build::new(self, path.clone(), compile_commands::read(path));
        let path = aliases::normalise_in(self, path);
        *self.files().builds.entry(path).or_insert_with_key(read)
    }

    fn real_path(&self, path: &Path) -> Option<&Path> {
        let follow = |path: &PathBuf| PathTarget::new(self, path.clone(), aliases::real_path(path));
        let targets = &mut self.files().targets;
        // Each edit asks this of many paths, and `entry` would copy them all.
        let known = targets.get(path).copied();
        let target = known.unwrap_or_else(|| *targets.entry(path.to_owned()).or_insert_with_key(follow));
        target.real_path(self).as_deref()
    }

    fn flags(&self) -> &SourceOptions {
        Session::get(self).flags(self)
    }

    fn editor_settings(&self) -> &SourceOptions {
        Session::get(self).editor_settings(self)
    }

    fn index(&self) -> &Index {
        Session::get(self).index(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocessed;

    #[test]
    fn replaced_results_are_freed_once_no_clone_is_left() {
        let (mut db, path) = (Database::new(SourceOptions::default()), std::env::temp_dir().join("a.frag"));
        let file = db.set_text(&path, "int a;");
        let replaced = Arc::downgrade(preprocessed(&db, file));
        db.set_text(&path, "int a; int b;");
        let current = Arc::downgrade(preprocessed(&db, file));
        let clone = db.clone();
        db.free_replaced_results();
        assert_eq!((replaced.strong_count(), preprocessed(&clone, file).items.len()), (1, 2));
        drop(clone);
        db.free_replaced_results();
        assert_eq!((replaced.strong_count(), current.strong_count()), (0, 1));
    }
}
