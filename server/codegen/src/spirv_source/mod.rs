//! SPIR-V as a source language, in text or binary form.
//!
//! The assembler and the verifier cannot be cancelled, so no query calls them. [`spirv_source`] only
//! gathers the inputs, and the work is done on first use, by a caller that has let go of its snapshot.

mod diagnostics;
mod program;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ir::assemble::version_comment;
use ir::{Assembly, Module, ReadError, Version};
use syntax::preprocess::{FileId, FileRange};
use syntax::{Severity, Source, TextRange};
use workspace::{Db, Diagnostic, File, Language, TargetEnv};

use crate::Program;
pub use diagnostics::codes;

/// One version of a `.spvasm` or `.spv` file.
pub struct SpirvSource {
    file: FileId,
    input: Input,
    /// The one that the user named.
    target: Option<TargetEnv>,
    content: OnceLock<Content>,
    diagnostics: OnceLock<Vec<Diagnostic>>,
}

enum Input {
    Text(Source),
    Binary(Arc<[u8]>),
}

enum Content {
    Text(AssembledText),
    Binary(Result<Module, ReadError>),
}

/// Assembly text, and what each word of it is.
pub struct AssembledText {
    pub file: FileId,
    pub text: String,
    pub assembly: Assembly,
}

impl AssembledText {
    pub fn at(&self, range: &Range<usize>) -> FileRange {
        FileRange { file: self.file, range: TextRange::new(range.start as u32, range.end as u32) }
    }

    pub fn spelling(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }
}

#[salsa::tracked(no_eq, returns(clone))]
pub fn spirv_source(db: &dyn Db, file: File) -> Arc<SpirvSource> {
    let input = match workspace::language(db, file) {
        Language::SpirvBinary => Input::Binary(file.binary(db).clone().unwrap_or_default()),
        _ => Input::Text(file.source(db)),
    };
    let target = workspace::options(db, file).target_env;
    Arc::new(SpirvSource { file: file.id(db), input, target, content: OnceLock::new(), diagnostics: OnceLock::new() })
}

impl SpirvSource {
    /// `None` for a binary. The module is not verified for this.
    pub fn text(&self) -> Option<&AssembledText> {
        match self.content() {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| diagnostics::diagnostics(self))
    }

    /// `None` if there is an error.
    pub fn program(self: Arc<SpirvSource>) -> Option<Box<dyn Program>> {
        let is_valid = self.diagnostics().iter().all(|diagnostic| diagnostic.severity != Severity::Error);
        let module = self.module().filter(|_| is_valid)?.clone();
        Some(Box::new(program::WholeModule { module, source: self }))
    }

    fn module(&self) -> Option<&Module> {
        match self.content() {
            Content::Text(text) => Some(&text.assembly.module),
            Content::Binary(module) => module.as_ref().ok(),
        }
    }

    fn content(&self) -> &Content {
        self.content.get_or_init(|| match &self.input {
            Input::Binary(bytes) => Content::Binary(ir::read(bytes)),
            Input::Text(source) => {
                let text = source.text();
                let version = self.target.filter(|_| version_comment(&text).is_none()).map(newest_version);
                Content::Text(AssembledText { file: self.file, assembly: ir::assemble(&text, version), text })
            }
        })
    }
}

fn newest_version(target: TargetEnv) -> Version {
    Version::new(1, target.spirv_minor_version())
}
