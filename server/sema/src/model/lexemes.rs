//! A file as it is written: words, punctuation and comments, before any preprocessing.
//!
//! All our languages look alike at this level, so features read the cursor's surroundings from it.

use std::ops::Range;

use syntax::TextRange;
use workspace::{Db, File, Language};

use super::Brackets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    Number,
    String,
    Punctuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub range: TextRange,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub string: String,
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<TextRange>,
    /// The lexemes of each line that starts with `#`, that one included.
    pub directives: Vec<Range<usize>>,
    pub brackets: Brackets,
}

#[salsa::tracked(no_eq)]
pub fn text(db: &dyn Db, file: File) -> Text {
    Text::scan(file.source(db).text(), workspace::language(db, file) == Language::Wgsl)
}

fn line_length(rest: &str) -> usize {
    rest.find(['\r', '\n']).unwrap_or(rest.len())
}

fn block_comment_length(rest: &str, comments_nest: bool) -> usize {
    let (bytes, mut at, mut depth) = (rest.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match &bytes[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if comments_nest => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    let continues = |&at: &usize| match bytes[at] {
        b'.' => bytes[..at].iter().all(u8::is_ascii_digit),
        b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric(),
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

fn word_length(rest: &str) -> usize {
    let ascii = rest.bytes().take_while(|&byte| byte == b'_' || byte.is_ascii_alphanumeric()).count();
    if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    rest.find(|character: char| character != '_' && !character.is_alphanumeric()).unwrap_or(rest.len())
}

/// The lexeme that starts `rest`, and its length.
fn lexeme(rest: &str) -> (LexemeKind, usize) {
    match rest.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (LexemeKind::Number, number_length(rest)),
        [b'"', ..] => {
            let line = &rest[..line_length(rest)];
            let closer = line.match_indices('"').skip(1).find(|(at, _)| !line[..*at].ends_with('\\'));
            (LexemeKind::String, closer.map_or(line.len(), |(at, _)| at + 1))
        }
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/', b'=', ..] | [b'-', b'>', ..] => {
            (LexemeKind::Punctuation, 2)
        }
        [first @ (b':' | b'&' | b'|' | b'#'), second, ..] if first == second => (LexemeKind::Punctuation, 2),
        _ => match word_length(rest) {
            0 => (LexemeKind::Punctuation, rest.ceil_char_boundary(1)),
            length => (LexemeKind::Word, length),
        },
    }
}

impl Text {
    fn scan(string: String, comments_nest: bool) -> Text {
        let mut text = Text { lexemes: Vec::with_capacity(string.len() / 3), ..Text::default() };
        let (mut starts_line, mut is_in_directive) = (true, false);
        let mut at = string.len() - string.trim_start_matches('\u{feff}').len();
        loop {
            let range = |length: usize| TextRange::new(at as u32, (at + length) as u32);
            at += match &string.as_bytes()[at..] {
                [] => break,
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', b'\r' | b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => {
                    (starts_line, is_in_directive) = (true, false);
                    1
                }
                [b'/', second @ (b'/' | b'*'), ..] => {
                    let rest = &string[at..];
                    let length =
                        if *second == b'/' { line_length(rest) } else { block_comment_length(rest, comments_nest) };
                    text.comments.push(range(length));
                    length
                }
                bytes => {
                    let (kind, length) = lexeme(&string[at..]);
                    if std::mem::take(&mut starts_line) && bytes[0] == b'#' {
                        is_in_directive = true;
                        text.directives.push(text.lexemes.len()..text.lexemes.len());
                    }
                    text.lexemes.push(Lexeme { kind, range: range(length) });
                    text.brackets.push(&bytes[..length]);
                    if is_in_directive && let Some(directive) = text.directives.last_mut() {
                        directive.end += 1;
                    }
                    length
                }
            };
        }
        Text { string, ..text }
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
        self.lexemes.get(index).map_or(TextRange::new(end, end), |lexeme| lexeme.range)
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
        self.lexemes.get(index).is_some_and(|lexeme| lexeme.kind == kind)
    }

    /// The first lexeme that starts at `offset` or later.
    pub fn index_from(&self, offset: u32) -> usize {
        self.lexemes.partition_point(|lexeme| lexeme.range.start < offset)
    }

    /// The lexemes that overlap or border on a range.
    pub fn touching(&self, range: TextRange) -> Range<usize> {
        let first = self.lexemes.partition_point(|lexeme| lexeme.range.end < range.start);
        first..self.lexemes.partition_point(|lexeme| lexeme.range.start <= range.end)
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
        end + if rest.starts_with("\r\n") { 2 } else { u32::from(!rest.is_empty()) }
    }
}

/// Whether two ranges overlap or border on each other.
pub fn touches(a: TextRange, b: TextRange) -> bool {
    a.start <= b.end && b.start <= a.end
}

pub fn encloses(outer: TextRange, inner: TextRange) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
