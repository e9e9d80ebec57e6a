//! Statements.

use ir::{Id, Op};
use sema::hir::{Case, ExprId, Hint, Loop, Stmt, StmtKind};
use spirv::LoopControl;

use super::emitter::{Emitter, Value};
use super::jumps::{Jump, Role};

impl Emitter<'_> {
    pub fn block(&mut self, statements: &[Stmt]) {
        match statements.iter().any(|statement| matches!(statement.kind, StmtKind::Label(_))) {
            true => self.labelled_block(statements),
            false => self.straight(statements),
        }
    }

    /// Statements with no label among them, so that those after a jump can never run.
    pub fn straight(&mut self, statements: &[Stmt]) {
        for statement in statements {
            if self.b.is_terminated() {
                return;
            }
            self.at(statement.range, |emitter| emitter.statement(&statement.kind));
        }
    }

    fn statement(&mut self, statement: &StmtKind) {
        let nearest =
            |emitter: &Self, roles: &[Role]| emitter.routine.constructs.iter().rposition(|it| roles.contains(&it.role));
        match statement {
            StmtKind::Expr(id) => _ = self.value(*id),
            StmtKind::Declare(local, initial) => self.declare_local(*local, *initial),
            StmtKind::If { condition, then, otherwise, .. } => {
                let condition = self.data(*condition);
                let otherwise = (!otherwise.is_empty()).then_some(|emitter: &mut Self| emitter.block(otherwise));
                self.branch(condition, |emitter| emitter.block(then), otherwise);
            }
            StmtKind::Loop(repeated) => self.source_loop(repeated),
            StmtKind::Switch { selector, cases, .. } => self.switch(*selector, cases),
            StmtKind::Break if let Some(depth) = nearest(self, &[Role::Loop, Role::Switch]) => {
                self.jump(Jump::Leave(depth))
            }
            StmtKind::Continue if let Some(depth) = nearest(self, &[Role::Loop]) => self.jump(Jump::Repeat(depth)),
            StmtKind::Goto(label) => self.go_to(*label),
            StmtKind::Return(value) => match (value.map_or(Value::Nothing, |value| self.value(value)), self.frame.exit)
            {
                (value, Some((depth, slot))) => {
                    self.fill(slot, value);
                    self.jump(Jump::Leave(depth));
                }
                (Value::Data(data), None) => self.b.emit_void(Op::ReturnValue, &[data]),
                _ => self.b.emit_void(Op::Return, &[]),
            },
            _ => _ = self.unexpected("a misplaced statement"),
        }
    }

    pub fn branch(&mut self, condition: Id, then: impl FnOnce(&mut Self), otherwise: Option<impl FnOnce(&mut Self)>) {
        let (first, merge) = (self.b.fresh_id(), self.b.fresh_id());
        let second = if otherwise.is_some() { self.b.fresh_id() } else { merge };
        self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
        self.b.emit_void(Op::BranchConditional, &[condition, first, second]);
        self.b.begin_block(first);
        then(self);
        if let Some(otherwise) = otherwise {
            if !self.b.is_terminated() {
                self.b.emit_void(Op::Branch, &[merge]);
            }
            self.b.begin_block(second);
            otherwise(self);
        }
        self.b.begin_block(merge);
    }

    pub fn when(&mut self, condition: Id, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, None::<fn(&mut Self)>);
    }

    /// `round` is given the loop's depth. `step` runs between rounds, and may give a condition for another.
    pub fn repeat(
        &mut self,
        role: Role,
        control: u32,
        round: impl FnOnce(&mut Self, usize),
        step: impl FnOnce(&mut Self) -> Option<Id>,
    ) {
        let [header, start, next_round, merge] = [(); 4].map(|()| self.b.fresh_id());
        self.b.begin_block(header);
        self.b.emit_void(Op::LoopMerge, &[merge, next_round, control]);
        self.b.begin_block(start);
        let depth = self.open(role, merge, Some(next_round));
        round(self, depth);
        self.b.begin_block(next_round);
        match step(self) {
            Some(goes_on) => self.b.emit_void(Op::BranchConditional, &[goes_on, header, merge]),
            None => self.b.emit_void(Op::Branch, &[header]),
        }
        self.close();
    }

    fn source_loop(&mut self, repeated: &Loop) {
        let control = match repeated.hint {
            Hint::None => LoopControl::NONE,
            Hint::Expand => LoopControl::UNROLL,
            Hint::Keep => LoopControl::DONT_UNROLL,
        };
        let round = |emitter: &mut Self, depth: usize| {
            if let Some(condition) = repeated.condition.filter(|_| repeated.tests_first) {
                let operands = [emitter.data(condition), emitter.b.fresh_id(), emitter.routine.constructs[depth].merge];
                emitter.b.emit_void(Op::BranchConditional, &operands);
                emitter.b.begin_block(operands[1]);
            }
            emitter.block(&repeated.body);
        };
        let step = |emitter: &mut Self| {
            repeated.step.map(|step| emitter.value(step));
            repeated.condition.filter(|_| !repeated.tests_first).map(|condition| emitter.data(condition))
        };
        self.repeat(Role::Loop, control.bits(), round, step);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let is_wide = self.frame.body[selector].ty.scalar().is_some_and(|scalar| scalar.bits() > 32);
        let (selector, merge) = (self.data(selector), self.b.fresh_id());
        // What stands before the first label can never run.
        let cases: Vec<(&Case, Id)> = cases
            .iter()
            .filter(|it| it.is_default || !it.values.is_empty())
            .map(|it| (it, self.b.fresh_id()))
            .collect();
        let mut operands = vec![selector, cases.iter().find(|(case, _)| case.is_default).map_or(merge, |it| it.1)];
        for (case, label) in &cases {
            for &value in &case.values {
                operands
                    .extend([value as u32].into_iter().chain(is_wide.then_some((value >> 32) as u32)).chain([*label]));
            }
        }
        self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
        self.b.emit_void(Op::Switch, &operands);
        self.open(Role::Switch, merge, None);
        let skipped = std::mem::replace(&mut self.frame.skips_declarations, true);
        for (case, label) in cases {
            self.b.begin_block(label);
            self.block(&case.body);
        }
        self.frame.skips_declarations = skipped;
        self.close();
    }
}
