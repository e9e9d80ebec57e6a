//! Gathers, ranks and describes the names and words that fit a place in a program.

use rustc_hash::{FxBuildHasher, FxHashSet};
use sema::model::{Conversion, EntityId, Filter, Kind, LexemeKind, Section, TypeId, Word, WordKind};
use syntax::TextRange;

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
        list.expected = owner.map(|(first, _)| program.expected_types(first)).unwrap_or_default();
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
    Completions { items: list.finish(&options.described), ..result }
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

/// What an item's description is yet to be taken from.
enum Subject {
    None,
    Entity(EntityId),
    Word { detail: &'static str, documentation: &'static str },
}

impl List<'_> {
    fn finish(mut self, described: &Described) -> Vec<Completion> {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.items.len(), FxBuildHasher);
        let mut is_first = Vec::from_iter(self.items.iter().map(|it| seen.insert(&it.item.label))).into_iter();
        self.items.retain(|_| is_first.next() == Some(true));
        self.items.sort_by_key(|it| it.fit);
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
                Subject::Word { detail, documentation } => {
                    (item.detail, item.documentation) = (detail.to_owned(), Some(documentation.to_owned()))
                }
                Subject::Entity(_) | Subject::None => {}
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

    /// The directive that the cursor is in, and the cursor's place among its lexemes.
    fn directive(&self) -> Option<(&str, usize)> {
        let text = self.program.text;
        let previous = self.index.checked_sub(1).filter(|&it| self.offset <= text.line_end(text.range(it).end))?;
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
        self.expected = program.expected_types(self.index);
        let filter = self.filter;
        let mut visible = model.visible(program.file, self.offset.min(program.text.range(self.index).start), filter);
        visible.retain(|it| !only_macros || model.entity(it.entity).kind == Kind::Macro);
        visible.sort_by_key(|it| it.depth);
        visible.into_iter().rev().for_each(|it| self.add_entity(it.entity));
        if !only_macros {
            for index in program.switched_off_names(self.index) {
                let (name, ty) = (program.text.spelling(index), program.text.before(index));
                let item = Completion::new(name.to_owned(), CompletionKind::Variable, format!("{ty} {name}"));
                self.push(Conversion::None, item);
            }
            model.builtins(filter).into_iter().for_each(|id| self.add_entity(id));
            program.common_sections().for_each(|section| self.add_section(section));
        }
    }

    /// Whether a type or a word like `let` comes just before on the line, so that a name is being declared.
    fn is_new_name(&self) -> bool {
        let text = self.program.text;
        let previous = self.index.checked_sub(1).filter(|&it| self.offset <= text.line_end(text.range(it).end));
        let meaning = previous.and_then(|last| self.program.meaning(self.program.word_ending_at(last)?));
        let is_keyword = |word| self.program.model.vocabulary().word(WordKind::Keyword, word).is_some();
        meaning.is_some_and(|id| is_type(&self.program.model.entity(id)))
            || previous.map(|it| text.spelling(it)).is_some_and(|word| INTRODUCERS.contains(&word) && is_keyword(word))
    }

    fn add_entity(&mut self, id: EntityId) {
        let (program, entity) = (self.program, self.program.model.entity(id));
        if !self.filter.passes(&entity.name) {
            return;
        }
        let (mut fit, mut snippet) = (self.fit(entity.ty), None);
        if is_function(&entity) || entity.kind == Kind::Macro {
            if !self.expected.is_empty() && fit != Conversion::Same {
                let overloads = program.model.overloads(id).into_iter();
                fit = overloads.map(|it| self.fit(program.model.entity(it).ty)).fold(fit, Conversion::min);
            }
            if !self.has_arguments && self.directive().is_none() {
                snippet = program.model.parameter_names(id).map(|parameters| call_snippet(&entity.name, &parameters));
            }
        }
        let item = Completion { snippet, ..Completion::new(entity.name, kind_of(entity.kind), String::new()) };
        self.items.push(Candidate { fit, item, subject: Subject::Entity(id) });
    }

    fn add_section(&mut self, section: &Section) {
        let (model, filter) = (self.program.model, self.filter);
        if model.stage().is_some_and(|stage| !section.stages.is_empty() && !section.stages.contains(&stage)) {
            return;
        }
        let (kind, detail) = match section.kind {
            WordKind::Type => (CompletionKind::Type, "type"),
            WordKind::Qualifier => (CompletionKind::Keyword, "qualifier"),
            WordKind::Attribute => (CompletionKind::Keyword, "attribute"),
            WordKind::Directive => (CompletionKind::Keyword, "directive"),
            WordKind::Macro => (CompletionKind::Macro, "macro"),
            WordKind::Semantic => (CompletionKind::Enumerant, "semantic"),
            WordKind::Enumerant => (CompletionKind::Enumerant, ""),
            WordKind::Extension => (CompletionKind::Module, "extension"),
            WordKind::Keyword | WordKind::Swizzle | WordKind::Link => (CompletionKind::Keyword, "keyword"),
        };
        for word in
            section.words.iter().filter(|word| filter.passes_known(&word.text, word.letters) && word.text != "*")
        {
            let is_wanted_type = section.kind == WordKind::Type && !self.expected.is_empty();
            let ty = is_wanted_type.then(|| model.entity(model.builtin(&word.text)?).ty).flatten();
            let fit =
                if ty.is_some_and(|ty| self.expected.contains(&ty)) { Conversion::Same } else { Conversion::None };
            let snippet = word_snippet(word).filter(|_| !self.has_arguments);
            let item = Completion { snippet, ..Completion::new(word.text.clone(), kind, String::new()) };
            self.items.push(Candidate {
                fit,
                item,
                subject: Subject::Word { detail, documentation: word.documentation },
            });
        }
        if section.kind == WordKind::Extension {
            for name in model.extensions() {
                self.push(Conversion::None, Completion::new(name.to_owned(), kind, detail.to_owned()));
            }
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

fn call_snippet(name: &str, parameters: &[String]) -> String {
    let placeholders = parameters.iter().zip(1..).map(|(parameter, number)| format!("${{{number}:{parameter}}}"));
    format!("{name}({})$0", placeholders.collect::<Vec<_>>().join(", "))
}

fn word_snippet(word: &Word) -> Option<String> {
    let suffix = match word.suffix {
        "()" => "($1)$0",
        "<>" => "<$1>$0",
        "=" => " = $0",
        _ => return None,
    };
    Some(format!("{}{suffix}", word.text))
}

fn kind_of(kind: Kind) -> CompletionKind {
    match kind {
        Kind::Local | Kind::Parameter | Kind::Global => CompletionKind::Variable,
        Kind::Constant => CompletionKind::Constant,
        Kind::Member | Kind::Swizzle => CompletionKind::Member,
        Kind::Function => CompletionKind::Function,
        Kind::Method => CompletionKind::Method,
        Kind::Struct | Kind::Type | Kind::Enum => CompletionKind::Type,
        Kind::Enumerant => CompletionKind::Enumerant,
        Kind::Namespace => CompletionKind::Module,
        Kind::Macro => CompletionKind::Macro,
    }
}
