//! How SkSL spells types, and the other words that it keeps for itself.

use syntax::tree::Name;

use super::{es2, habits, is_effect, qualifiers};
use crate::check::Checker;
use crate::codes;
use crate::dialect::Features;
use crate::types::{Dimension, Guise, Image, ImageClass, Numeric, Scalar, Ty, TyKind};

const SCALARS: [(&str, Scalar); 7] = [
    ("float", Scalar::F32),
    ("half", Scalar::RelaxedF32),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("short", Scalar::RelaxedI32),
    ("ushort", Scalar::RelaxedU32),
    ("bool", Scalar::Bool),
];

const GLSL_PREFIXES: [(&str, &str); 5] =
    [("vec", "float"), ("ivec", "int"), ("uvec", "uint"), ("bvec", "bool"), ("mat", "float")];

const fn image(class: ImageClass, scalar: Scalar, dimension: Dimension) -> Image {
    Image {
        class,
        scalar,
        dimension,
        is_arrayed: false,
        is_multisampled: false,
        is_shadow: false,
        may_be_shadow: false,
    }
}

/// A texture that is declared with no format, and is only sampled.
pub(super) const SAMPLED_TEXTURE: Image = image(ImageClass::Texture, Scalar::F32, Dimension::Two);
const SUBPASS: Image = image(ImageClass::Storage, Scalar::F32, Dimension::Subpass);

/// Those that are one type in SPIR-V are told apart by which of the 32-bit floats their texels are.
const IMAGES: [(&str, Image); 10] = [
    ("shader", image(ImageClass::Combined, Scalar::RelaxedF32, Dimension::Two)),
    ("colorFilter", image(ImageClass::Combined, Scalar::RelaxedF32, Dimension::Three)),
    ("blender", image(ImageClass::Combined, Scalar::RelaxedF32, Dimension::Rect)),
    ("sampler2D", image(ImageClass::Combined, Scalar::F32, Dimension::Two)),
    ("samplerExternalOES", image(ImageClass::Combined, Scalar::Half, Dimension::Two)),
    ("sampler2DRect", image(ImageClass::Combined, Scalar::F32, Dimension::Rect)),
    ("texture2D", image(ImageClass::Storage, Scalar::F32, Dimension::Two)),
    ("texture2D_sample", SAMPLED_TEXTURE),
    ("subpassInput", SUBPASS),
    ("subpassInputMS", Image { is_multisampled: true, ..SUBPASS }),
];

const RESERVED: &str = "asm atomic attribute cast class double dvec2 dvec3 dvec4 enum extern external fixed fvec2 fvec3 \
    fvec4 goto hvec2 hvec3 hvec4 input interface invariant long namespace output packed precision public sampler1D \
    sampler1DShadow sampler2DRectShadow sampler2DShadow sampler3D sampler3DRect samplerCube sizeof static superp \
    template this typedef union unsigned using varying volatile";

pub(super) fn literal(scalar: Scalar) -> Ty {
    Numeric { scalar, columns: 1, rows: 1, guise: Guise::Literal }.ty()
}

pub(super) fn is_atomic(ty: Ty) -> bool {
    ty.numeric().is_some_and(|numeric| numeric.guise == Guise::Atomic)
}

/// Another effect, which this one evaluates.
pub(super) fn is_child(ty: Ty) -> bool {
    ty.image().is_some_and(|image| image.scalar == Scalar::RelaxedF32)
}

pub(super) fn is_storage_texture(ty: Ty) -> bool {
    ty.image().is_some_and(|image| image.class == ImageClass::Storage && image.dimension == Dimension::Two)
}

/// In Skia's sense, which takes in atomics.
pub(super) fn is_opaque(ty: Ty) -> bool {
    ty.is_opaque() || is_atomic(ty)
}

pub(super) fn parse(name: &str) -> Option<Ty> {
    match name {
        "void" => Some(Ty::void()),
        "sampler" => Some(Ty::new(TyKind::Sampler { is_shadow: false })),
        "atomicUint" => Some(Numeric { scalar: Scalar::U32, columns: 1, rows: 1, guise: Guise::Atomic }.ty()),
        _ => parse_numeric(name).or_else(|| parse_numeric(&native_name(name)?)).or_else(|| {
            IMAGES.iter().find(|(known, _)| *known == name).map(|&(_, image)| Ty::new(TyKind::Image(image)))
        }),
    }
}

