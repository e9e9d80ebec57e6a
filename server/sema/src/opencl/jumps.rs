//! `goto` and its labels.
//!
//! SPIR-V's control flow is structured, so a jump may go to any label of its own block or of one around it, but
//! cannot enter a branch or a loop.

use rustc_hash::FxHashMap;
use syntax::{Problem, Symbol, TokenRange};

use crate::check::Checker;
use crate::codes;
use crate::hir::{Stmt, StmtKind};

/// A jump costs code for each label that it passes.
const MOST_LABELS: usize = 500;

#[derive(Default)]
struct Jumps {
    labels: FxHashMap<Symbol, TokenRange>,
    /// Those of the blocks around the statement in hand.
    in_reach: Vec<Symbol>,
    /// Those whose label is not in reach.
    astray: Vec<(Symbol, TokenRange)>,
    repeated: Vec<(Symbol, TokenRange)>,
}

impl Jumps {
    fn walk(&mut self, block: &[Stmt]) {
        let outer = self.in_reach.len();
        for statement in block {
            if let StmtKind::Label(name) = statement.kind {
                self.in_reach.push(name);
                self.repeated.extend(self.labels.insert(name, statement.range).map(|_| (name, statement.range)));
            }
        }
        for statement in block {
            match statement.kind {
                StmtKind::Goto(name) if !self.in_reach.contains(&name) => self.astray.push((name, statement.range)),
                ref other => other.blocks().into_iter().for_each(|inner| self.walk(inner)),
            }
        }
        self.in_reach.truncate(outer);
    }
}

pub(super) fn check(checker: &mut Checker<'_>) {
    let mut jumps = Jumps::default();
    jumps.walk(&checker.body.statements);
    if let Some(&last) = jumps.labels.values().max_by_key(|at| at.start).filter(|_| jumps.labels.len() > MOST_LABELS) {
        checker.report(
            syntax::codes::LIMIT_EXCEEDED,
            last,
            format!("this function has more than {MOST_LABELS} labels"),
        );
    }
    for (name, at) in jumps.repeated {
        checker.report(codes::REDEFINITION, at, format!("the label `{name}` is repeated"));
    }
    for (name, at) in jumps.astray {
        let problem = match jumps.labels.get(&name) {
            None => Problem::new(codes::UNKNOWN_NAME, at, format!("cannot find the label `{name}`")),
            Some(&label) => {
                let message = "a jump into a branch or a loop has no structured form, which Vulkan needs".to_owned();
                let mut problem = Problem::new(codes::NOT_EXPRESSIBLE, at, message);
                problem.related(checker.anchor(label), "the label");
                problem
            }
        };
        checker.body.problems.push(problem);
    }
}
