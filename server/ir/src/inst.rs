//! One instruction.

use smallvec::SmallVec;
use spirv::Op;

use crate::grammar::{self, IdLayout};

/// A result id. Ids are dense enough to index a vector of [`crate::Module::bound`] entries.
pub type Id = u32;
/// Stands for an absent result or result type.
pub const NO_ID: Id = 0;

/// Where an instruction came from. Passes copy it and never interpret it.
pub type Position = u32;
pub const NO_POSITION: Position = u32::MAX;

/// One more than an index into [`crate::Module::origins`]; 0 is the enclosing function.
pub type Origin = u32;

pub type Words = SmallVec<[u32; 6]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub ty: Id,
    pub id: Id,
    pub position: Position,
    /// What the listing names the result after.
    pub origin: Origin,
    /// Makes the operands readable without the rest of the module. For an extended instruction, bit
    /// `n` says that `args[n]` is a literal, and the top bit covers all later ones. For `OpSwitch`,
    /// non-zero says that each case value takes two words.
    pub literals: u32,
    /// The words after the result id.
    pub args: Words,
}

impl Inst {
    pub fn new(op: Op, ty: Id, id: Id, args: &[u32]) -> Self {
        Inst { op, ty, id, position: NO_POSITION, origin: 0, literals: 0, args: Words::from_slice(args) }
    }

    /// An instruction with no result.
    pub fn void(op: Op, args: &[u32]) -> Self {
        Inst::new(op, NO_ID, NO_ID, args)
    }

    /// Appends a string operand.
    pub fn with_string(mut self, text: &str) -> Self {
        self.args.extend(encode_string(text));
        self
    }

    pub fn at(mut self, position: Position) -> Self {
        self.position = position;
        self
    }

    /// The operand word at `index`, or 0 (which is no id) past the end.
    #[inline]
    pub fn arg(&self, index: usize) -> u32 {
        self.args.get(index).copied().unwrap_or(0)
    }

    /// The operand words from `index` on.
    #[inline]
    pub fn args_from(&self, index: usize) -> &[u32] {
        self.args.get(index..).unwrap_or_default()
    }

    /// The string operand that starts at word `index`.
    pub fn string(&self, index: usize) -> String {
        decode_string(self.args_from(index))
    }

    pub fn word_count(&self) -> usize {
        1 + usize::from(self.ty != NO_ID) + usize::from(self.id != NO_ID) + self.args.len()
    }

    /// How many ordinary instructions its operands weigh as much as. That is none, unless they are many.
    pub fn bulk(&self) -> usize {
        self.args.len() / 8
    }

    pub fn is_extended(&self) -> bool {
        matches!(self.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.op, Op::Variable | Op::UntypedVariableKHR)
    }

    pub fn is_terminator(&self) -> bool {
        grammar::is_terminator(self.op)
    }

    /// Whether `args[index]` of an extended instruction is a literal.
    pub(crate) fn is_literal(&self, index: usize) -> bool {
        self.literals >> index.min(31) & 1 != 0
    }

    /// Calls `visit` with each id operand. The result and its type are not operands.
    #[inline]
    pub fn for_each_id(&self, mut visit: impl FnMut(Id)) {
        match grammar::id_layout(self) {
            IdLayout::Leading(count) => self.args[..count].iter().for_each(|&id| visit(id)),
            IdLayout::AllButSecond => {
                visit(self.args[0]);
                self.args[2..].iter().for_each(|&id| visit(id));
            }
            IdLayout::Irregular => grammar::id_indices(self).iter().for_each(|&at| visit(self.args[at as usize])),
        }
    }

    #[inline]
    pub fn for_each_id_mut(&mut self, mut visit: impl FnMut(&mut Id)) {
        match grammar::id_layout(self) {
            IdLayout::Leading(count) => self.args[..count].iter_mut().for_each(visit),
            IdLayout::AllButSecond => {
                visit(&mut self.args[0]);
                self.args[2..].iter_mut().for_each(visit);
            }
            IdLayout::Irregular => grammar::id_indices(self).iter().for_each(|&at| visit(&mut self.args[at as usize])),
        }
    }

    /// The words that one case value of an `OpSwitch` takes.
    pub fn case_width(&self) -> usize {
        1 + usize::from(self.literals != 0)
    }

    /// The indices in `args` of the labels that this instruction branches to.
    pub fn target_indices(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        let count = self.args.len();
        match self.op {
            Op::Branch => (0..count.min(1)).step_by(1),
            Op::BranchConditional => (1..count.min(3)).step_by(1),
            Op::Switch => (1..count).step_by(1 + self.case_width()),
            _ => (0..0).step_by(1),
        }
    }

    /// The labels that this instruction branches to, with repeats.
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = Id> {
        self.target_indices().map(|at| self.args[at])
    }
}

/// Packs a literal string. SPIR-V cannot hold a NUL, so each becomes a space.
pub fn encode_string(text: &str) -> Words {
    let mut words = Words::from_elem(0, text.len() / 4 + 1);
    for (at, byte) in text.bytes().enumerate() {
        words[at / 4] |= u32::from(if byte == 0 { b' ' } else { byte }) << (at % 4 * 8);
    }
    words
}

/// Unpacks the literal string at the start of `words`.
pub fn decode_string(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
