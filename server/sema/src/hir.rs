//! Checked code: names are resolved, every expression has a type, and conversions are spelled out.

use std::ops::Index;
use std::sync::Arc;

use smallvec::SmallVec;
pub use syntax::tree::{BinaryOp, UnaryOp};
use syntax::{Anchor, Problem, Symbol, TokenRange};
use workspace::Stage;

use crate::builtins::Overload;
use crate::constant::Value;
use crate::definitions::{Ambient, Definition, Global, Parameter, Signature};
use crate::modes::Mode;
use crate::qualifiers::{Flags, Storage};
use crate::types::{Bits, Ty};

/// The result of checking an item's head or a function's body.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub(crate) exprs: Vec<Expr>,
    /// A function's parameters come first.
    pub locals: Vec<Local>,
    /// For a head, the assignments that give globals their first values at run time.
    pub statements: Vec<Stmt>,
    /// What each name means, by its token.
    pub references: Vec<(u32, Target)>,
    pub problems: Vec<Problem>,
    /// It computes a `precise` value, so none of its arithmetic may be reordered or fused.
    pub is_precise: bool,
    /// The globals that it indexes while they have no size, with the index if that is constant.
    pub(crate) unsized_uses: Vec<UnsizedUse>,
    pub(crate) payload_uses: Vec<PayloadUse>,
    /// Modes that its calls need, unless the program declares another of the same aspect.
    pub(crate) default_modes: Vec<Mode>,
    /// The methods that it defines, and the instances of templates that it needs.
    pub functions: Vec<Function>,
    /// What is wrong in the templates that it uses, which lie in other items.
    pub(crate) foreign_problems: Vec<(Anchor, Problem)>,
    /// The variable that it hands to mesh shaders.
    pub(crate) task_payload: Option<Symbol>,
    /// What it uses that only some stages have, where the stage is not known until an entry point calls it.
    pub(crate) stage_uses: Vec<(StageUse, TokenRange)>,
    /// The effort that checking it took, beyond what its length explains.
    pub(crate) surplus: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StageUse {
    pub name: &'static str,
    pub stages: &'static [Stage],
    /// It compares neighbouring invocations, and has a plain answer where there are none.
    pub is_derivative: bool,
}

/// A function that is no item of its own. Its tokens are those of the signature's item.
#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub signature: Arc<Signature>,
    pub body: Body,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Method,
    /// A template, with the arguments of one use.
    Instance,
    /// A template with unknown arguments, checked only to tell what its names mean.
    Pattern,
}

/// A ray-tracing call that names its payload by location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PayloadUse {
    pub storage: Storage,
    pub location: u32,
    pub at: Anchor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnsizedUse {
    pub global: Symbol,
    pub index: Option<u32>,
}

impl UnsizedUse {
    /// What stands for the global when the array is a member of a block.
    pub fn member_key(block: Symbol, member: usize) -> Symbol {
        Symbol::new(&format!("{block}.{member}"))
    }
}

