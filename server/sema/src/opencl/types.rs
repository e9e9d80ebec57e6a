//! The types that only OpenCL C has, and when two of its types are the same.

use crate::qualifiers::Flags;
use crate::types::{Dimension, Guise, Length, Scalar, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub pointee: Ty,
    /// One of [`Flags::SPACES`], and whether what it points to is `const` or `volatile`.
    pub flags: Flags,
}

impl Pointer {
    pub fn ty(self) -> Ty {
        Ty::new(TyKind::Pointer(self))
    }

    pub fn space(self) -> Flags {
        self.flags & Flags::SPACES
    }
}

/// An image, whose texels have no type until a built-in reads or writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    pub dimension: Dimension,
    pub is_arrayed: bool,
    pub is_depth: bool,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Picture {
    pub fn ty(self) -> Ty {
        Ty::new(TyKind::Picture(self))
    }

    /// The coordinates within one layer.
    pub fn axes(self) -> u8 {
        match self.dimension {
            Dimension::Two => 2,
            Dimension::Three => 3,
            _ => 1,
        }
    }

    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_arrayed)
    }
}

/// What C says of a struct besides its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Record {
    pub is_union: bool,
    pub is_packed: bool,
    /// The least that an attribute asks for, or 0.
    pub alignment: u32,
}

impl Ty {
    pub fn pointer(self) -> Option<Pointer> {
        if let TyKind::Pointer(pointer) = self.kind() { Some(*pointer) } else { None }
    }

    pub fn is_pointer(self) -> bool {
        self.pointer().is_some()
    }

    pub fn picture(self) -> Option<Picture> {
        if let TyKind::Picture(picture) = self.kind() { Some(*picture) } else { None }
    }

    pub fn is_sampler(self) -> bool {
        matches!(self.kind(), TyKind::Sampler { .. })
    }

    pub fn is_union(self) -> bool {
        self.as_struct().is_some_and(|structure| structure.record.is_union)
    }

    /// A number without the name that it goes by, such as `uint` for `size_t`.
    pub fn unnamed(self) -> Ty {
        match self.numeric() {
            Some(numeric) if numeric.guise != Guise::Plain => Ty::vector(numeric.scalar, numeric.rows),
            _ => self,
        }
    }

    /// How many components a vector has; 1 for all else.
    pub fn lanes(self) -> u8 {
        self.numeric().map_or(1, |numeric| numeric.rows)
    }
}

pub fn integer(bits: u32, is_signed: bool) -> Scalar {
    use Scalar::*;
    let [unsigned, signed] = match bits {
        8 => [U8, I8],
        16 => [U16, I16],
        64 => [U64, I64],
        _ => [U32, I32],
    };
    if is_signed { signed } else { unsigned }
}

/// Whether C takes them for one type. A struct that is not complete yet is the one that it will be.
pub(super) fn is_same(a: Ty, b: Ty) -> bool {
    a.unnamed() == b.unnamed()
        || a.is_error()
        || b.is_error()
        || match (a.kind(), b.kind()) {
            (TyKind::Pointer(a), TyKind::Pointer(b)) => {
                // Where the version is left open, so is what a pointer with no address space points to.
                let unstated = Flags::PRIVATE_SPACE | Flags::GENERIC_SPACE;
                a.flags - unstated == b.flags - unstated && is_same(a.pointee, b.pointee)
            }
            (TyKind::Array(a, m), TyKind::Array(b, n)) => {
                (m == n || [m, n].contains(&&Length::Unsized)) && is_same(*a, *b)
            }
            (TyKind::Struct(a), TyKind::Struct(b)) => a.name == b.name && !(a.is_complete && b.is_complete),
            _ => false,
        }
}
