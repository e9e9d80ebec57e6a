//! Runs the shaders in `cases/`. Adding one needs no Rust.
//!
//! - A shader is the lines up to a `//=`. After that comes `ok`, or `code: words` for each span that
//!   `«` and `»` mark, parted by ` | `. The words are in the message, the help or a related note.
//!   Any other diagnostic fails the case, and `warning ` before a code says that it is no error.
//! - naga must agree on whether the shader has an error, unless the line ends with `(unlike naga)`.
//! - `//+` lines go after each shader down to the next `//#` heading.

use std::path::Path;

use syntax::{Severity, TextRange};
use workspace::Diagnostic;

use crate::{open, problems};

pub struct Case {
    pub text: String,
    spans: Vec<TextRange>,
    verdict: String,
}

pub const FILES: [&str; 8] =
    ["syntax", "types", "declarations", "expressions", "constants", "statements", "interface", "uniformity"];

pub fn cases(name: &str) -> Vec<Case> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/wgsl/cases/{name}.txt"));
    let (mut cases, mut marked, mut shared) = (Vec::new(), String::new(), String::new());
    for line in std::fs::read_to_string(path).unwrap().lines().filter(|line| !line.is_empty()) {
        if line.starts_with("//#") {
            shared.clear();
        } else if let Some(declarations) = line.strip_prefix("//+") {
            shared += &format!("\n{declarations}");
        } else if let Some((last, verdict)) = line.split_once("//= ") {
            let (mut text, mut spans) = (String::new(), Vec::<TextRange>::new());
            for character in std::mem::take(&mut marked).chars().chain(last.chars()) {
                match character {
                    '«' => spans.push(TextRange::new(text.len() as u32, 0)),
                    '»' => spans.last_mut().unwrap().end = text.len() as u32,
                    _ => text.push(character),
                }
            }
            cases.push(Case { text: text + &shared, spans, verdict: verdict.to_owned() });
        } else {
            marked += &format!("{line}\n");
        }
    }
    cases
}

fn fits(found: &Diagnostic, span: TextRange, expected: &str) -> bool {
    let (label, words) = expected.split_once(": ").unwrap_or((expected, ""));
    let level = if found.severity == Severity::Error { "" } else { "warning " };
    (found.at.range, format!("{level}{}", found.code.name)) == (span, label.to_owned())
        && format!("{} {:?} {:?}", found.message, found.help, found.related).contains(words)
}

fn run(Case { text, spans, verdict }: &Case) -> Result<(), String> {
    let (db, file) = open(text);
    let found = problems(&db, file);
    let expectations = verdict.trim_end_matches(" (unlike naga)");
    let expected: Vec<&str> = expectations.split(" | ").filter(|expected| *expected != "ok").collect();
    let is_met = |((found, span), expected): ((&Diagnostic, &TextRange), &&str)| fits(found, *span, expected);
    if [found.len(), spans.len()] != [expected.len(); 2] || !found.iter().zip(spans).zip(&expected).all(is_met) {
        let describe = |found: &Diagnostic| {
            let TextRange { start, end } = found.at.range;
            format!("«{}» at {start} {}: {}", &text[start as usize..end as usize], found.code.name, found.message)
        };
        return Err(format!("found {:?}", found.iter().map(describe).collect::<Vec<_>>()));
    }
    let has_errors = found.iter().any(|found| found.severity == Severity::Error);
    let naga_error = codegen::wgsl::shader(&db, file).naga_error().map(|error| error.message);
    match (naga_error.is_some() == has_errors) == (expectations == verdict) {
        true => Ok(()),
        false => Err(format!("naga says {naga_error:?}")),
    }
}

#[test]
fn each_case_has_its_diagnostics_and_naga_agrees() {
    let all: Vec<Case> = FILES.into_iter().flat_map(cases).collect();
    let describe =
        |case: &Case, failure| format!("{}\n  {}\n  {failure}", case.text.lines().next().unwrap(), case.verdict);
    let failures: Vec<String> = all.iter().filter_map(|case| Some(describe(case, run(case).err()?))).collect();
    assert!(!all.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}
