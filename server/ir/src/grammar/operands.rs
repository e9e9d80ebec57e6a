//! Splits an instruction's words into operands.

use std::fmt;

use smallvec::SmallVec;
use spirv::{Decoration, Op};

use super::{LogicalOperand, OperandKind as Kind, OperandQuantifier, describe, enumeration};
use crate::Inst;

#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// Never one of the `Pair` kinds: a pair is visited as its halves.
    pub kind: Kind,
    /// The index of its first word in [`Inst::args`].
    pub at: usize,
    /// At least one word.
    pub words: &'a [u32],
}

/// How an instruction's words disagree with the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    Missing(Kind),
    Surplus,
    Unknown(Kind, u32),
    UnterminatedString,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Malformed::Missing(kind) if is_id(*kind) => write!(f, "lacks an id operand"),
            Malformed::Missing(kind) => write!(f, "lacks its {kind:?} operand"),
            Malformed::Surplus => write!(f, "has too many operands"),
            Malformed::Unknown(kind, value) => write!(f, "has the unknown {kind:?} {value}"),
            Malformed::UnterminatedString => write!(f, "has a string with no end"),
        }
    }
}

pub fn is_id(kind: Kind) -> bool {
    matches!(kind, Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics)
}

pub(super) fn is_plain(kind: Kind) -> bool {
    is_id(kind)
        || matches!(kind, Kind::LiteralInteger | Kind::LiteralExtInstInteger | Kind::LiteralContextDependentNumber)
        || matches!(kind, Kind::LiteralString | Kind::PairIdRefIdRef | Kind::PairLiteralIntegerIdRef)
}

/// The operands that an instruction still takes, for those who decode it and those who assemble it.
pub(crate) struct Expected {
    rest: &'static [LogicalOperand],
    /// Parameters of an enumerant or the second half of a pair, last first.
    pending: SmallVec<[(Kind, OperandQuantifier); 8]>,
}

impl Expected {
    pub fn new(operands: &'static [LogicalOperand]) -> Self {
        Expected { rest: operands, pending: SmallVec::new() }
    }

    /// The kind of the next operand, given that there is one.
    #[inline]
    pub fn next(&mut self) -> Option<Kind> {
        if let Some(&(kind, quantifier)) = self.pending.last() {
            if quantifier != OperandQuantifier::ZeroOrMore {
                self.pending.pop();
            }
            return Some(kind);
        }
        let (operand, rest) = self.rest.split_first()?;
        if operand.quantifier != OperandQuantifier::ZeroOrMore {
            self.rest = rest;
        }
        let (first, second) = match operand.kind {
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralContextDependentNumber, Kind::IdRef),
            kind => return Some(kind),
        };
        self.pending.push((second, OperandQuantifier::One));
        Some(first)
    }

    /// The first operand that must still be given.
    pub fn missing(&self) -> Option<Kind> {
        let rest = self.rest.iter().map(|operand| (operand.kind, operand.quantifier));
        let mut remaining = self.pending.iter().rev().copied().chain(rest);
        remaining.find(|&(_, quantifier)| quantifier == OperandQuantifier::One).map(|(kind, _)| kind)
    }

    /// Takes note of an operand's value, which may call for more operands.
    pub fn given(&mut self, kind: Kind, word: u32) -> Result<(), Malformed> {
        if kind == Kind::LiteralSpecConstantOpInteger {
            let op = Op::from_u32(word).filter(|&op| op != Op::SpecConstantOp);
            self.rest = describe(op.ok_or(Malformed::Unknown(kind, word))?).operands;
        } else if let Some(enumeration) = enumeration(kind) {
            let start = self.pending.len();
            for part in enumeration.parts(word) {
                let parameters = &part.ok_or(Malformed::Unknown(kind, word))?.parameters;
                self.pending.extend(parameters.iter().map(|parameter| (parameter.kind, parameter.quantifier)));
            }
            self.pending[start..].reverse();
        }
        Ok(())
    }

    pub fn continue_with(&mut self, operands: &'static [LogicalOperand]) {
        self.rest = operands;
    }
}

