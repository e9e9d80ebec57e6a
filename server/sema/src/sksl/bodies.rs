//! The rules for a function's statements that Skia has and GLSL lacks.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::tree::{self, BinaryOp, DeclarationKind, StmtKind as Written};
use syntax::{Symbol, TokenRange};
use workspace::Stage;

use super::declarations::MOST_SCALARS;
use super::expressions::flipped;
use super::{OF_PROGRAMS, es2, loops};
use crate::check::Checker;
use crate::codes;
use crate::constant::Const;
use crate::definitions::{DefinitionKind, Passing, Signature};
use crate::hir::{ExprId, ExprKind, LocalId, Operation, Stmt, StmtKind, Swizzle};
use crate::types::{Scalar, Ty};

/// What stands around a statement.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    is_in_loop: bool,
    is_in_switch: bool,
}

pub(super) struct Walk<'c, 'a> {
    pub c: &'c mut Checker<'a>,
    /// The outermost checked expression under each range of tokens.
    checked: FxHashMap<TokenRange, ExprId>,
    /// The variables that loops count with.
    pub indices: FxHashSet<LocalId>,
    pub writes: OnceCell<FxHashMap<LocalId, Vec<TokenRange>>>,
    has_return: bool,
    is_vertex_main: bool,
}

pub(super) fn check(c: &mut Checker<'_>, signature: &Signature, written: &[tree::Stmt]) {
    if c.is_builtin {
        return;
    }
    let is_sound = c.tree.problems.is_empty() && c.body.problems.is_empty();
    let checked = (0..).map(ExprId).zip(&c.body.exprs).map(|(id, expr)| (expr.range, id)).collect();
    let is_vertex_main = signature.name == "main" && c.stage() == Some(Stage::Vertex);
    let mut walk =
        Walk { c, checked, indices: FxHashSet::default(), writes: OnceCell::new(), has_return: false, is_vertex_main };
    written.iter().for_each(|statement| walk.statement(statement, Surroundings::default()));
    walk.check_indexing();
    // The shared checker reports a function with no `return` at all.
    let may_fall_off = walk.has_return && !signature.result.is_void() && flow(&c.body.statements, c) != Flow::Returns;
    if is_sound && may_fall_off {
        let message = format!("`{}` can reach its end without returning a value", signature.name);
        c.report(codes::INVALID_CONTROL_FLOW, signature.at.tokens, message);
    }
    for (index, parameter) in signature.parameters.iter().enumerate() {
        if is_sound && parameter.passing == Passing::Out && !c.body.locals[index].is_written {
            let at = parameter.token.map_or(signature.at.tokens, TokenRange::single);
            c.report(codes::INVALID_DECLARATION, at, "this `out` parameter is never given a value".into());
        }
    }
    check_size(c, signature);
    if signature.name == "main" {
        adjust_to_target(c, signature);
    }
}

fn check_size(c: &mut Checker<'_>, signature: &Signature) {
    let mut total = 0usize;
    let too_large = c.body.locals.iter().find(|local| {
        total = total.saturating_add(local.ty.leaf_count());
        total >= MOST_SCALARS
    });
    if let Some(local) = too_large.filter(|local| local.ty.as_array().is_none() || local.ty.leaf_count() < MOST_SCALARS)
    {
        let message = format!("with this, the variables of `{}` hold {MOST_SCALARS} scalars or more", signature.name);
        c.report(syntax::codes::LIMIT_EXCEEDED, TokenRange::single(local.token), message);
    }
}

impl Walk<'_, '_> {
    pub fn checked(&self, written: tree::ExprId) -> Option<ExprId> {
        self.checked.get(&self.c.tree[written].range).copied()
    }

    fn report(&mut self, statement: &tree::Stmt, message: &str) {
        self.c.report(codes::INVALID_CONTROL_FLOW, TokenRange::single(statement.range.start), message.into());
    }

    /// The body of an `if` or a loop.
    fn body(&mut self, statement: &tree::Stmt, around: Surroundings) {
        if let Written::Declaration(_) = statement.kind {
            self.c.report(
                codes::INVALID_DECLARATION,
                statement.range,
                "a declaration here needs braces around it".into(),
            );
        }
        self.statement(statement, around);
    }

