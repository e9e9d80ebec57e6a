//! Valid code that is probably a mistake.
//!
//! A front end calls [`in_function`] and [`padding`] item by item, and places the findings in
//! [`crate::model::Model::lints`].

mod assignment;
pub mod codes;
mod padding;
mod reachability;
mod silence;
mod uniformity;
mod usage;

pub use padding::padding;
pub use silence::silencing_comment;
pub(crate) use silence::unsilenced;
use syntax::Code;
pub use uniformity::{Divergence, divergence};
use workspace::{Db, Diagnostic, File};

use crate::model::flow::{Flow, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: &'static Code,
    pub at: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Finding {
    fn new(code: &'static Code, at: Span, message: String) -> Finding {
        Finding { code, at, message, help: None }
    }
}

/// A program's lints, less those that comments silence.
pub fn diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut found = crate::model::model(db, file).map(|model| model.lints()).unwrap_or_default();
    found.sort_by_key(|lint| (db.file_by_id(lint.at.file).path(db), lint.at.range.start));
    // A macro may repeat its argument.
    found.dedup_by(|a, b| a.at == b.at && a.message == b.message);
    found.chunk_by(|a, b| a.at.file == b.at.file).flat_map(|lints| silence::unsilenced(db, lints)).collect()
}

/// Unused variables, unreachable code, reads before writes, and outputs that are never written.
pub fn in_function(flow: &Flow) -> Vec<Finding> {
    let mut findings = usage::findings(flow);
    findings.extend(reachability::findings(flow));
    findings.extend(assignment::findings(flow));
    findings
}
