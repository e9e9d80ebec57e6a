//! Where names stand, and which are in scope.

use rustc_hash::FxHashSet;
use syntax::preprocess::{FileId, FileRange};
use syntax::wgsl::tree::DeclarationKind;
use syntax::{Anchor, Symbol, TextRange, TokenRange};

use super::paths::segments;
use super::{Analysis, Thing};
use crate::model::{Access, Occurrence, Visible, Written, touches};
use crate::wgsl::checked::{Global, Reference, Target};
use crate::wgsl::lookup::placeholder;
use crate::wgsl::module::{Module, is_plain};
use crate::wgsl::queries::{self, Item};
use crate::wgsl::types::Ty;
use crate::wgsl::uses::{entry_points, imported_items};

/// A test of a name and of where it stands.
type Filter<'a> = &'a dyn Fn(&str, TextRange) -> bool;

/// The part of a word that names its target: a path's last segment, or the name in a placeholder.
fn naming_part(written: &str, start: u32) -> Option<(&str, TextRange)> {
    let Some((name, _)) = placeholder(written) else { return segments(written, start).last() };
    let start = start + written.find(name)? as u32;
    Some((name, TextRange::new(start, start + name.len() as u32)))
}

/// Of several at one place, the first is kept.
fn in_order(mut found: Vec<Occurrence>) -> Vec<Occurrence> {
    found.sort_by_key(|occurrence| occurrence.at);
    found.dedup_by_key(|occurrence| occurrence.at);
    found
}

/// An entry point's parameters and result, each with whether it is an input.
fn interface(entry: &Global) -> impl Iterator<Item = (Ty, bool)> {
    let parameters = entry.signature().into_iter().flat_map(|signature| &signature.parameters);
    parameters.map(|parameter| (parameter.ty, true)).chain([(entry.ty, false)])
}

impl<'db> Analysis<'db> {
    /// The last item whose first token starts at or before the offset.
    pub(super) fn index_at(&self, module: Module<'db>, offset: u32) -> Option<usize> {
        let items = &module.outline(self.db).items;
        items.partition_point(|item| item.range(TokenRange::single(0)).start <= offset).checked_sub(1)
    }

    fn touching(&self, module: Module<'db>, range: TextRange) -> std::ops::Range<usize> {
        let items = &module.outline(self.db).items;
        let first = items.partition_point(|item| item.start + item.lexed.length() < range.start);
        first..self.index_at(module, range.end).map_or(0, |last| last + 1)
    }

    /// Whether the built-in value that a token names is an input. A struct that is both counts as an output.
    fn is_input(&self, item: Item<'_>, token: u32) -> bool {
        let (db, key) = (self.db, item.key(self.db));
        if let DeclarationKind::Function(function) = &queries::head_tree(db, item).1.kind {
            return function.parameters.iter().any(|parameter| parameter.at.contains(token));
        }
        let mut ends = entry_points(db, self.root).flat_map(|entry| interface(queries::global(db, entry)));
        let mut own = ends.by_ref().filter(|(ty, _)| matches!(ty, Ty::Struct(it) if it.item == Some(key))).peekable();
        own.peek().is_some() && own.all(|(_, is_input)| is_input)
    }

    fn item_occurrences(&self, module: Module<'db>, index: usize, is_wanted: Filter<'_>, found: &mut Vec<Occurrence>) {
        let (outline, item) = (module.outline(self.db), queries::items(self.db, module)[index]);
        let placed = &outline.items[index];
        let written = |token| {
            let range = placed.range(TokenRange::single(token));
            (&outline.text[range.start as usize..range.end as usize], range.start)
        };
        for &Reference { token, target, usage } in queries::parts(self.db, item).flat_map(|part| &part.references) {
            let (text, start) = written(token);
            let Some((name, range)) = naming_part(text, start).filter(|&(name, at)| is_wanted(name, at)) else {
                continue;
            };
            let entity = match target {
                Target::Local(local) => self.local_id(placed.key, local),
                Target::Value(value) if value.goes_both_ways() => {
                    self.id_of(Thing { is_input: self.is_input(item, token), ..Thing::of(target) })
                }
                _ => self.id_as(target, name),
            };
            let at = FileRange { file: outline.module.file(), range };
            found.push(Occurrence { entity, at, access: usage, written: Written::InPlace });
        }
        if is_plain(self.db, module.file(self.db)) {
            return;
        }
        for (_, token) in placed.lexed.tokens.iter().zip(0..).filter(|(token, _)| token.text.as_str().contains("::")) {
            let (text, start) = written(token);
            if segments(text, start).any(|(name, range)| is_wanted(name, range)) {
                let qualifiers = self.qualifier_occurrences(module, text, start).into_iter();
                let spelling = |range: TextRange| &outline.text[range.start as usize..range.end as usize];
                found.extend(qualifiers.filter(|it| is_wanted(spelling(it.at.range), it.at.range)));
            }
        }
    }

