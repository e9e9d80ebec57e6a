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

    fn of_tokens(&self, item: usize, chosen: impl Iterator<Item = u32>) -> impl Iterator<Item = Occurrence> {
        let chosen: Vec<u32> = chosen.collect();
        let mentions = if chosen.is_empty() { Vec::new() } else { self.mentions_of(item, &chosen) };
        mentions.into_iter().flat_map(move |mention| self.placed(item, mention))
    }

    fn of_names(&self, is_wanted: impl Fn(Symbol) -> bool) -> Vec<Occurrence> {
        let chosen = |item| (0..).zip(self.tokens(item)).filter(|(_, it)| is_wanted(it.text)).map(|(index, _)| index);
        (0..self.items.len()).flat_map(|item| self.of_tokens(item, chosen(item))).collect()
    }

    /// Of the tokens that are written there, or that come from a macro that is used there.
    fn touching(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let is_hit = |(_, at): &(u32, FileRange)| at.file == file && touches(at.range, range);
        let chosen = |item| (0..).zip(self.program.token_places(item)).filter(is_hit).map(|(index, _)| index);
        self.items_touching(file, range).flat_map(|item| self.of_tokens(item, chosen(item))).collect()
    }

    pub(super) fn used_in(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let mut found = self.touching(file, range);
        found.retain(|it| encloses(range, it.used_at().range));
        found
    }

    pub(super) fn written_in(&self, file: FileId, range: TextRange) -> Vec<Occurrence> {
        let text = self.text(file);
        let words = || text.touching(range).filter(|&index| text.is(index, LexemeKind::Word));
        let mut found = self.touching(file, range);
        found.retain(|occurrence| !matches!(occurrence.written, Written::InMacro { .. }));

        // A macro's body means what it means where the macro is used, which may be in any item.
        let is_in_macro = |&index: &usize| {
            text.directive_of(index).is_some_and(|it| text.directive_name(it) == "define" && index > it.start + 2)
        };
        let in_macros: FxHashSet<Symbol> =
            words().filter(is_in_macro).map(|it| Symbol::new(text.spelling(it))).collect();
        if !in_macros.is_empty() {
            let anywhere = self.of_names(|name| in_macros.contains(&name));
            found.extend(anywhere.into_iter().filter(|it| matches!(it.written, Written::InMacro { .. })));
        }
        found.retain(|occurrence| occurrence.at.file == file && touches(occurrence.at.range, range));
        self.add_macros(&mut found, file, words());
        found.sort_by_key(|occurrence| (occurrence.at.range.start, occurrence.written == Written::Pasted));
        found
    }

    pub(super) fn named(&self, name: &str) -> Vec<Occurrence> {
        let symbol = Symbol::new(name);
        let mut found = self.of_names(|text| text == symbol);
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
