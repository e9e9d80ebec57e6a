//! Types, interned so that equal types are one pointer.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use syntax::Symbol;

use crate::constant::Spec;
use crate::intern::{Interned, Table};
use crate::name_index::NameIndex;
use crate::objects::{Object, ObjectKind};
use crate::opencl::types::{Picture, Pointer, Record};
use crate::qualifiers::{Flags, Qualifiers};
use crate::scope::Scope;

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
    /// HLSL's `half` where that has 32 bits: another type than `float`, with the same values.
    Half,
    /// These have 32 bits, but a device may compute with 16.
    RelaxedF32,
    RelaxedI32,
    RelaxedU32,
}

impl Scalar {
    pub const ALL: [Scalar; 16] = {
        use Scalar::*;
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64, Half, RelaxedF32, RelaxedI32, RelaxedU32]
    };

    pub fn is_float(self) -> bool {
        matches!(self.stored(), Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self.stored(), Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn is_integer(self) -> bool {
        self != Scalar::Bool && !self.is_float()
    }

    /// A `bool` takes 32 bits in memory.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 8,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 16,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 64,
            _ => 32,
        }
    }

    /// The type that it is in a module.
    pub fn stored(self) -> Scalar {
        match self {
            Scalar::Half | Scalar::RelaxedF32 => Scalar::F32,
            Scalar::RelaxedI32 => Scalar::I32,
            Scalar::RelaxedU32 => Scalar::U32,
            other => other,
        }
    }

    pub fn is_relaxed(self) -> bool {
        matches!(self, Scalar::RelaxedF32 | Scalar::RelaxedI32 | Scalar::RelaxedU32)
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
    Object(Object),
    Pointer(Pointer),
    Picture(Picture),
}

/// A scalar (1 by 1), a vector (one column) or a matrix, as SPIR-V sees it. Its columns are HLSL's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
    pub guise: Guise,
}

/// What a scalar or a vector is to the source, where SPIR-V has no such type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guise {
    Plain,
    /// HLSL's `float1`.
    Vector,
    /// HLSL's `float1x3`, and `float1x1`.
    Row,
    /// HLSL's `float3x1`.
    Column,
    Enum(Scope),
    /// OpenCL C's `size_t`.
    Named(Symbol),
    /// SkSL's numbers, and what is computed from them alone, until they meet a type.
    Literal,
    /// SkSL's `atomicUint`.
    Atomic,
}

impl Numeric {
    pub fn ty(self) -> Ty {
        match self.guise {
            Guise::Plain => Ty::matrix(self.scalar, self.columns, self.rows),
            _ => TYPES.intern(TyKind::Numeric(self)),
        }
    }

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

    /// The same shape of another scalar type. An enum or a literal becomes a plain number.
    pub fn with(self, scalar: Scalar) -> Ty {
        let guise = if matches!(self.guise, Guise::Enum(_) | Guise::Literal | Guise::Named(_)) {
            Guise::Plain
        } else {
            self.guise
        };
        Numeric { scalar, guise, ..self }.ty()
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
    /// Each once, so that a question about them is quick for a long struct.
    pub(crate) member_types: Vec<Ty>,
    pub(crate) member_names: NameIndex,
    /// Where its methods and static members are declared, if it can have any.
    pub scope: Option<Scope>,
    pub bit_fields: Vec<BitField>,
    pub(crate) bit_field_names: NameIndex,
    /// False while only its name is declared.
    pub is_complete: bool,
    pub record: Record,
}

/// Some bits of a member, which only exists to hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BitField {
    pub name: Symbol,
    pub ty: Ty,
    pub member: u32,
    pub bits: Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    pub offset: u8,
    pub width: u8,
}

impl Struct {
    pub fn new(name: Symbol, members: Vec<Member>) -> Struct {
        let weight = members.iter().fold(0u32, |sum, member| sum.saturating_add(member.ty.weight()));
        let mut seen = FxHashSet::default();
        Struct {
            name,
            member_types: members.iter().map(|member| member.ty).filter(|&ty| seen.insert(ty)).collect(),
            member_names: NameIndex::of(members.iter().map(|member| member.name)),
            members,
            is_block: false,
            weight,
            scope: None,
            bit_fields: Vec::new(),
            bit_field_names: NameIndex::default(),
            is_complete: true,
            record: Record::default(),
        }
    }

    /// Those that it inherits from, each with the index of the member that holds it.
    pub fn bases(&self) -> impl Iterator<Item = (u32, Ty)> {
        self.members
            .iter()
            .take_while(|member| member.qualifiers.has(Flags::BASE))
            .zip(0..)
            .map(|(member, index)| (index, member.ty))
    }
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
    /// The sampler that it is used with decides.
    pub may_be_shadow: bool,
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
    /// A counter is opaque in every way that a sampler is, so a kind of sampler that cannot exist stands for it.
    pub(crate) const ATOMIC_COUNTER: Image = Image {
        class: ImageClass::Combined,
        scalar: Scalar::U32,
        dimension: Dimension::Buffer,
        is_arrayed: true,
        is_multisampled: false,
        is_shadow: false,
        may_be_shadow: false,
    };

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
    let shapes = |scalar| {
        (0..16)
            .map(move |n| TyKind::Numeric(Numeric { scalar, columns: n / 4 + 1, rows: n % 4 + 1, guise: Guise::Plain }))
    };
    Scalar::ALL.into_iter().flat_map(shapes).collect()
});

