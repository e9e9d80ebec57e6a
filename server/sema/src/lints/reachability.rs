//! Statements that no path leads to. Conditions are not evaluated: `if (false)` is a way to switch code off.

use super::{Finding, codes};
use crate::model::flow::{Flow, Span, Statement, StatementKind};

/// The ways in which control can leave some statements, other than by leaving the function.
#[derive(Clone, Copy, Default)]
struct Exits {
    falls_through: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn or(self, other: Exits) -> Exits {
        Exits {
            falls_through: self.falls_through || other.falls_through,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

pub(super) fn findings(flow: &Flow) -> Vec<Finding> {
    let mut dead = Vec::new();
    block(&flow.body, &mut dead);
    dead.into_iter().map(|at| Finding::new(codes::UNREACHABLE_CODE, at, "this code is never reached".into())).collect()
}

fn block(statements: &[Statement], dead: &mut Vec<Span>) -> Exits {
    let mut exits = Exits { falls_through: true, ..Exits::default() };
    for (index, statement) in statements.iter().enumerate() {
        if !exits.falls_through {
            dead.extend(worth_reporting(&statements[index..]));
            break;
        }
        exits = Exits { falls_through: false, ..exits }.or(exits_of(statement, dead));
    }
    exits
}

/// A `break` or `return` after another jump is a habit, or is there to satisfy some other compiler.
fn worth_reporting(statements: &[Statement]) -> Option<Span> {
    let mut written = statements.iter().filter(|statement| statement.at.start < statement.at.end).peekable();
    let first = written.next()?;
    if written.peek().is_none() && matches!(first.kind, StatementKind::Break | StatementKind::Return(_)) {
        return None;
    }
    Some(Span { start: first.at.start, end: written.last().unwrap_or(first).at.end })
}

fn exits_of(statement: &Statement, dead: &mut Vec<Span>) -> Exits {
    let none = Exits::default();
    match &statement.kind {
        StatementKind::Evaluate(_) => Exits { falls_through: true, ..none },
        StatementKind::If { then, otherwise, .. } => block(then, dead).or(block(otherwise, dead)),
        StatementKind::Loop { body, step } => {
            let (body, step) = (block(body, dead), block(step, dead));
            Exits { falls_through: body.breaks || (step.breaks && (body.falls_through || body.continues)), ..none }
        }
        StatementKind::Switch { cases, has_default, .. } => {
            let mut exits = Exits { falls_through: true, ..none };
            for case in cases {
                exits = Exits { falls_through: false, ..exits }.or(block(case, dead));
            }
            Exits { falls_through: exits.falls_through || exits.breaks || !has_default, breaks: false, ..exits }
        }
        StatementKind::Break => Exits { breaks: true, ..none },
        StatementKind::Continue => Exits { continues: true, ..none },
        StatementKind::Return(_) | StatementKind::Exit => none,
    }
}
