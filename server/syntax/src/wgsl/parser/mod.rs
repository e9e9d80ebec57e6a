//! One item's tokens to a tree. It never fails, and after an error it is silent until the next statement.

mod declarations;
mod expressions;
mod statements;

use super::token::{Token, TokenKind};
use super::tree::{Block, Declaration, Name, Tree};
use crate::{Code, Problem, Symbol, TokenRange, codes};

/// These bound the recursion of all that walks a tree, naga included.
const MAX_NESTING: u32 = 150;
/// A SPIR-V instruction holds little more.
const MOST_ARGUMENTS: usize = 65_000;
const MAX_HEIGHT: u32 = 8_000;
/// SPIR-V allows 1,023 nested selections.
const MAX_BRANCHES: u32 = 800;

/// All of an item but a function's body. `has_body` says whether one follows.
pub fn parse_head(tokens: &[Token], has_body: bool) -> (Tree, Declaration) {
    let mut parser = Parser::new(tokens, 0);
    let declaration = parser.declaration(has_body);
    (parser.tree, declaration)
}

/// A function's body, which runs from `start` to the last token.
pub fn parse_body(tokens: &[Token], start: u32) -> (Tree, Block) {
    let mut parser = Parser::new(tokens, start);
    let body = parser.function_body();
    (parser.tree, body)
}

struct Parser<'a> {
    tokens: &'a [Token],
    position: u32,
    tree: Tree,
    /// For each expression, the longest way down from it.
    heights: Vec<u32>,
    nesting: u32,
    /// The `else if`s that lead to the statement at hand.
    branches: u32,
    /// How many more `}` than `{` there are, less those that an error has accounted for.
    spare_braces: i32,
    is_recovering: bool,
    /// A limit was passed, and the rest of the item is left out.
    has_given_up: bool,
}

impl<'a> Parser<'a> {
    fn new(tokens: &'a [Token], position: u32) -> Parser<'a> {
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count() as i32;
        let spare_braces = count(TokenKind::CloseBrace) - count(TokenKind::OpenBrace);
        Parser {
            tokens,
            position,
            tree: Tree { is_unbalanced: spare_braces != 0, ..Tree::default() },
            heights: Vec::new(),
            nesting: 0,
            branches: 0,
            spare_braces,
            is_recovering: false,
            has_given_up: false,
        }
    }

    fn token(&self) -> Token {
        let end = Token { kind: TokenKind::End, text: Symbol::empty(), starts_line: true };
        self.tokens.get(self.position as usize).copied().unwrap_or(end)
    }

    fn peek(&self) -> TokenKind {
        self.peek_past(0)
    }

    fn peek_past(&self, count: usize) -> TokenKind {
        self.tokens.get(self.position as usize + count).map_or(TokenKind::End, |token| token.kind)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_next = self.peek() == kind;
        self.position += u32::from(is_next);
        is_next
    }

    fn since(&self, start: u32) -> TokenRange {
        TokenRange::new(start, self.position)
    }

    /// Reports what leaves the parser in step with the text.
    fn complain(&mut self, code: &'static Code, at: TokenRange, message: String) {
        if !self.is_recovering && !self.has_given_up {
            self.tree.problems.push(Problem::new(code, at, message));
        }
    }

    fn fail(&mut self, code: &'static Code, at: TokenRange, message: String) {
        self.complain(code, at, message);
        self.is_recovering = true;
    }

    fn unexpected(&mut self, expected: &str) {
        let (token, here) = (self.token(), TokenRange::single(self.position));
        let (code, at, message) = match token.kind {
            TokenKind::UnclosedComment => (codes::INVALID_TOKEN, here, "this comment never ends".to_owned()),
            TokenKind::Invalid if let Some(message) = crate::overlong_word(token.text.as_str()) => {
                (codes::LIMIT_EXCEEDED, here, message)
            }
            TokenKind::Invalid => (codes::INVALID_TOKEN, here, invalid_token(token.text.as_str())),
            TokenKind::End => (codes::SYNTAX, self.since(self.position), format!("expected {expected}")),
            // What stands on the next line is most likely fine.
            kind if token.starts_line && self.position > 0 && self.is_unfinished_before(kind) => {
                (codes::SYNTAX, self.since(self.position), format!("expected {expected}"))
            }
            _ => (codes::SYNTAX, here, format!("expected {expected}, found `{}`", token.spelling())),
        };
        self.fail(code, at, message);
        self.has_given_up |= token.kind == TokenKind::UnclosedComment;
    }

    fn is_unfinished_before(&self, next: TokenKind) -> bool {
        use TokenKind::*;
        let previous = self.tokens[self.position as usize - 1].kind;
        !matches!(previous, Semicolon | OpenBrace | CloseBrace) && (next == CloseBrace || next.starts_statement())
    }

    /// A missing token is reported at the end of the text that it should follow.
    fn expect(&mut self, kind: TokenKind) -> bool {
        if self.eat(kind) {
            return true;
        }
        let spelling = format!("`{}`", Token { kind, ..self.token() }.spelling());
        match self.peek() {
            TokenKind::Invalid | TokenKind::UnclosedComment => self.unexpected(&spelling),
            _ => self.fail(codes::MISSING_TOKEN, self.since(self.position), format!("expected {spelling}")),
        }
        false
    }

    fn name(&mut self) -> Name {
        let (token, index) = (self.token(), self.position);
        if self.eat(TokenKind::Word) {
            return Name { text: token.text, token: index };
        }
        if token.kind.is_keyword() && !token.starts_line {
            self.fail(codes::SYNTAX, TokenRange::single(index), format!("`{}` is a keyword, not a name", token.text));
            self.position += 1;
        } else {
            self.unexpected("a name");
        }
        Name { text: Symbol::empty(), token: index }
    }

    /// Comma-separated elements up to `close`, which is consumed.
    fn list<T>(&mut self, close: TokenKind, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut elements = Vec::new();
        while !matches!(self.peek(), TokenKind::End | TokenKind::Semicolon) && self.peek() != close {
            elements.push(element(self));
            self.limit_list(elements.len(), MOST_ARGUMENTS);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(close);
        elements
    }

    /// Runs `parse` one level deeper. Past the limit it finds the end of the item, so it goes no further.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            self.give_up(format!("this is nested more than {MAX_NESTING} deep"));
        }
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    fn limit_list(&mut self, length: usize, most: usize) {
        if length > most {
            self.give_up(format!("this list has more than {most} entries"));
        }
    }

    fn give_up(&mut self, message: String) {
        self.is_recovering = false;
        self.fail(codes::LIMIT_EXCEEDED, TokenRange::single(self.position), message);
        self.has_given_up = true;
        self.position = self.tokens.len() as u32;
    }

    /// Ends the silence that an error began, and notes what lay in it.
    fn recover(&mut self, start: u32) {
        if std::mem::take(&mut self.is_recovering) {
            self.tree.broken.push(self.since(start));
        }
    }
}

fn invalid_token(text: &str) -> String {
    match text.chars().next().unwrap_or_default() {
        '#' => "WGSL has no preprocessor, and naga_oil has no such directive".to_owned(),
        '"' => "this string never ends".to_owned(),
        '?' => "WGSL has no `?:`; `select` chooses between two values".to_owned(),
        character if character.is_ascii_graphic() => format!("`{character}` means nothing in WGSL"),
        character => format!("the character U+{:04X} is not allowed here", u32::from(character)),
    }
}
