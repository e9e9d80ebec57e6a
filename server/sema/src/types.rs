//! Types, interned so that equal types are one pointer.

use std::sync::LazyLock;

use syntax::Symbol;

use crate::constant::Spec;
use crate::intern::{Interned, Table};
use crate::qualifiers::Qualifiers;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64]
    };

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    /// A `bool` takes 32 bits in memory.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 8,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 16,
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 64,
        }
    }

    pub fn ty(self) -> Ty {
        Ty::vector(self, 1)
    }
}

pub type Ty = Interned<TyKind>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    /// The type of what is already reported. It is accepted everywhere.
    Error,
    Void,
    String,
    Numeric(Numeric),
    Array(Ty, Length),
    Struct(Struct),
    Image(Image),
    Sampler {
        is_shadow: bool,
    },
    AccelerationStructure,
    RayQuery,
    /// The address of a buffer block. It goes by name, because such blocks can refer to themselves.
    Reference(Symbol),
}

/// A scalar (1 by 1), a vector (one column) or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
}

impl Numeric {
    pub fn is_scalar(self) -> bool {
        self.count() == 1
    }

    pub fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn count(self) -> usize {
        usize::from(self.columns * self.rows)
    }

    pub fn has_shape_of(self, other: Numeric) -> bool {
        (self.columns, self.rows) == (other.columns, other.rows)
    }

    pub fn with(self, scalar: Scalar) -> Ty {
        Ty::matrix(scalar, self.columns, self.rows)
    }

    pub fn column(self) -> Ty {
        Ty::vector(self.scalar, self.rows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u32),
    Specialised(Spec),
    /// Set later, by the stage's layout, by the indices used or by the buffer that is bound.
    Unsized,
}

impl Length {
    /// For a specialised length, what it is unless the host sets another.
    pub fn known(self) -> Option<u32> {
        match self {
            Length::Fixed(length) => Some(length),
            Length::Specialised(spec) => spec.default.as_index(),
            Length::Unsized => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: Symbol,
    pub members: Vec<Member>,
    pub is_block: bool,
    /// How many members it has at any depth. Bounding this bounds every walk over a type.
    pub(crate) weight: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Symbol,
    pub ty: Ty,
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    pub class: ImageClass,
    pub scalar: Scalar,
    pub dimension: Dimension,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub is_shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageClass {
    /// A texture together with its sampler.
    Combined,
    Texture,
    Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Rect,
    Buffer,
    Subpass,
}

impl Image {
    /// The coordinates within one layer.
    pub fn axes(self) -> u8 {
        match self.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two | Dimension::Rect | Dimension::Subpass => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_arrayed)
    }
}

static TYPES: Table<TyKind> = Table::new();

/// Indexed without a lock: nearly every expression asks for one.
static NUMERIC_TYPES: LazyLock<Vec<TyKind>> = LazyLock::new(|| {
    let shapes =
        |scalar| (0..16).map(move |n| TyKind::Numeric(Numeric { scalar, columns: n / 4 + 1, rows: n % 4 + 1 }));
    Scalar::ALL.into_iter().flat_map(shapes).collect()
});

impl Ty {
    pub fn new(kind: TyKind) -> Ty {
        match kind {
            TyKind::Numeric(numeric) => numeric.with(numeric.scalar),
            TyKind::Array(element, _) if element.is_error() => element,
            kind => TYPES.intern(kind),
        }
    }

    pub fn error() -> Ty {
        Ty::new(TyKind::Error)
    }

    pub fn void() -> Ty {
        Ty::new(TyKind::Void)
    }

    /// A width of 1 gives the scalar.
    pub fn vector(scalar: Scalar, width: u8) -> Ty {
        Ty::matrix(scalar, 1, width)
    }

    pub fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Ty {
        Interned(&NUMERIC_TYPES[scalar as usize * 16 + usize::from((columns - 1) * 4 + rows - 1)])
    }

    pub fn array(element: Ty, length: Length) -> Ty {
        Ty::new(TyKind::Array(element, length))
    }

    pub fn structure(name: Symbol, members: Vec<Member>, is_block: bool) -> Ty {
        let weight = members.iter().fold(0u32, |sum, member| sum.saturating_add(member.ty.weight()));
        Ty::new(TyKind::Struct(Struct { name, members, is_block, weight }))
    }

    pub fn kind(self) -> &'static TyKind {
        self.0
    }

    pub(crate) fn weight(self) -> u32 {
        match self.kind() {
            TyKind::Array(element, _) => element.weight().saturating_add(1),
            TyKind::Struct(structure) => structure.weight.saturating_add(1),
            _ => 1,
        }
    }

    pub fn is_error(self) -> bool {
        matches!(self.kind(), TyKind::Error)
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind(), TyKind::Void)
    }

