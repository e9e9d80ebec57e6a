//! naga's validation errors as diagnostics.
//!
//! They speak of naga's IR ("Expression [12] is invalid"), so they lose their handles.

use std::error::Error;

use naga::WithSpan;
use naga::valid::ValidationError;
use syntax::preprocess::FileRange;
use syntax::wgsl::TokenKind;
use syntax::{TextRange, TokenRange};

use super::Shader;

/// Where the fault is, and what it is.
pub(super) fn describe(shader: &Shader, error: &WithSpan<ValidationError>) -> (FileRange, String) {
    // The spans go from the declaration inwards.
    let innermost = error.spans().last().map(|(span, _)| shader.at_span(*span));
    let at = innermost.unwrap_or_else(|| shader.at(entry_point_name(shader, error.as_inner()).unwrap_or_default()));
    (at, root_cause(error.as_inner()))
}

pub(crate) fn root_cause(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    without_handles(&causes.last().map(ToString::to_string).unwrap_or_default())
}

/// An entry point has no span of its own.
fn entry_point_name(shader: &Shader, error: &ValidationError) -> Option<TextRange> {
    let ValidationError::EntryPoint { name, .. } = error else { return None };
    let item = shader.outline.items.iter().find(|item| item.key.name == name.as_str())?;
    let keyword = item.lexed.tokens.iter().position(|token| token.kind == TokenKind::Fn)?;
    Some(item.range(TokenRange::single(keyword as u32 + 1)))
}

fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let index = word.trim_end_matches([',', ':']).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        index.is_some_and(|index| index.parse::<u32>().is_ok())
    };
    let mut message = message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(initial) = message.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    message
}
