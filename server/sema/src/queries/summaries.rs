//! Sums up each item's code for the rules that span the program.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::Symbol;
use workspace::{Db, File, Item};

use super::{code, declared, functions, own_bodies};
use crate::definitions::{Global, Signature};
use crate::each_item::{OfEach, of_each_item};
use crate::hir::{Body, ExprKind, PayloadUse, StageUse, Target, UnsizedUse};
use crate::modes::Mode;
use crate::objects::Access;

/// What the program as a whole needs to know of an item's code. Most edits leave it as it was.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Of the item's own code, and then of each of its [`functions`].
    pub routines: Vec<Routine>,
    pub builtin_variables: Vec<Arc<Global>>,
    pub unsized_uses: Vec<UnsizedUse>,
    pub payload_uses: Vec<PayloadUse>,
    pub default_modes: Vec<Mode>,
    pub task_payloads: Vec<Symbol>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Routine {
    /// The function's key; `None` for an item that is no function.
    pub key: Option<Symbol>,
    /// The keys of the functions that it calls.
    pub calls: Vec<Symbol>,
    pub stage_uses: Vec<StageUse>,
    /// For a method, whether its own statements write to `this`.
    pub writes_receiver: Option<bool>,
    /// It reads or writes a view that keeps the order of the primitives.
    pub is_ordered: bool,
}

impl Routine {
    fn new<'a>(signature: Option<&Arc<Signature>>, bodies: impl Iterator<Item = &'a Body>) -> Routine {
        let mut routine = Routine { key: signature.map(|signature| signature.key), ..Routine::default() };
        let mut called = FxHashSet::default();
        for body in bodies {
            for expr in &body.exprs {
                match &expr.kind {
                    ExprKind::Call(callee, _) if called.insert(callee.key) => routine.calls.push(callee.key),
                    ExprKind::Global(global) => {
                        routine.is_ordered |=
                            global.ty.innermost().object().is_some_and(|object| object.access == Access::Ordered)
                    }
                    _ => {}
                }
            }
            for (used, _) in &body.stage_uses {
                if !routine.stage_uses.contains(used) {
                    routine.stage_uses.push(*used);
                }
            }
            let receiver = signature
                .filter(|method| method.receiver.is_some())
                .and_then(|method| body.locals.get(method.parameters.len()));
            routine.writes_receiver = receiver.map(|this| this.is_written);
        }
        routine
    }
}

#[salsa::tracked]
pub(crate) fn usages(db: &dyn Db, file: File) -> OfEach<Arc<Usage>> {
    of_each_item(db, file, usage)
}

#[salsa::tracked]
pub(super) fn usage<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Usage> {
    let own = Routine::new(declared(db, item).function.as_ref(), own_bodies(db, item));
    let inner =
        functions(db, item).map(|function| Routine::new(Some(&function.signature), std::iter::once(&function.body)));
    let mut usage = Usage { routines: std::iter::once(own).chain(inner).collect(), ..Usage::default() };
    for body in code(db, item) {
        for (_, target) in &body.references {
            if let Target::Global(global) = target
                && global.builtin.is_some()
                && !usage.builtin_variables.contains(global)
            {
                usage.builtin_variables.push(global.clone());
            }
        }
        usage.unsized_uses.extend(&body.unsized_uses);
        usage.payload_uses.extend(&body.payload_uses);
        usage.default_modes.extend(&body.default_modes);
        usage.task_payloads.extend(body.task_payload);
    }
    Arc::new(usage)
}