    pub fn is_reference(self) -> bool {
        matches!(self.kind(), TyKind::Reference(_))
    }

    pub fn numeric(self) -> Option<Numeric> {
        if let TyKind::Numeric(numeric) = self.kind() { Some(*numeric) } else { None }
    }

    /// What a scalar, vector or matrix is made of.
    pub fn scalar(self) -> Option<Scalar> {
        self.numeric().map(|numeric| numeric.scalar)
    }

    pub fn is_integer_scalar(self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.is_scalar() && numeric.scalar.is_integer())
    }

    pub fn image(self) -> Option<Image> {
        if let TyKind::Image(image) = self.kind() { Some(*image) } else { None }
    }

    pub fn as_struct(self) -> Option<&'static Struct> {
        if let TyKind::Struct(structure) = self.kind() { Some(structure) } else { None }
    }

    pub fn as_array(self) -> Option<(Ty, Length)> {
        if let TyKind::Array(element, length) = self.kind() { Some((*element, *length)) } else { None }
    }

    pub fn is_unsized_array(self) -> bool {
        matches!(self.kind(), TyKind::Array(_, Length::Unsized))
    }

    /// The type without any of its array dimensions.
    pub fn innermost(self) -> Ty {
        self.as_array().map_or(self, |(element, _)| element.innermost())
    }

    /// The block that it is, or is an array of.
    pub fn block(self) -> Option<&'static Struct> {
        self.innermost().as_struct().filter(|structure| structure.is_block)
    }

    pub fn is_block(self) -> bool {
        self.block().is_some()
    }

    /// What indexing gives, and how many there are.
    pub fn element(self) -> Option<(Ty, Length)> {
        match self.kind() {
            TyKind::Numeric(matrix) if matrix.is_matrix() => {
                Some((matrix.column(), Length::Fixed(matrix.columns.into())))
            }
            TyKind::Numeric(vector) if vector.is_vector() => {
                Some((vector.scalar.ty(), Length::Fixed(vector.rows.into())))
            }
            _ => self.as_array(),
        }
    }

    /// The type of a struct's member or of an element.
    pub fn part(self, index: usize) -> Option<Ty> {
        match self.as_struct() {
            Some(structure) => structure.members.get(index).map(|member| member.ty),
            None => self.element().map(|(element, _)| element),
        }
    }

    /// How many members or elements it has, if that is fixed.
    pub fn part_count(self) -> Option<usize> {
        match (self.as_struct(), self.element()) {
            (Some(structure), _) => Some(structure.members.len()),
            (_, Some((_, Length::Fixed(length)))) => Some(length as usize),
            _ => None,
        }
    }

    /// The same, with a specialised length taken at its default.
    pub fn default_part_count(self) -> Option<usize> {
        self.part_count().or_else(|| Some(self.element()?.1.known()? as usize))
    }

    /// A handle to something outside the shader's memory.
    pub fn is_opaque(self) -> bool {
        matches!(
            self.kind(),
            TyKind::Image(_) | TyKind::Sampler { .. } | TyKind::AccelerationStructure | TyKind::RayQuery
        )
    }

    /// Whether the type, or any element or member at any depth, passes the test.
    pub fn contains(self, test: &dyn Fn(Ty) -> bool) -> bool {
        test(self)
            || match self.kind() {
                TyKind::Array(element, _) => element.contains(test),
                TyKind::Struct(structure) => structure.members.iter().any(|member| member.ty.contains(test)),
                _ => false,
            }
    }

    pub fn contains_scalar(self, test: fn(Scalar) -> bool) -> bool {
        self.contains(&|ty| ty.scalar().is_some_and(test))
    }
}