    fn statement(&mut self, statement: &tree::Stmt, around: Surroundings) {
        let in_loop = Surroundings { is_in_loop: true, is_in_switch: false };
        match &statement.kind {
            Written::Block(statements) => statements.iter().for_each(|inner| self.statement(inner, around)),
            Written::If { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).for_each(|branch| self.body(branch, around));
            }
            Written::Loop { start, condition, step, body } => {
                if let Written::Declaration(_) = condition.kind {
                    self.report(condition, "a condition cannot declare a variable");
                } else if es2::binds(self.c) {
                    loops::check(self, statement.range, start.as_deref(), condition, *step, body.range);
                }
                self.body(body, in_loop);
            }
            Written::DoWhile { body, .. } => {
                es2::limit(self.c, TokenRange::single(statement.range.start), "has no `do` loops");
                self.body(body, in_loop);
            }
            Written::Switch { selector, body } => self.switch(*selector, body, around),
            Written::Continue if around.is_in_switch && around.is_in_loop => {
                self.report(statement, "SkSL does not allow `continue` inside a `switch`");
            }
            Written::Return(_) if self.is_vertex_main => self.report(statement, "a vertex program cannot return early"),
            Written::Return(_) => self.has_return = true,
            Written::Declaration(declaration) => self.declaration(declaration),
            _ => {}
        }
    }

    fn declaration(&mut self, declaration: &tree::Declaration) {
        let DeclarationKind::Variables { declarators, .. } = &declaration.kind else { return };
        for written in declarators.iter().filter_map(|declarator| declarator.initialiser) {
            let Some(ty) = self.checked(written).map(|value| self.c.ty(value)) else { continue };
            // An array's constructor is reported by itself.
            if ty.as_array().is_none() || !matches!(self.c.tree[written].kind, tree::ExprKind::Call { .. }) {
                es2::limit_arrays(self.c, ty, self.c.tree[written].range, "initialise");
            }
        }
    }

    fn switch(&mut self, selector: tree::ExprId, body: &[tree::Stmt], around: Surroundings) {
        let labels = body.iter().filter_map(|it| if let Written::Label(label) = it.kind { label } else { None });
        for value in std::iter::once(selector).chain(labels).filter_map(|it| self.checked(it)).collect::<Vec<_>>() {
            if self.c.ty(value).is_integer_scalar() {
                self.c.coerce(value, Scalar::I32.ty());
            }
        }
        let mut after_default = body.iter().skip_while(|it| !matches!(it.kind, Written::Label(None)));
        if let Some(late) = after_default.find(|it| matches!(it.kind, Written::Label(Some(_)))) {
            self.report(late, "`default` must be the last label");
        }
        body.iter().for_each(|inner| self.statement(inner, Surroundings { is_in_switch: true, ..around }));
    }

    fn check_indexing(&mut self) {
        let indices = self.c.body.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Operation(Operation::Index, operands) => Some(operands[1]),
            _ => None,
        });
        for index in indices.filter(|&index| es2::binds(self.c) && !self.is_fixed(index)).collect::<Vec<_>>() {
            es2::limit(self.c, self.c.range(index), "indexes only by constants and by the variables of `for` loops");
        }
    }

    /// Whether it is constant once loops are unrolled.
    fn is_fixed(&self, id: ExprId) -> bool {
        match &self.c.body[id].kind {
            ExprKind::Local(local) if self.indices.contains(local) => true,
            ExprKind::Operation(_, operands) => operands.iter().all(|&operand| self.is_fixed(operand)),
            _ => self.c.is_made_of_constants(id),
        }
    }
}

/// How statements end, as Skia sees it: it takes every loop to run once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    GoesOn,
    Returns,
    /// Some path meets a `break`, or a `continue`.
    Leaves,
}

