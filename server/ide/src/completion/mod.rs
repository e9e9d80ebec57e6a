//! What can be typed at the cursor, the likeliest first.

mod items;
mod library;
mod list;
mod paths;
mod swizzles;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use library::builtin_names;
use syntax::TextRange;
use workspace::File;

use crate::{Answer, Cancellable, Snapshot, spvasm};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The text that choosing an item replaces. The editor filters the items by it.
    pub replaces: TextRange,
    pub items: Vec<Completion>,
    /// The items that are in the order of their names alone. Each starts with a letter or `_`.
    pub alphabetical: Range<usize>,
    /// Typing on may bring items that are not listed.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: Cow<'static, str>,
    pub kind: CompletionKind,
    /// One line, such as a signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// What to insert instead of the label, with `${1:placeholders}`.
    pub snippet: Option<Cow<'static, str>>,
}

impl Completion {
    pub(crate) fn new(label: impl Into<Cow<'static, str>>, kind: CompletionKind, detail: String) -> Completion {
        Completion { label: label.into(), kind, detail, documentation: None, snippet: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Function,
    Method,
    Type,
    Constant,
    Variable,
    Member,
    Label,
    Enumerant,
    Macro,
    Module,
    File,
    Folder,
}

#[derive(Clone, Default)]
pub struct CompletionOptions {
    /// Punctuation was just typed. All that is in scope is not worth showing unasked.
    pub follows_trigger: bool,
    pub described: Described,
}

/// Which items have their detail and documentation. Finding those is most of the work for a long list.
#[derive(Clone, Default)]
pub enum Described {
    #[default]
    All,
    /// The one that is selected when the list opens.
    First,
    /// The one with this label.
    Only(String),
}

impl Described {
    fn includes(&self, rank: usize, item: &Completion) -> bool {
        match self {
            Described::All => true,
            Described::First => rank == 0,
            Described::Only(label) => item.label == *label,
        }
    }
}

impl Snapshot {
    pub fn completions(self, file: File, offset: u32) -> Cancellable<Answer<Completions>> {
        self.completions_with(file, offset, &CompletionOptions::default())
    }

    pub fn completions_with(
        self,
        file: File,
        offset: u32,
        options: &CompletionOptions,
    ) -> Cancellable<Answer<Completions>> {
        let mut answer = self.at(offset).analyse_or(
            file,
            |program| list::completions(program, offset, options),
            |text| spvasm::completions(text, offset as usize),
        )?;
        // Some are described as they are made.
        for (rank, item) in answer.value.items.iter_mut().enumerate() {
            if !options.described.includes(rank, item) {
                (item.detail, item.documentation) = (String::new(), None);
            }
        }
        Ok(answer)
    }
}
