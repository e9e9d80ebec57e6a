//! All that is wrong with a program.

use std::sync::Arc;

use codegen::wgsl::Shader;
use sema::codes::NOT_SUPPORTED;
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::{Db, Diagnostic, File, Language};

use crate::{Answer, Cancellable, Snapshot};

/// Waits for a slower judge, with no snapshot held. Returns whether the diagnostics should be asked for again.
type Settle = Box<dyn FnOnce() -> bool + Send>;

impl Snapshot {
    /// In the order of the source. Some may lie in included files.
    pub fn diagnostics(self, file: File) -> Cancellable<Answer<Vec<Diagnostic>>> {
        self.diagnostics_with(file, |shader| shader.diagnostics())
    }

    /// As [`Snapshot::diagnostics`], but it never waits for naga. If naga has yet to speak, it says how to ask.
    pub fn early_diagnostics(self, file: File) -> Cancellable<(Answer<Vec<Diagnostic>>, Option<Settle>)> {
        let mut settle = None;
        let answer = self.diagnostics_with(file, |shader| {
            let (is_provisional, diagnostics) = (shader.is_provisional(), shader.early_diagnostics());
            settle = is_provisional.then(|| Box::new(move || shader.settle()) as Settle);
            diagnostics
        })?;
        Ok((answer, settle))
    }

    fn diagnostics_with(
        self,
        file: File,
        wgsl: impl FnOnce(Arc<Shader>) -> Vec<Diagnostic>,
    ) -> Cancellable<Answer<Vec<Diagnostic>>> {
        let stages = self.stages(file)?;
        let own = self.dispatch(
            file,
            |db| sema::diagnostics(db, file),
            wgsl,
            |source| source.diagnostics().to_vec(),
            |db, language| unsupported_note(db, file, language),
        )?;
        Ok(stages.added_to(own))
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
