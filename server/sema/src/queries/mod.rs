//! The checker's results, cached item by item.
//!
//! An edit inside a function changes that item's `definition` alone. An edit to a head also changes
//! the environments that mention a name that it declares. No other item is checked again.

mod environment;
mod limits;
mod names;
mod summaries;
mod surplus;
mod trees;

use std::sync::Arc;

use environment::{body_environment, head_environment};
pub(crate) use limits::{declarers, excesses};
use names::file_scope;
use summaries::usage;
pub(crate) use summaries::{Routine, Usage, usages};
pub(crate) use surplus::surplus_of_body;
use syntax::parser::parse_body;
use syntax::tree::Tree;
use syntax::{ItemKey, Symbol};
use trees::{Reader, head_tree};
use workspace::{Db, File, Item, items};

use crate::check::{Context, Program, check_body, check_head};
use crate::definitions::Definition;
use crate::each_item::{OfEach, of_each_head};
use crate::hir::{Body, Declared, Function, Purpose};
use crate::scope::Scope;
use crate::{Features, features, suggestion};

/// The program as one item sees it.
struct View<'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    is_body: bool,
}

impl<'db> View<'db> {
    fn find(&self, key: ItemKey) -> Option<Item<'db>> {
        let file = self.item.root(self.db);
        if key == self.item.key(self.db) {
            Some(self.item)
        } else {
            Some(items(self.db, file)[*file_scope(self.db, file).indices.get(&key)?])
        }
    }
}

impl<'a, 'db: 'a> Program<'a> for View<'db> {
    fn declares(&self, name: Symbol) -> bool {
        !declarers(self.db, self.item.root(self.db), name).is_empty()
    }

    fn names(&self) -> Vec<Symbol> {
        let declarers = &file_scope(self.db, self.item.root(self.db)).declarers;
        if declarers.len() > suggestion::MOST_NAMES { Vec::new() } else { declarers.keys().copied().collect() }
    }

    fn definitions(&self, name: Symbol, looks_ahead: bool) -> Vec<&'a Definition> {
        let (db, file) = (self.db, self.item.root(self.db));
        let (items, scope) = (items(db, file), file_scope(db, file));
        let own = scope.indices.get(&self.item.key(db)).copied().unwrap_or(0);
        let is_visible = |&&index: &&usize| index < own || (self.is_body && (index == own || looks_ahead));
        declarers(db, file, name)
            .iter()
            .filter(is_visible)
            .flat_map(|&index| &declared(db, items[index]).definitions)
            .filter(|definition| definition.name == name)
            .collect()
    }

    fn tree(&self, item: ItemKey) -> Option<&'a Tree> {
        Some(&head_tree(self.db, self.find(item)?).0)
    }

    fn packs_rows(&self, item: ItemKey) -> bool {
        self.find(item).is_some_and(|item| item.surroundings(self.db).packs_rows)
    }

    fn allowed_surplus(&self, needed: usize) -> usize {
        surplus::allowed(self.db, self.item, self.is_body, needed)
    }
}

#[salsa::tracked]
fn item_features<'db>(db: &'db dyn Db, item: Item<'db>) -> Features {
    let indices = &file_scope(db, item.root(db)).indices;
    let own = indices.get(&item.key(db));
    features(db, item.root(db)).switched(|key| indices.get(&key) < own)
}

fn with_context<R>(
    db: &dyn Db,
    item: Item<'_>,
    is_body: bool,
    tree: &Tree,
    check: impl for<'a> FnOnce(Context<'a>, &'a Tree) -> R,
) -> R {
    let environment = if is_body { body_environment(db, item) } else { head_environment(db, item) };
    let (features, namespace) = (features(db, item.root(db)), Scope::namespace(item.surroundings(db).namespace));
    let features = if features.switches.is_empty() { features } else { item_features(db, item) };
    let length = if is_body { item.definition(db).map_or(0, |tokens| tokens.len()) } else { item.head(db).len() };
    let program = &View { db, item, is_body };
    check(Context { item: item.key(db), features, environment, program, namespace, length }, tree)
}

#[salsa::tracked]
fn checked_head<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<(Declared, Body)> {
    let (tree, declarations) = head_tree(db, item);
    Arc::new(with_context(db, item, false, tree, |context, tree| check_head(context, tree, declarations)))
}

/// [`declared`] and [`head`] for each item.
#[salsa::tracked]
pub(crate) fn heads(db: &dyn Db, file: File) -> OfEach<Arc<(Declared, Body)>> {
    of_each_head(db, file, checked_head)
}

/// [`declared`] for each item.
pub fn declarations(db: &dyn Db, file: File) -> impl Iterator<Item = &Declared> {
    heads(db, file).iter().map(|head| &head.0)
}

/// It may check earlier items first. Asking for a program's items in order keeps that shallow.
pub fn declared<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db Declared {
    &checked_head(db, item).0
}

/// The initialisers, references and problems of an item's head.
pub fn head<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db Body {
    &checked_head(db, item).1
}

/// A function's checked statements; `None` for any other item.
#[salsa::tracked(returns(as_ref))]
pub fn body<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Body> {
    let (tokens, signature) = (item.definition(db)?, declared(db, item).function.as_ref()?);
    let (tree, statements) = parse_body(tokens, item.head(db).len() as u32 - 1, &Reader::new(db, item.root(db)));
    Some(with_context(db, item, true, &tree, |context, tree| check_body(context, tree, &statements, signature)))
}

/// For a second thread, while the first asks for diagnostics.
pub fn check_from_the_end(db: &dyn Db, file: File) {
    // The first is busy with the heads, and will need it next.
    features(db, file).dialect().library();
    heads(db, file);
    items(db, file).iter().rev().for_each(|&item| _ = usage(db, item));
}

/// The checked head of an item, and then its body if it has one.
pub fn own_bodies<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Body> {
    std::iter::once(head(db, item)).chain(body(db, item))
}

/// The methods that an item defines and the instances of templates that it needs.
pub fn functions<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Function> {
    own_bodies(db, item).flat_map(|body| &body.functions).filter(|function| function.purpose != Purpose::Pattern)
}

/// All the checked code whose text is the item's: its head, its body, its methods and the template that it is.
pub fn bodies<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Body> {
    let key = item.key(db);
    let is_written_here =
        move |function: &&Function| function.purpose != Purpose::Instance && function.signature.at.item == key;
    let inner = own_bodies(db, item).flat_map(|body| &body.functions).filter(is_written_here);
    own_bodies(db, item).chain(inner.map(|function| &function.body))
}

/// All the code that the item gives the program: its own, and that of [`functions`].
pub fn code<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Body> {
    own_bodies(db, item).chain(functions(db, item).map(|function| &function.body))
}

/// Whether a reference is the declaration's own name.
pub fn is_declaration(item: ItemKey, token: u32, declared_at: syntax::Anchor) -> bool {
    declared_at.item == item && declared_at.tokens.start == token
}
