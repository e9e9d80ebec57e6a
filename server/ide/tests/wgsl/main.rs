//! WGSL from text to diagnostics.

mod builtins;
mod cases;
mod incremental;
mod robustness;

use std::path::Path;

use workspace::{Database, Diagnostic, File, SourceOptions};

fn open(text: &str) -> (Database, File) {
    let mut db = Database::new(SourceOptions::default());
    let file = db.set_text(Path::new("a.wgsl"), text);
    (db, file)
}

/// Our checker's, without the hints.
fn problems(db: &Database, file: File) -> Vec<Diagnostic> {
    sema::wgsl::diagnostics(db, file).into_iter().filter(|found| found.severity != ide::Severity::Hint).collect()
}
