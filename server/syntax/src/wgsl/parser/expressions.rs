//! Expressions and types.

use super::{MAX_HEIGHT, Parser};
use crate::wgsl::TokenKind;
use crate::wgsl::tree::{BinaryOp, Expr, ExprId, ExprKind, Name, Path, UnaryOp};
use crate::{Symbol, codes};

/// WGSL orders only some of its operators. wgpu orders the rest as C does, and the checker objects.
fn precedence(operator: BinaryOp) -> u8 {
    use BinaryOp::*;
    match operator {
        LogicalOr => 1,
        LogicalAnd => 2,
        Or => 3,
        Xor => 4,
        And => 5,
        Equal | NotEqual => 6,
        Less | LessEqual | Greater | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Add | Subtract => 9,
        Multiply | Divide | Remainder => 10,
    }
}

impl Parser<'_> {
    pub(super) fn add(&mut self, kind: ExprKind, start: u32) -> ExprId {
        let height = |id: &ExprId| self.heights[id.0 as usize];
        let below = match &kind {
            ExprKind::Parenthesised(only) | ExprKind::Unary(_, only) | ExprKind::Member(only, _) => height(only),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => height(left).max(height(right)),
            ExprKind::Path(path) => path.template.iter().map(height).max().unwrap_or(0),
            ExprKind::Call(path, arguments) => path.template.iter().chain(arguments).map(height).max().unwrap_or(0),
            _ => 0,
        };
        if below >= MAX_HEIGHT {
            self.give_up(format!("this expression chains more than {MAX_HEIGHT} operators"));
            return self.add(ExprKind::Error, start);
        }
        self.heights.push(below + 1);
        self.tree.exprs.push(Expr { kind, at: self.since(start) });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    pub(super) fn expression(&mut self) -> ExprId {
        self.nested(|parser| parser.binary(0))
    }

    fn binary(&mut self, weakest: u8) -> ExprId {
        let start = self.position;
        let mut left = self.unary();
        loop {
            // Between two operands, `--` is a subtraction of something negated.
            let (operator, negates) = match self.peek() {
                TokenKind::Operator(operator) => (operator, false),
                TokenKind::MinusMinus if self.is_operand_after_next() => (BinaryOp::Subtract, true),
                _ => return left,
            };
            if precedence(operator) <= weakest {
                return left;
            }
            let token = self.position;
            self.position += 1;
            let mut right = self.binary(precedence(operator));
            if negates {
                right = self.add(ExprKind::Unary(UnaryOp::Negate, right), token);
            }
            left = self.add(ExprKind::Binary(operator, left, right), start);
        }
    }

    fn is_operand_after_next(&self) -> bool {
        let after = self.tokens.get(self.position as usize + 1);
        after.is_some_and(|token| !token.starts_line && matches!(token.kind, TokenKind::Word | TokenKind::Number))
    }

    pub(super) fn unary(&mut self) -> ExprId {
        let start = self.position;
        let operator = match self.peek() {
            TokenKind::Operator(BinaryOp::Subtract) => UnaryOp::Negate,
            TokenKind::Operator(BinaryOp::Multiply) => UnaryOp::Dereference,
            TokenKind::Operator(BinaryOp::And) => UnaryOp::AddressOf,
            TokenKind::Bang => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            _ => return self.postfix(),
        };
        self.position += 1;
        let operand = self.nested(Parser::unary);
        self.add(ExprKind::Unary(operator, operand), start)
    }

    fn postfix(&mut self) -> ExprId {
        let start = self.position;
        let mut base = self.primary();
        loop {
            let kind = if self.eat(TokenKind::Dot) {
                ExprKind::Member(base, self.member_name())
            } else if self.eat(TokenKind::OpenBracket) {
                let index = self.expression();
                self.expect(TokenKind::CloseBracket);
                ExprKind::Index(base, index)
            } else {
                return base;
            };
            base = self.add(kind, start);
        }
    }

    /// A dot at the end of a line does not take the start of the next statement for its member.
    fn member_name(&mut self) -> Name {
        if self.token().starts_line && self.peek() == TokenKind::Word && self.peek_past(1) == TokenKind::OpenParen {
            self.fail(codes::SYNTAX, self.since(self.position), "expected a name".to_owned());
            return Name { text: Symbol::empty(), token: self.position };
        }
        self.name()
    }

    fn primary(&mut self) -> ExprId {
        let (start, token) = (self.position, self.token());
        let kind = match token.kind {
            TokenKind::Word => {
                let path = self.path(false);
                match self.eat(TokenKind::OpenParen) {
                    true => ExprKind::Call(path, self.list(TokenKind::CloseParen, Parser::expression)),
                    false => ExprKind::Path(path),
                }
            }
            TokenKind::OpenParen => {
                self.position += 1;
                let inner = self.expression();
                self.expect(TokenKind::CloseParen);
                ExprKind::Parenthesised(inner)
            }
            TokenKind::Number | TokenKind::True | TokenKind::False | TokenKind::String => {
                self.position += 1;
                match token.kind {
                    TokenKind::Number => ExprKind::Number(token.text),
                    TokenKind::String => ExprKind::String,
                    kind => ExprKind::Bool(kind == TokenKind::True),
                }
            }
            _ => {
                self.unexpected("an expression");
                ExprKind::Error
            }
        };
        self.add(kind, start)
    }

    pub(super) fn ty(&mut self) -> ExprId {
        let start = self.position;
        let kind = if self.peek() == TokenKind::Word {
            ExprKind::Path(self.path(true))
        } else {
            self.unexpected("a type");
            ExprKind::Error
        };
        self.add(kind, start)
    }

    fn path(&mut self, is_type: bool) -> Path {
        Path { name: self.name(), template: self.template(is_type) }
    }

    /// Where no comparison can stand, a `<` that nothing closes still opens a template.
    pub(super) fn template(&mut self, cannot_compare: bool) -> Vec<ExprId> {
        let start = self.position;
        if !(self.eat(TokenKind::OpenTemplate) || (cannot_compare && self.eat(TokenKind::Operator(BinaryOp::Less)))) {
            return Vec::new();
        }
        let arguments = self.list(TokenKind::CloseTemplate, Parser::expression);
        if arguments.is_empty() {
            self.fail(codes::SYNTAX, self.since(start), "a template cannot be empty".to_owned());
        }
        arguments
    }
}
