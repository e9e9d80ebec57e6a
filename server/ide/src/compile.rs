//! Takes from the database what a compile job needs.

use codegen::{Failure, Program};
use syntax::Severity;
use workspace::{Diagnostic, File};

use crate::diagnostics::unsupported_note;
use crate::{Answer, Cancellable, Request, Snapshot};

pub struct Preparation {
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if a diagnostic is in the way.
    pub program: Option<Result<Box<dyn Program>, Failure>>,
}

/// A note marks valid source that we cannot compile.
pub fn blocks_compilation(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.severity, Severity::Error | Severity::Note)
}

impl Snapshot {
    /// Checks and lowers a program. The rest is a [`crate::Job`].
    pub fn prepare(self, file: File, request: &Request) -> Cancellable<Answer<Preparation>> {
        self.dispatch(
            file,
            |db| {
                let diagnostics = sema::diagnostics(db, file);
                let lower = || codegen::lower::program(db, file, request.optimisation.is_pipeline());
                Preparation { program: (!diagnostics.iter().any(blocks_compilation)).then(lower), diagnostics }
            },
            |shader| Preparation { diagnostics: shader.diagnostics(), program: shader.program().map(Ok) },
            |source| Preparation { diagnostics: source.diagnostics().to_vec(), program: source.program().map(Ok) },
            |db, language| Preparation { diagnostics: unsupported_note(db, file, language), program: None },
        )
    }
}
