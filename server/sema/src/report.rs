//! Gathers a program's problems and places them in its files.

use rustc_hash::FxHashSet;
use syntax::preprocess::Preprocessed;
use syntax::{Anchor, Problem, Severity, TokenKind, TokenRange};
use workspace::{Db, Diagnostic, File, Item, TargetEnv, items, preprocessed};

use crate::call_graph::call_graph;
use crate::dialect::checked_directives;
use crate::each_item::{OfEach, of_each_item};
use crate::entry_points::entry_points;
use crate::interface::interface;
use crate::queries::{excesses, own_bodies};
use crate::unused::unused;
use crate::{codes, features};

#[salsa::tracked]
fn interface_problems(db: &dyn Db, file: File) -> Vec<(Option<Anchor>, Problem)> {
    let features = features(db, file);
    features.rules().check_interface(interface(db, file), features)
}

#[salsa::tracked]
fn has_problems<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    own_bodies(db, item).any(|body| !body.problems.is_empty() || !body.foreign_problems.is_empty())
}

#[salsa::tracked]
fn which_have_problems(db: &dyn Db, file: File) -> OfEach<bool> {
    of_each_item(db, file, has_problems)
}

/// Everything that is wrong with a program of the C family, in source order.
pub fn diagnostics(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let (program, items) = (preprocessed(db, file), items(db, file));
    let (features, of_directives) = checked_directives(db, file);
    let (lacking, of_directives): (Vec<_>, Vec<_>) =
        of_directives.iter().cloned().partition(|found| found.code == codes::UNSUPPORTED_DIALECT);
    let mut found: Vec<Diagnostic> = program.problems.iter().map(Diagnostic::from).chain(of_directives).collect();
    found.iter_mut().for_each(|diagnostic| features.rules().soften(diagnostic));
    if features.settings.is_header && is_list_of_statements(program) {
        return found;
    }
    for (&item, _) in items.iter().zip(&**which_have_problems(db, file)).filter(|(_, has)| **has) {
        for body in own_bodies(db, item) {
            found.extend(
                body.problems
                    .iter()
                    .filter_map(|problem| place(program, Anchor { item: item.key(db), tokens: problem.at }, problem)),
            );
            found.extend(body.foreign_problems.iter().filter_map(|(at, problem)| place(program, *at, problem)));
        }
    }

    for excess in excesses(db, file) {
        let at = Anchor { item: items[excess.item].key(db), tokens: TokenRange::single(0) };
        let problem = Problem::new(syntax::codes::LIMIT_EXCEEDED, at.tokens, excess.message.clone());
        found.extend(place(program, at, &problem));
    }

    let (wrong, mut missing) = whole_program_diagnostics(db, file);
    // A syntax error or a missing include may have hidden what seems to be missing.
    let hides_text = |found: &Diagnostic| found.severity == Severity::Error && syntax::codes::ALL.contains(&found.code);
    // What we lack may be what defines a function, as inline SPIR-V does.
    if found.iter().any(|found| found.code == codes::NOT_SUPPORTED) {
        missing.retain(|missing| missing.code != codes::UNDEFINED_FUNCTION);
    }
    let settings = features.settings;
    if !settings.is_header && !found.iter().any(hides_text) {
        // OpenGL links several files into one stage, so another may have it.
        let severity = if settings.target_env == Some(TargetEnv::OpenGl) { Severity::Note } else { Severity::Error };
        found.extend(missing.into_iter().map(|diagnostic| Diagnostic { severity, ..diagnostic }));
    }
    found.extend(wrong);
    if program.is_incomplete || settings.is_header || !excesses(db, file).is_empty() {
        found.retain(|diagnostic| diagnostic.code != codes::UNKNOWN_NAME);
    }
    if settings.target_env.is_some_and(TargetEnv::is_vulkan) {
        found
            .iter_mut()
            .filter(|found| found.code == codes::NOT_EXPRESSIBLE)
            .for_each(|found| found.severity = Severity::Error);
    }

    // Many shaders enable more than they use, so what we lack matters only once something fails.
    if !lacking.is_empty() && found.iter().any(|found| found.severity == Severity::Error) {
        found.retain(|found| found.code == syntax::codes::MISSING_INCLUDE);
        found.extend(lacking);
    }
    // In broken code, something may only seem unused.
    if found.iter().all(|found| found.severity == Severity::Warning) {
        // Most of a header is unused by any one shader.
        let own = unused(db, file).iter().filter(|(at, _)| program.file_of(*at) == Some(program.start.file));
        found.extend(own.filter_map(|(at, hint)| place(program, *at, hint)));
    }

    found.sort_by_cached_key(|diagnostic| {
        let at = diagnostic.at;
        let include = program.included_at.get(&at.file).filter(|_| at.file != file.id(db));
        (include.unwrap_or(&at).range.start, db.file_by_id(at.file).path(db), at.range.start)
    });
    // A macro may repeat its argument, and one `#extension` mends every use.
    let mut seen = FxHashSet::default();
    found.retain(|diagnostic| {
        match diagnostic.code == codes::MISSING_EXTENSION || features.rules().is_mended_with_others(diagnostic) {
            true => seen.insert((None, diagnostic.help.clone())),
            false => seen.insert((Some(diagnostic.at), Some(diagnostic.message.clone()))),
        }
    });
    found
}

