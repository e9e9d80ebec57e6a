//! What items declare for the items after them.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::{Anchor, Symbol, tree};

use crate::builtins::BuiltinVariable;
use crate::constant::Value;
use crate::modes::Mode;
use crate::qualifiers::{Flags, Qualifiers, Role, Storage};
use crate::scope::Scope;
use crate::types::Ty;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: Symbol,
    /// The path of the namespace or class that it belongs to; empty at file scope.
    pub scope: Symbol,
    pub at: Anchor,
    pub kind: DefinitionKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Variable(Arc<Global>),
    /// A member of a block that has no instance name.
    BlockMember(Arc<Global>, u32),
    Type(Ty),
    Function(Arc<Signature>),
    /// Another name for a type, with the qualifiers that come with it.
    Alias(Ty, Flags),
    Namespace(Scope),
    Template(Arc<Template>),
}

/// A template as it is written. Its expressions are in the tree of `at`'s item.
#[derive(Debug, PartialEq, Eq)]
pub struct Template {
    pub written: Arc<tree::Template>,
    pub name: Symbol,
    pub at: Anchor,
    /// Where its names are looked up.
    pub scope: Option<Scope>,
    /// For a member of a class that is not static.
    pub receiver: Option<Ty>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Empty for a block with no instance name.
    pub name: Symbol,
    /// Unique in the program. Declaring a variable again, to add a size or a qualifier, keeps it.
    pub key: Symbol,
    pub ty: Ty,
    pub qualifiers: Qualifiers,
    /// A constant's value, or a variable's first value, when it is known without running anything.
    pub value: Option<Value>,
    pub builtin: Option<&'static BuiltinVariable>,
    /// `None` for a built-in that the program does not declare again.
    pub at: Option<Anchor>,
}

impl Global {
    pub fn new(name: Symbol, key: Symbol, ty: Ty, qualifiers: Qualifiers) -> Global {
        Global { name, key, ty, qualifiers, value: None, builtin: None, at: None }
    }

    /// Whether its uses are replaced by its value, so that it takes no memory.
    pub fn is_folded(&self) -> bool {
        self.qualifiers.has(Flags::CONST) && self.value.is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub name: Symbol,
    /// The name with the parameters' types: what a prototype and its definition share.
    pub key: Symbol,
    pub parameters: Vec<Parameter>,
    pub result: Ty,
    pub is_precise: bool,
    pub has_body: bool,
    pub at: Anchor,
    /// The type of `this`. In a call and among the locals, `this` follows the parameters.
    pub receiver: Option<Ty>,
    /// Where its names are looked up.
    pub scope: Option<Scope>,
    /// Those of the result, and the function's own. An exported function is an output of its library.
    pub qualifiers: Qualifiers,
    pub attributes: Vec<Attribute>,
    /// The body of a method or of a template's instance, in the tree of `at`'s item.
    pub(crate) statements: Option<Arc<[tree::Stmt]>>,
}

/// An attribute of a function, with the values of its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// In lower case.
    pub name: Symbol,
    pub numbers: Vec<u32>,
    /// Its string, or an empty one.
    pub text: Symbol,
    pub at: Anchor,
}

impl Signature {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Empty if it has none.
    pub name: Symbol,
    pub ty: Ty,
    pub passing: Passing,
    pub flags: Flags,
    /// Its name's token, for a parameter of the program's own.
    pub token: Option<u32>,
    /// All of them, where a parameter can be an input or output of the stage.
    pub qualifiers: Option<Arc<Qualifiers>>,
    /// In the tree of the function's item.
    pub default: Option<tree::ExprId>,
}

impl Parameter {
    pub(crate) fn new(name: Symbol, ty: Ty, passing: Passing, flags: Flags) -> Parameter {
        Parameter { name, ty, passing, flags, token: None, qualifiers: None, default: None }
    }

    pub fn role(&self) -> Option<Role> {
        self.qualifiers.as_ref()?.role
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    In,
    Out,
    InOut,
    /// A built-in needs the value at compile time.
    Constant,
    /// A built-in works on the variable itself, as an atomic operation does.
    Place,
}

impl Passing {
    pub fn reads(self) -> bool {
        self != Passing::Out
    }

    pub fn copies_back(self) -> bool {
        matches!(self, Passing::Out | Passing::InOut)
    }
}

/// What a declaration changes for all later ones, whatever names they use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ambient {
    Mode(Mode),
    /// Default qualifiers for one kind of storage.
    Defaults(Qualifiers),
    Referent(Arc<Referent>),
    /// `using namespace`, in the scope with the path `within`.
    Using {
        within: Symbol,
        namespace: Scope,
    },
}

/// The block that a reference type points to.
#[derive(Debug, PartialEq, Eq)]
pub struct Referent {
    pub name: Symbol,
    pub block: Ty,
    pub qualifiers: Qualifiers,
}

pub(crate) type Definitions = SmallVec<[Definition; 1]>;

/// What earlier items have declared, in order. The start of a long list is shared by all who see it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Earlier<List> {
    pub shared: Box<[Arc<List>]>,
    pub rest: List,
}

impl<T: 'static, List: Deref<Target = [T]>> Earlier<List> {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.shared.iter().flat_map(|part| part.iter()).chain(self.rest.iter())
    }
}

/// What an item can see of the items before it.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// Only the names that occur in the item, so that no other declaration concerns it.
    pub(crate) names: FxHashMap<Symbol, Earlier<Definitions>>,
    pub(crate) ambient: Earlier<Vec<Ambient>>,
}

impl Environment {
    pub(crate) fn defaults(&self, storage: Storage) -> impl DoubleEndedIterator<Item = &Qualifiers> {
        self.ambient.iter().filter_map(move |ambient| match ambient {
            Ambient::Defaults(defaults) if defaults.storage == storage => Some(defaults),
            _ => None,
        })
    }
}
