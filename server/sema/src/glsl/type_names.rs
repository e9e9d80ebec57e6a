//! The names of GLSL's types.

use crate::dialect::Extensions;
use crate::types::{Dimension, Image, ImageClass, Length, Numeric, Scalar, Ty, TyKind};

/// The scalar's name, and the prefix of its vectors and matrices. Each scalar's usual spelling is first.
const SCALARS: [(Scalar, &str, &str); 16] = [
    (Scalar::F32, "float", ""),
    (Scalar::I32, "int", "i"),
    (Scalar::U32, "uint", "u"),
    (Scalar::Bool, "bool", "b"),
    (Scalar::F64, "double", "d"),
    (Scalar::F16, "float16_t", "f16"),
    (Scalar::I8, "int8_t", "i8"),
    (Scalar::U8, "uint8_t", "u8"),
    (Scalar::I16, "int16_t", "i16"),
    (Scalar::U16, "uint16_t", "u16"),
    (Scalar::I64, "int64_t", "i64"),
    (Scalar::U64, "uint64_t", "u64"),
    (Scalar::I32, "int32_t", "i32"),
    (Scalar::U32, "uint32_t", "u32"),
    (Scalar::F32, "float32_t", "f32"),
    (Scalar::F64, "float64_t", "f64"),
];

const CLASSES: [(ImageClass, &str); 3] =
    [(ImageClass::Combined, "sampler"), (ImageClass::Texture, "texture"), (ImageClass::Storage, "image")];

/// `2DRect` comes before `2D`, of which it is an extension.
const DIMENSIONS: [(Dimension, &str); 6] = [
    (Dimension::Rect, "2DRect"),
    (Dimension::One, "1D"),
    (Dimension::Two, "2D"),
    (Dimension::Three, "3D"),
    (Dimension::Cube, "Cube"),
    (Dimension::Buffer, "Buffer"),
];

pub(super) fn extensions(scalar: Scalar) -> Extensions {
    match scalar {
        Scalar::I8 | Scalar::U8 => "GL_EXT_shader_explicit_arithmetic_types_int8 GL_EXT_shader_8bit_storage",
        Scalar::I16 | Scalar::U16 => "GL_EXT_shader_explicit_arithmetic_types_int16 GL_EXT_shader_16bit_storage",
        Scalar::I64 | Scalar::U64 => "GL_EXT_shader_explicit_arithmetic_types_int64",
        Scalar::F16 => "GL_EXT_shader_explicit_arithmetic_types_float16 GL_EXT_shader_16bit_storage",
        _ => "",
    }
}

pub(super) fn parse(name: &str) -> Option<(Ty, Extensions)> {
    const RAYS: Extensions = "GL_EXT_ray_tracing GL_EXT_ray_query";
    let (kind, extensions) = match name {
        "void" => (TyKind::Void, ""),
        "sampler" | "samplerShadow" => (TyKind::Sampler { is_shadow: name != "sampler" }, ""),
        "accelerationStructureEXT" => (TyKind::AccelerationStructure, RAYS),
        "rayQueryEXT" => (TyKind::RayQuery, "GL_EXT_ray_query"),
        "atomic_uint" => return Some((super::atomic_counters::ty(), "")),
        "samplerExternalOES" => {
            return Some((image("sampler2D")?.0, "GL_OES_EGL_image_external GL_OES_EGL_image_external_essl3"));
        }
        _ if name.starts_with("gl_") => return Some((super::old_names::state_struct(name)?, "")),
        _ => return numeric(name).or_else(|| image(name)),
    };
    Some((Ty::new(kind), extensions))
}

fn numeric(name: &str) -> Option<(Ty, Extensions)> {
    SCALARS.iter().find_map(|&(scalar, word, prefix)| {
        let ty = match name.strip_prefix(prefix).map(str::as_bytes) {
            _ if name == word => scalar.ty(),
            Some([b'v', b'e', b'c', n @ b'2'..=b'4']) => Ty::vector(scalar, n - b'0'),
            _ if !scalar.is_float() => return None,
            Some([b'm', b'a', b't', n @ b'2'..=b'4']) => Ty::matrix(scalar, n - b'0', n - b'0'),
            Some([b'm', b'a', b't', c @ b'2'..=b'4', b'x', r @ b'2'..=b'4']) => Ty::matrix(scalar, c - b'0', r - b'0'),
            _ => return None,
        };
        let needs = match prefix {
            "i32" | "u32" => "GL_EXT_shader_explicit_arithmetic_types_int32",
            "f32" => "GL_EXT_shader_explicit_arithmetic_types_float32",
            "f64" => "GL_EXT_shader_explicit_arithmetic_types_float64",
            _ => extensions(scalar),
        };
        Some((ty, needs))
    })
}

