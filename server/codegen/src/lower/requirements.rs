//! Declares the capabilities and extensions that a unit's instructions need, and no others: each one
//! asks something of the device.

use ir::grammar::{self, OperandKind, Requirement};
use ir::{Id, Inst, Module, Op, Version};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spirv::{AddressingModel, Capability, StorageClass};

/// Fails with a message if something needs a newer version.
pub(super) fn declare(module: &mut Module) -> Result<(), String> {
    for capability in numeric_capabilities(module) {
        module.add_capability(capability);
    }
    if module.addressing_model == AddressingModel::PhysicalStorageBuffer64 {
        module.add_capability(Capability::PhysicalStorageBufferAddresses);
    }
    let mut needs =
        Needs { version: module.version, capabilities: module.capabilities.clone(), extensions: Vec::new() };
    let (mut opcodes, mut enumerants) = (FxHashSet::with_capacity_and_hasher(64, FxBuildHasher), Vec::new());
    for inst in module.insts() {
        let opcode = grammar::describe(inst.op);
        if opcodes.insert(inst.op) {
            needs.meet(grammar::opcode_requirement(inst.op), opcode.name)?;
        }
        if !opcode.has_enumerants || opcode.has_only_ids(inst) {
            continue;
        }
        _ = grammar::for_each_operand(inst, |operand| {
            // Image types declare their own, which depend on more than one operand.
            if !grammar::is_id(operand.kind)
                && operand.kind != OperandKind::Dim
                && !enumerants.contains(&(operand.kind, operand.words[0]))
            {
                enumerants.extend(grammar::enumeration(operand.kind).map(|_| (operand.kind, operand.words[0])));
            }
        });
    }
    for (kind, word) in enumerants {
        needs.meet_enumerants(kind, word)?;
    }
    for capability in needs.capabilities.clone() {
        needs.meet_enumerants(OperandKind::Capability, capability as u32)?;
        module.add_capability(capability);
    }
    needs.extensions.iter().for_each(|extension| module.add_extension(extension));
    Ok(())
}

struct Needs {
    version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
}

impl Needs {
    fn meet_enumerants(&mut self, kind: OperandKind, word: u32) -> Result<(), String> {
        for enumerant in grammar::enumeration(kind).into_iter().flat_map(|known| known.parts(word)).flatten() {
            let requirement = grammar::enumerant_requirement(kind, enumerant);
            let capabilities = if kind == OperandKind::Capability { &[] } else { requirement.capabilities };
            self.meet(Requirement { capabilities, ..requirement }, &enumerant.name)?;
        }
        Ok(())
    }

    fn meet(&mut self, requirement: Requirement, name: &str) -> Result<(), String> {
        let alternatives = requirement.capabilities;
        // A capability brings its own extension and version.
        if !alternatives.is_empty() && (alternatives != [Capability::Shader] || requirement.extensions.is_empty()) {
            let is_declared = |capability| self.capabilities.contains(capability);
            if !alternatives.iter().any(is_declared)
                && !grammar::implied_capabilities(&self.capabilities).iter().any(|c| alternatives.contains(c))
            {
                let is_foreign = |capability: &&Capability| {
                    **capability == Capability::Kernel || format!("{capability:?}").ends_with("NV")
                };
                self.capabilities.extend(alternatives.iter().min_by_key(is_foreign));
            }
        } else if let Some(extension) = requirement.extension_for(self.version) {
            self.extensions.push(extension);
        } else if let Some(since) = requirement.core_since.filter(|&since| since > self.version) {
            return Err(format!("`{name}` needs SPIR-V {since}, but the target has {}", self.version));
        }
        Ok(())
    }
}

/// The narrow types: for each, the capability to compute with it.
const NARROW: [(Op, u32, Capability); 3] = [
    (Op::TypeInt, 8, Capability::Int8),
    (Op::TypeInt, 16, Capability::Int16),
    (Op::TypeFloat, 16, Capability::Float16),
];

fn storage_capability(class: StorageClass, bits: u32) -> Option<Capability> {
    use Capability::*;
    let [for_8, for_16] = match class {
        StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::ShaderRecordBufferKHR => {
            [Some(StorageBuffer8BitAccess), Some(StorageBuffer16BitAccess)]
        }
        StorageClass::Uniform => [Some(UniformAndStorageBuffer8BitAccess), Some(UniformAndStorageBuffer16BitAccess)],
        StorageClass::PushConstant => [Some(StoragePushConstant8), Some(StoragePushConstant16)],
        StorageClass::Input | StorageClass::Output => [None, Some(StorageInputOutput16)],
        _ => [None; 2],
    };
    if bits == 8 { for_8 } else { for_16 }
}

/// A narrow type that is only loaded, converted and stored needs less of a device than arithmetic does.
fn numeric_capabilities(module: &Module) -> Vec<Capability> {
    let declared = |op, bits| module.globals.iter().find(|inst| inst.op == op && inst.arg(0) == bits);
    let wide = [(Op::TypeInt, Capability::Int64), (Op::TypeFloat, Capability::Float64)];
    let mut capabilities: Vec<_> =
        wide.into_iter().filter(|&(op, _)| declared(op, 64).is_some()).map(|(_, capability)| capability).collect();
    for (op, bits, arithmetic) in NARROW.into_iter().filter(|&(op, bits, _)| declared(op, bits).is_some()) {
        // The types that hold it, and for each whether it is an aggregate.
        let mut holders: FxHashMap<Id, bool> = FxHashMap::default();
        let (mut is_stored, mut is_computed) = (false, false);
        for inst in &module.globals {
            match inst.op {
                _ if inst.op == op && inst.arg(0) == bits => holders.extend([(inst.id, false)]),
                Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeStruct => {
                    let parts = if inst.op == Op::TypeStruct { inst.args_from(0) } else { &inst.args[..1] };
                    holders.extend(
                        parts
                            .iter()
                            .any(|part| holders.contains_key(part))
                            .then_some((inst.id, inst.op != Op::TypeVector)),
                    );
                }
                Op::TypePointer if holders.contains_key(&inst.arg(1)) => {
                    let capability =
                        StorageClass::from_u32(inst.arg(0)).and_then(|class| storage_capability(class, bits));
                    is_stored |= capability.is_some();
                    capabilities.push(capability.unwrap_or(arithmetic));
                }
                _ => {}
            }
        }
        let narrow_values: FxHashSet<Id> =
            module.insts().filter(|inst| holders.contains_key(&inst.ty)).map(|inst| inst.id).collect();
        let only_moves = |inst: &Inst| {
            matches!(
                inst.op,
                Op::Load | Op::Store | Op::FConvert | Op::SConvert | Op::UConvert | Op::Name | Op::Decorate
            ) && holders.get(&inst.ty) != Some(&true)
        };
        for inst in module.insts().filter(|inst| !only_moves(inst)) {
            is_computed |= narrow_values.contains(&inst.id);
            inst.for_each_id(|id| is_computed |= narrow_values.contains(&id));
        }
        capabilities.extend((is_computed || !is_stored).then_some(arithmetic));
    }
    capabilities
}
