//! A checked WGSL program as editor features see it.
//!
//! Each file is read as the defines select it. Where that leaves a name without a meaning, the same file with
//! all its branches is asked.

mod branches;
mod details;
mod entities;
mod flow;
mod lints;
mod occurrences;
mod paths;
mod signatures;

use std::cell::OnceCell;

use syntax::preprocess::{FileId, FileRange};
use syntax::wgsl::ModuleId;
use syntax::{Anchor, ItemKey, Symbol, TextRange};
use workspace::wesl::{imported_files, markup};
use workspace::{Db, Diagnostic, File, Stage};

use super::checked::Target;
use super::directives::directives;
use super::extensions::Extensions;
use super::module::{Module, root};
use super::predeclared::{self, TypeName};
use super::queries::{self, Item};
use super::types::{Scalar, Ty};
use super::uses::entry_points;
use super::{builtins, vocabulary};
use crate::intern::Interned;
use crate::model::{
    Conversion, Declaration, Details, Entity, EntityId, Environment, Filter, Include, Model, Node, Occurrence,
    Signature, Table, Type, TypeId, Vector, Visible, Vocabulary,
};

pub fn model(db: &dyn Db, file: File) -> impl Model {
    Analysis {
        db,
        root: root(db, file),
        has_branches: OnceCell::new(),
        things: Table::default(),
        types: Table::default(),
    }
}

struct Analysis<'db> {
    db: &'db dyn Db,
    root: Module<'db>,
    /// In any of its files.
    has_branches: OnceCell<bool>,
    things: Table<Thing>,
    types: Table<Ty>,
}

/// A target, with what it takes to make sense of it away from where it is named.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Thing {
    target: Target,
    /// For a local, its function.
    function: Option<ItemKey>,
    /// For a built-in value, whether it is an input.
    is_input: bool,
    /// What an import calls it.
    alias: Option<Symbol>,
}

impl Thing {
    fn of(target: Target) -> Thing {
        Thing { target, function: None, is_input: false, alias: None }
    }
}

impl<'db> Analysis<'db> {
    fn files(&self) -> impl Iterator<Item = File> {
        let root = self.root.file(self.db);
        std::iter::once(root).chain(imported_files(self.db, root).iter().map(|&(file, _)| file))
    }

    fn selected(&self, file: FileId) -> Module<'db> {
        self.root.other(self.db, ModuleId::new(file, false))
    }

    /// The file as it is selected, and then with all branches if that could say more.
    fn readings(&self, file: FileId) -> impl Iterator<Item = Module<'db>> {
        let has_branches = self.has_branches.get_or_init(|| self.files().any(|it| markup(self.db, it).has_branches()));
        let selected = self.selected(file);
        std::iter::once(selected).chain(has_branches.then(|| selected.with_all_branches(self.db)))
    }

    fn item(&self, key: ItemKey) -> Option<Item<'db>> {
        let module = self.root.other(self.db, key.module);
        Some(queries::items(self.db, module)[module.outline(self.db).index_of(key)?])
    }

    fn locate(&self, anchor: Anchor) -> Option<FileRange> {
        let id = anchor.item.module;
        Some(FileRange { file: id.file(), range: self.root.other(self.db, id).outline(self.db).locate(anchor)? })
    }

    fn id_of(&self, thing: Thing) -> EntityId {
        EntityId(self.things.number(thing, thing))
    }

    fn id(&self, target: Target) -> EntityId {
        let is_input = matches!(target, Target::Value(value) if value.output_of.is_empty());
        self.id_of(Thing { is_input, ..Thing::of(target) })
    }

    fn local_id(&self, function: ItemKey, index: u32) -> EntityId {
        self.id_of(Thing { function: Some(function), ..Thing::of(Target::Local(index)) })
    }

    fn type_id(&self, ty: Ty) -> TypeId {
        TypeId(self.types.number(ty, ty))
    }

    fn known_type(&self, ty: Ty) -> Option<TypeId> {
        (!matches!(ty, Ty::Error | Ty::Void)).then(|| self.type_id(ty))
    }

    fn member_ids(&self, ty: Ty) -> impl Iterator<Item = EntityId> {
        (0..ty.members().len() as u32).map(move |index| self.id(Target::Member(ty, index)))
    }
}

