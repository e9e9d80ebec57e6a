//! Declarations as C has them: specifiers, and declarators that derive pointers, arrays and functions from those.

use crate::TokenRange;
use crate::tree::{self, Attribute, ExprId, Name};

/// Also a parameter or a type's name, which have one declarator.
#[derive(Debug, PartialEq, Eq)]
pub struct Declaration {
    pub qualifiers: Vec<Name>,
    pub attributes: Vec<Attribute>,
    pub base: Base,
    /// Of all before the first declarator.
    pub range: TokenRange,
    pub declarators: Vec<Declarator>,
    /// Its last declarator is a function whose statements follow.
    pub has_body: bool,
}

impl Declaration {
    pub fn has_word(&self, word: &str) -> bool {
        self.qualifiers.iter().any(|qualifier| qualifier.text == word)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Base {
    /// Already reported.
    Missing,
    /// Such as `unsigned long`, in any order.
    Words(Vec<Name>),
    Named(Name),
    Record(Record),
    Enum {
        tag: Option<Name>,
        /// `None` where it is only named.
        enumerators: Option<Vec<(Name, Option<ExprId>)>>,
    },
    /// Of a type or a value.
    TypeOf(ExprId),
}

/// A struct or a union.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    pub is_union: bool,
    pub tag: Option<Name>,
    pub attributes: Vec<Attribute>,
    /// `None` where it is only named.
    pub members: Option<Vec<tree::Declaration>>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Declarator {
    pub name: Option<Name>,
    /// In the order in which they apply to the base: `*a[2]` has the pointer first.
    pub derivations: Vec<Derivation>,
    pub attributes: Vec<Attribute>,
    /// Of a bit-field.
    pub width: Option<ExprId>,
    pub initialiser: Option<ExprId>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Derivation {
    /// With the qualifiers after the `*`.
    Pointer(Vec<Name>),
    Array(Option<ExprId>, TokenRange),
    Function(Parameters),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameters {
    pub listed: Vec<Declaration>,
    pub is_variadic: bool,
    pub range: TokenRange,
}

/// A step to the part that an initialiser is for.
#[derive(Debug, PartialEq, Eq)]
pub enum Designator {
    Member(Name),
    Element(ExprId),
}
