//! Tells the angles of template lists from comparisons and shifts.
//!
//! WGSL defines how. The C family would need to know the types, so there the same search is
//! confirmed by the template's name or by how the author spaced it.

use super::outline::next_code;
use super::{Family, Kind, Lexeme, Role};

struct Candidate {
    name: usize,
    angle: usize,
}

pub(super) fn mark(lexemes: &mut [Lexeme], family: Family) {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut previous: Option<usize> = None;
    for index in 0..lexemes.len() {
        if !lexemes[index].is_code() {
            continue;
        }
        let Lexeme { text, parent, partner, .. } = lexemes[index];
        let declares_parameters = |candidate: &Candidate| lexemes[candidate.name].text == "template";
        match text {
            "<" if lexemes[index].kind == Kind::Punctuation => {
                let name = previous.filter(|&name| lexemes[name].kind == Kind::Word);
                candidates.extend(name.map(|name| Candidate { name, angle: index }));
            }
            ">" | ">>" | ">=" | ">>=" => close(lexemes, &mut candidates, index, family),
            "=" if candidates.last().is_some_and(declares_parameters) => {}
            ";" | "{" | "}" | "=" | ":" | "?" => candidates.clear(),
            "&&" | "||" => while candidates.pop_if(|last| lexemes[last.angle].parent == parent).is_some() {},
            ")" | "]" => while candidates.pop_if(|last| lexemes[last.angle].parent == partner).is_some() {},
            _ => {}
        }
        previous = Some(index);
    }
}

fn close(lexemes: &mut [Lexeme], candidates: &mut Vec<Candidate>, index: usize, family: Family) {
    let Lexeme { text, parent, .. } = lexemes[index];
    let angles = text.matches('>').count();
    let open = candidates.iter().rev().take(angles).take_while(|last| lexemes[last.angle].parent == parent).count();
    let closed = candidates.split_off(candidates.len() - open);
    let Some(outermost) = closed.first() else { return };
    if family == Family::Wgsl || (open == text.len() && looks_like_template(lexemes, outermost, index)) {
        closed.iter().for_each(|candidate| lexemes[candidate.angle].role = Role::TemplateOpen);
        lexemes[index].role = Role::TemplateClose;
    }
}

fn looks_like_template(lexemes: &[Lexeme], candidate: &Candidate, close: usize) -> bool {
    let name = lexemes[candidate.name].text;
    let is_known = matches!(name, "template" | "vector" | "matrix")
        || (name.starts_with(char::is_uppercase)
            && ["Buffer", "Texture", "Patch", "Stream"].iter().any(|part| name.contains(part)));
    let is_outside_arguments = lexemes[close].parent.is_none_or(|parent| lexemes[parent].text == "{");
    let is_tight = lexemes[candidate.angle..].iter().take(2).any(|lexeme| lexeme.gap.is_empty());
    match next_code(lexemes, close) {
        Some(next) if next.kind == Kind::Number || matches!(next.text, "-" | "+" | "!" | "~") => false,
        // `f(a<b,c>d)`
        Some(next) if next.kind == Kind::Word => is_known || is_outside_arguments || (is_tight && !next.gap.is_empty()),
        Some(next) if next.text == "(" => is_known || is_tight,
        _ => true,
    }
}
