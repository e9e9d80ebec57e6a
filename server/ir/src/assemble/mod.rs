//! Assembles the text form of SPIR-V, and says what each word of it is.

mod encode;
mod lex;

use std::ops::Range;

use spirv::Op;

use crate::grammar::OperandKind;
use crate::verify::verify_with_names;
use crate::{Finding, Id, Module, Position, Version};

const VERSION_PREFIX: &str = "; Version: 1.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Opcode(Op),
    /// The `%name` before an `=`.
    Definition(Id),
    Use(Id),
    /// One enumerant, or a mask of several, with its value.
    Enumerant(OperandKind, u32),
    /// The name or number of an instruction of the extended set with this id.
    Extended {
        set: Id,
        number: u32,
    },
    Number,
    String,
    Equals,
    Comment,
    /// A word that has an error, or follows one in its instruction.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub range: Range<usize>,
    pub kind: TokenKind,
    /// What the grammar wants here, if this is an operand: the source of completions.
    pub expected: Option<OperandKind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssemblyError {
    pub range: Range<usize>,
    pub message: String,
}

/// The text of one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub range: Range<usize>,
    /// What the grammar would take as one more operand.
    pub next_operand: Option<OperandKind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembly {
    /// Without the instructions that have errors. A position is the byte offset of a statement.
    pub module: Module,
    /// Every mistake in the text. Verify the module only if there are none.
    pub errors: Vec<AssemblyError>,
    /// In the order of the text, as are `statements`.
    pub tokens: Vec<Token>,
    pub statements: Vec<Statement>,
    /// The spelling of each id, with its `%`. Index 0 is empty.
    pub id_names: Vec<String>,
}

/// Assembles `text`, going on after errors. Without a `version`, it is that of a
/// `; Version: 1.x` comment at the top, or else 1.6.
pub fn assemble(text: &str, version: Option<Version>) -> Assembly {
    encode::assemble(text, version.or_else(|| stated_version(text)).unwrap_or(Version::V1_6))
}

/// The comment by which a listing states its version, if it has one above its first instruction.
pub fn version_comment(text: &str) -> Option<Range<usize>> {
    let mut start = 0;
    for line in text.split(['\r', '\n']) {
        let comment = line.trim_start();
        if comment.starts_with(VERSION_PREFIX) {
            return Some(start + line.len() - comment.len()..start + line.trim_end().len());
        }
        if !comment.is_empty() && !comment.starts_with(';') {
            break;
        }
        start += line.len() + 1;
    }
    None
}

fn stated_version(text: &str) -> Option<Version> {
    let minor = text[version_comment(text)?].strip_prefix(VERSION_PREFIX)?.parse().ok()?;
    Some(Version::new(1, minor)).filter(|&version| version <= Version::V1_6)
}

impl Assembly {
    /// The verifier's findings, with ids spelled as in the text; none while the text has errors.
    /// [`Assembly::range_of`] places each.
    pub fn verify(&self) -> Vec<Finding> {
        if self.errors.is_empty() { verify_with_names(&self.module, &self.id_names) } else { Vec::new() }
    }

    /// The token that contains or ends at a byte offset.
    pub fn token_at(&self, offset: usize) -> Option<&Token> {
        let after = self.tokens.partition_point(|token| token.range.start <= offset);
        self.tokens[..after].last().filter(|token| offset <= token.range.end)
    }

    /// The last statement that starts at or before a byte offset.
    pub fn statement_at(&self, offset: usize) -> Option<&Statement> {
        self.statements[..self.statements.partition_point(|statement| statement.range.start <= offset)].last()
    }

    pub fn definition(&self, id: Id) -> Option<&Token> {
        self.tokens.iter().find(|token| token.kind == TokenKind::Definition(id))
    }

    /// The definition and every use of `id`.
    pub fn occurrences(&self, id: Id) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(move |token| token.mentions(id))
    }

    /// The text of the instruction at `position`, narrowed to its mention of `id` if it has one.
    /// Without a position, the start of the text.
    pub fn range_of(&self, position: Position, id: Option<Id>) -> Range<usize> {
        let statement = self.statement_at(position as usize).filter(|_| position != crate::NO_POSITION);
        let Some(Statement { range, .. }) = statement else {
            return self.statements.first().map_or(0..0, |first| first.range.clone());
        };
        let first = self.tokens.partition_point(|token| token.range.start < range.start);
        let mut tokens = self.tokens[first..].iter().take_while(|token| token.range.end <= range.end);
        tokens.find(|token| id.is_some_and(|id| token.mentions(id))).map_or(range, |token| &token.range).clone()
    }
}

impl Token {
    fn mentions(&self, id: Id) -> bool {
        self.kind == TokenKind::Definition(id) || self.kind == TokenKind::Use(id)
    }
}
