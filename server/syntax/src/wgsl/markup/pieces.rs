//! A text as words and punctuation, which is all that it takes to find the markup.

use memchr::{memchr_iter, memmem};

use crate::TextRange;
use crate::lines::split_line;
use crate::wgsl::lexer::{block_comment_length, is_line_break};

/// Whether reading it is worth the time. Plain WGSL costs only a few fast searches.
pub(super) fn may_have_markup(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_conditional = |&at: &usize| {
        let name = text[at + 1..].trim_start();
        name.starts_with("if") || name.starts_with("el")
    };
    let is_import = |&at: &usize| !text[at + "import".len()..].starts_with(is_word_character);
    // A file with naga_oil's `virtual` or `override fn` has a directive too.
    let mut signs = (memchr_iter(b'#', bytes).chain(memchr_iter(b'@', bytes).filter(is_conditional)))
        .chain(memmem::find_iter(bytes, "::"))
        .chain(memmem::find_iter(bytes, "import").filter(is_import));
    // The bound keeps one long line from being read over and over.
    signs.any(|at| {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(200))..at];
        let line = before.rsplit(is_line_break).next().unwrap_or_default();
        !line.contains("//") || line.contains("*/")
    })
}

struct Piece {
    range: TextRange,
    starts_line: bool,
    /// For an opening bracket, the one that closes it.
    closer: Option<u32>,
}

#[derive(Default)]
pub(super) struct Pieces<'a> {
    source: &'a str,
    all: Vec<Piece>,
}

pub(super) fn is_word_character(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

fn piece_length(rest: &str, first: char) -> usize {
    match rest.as_bytes() {
        [b':', b':', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        [b'"', ..] => {
            let end = rest[1..].find(|character| character == '"' || is_line_break(character));
            end.map_or(rest.len(), |end| end + 1 + usize::from(rest.as_bytes()[end + 1] == b'"'))
        }
        _ if is_word_character(first) => rest.find(|it| !is_word_character(it)).unwrap_or(rest.len()),
        _ => first.len_utf8(),
    }
}

/// Takes note of the piece that is about to be added. A parenthesis that is never closed disturbs no braces.
fn pair_bracket(all: &mut [Piece], open: &mut Vec<(char, usize)>, bracket: char) {
    let opener = match bracket {
        '(' | '{' => return open.push((bracket, all.len())),
        ')' => open.pop_if(|(opener, _)| *opener == '('),
        '}' => std::iter::from_fn(|| open.pop()).find(|(opener, _)| *opener == '{'),
        _ => None,
    };
    if let Some((_, index)) = opener {
        all[index].closer = Some(all.len() as u32);
    }
}

impl<'a> Pieces<'a> {
    pub fn of(source: &'a str) -> Pieces<'a> {
        let (mut all, mut open, mut at, mut starts_line) = (Vec::with_capacity(source.len() / 3), Vec::new(), 0, true);
        while let Some(first) = source[at..].chars().next() {
            let rest = &source[at..];
            starts_line |= is_line_break(first);
            at += if first.is_whitespace() || first == '\u{feff}' {
                first.len_utf8()
            } else if rest.starts_with("//") {
                rest.find(is_line_break).unwrap_or(rest.len())
            } else if rest.starts_with("/*") {
                block_comment_length(rest.as_bytes()).unwrap_or(rest.len())
            } else {
                let length = piece_length(rest, first);
                let range = TextRange::new(at as u32, (at + length) as u32);
                pair_bracket(&mut all, &mut open, first);
                all.push(Piece { range, starts_line: std::mem::take(&mut starts_line), closer: None });
                length
            };
        }
        Pieces { source, all }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Past the last piece, the end of the text.
    pub fn range(&self, index: usize) -> TextRange {
        let end = self.source.len() as u32;
        self.all.get(index).map_or(TextRange::new(end, end), |piece| piece.range)
    }

    pub fn within(&self, range: TextRange) -> std::ops::Range<usize> {
        let first_from = |offset| self.all.partition_point(|piece| piece.range.start < offset);
        first_from(range.start)..first_from(range.end)
    }

    /// With no pieces, the end of the one before.
    pub fn span(&self, first: usize, end: usize) -> TextRange {
        let end = self.range(end.saturating_sub(1)).end;
        TextRange::new(self.range(first).start.min(end), end)
    }

    pub fn slice(&self, range: TextRange) -> &'a str {
        &self.source[range.start as usize..range.end as usize]
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.slice(self.range(index))
    }

    /// Empty at the start.
    pub fn before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |previous| self.text(previous))
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.text(index).starts_with(|first: char| first == '_' || unicode_ident::is_xid_start(first))
    }

    /// The end of the text does too.
    pub fn starts_line(&self, index: usize) -> bool {
        self.all.get(index).is_none_or(|piece| piece.starts_line)
    }

    /// The first piece on a later line.
    pub fn next_line(&self, index: usize) -> usize {
        (index + 1..self.len()).find(|&later| self.starts_line(later)).unwrap_or(self.len())
    }

    /// Where the line after the piece's starts, or the next piece if that comes sooner.
    pub fn next_line_offset(&self, index: usize) -> u32 {
        let gap = TextRange::new(self.range(index).end, self.range(index + 1).start);
        let text = self.slice(gap);
        // A comment that spans lines must stay whole.
        let split = split_line(text).filter(|(line, _)| !line.contains("/*"));
        gap.end - split.map_or(0, |(_, rest)| rest.len() as u32)
    }

    /// The piece after the bracket that closes this one.
    pub fn after_group(&self, opener: usize) -> Option<usize> {
        Some(self.all.get(opener)?.closer? as usize + 1)
    }

    /// The name that this piece declares, or that it is itself if a type follows.
    pub fn declared_by(&self, index: usize) -> Option<usize> {
        // The longest is `var<storage, read_write,>`.
        const LONGEST_TEMPLATE: usize = 7;
        let name = match self.text(index) {
            "var" if self.text(index + 1) == "<" => {
                (index..index + LONGEST_TEMPLATE).find(|&it| self.text(it) == ">")? + 1
            }
            "var" | "let" | "const" | "override" | "fn" | "struct" | "alias" => index + 1,
            _ if self.text(index + 1) == ":" && self.before(index) != "case" => index,
            _ => return None,
        };
        self.is_word(name).then_some(name)
    }
}
