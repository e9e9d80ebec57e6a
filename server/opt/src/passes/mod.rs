//! The passes, by name. Where spirv-opt has the same pass, the name is the same.

mod constant_propagation;
mod copy_propagation;
mod dead_branches;
mod dead_code;
mod dead_components;
mod dead_functions;
mod dead_globals;
mod dead_members;
mod forward_memory;
mod if_conversion;
mod inline;
mod merge_blocks;
mod merge_return;
mod outputs_to_temporaries;
mod private_to_local;
mod promote;
mod scalar_replacement;
mod simplify;
mod simplify_branches;
mod unroll;
mod value_numbering;

use ir::Function;

use crate::context::{Context, Outcome};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    pub(crate) run: fn(&mut Context, &mut Vec<Function>) -> Outcome,
}

macro_rules! passes {
    ($($constant:ident = $module:ident, $name:literal, $description:literal;)*) => {
        $(pub(crate) static $constant: Pass =
            Pass { name: $name, description: $description, run: |cx, functions| $module::run(cx, functions) };)*

        /// Every pass, roughly in the order that the pipelines run them.
        pub static PASSES: &[&Pass] = &[$(&$constant),*];
    };
}

passes! {
    MERGE_RETURN = merge_return, "merge-return", "Gives each function one return, at its end";
    INLINE = inline, "inline-entry-points-exhaustive", "Replaces calls with the callee's body, within a budget";
    PRIVATE_TO_LOCAL = private_to_local, "private-to-local",
        "Moves private variables into the entry points that use them";
    OUTPUTS_TO_TEMPORARIES = outputs_to_temporaries, "outputs-to-temporaries",
        "Keeps an output that is read back in a local variable until the end";
    SCALAR_REPLACEMENT = scalar_replacement, "scalar-replacement", "Splits local structs and arrays into their parts";
    PROMOTE = promote, "ssa-rewrite", "Turns local variables into values and phis";
    COPY_PROPAGATION = copy_propagation, "copy-propagate-arrays",
        "Reads an array where it is, and not from a local copy";
    CONSTANT_PROPAGATION = constant_propagation, "ccp",
        "Finds constants through phis and branches that are never taken";
    SIMPLIFY = simplify, "simplify-instructions", "Folds constants, and simplifies algebra, vectors and composites";
    VALUE_NUMBERING = value_numbering, "redundancy-elimination", "Reuses a value that was already computed";
    FORWARD_MEMORY = forward_memory, "forward-loads-and-stores",
        "Reuses loaded and stored values, and drops overwritten stores";
    DEAD_BRANCHES = dead_branches, "eliminate-dead-branches",
        "Resolves branches on constants, and drops unreachable blocks";
    SIMPLIFY_BRANCHES = simplify_branches, "simplify-branches",
        "Skips empty blocks, and turns a lone early exit into an if";
    IF_CONVERSION = if_conversion, "if-conversion", "Turns a short if without effects into selects";
    UNROLL = unroll, "loop-unroll", "Unrolls loops of a fixed length where that was asked for or pays";
    DEAD_COMPONENTS = dead_components, "vector-dce", "Stops computing vector components that nothing reads";
    DEAD_CODE = dead_code, "eliminate-dead-code-aggressive",
        "Drops instructions, selections and loops that have no effect";
    MERGE_BLOCKS = merge_blocks, "merge-blocks", "Joins blocks that always run one after the other";
    DEAD_FUNCTIONS = dead_functions, "eliminate-dead-functions", "Drops functions that no entry point reaches";
    DEAD_GLOBALS = dead_globals, "eliminate-dead-globals", "Drops unused variables, types and constants";
    DEAD_MEMBERS = dead_members, "eliminate-dead-members",
        "Drops struct members that nothing reads, keeping the others' offsets";
}

/// Finds a pass by its name, or by that of a narrower pass of spirv-opt's whose work it includes.
pub fn find_pass(name: &str) -> Option<&'static Pass> {
    PASSES.iter().copied().find(|pass| pass.name == name).or(match name {
        "inline" | "inline-entry-points-opaque" => Some(&INLINE),
        "eliminate-local-single-block" | "eliminate-local-single-store" | "eliminate-local-multi-store" => {
            Some(&PROMOTE)
        }
        "convert-local-access-chains" => Some(&PROMOTE),
        "combine-access-chains" | "eliminate-insert-extract" => Some(&SIMPLIFY),
        "local-redundancy-elimination" => Some(&VALUE_NUMBERING),
        "cfg-cleanup" => Some(&DEAD_BRANCHES),
        "eliminate-dead-inserts" => Some(&DEAD_COMPONENTS),
        "eliminate-dead-const" | "eliminate-dead-variables" => Some(&DEAD_GLOBALS),
        _ => None,
    })
}
