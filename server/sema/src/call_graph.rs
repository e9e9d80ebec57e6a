//! Who calls whom: what the entry points reach, recursion, and functions that are never defined.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Anchor, Problem, Symbol, TokenRange};
use workspace::{Db, File, Item, items};

use crate::dialect::Latitude;
use crate::entry_points::entry_points;
use crate::hir::{Body, ExprKind};
use crate::queries::{Routine, functions, heads, own_bodies, usages};
use crate::reach::facts_reached;
use crate::{codes, features};

/// How much of a cycle an error spells out.
const MOST_NAMES: usize = 16;
/// Placing each means searching its caller.
const MOST_FAULTS: usize = 1000;

/// A function, or the initialisers of an item's globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    /// By its index in the program.
    pub item: usize,
    /// Its index among the item's [`functions`]; `None` for the item's own code.
    pub function: Option<usize>,
}

/// All the program's code, with what each part calls.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Calls {
    nodes: Vec<(Code, Routine)>,
    /// The node that defines each function, by the function's key.
    definitions: FxHashMap<Symbol, usize>,
    /// The nodes that give globals their first values at run time.
    initialisers: Vec<usize>,
    /// The methods that may change `this`.
    writers: FxHashSet<Symbol>,
}

#[salsa::tracked]
pub fn calls(db: &dyn Db, file: File) -> Calls {
    let mut calls = Calls::default();
    for (index, (head, usage)) in heads(db, file).iter().zip(&**usages(db, file)).enumerate() {
        calls.initialisers.extend((!head.1.statements.is_empty()).then_some(calls.nodes.len()));
        for (position, routine) in usage.routines.iter().enumerate() {
            if let Some(key) = routine.key {
                calls.definitions.entry(key).or_insert(calls.nodes.len());
            }
            calls.nodes.push((Code { item: index, function: position.checked_sub(1) }, routine.clone()));
        }
    }
    // A call may be on another object than `this`. Assuming the worst only costs a copy.
    let methods = || calls.nodes.iter().filter_map(|(_, it)| Some((it.key?, it.writes_receiver?, &it.calls)));
    let mut callers: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
    for (method, _, callees) in methods() {
        callees.iter().for_each(|&callee| callers.entry(callee).or_default().push(method));
    }
    let mut pending = Vec::from_iter(methods().filter(|&(_, writes, _)| writes).map(|(method, ..)| method));
    while let Some(writer) = pending.pop() {
        calls.writers.insert(writer);
        pending.extend(callers.remove(&writer).unwrap_or_default());
    }
    calls
}

impl Calls {
    pub fn definition(&self, key: Symbol) -> Option<Code> {
        self.definitions.get(&key).map(|&node| self.nodes[node].0)
    }

    pub fn initialisers(&self) -> impl Iterator<Item = Code> {
        self.initialisers.iter().map(|&node| self.nodes[node].0)
    }

    pub(crate) fn only_reads(&self, method: Symbol) -> bool {
        !self.writers.contains(&method)
    }

    /// The keys of the functions that anything calls.
    pub(crate) fn called(&self) -> FxHashSet<Symbol> {
        self.nodes.iter().flat_map(|(_, routine)| &routine.calls).copied().collect()
    }

    /// For each list of roots, the facts of what [`Calls::reached_from`] gives.
    pub(crate) fn facts_reached<'a, Fact: Copy + Eq + Hash, Facts: IntoIterator<Item = Fact>>(
        &'a self,
        roots: &[Vec<Symbol>],
        facts_of: impl Fn(Code, &'a Routine) -> Facts,
    ) -> Vec<Vec<Fact>> {
        let defined =
            |keys: &[Symbol]| Vec::from_iter(keys.iter().filter_map(|key| self.definitions.get(key).copied()));
        // One more node leads to the initialisers.
        let callees = self.nodes.iter().map(|(_, routine)| defined(&routine.calls));
        let edges = Vec::from_iter(callees.chain([self.initialisers.clone()]));
        let starts = Vec::from_iter(roots.iter().map(|keys| [defined(keys), vec![self.nodes.len()]].concat()));
        facts_reached(&edges, &starts, |node| {
            self.nodes.get(node).into_iter().flat_map(|(code, routine)| facts_of(*code, routine))
        })
    }

    /// The functions with these keys, the initialisers, and all that those call.
    pub(crate) fn reached_from(&self, roots: &[Symbol]) -> Vec<(Code, &Routine)> {
        let defined = |key: &Symbol| self.definitions.get(key).copied();
        let mut pending: Vec<usize> =
            roots.iter().filter_map(defined).chain(self.initialisers.iter().copied()).collect();
        let (mut seen, mut reached) = (FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop() {
            let (code, routine) = &self.nodes[node];
            if seen.insert(node) {
                reached.push((*code, routine));
                pending.extend(routine.calls.iter().filter_map(defined));
            }
        }
        reached
    }
}

impl Code {
    /// Its checked bodies, each with the item whose tokens it counts.
    pub(crate) fn bodies<'db>(self, db: &'db dyn Db, items: &[Item<'db>]) -> Vec<(syntax::ItemKey, &'db Body)> {
        let item = items[self.item];
        match self.function {
            Some(index) => functions(db, item)
                .nth(index)
                .map(|function| (function.signature.at.item, &function.body))
                .into_iter()
                .collect(),
            None => own_bodies(db, item).map(|body| (item.key(db), body)).collect(),
        }
    }
}

/// Items are given by their index in the program.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CallGraph {
    /// That of the first entry point.
    pub entry_point: Option<usize>,
    /// For each item: whether running the program can reach its code.
    pub is_reachable: Vec<bool>,
    /// For each item: whether everything that it calls, at any depth, is defined and free of recursion.
    pub is_complete: Vec<bool>,
    faults: Vec<Fault>,
}

