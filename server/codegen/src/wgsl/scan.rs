//! Just enough lexing to find words and brackets. naga's own lexer is private.

use syntax::TextRange;

/// A word, a run of digits and letters, or any other single character.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    start: u32,
}

impl Token<'_> {
    pub fn range(self) -> TextRange {
        TextRange::new(self.start, self.start + self.text.len() as u32)
    }
}

fn is_word_character(character: char) -> bool {
    character == '_' || character.is_ascii_alphanumeric() || !(character.is_ascii() || is_blank(character))
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = skip_trivia(rest);
        let first = rest.chars().next()?;
        let word_length = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
        let start = (text.len() - rest.len()) as u32;
        let spelling;
        (spelling, rest) = rest.split_at(word_length.max(first.len_utf8()));
        Some(Token { text: spelling, start })
    })
}

fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        text = match text.as_bytes() {
            [b'/', b'/', ..] => text.find(is_line_break).map_or("", |end| &text[end..]),
            [b'/', b'*', ..] => skip_block_comment(text),
            _ => return text,
        };
    }
}

/// Block comments nest.
fn skip_block_comment(text: &str) -> &str {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return &text[at + 2..],
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    ""
}
