//! All that is wrong with a program.

use sema::codes::NOT_SUPPORTED;
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::{Db, Diagnostic, File, Language};

use crate::{Answer, Cancellable, Snapshot};

impl Snapshot {
    /// In the order of the source. Some may lie in included files.
    pub fn diagnostics(self, file: File) -> Cancellable<Answer<Vec<Diagnostic>>> {
        self.dispatch(
            file,
            |db| sema::diagnostics(db, file),
            |shader| shader.diagnostics(),
            |source| source.diagnostics().to_vec(),
            |db, language| unsupported_note(db, file, language),
        )
    }
}

/// What to tell the user, for a language that has no front end.
pub fn unsupported_language(language: Language) -> Option<String> {
    let name = match language {
        Language::Glsl | Language::Hlsl | Language::Wgsl | Language::SpirvAssembly | Language::SpirvBinary => {
            return None;
        }
        Language::Sksl => "SkSL",
        Language::OpenCl => "OpenCL C",
    };
    Some(format!("{name} is not supported as a source yet; GLSL, HLSL, WGSL and SPIR-V are"))
}

pub(crate) fn unsupported_note(db: &dyn Db, file: File, language: Language) -> Vec<Diagnostic> {
    let at = FileRange { file: file.id(db), range: TextRange::default() };
    unsupported_language(language).map(|message| Diagnostic::new(NOT_SUPPORTED, at, message)).into_iter().collect()
}
