//! The only loops that GLSL ES 1.00 promises, and that WebGL 1 has: `for` loops that count between constants.

use syntax::{Problem, TokenRange};

use crate::check::Checker;
use crate::codes;
use crate::hir::{BinaryOp, Body, ExprId, ExprKind, Loop, Operation, Stmt, StmtKind};

pub(super) fn check(checker: &mut Checker<'_>) {
    if checker.features.settings.version.number == 100 && checker.body.problems.is_empty() {
        let mut problems = Vec::new();
        walk(checker, &checker.body.statements, &mut problems);
        checker.body.problems = problems;
    }
}

fn walk(checker: &Checker<'_>, statements: &[Stmt], problems: &mut Vec<Problem>) {
    for (index, statement) in statements.iter().enumerate() {
        match &statement.kind {
            StmtKind::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|branch| walk(checker, branch, problems))
            }
            StmtKind::Loop(repeated) => {
                let start = statements[..index].last().filter(|start| statement.range.contains(start.range.start));
                if counts(checker, start, repeated, statement.range) != Some(true) {
                    let message =
                        "WebGL 1 has only `for` loops that count from a constant to a constant, by a constant";
                    problems.push(Problem::new(
                        codes::OPTIONAL_LOOP,
                        TokenRange::single(statement.range.start),
                        message.into(),
                    ));
                }
                walk(checker, &repeated.body, problems);
            }
            _ => {}
        }
    }
}

fn counts(checker: &Checker<'_>, start: Option<&Stmt>, repeated: &Loop, range: TokenRange) -> Option<bool> {
    use BinaryOp::*;
    let body: &Body = &checker.body;
    let StmtKind::Declare(counter, Some(first)) = start?.kind else { return None };
    let ExprKind::Operation(Operation::Binary(Less | LessEq | Greater | GreaterEq | Eq | NotEq), compared) =
        &body[repeated.condition?].kind
    else {
        return None;
    };
    let ExprKind::Assign { op: Some(Operation::Binary(Add | Sub)), target, value, .. } = body[repeated.step?].kind
    else {
        return None;
    };
    let is_counter = |id: ExprId| body[id].kind == ExprKind::Local(counter);
    let inside = body.exprs.iter().filter(|expr| range.contains(expr.range.start));
    let writes =
        inside.filter(|expr| matches!(expr.kind, ExprKind::Assign { target, .. } if is_counter(target))).count();
    let are_constant = [first, compared[1], value].into_iter().all(|id| checker.is_constant_expression(id));
    Some(is_counter(compared[0]) && is_counter(target) && writes == 1 && are_constant)
}
