//! What no entry point uses, for the editor to fade.
//!
//! It reads checked code rather than the module, so that it never waits for code generation. Like
//! the optimiser's analysis of members, it counts all code that can be called, needed or not.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use syntax::{Anchor, Problem, Symbol, TokenRange};
use workspace::{Db, File, Item, items};

use crate::call_graph::call_graph;
use crate::codes;
use crate::definitions::Global;
use crate::each_item::{OfEach, of_each_item};
use crate::hir::{ExprKind, Operation, Target};
use crate::layout::Layout;
use crate::qualifiers::Storage;
use crate::queries::{bodies, heads};
use crate::types::Ty;

/// The globals and the members of blocks that some code names.
#[derive(Default, PartialEq, Eq)]
struct Accesses {
    globals: FxHashSet<Symbol>,
    members: FxHashSet<(Ty, u32)>,
}

#[salsa::tracked]
fn accesses<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Accesses> {
    let mut accesses = Accesses::default();
    for body in bodies(db, item) {
        for expr in &body.exprs {
            match &expr.kind {
                ExprKind::Global(global) => accesses.globals.extend([global.key]),
                ExprKind::Operation(Operation::Member(index), operands) if body[operands[0]].ty.is_block() => {
                    accesses.members.insert((body[operands[0]].ty, *index));
                }
                _ => {}
            }
        }
    }
    Arc::new(accesses)
}

#[salsa::tracked]
fn accesses_of_each(db: &dyn Db, file: File) -> OfEach<Arc<Accesses>> {
    of_each_item(db, file, accesses)
}

#[salsa::tracked(returns(deref))]
pub(crate) fn unused(db: &dyn Db, file: File) -> Vec<(Anchor, Problem)> {
    let (items, graph) = (items(db, file), call_graph(db, file));
    if graph.entry_point.is_none() {
        return Vec::new();
    }
    let mut used = Accesses::default();
    for (accesses, _) in accesses_of_each(db, file).iter().zip(&graph.is_reachable).filter(|(_, is)| **is) {
        used.globals.extend(&accesses.globals);
        used.members.extend(&accesses.members);
    }
    let mut hints = Vec::new();
    let mut fade = |at: Anchor, message: String| hints.push((at, Problem::new(codes::UNUSED, at.tokens, message)));
    for ((item, checked), &is_reachable) in items.iter().zip(&**heads(db, file)).zip(&graph.is_reachable) {
        let (declared, head) = &**checked;
        if let Some(function) = declared.function.as_ref().filter(|_| !is_reachable) {
            fade(function.at, format!("no entry point calls `{}`", function.name));
        }
        for global in declared.globals.iter().filter(|global| is_supplied_from_outside(global)) {
            let block = global.ty.innermost();
            if let Some(at) = global.at.filter(|_| !used.globals.contains(&global.key)) {
                let name = block.block().map_or(global.name, |block| block.name);
                fade(at, format!("no entry point uses `{name}`"));
            }
            for (token, target) in head.references.iter().filter(|_| block.is_block()) {
                let index = match target {
                    Target::Member(owner, index) if *owner == block => *index,
                    Target::BlockMember(owner, index) if owner.key == global.key => *index,
                    _ => continue,
                };
                if !used.members.contains(&(block, index)) {
                    fade(
                        Anchor { item: item.key(db), tokens: TokenRange::single(*token) },
                        member_message(global, index),
                    );
                }
            }
        }
    }
    hints
}

fn is_supplied_from_outside(global: &Global) -> bool {
    global.builtin.is_none() && (global.qualifiers.storage.is_laid_out() || global.qualifiers.storage == Storage::Input)
}

fn member_message(block: &Global, index: u32) -> String {
    let Some(member) = block.ty.innermost().as_struct().and_then(|block| block.members.get(index as usize)) else {
        return String::new();
    };
    let size = block.qualifiers.packing.map(|packing| Layout::new(packing).of_member(member).extent(member.ty).size);
    unused_member(member.name.as_str(), size.unwrap_or(0))
}

/// The hint for a member, in any language. `bytes` is 0 where its size is not fixed.
pub fn unused_member(name: &str, bytes: u32) -> String {
    match bytes {
        0 => format!("no entry point uses `{name}`"),
        1 => format!("no entry point uses `{name}`, which takes 1 byte"),
        _ => format!("no entry point uses `{name}`, which takes {bytes} bytes"),
    }
}
