//! A module's interface as it is declared, for hosts that bind it.
//!
//! It is read from the module alone, whoever made it. So a source and its compiled module agree.

mod builtins;
mod index;
mod kernels;
mod types;

use std::cell::Cell;

pub(crate) use builtins::record as record_builtins;
pub use builtins::{Builtin, BuiltinKind, Place};
use index::Index;
use ir::{Id, Inst, Module, Op};
pub use kernels::{Kernels, descriptor_map};
use opt::Usage;
use serde::Serialize;
use spirv::{Decoration, Dim, ExecutionMode, StorageClass};
pub use types::Member;

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reflection {
    pub entry_points: Vec<EntryPoint>,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub resources: Vec<Resource>,
    pub push_constants: Vec<Block>,
    pub spec_constants: Vec<SpecConstant>,
    /// For a module of OpenCL kernels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clspv: Option<Kernels>,
    /// The caller turns their places into locations.
    #[serde(skip)]
    pub builtins: Vec<Builtin>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryPoint {
    pub name: String,
    pub stage: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<Vec<u32>>,
}

/// An input or output that has a location. Built-ins are listed apart.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Varying {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub location: Option<u32>,
    pub component: u32,
    pub entry_points: Vec<String>,
    pub used: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Resource {
    pub kind: &'static str,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    /// How many descriptors; 0 if the host decides.
    pub count: u32,
    #[serde(flatten)]
    pub contents: Block,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Block {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub used: bool,
    /// In bytes, without the elements of a last array that has no size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct SpecConstant {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub id: u32,
    pub default: types::Number,
    pub used: bool,
}

struct Reflector<'a> {
    module: &'a Module,
    index: Index<'a>,
    usage: Usage,
    members_listed: Cell<u32>,
}

pub fn reflect(module: &Module) -> Reflection {
    let reflector =
        Reflector { module, index: Index::new(module), usage: Usage::of(module), members_listed: Cell::new(0) };
    let variables = |classes: &'static [StorageClass]| {
        module
            .globals
            .iter()
            .filter(move |inst| inst.is_variable() && classes.iter().any(|&class| class as u32 == inst.arg(0)))
    };
    let varyings = |classes| {
        let mut found: Vec<_> = variables(classes).filter_map(|variable| reflector.varying(variable)).collect();
        found.sort_by(|a, b| {
            (&a.entry_points, a.location, a.component).cmp(&(&b.entry_points, b.location, b.component))
        });
        found
    };
    let bound = &[
        StorageClass::UniformConstant,
        StorageClass::Uniform,
        StorageClass::StorageBuffer,
        StorageClass::ShaderRecordBufferKHR,
    ];
    let mut resources: Vec<_> = variables(bound).map(|variable| reflector.resource(variable)).collect();
    resources.sort_by_key(|resource| (resource.set, resource.binding));
    let mut spec_constants: Vec<_> = module.globals.iter().filter_map(|inst| reflector.spec_constant(inst)).collect();
    spec_constants.sort_by_key(|constant| constant.id);
    Reflection {
        entry_points: module.entry_points.iter().map(|entry| reflector.entry_point(entry)).collect(),
        inputs: varyings(&[StorageClass::Input]),
        outputs: varyings(&[StorageClass::Output]),
        resources,
        push_constants: variables(&[StorageClass::PushConstant]).map(|variable| reflector.block(variable)).collect(),
        spec_constants,
        clspv: kernels::kernels(module, &reflector.index),
        builtins: builtins::recorded(module).unwrap_or_else(|| {
            builtins::derived(module, &reflector.index, &reflector.usage, &|ty| reflector.type_name(ty))
        }),
    }
}

