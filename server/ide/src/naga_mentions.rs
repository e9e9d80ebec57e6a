//! Hover and the list of built-ins for WGSL, from naga's module.

use codegen::wgsl::Mention;

use crate::{BuiltinKind, BuiltinUse, Hover};

pub(crate) fn hover(Mention { is_function, signature, spirv, documentation, at, .. }: Mention) -> Hover {
    let keyword = if is_function { "fn " } else { "" };
    Hover {
        range: at.range,
        markdown: format!("```wgsl\n{keyword}{signature}\n```\n\n{documentation}\n\nSPIR-V: `{spirv}`"),
    }
}

/// One entry for each overload.
pub(crate) fn grouped(mut mentions: Vec<Mention>) -> Vec<BuiltinUse> {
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
