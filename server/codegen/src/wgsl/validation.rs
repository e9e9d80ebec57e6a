//! naga's validation errors as diagnostics.
//!
//! They speak of naga's IR ("Expression [12] is invalid"). The common ones are reworded in WGSL's
//! terms, and the rest lose their handles.

use std::error::Error;

use naga::valid::{CallError, EntryPointError, ExpressionError, FunctionError, ValidationError};
use naga::{Function, Module, Span, WithSpan};
use workspace::Diagnostic;

use super::types::Types;
use super::{Shader, codes};

pub(super) fn describe(shader: &Shader, module: &Module, error: &WithSpan<ValidationError>) -> Diagnostic {
    let in_function = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => Some((&module.functions[*handle], source)),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| (&entry.function, source))
        }
        _ => None,
    };
    let spans = || error.spans().map(|(span, _)| shader.at_span(*span));
    // The spans go from the declaration inwards.
    let at = spans().last().unwrap_or_else(|| shader.at(declared_name(shader, error.as_inner())));
    if let Some((message, span)) = in_function.and_then(|(function, error)| type_mismatch(module, function, error)) {
        return Diagnostic::new(
            sema::codes::TYPE_MISMATCH,
            if span.is_defined() { shader.at_span(span) } else { at },
            message,
        );
    }
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Diagnostic::new(codes::INVALID_WGSL, at, without_handles(&cause))
}

/// An entry point has no span of its own.
fn declared_name(shader: &Shader, error: &ValidationError) -> syntax::TextRange {
    let ValidationError::EntryPoint { name, .. } = error else { return Default::default() };
    let tokens = || super::scan::tokens(shader.text());
    let found = tokens().zip(tokens().skip(1)).find(|(keyword, token)| keyword.text == "fn" && token.text == name);
    found.map(|(_, token)| token.range()).unwrap_or_default()
}

/// The message, and the culprit if it is known better than naga says.
fn type_mismatch(module: &Module, function: &Function, error: &FunctionError) -> Option<(String, Span)> {
    let mut types = Types::new(module, function);
    let message = match *error {
        FunctionError::Expression {
            handle,
            source: ExpressionError::InvalidBinaryOperandTypes { lhs_expr, rhs_expr, .. },
        } => {
            let message =
                format!("this operator does not take `{}` and `{}`", types.of(lhs_expr)?, types.of(rhs_expr)?);
            return Some((message, function.expressions.get_span(handle)));
        }
        FunctionError::InvalidReturnType { expression, expected_ty } => match (expected_ty, expression) {
            (Some(ty), Some(value)) => format!("the function returns `{}`, not `{}`", types.name(ty), types.of(value)?),
            (Some(ty), None) => format!("the function must return `{}` on every path", types.name(ty)),
            (None, _) => "the function has no return type, so it cannot return a value".to_owned(),
        },
        FunctionError::InvalidStoreTypes { pointer, value } => {
            format!("cannot assign `{}` to `{}`", types.of(value)?, types.of_pointee(pointer)?)
        }
        FunctionError::InvalidIfType(condition) => {
            format!("a condition must be `bool`, not `{}`", types.of(condition)?)
        }
        FunctionError::InvalidCall { error: CallError::ArgumentType { index, required, seen_expression }, .. } => {
            format!("argument {} must be `{}`, not `{}`", index + 1, types.name(required), types.of(seen_expression)?)
        }
        _ => return None,
    };
    Some((message, Span::UNDEFINED))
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
