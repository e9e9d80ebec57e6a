//! Keeps the checker's time and memory in proportion to the source.
//!
//! A few tokens can stand for much: an instance of a template, a default argument, a cast that fills a long array.
//! Effort is counted in expressions, near enough.

use syntax::{Problem, TokenRange};

use super::Checker;

/// What a program's heads may take beyond what their length explains, and again its bodies.
pub(crate) const MOST_SURPLUS: usize = if cfg!(test) { 1 << 16 } else { 1 << 22 };
const FOR_EACH_TOKEN: usize = 4;
pub(super) const OF_A_FRAME: usize = 16;
pub(super) const SCALARS_FOR_AN_EXPRESSION: usize = 8;
pub(super) const BYTES_FOR_AN_EXPRESSION: usize = 32;

pub(super) struct Effort {
    spent: usize,
    /// What the item's length explains.
    own: usize,
    /// It is raised when it is reached, as far as the program allows.
    allowed: usize,
    is_exhausted: bool,
}

impl Effort {
    pub fn for_tokens(count: usize) -> Effort {
        let own = FOR_EACH_TOKEN.saturating_mul(count);
        Effort { spent: 0, own, allowed: own, is_exhausted: false }
    }

    pub fn spend(&mut self, amount: usize) {
        self.spent += amount;
    }

    pub fn surplus(&self) -> usize {
        self.spent.saturating_sub(self.own)
    }

    /// It replaces the item's other problems, which may only follow from what was left unchecked.
    pub fn problem(&self) -> Option<Problem> {
        let message = "templates, default arguments or long constants expand too much here, with those before";
        self.is_exhausted.then(|| Problem::new(syntax::codes::LIMIT_EXCEEDED, TokenRange::single(0), message.into()))
    }
}

impl Checker<'_> {
    /// Ask before a step that makes much at once. If it is false, the item has an error.
    pub fn affords(&mut self, amount: usize) -> bool {
        self.effort.spend(amount);
        !self.is_exhausted()
    }

    /// Once it is true, it stays so, and the item has an error.
    pub fn is_exhausted(&mut self) -> bool {
        let effort = &mut self.effort;
        if effort.spent > effort.allowed && !effort.is_exhausted {
            effort.allowed = effort.own + self.program.allowed_surplus(effort.surplus());
            effort.is_exhausted = effort.spent > effort.allowed;
        }
        effort.is_exhausted
    }
}