fn parse_numeric(name: &str) -> Option<Ty> {
    let (scalar, shape) = SCALARS.iter().find_map(|&(known, scalar)| Some((scalar, name.strip_prefix(known)?)))?;
    match *shape.as_bytes() {
        [] => Some(scalar.ty()),
        [rows @ b'2'..=b'4'] => Some(Ty::vector(scalar, rows - b'0')),
        [columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] if scalar.is_float() => {
            Some(Ty::matrix(scalar, columns - b'0', rows - b'0'))
        }
        _ => None,
    }
}

/// What SkSL calls one of GLSL's vectors and matrices.
fn native_name(name: &str) -> Option<String> {
    let (prefix, scalar) = GLSL_PREFIXES.iter().find(|(prefix, _)| name.starts_with(prefix))?;
    match (*prefix, &name[prefix.len()..]) {
        ("mat", size) if size.len() == 1 => Some(format!("float{size}x{size}")),
        ("mat", shape) if shape.len() == 3 => Some(format!("float{shape}")),
        (_, size) if size.len() == 1 => Some(format!("{scalar}{size}")),
        _ => None,
    }
}

pub(super) fn spell(ty: Ty) -> String {
    match ty.kind() {
        _ if is_atomic(ty) => "atomicUint".into(),
        TyKind::Numeric(numeric) => {
            let scalar = SCALARS.iter().find(|(_, scalar)| *scalar == numeric.scalar).map_or("float", |(name, _)| name);
            match (numeric.columns, numeric.rows) {
                (1, 1) if numeric.guise == Guise::Literal && numeric.scalar.is_integer() => "int".into(),
                (1, 1) => scalar.into(),
                (1, rows) => format!("{scalar}{rows}"),
                (columns, rows) => format!("{scalar}{columns}x{rows}"),
            }
        }
        TyKind::Array(element, length) => {
            format!("{}[{}]", spell(*element), length.known().map(|length| length.to_string()).unwrap_or_default())
        }
        TyKind::Image(SAMPLED_TEXTURE) => "texture2D".into(),
        TyKind::Image(image) if let Some((name, _)) = IMAGES.iter().find(|(_, known)| known == image) => (*name).into(),
        _ => crate::GLSL.type_name(ty),
    }
}

/// Reports a built-in type that this kind of program lacks.
pub(super) fn check_use(c: &mut Checker<'_>, name: Name, ty: Ty) {
    let (text, at) = (name.text.as_str(), name.range());
    if c.is_builtin {
        return;
    }
    if !is_effect(c) {
        if let Some(native) = native_name(text) {
            habits::report(c, at, format!("only runtime effects have GLSL's name `{text}`"), &native);
        } else if is_child(ty) {
            c.report(codes::INVALID_TYPE, at, format!("only a runtime effect can have a `{text}` as a child"));
        }
    } else if text == "sampler2D" {
        habits::report(c, at, "a runtime effect reads images through a child `shader`".into(), "shader");
    } else if is_opaque(ty) && !is_child(ty) {
        c.report(codes::INVALID_TYPE, at, format!("a runtime effect cannot use `{text}`"));
    } else if let Some(numeric) = ty.numeric() {
        let is_unsigned = numeric.scalar.is_integer() && !numeric.scalar.is_signed();
        if is_unsigned {
            es2::limit(c, at, "has no unsigned integers");
        } else if numeric.is_matrix() && numeric.columns != numeric.rows {
            es2::limit(c, at, "has only square matrices");
        }
    }
}

pub(super) fn reserved(name: &str, features: &Features) -> Option<&'static str> {
    let is_effect = features.settings.sksl.effect.is_some();
    if parse(name).is_some() && (is_effect || native_name(name).is_none()) {
        Some("it is the name of a type")
    } else if name.starts_with("gl_") {
        Some("names that start with `gl_` are reserved")
    } else if qualifiers::is_keyword(name) || matches!(name, "true" | "false" | "discard" | "struct" | "layout") {
        Some("it is a keyword")
    } else {
        RESERVED.split(' ').any(|word| word == name).then_some("it is a reserved word")
    }
}
