//! SkSL has no preprocessor. Its only `#` lines are `#version` and `#extension`.
//!
//! The shared one runs all the same, so that a `#define` gives one error and not one for each use.

use syntax::preprocess::{Directive, FileRange, Preprocessed};
use syntax::{Severity, Token, TokenKind};
use workspace::{Diagnostic, Settings, Stage};

use super::{habits, type_names};
use crate::codes;

pub(super) fn check(settings: &Settings, program: &Preprocessed) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if let Some(stage) =
        settings.stage.filter(|stage| ![Stage::Vertex, Stage::Fragment, Stage::Compute].contains(stage))
    {
        found.push(Diagnostic::new(codes::WRONG_STAGE, program.start, format!("SkSL has no {stage} stage")));
    }
    let Some(source) = program.sources.get(&program.start.file) else { return found };
    for (index, (range, tokens)) in source.placed_directives().enumerate() {
        let (at, name) = (FileRange { range, ..program.start }, tokens.first().map_or("", |name| name.spelling()));
        let words: Vec<&str> = tokens.iter().skip(1).map(|token| token.spelling()).collect();
        let is_first = index == 0 && program.directives.first().is_some_and(|it: &Directive| it.tokens_before == 0);
        let (message, help) = match (name, words.as_slice()) {
            ("version", ["100" | "300"]) if is_first => continue,
            ("version", ["100" | "300"]) => ("`#version` must come before anything else".to_owned(), None),
            ("version", _) => ("SkSL's versions are 100 and 300".to_owned(), Some(habits::replacing("#version 300"))),
            ("extension", _) if settings.sksl.effect.is_some() => {
                ("a runtime effect has no extensions".to_owned(), Some(habits::REMOVAL.to_owned()))
            }
            ("extension", [_, ":", "require" | "enable" | "warn" | "disable"]) => continue,
            ("extension", _) => ("expected `#extension NAME : enable`".to_owned(), None),
            // They belong to an `#if` that is reported.
            ("else" | "elif" | "endif", _) if !found.is_empty() => continue,
            _ => {
                let line =
                    source.line(source.position(range.start, syntax::Encoding::Utf8).line).map_or("", |(_, line)| line);
                (format!("SkSL has no preprocessor, and so no `#{name}`"), Some(alternative(&tokens, line)))
            }
        };
        let code = if help.is_some() { codes::GLSL_HABIT } else { syntax::codes::INVALID_DIRECTIVE };
        found.push(Diagnostic { help, ..Diagnostic::new(code, at, message) });
    }
    found
}

fn alternative(tokens: &[Token], line: &str) -> String {
    match tokens {
        [define, name, value @ ..] if define.is_word("define") => {
            let text = line.split_once("define").and_then(|(_, rest)| rest.trim_start().strip_prefix(name.spelling()));
            let text = text.and_then(|text| text.split("//").next()?.split("/*").next()).unwrap_or_default();
            match type_of(value).filter(|_| text.starts_with(char::is_whitespace) && !text.contains('\\')) {
                Some(ty) => habits::replacing(&format!("const {ty} {} = {};", name.text, text.trim())),
                None => "write a constant or a function".to_owned(),
            }
        }
        [include, ..] if include.is_word("include") => "paste the text in, here or in the host".to_owned(),
        [pragma, ..] if pragma.is_word("pragma") => habits::REMOVAL.to_owned(),
        _ => "use an `if` on a `const bool`".to_owned(),
    }
}

/// That of a macro's value, where it is plain to see.
fn type_of(value: &[Token]) -> Option<&'static str> {
    let words: Vec<&str> = value.iter().filter(|it| it.kind == TokenKind::Word).map(|it| it.spelling()).collect();
    let mut numbers = value.iter().filter(|it| it.kind == TokenKind::Number).map(|it| it.spelling()).peekable();
    match words.as_slice() {
        ["true" | "false"] => Some("bool"),
        [ty] if value[0].is_word(ty) && type_names::parse(ty).is_some() => Some(ty),
        [] if numbers.peek().is_some() => {
            let is_float =
                numbers.any(|it| matches!(syntax::literal::number(it), Ok((syntax::literal::Number::Float(_), _))));
            Some(if is_float { "float" } else { "int" })
        }
        _ => None,
    }
}

/// What the preprocessor says of a line that is reported here is no second mistake.
pub(super) fn soften(diagnostic: &mut Diagnostic) {
    if diagnostic.code == syntax::codes::MISSING_INCLUDE {
        diagnostic.severity = Severity::Hint;
    }
}
