//! What an editor and the command line ask. Each panics on an answer that no input may cause.

use std::sync::atomic::AtomicBool;

use fastrand::Rng;
use ide::{Artifact, Failure, File, Goal, HintKind, Host, Job, Request, TextRange, folding, format, selection};

/// One of an editor's requests, at any offset of the text.
pub fn ask_at_random(host: &Host, file: File, text: &str, dice: &mut Rng) {
    let offset = text.floor_char_boundary(dice.usize(..=text.len())) as u32;
    let (snapshot, language, all) = (host.snapshot(), host.language(file), TextRange::new(0, text.len() as u32));
    let hints = [HintKind::ParameterName, HintKind::Type, HintKind::Binding, HintKind::Offset];
    match dice.u8(..16) {
        0 => drop(snapshot.hover(file, offset)),
        1 => drop(snapshot.completions(file, offset)),
        2 => drop(snapshot.occurrences(file, offset)),
        3 => drop(snapshot.semantic_tokens(file, all)),
        4 => drop(snapshot.fixes(file, all)),
        5 => drop(snapshot.symbols(file)),
        6 => drop(snapshot.swatches(file)),
        7 => drop(snapshot.inlay_hints(file, all, &hints)),
        8 => drop(snapshot.signature_help(file, offset)),
        9 => drop(snapshot.go_to(file, offset, Goal::TypeDefinition)),
        10 => drop(snapshot.rename(file, offset, "renamed")),
        11 => drop(snapshot.callees(file, offset)),
        12 => drop(snapshot.builtins(file, None)),
        13 => drop(folding::folds(text, language)),
        14 => drop(selection::selection_ranges(text, language, &[offset])),
        _ => drop(format::format_document(text, language, format::detect_indent(text, language))),
    }
}

/// The diagnostics, in a form that two hosts can compare.
pub fn check(host: &Host, file: File) -> Vec<String> {
    let answer = host.snapshot().diagnostics(file).expect("nothing cancels it");
    let describe = |it: &ide::Diagnostic| {
        let within = answer.sources.get(it.at.file);
        assert!(it.at.range.start <= it.at.range.end && it.at.range.end <= within.source.len(), "misplaced: {it:?}");
        format!("{} {:?} {} {}", within.path.display(), it.at.range, it.code.name, it.message)
    };
    answer.value.iter().map(describe).collect()
}

fn job(host: &Host, file: File) -> Option<Result<Job, Failure>> {
    let request = Request::default();
    let ide::Answer { value, sources } = host.snapshot().prepare(file, &request).expect("nothing cancels it");
    Some(value.program?.map(|program| Job { program, sources, request, builtins: Vec::new() }))
}

fn unless_internal<T>(outcome: Result<T, Failure>) -> Option<T> {
    if let Err(Failure::Internal(fault)) = &outcome {
        panic!("internal error: {fault}");
    }
    outcome.ok()
}

/// The optimised listing. With debug assertions, the module is verified after each pass.
pub fn compile(host: &Host, file: File) -> Option<String> {
    match unless_internal(job(host, file)?.and_then(|job| job.run(&AtomicBool::new(false))))? {
        Artifact::Text(listing, _) => Some(listing),
        Artifact::Binary(_) => None,
    }
}

pub fn reflect(host: &Host, file: File) {
    job(host, file).and_then(|job| unless_internal(job.and_then(Job::reflect)));
}
