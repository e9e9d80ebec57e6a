//! WGSL's types. A reference is not one of them here, but a property of an expression.

mod memory;
mod scalar;
mod texture;

use std::fmt;

pub use memory::{Access, Layout, Space};
pub use scalar::Scalar;
use syntax::{Anchor, ItemKey, Symbol};
pub use texture::{Dimension, Texture, TextureClass, texel_of_format};

use super::checked::Io;
use crate::intern::{Interned, Table};
use crate::name_index::NameIndex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ty {
    /// Something was reported already. It passes for any type.
    #[default]
    Error,
    Void,
    Scalar(Scalar),
    Vector(u8, Scalar),
    /// Columns and rows.
    Matrix(u8, u8, Scalar),
    Atomic(Scalar),
    Array(Interned<Array>),
    Struct(Interned<Struct>),
    Pointer(Space, Access, Interned<Ty>),
    Texture(Texture),
    Sampler,
    ComparisonSampler,
    Buffer(Interned<Count>),
    BindingArray(Interned<Array>),
    /// One of naga's, with its spelling. The finer rules for them are left to naga.
    Opaque(Opaque, Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    AccelerationStructure,
    RayQuery,
    HitObject,
    CooperativeMatrix,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Fixed(u32),
    Runtime,
    Override(ItemKey),
    /// An expression of overrides, which equals no other.
    Computed(Anchor),
    /// The host has yet to supply it, or it is in error. It passes for any.
    Unknown,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Ty,
    pub count: Count,
    facts: Facts,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: Symbol,
    /// `None` for a built-in.
    pub item: Option<ItemKey>,
    pub members: Vec<Member>,
    /// A syntax error may have hidden members.
    pub is_incomplete: bool,
    /// Its members in the branches that are switched off.
    pub omitted: Vec<Symbol>,
    member_names: NameIndex,
    facts: Facts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Symbol,
    pub token: u32,
    pub ty: Ty,
    pub io: Io,
    /// With `@size` and `@align` applied.
    pub layout: Layout,
    pub offset: u32,
}

impl Member {
    pub fn plain(name: &str, ty: Ty) -> Member {
        Member { name: Symbol::new(name), token: 0, ty, io: Io::default(), layout: ty.layout(), offset: 0 }
    }
}

bitflags::bitflags! {
    /// What a type is or holds at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Holds: u8 {
        const BOOL = 1;
        const ATOMIC = 1 << 1;
        const ARRAY = 1 << 2;
        const RUNTIME_SIZE = 1 << 3;
        const OVERRIDE_SIZE = 1 << 4;
        const ABSTRACT = 1 << 5;
        /// A pointer, a handle or a buffer: nothing that a struct or an array can hold.
        const OPAQUE = 1 << 6;
        const ERROR = 1 << 7;
    }
}

/// Kept with each composite, so that no question walks a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Facts {
    holds: Holds,
    layout: Layout,
    depth: u32,
}

static ARRAYS: Table<Array> = Table::new();
static STRUCTS: Table<Struct> = Table::new();
static POINTEES: Table<Ty> = Table::new();
static COUNTS: Table<Count> = Table::new();

impl Count {
    fn holds(self) -> Holds {
        match self {
            Count::Fixed(_) => Holds::empty(),
            Count::Unknown => Holds::ERROR,
            Count::Runtime => Holds::RUNTIME_SIZE,
            Count::Override(_) | Count::Computed(_) => Holds::OVERRIDE_SIZE,
        }
    }

    pub fn fixed(self) -> Option<u32> {
        if let Count::Fixed(count) = self { Some(count) } else { None }
    }
}

impl Array {
    fn interned(element: Ty, count: Count) -> Interned<Array> {
        let layout = element.layout().repeated(count.fixed().unwrap_or(0));
        let facts = Facts { holds: element.holds() | count.holds() | Holds::ARRAY, layout, depth: element.depth() + 1 };
        ARRAYS.intern(Array { element, count, facts })
    }
}

impl Ty {
    pub const BOOL: Ty = Ty::Scalar(Scalar::Bool);
    pub const U32: Ty = Ty::Scalar(Scalar::U32);
    pub const F32: Ty = Ty::Scalar(Scalar::F32);

    /// A scalar if the width is 1.
    pub fn vector(width: u8, scalar: Scalar) -> Ty {
        if width == 1 { Ty::Scalar(scalar) } else { Ty::Vector(width, scalar) }
    }

    pub fn array(element: Ty, count: Count) -> Ty {
        if element == Ty::Error { Ty::Error } else { Ty::Array(Array::interned(element, count)) }
    }

    pub fn binding_array(element: Ty, count: Count) -> Ty {
        if element == Ty::Error { Ty::Error } else { Ty::BindingArray(Array::interned(element, count)) }
    }

    pub fn buffer(bytes: Count) -> Ty {
        Ty::Buffer(COUNTS.intern(bytes))
    }

