//! From the tokens that name things to the places where those names are written.

use rustc_hash::FxHashSet;
use syntax::preprocess::{FileId, FileRange};
use syntax::{Symbol, TextRange, TokenRange};

use super::CFamily;
use super::mentions::Mention;
use crate::model::{LexemeKind, Occurrence, Written, encloses, touches};

impl CFamily<'_> {
    /// Usually one. A macro's body may have the word in several places that cannot be told apart.
    pub(super) fn placed(&self, item: usize, mention: Mention) -> Vec<Occurrence> {
        let Mention { token, entity, access } = mention;
        let Some(located) = self.program.locate(self.anchor(item, TokenRange::single(token))) else {
            return Vec::new();
        };
        let occurrence = |at, written| Occurrence { entity, at, access, written };
        let Some(supplier) = located.macros.first() else { return vec![occurrence(located.at, Written::InPlace)] };
        let places = self.places_in_body(supplier, self.tokens(item), token as usize);
        if places.is_empty() {
            return vec![occurrence(located.at, Written::Pasted)];
        }
        places.into_iter().map(|at| occurrence(at, Written::InMacro { used_at: located.at })).collect()
    }

    fn in_items(&self, items: impl Iterator<Item = usize>, is_wanted: impl Fn(Symbol) -> bool) -> Vec<Occurrence> {
        let mut found = Vec::new();
        for item in items {
            let tokens = self.tokens(item);
            if tokens.iter().any(|token| is_wanted(token.text)) {
                let mentions = self.mentions(item).into_iter().filter(|it| is_wanted(tokens[it.token as usize].text));
                found.extend(mentions.flat_map(|mention| self.placed(item, mention)));
            }
        }
        found
    }

    pub(super) fn used_in(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let mut found = self.in_items(self.items_touching(file, range), |_| true);
        found.retain(|it| it.used_at().file == file && encloses(range, it.used_at().range));
        found
    }

    pub(super) fn written_in(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let text = self.text(file);
        let words = || text.touching(range).filter(|&index| text.is(index, LexemeKind::Word));
        let mut found = self.in_items(self.items_touching(file, range), |_| true);
        found.retain(|occurrence| !matches!(occurrence.written, Written::InMacro { .. }));

        // A macro's body means what it means where the macro is used, which may be in any item.
        let is_in_macro = |&index: &usize| {
            text.directive_of(index).is_some_and(|it| text.directive_name(it) == "define" && index > it.start + 2)
        };
        let in_macros: FxHashSet<Symbol> =
            words().filter(is_in_macro).map(|it| Symbol::new(text.spelling(it))).collect();
        if !in_macros.is_empty() {
            let anywhere = self.in_items(0..self.items.len(), |name| in_macros.contains(&name));
            found.extend(anywhere.into_iter().filter(|it| matches!(it.written, Written::InMacro { .. })));
        }
        found.retain(|occurrence| occurrence.at.file == file && touches(occurrence.at.range, range));
        self.add_macros(&mut found, file, words());
        found.sort_by_key(|occurrence| (occurrence.at.range.start, occurrence.written == Written::Pasted));
        found
    }

    pub(super) fn named(&self, name: &str) -> Vec<Occurrence> {
        let symbol = Symbol::new(name);
        let mut found = self.in_items(0..self.items.len(), |text| text == symbol);
        for file in self.files() {
            let text = self.text(file);
            self.add_macros(&mut found, file, text.indices().filter(|&index| text.spelling(index) == name));
        }
        found
    }

    /// Adds those of `words` that name a macro or a macro's parameter, and nothing that was found.
    fn add_macros(&self, found: &mut Vec<Occurrence>, file: FileId, words: impl Iterator<Item = usize>) {
        let taken: FxHashSet<FileRange> =
            found.iter().filter(|it| it.written != Written::Pasted).map(|it| it.at).collect();
        let text = self.text(file);
        let free = words.filter(|&index| !taken.contains(&FileRange { file, range: text.range(index) }));
        found.extend(free.filter_map(|index| self.macro_occurrence(file, index)));
    }
}
