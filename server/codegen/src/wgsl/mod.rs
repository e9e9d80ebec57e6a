//! WGSL that our checker accepts, compiled by naga: its verdict and its code are what a wgpu program gets.
//!
//! naga cannot be cancelled, so no query calls it. [`shader`] only gathers the inputs, and the work
//! is done on first use, by a caller that has let go of its snapshot.

mod descriptors;
mod directives;
mod errors;
mod linked;
mod memory;
mod overrides;
mod positions;
mod translate;
mod validation;
mod workgroup;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use sema::model::touches;
use sema::wgsl::Excerpt;
use syntax::preprocess::{FileId, FileRange};
use syntax::wgsl::Outline;
use syntax::{Severity, TextRange};
use workspace::{Db, Diagnostic, File, TargetEnv};

use crate::Program;
use linked::LinkedText;
use memory::Memory;
pub use sema::wgsl::codes;
pub(crate) use translate::stage;
pub(crate) use validation::root_cause;

/// One version of a WGSL file, with what it imports.
pub struct Shader {
    file: FileId,
    outline: Arc<Outline>,
    /// `None` for plain WGSL, which naga gets whole.
    excerpts: Option<Vec<Excerpt>>,
    /// Our checker's, and the lints.
    own_diagnostics: Vec<Diagnostic>,
    /// They give values to `override` declarations.
    defines: Vec<(String, String)>,
    target: TargetEnv,
    linked: OnceLock<LinkedText>,
    verdict: OnceLock<Verdict>,
    memory: Arc<Memory>,
    /// What naga said of an earlier version, which stands in until it has seen this one.
    expected: Option<Diagnostic>,
    is_settled: AtomicBool,
}

struct Verdict {
    /// Present if naga accepts the source. [`Memory`] owns it, until another version is checked.
    checked: Option<Weak<Checked>>,
    /// An error or a note. naga stops at its first complaint.
    obstacle: Option<Diagnostic>,
}

struct Checked {
    module: naga::Module,
    info: ModuleInfo,
}

#[salsa::tracked(no_eq, returns(clone))]
pub fn shader(db: &dyn Db, file: File) -> Arc<Shader> {
    let (outline, memory) = (sema::wgsl::outline(db, file, file), memory::of(db, file).clone());
    let mut own_diagnostics = sema::wgsl::diagnostics(db, file);
    own_diagnostics.extend(sema::lints::diagnostics(db, file));
    let has_errors = own_diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    let link = (!has_errors).then(|| sema::wgsl::link(db, file)).flatten();
    own_diagnostics.extend(link.as_ref().and_then(|link| link.obstacle.clone()));
    Arc::new(Shader {
        file: file.id(db),
        expected: memory.recall(|id| sema::wgsl::outline(db, file, db.file_by_id(id))),
        outline,
        excerpts: link.map(|link| link.excerpts),
        own_diagnostics,
        defines: sema::wgsl::defines(db, file),
        target: workspace::options(db, file).target_env.unwrap_or(TargetEnv::DEFAULT),
        linked: OnceLock::new(),
        verdict: OnceLock::new(),
        memory,
        is_settled: AtomicBool::new(false),
    })
}

