//! Gives each linked declaration a name that means it everywhere. It keeps its own wherever it can.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::wgsl::{ModuleId, Token, TokenKind};
use syntax::{ItemKey, Problem, Symbol};
use workspace::{Db, Diagnostic};

use crate::codes;
use crate::wgsl::checked::{GlobalKind, Target};
use crate::wgsl::module::Module;
use crate::wgsl::queries::{Item, global, parts};
use crate::wgsl::report::place;

/// What an item's words say about the names that declarations can keep.
#[derive(Default, PartialEq, Eq)]
struct Wording {
    /// Those that mean something predeclared. A declaration from another module would hide that.
    predeclared: FxHashSet<Symbol>,
    /// What it names by a path or an alias, and has a local of the same name as.
    hidden: Vec<ItemKey>,
}

fn tokens<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db [Token] {
    item.definition(db).as_ref().unwrap_or(&item.head(db).0)
}

#[salsa::tracked]
fn wording<'db>(db: &'db dyn Db, item: Item<'db>) -> Wording {
    let (tokens, parts, mut wording) = (tokens(db, item), Vec::from_iter(parts(db, item)), Wording::default());
    let locals: FxHashSet<Symbol> = parts.iter().flat_map(|part| &part.locals).map(|local| local.name).collect();
    for (word, index) in tokens.iter().zip(0..).filter(|(token, _)| token.kind == TokenKind::Word) {
        let is_attribute = index > 0 && tokens[index as usize - 1].kind == TokenKind::At;
        match parts.iter().find_map(|part| part.target(index)) {
            Some(Target::Global(key)) if key.name != word.text && locals.contains(&key.name) => {
                wording.hidden.push(key)
            }
            Some(Target::Value(value)) if value.constant.is_none() => {}
            None | Some(Target::Function(..) | Target::Type(..) | Target::Value(_)) if !is_attribute => {
                wording.predeclared.insert(word.text);
            }
            _ => {}
        }
    }
    wording
}

/// The declarations whose names would mean something else somewhere in the linked text.
fn misread<'db>(db: &'db dyn Db, items: &[Item<'db>]) -> impl Fn(ItemKey) -> bool {
    let (mut predeclared, mut hidden) =
        (FxHashMap::<Symbol, FxHashSet<ModuleId>>::default(), FxHashSet::<ItemKey>::default());
    for &item in items {
        let (wording, module) = (wording(db, item), item.key(db).module);
        hidden.extend(&wording.hidden);
        wording.predeclared.iter().for_each(|&word| _ = predeclared.entry(word).or_default().insert(module));
    }
    move |key| hidden.contains(&key) || predeclared.get(&key.name).into_iter().flatten().any(|&it| it != key.module)
}

/// The new names. The note is about one that the host looks up, and that has to change all the same.
pub(super) fn choose<'db>(
    db: &'db dyn Db,
    root: Module<'db>,
    items: &[Item<'db>],
) -> (FxHashMap<ItemKey, Symbol>, Option<Diagnostic>) {
    let (is_misread, mut names, mut obstacle) = (misread(db, items), FxHashMap::default(), None);
    let mut words: LazyCell<FxHashSet<Symbol>, _> =
        LazyCell::new(|| items.iter().flat_map(|&item| tokens(db, item)).map(|token| token.text).collect());
    let is_public = |item: Item<'db>| {
        let declared = global(db, item);
        declared.stage().is_some() || matches!(declared.kind, GlobalKind::Override { .. })
    };
    let mut declarations: Vec<Item<'db>> =
        items.iter().copied().filter(|it| it.key(db).is_first_declaration()).collect();
    declarations.sort_by_cached_key(|&item| !is_public(item));
    let mut taken = FxHashSet::default();
    for item in declarations {
        let key = item.key(db);
        if !is_misread(key) && taken.insert(key.name) {
            continue;
        }
        if is_public(item) && obstacle.is_none() {
            let message = format!("`{}` must keep its name for the host, but another module needs that name", key.name);
            obstacle =
                place(db, root, key, &Problem::new(codes::NOT_SUPPORTED, global(db, item).anchor().tokens, message));
        }
        let stem = item.module(db).file(db).path(db).file_stem().unwrap_or_default().to_string_lossy();
        let base = format!("{}_in_{}", key.name, stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
        let candidates = std::iter::once(base.clone()).chain((2u32..).map(|number| format!("{base}_{number}")));
        let free = candidates.map(|name| Symbol::new(&name)).find(|&name| words.insert(name));
        names.extend(free.map(|name| (key, name)));
    }
    (names, obstacle)
}
