//! What a name or a path means at the top level of a module.

use rustc_hash::FxHashMap;
use syntax::{ItemKey, Symbol};
use workspace::Db;
use workspace::wesl::{Namespace, expanded, first_segment, joined, route};

use super::module::Module;
use super::queries::{Item, items, named};

/// How often a name may be published again. It also ends a cycle.
const MOST_REEXPORTS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imported {
    /// Empty if the import does not parse.
    pub path: Symbol,
    pub is_active: bool,
    is_published: bool,
}

/// The names that a module has besides its own items. It holds no positions.
#[derive(Default, PartialEq, Eq)]
pub struct OtherNames {
    pub imports: FxHashMap<Symbol, Imported>,
    /// What any branch declares, if some are switched off.
    inactive: FxHashMap<Symbol, ItemKey>,
}

#[salsa::tracked]
pub fn other_names<'db>(db: &'db dyn Db, module: Module<'db>) -> OtherNames {
    let (mut names, id) = (OtherNames::default(), module.id(db));
    let selected = module.other(db, syntax::wgsl::ModuleId::new(id.file(), false));
    let mut imports: Vec<_> =
        module.markup(db).imports.iter().map(|it| (selected.is_left_out(db, it.name.range.start), it)).collect();
    imports.sort_by_key(|&(is_off, import)| (is_off, import.path.is_empty()));
    for (is_off, import) in imports {
        let (path, is_active) = (joined(&import.path), !is_off || id.has_all_branches());
        names.imports.entry(import.name.name).or_insert(Imported {
            path,
            is_active,
            is_published: import.is_published,
        });
    }
    if !id.has_all_branches() && !module.left_out(db).is_empty() {
        let keys = items(db, module.with_all_branches(db)).iter().map(|item| item.key(db));
        names.inactive = keys.filter(|key| key.is_first_declaration()).map(|key| (key.name, key)).collect();
    }
    names
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found<'db> {
    Item(Item<'db>),
    /// Only a branch that is switched off declares it. The key is of the module with all branches.
    Inactive(ItemKey),
    /// One that the host supplies.
    Constant(Symbol),
    Module,
    /// With the absolute path.
    Nothing(Symbol),
}

/// `path` is absolute, as in an import.
pub fn follow<'db>(db: &'db dyn Db, module: Module<'db>, path: Symbol) -> Found<'db> {
    follow_within(db, module, path, MOST_REEXPORTS)
}

fn follow_within<'db>(db: &'db dyn Db, module: Module<'db>, path: Symbol, reexports: u32) -> Found<'db> {
    let (steps, count) = (&route(db, module.file(db), path).steps, path.as_str().split("::").count());
    let declared = || {
        let (parent, name) = (steps.get(count.checked_sub(2)?)?, Symbol::new(path.as_str().rsplit("::").next()?));
        if parent.namespace == Namespace::Constants && name != Symbol::empty() {
            return Some(Found::Constant(name));
        }
        let owner = module.imported(db, parent.file?);
        let published = || {
            let import = other_names(db, owner).imports.get(&name).filter(|import| import.is_published)?;
            Some(match follow_within(db, owner, import.path, reexports.checked_sub(1)?) {
                Found::Item(item) if !import.is_active => Found::Inactive(item.key(db)),
                Found::Module | Found::Nothing(_) => return None,
                found => found,
            })
        };
        let inactive = || other_names(db, owner).inactive.get(&name).copied().map(Found::Inactive);
        named(db, owner, name).map(Found::Item).or_else(published).or_else(inactive)
    };
    declared().unwrap_or(if steps.len() == count { Found::Module } else { Found::Nothing(path) })
}

/// The absolute form of a path in code.
pub fn absolute<'db>(db: &'db dyn Db, module: Module<'db>, path: Symbol) -> (Symbol, Option<Imported>) {
    let import = other_names(db, module).imports.get(&Symbol::new(first_segment(path.as_str()))).copied();
    (import.map_or(path, |import| expanded(path, import.path)), import)
}

/// The name in naga_oil's `#NAME` or `#{NAME}u`, and what follows it.
pub fn placeholder(word: &str) -> Option<(&str, &str)> {
    let rest = word.strip_prefix('#')?;
    Some(rest.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or((rest, "")))
}

/// What a word means that names none of the module's own items, and the import by way of which it does.
pub fn beyond<'db>(db: &'db dyn Db, module: Module<'db>, word: Symbol) -> Option<(Found<'db>, Option<Imported>)> {
    if let Some((name, _)) = placeholder(word.as_str()) {
        return Some((Found::Constant(Symbol::new(name)), None));
    }
    if word.as_str().contains("::") {
        let (path, import) = absolute(db, module, word);
        return Some((follow(db, module, path), import));
    }
    let names = other_names(db, module);
    let imported = names.imports.get(&word).map(|&import| (follow(db, module, import.path), Some(import)));
    match (imported, names.inactive.get(&word)) {
        (None | Some((Found::Module, _)), Some(&key)) => Some((Found::Inactive(key), None)),
        (imported, _) => imported,
    }
}
