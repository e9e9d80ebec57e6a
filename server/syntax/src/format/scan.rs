//! Text to lexemes, losing nothing. In doubt a lexeme is taken too long, which only leaves more alone.

use super::{Directive, Family, Kind, Lexeme, Role};
use crate::TextRange;

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Longest first.
const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "...", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "->", "::", "##",
];

pub(super) fn scan(text: &str, family: Family) -> Vec<Lexeme<'_>> {
    let at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut scanner = Scanner { bytes: text.as_bytes(), at, family };
    let mut lexemes = Vec::new();
    let mut line_has_code = false;
    loop {
        let gap_start = scanner.at;
        let line_breaks = scanner.gap();
        let start = scanner.at;
        line_has_code &= line_breaks == 0;
        let Some(mut kind) = scanner.lexeme(line_has_code) else { return lexemes };
        let spelling = &text[start..scanner.at];
        if let Kind::Directive(directive) = &mut kind {
            *directive = Directive::of(spelling);
        }
        line_has_code |= kind != Kind::BlockComment;
        lexemes.push(Lexeme {
            kind,
            role: Role::Unclear,
            text: spelling,
            range: TextRange::new(start as u32, scanner.at as u32),
            gap: &text[gap_start..start],
            line_breaks,
            starts_line: line_breaks > 0 || lexemes.is_empty(),
            starts_statement: false,
            is_opaque: false,
            parent: None,
            partner: None,
        });
    }
}

/// Whether two lexemes would be read differently with nothing between them.
pub(super) fn would_merge(left: &str, right: &str, family: Family) -> bool {
    let joined = [left, right].concat();
    let mut scanner = Scanner { bytes: joined.as_bytes(), at: 0, family };
    scanner.lexeme(true);
    // A third dot could follow.
    scanner.at != left.len() || joined.starts_with("..")
}

#[derive(Clone, Copy)]
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    family: Family,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_in_line(byte: u8) -> bool {
    byte != b'\n' && byte != b'\r'
}

