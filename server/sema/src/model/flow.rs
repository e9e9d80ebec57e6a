//! What a function does to its variables and in what order: all that the lints need of it.
//!
//! A front end outlines each function that has no errors, and gives the outline to
//! [`crate::lints::in_function`] inside a query of its own, so that the findings are cached.

/// A place in the front end's own terms, such as an item's tokens or bytes from the item's start.
/// The lints only hand it back, or join the start of one to the end of a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Default)]
pub struct Flow {
    /// Parameters and locals. An [`Effect`] names one by its index here.
    pub variables: Vec<Variable>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// Its name in its declaration.
    pub at: Span,
    pub kind: VariableKind,
    /// Something names it that has no [`Effect`], such as an array's size or a folded constant.
    pub is_named_elsewhere: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// It has a value on entry.
    Parameter,
    /// An entry point's parameter, whose value differs between invocations.
    Input,
    /// A parameter that the function must give a value.
    Output,
    /// It has no value until it is written. Where variables start at zero, declaring one is a write.
    Local,
}

#[derive(Debug)]
pub struct Statement {
    pub at: Span,
    pub kind: StatementKind,
}

/// The statements of a nested block are listed in its place.
#[derive(Debug)]
pub enum StatementKind {
    /// An expression, an assignment or a declaration.
    Evaluate(Vec<Effect>),
    If {
        condition: Vec<Effect>,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// A test is an `If` around a `Break`, whose spans are empty. `step` runs after the body and
    /// after `Continue`, and may break too.
    Loop {
        body: Vec<Statement>,
        step: Vec<Statement>,
    },
    /// Control falls from the end of a case into the next, unless it ends with a `Break`. A statement
    /// that the source does not spell, such as that one, has an empty span.
    Switch {
        selector: Vec<Effect>,
        cases: Vec<Vec<Statement>>,
        has_default: bool,
    },
    Break,
    Continue,
    Return(Vec<Effect>),
    /// The invocation ends here. One that goes on as a helper, as after WGSL's `discard`, does not.
    Exit,
}

/// A step of an expression, in order. What is written depends on all the steps before it in its list.
#[derive(Debug)]
pub enum Effect {
    Read {
        variable: usize,
        at: Span,
    },
    /// To all of it or to a part. Taking its address is a write and then a read.
    Write {
        variable: usize,
    },
    /// It reads what differs between invocations, such as an input. A language that checks
    /// uniformity itself leaves out this and the two that follow.
    Varying,
    /// A call that all invocations of a group must reach together.
    Collective {
        name: &'static str,
        kind: Collective,
        at: Span,
    },
    /// A call of the program's own function, by a name that tells overloads apart.
    Call {
        callee: &'static str,
        at: Span,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Derivative,
    Barrier,
}
