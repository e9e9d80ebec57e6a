//! Chooses the items that make one WGSL program of a root and its imports, and how each must be reworded.

mod names;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::wgsl::{Outline, TokenKind};
use syntax::{TextRange, TokenRange};
use workspace::{Db, Diagnostic, File};

use super::checked::{Reference, Target};
use super::module::{Module, is_plain, root};
use super::queries::{Item, items, parts};
use super::uses::{Directory, imported_items, modules_of, uses, with_assertions};

/// One item of the linked program.
pub struct Excerpt {
    pub outline: Arc<Outline>,
    pub index: usize,
    /// In order.
    pub replacements: Vec<(TextRange, String)>,
}

#[derive(Default)]
pub struct Link {
    /// The directives come first.
    pub excerpts: Vec<Excerpt>,
    /// Why they do not make the program that was meant.
    pub obstacle: Option<Diagnostic>,
}

/// The root's items that need nothing that is unset, switched off or missing, not even indirectly.
fn complete_items<'db>(db: &'db dyn Db, root: Module<'db>) -> Vec<Item<'db>> {
    let all = || items(db, root).iter().chain(imported_items(db, root)).copied();
    let mut pending: Vec<Item<'db>> = all().filter(|&item| !uses(db, item).is_complete).collect();
    let (directory, mut users) = (Directory::of(db, root), FxHashMap::<_, Vec<_>>::default());
    for item in all().filter(|_| !pending.is_empty()) {
        directory.all(&uses(db, item).globals).for_each(|used| users.entry(used).or_default().push(item));
    }
    let mut incomplete = FxHashSet::default();
    while let Some(item) = pending.pop() {
        incomplete.insert(item);
        pending.extend(users.remove(&item).into_iter().flatten());
    }
    let own: Vec<Item<'db>> = items(db, root).iter().copied().filter(|item| !incomplete.contains(item)).collect();
    with_assertions(db, root, own, |assertion| !incomplete.contains(&assertion))
}

/// `None` for a file that is plain WGSL already. The program must have no errors.
pub fn link(db: &dyn Db, file: File) -> Option<Link> {
    if is_plain(db, file) {
        return None;
    }
    let root = root(db, file);
    let mut declarations = complete_items(db, root);
    declarations.retain(|&item| !item.is_directive(db));
    // A filter may be repeated only with the same level, and naga has no rule that it would matter to.
    let is_kept = |item: &Item<'_>| item.module(db) == root || item.keyword(db) != Some(TokenKind::Diagnostic);
    let modules = modules_of(db, root, &declarations).into_iter();
    let directives = modules.flat_map(|it| items(db, it)).copied().filter(|it| it.is_directive(db) && is_kept(it));
    let (names, obstacle) = names::choose(db, root, &declarations);

    let excerpt = |item: Item<'_>| {
        let outline = item.module(db).outline(db).clone();
        let index = outline.index_of(item.key(db))?;
        let placed = &outline.items[index];
        let replacement = |&Reference { token, target, .. }: &Reference| {
            let text = match target {
                Target::Global(key) => {
                    let name = names.get(&key).copied().unwrap_or(key.name);
                    (name != placed.lexed.tokens[token as usize].text).then(|| name.to_string())?
                }
                Target::Supplied(_, Some(value)) => format!("({value})"),
                _ => return None,
            };
            Some((placed.range(TokenRange::single(token)), text))
        };
        let mut replacements: Vec<_> = parts(db, item).flat_map(|it| &it.references).filter_map(replacement).collect();
        replacements.dedup();
        Some(Excerpt { outline, index, replacements })
    };
    Some(Link { excerpts: directives.chain(declarations.iter().copied()).filter_map(excerpt).collect(), obstacle })
}
