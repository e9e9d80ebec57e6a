//! Finds where one top-level item ends, also when its braces do not balance.

use std::sync::Arc;

use super::lexer::Lexer;
use super::token::{Token, TokenKind};
use crate::{Symbol, TextRange};

/// A declaration or directive with the comments above it. Nothing in it says where it stands.
#[derive(Debug, PartialEq, Eq)]
pub struct LexedItem {
    /// What it declares; empty if nothing.
    pub name: Symbol,
    pub tokens: Arc<Vec<Token>>,
    /// The tokens before a function's body, or else all of them.
    pub head: Arc<Vec<Token>>,
    /// For each token, counted from the item's start.
    pub ranges: Vec<TextRange>,
    /// How many bytes from its start decided all of this. It may count some past the end of the text.
    pub(super) examined: u32,
}

/// The most bytes past a token that can change it: one character.
const LOOKAHEAD: usize = 4;

impl LexedItem {
    /// The item that starts `text`, unless only blanks and comments are left.
    pub(super) fn first_of(text: &str) -> Option<LexedItem> {
        let mut lexer = Lexer::new(text);
        let (keyword, end) = extent(&mut lexer)?;
        let Lexer { mut tokens, mut ranges, offset, .. } = lexer;
        tokens.truncate(end);
        ranges.truncate(end);
        let tokens = Arc::new(tokens);
        let declaration = &tokens[keyword.unwrap_or(end)..];
        let starts_body = |token: &Token| token.kind == TokenKind::OpenBrace || token.kind.starts_statement();
        let is_function = declaration.first().is_some_and(|token| token.kind == TokenKind::Fn);
        let head = match declaration.iter().position(starts_body).filter(|_| is_function) {
            Some(body) => Arc::new(tokens[..end - declaration.len() + body].to_vec()),
            None => tokens.clone(),
        };
        let name = declared_name(declaration).unwrap_or(Symbol::empty());
        Some(LexedItem { name, tokens, head, ranges, examined: (offset + LOOKAHEAD) as u32 })
    }

    pub fn length(&self) -> u32 {
        self.ranges.last().map_or(0, |last| last.end)
    }

    pub fn has_body(&self) -> bool {
        self.head.len() < self.tokens.len()
    }
}

fn declared_name(declaration: &[Token]) -> Option<Symbol> {
    use TokenKind::*;
    let (keyword, rest) = declaration.split_first()?;
    let name = match (keyword.kind, rest.first()?.kind) {
        (Var, Word) | (Fn | Struct | Alias | Override | Const | Let, _) => rest.first(),
        (Var, OpenTemplate) => rest.iter().skip_while(|token| token.kind != CloseTemplate).nth(1),
        (Var, _) => rest.iter().take_while(|token| !matches!(token.kind, Colon | Assign | Semicolon)).last(),
        _ => None,
    };
    name.filter(|name| name.kind == Word).map(|name| name.text)
}

/// The token that says what the item is, and the number of its tokens.
fn extent(lexer: &mut Lexer<'_>) -> Option<(Option<usize>, usize)> {
    use TokenKind::*;
    if lexer.kind(0) == End {
        return None;
    }
    let first = after_attributes(lexer, 0);
    let keyword = lexer.kind(first);
    let has_keyword = keyword.starts_item() || keyword.starts_declaration();
    let (mut depth, mut index) = (0usize, first + usize::from(has_keyword));
    // Where a function whose braces never close most likely ends.
    let (mut likely_end, mut is_indented) = (None, false);
    let end = loop {
        let next = after_attributes(lexer, index);
        let kind = lexer.kind(next);
        let is_local = depth > 0 && (keyword == Fn || !has_keyword);
        if kind == End {
            break likely_end.unwrap_or(next);
        }
        // A keyword before a `:` is a mistaken name, and an indented declaration was meant to be local.
        let is_misplaced = is_local && kind != Fn && !lexer.is_flush(index);
        if (starts_item(lexer, next) && !is_misplaced)
            || (kind.starts_declaration() && !is_local && lexer.kind(next + 1) != Colon)
        {
            break likely_end.unwrap_or(index);
        }
        let is_flush = lexer.is_flush(index);
        let looks_global = is_indented || next > index || lexer.kind(index.saturating_sub(1)) == CloseBrace;
        if kind.starts_declaration() && is_flush && looks_global {
            likely_end = likely_end.or(Some(index));
        }
        is_indented |= is_local && !is_flush;
        index = next + 1;
        match kind {
            OpenBrace => depth += 1,
            CloseBrace if depth > 1 || (depth == 1 && keyword.starts_declaration()) => depth -= 1,
            CloseBrace => break index,
            Semicolon if depth == 0 => break index,
            Invalid if !has_keyword => break index,
            _ => {}
        }
    };
    let end = end.max(1);
    let is_suspect = keyword == Fn && !(lexer.kind(end - 1) == CloseBrace && lexer.is_flush(end - 1));
    let is_stray_next = keyword == Fn && lexer.kind(end) == CloseBrace;
    let end = if is_suspect || is_stray_next { after_stray_braces(lexer, end) } else { end };
    Some((has_keyword.then_some(first), end))
}

/// Whether the token cannot belong to the item before it. A keyword that is misused as a name does not count.
fn starts_item(lexer: &mut Lexer<'_>, index: usize) -> bool {
    let kind = lexer.kind(index);
    kind.starts_item()
        && (lexer.kind(index + 1) == TokenKind::Word
            || lexer.is_flush(index)
            || (kind == TokenKind::Diagnostic && lexer.kind(index + 1) == TokenKind::OpenParen))
}

/// A function that closed too early takes all up to the last `}` that matches nothing.
fn after_stray_braces(lexer: &mut Lexer<'_>, mut end: usize) -> usize {
    let (mut depth, mut index) = (0usize, end);
    while lexer.kind(index) != TokenKind::End && !starts_item(lexer, index) {
        match lexer.kind(index) {
            TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseBrace if depth == 0 => end = index + 1,
            TokenKind::CloseBrace => depth -= 1,
            _ => {}
        }
        index += 1;
    }
    end
}

fn after_attributes(lexer: &mut Lexer<'_>, mut index: usize) -> usize {
    use TokenKind::*;
    while lexer.kind(index) == At {
        index += 1;
        index += usize::from(matches!(lexer.kind(index), Word | Const | Diagnostic));
        let mut depth = 0usize;
        loop {
            match lexer.kind(index) {
                OpenParen => depth += 1,
                CloseParen if depth > 0 => depth -= 1,
                At | OpenBrace | CloseBrace | Semicolon | End => break,
                kind if depth == 0 || kind.starts_item() || kind.starts_declaration() => break,
                _ => {}
            }
            index += 1;
        }
    }
    index
}
