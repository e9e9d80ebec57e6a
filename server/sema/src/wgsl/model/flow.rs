//! A function's body in the terms that the lints share with other languages.

use syntax::TokenRange;
use syntax::wgsl::tree::{self, Binder, Block, ExprId, Loop, StatementKind as Source};

use crate::model::Access;
use crate::model::flow::{Effect, Flow, Span, Statement, StatementKind, Variable, VariableKind};
use crate::wgsl::checked::{Local, Target};
use crate::wgsl::queries::Body;

pub(super) fn span(tokens: TokenRange) -> Span {
    Span { start: tokens.start, end: tokens.end }
}

/// A statement that the source does not spell.
fn implied(kind: StatementKind) -> Statement {
    Statement { at: Span::default(), kind }
}

pub(super) fn outline(body: &Body) -> Flow {
    let variable = |local: &Local| Variable {
        name: local.name.to_string(),
        at: span(TokenRange::single(local.token)),
        kind: if local.binder.is_some() { VariableKind::Local } else { VariableKind::Parameter },
        is_named_elsewhere: false,
    };
    Flow { variables: body.checked.locals.iter().map(variable).collect(), body: block(body, &body.block) }
}

/// The reads of the locals that some tokens name, and then the write of the variable at `written`.
fn effects(body: &Body, tokens: TokenRange, written: Option<u32>) -> Vec<Effect> {
    let references = &body.checked.references;
    let first = references.partition_point(|reference| reference.token < tokens.start);
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for reference in references[first..].iter().take_while(|reference| reference.token < tokens.end) {
        let Target::Local(index) = reference.target else { continue };
        let (variable, at) = (index as usize, span(TokenRange::single(reference.token)));
        let is_assigned = written == Some(reference.token) && body.checked.locals[variable].binder == Some(Binder::Var);
        match is_assigned || reference.usage == Access::Declare {
            true => writes.push(Effect::Write { variable }),
            false => reads.push(Effect::Read { variable, at }),
        }
    }
    reads.extend(writes);
    reads
}

fn evaluate(body: &Body, id: ExprId) -> Vec<Effect> {
    effects(body, body.tree[id].at, None)
}

fn block(body: &Body, block: &Block) -> Vec<Statement> {
    block.statements.iter().flat_map(|source| statement(body, source)).collect()
}

fn statement(body: &Body, source: &tree::Statement) -> Vec<Statement> {
    let kind = match &source.kind {
        Source::Empty => return Vec::new(),
        Source::Block(inner) => return block(body, inner),
        Source::Loop(repetition) => return self::repetition(body, repetition, source.at),
        Source::If(branches, last) => {
            let last = last.as_ref().map(|last| block(body, last)).unwrap_or_default();
            return branches.iter().rfold(last, |otherwise, (condition, then)| {
                let kind =
                    StatementKind::If { condition: evaluate(body, *condition), then: block(body, then), otherwise };
                vec![Statement { at: span(source.at), kind }]
            });
        }
        Source::Switch(switch) => {
            let values = switch.cases.iter().flat_map(|case| &case.values).chain([&switch.selector]);
            let case = |case: &tree::Case| {
                block(body, &case.body).into_iter().chain([implied(StatementKind::Break)]).collect()
            };
            let (selector, cases) =
                (values.flat_map(|&id| evaluate(body, id)).collect(), switch.cases.iter().map(case).collect());
            StatementKind::Switch { selector, cases, has_default: true }
        }
        Source::BreakIf(condition) => test(body, *condition),
        Source::Break => StatementKind::Break,
        Source::Continue => StatementKind::Continue,
        Source::Return(_) => StatementKind::Return(effects(body, source.at, None)),
        Source::Assign(target, ..) | Source::Step(target) => {
            StatementKind::Evaluate(effects(body, source.at, Some(body.tree[*target].at.start)))
        }
        _ => StatementKind::Evaluate(effects(body, source.at, None)),
    };
    vec![Statement { at: span(source.at), kind }]
}

fn test(body: &Body, condition: ExprId) -> StatementKind {
    StatementKind::If {
        condition: evaluate(body, condition),
        then: vec![implied(StatementKind::Break)],
        otherwise: vec![],
    }
}

fn repetition(body: &Body, repetition: &Loop, at: TokenRange) -> Vec<Statement> {
    let header =
        |source: &Option<tree::Statement>| source.iter().flat_map(|it| statement(body, it)).collect::<Vec<_>>();
    let tested = repetition.condition.map(|condition| implied(test(body, condition)));
    let kind = StatementKind::Loop {
        body: tested.into_iter().chain(block(body, &repetition.body)).collect(),
        step: repetition.continuing.as_ref().map_or_else(|| header(&repetition.update), |it| block(body, it)),
    };
    let start = header(&repetition.start).into_iter().map(|start| implied(start.kind));
    start.chain([Statement { at: span(at), kind }]).collect()
}
