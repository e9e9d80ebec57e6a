//! Which versions have each construct, type and layout, and which words they reserve.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use syntax::TokenRange;
use syntax::tree::Name;
use workspace::{Stage, TargetEnv};

use super::{atomic_counters, qualifiers, type_names};
use crate::builtins::{Gate, NEVER};
use crate::check::{Checker, Site};
use crate::codes;
use crate::dialect::{Features, Versioned};
use crate::qualifiers::{Qualifiers, Storage};
use crate::types::{Dimension, Image, ImageClass, Scalar, Ty, TyKind};

const PACK_420: &str = "GL_ARB_shading_language_420pack";
const WIDER_TYPES: &str = "GL_ARB_gpu_shader5 GL_EXT_shader_implicit_conversions \
    GL_EXT_shader_explicit_arithmetic_types_float16 GL_EXT_shader_explicit_arithmetic_types_int8 \
    GL_EXT_shader_explicit_arithmetic_types_int16 GL_EXT_shader_explicit_arithmetic_types_int32 \
    GL_EXT_shader_explicit_arithmetic_types_int64 GL_EXT_shader_explicit_arithmetic_types_float32 \
    GL_EXT_shader_explicit_arithmetic_types_float64";

pub(super) const INTEGERS: Gate = Gate::since(130, 300);
pub(super) const DOUBLES: Gate = Gate::since(400, NEVER)
    .or("GL_ARB_gpu_shader_fp64 GL_ARB_vertex_attrib_64bit GL_EXT_shader_explicit_arithmetic_types_float64");
pub(super) const IMAGES: Gate = Gate::since(420, 310).or("GL_ARB_shader_image_load_store");
pub(super) const GPU_SHADER_5: Gate = Gate::since(400, 320).or("GL_ARB_gpu_shader5 GL_EXT_gpu_shader5");
pub(super) const FREE_QUALIFIER_ORDER: Gate = Gate::since(420, 310).or(PACK_420);
pub(super) const ENHANCED_LAYOUTS: Gate = Gate::since(440, NEVER).or("GL_ARB_enhanced_layouts");
pub(super) const UNIFORM_BLOCKS: Gate = Gate::since(140, 300).or("GL_ARB_uniform_buffer_object");
pub(super) const BUFFERS: Gate = Gate::since(430, 310).or("GL_ARB_shader_storage_buffer_object");
pub(super) const VARYING_BLOCKS: Gate = Gate::since(150, 320).or("GL_EXT_shader_io_blocks GL_EXT_mesh_shader");
const ATOMIC_COUNTERS: Gate = Gate::since(420, 310).or("GL_ARB_shader_atomic_counters");
pub(super) const CONVERSION_TO_FLOAT: Gate = Gate::since(120, NEVER).or(WIDER_TYPES);
pub(super) const CONVERSION_TO_UNSIGNED: Gate = Gate::since(400, NEVER).or(WIDER_TYPES);

pub(super) fn check_construct(checker: &mut Checker<'_>, construct: Versioned, at: TokenRange) {
    use Versioned::*;
    let (gate, what) = match construct {
        IntegerOperator => (INTEGERS, "this operator"),
        Switch => (INTEGERS, "switch"),
        // The versions in between leave it open.
        TrailingLabel if matches!(checker.features.settings.version.number, 310 | 440 | 450) => return,
        TrailingLabel if checker.features.settings.is_version_inferred => return,
        TrailingLabel => {
            checker.report(codes::INVALID_CONTROL_FLOW, at, "the last label of this `switch` needs a statement".into());
            return;
        }
        ConvertedLabel => (CONVERSION_TO_UNSIGNED, "a label of another type than its `switch`"),
        ConvertedReturn => (Gate::since(420, 310).or(PACK_420), "converting a returned value"),
        RankedOverloads if DOUBLES.is_open(checker.features) => return,
        RankedOverloads => (CONVERSION_TO_UNSIGNED, "choosing among overloads that all need conversions"),
        ArrayValue => (Gate::since(120, 300), "using an array as a whole"),
        ArrayType => (Gate::since(120, 300), "a size after the type"),
        ArrayOfArrays => (Gate::since(430, 310).or("GL_ARB_arrays_of_arrays"), "an array of arrays"),
        ArrayLength => (Gate::since(120, 300), "length()"),
        VectorLength => (Gate::since(420, 310).or(PACK_420), "the `length()` of a vector or matrix"),
        ScalarSwizzle => (Gate::since(420, NEVER).or(PACK_420), "swizzling a scalar"),
        MatrixFromMatrix => (Gate::since(120, 100), "making a matrix from a matrix"),
        InitialiserList => (
            Gate::since(420, NEVER).or("GL_ARB_shading_language_420pack GL_EXT_null_initializer"),
            "an initialiser in braces",
        ),
        ComputedConstant => (Gate::since(420, NEVER).or(PACK_420), "a `const` whose value is not constant"),
        ComputedGlobal => (
            Gate::since(110, NEVER).or("GL_EXT_shader_non_constant_global_initializers"),
            "a global whose first value is not constant",
        ),
        FloatSuffix => (Gate::since(120, 300), "the suffix `f`"),
        UnsignedLiteral => (INTEGERS, "the suffix `u`"),
        DoubleLiteral => (DOUBLES, "the suffix `lf`"),
    };
    checker.require_gate(gate, what, at);
}

