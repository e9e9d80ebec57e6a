//! The types in a built-in's declaration, which may hold variables.

use crate::wgsl::predeclared::{self, Generator, TypeName};
use crate::wgsl::types::{Count, Opaque, Scalar, Space, Texture, Ty};

#[derive(Debug)]
pub(super) enum Pattern {
    Exact(Ty),
    Numeric(Shape, Element),
    Texture(Texture),
    Atomic,
    Pointer(Option<Space>, Box<Pattern>),
    RuntimeArray,
    Buffer,
    Opaque(Opaque),
    /// `U`: any type, which the result may repeat.
    Variable,
    /// `_`: what is not checked here.
    Anything,
    /// What `frexp` or `modf` makes of `T`.
    Parts(&'static str),
    Exchange,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// A scalar has the width 1. `T` may be either, and `vecN` is at least 2 wide.
    Width(Size, bool),
    Matrix(Size, Size),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Size {
    Fixed(u8),
    /// `N`, `C` or `R`.
    Variable(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Element {
    Fixed(Scalar),
    /// `S`, from the declaration's domain.
    Domain,
    /// `I`: any integer type, whatever the other arguments are.
    Integer,
}

/// What the arguments so far have fixed.
#[derive(Default)]
pub(super) struct Bindings {
    pub scalar: Option<Scalar>,
    sizes: [Option<u8>; 3],
    pub variable: Option<Ty>,
}

impl Size {
    fn parse(letter: u8) -> Option<Size> {
        let variable = b"NCR".iter().position(|&known| known == letter).map(Size::Variable);
        variable.or(matches!(letter, b'2'..=b'4').then(|| Size::Fixed(letter - b'0')))
    }

    fn bind(self, size: u8, bindings: &mut Bindings) -> bool {
        match self {
            Size::Fixed(fixed) => fixed == size,
            Size::Variable(index) => *bindings.sizes[index].get_or_insert(size) == size,
        }
    }

    fn value(self, bindings: &Bindings) -> Option<u8> {
        match self {
            Size::Fixed(fixed) => Some(fixed),
            Size::Variable(index) => bindings.sizes[index],
        }
    }
}

impl Element {
    fn parse(text: &str) -> Option<Element> {
        match text {
            "S" => Some(Element::Domain),
            "I" => Some(Element::Integer),
            _ => Scalar::named(text).map(Element::Fixed),
        }
    }

    fn bind(self, scalar: Scalar, bindings: &mut Bindings) -> bool {
        match self {
            Element::Fixed(fixed) => scalar.converts_to(fixed),
            Element::Integer => scalar.is_integer(),
            Element::Domain => {
                bindings.scalar = bindings.scalar.unwrap_or(scalar).common(scalar);
                bindings.scalar.is_some()
            }
        }
    }
}

impl Pattern {
    pub fn parse(text: &str) -> Option<Pattern> {
        let (name, argument) = text.strip_suffix('>').and_then(|rest| rest.split_once('<')).unwrap_or((text, ""));
        let numeric = |shape| Some(Pattern::Numeric(shape, Element::parse(argument)?));
        Some(match name.as_bytes() {
            b"T" => Pattern::Numeric(Shape::Width(Size::Variable(0), true), Element::Domain),
            b"U" => Pattern::Variable,
            b"_" => Pattern::Anything,
            &[b'v', b'e', b'c', width] => numeric(Shape::Width(Size::parse(width)?, false))?,
            &[b'm', b'a', b't', columns, b'x', rows] => {
                numeric(Shape::Matrix(Size::parse(columns)?, Size::parse(rows)?))?
            }
            b"ptr" => {
                let (space, pointee) = argument.split_once(", ")?;
                let space = Space::NAMED.into_iter().find(|known| known.name() == space);
                Pattern::Pointer(space, Box::new(Pattern::parse(pointee)?))
            }
            b"array" => match argument.split_once(", ") {
                Some((_, "N")) => Pattern::Anything,
                Some((element, count)) => {
                    Pattern::Exact(Ty::array(Pattern::parse(element)?.only_type()?, Count::Fixed(count.parse().ok()?)))
                }
                None => Pattern::RuntimeArray,
            },
            b"string" => Pattern::Opaque(Opaque::String),
            b"__frexp_result" => Pattern::Parts("frexp"),
            b"__modf_result" => Pattern::Parts("modf"),
            b"__atomic_compare_exchange_result" => Pattern::Exchange,
            _ => match (Element::parse(name), predeclared::type_name(name)) {
                (Some(element), _) => Pattern::Numeric(Shape::Width(Size::Fixed(1), true), element),
                (
                    _,
                    Some(TypeName::Complete(Ty::Texture(texture)) | TypeName::Generator(Generator::Texture(texture))),
                ) => Pattern::Texture(texture),
                (_, Some(TypeName::Complete(ty))) => Pattern::Exact(ty),
                (_, Some(TypeName::Generator(Generator::Atomic))) => Pattern::Atomic,
                (_, Some(TypeName::Generator(Generator::Buffer))) => Pattern::Buffer,
                (_, Some(TypeName::Generator(Generator::Opaque(kind)))) => Pattern::Opaque(kind),
                _ => return None,
            },
        })
    }

    /// Whether an argument of this type can fit, given the earlier ones.
    pub fn bind(&self, ty: Ty, bindings: &mut Bindings) -> bool {
        match (self, ty) {
            (Pattern::Exact(exact), _) => ty.converts_to(*exact),
            (Pattern::Numeric(Shape::Width(size, may_be_scalar), element), Ty::Scalar(scalar)) => {
                *may_be_scalar && size.bind(1, bindings) && element.bind(scalar, bindings)
            }
            (Pattern::Numeric(Shape::Width(size, _), element), Ty::Vector(width, scalar)) => {
                size.bind(width, bindings) && element.bind(scalar, bindings)
            }
            (Pattern::Numeric(Shape::Matrix(first, second), element), Ty::Matrix(columns, rows, scalar)) => {
                first.bind(columns, bindings) && second.bind(rows, bindings) && element.bind(scalar, bindings)
            }
            (Pattern::Texture(kind), Ty::Texture(texture)) => {
                kind.is_like(texture) && Element::Domain.bind(texture.texel, bindings)
            }
            (Pattern::Atomic, Ty::Atomic(scalar)) => Element::Domain.bind(scalar, bindings),
            (Pattern::Pointer(wanted, pattern), Ty::Pointer(space, _, pointee)) => {
                wanted.is_none_or(|wanted| wanted == space) && pattern.bind(*pointee, bindings)
            }
            (Pattern::RuntimeArray, Ty::Array(array) | Ty::BindingArray(array)) => array.count == Count::Runtime,
            (Pattern::Opaque(wanted), Ty::Opaque(kind, _)) => *wanted == kind,
            (Pattern::Variable, _) => *bindings.variable.get_or_insert(ty) == ty,
            (Pattern::Buffer, Ty::Buffer(_)) | (Pattern::Anything, _) => true,
            _ => false,
        }
    }

    /// The type, if the bindings settle it.
    pub fn instantiate(&self, bindings: &Bindings) -> Option<Ty> {
        let general = || Some(Ty::vector(bindings.sizes[0]?, bindings.scalar?));
        match *self {
            Pattern::Exact(ty) => Some(ty),
            Pattern::Numeric(shape, element) => {
                let scalar = match element {
                    Element::Fixed(scalar) => scalar,
                    Element::Domain => bindings.scalar?,
                    Element::Integer => return None,
                };
                Some(match shape {
                    Shape::Width(size, _) => Ty::vector(size.value(bindings)?, scalar),
                    Shape::Matrix(columns, rows) => Ty::Matrix(columns.value(bindings)?, rows.value(bindings)?, scalar),
                })
            }
            Pattern::Variable => bindings.variable,
            Pattern::Parts(function) => Some(general()?.parts(function)),
            Pattern::Exchange => {
                let old = Ty::Scalar(bindings.scalar?);
                let name = format!("__atomic_compare_exchange_result<{old}>");
                Some(predeclared::structure(&name, &[("old_value", old), ("exchanged", Ty::BOOL)]))
            }
            _ => None,
        }
    }

    /// The type, if it has no variables.
    pub fn only_type(&self) -> Option<Ty> {
        self.instantiate(&Bindings::default())
    }
}
