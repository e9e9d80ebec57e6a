//! A file's lexemes, held in runs that its versions share, so that an edit copies none of them.

use std::sync::Arc;

use syntax::TextRange;

use super::{Brackets, Lexeme};

/// Whole declarations. No bracket is open at its start or, unless it ends the file, at its end.
#[derive(Clone, Debug, Default)]
pub(super) struct Run {
    /// Counted from the start of the run.
    pub lexemes: Vec<Lexeme>,
    pub brackets: Brackets,
}

#[derive(Debug)]
pub(super) struct PlacedRun {
    pub run: Arc<Run>,
    /// From the end of the run before.
    pub range: TextRange,
    /// The index of its first lexeme.
    pub first: usize,
}

#[derive(Debug, Default)]
pub(super) struct Runs {
    pub placed: Vec<PlacedRun>,
    /// Of the lexemes.
    pub count: usize,
}

impl Runs {
    /// Where the next one starts.
    pub fn end(&self) -> u32 {
        self.placed.last().map_or(0, |last| last.range.end)
    }

    pub fn push(&mut self, run: Arc<Run>, length: u32) {
        let (first, range) = (self.count, TextRange::new(0, length).shifted(self.end()));
        self.count += run.lexemes.len();
        self.placed.push(PlacedRun { run, range, first });
    }

    fn holder(&self, index: usize) -> Option<&PlacedRun> {
        self.placed[..self.placed.partition_point(|it| it.first <= index)].last()
    }

    pub fn lexeme(&self, index: usize) -> Option<Lexeme> {
        let PlacedRun { run, range, first } = self.holder(index)?;
        run.lexemes.get(index - first).map(|it| Lexeme { range: it.range.shifted(range.start), ..*it })
    }

    pub fn follow(&self, index: usize, link: fn(&Brackets, usize) -> Option<usize>) -> Option<usize> {
        let PlacedRun { run, first, .. } = self.holder(index)?;
        Some(first + link(&run.brackets, index - first)?)
    }

    /// How many lexemes have their `edge` before `offset`.
    pub fn count_before(&self, offset: u32, edge: fn(TextRange) -> u32) -> usize {
        self.placed[..self.placed.partition_point(|it| it.range.start < offset)].last().map_or(0, |last| {
            last.first + last.run.lexemes.partition_point(|it| edge(it.range) < offset - last.range.start)
        })
    }
}
