//! `[[...]]` on functions and statements.

use syntax::tree::Attribute;

use crate::check::Checker;
use crate::codes;
use crate::definitions::Ambient;
use crate::hir::Hint;
use crate::modes::{Aspect, Mode};

pub(super) fn of_function(checker: &mut Checker<'_>, attribute: &Attribute) {
    let (name, at) = (attribute.name.text.as_str(), attribute.name.range());
    let (spirv, extension) = match name {
        "maximally_reconverges" => ("MaximallyReconvergesKHR", "GL_EXT_maximal_reconvergence"),
        "subgroup_uniform_control_flow" => ("SubgroupUniformControlFlowKHR", "GL_EXT_subgroup_uniform_control_flow"),
        _ => return unknown(checker, attribute),
    };
    checker.require_extension(extension, name, at);
    let mode = Mode { aspect: Aspect::Switch, spirv, value: None, at: checker.anchor(at) };
    checker.declared.ambient.push(Ambient::Mode(mode));
}

pub(super) fn of_statement(checker: &mut Checker<'_>, attribute: &Attribute) -> Option<Hint> {
    let name = attribute.name.text.as_str();
    checker.require_extension("GL_EXT_control_flow_attributes", &format!("[[{name}]]"), attribute.name.range());
    match name {
        "unroll" | "flatten" => return Some(Hint::Expand),
        "dont_unroll" | "loop" | "dont_flatten" | "branch" => return Some(Hint::Keep),
        // Promises about a loop that only help a driver, and are safe to leave out.
        "dependency_infinite"
        | "dependency_length"
        | "min_iterations"
        | "max_iterations"
        | "iteration_multiple"
        | "peel_count"
        | "partial_count" => {
            for &argument in &attribute.arguments {
                if checker.natural_number(argument, "this argument") == Some(0)
                    && matches!(name, "dependency_length" | "iteration_multiple")
                {
                    checker.report(
                        codes::INVALID_ARGUMENT,
                        checker.tree[argument].range,
                        "this must be at least 1".into(),
                    );
                }
            }
        }
        _ => unknown(checker, attribute),
    }
    None
}

fn unknown(checker: &mut Checker<'_>, attribute: &Attribute) {
    let message = format!("the attribute `{}` means nothing here", attribute.name.text);
    checker.report(codes::UNKNOWN_ATTRIBUTE, attribute.name.range(), message);
}
