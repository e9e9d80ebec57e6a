//! WGSL's lexer and error-tolerant parser.
//!
//! An [`Outline`] cuts a text into items, and after an edit lexes only those around it. [`parser`]
//! turns one item's tokens into a [`tree`], which knows token indices and no positions.

mod items;
mod lexer;
pub mod number;
mod outline;
pub mod parser;
mod token;
pub mod tree;

pub use items::LexedItem;
pub use outline::{Outline, PlacedItem, Unchanged};
pub use token::{KEYWORDS, Token, TokenKind, is_identifier, is_reserved};
