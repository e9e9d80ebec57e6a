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

/// Each takes a search of the function. The later calls that fail count as one mistake.
const MOST_EXPLAINED: usize = 256;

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
    let (mut blamed, mut explained) = (FxHashSet::default(), 0);
    for Obligation { demand, node, at } in walked.obligations {
        let fatal = if demand.kind == Collective::Subgroup { Causes::VARIES } else { Causes::VARIES_AT_ALL };
        if causes[node].meets(fatal) {
            explained += 1;
            let notes =
                if explained <= MOST_EXPLAINED { walked.graph.explain(node, fatal, &causes) } else { Vec::new() };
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

#[cfg(test)]
mod tests {
    use workspace::{Database, SourceOptions};

    use super::*;
    use crate::wgsl::module::root;
    use crate::wgsl::queries::items;

    #[test]
    fn the_graph_grows_in_step_with_variables_loops_and_exits() {
        let each = |pattern: &str| String::from_iter((0..300).map(|n| pattern.replace('#', &n.to_string())));
        let loops = each("var v# = x; loop { v# += 1; if v# > 9 { break; } }");
        let exits = format!("{} loop {{ {} }}", each("var v# = x;"), each("v# = x; if x > 1 { break; }"));
        for statements in [loops, exits] {
            let mut db = Database::new(SourceOptions::default());
            let file = db.set_text(&std::env::temp_dir().join("a.wgsl"), &format!("fn f(x: i32) {{ {statements} }}"));
            let item = items(&db, root(&db, file))[0];
            let walked = walk::function(global(&db, item), body(&db, item).unwrap(), &[], Default::default());
            let nodes = walked.graph.causes().len();
            assert!((300..300 * 30).contains(&nodes), "{nodes}");
        }
    }
}
