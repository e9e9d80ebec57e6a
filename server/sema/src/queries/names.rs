//! Which items declare each name, as far as their syntax shows.

use rustc_hash::FxHashMap;
use syntax::tree::{self, BaseType, DeclarationKind, Tree};
use syntax::{ItemKey, Symbol};
use workspace::{Db, File, Item, items};

use super::trees::head_tree;
use crate::each_item::{OfEach, of_each_items_syntax};
use crate::features;

/// The names that an item declares, as far as its syntax shows, and whether it is ambient.
#[salsa::tracked]
fn declared_names<'db>(db: &'db dyn Db, item: Item<'db>) -> (Vec<Symbol>, bool) {
    let (tree, declarations) = head_tree(db, item);
    let mut names = Vec::new();
    declarations.iter().for_each(|declaration| collect_names(tree, declaration, &mut names));
    let rules = features(db, item.root(db)).rules();
    names.extend(declarations.iter().flat_map(|declaration| rules.hidden_names(declaration)));
    (names, declarations.iter().any(|declaration| rules.is_ambient(declaration)))
}

#[salsa::tracked]
fn names_of_each(db: &dyn Db, file: File) -> OfEach<(Vec<Symbol>, bool)> {
    of_each_items_syntax(db, file, declared_names)
}

fn collect_names(tree: &Tree, declaration: &tree::Declaration, names: &mut Vec<Symbol>) {
    match &declaration.kind {
        DeclarationKind::Variables { ty, declarators } => {
            collect_type_names(tree, ty, names);
            names.extend(declarators.iter().map(|declarator| declarator.name.text));
        }
        DeclarationKind::Function(function) => {
            collect_type_names(tree, &function.result, names);
            names.push(function.name.text);
        }
        DeclarationKind::Block(block) => {
            names.push(block.name.text);
            match &block.instance {
                Some(instance) => names.push(instance.name.text),
                None => block.members.iter().for_each(|member| collect_names(tree, member, names)),
            }
        }
        DeclarationKind::Qualifiers { names: listed } | DeclarationKind::Namespace(listed) => {
            names.extend(listed.iter().map(|name| name.text))
        }
        DeclarationKind::Using { path, .. } => names.extend(tree.name_of(*path).map(|name| name.text)),
        DeclarationKind::Template(template) => collect_names(tree, &template.declaration, names),
        // The dialect lists what these declare.
        DeclarationKind::C(_) => {}
        DeclarationKind::Precision(_) | DeclarationKind::Assertion(_) | DeclarationKind::Ignored => {}
    }
}

fn collect_type_names(tree: &Tree, ty: &tree::TypeSpec, names: &mut Vec<Symbol>) {
    match &ty.base {
        BaseType::Struct { name, .. } => names.extend(name.map(|name| name.text)),
        BaseType::Class(class) => {
            names.extend(class.name.map(|name| name.text));
            for member in class.members.iter().flatten() {
                match &member.kind {
                    DeclarationKind::Variables { ty, .. } if member.is_field() => collect_type_names(tree, ty, names),
                    _ => collect_names(tree, member, names),
                }
            }
        }
        BaseType::Enum(listed) => names
            .extend(listed.name.iter().chain(listed.enumerators.iter().map(|(name, _)| name)).map(|name| name.text)),
        BaseType::Error | BaseType::Named(_) | BaseType::Path(_) => {}
    }
}

/// Which items declare each name. Items are given by their index in the program.
#[derive(Default, PartialEq, Eq)]
pub(super) struct FileScope {
    pub declarers: FxHashMap<Symbol, Vec<usize>>,
    pub ambient: Vec<usize>,
    pub indices: FxHashMap<ItemKey, usize>,
}

#[salsa::tracked]
pub(super) fn file_scope(db: &dyn Db, file: File) -> FileScope {
    let mut scope = FileScope::default();
    for (index, (item, (names, is_ambient))) in items(db, file).iter().zip(&**names_of_each(db, file)).enumerate() {
        for &name in names {
            let declarers = scope.declarers.entry(name).or_default();
            declarers.extend(Some(index).filter(|_| declarers.last() != Some(&index)));
        }
        scope.ambient.extend(is_ambient.then_some(index));
        scope.indices.insert(item.key(db), index);
    }
    scope
}
