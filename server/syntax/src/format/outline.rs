//! The shape of unpreprocessed text: its lexemes, how their brackets pair, and what each is for.

use super::{Directive, brackets, roles, scan, templates};
use crate::TextRange;

/// GLSL, HLSL, SkSL and OpenCL C are read alike, so HLSL in a file named `a.frag` comes out right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    C,
    Wgsl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or a character.
    Quoted,
    Punctuation,
    Open,
    Close,
    LineComment,
    BlockComment,
    /// A whole directive, with its continued lines and its comments.
    Directive(Directive),
    /// A character that starts nothing, or a string or comment that never ends.
    Unknown,
}

/// What a pair of brackets holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    /// Statements or declarations.
    Block,
    /// The members of an enum or of a WGSL struct, parted by commas.
    Members,
    /// The values of an initialiser.
    Values,
    /// What follows `if`, `for`, `while` or `switch` in the C family.
    Header,
    Cast,
    /// `(name)`, which is a cast if the name is a type's.
    PossibleCast,
    Attribute,
    /// Arguments, parameters, an index, or a part of an expression.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Operand,
    /// A word such as `return` or `if`, after which an expression or a statement starts.
    Keyword,
    Prefix,
    Postfix,
    Binary,
    Assignment,
    /// `.`, `::`, and the C family's `->`.
    Access,
    /// `,` or `;`.
    Separator,
    /// The colon of a `case` or a label.
    LabelColon,
    /// The colon before a WGSL type.
    TypeColon,
    /// The colon before a semantic, a register, a base or a width in bits.
    SemanticColon,
    TemplateOpen,
    TemplateClose,
    Open(Bracket),
    Close(Bracket),
    /// The `*` or `&` of a declaration.
    Pointer,
    /// Not code, or only knowing the types and macros would tell.
    Unclear,
}

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    pub kind: Kind,
    pub role: Role,
    pub text: &'a str,
    pub range: TextRange,
    /// The white space and line splices before it.
    pub gap: &'a str,
    /// How many lines end in the gap, spliced ones aside.
    pub line_breaks: u32,
    pub starts_line: bool,
    pub starts_statement: bool,
    /// It is under `#if 0`, or in a declaration whose brackets do not balance.
    pub is_opaque: bool,
    /// The bracket that it is inside.
    pub parent: Option<usize>,
    /// A bracket's other half. With `#if`, several can have the same one.
    pub partner: Option<usize>,
}

impl Lexeme<'_> {
    pub fn is_comment(&self) -> bool {
        matches!(self.kind, Kind::LineComment | Kind::BlockComment)
    }

    /// A comment or a directive.
    pub fn is_trivia(&self) -> bool {
        self.is_comment() || matches!(self.kind, Kind::Directive(_))
    }

    pub fn is_code(&self) -> bool {
        !self.is_opaque && !self.is_trivia()
    }

    /// The white space before it on its own line.
    pub(super) fn margin(&self) -> &str {
        self.gap.rsplit(['\n', '\r']).next().unwrap_or_default()
    }
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub family: Family,
    pub lexemes: Vec<Lexeme<'a>>,
    /// The declarations whose brackets do not balance.
    pub unbalanced: Vec<TextRange>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str, family: Family) -> Outline<'a> {
        let mut lexemes = scan::scan(text, family);
        let parts = brackets::pair(&mut lexemes);
        let extent = |part: std::ops::Range<usize>| {
            let code = lexemes[part].iter().filter(|lexeme| !lexeme.is_trivia());
            code.map(|lexeme| lexeme.range).reduce(TextRange::cover)
        };
        let unbalanced = parts.into_iter().filter_map(extent).collect();
        templates::mark(&mut lexemes, family);
        roles::assign(&mut lexemes, family);
        Outline { text, family, lexemes, unbalanced }
    }

    /// Whether the lexemes are the same and on the same lines, apart from the margins inside comments.
    pub(super) fn spells_the_same_as(&self, other: &Outline) -> bool {
        let same_text = |a: &Lexeme, b: &Lexeme| match a.kind {
            Kind::BlockComment => a.text.split_ascii_whitespace().eq(b.text.split_ascii_whitespace()),
            _ => a.text == b.text,
        };
        self.lexemes.len() == other.lexemes.len()
            && self.lexemes.iter().zip(&other.lexemes).all(|(a, b)| a.starts_line == b.starts_line && same_text(a, b))
    }
}

/// The first code after the lexeme at `index`.
pub(super) fn next_code<'l, 'a>(lexemes: &'l [Lexeme<'a>], index: usize) -> Option<&'l Lexeme<'a>> {
    lexemes[index + 1..].iter().find(|lexeme| lexeme.is_code())
}