fn flow(statements: &[Stmt], c: &Checker<'_>) -> Flow {
    let of_one = |statement: &Stmt| match &statement.kind {
        StmtKind::Return(_) => Flow::Returns,
        StmtKind::Break | StmtKind::Continue => Flow::Leaves,
        StmtKind::If { condition, then, otherwise, .. } => match c.known(*condition) {
            Some(known) => flow(if known.lanes[0].0 != 0 { then } else { otherwise }, c),
            None => match [flow(then, c), flow(otherwise, c)] {
                [Flow::Returns, Flow::Returns] => Flow::Returns,
                branches if branches.contains(&Flow::Leaves) => Flow::Leaves,
                _ => Flow::GoesOn,
            },
        },
        StmtKind::Loop(repeated) if flow(&repeated.body, c) == Flow::Returns => Flow::Returns,
        StmtKind::Switch { selector, cases, .. } => {
            let taken = c
                .known(*selector)
                .map(|known| cases.iter().position(|case| case.is_default || case.values.contains(&known.lanes[0].0)));
            let from =
                |first: usize| cases[first..].iter().map(|case| flow(&case.body, c)).find(|&it| it != Flow::GoesOn);
            let returns = match taken {
                Some(taken) => taken.and_then(from) == Some(Flow::Returns),
                None => {
                    let ends: Vec<Flow> = cases.iter().map(|case| flow(&case.body, c)).collect();
                    cases.iter().any(|case| case.is_default)
                        && !ends.contains(&Flow::Leaves)
                        && ends.last() == Some(&Flow::Returns)
                }
            };
            if returns { Flow::Returns } else { Flow::GoesOn }
        }
        _ => Flow::GoesOn,
    };
    statements.iter().map(of_one).find(|&flow| flow != Flow::GoesOn).unwrap_or(Flow::GoesOn)
}

/// Adds to `main` what maps between Skia's coordinates and the render target's.
fn adjust_to_target(c: &mut Checker<'_>, main: &Signature) {
    let (range, position) = (TokenRange::new(main.at.tokens.end, main.at.tokens.end), Ty::vector(Scalar::F32, 2));
    let assign = |c: &mut Checker<'_>, target, value| {
        let kind = ExprKind::Assign { op: None, target, value, gives_old_value: false };
        Stmt { kind: StmtKind::Expr(c.push(kind, c.ty(target), range)), range }
    };
    if c.features.settings.sksl.has_rt_flip && main.parameters.first().is_some_and(|first| first.ty == position) {
        let coordinates = c.push(ExprKind::Local(LocalId(0)), position, range);
        let value = flipped(c, "flipPosition", coordinates);
        let statement = assign(c, coordinates, value);
        c.body.locals[0].is_written = true;
        c.body.statements.insert(0, statement);
    }
    let output = OF_PROGRAMS.get("sk_Position").and_then(|builtin| builtin.variables.first());
    let Some((output, adjustment)) = output.filter(|_| c.stage() == Some(Stage::Vertex)).zip(rt_adjust(c, range))
    else {
        return;
    };
    // sk_Position = float4(sk_Position.xy * sk_RTAdjust.xz + sk_Position.ww * sk_RTAdjust.yw, 0, sk_Position.w)
    let target = c.push(ExprKind::Global(output.global().into()), output.ty, range);
    let pick = |c: &mut Checker<'_>, of, components: &[u8]| {
        let ty = Ty::vector(Scalar::F32, components.len() as u8);
        c.operate(Operation::Swizzle(Swizzle::new(components.iter().copied())), &[of], ty, range)
    };
    let terms = [([0, 1], [0, 2]), ([3, 3], [1, 3])].map(|(of_position, of_adjustment)| {
        let factors = [pick(c, target, &of_position), pick(c, adjustment, &of_adjustment)];
        c.operate(Operation::Binary(BinaryOp::Mul), &factors, position, range)
    });
    let sum = c.operate(Operation::Binary(BinaryOp::Add), &terms, position, range);
    let parts = [sum, c.push_known(Const::number(Scalar::F32, 0), range), pick(c, target, &[3])];
    let value = c.operate(Operation::Construct, &parts, output.ty, range);
    let statement = assign(c, target, value);
    c.body.statements.push(statement);
}

fn rt_adjust(c: &mut Checker<'_>, range: TokenRange) -> Option<ExprId> {
    let ty = Ty::vector(Scalar::F32, 4);
    let is_vertex = c.stage() == Some(Stage::Vertex);
    let definitions = is_vertex.then(|| c.program.definitions(Symbol::new("sk_RTAdjust"), false))?;
    match definitions.last()?.kind.clone() {
        DefinitionKind::Variable(global) if global.ty == ty && !global.is_folded() => {
            Some(c.push(ExprKind::Global(global), ty, range))
        }
        DefinitionKind::BlockMember(block, index) if block.ty.part(index as usize) == Some(ty) => {
            let block = c.push(ExprKind::Global(block.clone()), block.ty, range);
            Some(c.operate(Operation::Member(index), &[block], ty, range))
        }
        _ => None,
    }
}
