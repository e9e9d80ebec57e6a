//! Cuts preprocessed tokens into items: the top-level declarations that are checked one by one.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::{Symbol, Token, TokenKind};

/// Names an item without saying where it is, so that it survives edits elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    pub name: Symbol,
    /// How many earlier items have the same name.
    pub ordinal: u32,
}

/// A shared slice of tokens, which compares at once with another view of the same memory.
#[derive(Clone, Debug)]
pub struct Tokens {
    all: Arc<[Token]>,
    range: Range<usize>,
}

impl Deref for Tokens {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        &self.all[self.range.clone()]
    }
}

impl PartialEq for Tokens {
    fn eq(&self, other: &Tokens) -> bool {
        std::ptr::eq::<[Token]>(&**self, &**other) || **self == **other
    }
}

impl Eq for Tokens {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemTokens {
    /// A guess at what the item declares. It only serves to recognise the item after an edit.
    pub name: Symbol,
    pub tokens: Tokens,
    /// The index of the `{` that opens a function's body.
    pub body_start: Option<u32>,
}

impl ItemTokens {
    fn new(all: &Arc<[Token]>, range: Range<usize>, body_start: Option<u32>) -> ItemTokens {
        let tokens = Tokens { all: all.clone(), range };
        ItemTokens { name: guess_name(&tokens), tokens, body_start }
    }

    /// Everything but a function's statements: what other items can depend on. It includes the `{`.
    pub fn head(&self) -> Tokens {
        let Tokens { all, range } = &self.tokens;
        let end = self.body_start.map_or(range.end, |start| range.start + start as usize + 1);
        Tokens { all: all.clone(), range: range.start..end }
    }
}

fn guess_name(tokens: &[Token]) -> Symbol {
    let (mut name, mut depth) = (Symbol::empty(), 0);
    for token in tokens {
        match token.kind {
            TokenKind::Word if depth == 0 => name = token.text,
            TokenKind::OpenParen | TokenKind::OpenBracket => depth += 1,
            TokenKind::CloseParen | TokenKind::CloseBracket => depth -= 1,
            TokenKind::OpenBrace | TokenKind::Assign | TokenKind::Comma if depth == 0 => break,
            _ => {}
        }
    }
    name
}

/// Finds where one item ends. It can be resumed when more tokens arrive.
#[derive(Clone, Default)]
struct Scanner {
    scanned: usize,
    braces: u32,
    in_parameters: bool,
    body_start: Option<u32>,
}

impl Scanner {
    /// The length of the item that starts `tokens`, once its end is among them.
    fn item_length(&mut self, tokens: &[Token]) -> Option<usize> {
        while let Some(token) = tokens.get(self.scanned) {
            let at = self.scanned;
            self.scanned += 1;
            match token.kind {
                TokenKind::Semicolon if self.braces == 0 => return Some(at + 1),
                TokenKind::OpenParen if self.braces == 0 => {
                    self.in_parameters = matches!(&tokens[..at], [.., ty, name]
                        if name.kind == TokenKind::Word && !name.is_word("layout")
                            && matches!(ty.kind, TokenKind::Word | TokenKind::CloseBracket));
                }
                TokenKind::CloseParen => self.in_parameters = false,
                TokenKind::OpenBrace => {
                    if self.braces == 0 && (self.in_parameters || ends_signature(&tokens[..at])) {
                        self.body_start = Some(at as u32);
                    }
                    self.braces += 1;
                }
                TokenKind::CloseBrace if self.braces == 0 && at == 0 => return Some(1),
                TokenKind::CloseBrace => {
                    self.braces = self.braces.saturating_sub(1);
                    if self.braces == 0 && self.body_start.is_some() {
                        return Some(at + 1);
                    }
                }
                TokenKind::Word if self.braces > 0 && token.is_unindented() && self.cannot_be_nested(tokens, at) => {
                    return Some(at);
                }
                _ => {}
            }
        }
        None
    }