impl Ty {
    pub fn new(kind: TyKind) -> Ty {
        match kind {
            TyKind::Numeric(numeric) => numeric.ty(),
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
        if rows > 4 {
            return TYPES.intern(TyKind::Numeric(Numeric { scalar, columns, rows, guise: Guise::Plain }));
        }
        Interned(&NUMERIC_TYPES[scalar as usize * 16 + usize::from((columns - 1) * 4 + rows - 1)])
    }

    pub fn array(element: Ty, length: Length) -> Ty {
        Ty::new(TyKind::Array(element, length))
    }

    pub fn structure(name: Symbol, members: Vec<Member>, is_block: bool) -> Ty {
        Ty::new(TyKind::Struct(Struct { is_block, ..Struct::new(name, members) }))
    }

    pub fn kind(self) -> &'static TyKind {
        self.0
    }

    pub(crate) fn weight(self) -> u32 {
        match self.kind() {
            TyKind::Array(element, _) => element.weight().saturating_add(1),
            TyKind::Struct(structure) => structure.weight.saturating_add(1),
            TyKind::Object(object) => object.element.weight().saturating_add(1),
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

    pub fn object(self) -> Option<Object> {
        if let TyKind::Object(object) = self.kind() { Some(*object) } else { None }
    }

    pub fn is_atomic_counter(self) -> bool {
        self.image() == Some(Image::ATOMIC_COUNTER)
    }

    pub fn is_object(self) -> bool {
        self.object().is_some()
    }

    pub fn is_resource(self) -> bool {
        self.object().is_some_and(Object::is_resource)
    }

    pub fn is_ray_query(self) -> bool {
        *self.kind() == TyKind::RayQuery || self.object().is_some_and(|object| object.kind == ObjectKind::RayQuery)
    }

    /// How many scalars and objects it is made of.
    pub fn leaf_count(self) -> usize {
        match self.kind() {
            TyKind::Numeric(numeric) => numeric.count(),
            TyKind::Array(element, length) => element.leaf_count().saturating_mul(length.known().unwrap_or(0) as usize),
            TyKind::Struct(structure) => {
                structure.members.iter().fold(0, |sum, member| sum.saturating_add(member.ty.leaf_count()))
            }
            _ => 1,
        }
    }

    /// Those scalars and objects, in order. It stops after [`Ty::MOST_LEAVES`].
    pub fn leaves(self) -> Vec<Ty> {
        let mut leaves = Vec::new();
        self.add_leaves(&mut leaves);
        leaves
    }

    /// A larger value is not taken apart.
    pub const MOST_LEAVES: usize = 1 << 17;

    fn add_leaves(self, leaves: &mut Vec<Ty>) {
        match self.kind() {
            TyKind::Numeric(numeric) => leaves.extend(std::iter::repeat_n(numeric.scalar.ty(), numeric.count())),
            TyKind::Array(element, _) if element.leaf_count() == 0 => {}
            TyKind::Array(..) | TyKind::Struct(_) => {
                for part in (0..self.default_part_count().unwrap_or(0)).filter_map(|index| self.part(index)) {
                    if leaves.len() >= Ty::MOST_LEAVES {
                        return;
                    }
                    part.add_leaves(leaves);
                }
            }
            _ => leaves.push(self),
        }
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

    /// The same dimensions of another type.
    pub fn with_innermost(self, element: Ty) -> Ty {
        self.as_array().map_or(element, |(inner, length)| Ty::array(inner.with_innermost(element), length))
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
            TyKind::Image(_)
                | TyKind::Picture(_)
                | TyKind::Sampler { .. }
                | TyKind::AccelerationStructure
                | TyKind::RayQuery
        )
    }

    /// Whether the type, or any element or member at any depth, passes the test.
    pub fn contains(self, test: &dyn Fn(Ty) -> bool) -> bool {
        test(self)
            || match self.kind() {
                TyKind::Array(element, _) => element.contains(test),
                TyKind::Struct(structure) => structure.member_types.iter().any(|ty| ty.contains(test)),
                _ => false,
            }
    }

    /// How many structs lie one inside the next.
    pub(crate) fn struct_depth(self) -> usize {
        let deepest = |structure: &Struct| structure.members.iter().map(|member| member.ty.struct_depth()).max();
        self.innermost().as_struct().map_or(0, |structure| 1 + deepest(structure).unwrap_or(0))
    }

    pub fn contains_scalar(self, test: fn(Scalar) -> bool) -> bool {
        self.contains(&|ty| ty.scalar().is_some_and(test))
    }
}
