//! Macros and includes, as their directives are written.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::preprocess::{FileId, FileRange, Macro};
use syntax::{Symbol, TextRange, Token, TokenKind, TokenRange};

use super::CFamily;
use super::things::Thing;
use crate::model::{Access, Declaration, Include, LexemeKind, Occurrence, Text, Written, encloses};

/// Every `#define` in the program's files, by name, whether or not it is active.
pub(super) type Defines<'db> = FxHashMap<&'db str, Vec<Define<'db>>>;

/// A longer expansion is cut short.
const MOST_TOKENS_SHOWN: usize = 400;

/// Its ranges count lexemes.
#[derive(Clone)]
pub(super) struct Define<'db> {
    pub file: FileId,
    text: &'db Text,
    name: usize,
    body: Range<usize>,
}

impl<'db> Define<'db> {
    fn of(file: FileId, text: &'db Text, directive: &Range<usize>) -> Option<Define<'db>> {
        let name = directive.start + 2;
        if text.directive_name(directive) != "define" || !directive.contains(&name) {
            return None;
        }
        let has_parameters = text.spelling(name + 1) == "(" && text.range(name + 1).start == text.range(name).end;
        let last_of_head = (name..directive.end).find(|&index| !has_parameters || text.spelling(index) == ")");
        Some(Define { file, text, name, body: last_of_head.map_or(directive.end, |last| last + 1)..directive.end })
    }

    pub fn at(&self) -> FileRange {
        self.place(self.name)
    }

    fn place(&self, index: usize) -> FileRange {
        FileRange { file: self.file, range: self.text.range(index) }
    }

    fn parameter(&self, name: &str) -> Option<usize> {
        (self.name + 1..self.body.start).find(|&index| self.text.spelling(index) == name)
    }

    pub fn declaration(&self, is_definition: bool) -> Declaration {
        let whole = FileRange { file: self.file, range: self.text.span(self.name - 2, self.body.end - 1) };
        Declaration { name: self.at(), whole, is_definition }
    }
}

pub(super) fn spelled(tokens: impl Iterator<Item = Token>) -> String {
    let (mut text, mut was_word) = (String::new(), false);
    for token in tokens {
        let is_word = matches!(token.kind, TokenKind::Word | TokenKind::Number);
        if !text.is_empty() && (token.after_space || token.starts_line || (is_word && was_word)) {
            text.push(' ');
        }
        text.push_str(token.spelling());
        was_word = is_word;
    }
    text
}

/// `NAME(a, b)`, or the name alone.
pub(super) fn macro_head(definition: &Macro) -> String {
    let list =
        |parameters: &Vec<Symbol>| parameters.iter().map(|it| parameter_label(*it)).collect::<Vec<_>>().join(", ");
    format!(
        "{}{}",
        definition.name,
        definition.parameters.as_ref().map_or(String::new(), |it| format!("({})", list(it)))
    )
}

pub(super) fn parameter_label(name: Symbol) -> &'static str {
    if name == "__VA_ARGS__" { "..." } else { name.as_str() }
}

