//! The segments of imports and of paths in code, and what each module offers.

use syntax::preprocess::{FileId, FileRange};
use syntax::{Symbol, TextRange};
use workspace::wesl::{Namespace, Step, first_segments, joined, route};

use super::{Analysis, Thing};
use crate::model::{Access, EntityId, Include, Occurrence, Written};
use crate::wgsl::checked::Target;
use crate::wgsl::lookup::{Found, absolute, follow, other_names};
use crate::wgsl::module::Module;
use crate::wgsl::queries::items;

/// Each segment of a path as it is written at `start`.
pub(super) fn segments(written: &str, start: u32) -> impl Iterator<Item = (&str, TextRange)> {
    let mut offset = start;
    written.split("::").map(move |part| {
        let (name, start) = (part.trim(), offset + (part.len() - part.trim_start().len()) as u32);
        offset += (part.len() + "::".len()) as u32;
        (name, TextRange::new(start, start + name.len() as u32))
    })
}

pub(super) fn last_segment(path: Symbol) -> &'static str {
    path.as_str().rsplit("::").next().unwrap_or_default()
}

impl<'db> Analysis<'db> {
    pub(super) fn step(&self, from: FileId, path: Symbol) -> Option<&'db Step> {
        route(self.db, self.db.file_by_id(from), path).steps.get(path.as_str().split("::").count() - 1)
    }

    fn module_at(&self, from: FileId, path: Symbol) -> Option<Target> {
        self.step(from, path).map(|_| Target::Module(from, path))
    }

    /// What the end of an absolute path names.
    fn target_at(&self, module: Module<'db>, path: Symbol) -> Option<Target> {
        match follow(self.db, module, path) {
            Found::Item(item) => Some(Target::Global(item.key(self.db))),
            Found::Inactive(key) => Some(Target::Global(key)),
            Found::Constant(name) => Some(self.supplied(name)),
            Found::Module => Some(Target::Module(module.id(self.db).file(), path)),
            Found::Nothing(_) => None,
        }
    }

    fn supplied(&self, name: Symbol) -> Target {
        Target::Supplied(
            name,
            syntax::wgsl::markup::defined(self.root.defines(self.db), name.as_str()).map(Symbol::new),
        )
    }

    /// An alias is a thing of its own, which is declared where its target is.
    pub(super) fn id_as(&self, target: Target, spelling: &str) -> EntityId {
        let own = match target {
            Target::Global(key) => key.name.as_str(),
            Target::Supplied(name, _) => name.as_str(),
            Target::Module(_, path) => last_segment(path),
            _ => spelling,
        };
        match own == spelling {
            true => self.id(target),
            false => self.id_of(Thing { alias: Some(Symbol::new(spelling)), ..Thing::of(target) }),
        }
    }

    fn mention(&self, file: FileId, target: Target, name: &str, range: TextRange) -> Occurrence {
        let (entity, at) = (self.id_as(target, name), FileRange { file, range });
        Occurrence { entity, at, access: Access::Read, written: Written::InPlace }
    }

    /// Those of the imports in every branch.
    pub(super) fn import_occurrences(
        &self,
        file: FileId,
        is_wanted: &dyn Fn(&str, TextRange) -> bool,
    ) -> Vec<Occurrence> {
        let (module, mut found) = (self.selected(file), Vec::new());
        for import in module.markup(self.db).imports.iter().filter(|import| !import.path.is_empty()) {
            let lengths = (1..=import.path.len()).chain([import.path.len()]);
            for (segment, length) in import.path.iter().chain([&import.name]).zip(lengths) {
                if is_wanted(segment.name.as_str(), segment.range) && !segment.name.as_str().starts_with('"') {
                    let path = joined(&import.path[..length]);
                    let target = if length < import.path.len() {
                        self.module_at(file, path)
                    } else {
                        self.target_at(module, path)
                    };
                    found.extend(target.map(|it| self.mention(file, it, segment.name.as_str(), segment.range)));
                }
            }
        }
        found
    }

    /// Those of all segments but the last, of a path in code.
    pub(super) fn qualifier_occurrences(&self, module: Module<'db>, written: &str, start: u32) -> Vec<Occurrence> {
        let (file, all) = (module.id(self.db).file(), Vec::from_iter(segments(written, start)));
        let mention = |index: usize| {
            let prefix = all[..=index].iter().map(|(name, _)| *name).collect::<Vec<_>>().join("::");
            let target = self.module_at(file, absolute(self.db, module, Symbol::new(&prefix)).0)?;
            Some(self.mention(file, target, all[index].0, all[index].1))
        };
        (0..all.len() - 1).map_while(mention).collect()
    }

    /// The names that a module imports, in the order of the text.
    pub(super) fn imported_ids(&self, module: Module<'db>) -> Vec<EntityId> {
        let names = other_names(self.db, module);
        let id =
            |name: Symbol| Some(self.id_as(self.target_at(module, names.imports.get(&name)?.path)?, name.as_str()));
        module.markup(self.db).imports.iter().filter_map(|import| id(import.name.name)).collect()
    }

    /// A file's declarations, and then those that only branches that are switched off have.
    pub(super) fn declared_ids(&self, file: FileId) -> Vec<EntityId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let modules = self.readings(file).filter(|it| it.markup(self.db).has_branches() || *it == self.selected(file));
        let keys = modules.flat_map(|module| items(self.db, module)).map(|item| item.key(self.db));
        keys.filter(|it| it.is_first_declaration() && seen.insert(it.name))
            .map(|it| self.id(Target::Global(it)))
            .collect()
    }

    /// What may follow an absolute path.
    pub(super) fn offered_by(&self, from: FileId, path: Symbol) -> Vec<EntityId> {
        let Some(Step { namespace, file }) = self.step(from, path) else { return Vec::new() };
        if *namespace == Namespace::Constants {
            let names = self.root.defines(self.db).iter().map(|(name, _)| Symbol::new(name));
            return names.map(|name| self.id(self.supplied(name))).collect();
        }
        let child = |name: String| self.id(Target::Module(from, Symbol::new(&format!("{path}::{name}"))));
        let declared = file.iter().flat_map(|file| self.declared_ids(file.id(self.db)));
        declared.chain(namespace.children(self.db).into_iter().map(child)).collect()
    }

    pub(super) fn importable_after(&self, file: FileId, offset: u32) -> Option<Vec<EntityId>> {
        let slots = &self.selected(file).markup(self.db).slots;
        let slot = &slots[slots.binary_search_by_key(&offset, |slot| slot.after).ok()?];
        if !slot.parents.is_empty() {
            return Some(self.offered_by(file, joined(&slot.parents)));
        }
        let names = first_segments(self.db, self.db.file_by_id(file));
        Some(names.iter().map(|name| self.id(Target::Module(file, Symbol::new(name)))).collect())
    }

    /// For each import, the segment that names the file from which it comes.
    pub(super) fn links(&self, file: FileId) -> Vec<Include> {
        let (module, mut links) = (self.selected(file), Vec::new());
        for import in module.markup(self.db).imports.iter().filter(|import| !import.path.is_empty()) {
            let path = joined(&import.path);
            let length = import.path.len() - usize::from(follow(self.db, module, path) != Found::Module);
            let last = import.path[..length].last().zip(self.step(file, joined(&import.path[..length])));
            links.extend(last.and_then(|(it, step)| Some(Include { range: it.range, target: step.file?.id(self.db) })));
        }
        links.sort_by_key(|link| link.range);
        links.dedup();
        links
    }
}
