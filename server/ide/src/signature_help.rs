//! The overloads of the call around the cursor.

use sema::model::{Access, Signature};
use syntax::TextRange;
use workspace::File;

use crate::program::Program;
use crate::{Answer, Cancellable, Snapshot};

/// One way to make the call.
pub struct Overload {
    pub label: String,
    /// Bytes of the label.
    pub parameters: Vec<TextRange>,
    /// `None` when the cursor is past the last one.
    pub active_parameter: Option<usize>,
    /// Markdown.
    pub documentation: Option<String>,
}

impl Snapshot {
    /// Those that the arguments so far allow. The first fits best.
    pub fn signature_help(self, file: File, offset: u32) -> Cancellable<Answer<Vec<Overload>>> {
        self.at(offset).analyse(file, |program| signature_help(program, offset).unwrap_or_default())
    }
}

fn signature_help(program: &Program<'_>, offset: u32) -> Option<Vec<Overload>> {
    let index = program.text.index_from(offset);
    program.open_brackets(index).filter_map(|opener| program.call(opener)).find_map(|call| {
        if program.occurrences_at(call.callee).iter().any(|occurrence| occurrence.access == Access::Declare) {
            return None;
        }
        let current = call.argument_at(index);
        let signatures = program.fitting_signatures(&call, current);
        (!signatures.is_empty()).then(|| signatures.into_iter().map(|it| overload(program, it, current)).collect())
    })
}

fn overload(program: &Program<'_>, signature: Signature, current: usize) -> Overload {
    let label = signature.label;
    let mut from = label.find('(').unwrap_or(0);
    let locate = |parameter: &sema::model::Parameter| {
        let start = from + label[from..].find(&parameter.label)?;
        from = start + parameter.label.len();
        Some(TextRange::new(start as u32, from as u32))
    };
    let parameters: Vec<TextRange> = signature.parameters.iter().map_while(locate).collect();
    let rest = signature.parameters.iter().position(|parameter| parameter.label == "...");
    Overload {
        active_parameter: (current < parameters.len()).then_some(current).or(rest),
        documentation: signature.entity.and_then(|id| program.documentation(id, &program.model.details(id))),
        label,
        parameters,
    }
}
