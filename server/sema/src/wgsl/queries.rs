//! The checker's results, cached item by item.
//!
//! An edit inside a function changes that item's `definition` alone. An edit to a head also changes
//! the environments that mention its name. No other item is checked again.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::wgsl::parser::{parse_body, parse_head};
use syntax::wgsl::tree::{Block, Declaration, ExprKind, Tree};
use syntax::wgsl::{PlacedItem, Token, TokenKind};
use syntax::{ItemKey, Symbol, TextRange, TokenRange};
use workspace::Db;

use super::check::{Context, Environment, Omitted, check_body, check_head};
use super::checked::{Checked, Global};
use super::cycles::{Cut, cuts};
use super::directives::directives;
use super::environment::environment;
use super::lookup::{Found, beyond, other_names};
use super::module::{Module, is_plain};

/// One declaration or directive. Nothing in it says where it stands.
#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub module: Module<'db>,
    #[returns(copy)]
    pub key: ItemKey,
    /// All but a function's body, and whether there is one.
    #[tracked]
    pub head: (Arc<Vec<Token>>, bool),
    /// For a function with a body, all its tokens.
    #[tracked]
    pub definition: Option<Arc<Vec<Token>>>,
    #[tracked]
    pub omitted: Omitted,
}

impl<'db> Item<'db> {
    /// Its first token.
    pub fn keyword(self, db: &'db dyn Db) -> Option<TokenKind> {
        self.head(db).0.first().map(|token| token.kind)
    }

    pub fn is_directive(self, db: &'db dyn Db) -> bool {
        self.keyword(db).is_some_and(starts_directive)
    }
}

pub fn starts_directive(keyword: TokenKind) -> bool {
    matches!(keyword, TokenKind::Enable | TokenKind::Requires | TokenKind::Diagnostic)
}

/// `source` is the text before anything was left out.
fn omitted(db: &dyn Db, module: Module<'_>, source: &str, item: &PlacedItem) -> Omitted {
    let [head, whole] =
        [&item.lexed.head, &item.lexed.tokens].map(|it| item.range(TokenRange::new(0, it.len() as u32)));
    let all = module.left_out(db);
    let [first, end] = [whole.start, whole.end].map(|offset| all.partition_point(|range| range.start < offset));
    let declared = all[first..end].iter().flat_map(|&range| module.markup(db).declared_in(range));
    let in_head = declared.clone().filter(|name| name.start < head.end).count();
    let name = |range: &TextRange| Symbol::new(&source[range.start as usize..range.end as usize]);
    Omitted { is_any: first < end, names: declared.map(name).collect(), in_head }
}

/// In the order of the outline's.
#[salsa::tracked(returns(deref))]
pub fn items<'db>(db: &'db dyn Db, module: Module<'db>) -> Vec<Item<'db>> {
    let source = (!module.left_out(db).is_empty()).then(|| workspace::wesl::text(db, module.file(db)));
    let item = |placed: &PlacedItem| {
        let (lexed, has_body) = (&placed.lexed, placed.lexed.has_body());
        let omitted = source.as_ref().map(|source| omitted(db, module, source, placed)).unwrap_or_default();
        let definition = has_body.then(|| lexed.tokens.clone());
        Item::new(db, module, placed.key, (lexed.head.clone(), has_body), definition, omitted)
    };
    module.outline(db).items.iter().map(item).collect()
}

/// In the order of the items. Whoever reads them all from here is trusted after an edit to a body, without salsa
/// visiting each item.
#[salsa::tracked(returns(deref))]
pub fn heads<'db>(db: &'db dyn Db, module: Module<'db>) -> Vec<(ItemKey, Arc<Vec<Token>>, bool)> {
    module.outline(db).items.iter().map(|it| (it.key, it.lexed.head.clone(), it.lexed.has_body())).collect()
}