/// A type whose name needs an extension of its own is not held to a version.
fn of_type(name: &str, ty: Ty) -> Gate {
    match ty.kind() {
        _ if type_names::parse(name).is_some_and(|(_, extensions)| !extensions.is_empty()) => Gate::OPEN,
        TyKind::Numeric(numeric) if numeric.scalar == Scalar::F64 => DOUBLES,
        TyKind::Numeric(numeric) if numeric.scalar == Scalar::U32 => INTEGERS,
        TyKind::Numeric(numeric) if numeric.is_matrix() && name.contains('x') => Gate::since(120, 300),
        TyKind::Image(_) if ty == atomic_counters::ty() => ATOMIC_COUNTERS,
        TyKind::Image(image) => of_image(*image),
        _ => Gate::OPEN,
    }
}

fn of_image(image: Image) -> Gate {
    let is_storage = image.class == ImageClass::Storage;
    let shape = match (image.dimension, image.is_arrayed) {
        (Dimension::Subpass, _) => return Gate::OPEN,
        _ if image.is_multisampled && is_storage => Gate::since(150, NEVER),
        (_, false) if image.is_multisampled => Gate::since(150, 310).or("GL_ARB_texture_multisample"),
        _ if image.is_multisampled => {
            Gate::since(150, 320).or("GL_ARB_texture_multisample GL_OES_texture_storage_multisample_2d_array")
        }
        (Dimension::Cube, true) => {
            Gate::since(400, 320).or("GL_ARB_texture_cube_map_array GL_EXT_texture_cube_map_array")
        }
        (Dimension::Buffer, _) => Gate::since(140, 320).or("GL_EXT_texture_buffer"),
        (Dimension::Rect, _) => Gate::since(140, NEVER).or("GL_ARB_texture_rectangle"),
        (Dimension::One, false) if image.scalar.is_float() => Gate::since(110, NEVER),
        (Dimension::One, _) => Gate::since(130, NEVER).or("GL_EXT_texture_array"),
        _ if image.scalar.is_integer() => INTEGERS,
        (_, true) => INTEGERS.or("GL_EXT_texture_array"),
        (Dimension::Cube, _) if image.is_shadow => INTEGERS,
        _ if image.is_shadow => Gate::since(110, 300).or("GL_EXT_shadow_samplers"),
        (Dimension::Three, _) => Gate::since(110, 300).or("GL_OES_texture_3D"),
        _ => Gate::OPEN,
    };
    match shape.es {
        _ if !is_storage => shape,
        NEVER => Gate { es: NEVER, ..IMAGES },
        320 => Gate { es: 320, ..IMAGES }
            .or("GL_ARB_shader_image_load_store GL_EXT_texture_buffer GL_EXT_texture_cube_map_array"),
        _ => IMAGES,
    }
}

pub(super) fn is_vulkan_only(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Sampler { .. })
        || ty.image().is_some_and(|image| image.class == ImageClass::Texture || image.dimension == Dimension::Subpass)
}

pub(super) fn check_type(checker: &mut Checker<'_>, name: Name, ty: Ty) {
    if is_vulkan_only(ty) && checker.features.settings.target_env == Some(TargetEnv::OpenGl) {
        checker.report(codes::WRONG_TARGET, name.range(), format!("`{}` exists only for Vulkan", name.text));
    } else if checker.require_gate(of_type(name.text.as_str(), ty), name.text.as_str(), name.range())
        && ty.is_atomic_counter()
        && checker.features.settings.target_env.is_some_and(TargetEnv::is_vulkan)
    {
        checker.report(
            codes::WRONG_TARGET,
            name.range(),
            "Vulkan has no atomic counters; use a `uint` in a buffer".into(),
        );
    }
}

