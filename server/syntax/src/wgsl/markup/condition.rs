//! What a branch asks of the defines.

use std::cmp::Ordering;

use super::pieces::Pieces;
use super::{Defines, defined};

const MAX_NESTING: u32 = 100;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Constant(bool),
    /// WESL's: defined, and as neither `false` nor `0`.
    Flag(String),
    Defined(String),
    /// It holds if the define stands in one of these relations to the number.
    Comparison(String, &'static [Ordering], i64),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

fn number(text: &str) -> Option<i64> {
    text.parse::<bool>().map(i64::from).ok().or_else(|| text.trim_end_matches(['u', 'i']).parse().ok())
}

impl Condition {
    pub fn holds(&self, defines: &Defines) -> bool {
        match self {
            Condition::Constant(truth) => *truth,
            Condition::Flag(name) => defined(defines, name).is_some_and(|value| number(value) != Some(0)),
            Condition::Defined(name) => defined(defines, name).is_some(),
            Condition::Comparison(name, relations, right) => {
                defined(defines, name).and_then(number).is_some_and(|left| relations.contains(&left.cmp(right)))
            }
            Condition::Not(inner) => !inner.holds(defines),
            Condition::All(parts) => parts.iter().all(|part| part.holds(defines)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(defines)),
        }
    }

    /// naga_oil's `NAME >= 3`, from the pieces `first..end`.
    pub fn comparison(pieces: &Pieces<'_>, first: usize, end: usize) -> Option<Condition> {
        use Ordering::*;
        let relations: &[Ordering] = match pieces.text(first + 1) {
            "==" => &[Equal],
            "!=" => &[Less, Greater],
            "<" => &[Less],
            "<=" => &[Less, Equal],
            ">" => &[Greater],
            ">=" => &[Greater, Equal],
            _ => return None,
        };
        let right = number(pieces.slice(pieces.span(first + 2, end)))?;
        pieces.is_word(first).then(|| Condition::Comparison(pieces.text(first).to_owned(), relations, right))
    }

    /// WESL's, in the parentheses that open at a piece. The error is the piece that does not fit.
    pub fn parenthesised(pieces: &Pieces<'_>, opener: usize) -> Result<Condition, usize> {
        let mut parser = Parser { pieces, position: opener };
        parser.expect("(")?;
        let condition = parser.any(0)?;
        parser.eat(",");
        parser.expect(")")?;
        Ok(condition)
    }
}

struct Parser<'a> {
    pieces: &'a Pieces<'a>,
    position: usize,
}

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.pieces.text(self.position) == text;
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<(), usize> {
        if self.eat(text) { Ok(()) } else { Err(self.position) }
    }

    fn joined(
        &mut self,
        operator: &str,
        mut part: impl FnMut(&mut Self) -> Result<Condition, usize>,
    ) -> Result<Vec<Condition>, usize> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn any(&mut self, depth: u32) -> Result<Condition, usize> {
        self.joined("||", |parser| parser.joined("&&", |it| it.operand(depth)).map(Condition::All)).map(Condition::Any)
    }

    fn operand(&mut self, depth: u32) -> Result<Condition, usize> {
        let (index, text) = (self.position, self.pieces.text(self.position));
        self.position += 1;
        match text {
            _ if depth > MAX_NESTING => Err(index),
            "!" => Ok(Condition::Not(Box::new(self.operand(depth + 1)?))),
            "(" => self.any(depth + 1).and_then(|inner| self.expect(")").map(|()| inner)),
            "true" | "false" => Ok(Condition::Constant(text == "true")),
            _ if self.pieces.is_word(index) => Ok(Condition::Flag(text.to_owned())),
            _ => Err(index),
        }
    }
}