impl Shader {
    /// All of them, which means waiting for naga.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.own_diagnostics_with(self.verdict().obstacle.as_ref())
    }

    /// Without waiting for naga. What it last said stays until it is asked again, so that nothing flickers.
    pub fn early_diagnostics(&self) -> Vec<Diagnostic> {
        let verdict = self.verdict.get().filter(|_| !self.has_errors());
        let is_repeated = |objection: &Diagnostic| {
            let overlaps = |own: FileRange| own.file == objection.at.file && touches(own.range, objection.at.range);
            self.own_diagnostics.iter().any(|own| own.severity == Severity::Error && overlaps(own.at))
        };
        let objection = verdict.map_or(&self.expected, |verdict| &verdict.obstacle).as_ref();
        self.own_diagnostics_with(objection.filter(|objection| !is_repeated(objection)))
    }

    /// Whether [`Shader::settle`] could change the early diagnostics.
    pub fn is_provisional(&self) -> bool {
        !self.has_errors() && !self.is_settled.load(Ordering::Relaxed)
    }

    /// Waits for naga. Returns whether it says something other than was expected, and that only once.
    pub fn settle(&self) -> bool {
        let differs = self.verdict().obstacle != self.expected;
        !self.is_settled.swap(true, Ordering::Relaxed) && differs
    }

    fn own_diagnostics_with(&self, objection: Option<&Diagnostic>) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<_> = self.own_diagnostics.iter().chain(objection).cloned().collect();
        // Those of other files are in order already.
        diagnostics.sort_by_key(|it| if it.at.file == self.file { it.at.range.start } else { u32::MAX });
        diagnostics
    }

    fn has_errors(&self) -> bool {
        self.own_diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// `None` if there is an error or a note.
    pub fn program(self: Arc<Shader>) -> Option<Box<dyn Program>> {
        let Verdict { checked, obstacle } = self.verdict();
        let has_notes = self.own_diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Note);
        let kept = checked.as_ref().filter(|_| obstacle.is_none() && !has_notes)?.upgrade();
        let checked = kept.or_else(|| Some(Arc::new(self.check().ok()?.0)))?;
        Some(Box::new(translate::Translation { shader: self, checked }))
    }

    fn linked(&self) -> &LinkedText {
        self.linked.get_or_init(|| match &self.excerpts {
            Some(excerpts) => LinkedText::of(excerpts),
            None => LinkedText::whole(&self.outline),
        })
    }

    fn outline_of(&self, file: FileId) -> &Arc<Outline> {
        let mut outlines = self.excerpts.iter().flatten().map(|excerpt| &excerpt.outline);
        outlines.find(|outline| outline.module.file() == file).unwrap_or(&self.outline)
    }

    /// naga never sees a source with errors. It would only repeat one, and it relies on our limits for its stack.
    fn verdict(&self) -> &Verdict {
        self.verdict.get_or_init(|| {
            if self.has_errors() {
                return Verdict { checked: None, obstacle: None };
            }
            self.memory.free_module();
            let (checked, obstacle) =
                self.check().map_or_else(|error| (None, Some(*error)), |(it, note)| (Some(it), note));
            self.memory.keep(obstacle.clone().map(|it| (self.outline_of(it.at.file).clone(), it)));
            Verdict { checked: checked.map(|it| self.memory.own(it)), obstacle }
        })
    }

    /// What naga says even of a source with errors, to hold the two against each other. It must be within our limits.
    pub fn naga_error(&self) -> Option<Diagnostic> {
        self.check().err().map(|error| *error)
    }

    /// What only naga finds wrong.
    fn objection(&self, at: FileRange, message: &str) -> Diagnostic {
        Diagnostic::new(codes::WGPU, at, format!("wgpu rejects this: {message}"))
    }

    /// For a valid source, also what keeps it from being compiled.
    fn check(&self) -> Result<(Checked, Option<Diagnostic>), Box<Diagnostic>> {
        let module =
            naga::front::wgsl::parse_str(&self.linked().text).map_err(|error| errors::describe(self, &error))?;
        let validate = |capabilities| {
            let mut validator = Validator::new(ValidationFlags::all(), capabilities);
            validator.validate(&module).map_err(|error| validation::describe(self, &error))
        };
        let (info, note) = match validate(naga::back::spv::supported_capabilities()) {
            Ok(info) => (info, None),
            Err((at, reason)) => {
                let info = validate(Capabilities::all()).map_err(|(at, reason)| self.objection(at, &reason))?;
                let message = format!("wgpu cannot compile this to SPIR-V: {reason}");
                (info, Some(Diagnostic::new(sema::codes::NOT_SUPPORTED, at, message)))
            }
        };
        let note = note.or_else(|| overrides::resolve(self, &module, &info).err().map(|note| *note));
        Ok((Checked { module, info }, note))
    }

    fn at(&self, range: TextRange) -> FileRange {
        FileRange { file: self.file, range }
    }

    fn at_span(&self, span: naga::Span) -> FileRange {
        span.to_range().and_then(|range| self.linked().source_of(range)).unwrap_or(self.at(TextRange::default()))
    }
}
