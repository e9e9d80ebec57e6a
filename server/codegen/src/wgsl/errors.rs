//! naga's parse errors as diagnostics.

use naga::front::wgsl::ParseError;
use syntax::{Code, TextRange};
use workspace::Diagnostic;

use super::{Shader, codes, scan};

/// naga keeps the kind of an error private, so its words must tell. The first match counts.
const KINDS: &[(&str, &Code)] = &[
    (", found \"", syntax::codes::SYNTAX),
    ("not yet supported", sema::codes::NOT_SUPPORTED),
    ("not yet implemented", sema::codes::NOT_SUPPORTED),
    ("extension is not enabled", sema::codes::MISSING_EXTENSION),
    ("limit reached", syntax::codes::LIMIT_EXCEEDED),
    ("internal WGSL front end error", syntax::codes::LIMIT_EXCEEDED),
    ("no definition in scope", sema::codes::UNKNOWN_NAME),
    ("invalid field accessor", sema::codes::UNKNOWN_MEMBER),
    ("a reserved", sema::codes::RESERVED_NAME),
    ("left-hand side of assignment", sema::codes::NOT_ASSIGNABLE),
    ("is recursive", sema::codes::RECURSION),
    ("is cyclic", sema::codes::RECURSION),
    ("redefinition of", sema::codes::REDEFINITION),
    ("unterminated block comment", syntax::codes::INVALID_TOKEN),
    ("numeric literal", syntax::codes::INVALID_LITERAL),
    ("automatic conversions cannot", sema::codes::TYPE_MISMATCH),
    ("is expected to be", sema::codes::TYPE_MISMATCH),
    ("`, found `", sema::codes::TYPE_MISMATCH),
    ("type passed as argument", sema::codes::TYPE_MISMATCH),
    ("type mismatch", sema::codes::TYPE_MISMATCH),
    ("cannot cast", sema::codes::TYPE_MISMATCH),
];

pub(super) fn describe(shader: &Shader, error: &ParseError) -> Diagnostic {
    let mut message = error.message().to_owned();
    let code = KINDS.iter().find(|(words, _)| message.contains(words)).map_or(codes::INVALID_WGSL, |&(_, code)| code);
    let mut labels = error.labels().filter(|(span, _)| span.is_defined());
    let at = shader.at_span(labels.next().map(|(span, _)| span).unwrap_or_default());
    if code == syntax::codes::SYNTAX
        && let Some((expected, _)) = message.split_once(", found \"")
    {
        if let Some(missing) = missing_token(shader, expected, at.range.start) {
            return missing;
        }
        message = match shader.spelling(at.range) {
            "" => format!("{expected}, found the end of the file"),
            found => format!("{expected}, found `{found}`"),
        };
    }
    let related = labels.filter(|(_, label)| !label.is_empty());
    let notes: Vec<_> = error.notes().collect();
    Diagnostic {
        related: related.map(|(span, label)| (shader.at_span(span), label.to_owned())).collect(),
        help: (!notes.is_empty()).then(|| notes.join("\n")),
        ..Diagnostic::new(code, at, message)
    }
}

/// naga points at what it found instead, which is often on the next line.
fn missing_token(shader: &Shader, expected: &str, found_at: u32) -> Option<Diagnostic> {
    if !["expected `;`", "expected `)`", "expected `]`", "expected `}`"].contains(&expected) {
        return None;
    }
    let end = scan::tokens(shader.text().get(..found_at as usize)?).last()?.range().end;
    Some(Diagnostic::new(syntax::codes::MISSING_TOKEN, shader.at(TextRange::new(end, end)), expected.to_owned()))
}
