//! No function may reach one variable by two ways if it writes through either.

use rustc_hash::FxHashSet;
use syntax::wgsl::tree::{ExprId, ExprKind};
use syntax::{ItemKey, Problem};
use workspace::Db;

use super::checked::{Root, Typed};
use super::codes::ALIASED_POINTER;
use super::queries::{Body, Item, body, global};
use super::uses::callees;

/// The module's variables and the pointer parameters that a call touches, in its callees too.
#[derive(Default, PartialEq, Eq)]
struct Effects {
    reads: FxHashSet<Root>,
    writes: FxHashSet<Root>,
}

/// The pointers among a call's arguments, each with its parameter and the caller's own root for it.
fn pointers(body: &Body, call: ExprId) -> Vec<(Root, Root, &Typed)> {
    let ExprKind::Call(_, arguments) = &body.tree[call].kind else { return Vec::new() };
    let typed = arguments.iter().map(|&id| body.checked.typed(id)).enumerate();
    let pointers = typed.filter(|(_, argument)| argument.reference().is_none());
    pointers.filter_map(|(index, argument)| Some((Root::Local(index as u32), argument.view?.root, argument))).collect()
}

fn effects_of<'db>(db: &'db dyn Db, caller: Item<'db>, callee: ItemKey) -> Option<&'db Effects> {
    callees(db, caller).iter().find(|item| item.key(db) == callee).map(|&callee| effects(db, callee))
}

#[salsa::tracked]
fn effects<'db>(db: &'db dyn Db, item: Item<'db>) -> Effects {
    let Some(body) = body(db, item) else { return Effects::default() };
    let (reads, writes) = (body.checked.reads.iter().copied().collect(), body.checked.writes.iter().copied().collect());
    let mut own = Effects { reads, writes };
    for &(call, callee) in &body.checked.calls {
        let Some(theirs) = effects_of(db, item, callee) else { continue };
        for (own, theirs) in [(&mut own.reads, &theirs.reads), (&mut own.writes, &theirs.writes)] {
            own.extend(theirs.iter().filter(|root| matches!(root, Root::Global(_))));
            own.extend(pointers(body, call).iter().filter(|it| theirs.contains(&it.0)).map(|&(_, root, _)| root));
        }
    }
    let parameters = global(db, item).signature().map_or(0, |signature| signature.parameters.len() as u32);
    for roots in [&mut own.reads, &mut own.writes] {
        roots.retain(|root| !matches!(root, Root::Local(index) if *index >= parameters));
    }
    own
}

pub fn problems(db: &dyn Db, item: Item<'_>, body: &Body) -> Vec<Problem> {
    let problem = |&(call, callee): &(ExprId, ItemKey)| {
        let pointers = Some(pointers(body, call)).filter(|pointers| !pointers.is_empty())?;
        let Effects { reads, writes } = effects_of(db, item, callee)?;
        pointers.iter().enumerate().find_map(|(index, (parameter, root, argument))| {
            let is_written = writes.contains(parameter);
            let is_rival = |other: &(Root, Root, &Typed)| other.1 == *root && (is_written || writes.contains(&other.0));
            let message = match root {
                _ if pointers[..index].iter().any(is_rival) => {
                    "an earlier argument points into the same variable".to_owned()
                }
                Root::Global(variable)
                    if (is_written && reads.contains(root))
                        || (writes.contains(root) && (is_written || reads.contains(parameter))) =>
                {
                    format!("`{}` also uses `{}` by name", callee.name, variable.name)
                }
                _ => return None,
            };
            Some(Problem::new(ALIASED_POINTER, argument.at, format!("{message}, and `{}` writes to it", callee.name)))
        })
    };
    body.checked.calls.iter().filter_map(problem).collect()
}