fn image(name: &str) -> Option<(Ty, Extensions)> {
    let prefixes =
        [("", Scalar::F32), ("i", Scalar::I32), ("u", Scalar::U32), ("i64", Scalar::I64), ("u64", Scalar::U64)];
    let image = prefixes.iter().find_map(|&(prefix, scalar)| shape(name.strip_prefix(prefix)?, scalar))?;
    let (is_flat, is_single) = (matches!(image.dimension, Dimension::Two | Dimension::Subpass), !image.is_multisampled);
    let exists = (is_single || is_flat)
        && (!image.is_arrayed || matches!(image.dimension, Dimension::One | Dimension::Two | Dimension::Cube))
        && (image.scalar.bits() == 32 || (image.class == ImageClass::Storage && image.dimension != Dimension::Subpass))
        && (!image.is_shadow
            || ((image.class, image.scalar) == (ImageClass::Combined, Scalar::F32)
                && is_single
                && !matches!(image.dimension, Dimension::Three | Dimension::Buffer)));
    exists.then(|| {
        (Ty::new(TyKind::Image(image)), if image.scalar.bits() == 64 { "GL_EXT_shader_image_int64" } else { "" })
    })
}

fn shape(name: &str, scalar: Scalar) -> Option<Image> {
    fn strip<'a, T: Copy>(name: &'a str, table: &[(T, &str)]) -> Option<(T, &'a str)> {
        table.iter().find_map(|&(value, word)| Some((value, name.strip_prefix(word)?)))
    }
    let (class, (dimension, mut rest)) = match name.strip_prefix("subpassInput") {
        Some(rest) => (ImageClass::Storage, (Dimension::Subpass, rest)),
        None => strip(name, &CLASSES).and_then(|(class, rest)| Some((class, strip(rest, &DIMENSIONS)?)))?,
    };
    let mut eat = |word: &str| rest.strip_prefix(word).map(|after| rest = after).is_some();
    let image = Image {
        may_be_shadow: false,
        class,
        scalar,
        dimension,
        is_multisampled: eat("MS"),
        is_arrayed: eat("Array"),
        is_shadow: eat("Shadow"),
    };
    rest.is_empty().then_some(image)
}

fn word<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    table.iter().find(|(key, _)| *key == value).map_or("", |(_, word)| word)
}

fn scalar_words(scalar: Scalar) -> (&'static str, &'static str) {
    SCALARS.iter().find(|entry| entry.0 == scalar).map_or(("", ""), |entry| (entry.1, entry.2))
}

pub(super) fn spell(ty: Ty) -> String {
    let optional = |word, is_there| if is_there { word } else { "" };
    match ty.kind() {
        TyKind::Error | TyKind::Object(_) | TyKind::Pointer(_) | TyKind::Picture(_) => "{unknown}".into(),
        TyKind::Void => "void".into(),
        TyKind::String => "string".into(),
        TyKind::Numeric(Numeric { scalar, columns, rows, .. }) => match (scalar_words(*scalar), columns, rows) {
            ((name, _), 1, 1) => name.into(),
            ((_, prefix), 1, _) => format!("{prefix}vec{rows}"),
            ((_, prefix), ..) if columns == rows => format!("{prefix}mat{rows}"),
            ((_, prefix), ..) => format!("{prefix}mat{columns}x{rows}"),
        },
        TyKind::Array(..) => {
            let dimensions = std::iter::successors(ty.as_array(), |(element, _)| element.as_array());
            dimensions.fold(spell(ty.innermost()), |name, (_, length)| match length {
                Length::Fixed(length) => format!("{name}[{length}]"),
                Length::Specialised(spec) => format!("{name}[{}]", spec.describe()),
                Length::Unsized => format!("{name}[]"),
            })
        }
        TyKind::Struct(structure) if structure.name == "" => "struct".into(),
        TyKind::Struct(structure) => structure.name.to_string(),
        TyKind::Reference(name) => name.to_string(),
        TyKind::Image(_) if ty == super::atomic_counters::ty() => "atomic_uint".into(),
        TyKind::Image(image) => [
            scalar_words(image.scalar).1,
            if image.dimension == Dimension::Subpass { "subpassInput" } else { word(&CLASSES, image.class) },
            word(&DIMENSIONS, image.dimension),
            optional("MS", image.is_multisampled),
            optional("Array", image.is_arrayed),
            optional("Shadow", image.is_shadow),
        ]
        .concat(),
        TyKind::Sampler { is_shadow } => ["sampler", optional("Shadow", *is_shadow)].concat(),
        TyKind::AccelerationStructure => "accelerationStructureEXT".into(),
        TyKind::RayQuery => "rayQueryEXT".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_a_round_trip() {
        for name in [
            "uint",
            "u8vec3",
            "dmat2x4",
            "f16mat3",
            "image2DRect",
            "iimageBuffer",
            "usampler2DMSArray",
            "isubpassInputMS",
        ] {
            assert_eq!(parse(name).map(|(ty, _)| spell(ty)).as_deref(), Some(name));
        }
        assert_eq!(parse("mat4x4"), parse("mat4"));
    }

    #[test]
    fn impossible_combinations_are_no_types() {
        for name in
            ["imat2", "vec5", "sampler3DArray", "isampler2DShadow", "texture2DShadow", "samplerCubeMS", "i64sampler2D"]
        {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
