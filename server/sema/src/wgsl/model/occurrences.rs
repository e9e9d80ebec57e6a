//! Where names stand, and which are in scope.

use syntax::preprocess::FileRange;
use syntax::wgsl::PlacedItem;
use syntax::wgsl::tree::DeclarationKind;
use syntax::{Anchor, Symbol, TextRange, TokenRange};

use super::{Module, Thing};
use crate::model::{Access, Occurrence, Visible, Written};
use crate::wgsl::checked::{Global, Reference, Target};
use crate::wgsl::queries::{self, Item};
use crate::wgsl::types::Ty;
use crate::wgsl::uses::entry_points;

/// An entry point's parameters and result, each with whether it is an input.
fn interface(entry: &Global) -> impl Iterator<Item = (Ty, bool)> {
    let parameters = entry.signature().into_iter().flat_map(|signature| &signature.parameters);
    parameters.map(|parameter| (parameter.ty, true)).chain([(entry.ty, false)])
}

impl Module<'_> {
    /// The last item whose first token starts at or before the offset.
    pub(super) fn index_at(&self, offset: u32) -> Option<usize> {
        self.text().items.partition_point(|item| item.range(TokenRange::single(0)).start <= offset).checked_sub(1)
    }

    fn touching(&self, range: TextRange) -> impl Iterator<Item = usize> {
        let items = &self.text().items;
        let first = items.partition_point(|item| item.start + item.lexed.length() < range.start);
        first..self.index_at(range.end).map_or(0, |last| last + 1)
    }

    /// Whether the built-in value that a token names is an input. A struct that is both counts as an output.
    fn is_input(&self, item: Item<'_>, token: u32) -> bool {
        let (db, key) = (self.db, item.key(self.db));
        if let DeclarationKind::Function(function) = &queries::head_tree(db, item).1.kind {
            return function.parameters.iter().any(|parameter| parameter.at.contains(token));
        }
        let mut ends = entry_points(db, self.file).flat_map(|entry| interface(queries::global(db, entry)));
        let mut own = ends.by_ref().filter(|(ty, _)| matches!(ty, Ty::Struct(it) if it.item == Some(key))).peekable();
        own.peek().is_some() && own.all(|(_, is_input)| is_input)
    }

    fn item_occurrences(
        &self,
        index: usize,
        is_wanted: impl Fn(&PlacedItem, u32) -> bool,
        found: &mut Vec<Occurrence>,
    ) {
        let (placed, item) = (&self.text().items[index], self.items()[index]);
        let references = queries::parts(self.db, item).flat_map(|part| &part.references);
        for &Reference { token, target, usage } in references.filter(|it| is_wanted(placed, it.token)) {
            let entity = match target {
                Target::Local(local) => self.local_id(placed.key, local),
                Target::Value(value) if value.goes_both_ways() => {
                    self.id_of(Thing { target, function: None, is_input: self.is_input(item, token) })
                }
                _ => self.id(target),
            };
            let at = FileRange { file: self.file.id(self.db), range: placed.range(TokenRange::single(token)) };
            found.push(Occurrence { entity, at, access: usage, written: Written::InPlace });
        }
    }

    pub(super) fn occurrences_in(&self, range: TextRange) -> Vec<Occurrence> {
        let touches = |placed: &PlacedItem, token| {
            let own = placed.range(TokenRange::single(token));
            own.start <= range.end && range.start <= own.end
        };
        let mut found = Vec::new();
        self.touching(range).for_each(|index| self.item_occurrences(index, touches, &mut found));
        found
    }

    /// A struct's `position` is one thing to a vertex shader and another to a fragment shader. Here it
    /// occurs once for each entry point in the range that takes or returns the struct.
    pub(super) fn occurrences_by_entry_point(&self, range: TextRange) -> Vec<Occurrence> {
        let (mut found, mut all, mut own) = (self.occurrences_in(range), Vec::new(), Vec::new());
        for entry in entry_points(self.db, self.file).map(|item| queries::global(self.db, item)) {
            let is_inside = self.locate(entry.anchor()).is_some_and(|at| range.cover(at.range) == range);
            for (ty, is_input) in interface(entry) {
                for (at, target) in self.two_way_values(ty) {
                    let entity = self.id_of(Thing { target, function: None, is_input });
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
        let (name, mut found) = (Symbol::new(name), Vec::new());
        for (index, placed) in self.text().items.iter().enumerate() {
            if placed.lexed.tokens.iter().any(|token| token.text == name) {
                self.item_occurrences(
                    index,
                    |placed, token| placed.lexed.tokens[token as usize].text == name,
                    &mut found,
                );
            }
        }
        found
    }

    pub(super) fn visible_at(&self, offset: u32) -> Vec<Visible> {
        let keys = self.text().items.iter().map(|item| item.key);
        let globals = keys.filter(|key| key.ordinal == 0 && key.name != Symbol::empty());
        let mut visible: Vec<_> =
            globals.map(|key| Visible { entity: self.id(Target::Global(key)), depth: 0 }).collect();
        if let Some(index) = self.index_at(offset)
            && let Some(body) = queries::body(self.db, self.items()[index])
        {
            let placed = &self.text().items[index];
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
