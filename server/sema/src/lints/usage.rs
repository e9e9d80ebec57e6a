//! Variables that are never read, and outputs that are never written.

use super::{Finding, codes};
use crate::model::flow::{Effect, Flow, Statement, StatementKind, VariableKind};

pub(super) fn findings(flow: &Flow) -> Vec<Finding> {
    let (mut is_read, mut is_written) = (vec![false; flow.variables.len()], vec![false; flow.variables.len()]);
    each_effect(&flow.body, &mut |effect| match *effect {
        Effect::Read { variable, .. } => is_read[variable] = true,
        Effect::Write { variable } => is_written[variable] = true,
        _ => {}
    });
    let mut findings = Vec::new();
    for (index, variable) in flow.variables.iter().enumerate() {
        let name = &variable.name;
        let (code, message) = match variable.kind {
            _ if name.is_empty() || name.starts_with('_') => continue,
            VariableKind::Local if !is_read[index] && !variable.is_named_elsewhere => {
                (codes::UNUSED_VARIABLE, format!("`{name}` is never read"))
            }
            VariableKind::Output if !is_written[index] => {
                (codes::UNWRITTEN_OUTPUT, format!("the output `{name}` is never written"))
            }
            _ => continue,
        };
        findings.push(Finding::new(code, variable.at, message));
    }
    findings
}

pub(super) fn each_effect(statements: &[Statement], visit: &mut dyn FnMut(&Effect)) {
    each_expression(statements, &mut |effects| effects.iter().for_each(&mut *visit));
}

pub(super) fn each_expression(statements: &[Statement], visit: &mut dyn FnMut(&[Effect])) {
    for statement in statements {
        match &statement.kind {
            StatementKind::Evaluate(effects) | StatementKind::Return(effects) => visit(effects),
            StatementKind::If { condition, then, otherwise } => {
                visit(condition);
                each_expression(then, visit);
                each_expression(otherwise, visit);
            }
            StatementKind::Loop { body, step } => {
                each_expression(body, visit);
                each_expression(step, visit);
            }
            StatementKind::Switch { selector, cases, .. } => {
                visit(selector);
                cases.iter().for_each(|case| each_expression(case, visit));
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Exit => {}
        }
    }
}
