//! Gives each linked declaration a name that means it everywhere. It keeps its own wherever it can.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::wgsl::{ModuleId, TokenKind};
use syntax::{ItemKey, Problem, Symbol};
use workspace::{Db, Diagnostic};

use crate::codes;
use crate::wgsl::checked::{GlobalKind, Target};
use crate::wgsl::module::Module;
use crate::wgsl::queries::{Item, global, parts};
use crate::wgsl::report::place;

#[derive(Default)]
struct Usage {
    words: FxHashSet<Symbol>,
    /// The modules in which a word means something predeclared. A declaration elsewhere would hide that.
    predeclared: FxHashMap<Symbol, FxHashSet<ModuleId>>,
    /// Those that are named by a path or an alias where a local has their own name.
    hidden: FxHashSet<ItemKey>,
}

impl Usage {
    fn add(&mut self, db: &dyn Db, item: Item<'_>) {
        let tokens = item.definition(db).as_ref().unwrap_or(&item.head(db).0);
        let locals: FxHashSet<Symbol> = parts(db, item).flat_map(|part| &part.locals).map(|local| local.name).collect();
        for (word, index) in tokens.iter().zip(0..).filter(|(token, _)| token.kind == TokenKind::Word) {
            self.words.insert(word.text);
            let is_attribute = index > 0 && tokens[index as usize - 1].kind == TokenKind::At;
            match parts(db, item).find_map(|part| part.target(index)) {
                Some(Target::Global(key)) if key.name != word.text && locals.contains(&key.name) => {
                    self.hidden.insert(key);
                }
                Some(Target::Value(value)) if value.constant.is_none() => {}
                None | Some(Target::Function(..) | Target::Type(..) | Target::Value(_)) if !is_attribute => {
                    self.predeclared.entry(word.text).or_default().insert(item.key(db).module);
                }
                _ => {}
            }
        }
    }

    fn allows(&self, key: ItemKey) -> bool {
        let modules = self.predeclared.get(&key.name).into_iter().flatten();
        !self.hidden.contains(&key) && modules.copied().all(|module| module == key.module)
    }
}

/// The new names. The note is about one that the host looks up, and that has to change all the same.
pub(super) fn choose<'db>(
    db: &'db dyn Db,
    root: Module<'db>,
    items: &[Item<'db>],
) -> (FxHashMap<ItemKey, Symbol>, Option<Diagnostic>) {
    let (mut usage, mut names, mut obstacle) = (Usage::default(), FxHashMap::default(), None);
    items.iter().for_each(|&item| usage.add(db, item));
    let is_public = |item: Item<'db>| {
        let declared = global(db, item);
        declared.stage().is_some() || matches!(declared.kind, GlobalKind::Override { .. })
    };
    let mut declarations: Vec<Item<'db>> =
        items.iter().copied().filter(|it| it.key(db).is_first_declaration()).collect();
    declarations.sort_by_key(|&item| !is_public(item));
    let mut taken = FxHashSet::default();
    for item in declarations {
        let key = item.key(db);
        if usage.allows(key) && taken.insert(key.name) {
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
        let free = candidates.map(|name| Symbol::new(&name)).find(|&name| usage.words.insert(name));
        names.extend(free.map(|name| (key, name)));
    }
    (names, obstacle)
}
