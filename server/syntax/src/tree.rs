//! The syntax tree of one item. Its ranges count the item's tokens.
//!
//! A type's name is an ordinary name here: `float[2](a, b)` is a call of an index expression, and
//! the checker tells types from values.

use std::ops::Index;

use crate::{Problem, Symbol, TokenKind, TokenRange};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub(crate) exprs: Vec<Expr>,
    pub problems: Vec<Problem>,
    /// The statements and declarations that had a syntax error. What else is wrong in them is noise.
    pub damaged: Vec<TokenRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExprId(pub(crate) u32);

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: Symbol,
    pub token: u32,
}

impl Name {
    pub fn range(self) -> TokenRange {
        TokenRange::single(self.token)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: TokenRange,
    pub(crate) height: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ExprKind {
    Error,
    Name(Symbol),
    Number(Symbol),
    String(Symbol),
    Paren(ExprId),
    Unary(UnaryOp, ExprId),
    /// `++` (an addition) or `--` (a subtraction).
    Step {
        op: BinaryOp,
        target: ExprId,
        is_postfix: bool,
    },
    Binary(BinaryOp, ExprId, ExprId),
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Sequence(ExprId, ExprId),
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    /// The index is absent in the type `float[]`.
    Index {
        base: ExprId,
        index: Option<ExprId>,
    },
    Member {
        base: ExprId,
        name: Name,
    },
    /// `{ a, b }`, in an initialiser.
    List(Vec<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            UnaryOp::Plus => "+",
            UnaryOp::Negate => "-",
            UnaryOp::Not => "!",
            UnaryOp::Complement => "~",
        }
    }
}

macro_rules! binary_ops {
    ($($op:ident $token:ident $precedence:literal $($assigning:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $($op),*
        }

        impl BinaryOp {
            pub(crate) fn of(token: TokenKind) -> Option<BinaryOp> {
                match token {
                    $(TokenKind::$token => Some(BinaryOp::$op),)*
                    _ => None,
                }
            }

            pub(crate) fn of_assignment(token: TokenKind) -> Option<BinaryOp> {
                match token {
                    $($(TokenKind::$assigning => Some(BinaryOp::$op),)?)*
                    _ => None,
                }
            }

            /// Higher binds tighter.
            pub(crate) fn precedence(self) -> u8 {
                match self {
                    $(BinaryOp::$op => $precedence),*
                }
            }

            pub fn spelling(self) -> &'static str {
                match self {
                    $(BinaryOp::$op => TokenKind::$token.spelling()),*
                }
            }
        }
    };
}

binary_ops! {
    Or OrOr 1,
    Xor XorXor 2,
    And AndAnd 3,
    BitOr Or 4 OrAssign,
    BitXor Xor 5 XorAssign,
    BitAnd And 6 AndAssign,
    Eq EqEq 7,
    NotEq NotEq 7,
    Less Less 8,
    LessEq LessEq 8,
    Greater Greater 8,
    GreaterEq GreaterEq 8,
    Shl Shl 9 ShlAssign,
    Shr Shr 9 ShrAssign,
    Add Plus 10 PlusAssign,
    Sub Minus 10 MinusAssign,
    Mul Star 11 StarAssign,
    Div Slash 11 SlashAssign,
    Rem Percent 11 PercentAssign,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub range: TokenRange,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StmtKind {
    Empty,
    Expr(ExprId),
    Declaration(Box<Declaration>),
    Block(Vec<Stmt>),
    If {
        condition: ExprId,
        then: Box<Stmt>,
        otherwise: Option<Box<Stmt>>,
    },
    /// `for` and `while`. The condition is an expression, a declaration or empty.
    Loop {
        start: Option<Box<Stmt>>,
        condition: Box<Stmt>,
        step: Option<ExprId>,
        body: Box<Stmt>,
    },
    DoWhile {
        body: Box<Stmt>,
        condition: ExprId,
    },
    Switch {
        selector: ExprId,
        body: Vec<Stmt>,
    },
    /// `case value:` or `default:`.
    Label(Option<ExprId>),
    Break,
    Continue,
    Return(Option<ExprId>),
    /// A statement that is one of the dialect's keywords, such as `discard`.
    Keyword(Name),
}

/// `name` or `name(arguments)`, between `[[` and `]]`.
#[derive(Debug, PartialEq, Eq)]
pub struct Attribute {
    pub name: Name,
    pub arguments: Vec<ExprId>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Declaration {
    pub qualifiers: Vec<Qualifier>,
    pub kind: DeclarationKind,
    pub range: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    /// With no declarators, it declares a struct or nothing.
    Variables {
        ty: TypeSpec,
        declarators: Vec<Declarator>,
    },
    Function(Function),
    Block(Block),
    /// Qualifiers for names that exist (`invariant x;`), or defaults (`layout(std430) buffer;`).
    Qualifiers {
        names: Vec<Name>,
    },
    /// `precision highp float;`
    Precision(TypeSpec),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub result: TypeSpec,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub attributes: Vec<Attribute>,
    pub has_body: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    pub name: Name,
    pub members: Vec<Declaration>,
    pub instance: Option<Declarator>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Qualifier {
    Word(Name),
    /// One entry of a `layout(...)`.
    Layout {
        name: Name,
        value: Option<ExprId>,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct TypeSpec {
    pub base: BaseType,
    pub dimensions: Vec<Dimension>,
    pub range: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub enum BaseType {
    Error,
    Named(Name),
    Struct { name: Option<Name>, members: Vec<Declaration> },
}

/// `[length]` or `[]`.
#[derive(Debug, PartialEq, Eq)]
pub struct Dimension {
    pub length: Option<ExprId>,
    pub range: TokenRange,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub initialiser: Option<ExprId>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub qualifiers: Vec<Qualifier>,
    pub ty: TypeSpec,
    pub name: Option<Name>,
    pub dimensions: Vec<Dimension>,
}
