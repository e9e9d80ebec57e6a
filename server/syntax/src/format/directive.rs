//! The directives that matter to the shape of a text.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    /// `#if`, `#ifdef` or `#ifndef`.
    If,
    /// `#if 0`, which may hold anything.
    IfNever,
    /// `#else` or a form of `#elif`.
    Else,
    EndIf,
    Define,
    /// `#include`, or `#import` in WGSL.
    Include,
    Region,
    EndRegion,
    Other,
}

impl Directive {
    pub(super) fn of(text: &str) -> Directive {
        let (name, rest) = split_name(text);
        match (name, first_word(rest).0) {
            ("if", _) if rest.split('/').next().is_some_and(|condition| condition.trim() == "0") => Directive::IfNever,
            ("if" | "ifdef" | "ifndef", _) => Directive::If,
            ("else" | "elif" | "elifdef" | "elifndef", _) => Directive::Else,
            ("endif", _) => Directive::EndIf,
            ("define", _) => Directive::Define,
            ("include" | "import", _) => Directive::Include,
            ("pragma", "region") => Directive::Region,
            ("pragma", "endregion") => Directive::EndRegion,
            _ => Directive::Other,
        }
    }
}

/// The name and the rest of the `#define` of a macro that takes arguments.
pub(super) fn function_macro(definition: &str) -> Option<(&str, &str)> {
    Some(first_word(split_name(definition).1)).filter(|(_, rest)| rest.starts_with('('))
}

fn split_name(directive: &str) -> (&str, &str) {
    first_word(directive.strip_prefix('#').unwrap_or(directive))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}
