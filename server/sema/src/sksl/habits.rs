//! What people bring along from GLSL, and what SkSL has in its place.

use syntax::tree::{self, Name};
use syntax::{Code, TokenRange};
use workspace::Effect;

use super::{OF_EFFECTS, OF_PROGRAMS, is_effect};
use crate::check::Checker;
use crate::codes;
use crate::dialect::Features;

/// Editors read the replacement from the help.
pub(super) fn replacing(text: &str) -> String {
    format!("replace it with `{text}`")
}

pub(super) const REMOVAL: &str = "remove it";

pub(super) fn report(c: &mut Checker<'_>, at: TokenRange, message: String, replacement: &str) {
    c.report(codes::GLSL_HABIT, at, message).help(replacing(replacement));
}

pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "attribute" | "varying" | "invariant")
}

pub(super) fn report_qualifier(c: &mut Checker<'_>, word: Name) {
    let help = match word.text.as_str() {
        "invariant" => REMOVAL.to_owned(),
        _ if is_effect(c) => "a runtime effect's inputs are its uniforms and the parameters of `main`".to_owned(),
        "varying" if c.stage() == Some(workspace::Stage::Vertex) => replacing("out"),
        _ => replacing("in"),
    };
    c.report(codes::GLSL_HABIT, word.range(), format!("SkSL has no `{}`", word.text)).help(help);
}

/// Says whether the name, which nothing declares, is one of GLSL's or of another kind of program.
pub(super) fn check_variable(c: &mut Checker<'_>, name: Name) -> bool {
    let text = name.text.as_str();
    let native = match text {
        "gl_FrontFacing" => "sk_Clockwise".to_owned(),
        "gl_VertexIndex" => "sk_VertexID".to_owned(),
        "gl_InstanceIndex" => "sk_InstanceID".to_owned(),
        _ if let Some(rest) = text.strip_prefix("gl_") => format!("sk_{}", rest.replace("WorkGroup", "Workgroup")),
        _ if is_effect(c) && text.starts_with("sk_") => text.to_owned(),
        _ => return false,
    };
    if OF_PROGRAMS.get(&native).is_none() {
        return false;
    }
    let help = match (c.features.settings.sksl.effect, native.as_str()) {
        (None, _) => Some(replacing(&native)),
        (Some(Effect::Shader), "sk_FragCoord") => Some("the position is the parameter of `main`".to_owned()),
        (Some(_), "sk_FragColor") => Some("return the colour from `main`".to_owned()),
        _ => None,
    };
    let owner = if is_effect(c) { "a runtime effect" } else { "SkSL" };
    c.report(codes::GLSL_HABIT, name.range(), format!("{owner} has no `{text}`")).help = help;
    true
}

/// Says whether the function is one of GLSL's for sampling, which the program does not declare.
pub(super) fn check_call(c: &mut Checker<'_>, name: Name, arguments: &[tree::ExprId]) -> bool {
    let is_sampling = matches!(name.text.as_str(), "texture" | "texture2D") || (name.text == "sample" && is_effect(c));
    if !is_sampling || c.lookup(name.text).is_some() {
        return false;
    }
    let message = format!("{} has no `{}`", if is_effect(c) { "a runtime effect" } else { "SkSL" }, name.text);
    match *arguments {
        _ if !is_effect(c) => report(c, name.range(), message, "sample"),
        [image, position] if let tree::ExprKind::Name(image) = c.tree[image].kind => {
            // With the position's first token, the space before that goes too.
            let first = first_word(c.tree, position);
            let at = TokenRange::new(name.token, c.tree[position].range.start + u32::from(!first.is_empty()));
            let help = format!("{}; a child's coordinates are in pixels", replacing(&format!("{image}.eval({first}")));
            c.report(codes::GLSL_HABIT, at, message).help(help);
        }
        _ => _ = c.report(codes::GLSL_HABIT, name.range(), message).help("call `.eval` on a `uniform shader`".into()),
    }
    true
}

/// Empty if the expression starts with punctuation.
fn first_word(tree: &tree::Tree, expression: tree::ExprId) -> &'static str {
    use tree::ExprKind::*;
    match tree[expression].kind {
        Name(text) | Number(text) => text.as_str(),
        Binary(_, first, _) | Call { callee: first, .. } | Member { base: first, .. } | Index { base: first, .. } => {
            first_word(tree, first)
        }
        _ => "",
    }
}

pub(super) fn explain_missing(name: &str, features: &Features) -> Option<(&'static Code, String)> {
    let (others, owners) = match features.settings.sksl.effect {
        Some(_) => (&OF_PROGRAMS, "Skia's own full programs"),
        None if name == "sk_Caps" => {
            return Some((codes::NOT_SUPPORTED, "`sk_Caps` depends on the device, and is not supported".into()));
        }
        None => (&OF_EFFECTS, "runtime effects"),
    };
    others.get(name).filter(|_| !name.starts_with("__"))?;
    Some((codes::UNKNOWN_NAME, format!("only {owners} have `{name}`")))
}
