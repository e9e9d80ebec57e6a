//! What an editor can fold: brackets, comments, the branches of `#if`, includes and marked regions.

use syntax::TextRange;
use syntax::format::{Bracket, Directive, Kind, Lexeme, Outline, Role};
use workspace::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Block,
    Comment,
    Imports,
    /// A marked region, or a branch of `#if`.
    Region,
}

/// The line that `range` starts in stays in sight, and the one that it ends in is the last hidden.
/// A closing bracket on a line of its own, an `#else` and an `#endif` are not hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
    pub kind: FoldKind,
}

/// In order of their starts. Each covers at least two lines.
pub fn folds(text: &str, language: Language) -> Vec<Fold> {
    let Some(family) = crate::format::family(language) else { return Vec::new() };
    let lexemes = &Outline::new(text, family).lexemes;
    let mut folds: Vec<Fold> = (0..lexemes.len()).filter_map(|index| block(lexemes, index)).collect();
    push_runs(lexemes, &mut folds);
    push_regions(lexemes, &mut folds);
    let line_ends: Vec<u32> = text.match_indices(['\n', '\r']).map(|(at, _)| at as u32).collect();
    let line = |offset: u32| line_ends.partition_point(|&end| end < offset);
    folds.retain(|fold| line(fold.range.start) < line(fold.range.end));
    folds.sort_by_key(|fold| (fold.range.start, std::cmp::Reverse(fold.range.end)));
    folds
}

fn fold(start: u32, end: u32, kind: FoldKind) -> Fold {
    Fold { range: TextRange::new(start, end), kind }
}

fn block(lexemes: &[Lexeme], open: usize) -> Option<Fold> {
    let close = lexemes[open].partner.filter(|&close| close > open)?;
    // A brace on its own line folds into the line that introduces it.
    let has_heading = open > 0
        && lexemes[open].line_breaks == 1
        && matches!(lexemes[open].role, Role::Open(Bracket::Block | Bracket::Members))
        && !lexemes[open].starts_statement
        && lexemes[open - 1].is_code()
        && lexemes[close].starts_line;
    let start = lexemes[if has_heading { open - 1 } else { open }].range.end;
    let is_list = matches!(lexemes[open].role, Role::Open(Bracket::Plain | Bracket::Header));
    // Folding parameters that end beside a `{` would hide where the body's own fold starts.
    let opens_body = is_list
        && !lexemes[close].starts_line
        && lexemes.get(close + 1).is_some_and(|next| matches!(next.text, "{" | "->" | ":"));
    (!opens_body).then(|| fold(start, lexemes[close - 1].range.end, FoldKind::Block))
}

/// Comments and includes on consecutive lines.
fn push_runs(lexemes: &[Lexeme], folds: &mut Vec<Fold>) {
    let mut run: Option<Fold> = None;
    let mut in_import = false;
    for lexeme in lexemes {
        in_import |= lexeme.text == "import" && lexeme.starts_statement && lexeme.parent.is_none();
        let kind = match lexeme.kind {
            Kind::LineComment if lexeme.starts_line && marker(lexeme).is_none() => Some(FoldKind::Comment),
            Kind::Directive(Directive::Include) => Some(FoldKind::Imports),
            Kind::BlockComment | Kind::Directive(Directive::Define) => {
                let kind = if lexeme.is_comment() { FoldKind::Comment } else { FoldKind::Block };
                folds.push(Fold { range: lexeme.range, kind });
                None
            }
            _ => in_import.then_some(FoldKind::Imports),
        };
        in_import &= lexeme.text != ";";
        match &mut run {
            Some(run) if Some(run.kind) == kind && (lexeme.line_breaks <= 1 || run.kind == FoldKind::Imports) => {
                run.range.end = lexeme.range.end;
            }
            _ => folds.extend(std::mem::replace(&mut run, kind.map(|kind| Fold { range: lexeme.range, kind }))),
        }
    }
    folds.extend(run);
}

fn push_regions(lexemes: &[Lexeme], folds: &mut Vec<Fold>) {
    let (mut branches, mut regions) = (Vec::new(), Vec::new());
    for (index, lexeme) in lexemes.iter().enumerate() {
        let end = lexeme.range.end;
        match marker(lexeme) {
            Some(Directive::If | Directive::IfNever) => branches.push(end),
            Some(directive @ (Directive::Else | Directive::EndIf)) => {
                folds.extend(branches.pop().map(|start| fold(start, lexemes[index - 1].range.end, FoldKind::Region)));
                branches.extend((directive == Directive::Else).then_some(end));
            }
            Some(Directive::Region) => regions.push(end),
            Some(Directive::EndRegion) => folds.extend(regions.pop().map(|start| fold(start, end, FoldKind::Region))),
            _ => {}
        }
    }
}

/// A directive, or a comment such as `// #region` that stands for one.
fn marker(lexeme: &Lexeme) -> Option<Directive> {
    match lexeme.kind {
        Kind::Directive(directive) => Some(directive),
        Kind::LineComment => match lexeme.text.trim_start_matches('/').split_whitespace().next()? {
            "#region" | "region:" => Some(Directive::Region),
            "#endregion" | "endregion" | "endregion:" => Some(Directive::EndRegion),
            _ => None,
        },
        _ => None,
    }
}
