//! The capabilities, extensions and versions that opcodes and enumerants need.

use spirv::{Capability, Op};

use super::{Enumerant, OperandKind as Kind, describe, enumeration};
use crate::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// Any one of these must be declared. For a capability, they are those that it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these makes it available before `core_since`.
    pub extensions: &'static [&'static str],
    /// The first version that has it without an extension.
    pub core_since: Option<Version>,
}

impl Requirement {
    pub fn is_core_in(&self, version: Version) -> bool {
        self.core_since.is_some_and(|since| since <= version)
    }

    /// The extension to declare in a module of this version, if one is needed. Prefers Khronos's.
    pub fn extension_for(&self, version: Version) -> Option<&'static str> {
        let from = |prefix| self.extensions.iter().find(|name| name.starts_with(prefix));
        let best = from("SPV_KHR_").or_else(|| from("SPV_EXT_")).or(self.extensions.first());
        best.copied().filter(|_| !self.is_core_in(version))
    }
}

pub fn opcode_requirement(op: Op) -> Requirement {
    let entry = describe(op).entry;
    let minor = match op as u32 {
        321..=330 => Some(1),
        331..=332 => Some(2),
        333..=366 => Some(3),
        400..=403 => Some(4),
        _ => None,
    };
    requirement(entry.capabilities, entry.extensions, minor)
}

pub fn enumerant_requirement(kind: Kind, enumerant: &'static Enumerant) -> Requirement {
    let minor = match (kind, enumerant.value) {
        (Kind::Capability, 18) => Some(0),
        (Kind::Capability, 58..=60) | (Kind::ExecutionMode, 33..=36) | (Kind::Decoration, 45) => Some(1),
        (Kind::LoopControl, 0x4 | 0x8) => Some(1),
        (Kind::ExecutionMode, 37..=39) | (Kind::Decoration, 46 | 47) => Some(2),
        (Kind::Capability, 61..=68) | (Kind::GroupOperation, 3) | (Kind::BuiltIn, 4416..=4420) => Some(3),
        (Kind::Decoration, 27) | (Kind::ImageOperands, 0x1000 | 0x2000) | (Kind::LoopControl, 0x10..=0x100) => Some(4),
        (Kind::Capability, 69 | 70) => Some(5),
        (Kind::Capability, 71) | (Kind::ImageOperands, 0x4000) => Some(6),
        _ => None,
    };
    requirement(&enumerant.capabilities, &enumerant.extensions, minor)
}

/// `declared`, and every capability that they declare implicitly.
pub fn implied_capabilities(declared: &[Capability]) -> Vec<Capability> {
    let mut all = declared.to_vec();
    let mut next = 0;
    while let Some(&capability) = all.get(next) {
        let enumerant = enumeration(Kind::Capability).and_then(|known| known.by_value(capability as u32));
        for implied in enumerant.iter().flat_map(|enumerant| &enumerant.capabilities) {
            if !all.contains(implied) {
                all.push(*implied);
            }
        }
        next += 1;
    }
    all
}

/// The grammar tables hold no versions: `minor` gives those that no extension's promotion explains.
fn requirement(
    capabilities: &'static [Capability],
    extensions: &'static [&'static str],
    minor: Option<u8>,
) -> Requirement {
    let promoted = || if extensions.is_empty() { Some(0) } else { extensions.iter().find_map(|name| promotion(name)) };
    Requirement { capabilities, extensions, core_since: minor.or_else(promoted).map(|minor| Version::new(1, minor)) }
}

/// The minor version that took an extension into the core.
fn promotion(extension: &str) -> Option<u8> {
    Some(match extension.strip_prefix("SPV_")? {
        "KHR_shader_draw_parameters"
        | "KHR_16bit_storage"
        | "KHR_device_group"
        | "KHR_multiview"
        | "KHR_storage_buffer_storage_class"
        | "KHR_variable_pointers" => 3,
        "KHR_no_integer_wrap_decoration"
        | "KHR_float_controls"
        | "GOOGLE_decorate_string"
        | "GOOGLE_hlsl_functionality1" => 4,
        "KHR_8bit_storage"
        | "EXT_descriptor_indexing"
        | "EXT_physical_storage_buffer"
        | "KHR_physical_storage_buffer"
        | "KHR_vulkan_memory_model" => 5,
        "KHR_non_semantic_info"
        | "KHR_integer_dot_product"
        | "KHR_terminate_invocation"
        | "EXT_demote_to_helper_invocation" => 6,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::enumerant;

    #[test]
    fn a_promoted_extension_is_needed_only_before_its_promotion() {
        let capability = enumerant(Kind::Capability, "ShaderNonUniform").unwrap();
        let needs = enumerant_requirement(Kind::Capability, capability);
        assert_eq!(needs.extension_for(Version::V1_3), Some("SPV_EXT_descriptor_indexing"));
        assert_eq!(needs.extension_for(Version::V1_5), None);
        assert_eq!(opcode_requirement(Op::CopyLogical).core_since, Some(Version::V1_4));
        assert_eq!(opcode_requirement(Op::TraceRayKHR).core_since, None);
    }

    #[test]
    fn capabilities_imply_others_transitively() {
        assert!(implied_capabilities(&[Capability::Geometry]).contains(&Capability::Matrix));
    }
}
