//! `main`, and how each kind of program meets the pipeline.

use syntax::{Anchor, Problem, Symbol, TokenRange, tree};
use workspace::{Db, Effect, File, Stage, items};

use super::declarations::MOST_SCALARS;
use super::type_names::is_child;
use super::{OF_PROGRAMS, UNNAMED, named};
use crate::builtins::BuiltinVariable;
use crate::call_graph::calls;
use crate::check::Checker;
use crate::definitions::{DefinitionKind, Parameter, Passing, Signature};
use crate::dialect::Features;
use crate::each_item::{OfEach, of_each_item};
use crate::entry_points::{Connections, EntryPoints, Wiring, Wrapper};
use crate::hir::ExprKind;
use crate::interface::{Implied, Interface, Variable, interface};
use crate::layout::{Layout, locations};
use crate::modes::Aspect;
use crate::qualifiers::{Flags, Packing, Slot, Storage};
use crate::queries::{body, declarations};
use crate::types::Ty;
use crate::{codes, features};

pub(super) const RT_FLIP: &str = "u_skRTFlip";

pub(super) fn main_signature(features: &Features) -> &'static str {
    match features.settings.sksl.effect {
        Some(Effect::Shader) => "half4 main(float2 position)",
        Some(Effect::ColorFilter) => "half4 main(half4 color)",
        Some(Effect::Blender) => "half4 main(half4 source, half4 destination)",
        None => "void main()",
    }
}

fn is_colour(ty: Ty) -> bool {
    ty == named("half4") || ty == named("float4")
}

pub(super) fn check_signature(c: &mut Checker<'_>, function: &tree::Function, signature: &Signature) {
    let (result, parameters) = (signature.result, signature.parameters.as_slice());
    if signature.name != "main" || result.is_error() || parameters.iter().any(|parameter| parameter.ty.is_error()) {
        return;
    }
    let is_plain = |parameter: &Parameter| parameter.passing == Passing::In && !parameter.flags.contains(Flags::CONST);
    let takes_position = matches!(parameters, [only] if only.ty == named("float2"));
    let takes_colours = |count| parameters.len() == count && parameters.iter().all(|parameter| is_colour(parameter.ty));
    let is_fragment = c.stage() == Some(Stage::Fragment);
    let fits = match c.features.settings.sksl.effect {
        Some(Effect::Shader) => is_colour(result) && takes_position,
        Some(Effect::ColorFilter) => is_colour(result) && takes_colours(1),
        Some(Effect::Blender) => is_colour(result) && takes_colours(2),
        None if is_fragment => (result.is_void() || is_colour(result)) && (takes_position || parameters.is_empty()),
        None => result.is_void() && parameters.is_empty(),
    };
    if !fits || !parameters.iter().all(is_plain) {
        let other = if is_fragment && !super::is_effect(c) { " or `half4 main(float2 position)`" } else { "" };
        let message = format!("here `main` must be declared as `{}`{other}", main_signature(c.features));
        c.report(codes::INVALID_ENTRY_POINT, function.name.range(), message);
    }
}

fn builtin(name: &str) -> Option<&'static BuiltinVariable> {
    UNNAMED.get(name).or_else(|| OF_PROGRAMS.get(name))?.variables.first()
}

/// The variable that fills each parameter of `main`, and why it is there.
fn sources(main: &Signature) -> Vec<(&'static str, &'static str)> {
    match main.parameters.as_slice() {
        [] => Vec::new(),
        [only] if !is_colour(only.ty) => vec![("sk_FragCoord", "`main` takes the position")],
        [_] => vec![("sk_SrcColor", "`main` takes the colour to filter")],
        _ => vec![
            ("sk_SrcColor", "`main` takes the source colour"),
            ("sk_DstColor", "`main` takes the destination colour"),
        ],
    }
}

/// Of the built-ins that the checker puts in, those that the function has.
#[salsa::tracked]
fn adjusts<'db>(db: &'db dyn Db, item: workspace::Item<'db>) -> (bool, bool) {
    let has = |name: &str| {
        let mut exprs = body(db, item).into_iter().flat_map(|body| &body.exprs);
        exprs.any(|expr| matches!(&expr.kind, ExprKind::Global(it) if it.builtin.is_some() && it.name == name && expr.range.start == expr.range.end))
    };
    (has(RT_FLIP), has("sk_Position"))
}

#[salsa::tracked]
fn adjustments(db: &dyn Db, file: File) -> OfEach<(bool, bool)> {
    of_each_item(db, file, adjusts)
}

