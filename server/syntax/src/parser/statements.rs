//! Statements.

use super::Parser;
use crate::tree::{Attribute, ExprId, Stmt, StmtKind};
use crate::{TokenKind, TokenRange, codes};

impl Parser<'_> {
    pub(super) fn function_body(&mut self) -> Vec<Stmt> {
        let mut statements = self.block();
        // The item goes on when a `}` too many closed the function early.
        while !self.is_at(TokenKind::End) {
            let message = "this `}` ends the function, but more statements follow".to_owned();
            self.report(codes::SYNTAX, TokenRange::single(self.at - 1), message);
            self.is_recovering = false;
            statements.extend(self.rest_of_block());
        }
        statements
    }

    fn block(&mut self) -> Vec<Stmt> {
        if self.expect(TokenKind::OpenBrace) { self.rest_of_block() } else { Vec::new() }
    }

    fn rest_of_block(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        while !self.is_at(TokenKind::CloseBrace) && !self.is_at(TokenKind::End) {
            statements.push(self.statement());
        }
        self.expect(TokenKind::CloseBrace);
        statements
    }

    pub(super) fn is_at_attribute(&self) -> bool {
        self.is_at(TokenKind::OpenBracket) && self.nth(1).kind == TokenKind::OpenBracket
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.is_at_attribute() {
            self.at += 2;
            while let Some(name) = self.expect_name("an attribute") {
                let arguments = if self.eat(TokenKind::OpenParen) { self.arguments() } else { Vec::new() };
                attributes.push(Attribute { name, arguments });
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            for _ in 0..2 {
                self.close(TokenKind::OpenBracket, TokenKind::CloseBracket);
            }
        }
        attributes
    }

    fn statement(&mut self) -> Stmt {
        let attributes = self.attributes();
        let start = self.at;
        let kind = if self.descend() { self.statement_kind(start) } else { StmtKind::Empty };
        self.depth -= 1;
        Stmt { kind, range: self.since(start), attributes }
    }

    fn statement_kind(&mut self, start: u32) -> StmtKind {
        match self.kind() {
            TokenKind::OpenBrace => return StmtKind::Block(self.block()),
            TokenKind::CloseBrace | TokenKind::End => {
                self.report(codes::SYNTAX, self.since(self.at), "expected a statement".into());
                self.recover(start);
                return StmtKind::Empty;
            }
            _ => {}
        }
        let word = self.nth(0).text.as_str();
        self.at += 1;
        let kind = match word {
            "if" => return self.if_statement(start),
            "for" => return self.for_statement(start),
            "while" => {
                self.expect(TokenKind::OpenParen);
                let condition = self.condition();
                self.finish_header(start);
                return StmtKind::Loop { start: None, condition, step: None, body: Box::new(self.statement()) };
            }
            "switch" => {
                let selector = self.header(start);
                let body = self.block();
                self.recover(self.at);
                return StmtKind::Switch { selector, body };
            }
            "case" | "default" => {
                let value = (word == "case").then(|| self.expression());
                self.expect(TokenKind::Colon);
                self.recover(start);
                return StmtKind::Label(value);
            }
            "else" => {
                self.report(codes::SYNTAX, self.since(start), "this `else` has no `if`".into());
                self.recover(start);
                return self.statement().kind;
            }
            "do" => return self.do_statement(),
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "return" => {
                let has_value = !matches!(self.kind(), TokenKind::Semicolon | TokenKind::CloseBrace);
                StmtKind::Return(has_value.then(|| self.expression()))
            }
            _ => {
                self.at = start;
                return self.simple_statement();
            }
        };
        self.finish_statement(start);
        kind
    }

    fn simple_statement(&mut self) -> StmtKind {
        let start = self.at;
        // Where an extension is off, its keyword may be a variable.
        let stands_alone =
            matches!(self.nth(1).kind, TokenKind::Semicolon | TokenKind::CloseBrace) || self.nth(1).starts_line;
        let is_keyword = stands_alone && self.grammar.is_statement(self.nth(0).text.as_str());
        let kind = if self.is_at(TokenKind::Semicolon) {
            StmtKind::Empty
        } else if is_keyword && let Some(name) = self.eat_name() {
            StmtKind::Keyword(name)
        } else if self.is_at_declaration() {
            return StmtKind::Declaration(Box::new(self.declaration(false)));
        } else {
            StmtKind::Expr(self.expression())
        };
        self.finish_statement(start);
        kind
    }

    /// The parenthesised expression after `if`, `switch` or the `while` of a `do`.
    fn header(&mut self, start: u32) -> ExprId {
        self.expect(TokenKind::OpenParen);
        let expression = self.expression();
        self.finish_header(start);
        expression
    }

    fn finish_header(&mut self, start: u32) {
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        self.recover(start);
    }

    fn if_statement(&mut self, start: u32) -> StmtKind {
        let condition = self.header(start);
        let then = Box::new(self.statement());
        let otherwise = self.eat_word("else").then(|| Box::new(self.statement()));
        StmtKind::If { condition, then, otherwise }
    }

    fn for_statement(&mut self, start: u32) -> StmtKind {
        self.expect(TokenKind::OpenParen);
        let first = self.clause();
        self.expect(TokenKind::Semicolon);
        let condition = self.clause();
        self.expect(TokenKind::Semicolon);
        let step = (!self.is_at(TokenKind::CloseParen)).then(|| self.expression());
        if self.is_recovering {
            // The header's own `;` would stop `close`.
            while !self.nth(0).starts_line && !matches!(self.kind(), TokenKind::CloseParen | TokenKind::OpenBrace) {
                self.at += 1;
            }
        }
        self.finish_header(start);
        StmtKind::Loop { start: Some(first), condition, step, body: Box::new(self.statement()) }
    }

    /// The first or second part of a `for`, without its `;`.
    fn clause(&mut self) -> Box<Stmt> {
        if self.is_at(TokenKind::Semicolon) {
            return Box::new(Stmt { kind: StmtKind::Empty, range: self.since(self.at), attributes: Vec::new() });
        }
        self.condition()
    }

    fn condition(&mut self) -> Box<Stmt> {
        let start = self.at;
        let kind = if self.is_at_declaration() {
            StmtKind::Declaration(Box::new(self.unterminated_declaration(false)))
        } else {
            StmtKind::Expr(self.expression())
        };
        Box::new(Stmt { kind, range: self.since(start), attributes: Vec::new() })
    }

    fn do_statement(&mut self) -> StmtKind {
        let body = Box::new(self.statement());
        let start = self.at;
        if !self.eat_word("while") {
            self.report(codes::MISSING_TOKEN, self.since(start), "expected `while` after the body of `do`".into());
            self.recover(start);
            return body.kind;
        }
        let condition = self.header(start);
        self.finish_statement(start);
        StmtKind::DoWhile { body, condition }
    }
}