/// Whether a header is meant to be included inside a function, so that only an includer can check it.
fn is_list_of_statements(program: &Preprocessed) -> bool {
    let (mut has_statement, mut has_function) = (false, false);
    for (_, item) in &program.items {
        let [first, second, ..] = &item.tokens[..] else { continue };
        let is_assignment =
            first.kind == TokenKind::Word && matches!(second.spelling(), "=" | "+=" | "-=" | "*=" | "/=" | ".");
        let is_statement =
            is_assignment || matches!(first.spelling(), "if" | "else" | "for" | "while" | "switch" | "return");
        has_statement |= is_statement;
        has_function |= item.body_start.is_some() && !is_statement && second.kind == TokenKind::Word;
    }
    has_statement && !has_function
}

/// What no single item shows: first what is wrong, then what is missing.
fn whole_program_diagnostics(db: &dyn Db, file: File) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
    let (program, items, graph) = (preprocessed(db, file), items(db, file), call_graph(db, file));
    let entry_points = entry_points(db, file);
    let main = entry_points.found.first().map(|main| main.function.at);
    let (mut wrong, mut missing) = (Vec::new(), Vec::new());
    for (at, problem) in
        graph.problems(db, file, items).iter().chain(interface_problems(db, file)).chain(&entry_points.problems)
    {
        let list = if at.is_none() || problem.code == codes::UNDEFINED_FUNCTION { &mut missing } else { &mut wrong };
        list.extend(at.or(main).and_then(|at| place(program, at, problem)));
    }
    if main.is_none() && features(db, file).settings.stage.is_some() {
        let at = program.directives.first().map_or(program.start, |first| first.at);
        let signature = features(db, file).rules().main_signature(features(db, file));
        missing.push(Diagnostic::new(codes::INVALID_ENTRY_POINT, at, format!("this shader has no `{signature}`")));
    }
    (wrong, missing)
}

fn place(program: &Preprocessed, anchor: Anchor, problem: &Problem) -> Option<Diagnostic> {
    let located = program.locate(anchor)?;
    let related = problem.related.iter().filter_map(|(anchor, text)| Some((program.locate(*anchor)?.at, text.clone())));
    let macros = located.macros.iter().filter_map(|definition| {
        Some((program.definition_of(definition)?, format!("in the expansion of the macro `{}`", definition.name)))
    });
    Some(Diagnostic {
        help: problem.help.clone(),
        related: related.chain(macros).collect(),
        ..Diagnostic::new(problem.code, located.at, problem.message.clone())
    })
}
