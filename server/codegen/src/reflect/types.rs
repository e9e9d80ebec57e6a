//! Types, their members and their sizes. They are spelled as in GLSL whatever the source was.

use ir::{Id, Inst, Op};
use sema::types::{Dimension, Image, ImageClass, Scalar, Ty, TyKind};
use serde::Serialize;
use spirv::{Decoration, Dim};

use super::Reflector;

/// SPIR-V's own limit on the nesting of structs.
pub(super) const MAX_DEPTH: u32 = 255;
/// A few nested structs can stand for more members than could ever be listed.
const MAX_MEMBERS: u32 = 1 << 17;

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub used: bool,
    /// From the start of the struct that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array_stride: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix_stride: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row_major: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    /// For an array of structs, those of one element.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Number {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
}

pub(super) fn end_of(members: &[Member]) -> Option<u32> {
    members.iter().filter_map(|member| Some(member.offset?.saturating_add(member.size?))).max()
}

impl Reflector<'_> {
    fn scalar(&self, ty: Id) -> Option<Scalar> {
        let inst = self.index.get(ty);
        Scalar::ALL.into_iter().find(|scalar| match inst.op {
            Op::TypeBool => *scalar == Scalar::Bool,
            Op::TypeInt => {
                scalar.is_integer() && (scalar.bits(), scalar.is_signed()) == (inst.arg(0), inst.arg(1) == 1)
            }
            Op::TypeFloat => scalar.is_float() && scalar.bits() == inst.arg(0) && inst.args.len() == 1,
            _ => false,
        })
    }

    /// The type as the checker would have it, unless it is an aggregate or has no name there.
    fn simple_type(&self, ty: Id) -> Option<Ty> {
        let inst = self.index.get(ty);
        let width = |inst: &Inst| u8::try_from(inst.arg(1)).ok().filter(|width| (2..=4).contains(width));
        Some(match inst.op {
            Op::TypeVector => Ty::vector(self.scalar(inst.arg(0))?, width(inst)?),
            Op::TypeMatrix => {
                let column = self.index.get(inst.arg(0));
                Ty::matrix(self.scalar(column.arg(0))?, width(inst)?, width(column)?)
            }
            Op::TypeImage => {
                self.image(inst, if inst.arg(5) == 2 { ImageClass::Storage } else { ImageClass::Texture })?
            }
            Op::TypeSampledImage => self.image(self.index.get(inst.arg(0)), ImageClass::Combined)?,
            Op::TypeSampler => Ty::new(TyKind::Sampler { is_shadow: false }),
            Op::TypeAccelerationStructureKHR => Ty::new(TyKind::AccelerationStructure),
            _ => self.scalar(ty)?.ty(),
        })
    }

    fn image(&self, inst: &Inst, class: ImageClass) -> Option<Ty> {
        let dimension = match Dim::from_u32(inst.arg(1))? {
            Dim::Dim1D => Dimension::One,
            Dim::Dim2D => Dimension::Two,
            Dim::Dim3D => Dimension::Three,
            Dim::DimCube => Dimension::Cube,
            Dim::DimRect => Dimension::Rect,
            Dim::DimBuffer => Dimension::Buffer,
            Dim::DimSubpassData => Dimension::Subpass,
            _ => return None,
        };
        let (is_arrayed, is_multisampled) = (inst.arg(3) == 1, inst.arg(4) == 1);
        let is_shadow = inst.arg(2) == 1 && class == ImageClass::Combined;
        Some(Ty::new(TyKind::Image(Image {
            may_be_shadow: false,
            class,
            scalar: self.scalar(inst.arg(0))?,
            dimension,
            is_arrayed,
            is_multisampled,
            is_shadow,
        })))
    }

    pub(super) fn type_name(&self, mut ty: Id) -> String {
        let mut dimensions = String::new();
        for _ in 0..MAX_DEPTH {
            let inst = self.index.get(ty);
            match inst.op {
                Op::TypeArray | Op::TypeRuntimeArray => {
                    let length = self.index.number(inst.arg(1)).map(|length| length.to_string());
                    dimensions += &format!("[{}]", length.unwrap_or_default());
                    ty = inst.arg(0);
                }
                Op::TypePointer => {
                    dimensions.insert(0, '*');
                    ty = inst.arg(1);
                }
                _ => break,
            }
        }
        let named = self
            .simple_type(ty)
            .map(|ty| sema::GLSL.type_name(ty))
            .or(Some(self.index.name(ty)).filter(|name| !name.is_empty()));
        let kind = || ir::grammar::describe(self.index.get(ty).op).name.trim_start_matches("Type").to_lowercase();
        named.unwrap_or_else(kind) + &dimensions
    }

    /// `is_used` says whether the struct as a whole is reached at all.
    pub(super) fn members(&self, ty: Id, is_used: bool, depth: u32) -> Vec<Member> {
        let structure = self.index.get(ty);
        if structure.op != Op::TypeStruct || depth > MAX_DEPTH || self.members_listed.get() > MAX_MEMBERS {
            return Vec::new();
        }
        self.members_listed.update(|listed| listed + structure.args.len() as u32);
        let describe = |(index, &member): (u32, &Id)| {
            let decoration = |wanted| self.index.member_decoration(ty, index, wanted);
            let used = is_used && self.usage.is_member_used(ty, index);
            let matrix_stride = decoration(Decoration::MatrixStride);
            let mut described = Member {
                name: self.index.member_name(ty, index),
                ty: self.type_name(member),
                used,
                offset: decoration(Decoration::Offset),
                size: None,
                array_stride: self.index.decoration(member, Decoration::ArrayStride),
                matrix_stride,
                row_major: matrix_stride.map(|_| decoration(Decoration::RowMajor).is_some()),
                location: decoration(Decoration::Location),
                members: self.members(self.index.without_arrays(member).0, used, depth + 1),
            };
            described.size = described.offset.and_then(|_| self.size(member, &described));
            described
        };
        (0..).zip(&structure.args).map(describe).collect()
    }

    fn size(&self, ty: Id, member: &Member) -> Option<u32> {
        let inst = self.index.get(ty);
        match inst.op {
            Op::TypeArray => member.array_stride?.checked_mul(self.index.number(inst.arg(1))?),
            Op::TypeRuntimeArray => Some(0),
            Op::TypeStruct => end_of(&member.members),
            Op::TypePointer => Some(8),
            _ => {
                let numeric = self.simple_type(ty)?.numeric()?;
                match member.matrix_stride.filter(|_| numeric.is_matrix()) {
                    Some(stride) => {
                        stride.checked_mul(if member.row_major? { numeric.rows } else { numeric.columns }.into())
                    }
                    None => Some(numeric.count() as u32 * numeric.scalar.bits() / 8),
                }
            }
        }
    }

    pub(super) fn default_value(&self, constant: &Inst) -> Number {
        let bits = u64::from(constant.arg(0)) | u64::from(constant.arg(1)) << 32;
        match self.scalar(constant.ty) {
            Some(Scalar::Bool) => Number::Bool(constant.op == Op::SpecConstantTrue),
            Some(Scalar::F16) => Number::Single(half::f16::from_bits(bits as u16).into()),
            Some(Scalar::F32) => Number::Single(f32::from_bits(bits as u32)),
            Some(Scalar::F64) => Number::Double(f64::from_bits(bits)),
            Some(scalar) if scalar.is_signed() => Number::Signed(sema::constant::Lane::integer(scalar, bits).0 as i64),
            _ => Number::Unsigned(bits),
        }
    }
}
