//! Namespaces, classes and instances of templates: where a name is declared, if not at file scope.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::Symbol;

use crate::constant::Const;
use crate::intern::{Interned, Table};
use crate::types::Ty;

pub type Scope = Interned<ScopeNode>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ScopeNode {
    pub parent: Option<Scope>,
    pub name: Symbol,
    /// The whole name, such as `a::Box<int>`. It is what identifies the scope.
    pub path: Symbol,
    /// For an instance of a template, its arguments.
    pub arguments: Option<Vec<Argument>>,
    /// What a template's parameters stand for here.
    pub bindings: Vec<(Symbol, Argument)>,
    pub bases: Vec<Scope>,
    /// It lies in a function or in an instance, so other items cannot see what it declares.
    pub is_private: bool,
}

/// Of a template.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Ty),
    Value(Const),
}

static SCOPES: Table<ScopeNode> = Table::new();

/// `name` as it is written from outside `scope`.
pub fn qualified(scope: Option<Scope>, name: Symbol) -> Symbol {
    scope.map_or(name, |scope| Symbol::new(&format!("{}::{name}", scope.path)))
}

pub(crate) fn path_of(scope: Option<Scope>) -> Symbol {
    scope.map_or(Symbol::empty(), |scope| scope.path)
}

impl ScopeNode {
    pub(crate) fn new(parent: Option<Scope>, name: Symbol) -> ScopeNode {
        let is_private = parent.is_some_and(|parent| parent.is_private);
        ScopeNode {
            parent,
            name,
            path: qualified(parent, name),
            arguments: None,
            bindings: Vec::new(),
            bases: Vec::new(),
            is_private,
        }
    }

    pub(crate) fn intern(self) -> Scope {
        SCOPES.intern(self)
    }
}

impl Scope {
    /// The namespace with a path such as `a::b`.
    pub(crate) fn namespace(path: Symbol) -> Option<Scope> {
        // Every item asks, and finding one takes the square of its depth.
        static FOUND: Mutex<FxHashMap<Symbol, Option<Scope>>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
        if path == Symbol::empty() {
            return None;
        }
        *FOUND.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_insert_with(|| {
            let names = path.as_str().split("::").filter(|name| !name.is_empty());
            names.fold(None, |parent, name| Some(ScopeNode::new(parent, Symbol::new(name)).intern()))
        })
    }

    /// Itself, and then each scope around it.
    pub fn outwards(self) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }
}