#[derive(Debug, PartialEq, Eq)]
struct Fault {
    caller: Code,
    callee: Symbol,
    /// The first functions of a cycle, from the callee on; empty if the callee has no definition.
    cycle: Vec<Symbol>,
    is_cycle_longer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    /// It stands at this place in the path.
    Open(usize),
    Done {
        is_complete: bool,
    },
}

#[salsa::tracked]
pub fn call_graph(db: &dyn Db, file: File) -> CallGraph {
    let (calls, entry_points, features) = (calls(db, file), entry_points(db, file), features(db, file));
    let roots: Vec<usize> = entry_points.roots.iter().filter_map(|key| calls.definitions.get(key).copied()).collect();
    let count = items(db, file).len();
    let entry_point = roots.first().filter(|_| !entry_points.found.is_empty()).map(|&node| calls.nodes[node].0.item);
    let mut graph =
        CallGraph { entry_point, is_reachable: vec![false; count], is_complete: vec![true; count], faults: Vec::new() };
    let mut visits = vec![Visit::Pending; calls.nodes.len()];
    for &root in calls.initialisers.iter().chain(&roots) {
        graph.walk(root, calls, &mut visits, true);
    }
    for ((code, _), _) in calls.nodes.iter().zip(&visits).filter(|(_, visit)| **visit != Visit::Pending) {
        graph.is_reachable[code.item] = true;
    }
    let reached_faults = graph.faults.len();
    for root in 0..calls.nodes.len() {
        graph.walk(root, calls, &mut visits, false);
    }
    if features.rules().allows(Latitude::UnreachableRecursion, features) {
        graph.faults.truncate(reached_faults);
    }
    for ((code, _), visit) in calls.nodes.iter().zip(visits) {
        graph.is_complete[code.item] &= visit == Visit::Done { is_complete: true };
    }
    graph
}

impl CallGraph {
    /// A missing definition is wrong only where it would be run.
    fn walk(&mut self, root: usize, calls: &Calls, visits: &mut [Visit], is_run: bool) {
        if visits[root] != Visit::Pending {
            return;
        }
        let mut path = vec![(root, 0, true)];
        while let Some((node, next, is_complete)) = path.pop() {
            let (caller, routine) = &calls.nodes[node];
            let Some(&callee) = routine.calls.get(next) else {
                visits[node] = Visit::Done { is_complete };
                continue;
            };
            visits[node] = Visit::Open(path.len());
            let definition = calls.definitions.get(&callee).map(|&index| (index, visits[index]));
            if let Some((index, Visit::Pending)) = definition {
                path.extend([(node, next, is_complete), (index, 0, true)]);
                continue;
            }
            path.push((
                node,
                next + 1,
                is_complete && matches!(definition, Some((_, Visit::Done { is_complete: true }))),
            ));
            match definition {
                _ if self.faults.len() == MOST_FAULTS => {}
                Some((_, Visit::Open(start))) => {
                    let members = &path[start..];
                    let cycle =
                        members.iter().take(MOST_NAMES).filter_map(|&(node, ..)| calls.nodes[node].1.key).collect();
                    self.faults.push(Fault {
                        caller: *caller,
                        callee,
                        cycle,
                        is_cycle_longer: members.len() > MOST_NAMES,
                    });
                }
                None if is_run && self.faults.iter().all(|fault| fault.callee != callee) => {
                    self.faults.push(Fault { caller: *caller, callee, cycle: Vec::new(), is_cycle_longer: false });
                }
                _ => {}
            }
        }
    }

    pub(crate) fn problems(&self, db: &dyn Db, file: File, items: &[Item<'_>]) -> Vec<(Option<Anchor>, Problem)> {
        let problem = |fault: &Fault| {
            let (call, callee) = fault.caller.bodies(db, items).into_iter().find_map(|(item, body)| {
                body.exprs.iter().find_map(|expr| match &expr.kind {
                    ExprKind::Call(callee, _) if callee.key == fault.callee => {
                        Some((Anchor { item, tokens: TokenRange::single(expr.range.start) }, callee))
                    }
                    _ => None,
                })
            })?;
            if fault.cycle.is_empty() {
                let found = &entry_points(db, file).found;
                let is_library = features(db, file).settings.hlsl.is_library
                    || features(db, file).rules().allows(Latitude::LinkedLater, features(db, file))
                    || found.iter().all(|entry| entry.wrapper.is_some() && entry.stage.is_ray_tracing());
                let (code, message) = match is_library {
                    true => {
                        (codes::NOT_SUPPORTED, "is left to another library, and linking libraries is not supported")
                    }
                    false => (codes::UNDEFINED_FUNCTION, "is called, but never defined"),
                };
                let mut problem = Problem::new(code, call.tokens, format!("`{}` {message}", callee.key));
                problem.related(callee.at, "declared here");
                return Some((Some(call), problem));
            }
            let keys = fault.cycle.iter().map(|key| key.as_str()).chain(fault.is_cycle_longer.then_some("…"));
            let names = keys.chain([callee.key.as_str()]).filter_map(|key| key.split('(').next());
            let message = format!("shaders cannot recurse: {}", names.collect::<Vec<_>>().join(" → "));
            // Where some recursion is allowed, the fault is that of the function as a whole.
            let features = features(db, file);
            let blames_function = features.rules().allows(Latitude::UnreachableRecursion, features);
            let (at, other, label) = if blames_function {
                (callee.at, call, "called again here")
            } else {
                (call, callee.at, "declared here")
            };
            let mut problem = Problem::new(codes::RECURSION, at.tokens, message);
            problem.related(other, label);
            Some((Some(at), problem))
        };
        self.faults.iter().filter_map(problem).collect()
    }
}
