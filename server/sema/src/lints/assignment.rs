//! Reads that no write can come before. One that only some paths leave unwritten is not reported,
//! because whether those paths are ever taken depends on values.

use super::usage::each_expression;
use super::{Finding, codes};
use crate::model::flow::{Effect, Flow, Statement, StatementKind, VariableKind};

pub(super) fn findings(flow: &Flow) -> Vec<Finding> {
    let has_value = |kind| matches!(kind, VariableKind::Parameter | VariableKind::Input);
    let may_be_written = flow.variables.iter().map(|variable| has_value(variable.kind)).collect();
    let mut walk = Walk { flow, may_be_written, newly_written: Vec::new(), findings: Vec::new() };
    walk.block(&flow.body);
    walk.findings
}

struct Walk<'a> {
    flow: &'a Flow,
    may_be_written: Vec<bool>,
    /// In order, so that a branch's writes can be hidden from the other branch.
    newly_written: Vec<usize>,
    findings: Vec<Finding>,
}

impl Walk<'_> {
    fn write(&mut self, variable: usize) {
        if !std::mem::replace(&mut self.may_be_written[variable], true) {
            self.newly_written.push(variable);
        }
    }

    fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            match *effect {
                Effect::Read { variable, at } if !self.may_be_written[variable] => {
                    let message =
                        format!("`{}` is read before it is given a value", self.flow.variables[variable].name);
                    self.findings.push(Finding::new(codes::READ_BEFORE_WRITTEN, at, message));
                    self.may_be_written[variable] = true;
                }
                Effect::Write { variable } => self.write(variable),
                _ => {}
            }
        }
    }

    /// A write later in a loop comes before the next round's reads. `sum += x` alone gives no first value.
    fn assume_earlier_round(&mut self, statements: &[Statement]) {
        let mut read = Vec::new();
        each_expression(statements, &mut |effects| {
            read.clear();
            for effect in effects {
                match *effect {
                    Effect::Read { variable, .. } if !self.may_be_written[variable] => read.push(variable),
                    Effect::Write { variable } if !read.contains(&variable) => self.write(variable),
                    _ => {}
                }
            }
        });
    }

    fn block(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Evaluate(effects) | StatementKind::Return(effects) => self.effects(effects),
                StatementKind::If { condition, then, otherwise } => {
                    self.effects(condition);
                    let before = self.newly_written.len();
                    self.block(then);
                    let hidden = self.newly_written.split_off(before);
                    hidden.iter().for_each(|&variable| self.may_be_written[variable] = false);
                    self.block(otherwise);
                    hidden.into_iter().for_each(|variable| self.write(variable));
                }
                StatementKind::Loop { body, step } => {
                    self.assume_earlier_round(body);
                    self.assume_earlier_round(step);
                    self.block(body);
                    self.block(step);
                }
                StatementKind::Switch { selector, cases, .. } => {
                    self.effects(selector);
                    cases.iter().for_each(|case| self.block(case));
                }
                StatementKind::Break | StatementKind::Continue | StatementKind::Exit => {}
            }
        }
    }
}
