//! Valid code that is probably a mistake.
//!
//! A front end calls [`in_function`] and [`padding`] item by item, and places the findings in
//! [`crate::model::Model::lints`].

mod assignment;
pub mod codes;
mod padding;
mod reachability;
mod uniformity;
mod usage;

pub use padding::padding;
use syntax::Code;
pub use uniformity::{Divergence, divergence};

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

/// Unused variables, unreachable code, reads before writes, and outputs that are never written.
pub fn in_function(flow: &Flow) -> Vec<Finding> {
    let mut findings = usage::findings(flow);
    findings.extend(reachability::findings(flow));
    findings.extend(assignment::findings(flow));
    findings
}
