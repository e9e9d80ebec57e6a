//! Gathers, for the checker, what each name in an item stands for.

use std::sync::Arc;

use syntax::wgsl::Outline;
use syntax::wgsl::markup::defined;
use syntax::wgsl::parser::parse_head;
use syntax::{ItemKey, Symbol};
use workspace::Db;
use workspace::wesl::first_segment;

use super::check::{Binding, Context, Environment, Fault, Omitted, check_head};
use super::checked::{Global, GlobalKind, Typed};
use super::extensions::Extensions;
use super::imports::failure;
use super::lookup::{Found, beyond, follow, placeholder};
use super::module::{Module, is_plain};
use super::queries::{Item, items, scope, shared_global};
use super::types::Ty;
use super::{builtins, codes, predeclared};

pub fn is_predeclared(name: &str) -> bool {
    !builtins::overloads(name).is_empty()
        || predeclared::type_name(name).is_some()
        || builtins::value(name).is_some_and(|value| value.constant.is_some())
}

/// What is cut must not be looked into.
pub fn environment<'db>(
    db: &'db dyn Db,
    module: Module<'db>,
    names: impl Iterator<Item = Symbol>,
    is_cut: impl Fn(ItemKey) -> bool,
) -> Environment {
    let (items, scope, is_plain) = (items(db, module), scope(db, module), is_plain(db, module.file(db)));
    let declared = |item: Item<'db>| {
        Binding::Declared(match is_cut(item.key(db)) {
            true => Arc::new(Global { item: item.key(db), name_token: 0, kind: GlobalKind::Unknown, ty: Ty::Error }),
            false => shared_global(db, item),
        })
    };
    let mut environment = Environment::default();
    for name in names {
        if let Some(&index) = scope.get(&name) {
            environment.entry(name).or_insert_with(|| declared(items[index]));
        } else if !is_plain && !environment.contains_key(&name) {
            environment.extend(other_binding(db, module, name, declared).map(|binding| (name, binding)));
        }
    }
    environment
}

fn other_binding<'db>(
    db: &'db dyn Db,
    module: Module<'db>,
    word: Symbol,
    declared: impl Fn(Item<'db>) -> Binding,
) -> Option<Binding> {
    let (found, import) = beyond(db, module, word)?;
    let is_off = matches!(found, Found::Inactive(_)) || import.is_some_and(|import| !import.is_active);
    Some(match found {
        _ if (is_off || found == Found::Module) && is_predeclared(word.as_str()) => return None,
        Found::Item(item) if !is_off => declared(item),
        Found::Constant(name) if !is_off => constant(db, module, word, name),
        Found::Module if !is_off => Binding::Faulty(Fault {
            code: crate::codes::WRONG_KIND_OF_NAME,
            message: format!("`{word}` is a module"),
            help: Some(format!("name something in it, as in `{word}::name`")),
        }),
        Found::Nothing(path) if !is_off => match import.map(|import| follow(db, module, import.path)) {
            Some(Found::Nothing(_)) => Binding::Lost(Symbol::new(first_segment(word.as_str()))),
            _ => Binding::Faulty(failure(db, module, path).1),
        },
        _ => Binding::Faulty(Fault::inactive(word)),
    })
}

fn constant(db: &dyn Db, module: Module<'_>, word: Symbol, name: Symbol) -> Binding {
    let Some(value) = defined(module.defines(db), name.as_str()) else { return Binding::Supplied(name, None) };
    let text = format!("{value}{}", placeholder(word.as_str()).map_or("", |(_, suffix)| suffix));
    match evaluated(&text) {
        Some(typed) => Binding::Supplied(name, Some((Symbol::new(&text), typed))),
        None => Binding::Faulty(Fault {
            code: codes::INVALID_CONSTANT,
            message: format!("`{name}` is defined as `{value}`, and `{text}` is not a constant of WGSL"),
            help: None,
        }),
    }
}

fn evaluated(expression: &str) -> Option<Typed> {
    let outline = Outline::new(format!("const value = ({expression});"), &Outline::default());
    let [only] = &outline.items[..] else { return None };
    let (tree, declaration) = parse_head(&only.lexed.tokens, false);
    let (environment, omitted) = (&Environment::default(), &Omitted::default());
    let extensions = Extensions::all();
    let context = Context { item: only.key, tree: &tree, extensions, environment, omitted, global_names: &Vec::new };
    let (global, checked) = check_head(context, &declaration);
    let GlobalKind::Const(value) = &global.kind else { return None };
    (!checked.has_errors()).then(|| Typed { ty: global.ty, value: value.clone(), ..Typed::default() })
}
