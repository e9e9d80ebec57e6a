//! Formatting a document, or some lines of it.

use syntax::TextRange;
pub use syntax::format::{Edit, Indent, apply};
use syntax::format::{Family, Outline};
use workspace::Language;

/// How a language's text is read for formatting, folding and selection. SPIR-V has none of them.
pub(crate) fn family(language: Language) -> Option<Family> {
    match language {
        Language::Glsl | Language::Hlsl | Language::Sksl | Language::OpenCl => Some(Family::C),
        Language::Wgsl => Some(Family::Wgsl),
        Language::SpirvAssembly | Language::SpirvBinary => None,
    }
}

pub fn can_format(language: Language) -> bool {
    family(language).is_some()
}

/// The edits are in order, do not overlap, and change only white space.
pub fn format_document(text: &str, language: Language, indent: Indent) -> Vec<Edit> {
    family(language).map(|family| syntax::format::format(text, family, indent)).unwrap_or_default()
}

/// Those of the document's edits that lie in the lines which `range` touches.
pub fn format_range(text: &str, language: Language, indent: Indent, range: TextRange) -> Vec<Edit> {
    let bytes = text.as_bytes();
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let end = bytes.len().min(range.end as usize);
    let start = end.min(range.start as usize);
    let first = bytes[..start].iter().rposition(is_break).map_or(0, |at| at + 1);
    // A selection of whole lines ends at the start of the next.
    let last = if end > start && is_break(&bytes[end - 1]) { end - 1 } else { end };
    let line_end = bytes[last..].iter().position(is_break).map_or(bytes.len(), |at| last + at);
    let mut edits = format_document(text, language, indent);
    edits.retain(|edit| {
        (first..=line_end).contains(&(edit.range.start as usize)) && edit.range.end as usize <= line_end.max(end)
    });
    edits
}

/// The declarations that formatting leaves alone because their brackets do not balance.
pub fn unbalanced_parts(text: &str, language: Language) -> Vec<TextRange> {
    family(language).map(|family| Outline::new(text, family).unbalanced).unwrap_or_default()
}

/// The indentation that most of the text has, for when no editor says.
pub fn detect_indent(text: &str, language: Language) -> Indent {
    family(language).map(|family| Indent::used_in(&Outline::new(text, family))).unwrap_or_default()
}
