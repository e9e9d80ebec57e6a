//! WGSL's lexer and error-tolerant parser.
//!
//! An [`Outline`] cuts a text into items, and after an edit lexes only those around it. [`parser`]
//! turns one item's tokens into a [`tree`], which knows token indices and no positions.
//! Imports and conditions, which are no part of WGSL, are taken out of the text before that, by [`markup`].

mod items;
mod lexer;
pub mod markup;
pub mod number;
mod outline;
pub mod parser;
mod token;
pub mod tree;

pub use items::LexedItem;
pub use outline::{ModuleId, Outline, PlacedItem, Unchanged};
pub use token::{KEYWORDS, Token, TokenKind, is_identifier, is_reserved};