pub(super) fn implied_builtins(db: &dyn Db, file: File) -> Vec<Implied> {
    let settings = features(db, file).settings;
    let main = declarations(db, file).filter_map(|it| it.function.as_ref()).find(|it| it.name == "main");
    let Some(main) = main else { return Vec::new() };
    let is_fragment = settings.stage == Some(Stage::Fragment);
    let keeps_clockwise = is_fragment && settings.sksl.effect.is_none() && settings.sksl.declares_clockwise;
    let (flips, moves) = adjustments(db, file).iter().fold((false, false), |a, b| (a.0 | b.0, a.1 | b.1));
    let others = [
        (is_fragment && is_colour(main.result), "sk_FragColor", "`main` returns a colour"),
        (keeps_clockwise, "sk_Clockwise", "some drivers drop draws whose fragment program lacks it"),
        (flips, RT_FLIP, "the render target may be upside down"),
        (moves, "sk_Position", "`sk_RTAdjust` is applied to it"),
    ];
    let others = others.into_iter().filter(|(holds, ..)| *holds).map(|(_, name, reason)| (name, reason));
    let implied = |(name, reason)| Some(Implied { variable: builtin(name)?, reason, is_kept: name == "sk_Clockwise" });
    sources(main).into_iter().filter(|_| is_fragment).chain(others).filter_map(implied).collect()
}

pub(super) fn complete_interface(interface: &mut Interface) {
    interface.variables.sort_by_key(|variable| variable.declared.builtin.map(|builtin| builtin.name));
    interface.reindex();
    interface.gather_loose_uniforms("_UniformBuffer", Packing::Std140);
    let is_first = |variable: &Variable| variable.qualifiers.get(Slot::Binding) == Some(0);
    let is_taken = interface.variables.iter().any(|it| is_first(it) && it.qualifiers.get(Slot::Set) == Some(0));
    let (has_block, mut next_child) = (interface.loose_uniforms().is_some() && !is_taken, 1..);
    for variable in &mut interface.variables {
        if variable.declared.key == Interface::LOOSE_UNIFORMS && has_block {
            variable.qualifiers.set(Slot::Binding, 0);
        } else if has_block && is_first(variable) && variable.qualifiers.get(Slot::Set).is_none() {
            variable.qualifiers.set(Slot::Set, 1);
        } else if let Some(binding) = is_child(variable.ty).then(|| next_child.next()).flatten() {
            variable.qualifiers.set(Slot::Binding, binding);
        } else if variable.declared.builtin.is_some() && variable.ty.is_opaque() {
            variable.qualifiers.set(Slot::InputAttachment, 0);
        }
    }
    interface.assign_places();
}

pub(super) fn entry_points(db: &dyn Db, file: File) -> EntryPoints {
    let (mut entry_points, interface) = (EntryPoints::of_main(db, file), interface(db, file));
    let index_of = |key: Symbol| interface.variables.iter().position(|variable| variable.declared.key == key);
    let wired = |name: &str| {
        builtin(name)
            .and_then(|it| index_of(it.key))
            .map_or(Wiring::None, |index| Wiring::Variable { index, offset: 0 })
    };
    for entry in entry_points.found.iter_mut().filter(|entry| entry.stage == Stage::Fragment) {
        let parameters: Vec<_> =
            sources(&entry.function).into_iter().map(|(name, _)| (wired(name), Wiring::None)).collect();
        let result = if is_colour(entry.function.result) { wired("sk_FragColor") } else { Wiring::None };
        let implied = crate::interface::implied_builtins(db, file).iter();
        let kept: Vec<_> = implied.filter(|it| it.is_kept).filter_map(|it| index_of(it.variable.key)).collect();
        let is_needed = !parameters.is_empty() || result != Wiring::None || !kept.is_empty();
        entry.wrapper = is_needed.then(|| Wrapper {
            variables: interface.variables.clone(),
            modes: interface.modes.clone(),
            main: Connections { parameters, result },
            has_derivatives: true,
            has_globals: true,
            kept,
            ..Wrapper::default()
        });
    }
    EntryPoints { problems: undefined_functions(db, file), ..entry_points }
}