impl Model for Analysis<'_> {
    fn vocabulary(&self) -> &'static Vocabulary {
        vocabulary()
    }

    fn occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        self.occurrences_in(file, range)
    }

    fn expanded_occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        self.occurrences_by_entry_point(file, range)
    }

    fn occurrences_of(&self, name: &str) -> Vec<Occurrence> {
        self.occurrences_named(name)
    }

    fn entity(&self, id: EntityId) -> Entity {
        self.summary(self.things.get(id.0))
    }

    fn details(&self, id: EntityId) -> Details {
        self.describe(self.things.get(id.0)).unwrap_or_default()
    }

    fn removal(&self, id: EntityId) -> Option<FileRange> {
        self.removable_text(self.things.get(id.0))
    }

    fn declarations(&self, id: EntityId) -> Vec<Declaration> {
        self.declarations_in_all_branches(self.things.get(id.0))
    }

    fn outline(&self, file: FileId) -> Vec<Node> {
        let declaration = |entity: EntityId| self.declaration(self.things.get(entity.0));
        let leaf = |entity| Some(Node { entity, declaration: declaration(entity)?, children: Vec::new() });
        let node = |&item: &Item<'_>| {
            let (key, ty) = (item.key(self.db), queries::global(self.db, item).ty);
            let is_own_struct = matches!(ty, Ty::Struct(definition) if definition.item == Some(key));
            let children = self.member_ids(ty).filter(|_| is_own_struct).filter_map(leaf).collect();
            Some(Node { children, ..leaf(self.id(Target::Global(key)))? })
        };
        let selected = self.selected(file);
        let mut nodes: Vec<Node> = queries::items(self.db, selected).iter().filter_map(node).collect();
        if !selected.left_out(self.db).is_empty() {
            let all = queries::items(self.db, selected.with_all_branches(self.db)).iter().filter_map(node);
            nodes.extend(all.filter(|node| selected.is_left_out(self.db, node.declaration.name.range.start)));
            nodes.sort_by_key(|node| node.declaration.name.range.start);
        }
        nodes
    }

    fn visible(&self, file: FileId, offset: u32, _filter: Filter<'_>) -> Vec<Visible> {
        self.visible_at(file, offset)
    }

    fn builtins(&self) -> Vec<EntityId> {
        let (enabled, stage) = (directives(self.db, self.root).extensions, self.stage());
        let is_usable = |line: &builtins::Line| {
            line.heading.is_enabled_by(enabled) && stage.is_none_or(|stage| line.heading.stages.contains(stage))
        };
        let constants = builtins::values().filter(|value| value.constant.is_some() && is_usable(&value.line));
        let constants = constants.map(|constant| (constant.line.name, self.id(Target::Value(constant))));
        let functions = builtins::functions().filter(|line| is_usable(line));
        let mut all =
            Vec::from_iter(functions.filter_map(|it| Some((it.name, self.builtin(it.name)?))).chain(constants));
        all.sort_by_key(|&(name, _)| name);
        all.into_iter().map(|(_, id)| id).collect()
    }

    fn builtins_inside(&self, word: &str) -> Vec<EntityId> {
        let enabled = directives(self.db, self.root).extensions;
        let values = builtins::values().filter(|value| word == "builtin" && value.constant.is_none());
        values.filter(|value| value.line.heading.is_enabled_by(enabled)).map(|it| self.id(Target::Value(it))).collect()
    }

    fn is_disabled_type(&self, name: &str) -> bool {
        let Some(TypeName::Complete(ty)) = predeclared::type_name(name) else { return false };
        let needed = ty.scalar().and_then(Extensions::of_scalar);
        needed.is_some_and(|needed| !directives(self.db, self.root).extensions.contains(needed))
    }

    fn environment(&self) -> Environment {
        Environment::Wgsl(directives(self.db, self.root).extensions.bits(), self.stage())
    }

    fn builtin(&self, name: &str) -> Option<EntityId> {
        Some(self.id(match (builtins::overloads(name), predeclared::type_name(name)) {
            ([first, ..], _) => Target::Function(Interned(first), None),
            (_, Some(TypeName::Complete(ty))) => Target::Type(Symbol::new(name), ty),
            (_, Some(TypeName::Generator(_))) => Target::Type(Symbol::new(name), Ty::Error),
            _ => Target::Value(builtins::value(name).filter(|value| value.constant.is_some())?),
        }))
    }

    fn signatures(&self, id: EntityId) -> Vec<Signature> {
        self.ways_to_call(id)
    }

    fn overloads(&self, id: EntityId) -> Vec<EntityId> {
        match self.things.get(id.0).target {
            Target::Function(..) => self.signatures(id).into_iter().filter_map(|signature| signature.entity).collect(),
            _ => vec![id],
        }
    }

    fn parameter_names(&self, id: EntityId) -> Option<Vec<Symbol>> {
        self.names_of_parameters(id)
    }

    fn type_of(&self, at: FileRange) -> Option<TypeId> {
        self.readings(at.file).find_map(|module| {
            let index = self.index_at(module, at.range.start)?;
            let placed = &module.outline(self.db).items[index];
            let mut exprs = queries::parts(self.db, queries::items(self.db, module)[index]).flat_map(|it| &it.exprs);
            self.known_type(exprs.find(|typed| !typed.is_error() && placed.range(typed.at) == at.range)?.ty)
        })
    }

    fn ty(&self, id: TypeId) -> Type {
        let whole = self.types.get(id.0);
        let ty = whole.pointee();
        let innermost = std::iter::successors(Some(ty), |ty| Some(ty.elements()?.0)).last();
        let declared_by = if let Some(Ty::Struct(definition)) = innermost { definition.item } else { None };
        let vector = |width, scalar: Scalar| Vector {
            width,
            is_float: scalar.is_float(),
            swizzled: [1, 2, 3, 4].map(|width| self.type_id(Ty::vector(width, scalar))),
        };
        Type {
            name: whole.to_string(),
            declared_by: declared_by.map(|key| self.id(Target::Global(key))),
            element: ty.elements().and_then(|(element, _)| self.known_type(element)),
            vector: if let Ty::Vector(width, scalar) = ty { Some(vector(width, scalar)) } else { None },
        }
    }

    fn members(&self, id: TypeId) -> Vec<EntityId> {
        self.member_ids(self.types.get(id.0).pointee()).collect()
    }

    fn conversion(&self, from: TypeId, to: TypeId) -> Conversion {
        let (from, to) = (self.types.get(from.0), self.types.get(to.0));
        let is_splat = matches!((from, to), (Ty::Scalar(part), Ty::Vector(_, whole)) if part.converts_to(whole));
        match to.scalar() {
            _ if from == to => Conversion::Same,
            _ if from.converts_to(to) => Conversion::Implicit,
            Some(scalar) if !scalar.is_abstract() && (is_splat || from.with_leaf(scalar) == to) => Conversion::Explicit,
            _ => Conversion::None,
        }
    }

    fn lints(&self) -> Vec<Diagnostic> {
        lints::placed(self.db, self.root)
    }

    /// Others are often added to a file that has one stage so far, so only compute shaders count.
    fn stage(&self) -> Option<Stage> {
        let mut stages = entry_points(self.db, self.root).filter_map(|item| queries::global(self.db, item).stage());
        stages.next().filter(|&first| first == Stage::Compute && stages.all(|other| other == first))
    }

    fn children(&self, id: EntityId) -> Vec<EntityId> {
        match self.things.get(id.0).target {
            Target::Module(from, path) => self.offered_by(from, path),
            _ => Vec::new(),
        }
    }

    fn importable(&self, file: FileId, after: u32) -> Option<Vec<EntityId>> {
        self.importable_after(file, after)
    }

    fn named_elsewhere(&self, id: EntityId) -> Option<&'static str> {
        let thing = self.things.get(id.0);
        match thing.target {
            Target::Module(..) if thing.alias.is_none() || self.declaration(thing).is_none() => {
                Some("a module, which its file or `#define_import_path` names")
            }
            Target::Supplied(..) => Some("supplied by the host"),
            _ => None,
        }
    }

    fn included_files(&self) -> Vec<FileId> {
        self.files().skip(1).map(|file| file.id(self.db)).collect()
    }

    fn includes(&self, file: FileId) -> Vec<Include> {
        self.links(file)
    }

    fn inactive(&self, file: FileId) -> Vec<TextRange> {
        self.inactive_lines(file)
    }

    fn reserved(&self, name: &str) -> Option<String> {
        let reason = match name {
            _ if syntax::wgsl::is_identifier(name) => return None,
            _ if syntax::wgsl::KEYWORDS.iter().any(|(keyword, _)| *keyword == name) => "it is a keyword",
            _ if name.starts_with("__") => "it starts with two underscores",
            _ if syntax::wgsl::is_reserved(name) => "it is a reserved word",
            _ => "it is not an identifier",
        };
        Some(reason.to_owned())
    }
}