impl Reflector<'_> {
    fn entry_point(&self, entry: &ir::EntryPoint) -> EntryPoint {
        let sizes = |ids: &[Id]| ids.iter().map(|&id| self.index.number(id)).collect::<Option<Vec<u32>>>();
        let modes = self.module.execution_modes.iter().filter(|mode| mode.arg(0) == entry.function);
        let mut declared = modes.filter_map(|mode| match ExecutionMode::from_u32(mode.arg(1))? {
            ExecutionMode::LocalSize => Some(mode.args_from(2).to_vec()),
            ExecutionMode::LocalSizeId => sizes(mode.args_from(2)),
            _ => None,
        });
        // A constant that is decorated as the size overrides the mode.
        let is_size = |inst: &&Inst| {
            self.index.decoration(inst.id, Decoration::BuiltIn) == Some(spirv::BuiltIn::WorkgroupSize as u32)
        };
        let overriding = self
            .module
            .globals
            .iter()
            .filter(|inst| !inst.is_variable())
            .find(is_size)
            .and_then(|size| sizes(&size.args));
        let stage = crate::stage_of(entry.model)
            .map_or_else(|| format!("{:?}", entry.model).to_lowercase(), |stage| stage.name().into());
        EntryPoint {
            name: entry.name.clone(),
            stage,
            workgroup_size: declared.next_back().map(|size| overriding.unwrap_or(size)),
        }
    }

    fn varying(&self, variable: &Inst) -> Option<Varying> {
        let ty = self.index.pointee(variable);
        let (element, _) = self.index.without_arrays(ty);
        if self
            .index
            .decoration(variable.id, Decoration::BuiltIn)
            .or(self.index.member_decoration(element, 0, Decoration::BuiltIn))
            .is_some()
        {
            return None;
        }
        let (used, members) =
            (self.usage.is_used(variable.id), self.members(element, self.usage.is_used(variable.id), 0));
        let entries = self.module.entry_points.iter().filter(|entry| entry.interface.contains(&variable.id));
        Some(Varying {
            name: self.index.name(variable.id),
            ty: self.type_name(ty),
            location: self
                .index
                .decoration(variable.id, Decoration::Location)
                .or(members.first().and_then(|first| first.location)),
            component: self.index.decoration(variable.id, Decoration::Component).unwrap_or(0),
            entry_points: entries.map(|entry| entry.name.clone()).collect(),
            used,
            members,
        })
    }

    fn block(&self, variable: &Inst) -> Block {
        let (ty, _) = self.index.without_arrays(self.index.pointee(variable));
        let used = self.usage.is_used(variable.id);
        let (name, mut type_name, mut members) =
            (self.index.name(variable.id), self.type_name(ty), self.members(ty, used, 0));
        let size = types::end_of(&members);
        // naga wraps a buffer's contents in a struct that the source does not have.
        if let [wrapped] = members.as_mut_slice()
            && wrapped.name.is_empty()
            && wrapped.offset == Some(0)
            && self.index.name(ty).is_empty()
            && !name.is_empty()
        {
            type_name.clone_from(&wrapped.ty);
            wrapped.name.clone_from(&name);
            if wrapped.array_stride.is_none() && !wrapped.members.is_empty() {
                members = std::mem::take(&mut wrapped.members);
            }
        }
        Block { name, ty: type_name, used, size, members }
    }

    fn resource(&self, variable: &Inst) -> Resource {
        let (ty, count) = self.index.without_arrays(self.index.pointee(variable));
        let declaration = self.index.get(ty);
        let is_class = |class| variable.arg(0) == class as u32;
        let kind = match declaration.op {
            Op::TypeSampler => "sampler",
            Op::TypeAccelerationStructureKHR => "acceleration-structure",
            Op::TypeImage | Op::TypeSampledImage => {
                let image =
                    if declaration.op == Op::TypeImage { declaration } else { self.index.get(declaration.arg(0)) };
                match (Dim::from_u32(image.arg(1)), image.arg(5) == 2) {
                    (Some(Dim::DimSubpassData), _) => "input-attachment",
                    (Some(Dim::DimBuffer), true) => "storage-texel-buffer",
                    (Some(Dim::DimBuffer), false) => "uniform-texel-buffer",
                    (_, true) => "storage-image",
                    _ if declaration.op == Op::TypeImage => "sampled-image",
                    _ => "combined-image-sampler",
                }
            }
            _ if is_class(StorageClass::ShaderRecordBufferKHR) => "shader-record",
            _ if is_class(StorageClass::StorageBuffer)
                || self.index.decoration(ty, Decoration::BufferBlock).is_some() =>
            {
                "storage-buffer"
            }
            _ if is_class(StorageClass::Uniform) => "uniform-buffer",
            _ => "other",
        };
        let [set, binding] =
            [Decoration::DescriptorSet, Decoration::Binding].map(|wanted| self.index.decoration(variable.id, wanted));
        Resource { kind, set, binding, count, contents: self.block(variable) }
    }

    fn spec_constant(&self, inst: &Inst) -> Option<SpecConstant> {
        let id = self.index.decoration(inst.id, Decoration::SpecId)?;
        let (name, ty) = (self.index.name(inst.id), self.type_name(inst.ty));
        Some(SpecConstant { name, ty, id, default: self.default_value(inst), used: self.usage.is_used(inst.id) })
    }
}
