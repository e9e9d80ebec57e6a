//! Text to tokens. It also tells template brackets from comparisons, which takes no knowledge of names.

use super::token::BinaryOp::*;
use super::token::{Token, TokenKind};
use crate::{Symbol, TextRange};

pub(super) struct Lexer<'a> {
    text: &'a str,
    pub offset: usize,
    pub tokens: Vec<Token>,
    pub ranges: Vec<TextRange>,
    /// Each `<` that may yet open a template: its token, and the brackets around it.
    candidates: Vec<(usize, u32)>,
    brackets: u32,
}

pub(super) fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        let offset = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Lexer { text, offset, tokens: Vec::new(), ranges: Vec::new(), candidates: Vec::new(), brackets: 0 }
    }

    /// The kind of a token, lexing as far as that takes.
    pub fn kind(&mut self, index: usize) -> TokenKind {
        while self.tokens.len() <= index && self.advance() {}
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    /// Whether a token that has been lexed stands in the first column.
    pub fn is_flush(&self, index: usize) -> bool {
        self.ranges.get(index).is_some_and(|range| self.text[..range.start as usize].ends_with(is_line_break))
    }

    fn advance(&mut self) -> bool {
        let starts_line = self.skip_trivia() || self.tokens.is_empty();
        let rest = &self.text[self.offset..];
        let Some(first) = rest.chars().next() else { return false };
        let (kind, length, has_text) = match self.punctuation(rest.as_bytes()) {
            Some((kind, length)) => (kind, length, false),
            None => {
                let (kind, length) = spelled_token(first, rest);
                (kind, length, kind != TokenKind::UnclosedComment)
            }
        };
        self.track_templates(kind);
        let (text, length) = match kind {
            TokenKind::Word => path(rest, length),
            _ => (if has_text { Symbol::new(&rest[..length]) } else { Symbol::empty() }, length),
        };
        let is_overlong =
            matches!(kind, TokenKind::Word | TokenKind::Number) && text.as_str().len() > crate::LONGEST_WORD;
        let kind = if is_overlong { TokenKind::Invalid } else { kind };
        self.tokens.push(Token { kind, text, starts_line });
        self.ranges.push(TextRange::new(self.offset as u32, (self.offset + length) as u32));
        self.offset += length;
        true
    }

    /// Returns whether it passed the end of a line.
    fn skip_trivia(&mut self) -> bool {
        let mut passed_line = false;
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest.as_bytes() {
                [b' ' | b'\t', ..] => 1,
                [b'/', b'/', ..] => rest.find(is_line_break).unwrap_or(rest.len()),
                [b'/', b'*', ..] => match block_comment_length(rest.as_bytes()) {
                    Some(length) => length,
                    None => return passed_line,
                },
                _ => match rest.chars().next() {
                    Some(character) if is_line_break(character) => {
                        passed_line = true;
                        character.len_utf8()
                    }
                    Some(mark @ ('\u{200e}' | '\u{200f}')) => mark.len_utf8(),
                    _ => return passed_line,
                },
            };
        }
    }

    fn punctuation(&self, rest: &[u8]) -> Option<(TokenKind, usize)> {
        use TokenKind::*;
        let closes_template = self.candidates.last().is_some_and(|&(_, brackets)| brackets == self.brackets);
        let updatable = |operator, length| match rest.get(length) {
            Some(b'=') => (Update(operator), length + 1),
            _ => (Operator(operator), length),
        };
        Some(match rest {
            [b'.', b'0'..=b'9', ..] | [b'/', b'*', ..] => return None,
            [b'(', ..] => (OpenParen, 1),
            [b')', ..] => (CloseParen, 1),
            [b'[', ..] => (OpenBracket, 1),
            [b']', ..] => (CloseBracket, 1),
            [b'{', ..] => (OpenBrace, 1),
            [b'}', ..] => (CloseBrace, 1),
            [b',', ..] => (Comma, 1),
            [b':', ..] => (Colon, 1),
            [b';', ..] => (Semicolon, 1),
            [b'.', ..] => (Dot, 1),
            [b'@', ..] => (At, 1),
            [b'~', ..] => (Tilde, 1),
            [b'>', ..] if closes_template => (CloseTemplate, 1),
            [b'-', b'>', ..] => (Arrow, 2),
            [b'+', b'+', ..] => (PlusPlus, 2),
            [b'-', b'-', ..] => (MinusMinus, 2),
            [b'&', b'&', ..] => (Operator(LogicalAnd), 2),
            [b'|', b'|', ..] => (Operator(LogicalOr), 2),
            [b'=', b'=', ..] => (Operator(Equal), 2),
            [b'!', b'=', ..] => (Operator(NotEqual), 2),
            [b'<', b'=', ..] => (Operator(LessEqual), 2),
            [b'>', b'=', ..] => (Operator(GreaterEqual), 2),
            [b'<', b'<', ..] => updatable(ShiftLeft, 2),
            [b'>', b'>', ..] => updatable(ShiftRight, 2),
            [b'<', ..] => (Operator(Less), 1),
            [b'>', ..] => (Operator(Greater), 1),
            [b'=', ..] => (Assign, 1),
            [b'!', ..] => (Bang, 1),
            [b'+', ..] => updatable(Add, 1),
            [b'-', ..] => updatable(Subtract, 1),
            [b'*', ..] => updatable(Multiply, 1),
            [b'/', ..] => updatable(Divide, 1),
            [b'%', ..] => updatable(Remainder, 1),
            [b'&', ..] => updatable(And, 1),
            [b'|', ..] => updatable(Or, 1),
            [b'^', ..] => updatable(Xor, 1),
            _ => return None,
        })
    }

    /// A `<` after a name opens a template if a `>` follows within the same brackets and the same operand.
    fn track_templates(&mut self, next: TokenKind) {
        use TokenKind::*;
        match next {
            Operator(Less) if self.tokens.last().is_some_and(|last| matches!(last.kind, Word | Var)) => {
                self.candidates.push((self.tokens.len(), self.brackets));
            }
            CloseTemplate => {
                if let Some((opening, _)) = self.candidates.pop() {
                    self.tokens[opening].kind = OpenTemplate;
                }
            }
            OpenParen | OpenBracket => self.brackets += 1,
            CloseParen | CloseBracket | Operator(LogicalAnd | LogicalOr) => {
                while self.candidates.pop_if(|(_, brackets)| *brackets >= self.brackets).is_some() {}
                self.brackets = self.brackets.saturating_sub(u32::from(matches!(next, CloseParen | CloseBracket)));
            }
            Assign | Update(_) | Semicolon | OpenBrace | Colon => {
                self.candidates.clear();
                self.brackets = 0;
            }
            _ => {}
        }
    }
}