/// Unlike in GLSL, a call needs a definition even where nothing runs it.
fn undefined_functions(db: &dyn Db, file: File) -> Vec<(Option<Anchor>, Problem)> {
    let (items, calls) = (items(db, file), calls(db, file));
    let is_undefined = |function: &Signature| calls.definition(function.key).is_none();
    let mut definitions = declarations(db, file).flat_map(|declared| &declared.definitions);
    if !definitions.any(|it| matches!(&it.kind, DefinitionKind::Function(function) if is_undefined(function))) {
        return Vec::new();
    }
    let mut problems = Vec::new();
    for (item, body) in items.iter().filter_map(|&item| Some((item.key(db), body(db, item)?))) {
        for expr in &body.exprs {
            if let ExprKind::Call(callee, _) = &expr.kind
                && is_undefined(callee)
            {
                let (tokens, message) =
                    (TokenRange::single(expr.range.start), format!("`{}` is called, but never defined", callee.key));
                problems
                    .push((Some(Anchor { item, tokens }), Problem::new(codes::UNDEFINED_FUNCTION, tokens, message)));
            }
        }
    }
    problems
}

pub(super) fn check_interface(interface: &Interface, features: &Features) -> Vec<(Option<Anchor>, Problem)> {
    let mut problems = Vec::new();
    let mut report = |at: Option<Anchor>, code, message: String| {
        problems.push((at, Problem::new(code, at.map_or(TokenRange::default(), |at| at.tokens), message)));
    };
    if features.settings.stage == Some(Stage::Compute)
        && !(0..3).any(|axis| interface.modes.find(Aspect::WorkgroupSize(axis)).is_some())
    {
        report(
            None,
            codes::INVALID_LAYOUT,
            "a compute program needs a size, as in `layout(local_size_x = 64) in;`".into(),
        );
    }
    if let Some(misplaced) = misplaced_uniform(interface) {
        report(misplaced.declared.at, codes::INVALID_LAYOUT, "in std140, this offset is unaligned or taken".into());
    }
    let mut scalars = 0usize;
    for (index, variable) in interface.variables.iter().enumerate() {
        let (declared, earlier) = (&variable.declared, &interface.variables[..index]);
        let before = scalars;
        scalars = scalars.saturating_add(if declared.at.is_some() { variable.ty.leaf_count() } else { 0 });
        if features.settings.sksl.effect.is_some() && before < MOST_SCALARS && scalars >= MOST_SCALARS && before > 0 {
            let message = format!("with this, the globals hold {MOST_SCALARS} scalars or more");
            report(declared.at, syntax::codes::LIMIT_EXCEEDED, message);
        }
        let is_bound_block = |it: &Variable| it.ty.is_block() && it.declared.qualifiers.get(Slot::Binding).is_some();
        if is_bound_block(variable) && earlier.iter().any(|it| is_bound_block(it) && binding(it) == binding(variable)) {
            report(declared.at, codes::INVALID_LAYOUT, "another block has this set and binding".into());
        }
        if variable.is_user_varying()
            && let Some(other) = earlier.iter().find(|other| other.is_user_varying() && overlap(other, variable))
        {
            let message = format!("`{}` and `{}` share a location", other.declared.name, declared.name);
            report(declared.at.or(other.declared.at), codes::NOT_EXPRESSIBLE, message);
        }
        let is_pushed = |it: &Variable| it.qualifiers.storage == Storage::PushConstant;
        if is_pushed(variable) && earlier.iter().any(is_pushed) {
            report(declared.at, codes::NOT_EXPRESSIBLE, "Vulkan allows one block of push constants".into());
        }
    }
    problems
}

/// The first loose uniform that cannot have the offset that it states.
fn misplaced_uniform(interface: &Interface) -> Option<&Variable> {
    let (block, layout, mut end) = (interface.loose_uniforms()?.ty.as_struct()?, Layout::new(Packing::Std140), 0);
    let index = block.members.iter().zip(layout.offsets(block)).position(|(member, offset)| {
        let extent = layout.extent(member.ty);
        offset < std::mem::replace(&mut end, offset.saturating_add(extent.size)) || offset % extent.align != 0
    })?;
    interface.variables.iter().find(|variable| variable.loose_index == Some(index as u32))
}

/// As it is stated.
fn binding(variable: &Variable) -> [Option<u32>; 2] {
    [Slot::Set, Slot::Binding].map(|slot| variable.declared.qualifiers.get(slot))
}

fn overlap(a: &Variable, b: &Variable) -> bool {
    let kind = |it: &Variable| (it.qualifiers.storage, it.qualifiers.get(Slot::Index).unwrap_or(0));
    let span =
        |it: &Variable| it.qualifiers.get(Slot::Location).map(|first| first..first.saturating_add(locations(it.ty)));
    kind(a) == kind(b) && span(a).zip(span(b)).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
}
