//! The model of a program in any dialect of the C family.

mod builtins;
mod conditionals;
mod declarations;
mod definitions;
mod details;
mod flow;
mod languages;
mod lints;
mod macros;
mod mentions;
mod occurrences;
mod placement;
mod render;
mod scopes;
mod signatures;
mod things;
mod types;
mod varyings;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use syntax::preprocess::{FileId, FileRange, Macro, Preprocessed};
use syntax::{Anchor, Symbol, TextRange, Token, TokenRange};
use things::{Key, Thing};
use workspace::{Db, Diagnostic, File, Item, Stage};

use super::{
    Brackets, Conversion, Declaration, Details, Entity, EntityId, Environment, Filter, Include, Model, Node,
    Occurrence, Placement, Signature, Table, Text, Type, TypeId, Visible, Vocabulary, text, touches,
};
use crate::definitions::DefinitionKind;
use crate::entry_points::entry_points;
use crate::types::Ty;
use crate::{Dialect, Features, features};

pub(super) struct CFamily<'db> {
    db: &'db dyn Db,
    root: File,
    program: &'db Preprocessed,
    /// Throughout, an item is given by its index here.
    items: &'db [Item<'db>],
    features: &'db Features,
    dialect: &'static dyn Dialect,
    language: &'static languages::Language,
    things: Table<Key, Thing<'db>>,
    types: Table<Ty>,
    // What is worked out at most once for a request.
    brackets: OnceCell<Vec<OnceCell<Box<Brackets>>>>,
    file_scope: OnceCell<FxHashMap<EntityId, Vec<Anchor>>>,
    item_declarations: RefCell<FxHashMap<usize, Vec<mentions::Mention>>>,
    varyings: OnceCell<varyings::Varyings<'db>>,
    defines: OnceCell<macros::Defines<'db>>,
    macro_places: RefCell<FxHashMap<*const Macro, Option<FileRange>>>,
    layouts: OnceCell<placement::Layouts>,
    placed_structs: RefCell<FxHashMap<Ty, Vec<Vec<Placement>>>>,
}

impl<'db> CFamily<'db> {
    pub fn new(db: &'db dyn Db, root: File) -> CFamily<'db> {
        let features = features(db, root);
        CFamily {
            db,
            root,
            program: workspace::preprocessed(db, root),
            items: workspace::items(db, root),
            features,
            dialect: features.dialect(),
            language: languages::Language::of(features.dialect()),
            things: Table::default(),
            types: Table::default(),
            brackets: OnceCell::new(),
            file_scope: OnceCell::new(),
            item_declarations: RefCell::default(),
            varyings: OnceCell::new(),
            defines: OnceCell::new(),
            macro_places: RefCell::default(),
            layouts: OnceCell::new(),
            placed_structs: RefCell::default(),
        }
    }

    fn text(&self, file: FileId) -> &'db Text {
        text(self.db, self.db.file_by_id(file))
    }

    /// The root first.
    fn files(&self) -> impl Iterator<Item = FileId> {
        std::iter::once(self.root.id(self.db)).chain(self.included_files())
    }

    fn tokens(&self, item: usize) -> &'db [Token] {
        &self.program.items[item].1.tokens
    }

    fn brackets(&self, item: usize) -> &Brackets {
        let all = self.brackets.get_or_init(|| self.items.iter().map(|_| OnceCell::new()).collect());
        all[item].get_or_init(|| Box::new(self.tokens(item).iter().map(Token::spelling).collect()))
    }

    fn anchor(&self, item: usize, tokens: TokenRange) -> Anchor {
        Anchor { item: self.program.items[item].0, tokens }
    }

    fn place(&self, item: usize, tokens: TokenRange) -> Option<FileRange> {
        Some(self.program.locate_in(item, tokens)?.at)
    }

    fn item_extent(&self, item: usize) -> Option<FileRange> {
        self.place(item, TokenRange::new(0, self.tokens(item).len() as u32))
    }

    fn items_touching(&self, file: FileId, range: TextRange) -> impl Iterator<Item = usize> {
        let is_hit = move |extent: FileRange| extent.file == file && touches(extent.range, range);
        self.program.items_near(file, range).into_iter().filter(move |&item| self.item_extent(item).is_some_and(is_hit))
    }
}

