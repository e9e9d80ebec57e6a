//! What some versions forbid of declarations and indices.

use syntax::TokenRange;
use syntax::tree;
use workspace::Stage;

use super::{atomic_counters, narrow_types, precision, sampler_structs, versions};
use crate::builtins::{Gate, NEVER};
use crate::check::{Checker, Site};
use crate::codes;
use crate::definitions::Signature;
use crate::dialect::Versioned;
use crate::hir::{ExprId, ExprKind, Operation};
use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{Scalar, Ty};

pub(super) fn declared_type(checker: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, site: Site, at: TokenRange) {
    if site != Site::BuiltinMember {
        precision::check(checker, ty, qualifiers, at);
    }
    if matches!(site, Site::Local | Site::Parameter | Site::Result) {
        narrow_types::check_use(checker, ty, at);
    }
    if ty.is_reference() && qualifiers.has(Flags::CONST) && site != Site::Parameter {
        checker.report(codes::INVALID_QUALIFIER, at, "a buffer reference cannot be `const`".into());
    }
    match site {
        Site::Parameter if sampler_structs::is_one(ty) => sampler_structs::report_whole_use(checker, at),
        Site::Result if ty.contains(&|part| part.as_array().is_some()) => {
            checker.require_version(Versioned::ArrayValue, at)
        }
        Site::Global | Site::Local => unsized_array(checker, ty, qualifiers, at),
        _ => {}
    }
}

pub(super) fn unsized_array(checker: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, at: TokenRange) {
    if ty.is_unsized_array() && checker.modes().arrayed_length(checker.stage(), qualifiers).is_none() {
        let gate = Gate::since(110, NEVER).or("GL_EXT_nonuniform_qualifier");
        checker.require_gate(gate, "an array with no size", at);
    }
}

/// The types that inputs and outputs could not always have. `ty` is that of one vertex.
pub(super) fn varying(checker: &mut Checker<'_>, ty: Ty, qualifiers: &Qualifiers, at: TokenRange) {
    const DESKTOP: Gate = Gate::since(110, NEVER);
    let (is_input, stage) = (qualifiers.storage == Storage::Input, checker.stage());
    let is_attribute = is_input && stage == Some(Stage::Vertex);
    let is_at_rasteriser = stage == Some(if is_input { Stage::Fragment } else { Stage::Vertex });
    let is_aggregate = |ty: Ty| ty.as_array().is_some() || ty.as_struct().is_some();
    let is_nested = match (ty.as_array(), ty.as_struct()) {
        (Some((element, _)), _) => is_aggregate(element),
        (_, Some(structure)) => structure.members.iter().any(|member| is_aggregate(member.ty)),
        _ => false,
    };
    let has_integers = ty.contains_scalar(Scalar::is_integer);
    let is_invariant = qualifiers.has(Flags::INVARIANT);
    let version = checker.features.settings.version;
    let rules = [
        (has_integers, versions::INTEGERS, "an integer input or output"),
        (is_attribute && ty.as_array().is_some(), Gate::since(150, NEVER), "an array as a vertex input"),
        (
            is_attribute && ty.contains_scalar(|scalar| scalar == Scalar::F64),
            Gate::since(410, NEVER).or("GL_ARB_vertex_attrib_64bit"),
            "a `double` as a vertex input",
        ),
        (ty.innermost().as_struct().is_some(), Gate::since(150, 300), "a struct as an input or output"),
        (
            is_nested && (is_at_rasteriser || stage == Some(Stage::Fragment)),
            DESKTOP,
            "an input or output that nests arrays or structs",
        ),
        (is_input && is_invariant && version.number != 100, DESKTOP, "an `invariant` input"),
        (
            is_at_rasteriser && !is_input && has_integers && !qualifiers.has(Flags::FLAT),
            Gate::since(110, 310),
            "an integer output that is not `flat`",
        ),
    ];
    _ = rules.into_iter().filter(|(applies, ..)| *applies).all(|(_, gate, what)| checker.require_gate(gate, what, at));
}

