//! Built-in names that OpenGL's GLSL has, or had, and Vulkan's does not.

use std::sync::LazyLock;

use syntax::tree::Name;
use syntax::{Code, Symbol, TokenRange};

use super::type_names;
use crate::builtins::{Gate, NEVER};
use crate::check::Checker;
use crate::codes;
use crate::dialect::Features;
use crate::hir::{BinaryOp, ExprId, Operation};
use crate::qualifiers::Qualifiers;
use crate::types::{Member, Ty};

pub(super) fn explain(name: &str, features: &Features) -> Option<(&'static Code, String)> {
    let is_bounding_box = name == "gl_BoundingBox" && Gate::since(NEVER, 320).is_open(features);
    is_bounding_box.then(|| (codes::NOT_EXPRESSIBLE, format!("Vulkan has no `{name}`")))
}

pub(super) fn replacement(name: &str) -> &'static str {
    match name {
        "gl_FragColor" | "gl_FragData" => "declare an output, such as `layout(location = 0) out vec4 color;`",
        "gl_ClipVertex" => "write `gl_ClipDistance`",
        "gl_FragDepthEXT" => "write `gl_FragDepth`",
        "ftransform" => "multiply the position by a matrix of your own",
        _ if name.starts_with("gl_") => "declare a variable of your own",
        _ => "call `texture` or one of its variants",
    }
}

/// The types of OpenGL's built-in uniforms.
pub(super) fn state_struct(name: &str) -> Option<Ty> {
    static STRUCTS: LazyLock<Vec<(&str, Ty)>> = LazyLock::new(|| {
        let lines = include_str!("../../../../grammar/glsl/state-structs.txt").lines();
        lines.filter(|line| !line.starts_with('#')).filter_map(parse_struct).collect()
    });
    STRUCTS.iter().find(|(known, _)| *known == name).map(|&(_, ty)| ty)
}

/// Reads `Name: type a b; type c`.
fn parse_struct(line: &str) -> Option<(&str, Ty)> {
    let (name, groups) = line.split_once(": ")?;
    let mut members = Vec::new();
    for group in groups.split("; ") {
        let mut words = group.split(' ');
        let ty = type_names::parse(words.next()?)?.0;
        members.extend(words.map(|name| Member { name: Symbol::new(name), ty, qualifiers: Qualifiers::default() }));
    }
    Some((name, Ty::structure(Symbol::new(name), members, false)))
}

/// `ftransform()`, as the product that it stands for.
pub(super) fn fixed_transform(checker: &mut Checker<'_>, at: TokenRange) -> ExprId {
    let operands = ["gl_ModelViewProjectionMatrix", "gl_Vertex"]
        .map(|text| checker.use_of(Name { text: Symbol::new(text), token: at.start }, None));
    checker.operate(Operation::Binary(BinaryOp::Mul), &operands, checker.ty(operands[1]), at)
}
