//! Cuts preprocessed tokens into items: the top-level declarations that are checked one by one.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::parser::is_attribute_word;
use crate::{Symbol, Token, TokenKind};

/// Each takes some kilobytes once it is checked.
pub const MOST_ITEMS: usize = 100_000;
/// How deep namespaces may nest. The `}` of a deeper one is an error.
const MOST_NAMESPACES: usize = 256;
/// How many stray `}` are fitted into what came before. Each one reads that again.
const MOST_REPAIRS: u32 = 64;

/// Names an item without saying where it is, so that it survives edits elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemKey {
    pub name: Symbol,
    /// How many earlier items have the same name.
    pub ordinal: u32,
    /// Only WGSL has more than one in a program.
    pub module: crate::wgsl::ModuleId,
}

impl ItemKey {
    /// Whether it has a name, and no earlier item has the same.
    pub fn is_first_declaration(self) -> bool {
        self.ordinal == 0 && self.name != Symbol::empty()
    }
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

impl Tokens {
    pub fn is_same_memory(&self, other: &Tokens) -> bool {
        Arc::ptr_eq(&self.all, &other.all) && self.range == other.range
    }
}

impl PartialEq for Tokens {
    fn eq(&self, other: &Tokens) -> bool {
        self.is_same_memory(other) || **self == **other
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
    /// The namespace that it stands in, such as `a::b`; empty at file scope.
    pub namespace: Symbol,
    /// It is only the `}` of a namespace.
    pub closes_namespace: bool,
    /// It was ended where a `}` seemed to be missing.
    is_cut: bool,
}

impl ItemTokens {
    fn new(all: &Arc<[Token]>, range: Range<usize>, scanner: &Scanner) -> ItemTokens {
        let tokens = Tokens { all: all.clone(), range };
        // A template's statements are needed wherever it is used, so they are part of its head.
        let is_template = || {
            tokens
                .windows(2)
                .take_while(|pair| pair[0].kind != TokenKind::OpenBrace)
                .any(|pair| pair[0].is_word("template") && pair[1].kind == TokenKind::Less)
        };
        let body_start = scanner.body_start.filter(|_| !is_template());
        ItemTokens {
            name: guess_name(&tokens),
            tokens,
            body_start,
            namespace: Symbol::empty(),
            closes_namespace: false,
            is_cut: scanner.is_cut,
        }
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
            TokenKind::Colon if depth == 0 && token.after_space => break,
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
    /// Between the `<` and `>` of an effect's annotations, where a `;` ends nothing.
    in_annotations: bool,
    body_start: Option<u32>,
    /// It needs no `;` after its `}`.
    ends_at_brace: bool,
    is_cut: bool,
    /// Its braces are known to match, so it is never cut.
    is_balanced: bool,
}

impl Scanner {
    /// The length of the item that starts `tokens`, once its end is among them.
    fn item_length(&mut self, tokens: &[Token]) -> Option<usize> {
        while let Some(token) = tokens.get(self.scanned) {
            let at = self.scanned;
            self.scanned += 1;
            match token.kind {
                TokenKind::Semicolon if self.braces == 0 && !self.in_annotations => return Some(at + 1),
                TokenKind::Assign if self.braces == 0 => self.in_annotations |= opens_annotations(&tokens[..at]),
                TokenKind::Greater if at > 0 && tokens[at - 1].kind == TokenKind::Semicolon => {
                    self.in_annotations = false
                }
                TokenKind::OpenParen if self.braces == 0 => {
                    self.in_parameters = matches!(&tokens[..at], [.., ty, name]
                        if name.kind == TokenKind::Word && !name.is_word("layout")
                            && !is_attribute_word(name.text.as_str())
                            && matches!(ty.kind, TokenKind::Word | TokenKind::CloseBracket));
                }
                TokenKind::CloseParen => self.in_parameters = false,
                TokenKind::OpenBrace => {
                    if self.braces == 0 && !self.in_annotations {
                        if tokens[0].is_word("namespace") {
                            return Some(at + 1);
                        }
                        let is_buffer = names_buffer(&tokens[..at]);
                        if !is_buffer && (self.in_parameters || ends_signature(&tokens[..at])) {
                            self.body_start = Some(at as u32);
                        }
                        self.ends_at_brace = is_buffer || self.body_start.is_some();
                    }
                    self.braces += 1;
                }
                TokenKind::CloseBrace if self.braces == 0 && at == 0 => return Some(1),
                TokenKind::CloseBrace => {
                    self.braces = self.braces.saturating_sub(1);
                    if self.braces == 0 && self.ends_at_brace {
                        return Some(at + 1);
                    }
                }
                TokenKind::Word if self.braces > 0 && token.is_unindented() && self.cannot_be_nested(tokens, at) => {
                    self.is_cut = true;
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
        // In C these are ordinary names.
        let is_interface = matches!(tokens[at].text.as_str(), "layout" | "uniform" | "in" | "out")
            && tokens.get(at + 1).is_none_or(|next| matches!(next.kind, TokenKind::Word | TokenKind::OpenParen));
        !self.is_balanced
            && follows_statement
            && ((is_interface && self.body_start.is_some()) || starts_function(&tokens[at..]))
    }
}

fn ends_signature(tokens: &[Token]) -> bool {
    let mut tokens = tokens;
    loop {
        tokens = match tokens {
            [rest @ .., colon, semantic] if colon.kind == TokenKind::Colon && semantic.kind == TokenKind::Word => rest,
            [rest @ .., last] if last.is_word("const") => rest,
            [.., last] if last.kind == TokenKind::CloseParen => {
                match last_opening(tokens) {
                    Some(open @ 1..) if is_attribute_word(tokens[open - 1].text.as_str()) => &tokens[..open - 1],
                    // A compound literal's type.
                    Some(open @ 1..) if tokens[open - 1].kind == TokenKind::Assign => return false,
                    Some(open @ 2..)
                        if tokens[open - 1].is_word("register") && tokens[open - 2].kind == TokenKind::Colon =>
                    {
                        &tokens[..open - 2]
                    }
                    _ => return true,
                }
            }
            [rest @ .., open, length, close]
                if open.kind == TokenKind::OpenBracket
                    && close.kind == TokenKind::CloseBracket
                    && length.kind != TokenKind::CloseBracket =>
            {
                rest
            }
            [.., a, b] => return a.kind == TokenKind::CloseBracket && b.kind == TokenKind::CloseBracket,
            _ => return false,
        };
    }
}

/// The `(` that the last token closes.
fn last_opening(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(token.kind == TokenKind::CloseParen) - i32::from(token.kind == TokenKind::OpenParen);
        depth == 0
    })
}

pub(crate) fn is_effect_keyword(word: &str) -> bool {
    ["technique", "technique10", "technique11", "fxgroup"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// Whether the `{` after these tokens opens one of HLSL's buffers or techniques.
fn names_buffer(tokens: &[Token]) -> bool {
    let start = tokens.iter().take_while(|token| !token.is_word("cbuffer") && !token.is_word("tbuffer")).count();
    let is_buffer = start < tokens.len() && (start == 0 || tokens[start - 1].kind == TokenKind::CloseBracket);
    is_buffer
        || tokens.first().is_some_and(|first| is_effect_keyword(first.text.as_str()))
            && tokens.get(2).is_none_or(|third| third.kind == TokenKind::Less)
}

/// Whether the `=` after these tokens is that of `< type name =`.
fn opens_annotations(tokens: &[Token]) -> bool {
    matches!(tokens, [.., owner, open, ty, name]
        if open.kind == TokenKind::Less && ty.kind == TokenKind::Word && name.kind == TokenKind::Word && !owner.is_word("template"))
}

/// Whether the tokens read `type name(...) {`.
fn starts_function(tokens: &[Token]) -> bool {
    let words = tokens.iter().take_while(|token| token.kind == TokenKind::Word).count();
    let mut rest = tokens[words..].iter().map(|token| token.kind);
    words >= 2
        && !matches!(tokens[0].text.as_str(), "else" | "do" | "return" | "case")
        && rest.next() == Some(TokenKind::OpenParen)
        && rest.find(|kind| matches!(kind, TokenKind::CloseParen | TokenKind::Semicolon)) == Some(TokenKind::CloseParen)
        && matches!(rest.next(), Some(TokenKind::OpenBrace | TokenKind::Colon))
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
            split.items.push(ItemTokens::new(tokens, start..start + length, &split.tail));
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
    /// For each open namespace, its path and the index of the item that opens it.
    namespaces: Vec<(Symbol, usize)>,
    /// The last item that was cut short.
    cut: Option<usize>,
    repairs: u32,
}

impl Collector {
    /// `split` must be that of `tokens`. It saves scanning them unless an item is still open.
    pub fn push(&mut self, tokens: &[Token], split: &Split) {
        if self.pending.is_empty() && self.cut.is_none() && !split.items.iter().any(|item| item.is_cut) {
            split.items.iter().for_each(|item| self.add(item.clone()));
            self.pending.extend_from_slice(&tokens[split.tail_start..]);
            self.scanner = split.tail.clone();
            return;
        }
        self.pending.extend_from_slice(tokens);
        let mut start = 0;
        while let Some(length) = self.scanner.item_length(&self.pending[start..]) {
            if let Some(cut) = self.cut.filter(|_| self.pending[start].kind == TokenKind::CloseBrace) {
                // The `}` was not missing: what looked like the next item, such as a method, is part of this one.
                self.pending.splice(..start, self.items.drain(cut..).flat_map(|item| item.tokens.to_vec()));
                (start, self.cut, self.scanner) = (0, None, Scanner { is_balanced: true, ..Scanner::default() });
                continue;
            }
            self.add_pending(start..start + length);
            start += length;
        }
        self.pending.drain(..start);
    }

    pub fn is_overfull(&self) -> bool {
        self.items.len() > MOST_ITEMS
    }

    /// The items, and the index of each that opens a namespace and is never closed.
    pub fn finish(mut self) -> (Vec<ItemTokens>, Vec<usize>) {
        if !self.pending.is_empty() {
            self.add_pending(0..self.pending.len());
        }
        (self.items, self.namespaces.into_iter().map(|(_, opener)| opener).collect())
    }

    fn add_pending(&mut self, range: Range<usize>) {
        let scanner = std::mem::take(&mut self.scanner);
        self.add(ItemTokens::new(&self.pending[range.clone()].into(), 0..range.len(), &scanner));
    }

    fn add(&mut self, mut item: ItemTokens) {
        if self.is_overfull() {
            return;
        }
        let is_brace = matches!(&*item.tokens, [only] if only.kind == TokenKind::CloseBrace);
        item.namespace = self.namespaces.last().map_or(Symbol::empty(), |(path, _)| *path);
        item.closes_namespace = is_brace && self.namespaces.pop().is_some();
        if item.body_start.is_none()
            && let [keyword, names @ .., open] = &*item.tokens
            && open.kind == TokenKind::OpenBrace
            && keyword.is_word("namespace")
            && self.namespaces.len() < MOST_NAMESPACES
        {
            let names = [item.namespace].into_iter().chain(names.iter().map(|name| name.text));
            let path: Vec<_> = names.map(Symbol::as_str).filter(|name| !name.is_empty()).collect();
            // The checker reports one that is too long.
            let path = Some(path.join("::")).filter(|path| path.len() <= crate::LONGEST_WORD);
            self.namespaces.push((path.map_or(item.namespace, |path| Symbol::new(&path)), self.items.len()));
            self.cut = None;
        }
        // Only a struct can hold what looks like a function.
        if item.is_cut && item.body_start.is_none() {
            self.cut = Some(self.items.len());
        }
        let is_stray_brace = is_brace && !item.closes_namespace;
        self.items.push(item);
        if is_stray_brace && self.repairs < MOST_REPAIRS {
            self.repairs += 1;
            self.reopen_last_function();
        }
    }

    /// A stray `}` after a function that ended with an indented one: the function closed too early,
    /// and what came between are its statements. `if (x) {` among them looks like a function.
    fn reopen_last_function(&mut self) {
        let is_function = |item: &ItemTokens| item.body_start.is_some() && item.tokens[0].is_unindented();
        let Some(index) = self.items.iter().rposition(is_function) else { return };
        let function = &self.items[index];
        if function.tokens.last().is_some_and(|brace| !brace.is_unindented()) && function.namespace == Symbol::empty() {
            let scanner = Scanner { body_start: function.body_start, ..Scanner::default() };
            let tokens: Arc<[Token]> = self.items.drain(index..).flat_map(|item| item.tokens.to_vec()).collect();
            self.items.push(ItemTokens::new(&tokens, 0..tokens.len(), &scanner));
        }
    }
}