/// What an item's head declares.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Declared {
    pub definitions: Vec<Definition>,
    pub globals: Vec<Arc<Global>>,
    pub ambient: Vec<Ambient>,
    /// The function whose body follows.
    pub function: Option<Arc<Signature>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Local(LocalId),
    Global(Arc<Global>),
    /// A member of a struct or block type.
    Member(Ty, u32),
    /// A member of a block that has no instance name.
    BlockMember(Arc<Global>, u32),
    Swizzle(Ty),
    Type(Ty),
    Function(Arc<Signature>),
    Builtin(&'static Overload),
    /// An alias, a namespace, a template or a template's parameter.
    Named(Arc<Definition>),
    /// By its index in the struct's list of them.
    BitField(Ty, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl Index<LocalId> for Body {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Local {
    pub name: Symbol,
    pub ty: Ty,
    pub flags: Flags,
    /// For a constant whose uses are replaced by its value.
    pub value: Option<Value>,
    pub is_written: bool,
    pub token: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub range: TokenRange,
}

pub type Operands = SmallVec<[ExprId; 4]>;

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    Value(Value),
    String(Symbol),
    Local(LocalId),
    Global(Arc<Global>),
    /// What a pointer points to, or the block that a reference does.
    Dereference(ExprId),
    /// For an array, it may have the type of a pointer to the first element.
    AddressOf(ExprId),
    /// A value, put in memory of its own.
    Temporary(ExprId),
    /// The image, sampler or buffer that a resource stands for.
    Contents(ExprId),
    /// The block that holds a structured buffer's counter.
    Counter(ExprId),
    /// The same place or value, as another type that SPIR-V does not tell apart.
    Retyped(ExprId),
    /// A texture, coordinates, and perhaps a level or a sample. It can be assigned to.
    Texel(Operands),
    /// Some bits of an integer. They can be assigned to.
    Bits(ExprId, Bits),
    Operation(Operation, Operands),
    /// The number of elements in an array whose size only the bound buffer decides.
    RuntimeLength(ExprId),
    /// The value may differ between invocations that run together.
    NonUniform(ExprId),
    /// With an operation, `value` has the type that it needs, and the old value is converted to and from
    /// that scalar type.
    Assign {
        op: Option<Operation>,
        target: ExprId,
        value: ExprId,
        gives_old_value: bool,
    },
    Sequence(ExprId, ExprId),
    /// An argument that is copied back is not converted: its parameter's type may differ.
    Call(Arc<Signature>, Operands),
    Builtin(&'static Overload, Operands),
}

/// What computes a value from other values and does nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Unary(UnaryOp),
    /// Both operands have one scalar type, except in a shift. `&&` and `||` may skip the second.
    Binary(BinaryOp),
    /// On each pair of scalars of two operands of one shape, both evaluated. A remainder has the sign of
    /// the dividend.
    Lanewise(BinaryOp),
    /// `?:`, which evaluates one of its alternatives.
    Select,
    /// Picks each scalar by a condition of the same shape, with all three evaluated.
    Blend,
    /// Fills any type with the scalars and objects of the operands, in order, converting each. Any left over
    /// are dropped, and a lone one fills everything. Bit-fields count one by one, or by the members that hold them.
    Flatten {
        splits_bit_fields: bool,
    },
    /// To the same shape of another scalar type, or between references and integers.
    Convert,
    /// Of a vector or matrix, from values of its scalar type; of an aggregate, from its parts; of a
    /// combined image, from a texture and a sampler.
    Construct,
    /// Of a matrix, it counts the scalars column by column.
    Swizzle(Swizzle),
    Member(u32),
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    components: [u8; 16],
    length: u8,
}

impl Swizzle {
    /// Takes up to sixteen components.
    pub fn new(picked: impl IntoIterator<Item = u8>) -> Swizzle {
        let mut swizzle = Swizzle { components: [0; 16], length: 0 };
        for (slot, component) in swizzle.components.iter_mut().zip(picked) {
            *slot = component;
            swizzle.length += 1;
        }
        swizzle
    }

    pub fn components(&self) -> &[u8] {
        &self.components[..self.length.into()]
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub range: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StmtKind {
    Expr(ExprId),
    Declare(LocalId, Option<ExprId>),
    If { condition: ExprId, then: Vec<Stmt>, otherwise: Vec<Stmt>, hint: Hint },
    Loop(Box<Loop>),
    Switch { selector: ExprId, cases: Vec<Case>, hint: Hint },
    Break,
    Continue,
    Return(Option<ExprId>),
    Exit(Exit),
    Label(Symbol),
    Goto(Symbol),
}

impl StmtKind {
    /// The lists of statements that it holds.
    pub fn blocks(&self) -> SmallVec<[&[Stmt]; 2]> {
        match self {
            StmtKind::If { then, otherwise, .. } => [&then[..], otherwise].into(),
            StmtKind::Loop(repeated) => SmallVec::from_slice(&[&repeated.body[..]]),
            StmtKind::Switch { cases, .. } => cases.iter().map(|case| &case.body[..]).collect(),
            _ => SmallVec::new(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do`, which tests after the body.
    pub tests_first: bool,
    pub body: Vec<Stmt>,
    pub step: Option<ExprId>,
    pub hint: Hint,
}

/// Control falls from its end into the next case.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Case {
    pub values: Vec<u64>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

/// Whether the author wants a loop unrolled or a branch flattened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    None,
    Expand,
    Keep,
}

/// Ways to stop an invocation, or to stop it having effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Discard,
    Demote,
    /// Demotes where the target can, and else discards.
    DemoteOrDiscard,
    Terminate,
    IgnoreIntersection,
    TerminateRay,
}

impl Body {
    pub fn has_labels(&self) -> bool {
        fn any_in(statements: &[Stmt]) -> bool {
            statements
                .iter()
                .any(|it| matches!(it.kind, StmtKind::Label(_)) || it.kind.blocks().into_iter().any(any_in))
        }
        any_in(&self.statements)
    }

    /// Whether anything points to the whole of a local.
    pub fn has_address_of(&self, local: LocalId) -> bool {
        let is_it =
            |expr: &Expr| matches!(expr.kind, ExprKind::AddressOf(place) if self[place].kind == ExprKind::Local(local));
        self[local].is_written && self.exprs.iter().any(is_it)
    }

    /// Whether evaluating it may write, call or synchronise.
    pub fn has_effects(&self, id: ExprId) -> bool {
        match &self[id].kind {
            ExprKind::Assign { .. } | ExprKind::Call(..) => true,
            ExprKind::Builtin(overload, _) if !overload.is_pure() => true,
            kind => kind.operands().iter().any(|&operand| self.has_effects(operand)),
        }
    }
}

impl ExprKind {
    /// The arguments of a call, each with its parameter.
    pub(crate) fn passed(&self) -> impl Iterator<Item = (ExprId, &Parameter)> {
        let (arguments, parameters): (&[ExprId], &[Parameter]) = match self {
            ExprKind::Call(signature, arguments) => (arguments, &signature.parameters),
            ExprKind::Builtin(overload, arguments) => (arguments, &overload.parameters),
            _ => (&[], &[]),
        };
        arguments.iter().copied().zip(parameters)
    }

    pub fn operands(&self) -> Operands {
        match self {
            ExprKind::Value(_) | ExprKind::String(_) | ExprKind::Local(_) | ExprKind::Global(_) => Operands::new(),
            ExprKind::Dereference(a)
            | ExprKind::AddressOf(a)
            | ExprKind::Temporary(a)
            | ExprKind::RuntimeLength(a)
            | ExprKind::NonUniform(a)
            | ExprKind::Contents(a)
            | ExprKind::Counter(a)
            | ExprKind::Retyped(a)
            | ExprKind::Bits(a, _) => Operands::from_slice(&[*a]),
            ExprKind::Assign { target: a, value: b, .. } | ExprKind::Sequence(a, b) => Operands::from_slice(&[*a, *b]),
            ExprKind::Operation(_, operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Builtin(_, operands)
            | ExprKind::Texel(operands) => operands.clone(),
        }
    }
}
