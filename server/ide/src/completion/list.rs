//! Gathers, ranks and describes the names and words that fit a place in a program.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sema::model::{Conversion, EntityId, Filter, Kind, LexemeKind, Section, TypeId, WordKind};
use syntax::TextRange;

use super::items::{self, Subject};
use super::library::Library;
use super::{Completion, CompletionKind, CompletionOptions, Completions, Described, paths, swizzles};
use crate::program::{Program, is_builtin, is_function, is_type};

/// Past this many names, looking up each one's declaration and comment would be felt.
const MOST_DESCRIBED: usize = 1000;
/// Where one of these is a keyword, a new name follows it.
const INTRODUCERS: [&str; 8] = ["let", "var", "fn", "alias", "override", "struct", "class", "enum"];

pub(super) fn completions(program: &Program<'_>, offset: u32, options: &CompletionOptions) -> Completions {
    let text = program.text;
    if let Some(paths) = paths::completions(program, offset) {
        return paths;
    }
    let word = text.word_at(offset);
    let index = word.unwrap_or_else(|| text.index_from(offset));
    let replaces = word.map_or(TextRange::new(offset, offset), |word| text.range(word));
    let follows_literal =
        |kind| word.is_none() && index > 0 && text.is(index - 1, kind) && text.range(index - 1).end >= offset;
    if program.is_in_comment(offset) || follows_literal(LexemeKind::Number) || follows_literal(LexemeKind::String) {
        return Completions::default();
    }
    let has_arguments = matches!(text.spelling(index + usize::from(word.is_some())), "(" | "<" | "=")
        || program.importable(index).is_some();
    let typed = text.slice(TextRange::new(replaces.start, offset));
    let mut list = List {
        program,
        index,
        offset,
        has_arguments,
        filter: Filter::default(),
        expected: Vec::new(),
        items: Vec::new(),
    };
    let mut result = Completions { replaces, ..Completions::default() };
    if let Some(names) = program.qualified_names(index) {
        let owner = index.checked_sub(2).and_then(|last| Some((program.operand_start(last)?, last)));
        list.expected = owner.map(|(first, _)| program.expected(first).types).unwrap_or_default();
        names.into_iter().for_each(|id| list.add_entity(id));
        if let Some(vector) = owner.and_then(|(_, last)| program.model.ty(program.operand_type(last)?).vector) {
            swizzles::add(&mut list, vector, typed);
            result.is_incomplete = true;
        }
        list.add_placed_words();
    } else if list.add_placed_words() {
        result.is_incomplete = !typed.is_empty();
        if options.follows_trigger {
            return result;
        }
        list.filter = Filter::while_typing(typed);
        list.add_names();
    }
    list.sort();
    Completions { alphabetical: list.alphabetical(), items: list.finish(&options.described), ..result }
}

/// Items are added nearest first, and sorted by how well their types fit.
pub(super) struct List<'a> {
    pub program: &'a Program<'a>,
    /// The lexeme that is being typed, or that would come after it.
    index: usize,
    offset: u32,
    /// What follows is what a snippet would add, or it is an import and nothing may follow.
    has_arguments: bool,
    /// Only names that pass it are listed. All that is in scope takes ten times as long to send and to read.
    filter: Filter<'a>,
    expected: Vec<TypeId>,
    pub items: Vec<Candidate>,
}

pub(super) struct Candidate {
    fit: Conversion,
    item: Completion,
    subject: Subject,
}