fn spelled_token(first: char, rest: &str) -> (TokenKind, usize) {
    let line = || rest.find(is_line_break).unwrap_or(rest.len());
    match first {
        '0'..='9' | '.' => (TokenKind::Number, number_length(rest.as_bytes())),
        '/' => (TokenKind::UnclosedComment, rest.len()),
        '"' => string(rest),
        // A directive that is not known is one mistake.
        '#' => placeholder_length(rest).map_or_else(|| (TokenKind::Invalid, line()), |it| (TokenKind::Word, it)),
        _ if first == '_' || unicode_ident::is_xid_start(first) => {
            let length = word_length(rest);
            (TokenKind::of_word(&rest[..length]), length)
        }
        _ => (TokenKind::Invalid, first.len_utf8()),
    }
}

fn word_length(rest: &str) -> usize {
    rest.find(|character| !unicode_ident::is_xid_continue(character)).unwrap_or(rest.len())
}

/// A path such as `a::b::c` is one word, spelled without blanks. While it is being typed, it ends in `::`.
fn path(rest: &str, first_length: usize) -> (Symbol, usize) {
    let mut tail = &rest[first_length..];
    while let Some(after) = tail.trim_ascii_start().strip_prefix("::") {
        let next = after.trim_ascii_start();
        let length = word_length(next);
        if length == 0 || (next.len() < after.len() && TokenKind::of_word(&next[..length]) != TokenKind::Word) {
            tail = after;
            break;
        }
        tail = &next[length..];
    }
    let written = &rest[..rest.len() - tail.len()];
    match written.len() == first_length {
        true => (Symbol::new(written), first_length),
        false => (Symbol::new(&written.split_ascii_whitespace().collect::<String>()), written.len()),
    }
}

