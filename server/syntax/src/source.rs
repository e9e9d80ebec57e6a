//! A file's text, held as lexed chunks so that an edit relexes only its surroundings.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use crate::Token;
use crate::lexer::{LexedChunk, Lexeme, lex_chunk};
use crate::preprocess::RunCache;

/// Bytes `start..end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextRange {
    pub start: u32,
    pub end: u32,
}

impl TextRange {
    pub fn new(start: u32, end: u32) -> TextRange {
        TextRange { start, end }
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn shifted(self, by: u32) -> TextRange {
        TextRange::new(self.start + by, self.end + by)
    }

    pub fn cover(self, other: TextRange) -> TextRange {
        TextRange::new(self.start.min(other.start), self.end.max(other.end))
    }
}

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Characters,
}

impl Encoding {
    fn width(self, character: char) -> u32 {
        match self {
            Encoding::Utf8 => character.len_utf8() as u32,
            Encoding::Utf16 => character.len_utf16() as u32,
            Encoding::Characters => 1,
        }
    }
}

pub(crate) struct Chunk {
    /// Unique in the process: it lets a macro point at its definition while the text above moves.
    pub id: u64,
    pub text: Box<str>,
    pub lexemes: Box<[Lexeme]>,
    /// The offset just past each line break.
    line_ends: Box<[u32]>,
    /// Columns then need no counting, which would make many diagnostics on one long line slow.
    is_ascii: bool,
    /// The index of the `#`, if its last line is a directive.
    directive: Option<u32>,
    pub runs: RunCache,
}

impl Chunk {
    fn new(text: &str, lexed: LexedChunk) -> Arc<Chunk> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let text = &text[..lexed.length];
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let last_line = lexed.lexemes.iter().rposition(|lexeme| lexeme.token.starts_line);
        let directive = last_line.filter(|&first| lexed.lexemes[first].token.kind == crate::TokenKind::Hash);
        Arc::new(Chunk {
            directive: directive.map(|index| index as u32),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            text: text.into(),
            lexemes: lexed.lexemes.into(),
            line_ends: (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1).collect(),
            is_ascii: text.is_ascii(),
            runs: RunCache::default(),
        })
    }
}

#[derive(Clone)]
pub(crate) struct PlacedChunk {
    pub chunk: Arc<Chunk>,
    /// The chunk's, which can then be compared without fetching the chunk.
    pub id: u64,
    pub start: u32,
    first_line: u32,
}

/// Cheap to clone. There is always at least one chunk.
#[derive(Clone)]
pub struct Source {
    pub(crate) chunks: Arc<[PlacedChunk]>,
}

impl Source {
    pub fn new(text: &str) -> Source {
        let (mut chunks, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let chunk = Chunk::new(rest, lex_chunk(rest));
            rest = &rest[chunk.text.len()..];
            chunks.push(chunk);
        }
        Source::from_chunks(chunks)
    }

    fn from_chunks(mut chunks: Vec<Arc<Chunk>>) -> Source {
        if chunks.is_empty() {
            chunks.push(Chunk::new("", lex_chunk("")));
        }
        let (mut start, mut first_line) = (0, 0);
        let place = |chunk: Arc<Chunk>| {
            let placed = PlacedChunk { id: chunk.id, start, first_line, chunk };
            start += placed.chunk.text.len() as u32;
            first_line += placed.chunk.line_ends.len() as u32;
            placed
        };
        Source { chunks: chunks.into_iter().map(place).collect() }
    }

