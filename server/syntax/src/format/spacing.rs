//! The spaces between two lexemes on one line.

use super::layout::{Gap, Layout};
use super::scan::would_merge;
use super::{Bracket, Kind, Lexeme, Role};

pub(super) fn decide(layout: &mut Layout) {
    let lexemes = &layout.outline.lexemes;
    let in_table = rows_of_lists(lexemes);
    for index in 1..lexemes.len() {
        let (left, right) = (&lexemes[index - 1], &lexemes[index]);
        if !matches!(layout.gaps[index], Gap::Spaces(_)) {
            continue;
        }
        let spaces = if right.kind == Kind::LineComment {
            // Two spaces before a comment is a style too.
            1 + u32::from(right.gap == "  ")
        } else if (in_table[index] && pads_number(lexemes, index))
            || (leaves_room_for_sign(left, right) && layout.is_beside_sign(index))
        {
            right.gap.len() as u32
        } else {
            let is_spaced = wants_space(lexemes, left, right).unwrap_or(!right.gap.is_empty());
            u32::from(is_spaced || (!right.gap.is_empty() && would_merge(left.text, right.text, layout.outline.family)))
        };
        layout.gaps[index] = Gap::Spaces(spaces);
    }
}

/// For each lexeme, whether it is in a list of several lines, at any depth.
pub(super) fn rows_of_lists(lexemes: &[Lexeme]) -> Vec<bool> {
    let mut has_rows = vec![false; lexemes.len()];
    for parent in lexemes.iter().filter(|lexeme| lexeme.starts_line).filter_map(|lexeme| lexeme.parent) {
        has_rows[parent] = matches!(lexemes[parent].role, Role::Open(Bracket::Plain | Bracket::Values));
    }
    let mut inside = Vec::with_capacity(lexemes.len());
    for lexeme in lexemes {
        inside.push(lexeme.parent.is_some_and(|parent| has_rows[parent] || inside[parent]));
    }
    inside
}

/// Whether the author put spaces before a number to keep the columns of a matrix or a table.
pub(super) fn pads_number(lexemes: &[Lexeme], index: usize) -> bool {
    let (left, right) = (&lexemes[index - 1], &lexemes[index]);
    let number = if right.text == "-" { lexemes.get(index + 1) } else { Some(right) };
    // `( 1.0, 2.0 )` is a style, not a column.
    let closes_tightly = |close: usize| lexemes[close].gap.is_empty();
    number.is_some_and(|number| number.kind == Kind::Number)
        && right.gap.starts_with(' ')
        && !right.gap.contains('\t')
        && (left.text == "," || (left.text == "(" && left.partner.is_some_and(closes_tightly)))
}

/// `vec2( 1.0,  1.0)`, above `vec2(-1.0, -1.0)`.
fn leaves_room_for_sign(left: &Lexeme, right: &Lexeme) -> bool {
    right.role == Role::Operand && matches!((left.text, right.gap), ("(", " ") | ("," | "=", "  "))
}

/// `None` leaves it to the author.
fn wants_space(lexemes: &[Lexeme], left: &Lexeme, right: &Lexeme) -> Option<bool> {
    use Role::*;
    Some(match (left.role, right.role) {
        (Open(_), Close(Bracket::Block | Bracket::Members)) => return None,
        (Open(Bracket::Block | Bracket::Members), _) | (_, Close(Bracket::Block | Bracket::Members)) => true,
        // `{1, 2}` or `{ 1, 2 }`, the same at both ends.
        (Open(Bracket::Values), _) => return None,
        (_, Close(Bracket::Values)) => {
            let first = &lexemes[right.partner? + 1];
            if first.starts_line { return None } else { !first.gap.is_empty() }
        }
        // `for (;;)`
        (Separator, Separator | Close(_)) => return None,
        (Separator, _) => true,
        _ if left.is_comment() || right.is_comment() => return None,
        // `while (more());` would hide that the loop has no body.
        (Close(Bracket::Header), Separator) => return None,
        (_, Separator | Close(_) | LabelColon | TypeColon | TemplateClose) | (Open(_) | TemplateOpen, _) => false,
        (Keyword, Open(_)) if left.text == "const_assert" => return None,
        (Keyword | Binary | Assignment | LabelColon | TypeColon | SemanticColon | Close(Bracket::Header), _) => true,
        (_, Binary | Assignment | SemanticColon | Open(Bracket::Block | Bracket::Members)) => true,
        (Unclear | Pointer, _) | (_, Unclear | Pointer) => return None,
        (Prefix | Access, _) | (_, Postfix) => false,
        (_, TemplateOpen) if left.text == "template" => return None,
        (_, TemplateOpen) => false,
        // `const ::Name`
        (_, Access) if right.text == "::" => return None,
        (_, Access) => false,
        (Close(Bracket::Cast | Bracket::PossibleCast), _) | (_, Open(Bracket::Attribute)) => return None,
        // WGSL's `a--b`.
        (Postfix, _) => return None,
        // `>=` ends a template list and assigns.
        (TemplateClose, _) if left.text.ends_with('=') => true,
        (Close(Bracket::Block | Bracket::Attribute), _) => true,
        (Close(Bracket::Plain), Open(_)) if left.text == ")" && right.text == "(" => return None,
        (_, Open(Bracket::Values)) => return None,
        (_, Open(_)) => false,
        // `packoffset(c4.1)`
        _ if right.text.starts_with('.') => return None,
        _ => true,
    })
}
