//! What a host must know to run a kernel, as `NonSemantic.ClspvReflection`.

use ir::grammar::ExtendedSet;
use ir::{Builder, Id, Inst, Module, Op, Version};
use sema::opencl::kernels::{Argument, Cluster, Shared};
use sema::opencl::layout::size_of;

use super::emitter::Emitter;
use super::facts::ChannelQuery;

const SET: &str = "NonSemantic.ClspvReflection.5";

/// Adds an instruction whose operands are `first`, then `numbers` as constants, and then `last`.
fn describe(b: &mut Builder, name: &str, first: &[Id], numbers: &[u32], last: &[Id]) -> Id {
    let number = ExtendedSet::named(SET).and_then(|set| set.by_name(name)).map(|instruction| instruction.number);
    debug_assert!(number.is_some(), "{SET} has no `{name}`");
    if b.module().version < Version::V1_6 {
        b.extension("SPV_KHR_non_semantic_info");
    }
    let numbers: Vec<Id> = numbers.iter().map(|&number| b.constant_u32(number)).collect();
    let operands = [&[b.import_set(SET), number.unwrap_or(0)], first, &numbers, last].concat();
    let (void, id) = (b.type_void(), b.fresh_id());
    b.module_mut().trailer.push(Inst::new(Op::ExtInst, void, id, &operands));
    id
}

/// A unit that says what holds for all the kernels.
pub(super) fn of_program(version: Version, shared: &Shared, has_free_size: bool) -> Module {
    let mut b = Builder::new(version);
    for (&bits, binding) in shared.samplers.iter().zip(0..) {
        describe(&mut b, "LiteralSampler", &[], &[0, binding, bits], &[]);
    }
    let constants = [
        ("SpecConstantWorkgroupSize", has_free_size.then_some(0), 3),
        ("SpecConstantWorkDim", shared.work_dimensions, 1),
        ("SpecConstantGlobalOffset", shared.global_offset, 3),
        ("SpecConstantSubgroupMaxSize", shared.largest_subgroup, 1),
    ];
    for (name, first, count) in constants {
        first.map(|first| describe(&mut b, name, &[], &Vec::from_iter(first..first + count), &[]));
    }
    b.finish()
}

/// The instruction for an argument, and its numbers after the ordinal.
fn placement(argument: Argument, set: u32) -> (&'static str, Vec<u32>) {
    match argument {
        Argument::Buffer { binding, .. } => ("ArgumentStorageBuffer", vec![set, binding]),
        Argument::Local { length_id, pointee } => {
            ("ArgumentWorkgroup", vec![length_id, size_of(pointee).max(1) as u32])
        }
        Argument::Sampler { binding } => ("ArgumentSampler", vec![set, binding]),
        Argument::Image { binding, is_storage, is_texel_buffer } => match (is_storage, is_texel_buffer) {
            (false, false) => ("ArgumentSampledImage", vec![set, binding]),
            (true, false) => ("ArgumentStorageImage", vec![set, binding]),
            (false, true) => ("ArgumentUniformTexelBuffer", vec![set, binding]),
            (true, true) => ("ArgumentStorageTexelBuffer", vec![set, binding]),
        },
        Argument::Data { cluster, offset, size } => match cluster {
            Cluster::PushConstants => ("ArgumentPodPushConstant", vec![offset, size]),
            Cluster::Uniform(binding) => ("ArgumentPodUniform", vec![set, binding, offset, size]),
            Cluster::Storage(binding) => ("ArgumentPodStorageBuffer", vec![set, binding, offset, size]),
        },
    }
}

impl Emitter<'_> {
    pub fn describe_kernel(&mut self, function: Id) {
        let (kernel, set) = (self.kernel, self.shared.set);
        let named = [function, self.b.string(kernel.signature.name.as_str())];
        let required =
            kernel.required_size.map(|[x, y, z]| format!("__attribute__((reqd_work_group_size({x}, {y}, {z})))"));
        let attributes = self.b.string(&required.unwrap_or_default());
        let id = describe(&mut self.b, "Kernel", &named, &[kernel.arguments.len() as u32, 0], &[attributes]);
        kernel.required_size.map(|size| describe(&mut self.b, "PropertyRequiredWorkgroupSize", &[id], &size, &[]));
        // As with clspv, the plain arguments come last.
        let mut arguments: Vec<_> = kernel.arguments.iter().zip(&kernel.signature.parameters).zip(0..).collect();
        arguments.sort_by_key(|((argument, _), _)| matches!(argument, Argument::Data { .. }));
        for ((&argument, parameter), ordinal) in arguments {
            let name = self.b.string(parameter.name.as_str());
            let (info, (instruction, numbers)) =
                (describe(&mut self.b, "ArgumentInfo", &[name], &[], &[]), placement(argument, set));
            describe(&mut self.b, instruction, &[id], &[&[ordinal], &numbers[..]].concat(), &[info]);
        }
        for (index, (image, query)) in self.facts.channel_queries.clone().into_iter().enumerate() {
            let what = if query == ChannelQuery::Order { "Order" } else { "DataType" };
            let (place, numbers) = match self.channel_query_place(index) {
                (Cluster::Uniform(binding), offset) => ("Uniform", vec![image as u32, set, binding, offset, 4]),
                (_, offset) => ("PushConstant", vec![image as u32, offset, 4]),
            };
            describe(&mut self.b, &format!("ImageArgumentInfoChannel{what}{place}"), &[id], &numbers, &[]);
        }
    }
}
