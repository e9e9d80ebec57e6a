//! Gathers a module's problems and places them in its text.

use rustc_hash::FxHashSet;
use syntax::preprocess::FileRange;
use syntax::wgsl::parser::parse_body;
use syntax::{Anchor, ItemKey, Problem, Severity, Symbol, TextRange, TokenRange};
use workspace::{Db, Diagnostic, File};

use super::codes::{MISSING_MODULE, SWITCHED_OFF, UNAVAILABLE_PACKAGE};
use super::module::{Module, is_plain, root};
use super::program::program_problems;
use super::queries::{Item, body, head_tree, items, parts};
use super::uniformity::uniformity;
use super::unused::unused;
use super::uses::{entry_points, imported_items, reached};
use super::{aliasing, imports};
use crate::codes;

const MOST_RELATED: usize = 8;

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

/// The items may be of any module of the same program.
pub(super) fn place(db: &dyn Db, module: Module<'_>, item: ItemKey, problem: &Problem) -> Option<Diagnostic> {
    let locate = |anchor: Anchor| {
        let id = anchor.item.module;
        Some(FileRange { file: id.file(), range: module.other(db, id).outline(db).locate(anchor)? })
    };
    Some(Diagnostic {
        help: problem.help.clone(),
        related: problem.related.iter().filter_map(|(anchor, text)| Some((locate(*anchor)?, text.clone()))).collect(),
        ..Diagnostic::new(problem.code, locate(Anchor { item, tokens: problem.at })?, problem.message.clone())
    })
}

/// The words that a syntax error may have kept from being declared.
fn doubtful_words(db: &dyn Db, module: Module<'_>) -> FxHashSet<&'static str> {
    let mut words = FxHashSet::default();
    for (&item, placed) in items(db, module).iter().zip(&module.outline(db).items) {
        let trees = std::iter::once(&head_tree(db, item).0).chain(body(db, item).map(|body| &body.tree));
        for range in trees.flat_map(|tree| &tree.broken) {
            let tokens = placed.lexed.tokens.iter().take(range.end as usize).skip(range.start as usize);
            words.extend(tokens.map(|token| token.text.as_str()));
        }
    }
    words
}

/// What is wrong with some items of a module, and with its markup.
fn in_module<'db>(db: &'db dyn Db, module: Module<'db>, items: &[Item<'db>]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for &item in items {
        for (severity, problem) in item_problems(db, item) {
            found.extend(place(db, module, item.key(db), problem).map(|it| Diagnostic { severity: *severity, ..it }));
        }
    }
    if found.iter().any(|found| syntax::codes::ALL.contains(&found.code)) {
        let (doubtful, text) = (doubtful_words(db, module), &module.outline(db).text);
        let spelling = |range: TextRange| &text[range.start as usize..range.end as usize];
        found.retain(|found| found.code != codes::UNKNOWN_NAME || !doubtful.contains(spelling(found.at.range)));
    }
    if !is_plain(db, module.file(db)) {
        // Of a path, only the last segment can be unknown.
        for FileRange { range, .. } in found.iter_mut().filter(|it| it.code == codes::UNKNOWN_NAME).map(|it| &mut it.at)
        {
            let path = &module.outline(db).text[range.start as usize..range.end as usize];
            range.start = range.end - path.rsplit("::").next().unwrap_or(path).trim_start().len() as u32;
        }
        let (markup, at) = (module.markup(db), |range| FileRange { file: module.id(db).file(), range });
        found.extend(markup.problems.iter().map(|(code, range, text)| Diagnostic::new(code, at(*range), text.clone())));
        let overriding = markup.overriding.iter().filter(|range| !module.is_left_out(db, range.start));
        let message = "naga_oil's `override fn` is not supported";
        found.extend(overriding.map(|&range| Diagnostic::new(codes::NOT_SUPPORTED, at(range), message.to_owned())));
        let used = items.iter().flat_map(|&item| parts(db, item)).flat_map(|part| &part.lost_imports);
        let mut used: FxHashSet<Symbol> = used.copied().collect();
        // Such an import may be a preprocessor's that pastes a file in, and then any name may come from it.
        if let Some(bare) = imports::bare_and_missing(db, module) {
            let count = found.len();
            found.retain(|found| found.code != codes::UNKNOWN_NAME);
            used.extend((found.len() < count).then_some(bare));
        }
        found.extend(imports::unresolved(db, module, &used));
        found.extend(imports::clashes(db, module));
    }
    found
}