    pub(super) fn occurrences_in(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let is_wanted = &|_: &str, own| touches(own, range);
        let mut found = self.import_occurrences(file, is_wanted);
        for module in self.readings(file) {
            self.touching(module, range).for_each(|index| self.item_occurrences(module, index, is_wanted, &mut found));
        }
        in_order(found)
    }

    /// Those that are part of the linked program.
    fn linked_occurrences(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let (module, mut found) = (self.selected(file), Vec::new());
        let (items, imported) =
            (queries::items(self.db, module), FxHashSet::from_iter(imported_items(self.db, self.root)));
        for index in self.touching(module, range).filter(|&it| module == self.root || imported.contains(&items[it])) {
            self.item_occurrences(module, index, &|_, own| touches(own, range), &mut found);
        }
        found
    }

    /// A struct's `position` is one thing to a vertex shader and another to a fragment shader. Here it
    /// occurs once for each entry point in the range that takes or returns the struct.
    pub(super) fn occurrences_by_entry_point(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let (mut found, mut all, mut own) = (self.linked_occurrences(file, range), Vec::new(), Vec::new());
        for entry in entry_points(self.db, self.root).map(|item| queries::global(self.db, item)) {
            let is_inside =
                self.locate(entry.anchor()).is_some_and(|at| at.file == file && range.cover(at.range) == range);
            for (ty, is_input) in interface(entry) {
                for (at, target) in self.two_way_values(ty) {
                    let entity = self.id_of(Thing { is_input, ..Thing::of(target) });
                    all.push(at);
                    own.extend(is_inside.then_some(Occurrence {
                        entity,
                        at,
                        access: Access::Read,
                        written: Written::InPlace,
                    }));
                }
            }
        }
        found.retain(|occurrence| !all.contains(&occurrence.at));
        found.extend(own);
        found
    }

    fn two_way_values(&self, ty: Ty) -> Vec<(FileRange, Target)> {
        let Ty::Struct(definition) = ty else { return Vec::new() };
        let Some((key, item)) = definition.item.and_then(|key| Some((key, self.item(key)?))) else { return Vec::new() };
        let references = queries::head(self.db, item).references.iter();
        let values = references.filter(|it| matches!(it.target, Target::Value(value) if value.goes_both_ways()));
        values
            .filter_map(|it| {
                Some((self.locate(Anchor { item: key, tokens: TokenRange::single(it.token) })?, it.target))
            })
            .collect()
    }

    pub(super) fn occurrences_named(&self, name: &str) -> Vec<Occurrence> {
        let (is_wanted, mut found) = (&|own: &str, _| own == name, Vec::new());
        let files = self.files().filter(|&file| crate::model::text(self.db, file).string.contains(name));
        for file in files.map(|file| file.id(self.db)) {
            found.extend(self.import_occurrences(file, is_wanted));
            for module in self.readings(file) {
                for (index, placed) in module.outline(self.db).items.iter().enumerate() {
                    let text = &module.outline(self.db).text[placed.start as usize..][..placed.lexed.length() as usize];
                    if text.contains(name) {
                        self.item_occurrences(module, index, is_wanted, &mut found);
                    }
                }
            }
        }
        in_order(found)
    }

    pub(super) fn visible_at(&self, file: FileId, offset: u32) -> Vec<Visible> {
        let selected = self.selected(file);
        let is_off = selected.is_left_out(self.db, offset);
        let module = if is_off { selected.with_all_branches(self.db) } else { selected };
        let globals = self.imported_ids(selected).into_iter().chain(self.declared_ids(file));
        let mut visible: Vec<_> = globals.map(|entity| Visible { entity, depth: 0 }).collect();
        if let Some(index) = self.index_at(module, offset)
            && let Some(body) = queries::body(self.db, queries::items(self.db, module)[index])
        {
            let placed = &module.outline(self.db).items[index];
            // The word that is being typed has not ended.
            let is_past = |(range, token): &(&TextRange, &syntax::wgsl::Token)| {
                range.end + placed.start + u32::from(token.text != Symbol::empty()) <= offset
            };
            let next = placed.lexed.ranges.iter().zip(placed.lexed.tokens.iter()).take_while(is_past).count() as u32;
            let is_open = |scope: TokenRange| scope.contains(next) || (body.tree.is_unbalanced && scope.end == next);
            for (local, index) in body.checked.locals.iter().zip(0..) {
                if is_open(local.scope) && local.name != Symbol::empty() {
                    visible.push(Visible { entity: self.local_id(placed.key, index), depth: local.depth });
                }
            }
        }
        visible
    }
}
