//! The checker's results, cached item by item.
//!
//! An edit inside a function changes that item's `definition` alone. An edit to a head also changes
//! the environments that mention a name that it declares. No other item is checked again.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use syntax::parser::{Grammar, Words, parse_body, parse_head};
use syntax::tree::{self, BaseType, DeclarationKind, Tree};
use syntax::{ItemKey, Symbol, Token, TokenKind};
use workspace::{Db, File, Item, items};

use crate::check::{Context, Program, check_body, check_head};
use crate::definitions::{Definition, Environment, Global, Signature};
use crate::each_item::{OfEach, of_each_item};
use crate::hir::{Body, Declared, ExprKind, Function, PayloadUse, Purpose, StageUse, Target, UnsizedUse};
use crate::modes::Mode;
use crate::objects::Access;
use crate::scope::Scope;
use crate::{Dialect, Features, features, suggestion};

#[salsa::tracked]
fn item_words<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Words> {
    Arc::new(Words::declared_in(item.head(db)))
}

#[salsa::tracked]
fn words_of_each(db: &dyn Db, file: File) -> OfEach<Arc<Words>> {
    of_each_item(db, file, item_words)
}

#[salsa::tracked]
fn program_words(db: &dyn Db, file: File) -> Words {
    let mut words = Words::default();
    words_of_each(db, file).iter().for_each(|own| words.extend(own));
    words
}

/// A dialect's grammar, with the program's own types. Only an item that asks of those depends on them.
struct Reader<'db> {
    db: &'db dyn Db,
    file: File,
    dialect: &'static dyn Dialect,
}

impl<'db> Reader<'db> {
    fn new(db: &'db dyn Db, file: File) -> Reader<'db> {
        Reader { db, file, dialect: features(db, file).dialect() }
    }
}

impl Grammar for Reader<'_> {
    fn is_qualifier(&self, word: &str) -> bool {
        self.dialect.is_qualifier(word)
    }

    fn is_statement(&self, word: &str) -> bool {
        self.dialect.is_statement(word)
    }

    fn has_classes(&self) -> bool {
        self.dialect.has_classes()
    }

    fn has_skia_syntax(&self) -> bool {
        self.dialect.has_skia_syntax()
    }

    fn has_pointers(&self) -> bool {
        self.dialect.has_pointers()
    }

    fn is_contextual(&self, word: &str) -> bool {
        self.dialect.is_contextual(word)
    }

    fn is_type(&self, word: Symbol) -> bool {
        self.dialect.is_type(word) || {
            let words = program_words(self.db, self.file);
            if self.has_pointers() { &words.aliases } else { &words.types }.contains(&word)
        }
    }

    fn is_template(&self, word: Symbol) -> bool {
        self.dialect.is_template(word) || program_words(self.db, self.file).templates.contains(&word)
    }
}

#[salsa::tracked]
fn head_tree<'db>(db: &'db dyn Db, item: Item<'db>) -> (Tree, Vec<tree::Declaration>) {
    let tokens: &[Token] = if item.surroundings(db).closes_namespace { &[] } else { item.head(db) };
    parse_head(tokens, &Reader::new(db, item.root(db)))
}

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
    of_each_item(db, file, declared_names)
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
struct FileScope {
    declarers: FxHashMap<Symbol, Vec<usize>>,
    ambient: Vec<usize>,
    indices: FxHashMap<ItemKey, usize>,
    /// The names that too many items declare, each with the first item too many. They are not in `declarers`.
    crowded: Vec<(Symbol, usize)>,
}

/// Each declaration of a name is compared with all the earlier ones.
pub(crate) const MOST_DECLARERS: usize = 2000;

#[salsa::tracked]
fn file_scope(db: &dyn Db, file: File) -> FileScope {
    let mut scope = FileScope::default();
    for (index, (item, (names, is_ambient))) in items(db, file).iter().zip(&**names_of_each(db, file)).enumerate() {
        for &name in names {
            let declarers = scope.declarers.entry(name).or_default();
            declarers.extend(Some(index).filter(|_| declarers.last() != Some(&index)));
        }
        scope.ambient.extend(is_ambient.then_some(index));
        scope.indices.insert(item.key(db), index);
    }
    let crowded = scope.declarers.extract_if(|_, declarers| declarers.len() > MOST_DECLARERS);
    scope.crowded = crowded.map(|(name, declarers)| (name, declarers[MOST_DECLARERS])).collect();
    scope
}

pub(crate) fn crowded_names(db: &dyn Db, file: File) -> &[(Symbol, usize)] {
    &file_scope(db, file).crowded
}

