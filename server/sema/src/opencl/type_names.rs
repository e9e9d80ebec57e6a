//! The built-in types by name, and any type as C spells it.

use syntax::Symbol;

use super::types::{Access, Picture};
use crate::qualifiers::Flags;
use crate::types::{Dimension, Guise, Numeric, Scalar, Ty, TyKind};

const SCALARS: [(&str, Scalar); 12] = {
    use Scalar::*;
    [
        ("bool", Bool),
        ("char", I8),
        ("uchar", U8),
        ("short", I16),
        ("ushort", U16),
        ("int", I32),
        ("uint", U32),
        ("long", I64),
        ("ulong", U64),
        ("half", F16),
        ("float", F32),
        ("double", F64),
    ]
};

const IMAGES: [(&str, Dimension, bool, bool); 8] = [
    ("image1d_t", Dimension::One, false, false),
    ("image1d_array_t", Dimension::One, true, false),
    ("image1d_buffer_t", Dimension::Buffer, false, false),
    ("image2d_t", Dimension::Two, false, false),
    ("image2d_array_t", Dimension::Two, true, false),
    ("image2d_depth_t", Dimension::Two, false, true),
    ("image2d_array_depth_t", Dimension::Two, true, true),
    ("image3d_t", Dimension::Three, false, false),
];

pub(super) const WIDTHS: [u8; 6] = [1, 2, 3, 4, 8, 16];

/// The scalar that a type of this name is.
fn named_scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "size_t" | "uintptr_t" | "cl_mem_fence_flags" | "event_t" => Scalar::U32,
        "ptrdiff_t" | "intptr_t" | "memory_order" | "memory_scope" | "atomic_flag" => Scalar::I32,
        _ => match name.strip_prefix("atomic_")? {
            held @ ("int" | "uint" | "long" | "ulong" | "float" | "double") => parse(held)?.scalar()?,
            held => named_scalar(held).filter(|_| held.ends_with("_t") && held != "event_t")?,
        },
    })
}

pub(super) fn size_type() -> Ty {
    parse("size_t").unwrap_or(Scalar::U32.ty())
}

pub(super) fn parse(name: &str) -> Option<Ty> {
    let element = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    if let Some(&(_, scalar)) = SCALARS.iter().find(|(known, _)| *known == element) {
        return match &name[element.len()..] {
            "" => Some(scalar.ty()),
            width @ ("2" | "3" | "4" | "8" | "16") if scalar != Scalar::Bool => {
                Some(Ty::vector(scalar, width.parse().ok()?))
            }
            _ => None,
        };
    }
    if let Some(&(_, dimension, is_arrayed, is_depth)) = IMAGES.iter().find(|(known, ..)| *known == name) {
        return Some(Picture { dimension, is_arrayed, is_depth, access: Access::Read }.ty());
    }
    Some(match name {
        "void" => Ty::void(),
        "sampler_t" => Ty::new(TyKind::Sampler { is_shadow: false }),
        _ => Numeric { scalar: named_scalar(name)?, columns: 1, rows: 1, guise: Guise::Named(Symbol::new(name)) }.ty(),
    })
}

/// With a space after each word.
pub(super) fn spell_flags(flags: Flags) -> String {
    const WORDS: [(Flags, &str); 7] = [
        (Flags::GLOBAL_SPACE, "global "),
        (Flags::LOCAL_SPACE, "local "),
        (Flags::CONSTANT_SPACE, "constant "),
        (Flags::PRIVATE_SPACE, "private "),
        (Flags::CONST, "const "),
        (Flags::VOLATILE, "volatile "),
        (Flags::RESTRICT, "restrict "),
    ];
    let flags = if flags.contains(Flags::CONSTANT_SPACE) { flags - Flags::CONST } else { flags };
    WORDS.into_iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, word)| word).collect()
}

pub(super) fn spell(ty: Ty) -> String {
    declare(ty, Flags::empty(), "")
}

/// Such as `global float *const rows[4]`. `declarator` is a name, with what has been derived around it so far.
pub(super) fn declare(ty: Ty, flags: Flags, declarator: &str) -> String {
    let base = match ty.kind() {
        TyKind::Pointer(pointer) => {
            let starred = format!("*{}{declarator}", spell_flags(flags));
            let is_grouped = pointer.pointee.as_array().is_some();
            let declarator = if is_grouped { format!("({})", starred.trim_end()) } else { starred };
            return declare(pointer.pointee, pointer.flags, &declarator);
        }
        TyKind::Array(element, length) => {
            let length = length.known().map(|length| length.to_string()).unwrap_or_default();
            return declare(*element, flags, &format!("{declarator}[{length}]"));
        }
        TyKind::Numeric(Numeric { guise: Guise::Named(name), .. }) => name.to_string(),
        TyKind::Numeric(Numeric { guise: Guise::Enum(scope), .. }) => format!("enum {}", scope.name),
        TyKind::Numeric(numeric) => {
            let element = SCALARS.iter().find(|(_, scalar)| *scalar == numeric.scalar).map_or("?", |(name, _)| name);
            if numeric.rows == 1 { element.to_owned() } else { format!("{element}{}", numeric.rows) }
        }
        // One that has no tag goes by the name of its `typedef`.
        TyKind::Struct(structure) if structure.scope.is_none() && structure.name != "" => structure.name.to_string(),
        TyKind::Struct(structure) => {
            let tag = if structure.name == "" { "{...}" } else { structure.name.as_str() };
            format!("{} {tag}", if structure.record.is_union { "union" } else { "struct" })
        }
        TyKind::Picture(picture) => {
            let shape = (picture.dimension, picture.is_arrayed, picture.is_depth);
            let name = IMAGES.iter().find(|it| (it.1, it.2, it.3) == shape).map_or("?", |it| it.0);
            let access = match picture.access {
                Access::Read => "read_only",
                Access::Write => "write_only",
                Access::ReadWrite => "read_write",
            };
            format!("{access} {name}")
        }
        TyKind::Sampler { .. } => "sampler_t".to_owned(),
        TyKind::Void => "void".to_owned(),
        _ => "?".to_owned(),
    };
    let gap = if declarator.starts_with('[') { "" } else { " " };
    format!("{}{base}{gap}{declarator}", spell_flags(flags)).trim_end().to_owned()
}
