//! All that is wrong with a program.

use std::sync::Arc;

use codegen::Sources;
use codegen::wgsl::Shader;
use rustc_hash::FxHashSet;
use syntax::Severity;
use syntax::preprocess::FileRange;
use workspace::configuration::is_configuration;
use workspace::{Db, Diagnostic, File};

use crate::configuration::{apply_levels, problems};
use crate::stages::Stages;
use crate::{Answer, Cancellable, Snapshot, includers};

/// Waits for a slower judge, with no snapshot held. Returns whether the diagnostics should be asked for again.
type Settle = Box<dyn FnOnce() -> bool + Send>;

impl Snapshot {
    /// In the order of the source. Some may lie in included files.
    pub fn diagnostics(self, file: File) -> Cancellable<Answer<Vec<Diagnostic>>> {
        self.diagnostics_with(file, |shader| shader.diagnostics())
    }

    /// As [`Snapshot::diagnostics`], but it never waits for naga. If naga has yet to speak, it says how to ask.
    pub fn early_diagnostics(self, file: File) -> Cancellable<(Answer<Vec<Diagnostic>>, Option<Settle>)> {
        let mut settle = None;
        let answer = self.diagnostics_with(file, |shader| {
            let (is_provisional, diagnostics) = (shader.is_provisional(), shader.early_diagnostics());
            settle = is_provisional.then(|| Box::new(move || shader.settle()) as Settle);
            diagnostics
        })?;
        Ok((answer, settle))
    }

    fn diagnostics_with(
        self,
        file: File,
        wgsl: impl FnOnce(Arc<Shader>) -> Vec<Diagnostic>,
    ) -> Cancellable<Answer<Vec<Diagnostic>>> {
        let (levels, borrowed) = self.look(|db, project| {
            let borrowed = match is_configuration(file.path(db)) {
                true => Some(problems(db, file)),
                false => project.includer_of(db, file).map(|root| of_header(db, root, file)),
            };
            (workspace::options(db, file).levels.clone(), borrowed)
        })?;
        let mut answer = match borrowed {
            Some(answer) => answer,
            None => self.look(|db, project| Stages::of(db, project, file))?.added_to(self.dispatch(
                file,
                |db| of_each_stage(db, file, with_lints),
                wgsl,
                |source| source.diagnostics().to_vec(),
            )?),
        };
        apply_levels(&levels, &mut answer.value);
        Ok(answer)
    }
}

fn with_lints(db: &dyn Db, root: File) -> Vec<Diagnostic> {
    let (mut found, lints) = (sema::diagnostics(db, root), sema::lints::diagnostics(db, root));
    if !lints.is_empty() {
        found.extend(lints);
        in_order(db, root, &mut found);
    }
    drop_consequences(&mut found);
    // A host's declarations are not the user's to improve.
    found.retain(|it| {
        it.severity == Severity::Error || it.severity == Severity::Note || !db.file_by_id(it.at.file).is_built_in(db)
    });
    found
}

/// A missing file's macros and declarations can make nearly anything after it look wrong, but not two known types.
fn drop_consequences(in_order: &mut Vec<Diagnostic>) {
    use sema::codes::{INVALID_CONSTRUCTOR, INVALID_OPERANDS, NOT_ASSIGNABLE, TYPE_MISMATCH};
    use syntax::codes::MISSING_INCLUDE;
    let mut is_after_it = false;
    in_order.retain(|it| {
        is_after_it |= it.code == MISSING_INCLUDE;
        !is_after_it
            || [MISSING_INCLUDE, TYPE_MISMATCH, INVALID_OPERANDS, INVALID_CONSTRUCTOR, NOT_ASSIGNABLE]
                .contains(&it.code)
    });
}

/// What lies in an included file counts as standing at its `#include`.
fn in_order(db: &dyn Db, root: File, diagnostics: &mut [Diagnostic]) {
    let included_at = &workspace::preprocessed(db, root).included_at;
    let place = |at: FileRange| included_at.get(&at.file).filter(|_| at.file != root.id(db)).unwrap_or(&at).range.start;
    diagnostics.sort_by_key(|diagnostic| place(diagnostic.at));
}

/// A mistake in what the stages of a file share is reported once.
pub(crate) fn of_each_stage(db: &dyn Db, file: File, check: fn(&dyn Db, File) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    let roots = workspace::stage_roots(db, file);
    if roots.len() == 1 {
        return check(db, file);
    }
    let each: Vec<Vec<Diagnostic>> = roots.iter().map(|&root| check(db, root)).collect();
    // What one stage leaves unused, another may use.
    let holds_everywhere = |hint: &Diagnostic| {
        let is_skipped = |root| crate::host::skips(db, root, hint.at);
        roots.iter().zip(&each).all(|(&root, found)| found.contains(hint) || is_skipped(root))
    };
    let mut seen = FxHashSet::default();
    let all = each.iter().flatten().filter(|it| it.severity != Severity::Hint || holds_everywhere(it));
    let mut found: Vec<Diagnostic> = all.filter(|it| seen.insert((it.at, &it.message))).cloned().collect();
    in_order(db, file, &mut found);
    found
}

/// The part of a program's diagnostics that lies in one of its headers, or in what that includes.
fn of_header(db: &dyn Db, root: File, header: File) -> Answer<Vec<Diagnostic>> {
    let sources: Sources = includers::seen_from(db, root, header);
    let mut value = with_lints(db, root);
    // Another shader may use what this one does not.
    value.retain(|it| it.severity != Severity::Hint);
    value.retain(|it| it.at.file == header.id(db) || sources.get(it.at.file).included_at.is_some());
    let way_in = workspace::preprocessed(db, root).included_at.get(&header.id(db));
    for error in value.iter_mut().filter(|it| it.severity == Severity::Error) {
        error.related.extend(way_in.map(|&at| (at, "the file is checked as it is included here".to_owned())));
    }
    Answer { value, sources }
}
