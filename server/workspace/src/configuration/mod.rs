//! `shaderlens.toml`, and the options that hold for one file once every source of them is heard.

mod read;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use syntax::preprocess::FileRange;

pub use self::read::suggestion;
use crate::{Db, Diagnostic, File, Language, SourceOptions, disk};

pub const FILE_NAME: &str = "shaderlens.toml";

pub mod codes {
    syntax::codes! {
        /// Something in `shaderlens.toml` is malformed or unknown. It is ignored, and the rest applies.
        INVALID_CONFIGURATION: Warning = "invalid-configuration";
    }
}

/// One `shaderlens.toml`.
#[derive(Default)]
pub struct Configuration {
    folder: PathBuf,
    /// The options for every file, and then each `[[files]]`.
    sections: Vec<Section>,
    variants: Vec<(String, Section)>,
    exclude: Option<Gitignore>,
    compile_commands: Option<PathBuf>,
    /// Each lists the shaders that run together.
    pub pipelines: Vec<Vec<PathBuf>>,
    /// Where each of those is named.
    pub listed_shaders: Vec<(PathBuf, FileRange)>,
    /// Only the layers above know every code.
    pub named_codes: Vec<(String, FileRange)>,
    pub problems: Vec<Diagnostic>,
}

#[derive(Default)]
struct Section {
    /// `None` for every file.
    glob: Option<Gitignore>,
    options: SourceOptions,
}

impl Configuration {
    fn matches(&self, glob: &Gitignore, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|below| glob.matched_path_or_any_parents(below, false).is_ignore())
    }

    fn covers(&self, section: &Section, path: &Path) -> bool {
        section.glob.as_ref().is_none_or(|glob| self.matches(glob, path))
    }

    fn variants_for(&self, path: &Path) -> impl Iterator<Item = &(String, Section)> {
        self.variants.iter().filter(move |(_, section)| self.covers(section, path))
    }

    /// `chosen` is the variant that the user asked for, which this file may lack.
    fn options_for(&self, path: &Path, chosen: Option<&str>) -> SourceOptions {
        let sections = self.sections.iter().filter(|section| self.covers(section, path));
        let options = sections.fold(SourceOptions::default(), |below, section| section.options.over(&below));
        let named = |wanted: &str| self.variants_for(path).find(|(name, _)| name == wanted);
        match chosen.and_then(named).or_else(|| named(options.variant.as_deref()?)) {
            Some((name, variant)) => SourceOptions { variant: Some(name.clone()), ..variant.options.over(&options) },
            None => SourceOptions { variant: None, ..options },
        }
    }
}

pub fn is_configuration(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == FILE_NAME)
}

/// The nearest one above a path. It may be unreadable.
pub fn nearest(db: &dyn Db, path: &Path) -> Option<File> {
    let mut candidates = path.ancestors().skip(1).map(|folder| db.file(&folder.join(FILE_NAME)));
    candidates.find(|file| file.contents(db).as_ref().err().is_none_or(|reason| reason != disk::NOT_FOUND))
}

#[salsa::tracked(no_eq)]
pub fn configuration(db: &dyn Db, file: File) -> Configuration {
    let folder = file.path(db).parent().unwrap_or(Path::new(""));
    read::configuration(file.id(db), folder, file.contents(db).as_ref().map(syntax::Source::text))
}

/// The one that governs a path.
pub fn governing<'db>(db: &'db dyn Db, path: &Path) -> Option<&'db Configuration> {
    nearest(db, path).map(|file| configuration(db, file))
}

/// Whether searches pass over a file.
pub fn is_excluded(db: &dyn Db, path: &Path) -> bool {
    governing(db, path).is_some_and(|it| it.exclude.as_ref().is_some_and(|glob| it.matches(glob, path)))
}

/// The language that a `[[files]]` section gives a path, which makes it a shader whatever its name.
pub fn stated_language(db: &dyn Db, path: &Path) -> Option<Language> {
    let configuration = governing(db, path).filter(|_| !is_configuration(path))?;
    let sections = configuration.sections.iter().skip(1).filter(|section| configuration.covers(section, path));
    sections.rev().find_map(|section| section.options.language)
}

/// The names of those that apply to a file, as they are written.
pub fn variants(db: &dyn Db, file: File) -> Vec<String> {
    let path = file.path(db);
    governing(db, path).into_iter().flat_map(|it| it.variants_for(path)).map(|(name, _)| name.clone()).collect()
}

/// From the strongest: flags, `shaderlens.toml`, `compile_commands.json`, the editor's settings.
#[salsa::tracked]
pub fn options(db: &dyn Db, root: File) -> SourceOptions {
    if let Some((whole, stage)) = root.view_of(db) {
        return SourceOptions { stage: Some(stage), ..options(db, whole).clone() };
    }
    let (path, flags) = (root.path(db), db.flags());
    let configuration = governing(db, path);
    let configured = configuration.map(|it| it.options_for(path, flags.variant.as_deref())).unwrap_or_default();
    let named_commands = configuration.and_then(|it| it.compile_commands.as_deref());
    let built = crate::compile_commands::options(db, path, named_commands).cloned().unwrap_or_default();
    let (language, stage) = root.chosen(db);
    let chosen = SourceOptions { language, stage, effect: root.chosen_effect(db), ..SourceOptions::default() };
    let merged = chosen.over(flags).over(&configured).over(&built).over(db.editor_settings());
    SourceOptions { variant: configured.variant, ..merged }
}
