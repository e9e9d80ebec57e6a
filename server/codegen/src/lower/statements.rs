//! Statements to structured control flow.

use ir::{Id, Op, Version};
use sema::hir::{Case, Exit, ExprId, Hint, Loop, Stmt, StmtKind};
use spirv::{LoopControl, SelectionControl};

use super::unit::{Exits, Lowerer};

fn selection_control(hint: Hint) -> u32 {
    match hint {
        Hint::None => SelectionControl::NONE,
        Hint::Expand => SelectionControl::FLATTEN,
        Hint::Keep => SelectionControl::DONT_FLATTEN,
    }
    .bits()
}

impl Lowerer<'_> {
    pub fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.at(statement.range, |this| this.statement(&statement.kind));
        }
    }

    fn statement(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::Label(_) | StmtKind::Goto(_) => _ = self.unexpected("a label"),
            StmtKind::Expr(expression) => self.discard(*expression),
            StmtKind::Declare(local, initial) => {
                let value = initial.map(|initial| self.value(initial));
                self.declare_local(local.0 as usize, value);
            }
            StmtKind::If { condition, then, otherwise, hint } => self.branch(*condition, then, otherwise, *hint),
            StmtKind::Loop(repeated) => self.repeat(repeated),
            StmtKind::Switch { selector, cases, hint } => self.switch(*selector, cases, *hint),
            StmtKind::Break => self.b.emit_void(Op::Branch, &[self.exits.merge]),
            StmtKind::Continue => self.b.emit_void(Op::Branch, &[self.exits.next_iteration]),
            StmtKind::Return(None) => self.b.emit_void(Op::Return, &[]),
            StmtKind::Return(Some(value)) => {
                let value = self.value(*value);
                self.b.emit_void(Op::ReturnValue, &[value]);
            }
            StmtKind::Exit(exit) => {
                let op = match exit {
                    Exit::Discard | Exit::DemoteOrDiscard if !self.is_at_least(Version::V1_6) => Op::Kill,
                    Exit::Discard | Exit::Terminate => Op::TerminateInvocation,
                    Exit::Demote | Exit::DemoteOrDiscard => Op::DemoteToHelperInvocation,
                    Exit::IgnoreIntersection => Op::IgnoreIntersectionKHR,
                    Exit::TerminateRay => Op::TerminateRayKHR,
                };
                self.b.emit_void(op, &[]);
            }
        }
    }

    fn branch(&mut self, condition: ExprId, then: &[Stmt], otherwise: &[Stmt], hint: Hint) {
        let condition = self.value(condition);
        let (merge, then_label) = (self.b.fresh_id(), self.b.fresh_id());
        let otherwise_label = if otherwise.is_empty() { merge } else { self.b.fresh_id() };
        self.b.emit_void(Op::SelectionMerge, &[merge, selection_control(hint)]);
        self.b.emit_void(Op::BranchConditional, &[condition, then_label, otherwise_label]);
        self.b.begin_block(then_label);
        self.statements(then);
        if !otherwise.is_empty() {
            if !self.b.is_terminated() {
                self.b.emit_void(Op::Branch, &[merge]);
            }
            self.b.begin_block(otherwise_label);
            self.statements(otherwise);
        }
        self.b.begin_block(merge);
    }

    fn repeat(&mut self, repeated: &Loop) {
        let [header, first, next_iteration, merge]: [Id; 4] = std::array::from_fn(|_| self.b.fresh_id());
        let control = match repeated.hint {
            Hint::None => LoopControl::NONE,
            Hint::Expand => LoopControl::UNROLL,
            Hint::Keep => LoopControl::DONT_UNROLL,
        };
        self.b.begin_block(header);
        self.b.emit_void(Op::LoopMerge, &[merge, next_iteration, control.bits()]);
        self.b.begin_block(first);
        if let Some(condition) = repeated.condition.filter(|_| repeated.tests_first) {
            let (condition, body) = (self.value(condition), self.b.fresh_id());
            self.b.emit_void(Op::BranchConditional, &[condition, body, merge]);
            self.b.begin_block(body);
        }
        let outer = std::mem::replace(&mut self.exits, Exits { merge, next_iteration });
        self.statements(&repeated.body);
        self.exits = outer;
        self.b.begin_block(next_iteration);
        repeated.step.into_iter().for_each(|step| self.discard(step));
        match repeated.condition.filter(|_| !repeated.tests_first).map(|condition| self.value(condition)) {
            Some(condition) => self.b.emit_void(Op::BranchConditional, &[condition, header, merge]),
            None => self.b.emit_void(Op::Branch, &[header]),
        }
        self.b.begin_block(merge);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case], hint: Hint) {
        let is_wide = self.body[selector].ty.scalar().is_some_and(|scalar| scalar.bits() == 64);
        let (selector, merge) = (self.value(selector), self.b.fresh_id());
        let labels: Vec<Id> = cases.iter().map(|_| self.b.fresh_id()).collect();
        let default = cases.iter().position(|case| case.is_default).map_or(merge, |index| labels[index]);
        let mut operands = vec![selector, default];
        for (case, &label) in cases.iter().zip(&labels) {
            for &value in &case.values {
                operands.extend(
                    [Some(value as u32), is_wide.then_some((value >> 32) as u32), Some(label)].into_iter().flatten(),
                );
            }
        }
        self.b.emit_void(Op::SelectionMerge, &[merge, selection_control(hint)]);
        self.b.emit_void(Op::Switch, &operands);
        let outer = std::mem::replace(&mut self.exits.merge, merge);
        for (case, label) in cases.iter().zip(labels) {
            self.b.begin_block(label);
            self.statements(&case.body);
        }
        self.exits.merge = outer;
        self.b.begin_block(merge);
    }
}