    /// The source with `range` replaced. The range is clamped to the text and to character boundaries.
    pub fn edited(&self, range: TextRange, replacement: &str) -> Source {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        // One byte of context on each side, since an edit can join a CR to an LF.
        let (first, last) = (self.chunk_at(start.saturating_sub(1)), self.chunk_at(end));
        let base = self.chunks[first].start;
        let mut window: String = self.chunks[first..=last].iter().map(|placed| &*placed.chunk.text).collect();
        let local = |offset: u32| window.floor_char_boundary((offset - base) as usize);
        window.replace_range(local(start)..local(end), replacement);

        let mut chunks: Vec<_> = self.chunks[..first].iter().map(|placed| placed.chunk.clone()).collect();
        let (mut lexed_to, mut appended_to) = (0, last + 1);
        // The first old chunk that lexing has not entered, and where it starts in the window.
        let (mut next, mut next_start) = (last + 1, window.len());
        while lexed_to != next_start {
            let lexed = lex_chunk(&window[lexed_to..]);
            if !lexed.is_complete && appended_to < self.chunks.len() {
                let doubled = (appended_to + (appended_to - last)).min(self.chunks.len());
                window.extend(self.chunks[appended_to..doubled].iter().map(|placed| &*placed.chunk.text));
                appended_to = doubled;
                continue;
            }
            let chunk = Chunk::new(&window[lexed_to..], lexed);
            lexed_to += chunk.text.len();
            chunks.push(chunk);
            while next_start < lexed_to {
                next_start += self.chunks[next].chunk.text.len();
                next += 1;
            }
        }
        chunks.extend(self.chunks[next..].iter().map(|placed| placed.chunk.clone()));
        Source::from_chunks(chunks)
    }

    /// The source for `text`, sharing the chunks before and after what differs. `None` if nothing does.
    pub fn replaced(&self, text: &str) -> Option<Source> {
        let old = self.text();
        if old == text {
            return None;
        }
        let prefix = text.floor_char_boundary(old.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count());
        let suffix = old[prefix..].bytes().rev().zip(text[prefix..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = text.ceil_char_boundary(text.len() - suffix);
        let old_end = old.len() - (text.len() - end);
        Some(self.edited(TextRange::new(prefix as u32, old_end as u32), &text[prefix..end]))
    }

    /// In order, the stretches that edits have left alone since `earlier`, each with where it started there.
    pub fn shared_with(&self, earlier: &Source) -> Vec<(TextRange, u32)> {
        let old_starts: FxHashMap<_, _> = earlier.chunks.iter().map(|it| (Arc::as_ptr(&it.chunk), it.start)).collect();
        let mut shared: Vec<(TextRange, u32)> = Vec::new();
        for (index, placed) in self.chunks.iter().enumerate() {
            let Some(&old_start) = old_starts.get(&Arc::as_ptr(&placed.chunk)) else { continue };
            let end = self.chunks.get(index + 1).map_or(self.len(), |next| next.start);
            match shared.last_mut() {
                Some((last, old)) if last.end == placed.start && *old + last.len() == old_start => last.end = end,
                _ => shared.push((TextRange::new(placed.start, end), old_start)),
            }
        }
        shared
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.copy_into(&mut text);
        text
    }

    pub fn copy_into(&self, text: &mut String) {
        text.clear();
        text.reserve(self.len() as usize);
        text.extend(self.chunks.iter().map(|placed| &*placed.chunk.text));
    }

    pub fn len(&self) -> u32 {
        self.chunks.last().map_or(0, |last| last.start + last.chunk.text.len() as u32)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn chunk_at(&self, offset: u32) -> usize {
        self.chunks.partition_point(|placed| placed.start <= offset) - 1
    }

    pub fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let PlacedChunk { chunk, start, first_line, .. } = &self.chunks[self.chunk_at(offset)];
        let local = chunk.text.floor_char_boundary((offset - start) as usize);
        let line = chunk.line_ends.partition_point(|&end| end as usize <= local);
        let line_start = line.checked_sub(1).map_or(0, |previous| chunk.line_ends[previous] as usize);
        let before = &chunk.text[line_start..local];
        let column = match chunk.is_ascii || encoding == Encoding::Utf8 {
            true => before.len() as u32,
            false => before.chars().map(|character| encoding.width(character)).sum(),
        };
        Position { line: first_line + line as u32, column }
    }

    /// A position past the end of its line or of the text is taken as that end.
    pub fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let Some((start, text)) = self.line(position.line) else { return self.len() };
        let mut column = 0;
        let reached = text.char_indices().find(|&(_, character)| {
            column += encoding.width(character);
            column > position.column
        });
        start + reached.map_or(text.len(), |(at, _)| at) as u32
    }

    /// Where a line starts, and its text without the line break.
    pub fn line(&self, line: u32) -> Option<(u32, &str)> {
        let index = self.chunks.partition_point(|placed| placed.first_line <= line) - 1;
        let PlacedChunk { chunk, start, first_line, .. } = &self.chunks[index];
        let local = (line - first_line) as usize;
        let from = if local == 0 { 0 } else { *chunk.line_ends.get(local - 1)? };
        let to = chunk.line_ends.get(local).map_or(chunk.text.len(), |&end| end as usize);
        Some((start + from, chunk.text[from as usize..to].trim_end_matches(['\r', '\n'])))
    }

    /// The tokens as written, before preprocessing.
    pub fn tokens(&self) -> impl DoubleEndedIterator<Item = Token> {
        self.chunks.iter().flat_map(|placed| placed.chunk.lexemes.iter().map(|lexeme| lexeme.token))
    }

    /// Whether a chunk is empty, or starts with what must come before any code.
    pub(crate) fn is_preamble(&self, chunk: usize) -> bool {
        let mut words = self.chunks[chunk].chunk.lexemes.iter().map(|lexeme| lexeme.token.spelling());
        matches!((words.next(), words.next()), (None, _) | (Some("#"), Some("version" | "extension")))
    }

    /// The tokens after the `#` of each directive that stands outside braces, active or not.
    pub fn outer_directives(&self) -> impl Iterator<Item = Vec<Token>> {
        self.placed_directives().map(|(_, tokens)| tokens)
    }

    /// The same, each with its range from the `#` on.
    pub fn placed_directives(&self) -> impl Iterator<Item = (TextRange, Vec<Token>)> {
        self.chunks.iter().filter_map(|placed| {
            let (hash, rest) = placed.chunk.lexemes[placed.chunk.directive? as usize..].split_first()?;
            let range = hash.range.cover(rest.last().unwrap_or(hash).range).shifted(placed.start);
            Some((range, rest.iter().map(|it| it.token).collect()))
        })
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.chunks, &other.chunks)
    }
}

