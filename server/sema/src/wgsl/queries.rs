//! The checker's results, cached item by item.
//!
//! An edit inside a function changes that item's `definition` alone. An edit to a head also changes
//! the environments that mention its name. No other item is checked again.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use syntax::wgsl::parser::{parse_body, parse_head};
use syntax::wgsl::tree::{Block, Declaration, ExprKind, Tree};
use syntax::wgsl::{Outline, Token, TokenKind};
use syntax::{ItemKey, Symbol};
use workspace::{Db, File};

use super::check::{Context, Environment, check_body, check_head};
use super::checked::{Checked, Global, GlobalKind};
use super::cycles::{Cut, cuts};
use super::directives::directives;
use super::types::Ty;

/// One declaration or directive. Nothing in it says where it stands.
#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub file: File,
    #[returns(copy)]
    pub key: ItemKey,
    /// All but a function's body, and whether there is one.
    #[tracked]
    pub head: (Arc<Vec<Token>>, bool),
    /// For a function with a body, all its tokens.
    #[tracked]
    pub definition: Option<Arc<Vec<Token>>>,
}

/// A query cannot see its previous result. This one reads nothing, so it lasts, and can keep it.
#[salsa::tracked(no_eq)]
fn latest_outline(_db: &dyn Db, _file: File) -> Mutex<Arc<Outline>> {
    Mutex::default()
}

/// It changes with every keystroke. A query that should outlive one reads [`items`] instead.
#[salsa::tracked(no_eq)]
pub fn outline(db: &dyn Db, file: File) -> Arc<Outline> {
    let text = file.source(db).text();
    let mut latest = latest_outline(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    *latest = Arc::new(Outline::new(text, &latest));
    latest.clone()
}

/// In the order of the outline's.
#[salsa::tracked(returns(deref))]
pub fn items<'db>(db: &'db dyn Db, file: File) -> Vec<Item<'db>> {
    let placed = outline(db, file).items.iter().map(|item| (item.key, &item.lexed, item.lexed.has_body()));
    placed
        .map(|(key, lexed, has_body)| {
            Item::new(db, file, key, (lexed.head.clone(), has_body), has_body.then(|| lexed.tokens.clone()))
        })
        .collect()
}

/// For each name, the index of the first item that declares it.
#[salsa::tracked]
pub fn scope(db: &dyn Db, file: File) -> FxHashMap<Symbol, usize> {
    let keys = items(db, file).iter().map(|item| item.key(db)).enumerate();
    keys.filter(|(_, key)| key.ordinal == 0 && key.name != Symbol::empty())
        .map(|(index, key)| (key.name, index))
        .collect()
}

pub fn named<'db>(db: &'db dyn Db, file: File, name: Symbol) -> Option<Item<'db>> {
    Some(items(db, file)[*scope(db, file).get(&name)?])
}

#[salsa::tracked]
pub fn head_tree<'db>(db: &'db dyn Db, item: Item<'db>) -> (Tree, Declaration) {
    let (tokens, has_body) = item.head(db);
    parse_head(tokens, *has_body)
}

/// The names that a head uses, which is where types and constants can form a cycle.
#[salsa::tracked(returns(deref))]
fn head_names<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Symbol> {
    let paths = head_tree(db, item).0.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Path(path) | ExprKind::Call(path, _) => Some(path.name.text),
        _ => None,
    });
    paths.collect()
}

/// The declarations that no head may look into.
#[salsa::tracked]
pub fn head_cuts(db: &dyn Db, file: File) -> FxHashMap<ItemKey, Cut> {
    let (items, scope) = (items(db, file), scope(db, file));
    let edges = |&item: &Item<'_>| head_names(db, item).iter().filter_map(|name| scope.get(name).copied()).collect();
    cuts(&items.iter().map(|item| item.key(db)).collect::<Vec<_>>(), &items.iter().map(edges).collect::<Vec<_>>())
}

fn environment(
    db: &dyn Db,
    file: File,
    names: impl Iterator<Item = Symbol>,
    is_cut: impl Fn(ItemKey) -> bool,
) -> Environment {
    let (items, scope) = (items(db, file), scope(db, file));
    let mut environment = Environment::default();
    for (name, item) in names.filter_map(|name| Some((name, items[*scope.get(&name)?]))) {
        environment.entry(name).or_insert_with(|| match is_cut(item.key(db)) {
            true => Arc::new(Global { item: item.key(db), name_token: 0, kind: GlobalKind::Unknown, ty: Ty::Error }),
            false => checked_head(db, item).0.clone(),
        });
    }
    environment
}

#[salsa::tracked]
fn head_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    let cuts = head_cuts(db, item.file(db));
    environment(db, item.file(db), head_names(db, item).iter().copied(), |key| cuts.contains_key(&key))
}

#[salsa::tracked]
fn body_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    let words = item.definition(db).iter().flat_map(|tokens| tokens.iter()).filter(|it| it.kind == TokenKind::Word);
    environment(db, item.file(db), words.map(|word| word.text), |_| false)
}

fn with_context<R>(
    db: &dyn Db,
    item: Item<'_>,
    tree: &Tree,
    environment: &Environment,
    check: impl FnOnce(Context<'_>) -> R,
) -> R {
    let file = item.file(db);
    let global_names = &|| scope(db, file).keys().copied().collect();
    check(Context { item: item.key(db), tree, extensions: directives(db, file).extensions, environment, global_names })
}

#[salsa::tracked]
fn checked_head<'db>(db: &'db dyn Db, item: Item<'db>) -> (Arc<Global>, Checked) {
    let (tree, declaration) = head_tree(db, item);
    with_context(db, item, tree, head_environment(db, item), |context| check_head(context, declaration))
}

pub fn global<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db Global {
    &checked_head(db, item).0
}

pub fn head<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db Checked {
    &checked_head(db, item).1
}

#[derive(PartialEq)]
pub struct Body {
    pub tree: Tree,
    pub block: Block,
    pub checked: Checked,
}

/// `None` for an item that is no function.
#[salsa::tracked(no_eq, returns(as_ref))]
pub fn body<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Body> {
    let (tree, block) = parse_body(item.definition(db).as_ref()?, item.head(db).0.len() as u32);
    let function = global(db, item);
    let checked = with_context(db, item, &tree, body_environment(db, item), |it| check_body(it, function, &block));
    Some(Body { tree, block, checked })
}

/// The checked head of an item, and then its body if it has one.
pub fn parts<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Checked> {
    std::iter::once(head(db, item)).chain(body(db, item).map(|body| &body.checked))
}
