//! Where naga's idea of the `enable` directives differs from the shaders that people have.

use syntax::{Severity, TextRange};
use workspace::Diagnostic;

use super::{Shader, scan};

/// Goes in front of every source. wgpu took `f64` without it until version 31, so leaving it out
/// gets a warning from us and not an error.
pub(super) const PRELUDE: &str = "enable wgpu_f64;";

/// The text to parse: the prelude, then the source with every offset kept.
pub(super) fn text_for_naga(source: &str) -> String {
    let mut text = [PRELUDE, source].concat();
    let byte_order_mark = source.starts_with('\u{feff}').then(|| TextRange::new(0, "\u{feff}".len() as u32));
    blank(&mut text, byte_order_mark);
    let subgroups = subgroups_directive(&text[PRELUDE.len()..]);
    blank(&mut text, subgroups);
    text
}

fn blank(text: &mut String, ranges: impl IntoIterator<Item = TextRange>) {
    for range in ranges.into_iter().map(|range| range.shifted(PRELUDE.len() as u32)) {
        text.replace_range(range.start as usize..range.end as usize, &" ".repeat(range.len() as usize));
    }
}

/// The tokens that enable `subgroups`. naga has those functions, yet rejects the directive.
fn subgroups_directive(source: &str) -> Vec<TextRange> {
    let head = scan::tokens(source).take_while(|token| !super::declarations::KEYWORDS.contains(&token.text));
    let head: Vec<_> = head.collect();
    let mut found = Vec::new();
    for directive in head.split_inclusive(|token| token.text == ";") {
        let words: Vec<_> = directive.iter().map(|token| token.text).collect();
        let tokens = match (&words[..], words.iter().position(|&word| word == "subgroups")) {
            (["enable", "subgroups", ";"] | ["enable", "subgroups", ",", ";"], _) => directive,
            (["enable", .., ";"], Some(at)) => &directive[at..=at + usize::from(words[at + 1] == ",")],
            _ => &[],
        };
        found.extend(tokens.iter().map(|token| token.range()));
    }
    found
}

pub(super) fn f64_warning(shader: &Shader, module: &naga::Module) -> Option<Diagnostic> {
    module.types.iter().find(|(_, ty)| ty.inner.scalar() == Some(naga::Scalar::F64))?;
    let first = scan::tokens(shader.text()).find(|token| matches!(token.text, "f64" | "wgpu_f64"))?;
    let message = "from version 31, wgpu takes `f64` only with its extension enabled".to_owned();
    (first.text == "f64").then(|| Diagnostic {
        severity: Severity::Warning,
        help: Some(format!("add `{PRELUDE}` at the top of the file")),
        ..Diagnostic::new(sema::codes::MISSING_EXTENSION, shader.at(first.range()), message)
    })
}
