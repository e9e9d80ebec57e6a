//! Derivatives and barriers that only some invocations reach.
//!
//! It reports what is known to diverge rather than what cannot be shown not to: parameters and
//! global variables count as uniform, and invocations reconverge after each statement.

use super::usage::each_effect;
use super::{Finding, codes};
use crate::model::flow::{Collective, Effect, Flow, Span, Statement, StatementKind, VariableKind};

/// Loops nested deeper are walked once, which bounds the work and only loses findings.
const DEEPEST_REPEATED_LOOP: u32 = 3;

/// What one function adds to the analysis of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Divergence {
    pub findings: Vec<Finding>,
    /// The first built-in of each kind that it calls, and that its callers must therefore reach together.
    pub collectives: Vec<(Collective, &'static str)>,
    pub callees: Vec<&'static str>,
    /// The calls that only some invocations make.
    pub divergent_calls: Vec<(&'static str, Span)>,
}

impl Divergence {
    /// For a divergent call that leads to `builtin`.
    pub fn of_call(kind: Collective, builtin: &str, at: Span) -> Finding {
        finding(kind, &format!("this call leads to `{builtin}`, which"), at)
    }
}

fn finding(kind: Collective, subject: &str, at: Span) -> Finding {
    let (code, fault, help) = match kind {
        Collective::Derivative => (
            codes::NON_UNIFORM_DERIVATIVE,
            "takes derivatives, but neighbouring fragments may not get here",
            "call it before the branch, or give the level of detail or the gradients yourself",
        ),
        Collective::Barrier => (
            codes::NON_UNIFORM_BARRIER,
            "waits for the whole workgroup, but only some invocations may get here",
            "move it out of the branch, and let no invocation return before it",
        ),
    };
    Finding { help: Some(help.into()), ..Finding::new(code, at, format!("{subject} {fault}")) }
}

pub fn divergence(flow: &Flow) -> Divergence {
    let mut result = Divergence::default();
    each_effect(&flow.body, &mut |effect| match *effect {
        Effect::Collective { name, kind, .. } if result.collectives.iter().all(|(other, _)| *other != kind) => {
            result.collectives.push((kind, name));
        }
        Effect::Call { callee, .. } => result.callees.push(callee),
        _ => {}
    });
    if result.callees.is_empty() && result.collectives.is_empty() {
        return result;
    }
    let varies = flow.variables.iter().map(|variable| variable.kind == VariableKind::Input).collect();
    let mut walk = Walk { varies, result, is_rehearsal: false, loop_depth: 0 };
    walk.block(&flow.body, false);
    walk.result
}

/// The jumps that some invocations may have taken while others did not.
#[derive(Clone, Copy, Default)]
struct Splits {
    returns: bool,
    breaks: bool,
    continues: bool,
}

impl Splits {
    fn or(self, other: Splits) -> Splits {
        Splits {
            returns: self.returns || other.returns,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }

    fn any(self) -> bool {
        self.returns || self.breaks || self.continues
    }
}

struct Walk {
    varies: Vec<bool>,
    result: Divergence,
    /// A loop's first walk only learns what its later rounds start with.
    is_rehearsal: bool,
    loop_depth: u32,
}

impl Walk {
    /// Returns whether the value varies.
    fn effects(&mut self, effects: &[Effect], is_divergent: bool) -> bool {
        let (mut varies, reports) = (false, is_divergent && !self.is_rehearsal);
        for effect in effects {
            match *effect {
                Effect::Read { variable, .. } => varies |= self.varies[variable],
                Effect::Varying => varies = true,
                // The counter of a loop inside a branch is the same for all who took the branch.
                Effect::Write { variable } => self.varies[variable] |= varies,
                Effect::Collective { name, kind, at } if reports => {
                    self.result.findings.push(finding(kind, &format!("`{name}`"), at));
                }
                Effect::Call { callee, at } if reports => self.result.divergent_calls.push((callee, at)),
                Effect::Collective { .. } | Effect::Call { .. } => {}
            }
        }
        varies
    }

    fn block(&mut self, statements: &[Statement], is_divergent: bool) -> Splits {
        statements.iter().fold(Splits::default(), |splits, statement| {
            splits.or(self.statement(&statement.kind, is_divergent || splits.any()))
        })
    }

    fn statement(&mut self, statement: &StatementKind, is_divergent: bool) -> Splits {
        let none = Splits::default();
        match statement {
            StatementKind::Evaluate(effects) => {
                self.effects(effects, is_divergent);
                none
            }
            StatementKind::If { condition, then, otherwise } => {
                let is_divergent = self.effects(condition, is_divergent) || is_divergent;
                self.block(then, is_divergent).or(self.block(otherwise, is_divergent))
            }
            StatementKind::Loop { body, step } => {
                self.loop_depth += 1;
                let mut left_early = false;
                if self.loop_depth <= DEEPEST_REPEATED_LOOP {
                    let was_rehearsal = std::mem::replace(&mut self.is_rehearsal, true);
                    left_early = self.round(body, step, is_divergent).any();
                    self.is_rehearsal = was_rehearsal;
                }
                let returns = self.round(body, step, is_divergent || left_early).returns;
                self.loop_depth -= 1;
                Splits { returns, ..none }
            }
            StatementKind::Switch { selector, cases, .. } => {
                let is_divergent = self.effects(selector, is_divergent) || is_divergent;
                let splits = cases.iter().fold(none, |splits, case| splits.or(self.block(case, is_divergent)));
                Splits { breaks: false, ..splits }
            }
            StatementKind::Break => Splits { breaks: is_divergent, ..none },
            StatementKind::Continue => Splits { continues: is_divergent, ..none },
            StatementKind::Return(effects) => {
                self.effects(effects, is_divergent);
                Splits { returns: is_divergent, ..none }
            }
            // Alpha testing before sampling is everywhere, and drivers keep such invocations as helpers.
            StatementKind::Exit => none,
        }
    }

    fn round(&mut self, body: &[Statement], step: &[Statement], is_divergent: bool) -> Splits {
        let splits = Splits { continues: false, ..self.block(body, is_divergent) };
        splits.or(self.block(step, is_divergent || splits.any()))
    }
}
