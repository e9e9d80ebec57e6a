//! Definition, references, rename and completion, for whichever language a file is in.
//!
//! Only SPIR-V assembly has them. Another language joins by answering in [`Snapshot::dispatch`].

use codegen::spirv_source::AssembledText;
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::File;

use crate::{Answer, Cancellable, Snapshot, spvasm};

/// One mention of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub at: FileRange,
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub at: FileRange,
    pub new_text: String,
}

/// Why something cannot be renamed, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// `None` in a language that has no rename.
pub type Renaming<T> = Option<Result<T, Refusal>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The text that choosing an item replaces. The editor filters the items by it.
    pub replaces: TextRange,
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line, such as a signature.
    pub detail: String,
    /// Markdown.
    pub documentation: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Function,
    Type,
    Constant,
    Variable,
    Label,
    Enumerant,
}

impl Snapshot {
    /// Every mention of the name at `offset`, its definition included, in the order of the source.
    pub fn occurrences(self, file: File, offset: u32) -> Cancellable<Answer<Vec<Occurrence>>> {
        self.in_assembly(file, |text| spvasm::occurrences(text, offset as usize))
    }

    /// The part of the text that a rename at `offset` would replace.
    pub fn prepare_rename(self, file: File, offset: u32) -> Cancellable<Answer<Renaming<TextRange>>> {
        self.in_assembly(file, |text| Some(spvasm::prepare_rename(text, offset as usize)))
    }

    pub fn rename(self, file: File, offset: u32, new_name: &str) -> Cancellable<Answer<Renaming<Vec<TextEdit>>>> {
        self.in_assembly(file, |text| Some(spvasm::rename(text, offset as usize, new_name)))
    }

    pub fn completions(self, file: File, offset: u32) -> Cancellable<Answer<Completions>> {
        self.in_assembly(file, |text| spvasm::completions(text, offset as usize))
    }

    /// Every other language gives the empty answer.
    fn in_assembly<T: Default>(self, file: File, answer: impl FnOnce(&AssembledText) -> T) -> Cancellable<Answer<T>> {
        self.dispatch(
            file,
            |_| T::default(),
            |_| T::default(),
            |source| source.text().map(answer).unwrap_or_default(),
            |_, _| T::default(),
        )
    }
}
