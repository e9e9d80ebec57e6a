//! Text to tokens, one chunk at a time.
//!
//! A chunk is a run of whole lines, normally one top-level declaration or directive with the comments
//! above it. Where it ends depends only on the text from its start, so lexing can resume at any chunk.
//! The ends have no meaning to the language: they only decide how much an edit costs.

use crate::{LONGEST_WORD, Symbol, TextRange, Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme {
    pub token: Token,
    /// Counted from the start of the chunk.
    pub range: TextRange,
}

pub(crate) struct LexedChunk {
    pub lexemes: Vec<Lexeme>,
    pub length: usize,
    /// False when the text ran out first, so that more text would make the chunk longer.
    pub is_complete: bool,
}

/// Lexes the chunk that starts `text`.
pub(crate) fn lex_chunk(text: &str) -> LexedChunk {
    let mut lexer = Lexer { text, at: 0 };
    let mut lexemes: Vec<Lexeme> = Vec::new();
    let (mut line_start, mut depth, mut after_space) = (0, 0i32, false);
    loop {
        lexer.skip_splices();
        let start = lexer.at;
        if start >= text.len() {
            return LexedChunk { lexemes, length: text.len(), is_complete: false };
        }
        match lexer.scan() {
            Scanned::Space => after_space = true,
            Scanned::Newline => {
                if ends_chunk(&lexemes[line_start..], &mut depth) {
                    return LexedChunk { lexemes, length: lexer.at, is_complete: true };
                }
                (line_start, after_space) = (lexemes.len(), false);
            }
            Scanned::Token(kind) => {
                let text = if kind.spelling().is_empty() { unspliced(&text[start..lexer.at]) } else { Symbol::empty() };
                let is_overlong =
                    matches!(kind, TokenKind::Word | TokenKind::Number) && text.as_str().len() > LONGEST_WORD;
                let kind = if is_overlong { TokenKind::Invalid } else { kind };
                let token = Token { kind, text, starts_line: lexemes.len() == line_start, after_space };
                lexemes.push(Lexeme { token, range: TextRange::new(start as u32, lexer.at as u32) });
                after_space = false;
            }
        }
    }
}

/// The tokens of one line of text that needs no preprocessing.
pub fn tokens_of(line: &str) -> Vec<Token> {
    lex_chunk(line).lexemes.iter().map(|lexeme| lexeme.token).collect()
}

/// The one token that `text` spells, if it spells exactly one.
pub(crate) fn lex_single(text: &str) -> Option<Token> {
    match lex_chunk(text).lexemes.as_slice() {
        [only] if only.range.len() as usize == text.len() && only.token.kind != TokenKind::Invalid => {
            Some(Token::new(only.token.kind, only.token.text))
        }
        _ => None,
    }
}

fn ends_chunk(line: &[Lexeme], depth: &mut i32) -> bool {
    let (Some(first), Some(last)) = (line.first(), line.last()) else { return false };
    if first.token.kind == TokenKind::Hash {
        return *depth <= 0 || line.get(1).is_some_and(|name| name.token.is_word("include"));
    }
    for lexeme in line {
        match lexeme.token.kind {
            TokenKind::OpenBrace => *depth += 1,
            TokenKind::CloseBrace => *depth -= 1,
            _ => {}
        }
    }
    // An unindented `}` ends the chunk at any depth, so an unclosed brace does not swallow the file.
    let closes = *depth <= 0 || (first.token.kind == TokenKind::CloseBrace && first.token.is_unindented());
    closes && matches!(last.token.kind, TokenKind::Semicolon | TokenKind::CloseBrace)
}

fn unspliced(text: &str) -> Symbol {
    if text.starts_with("/*") {
        Symbol::new("/*")
    } else if text.bytes().any(|byte| byte == b'\\') {
        Symbol::new(&text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", ""))
    } else {
        Symbol::new(text)
    }
}

enum Scanned {
    Space,
    Newline,
    Token(TokenKind),
}

#[derive(Clone, Copy)]
struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Lexer<'_> {
    /// Steps over each backslash that joins two lines.
    fn skip_splices(&mut self) {
        while self.text.as_bytes().get(self.at) == Some(&b'\\') {
            match self.text.as_bytes()[self.at + 1..] {
                [b'\r', b'\n', ..] => self.at += 3,
                [b'\n' | b'\r', ..] => self.at += 2,
                _ => return,
            }
        }
    }

    fn next(&mut self) -> Option<u8> {
        self.skip_splices();
        let byte = *self.text.as_bytes().get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let mut ahead = *self;
        let matches = ahead.next().is_some_and(wanted);
        if matches {
            *self = ahead;
        }
        matches
    }

    fn eat_while(&mut self, wanted: impl Fn(u8) -> bool + Copy) {
        loop {
            // Only a backslash needs a closer look.
            let rest = &self.text.as_bytes()[self.at..];
            self.at += rest.iter().position(|&byte| !wanted(byte) || byte == b'\\').unwrap_or(rest.len());
            if self.text.as_bytes().get(self.at) != Some(&b'\\') || !self.eat(wanted) {
                return;
            }
        }
    }

    fn scan(&mut self) -> Scanned {
        let start = *self;
        let kind = match self.next().unwrap_or(0) {
            b'\n' => return Scanned::Newline,
            b'\r' => {
                self.at += usize::from(self.text.as_bytes().get(self.at) == Some(&b'\n'));
                return Scanned::Newline;
            }
            b' ' | b'\t' | 0x0b | 0x0c => {
                self.eat_while(|b| b == b' ');
                return Scanned::Space;
            }
            b'/' if self.eat(|b| b == b'/') => {
                self.eat_while(|b| b != b'\n' && b != b'\r');
                return Scanned::Space;
            }
            b'/' if self.eat(|b| b == b'*') => return self.block_comment(),
            b'"' => self.string(),
            b'\'' => self.character(),
            b'0' if self.eat(|b| b == b'x' || b == b'X') => {
                self.hexadecimal();
                TokenKind::Number
            }
            b'0'..=b'9' => self.decimal(true),
            b'.' if self.eat(|b| b.is_ascii_digit()) => self.decimal(false),
            byte if is_word_byte(byte) => {
                self.eat_while(is_word_byte);
                TokenKind::Word
            }
            0x80.. => {
                self.at = start.at;
                if self.text[self.at..].starts_with('\u{feff}') {
                    self.at += '\u{feff}'.len_utf8();
                    return Scanned::Space;
                }
                self.eat_while(|b| b >= 0x80);
                TokenKind::Invalid
            }
            first => {
                let mut ahead = *self;
                let bytes = [first, ahead.next().unwrap_or(0), ahead.next().unwrap_or(0)];
                let kind = TokenKind::punctuation(bytes).unwrap_or(TokenKind::Invalid);
                for _ in 1..kind.spelling().len() {
                    self.next();
                }
                kind
            }
        };
        Scanned::Token(kind)
    }

    fn block_comment(&mut self) -> Scanned {
        while let Some(byte) = self.next() {
            if byte == b'*' && self.eat(|b| b == b'/') {
                return Scanned::Space;
            }
        }
        Scanned::Token(TokenKind::Invalid)
    }

    fn string(&mut self) -> TokenKind {
        let in_line = |b| b != b'\n' && b != b'\r';
        loop {
            if self.eat(|b| b == b'"') {
                return TokenKind::String;
            }
            self.eat(|b| b == b'\\');
            if !self.eat(in_line) {
                return TokenKind::Invalid;
            }
        }
    }

    /// A character in quotes is a number. A lone quote may be an apostrophe in an `#error`.
    fn character(&mut self) -> TokenKind {
        let mut ahead = *self;
        let is_escaped = ahead.eat(|b| b == b'\\');
        let has_contents = ahead.eat(|b| b == b' ' || b.is_ascii_graphic());
        ahead.eat_while(|b| is_escaped && b.is_ascii_hexdigit());
        if !has_contents || !ahead.eat(|b| b == b'\'') {
            return TokenKind::Invalid;
        }
        *self = ahead;
        TokenKind::Number
    }

    /// A point is part of it only before an exponent, since HLSL swizzles numbers.
    fn hexadecimal(&mut self) {
        let mut ahead = *self;
        ahead.eat_while(|b| b.is_ascii_hexdigit() || b == b'.');
        if ahead.eat(|b| b == b'p' || b == b'P') {
            ahead.eat(|b| b == b'+' || b == b'-');
            if ahead.eat(|b| b.is_ascii_digit()) {
                *self = ahead;
            }
        }
        self.eat_while(is_word_byte);
    }

    fn decimal(&mut self, may_have_point: bool) -> TokenKind {
        self.eat_while(|b| b.is_ascii_digit());
        if may_have_point && self.eat(|b| b == b'.') {
            self.eat_while(|b| b.is_ascii_digit());
        }
        if self.eat(|b| b == b'e' || b == b'E') {
            self.eat(|b| b == b'+' || b == b'-');
        }
        self.eat_while(is_word_byte);
        TokenKind::Number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &str) -> Vec<&'static str> {
        lex_chunk(text).lexemes.iter().map(|lexeme| lexeme.token.spelling()).collect()
    }

    #[test]
    fn takes_the_longest_token() {
        assert_eq!(spellings("a<<=b+++.5e-3f"), ["a", "<<=", "b", "++", "+", ".5e-3f"]);
        assert_eq!(spellings("0xE+1 1.0.xx"), ["0xE", "+", "1", "1.0", ".", "xx"]);
        assert_eq!(spellings("p->x-->0x1.8p-3f 0x1.xx"), ["p", "->", "x", "--", ">", "0x1.8p-3f", "0x1", ".", "xx"]);
    }

    #[test]
    fn joins_lines_inside_tokens_and_comments() {
        assert_eq!(spellings("co\\\r\nlor +\\\n= 1 // note \\\n more"), ["color", "+=", "1"]);
    }

    #[test]
    fn marks_what_is_no_token() {
        let kinds: Vec<_> = lex_chunk("é \"open\n/* open").lexemes.iter().map(|lexeme| lexeme.token.kind).collect();
        assert_eq!(kinds, [TokenKind::Invalid; 3]);
    }

    #[test]
    fn a_chunk_is_one_declaration() {
        let first = "// about f\nvoid f() {\n  g();\n}\n";
        assert_eq!(lex_chunk(&format!("{first}int x;\n")).length, first.len());
    }
}