/// naga_oil's `#NAME` or `#{NAME}`, which stands for a define's value. The second may go on as a number does.
fn placeholder_length(rest: &str) -> Option<usize> {
    let Some(braced) = rest.strip_prefix("#{") else {
        let (name, after) = rest[1..].split_at(word_length(&rest[1..]));
        // What is in lower case, and followed by no operator, was meant as a directive.
        let is_operand = after.trim_start_matches(' ').starts_with([')', ',', ';', ']', '>', '*', '/', '+']);
        let is_name = name.starts_with(|first: char| !first.is_lowercase() || is_operand);
        return is_name.then_some(1 + name.len());
    };
    let suffix = braced[word_length(braced)..].strip_prefix('}')?;
    Some(rest.len() - suffix.len() + number_length(suffix.as_bytes()))
}

/// Letters that trail a number are taken with it, so that `1.0ff` is one mistake.
fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let (mut has_point, mut previous) = (false, 0u8);
    let belongs = |&&byte: &&u8| {
        let after_exponent = std::mem::replace(&mut previous, byte).to_ascii_lowercase() == exponent;
        match byte {
            b'.' => !std::mem::replace(&mut has_point, true),
            b'+' | b'-' => after_exponent,
            _ => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    bytes.iter().take_while(belongs).count()
}

/// Only naga's `debugPrintf` takes one.
fn string(rest: &str) -> (TokenKind, usize) {
    let mut is_escaped = true;
    for (at, character) in rest.char_indices() {
        match character {
            '"' if !is_escaped => return (TokenKind::String, at + 1),
            _ if is_line_break(character) => return (TokenKind::Invalid, at),
            _ => is_escaped = character == '\\' && !is_escaped,
        }
    }
    (TokenKind::Invalid, rest.len())
}

/// Block comments nest.
pub(super) fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    loop {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Template brackets come out as `«` and `»`.
    fn spaced(text: &str) -> String {
        let mut lexer = Lexer::new(text);
        lexer.kind(usize::MAX);
        let spelling = |token: &Token| match token.kind {
            TokenKind::OpenTemplate => "«".to_owned(),
            TokenKind::CloseTemplate => "»".to_owned(),
            _ => token.spelling(),
        };
        lexer.tokens.iter().map(spelling).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn templates_are_told_from_comparisons() {
        assert_eq!(spaced("array<vec2<f32>>=a>>=b"), "array « vec2 « f32 » » = a >>= b");
        assert_eq!(spaced("a<b||c>d"), "a < b || c > d");
        assert_eq!(spaced("a<(b>c)>(d)"), "a « ( b > c ) » ( d )");
        assert_eq!(spaced("f(a<b)>c;1<b>c"), "f ( a < b ) > c ; 1 < b > c");
        assert_eq!(spaced("a<b<<c,d<=e>"), "a « b << c , d <= e »");
    }

    #[test]
    fn paths_and_placeholders_are_single_words() {
        assert_eq!(spaced("array<a :: b::C,#{N}u>(#M)"), "array « a::b::C , #{N}u » ( #M )");
        assert_eq!(spaced("x = a::\nlet y: b::;"), "x = a:: let y : b:: ;");
    }

    #[test]
    fn numbers_end_where_the_grammar_says() {
        assert_eq!(spaced("0x1e+2 1e+2f 0x1p-3 .5.x 1.-2"), "0x1e + 2 1e+2f 0x1p-3 .5 . x 1. - 2");
    }

    #[test]
    fn blanks_comments_and_names_follow_unicode() {
        assert_eq!(spaced("\u{feff}Δέλτα/*a/*b*/c*/x//y\u{2028}z\u{200e}_1"), "Δέλτα x z _1");
    }
}
