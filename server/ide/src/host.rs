//! The database's owner, its snapshots, and the one place that chooses a language's front end.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use codegen::spirv_source::{AssembledText, SpirvSource, spirv_source};
use codegen::{Sources, wgsl};
use salsa::Setter;
use syntax::preprocess::{FileId, FileRange};
use syntax::{Source, TextRange};
use workspace::index::Index;
use workspace::{Database, Db, Diagnostic, File, Input, Language, SourceOptions, stage_roots};

use crate::Project;
use crate::program::Program;

/// The stack that a thread needs to ask a [`Snapshot`] anything or to run a job. The front ends
/// recurse, within limits that assume this much. Only the pages that are touched cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Each change cancels the questions in progress, and waits until their snapshots are dropped.
pub struct Host {
    pub(crate) db: Database,
}

impl Host {
    pub fn new(options: SourceOptions) -> Host {
        Host { db: Database::new(options) }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { db: self.db.clone(), project: Project::default(), focus: 0 }
    }

    /// See [`Database::free_replaced_results`].
    pub fn free_replaced_results(&mut self) {
        self.db.free_replaced_results();
    }

    /// Returns whether they differ from those in force.
    pub fn set_editor_settings(&mut self, settings: SourceOptions) -> bool {
        let differ = *self.db.editor_settings() != settings;
        if differ {
            self.db.set_editor_settings(settings);
        }
        differ
    }

    /// It holds for the files that have a variant of that name.
    pub fn choose_variant(&mut self, variant: Option<String>) {
        self.db.set_flags(SourceOptions { variant, ..self.db.flags().clone() });
    }

    pub fn set_index(&mut self, index: Arc<Index>) {
        self.db.set_index(index);
    }

    /// The file at an absolute path, read from the disk on first use.
    pub fn file(&self, path: &Path) -> File {
        self.db.file(path)
    }

    /// Gives a file text that overrides the disk's.
    pub fn set_text(&mut self, path: &Path, text: &str) -> File {
        self.db.set_text(path, text)
    }

    /// As [`Host::set_text`], for bytes that may be text or a SPIR-V module.
    pub fn set_bytes(&mut self, path: &Path, bytes: &[u8]) -> File {
        self.db.set_bytes(path, bytes)
    }

    pub fn set_source(&mut self, file: File, source: Source) {
        self.db.set_source(file, source);
    }

    /// The language to assume where the file's name does not tell.
    pub fn set_language_hint(&mut self, file: File, hint: Option<Language>) {
        if file.language_hint(&self.db) != hint {
            file.set_language_hint(&mut self.db).to(hint);
        }
    }

    /// Reads from the disk again. Returns whether it changed.
    pub fn reload(&mut self, input: Input) -> bool {
        self.db.reload(input)
    }

    /// All that was ever read from the disk or looked for there.
    pub fn inputs(&self) -> Vec<(Input, PathBuf)> {
        self.db.inputs().into_iter().map(|input| (input, input.path(&self.db).to_owned())).collect()
    }

    /// The text, or why there is none.
    pub fn contents(&self, file: File) -> Result<&Source, &String> {
        file.contents(&self.db).as_ref()
    }

    pub fn path(&self, file: File) -> &Path {
        file.path(&self.db)
    }

    pub fn id(&self, file: File) -> FileId {
        file.id(&self.db)
    }

    /// What a file says about where WGSL's imports lead. A change to it may concern any document.
    pub fn import_routing(&self, file: File) -> Option<String> {
        workspace::wesl::routing(&self.db, file)
    }

    /// Whether searches pass over a file.
    pub fn is_excluded(&self, path: &Path) -> bool {
        workspace::configuration::is_excluded(&self.db, path)
    }

    /// The language that the configuration or the name gives a file, without reading it.
    pub fn language_of_path(&self, path: &Path) -> Option<Language> {
        workspace::configuration::stated_language(&self.db, path).or_else(|| Language::of_path(path))
    }

    /// The `shaderlens.toml` that governs a file.
    pub fn configuration_of(&self, file: File) -> Option<File> {
        workspace::configuration::nearest(&self.db, self.path(file))
    }

    pub fn language(&self, file: File) -> Language {
        workspace::language(&self.db, file)
    }
}

/// `Err` means that the host took a change meanwhile.
pub type Cancellable<T> = Result<T, salsa::Cancelled>;

/// A result, with the texts that its ranges refer to.
pub struct Answer<T> {
    pub value: T,
    pub sources: Sources,
}

/// It answers one question, which consumes it: nobody can keep the host waiting by accident.
pub struct Snapshot {
    pub(crate) db: Database,
    project: Project,
    focus: u32,
}

