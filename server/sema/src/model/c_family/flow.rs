//! A checked function's outline, for the lints. Its spans count the item's tokens.

use syntax::TokenRange;
use workspace::Stage;

use super::mentions::{is_written, place_chain};
use super::things::member;
use crate::builtins::Overload;
use crate::definitions::{Global, Passing, Signature};
use crate::hir::{self, Body, Exit, ExprId, ExprKind, Operation, Stmt, StmtKind, Target};
use crate::model::flow::{Collective, Effect, Flow, Span, Statement, StatementKind, Variable, VariableKind};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{Scalar, Ty};

/// The built-in inputs that are the same for a whole workgroup, or for a whole primitive.
const UNIFORM_BUILTINS: [&str; 12] = [
    "WorkgroupId",
    "NumWorkgroups",
    "WorkgroupSize",
    "SubgroupSize",
    "NumSubgroups",
    "ViewIndex",
    "DeviceIndex",
    "DrawIndex",
    "FrontFacing",
    "PrimitiveId",
    "Layer",
    "ViewportIndex",
];

const UNIFORM_SEMANTICS: [&str; 6] = [
    "SV_GroupID",
    "SV_ViewID",
    "SV_IsFrontFace",
    "SV_PrimitiveID",
    "SV_RenderTargetArrayIndex",
    "SV_ViewportArrayIndex",
];

pub(super) fn span(tokens: TokenRange) -> Span {
    Span { start: tokens.start, end: tokens.end }
}

pub(super) fn outline(body: &Body, signature: &Signature, stage: Option<Stage>) -> Flow {
    let mut outliner = Outliner { body, stage, unseen_names: vec![0; body.locals.len()] };
    for (token, target) in &body.references {
        if let Target::Local(id) = target
            && body[*id].token != *token
        {
            outliner.unseen_names[id.0 as usize] += 1;
        }
    }
    let statements = outliner.block(&body.statements);
    let variable = |(index, local): (usize, &hir::Local)| Variable {
        name: local.name.to_string(),
        at: span(TokenRange::single(local.token)),
        kind: match signature.parameters.get(index) {
            Some(it) if it.passing == Passing::Out && it.role().is_none() => VariableKind::Output,
            Some(it) if it.qualifiers.as_ref().is_some_and(|qualifiers| is_varying_input(qualifiers, it.ty)) => {
                VariableKind::Input
            }
            Some(_) => VariableKind::Parameter,
            None if index == signature.parameters.len() && signature.receiver.is_some() => VariableKind::Parameter,
            None => VariableKind::Local,
        },
        is_named_elsewhere: outliner.unseen_names[index] > 0,
    };
    Flow { variables: body.locals.iter().enumerate().map(variable).collect(), body: statements }
}

struct Outliner<'a> {
    body: &'a Body,
    stage: Option<Stage>,
    /// For each local, how many of its uses have not been met as a read or an assignment.
    unseen_names: Vec<i32>,
}

fn implied(kind: StatementKind) -> Statement {
    Statement { at: Span::default(), kind }
}

