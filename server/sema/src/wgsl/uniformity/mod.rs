//! Proves that all invocations reach each barrier, derivative and subgroup operation together.
//!
//! It follows the specification, with the `subgroup_uniformity` extension. A function becomes a
//! graph, in which an edge says "this is uniform only if that is". What its callers need to know is
//! then kept as sets of [`Causes`].

mod calls;
mod graph;
mod walk;

use graph::{Causes, Node};
use rustc_hash::FxHashSet;
use syntax::{Anchor, Problem, Severity, TokenRange};
use workspace::Db;

use super::builtins::Collective;
use super::codes::NON_UNIFORM;
use super::directives::directives;
use super::extensions::{DERIVATIVE_RULE, SUBGROUP_RULE};
use super::queries::{Item, body, global};
use super::uses::callees;

/// A call of a built-in that needs something to be uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Demand {
    function: &'static str,
    /// What must be uniform, if it is not the control flow.
    parameter: Option<&'static str>,
    kind: Collective,
    severity: Severity,
    at: Anchor,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Uniformity {
    /// What each needs of a caller.
    demands: Vec<(Demand, Causes)>,
    result: Causes,
    /// For each parameter that points to a function's variable, what that holds after the call.
    contents: Vec<Causes>,
    pub problems: Vec<(Severity, Problem)>,
}

/// A demand as it meets the function at hand.
struct Obligation {
    demand: Demand,
    node: Node,
    at: TokenRange,
}

#[salsa::tracked]
pub fn uniformity<'db>(db: &'db dyn Db, item: Item<'db>) -> Uniformity {
    // A syntax error may have changed what depends on what.
    let Some(body) = body(db, item).filter(|body| body.tree.problems.is_empty()) else { return Uniformity::default() };
    let callees = callees(db, item).iter().map(|&callee| (callee.key(db), uniformity(db, callee))).collect();
    let walked = walk::function(global(db, item), body, &directives(db, item.module(db)).filters, callees);
    let causes = walked.graph.causes();
    let mut summary = Uniformity {
        result: causes[walked.result],
        contents: walked.final_contents.iter().map(|&node| causes[node]).collect(),
        ..Uniformity::default()
    };
    let mut blamed = FxHashSet::default();
    for Obligation { demand, node, at } in walked.obligations {
        let fatal = if demand.kind == Collective::Subgroup { Causes::VARIES } else { Causes::VARIES_AT_ALL };
        if causes[node].meets(fatal) {
            let notes = walked.graph.explain(node, fatal, &causes);
            // All that stands under one condition is one mistake.
            if blamed.insert((notes.first().map(|note| note.at), demand.severity, demand.kind as u8)) {
                let mut problem = describe(demand, Anchor { item: item.key(db), tokens: at });
                let related =
                    notes.iter().map(|note| (Anchor { item: item.key(db), tokens: note.at }, note.text.to_owned()));
                problem.related.extend(related);
                summary.problems.push((demand.severity, problem));
            }
        } else {
            let as_strict = summary
                .demands
                .iter()
                .filter(|(other, _)| other.kind == demand.kind && other.severity <= demand.severity);
            let new =
                as_strict.fold(causes[node].without(Causes::VARIES_AT_ALL), |new, (_, known)| new.without(*known));
            summary.demands.extend((new != Causes::default()).then_some((demand, new)));
        }
    }
    summary
}

fn describe(demand: Demand, at: Anchor) -> Problem {
    let Demand { function, parameter, kind, .. } = demand;
    let need = match parameter {
        Some(parameter) => format!("`{function}` needs the same `{parameter}` in all invocations"),
        None => format!("`{function}` must be called in uniform control flow"),
    };
    let is_direct = demand.at == at;
    let message = if is_direct { need } else { format!("this call may not be uniform, and {need}") };
    let mut problem = Problem::new(NON_UNIFORM, at.tokens, message);
    problem.related.extend((!is_direct).then(|| (demand.at, format!("`{function}` is called here"))));
    problem.help = match kind {
        Collective::Barrier => None,
        Collective::Derivative => {
            Some(format!("make the call before the branch, or allow it with `@diagnostic(off, {DERIVATIVE_RULE})`"))
        }
        Collective::Subgroup => Some(format!("if that is meant, allow it with `@diagnostic(off, {SUBGROUP_RULE})`")),
    };
    problem
}
