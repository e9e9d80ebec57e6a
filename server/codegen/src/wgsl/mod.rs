//! WGSL, checked and compiled by naga: its verdict and its code are what a wgpu program gets.
//!
//! naga cannot be cancelled, so no query calls it. [`shader`] only gathers the inputs, and the work
//! is done on first use, by a caller that has let go of its snapshot.

mod builtins;
mod declarations;
mod directives;
mod errors;
mod limits;
mod overrides;
mod positions;
mod scan;
mod translate;
mod types;
mod unused;
mod validation;
mod workgroup;

use std::sync::{Arc, OnceLock};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use syntax::preprocess::{FileId, FileRange};
use syntax::{Source, TextRange};
use workspace::{Db, Diagnostic, File, TargetEnv};

use crate::Program;
pub use builtins::Mention;
use directives::PRELUDE;

pub mod codes {
    //! What is reported of WGSL alone.

    syntax::codes! {
        /// The source breaks a rule of WGSL that has no code of its own.
        INVALID_WGSL: Error = "invalid-wgsl";
        /// An `override` is used that has neither a default nor a value from a define.
        UNSET_OVERRIDE: Note = "unset-override";
    }
}

/// One version of a WGSL file.
pub struct Shader {
    file: FileId,
    source: Source,
    /// They give values to `override` declarations.
    defines: Vec<(String, String)>,
    target: TargetEnv,
    parsed_text: OnceLock<String>,
    verdict: OnceLock<Verdict>,
}

struct Verdict {
    /// Present if the source is valid.
    checked: Option<Checked>,
    /// An error or a note. naga stops at its first complaint.
    obstacle: Option<Diagnostic>,
}

struct Checked {
    module: naga::Module,
    info: ModuleInfo,
}

#[salsa::tracked(no_eq, returns(clone))]
pub fn shader(db: &dyn Db, file: File) -> Arc<Shader> {
    Arc::new(Shader {
        file: file.id(db),
        source: file.source(db),
        defines: db.options().defines.clone(),
        target: db.options().target_env.unwrap_or(TargetEnv::DEFAULT),
        parsed_text: OnceLock::new(),
        verdict: OnceLock::new(),
    })
}

impl Shader {
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let warning = self.checked().and_then(|checked| directives::f64_warning(self, &checked.module));
        let mut diagnostics: Vec<_> = warning.into_iter().chain(self.verdict().obstacle.clone()).collect();
        diagnostics.extend(self.checked().into_iter().flat_map(|checked| unused::hints(self, checked)));
        diagnostics.sort_by_key(|diagnostic| diagnostic.at);
        diagnostics
    }

    /// `None` if there is an error or a note.
    pub fn program(self: Arc<Shader>) -> Option<Box<dyn Program>> {
        self.verdict().obstacle.is_none().then(|| Box::new(translate::Translation(self)) as _)
    }

    fn parsed_text(&self) -> &str {
        self.parsed_text.get_or_init(|| directives::text_for_naga(&self.source.text()))
    }

    /// Its offsets are the source's.
    fn text(&self) -> &str {
        &self.parsed_text()[PRELUDE.len()..]
    }

    fn checked(&self) -> Option<&Checked> {
        self.verdict().checked.as_ref()
    }

    fn verdict(&self) -> &Verdict {
        self.verdict.get_or_init(|| match self.check() {
            Ok((checked, note)) => Verdict { checked: Some(checked), obstacle: note },
            Err(error) => Verdict { checked: None, obstacle: Some(*error) },
        })
    }

    /// For a valid source, also what keeps it from being compiled.
    fn check(&self) -> Result<(Checked, Option<Diagnostic>), Box<Diagnostic>> {
        if let Some((range, message)) = limits::first_excess(self.text()) {
            return Err(Diagnostic::new(syntax::codes::LIMIT_EXCEEDED, self.at(range), message).into());
        }
        let module =
            naga::front::wgsl::parse_str(self.parsed_text()).map_err(|error| errors::describe(self, &error))?;
        let validate = |capabilities| {
            let mut validator = Validator::new(ValidationFlags::all(), capabilities);
            validator.validate(&module).map_err(|error| Box::new(validation::describe(self, &module, &error)))
        };
        let (info, note) = match validate(naga::back::spv::supported_capabilities()) {
            Ok(info) => (info, None),
            Err(refusal) => {
                let message = format!("this cannot be compiled to SPIR-V: {}", refusal.message);
                (validate(Capabilities::all())?, Some(Diagnostic::new(sema::codes::NOT_SUPPORTED, refusal.at, message)))
            }
        };
        let note = note.or_else(|| overrides::resolve(self, &module, &info).err().map(|note| *note));
        Ok((Checked { module, info }, note))
    }

    fn at(&self, range: TextRange) -> FileRange {
        FileRange { file: self.file, range }
    }

    fn at_span(&self, span: naga::Span) -> FileRange {
        let range = span.to_range().unwrap_or_default();
        let [start, end] = [range.start, range.end].map(|offset| offset.saturating_sub(PRELUDE.len()) as u32);
        self.at(TextRange::new(start, end))
    }

    fn spelling(&self, range: TextRange) -> &str {
        self.text().get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}
