//! The integer expressions of `#if`.

use super::expand::Traced;
use crate::literal::{self, Number};
use crate::tree::BinaryOp;
use crate::{TextRange, TokenKind};

const MAX_NESTING: u32 = 256;

type Value = Result<i64, (TextRange, String)>;

/// Where a dialect differs from C.
#[derive(Clone, Copy, Default)]
pub(super) struct Arithmetic {
    /// A word that is no macro is an error rather than 0.
    pub is_strict: bool,
    pub has_32_bits: bool,
}

/// `directive` is blamed when the tokens run out.
pub(super) fn evaluate(tokens: &[Traced], directive: TextRange, arithmetic: Arithmetic) -> Value {
    let mut evaluator = Evaluator { tokens, last: directive, depth: 0, arithmetic };
    let value = evaluator.conditional(true)?;
    match evaluator.tokens.first() {
        Some(extra) => Err((extra.origin.range, format!("expected an operator, found `{}`", extra.token.spelling()))),
        None => Ok(value),
    }
}

struct Evaluator<'a> {
    tokens: &'a [Traced],
    last: TextRange,
    depth: u32,
    arithmetic: Arithmetic,
}

impl Evaluator<'_> {
    fn wrapped(&self, value: i64) -> i64 {
        if self.arithmetic.has_32_bits { (value as i32).into() } else { value }
    }

    fn bump(&mut self) -> Option<Traced> {
        let next = *self.tokens.split_off_first()?;
        self.last = next.origin.range;
        Some(next)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        self.tokens.first().is_some_and(|next| next.token.kind == kind) && self.bump().is_some()
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), (TextRange, String)> {
        if self.eat(kind) { Ok(()) } else { Err((self.last, format!("expected `{}` after this", kind.spelling()))) }
    }

    fn nested(&mut self, parse: fn(&mut Self, bool) -> Value, is_live: bool) -> Value {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err((self.last, format!("this condition nests more than {MAX_NESTING} deep")));
        }
        let value = parse(self, is_live);
        self.depth -= 1;
        value
    }

    /// `is_live` is false in an operand that is not evaluated, where dividing by zero is no error.
    fn conditional(&mut self, is_live: bool) -> Value {
        let condition = self.binary(0, is_live)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let then = self.nested(Self::conditional, is_live && condition != 0)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::conditional, is_live && condition == 0)?;
        Ok(if condition != 0 { then } else { otherwise })
    }

    fn binary(&mut self, weakest: u8, is_live: bool) -> Value {
        let mut left = self.unary(is_live)?;
        while let Some(op) = self.tokens.first().and_then(|next| BinaryOp::of(next.token.kind)) {
            if op.precedence() < weakest {
                break;
            }
            self.bump();
            let at = self.last;
            let is_decided = (op == BinaryOp::And && left == 0) || (op == BinaryOp::Or && left != 0);
            let right = self.binary(op.precedence() + 1, is_live && !is_decided)?;
            left = match apply(op, left, right) {
                None if is_live => return Err((at, "division by zero".into())),
                value => self.wrapped(value.unwrap_or(0)),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Value {
        let Some(Traced { token, .. }) = self.bump() else {
            return Err((self.last, "expected a value after this".into()));
        };
        match token.kind {
            TokenKind::Plus => self.nested(Self::unary, is_live),
            TokenKind::Minus => self.nested(Self::unary, is_live).map(|value| self.wrapped(value.wrapping_neg())),
            TokenKind::Tilde => self.nested(Self::unary, is_live).map(|value| !value),
            TokenKind::Not => self.nested(Self::unary, is_live).map(|value| (value == 0).into()),
            TokenKind::OpenParen => {
                let value = self.nested(Self::conditional, is_live)?;
                self.expect(TokenKind::CloseParen).map(|()| value)
            }
            TokenKind::Word if self.arithmetic.is_strict && is_live => {
                Err((self.last, format!("`{}` is not defined; test it with `defined` first", token.spelling())))
            }
            TokenKind::Word => Ok(0),
            _ => match literal::number(token.spelling()) {
                Ok((Number::Integer(value), suffix)) if suffix.chars().all(|c| "uUlL".contains(c)) => {
                    Ok(self.wrapped(value as i64))
                }
                _ => Err((self.last, format!("expected an integer, found `{}`", token.spelling()))),
            },
        }
    }
}

fn apply(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Div | BinaryOp::Rem if b == 0 => return None,
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.wrapping_div(b),
        BinaryOp::Rem => a.wrapping_rem(b),
        BinaryOp::Shr if b >= 64 => a >> 63,
        BinaryOp::Shl | BinaryOp::Shr if !(0..64).contains(&b) => 0,
        BinaryOp::Shl => a << b,
        BinaryOp::Shr => a >> b,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::Less => (a < b).into(),
        BinaryOp::LessEq => (a <= b).into(),
        BinaryOp::Greater => (a > b).into(),
        BinaryOp::GreaterEq => (a >= b).into(),
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::NotEq => (a != b).into(),
        BinaryOp::And => (a != 0 && b != 0).into(),
        BinaryOp::Or => (a != 0 || b != 0).into(),
        BinaryOp::Xor => ((a != 0) != (b != 0)).into(),
    })
}
