//! Runs the shared lints, once for each function and for each struct that lies in a buffer.

use rustc_hash::FxHashSet;
use syntax::{ItemKey, Problem, TokenRange};
use workspace::{Db, Diagnostic};

use super::details::placements;
use super::flow;
use crate::lints::{self, Finding};
use crate::wgsl::module::Module;
use crate::wgsl::queries::{Item, body, global, items, parts};
use crate::wgsl::report::place;
use crate::wgsl::types::{Holds, Ty};
use crate::wgsl::unused::add_with_parts;

/// The structs and arrays whose bytes the host sees.
#[salsa::tracked]
pub(super) fn buffer_types<'db>(db: &'db dyn Db, module: Module<'db>) -> FxHashSet<Ty> {
    let mut types = FxHashSet::default();
    let globals = items(db, module).iter().map(|&item| global(db, item));
    let buffers = globals.filter(|it| it.storage().is_some_and(|storage| storage.space.is_shared_with_host()));
    buffers.for_each(|buffer| add_with_parts(buffer.ty, &mut types));
    types
}

#[salsa::tracked(returns(deref))]
fn item_lints<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Finding> {
    let declared = global(db, item);
    match (body(db, item), declared.ty) {
        // An error may hide reads and writes, and so may a branch that is switched off.
        _ if item.omitted(db).is_any || parts(db, item).any(|part| part.has_errors() || !part.is_complete()) => {
            Vec::new()
        }
        (Some(body), _) => lints::in_function(&flow::outline(body)),
        (None, ty @ Ty::Struct(it))
            if it.item == Some(declared.item) && buffer_types(db, item.module(db)).contains(&ty) =>
        {
            let (whole, placed) = placements(ty);
            let members: Vec<_> = it.members.iter().map(|member| member.name.as_str()).zip(placed).collect();
            let is_natural = it.members.iter().all(|member| member.layout == member.ty.layout())
                && !ty.holds().contains(Holds::ERROR);
            let at = flow::span(declared.anchor().tokens);
            Vec::from_iter(lints::padding(it.name.as_str(), at, &whole, &members).filter(|_| is_natural))
        }
        _ => Vec::new(),
    }
}

pub(super) fn placed(db: &dyn Db, module: Module<'_>) -> Vec<Diagnostic> {
    let locate = |key: ItemKey, Finding { code, at, message, help }: Finding| {
        place(db, module, key, &Problem { help, ..Problem::new(code, TokenRange::new(at.start, at.end), message) })
    };
    let of_item = |item: Item<'_>| {
        item_lints(db, item).iter().filter_map(|it| locate(item.key(db), it.clone())).collect::<Vec<_>>()
    };
    items(db, module).iter().copied().flat_map(of_item).collect()
}
