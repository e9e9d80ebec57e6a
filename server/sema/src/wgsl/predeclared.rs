//! The types that every module starts with. A declaration may hide any of them.

use syntax::Symbol;

use super::types::{Member, Opaque, Scalar, Texture, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Complete(Ty),
    Generator(Generator),
}

/// A name that makes a type of template arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    Vector(u8),
    Matrix(u8, u8),
    Array,
    BindingArray,
    Atomic,
    Pointer,
    Buffer,
    Texture(Texture),
    Opaque(Opaque),
}

pub fn type_name(name: &str) -> Option<TypeName> {
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
    let scalar = |letter: u8| match letter {
        b'f' => Some(Scalar::F32),
        b'h' => Some(Scalar::F16),
        b'i' => Some(Scalar::I32),
        b'u' => Some(Scalar::U32),
        _ => None,
    };
    let complete = |ty| Some(TypeName::Complete(ty));
    let generator = match *name.as_bytes() {
        [b'v', b'e', b'c', width] => Generator::Vector(size(width)?),
        [b'v', b'e', b'c', width, letter] => return complete(Ty::Vector(size(width)?, scalar(letter)?)),
        [b'm', b'a', b't', columns, b'x', rows] => Generator::Matrix(size(columns)?, size(rows)?),
        [b'm', b'a', b't', columns, b'x', rows, letter @ (b'f' | b'h')] => {
            return complete(Ty::Matrix(size(columns)?, size(rows)?, scalar(letter)?));
        }
        _ => match name {
            "array" => Generator::Array,
            "binding_array" => Generator::BindingArray,
            "atomic" => Generator::Atomic,
            "ptr" => Generator::Pointer,
            "buffer" => Generator::Buffer,
            "acceleration_structure" => Generator::Opaque(Opaque::AccelerationStructure),
            "ray_query" => Generator::Opaque(Opaque::RayQuery),
            "hit_object" => Generator::Opaque(Opaque::HitObject),
            "coop_mat8x8" | "coop_mat16x16" => Generator::Opaque(Opaque::CooperativeMatrix),
            "sampler" => return complete(Ty::Sampler),
            "sampler_comparison" => return complete(Ty::ComparisonSampler),
            "RayDesc" => return complete(structure(name, RAY_DESCRIPTION)),
            "RayIntersection" => return complete(structure(name, RAY_INTERSECTION)),
            _ => match Texture::named(name) {
                Some(texture) if texture.has_template() => Generator::Texture(texture),
                Some(texture) => return complete(Ty::Texture(texture)),
                None => return complete(Ty::Scalar(Scalar::named(name)?)),
            },
        },
    };
    Some(TypeName::Generator(generator))
}

const RAY_DESCRIPTION: &[(&str, Ty)] = &[
    ("flags", Ty::U32),
    ("cull_mask", Ty::U32),
    ("tmin", Ty::F32),
    ("tmax", Ty::F32),
    ("origin", Ty::Vector(3, Scalar::F32)),
    ("dir", Ty::Vector(3, Scalar::F32)),
];

const RAY_INTERSECTION: &[(&str, Ty)] = &[
    ("kind", Ty::U32),
    ("t", Ty::F32),
    ("instance_custom_data", Ty::U32),
    ("instance_index", Ty::U32),
    ("sbt_record_offset", Ty::U32),
    ("geometry_index", Ty::U32),
    ("primitive_index", Ty::U32),
    ("barycentrics", Ty::Vector(2, Scalar::F32)),
    ("front_face", Ty::BOOL),
    ("object_to_world", Ty::Matrix(4, 3, Scalar::F32)),
    ("world_to_object", Ty::Matrix(4, 3, Scalar::F32)),
];

pub fn structure(name: &str, members: &[(&str, Ty)]) -> Ty {
    let members = members.iter().map(|&(name, ty)| Member::plain(name, ty)).collect();
    Ty::builtin_structure(Symbol::new(name), members)
}
