//! Types, signatures and places in memory.

use syntax::Symbol;

use super::EntityId;

/// Equal types have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Type {
    /// As the language spells it. Where it can be converted to, `name(value)` does so.
    pub name: String,
    /// The struct or enum that it is, or is an array of.
    pub declared_by: Option<EntityId>,
    /// What indexing gives.
    pub element: Option<TypeId>,
    /// For a type that can be swizzled.
    pub vector: Option<Vector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector {
    /// 1 for a scalar, in a language that swizzles those.
    pub width: u8,
    pub is_float: bool,
    /// The types of swizzles of one to four components.
    pub swizzled: [TypeId; 4],
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    Same,
    Implicit,
    /// A constructor does it.
    Explicit,
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Such as `vec3 mix(vec3 x, vec3 y, float a)`. The parameters' labels appear in it in order,
    /// after the first `(`.
    pub label: String,
    pub parameters: Vec<Parameter>,
    /// It takes any number of further arguments.
    pub is_variadic: bool,
    pub result: Option<TypeId>,
    /// The overload, for its documentation. `None` for a constructor.
    pub entity: Option<EntityId>,
    /// It is the overload that was asked about.
    pub is_selected: bool,
}

impl Signature {
    pub(crate) fn parameter_names(self) -> Vec<Symbol> {
        self.parameters.iter().map(|parameter| Symbol::new(&parameter.name)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// Empty if it has none.
    pub name: String,
    /// Such as `out vec3 normal` or `e1: T`.
    pub label: String,
    /// `None` if it takes several types, as in a generic signature.
    pub ty: Option<TypeId>,
}

/// Where a struct or a member lies in a buffer, in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Such as `std140` or `Direct3D`. Empty in a language with one set of rules.
    pub rules: String,
    /// From the start of its struct. `None` for a struct.
    pub offset: Option<u32>,
    /// 0 for an array whose length the bound buffer decides.
    pub size: u32,
    pub align: u32,
    /// Unused bytes: those after a member, or all those between and after a struct's members.
    pub padding: u32,
}
