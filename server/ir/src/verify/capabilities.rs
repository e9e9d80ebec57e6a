//! The module declares the capabilities and extensions that its instructions need.

use spirv::{BuiltIn, Capability, Op};

use super::{Rule, Verifier};
use crate::grammar::{self, OperandKind as Kind, Requirement};
use crate::{Inst, NO_POSITION, Position};

impl Verifier<'_> {
    pub(super) fn check_capabilities(&mut self) {
        let module = self.module;
        let declared = grammar::implied_capabilities(&module.capabilities);
        for &capability in &module.capabilities {
            self.check_enumerants(Kind::Capability, capability as u32, NO_POSITION, &declared);
        }
        self.check_enumerants(Kind::AddressingModel, module.addressing_model as u32, NO_POSITION, &declared);
        self.check_enumerants(Kind::MemoryModel, module.memory_model as u32, NO_POSITION, &declared);
        for entry in &module.entry_points {
            self.check_enumerants(Kind::ExecutionModel, entry.model as u32, entry.position, &declared);
        }
        for inst in module.insts() {
            if let Some(lack) =
                self.lack(grammar::opcode_requirement(inst.op), &declared).or_else(|| width(inst, &declared))
            {
                self.report_inst(Rule::Capability, inst, &lack);
            }
            _ = grammar::for_each_operand(inst, |operand| {
                self.check_enumerants(operand.kind, operand.words[0], inst.position, &declared);
            });
        }
    }

    fn check_enumerants(&mut self, kind: Kind, word: u32, position: Position, declared: &[Capability]) {
        // Blocks of built-ins declare these whether or not they are used; extensions lend the others.
        let only_mentioned = [BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|b| b as u32);
        if (kind == Kind::BuiltIn && only_mentioned.contains(&word))
            || matches!(kind, Kind::FPRoundingMode | Kind::GroupOperation)
        {
            return;
        }
        for enumerant in grammar::enumeration(kind).into_iter().flat_map(|known| known.parts(word)).flatten() {
            let mut requirement = grammar::enumerant_requirement(kind, enumerant);
            if kind == Kind::Capability {
                requirement.capabilities = &[];
            }
            if let Some(lack) = self.lack(requirement, declared) {
                self.report(Rule::Capability, position, format!("{kind:?} {} {lack}", enumerant.name));
            }
        }
    }

    fn lack(&self, requirement: Requirement, declared: &[Capability]) -> Option<String> {
        // A capability answers for the version and extension of whatever it enables.
        if !requirement.capabilities.is_empty() {
            return lack_of_any(requirement.capabilities, declared);
        }
        // An extension that changes hands keeps its name, apart from the vendor's part.
        let stem = |name: &'_ str| name.splitn(3, '_').last().map(str::to_owned);
        let is_declared = |name: &&str| self.module.extensions.iter().any(|declared| stem(declared) == stem(name));
        if requirement.is_core_in(self.module.version) || requirement.extensions.iter().any(is_declared) {
            return None;
        }
        let version = requirement.core_since.map(|version| format!("SPIR-V {version}"));
        let extensions = requirement.extensions.iter().map(|name| format!("the extension {name}"));
        Some(format!("needs {}", version.into_iter().chain(extensions).collect::<Vec<_>>().join(" or ")))
    }
}

fn lack_of_any(wanted: &[Capability], declared: &[Capability]) -> Option<String> {
    let names = || wanted.iter().map(|capability| format!("{capability:?}")).collect::<Vec<_>>().join(" or ");
    (!wanted.iter().any(|capability| declared.contains(capability)))
        .then(|| format!("needs the capability {}", names()))
}

/// The grammar is silent on what wide types need. Many capabilities and extensions allow narrow ones.
fn width(inst: &Inst, declared: &[Capability]) -> Option<String> {
    match (inst.op, inst.arg(0)) {
        (Op::TypeInt, 64) => lack_of_any(&[Capability::Int64], declared),
        (Op::TypeFloat, 64) => lack_of_any(&[Capability::Float64], declared),
        _ => None,
    }
}
