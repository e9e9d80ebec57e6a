//! Writes a module as a binary.

use std::fmt;

use spirv::Op;

use crate::layout::{DebugInfo, Layout};
use crate::{Id, Module, NO_ID, Position};

/// An instruction needs more words than its 16-bit count can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionTooLong {
    pub op: Op,
    pub position: Position,
}

impl fmt::Display for InstructionTooLong {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an Op{:?} needs more than the 65,535 words that SPIR-V allows an instruction", self.op)
    }
}

impl std::error::Error for InstructionTooLong {}

const BOUND_WORD: usize = 3;

/// The words of `module`. Ids are numbered in order of first appearance, as an assembler would.
pub fn write(module: &Module, debug: DebugInfo) -> Result<Vec<u32>, InstructionTooLong> {
    let layout = Layout::new(module, debug);
    let version = u32::from(module.version.major) << 16 | u32::from(module.version.minor) << 8;
    let mut words = vec![spirv::MAGIC_NUMBER, version, 0, 0, 0];
    let mut numbers = vec![NO_ID; layout.bound as usize];
    let mut count = 0;
    let mut number = |id: Id| match numbers.get_mut(id as usize) {
        Some(slot @ &mut NO_ID) => {
            count += 1;
            *slot = count;
            count
        }
        Some(slot) => *slot,
        None => NO_ID,
    };
    let mut too_long = None;
    layout.for_each(&mut |inst| {
        let Ok(length) = u16::try_from(inst.word_count()) else {
            too_long.get_or_insert(InstructionTooLong { op: inst.op, position: inst.position });
            return;
        };
        words.push(u32::from(length) << 16 | inst.op as u32);
        words.extend([inst.ty, inst.id].into_iter().filter(|&id| id != NO_ID).map(&mut number));
        let mut copy = inst.clone();
        copy.for_each_id_mut(|id| *id = number(*id));
        words.extend_from_slice(&copy.args);
    });
    words[BOUND_WORD] = count + 1;
    too_long.map_or(Ok(words), Err)
}

/// The bytes of a `.spv` file.
pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
