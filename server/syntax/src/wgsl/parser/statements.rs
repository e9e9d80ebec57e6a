//! Statements, and how parsing gets back in step after a broken one.

use super::{MAX_BRANCHES, Parser};
use crate::wgsl::TokenKind::{self, *};
use crate::wgsl::tree::{self, Attribute, Block, ExprId, ExprKind, Statement, StatementKind};
use crate::{TokenRange, codes};

impl Parser<'_> {
    pub(super) fn function_body(&mut self) -> Block {
        let start = self.position;
        let mut body = self.block();
        while self.peek() != End {
            let message = "this `}` ends the function early; a `{` may be missing above".to_owned();
            self.complain(codes::SYNTAX, TokenRange::single(self.position - 1), message);
            let before = self.position;
            body.statements.extend(self.statements(None));
            self.position = (self.position + u32::from(self.peek() == CloseBrace)).max(before + 1);
        }
        Block { at: self.since(start), ..body }
    }

    fn block(&mut self) -> Block {
        let attributes = self.attributes();
        self.block_with(attributes, None)
    }

    /// A `continuing` is allowed if there is somewhere to put it.
    fn block_with(&mut self, attributes: Vec<Attribute>, continuing: Option<&mut Option<Block>>) -> Block {
        let start = self.position;
        if !self.open_block() {
            let has_statement = !matches!(self.peek(), CloseBrace | End) && !self.token().starts_line;
            let statements = Vec::from_iter(has_statement.then(|| self.nested(Parser::statement)));
            self.recover(start);
            return Block { attributes, statements, at: self.since(start) };
        }
        let statements = self.nested(|parser| parser.statements(continuing));
        self.close_block();
        Block { attributes, statements, at: self.since(start) }
    }

    /// Returns whether a block follows, with its `{` or as if it had one.
    fn open_block(&mut self) -> bool {
        let start = self.position;
        if !self.expect(OpenBrace) {
            let ends_header =
                |kind: TokenKind| matches!(kind, OpenBrace | CloseBrace | Semicolon) || kind.starts_statement();
            let rest = &self.tokens[self.position as usize..];
            match rest.iter().position(|token| ends_header(token.kind)) {
                Some(skipped) if rest[skipped].kind == OpenBrace => self.position += skipped as u32 + 1,
                _ if self.spare_braces > 0 => self.spare_braces -= 1,
                _ => return false,
            }
        }
        self.recover(start);
        true
    }

    fn close_block(&mut self) {
        self.has_given_up |= !self.expect(CloseBrace) && self.peek() == End;
        self.recover(self.position);
    }

    fn statements(&mut self, mut continuing: Option<&mut Option<Block>>) -> Vec<Statement> {
        let mut statements = Vec::new();
        while !matches!(self.peek(), CloseBrace | End) {
            if self.peek() == Else && self.spare_braces < 0 && self.nesting > 1 {
                self.spare_braces += 1;
                break;
            }
            let start = self.position;
            if let Some(slot) = continuing.take_if(|_| self.peek() == Continuing) {
                self.position += 1;
                *slot = Some(self.block());
                if !matches!(self.peek(), CloseBrace | End) {
                    let message = "`continuing` must be the last thing in its loop".to_owned();
                    self.complain(codes::SYNTAX, TokenRange::single(start), message);
                }
            } else {
                statements.push(self.statement());
                self.position = self.position.max(start + 1);
            }
        }
        statements
    }

    fn statement(&mut self) -> Statement {
        let mut attributes = self.attributes();
        let start = self.position;
        let kind = match self.peek() {
            OpenBrace => StatementKind::Block(self.block_with(std::mem::take(&mut attributes), None)),
            If => self.branches(),
            Switch => self.switch(),
            Loop | For | While => self.repetition(),
            _ => {
                let kind = self.simple_statement();
                self.semicolon();
                self.recover(start);
                kind
            }
        };
        Statement { attributes, kind, at: self.since(start) }
    }

    /// Takes the `;`, or skips to where the next statement seems to start.
    pub(super) fn semicolon(&mut self) {
        let was_whole = !self.is_recovering;
        if self.expect(Semicolon) {
            return;
        }
        let next = self.token();
        let starts_afresh = matches!(next.kind, Word | Underscore | At | OpenBrace | End) && next.starts_line;
        if was_whole && (starts_afresh || next.kind == CloseBrace || next.kind.starts_statement()) {
            self.is_recovering = false;
            return;
        }
        let mut depth = 0usize;
        loop {
            let token = self.token();
            match token.kind {
                End => return,
                CloseBrace if depth == 0 => return,
                kind if depth == 0 && token.starts_line && kind.starts_statement() => return,
                OpenBrace => depth += 1,
                CloseBrace => depth -= 1,
                _ => {}
            }
            self.position += 1;
            let is_directive = token.kind == Invalid && token.text.as_str().starts_with('#');
            let ends_block = token.kind == CloseBrace && self.token().starts_line;
            if depth == 0 && (token.kind == Semicolon || is_directive || ends_block) {
                return;
            }
        }
    }

    fn simple_statement(&mut self) -> StatementKind {
        if self.eat(Return) {
            let has_value = !matches!(self.peek(), Semicolon | CloseBrace | End) && !self.peek().starts_statement();
            StatementKind::Return(has_value.then(|| self.expression()))
        } else if self.eat(Break) {
            if self.eat(If) { StatementKind::BreakIf(self.expression()) } else { StatementKind::Break }
        } else if self.eat(Continue) {
            StatementKind::Continue
        } else if self.eat(Discard) {
            StatementKind::Discard
        } else if self.eat(ConstAssert) {
            StatementKind::Assert(self.expression())
        } else if self.peek() == Semicolon {
            StatementKind::Empty
        } else if matches!(self.peek(), Var | Let | Const | Override) {
            StatementKind::Variable(self.variable())
        } else {
            self.update()
        }
    }

    /// An assignment, a step or a call.
    fn update(&mut self) -> StatementKind {
        if self.eat(Underscore) {
            self.expect(Assign);
            return StatementKind::Ignore(self.expression());
        }
        if !matches!(self.peek(), Word | OpenParen | Operator(tree::BinaryOp::Multiply | tree::BinaryOp::And)) {
            self.unexpected("a statement");
            self.position += u32::from(self.peek() == Continuing);
            return StatementKind::Empty;
        }
        let target = self.unary();
        let operator = match self.peek() {
            Assign => None,
            Update(operator) => Some(operator),
            PlusPlus | MinusMinus => {
                self.position += 1;
                return StatementKind::Step(target);
            }
            next => {
                let at = self.tree[target].at;
                match self.tree[target].kind {
                    ExprKind::Call(..) => {}
                    ExprKind::Path(_) if next == Word && !self.token().starts_line => {
                        self.fail(codes::SYNTAX, at, "a declaration starts with `var`, `let` or `const`".to_owned());
                        // It still declares its name, so that its uses are no further errors.
                        let (name, value) = (self.name(), Some(self.add(ExprKind::Error, at.start)));
                        let (binder, template) = (tree::Binder::Var, Vec::new());
                        return StatementKind::Variable(tree::Variable { binder, template, name, ty: None, value });
                    }
                    _ => {
                        self.fail(codes::SYNTAX, at, "this is not a statement: expected an assignment or a call".into())
                    }
                }
                return StatementKind::Expression(target);
            }
        };
        self.position += 1;
        StatementKind::Assign(target, operator, self.expression())
    }

    /// The expression that controls a statement, with all that stands before its block.
    fn condition(&mut self) -> ExprId {
        let start = self.position;
        let condition = self.expression();
        if self.is_recovering || !matches!(self.peek(), OpenBrace | At) {
            self.tree.broken.push(self.since(start));
        }
        condition
    }

    fn branches(&mut self) -> StatementKind {
        let (outer, mut branches, mut otherwise) = (self.branches, Vec::new(), None);
        while self.eat(If) {
            branches.push((self.condition(), self.block()));
            if !self.eat(Else) {
                break;
            }
            self.branches += 1;
            if self.branches > MAX_BRANCHES {
                self.give_up(format!("this chain of `else if` has more than {MAX_BRANCHES} branches"));
            } else if self.peek() != If {
                otherwise = Some(self.block());
                break;
            }
        }
        self.branches = outer;
        StatementKind::If(branches, otherwise)
    }

    fn switch(&mut self) -> StatementKind {
        self.position += 1;
        let (selector, body_attributes, mut cases) = (self.condition(), self.attributes(), Vec::new());
        if self.open_block() {
            while !matches!(self.peek(), CloseBrace | End) {
                cases.extend(self.nested(Parser::case));
            }
            self.close_block();
        }
        self.recover(self.position);
        StatementKind::Switch(tree::Switch { selector, body_attributes, cases })
    }

    fn case(&mut self) -> Option<tree::Case> {
        let (start, mut values, mut defaults) = (self.position, Vec::new(), Vec::new());
        if self.eat(Default) {
            defaults.push(start);
        } else if self.eat(Case) {
            loop {
                if self.eat(Default) {
                    defaults.push(self.position - 1)
                } else {
                    values.push(self.expression())
                }
                if !self.eat(Comma) || matches!(self.peek(), Colon | OpenBrace | At) {
                    break;
                }
            }
        } else {
            self.unexpected("`case` or `default`");
            self.skip_to_case();
            self.recover(start);
            return None;
        }
        self.eat(Colon);
        let problems = self.tree.problems.len();
        let body = self.block();
        // Statements with no braces, as in C, are one mistake.
        if self.tree.problems.len() > problems {
            self.skip_to_case();
        }
        Some(tree::Case { values, defaults, body })
    }

    fn skip_to_case(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.peek() {
                End => return,
                Case | Default | CloseBrace if depth == 0 => return,
                OpenBrace => depth += 1,
                CloseBrace => depth -= 1,
                _ => {}
            }
            self.position += 1;
        }
    }

    fn repetition(&mut self) -> StatementKind {
        let (keyword, first) = (self.peek(), self.position);
        self.position += 1;
        let (mut start, mut condition, mut update, mut continuing) = (None, None, None, None);
        if keyword == While {
            condition = Some(self.condition());
        } else if keyword == For {
            self.expect(OpenParen);
            start = (self.peek() != Semicolon).then(|| self.header_statement(true));
            self.expect(Semicolon);
            condition = (!matches!(self.peek(), Semicolon | CloseParen)).then(|| self.expression());
            self.expect(Semicolon);
            update = (self.peek() != CloseParen).then(|| self.header_statement(false));
            self.expect(CloseParen);
            if self.is_recovering {
                let rest = self.tokens[self.position as usize..].iter();
                self.position += rest.take_while(|token| token.kind != OpenBrace && !token.starts_line).count() as u32;
                self.tree.broken.push(self.since(first));
            }
        }
        let attributes = self.attributes();
        let body = self.block_with(attributes, (keyword == Loop).then_some(&mut continuing));
        StatementKind::Loop(Box::new(tree::Loop { start, condition, update, body, continuing }))
    }

    fn header_statement(&mut self, may_declare: bool) -> Statement {
        let start = self.position;
        let declares = may_declare && matches!(self.peek(), Var | Let | Const);
        let kind = if declares { StatementKind::Variable(self.variable()) } else { self.update() };
        Statement { attributes: Vec::new(), kind, at: self.since(start) }
    }
}
