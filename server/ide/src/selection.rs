//! The ever larger ranges that "expand selection" steps through.

use syntax::TextRange;
use syntax::format::{Bracket, Kind, Lexeme, Outline, Role};
use workspace::Language;

/// From the operators that bind most tightly to those that bind least.
const OPERATORS: [&[&str]; 12] = [
    &["*", "/", "%"],
    &["+", "-"],
    &["<<", ">>"],
    &["<", ">", "<=", ">="],
    &["==", "!="],
    &["&"],
    &["^"],
    &["|"],
    &["&&"],
    &["^^"],
    &["||"],
    &["?", ":"],
];

/// How loosely two neighbours hold together. A selection grows over tighter joints first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Joint {
    /// Inside `a.b[0]` or `f(x)`.
    Postfix,
    Prefix,
    Operator(usize),
    /// Between the words of a declaration.
    Words,
    Assignment,
    Comma,
    /// Between the clauses of a `for`.
    Clause,
    /// Between the parts of a statement: its keyword, its body, its `;`.
    Parts,
    Else,
    Statements,
}

/// For each offset, ranges that contain it, each inside the next. The last is the whole text.
pub fn selection_ranges(text: &str, language: Language, offsets: &[u32]) -> Vec<Vec<TextRange>> {
    let lexemes = crate::format::family(language).map(|family| Outline::new(text, family).lexemes).unwrap_or_default();
    let whole = TextRange::new(0, text.len() as u32);
    let around = |&offset: &u32| {
        let offset = offset.min(whole.end);
        let mut inner = TextRange::new(offset, offset);
        let mut ranges = candidates(&lexemes, offset);
        ranges.retain(|&range| {
            let grows = range != inner && range != whole && range.cover(inner) == range;
            inner = if grows { range } else { inner };
            grows
        });
        ranges.push(whole);
        ranges
    };
    offsets.iter().map(around).collect()
}

fn candidates(lexemes: &[Lexeme], offset: u32) -> Vec<TextRange> {
    let Some(index) = nearest(lexemes, offset) else { return Vec::new() };
    let span = |first: usize, last: usize| lexemes[first].range.cover(lexemes[last].range);
    let mut ranges = Vec::new();
    if !matches!(lexemes[index].kind, Kind::Open | Kind::Close) {
        ranges.extend(word_inside(&lexemes[index], offset));
        ranges.push(lexemes[index].range);
    }
    let (mut first, mut last) = group(lexemes, index);
    loop {
        ranges.push(span(first, last));
        let left = neighbour(lexemes, first, (0..first).rev()).map(|left| (left, joint(lexemes, left, first)));
        let right = neighbour(lexemes, last, last + 1..lexemes.len()).map(|right| (right, joint(lexemes, last, right)));
        let Some(level) = left.iter().chain(&right).map(|&(_, joint)| joint).min() else {
            let Some(parent) = lexemes[first].parent else { return ranges };
            let (open, close) = group(lexemes, parent);
            (first, last) = (open, close.max(last));
            continue;
        };
        while let Some(left) = neighbour(lexemes, first, (0..first).rev())
            && joint(lexemes, left, first) <= level
        {
            first = group(lexemes, left).0;
        }
        while let Some(right) = neighbour(lexemes, last, last + 1..lexemes.len())
            && joint(lexemes, last, right) <= level
        {
            last = group(lexemes, right).1;
        }
    }
}

/// The lexeme at the offset, a name rather than the punctuation beside it, or else the next one.
fn nearest(lexemes: &[Lexeme], offset: u32) -> Option<usize> {
    let index = lexemes.partition_point(|lexeme| lexeme.range.end < offset);
    let is_name = |lexeme: &Lexeme| matches!(lexeme.kind, Kind::Word | Kind::Number);
    let found = lexemes.get(index)?;
    let next_starts_here = lexemes.get(index + 1).is_some_and(|next| next.range.start == offset);
    Some(if next_starts_here && !is_name(found) { index + 1 } else { index })
}

/// The word at the offset in a comment, a string or a directive.
fn word_inside(lexeme: &Lexeme, offset: u32) -> Option<TextRange> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let at = offset.checked_sub(lexeme.range.start).filter(|_| lexeme.kind != Kind::Number)?;
    let (before, after) = lexeme.text.split_at_checked(at as usize)?;
    let (start, rest) = (before.trim_end_matches(is_word).len(), after.trim_start_matches(is_word).len());
    Some(TextRange::new(lexeme.range.start + start as u32, lexeme.range.end - rest as u32))
}

/// The first and last lexeme of a pair of brackets, or of a lexeme alone.
fn group(lexemes: &[Lexeme], index: usize) -> (usize, usize) {
    let partner = lexemes[index].partner.unwrap_or(index);
    (index.min(partner), index.max(partner))
}

/// The first of `indices` that is code, if it is in the same brackets as `from`.
fn neighbour(lexemes: &[Lexeme], from: usize, mut indices: impl Iterator<Item = usize>) -> Option<usize> {
    indices.find(|&index| !lexemes[index].is_trivia()).filter(|&index| lexemes[index].parent == lexemes[from].parent)
}

fn joint(lexemes: &[Lexeme], left: usize, right: usize) -> Joint {
    let in_header = lexemes[left].parent.is_some_and(|parent| lexemes[parent].text == "(");
    let (left, right) = (&lexemes[left], &lexemes[right]);
    let either = |test: &dyn Fn(&Lexeme) -> bool| test(left) || test(right);
    let ends_declaration = left.kind == Kind::Close && (right.text == ";" || right.line_breaks == 0);
    match (left.role, right.role) {
        _ if right.text == "else" => Joint::Else,
        _ if right.starts_statement && ends_declaration => Joint::Parts,
        _ if right.starts_statement => Joint::Statements,
        _ if in_header && either(&|side| side.text == ";") => Joint::Clause,
        // Broken code has no roles, only its punctuation.
        _ if left.text == ";" => Joint::Statements,
        _ if right.text == ";" => Joint::Parts,
        _ if either(&|side| side.text == ",") => Joint::Comma,
        (Role::Keyword | Role::Close(Bracket::Header), _) | (_, Role::Open(Bracket::Block | Bracket::Members)) => {
            Joint::Parts
        }
        (Role::Assignment, _) | (_, Role::Assignment) => Joint::Assignment,
        (Role::Binary, _) | (_, Role::Binary) => {
            let operator = if left.role == Role::Binary { left.text } else { right.text };
            OPERATORS.iter().position(|level| level.contains(&operator)).map_or(Joint::Words, Joint::Operator)
        }
        (Role::Prefix | Role::Close(Bracket::Cast), _) => Joint::Prefix,
        (Role::Access | Role::TemplateOpen, _)
        | (_, Role::Access | Role::Postfix | Role::TemplateOpen | Role::TemplateClose | Role::Open(Bracket::Plain)) => {
            Joint::Postfix
        }
        _ => Joint::Words,
    }
}
