//! Takes from the database what a compile job needs.

use codegen::{Failure, Program};
use syntax::Severity;
use workspace::{Diagnostic, File, stage_roots};

use crate::diagnostics::of_each_stage;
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

pub struct Expansion {
    /// Only the preprocessor's.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if a diagnostic is in the way.
    pub text: Option<Result<String, Failure>>,
}

impl Snapshot {
    /// The source with its includes and macros expanded.
    pub fn expand(self, file: File) -> Cancellable<Answer<Expansion>> {
        let refusal =
            |reason: &str| Expansion { diagnostics: Vec::new(), text: Some(Err(Failure::BadRequest(reason.into()))) };
        let lacking = || refusal("this language has no preprocessor");
        let expand = |db: &dyn workspace::Db| {
            if stage_roots(db, file).len() > 1 {
                return refusal("the file holds several stages; choose one");
            }
            let program = workspace::preprocessed(db, file);
            let diagnostics: Vec<_> = program.problems.iter().map(Diagnostic::from).collect();
            Expansion { text: (!diagnostics.iter().any(blocks_compilation)).then(|| Ok(program.text())), diagnostics }
        };
        self.dispatch(file, expand, |_| lacking(), |_| lacking())
    }

    /// Checks and lowers a program. The rest is a [`crate::Job`].
    pub fn prepare(self, file: File, request: &Request) -> Cancellable<Answer<Preparation>> {
        self.dispatch(
            file,
            |db| {
                let diagnostics = of_each_stage(db, file, sema::diagnostics);
                let lower = |&root: &File| codegen::lower::program(db, root, request.optimisation.is_pipeline());
                let lower = || stage_roots(db, file).iter().map(lower).collect::<Result<_, _>>().map(codegen::join);
                Preparation { program: (!diagnostics.iter().any(blocks_compilation)).then(lower), diagnostics }
            },
            |shader| Preparation { diagnostics: shader.diagnostics(), program: shader.program().map(Ok) },
            |source| Preparation { diagnostics: source.diagnostics().to_vec(), program: source.program().map(Ok) },
        )
    }
}
