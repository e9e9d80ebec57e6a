//! Which declarations use which. It holds no positions, so most edits leave it as it was.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::ItemKey;
use workspace::{Db, File};

use super::checked::{Stages, Target};
use super::cycles::{Cut, cuts};
use super::queries::{Item, body, global, items, named, parts, scope};
use super::types::Ty;
use crate::model::Access;

#[derive(PartialEq, Eq)]
pub struct Uses {
    pub globals: Vec<ItemKey>,
    pub calls: Vec<ItemKey>,
    pub members: FxHashSet<(Ty, u32)>,
    /// The structs and arrays that it loads or stores whole.
    pub copied: Vec<Ty>,
    /// The stages that may do all that it does itself.
    pub stages: Stages,
    /// The parameters that its body names.
    pub parameters: FxHashSet<u32>,
}

fn distinct(keys: impl Iterator<Item = ItemKey>) -> Vec<ItemKey> {
    let mut seen = FxHashSet::default();
    keys.filter(|key| seen.insert(*key)).collect()
}

#[salsa::tracked]
pub fn uses<'db>(db: &'db dyn Db, item: Item<'db>) -> Uses {
    let references = || parts(db, item).flat_map(|part| &part.references);
    let targets = || references().filter(|it| it.usage != Access::Declare).map(|reference| reference.target);
    let count = global(db, item).signature().map_or(0, |signature| signature.parameters.len() as u32);
    let body = body(db, item).map(|body| &body.checked).into_iter();
    Uses {
        globals: distinct(targets().filter_map(|it| if let Target::Global(key) = it { Some(key) } else { None })),
        calls: distinct(body.clone().flat_map(|body| &body.calls).map(|&(_, callee)| callee)),
        members: targets()
            .filter_map(|it| if let Target::Member(ty, index) = it { Some((ty, index)) } else { None })
            .collect(),
        copied: body.clone().flat_map(|body| body.copied.clone()).collect(),
        stages: body.flat_map(|body| &body.restrictions).fold(Stages::ALL, |stages, it| stages.and(it.stages)),
        parameters: targets()
            .filter_map(|it| if let Target::Local(index) = it { Some(index) } else { None })
            .filter(|&it| it < count)
            .collect(),
    }
}

/// The functions that no analysis may follow a call into.
#[salsa::tracked]
pub fn call_cuts(db: &dyn Db, file: File) -> FxHashMap<ItemKey, Cut> {
    let (items, scope) = (items(db, file), scope(db, file));
    let edges =
        |&item: &Item<'_>| uses(db, item).calls.iter().filter_map(|key| scope.get(&key.name).copied()).collect();
    cuts(&items.iter().map(|item| item.key(db)).collect::<Vec<_>>(), &items.iter().map(edges).collect::<Vec<_>>())
}

/// The functions that an item calls, less those that are cut.
#[salsa::tracked(returns(deref))]
pub fn callees<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Item<'db>> {
    let (file, cuts) = (item.file(db), call_cuts(db, item.file(db)));
    let followed = uses(db, item).calls.iter().filter(|key| !cuts.contains_key(key));
    followed.filter_map(|key| named(db, file, key.name)).collect()
}

/// The roots and all that they use, directly or not, in the order of the source.
pub fn reached<'db>(db: &'db dyn Db, file: File, roots: impl IntoIterator<Item = Item<'db>>) -> Vec<Item<'db>> {
    let (items, scope) = (items(db, file), scope(db, file));
    let mut pending: Vec<usize> = roots.into_iter().filter_map(|root| scope.get(&root.key(db).name).copied()).collect();
    let mut seen = FxHashSet::default();
    while let Some(index) = pending.pop() {
        if seen.insert(index) {
            pending.extend(uses(db, items[index]).globals.iter().filter_map(|key| scope.get(&key.name)));
        }
    }
    let mut indices = Vec::from_iter(seen);
    indices.sort_unstable();
    indices.into_iter().map(|index| items[index]).collect()
}

pub fn entry_points<'db>(db: &'db dyn Db, file: File) -> impl Iterator<Item = Item<'db>> {
    items(db, file).iter().copied().filter(move |&item| item.key(db).ordinal == 0 && global(db, item).stage().is_some())
}
