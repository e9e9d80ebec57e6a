//! Jumps as structured control flow.
//!
//! SPIR-V can only leave the innermost construct. A longer jump notes where it is going, leaves that one, and is
//! taken up again after it. A `goto` forwards leaves a region that ends at its label, and one backwards starts
//! another round of a loop around the whole block.

use ir::{Id, Op};
use sema::hir::{Stmt, StmtKind};
use sema::types::Scalar;
use syntax::Symbol;

use super::emitter::Emitter;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Loop,
    Switch,
    /// The source has no such construct, so `break` and `continue` pass through it.
    Hidden,
}

pub(super) struct Construct {
    pub role: Role,
    pub merge: Id,
    /// For a loop.
    next_round: Option<Id>,
    /// The jumps that leave it on their way further out.
    escapes: Vec<Jump>,
}

/// To a construct, by its depth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Leave(usize),
    Repeat(usize),
}

pub(super) struct Label {
    name: Symbol,
    jump: Jump,
    /// Once it has been passed: the variable that says where the next round starts, and its number for this label.
    resumption: Option<(Id, Id)>,
}

impl Jump {
    fn code(self) -> i64 {
        match self {
            Jump::Leave(depth) => 2 * depth as i64 + 1,
            Jump::Repeat(depth) => 2 * depth as i64 + 2,
        }
    }
}

fn goes_to(statements: &[Stmt], label: Symbol) -> bool {
    let any =
        |it: &Stmt| it.kind == StmtKind::Goto(label) || it.kind.blocks().into_iter().any(|inner| goes_to(inner, label));
    statements.iter().any(any)
}

impl Emitter<'_> {
    /// Gives its depth.
    pub fn open(&mut self, role: Role, merge: Id, next_round: Option<Id>) -> usize {
        self.routine.constructs.push(Construct { role, merge, next_round, escapes: Vec::new() });
        self.routine.constructs.len() - 1
    }

    /// Code that runs once, and that a jump can leave.
    pub fn open_region(&mut self) -> usize {
        let [merge, start, selector] = [self.b.fresh_id(), self.b.fresh_id(), self.word(0)];
        self.b.emit_void(Op::SelectionMerge, &[merge, 0]);
        self.b.emit_void(Op::Switch, &[selector, start]);
        self.b.begin_block(start);
        self.open(Role::Hidden, merge, None)
    }

    pub fn close(&mut self) {
        let Some(Construct { merge, escapes, .. }) = self.routine.constructs.pop() else { return };
        self.b.begin_block(merge);
        for jump in escapes {
            let variable = self.pending_jump();
            let operands = [self.emit_word(Op::Load, &[variable]), self.word(jump.code())];
            let is_pending = self.emit_truth(Op::IEqual, &operands);
            self.when(is_pending, |emitter| {
                let none = emitter.word(0);
                emitter.b.emit_void(Op::Store, &[variable, none]);
                emitter.jump(jump);
            });
        }
    }

    fn pending_jump(&mut self) -> Id {
        let word = self.value_type(Scalar::U32.ty());
        *self.routine.pending_jump.get_or_insert_with(|| self.b.local_variable(word))
    }

    pub fn jump(&mut self, jump: Jump) {
        let (Jump::Leave(depth) | Jump::Repeat(depth)) = jump;
        let Some((target, inner)) = self.routine.constructs[depth..].split_first() else { return };
        let is_direct =
            inner.is_empty() || (target.next_round.is_some() && inner.iter().all(|it| it.next_round.is_none()));
        let mut label = target.next_round.filter(|_| jump == Jump::Repeat(depth)).unwrap_or(target.merge);
        if !is_direct && let Some(innermost) = self.routine.constructs.last_mut() {
            innermost.escapes.extend((!innermost.escapes.contains(&jump)).then_some(jump));
            label = innermost.merge;
            let operands = [self.pending_jump(), self.word(jump.code())];
            self.b.emit_void(Op::Store, &operands);
        }
        self.b.emit_void(Op::Branch, &[label]);
    }

    pub fn go_to(&mut self, name: Symbol) {
        let Some(&Label { jump, resumption, .. }) = self.frame.labels.iter().rfind(|label| label.name == name) else {
            self.unexpected("a label that is out of reach");
            return;
        };
        if let Some((variable, number)) = resumption {
            self.b.emit_void(Op::Store, &[variable, number]);
        }
        self.jump(jump);
    }

    pub fn labelled_block(&mut self, statements: &[Stmt]) {
        let label_of =
            |(at, it): (usize, &Stmt)| if let StmtKind::Label(name) = it.kind { Some((at, name)) } else { None };
        let labels: Vec<(usize, Symbol)> = statements.iter().enumerate().filter_map(label_of).collect();
        if !labels.iter().any(|&(at, name)| goes_to(&statements[at..], name)) {
            return self.segments(statements, &labels, None);
        }
        let (word, start) = (self.value_type(Scalar::U32.ty()), self.word(0));
        let resume_at = self.b.local_variable(word);
        self.b.emit_void(Op::Store, &[resume_at, start]);
        let round = |emitter: &mut Self, depth: usize| {
            emitter.segments(statements, &labels, Some((depth, resume_at)));
            if !emitter.b.is_terminated() {
                emitter.jump(Jump::Leave(depth));
            }
        };
        self.repeat(Role::Hidden, 0, round, |_| None);
    }

    /// `rounds` is the loop around them, with the variable that says where each round starts.
    fn segments(&mut self, statements: &[Stmt], labels: &[(usize, Symbol)], rounds: Option<(usize, Id)>) {
        let outer = self.frame.labels.len();
        for &(_, name) in labels.iter().rev() {
            let jump = Jump::Leave(self.open_region());
            self.frame.labels.insert(outer, Label { name, jump, resumption: None });
        }
        for (index, &(at, name)) in labels.iter().enumerate() {
            if let Some((_, variable)) = rounds.filter(|_| goes_to(&statements[at..], name)) {
                let operands = [self.emit_word(Op::Load, &[variable]), self.word(index as i64 + 1)];
                let resumes_here = self.emit_truth(Op::IEqual, &operands);
                self.when(resumes_here, |emitter| emitter.go_to(name));
            }
        }
        let mut start = 0;
        for (index, &(at, name)) in labels.iter().enumerate() {
            self.straight(&statements[start..at]);
            self.close();
            start = at + 1;
            if let Some((depth, variable)) = rounds {
                let resumption = Some((variable, self.word(index as i64 + 1)));
                self.frame.labels[outer + index] = Label { name, jump: Jump::Repeat(depth), resumption };
            }
        }
        self.straight(&statements[start..]);
        self.frame.labels.truncate(outer);
    }
}
