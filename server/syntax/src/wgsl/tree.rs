//! The syntax of one item. A type is an expression, as in WGSL's own grammar.

pub use super::token::BinaryOp;
use crate::{Problem, Symbol, TokenRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExprId(pub u32);

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tree {
    /// Operands come before what they belong to.
    pub exprs: Vec<Expr>,
    pub problems: Vec<Problem>,
    /// Statements and the like that have a syntax error. What else is wrong in them may follow from it.
    pub broken: Vec<TokenRange>,
    /// Braces are missing or left over, so scopes may not be what was meant.
    pub is_unbalanced: bool,
}

impl std::ops::Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

/// The text is empty where the name is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: Symbol,
    pub token: u32,
}

impl Name {
    pub fn at(self) -> TokenRange {
        TokenRange::new(self.token, self.token + u32::from(!self.is_missing()))
    }

    pub fn is_missing(self) -> bool {
        self.text == Symbol::empty()
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: TokenRange,
}

/// A name with its template arguments, as in `array<f32, 4>`.
#[derive(Debug, PartialEq, Eq)]
pub struct Path {
    pub name: Name,
    pub template: Vec<ExprId>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    Error,
    Bool(bool),
    Number(Symbol),
    String,
    /// An attribute's argument that names no declaration, as in `@builtin(position)`.
    Word(Name),
    Path(Path),
    Call(Path, Vec<ExprId>),
    Parenthesised(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Index(ExprId, ExprId),
    Member(ExprId, Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
    AddressOf,
    Dereference,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<ExprId>,
    pub at: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Declaration {
    pub attributes: Vec<Attribute>,
    pub kind: DeclarationKind,
    /// Without the attributes.
    pub at: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// A lone `;`, or text that is no declaration.
    Empty,
    Enable(Vec<Name>),
    Requires(Vec<Name>),
    Diagnostic(Attribute),
    Variable(Variable),
    Alias(Name, ExprId),
    Struct(Name, Vec<Field>),
    Function(Function),
    Assert(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Var,
    Let,
    Const,
    Override,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    pub binder: Binder,
    /// The address space and the access mode.
    pub template: Vec<ExprId>,
    pub name: Name,
    pub ty: Option<ExprId>,
    pub value: Option<ExprId>,
}

/// A struct's member or a function's parameter.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub ty: ExprId,
    pub at: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Field>,
    pub result_attributes: Vec<Attribute>,
    pub result: Option<ExprId>,
    pub body_attributes: Vec<Attribute>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    pub attributes: Vec<Attribute>,
    pub statements: Vec<Statement>,
    pub at: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Statement {
    pub attributes: Vec<Attribute>,
    pub kind: StatementKind,
    pub at: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StatementKind {
    Empty,
    Block(Block),
    Variable(Variable),
    /// The operator is that of `+=` and the like.
    Assign(ExprId, Option<BinaryOp>, ExprId),
    /// `_ = value`.
    Ignore(ExprId),
    /// `++` or `--`.
    Step(ExprId),
    /// A call, unless the statement is broken.
    Expression(ExprId),
    /// The `if` with each `else if`, and then the `else`.
    If(Vec<(ExprId, Block)>, Option<Block>),
    Switch(Switch),
    Loop(Box<Loop>),
    Break,
    BreakIf(ExprId),
    Continue,
    Return(Option<ExprId>),
    Discard,
    Assert(ExprId),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Switch {
    pub selector: ExprId,
    pub body_attributes: Vec<Attribute>,
    pub cases: Vec<Case>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Case {
    pub values: Vec<ExprId>,
    /// The token of each `default`.
    pub defaults: Vec<u32>,
    pub body: Block,
}

/// `loop`, `for` or `while`.
#[derive(Debug, PartialEq, Eq)]
pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<ExprId>,
    /// It sees what `start` declares, and nothing of the body.
    pub update: Option<Statement>,
    pub body: Block,
    /// It sees what the body declares.
    pub continuing: Option<Block>,
}
