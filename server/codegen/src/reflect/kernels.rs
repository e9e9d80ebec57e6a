//! What a module says of its kernels in `NonSemantic.ClspvReflection`, and the same as clspv's descriptor map.

use std::fmt::Write;

use ir::grammar::ExtendedSet;
use ir::{Id, Inst, Module};
use serde::Serialize;

use super::index::Index;

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Kernels {
    pub kernels: Vec<Kernel>,
    pub samplers: Vec<LiteralSampler>,
    /// What the host sets for all kernels.
    pub spec_constants: Vec<NamedConstant>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Kernel {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_workgroup_size: Option<Vec<u32>>,
    pub arguments: Vec<Argument>,
    /// What the host says of image arguments. Each has its image's ordinal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub image_formats: Vec<Argument>,
    #[serde(skip)]
    id: Id,
}

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    pub name: String,
    pub ordinal: u32,
    /// As the descriptor map has it.
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// Of plain data, or of one element of a `local` array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// The specialisation constant for the length of a `local` array.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length_id: Option<u32>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct LiteralSampler {
    pub bits: u32,
    pub expression: String,
    pub set: u32,
    pub binding: u32,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct NamedConstant {
    pub name: String,
    pub id: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Set,
    Binding,
    Offset,
    Size,
    LengthId,
}

/// An argument's kind, and what its instruction lists after the kernel and the ordinal.
fn argument_form(instruction: &str) -> Option<(&'static str, &'static [Field])> {
    use Field::*;
    let (bound, pushed, in_buffer) = (&[Set, Binding], &[Offset, Size], &[Set, Binding, Offset, Size]);
    Some(match instruction {
        "ArgumentStorageBuffer" => ("buffer", bound),
        "ArgumentUniform" => ("buffer_ubo", bound),
        "ArgumentSampledImage" => ("ro_image", bound),
        "ArgumentStorageImage" => ("wo_image", bound),
        "ArgumentUniformTexelBuffer" => ("uniform_texel_buffer", bound),
        "ArgumentStorageTexelBuffer" => ("storage_texel_buffer", bound),
        "ArgumentSampler" => ("sampler", bound),
        "ArgumentWorkgroup" => ("local", &[LengthId, Size]),
        "ArgumentPodPushConstant" => ("pod_pushconstant", pushed),
        "ArgumentPodUniform" => ("pod_ubo", in_buffer),
        "ArgumentPodStorageBuffer" => ("pod", in_buffer),
        "ImageArgumentInfoChannelOrderPushConstant" => ("channel_order", pushed),
        "ImageArgumentInfoChannelOrderUniform" => ("channel_order", in_buffer),
        "ImageArgumentInfoChannelDataTypePushConstant" => ("channel_data_type", pushed),
        "ImageArgumentInfoChannelDataTypeUniform" => ("channel_data_type", in_buffer),
        _ => return None,
    })
}

fn sampler_expression(bits: u32) -> String {
    let edges = ["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"].get((bits as usize >> 1) & 7);
    let (normalised, filter) =
        (["FALSE", "TRUE"][bits as usize & 1], if bits & 0x20 == 0 { "NEAREST" } else { "LINEAR" });
    format!("CLK_NORMALIZED_COORDS_{normalised}|CLK_ADDRESS_{}|CLK_FILTER_{filter}", edges.unwrap_or(&"NONE"))
}

/// `None` if the module has no such instructions.
pub(super) fn kernels(module: &Module, index: &Index<'_>) -> Option<Kernels> {
    let import = module.imports.iter().find(|import| import.string(0).starts_with("NonSemantic.ClspvReflection"))?;
    let (set, mut found) = (ExtendedSet::named(&import.string(0))?, Kernels::default());
    let is_own = |inst: &&Inst| inst.is_extended() && inst.arg(0) == import.id;
    for inst in module.globals.iter().chain(&module.trailer).filter(is_own) {
        let Some(name) = set.by_number(inst.arg(1)).map(|known| known.name) else { continue };
        let number = |operand: usize| index.number(inst.arg(2 + operand)).unwrap_or(0);
        let mut constants = |names: &[&str]| {
            let named = |(at, name): (usize, &&str)| NamedConstant { name: (*name).to_owned(), id: number(at) };
            found.spec_constants.extend(names.iter().enumerate().map(named));
        };
        match name {
            "SpecConstantWorkgroupSize" => constants(&["workgroup_size_x", "workgroup_size_y", "workgroup_size_z"]),
            "SpecConstantGlobalOffset" => constants(&["global_offset_x", "global_offset_y", "global_offset_z"]),
            "SpecConstantWorkDim" => constants(&["work_dim"]),
            "SpecConstantSubgroupMaxSize" => constants(&["subgroup_max_size"]),
            "LiteralSampler" => {
                let [set, binding, bits] = [0, 1, 2].map(number);
                found.samplers.push(LiteralSampler { bits, expression: sampler_expression(bits), set, binding });
            }
            "Kernel" => found.kernels.push(Kernel {
                name: index.get(inst.arg(3)).string(0),
                required_workgroup_size: None,
                arguments: Vec::new(),
                image_formats: Vec::new(),
                id: inst.id,
            }),
            _ => {}
        }
        let Some(kernel) = found.kernels.iter_mut().rfind(|kernel| kernel.id == inst.arg(2)) else { continue };
        if name == "PropertyRequiredWorkgroupSize" {
            kernel.required_workgroup_size = Some([1, 2, 3].map(number).into());
        } else if let Some((kind, fields)) = argument_form(name) {
            let field = |wanted: Field| fields.iter().position(|&field| field == wanted).map(|at| number(2 + at));
            let info = index.get(inst.arg(4 + fields.len()));
            let list = if name.starts_with("Image") { &mut kernel.image_formats } else { &mut kernel.arguments };
            list.push(Argument {
                name: index.get(info.arg(2)).string(0),
                ordinal: number(1),
                kind,
                set: field(Field::Set),
                binding: field(Field::Binding),
                offset: field(Field::Offset),
                size: field(Field::Size),
                length_id: field(Field::LengthId),
            });
        }
    }
    Some(found)
}

impl Argument {
    /// Its line of the descriptor map, from the ordinal's number on.
    fn place(&self) -> String {
        let Argument { ordinal, kind, .. } = self;
        if let Some((id, size)) = self.length_id.zip(self.size) {
            return format!("{ordinal},argKind,{kind},arrayElemSize,{size},arrayNumElemSpecId,{id}");
        }
        let bound = self.set.zip(self.binding).map(|(set, binding)| format!("descriptorSet,{set},binding,{binding},"));
        let size = self.size.map(|size| format!(",argSize,{size}")).unwrap_or_default();
        format!("{ordinal},{}offset,{},argKind,{kind}{size}", bound.unwrap_or_default(), self.offset.unwrap_or(0))
    }
}

/// What `clspv-reflection` would print of the module. `None` if it describes no kernels.
pub fn descriptor_map(module: &Module) -> Option<String> {
    let (found, mut map) = (kernels(module, &Index::new(module))?, String::new());
    for LiteralSampler { bits, expression, set, binding } in &found.samplers {
        writeln!(map, "sampler,{bits},samplerExpr,\"{expression}\",descriptorSet,{set},binding,{binding}").ok()?;
    }
    for kernel in &found.kernels {
        writeln!(map, "kernel_decl,{}", kernel.name).ok()?;
        for argument in &kernel.arguments {
            writeln!(map, "kernel,{},arg,{},argOrdinal,{}", kernel.name, argument.name, argument.place()).ok()?;
        }
    }
    for NamedConstant { name, id } in &found.spec_constants {
        writeln!(map, "spec_constant,{name},spec_id,{id}").ok()?;
    }
    Some(map)
}
