//! An instruction as it is written, whether or not it assembles.

use codegen::spirv_source::AssembledText;
use ir::assemble::{Statement, Token, TokenKind};
use ir::grammar::ExtendedSet;
use ir::{Id, Op};

/// An `OpSource` may hold a whole shader, and a constant array thousands of ids.
const MAX_SHOWN_BYTES: usize = 240;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    text: &'a AssembledText,
    pub statement: &'a Statement,
    /// Comments included.
    tokens: &'a [Token],
}

pub(super) fn instructions(text: &AssembledText) -> impl Iterator<Item = Instruction<'_>> {
    text.assembly.statements.iter().map(|statement| Instruction::new(text, statement))
}

/// The id that a token defines or uses.
pub(super) fn id_of(token: &Token) -> Option<Id> {
    match token.kind {
        TokenKind::Definition(id) | TokenKind::Use(id) => Some(id),
        _ => None,
    }
}

/// The name and the grammar of the extended set that is imported as `id`.
pub(super) fn extended_set(text: &AssembledText, id: Id) -> Option<(String, ExtendedSet)> {
    let name = text.assembly.module.imports.iter().find(|import| import.id == id)?.string(0);
    ExtendedSet::named(&name).map(|set| (name, set))
}

impl<'a> Instruction<'a> {
    pub fn new(text: &'a AssembledText, statement: &'a Statement) -> Instruction<'a> {
        let all = &text.assembly.tokens;
        let [start, end] = [statement.range.start, statement.range.end]
            .map(|offset| all.partition_point(|token| token.range.start < offset));
        Instruction { text, statement, tokens: &all[start..end] }
    }

    pub fn words(self) -> impl Iterator<Item = &'a Token> {
        self.tokens.iter().filter(|token| token.kind != TokenKind::Comment)
    }

    pub fn result(self) -> Option<Id> {
        self.tokens.first().filter(|token| matches!(token.kind, TokenKind::Definition(_))).and_then(id_of)
    }

    pub fn op(self) -> Option<Op> {
        self.tokens.iter().find_map(|token| if let TokenKind::Opcode(op) = token.kind { Some(op) } else { None })
    }

    /// The words after the opcode. The result type is the first, if there is one.
    pub fn operands(self) -> impl Iterator<Item = &'a Token> {
        self.words().skip(if self.result().is_some() { 3 } else { 1 })
    }

    pub fn id_operand(self, index: usize) -> Option<Id> {
        self.operands().nth(index).and_then(id_of)
    }

    pub fn result_type(self) -> Option<Id> {
        self.id_operand(0).filter(|_| self.op().is_some_and(|op| ir::grammar::describe(op).has_type))
    }

    /// Some of its words on one line, cut short if they are very long.
    pub fn spell(self, words: impl Iterator<Item = &'a Token>) -> String {
        let mut line = String::new();
        for word in words.flat_map(|word| syntax::lines::lines(self.text.spelling(&word.range))) {
            line.extend([if line.is_empty() { "" } else { " " }, word]);
            if line.len() > MAX_SHOWN_BYTES {
                line.truncate(line.floor_char_boundary(MAX_SHOWN_BYTES));
                return line + "…";
            }
        }
        line
    }
}
