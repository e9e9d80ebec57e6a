//! What will stand before each lexeme.

use rustc_hash::FxHashSet;

use super::{Indent, Outline, Role};

/// Nothing is indented or lined up further, so the output is at most a multiple of the input.
pub(super) const MAX_COLUMN: u32 = 240;

/// The start of a line. Alignment is by spaces even among tabs, so that it survives any tab width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Margin {
    pub levels: u32,
    pub spaces: u32,
}

impl Margin {
    pub fn columns(self, indent: Indent) -> u32 {
        self.levels * indent.width() + self.spaces
    }

    pub fn deeper(self, indent: Indent) -> Margin {
        match self.spaces {
            _ if self.columns(indent) >= MAX_COLUMN => self,
            0 => Margin { levels: self.levels + 1, spaces: 0 },
            spaces => Margin { levels: self.levels, spaces: spaces + indent.width() },
        }
    }

    /// These levels, and spaces from there to `column`.
    pub fn padded_to(self, column: u32, indent: Indent) -> Option<Margin> {
        let spaces = column.checked_sub(self.levels * indent.width()).filter(|_| column <= MAX_COLUMN)?;
        Some(Margin { levels: self.levels, spaces })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    AsWritten,
    Spaces(u32),
    NewLine(Margin),
}

pub(super) struct Layout<'o> {
    pub outline: &'o Outline<'o>,
    pub indent: Indent,
    /// One for each lexeme, and one for the end of the text.
    pub gaps: Vec<Gap>,
    /// Where the author has each lexeme.
    pub written_columns: Vec<u32>,
    /// Where each goes, before `alignment` pads any.
    pub columns: Vec<u32>,
    /// For each lexeme, the first after the last blank line or end of a block.
    pub paragraphs: Vec<usize>,
    /// The paragraph and written column of what follows each minus sign.
    after_signs: FxHashSet<(usize, u32)>,
    /// The same by bracket, for the signs that start a row of a list.
    after_row_signs: FxHashSet<(Option<usize>, u32)>,
}

impl<'o> Layout<'o> {
    pub fn new(outline: &'o Outline<'o>, indent: Indent) -> Layout<'o> {
        let new_line = Gap::NewLine(Margin::default());
        let (mut gaps, mut written_columns, mut paragraphs) = (Vec::new(), Vec::new(), Vec::new());
        let (mut after_signs, mut after_row_signs) = (FxHashSet::default(), FxHashSet::default());
        let (mut column, mut paragraph) = (0, 0);
        for (index, lexeme) in outline.lexemes.iter().enumerate() {
            gaps.push(if lexeme.starts_line { new_line } else { Gap::Spaces(1) });
            if lexeme.line_breaks > 1 || (lexeme.starts_line && lexeme.text == "}") {
                paragraph = index;
            }
            paragraphs.push(paragraph);
            column = indent.column_after(column, lexeme.gap);
            written_columns.push(column);
            column = indent.column_after(column, lexeme.text);
            if lexeme.text == "-" && lexeme.role == Role::Prefix {
                after_signs.insert((paragraph, column));
                if lexeme.starts_line || lexeme.parent.is_some_and(|open| open + 1 == index) {
                    after_row_signs.insert((lexeme.parent, column));
                }
            }
        }
        gaps.push(new_line);
        Layout {
            outline,
            indent,
            gaps,
            columns: written_columns.clone(),
            written_columns,
            paragraphs,
            after_signs,
            after_row_signs,
        }
    }

    /// Whether the author left room before a lexeme for the minus sign of a line nearby.
    pub fn is_beside_sign(&self, index: usize) -> bool {
        let (lexeme, column) = (&self.outline.lexemes[index], self.written_columns[index]);
        if lexeme.starts_line {
            self.after_row_signs.contains(&(lexeme.parent, column))
        } else {
            self.after_signs.contains(&(self.paragraphs[index], column))
        }
    }
}