/// The items that declare a name, by their indices.
pub(crate) fn declarers(db: &dyn Db, file: File, name: Symbol) -> &[usize] {
    file_scope(db, file).declarers.get(&name).map_or(&[], Vec::as_slice)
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
    environment(db, item, item.definition(db).map_or(&[], |tokens| tokens), true)
}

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
        let declarers = scope.declarers.get(&name).into_iter().flatten().filter(is_visible);
        declarers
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
}

#[salsa::tracked]
fn item_features<'db>(db: &'db dyn Db, item: Item<'db>) -> Features {
    let indices = &file_scope(db, item.root(db)).indices;
    features(db, item.root(db)).switched(|key| indices.get(&key) < indices.get(&item.key(db)))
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
    check(Context { item: item.key(db), features, environment, program: &View { db, item, is_body }, namespace }, tree)
}

#[salsa::tracked]
fn checked_head<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<(Declared, Body)> {
    let (tree, declarations) = head_tree(db, item);
    Arc::new(with_context(db, item, false, tree, |context, tree| check_head(context, tree, declarations)))
}

/// [`declared`] and [`head`] for each item.
#[salsa::tracked]
pub(crate) fn heads(db: &dyn Db, file: File) -> OfEach<Arc<(Declared, Body)>> {
    of_each_item(db, file, checked_head)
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

/// What the program as a whole needs to know of an item's code. Most edits leave it as it was.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// Of the item's own code, and then of each of its [`functions`].
    pub routines: Vec<Routine>,
    pub builtin_variables: Vec<Arc<Global>>,
    pub unsized_uses: Vec<UnsizedUse>,
    pub payload_uses: Vec<PayloadUse>,
    pub default_modes: Vec<Mode>,
    pub task_payloads: Vec<Symbol>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Routine {
    /// The function's key; `None` for an item that is no function.
    pub key: Option<Symbol>,
    /// The keys of the functions that it calls.
    pub calls: Vec<Symbol>,
    pub stage_uses: Vec<StageUse>,
    /// For a method, whether its own statements write to `this`.
    pub writes_receiver: Option<bool>,
    /// It reads or writes a view that keeps the order of the primitives.
    pub is_ordered: bool,
}

impl Routine {
    fn new<'a>(signature: Option<&Arc<Signature>>, bodies: impl Iterator<Item = &'a Body>) -> Routine {
        let mut routine = Routine { key: signature.map(|signature| signature.key), ..Routine::default() };
        for body in bodies {
            for expr in &body.exprs {
                match &expr.kind {
                    ExprKind::Call(callee, _) if !routine.calls.contains(&callee.key) => routine.calls.push(callee.key),
                    ExprKind::Global(global) => {
                        routine.is_ordered |=
                            global.ty.innermost().object().is_some_and(|object| object.access == Access::Ordered)
                    }
                    _ => {}
                }
            }
            for (used, _) in &body.stage_uses {
                if !routine.stage_uses.contains(used) {
                    routine.stage_uses.push(*used);
                }
            }
            let receiver = signature
                .filter(|method| method.receiver.is_some())
                .and_then(|method| body.locals.get(method.parameters.len()));
            routine.writes_receiver = receiver.map(|this| this.is_written);
        }
        routine
    }
}

#[salsa::tracked]
pub(crate) fn usages(db: &dyn Db, file: File) -> OfEach<Arc<Usage>> {
    of_each_item(db, file, usage)
}

#[salsa::tracked]
fn usage<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Usage> {
    let own = Routine::new(declared(db, item).function.as_ref(), own_bodies(db, item));
    let inner =
        functions(db, item).map(|function| Routine::new(Some(&function.signature), std::iter::once(&function.body)));
    let mut usage = Usage { routines: std::iter::once(own).chain(inner).collect(), ..Usage::default() };
    for body in code(db, item) {
        for (_, target) in &body.references {
            if let Target::Global(global) = target
                && global.builtin.is_some()
                && !usage.builtin_variables.contains(global)
            {
                usage.builtin_variables.push(global.clone());
            }
        }
        usage.unsized_uses.extend(&body.unsized_uses);
        usage.payload_uses.extend(&body.payload_uses);
        usage.default_modes.extend(&body.default_modes);
        usage.task_payloads.extend(body.task_payload);
    }
    Arc::new(usage)
}

/// Whether a reference is the declaration's own name.
pub fn is_declaration(item: ItemKey, token: u32, declared_at: syntax::Anchor) -> bool {
    declared_at.item == item && declared_at.tokens.start == token
}