impl Eq for Source {}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({} bytes in {} chunks)", self.len(), self.chunks.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shape(source: &Source) -> Vec<(&str, &[Lexeme])> {
        source.chunks.iter().map(|placed| (&*placed.chunk.text, &*placed.chunk.lexemes)).collect()
    }

    #[test]
    fn an_edit_keeps_the_other_chunks() {
        let before = Source::new("int a;\nvoid f() {\n  a = 1;\n}\nint b;\n");
        let after = before.edited(TextRange::new(24, 25), "{ 2");
        let kept: Vec<_> = before.chunks.iter().zip(&*after.chunks).map(|(a, b)| a.chunk.id == b.chunk.id).collect();
        assert_eq!(kept, [true, false, true]);
    }

    #[test]
    fn columns_follow_the_encoding() {
        let source = Source::new("a;\r\n/*😀*/b;\rc");
        let offset = 12;
        for (encoding, column) in [(Encoding::Utf8, 8), (Encoding::Utf16, 6), (Encoding::Characters, 5)] {
            assert_eq!(source.position(offset, encoding), Position { line: 1, column });
            assert_eq!(source.offset(Position { line: 1, column }, encoding), offset);
        }
        assert_eq!(source.offset(Position { line: 1, column: 3 }, Encoding::Utf16), 6);
        assert_eq!(source.offset(Position { line: 0, column: 99 }, Encoding::Utf16), 2);
        assert_eq!(source.offset(Position { line: 9, column: 0 }, Encoding::Utf16), source.len());
    }

    const PIECES: &str = r#"(a;\n|\{|\n\}\n|/\*|\*/|//|\r|\n|\\|é|#if x\n|"| ){0,12}"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn edits_give_the_chunks_of_a_fresh_start(edits in prop::collection::vec((0..200usize, 0..9usize, PIECES), 1..12)) {
            let (mut text, mut edited, mut replaced) = (String::new(), Source::new(""), Source::new(""));
            for (at, length, replacement) in edits {
                let start = text.floor_char_boundary(at % (text.len() + 1));
                let end = text.floor_char_boundary(start + length);
                text.replace_range(start..end, &replacement);
                edited = edited.edited(TextRange::new(start as u32, end as u32), &replacement);
                replaced = replaced.replaced(&text).unwrap_or(replaced);
                let fresh = Source::new(&text);
                prop_assert_eq!(shape(&edited), shape(&fresh));
                prop_assert_eq!(shape(&replaced), shape(&fresh));
            }
        }
    }
}