impl<'db> CFamily<'db> {
    pub(super) fn defines(&self) -> &Defines<'db> {
        self.defines.get_or_init(|| {
            let mut defines = Defines::default();
            for file in self.files() {
                let text = self.text(file);
                for define in text.directives.iter().filter_map(|directive| Define::of(file, text, directive)) {
                    defines.entry(text.spelling(define.name)).or_default().push(define);
                }
            }
            defines
        })
    }

    pub(super) fn defines_of(&self, name: &str) -> &[Define<'db>] {
        self.defines().get(name).map_or(&[], Vec::as_slice)
    }

    /// The definition that is in force at the end of the program.
    pub(super) fn last_macro(&self, name: Symbol) -> Option<&'db Macro> {
        self.program.macros.get(name).map(|definition| &**definition)
    }

    pub(super) fn macro_place(&self, definition: &Macro) -> Option<FileRange> {
        *self.macro_places.borrow_mut().entry(definition).or_insert_with(|| self.program.definition_of(definition))
    }

    pub(super) fn macro_code(&self, name: Symbol, definition: Option<&Macro>) -> String {
        if let Some(definition) = definition {
            let body = spelled(definition.body.iter().copied());
            return format!("#define {} {body}", macro_head(definition)).trim_end().to_owned();
        }
        let first = self.defines_of(name.as_str()).first();
        first.map_or(name.to_string(), |define| define.text.slice(define.declaration(true).whole.range).to_owned())
    }

    /// If the word at `index` names a macro, or a parameter of the macro that it is in.
    pub(super) fn macro_occurrence(&self, file: FileId, index: usize) -> Option<Occurrence> {
        let text = self.text(file);
        let (word, at) = (text.spelling(index), FileRange { file, range: text.range(index) });
        let directive = text.directive_of(index);
        let define = directive.and_then(|directive| Define::of(file, text, directive));
        let occurrence = |thing, is_declaration| {
            let access = if is_declaration { Access::Declare } else { Access::Read };
            Some(Occurrence { entity: self.id(thing), at, access, written: Written::InPlace })
        };
        if let Some((define, parameter)) =
            define.as_ref().filter(|it| index > it.name).and_then(|it| Some((it, it.parameter(word)?)))
        {
            return occurrence(Thing::MacroParameter(Symbol::new(word), define.place(parameter)), parameter == index);
        }
        let is_literal = |directive: &Range<usize>| {
            index == directive.start + 1
                || matches!(text.directive_name(directive), "extension" | "version" | "pragma" | "error" | "warning")
                || (text.directive_name(directive) == "include" && index > directive.start + 2)
        };
        if directive.is_some_and(is_literal) {
            return None;
        }
        let (name, defines) = (Symbol::new(word), self.defines_of(word));
        let last = self.last_macro(name);
        if defines.is_empty() && last.is_none() {
            return None;
        }
        // Finding the definition in force is slow, and is needed only where there is a choice.
        let has_choice = defines.len() > 1 || last.is_none();
        let used = has_choice.then(|| self.program.macro_at(file, at.range.start)).flatten().map(|(used, _)| used);
        occurrence(Thing::Macro(name, used.or(last)), define.is_some_and(|define| define.name == index))
    }

    /// Where in a macro's body the word may be written that became `tokens[index]`.
    pub(super) fn places_in_body(&self, supplier: &Macro, tokens: &[Token], index: usize) -> Vec<FileRange> {
        let place = self.macro_place(supplier);
        let Some(define) = self.defines_of(supplier.name.as_str()).iter().find(|it| Some(it.at()) == place) else {
            return Vec::new();
        };
        let text = define.text;
        let is_pasted = |at: usize| text.before(at) == "##" || text.spelling(at + 1) == "##";
        let same_words =
            define.body.clone().filter(|&at| text.spelling(at) == tokens[index].spelling() && !is_pasted(at));
        // Only punctuation is sure to come through the expansion as it is written.
        let agrees = |lexeme: usize, token: usize| {
            !define.body.contains(&lexeme)
                || text.is(lexeme, LexemeKind::Word)
                || tokens.get(token).is_some_and(|token| token.spelling().contains(text.spelling(lexeme)))
        };
        let fits = |&at: &usize| agrees(at - 1, index.wrapping_sub(1)) && agrees(at + 1, index + 1);
        // What is passed on to another macro gets new neighbours.
        let is_argument = |&at: &usize| {
            let mut openers = text.ancestors(at).take_while(|opener| define.body.contains(opener));
            openers.any(|opener| self.defines().contains_key(text.before(opener)))
        };
        let follows_dot = index > 0 && matches!(tokens[index - 1].kind, TokenKind::Dot | TokenKind::Arrow);
        let may_be_it =
            |at: &usize| fits(at) || (is_argument(at) && (follows_dot || !matches!(text.before(*at), "." | "->")));
        same_words.filter(may_be_it).map(|at| define.place(at)).collect()
    }

    pub(super) fn expanded(&self, name: FileRange) -> Option<String> {
        let (definition, text) = (self.program.macro_at(name.file, name.range.start)?.0, self.text(name.file));
        let index = text.index_from(name.range.start);
        let last = if definition.parameters.is_some() { text.partner(index + 1)? } else { index };
        let range = text.span(index, last);
        let tokens = self.items_touching(name.file, range).flat_map(|item| {
            let is_from_it = move |&(index, _): &(u32, &Token)| {
                self.place(item, TokenRange::single(index)).is_some_and(|at| encloses(range, at.range))
            };
            (0..).zip(self.tokens(item)).filter(is_from_it).map(|(_, token)| *token)
        });
        let tokens: Vec<Token> = tokens.take(MOST_TOKENS_SHOWN).collect();
        let ending = if tokens.len() == MOST_TOKENS_SHOWN { " ..." } else { "" };
        (!tokens.is_empty()).then(|| spelled(tokens.into_iter()) + ending)
    }

    /// The file of the program that a directive includes.
    pub(super) fn include(&self, file: FileId, directive: &Range<usize>) -> Option<Include> {
        let text = self.text(file);
        if text.directive_name(directive) != "include" || directive.len() < 3 {
            return None;
        }
        let quoted = text.span(directive.start + 2, directive.end - 1);
        text.slice(quoted).strip_prefix(['"', '<'])?.strip_suffix(['"', '>'])?;
        let &(_, target) = self.program.includes.iter().find(|(at, _)| (at.file, at.range) == (file, quoted))?;
        Some(Include { range: TextRange::new(quoted.start + 1, quoted.end - 1), target })
    }
}