impl Scanner<'_> {
    /// Clang joins lines even with spaces after the backslash.
    fn skip_splices(&mut self) {
        while self.family == Family::C && self.bytes.get(self.at) == Some(&b'\\') {
            let spaces = self.bytes[self.at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            match self.bytes[self.at + 1 + spaces..] {
                [b'\r', b'\n', ..] => self.at += spaces + 3,
                [b'\r' | b'\n', ..] => self.at += spaces + 2,
                _ => return,
            }
        }
    }

    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let mut ahead = *self;
        ahead.skip_splices();
        let byte = ahead.bytes.get(ahead.at).copied().filter(|&byte| wanted(byte))?;
        self.at = ahead.at + 1;
        Some(byte)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool + Copy) {
        while self.take(wanted).is_some() {}
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let mut ahead = *self;
        let matches = spelling.bytes().all(|wanted| ahead.take(|byte| byte == wanted).is_some());
        if matches {
            *self = ahead;
        }
        matches
    }

    fn give_back_spaces(&mut self) {
        self.at -= self.bytes[..self.at].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    }

    /// Returns the number of line breaks.
    fn gap(&mut self) -> u32 {
        let mut line_breaks = 0;
        loop {
            self.skip_splices();
            match self.bytes[self.at..] {
                [b'\r', b'\n', ..] | [b' ' | b'\t', ..] => {}
                [b'\r' | b'\n', ..] => line_breaks += 1,
                _ => return line_breaks,
            }
            self.at += 1;
        }
    }

    fn lexeme(&mut self, line_has_code: bool) -> Option<Kind> {
        let start = *self;
        Some(match self.take(|_| true)? {
            b'(' | b'[' | b'{' => Kind::Open,
            b')' | b']' | b'}' => Kind::Close,
            b'/' if self.eat("/") => {
                self.take_while(is_in_line);
                self.give_back_spaces();
                Kind::LineComment
            }
            b'/' if self.eat("*") => self.block_comment(),
            // The placeholders of WGSL's preprocessors and of JavaScript's template strings.
            b'#' | b'$' if self.family == Family::Wgsl && self.eat("{") => {
                self.take_while(|byte| is_in_line(byte) && byte != b'}');
                self.eat("}");
                Kind::Unknown
            }
            b'#' if !line_has_code => self.directive(),
            b'"' => self.string(),
            b'\'' => self.character(),
            b'0' if self.eat("x") || self.eat("X") => self.number(b'p'),
            b'0'..=b'9' => self.number(b'e'),
            b'.' if self.take(|byte| byte.is_ascii_digit()).is_some() => self.number(b'e'),
            byte if is_word_byte(byte) => {
                self.take_while(is_word_byte);
                // The C family's compilers disagree on where such a name ends.
                let is_doubtful = self.family == Family::C && !self.bytes[start.at..self.at].is_ascii();
                if is_doubtful { Kind::Unknown } else { Kind::Word }
            }
            // GLSL has no `->`, so it parts these differently.
            b'-' if self.eat(">>") || self.eat(">=") => {
                self.take_while(|byte| byte == b'>' || byte == b'=');
                Kind::Unknown
            }
            b',' | b';' | b'?' | b'~' => Kind::Punctuation,
            b'@' if self.family == Family::Wgsl => Kind::Punctuation,
            byte if b"+-*/%<>=!&|^.:#".contains(&byte) => {
                let mut ahead = start;
                if OPERATORS.iter().any(|operator| operator.as_bytes()[0] == byte && ahead.eat(operator)) {
                    *self = ahead;
                }
                if byte == b'#' { Kind::Unknown } else { Kind::Punctuation }
            }
            _ => Kind::Unknown,
        })
    }

    fn block_comment(&mut self) -> Kind {
        let mut depth = 1usize;
        while depth > 0 {
            match self.take(|_| true) {
                None => return Kind::Unknown,
                Some(b'*') if self.eat("/") => depth -= 1,
                Some(b'/') if self.family == Family::Wgsl && self.eat("*") => depth += 1,
                Some(_) => {}
            }
        }
        Kind::BlockComment
    }

    fn directive(&mut self) -> Kind {
        // `#import a::{b, c}` may go on for several lines.
        let is_import = self.family == Family::Wgsl && self.eat("import");
        let (mut open_braces, mut ends_in_string) = (0usize, false);
        while let Some(byte) = self.take(|byte| is_in_line(byte) || open_braces > 0) {
            match byte {
                b'/' if self.eat("/") => self.take_while(is_in_line),
                b'/' if self.eat("*") => _ = self.block_comment(),
                b'"' => ends_in_string = self.string() == Kind::Unknown,
                b'\'' => _ = self.character(),
                b'{' if is_import => open_braces += 1,
                b'}' => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
        }
        if !ends_in_string {
            self.give_back_spaces();
        }
        Kind::Directive(Directive::Other)
    }

    fn string(&mut self) -> Kind {
        loop {
            match self.take(is_in_line) {
                None => return Kind::Unknown,
                Some(b'"') => return Kind::Quoted,
                Some(b'\\') => _ = self.take(is_in_line),
                Some(_) => {}
            }
        }
    }

    /// An apostrophe with no other close behind it is prose.
    fn character(&mut self) -> Kind {
        const LONGEST: usize = 12;
        let mut ahead = *self;
        for _ in 0..LONGEST {
            match ahead.take(is_in_line) {
                None => break,
                Some(b'\'') => {
                    *self = ahead;
                    return Kind::Quoted;
                }
                Some(b'\\') => _ = ahead.take(is_in_line),
                Some(_) => {}
            }
        }
        Kind::Unknown
    }

    /// Takes a suffix and a swizzle too, as in `1.0.xx`.
    fn number(&mut self, exponent: u8) -> Kind {
        while let Some(byte) = self.take(|byte| is_word_byte(byte) || byte == b'.') {
            if byte.to_ascii_lowercase() == exponent && (self.eat("+") || self.eat("-")) {
                // If that was no exponent's sign, it may have started a longer operator.
                self.take_while(|byte| b"+-=>".contains(&byte));
            }
        }
        Kind::Number
    }
}
