//! The types of random programs.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    /// Always a small whole number, so that no order or fusion of operations can round it.
    Float,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    /// A scalar has one component.
    Vector(Scalar, usize),
    Array(Rc<Type>, usize),
    /// A name, and the types of the members `m0`, `m1` and so on.
    Struct(Rc<str>, Rc<[Type]>),
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const INT: Type = Type::Vector(Scalar::Int, 1);
pub const UINT: Type = Type::Vector(Scalar::Uint, 1);

pub const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Type {
    /// The members, elements or components, each with the text that selects it.
    pub fn parts(&self) -> Vec<(String, Type)> {
        match self {
            Type::Vector(_, 1) => Vec::new(),
            Type::Vector(scalar, size) => {
                COMPONENTS[..*size].iter().map(|name| (format!(".{name}"), Type::Vector(*scalar, 1))).collect()
            }
            Type::Array(element, length) => {
                (0..*length).map(|index| (format!("[{index}]"), Type::clone(element))).collect()
            }
            Type::Struct(_, members) => {
                members.iter().enumerate().map(|(index, member)| (format!(".m{index}"), member.clone())).collect()
            }
        }
    }

    /// Whether selecting and swizzling can reach a `wanted` that can be assigned to.
    pub fn contains(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Type::Vector(scalar, size), Type::Vector(wanted, wanted_size)) => scalar == wanted && size >= wanted_size,
            _ => self == wanted || self.parts().iter().any(|(_, part)| part.contains(wanted)),
        }
    }

    /// Every scalar in `value`, as a `uint`.
    pub fn words(&self, value: &str) -> Vec<String> {
        match self {
            Type::Vector(Scalar::Float, 1) => vec![format!("uint(int({value}))")],
            Type::Vector(_, 1) => vec![format!("uint({value})")],
            _ => self.parts().iter().flat_map(|(selector, part)| part.words(&format!("{value}{selector}"))).collect(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Vector(scalar, size) => {
                let (name, prefix) = match scalar {
                    Scalar::Bool => ("bool", "b"),
                    Scalar::Int => ("int", "i"),
                    Scalar::Uint => ("uint", "u"),
                    Scalar::Float => ("float", ""),
                };
                if *size == 1 { f.write_str(name) } else { write!(f, "{prefix}vec{size}") }
            }
            Type::Array(element, length) => write!(f, "{element}[{length}]"),
            Type::Struct(name, _) => f.write_str(name),
        }
    }
}