impl Model for CFamily<'_> {
    fn vocabulary(&self) -> &'static Vocabulary {
        self.language.vocabulary()
    }

    fn occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        self.written_in(file, range)
    }

    fn occurrences_of(&self, name: &str) -> Vec<Occurrence> {
        self.named(name)
    }

    fn expanded_occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        self.used_in(file, range)
    }

    fn entity(&self, id: EntityId) -> Entity {
        self.summary(&self.thing(id))
    }

    fn details(&self, id: EntityId) -> Details {
        self.describe(id)
    }

    fn declarations(&self, id: EntityId) -> Vec<Declaration> {
        self.declarations_of(id)
    }

    fn removal(&self, id: EntityId) -> Option<FileRange> {
        self.removable_text(id)
    }

    fn outline(&self, file: FileId) -> Vec<Node> {
        self.nodes_in(file)
    }

    fn visible(&self, file: FileId, offset: u32, filter: Filter<'_>) -> Vec<Visible> {
        self.in_scope(file, offset, filter)
    }

    fn builtins(&self) -> Vec<EntityId> {
        self.usable_builtins().map(|thing| self.id(thing)).collect()
    }

    fn is_disabled_type(&self, name: &str) -> bool {
        self.dialect.type_named(name).is_some_and(|(_, needs)| !self.features.has(needs))
    }

    fn environment(&self) -> Environment {
        Environment::CFamily(self.features.clone(), self.stage())
    }

    fn builtin(&self, name: &str) -> Option<EntityId> {
        self.any_builtin(name).map(|thing| self.id(thing))
    }

    fn signatures(&self, id: EntityId) -> Vec<Signature> {
        self.ways_to_call(id, Self::own_signature)
    }

    fn overloads(&self, id: EntityId) -> Vec<EntityId> {
        self.namesakes(id)
    }

    fn unlabelled_signatures(&self, id: EntityId) -> Vec<Signature> {
        self.ways_to_call(id, Self::unlabelled_signature)
    }

    fn signature(&self, id: EntityId) -> Option<Signature> {
        self.own_signature(id)
    }

    fn parameter_names(&self, id: EntityId) -> Option<Vec<Symbol>> {
        self.names_of_parameters(id)
    }

    fn type_of(&self, at: FileRange) -> Option<TypeId> {
        self.expression_type(at)
    }

    fn ty(&self, id: TypeId) -> Type {
        self.describe_type(self.types.get(id.0))
    }

    fn members(&self, id: TypeId) -> Vec<EntityId> {
        self.members_of(self.types.get(id.0)).into_iter().map(|thing| self.id(thing)).collect()
    }

    fn conversion(&self, from: TypeId, to: TypeId) -> Conversion {
        self.conversion_between(self.types.get(from.0), self.types.get(to.0))
    }

    fn lints(&self) -> Vec<Diagnostic> {
        lints::placed(self.db, self.root)
    }

    fn stage(&self) -> Option<Stage> {
        self.features.settings.stage.or_else(|| {
            let (first, others) = entry_points(self.db, self.root).found.split_first()?;
            others.iter().all(|other| other.stage == first.stage).then_some(first.stage)
        })
    }

    fn children(&self, id: EntityId) -> Vec<EntityId> {
        let scope = match self.thing(id) {
            Thing::Named(definition) if let DefinitionKind::Namespace(scope) = definition.kind => Some(scope),
            other => self.summary(&other).ty.and_then(|ty| definitions::scope_of(self.types.get(ty.0))),
        };
        scope.into_iter().flat_map(|scope| self.declared_in(scope)).map(|thing| self.id(thing)).collect()
    }

    fn converted(&self, value: &str, _from: TypeId, to: &str) -> String {
        let is_one_word = value.chars().all(|character| character.is_alphanumeric() || "_.".contains(character));
        match (self.language.has_casts, is_one_word) {
            (true, true) => format!("({to}){value}"),
            (true, false) => format!("({to})({value})"),
            (false, _) => format!("{to}({value})"),
        }
    }

    fn reserved(&self, name: &str) -> Option<String> {
        let reason = self.features.rules().reserved(name, self.features);
        let reason = reason.or(self.dialect.type_named(name).map(|_| "it is a built-in type"));
        reason.or((!name.is_ascii()).then_some("a name must be ASCII")).map(str::to_owned)
    }

    fn extensions(&self) -> Vec<&'static str> {
        self.language.extensions()
    }

    fn included_files(&self) -> Vec<FileId> {
        let files = workspace::included_files(self.db, self.root).into_iter();
        files.map(|file| file.id(self.db)).collect()
    }

    fn includes(&self, file: FileId) -> Vec<Include> {
        self.text(file).directives.iter().filter_map(|directive| self.include(file, directive)).collect()
    }

    fn include_line(&self, path: &str) -> Option<String> {
        Some(format!("#include \"{path}\""))
    }

    fn inactive(&self, file: FileId) -> Vec<TextRange> {
        let mut skipped = self.skipped_branches(file);
        if file == self.root.id(self.db) {
            skipped.extend(workspace::other_stages_text(self.db, self.root));
        }
        skipped
    }

    fn expansion(&self, name: FileRange) -> Option<String> {
        self.expanded(name)
    }
}