    pub fn pointer(space: Space, access: Access, pointee: Ty) -> Ty {
        if pointee == Ty::Error { Ty::Error } else { Ty::Pointer(space, access, POINTEES.intern(pointee)) }
    }

    pub fn builtin_structure(name: Symbol, members: Vec<Member>) -> Ty {
        Ty::structure(name, None, members, false, Vec::new())
    }

    /// It gives the members their offsets.
    pub fn structure(
        name: Symbol,
        item: Option<ItemKey>,
        mut members: Vec<Member>,
        is_incomplete: bool,
        omitted: Vec<Symbol>,
    ) -> Ty {
        let facts = Facts {
            holds: members.iter().map(|member| member.ty.holds()).collect(),
            depth: members.iter().map(|member| member.ty.depth()).max().unwrap_or(0) + 1,
            layout: memory::place(&mut members),
        };
        let member_names = NameIndex::of(members.iter().map(|member| member.name));
        Ty::Struct(STRUCTS.intern(Struct { name, item, members, is_incomplete, omitted, member_names, facts }))
    }

    /// What `frexp` or `modf` makes of a value of this type.
    pub fn parts(self, function: &str) -> Ty {
        let (Some(width), Some(scalar)) = (self.width(), self.scalar()) else { return Ty::Error };
        let exponent = if scalar.is_abstract() { Scalar::AbstractInt } else { Scalar::I32 };
        let second = match function {
            "frexp" => Member::plain("exp", Ty::vector(width, exponent)),
            _ => Member::plain("whole", self),
        };
        let shape = if width == 1 { String::new() } else { format!("vec{width}_") };
        let name =
            format!("__{function}_result_{shape}{}", if scalar.is_abstract() { "abstract" } else { scalar.name() });
        Ty::builtin_structure(Symbol::new(&name), vec![Member::plain("fract", self), second])
    }

    pub fn holds(self) -> Holds {
        match self {
            Ty::Error => Holds::ERROR,
            Ty::Scalar(scalar) | Ty::Vector(_, scalar) | Ty::Matrix(_, _, scalar) => match scalar {
                Scalar::Bool => Holds::BOOL,
                Scalar::AbstractInt | Scalar::AbstractFloat => Holds::ABSTRACT,
                _ => Holds::empty(),
            },
            Ty::Atomic(_) => Holds::ATOMIC,
            Ty::Array(array) => array.facts.holds,
            Ty::Struct(definition) => definition.facts.holds,
            Ty::Buffer(bytes) => Holds::OPAQUE | bytes.holds(),
            Ty::Opaque(Opaque::RayQuery | Opaque::HitObject | Opaque::CooperativeMatrix, _) => Holds::empty(),
            _ => Holds::OPAQUE,
        }
    }

    pub fn depth(self) -> u32 {
        match self {
            Ty::Array(array) | Ty::BindingArray(array) => array.facts.depth,
            Ty::Struct(definition) => definition.facts.depth,
            Ty::Pointer(_, _, pointee) => pointee.depth() + 1,
            _ => 0,
        }
    }

    pub fn is_constructible(self) -> bool {
        !self.holds().intersects(Holds::ATOMIC | Holds::RUNTIME_SIZE | Holds::OVERRIDE_SIZE | Holds::OPAQUE)
    }

    pub fn is_abstract(self) -> bool {
        self.holds().contains(Holds::ABSTRACT)
    }

    /// Whether a variable of this type lives in the handle address space.
    pub fn is_handle(self) -> bool {
        match self {
            Ty::BindingArray(array) => array.element.is_handle(),
            Ty::Opaque(kind, _) => kind == Opaque::AccelerationStructure,
            _ => matches!(self, Ty::Texture(_) | Ty::Sampler | Ty::ComparisonSampler),
        }
    }

    /// Of a scalar, a vector or a matrix.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Ty::Scalar(scalar) | Ty::Vector(_, scalar) | Ty::Matrix(_, _, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// Of a scalar or a vector.
    pub fn width(self) -> Option<u8> {
        match self {
            Ty::Scalar(_) => Some(1),
            Ty::Vector(width, _) => Some(width),
            _ => None,
        }
    }

    pub fn is_integer_scalar(self) -> bool {
        matches!(self, Ty::Scalar(scalar) if scalar.is_integer())
    }

    /// What indexing gives, and how many there are.
    pub fn elements(self) -> Option<(Ty, Count)> {
        match self {
            Ty::Vector(width, scalar) => Some((Ty::Scalar(scalar), Count::Fixed(width.into()))),
            Ty::Matrix(columns, rows, scalar) => Some((Ty::Vector(rows, scalar), Count::Fixed(columns.into()))),
            Ty::Array(array) | Ty::BindingArray(array) => Some((array.element, array.count)),
            _ => None,
        }
    }

    pub fn member_named(self, name: Symbol) -> Option<usize> {
        if let Ty::Struct(definition) = self { definition.member_names.places(name).next() } else { None }
    }

