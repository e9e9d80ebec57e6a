//! Expressions.

use super::Parser;
use crate::tree::{BinaryOp, Expr, ExprId, ExprKind, Name, UnaryOp};
use crate::{Symbol, TokenKind, literal};

fn step_of(token: TokenKind) -> Option<BinaryOp> {
    match token {
        TokenKind::PlusPlus => Some(BinaryOp::Add),
        TokenKind::MinusMinus => Some(BinaryOp::Sub),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn node(&mut self, start: u32, kind: ExprKind) -> ExprId {
        let tallest = |children: &[ExprId]| children.iter().map(|&child| self.tree[child].height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Error | ExprKind::Name(_) | ExprKind::Number(_) | ExprKind::String(_) | ExprKind::Statements => 0,
            ExprKind::Paren(a) | ExprKind::Unary(_, a) | ExprKind::Step { target: a, .. } => tallest(&[*a]),
            ExprKind::Member { base, .. } => tallest(&[*base]),
            ExprKind::Index { base, index } => tallest(&[*base, index.unwrap_or(*base)]),
            ExprKind::Binary(_, a, b) | ExprKind::Sequence(a, b) => tallest(&[*a, *b]),
            ExprKind::Assign { target, value, .. } => tallest(&[*target, *value]),
            ExprKind::Conditional { condition, then, otherwise } => tallest(&[*condition, *then, *otherwise]),
            ExprKind::Call { callee, arguments } => tallest(&[*callee]).max(tallest(arguments)),
            ExprKind::List(elements) => tallest(elements),
            ExprKind::Scoped { base, .. } => tallest(base.as_slice()),
            ExprKind::Instance { base, arguments } => tallest(&[*base]).max(tallest(arguments)),
            ExprKind::ScopedMember { base: a, path: b } | ExprKind::Cast { ty: a, value: b } => tallest(&[*a, *b]),
            ExprKind::SizeOf(a) | ExprKind::AddressOf(a) | ExprKind::Dereference(a) => tallest(&[*a]),
            ExprKind::Arrow { base: a, .. } | ExprKind::Designated { value: a, .. } => tallest(&[*a]),
            // What it holds was parsed within the limit on nesting.
            ExprKind::Type(_) | ExprKind::TypeName(_) => 0,
        };
        let (kind, height) = if self.is_within_depth(height) { (kind, height) } else { (ExprKind::Error, 1) };
        self.tree.exprs.push(Expr { kind, range: self.since(start), height });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    pub(super) fn nested(&mut self, parse: fn(&mut Self) -> ExprId) -> ExprId {
        let id = if self.descend() { parse(self) } else { self.node(self.at, ExprKind::Error) };
        self.depth -= 1;
        id
    }

    /// Between brackets, where `>` is an operator again.
    pub(super) fn enclosed(&mut self, parse: fn(&mut Self) -> ExprId) -> ExprId {
        let outer = std::mem::take(&mut self.in_angles);
        let id = self.nested(parse);
        self.in_angles = outer;
        id
    }

    pub(super) fn expression(&mut self) -> ExprId {
        let start = self.at;
        let mut left = self.assignment();
        while self.eat(TokenKind::Comma) {
            let right = self.assignment();
            left = self.node(start, ExprKind::Sequence(left, right));
        }
        left
    }

    pub(super) fn initialiser(&mut self) -> ExprId {
        let start = self.at;
        if !self.eat(TokenKind::OpenBrace) {
            return self.assignment();
        }
        let mut elements = Vec::new();
        while !self.is_at(TokenKind::CloseBrace) {
            elements.push(self.nested(if self.has_pointers { Self::designated } else { Self::initialiser }));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::OpenBrace, TokenKind::CloseBrace);
        self.node(start, ExprKind::List(elements))
    }

    pub(super) fn assignment(&mut self) -> ExprId {
        let start = self.at;
        let target = self.conditional();
        let op = BinaryOp::of_assignment(self.kind());
        if op.is_none() && !self.is_at(TokenKind::Assign) {
            return target;
        }
        self.at += 1;
        let value = self.nested(Self::assignment);
        self.node(start, ExprKind::Assign { op, target, value })
    }

    pub(super) fn conditional(&mut self) -> ExprId {
        let start = self.at;
        let condition = self.binary(0);
        if !self.eat(TokenKind::Question) {
            return condition;
        }
        let then = self.nested(Self::expression);
        self.expect(TokenKind::Colon);
        let otherwise = self.nested(Self::assignment);
        self.node(start, ExprKind::Conditional { condition, then, otherwise })
    }

    fn binary(&mut self, weakest: u8) -> ExprId {
        let start = self.at;
        let mut left = self.unary();
        while let Some(op) = BinaryOp::of(self.kind()).filter(|op| op.precedence() >= weakest) {
            if self.in_angles && matches!(op, BinaryOp::Greater | BinaryOp::Shr) {
                break;
            }
            self.at += 1;
            let right = self.binary(op.precedence() + 1);
            left = self.node(start, ExprKind::Binary(op, left, right));
        }
        left
    }

    pub(super) fn unary(&mut self) -> ExprId {
        let start = self.at;
        if let Some(op) = step_of(self.kind()) {
            self.at += 1;
            let target = self.nested(Self::unary);
            return self.node(start, ExprKind::Step { op, target, is_postfix: false });
        }
        if self.has_pointers
            && let Some(own) = self.c_unary()
        {
            return own;
        }
        let op = match self.kind() {
            TokenKind::Plus => UnaryOp::Plus,
            TokenKind::Minus => UnaryOp::Negate,
            TokenKind::Not => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::OpenParen if self.has_classes && self.is_at_cast() => return self.cast(),
            TokenKind::Word if self.has_classes && self.eat_word("sizeof") => return self.size_of(start),
            _ => return self.postfix(),
        };
        self.at += 1;
        let operand = self.nested(Self::unary);
        self.node(start, ExprKind::Unary(op, operand))
    }

    fn postfix(&mut self) -> ExprId {
        let (start, base) = (self.at, self.primary());
        self.suffixes(start, base)
    }

    pub(super) fn suffixes(&mut self, start: u32, mut base: ExprId) -> ExprId {
        loop {
            let kind = if self.eat(TokenKind::OpenParen) {
                ExprKind::Call { callee: base, arguments: self.arguments() }
            } else if !self.is_at_attribute() && self.eat(TokenKind::OpenBracket) {
                ExprKind::Index { base, index: self.bracketed() }
            } else if self.eat(TokenKind::Dot) || (self.has_pointers && self.eat(TokenKind::Arrow)) {
                let is_arrow = self.tokens[self.at as usize - 1].kind == TokenKind::Arrow;
                // A declaration on the next line is not the member that is being typed.
                let is_unfinished = self.nth(0).starts_line && self.is_at_declaration();
                if self.has_classes && self.is_name(0) && !is_unfinished {
                    base = self.class_member(start, base);
                    continue;
                }
                match self.eat_name().filter(|_| !is_unfinished) {
                    Some(name) if is_arrow => ExprKind::Arrow { base, name },
                    Some(name) => ExprKind::Member { base, name },
                    None => {
                        self.at -= u32::from(is_unfinished);
                        self.unexpected("a member's name");
                        return base;
                    }
                }
            } else if let Some(name) = self.numbered_swizzle() {
                ExprKind::Member { base, name }
            } else if let Some(op) = step_of(self.kind()).filter(|_| !(self.nth(0).starts_line && self.is_name(1))) {
                self.at += 1;
                ExprKind::Step { op, target: base, is_postfix: true }
            } else {
                return base;
            };
            base = self.node(start, kind);
        }
    }

    /// `.0x` is one token, since it starts as a number does.
    fn numbered_swizzle(&mut self) -> Option<Name> {
        let token = Some(self.nth(0)).filter(|token| token.kind == TokenKind::Number)?;
        let components = token.spelling().strip_prefix('.').filter(|_| self.grammar.has_skia_syntax())?;
        self.at += 1;
        Some(Name { text: Symbol::new(components), token: self.at - 1 })
    }

    /// What follows a `[`, through the `]`.
    pub(super) fn bracketed(&mut self) -> Option<ExprId> {
        let inner = (!self.is_at(TokenKind::CloseBracket)).then(|| self.enclosed(Self::expression));
        self.close(TokenKind::OpenBracket, TokenKind::CloseBracket);
        inner
    }

    /// What follows a `(`, through the `)`.
    pub(super) fn arguments(&mut self) -> Vec<ExprId> {
        let mut arguments = Vec::new();
        if self.nth(0).is_word("void") && self.nth(1).kind == TokenKind::CloseParen {
            self.at += 1;
        }
        let mut has_more = !self.is_at(TokenKind::CloseParen);
        while has_more {
            arguments.push(self.enclosed(if self.has_pointers { Self::c_type_or_value } else { Self::assignment }));
            has_more = self.eat(TokenKind::Comma);
        }
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        arguments
    }

    fn primary(&mut self) -> ExprId {
        let (start, token) = (self.at, self.nth(0));
        // `x = ` and then a declaration on the next line: the value is missing.
        let starts_declaration = token.starts_line && self.is_name(1) && !self.nth(1).starts_line;
        let kind = if self.has_classes
            && token.text == "1."
            && self.nth(1).kind == TokenKind::Hash
            && self.nth(2).is_word("INF")
        {
            self.at += 3;
            ExprKind::Number(Symbol::new(literal::INFINITY))
        } else if self.eat(TokenKind::Number) {
            ExprKind::Number(token.text)
        } else if self.eat(TokenKind::String) {
            let mut joined = token.text.to_string();
            while (self.has_classes || self.has_pointers) && self.is_at(TokenKind::String) {
                joined.pop();
                joined += &self.nth(0).text.as_str()[1..];
                self.at += 1;
            }
            ExprKind::String(Symbol::new(&joined))
        } else if self.has_classes && !starts_declaration && (self.is_name(0) || self.is_at_scope(0)) {
            return self.path(false);
        } else if self.has_pointers && self.skip_statement_expression() {
            ExprKind::Statements
        } else if self.eat(TokenKind::OpenParen) {
            let inner = self.enclosed(Self::expression);
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
            ExprKind::Paren(inner)
        } else if !starts_declaration && self.eat_name().is_some() {
            ExprKind::Name(token.text)
        } else {
            self.unexpected("an expression");
            self.eat(TokenKind::Invalid);
            ExprKind::Error
        };
        self.node(start, kind)
    }
}
