//! The label, kind and snippet that stand for a name or a fixed word.

use std::borrow::Cow;

use sema::model::{Entity, EntityId, Kind, Model, Section, Word, WordKind};
use syntax::Symbol;
use workspace::Stage;

use super::{Completion, CompletionKind};
use crate::program::is_function;

/// What an item's description is yet to be taken from.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    None,
    Entity(EntityId),
    /// The one that the label names.
    Builtin,
    Word {
        detail: &'static str,
        word: &'static Word,
    },
}

pub(super) fn is_callable(entity: &Entity) -> bool {
    is_function(entity) || entity.kind == Kind::Macro
}

pub(super) fn of_entity(model: &dyn Model, id: EntityId, entity: Entity, with_snippet: bool) -> Completion {
    let parameters = (with_snippet && is_callable(&entity)).then(|| model.parameter_names(id)).flatten();
    let snippet = parameters.map(|parameters| call_snippet(&entity.name, &parameters).into());
    Completion { snippet, ..Completion::new(entity.name, kind_of(entity.kind), String::new()) }
}

/// The section's words, unless they are for other stages.
pub(super) fn of_section(
    section: &'static Section,
    stage: Option<Stage>,
) -> impl Iterator<Item = (Completion, Subject)> {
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
    let is_in_stage = section.stages.is_empty() || stage.is_none_or(|stage| section.stages.contains(&stage));
    section.words.iter().filter(move |word| is_in_stage && word.text != "*").map(move |word| {
        let item = Completion::new(word.text.as_str(), kind, String::new());
        (Completion { snippet: word_snippet(word), ..item }, Subject::Word { detail, word })
    })
}

fn call_snippet(name: &str, parameters: &[Symbol]) -> String {
    let mut snippet = String::with_capacity(name.len() + 4 + 16 * parameters.len());
    snippet.extend([name, "("]);
    for (parameter, number) in parameters.iter().zip(1..) {
        snippet += if number == 1 { "${" } else { ", ${" };
        snippet.extend([itoa::Buffer::new().format(number), ":", parameter.as_str(), "}"]);
    }
    snippet + ")$0"
}

fn word_snippet(word: &Word) -> Option<Cow<'static, str>> {
    let suffix = match word.suffix {
        "()" => "($1)$0",
        "<>" => "<$1>$0",
        "=" => " = $0",
        _ => return None,
    };
    Some(format!("{}{suffix}", word.text).into())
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
