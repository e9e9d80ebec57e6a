//! The checker's results, cached item by item.
//!
//! An edit inside a function changes that item's `definition` alone. An edit to a head also changes
//! the environments that mention a name that it declares. No other item is checked again.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::parser::{parse_body, parse_head};
use syntax::tree::{self, BaseType, DeclarationKind, Tree};
use syntax::{ItemKey, Symbol, Token, TokenKind};
use workspace::{Db, File, Item, items};

use crate::check::{Context, check_body, check_head};
use crate::definitions::{Environment, Global};
use crate::features;
use crate::hir::{Body, Declared, PayloadUse, Target, UnsizedUse};
use crate::modes::Mode;

#[salsa::tracked]
fn head_tree<'db>(db: &'db dyn Db, item: Item<'db>) -> (Tree, Vec<tree::Declaration>) {
    parse_head(item.head(db), features(db, item.root(db)).rules())
}

/// The names that an item declares, as far as its syntax shows, and whether it is ambient.
#[salsa::tracked]
fn declared_names<'db>(db: &'db dyn Db, item: Item<'db>) -> (Vec<Symbol>, bool) {
    let declarations = &head_tree(db, item).1;
    let mut names = Vec::new();
    declarations.iter().for_each(|declaration| collect_names(declaration, &mut names));
    let rules = features(db, item.root(db)).rules();
    (names, declarations.iter().any(|declaration| rules.is_ambient(declaration)))
}

fn collect_names(declaration: &tree::Declaration, names: &mut Vec<Symbol>) {
    let struct_name = |ty: &tree::TypeSpec| if let BaseType::Struct { name, .. } = ty.base { name } else { None };
    match &declaration.kind {
        DeclarationKind::Variables { ty, declarators } => {
            names.extend(struct_name(ty).into_iter().chain(declarators.iter().map(|d| d.name)).map(|name| name.text));
        }
        DeclarationKind::Function(function) => {
            names.extend(struct_name(&function.result).into_iter().chain([function.name]).map(|name| name.text));
        }
        DeclarationKind::Block(block) => {
            names.push(block.name.text);
            match &block.instance {
                Some(instance) => names.push(instance.name.text),
                None => block.members.iter().for_each(|member| collect_names(member, names)),
            }
        }
        DeclarationKind::Qualifiers { names: qualified } => names.extend(qualified.iter().map(|name| name.text)),
        DeclarationKind::Precision(_) => {}
    }
}

/// Which items declare each name. Items are given by their index in the program.
#[derive(Default, PartialEq, Eq)]
struct FileScope {
    declarers: FxHashMap<Symbol, Vec<usize>>,
    ambient: Vec<usize>,
    indices: FxHashMap<ItemKey, usize>,
}

#[salsa::tracked]
fn file_scope(db: &dyn Db, file: File) -> FileScope {
    let mut scope = FileScope::default();
    for (index, &item) in items(db, file).iter().enumerate() {
        let (names, is_ambient) = declared_names(db, item);
        for &name in names {
            let declarers = scope.declarers.entry(name).or_default();
            declarers.extend(Some(index).filter(|_| declarers.last() != Some(&index)));
        }
        scope.ambient.extend(is_ambient.then_some(index));
        scope.indices.insert(item.key(db), index);
    }
    scope
}

/// What `tokens` can see of the first `item`'s predecessors, and of `item` itself if `includes_own`.
fn environment(db: &dyn Db, item: Item<'_>, tokens: &[Token], includes_own: bool) -> Environment {
    let (items, scope) = (items(db, item.root(db)), file_scope(db, item.root(db)));
    let end = scope.indices.get(&item.key(db)).map_or(0, |index| index + usize::from(includes_own));
    let visible = |indices: &[usize]| -> Vec<&Declared> {
        indices.iter().take_while(|&&index| index < end).map(|&index| declared(db, items[index])).collect()
    };
    let mut environment = Environment::default();
    for name in tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text) {
        if let Some(declarers) = scope.declarers.get(&name) {
            environment.names.entry(name).or_insert_with(|| {
                let definitions = visible(declarers).into_iter().flat_map(|declared| &declared.definitions);
                definitions.filter(|definition| definition.name == name).cloned().collect()
            });
        }
    }
    environment.names.retain(|_, definitions| !definitions.is_empty());
    environment.ambient = visible(&scope.ambient).into_iter().flat_map(|declared| declared.ambient.clone()).collect();
    environment
}

#[salsa::tracked]
fn head_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    environment(db, item, item.head(db), false)
}

#[salsa::tracked]
fn body_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    environment(db, item, item.definition(db).as_deref().unwrap_or_default(), true)
}

fn with_context<R>(db: &dyn Db, item: Item<'_>, environment: &Environment, check: impl FnOnce(Context<'_>) -> R) -> R {
    let file = item.root(db);
    // Called only to word an error, so only broken items depend on every name.
    let global_names = || file_scope(db, file).declarers.keys().copied().collect();
    check(Context { item: item.key(db), features: features(db, file), environment, global_names: &global_names })
}

#[salsa::tracked]
fn checked_head<'db>(db: &'db dyn Db, item: Item<'db>) -> (Declared, Body) {
    let (tree, declarations) = head_tree(db, item);
    with_context(db, item, head_environment(db, item), |context| check_head(context, tree, declarations))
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
    let (tokens, signature) = (item.definition(db).as_ref()?, declared(db, item).function.as_ref()?);
    let (tree, statements) = parse_body(tokens, item.head(db).len() as u32 - 1, features(db, item.root(db)).rules());
    Some(with_context(db, item, body_environment(db, item), |context| {
        check_body(context, &tree, &statements, signature)
    }))
}

/// The checked head of an item, and then its body if it has one.
pub fn bodies<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Iterator<Item = &'db Body> {
    std::iter::once(head(db, item)).chain(body(db, item))
}

/// What the program as a whole needs to know of an item's code. Most edits leave it as it was.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// The keys of the functions that it calls.
    pub calls: Vec<Symbol>,
    pub builtin_variables: Vec<Arc<Global>>,
    pub unsized_uses: Vec<UnsizedUse>,
    pub payload_uses: Vec<PayloadUse>,
    pub default_modes: Vec<Mode>,
}

#[salsa::tracked]
pub(crate) fn usage<'db>(db: &'db dyn Db, item: Item<'db>) -> Usage {
    let mut usage = Usage::default();
    for body in bodies(db, item) {
        for (token, target) in &body.references {
            match target {
                Target::Function(callee)
                    if !is_declaration(item.key(db), *token, callee.at) && !usage.calls.contains(&callee.key) =>
                {
                    usage.calls.push(callee.key);
                }
                Target::Global(global) if global.builtin.is_some() && !usage.builtin_variables.contains(global) => {
                    usage.builtin_variables.push(global.clone());
                }
                _ => {}
            }
        }
        usage.unsized_uses.extend(&body.unsized_uses);
        usage.payload_uses.extend(&body.payload_uses);
        usage.default_modes.extend(&body.default_modes);
    }
    usage
}

/// Whether a reference is the declaration's own name.
pub fn is_declaration(item: ItemKey, token: u32, declared_at: syntax::Anchor) -> bool {
    declared_at.item == item && declared_at.tokens.start == token
}
