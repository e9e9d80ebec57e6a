//! An error-tolerant parser for one item at a time.
//!
//! After an error it stays silent until the statement or declaration ends, so that one mistake gives
//! one problem. Every loop consumes a token or stops, and nesting is bounded.

mod c;
mod classes;
mod declarations;
mod declarators;
mod expressions;
mod paths;
mod statements;
mod words;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

pub(crate) use c::is_attribute_word;
pub use words::Words;

use crate::tree::{Declaration, Name, Stmt, Tree};
use crate::{Code, Problem, Symbol, Token, TokenKind, TokenRange, codes};

/// How deep expressions and statements may nest, counting each link of `a + b + ...` and `else if`.
/// What walks a tree may recurse this deep.
pub const MAX_DEPTH: u32 = 2000;
pub(crate) const MOST_IN_LIST: usize = 16_384;
/// How many tokens ahead a missing bracket is looked for.
const FURTHEST_SEARCH: usize = 1024;

/// The words that differ between dialects.
pub trait Grammar {
    fn is_qualifier(&self, word: &str) -> bool;

    /// Whether `word;` is a statement, as `discard;` is.
    fn is_statement(&self, word: &str) -> bool;

    /// Whether it has what HLSL took from C++ (casts, classes, namespaces, templates), and HLSL's annotations.
    fn has_classes(&self) -> bool {
        false
    }

    /// Whether `v.0x` is a swizzle, and a block needs no qualifier, as in SkSL.
    fn has_skia_syntax(&self) -> bool {
        false
    }

    /// Whether it has C's declarators, pointers, casts and `goto`.
    fn has_pointers(&self) -> bool {
        false
    }

    /// Whether a qualifier is also free for use as a name.
    fn is_contextual(&self, _word: &str) -> bool {
        false
    }

    /// Asked only where the syntax leaves it open, as in `(word) - 1`.
    fn is_type(&self, _word: Symbol) -> bool {
        false
    }

    /// Asked only where the syntax leaves it open, as in `word < a > (b)`.
    fn is_template(&self, _word: Symbol) -> bool {
        false
    }
}

/// Parses an item's head. It holds several declarations only if a `;` is missing between them.
pub fn parse_head(tokens: &[Token], grammar: &dyn Grammar) -> (Tree, Vec<Declaration>) {
    let mut parser = Parser::new(tokens, 0, grammar);
    let declarations = parser.file_scope();
    (parser.tree, declarations)
}

/// Parses the statements of the function whose `{` is at `body_start`.
pub fn parse_body(tokens: &[Token], body_start: u32, grammar: &dyn Grammar) -> (Tree, Vec<Stmt>) {
    let mut parser = Parser::new(tokens, body_start, grammar);
    let statements = parser.function_body();
    (parser.tree, statements)
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: u32,
    grammar: &'a dyn Grammar,
    tree: Tree,
    depth: u32,
    /// An error has been reported in the current statement.
    is_recovering: bool,
    /// Nothing more is reported: the item ended too early, or nests too deep.
    has_given_up: bool,
    has_classes: bool,
    has_pointers: bool,
    own_words: OnceCell<Words>,
    /// For each type that has been asked of, whether a variable hides it.
    hidden_types: RefCell<FxHashMap<Symbol, bool>>,
    /// A `>` here would close template arguments.
    in_angles: bool,
    /// The first half of the `>>` in hand has been taken.
    has_split_shift: bool,
}

