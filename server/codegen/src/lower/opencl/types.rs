//! How each type is held in a module.

use ir::{Decorated, Id, Member};
use sema::opencl::layout::{align_of, is_held_as_bytes, offsets, size_of};
use sema::opencl::types::{Pointer, integer};
use sema::qualifiers::Flags;
use sema::types::{Length, Scalar, Ty, TyKind};
use spirv::Decoration;

use super::emitter::Emitter;

/// An instruction holds no more operands than this.
pub(super) const MOST_PARTS: usize = 65_000;

pub(super) fn has_too_many_parts(ty: Ty) -> bool {
    held(ty).part_count().is_some_and(|count| count > MOST_PARTS)
}

pub(super) fn unsigned(bytes: u64) -> Ty {
    integer(bytes as u32 * 8, false).ty()
}

/// A type of the same size that SPIR-V has. Types that are held alike give the same one.
///
/// As with clspv, every integer is unsigned, and four `char`s are one word. Longer vectors are arrays of vectors.
pub(super) fn held(ty: Ty) -> Ty {
    match ty.kind() {
        TyKind::Numeric(numeric) => {
            let scalar =
                if numeric.scalar.is_integer() { integer(numeric.scalar.bits(), false) } else { numeric.scalar };
            match numeric.rows {
                4 if scalar == Scalar::U8 => Scalar::U32.ty(),
                ..=4 => Ty::vector(scalar, numeric.rows),
                lanes => Ty::array(held(Ty::vector(scalar, 4)), Length::Fixed(u32::from(lanes / 4))),
            }
        }
        TyKind::Array(element, length) => Ty::array(held(*element), *length),
        TyKind::Struct(_) if is_held_as_bytes(ty) => {
            let unit = align_of(ty).min(4);
            Ty::array(unsigned(unit), Length::Fixed((size_of(ty) / unit).max(1) as u32))
        }
        TyKind::Pointer(_) => Pointer { pointee: Ty::void(), flags: Flags::GENERIC_SPACE }.ty(),
        _ => ty,
    }
}

/// The members, elements or components of a held type, each held and with its offset.
pub(super) fn parts(ty: Ty) -> Vec<(Ty, u64)> {
    match (ty.as_struct(), ty.element()) {
        (Some(structure), _) => {
            structure.members.iter().map(|it| held(it.ty)).zip(offsets(structure).iter().copied()).collect()
        }
        (_, Some((element, length))) => {
            let stride = size_of(element);
            (0..u64::from(length.known().unwrap_or(0))).map(|index| (element, index * stride)).collect()
        }
        _ => Vec::new(),
    }
}

impl Emitter<'_> {
    /// A scalar or a vector of up to four, with no `char`s packed.
    pub fn native_type(&mut self, ty: Ty) -> Id {
        let Some(numeric) = ty.numeric() else { return self.value_type(ty) };
        let scalar = match numeric.scalar {
            Scalar::Bool => self.b.type_bool(),
            float if float.is_float() => self.b.type_float(float.bits()),
            integer => self.b.type_int(integer.bits(), false),
        };
        if numeric.is_scalar() { scalar } else { self.b.type_vector(scalar, numeric.rows.into()) }
    }

    pub fn value_type(&mut self, ty: Ty) -> Id {
        self.stored_type(ty, false)
    }

    /// `is_laid_out` is for memory that the host sees.
    pub fn stored_type(&mut self, ty: Ty, is_laid_out: bool) -> Id {
        if let Some(&id) = self.types.get(&(ty, is_laid_out)) {
            return id;
        }
        let held = held(ty);
        let id = match held.kind() {
            TyKind::Numeric(numeric) if numeric.scalar == Scalar::Bool && is_laid_out => self.native_type(unsigned(1)),
            TyKind::Numeric(_) => self.native_type(held),
            // Only its room matters there: nothing reads or writes it.
            TyKind::Pointer(_) if is_laid_out => self.native_type(unsigned(4)),
            TyKind::Pointer(_) => self.native_type(Ty::vector(Scalar::U32, 2)),
            TyKind::Array(element, length) => {
                let (stride, element) = (size_of(*element) as u32, self.stored_type(*element, is_laid_out));
                let length = length.known().map(|length| self.b.constant_u32(length));
                self.b.type_array(element, length, is_laid_out.then_some(stride))
            }
            TyKind::Struct(structure) => {
                let member = |(member, &offset): (&sema::types::Member, &u64)| {
                    self.member(member.name.as_str(), member.ty, is_laid_out.then_some(offset as u32))
                };
                let members: Vec<Member> = structure.members.iter().zip(offsets(structure)).map(member).collect();
                self.b.type_struct(structure.name.as_str(), &members, &[])
            }
            TyKind::Void => self.b.type_void(),
            _ => self.unexpected("a type that has no values"),
        };
        self.types.insert((ty, is_laid_out), id);
        id
    }

    pub fn member(&mut self, name: &str, ty: Ty, offset: Option<u32>) -> Member {
        let decorations = Vec::from_iter(offset.map(|offset| Decorated::new(Decoration::Offset, &[offset])));
        Member { ty: self.stored_type(ty, offset.is_some()), name: name.to_owned(), decorations }
    }

    pub fn block_type(&mut self, name: &str, members: &[Member]) -> Id {
        self.b.type_struct(name, members, &[Decorated::new(Decoration::Block, &[])])
    }
}
