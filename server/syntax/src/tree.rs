//! The syntax tree of one item. Its ranges count the item's tokens.
//!
//! A type's name is an ordinary name here: `float[2](a, b)` is a call of an index expression, and
//! the checker tells types from values.

use std::ops::Index;
use std::sync::Arc;

use crate::{Problem, Symbol, TokenKind, TokenRange, c};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub(crate) exprs: Vec<Expr>,
    pub problems: Vec<Problem>,
    /// The statements and declarations that had a syntax error. What else is wrong in them is noise.
    pub damaged: Vec<TokenRange>,
    /// Each `>>` that closes two lists of template arguments, which older dialects refuse.
    pub split_shifts: Vec<u32>,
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
    /// GNU's `({ statements })`. What it holds is skipped.
    Statements,
    /// `base::name`, or `::name` for one at file scope.
    Scoped {
        base: Option<ExprId>,
        name: Name,
    },
    /// `base<arguments>`. An argument is a type or a value.
    Instance {
        base: ExprId,
        arguments: Vec<ExprId>,
    },
    /// `base.Type::name`
    ScopedMember {
        base: ExprId,
        path: ExprId,
    },
    /// A type that no expression could be mistaken for, such as `const float`.
    Type(Box<(Vec<Qualifier>, TypeSpec)>),
    Cast {
        ty: ExprId,
        value: ExprId,
    },
    /// Of a type or a value.
    SizeOf(ExprId),
    AddressOf(ExprId),
    Dereference(ExprId),
    /// `base->name`
    Arrow {
        base: ExprId,
        name: Name,
    },
    TypeName(Box<c::Declaration>),
    /// `.member[index] = value`, in a list.
    Designated {
        path: Vec<c::Designator>,
        value: ExprId,
    },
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
    Labelled(Name, Box<Stmt>),
    Goto(Name),
    Break,
    Continue,
    Return(Option<ExprId>),
    /// A statement that is one of the dialect's keywords, such as `discard`.
    Keyword(Name),
}

/// `name` or `name(arguments)`, between brackets. A name such as `vk::location` is one symbol.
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

impl Declaration {
    pub fn has_word(&self, word: &str) -> bool {
        self.qualifiers.iter().any(|qualifier| matches!(qualifier, Qualifier::Word(name) if name.text == word))
    }

    /// Among a class's members, whether it declares what each value of the class holds.
    pub fn is_field(&self) -> bool {
        matches!(&self.kind, DeclarationKind::Variables { declarators, .. } if !declarators.is_empty())
            && !self.has_word("static")
            && !self.has_word("typedef")
    }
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
    /// `namespace name {`. What it holds are items of their own.
    Namespace(Vec<Name>),
    /// `using namespace path;` or `using path;`. An alias is read as a `typedef`.
    Using {
        is_namespace: bool,
        path: ExprId,
    },
    Template(Arc<Template>),
    /// `_Static_assert(condition, message);`
    Assertion(Vec<ExprId>),
    C(Box<c::Declaration>),
    /// Well formed, but of no meaning to a shader, as a `technique` is.
    Ignored,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Template {
    pub parameters: Vec<TemplateParameter>,
    pub declaration: Declaration,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TemplateParameter {
    pub name: Option<Name>,
    /// `None` for a parameter that stands for a type.
    pub ty: Option<TypeSpec>,
    pub default: Option<ExprId>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub result: TypeSpec,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// Those of the result that follow the parameters, as in `float f()[2]`.
    pub dimensions: Vec<Dimension>,
    pub attributes: Vec<Attribute>,
    pub has_body: bool,
    /// The name as written, where that is more than a word: `Owner::name` or `name<int>`.
    pub path: Option<ExprId>,
    /// The statements of a method or a template. Those of any other function are parsed apart.
    pub body: Option<Arc<[Stmt]>>,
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
    Attribute(Attribute),
    /// `: name` or `: name(arguments)`, after what it qualifies. In GLSL, a type in `subroutine(...)`.
    Annotation {
        name: Name,
        arguments: Option<Vec<ExprId>>,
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
    Struct {
        name: Option<Name>,
        members: Vec<Declaration>,
    },
    /// A name with a scope or with template arguments.
    Path(ExprId),
    Class(Arc<Class>),
    Enum(Box<Enum>),
}

/// A struct that may have bases, methods and other declarations.
#[derive(Debug, PartialEq, Eq)]
pub struct Class {
    pub name: Option<Name>,
    /// As in [`Function::path`].
    pub path: Option<ExprId>,
    pub bases: Vec<TypeSpec>,
    /// `None` in `struct Name;`.
    pub members: Option<Vec<Declaration>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Enum {
    pub name: Option<Name>,
    pub is_scoped: bool,
    pub underlying: Option<TypeSpec>,
    pub enumerators: Vec<(Name, Option<ExprId>)>,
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
    /// As in [`Function::path`].
    pub path: Option<ExprId>,
    pub annotations: Vec<Qualifier>,
    /// For a bit-field, which may have an empty name.
    pub width: Option<ExprId>,
}

impl Declarator {
    pub(crate) fn new(name: Name, dimensions: Vec<Dimension>) -> Declarator {
        Declarator { name, dimensions, initialiser: None, path: None, annotations: Vec::new(), width: None }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Parameter {
    pub qualifiers: Vec<Qualifier>,
    pub ty: TypeSpec,
    pub name: Option<Name>,
    pub dimensions: Vec<Dimension>,
    pub default: Option<ExprId>,
}

impl Tree {
    /// The last name of a path such as `a::b<c>`.
    pub fn name_of(&self, path: ExprId) -> Option<Name> {
        match self[path].kind {
            ExprKind::Name(text) => Some(Name { text, token: self[path].range.start }),
            ExprKind::Scoped { name, .. } => Some(name),
            ExprKind::Instance { base, .. } => self.name_of(base),
            _ => None,
        }
    }

    /// A path without its last template arguments, and those arguments.
    pub fn split_arguments(&self, path: ExprId) -> (ExprId, Option<&[ExprId]>) {
        match &self[path].kind {
            ExprKind::Instance { base, arguments } => (*base, Some(arguments)),
            _ => (path, None),
        }
    }
}