    pub fn members(self) -> &'static [Member] {
        if let Ty::Struct(definition) = self { &definition.0.members } else { &[] }
    }

    pub fn omitted_members(self) -> &'static [Symbol] {
        if let Ty::Struct(definition) = self { &definition.0.omitted } else { &[] }
    }

    /// What it points to, or else itself.
    pub fn pointee(self) -> Ty {
        if let Ty::Pointer(_, _, pointee) = self { *pointee } else { self }
    }

    /// The scalar that an automatic conversion would change.
    pub fn leaf(self) -> Option<Scalar> {
        match self {
            Ty::Array(array) => array.element.leaf(),
            Ty::Struct(definition) if self.splitter().is_some() => definition.members.first()?.ty.scalar(),
            _ => self.scalar(),
        }
    }

    /// The function whose result this is, if that is `frexp` or `modf`.
    fn splitter(self) -> Option<&'static str> {
        let Ty::Struct(definition) = self else { return None };
        let name = definition.name.as_str().strip_prefix("__").filter(|_| definition.item.is_none())?;
        ["frexp", "modf"].into_iter().find(|function| name.starts_with(function))
    }

    pub fn with_leaf(self, scalar: Scalar) -> Ty {
        match self {
            Ty::Scalar(_) => Ty::Scalar(scalar),
            Ty::Vector(width, _) => Ty::Vector(width, scalar),
            Ty::Matrix(columns, rows, _) => Ty::Matrix(columns, rows, scalar),
            Ty::Array(array) => Ty::array(array.element.with_leaf(scalar), array.count),
            _ => match (self.splitter(), self.members().first()) {
                (Some(function), Some(fraction)) => fraction.ty.with_leaf(scalar).parts(function),
                _ => self,
            },
        }
    }

    pub fn concrete(self) -> Ty {
        self.leaf().filter(|leaf| leaf.is_abstract()).map_or(self, |leaf| self.with_leaf(leaf.concrete()))
    }

    /// Whether a value converts automatically.
    pub fn converts_to(self, target: Ty) -> bool {
        self == target
            || self == Ty::Error
            || target == Ty::Error
            || self.may_be(target)
            || (self.leaf().zip(target.leaf()))
                .is_some_and(|(from, to)| from.converts_to(to) && self.with_leaf(to) == target)
    }

    /// Whether an unknown count may be all that tells two types apart.
    fn may_be(self, other: Ty) -> bool {
        match (self, other) {
            (Ty::Array(a), Ty::Array(b)) if a.count == Count::Unknown || b.count == Count::Unknown => {
                a.element.converts_to(b.element)
            }
            (Ty::Array(a), Ty::Array(b)) => a.count == b.count && a.element.may_be(b.element),
            (Ty::Pointer(space, access, a), Ty::Pointer(to_space, to_access, b)) => {
                (space, access) == (to_space, to_access) && a.may_be(*b)
            }
            _ => false,
        }
    }

    /// The one of the two that the other converts to.
    pub fn common(self, other: Ty) -> Option<Ty> {
        if other.converts_to(self) { Some(self) } else { self.converts_to(other).then_some(other) }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Count::Fixed(count) => write!(f, "{count}"),
            Count::Override(item) => write!(f, "{}", item.name),
            Count::Computed(_) | Count::Runtime | Count::Unknown => f.write_str("_"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ty::Error => f.write_str("?"),
            Ty::Void => f.write_str("nothing"),
            Ty::Scalar(scalar) => f.write_str(scalar.name()),
            Ty::Vector(width, scalar) => write!(f, "vec{width}<{}>", scalar.name()),
            Ty::Matrix(columns, rows, scalar) => write!(f, "mat{columns}x{rows}<{}>", scalar.name()),
            Ty::Atomic(scalar) => write!(f, "atomic<{}>", scalar.name()),
            Ty::Array(array) | Ty::BindingArray(array) => {
                let name = if matches!(self, Ty::Array(_)) { "array" } else { "binding_array" };
                match array.count {
                    Count::Runtime => write!(f, "{name}<{}>", array.element),
                    count => write!(f, "{name}<{}, {count}>", array.element),
                }
            }
            Ty::Struct(definition) => write!(f, "{}", definition.name),
            Ty::Pointer(Space::Storage, access, pointee) => write!(f, "ptr<storage, {}, {}>", *pointee, access.name()),
            Ty::Pointer(space, _, pointee) => write!(f, "ptr<{}, {}>", space.name(), *pointee),
            Ty::Texture(texture) => write!(f, "{texture}"),
            Ty::Sampler => f.write_str("sampler"),
            Ty::ComparisonSampler => f.write_str("sampler_comparison"),
            Ty::Buffer(bytes) if *bytes == Count::Runtime => f.write_str("buffer"),
            Ty::Buffer(bytes) => write!(f, "buffer<{}>", *bytes),
            Ty::Opaque(_, spelling) => write!(f, "{spelling}"),
        }
    }
}
