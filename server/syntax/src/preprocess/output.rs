//! A preprocessed program, and the ways between its tokens and the text of its files.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::FileId;
use super::macros::{ChunkRange, Macro, Macros};
use super::run::{Origin, Run};
use crate::{Anchor, Code, ItemKey, ItemTokens, Source, Symbol, TextRange, Token, TokenRange};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileRange {
    pub file: FileId,
    pub range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileProblem {
    pub code: &'static Code,
    pub at: FileRange,
    pub message: String,
    pub related: Vec<(FileRange, String)>,
}

/// A directive that the preprocessor leaves to the dialect, such as `#version` or `#pragma`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub name: Symbol,
    pub at: FileRange,
    pub arguments: Vec<(Token, FileRange)>,
    pub tokens_before: u32,
}

/// Where some tokens stand in the text.
#[derive(Clone, Debug)]
pub struct Located<'a> {
    pub at: FileRange,
    /// The macros whose bodies supplied the first token, innermost first.
    pub macros: Vec<&'a Macro>,
}

pub(super) struct PlacedRun {
    pub run: Arc<Run>,
    pub file: FileId,
    pub offset: u32,
    pub end: u32,
    pub first_token: u32,
}

impl PlacedRun {
    fn in_file(&self, origin: Origin) -> FileRange {
        FileRange { file: self.file, range: origin.range.shifted(self.offset) }
    }
}

#[derive(Default)]
pub struct Preprocessed {
    /// The very start of the root file, for what has no better place.
    pub start: FileRange,
    pub items: Vec<(ItemKey, ItemTokens)>,
    pub problems: Vec<FileProblem>,
    pub directives: Vec<Directive>,
    /// The macros in force at the end.
    pub macros: Macros,
    /// Some text is missing, so a name that nothing declares may be no mistake.
    pub is_incomplete: bool,
    pub sources: FxHashMap<FileId, Source>,
    /// For each included file, the `#include` in the root file that first led to it.
    pub included_at: FxHashMap<FileId, FileRange>,
    /// The path in each `#include` that was reached, and the file that it names.
    pub includes: Vec<(FileRange, FileId)>,
    pub(super) runs: Vec<PlacedRun>,
    /// For each item, the index of its first token in the whole program.
    pub(super) first_tokens: Vec<u32>,
    /// For each name, the first item that has it and how many do.
    pub(super) first_named: FxHashMap<Symbol, (u32, u32)>,
    pub(super) later_named: FxHashMap<ItemKey, u32>,
}

impl Preprocessed {
    pub(super) fn set_items(&mut self, items: Vec<ItemTokens>) {
        self.first_named.reserve(items.len());
        self.first_tokens.reserve(items.len());
        self.items.reserve(items.len());
        let mut token_count = 0;
        for (item, index) in items.into_iter().zip(0..) {
            let (_, count) = self.first_named.entry(item.name).or_insert((index, 0));
            let key = ItemKey { name: item.name, ordinal: *count, module: Default::default() };
            *count += 1;
            if key.ordinal > 0 {
                self.later_named.insert(key, index);
            }
            self.first_tokens.push(token_count);
            token_count += item.tokens.len() as u32;
            self.items.push((key, item));
        }
    }

    /// The directives that come before an item, given by its index.
    pub fn directives_before(&self, item: usize) -> &[Directive] {
        &self.directives
            [..self.directives.partition_point(|directive| directive.tokens_before <= self.first_tokens[item])]
    }

    /// The last item that ends before a directive, and the last that starts before it.
    pub fn items_before(&self, directive: &Directive) -> [Option<ItemKey>; 2] {
        let started = self.first_tokens[..self.items.len()].partition_point(|&first| first < directive.tokens_before);
        let last = started.checked_sub(1);
        let is_inside = last
            .is_some_and(|at| self.first_tokens[at] + self.items[at].1.tokens.len() as u32 > directive.tokens_before);
        [started.checked_sub(1 + usize::from(is_inside)), last].map(|index| Some(self.items[index?].0))
    }

    pub fn item_index(&self, key: ItemKey) -> Option<usize> {
        Some(if key.ordinal == 0 { self.first_named.get(&key.name)?.0 } else { *self.later_named.get(&key)? } as usize)
    }

    /// In order, the items that touch a range of a file, and some of their neighbours.
    pub fn items_near(&self, file: FileId, range: TextRange) -> Vec<usize> {
        let (mut found, started_by) = (Vec::new(), |token| self.first_tokens.partition_point(|&first| first <= token));
        for placed in self.runs.iter().filter(|it| it.file == file && it.offset <= range.end && range.start <= it.end) {
            let first = started_by(placed.first_token).saturating_sub(1).max(found.last().map_or(0, |last| last + 1));
            found.extend(first..started_by(placed.first_token + placed.run.tokens.len() as u32));
        }
        found
    }