impl Outliner<'_> {
    fn block(&mut self, statements: &[Stmt]) -> Vec<Statement> {
        statements.iter().map(|it| Statement { at: span(it.range), kind: self.statement(&it.kind) }).collect()
    }

    fn statement(&mut self, statement: &StmtKind) -> StatementKind {
        match statement {
            StmtKind::Expr(expression) => StatementKind::Evaluate(self.effects(Some(*expression))),
            StmtKind::Declare(id, initial) => {
                let mut effects = self.effects(*initial);
                // Other work-items write what is `local`.
                let has_value = initial.is_some()
                    || self.body[*id].flags.contains(Flags::LOCAL_SPACE)
                    || self.body[*id].ty.contains(&|it| it.is_opaque() || it.is_object() || it.leaf_count() == 0);
                effects.extend(has_value.then_some(Effect::Write { variable: id.0 as usize }));
                StatementKind::Evaluate(effects)
            }
            StmtKind::If { condition, then, otherwise, .. } => StatementKind::If {
                condition: self.effects(Some(*condition)),
                then: self.block(then),
                otherwise: self.block(otherwise),
            },
            StmtKind::Loop(repeated) => {
                let mut body = self.block(&repeated.body);
                let mut step = vec![implied(StatementKind::Evaluate(self.effects(repeated.step)))];
                if let Some(condition) = repeated.condition {
                    let (condition, otherwise) = (self.effects(Some(condition)), vec![implied(StatementKind::Break)]);
                    let test = implied(StatementKind::If { condition, then: Vec::new(), otherwise });
                    if repeated.tests_first { body.insert(0, test) } else { step.push(test) }
                }
                StatementKind::Loop { body, step }
            }
            StmtKind::Switch { selector, cases, .. } => StatementKind::Switch {
                selector: self.effects(Some(*selector)),
                cases: cases.iter().map(|case| self.block(&case.body)).collect(),
                has_default: cases.iter().any(|case| case.is_default),
            },
            StmtKind::Break => StatementKind::Break,
            StmtKind::Continue => StatementKind::Continue,
            StmtKind::Return(value) => StatementKind::Return(self.effects(*value)),
            StmtKind::Exit(Exit::Demote | Exit::DemoteOrDiscard) => StatementKind::Evaluate(Vec::new()),
            StmtKind::Exit(_) | StmtKind::Goto(_) => StatementKind::Exit,
            StmtKind::Label(_) => StatementKind::Evaluate(Vec::new()),
        }
    }

    fn effects(&mut self, expression: Option<ExprId>) -> Vec<Effect> {
        let mut effects = Vec::new();
        expression.into_iter().for_each(|expression| self.read(expression, &mut effects));
        effects
    }

    fn read(&mut self, id: ExprId, effects: &mut Vec<Effect>) {
        let (expr, at) = (&self.body[id], span(self.body[id].range));
        match &expr.kind {
            ExprKind::Local(local) => {
                self.unseen_names[local.0 as usize] -= 1;
                effects.push(Effect::Read { variable: local.0 as usize, at });
            }
            ExprKind::Global(global) => effects.extend(varies(global).then_some(Effect::Varying)),
            // Whoever has its address may read it or write it, so it stays unseen.
            ExprKind::AddressOf(place) => {
                let variable = self.place(*place, effects);
                effects.extend(variable.map(|variable| Effect::Write { variable }));
            }
            ExprKind::Assign { op, target, value, .. } => {
                self.read(*value, effects);
                if let Some(variable) = self.place(*target, effects) {
                    self.unseen_names[variable] -= 1;
                    effects.extend(op.map(|_| Effect::Read { variable, at: span(self.body[*target].range) }));
                    effects.push(Effect::Write { variable });
                }
            }
            kind => {
                let mut written: Vec<ExprId> =
                    kind.passed().filter(|(_, it)| is_written(it)).map(|(it, _)| it).collect();
                if let ExprKind::Call(method, arguments) = kind {
                    written.extend(arguments.last().filter(|_| method.receiver.is_some()));
                }
                if let ExprKind::Operation(Operation::Member(index), operands) = kind
                    && let Some(member) = member(self.body[operands[0]].ty, *index)
                    && is_varying_input(&member.qualifiers, member.ty)
                {
                    effects.push(Effect::Varying);
                }
                kind.operands().into_iter().filter(|it| !written.contains(it)).for_each(|it| self.read(it, effects));
                let start = match kind {
                    ExprKind::Builtin(method, operands) if method.receiver.is_some() => {
                        operands.last().map_or(at.start, |&receiver| self.body[receiver].range.end + 1)
                    }
                    _ => at.start,
                };
                let name = Span { start, end: start + 1 };
                match kind {
                    ExprKind::Call(callee, _) => effects.push(Effect::Call { callee: callee.key.as_str(), at: name }),
                    ExprKind::Builtin(overload, _) if overload.instruction.contains("InvocationI") => {
                        effects.push(Effect::Varying)
                    }
                    ExprKind::Builtin(overload, _) => {
                        effects.extend(self.collective(overload).map(|kind| Effect::Collective {
                            name: overload.name,
                            kind,
                            at: name,
                        }))
                    }
                    _ => {}
                }
                // These stay unseen: a variable that a call needs is not unused.
                for argument in written {
                    let variable = self.place(argument, effects);
                    effects.extend(variable.map(|variable| Effect::Write { variable }));
                }
            }
        }
    }

    /// Reads what finds a place, such as its indices. Gives its variable, if that is a local.
    fn place(&mut self, place: ExprId, effects: &mut Vec<Effect>) -> Option<usize> {
        let mut root = place;
        for part in place_chain(self.body, place) {
            root = part;
            // To write through a resource is to read which one it is.
            if self.body[part].ty.is_object() && part != place {
                self.read(part, effects);
                return None;
            }
            self.body[part].kind.operands().into_iter().skip(1).for_each(|index| self.read(index, effects));
        }
        match self.body[root].kind {
            ExprKind::Local(local) => return Some(local.0 as usize),
            _ => self.read(root, effects),
        }
        None
    }

    fn collective(&self, overload: &Overload) -> Option<Collective> {
        let instruction = overload.instruction;
        let is_derivative = ["ImplicitLod", "OpDPd", "OpFwidth", "QueryLod"].iter().any(|it| instruction.contains(it));
        let is_for_subgroup =
            overload.operands.is_some_and(|operands| operands.starts_with('3')) || overload.name == "sub_group_barrier";
        if is_derivative && self.stage.is_none_or(|stage| stage == Stage::Fragment) {
            return Some(Collective::Derivative);
        }
        let is_barrier = instruction == "OpControlBarrier" && !is_for_subgroup;
        (is_barrier && self.stage.is_none_or(Stage::has_workgroups)).then_some(Collective::Barrier)
    }
}

/// For what has a semantic. Integers are never interpolated.
fn is_varying_input(qualifiers: &Qualifiers, ty: Ty) -> bool {
    qualifiers.semantic.is_some_and(|semantic| match semantic.name.as_str().to_uppercase().starts_with("SV_") {
        true => !UNIFORM_SEMANTICS.iter().any(|name| semantic.is(name)),
        false => !qualifiers.has(Flags::FLAT) && ty.contains_scalar(Scalar::is_float),
    })
}

/// The fragments that share derivatives belong to one primitive, so a flat input does not vary among them.
fn varies(global: &Global) -> bool {
    global.qualifiers.storage == Storage::Input
        && !global.qualifiers.has(Flags::FLAT)
        && !global.builtin.is_some_and(|builtin| UNIFORM_BUILTINS.contains(&builtin.spirv))
}
