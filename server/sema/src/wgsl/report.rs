//! Gathers a module's problems and places them in its text.

use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::{Anchor, ItemKey, Problem, Severity, Symbol, TextRange, TokenRange};
use workspace::{Db, Diagnostic, File};

use super::aliasing;
use super::module::module_problems;
use super::queries::{Item, body, head_tree, items, outline, parts};
use super::uniformity::uniformity;
use super::unused::unused;
use crate::codes;

pub(super) fn redefinition(name: Symbol, at: TokenRange, earlier: Anchor) -> Problem {
    let mut problem = Problem::new(codes::REDEFINITION, at, format!("redefinition of `{name}`"));
    problem.related(earlier, &format!("previous definition of `{name}`"));
    problem
}

/// wgpu took `f64` with no directive until version 31.
fn severity(problem: &Problem) -> Severity {
    let is_f64 = problem.code == codes::MISSING_EXTENSION && problem.message.starts_with("`f64`");
    if is_f64 { Severity::Warning } else { problem.code.severity }
}

#[salsa::tracked(returns(deref))]
fn item_problems<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(Severity, Problem)> {
    let checked = parts(db, item).flat_map(|part| part.problems.iter().cloned());
    let aliased = body(db, item).into_iter().flat_map(|body| aliasing::problems(db, item, body));
    let problems = checked.chain(aliased).map(|problem| (severity(&problem), problem));
    problems.chain(uniformity(db, item).problems.iter().cloned()).collect()
}

pub(super) fn place(db: &dyn Db, file: File, item: ItemKey, problem: &Problem) -> Option<Diagnostic> {
    let locate = |anchor| Some(FileRange { file: file.id(db), range: outline(db, file).locate(anchor)? });
    Some(Diagnostic {
        help: problem.help.clone(),
        related: problem.related.iter().filter_map(|(anchor, text)| Some((locate(*anchor)?, text.clone()))).collect(),
        ..Diagnostic::new(problem.code, locate(Anchor { item, tokens: problem.at })?, problem.message.clone())
    })
}

/// The words that a syntax error may have kept from being declared.
fn doubtful_words(db: &dyn Db, file: File) -> FxHashSet<&'static str> {
    let mut words = FxHashSet::default();
    for (&item, placed) in items(db, file).iter().zip(&outline(db, file).items) {
        let trees = std::iter::once(&head_tree(db, item).0).chain(body(db, item).map(|body| &body.tree));
        for range in trees.flat_map(|tree| &tree.broken) {
            let tokens = placed.lexed.tokens.iter().take(range.end as usize).skip(range.start as usize);
            words.extend(tokens.map(|token| token.text.as_str()));
        }
    }
    words
}

/// Everything that is wrong with a module, in source order.
pub fn diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for &item in items(db, file) {
        for (severity, problem) in item_problems(db, item) {
            found.extend(place(db, file, item.key(db), problem).map(|it| Diagnostic { severity: *severity, ..it }));
        }
    }
    found.extend(module_problems(db, file).iter().filter_map(|(item, problem)| place(db, file, *item, problem)));
    if found.iter().any(|found| syntax::codes::ALL.contains(&found.code)) {
        let (doubtful, text) = (doubtful_words(db, file), &outline(db, file).text);
        let spelling = |range: TextRange| &text[range.start as usize..range.end as usize];
        found.retain(|found| found.code != codes::UNKNOWN_NAME || !doubtful.contains(spelling(found.at.range)));
    }
    // In broken code, something may only seem unused.
    if found.iter().all(|found| found.severity != Severity::Error) {
        found.extend(unused(db, file).iter().filter_map(|(item, hint)| place(db, file, *item, hint)));
    }
    found.sort_by_key(|diagnostic| diagnostic.at.range.start);
    // One directive mends every use.
    let mut advised = FxHashSet::default();
    found.retain(|found| found.code != codes::MISSING_EXTENSION || advised.insert(found.help.clone()));
    found
}
