//! The one text that naga reads, and the way back from it to the sources.

use std::ops::Range;

use sema::wgsl::Excerpt;
use syntax::preprocess::FileRange;
use syntax::wgsl::Outline;
use syntax::{TextRange, TokenRange};

use super::directives::{LINKED_PRELUDE, PRELUDE, subgroups};

pub(super) struct LinkedText {
    pub text: String,
    pieces: Vec<Piece>,
}

struct Piece {
    /// In the linked text.
    start: usize,
    source: FileRange,
    /// If not, it replaces its source.
    is_copy: bool,
}

impl Piece {
    fn copied_from(&self, offset: usize) -> Option<u32> {
        let TextRange { start, end } = self.source.range;
        self.is_copy.then(|| end.min(start + (offset - self.start) as u32))
    }
}

impl LinkedText {
    fn new() -> LinkedText {
        LinkedText { text: PRELUDE.to_owned(), pieces: Vec::new() }
    }

    pub fn whole(outline: &Outline) -> LinkedText {
        let start = outline.text.len() - outline.text.trim_start_matches('\u{feff}').len();
        let removed: Vec<_> = outline.items.iter().flat_map(subgroups).map(|range| (range, String::new())).collect();
        let mut linked = LinkedText::new();
        linked.copy(outline, TextRange::new(start as u32, outline.text.len() as u32), &removed);
        linked
    }

    pub fn of(excerpts: &[Excerpt]) -> LinkedText {
        let mut linked = LinkedText::new();
        linked.text += LINKED_PRELUDE;
        for Excerpt { outline, index, replacements } in excerpts {
            let item = &outline.items[*index];
            let range = item.range(TokenRange::new(0, item.lexed.tokens.len() as u32));
            // Only directives have the first kind, and only declarations the second.
            let removed = subgroups(item).into_iter().map(|range| (range, String::new()));
            linked.text.push('\n');
            linked.copy(outline, range, &removed.chain(replacements.iter().cloned()).collect::<Vec<_>>());
        }
        linked
    }

    fn copy(&mut self, outline: &Outline, whole: TextRange, replacements: &[(TextRange, String)]) {
        let mut push = |range: TextRange, text: Option<&str>| {
            let source = FileRange { file: outline.module.file(), range };
            self.pieces.push(Piece { start: self.text.len(), source, is_copy: text.is_none() });
            self.text += text.unwrap_or(&outline.text[range.start as usize..range.end as usize]);
        };
        let mut start = whole.start;
        for (range, replacement) in replacements {
            push(TextRange::new(start, range.start), None);
            push(*range, Some(replacement));
            start = range.end;
        }
        push(TextRange::new(start, whole.end), None);
    }

    /// A range that starts or ends in a replacement takes in all that was replaced.
    pub fn source_of(&self, range: Range<usize>) -> Option<FileRange> {
        let piece_at = |offset: usize| self.pieces[..self.pieces.partition_point(|it| it.start <= offset)].last();
        let (first, last) = (piece_at(range.start)?, piece_at(range.end.saturating_sub(1).max(range.start))?);
        let start = first.copied_from(range.start).unwrap_or(first.source.range.start);
        let end = last.copied_from(range.end).unwrap_or(last.source.range.end);
        let end = if last.source.file == first.source.file { end.max(start) } else { start };
        Some(FileRange { file: first.source.file, range: TextRange::new(start, end) })
    }
}
