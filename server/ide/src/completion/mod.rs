//! What can be typed at the cursor, the likeliest first.

mod list;
mod paths;
mod swizzles;

use syntax::TextRange;
use workspace::File;

use crate::{Answer, Cancellable, Snapshot, spvasm};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The text that choosing an item replaces. The editor filters the items by it.
    pub replaces: TextRange,
    pub items: Vec<Completion>,
    /// Typing on may bring items that are not listed.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line, such as a signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<String>,
    /// What to insert instead of the label, with `${1:placeholders}`.
    pub snippet: Option<String>,
}

impl Completion {
    pub(crate) fn new(label: String, kind: CompletionKind, detail: String) -> Completion {
        Completion { label, kind, detail, documentation: None, snippet: None }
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
    First(usize),
    /// The one with this label.
    Only(String),
}

impl Described {
    fn includes(&self, rank: usize, item: &Completion) -> bool {
        match self {
            Described::All => true,
            Described::First(count) => rank < *count,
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
