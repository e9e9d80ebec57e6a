//! Hover and the list of built-ins, for whichever language a file is in.

use codegen::reflect::BuiltinKind;
use codegen::wgsl::Mention;
use syntax::TextRange;
use syntax::preprocess::FileRange;
use workspace::File;

use crate::{Answer, Cancellable, Snapshot};

pub struct Hover {
    pub range: TextRange,
    pub markdown: String,
}

pub struct BuiltinUse {
    pub name: String,
    pub kind: BuiltinKind,
    pub signature: String,
    pub spirv: String,
    pub implicit: bool,
    pub uses: Vec<FileRange>,
}

impl Snapshot {
    pub fn hover(self, file: File, offset: u32) -> Cancellable<Answer<Option<Hover>>> {
        self.dispatch(
            file,
            |db| crate::hover::hover(db, file, offset),
            |shader| shader.builtin_at(offset).map(wgsl_hover),
            |source| crate::spvasm::hover(source.text()?, offset as usize),
            |_, _| None,
        )
    }

    /// A GLSL file has one entry point, so naming it changes nothing there.
    pub fn builtins(self, file: File, entry_point: Option<&str>) -> Cancellable<Answer<Vec<BuiltinUse>>> {
        self.dispatch(
            file,
            |db| crate::builtins::builtins(db, file),
            |shader| grouped(shader.builtins(entry_point)),
            |_| Vec::new(),
            |_, _| Vec::new(),
        )
    }
}

fn wgsl_hover(Mention { is_function, signature, spirv, documentation, at, .. }: Mention) -> Hover {
    let keyword = if is_function { "fn " } else { "" };
    Hover {
        range: at.range,
        markdown: format!("```wgsl\n{keyword}{signature}\n```\n\n{documentation}\n\nSPIR-V: `{spirv}`"),
    }
}

/// One entry for each overload.
fn grouped(mut mentions: Vec<Mention>) -> Vec<BuiltinUse> {
    mentions.sort_by(|a, b| (a.is_function, &a.signature, a.spirv).cmp(&(b.is_function, &b.signature, b.spirv)));
    let describe = |group: &[Mention]| BuiltinUse {
        name: group[0].name.to_owned(),
        kind: if group[0].is_function { BuiltinKind::Function } else { BuiltinKind::Variable },
        signature: group[0].signature.clone(),
        spirv: group[0].spirv.to_owned(),
        implicit: false,
        uses: group.iter().map(|mention| mention.at).collect(),
    };
    mentions.chunk_by(|a, b| a.signature == b.signature && a.spirv == b.spirv).map(describe).collect()
}
