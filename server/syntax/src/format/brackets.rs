//! Pairs brackets, and marks as opaque what is disabled or does not balance.

use std::ops::Range;

use super::branches::Branches;
use super::{Directive, Kind, Lexeme};

/// Returns the lexemes of each part that does not balance.
pub(super) fn pair(lexemes: &mut [Lexeme]) -> Vec<Range<usize>> {
    mark_disabled(lexemes);
    mark_annotations(lexemes);
    if unbalanced_parts(lexemes, false).is_empty() {
        return Vec::new();
    }
    // Indentation is trusted to say where declarations end only when the brackets cannot.
    let parts = unbalanced_parts(lexemes, true);
    for part in &parts {
        lexemes[part.clone()].iter_mut().for_each(|lexeme| lexeme.is_opaque = true);
    }
    parts
}

fn mark_disabled(lexemes: &mut [Lexeme]) {
    let mut depth = 0usize;
    for lexeme in lexemes {
        let was_disabled = depth > 0;
        match (lexeme.kind, depth) {
            (Kind::Directive(Directive::IfNever), _) | (Kind::Directive(Directive::If), 1..) => depth += 1,
            (Kind::Directive(Directive::EndIf), 1..) | (Kind::Directive(Directive::Else), 1) => depth -= 1,
            _ => {}
        }
        lexeme.is_opaque = was_disabled && depth > 0;
    }
}

/// The angles of an effect's annotation, `< string name = "x"; >`, are brackets.
fn mark_annotations(lexemes: &mut [Lexeme]) {
    let code: Vec<usize> = (0..lexemes.len()).filter(|&index| lexemes[index].is_code()).collect();
    let mut open = None;
    for (position, pair) in code.windows(2).enumerate() {
        let ahead = |by: usize| code.get(position + by).map(|&index| &lexemes[index]);
        match (lexemes[pair[0]].text, lexemes[pair[1]].text) {
            (before, "<") if before != "template" => {
                let declares = [2, 3].iter().all(|&by| ahead(by).is_some_and(|word| word.kind == Kind::Word));
                open = (declares && ahead(4).is_some_and(|sign| sign.text == "=")).then_some(pair[1]);
            }
            (";", ">") => {
                if let Some(open) = open.take() {
                    (lexemes[open].kind, lexemes[pair[1]].kind) = (Kind::Open, Kind::Close);
                }
            }
            _ => {}
        }
    }
}

/// Sets every parent and partner. If it `recovers`, pairing starts afresh after each unindented `}`.
fn unbalanced_parts(lexemes: &mut [Lexeme], recovers: bool) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut branches = Branches::default();
    let mut open: Option<usize> = None;
    let (mut start, mut has_brace, mut is_broken) = (0, false, false);
    for index in 0..lexemes.len() {
        (lexemes[index].parent, lexemes[index].partner) = (open, None);
        let Lexeme { kind, text, is_opaque, .. } = lexemes[index];
        match kind {
            _ if is_opaque => continue,
            Kind::Directive(directive) => branches.follow(directive, &mut open),
            Kind::Open => {
                has_brace |= text == "{";
                open = Some(index);
            }
            Kind::Close => match open.filter(|&open| are_a_pair(lexemes[open].text, text)) {
                Some(opener) => {
                    open = lexemes[opener].parent;
                    lexemes[opener].partner = Some(index);
                    (lexemes[index].parent, lexemes[index].partner) = (open, Some(opener));
                }
                None => is_broken = true,
            },
            // After a brace, what looks like the top level may be the rest of a body that closed early.
            _ if text == ";" && open.is_none() && !has_brace && !is_broken => start = index + 1,
            _ => {}
        }
        // In a block whose contents are not indented, such a brace tells nothing.
        let is_in_flat_block = |open: usize| is_unindented(&lexemes[open + 1]) && lexemes[open + 1].is_code();
        if recovers && text == "}" && is_unindented(&lexemes[index]) && !open.is_some_and(is_in_flat_block) {
            if is_broken || open.is_some() {
                parts.push(start..index + 1);
            }
            (start, has_brace, is_broken, open) = (index + 1, false, false, None);
        }
    }
    if is_broken || open.is_some() {
        parts.push(start..lexemes.len());
    }
    parts
}

fn is_unindented(lexeme: &Lexeme) -> bool {
    lexeme.starts_line && !lexeme.gap.ends_with([' ', '\t'])
}

fn are_a_pair(open: &str, close: &str) -> bool {
    matches!((open, close), ("(", ")") | ("[", "]") | ("{", "}") | ("<", ">"))
}
