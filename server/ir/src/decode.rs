//! Turns the words of one instruction into an [`Inst`], for the reader and the assembler.

use rustc_hash::FxHashMap;
use spirv::Op;

use crate::grammar::{self, Expected, ExtendedSet};
use crate::{Id, Inst, NO_ID, NumberType};

/// The universal limit on a module's id bound.
pub(crate) const MAX_BOUND: Id = 0x3F_FFFF;

/// What earlier instructions say about how later ones are encoded.
#[derive(Default)]
pub(crate) struct Decoder {
    /// For numeric types, and for values of those types.
    numbers: FxHashMap<Id, NumberType>,
    sets: FxHashMap<Id, ExtendedSet>,
    pub highest_id: Id,
}

impl Decoder {
    pub fn number_type(&self, id: Id) -> Option<NumberType> {
        self.numbers.get(&id).copied()
    }

    pub fn set(&self, id: Id) -> Option<ExtendedSet> {
        self.sets.get(&id).copied()
    }

    /// `words` are those after the first. Ids must be below `bound`.
    pub fn decode(&mut self, opcode: u32, mut words: &[u32], bound: Id) -> Result<Inst, String> {
        let op = Op::from_u32(opcode).ok_or_else(|| format!("unknown opcode {opcode}"))?;
        let grammar = grammar::describe(op);
        let mut ids = Vec::new();
        let mut take = |present: bool| match words.split_first() {
            _ if !present => Ok(NO_ID),
            Some((&id, rest)) => {
                words = rest;
                ids.push(id);
                Ok(id)
            }
            None => Err(format!("Op{} lacks its result", grammar.name)),
        };
        let (ty, id) = (take(grammar.has_type)?, take(grammar.has_result)?);
        let mut inst = Inst::new(op, ty, id, words);
        inst.literals = self.literals(&inst);
        grammar::for_each_operand(&inst, |operand| ids.extend(grammar::is_id(operand.kind).then(|| operand.words[0])))
            .map_err(|malformed| format!("Op{} {malformed}", grammar.name))?;
        if let Some(id) = ids.iter().find(|&&id| id == NO_ID || id >= bound) {
            return Err(format!("Op{} has the id {id}, but ids run from 1 to {}", grammar.name, bound.max(1) - 1));
        }
        self.highest_id = ids.into_iter().fold(self.highest_id, Id::max);
        self.remember(&inst);
        Ok(inst)
    }

    fn literals(&self, inst: &Inst) -> u32 {
        if inst.op == Op::Switch {
            return u32::from(self.number_type(inst.arg(0)).is_some_and(|number| number.width > 32));
        }
        let set = if inst.is_extended() { self.set(inst.arg(0)) } else { None };
        let Some(extended) = set.and_then(|set| set.by_number(inst.arg(1))) else { return 0 };
        let mut expected = Expected::new(extended.operands);
        let mut literals = 0;
        let mut is_literal = false;
        for at in 2..inst.args.len().min(32) {
            // Words beyond the grammar are parameters of the last operand, and of its sort.
            is_literal = expected.next().map_or(is_literal, |kind| !grammar::is_id(kind));
            literals |= u32::from(is_literal) << at;
        }
        literals
    }

    fn remember(&mut self, inst: &Inst) {
        if inst.op == Op::ExtInstImport {
            self.sets.extend(ExtendedSet::named(&inst.string(0)).map(|set| (inst.id, set)));
        } else if let Some(number) = NumberType::of(inst).or_else(|| self.number_type(inst.ty)) {
            self.numbers.insert(inst.id, number);
        }
    }
}
