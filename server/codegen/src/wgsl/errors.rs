//! naga's parse errors as diagnostics.

use naga::front::wgsl::ParseError;
use workspace::Diagnostic;

use super::Shader;

/// naga keeps the kind of an error private, so its words must tell that it lacks a feature.
const LACKING: [&str; 3] = ["not yet supported", "not yet implemented", "Not implemented"];

pub(super) fn describe(shader: &Shader, error: &ParseError) -> Diagnostic {
    let mut labels = error.labels().filter(|(span, _)| span.is_defined());
    let at = shader.at_span(labels.next().map(|(span, _)| span).unwrap_or_default());
    let (message, notes) = (error.message(), Vec::from_iter(error.notes()));
    let diagnostic = match LACKING.iter().any(|words| message.contains(words)) {
        true => Diagnostic::new(sema::codes::NOT_SUPPORTED, at, format!("wgpu cannot compile this: {message}")),
        false => shader.objection(at, message),
    };
    let related = labels.filter(|(_, label)| !label.is_empty());
    Diagnostic {
        related: related.map(|(span, label)| (shader.at_span(span), label.to_owned())).collect(),
        help: (!notes.is_empty()).then(|| notes.join("\n")),
        ..diagnostic
    }
}
