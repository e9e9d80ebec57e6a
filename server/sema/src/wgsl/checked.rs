//! What the checker finds out about an item.

use syntax::preprocess::FileId;
use syntax::wgsl::tree::{Binder, ExprId};
use syntax::{Code, ItemKey, Problem, Symbol, TokenRange};
use workspace::Stage;

use super::builtins::{BuiltinFunction, BuiltinValue, Instance};
use super::evaluate::Value;
use super::extensions::Filter;
use super::types::{Access, Space, Ty};
use crate::intern::Interned;

/// What other items can see of a declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub item: ItemKey,
    pub name_token: u32,
    pub kind: GlobalKind,
    /// A value's type, a function's result, or the type that is declared.
    pub ty: Ty,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    /// It declares nothing, or it is part of a cycle.
    Unknown,
    Type,
    Const(Option<Value>),
    Override {
        id: Option<u32>,
    },
    Variable(Storage),
    Function(Signature),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    pub space: Space,
    pub access: Access,
    /// The group and the binding.
    pub binding: Option<(u32, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result_io: Io,
    pub stage: Option<Stage>,
    pub must_use: bool,
    pub filters: Vec<Filter>,
    /// A syntax error may have hidden parameters or the result.
    pub is_incomplete: bool,
    /// How many more parameters it has in branches that are switched off.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: Symbol,
    pub token: u32,
    pub ty: Ty,
    pub io: Io,
}

impl Global {
    pub fn signature(&self) -> Option<&Signature> {
        if let GlobalKind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    pub fn storage(&self) -> Option<Storage> {
        if let GlobalKind::Variable(storage) = self.kind { Some(storage) } else { None }
    }

    pub fn stage(&self) -> Option<Stage> {
        self.signature()?.stage
    }
}

/// The attributes that make something an input or output of a stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Io {
    pub builtin: Option<Interned<BuiltinValue>>,
    pub location: Option<u32>,
    pub blend_source: Option<u32>,
    pub is_flat: bool,
    pub is_per_vertex: bool,
    pub is_linear: bool,
    /// The second argument of `@interpolate`.
    pub sampling: Option<Symbol>,
    /// One of them has an error, so nothing follows from the rest.
    pub is_broken: bool,
}

/// When a value is known, from the earliest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    Const,
    Override,
    Runtime,
}

/// The variable or pointer parameter through which a function reaches some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(u32),
    Global(ItemKey),
}

/// The memory that a reference or a pointer stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub root: Root,
    pub space: Space,
    pub access: Access,
    /// It covers all of its root.
    pub is_whole: bool,
    /// It is one component of a vector.
    pub is_component: bool,
}

/// The default is an expression in error, which passes for a constant of any type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Typed {
    /// For a reference, the type of what is stored.
    pub ty: Ty,
    pub phase: Phase,
    /// A constant lacks one if it is in error, very large or never evaluated.
    pub value: Option<Value>,
    pub view: Option<View>,
    pub at: TokenRange,
}

impl Typed {
    pub fn is_error(&self) -> bool {
        self.ty == Ty::Error
    }

    pub fn reference(&self) -> Option<View> {
        self.view.filter(|_| !matches!(self.ty, Ty::Pointer(..)))
    }

    pub fn integer(&self) -> Option<i128> {
        self.value.as_ref()?.integer()
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Local(u32),
    Global(ItemKey),
    Member(Ty, u32),
    Swizzle(Symbol, Ty),
    /// With no instance, the arguments fit no overload.
    Function(Interned<BuiltinFunction>, Option<Interned<Instance>>),
    Value(Interned<BuiltinValue>),
    /// A predeclared type or generator, with the type that it makes here.
    Type(Symbol, Ty),
    /// A constant that the host supplies, with the text of its value if it has one.
    Supplied(Symbol, Option<Symbol>),
    /// A module, by its absolute path as seen from a file. Only editors ask about those.
    Module(FileId, Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub token: u32,
    pub target: Target,
    pub usage: crate::model::Access,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Symbol,
    pub token: u32,
    /// `None` for a parameter. The parameters come first.
    pub binder: Option<Binder>,
    /// What naming it gives.
    pub typed: Typed,
    pub is_inferred: bool,
    pub statement: TokenRange,
    /// The tokens that can name it, and how many scopes lie around them.
    pub scope: TokenRange,
    pub depth: u32,
}

/// Something that only some stages may do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restriction {
    pub code: &'static Code,
    pub at: TokenRange,
    pub stages: Stages,
    pub subject: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stages(u16);

impl Stages {
    pub const ALL: Stages = Stages(u16::MAX);

    pub fn of(stages: impl IntoIterator<Item = Stage>) -> Stages {
        Stages(stages.into_iter().fold(0, |bits, stage| bits | 1 << stage as u16))
    }

    pub fn all_but(stage: Stage) -> Stages {
        Stages(!Stages::of([stage]).0)
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn and(self, other: Stages) -> Stages {
        Stages(self.0 & other.0)
    }
}

/// An item's head, or a function's body.
#[derive(Debug, Default, PartialEq)]
pub struct Checked {
    /// One for each expression of the tree.
    pub exprs: Vec<Typed>,
    /// In the order of the tokens.
    pub references: Vec<Reference>,
    pub locals: Vec<Local>,
    /// The calls of the program's own functions.
    pub calls: Vec<(ExprId, ItemKey)>,
    pub reads: Vec<Root>,
    pub writes: Vec<Root>,
    /// The structs and arrays that are loaded or stored whole.
    pub copied: Vec<Ty>,
    /// The size of the constant arrays and structs that it names, each time that it does.
    pub constant_bytes: u64,
    pub restrictions: Vec<Restriction>,
    pub problems: Vec<Problem>,
    /// Notes of what is unset or switched off. They matter only if an entry point leads here.
    pub gaps: Vec<Problem>,
    /// The imported names that it uses, and that lead nowhere.
    pub lost_imports: Vec<Symbol>,
}

impl Checked {
    pub fn typed(&self, id: ExprId) -> &Typed {
        &self.exprs[id.0 as usize]
    }

    pub fn target(&self, token: u32) -> Option<Target> {
        let index = self.references.binary_search_by_key(&token, |reference| reference.token).ok()?;
        Some(self.references[index].target)
    }

    pub fn is_complete(&self) -> bool {
        self.gaps.is_empty() && self.lost_imports.is_empty()
    }

    pub fn has_errors(&self) -> bool {
        self.problems.iter().any(|problem| problem.code.severity == syntax::Severity::Error)
    }
}