/// `word` is in lower case.
pub(super) fn of_layout(word: &str, site: Site, qualifiers: &Qualifiers, features: &Features) -> Gate {
    const SEPARATE: Gate = Gate::since(410, 310).or("GL_ARB_separate_shader_objects GL_ARB_enhanced_layouts");
    let outer_end = if qualifiers.storage == Storage::Input { Stage::Vertex } else { Stage::Fragment };
    let is_opengl = features.settings.target_env == Some(TargetEnv::OpenGl);
    match word {
        "location" if site == Site::BlockMember => Gate { es: 310, ..ENHANCED_LAYOUTS },
        "location" if qualifiers.storage == Storage::Uniform => {
            Gate::since(430, 310).or("GL_ARB_explicit_uniform_location")
        }
        "location" if qualifiers.storage.is_varying() && features.is_in(&[outer_end]) => {
            Gate::since(330, 300).or("GL_ARB_explicit_attrib_location GL_ARB_separate_shader_objects")
        }
        "location" => SEPARATE,
        "index" => Gate::since(330, NEVER)
            .or("GL_ARB_explicit_attrib_location GL_ARB_separate_shader_objects GL_EXT_blend_func_extended"),
        "binding" => Gate::since(420, 310).or("GL_ARB_shading_language_420pack GL_ARB_shader_atomic_counters"),
        "offset" if site != Site::BlockMember => ATOMIC_COUNTERS,
        "offset" | "align" if is_opengl => ENHANCED_LAYOUTS,
        "component" | "xfb_buffer" | "xfb_offset" | "xfb_stride" => ENHANCED_LAYOUTS,
        "stream" => Gate::since(400, NEVER).or("GL_ARB_gpu_shader5"),
        "invocations" => Gate::since(400, 310).or("GL_ARB_gpu_shader5"),
        "std140" | "shared" | "packed" | "row_major" | "column_major" => UNIFORM_BLOCKS,
        "std430" => BUFFERS.or("GL_ARB_shader_storage_buffer_object GL_EXT_scalar_block_layout"),
        "early_fragment_tests" => IMAGES,
        "local_size_x" | "local_size_y" | "local_size_z" => Gate::since(430, 310).or("GL_ARB_compute_shader"),
        "origin_upper_left" | "pixel_center_integer" => Gate::since(150, NEVER).or("GL_ARB_fragment_coord_conventions"),
        "depth_any" | "depth_greater" | "depth_less" | "depth_unchanged" => {
            Gate::since(420, NEVER).or("GL_ARB_conservative_depth GL_EXT_conservative_depth")
        }
        _ => Gate::OPEN,
    }
}

/// Words that are kept for later, or for types that only later versions have.
const RESERVED: [(Gate, &str); 6] = [
    (
        Gate::OPEN,
        "asm class union enum typedef template this goto inline noinline public static extern external interface \
         long short half fixed unsigned input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sizeof cast namespace using \
         volatile switch default double dvec2 dvec3 dvec4 sampler1D sampler3D sampler1DShadow sampler2DShadow \
         sampler2DRect sampler3DRect sampler2DRectShadow",
    ),
    (Gate::since(130, 100), "superp flat"),
    (Gate::since(130, 300), "common partition active filter noperspective case"),
    (Gate::since(420, 300), "resource atomic_uint coherent restrict readonly writeonly"),
    (Gate::since(400, 300), "patch sample subroutine"),
    (Gate::since(120, 100), "lowp mediump highp precision"),
];

/// Why the program may not declare this name, if it may not.
pub(super) fn reserved(name: &str, features: &Features) -> Option<&'static str> {
    if name.starts_with("gl_") {
        return Some("names that start with `gl_` are reserved");
    }
    let settings = &features.settings;
    let ty = type_names::parse(name);
    let is_type = ty.is_some_and(|(ty, extensions)| {
        let exists = settings.target_env.is_some_and(TargetEnv::is_vulkan) || !is_vulkan_only(ty);
        features.has(extensions) && !settings.is_header && exists && of_type(name, ty).binds(features)
    });
    let is_keyword = is_type
        || qualifiers::keyword(name).is_some_and(|keyword| keyword.is_reserved(features))
        || matches!(name, "true" | "false" | "struct" | "discard")
        || (name == "demote" && Gate::since(NEVER, NEVER).or("GL_EXT_demote_to_helper_invocation").binds(features))
        || (name == "layout" && UNIFORM_BLOCKS.binds(features));
    if is_keyword {
        return Some("it is a keyword");
    }
    let is_image = ty.and_then(|(ty, _)| ty.image()).is_some_and(|image| {
        image.class == ImageClass::Storage && image.dimension != Dimension::Subpass && image.scalar.bits() == 32
    });
    static GATES: LazyLock<FxHashMap<&str, Gate>> = LazyLock::new(|| {
        RESERVED.iter().flat_map(|&(gate, words)| words.split(' ').map(move |word| (word, gate))).collect()
    });
    let is_for_later = GATES.get(name).is_some_and(|gate| gate.binds(features))
        || (is_image && !name.contains("MS") && INTEGERS.binds(features))
        || (name == "packed" && !UNIFORM_BLOCKS.is_open(features));
    is_for_later.then_some("GLSL reserves it for the future")
}
