//! Who calls whom: the entry point, recursion, and functions that are never defined.

use rustc_hash::FxHashMap;
use syntax::{Anchor, Problem, Symbol, TokenRange};
use workspace::{Db, File, Item, items};

use crate::codes;
use crate::hir::Target;
use crate::queries::{bodies, declared, head, is_declaration, usage};

/// Items are given by their index in the program.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct CallGraph {
    /// The item that defines each function, by the function's key.
    pub definitions: FxHashMap<Symbol, usize>,
    pub entry_point: Option<usize>,
    /// The items whose globals get their first values at run time.
    pub initialisers: Vec<usize>,
    /// For each item: whether running the program can reach its code.
    pub is_reachable: Vec<bool>,
    /// For each item: whether everything that it calls, at any depth, is defined and free of recursion.
    pub is_complete: Vec<bool>,
    faults: Vec<Fault>,
}

#[derive(Debug, PartialEq, Eq)]
struct Fault {
    caller: usize,
    callee: Symbol,
    /// The items of a cycle, from the callee to the caller; empty if the callee has no definition.
    cycle: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    Open,
    Done,
}

#[salsa::tracked]
pub fn call_graph(db: &dyn Db, file: File) -> CallGraph {
    let items = items(db, file);
    let mut graph = CallGraph { is_complete: vec![true; items.len()], ..CallGraph::default() };
    for (index, &item) in items.iter().enumerate() {
        if let Some(function) = &declared(db, item).function {
            graph.definitions.entry(function.key).or_insert(index);
            graph.entry_point = graph.entry_point.or((function.name == "main").then_some(index));
        }
        graph.initialisers.extend((!head(db, item).statements.is_empty()).then_some(index));
    }
    let calls: Vec<&[Symbol]> = items.iter().map(|&item| usage(db, item).calls.as_slice()).collect();
    let mut visits = vec![Visit::Pending; items.len()];
    for root in graph.initialisers.clone().into_iter().chain(graph.entry_point) {
        graph.walk(root, &calls, &mut visits, true);
    }
    graph.is_reachable = visits.iter().map(|&visit| visit == Visit::Done).collect();
    for root in 0..items.len() {
        graph.walk(root, &calls, &mut visits, false);
    }
    graph
}

impl CallGraph {
    /// Recursion is wrong anywhere, but a missing definition only where it would be run.
    fn walk(&mut self, root: usize, calls: &[&[Symbol]], visits: &mut [Visit], is_run: bool) {
        if visits[root] != Visit::Pending {
            return;
        }
        let mut path = vec![(root, 0)];
        while let Some((caller, next)) = path.pop() {
            let Some(&callee) = calls[caller].get(next) else {
                visits[caller] = Visit::Done;
                continue;
            };
            visits[caller] = Visit::Open;
            let definition = self.definitions.get(&callee).map(|&index| (index, visits[index]));
            if let Some((index, Visit::Pending)) = definition {
                path.extend([(caller, next), (index, 0)]);
                continue;
            }
            path.push((caller, next + 1));
            self.is_complete[caller] &= matches!(definition, Some((index, Visit::Done)) if self.is_complete[index]);
            match definition {
                Some((index, Visit::Open)) => {
                    let cycle = path.iter().map(|&(item, _)| item).skip_while(|&item| item != index).collect();
                    self.faults.push(Fault { caller, callee, cycle });
                }
                None if is_run && self.faults.iter().all(|fault| fault.callee != callee) => {
                    self.faults.push(Fault { caller, callee, cycle: Vec::new() });
                }
                _ => {}
            }
        }
    }

    pub(crate) fn problems(&self, db: &dyn Db, items: &[Item<'_>]) -> Vec<(Option<Anchor>, Problem)> {
        let problem = |fault: &Fault| {
            let key = items[fault.caller].key(db);
            let mut references = bodies(db, items[fault.caller]).flat_map(|body| &body.references);
            let (at, callee) = references.find_map(|(token, target)| match target {
                Target::Function(callee) if callee.key == fault.callee && !is_declaration(key, *token, callee.at) => {
                    Some((TokenRange::single(*token), callee))
                }
                _ => None,
            })?;
            let mut problem = if fault.cycle.is_empty() {
                Problem::new(codes::UNDEFINED_FUNCTION, at, format!("`{}` is called, but never defined", callee.key))
            } else {
                let names = fault.cycle.iter().filter_map(|&index| declared(db, items[index]).function.as_ref());
                let chain: Vec<_> = names.chain([callee]).map(|function| function.name.as_str()).collect();
                Problem::new(codes::RECURSION, at, format!("shaders cannot recurse: {}", chain.join(" → ")))
            };
            problem.related(callee.at, "declared here");
            Some((Some(Anchor { item: key, tokens: at }), problem))
        };
        self.faults.iter().filter_map(problem).collect()
    }
}