    /// Whether what starts at `at` belongs at file scope, so that a `}` must be missing before it.
    fn cannot_be_nested(&self, tokens: &[Token], at: usize) -> bool {
        let follows_statement =
            matches!(tokens[at - 1].kind, TokenKind::Semicolon | TokenKind::CloseBrace | TokenKind::OpenBrace);
        let is_interface = matches!(tokens[at].text.as_str(), "layout" | "uniform" | "in" | "out");
        follows_statement && ((is_interface && self.body_start.is_some()) || starts_function(&tokens[at..]))
    }
}

fn ends_signature(tokens: &[Token]) -> bool {
    match tokens {
        [.., last] if last.kind == TokenKind::CloseParen => true,
        [.., a, b] => a.kind == TokenKind::CloseBracket && b.kind == TokenKind::CloseBracket,
        _ => false,
    }
}

/// Whether the tokens read `type name(...) {`.
fn starts_function(tokens: &[Token]) -> bool {
    let words = tokens.iter().take_while(|token| token.kind == TokenKind::Word).count();
    let mut rest = tokens[words..].iter().map(|token| token.kind);
    words >= 2
        && !matches!(tokens[0].text.as_str(), "else" | "do" | "return" | "case")
        && rest.next() == Some(TokenKind::OpenParen)
        && rest.find(|kind| matches!(kind, TokenKind::CloseParen | TokenKind::Semicolon)) == Some(TokenKind::CloseParen)
        && rest.next() == Some(TokenKind::OpenBrace)
}

/// The items of some tokens that start at an item's start, and the state of the unfinished last one.
pub(crate) struct Split {
    items: Vec<ItemTokens>,
    tail_start: usize,
    tail: Scanner,
}

impl Split {
    pub fn new(tokens: &Arc<[Token]>) -> Split {
        let mut split = Split { items: Vec::new(), tail_start: 0, tail: Scanner::default() };
        while let Some(length) = split.tail.item_length(&tokens[split.tail_start..]) {
            let start = split.tail_start;
            split.items.push(ItemTokens::new(tokens, start..start + length, split.tail.body_start));
            (split.tail_start, split.tail) = (start + length, Scanner::default());
        }
        split
    }
}

/// Gathers the items of a program. Every token ends up in exactly one item, in order.
#[derive(Default)]
pub(crate) struct Collector {
    items: Vec<ItemTokens>,
    pending: Vec<Token>,
    scanner: Scanner,
}

impl Collector {
    /// `split` must be that of `tokens`. It saves scanning them unless an item is still open.
    pub fn push(&mut self, tokens: &[Token], split: &Split) {
        if self.pending.is_empty() {
            split.items.iter().for_each(|item| self.add(item.clone()));
            self.pending.extend_from_slice(&tokens[split.tail_start..]);
            self.scanner = split.tail.clone();
            return;
        }
        self.pending.extend_from_slice(tokens);
        let mut start = 0;
        while let Some(length) = self.scanner.item_length(&self.pending[start..]) {
            self.add_pending(start..start + length);
            start += length;
        }
        self.pending.drain(..start);
    }

    pub fn finish(mut self) -> Vec<ItemTokens> {
        if !self.pending.is_empty() {
            self.add_pending(0..self.pending.len());
        }
        self.items
    }

    fn add_pending(&mut self, range: Range<usize>) {
        let body_start = std::mem::take(&mut self.scanner).body_start;
        self.add(ItemTokens::new(&self.pending[range.clone()].into(), 0..range.len(), body_start));
    }

    fn add(&mut self, item: ItemTokens) {
        let is_stray_brace = matches!(&*item.tokens, [only] if only.kind == TokenKind::CloseBrace);
        self.items.push(item);
        if is_stray_brace {
            self.reopen_last_function();
        }
    }

    /// A stray `}` after a function that ended with an indented one: the function closed too early,
    /// and what came between are its statements. `if (x) {` among them looks like a function.
    fn reopen_last_function(&mut self) {
        let is_function = |item: &ItemTokens| item.body_start.is_some() && item.tokens[0].is_unindented();
        let Some(index) = self.items.iter().rposition(is_function) else { return };
        let function = &self.items[index];
        if function.tokens.last().is_some_and(|brace| !brace.is_unindented()) {
            let body_start = function.body_start;
            let tokens: Arc<[Token]> = self.items.drain(index..).flat_map(|item| item.tokens.to_vec()).collect();
            self.items.push(ItemTokens::new(&tokens, 0..tokens.len(), body_start));
        }
    }
}
