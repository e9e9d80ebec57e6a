//! What an entry point's code asks of its stage, at any depth of calls.

use rustc_hash::FxHashMap;
use syntax::Symbol;

use crate::call_graph::Calls;
use crate::hir::StageUse;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    Use(StageUse),
    /// It reads or writes a view that keeps the order of the primitives.
    Order,
}

/// By the key of each function that the pipeline might call.
pub(super) struct Demands(FxHashMap<Symbol, Vec<Demand>>);

impl Demands {
    pub fn find(calls: &Calls, functions: Vec<Symbol>) -> Demands {
        let roots = Vec::from_iter(functions.iter().map(|&key| vec![key]));
        let found = calls.facts_reached(&roots, |_, routine| {
            routine.stage_uses.iter().copied().map(Demand::Use).chain(routine.is_ordered.then_some(Demand::Order))
        });
        Demands(functions.into_iter().zip(found).collect())
    }

    pub fn of(&self, function: Symbol) -> &[Demand] {
        self.0.get(&function).map_or(&[], Vec::as_slice)
    }
}