    pub(super) fn resolve(&self, place: ChunkRange) -> Option<FileRange> {
        let chunk = self.sources.get(&place.file)?.chunks.iter().find(|placed| placed.id == place.chunk)?;
        Some(FileRange { file: place.file, range: place.range.shifted(chunk.start) })
    }

    /// Where a macro's name stands in its `#define`; `None` for a predefined one.
    pub fn definition_of(&self, definition: &Macro) -> Option<FileRange> {
        self.resolve(definition.defined_at?)
    }

    fn run_of(&self, token: u32) -> Option<&PlacedRun> {
        self.runs[..self.runs.partition_point(|placed| placed.first_token <= token)].last()
    }

    fn origin(&self, token: u32) -> Option<(&PlacedRun, Origin)> {
        let placed = self.run_of(token)?;
        Some((placed, *placed.run.effects.origins.get((token - placed.first_token) as usize)?))
    }

    pub fn locate(&self, anchor: Anchor) -> Option<Located<'_>> {
        self.locate_in(self.item_index(anchor.item)?, anchor.tokens)
    }

    /// The same, for an item that is given by its index.
    pub fn locate_in(&self, item: usize, TokenRange { start, end }: TokenRange) -> Option<Located<'_>> {
        let base = self.first_tokens[item];
        let (last_run, last) = self.origin(base + end.max(1) - 1)?;
        let (run, first) = if start < end { self.origin(base + start)? } else { (last_run, last) };
        let (mut at, last) = (run.in_file(first), last_run.in_file(last));
        if start == end && end > 0 {
            at.range.start = at.range.end;
        } else if last.file == at.file {
            at.range = at.range.cover(last.range);
        }
        let expansion = |origin: Origin| origin.expansion.map(|index| &run.run.effects.expansions[index as usize]);
        let chain = std::iter::successors(expansion(first), |inner| expansion(inner.name));
        Some(Located { at, macros: chain.map(|expansion| &*expansion.definition).collect() })
    }

    /// Where [`Preprocessed::locate_in`] puts each of an item's tokens.
    pub fn token_places(&self, item: usize) -> impl Iterator<Item = FileRange> {
        let first = self.first_tokens[item];
        let runs = &self.runs[self.runs.partition_point(|placed| placed.first_token <= first).saturating_sub(1)..];
        let places = runs.iter().flat_map(move |placed| {
            let origins = placed.run.effects.origins.iter().skip(first.saturating_sub(placed.first_token) as usize);
            origins.map(|&origin| placed.in_file(origin))
        });
        places.take(self.items[item].1.tokens.len())
    }

    /// The file that a token is written in. It is much quicker than [`Preprocessed::locate`].
    pub fn file_of(&self, anchor: Anchor) -> Option<FileId> {
        let token = self.first_tokens[self.item_index(anchor.item)?] + anchor.tokens.start;
        Some(self.run_of(token)?.file)
    }

    fn runs_around(&self, file: FileId, offset: u32) -> impl Iterator<Item = &PlacedRun> {
        let starts = self.runs.iter().filter(move |placed| placed.file == file && placed.offset <= offset);
        let nearest = starts.clone().map(|placed| placed.offset).max();
        starts.filter(move |placed| Some(placed.offset) == nearest)
    }

    /// The tokens written at an offset or ending there. A macro's argument may stand for several.
    pub fn tokens_at(&self, file: FileId, offset: u32) -> Vec<Anchor> {
        let mut found = Vec::new();
        for placed in self.runs_around(file, offset) {
            for (index, origin) in placed.run.effects.origins.iter().enumerate() {
                let range = placed.in_file(*origin).range;
                if origin.expansion.is_none() && range.start <= offset && offset <= range.end {
                    let token = placed.first_token + index as u32;
                    let item = self.first_tokens.partition_point(|&first| first <= token) - 1;
                    let tokens = TokenRange::single(token - self.first_tokens[item]);
                    found.push(Anchor { item: self.items[item].0, tokens });
                }
            }
        }
        found
    }

    /// The macro whose name is used at an offset, and that name's range.
    pub fn macro_at(&self, file: FileId, offset: u32) -> Option<(&Macro, TextRange)> {
        self.runs_around(file, offset).find_map(|placed| {
            placed.run.effects.expansions.iter().find_map(|expansion| {
                let range = placed.in_file(expansion.name).range;
                let is_hit = expansion.name.expansion.is_none() && range.start <= offset && offset <= range.end;
                is_hit.then_some((&*expansion.definition, range))
            })
        })
    }
}
