//! Writes the lexemes out with the gaps that were decided. Every line keeps the ending that it has.

use super::layout::{Gap, Layout, Margin};
use super::scan::BYTE_ORDER_MARK;
use super::{Indent, Kind, Lexeme};
use crate::lines::line_breaks;

pub(super) fn render(layout: &Layout) -> String {
    let (text, lexemes) = (layout.outline.text, &layout.outline.lexemes);
    let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let mut out = String::with_capacity(text.len());
    out.push_str(&text[..text.len() - body.len()]);
    let counts_lines = text.contains("__LINE__");
    for (index, lexeme) in lexemes.iter().enumerate() {
        match layout.gaps[index] {
            Gap::AsWritten => out.push_str(lexeme.gap),
            Gap::Spaces(spaces) => out.extend(std::iter::repeat_n(' ', spaces as usize)),
            Gap::NewLine(margin) => {
                let most_breaks = match lexeme.parent {
                    _ if counts_lines => usize::MAX,
                    _ if index == 0 => 0,
                    None if lexeme.kind != Kind::Close => 3,
                    _ => 2,
                };
                out.extend(line_breaks(lexeme.gap).take(most_breaks));
                let margin = spelled(margin, layout.indent);
                out.push_str(&margin);
                if lexeme.kind == Kind::BlockComment {
                    push_moved_comment(&mut out, lexeme, &margin);
                    continue;
                }
            }
        }
        out.push_str(lexeme.text);
    }
    let rest = lexemes.last().map_or(body, |last| &text[last.range.end as usize..]);
    if layout.gaps[lexemes.len()] == Gap::AsWritten {
        out.push_str(rest);
    } else if !lexemes.is_empty() {
        out.push_str(line_breaks(rest).chain(line_breaks(text)).next().unwrap_or("\n"));
    }
    out
}

fn spelled(margin: Margin, indent: Indent) -> String {
    if indent.uses_tabs {
        "\t".repeat(margin.levels as usize) + &" ".repeat(margin.spaces as usize)
    } else {
        " ".repeat(margin.columns(indent) as usize)
    }
}

/// The later lines of a comment move with its first, if they all start with its margin.
fn push_moved_comment(out: &mut String, comment: &Lexeme, margin: &str) {
    let mut lines = comment.text.split_inclusive(['\n', '\r']);
    out.extend(lines.next());
    let is_blank = |line: &str| line.trim_ascii().is_empty();
    let old = comment.margin();
    let moves = lines.clone().all(|line| is_blank(line) || line.starts_with(old));
    for line in lines {
        match line.strip_prefix(old).filter(|_| moves && !is_blank(line)) {
            Some(rest) => out.extend([margin, rest]),
            None => out.push_str(line),
        }
    }
}
