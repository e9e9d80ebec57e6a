//! Drops the functions that nothing reaches.

use ir::Function;

use crate::context::{Context, Outcome};
use crate::usage::reachable_functions;

pub(super) fn run(cx: &mut Context, functions: &mut Vec<Function>) -> Outcome {
    let (reachable, before) = (reachable_functions(cx.module, functions), functions.len());
    functions.retain(|function| reachable.contains(&function.id()));
    Ok(functions.len() < before)
}
