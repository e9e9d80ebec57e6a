//! What no entry point uses, for the editor to fade.
//!
//! Uses are found by name, so a local that shadows a declaration counts as one: nothing is faded wrongly.

use naga::{AddressSpace, Handle, Type, TypeInner};
use rustc_hash::FxHashSet;
use sema::codes::UNUSED;
use workspace::Diagnostic;

use super::declarations::{self, Declarations, has_attribute};
use super::scan::{self, Token};
use super::{Checked, Shader};

pub(super) fn hints(shader: &Shader, checked: &Checked) -> Vec<Diagnostic> {
    let entry_points = &checked.module.entry_points;
    if entry_points.is_empty() {
        return Vec::new();
    }
    let tokens: Vec<Token> = scan::tokens(shader.text()).collect();
    let declarations = Declarations::new(&tokens);
    let is_entry = |tokens: &[Token]| entry_points.iter().any(|entry| declarations::name(tokens) == Some(&entry.name));
    let reached = declarations.reached_from(is_entry);
    let live = declarations
        .all
        .iter()
        .zip(&reached)
        .filter(|(_, is_reached)| **is_reached)
        .flat_map(|(tokens, _)| tokens.windows(2));
    let selected: FxHashSet<&str> = live.filter(|pair| pair[0].text == ".").map(|pair| pair[1].text).collect();

    let mut hints = Vec::new();
    let mut fade =
        |token: &Token, message: String| hints.push(Diagnostic::new(UNUSED, shader.at(token.range()), message));
    for (&tokens, is_reached) in declarations.all.iter().zip(reached) {
        let Some(name) = declarations::name(tokens) else { continue };
        let starts_with = |keyword| {
            tokens
                .iter()
                .find(|token| declarations::KEYWORDS.contains(&token.text))
                .is_some_and(|token| token.text == keyword)
        };
        let declared = |name: &str, before: &str| {
            tokens.windows(2).find(|pair| pair[0].text == name && pair[1].text == before).map(|pair| &pair[0])
        };
        if let Some(token) = declared(name, "(").filter(|_| !is_reached && starts_with("fn")) {
            fade(token, format!("no entry point calls `{name}`"));
        } else if let Some(token) = declared(name, ":").filter(|_| !is_reached && has_attribute(tokens, "binding")) {
            fade(token, format!("no entry point uses `{name}`"));
        } else if let Some(entry) = entry_points.iter().find(|entry| entry.name == name) {
            let inputs = entry.function.arguments.iter().filter_map(|argument| argument.name.as_deref());
            for token in inputs
                .filter(|input| tokens.iter().filter(|token| token.text == *input).count() == 1)
                .filter_map(|input| declared(input, ":"))
            {
                fade(token, format!("`{name}` does not use `{}`", token.text));
            }
        } else if starts_with("struct") {
            for (member, bytes) in separate_members(checked, name).filter(|(member, _)| !selected.contains(member)) {
                declared(member, ":").into_iter().for_each(|token| fade(token, sema::unused_member(member, bytes)));
            }
        }
    }
    hints
}

/// The members and their sizes, if the struct is a buffer's type and is never copied whole.
fn separate_members<'a>(checked: &'a Checked, name: &str) -> impl Iterator<Item = (&'a str, u32)> {
    let module = &checked.module;
    let buffers = module.global_variables.iter().filter(|(_, global)| {
        matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate)
    });
    let ty = buffers.map(|(_, global)| global.ty).find(|&ty| module.types[ty].name.as_deref() == Some(name));
    let members = match ty.filter(|&ty| !is_ever_a_value(checked, ty)).map(|ty| &module.types[ty].inner) {
        Some(TypeInner::Struct { members, .. }) => members.as_slice(),
        _ => &[],
    };
    members.iter().filter_map(|member| {
        let inner = &module.types[member.ty].inner;
        let bytes = if inner.is_dynamically_sized(&module.types) { 0 } else { inner.size(module.to_ctx()) };
        Some((member.name.as_deref()?, bytes))
    })
}

/// Also true where it is part of another type, which may be.
fn is_ever_a_value(Checked { module, info }: &Checked, ty: Handle<Type>) -> bool {
    let is_part = module.types.iter().any(|(_, outer)| match &outer.inner {
        TypeInner::Array { base, .. } => *base == ty,
        TypeInner::Struct { members, .. } => members.iter().any(|member| member.ty == ty),
        _ => false,
    });
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut functions = module.functions.iter().map(|(handle, function)| (function, &info[handle])).chain(entries);
    is_part
        || functions.any(|(function, info)| {
            function.expressions.iter().any(|(expression, _)| info[expression].ty.handle() == Some(ty))
        })
}