/// Words that start or continue a statement, and so are never names.
fn is_control_word(word: &str) -> bool {
    matches!(
        word,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "return"
    )
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], at: u32, grammar: &'a dyn Grammar) -> Parser<'a> {
        Parser {
            tokens,
            at,
            grammar,
            tree: Tree::default(),
            depth: 0,
            is_recovering: false,
            has_given_up: false,
            has_classes: grammar.has_classes(),
            has_pointers: grammar.has_pointers(),
            own_words: OnceCell::new(),
            hidden_types: RefCell::default(),
            in_angles: false,
            has_split_shift: false,
        }
    }

    fn nth(&self, ahead: u32) -> Token {
        let end = || Token { starts_line: true, ..Token::new(TokenKind::End, Symbol::empty()) };
        self.tokens.get((self.at + ahead) as usize).copied().unwrap_or_else(end)
    }

    fn kind(&self) -> TokenKind {
        self.nth(0).kind
    }

    fn is_at(&self, kind: TokenKind) -> bool {
        self.kind() == kind
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let matches = self.is_at(kind);
        self.at += u32::from(matches);
        matches
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let matches = self.nth(0).is_word(word);
        self.at += u32::from(matches);
        matches
    }

    fn is_name(&self, ahead: u32) -> bool {
        let token = self.nth(ahead);
        token.kind == TokenKind::Word && !is_control_word(token.text.as_str())
    }

    fn eat_name(&mut self) -> Option<Name> {
        let name = self.is_name(0).then(|| Name { text: self.nth(0).text, token: self.at })?;
        self.at += 1;
        Some(name)
    }

    fn expect_name(&mut self, what: &str) -> Option<Name> {
        let name = self.eat_name();
        if name.is_none() {
            self.unexpected(what);
        }
        name
    }

    fn since(&self, start: u32) -> TokenRange {
        TokenRange::new(start, self.at)
    }

    fn report(&mut self, code: &'static Code, at: TokenRange, message: String) {
        if !self.is_recovering && !self.has_given_up {
            self.tree.problems.push(Problem::new(code, at, message));
        }
        self.is_recovering = true;
        self.has_given_up |= self.is_at(TokenKind::End);
    }

    fn unexpected(&mut self, wanted: &str) {
        let (token, here) = (self.nth(0), TokenRange::single(self.at));
        let found = token.spelling();
        if let Some(message) = crate::overlong_word(found) {
            self.report(codes::LIMIT_EXCEEDED, here, message);
        } else if token.kind == TokenKind::Invalid {
            let message = match found {
                // The preprocessor has reported it.
                "" => return self.is_recovering = true,
                "/*" => "this comment has no closing `*/`".to_owned(),
                _ if found.starts_with('"') => "this string has no closing `\"`".to_owned(),
                _ => format!("`{}` cannot appear outside a comment", format!("{found:.40}").escape_debug()),
            };
            self.report(codes::INVALID_TOKEN, here, message);
            self.has_given_up |= found == "/*";
        } else if token.starts_line && self.at > 0 && (token.kind == TokenKind::End || !self.follows_statement()) {
            self.report(codes::SYNTAX, self.since(self.at), format!("expected {wanted}"));
        } else {
            self.report(codes::SYNTAX, here, format!("expected {wanted}, found `{found:.200}`"));
        }
    }

    fn follows_statement(&self) -> bool {
        let previous = self.tokens[self.at as usize - 1].kind;
        matches!(previous, TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace)
    }

    fn expect(&mut self, kind: TokenKind) -> bool {
        let is_there = self.eat(kind);
        if !is_there && self.is_at(TokenKind::Invalid) {
            self.unexpected("");
        } else if !is_there {
            self.report(codes::MISSING_TOKEN, self.since(self.at), format!("expected `{}`", kind.spelling()));
        }
        is_there
    }

    /// Expects a closing bracket. If it comes later in the statement, skips to it.
    fn close(&mut self, open: TokenKind, close: TokenKind) {
        if self.expect(close) {
            return;
        }
        let mut depth = 0;
        for (ahead, token) in self.tokens[self.at as usize..].iter().enumerate().take(FURTHEST_SEARCH) {
            match token.kind {
                kind if kind == close && depth == 0 => return self.at += ahead as u32 + 1,
                kind if kind == close => depth -= 1,
                kind if kind == open => depth += 1,
                TokenKind::Semicolon | TokenKind::OpenBrace | TokenKind::CloseBrace => return,
                _ => {}
            }
        }
    }

    /// Expects the `;` that ends what began at `start`, and gets back in step if there was an error.
    fn finish_statement(&mut self, start: u32) {
        let was_whole = !self.is_recovering;
        if !self.expect(TokenKind::Semicolon) {
            let is_only_missing = was_whole && (self.nth(0).starts_line || self.is_at(TokenKind::CloseBrace));
            if is_only_missing && self.at > start && !self.is_at(TokenKind::Invalid) {
                self.is_recovering = false;
                return;
            }
            self.skip_statement(start);
        }
        self.recover(start);
    }

    fn skip_statement(&mut self, start: u32) {
        loop {
            let token = self.nth(0);
            let starts_another =
                token.starts_line && (self.is_at_declaration() || is_control_word(token.text.as_str()));
            match token.kind {
                TokenKind::End => return,
                TokenKind::Semicolon => return self.at += 1,
                TokenKind::OpenBrace | TokenKind::CloseBrace if self.at > start => return,
                _ if starts_another && self.at > start => return,
                _ => self.at += 1,
            }
        }
    }

    /// Ends the silence after an error, and marks what was parsed since `start` as unreliable.
    fn recover(&mut self, start: u32) {
        if std::mem::take(&mut self.is_recovering) {
            self.tree.damaged.push(self.since(start));
        }
    }

    /// Enters one level of nesting; the caller leaves it.
    fn descend(&mut self) -> bool {
        self.depth += 1;
        self.is_within_depth(self.depth)
    }

    fn is_within_depth(&mut self, depth: u32) -> bool {
        if depth > MAX_DEPTH {
            self.give_up(format!("this nests more than {MAX_DEPTH} deep"));
        }
        depth <= MAX_DEPTH
    }

    /// For a list of declarations, whose names are all compared with each other.
    fn limit_list(&mut self, length: usize) {
        if length > MOST_IN_LIST {
            self.give_up(format!("this list declares more than {MOST_IN_LIST} names"));
        }
    }

    fn give_up(&mut self, message: String) {
        self.report(codes::LIMIT_EXCEEDED, self.since(self.at), message);
        self.at = self.tokens.len() as u32;
        self.has_given_up = true;
        self.tree.damaged.push(self.since(0));
    }
}