/// For each name, the index of the first item that declares it.
#[salsa::tracked]
pub fn scope<'db>(db: &'db dyn Db, module: Module<'db>) -> FxHashMap<Symbol, usize> {
    let keys = items(db, module).iter().map(|item| item.key(db)).enumerate();
    keys.filter(|(_, key)| key.is_first_declaration()).map(|(index, key)| (key.name, index)).collect()
}

pub fn named<'db>(db: &'db dyn Db, module: Module<'db>, name: Symbol) -> Option<Item<'db>> {
    Some(items(db, module)[*scope(db, module).get(&name)?])
}

#[salsa::tracked]
pub fn head_tree<'db>(db: &'db dyn Db, item: Item<'db>) -> (Tree, Declaration) {
    let (tokens, has_body) = item.head(db);
    parse_head(tokens, *has_body)
}

/// The names that a head uses, which is where types and constants can form a cycle.
fn names_in(head: &Tree) -> impl Iterator<Item = Symbol> {
    head.exprs.iter().filter_map(|expr| match &expr.kind {
        ExprKind::Path(path) | ExprKind::Call(path, _) => Some(path.name.text),
        _ => None,
    })
}

#[salsa::tracked]
fn names_in_heads<'db>(db: &'db dyn Db, module: Module<'db>) -> FxHashMap<ItemKey, Vec<Symbol>> {
    let all = heads(db, module).iter();
    all.map(|(key, tokens, has_body)| (*key, names_in(&parse_head(tokens, *has_body).0).collect())).collect()
}

/// The declarations that no head may look into, of those that this module's heads lead to.
#[salsa::tracked]
pub fn head_cuts<'db>(db: &'db dyn Db, module: Module<'db>) -> FxHashMap<ItemKey, Cut> {
    let edges = |item: Item<'db>| {
        let module = item.module(db);
        let (items, scope, is_plain) = (items(db, module), scope(db, module), is_plain(db, module.file(db)));
        let imported = |name| match beyond(db, module, name)? {
            (Found::Item(item), import) if import.is_none_or(|import| import.is_active) => Some(item),
            _ => None,
        };
        let target = |&name| scope.get(&name).map(|&it| items[it]).or_else(|| (!is_plain).then(|| imported(name))?);
        names_in_heads(db, module).get(&item.key(db)).into_iter().flatten().filter_map(target).collect()
    };
    cuts(db, items(db, module), edges)
}

#[salsa::tracked]
fn head_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    let cuts = head_cuts(db, item.module(db));
    environment(db, item.module(db), names_in(&head_tree(db, item).0), |key| cuts.contains_key(&key))
}

#[salsa::tracked]
fn body_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    let words = item.definition(db).iter().flat_map(|tokens| tokens.iter()).filter(|it| it.kind == TokenKind::Word);
    environment(db, item.module(db), words.map(|word| word.text), |_| false)
}

fn with_context<R>(
    db: &dyn Db,
    item: Item<'_>,
    tree: &Tree,
    environment: &Environment,
    check: impl FnOnce(Context<'_>) -> R,
) -> R {
    let (module, omitted) = (item.module(db), item.omitted(db));
    let global_names = &|| {
        let own = Some(scope(db, module)).filter(|own| own.len() <= crate::suggestion::MOST_NAMES);
        own.into_iter().flat_map(|own| own.keys()).chain(other_names(db, module).imports.keys()).copied().collect()
    };
    let extensions = directives(db, module).extensions;
    check(Context { item: item.key(db), tree, extensions, environment, omitted, global_names })
}

#[salsa::tracked]
fn checked_head<'db>(db: &'db dyn Db, item: Item<'db>) -> (Arc<Global>, Checked) {
    let (tree, declaration) = head_tree(db, item);
    with_context(db, item, tree, head_environment(db, item), |context| check_head(context, declaration))
}

pub fn global<'db>(db: &'db dyn Db, item: Item<'db>) -> &'db Global {
    &checked_head(db, item).0
}

pub fn shared_global(db: &dyn Db, item: Item<'_>) -> Arc<Global> {
    checked_head(db, item).0.clone()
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