impl List<'_> {
    fn sort(&mut self) {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.items.len(), FxBuildHasher);
        let mut is_first = Vec::from_iter(self.items.iter().map(|it| seen.insert(&it.item.label))).into_iter();
        self.items.retain(|_| is_first.next() == Some(true));
        if !self.expected.is_empty() {
            self.items.sort_by_cached_key(|it| it.fit);
        }
    }

    /// The longest run of built-ins that fit equally well.
    fn alphabetical(&self) -> Range<usize> {
        let class = |it: &Candidate| matches!(it.subject, Subject::Builtin).then_some(it.fit);
        let (mut start, mut longest) = (0, 0..0);
        for run in self.items.chunk_by(|a, b| class(a) == class(b)) {
            if class(&run[0]).is_some() && run.len() > longest.len() {
                longest = start..start + run.len();
            }
            start += run.len();
        }
        longest
    }

    fn finish(self, described: &Described) -> Vec<Completion> {
        let (program, mut declared) = (self.program, 0);
        let mut is_affordable = |id| {
            is_builtin(&program.model.entity(id)) || {
                declared += 1;
                declared <= MOST_DESCRIBED
            }
        };
        let complete = |(rank, Candidate { mut item, subject, .. })| {
            match subject {
                _ if !described.includes(rank, &item) => {}
                Subject::Entity(id) if is_affordable(id) => describe(program, id, &mut item),
                Subject::Builtin if let Some(id) = program.model.builtin(&item.label) => {
                    describe(program, id, &mut item)
                }
                Subject::Word { detail, word } => {
                    (item.detail, item.documentation) = (detail.to_owned(), Some(word.documentation.to_owned()))
                }
                Subject::Entity(_) | Subject::Builtin | Subject::None => {}
            }
            item
        };
        self.items.into_iter().enumerate().map(complete).collect()
    }

    pub fn push(&mut self, fit: Conversion, item: Completion) {
        self.items.push(Candidate { fit, item, subject: Subject::None });
    }

    pub fn fit(&self, ty: Option<TypeId>) -> Conversion {
        let conversions = self.expected.iter().filter_map(|&to| Some(self.program.model.conversion(ty?, to)));
        conversions.min().filter(|&best| best <= Conversion::Implicit).unwrap_or(Conversion::None)
    }

    /// The lexeme before the cursor's, if it is on the same line.
    fn previous(&self) -> Option<usize> {
        let text = self.program.text;
        self.index.checked_sub(1).filter(|&it| self.offset <= text.line_end(text.range(it).end))
    }

    /// The directive that the cursor is in, and the cursor's place among its lexemes.
    fn directive(&self) -> Option<(&str, usize)> {
        let (text, previous) = (self.program.text, self.previous()?);
        text.directive_of(previous).map(|directive| (text.directive_name(directive), self.index - directive.start))
    }

    /// Returns whether names may stand here too.
    fn add_placed_words(&mut self) -> bool {
        let sections = self.program.sections_at(self.index);
        sections.iter().for_each(|section| self.add_section(section));
        let builtins = self.program.container(self.index).map(|word| self.program.model.builtins_inside(word));
        builtins.iter().flatten().for_each(|&id| self.add_entity(id));
        sections.iter().all(|section| section.is_among_names) && builtins.is_none_or(|builtins| builtins.is_empty())
    }

    fn add_names(&mut self) {
        let (program, model) = (self.program, self.program.model);
        let only_macros = match self.directive() {
            Some(("if" | "elif" | "ifdef" | "ifndef" | "undef", _)) => true,
            Some(("define", 3..)) => false,
            Some(_) => return,
            None if self.is_new_name() => return,
            None => false,
        };
        let filter = self.filter;
        // It comes first, since the rest may have to wait for the thread that is checking the function.
        let library = (!only_macros).then(|| Library::of(program));
        let expected = program.expected(self.index);
        // A statement may be starting under one that was left unfinished.
        let is_value = expected.is_value && self.previous().is_some();
        self.expected = expected.types;
        let mut visible = model.visible(program.file, self.offset.min(program.text.range(self.index).start), filter);
        visible.retain(|it| !only_macros || model.entity(it.entity).kind == Kind::Macro);
        visible.sort_by_key(|it| it.depth);
        self.items.reserve(visible.len() + library.as_ref().map_or(0, |it| it.entries.len()));
        visible.into_iter().rev().for_each(|it| self.add_entity(it.entity));
        if let Some(library) = library {
            for index in program.switched_off_names(self.index) {
                let (name, ty) = (program.text.spelling(index), program.text.before(index));
                let item = Completion::new(name.to_owned(), CompletionKind::Variable, format!("{ty} {name}"));
                self.push(Conversion::None, item);
            }
            self.add_library(&library, is_value);
        }
    }

    fn add_library(&mut self, library: &Library, is_value: bool) {
        let takes_calls = self.takes_calls();
        for (entry, fit) in library.entries.iter().zip(library.fits(self.program.model, &self.expected)) {
            // The very type that is wanted may have a constructor.
            let is_in_place = !is_value || entry.starts_values || fit == Conversion::Same;
            if is_in_place && self.filter.passes_known(entry.label, entry.letters) {
                let takes_snippet =
                    if let Subject::Builtin = entry.subject { takes_calls } else { !self.has_arguments };
                let snippet = entry.snippet.filter(|_| takes_snippet).map(Cow::Borrowed);
                let item = Completion { snippet, ..Completion::new(entry.label, entry.kind, String::new()) };
                self.items.push(Candidate { fit, item, subject: entry.subject });
            }
        }
    }

    /// Whether a function is completed with its arguments.
    fn takes_calls(&self) -> bool {
        !self.has_arguments && self.directive().is_none()
    }

    /// Whether a type or a word like `let` comes just before on the line, so that a name is being declared.
    fn is_new_name(&self) -> bool {
        let (text, previous) = (self.program.text, self.previous());
        let meaning = previous.and_then(|last| self.program.meaning(self.program.word_ending_at(last)?));
        let is_keyword = |word| self.program.model.vocabulary().word(WordKind::Keyword, word).is_some();
        meaning.is_some_and(|id| is_type(&self.program.model.entity(id)))
            || previous.map(|it| text.spelling(it)).is_some_and(|word| INTRODUCERS.contains(&word) && is_keyword(word))
    }

    fn add_entity(&mut self, id: EntityId) {
        let (model, entity) = (self.program.model, self.program.model.entity(id));
        if !self.filter.passes(&entity.name) {
            return;
        }
        let mut fit = self.fit(entity.ty);
        if items::is_callable(&entity) && !self.expected.is_empty() && fit != Conversion::Same {
            let others = model.overloads(id).into_iter().filter(|&other| other != id);
            fit = others.map(|it| self.fit(model.entity(it).ty)).fold(fit, Conversion::min);
        }
        let item = items::of_entity(model, id, entity, self.takes_calls());
        self.items.push(Candidate { fit, item, subject: Subject::Entity(id) });
    }

    fn add_section(&mut self, section: &'static Section) {
        let model = self.program.model;
        for (item, subject) in items::of_section(section, model.stage()) {
            let item = Completion { snippet: item.snippet.filter(|_| !self.has_arguments), ..item };
            self.items.push(Candidate { fit: Conversion::None, item, subject });
        }
        for name in if section.kind == WordKind::Extension { model.extensions() } else { Vec::new() } {
            self.push(Conversion::None, Completion::new(name, CompletionKind::Module, "extension".to_owned()));
        }
    }
}

fn describe(program: &Program<'_>, id: EntityId, item: &mut Completion) {
    let details = program.model.details(id);
    item.detail = details.code.lines().next().unwrap_or_default().trim_end_matches(" {").to_owned();
    item.documentation = program.documentation(id, &details);
    let overloads = if is_function(&program.model.entity(id)) { program.model.overloads(id).len() } else { 1 };
    if overloads > 1 {
        item.detail += &format!(" (+{} more)", overloads - 1);
    }
}
