//! What the SPIR-V grammar says about opcodes, operands and enumerants, indexed for fast look-up.

mod enumerants;
mod operands;
mod requirements;

use std::sync::LazyLock;

use rspirv::grammar::{self as tables, ExtendedInstruction, Instruction};
pub use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use rustc_hash::FxHashMap;
use spirv::Op;

use crate::Inst;

pub(crate) use enumerants::is_debug_operation;
pub use enumerants::{Enumerant, Enumeration, enumerant, enumeration};
pub(crate) use operands::{Expected, IdLayout, id_indices, id_layout};
pub use operands::{Malformed, Operand, for_each_operand, is_id};
pub use requirements::{Requirement, enumerant_requirement, implied_capabilities, opcode_requirement};

pub const GLSL_STD_450: &str = "GLSL.std.450";

/// The grammar of one opcode.
#[derive(Debug)]
pub struct Opcode {
    pub op: Op,
    /// Without the `Op` prefix.
    pub name: &'static str,
    pub has_type: bool,
    pub has_result: bool,
    /// The operands after the result id.
    pub operands: &'static [LogicalOperand],
    entry: &'static Instruction<'static>,
    /// How many operand words, from the first, are certainly ids.
    leading_ids: usize,
    /// Whether an id can follow those.
    later_ids: bool,
    /// Whether an operand can be something other than an id or a plain literal.
    pub has_enumerants: bool,
}

impl Opcode {
    fn new(entry: &'static Instruction<'static>) -> Self {
        let has = |kind| entry.operands.iter().any(|operand| operand.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        let operands = &entry.operands[usize::from(has_type) + usize::from(has_result)..];
        let (leading_ids, later_ids) = operands::locate_ids(operands);
        let has_enumerants = !operands.iter().all(|operand| operands::is_plain(operand.kind));
        Opcode {
            op: entry.opcode,
            name: entry.opname,
            has_type,
            has_result,
            operands,
            entry,
            leading_ids,
            later_ids,
            has_enumerants,
        }
    }

    #[inline]
    pub fn has_only_ids(&self, inst: &Inst) -> bool {
        inst.args.len() <= self.leading_ids
    }
}

struct Opcodes {
    all: Vec<Opcode>,
    index_by_number: Vec<u16>,
}

static OPCODES: LazyLock<Opcodes> = LazyLock::new(|| {
    let all: Vec<_> = tables::INSTRUCTION_TABLE.iter().map(Opcode::new).collect();
    let mut index_by_number = vec![0; all.iter().map(|opcode| opcode.op as usize + 1).max().unwrap_or(0)];
    for (index, opcode) in all.iter().enumerate().rev() {
        index_by_number[opcode.op as usize] = index as u16;
    }
    Opcodes { all, index_by_number }
});

#[inline]
pub fn describe(op: Op) -> &'static Opcode {
    let opcodes = &*OPCODES;
    &opcodes.all[usize::from(opcodes.index_by_number[op as usize])]
}

pub fn opcodes() -> &'static [Opcode] {
    &OPCODES.all
}

/// Finds an opcode by its name, with or without `Op`. Names from before a promotion work too.
pub fn opcode(name: &str) -> Option<Op> {
    static BY_NAME: LazyLock<FxHashMap<&str, Op>> =
        LazyLock::new(|| opcodes().iter().map(|opcode| (opcode.name, opcode.op)).collect());
    let name = name.strip_prefix("Op").unwrap_or(name);
    BY_NAME.get(name).copied().or_else(|| {
        let stem = without_vendor(name)?;
        std::iter::once("").chain(VENDORS).find_map(|vendor| {
            // The oldest core opcodes never had a vendor's name.
            BY_NAME.get(format!("{stem}{vendor}").as_str()).copied().filter(|&op| op as u32 >= FIRST_VENDOR_OPCODE)
        })
    })
}

pub(crate) const FIRST_VENDOR_OPCODE: u32 = 4096;
const VENDORS: [&str; 9] = ["KHR", "EXT", "NV", "GOOGLE", "ALTERA", "INTEL", "AMD", "ARM", "QCOM"];

fn without_vendor(name: &str) -> Option<&str> {
    VENDORS.iter().find_map(|vendor| name.strip_suffix(vendor))
}

pub fn is_terminator(op: Op) -> bool {
    matches!(op, Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable)
        || ends_invocation(op)
}

/// Whether `op` is a terminator that ends the whole invocation.
pub fn ends_invocation(op: Op) -> bool {
    matches!(
        op,
        Op::Kill | Op::TerminateInvocation | Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT
    )
}

/// An extended instruction set that the grammar knows.
#[derive(Clone, Copy)]
pub struct ExtendedSet(&'static tables::InstructionTable<tables::ExtInstOp>);

/// The grammar of one extended instruction.
#[derive(Clone, Copy, Debug)]
pub struct Extended {
    pub name: &'static str,
    pub number: u32,
    pub operands: &'static [LogicalOperand],
    pub capabilities: &'static [spirv::Capability],
}

impl From<&'static ExtendedInstruction<'static>> for Extended {
    fn from(entry: &'static ExtendedInstruction<'static>) -> Self {
        let ExtendedInstruction { opname, opcode, operands, capabilities, .. } = *entry;
        Extended { name: opname, number: opcode.into(), operands, capabilities }
    }
}

impl ExtendedSet {
    pub fn named(name: &str) -> Option<Self> {
        // Later revisions of these sets only add to the first.
        let name = match name.rsplit_once('.') {
            Some(("NonSemantic.ClspvReflection", _)) => "NonSemantic.ClspvReflection",
            Some(("NonSemantic.Shader.DebugInfo", _)) => "NonSemantic.Shader.DebugInfo.100",
            _ => name,
        };
        tables::ext_inst_table(name).map(ExtendedSet)
    }

    pub fn instructions(self) -> impl Iterator<Item = Extended> {
        self.0.iter().map(Extended::from)
    }

    pub fn by_name(self, name: &str) -> Option<Extended> {
        self.0.iter().find(|entry| entry.opname == name).map(Extended::from)
    }

    pub fn by_number(self, number: u32) -> Option<Extended> {
        // Most sets are numbered from 1 with no gaps.
        let guess = self.0.iter().nth((number as usize).saturating_sub(1));
        guess.filter(|entry| u32::from(entry.opcode) == number).or_else(|| self.0.lookup_opcode(number)).map(Into::into)
    }
}

/// Finds an instruction of GLSL.std.450 by its name, such as `FMix`.
pub fn glsl_instruction(name: &str) -> Option<Extended> {
    ExtendedSet(&tables::GLSL_STD_450_INSTRUCTION_TABLE).by_name(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_opcodes_by_present_and_former_names() {
        assert_eq!(opcode("OpFAdd"), Some(Op::FAdd));
        assert_eq!(opcode("FAdd"), Some(Op::FAdd));
        assert_eq!(opcode("OpDecorateStringGOOGLE"), Some(Op::DecorateString));
        assert_eq!(opcode("OpReportIntersectionNV"), Some(Op::ReportIntersectionKHR));
        assert_eq!(opcode("OpFAddKHR"), None);
        assert_eq!(glsl_instruction("FMix").map(|found| found.number), Some(46));
    }

    #[test]
    fn describes_every_opcode() {
        for op in (0..u32::from(u16::MAX)).filter_map(Op::from_u32) {
            assert_eq!(describe(op).op, op);
        }
    }
}
