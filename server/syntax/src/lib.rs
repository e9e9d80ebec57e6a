//! Internal to shaderlens: lexer, preprocessor and error-tolerant parser.
//!
//! Text becomes a [`Source`], which an edit relexes only in part. [`preprocess`] turns a source and
//! its includes into a list of items, and [`parser`] turns one item's tokens into a [`tree`].
//! Nothing here fails: every step returns a result and a list of problems.

pub mod c;
pub mod codes;
pub mod format;
mod items;
mod lexer;
pub mod lines;
pub mod literal;
pub mod parser;
pub mod preprocess;
mod problem;
mod source;
mod symbol;
mod token;
pub mod tree;
pub mod wgsl;

pub use items::{ItemKey, ItemTokens, MOST_ITEMS, Tokens};
pub use lexer::tokens_of;
pub use problem::{Anchor, Code, Problem, Severity};
pub use source::{Encoding, Position, Source, TextRange};
pub use symbol::Symbol;
pub use token::{Token, TokenKind, TokenRange};

/// In bytes, of a name or a number. A name is copied into each key and message that it is part of.
pub const LONGEST_WORD: usize = 4096;

/// What is wrong with an invalid token, if that is its length.
fn overlong_word(text: &str) -> Option<String> {
    let is_word = text.starts_with(|first: char| first.is_alphanumeric() || matches!(first, '_' | '.'));
    (is_word && text.len() > LONGEST_WORD).then(|| format!("this name or number is over {LONGEST_WORD} bytes long"))
}
