//! Which declarations use which. It holds no positions, so most edits leave it as it was.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::wgsl::TokenKind;
use syntax::{ItemKey, Symbol};
use workspace::Db;

use super::checked::{Checked, Stages, Target};
use super::cycles::{Cut, cuts};
use super::module::{Module, is_plain};
use super::queries::{Item, body, global, items, named, parts, scope};
use super::types::Ty;
use crate::model::Access;
use crate::reach;

#[derive(PartialEq, Eq)]
pub struct Uses {
    pub globals: Vec<ItemKey>,
    pub calls: Vec<ItemKey>,
    pub members: FxHashSet<(Ty, u32)>,
    /// The structs and arrays that it loads or stores whole.
    pub copied: Vec<Ty>,
    pub constant_bytes: u64,
    /// The stages that may do all that it does itself.
    pub stages: Stages,
    /// The parameters that its body names.
    pub parameters: FxHashSet<u32>,
    /// It names nothing that is unset, switched off or missing.
    pub is_complete: bool,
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
        constant_bytes: parts(db, item).map(|part| part.constant_bytes).sum(),
        stages: body.flat_map(|body| &body.restrictions).fold(Stages::ALL, |stages, it| stages.and(it.stages)),
        parameters: targets()
            .filter_map(|it| if let Target::Local(index) = it { Some(index) } else { None })
            .filter(|&it| it < count)
            .collect(),
        is_complete: parts(db, item).all(Checked::is_complete),
    }
}

/// Finds the items of a program by their keys, and those of one module quickly.
pub struct Directory<'db> {
    db: &'db dyn Db,
    module: Module<'db>,
    id: syntax::wgsl::ModuleId,
    items: &'db [Item<'db>],
    scope: &'db FxHashMap<Symbol, usize>,
}

impl<'db> Directory<'db> {
    pub fn of(db: &'db dyn Db, module: Module<'db>) -> Directory<'db> {
        Directory { db, module, id: module.id(db), items: items(db, module), scope: scope(db, module) }
    }

    pub fn all<'a>(&'a self, keys: &'a [ItemKey]) -> impl Iterator<Item = Item<'db>> {
        keys.iter().filter_map(|key| match key.module == self.id {
            true => Some(self.items[*self.scope.get(&key.name)?]),
            false => named(self.db, self.module.other(self.db, key.module), key.name),
        })
    }

    /// The module's own come first, and each module's in the order of its source, with the nameless last.
    fn sort(&self, items: &mut [Item<'db>]) {
        items.sort_by_cached_key(|item| {
            let (db, key, module) = (self.db, item.key(self.db), item.module(self.db));
            let (path, scope) = if key.module == self.id {
                (None, self.scope)
            } else {
                (Some(module.file(db).path(db)), scope(db, module))
            };
            (path, scope.get(&key.name).copied().unwrap_or(usize::MAX), key.ordinal)
        });
    }
}

/// The functions that no analysis may follow a call into, of those that this module leads to.
#[salsa::tracked]
pub fn call_cuts<'db>(db: &'db dyn Db, module: Module<'db>) -> FxHashMap<ItemKey, Cut> {
    let directory = Directory::of(db, module);
    cuts(db, items(db, module), |item| directory.all(&uses(db, item).calls).collect())
}

/// The functions that an item calls, less those that are cut.
#[salsa::tracked(returns(deref))]
pub fn callees<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Item<'db>> {
    let (directory, cuts) = (Directory::of(db, item.module(db)), call_cuts(db, item.module(db)));
    directory.all(&uses(db, item).calls).filter(|callee| !cuts.contains_key(&callee.key(db))).collect()
}

/// The roots and all that they use, directly or not, in the order of the sources.
pub fn reached<'db>(
    db: &'db dyn Db,
    module: Module<'db>,
    roots: impl IntoIterator<Item = Item<'db>>,
) -> Vec<Item<'db>> {
    let (directory, mut pending, mut seen) = (Directory::of(db, module), Vec::from_iter(roots), FxHashSet::default());
    while let Some(item) = pending.pop() {
        if seen.insert(item) {
            pending.extend(directory.all(&uses(db, item).globals));
        }
    }
    let mut reached = Vec::from_iter(seen);
    directory.sort(&mut reached);
    reached
}

/// For each root, the facts of what [`reached`] gives, in its order.
pub fn facts_reached<'db, Fact: Copy + Eq + Hash, Facts: IntoIterator<Item = Fact>>(
    db: &'db dyn Db,
    module: Module<'db>,
    roots: &[Item<'db>],
    facts_of: impl Fn(Item<'db>) -> Facts,
) -> Vec<Vec<Fact>> {
    let (directory, all) = (Directory::of(db, module), reached(db, module, roots.iter().copied()));
    let numbers: FxHashMap<Item<'db>, usize> = all.iter().copied().zip(0..).collect();
    let number = |item| numbers.get(&item).copied();
    let edges = Vec::from_iter(all.iter().map(|&it| directory.all(&uses(db, it).globals).filter_map(number).collect()));
    let starts = Vec::from_iter(roots.iter().map(|&root| Vec::from_iter(number(root))));
    reach::facts_reached(&edges, &starts, |node| facts_of(all[node]))
}

/// The root, and then each other module that has some of the items.
pub fn modules_of<'db>(db: &'db dyn Db, root: Module<'db>, items: &[Item<'db>]) -> Vec<Module<'db>> {
    let mut seen = FxHashSet::default();
    std::iter::once(root).chain(items.iter().map(|item| item.module(db))).filter(|&it| seen.insert(it)).collect()
}

/// As [`reached`], but using anything of a module brings in those of its `const_assert`s that are wanted.
pub fn with_assertions<'db>(
    db: &'db dyn Db,
    root: Module<'db>,
    mut found: Vec<Item<'db>>,
    is_wanted: impl Fn(Item<'db>) -> bool,
) -> Vec<Item<'db>> {
    let mut visited = FxHashSet::from_iter([root]);
    loop {
        found = reached(db, root, found);
        let new = modules_of(db, root, &found).into_iter().filter(|&module| visited.insert(module));
        let assertions = new.flat_map(|it| items(db, it)).filter(|it| it.keyword(db) == Some(TokenKind::ConstAssert));
        let assertions: Vec<Item<'db>> = assertions.copied().filter(|&item| is_wanted(item)).collect();
        if assertions.is_empty() {
            return found;
        }
        found.extend(assertions);
    }
}

/// What a root brings in from other modules.
#[salsa::tracked(returns(deref))]
pub fn imported_items<'db>(db: &'db dyn Db, root: Module<'db>) -> Vec<Item<'db>> {
    if is_plain(db, root.file(db)) {
        return Vec::new();
    }
    let mut found = with_assertions(db, root, items(db, root).to_vec(), |_| true);
    found.retain(|item| item.module(db) != root);
    found
}

pub fn entry_points<'db>(db: &'db dyn Db, module: Module<'db>) -> impl Iterator<Item = Item<'db>> {
    let items = items(db, module).iter().copied();
    items.filter(move |&item| item.key(db).ordinal == 0 && global(db, item).stage().is_some())
}
