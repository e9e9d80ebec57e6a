//! A diagnostic as users get it.

use syntax::preprocess::{FileProblem, FileRange};
use syntax::{Code, Severity};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub severity: Severity,
    pub message: String,
    /// It may lie in an included file.
    pub at: FileRange,
    /// A likely fix, in words.
    pub help: Option<String>,
    pub related: Vec<(FileRange, String)>,
}

impl Diagnostic {
    pub fn new(code: &'static Code, at: FileRange, message: String) -> Diagnostic {
        Diagnostic { code, severity: code.severity, message, at, help: None, related: Vec::new() }
    }
}

impl From<&FileProblem> for Diagnostic {
    fn from(problem: &FileProblem) -> Diagnostic {
        Diagnostic {
            related: problem.related.clone(),
            ..Diagnostic::new(problem.code, problem.at, problem.message.clone())
        }
    }
}
