//! A file as it is written: words, punctuation and comments, before any preprocessing.
//!
//! All our languages look alike at this level, so features read the cursor's surroundings from it.

use std::ops::Range;

use syntax::TextRange;

use super::Brackets;
use super::runs::Runs;
use super::scan::line_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    Number,
    String,
    Punctuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lexeme {
    pub kind: LexemeKind,
    pub range: TextRange,
}

#[derive(Debug, Default)]
pub struct Text {
    pub string: String,
    pub comments: Vec<TextRange>,
    /// The lexemes of each line that starts with `#`, that one included.
    pub directives: Vec<Range<usize>>,
    pub(super) runs: Runs,
}

impl Text {
    /// The index of each lexeme.
    pub fn indices(&self) -> Range<usize> {
        0..self.runs.count
    }

    pub fn whole(&self) -> TextRange {
        TextRange::new(0, self.string.len() as u32)
    }

    /// Empty for a range that is not of this text.
    pub fn slice(&self, range: TextRange) -> &str {
        self.string.get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    /// Past the last lexeme, the end of the text.
    pub fn range(&self, index: usize) -> TextRange {
        let end = self.string.len() as u32;
        self.runs.lexeme(index).map_or(TextRange::new(end, end), |lexeme| lexeme.range)
    }

    /// From the start of one lexeme to the end of another.
    pub fn span(&self, first: usize, last: usize) -> TextRange {
        self.range(first).cover(self.range(last))
    }

    pub fn spelling(&self, index: usize) -> &str {
        self.slice(self.range(index))
    }

    /// The spelling of the lexeme before; empty at the start.
    pub fn before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("", |previous| self.spelling(previous))
    }

    pub fn is(&self, index: usize, kind: LexemeKind) -> bool {
        self.runs.lexeme(index).is_some_and(|lexeme| lexeme.kind == kind)
    }

    /// The first lexeme that starts at `offset` or later.
    pub fn index_from(&self, offset: u32) -> usize {
        self.runs.count_before(offset, |lexeme| lexeme.start)
    }

    /// The lexemes that overlap or border on a range.
    pub fn touching(&self, range: TextRange) -> Range<usize> {
        self.runs.count_before(range.start, |lexeme| lexeme.end)..self.index_from(range.end.saturating_add(1))
    }

    pub fn partner(&self, bracket: usize) -> Option<usize> {
        self.runs.follow(bracket, Brackets::partner)
    }

    /// See [`Brackets::parent`].
    pub fn parent(&self, index: usize) -> Option<usize> {
        self.runs.follow(index, Brackets::parent)
    }

    /// The opening brackets around a lexeme, innermost first.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(index), |&inner| self.parent(inner))
    }

    pub fn word_at(&self, offset: u32) -> Option<usize> {
        self.touching(TextRange::new(offset, offset)).find(|&index| self.is(index, LexemeKind::Word))
    }

    pub fn directive_of(&self, index: usize) -> Option<&Range<usize>> {
        let found = self.directives.get(self.directives.partition_point(|directive| directive.end <= index))?;
        found.contains(&index).then_some(found)
    }

    /// `define` for `#define`.
    pub fn directive_name(&self, directive: &Range<usize>) -> &str {
        if directive.len() > 1 { self.spelling(directive.start + 1) } else { "" }
    }

    pub fn line_start(&self, offset: u32) -> u32 {
        self.slice(TextRange::new(0, offset)).rfind(['\r', '\n']).map_or(0, |at| at as u32 + 1)
    }

    /// Where the line's break starts.
    pub fn line_end(&self, offset: u32) -> u32 {
        offset + line_length(self.string.get(offset as usize..).unwrap_or_default()) as u32
    }

    pub fn next_line_start(&self, offset: u32) -> u32 {
        let end = self.line_end(offset);
        let rest = self.string.get(end as usize..).unwrap_or_default();
        end + syntax::lines::line_breaks(rest).next().map_or(0, str::len) as u32
    }
}

/// Whether two ranges overlap or border on each other.
pub fn touches(a: TextRange, b: TextRange) -> bool {
    a.start <= b.end && b.start <= a.end
}

pub fn encloses(outer: TextRange, inner: TextRange) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
