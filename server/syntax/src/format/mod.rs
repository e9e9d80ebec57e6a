//! The formatter, for every language.
//!
//! It reads the text as written, with no preprocessing, and changes only the white space between
//! lexemes. An [`Outline`] says what each lexeme is for; `spacing`, `indentation` and `alignment` then
//! decide what goes before each, and `render` writes it. No step recurses.

mod alignment;
mod brackets;
mod branches;
mod directive;
mod edits;
mod exempt;
mod indent;
mod indentation;
mod layout;
mod outline;
mod render;
mod roles;
mod scan;
mod spacing;
mod templates;

pub use directive::Directive;
pub use edits::{Edit, apply};
pub use indent::Indent;
pub use outline::{Bracket, Family, Kind, Lexeme, Outline, Role};

use layout::Layout;

/// Alignment follows the author's columns, so one pass can bring lines into step for the next.
const MAX_PASSES: usize = 5;

/// The edits that format `text`, in order. None crosses a line break, except to remove blank lines.
pub fn format(text: &str, family: Family, indent: Indent) -> Vec<Edit> {
    settled(text, family, indent).and_then(|formatted| edits::between(text, &formatted)).unwrap_or_default()
}

/// A text with the same lexemes that another pass would not change. Without one, nothing is edited,
/// so formatting is safe and idempotent whatever the rules do.
fn settled(text: &str, family: Family, indent: Indent) -> Option<String> {
    u32::try_from(text.len()).ok()?;
    let original = Outline::new(text, family);
    let mut current = one_pass(&original, indent);
    if current == text {
        return Some(current);
    }
    for _ in 1..MAX_PASSES {
        let outline = Outline::new(&current, family);
        if !outline.spells_the_same_as(&original) {
            return None;
        }
        let next = one_pass(&outline, indent);
        if next == current {
            return Some(next);
        }
        current = next;
    }
    None
}

fn one_pass(outline: &Outline, indent: Indent) -> String {
    let mut layout = Layout::new(outline, indent);
    exempt::mark(&mut layout);
    spacing::decide(&mut layout);
    indentation::decide(&mut layout);
    if alignment::restore(&mut layout) {
        // Lines that hang from a lexeme follow it to its padded place.
        indentation::decide(&mut layout);
    }
    render::render(&layout)
}
