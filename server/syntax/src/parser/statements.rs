//! Statements.

use super::Parser;
use crate::tree::{Attribute, DeclarationKind, ExprId, ExprKind, Name, Qualifier, Stmt, StmtKind};
use crate::{Symbol, TokenKind, TokenRange, codes};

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

    pub(super) fn block(&mut self) -> Vec<Stmt> {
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

    /// Where no index or dimension can stand, one bracket opens an attribute too.
    pub(super) fn is_at_leading_attribute(&self) -> bool {
        self.is_at_attribute() || (self.has_classes && self.is_at(TokenKind::OpenBracket))
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.is_at_leading_attribute() {
            let brackets = 1 + u32::from(self.is_at_attribute());
            self.at += brackets;
            while let Some(mut name) = self.expect_name("an attribute") {
                if self.is_at_scope(0) {
                    name =
                        Name { text: Symbol::new(&format!("{}::{}", name.text, self.nth(2).text)), token: self.at + 2 };
                    self.at += 3;
                }
                let arguments = if self.eat(TokenKind::OpenParen) { self.arguments() } else { Vec::new() };
                attributes.push(Attribute { name, arguments });
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            for _ in 0..brackets {
                self.close(TokenKind::OpenBracket, TokenKind::CloseBracket);
            }
        }
        attributes
    }

    pub(super) fn statement(&mut self) -> Stmt {
        let mut attributes = if self.has_pointers { self.c_statement_attributes() } else { self.attributes() };
        let start = self.at;
        let mut kind = if self.descend() { self.statement_kind(start) } else { StmtKind::Empty };
        self.depth -= 1;
        if let StmtKind::Declaration(declaration) = &mut kind
            && self.has_classes
        {
            declaration.qualifiers.extend(attributes.drain(..).map(Qualifier::Attribute));
        }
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
            _ if self.has_pointers
                && let Some(own) = self.c_statement() =>
            {
                return own;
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
                let (declaration, selector) = self.declaring_header(start);
                let is_bare = (self.has_classes || self.has_pointers) && !self.is_at(TokenKind::OpenBrace);
                let body = if is_bare { self.labelled_statement() } else { self.block() };
                self.recover(self.at);
                return self.after(declaration, StmtKind::Switch { selector, body }, start);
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
        let (declaration, condition) = self.declaring_header(start);
        let then = Box::new(self.statement());
        let otherwise = self.eat_word("else").then(|| Box::new(self.statement()));
        self.after(declaration, StmtKind::If { condition, then, otherwise }, start)
    }

    /// `(int n = f())` gives the declaration, and `n` as the expression.
    fn declaring_header(&mut self, start: u32) -> (Option<Stmt>, ExprId) {
        let declares = self.has_classes
            && self.type_end(1).is_some_and(|end| self.is_name(end) && self.nth(end + 1).kind == TokenKind::Assign);
        if !self.has_classes || !(declares || self.is_class_qualifier(1)) {
            return (None, self.header(start));
        }
        self.expect(TokenKind::OpenParen);
        let statement = *self.condition();
        let name = match &statement.kind {
            StmtKind::Declaration(declaration)
                if let DeclarationKind::Variables { declarators, .. } = &declaration.kind =>
            {
                declarators.first().map(|first| first.name)
            }
            _ => None,
        };
        let value = self.node(
            name.map_or(start, |name| name.token),
            name.map_or(ExprKind::Error, |name| ExprKind::Name(name.text)),
        );
        self.finish_header(start);
        (Some(statement), value)
    }

    fn after(&self, declaration: Option<Stmt>, kind: StmtKind, start: u32) -> StmtKind {
        match declaration {
            Some(declaration) => {
                StmtKind::Block(vec![declaration, Stmt { kind, range: self.since(start), attributes: Vec::new() }])
            }
            None => kind,
        }
    }

    /// One statement, with the labels before it.
    fn labelled_statement(&mut self) -> Vec<Stmt> {
        let mut statements = vec![self.statement()];
        while statements.last().is_some_and(|last| matches!(last.kind, StmtKind::Label(_))) {
            statements.push(self.statement());
        }
        statements
    }

    fn for_statement(&mut self, start: u32) -> StmtKind {
        self.expect(TokenKind::OpenParen);
        let first = self.clause(true);
        self.expect(TokenKind::Semicolon);
        let condition = self.clause(false);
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
    fn clause(&mut self, is_first: bool) -> Box<Stmt> {
        if self.is_at(TokenKind::Semicolon) {
            return Box::new(Stmt { kind: StmtKind::Empty, range: self.since(self.at), attributes: Vec::new() });
        }
        if is_first { self.header_part(true) } else { self.condition() }
    }

    /// In C, `while (a * b)` is a product.
    fn condition(&mut self) -> Box<Stmt> {
        self.header_part(!self.has_pointers)
    }

    fn header_part(&mut self, may_declare: bool) -> Box<Stmt> {
        let start = self.at;
        let kind = if may_declare && self.is_at_declaration() {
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