#[salsa::tracked(returns(deref))]
fn syntax_problems<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Problem> {
    let body = item.definition(db).as_ref().map(|tokens| parse_body(tokens, item.head(db).0.len() as u32).0);
    head_tree(db, item).0.problems.iter().cloned().chain(body.into_iter().flat_map(|tree| tree.problems)).collect()
}

/// WESL parses a file before it applies the conditions. naga_oil does not.
fn in_inactive_branches(db: &dyn Db, root: Module<'_>) -> Vec<Diagnostic> {
    if root.left_out(db).is_empty() || root.markup(db).has_directives {
        return Vec::new();
    }
    let all = items(db, root.with_all_branches(db)).iter();
    let problems = all.flat_map(|&item| syntax_problems(db, item).iter().map(move |problem| (item, problem)));
    let placed = problems.filter_map(|(item, problem)| place(db, root, item.key(db), problem));
    placed.filter(|found| root.is_left_out(db, found.at.range.end.saturating_sub(1))).collect()
}

/// What keeps the entry points from being compiled. Other code may lack what it likes.
fn gaps(db: &dyn Db, root: Module<'_>) -> Vec<Diagnostic> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for item in reached(db, root, entry_points(db, root)) {
        let gaps = parts(db, item).flat_map(|part| &part.gaps).filter(|gap| seen.insert(&gap.message));
        found.extend(gaps.filter_map(|gap| place(db, root, item.key(db), gap)));
    }
    // A shader that is meant for some flag lacks much without it, and one note says so.
    let (mut switched_off, unset): (Vec<_>, Vec<_>) = found.into_iter().partition(|gap| gap.code == SWITCHED_OFF);
    if let Some((first, rest)) = switched_off.split_first_mut() {
        first.related.extend(rest.iter().take(MOST_RELATED).map(|gap| (gap.at, gap.message.clone())));
    }
    switched_off.into_iter().take(1).chain(unset).collect()
}

/// Everything that is wrong with a file, in source order, and then the errors and notes of what it uses from others.
pub fn diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let (root, id) = (root(db, file), file.id(db));
    let mut found = in_module(db, root, items(db, root));
    found.extend(program_problems(db, root).iter().filter_map(|(item, problem)| place(db, root, *item, problem)));
    if !is_plain(db, file) {
        for items in imported_items(db, root).chunk_by(|a, b| a.module(db) == b.module(db)) {
            found.extend(in_module(db, items[0].module(db), items));
        }
        found.extend(in_inactive_branches(db, root));
        found.extend(gaps(db, root));
        found.retain(|found| found.at.file == id || found.severity != Severity::Warning);
    }
    // In broken code, something may only seem unused. So may what is used in a branch that is switched off.
    if found.iter().all(|found| found.severity != Severity::Error) && root.left_out(db).is_empty() {
        found.extend(unused(db, root).iter().filter_map(|(item, hint)| place(db, root, *item, hint)));
    }
    found.sort_by_cached_key(|it| ((it.at.file != id).then(|| db.file_by_id(it.at.file).path(db)), it.at.range.start));
    // One directive mends every use, and so does one file.
    let mut advised = FxHashSet::default();
    found.retain(|found| match found.code {
        code if code == codes::MISSING_EXTENSION => advised.insert((found.help.clone(), Severity::Error)),
        code if [MISSING_MODULE, UNAVAILABLE_PACKAGE].contains(&code) => {
            advised.insert((Some(found.message.clone()), found.severity))
        }
        _ => true,
    });
    found
}
