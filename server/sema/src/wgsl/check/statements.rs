//! A function's body, and the statements that do not branch.

use syntax::TokenRange;
use syntax::wgsl::tree::{BinaryOp, Block, ExprId, ExprKind, Name, Statement, StatementKind};
use workspace::Stage;

use super::{Checker, Exits};
use crate::codes;
use crate::wgsl::checked::{Global, Phase, Root, Stages, Typed};
use crate::wgsl::codes::FAILED_ASSERTION;
use crate::wgsl::evaluate::Value;
use crate::wgsl::types::{Access, Space, Ty};

/// To wgpu, `discard` leaves the function.
fn returns_or_discards(block: &Block) -> bool {
    block.statements.last().is_some_and(|last| match &last.kind {
        StatementKind::Return(_) | StatementKind::Discard => true,
        StatementKind::Block(inner) => returns_or_discards(inner),
        StatementKind::If(branches, Some(last)) => {
            branches.iter().map(|it| &it.1).chain([last]).all(returns_or_discards)
        }
        StatementKind::Switch(switch) => switch.cases.iter().all(|case| returns_or_discards(&case.body)),
        _ => false,
    })
}

impl Checker<'_> {
    pub(super) fn function_body(&mut self, function: &Global, body: &Block) {
        self.result = function.ty;
        let exits = self.in_scope(body.at.end, |checker| {
            for parameter in function.signature().iter().flat_map(|signature| &signature.parameters) {
                let typed = match parameter.ty {
                    Ty::Pointer(space, access, _) => {
                        Typed::rooted(parameter.ty, Root::Local(checker.next_local()), space, access)
                    }
                    ty => Typed::runtime(ty),
                };
                let name = Name { text: parameter.name, token: parameter.token };
                checker.declare_local(name, None, typed, TokenRange::new(body.at.start, body.at.start));
            }
            checker.statements(&body.statements)
        });
        if exits.contains(Exits::NEXT) && !matches!(function.ty, Ty::Void | Ty::Error) && self.tree.problems.is_empty()
        {
            let message = format!("`{}` must return `{}` on every path", function.item.name, function.ty);
            let at = TokenRange::single(body.at.end - 1);
            match returns_or_discards(body) {
                true => self.not_portable(at, format!("{message}, even after `discard`")),
                false => self.lacks(self.context.omitted.is_any, codes::INVALID_CONTROL_FLOW, at, message),
            }
        }
    }

    pub(super) fn block(&mut self, block: &Block) -> Exits {
        self.statement_attributes(&block.attributes);
        self.in_scope(block.at.end, |checker| checker.statements(&block.statements))
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Exits {
        statements.iter().fold(Exits::NEXT, |exits, statement| exits.then(self.statement(statement)))
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Exits {
        let at = statement.at;
        match statement.kind {
            StatementKind::If(..) | StatementKind::Switch(_) | StatementKind::Loop(_) => {
                self.statement_attributes(&statement.attributes);
            }
            _ => _ = self.attributes(&statement.attributes, &[], "this statement"),
        }
        match &statement.kind {
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If(branches, otherwise) => return self.branches(branches, otherwise.as_ref()),
            StatementKind::Switch(switch) => return self.switch(switch, at),
            StatementKind::Loop(repetition) => return self.repetition(repetition, at),
            StatementKind::Break => return self.break_statement(at),
            StatementKind::BreakIf(condition) => return self.break_if(*condition, at),
            StatementKind::Continue => return self.continue_statement(at),
            StatementKind::Return(value) => return self.return_statement(*value, at),
            StatementKind::Empty => {}
            StatementKind::Variable(variable) => self.local_variable(variable, at),
            StatementKind::Assign(target, operator, value) => self.assignment(*target, *operator, *value),
            StatementKind::Ignore(value) => _ = self.operand(*value),
            StatementKind::Step(target) => self.step(*target),
            StatementKind::Expression(id) => self.call_statement(*id),
            StatementKind::Assert(condition) => self.assertion(*condition),
            StatementKind::Discard => {
                self.restrict(
                    codes::WRONG_STAGE,
                    TokenRange::single(at.start),
                    Stages::of([Stage::Fragment]),
                    "`discard`".into(),
                );
            }
        }
        Exits::NEXT
    }

    fn call_statement(&mut self, id: ExprId) {
        if let ExprKind::Call(path, arguments) = &self.tree[id].kind {
            let result = self.call(id, path, arguments, true);
            self.record(id, result);
        } else {
            self.expression(id);
        }
    }

    pub(super) fn assertion(&mut self, id: ExprId) {
        let condition = self.expect(id, Ty::BOOL);
        self.is_known_by(&condition, Phase::Const, "the condition of `const_assert`");
        if condition.value == Some(Value::Bool(false)) {
            self.report(FAILED_ASSERTION, condition.at, "this assertion is false".to_owned());
        }
    }

    /// The reference that is written, or an error. `stored` is the type of what a plain `=` puts there.
    fn writable(&mut self, id: ExprId, target: Typed, stored: Option<Ty>) -> Typed {
        let is_swizzle = matches!(self.tree[id].kind, ExprKind::Member(base, _) if self.out.typed(base).view.is_some());
        let (message, help) = match target.reference() {
            _ if target.is_error() => return target,
            Some(view) if view.access == Access::Read => {
                let help = (view.space == Space::Storage).then_some("declare it `var<storage, read_write>`");
                (format!("this is in read-only `{}` memory", view.space.name()), help)
            }
            Some(view)
                if let (Ty::Atomic(scalar), Some(ty)) = (target.ty, stored)
                    && (ty == Ty::Scalar(scalar) || ty == Ty::Error) =>
            {
                self.not_portable(target.at, "an atomic is written with `atomicStore(&...)`, not with `=`".to_owned());
                self.note_access(view, target.ty, true);
                return Typed { ty, ..target };
            }
            Some(_) if !target.ty.is_constructible() => {
                let help = matches!(target.ty, Ty::Atomic(_)).then_some("write it with `atomicStore(&...)`");
                (format!("`{}` cannot be assigned", target.ty), help)
            }
            Some(view) => {
                self.note_access(view, target.ty, true);
                return target;
            }
            None if target.view.is_some() => ("a pointer cannot be assigned".into(), Some("write through it with `*`")),
            None if is_swizzle => {
                ("several components cannot be assigned at once".into(), Some("assign each by itself"))
            }
            None => (
                "this is a value, so it cannot be assigned".to_owned(),
                Some("only what is declared with `var` can be"),
            ),
        };
        self.report(codes::NOT_ASSIGNABLE, target.at, message).help = help.map(str::to_owned);
        Typed::default()
    }

    fn assignment(&mut self, id: ExprId, operator: Option<BinaryOp>, value: ExprId) {
        let target = self.expression(id);
        self.mark_written(id);
        let mut value = self.operand(value);
        let target = self.writable(id, target, operator.is_none().then_some(value.ty));
        let ty = target.ty;
        if let Some(operator) = operator {
            let (at, old) = (target.at.to(value.at), self.load(target));
            value = self.apply(operator, old, value, at);
        }
        self.convert(value, ty);
    }

    fn step(&mut self, id: ExprId) {
        let target = self.expression(id);
        self.mark_written(id);
        let target = self.writable(id, target, None);
        if !target.is_error() && !target.ty.is_integer_scalar() {
            self.report(
                codes::INVALID_OPERANDS,
                target.at,
                format!("only an integer can be stepped, not `{}`", target.ty),
            );
        }
        self.load(target);
    }
}
