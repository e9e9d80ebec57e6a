//! Tokens. They hold no position, so that moving text changes none of them.

use crate::Symbol;

macro_rules! token_kinds {
    ($($name:ident $text:literal [$($byte:literal),+])*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            /// An identifier or a keyword: which words are keywords is up to the dialect.
            Word,
            Number,
            String,
            /// A character that starts no token, or a string or comment that never ends.
            Invalid,
            End,
            $($name),*
        }

        impl TokenKind {
            /// How punctuation is written; empty for the other kinds.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(TokenKind::$name => $text,)*
                    _ => "",
                }
            }

            /// The longest punctuation that starts these bytes.
            pub(crate) fn punctuation(bytes: [u8; 3]) -> Option<TokenKind> {
                match bytes.as_slice() {
                    $([$($byte),+, ..] => Some(TokenKind::$name),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    ShlAssign "<<=" [b'<', b'<', b'=']
    ShrAssign ">>=" [b'>', b'>', b'=']
    Ellipsis "..." [b'.', b'.', b'.']
    HashHash "##" [b'#', b'#']
    Arrow "->" [b'-', b'>']
    PlusPlus "++" [b'+', b'+']
    MinusMinus "--" [b'-', b'-']
    Shl "<<" [b'<', b'<']
    Shr ">>" [b'>', b'>']
    LessEq "<=" [b'<', b'=']
    GreaterEq ">=" [b'>', b'=']
    EqEq "==" [b'=', b'=']
    NotEq "!=" [b'!', b'=']
    AndAnd "&&" [b'&', b'&']
    OrOr "||" [b'|', b'|']
    XorXor "^^" [b'^', b'^']
    PlusAssign "+=" [b'+', b'=']
    MinusAssign "-=" [b'-', b'=']
    StarAssign "*=" [b'*', b'=']
    SlashAssign "/=" [b'/', b'=']
    PercentAssign "%=" [b'%', b'=']
    AndAssign "&=" [b'&', b'=']
    OrAssign "|=" [b'|', b'=']
    XorAssign "^=" [b'^', b'=']
    OpenParen "(" [b'(']
    CloseParen ")" [b')']
    OpenBracket "[" [b'[']
    CloseBracket "]" [b']']
    OpenBrace "{" [b'{']
    CloseBrace "}" [b'}']
    Dot "." [b'.']
    Comma "," [b',']
    Semicolon ";" [b';']
    Colon ":" [b':']
    Question "?" [b'?']
    Hash "#" [b'#']
    Plus "+" [b'+']
    Minus "-" [b'-']
    Star "*" [b'*']
    Slash "/" [b'/']
    Percent "%" [b'%']
    Less "<" [b'<']
    Greater ">" [b'>']
    Assign "=" [b'=']
    Not "!" [b'!']
    Tilde "~" [b'~']
    And "&" [b'&']
    Or "|" [b'|']
    Xor "^" [b'^']
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub kind: TokenKind,
    /// Empty for punctuation.
    pub text: Symbol,
    pub starts_line: bool,
    pub after_space: bool,
}

impl Token {
    pub fn new(kind: TokenKind, text: Symbol) -> Token {
        Token { kind, text, starts_line: false, after_space: false }
    }

    pub fn spelling(&self) -> &'static str {
        if self.text == Symbol::empty() { self.kind.spelling() } else { self.text.as_str() }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text == word
    }

    /// Whether it stands in the first column, which error recovery takes as a sign of file scope.
    pub fn is_unindented(&self) -> bool {
        self.starts_line && !self.after_space
    }
}

/// Tokens `start..end` of one item. An empty range means "just after the token before `start`".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TokenRange {
    pub start: u32,
    pub end: u32,
}

impl TokenRange {
    pub fn new(start: u32, end: u32) -> TokenRange {
        TokenRange { start, end }
    }

    pub fn single(index: u32) -> TokenRange {
        TokenRange { start: index, end: index + 1 }
    }

    pub fn to(self, last: TokenRange) -> TokenRange {
        TokenRange { start: self.start, end: last.end }
    }

    pub fn contains(self, index: u32) -> bool {
        self.start <= index && index < self.end
    }
}