/// What the checker of a language with a model finds, without asking naga.
pub(crate) fn front_end_diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    match workspace::language(db, file) {
        Language::Wgsl => sema::wgsl::diagnostics(db, file).to_vec(),
        _ => sema::diagnostics(db, file),
    }
}

/// Whether a program leaves out some text of its own root.
pub(crate) fn skips(db: &dyn Db, root: File, at: FileRange) -> bool {
    let inactive = sema::model::model(db, root).map(|model| model.inactive(at.file)).unwrap_or_default();
    inactive.into_iter().any(|lines| sema::model::encloses(lines, at.range))
}

/// The files of all the stages in a file.
fn sources_of_stages(db: &dyn Db, file: File) -> Sources {
    let others = stage_roots(db, file)[1..].iter().map(|&root| Sources::with_includes(db, root));
    others.fold(Sources::with_includes(db, file), Sources::merged)
}

impl Snapshot {
    /// Lets the answer look beyond the file's own program.
    pub fn within(self, project: Project) -> Snapshot {
        Snapshot { project, ..self }
    }

    pub(crate) fn search<T>(self, ask: impl FnOnce(&dyn Db, &Project) -> T) -> Cancellable<T> {
        self.look(ask)
    }

    /// For a first look, before the question that consumes the snapshot.
    pub(crate) fn look<T>(&self, ask: impl FnOnce(&dyn Db, &Project) -> T) -> Cancellable<T> {
        salsa::Cancelled::catch(AssertUnwindSafe(|| ask(&self.db, &self.project)))
    }

    /// In a file with several stages, the answer comes from one that reads the text at `offset`.
    pub(crate) fn at(self, offset: u32) -> Snapshot {
        Snapshot { focus: offset, ..self }
    }

    /// Answers from the model. A language that has none gives the empty answer.
    pub(crate) fn analyse<T: Default>(
        self,
        file: File,
        feature: impl FnOnce(&Program<'_>) -> T,
    ) -> Cancellable<Answer<T>> {
        self.analyse_or(file, feature, |_| T::default())
    }

    /// The same, for a feature that SPIR-V assembly has too.
    pub(crate) fn analyse_or<T: Default>(
        self,
        file: File,
        feature: impl FnOnce(&Program<'_>) -> T,
        assembly: impl FnOnce(&AssembledText) -> T,
    ) -> Cancellable<Answer<T>> {
        let analysed = self.look(|db, project| {
            // The check of a new version is likely under way on another thread, and needs all but this.
            if sema::model::has_model(workspace::language(db, file)) {
                sema::model::text(db, file);
            }
            let (roots, focus) =
                (stage_roots(db, file), FileRange { file: file.id(db), range: TextRange::new(self.focus, self.focus) });
            let in_focus = || roots.iter().copied().filter(|_| roots.len() > 1).find(|&root| !skips(db, root, focus));
            let root = project.includer_of(db, file).or_else(in_focus).unwrap_or(file);
            project.read(db, root, |program| Answer {
                value: feature(&program.in_file(file.id(db))),
                sources: if roots.len() > 1 {
                    program.sources().merged(sources_of_stages(db, file))
                } else {
                    program.sources()
                },
            })
        })?;
        let assembled = |source: Arc<SpirvSource>| source.text().map(assembly).unwrap_or_default();
        analysed.map_or_else(|| self.dispatch(file, |_| T::default(), |_| T::default(), assembled), Ok)
    }

    /// Answers with the function for the file's language. naga and the assembler cannot be cancelled,
    /// so those for WGSL and SPIR-V run after the database is released.
    pub(crate) fn dispatch<T>(
        self,
        file: File,
        c_family: impl FnOnce(&dyn Db) -> T,
        wgsl: impl FnOnce(Arc<wgsl::Shader>) -> T,
        spirv: impl FnOnce(Arc<SpirvSource>) -> T,
    ) -> Cancellable<Answer<T>> {
        enum Progress<T> {
            Done(T),
            Wgsl(Arc<wgsl::Shader>),
            Spirv(Arc<SpirvSource>),
        }
        let (progress, sources) = salsa::Cancelled::catch(AssertUnwindSafe(move || {
            let db = &{ self }.db;
            match workspace::language(db, file) {
                Language::Glsl | Language::Hlsl | Language::Sksl | Language::OpenCl => {
                    (Progress::Done(c_family(db)), sources_of_stages(db, file))
                }
                Language::Wgsl => (Progress::Wgsl(wgsl::shader(db, file)), Sources::with_includes(db, file)),
                Language::SpirvAssembly | Language::SpirvBinary => {
                    (Progress::Spirv(spirv_source(db, file)), Sources::single(db, file))
                }
            }
        }))?;
        let value = match progress {
            Progress::Done(value) => value,
            Progress::Wgsl(shader) => wgsl(shader),
            Progress::Spirv(source) => spirv(source),
        };
        Ok(Answer { value, sources })
    }
}