pub(super) fn signature(checker: &mut Checker<'_>, function: &tree::Function, signature: &Signature) {
    let (features, at) = (checker.features, function.name.range());
    let version = features.settings.version;
    for written in function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.result]) {
        if matches!(written.base, tree::BaseType::Struct { .. }) {
            checker.require_gate(Gate::since(110, NEVER), "defining a struct in a signature", written.range);
        }
    }
    if !checker.is_at_file_scope() {
        checker.require_gate(Gate::since(110, NEVER), "declaring a function inside another", at);
    }
    if !version.is_es() {
        return;
    }
    let is_declared =
        checker.user_overloads(signature.name).iter().any(|earlier| earlier.key == signature.key && !earlier.has_body);
    if is_declared && !signature.has_body {
        checker.require_gate(Gate::since(110, 300), "a second prototype", at);
    }
    let builtins =
        checker.rules.library().get(signature.name.as_str()).into_iter().flat_map(|builtin| &builtin.overloads);
    // ES 1.00 lets a built-in be overloaded, though not replaced.
    let mut clashing = builtins.filter(|overload| overload.availability.holds(features)).filter(|overload| {
        let is_core = Gate { extensions: "", ..overload.availability.gate() }.is_open(features);
        let is_ordinary = overload.parameters.iter().all(|p| p.ty.scalar().is_none_or(|scalar| scalar.bits() == 32));
        let is_same = overload.parameters.iter().map(|p| p.ty).eq(signature.parameters.iter().map(|p| p.ty));
        is_core && is_ordinary && (version.number >= 300 || is_same)
    });
    if clashing.next().is_some() {
        checker.report(
            codes::REDEFINITION,
            at,
            format!("`{}` is built in, and {version} cannot declare it again", signature.name),
        );
    }
}

/// The limit on the size of a built-in array that is declared with none.
pub(super) fn builtin_limit(checker: &Checker<'_>, name: &str) -> Option<(&'static str, usize)> {
    let limit = match name.rsplit('.').next()? {
        "gl_ClipDistance" => "gl_MaxClipDistances",
        "gl_CullDistance" => "gl_MaxCullDistances",
        "gl_TexCoord" => "gl_MaxTextureCoords",
        "gl_FragData" => "gl_MaxDrawBuffers",
        _ => return None,
    };
    let value = checker.rules.library().get(limit)?.variables.first()?.value.as_ref()?;
    Some((limit, value.as_index()? as usize))
}

pub(super) fn index(checker: &mut Checker<'_>, base: ExprId, index: ExprId) {
    let (ty, at) = (checker.ty(base), checker.range(index));
    let Some(place) = checker.place(base).filter(|_| ty.as_array().is_some()) else { return };
    if let Some(number) = checker.known(index).and_then(|known| known.as_index()) {
        let is_per_vertex =
            place.name.contains("[]") && !matches!(checker.body[base].kind, ExprKind::Operation(Operation::Index, _));
        let limit = builtin_limit(checker, place.name).filter(|_| ty.is_unsized_array() && !is_per_vertex);
        if let Some((limit, _)) = limit.filter(|&(_, count)| number as usize >= count) {
            checker.report(codes::INVALID_INDEX, at, format!("the index must be less than `{limit}`"));
        }
        return;
    }
    if checker.constant(index).is_some()
        || checker.is_constant_expression(index)
        || checker.features.has("GL_EXT_nonuniform_qualifier")
    {
        return;
    }
    let is_sampler = ty.innermost().image().is_some() && ty.innermost() != atomic_counters::ty();
    let (gate, what) = match place.storage {
        // Before 1.30 a loop's counter may index samplers.
        _ if is_sampler && !versions::INTEGERS.binds(checker.features) => return,
        _ if is_sampler => (versions::GPU_SHADER_5, "a variable index into samplers or images"),
        Storage::Uniform if ty.is_block() => (versions::GPU_SHADER_5, "a variable index into uniform blocks"),
        Storage::Buffer if ty.is_block() => (Gate::since(110, NEVER), "a variable index into buffer blocks"),
        Storage::Output if checker.stage() == Some(Stage::Fragment) && !place.name.starts_with("gl_") => {
            (Gate::since(110, NEVER), "a variable index into fragment outputs")
        }
        _ => return,
    };
    checker.require_gate(gate, what, at);
}