/// Visits the operands of `inst` in order, up to the first that is malformed. The operands of an
/// extended instruction come as ids and plain integers.
pub fn for_each_operand<'a>(inst: &'a Inst, mut visit: impl FnMut(Operand<'a>)) -> Result<(), Malformed> {
    let mut expected = Expected::new(describe(inst.op).operands);
    let mut at = 0;
    while let Some(&word) = inst.args.get(at) {
        let mut kind = expected.next().ok_or(Malformed::Surplus)?;
        let rest = &inst.args[at..];
        let length = match kind {
            Kind::IdRef => {
                if inst.literals != 0 && inst.is_extended() && inst.is_literal(at) {
                    kind = Kind::LiteralInteger;
                }
                1
            }
            Kind::LiteralInteger | Kind::LiteralExtInstInteger => 1,
            Kind::LiteralString => {
                let last = rest.iter().position(|word| word.to_le_bytes().contains(&0));
                1 + last.ok_or(Malformed::UnterminatedString)?
            }
            Kind::LiteralContextDependentNumber if inst.op == Op::Switch => inst.case_width(),
            Kind::LiteralContextDependentNumber => rest.len(),
            _ => expected.given(kind, word).map(|()| 1)?,
        };
        visit(Operand { kind, at, words: rest.get(..length).ok_or(Malformed::Missing(kind))? });
        at += length;
    }
    expected.missing().map_or(Ok(()), |kind| Err(Malformed::Missing(kind)))
}

/// Where the ids are among an instruction's words. Nearly all instructions need no decoding.
pub(crate) enum IdLayout {
    Leading(usize),
    AllButSecond,
    Irregular,
}

#[inline]
pub(crate) fn id_layout(inst: &Inst) -> IdLayout {
    let opcode = describe(inst.op);
    if opcode.has_only_ids(inst) || !opcode.later_ids {
        IdLayout::Leading(inst.args.len().min(opcode.leading_ids))
    } else if inst.op == Op::ExtInst && inst.literals == 0 {
        IdLayout::AllButSecond
    } else {
        layout_by_operands(inst)
    }
}

#[inline(never)]
fn layout_by_operands(inst: &Inst) -> IdLayout {
    match (inst.op, &inst.args[..]) {
        (Op::Variable, [_]) => IdLayout::Leading(0),
        (Op::Decorate, &[_, decoration, ..]) | (Op::MemberDecorate, &[_, _, decoration, ..])
            if takes_no_id(decoration) =>
        {
            IdLayout::Leading(1)
        }
        _ => IdLayout::Irregular,
    }
}

/// It knows only the decorations of SPIR-V 1.0, which are the common ones.
fn takes_no_id(decoration: u32) -> bool {
    decoration <= Decoration::Alignment as u32 && decoration != Decoration::UniformId as u32
}

pub(crate) fn id_indices(inst: &Inst) -> SmallVec<[u32; 8]> {
    let mut indices = SmallVec::new();
    // Reporting a malformed tail is the verifier's job; the ids before it are still ids.
    let _ = for_each_operand(inst, |operand| indices.extend(is_id(operand.kind).then_some(operand.at as u32)));
    indices
}

/// How many leading words are ids, and whether any later one can be.
pub(super) fn locate_ids(operands: &[LogicalOperand]) -> (usize, bool) {
    let only_ids = |operand: &&LogicalOperand| is_id(operand.kind) || operand.kind == Kind::PairIdRefIdRef;
    let leading = operands.iter().take_while(only_ids).count();
    let has_no_ids = |operand: &LogicalOperand| {
        matches!(
            operand.kind,
            Kind::LiteralInteger
                | Kind::LiteralString
                | Kind::LiteralContextDependentNumber
                | Kind::SelectionControl
                | Kind::LoopControl
        )
    };
    match &operands[leading..] {
        [] => (usize::MAX, false),
        rest => (leading, !rest.iter().all(has_no_ids)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_decorations_that_are_not_decoded_have_no_ids() {
        let known = enumeration(Kind::Decoration).unwrap().enumerants();
        for decoration in known.filter(|it| takes_no_id(it.value)) {
            assert!(!decoration.parameters.iter().any(|it| is_id(it.kind)), "{}", decoration.name);
        }
    }
}
