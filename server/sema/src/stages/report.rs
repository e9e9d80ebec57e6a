//! Places a file's findings in the text.

use rustc_hash::FxHashSet;
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::configuration::governing;
use workspace::{Db, Diagnostic, File};

use super::codes::MISSING_STAGE;
use super::describe::{locate, shaders};
use super::findings::{Finding, findings};
use crate::lints::unsilenced;

/// What is wrong between a file's shaders and those that run with them, less what comments silence.
/// It means nothing if one of the file's own diagnostics [`super::obscures_interface`].
pub fn diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let findings = findings(db, file);
    let missing = findings.unreadable.iter().filter_map(|&other| missing_stage(db, file, other));
    let all = missing.chain(findings.found.iter().filter_map(|finding| place(db, finding)));
    // Pipelines may share a pair, and a host's declarations are not the user's to mend.
    let mut seen = FxHashSet::default();
    let own = all.filter(|it| seen.insert((it.at, it.message.clone())) && !db.file_by_id(it.at.file).is_built_in(db));
    own.filter(|diagnostic| !is_silenced(db, diagnostic)).collect()
}

fn place(db: &dyn Db, finding: &Finding) -> Option<Diagnostic> {
    let [here, there] = finding.ends.map(|(root, place)| locate(db, root, place));
    Some(Diagnostic {
        severity: finding.severity,
        help: finding.help.clone(),
        related: vec![(there?, finding.note.clone())],
        ..Diagnostic::new(finding.code, here?, finding.message.clone())
    })
}

fn missing_stage(db: &dyn Db, file: File, other: File) -> Option<Diagnostic> {
    let (path, reason) = (other.path(db), other.contents(db).as_ref().err()?);
    let entry_point = shaders(db, file).first().and_then(|shader| locate(db, file, shader.at));
    let at = entry_point.unwrap_or(FileRange { file: file.id(db), range: TextRange::default() });
    let name = path.file_name().unwrap_or_default().display();
    let message = format!("cannot read `{name}`, which is in this shader's pipeline: {reason}");
    let listed = governing(db, file.path(db))?.listed_shaders.iter().find(|(listed, _)| listed == path);
    let related = Vec::from_iter(listed.map(|(_, at)| (*at, "it is listed here".to_owned())));
    Some(Diagnostic { related, ..Diagnostic::new(MISSING_STAGE, at, message) })
}

/// A comment at either end serves both.
fn is_silenced(db: &dyn Db, diagnostic: &Diagnostic) -> bool {
    let mut ends = std::iter::once(diagnostic.at).chain(diagnostic.related.iter().map(|(at, _)| *at));
    ends.any(|at| unsilenced(db, &[Diagnostic::new(diagnostic.code, at, String::new())]).is_empty())
}
