//! The unit of indentation, and finding the one that a text uses.

use super::{Bracket, Outline, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indent {
    /// The columns of one level, and of a tab.
    width: u32,
    pub(super) uses_tabs: bool,
}

impl Default for Indent {
    fn default() -> Indent {
        Indent::new(4, false)
    }
}

impl Indent {
    pub const MAX_WIDTH: u32 = 16;
    pub const TAB: Indent = Indent { width: 4, uses_tabs: true };

    pub fn new(width: u32, uses_tabs: bool) -> Indent {
        Indent { width: width.clamp(1, Indent::MAX_WIDTH), uses_tabs }
    }

    pub(super) fn width(self) -> u32 {
        self.width
    }

    /// What most lines directly inside an outermost block have.
    pub fn used_in(outline: &Outline) -> Indent {
        let choices = [(2, false), (3, false), (8, false), (4, true), (4, false)];
        let mut votes = [0usize; 5];
        for lexeme in outline.lexemes.iter().filter(|lexeme| lexeme.starts_line && lexeme.is_code()) {
            let counts = match lexeme.parent.map(|parent| &outline.lexemes[parent]) {
                Some(parent) if parent.parent.is_none() => match parent.role {
                    Role::Open(Bracket::Block) => lexeme.starts_statement,
                    role => role == Role::Open(Bracket::Members),
                },
                _ => false,
            };
            let margin = lexeme.margin();
            let found = if margin.starts_with('\t') { (4, true) } else { (margin.len() as u32, false) };
            if let Some(choice) = choices.iter().position(|&choice| counts && choice == found) {
                votes[choice] += 1;
            }
        }
        // The last wins a tie.
        let winner = choices.iter().zip(votes).max_by_key(|&(_, votes)| votes);
        winner.map_or_else(Indent::default, |(&(width, uses_tabs), _)| Indent::new(width, uses_tabs))
    }

    /// The column after `text`, if it starts at `column`.
    pub(super) fn column_after(self, column: u32, text: &str) -> u32 {
        text.chars().fold(column, |column, character| match character {
            '\n' | '\r' => 0,
            '\t' => (column - column % self.width).saturating_add(self.width),
            _ => column.saturating_add(1),
        })
    }
}
