//! A program's kernels, and where the host puts each argument. It is the interface that clspv gives them.

use std::sync::Arc;

use syntax::{Anchor, Problem, Symbol, TokenRange};
use workspace::{Db, File, Item, Stage, items};

use super::layout::{align_of, size_of, suits_uniform_buffer};
use super::types::Access;
use crate::codes;
use crate::constant::Value;
use crate::definitions::Signature;
use crate::each_item::{OfEach, of_each_item};
use crate::entry_points::{EntryPoint, EntryPoints};
use crate::hir::ExprKind;
use crate::qualifiers::Flags;
use crate::queries::{body, declarations};
use crate::types::{Dimension, Ty};

/// What every device has.
const PUSH_CONSTANT_BYTES: u64 = 128;
const UNIFORM_BUFFER_BYTES: u64 = 16_384;

/// The specialisation constants for the work-group's size come first.
const FIRST_FREE_ID: u32 = 3;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Kernels {
    pub kernels: Vec<Kernel>,
    pub shared: Shared,
}

/// What all of a program's kernels agree on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    /// The bits of each literal sampler, by its binding in set 0.
    pub samplers: Vec<u32>,
    /// The descriptor set of the arguments.
    pub set: u32,
    /// The ids of specialisation constants, for a program that asks for these. The offset takes three.
    pub work_dimensions: Option<u32>,
    pub global_offset: Option<u32>,
    pub largest_subgroup: Option<u32>,
    /// Some kernel has its work-group size in the source.
    pub has_required_size: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub signature: Arc<Signature>,
    pub required_size: Option<[u32; 3]>,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// `pointee` is complete, if the program defines it anywhere.
    Buffer {
        binding: u32,
        pointee: Ty,
    },
    /// The host sets the number of elements by a specialisation constant.
    Local {
        length_id: u32,
        pointee: Ty,
    },
    Image {
        binding: u32,
        is_storage: bool,
        is_texel_buffer: bool,
    },
    Sampler {
        binding: u32,
    },
    Data {
        cluster: Cluster,
        offset: u32,
        size: u32,
    },
}

/// Where the plain data of a kernel lie together, with the binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cluster {
    PushConstants,
    Uniform(u32),
    Storage(u32),
}

/// What a function's body asks of the host. Most edits leave it as it was.
#[derive(Default, PartialEq, Eq)]
struct Needs {
    samplers: Vec<u32>,
    /// The built-ins whose values are specialisation constants.
    queries: Vec<&'static str>,
    externs: Vec<(Symbol, TokenRange)>,
}

#[salsa::tracked]
fn needs<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Needs> {
    let mut needs = Needs::default();
    for expr in body(db, item).into_iter().flat_map(|body| &body.exprs) {
        match &expr.kind {
            ExprKind::Value(Value::Known(known)) if expr.ty.is_sampler() => {
                needs.samplers.push(known.lanes[0].0 as u32)
            }
            ExprKind::Builtin(overload, _) if overload.instruction == "OpSpecConstant" => {
                needs.queries.push(overload.name)
            }
            ExprKind::Global(global) if global.qualifiers.has(Flags::EXTERN) => {
                needs.externs.push((global.name, expr.range))
            }
            _ => {}
        }
    }
    Arc::new(needs)
}

#[salsa::tracked]
fn needs_of_each(db: &dyn Db, file: File) -> OfEach<Arc<Needs>> {
    of_each_item(db, file, needs)
}

fn signatures(db: &dyn Db, file: File) -> impl Iterator<Item = &Arc<Signature>> {
    let functions = declarations(db, file).filter_map(|declared| declared.function.as_ref());
    functions.filter(|function| function.attribute("kernel").is_some())
}

/// The item that gives a variable of the program its value.
#[salsa::tracked(returns(copy))]
pub fn definer(db: &dyn Db, file: File, name: Symbol) -> Option<usize> {
    declarations(db, file).position(|declared| {
        declared.globals.iter().any(|global| global.name == name && !global.qualifiers.has(Flags::EXTERN))
    })
}

pub(super) fn entry_points(db: &dyn Db, file: File) -> EntryPoints {
    let entry =
        |function: &Arc<Signature>| EntryPoint { function: function.clone(), stage: Stage::Compute, wrapper: None };
    let mut problems = Vec::new();
    for (item, needs) in items(db, file).iter().zip(&**needs_of_each(db, file)) {
        for &(name, tokens) in needs.externs.iter().filter(|(name, _)| definer(db, file, *name).is_none()) {
            let message = format!("`{name}` is left to another program, and linking programs is not supported");
            problems.push((
                Some(Anchor { item: item.key(db), tokens }),
                Problem::new(codes::NOT_SUPPORTED, tokens, message),
            ));
        }
    }
    let roots = signatures(db, file).map(|kernel| kernel.key).collect();
    EntryPoints { found: signatures(db, file).map(entry).collect(), roots, problems }
}

#[salsa::tracked]
pub fn kernels(db: &dyn Db, file: File) -> Kernels {
    let (mut shared, mut next_id) = (Shared::default(), FIRST_FREE_ID);
    let complete = |ty: Ty| {
        let Some(tag) = ty.as_struct().filter(|it| !it.is_complete).and_then(|it| it.scope) else { return ty };
        let mut definitions = declarations(db, file).flat_map(|declared| &declared.definitions);
        let whole = definitions.find_map(|definition| match definition.kind {
            crate::definitions::DefinitionKind::Type(whole) if whole.as_struct()?.scope == Some(tag) => Some(whole),
            _ => None,
        });
        whole.unwrap_or(Ty::void())
    };
    let kernels: Vec<Kernel> = signatures(db, file).map(|it| Kernel::new(it, &mut next_id, &complete)).collect();
    let all = || needs_of_each(db, file).iter();
    for &sampler in all().flat_map(|needs| &needs.samplers) {
        shared.samplers.extend((!shared.samplers.contains(&sampler)).then_some(sampler));
    }
    let mut ids = |names: &[&str], count: u32| {
        let is_asked = all().flat_map(|needs| &needs.queries).any(|name| names.contains(name));
        is_asked.then(|| {
            next_id += count;
            next_id - count
        })
    };
    shared.work_dimensions = ids(&["get_work_dim"], 1);
    shared.global_offset = ids(&["get_global_offset"], 3);
    shared.largest_subgroup = ids(&["get_max_sub_group_size"], 1);
    shared.set = u32::from(!shared.samplers.is_empty());
    shared.has_required_size = kernels.iter().any(|kernel| kernel.required_size.is_some());
    Kernels { kernels, shared }
}

fn is_data(ty: Ty) -> bool {
    !ty.is_pointer() && !ty.is_opaque()
}

impl Kernel {
    fn new(signature: &Arc<Signature>, next_id: &mut u32, complete: &dyn Fn(Ty) -> Ty) -> Kernel {
        let types = || signature.parameters.iter().map(|parameter| parameter.ty);
        let mut end = 0u64;
        let mut place = |ty: Ty| {
            let offset = end.next_multiple_of(align_of(ty));
            end = offset + size_of(ty).max(1);
            offset
        };
        let offsets: Vec<Option<u64>> = types().map(|ty| is_data(ty).then(|| place(ty))).collect();
        let is_local = |ty: Ty| ty.pointer().is_some_and(|pointer| pointer.space() == Flags::LOCAL_SPACE);
        let descriptors = types().filter(|&ty| !is_data(ty) && !is_local(ty)).count() as u32;
        let suits_uniform = types().zip(&offsets).all(|(ty, at)| at.is_none_or(|at| suits_uniform_buffer(ty, at)));
        let cluster = match end {
            ..=PUSH_CONSTANT_BYTES => Cluster::PushConstants,
            ..=UNIFORM_BUFFER_BYTES if suits_uniform => Cluster::Uniform(descriptors),
            _ => Cluster::Storage(descriptors),
        };
        let mut next_binding = 0;
        let take = |next: &mut u32| std::mem::replace(next, *next + 1);
        let argument = |(ty, offset): (Ty, Option<u64>)| match (offset, ty.pointer(), ty.picture()) {
            (Some(offset), ..) => Argument::Data { cluster, offset: offset as u32, size: size_of(ty) as u32 },
            (_, Some(it), _) if is_local(ty) => {
                Argument::Local { length_id: take(next_id), pointee: complete(it.pointee) }
            }
            (_, Some(it), _) => Argument::Buffer { binding: take(&mut next_binding), pointee: complete(it.pointee) },
            (.., Some(picture)) => Argument::Image {
                binding: take(&mut next_binding),
                is_storage: picture.access != Access::Read,
                is_texel_buffer: picture.dimension == Dimension::Buffer,
            },
            _ => Argument::Sampler { binding: take(&mut next_binding) },
        };
        let arguments = types().zip(offsets).map(argument).collect();
        let size = signature.attribute("reqd_work_group_size").and_then(|size| size.numbers[..].try_into().ok());
        Kernel { signature: signature.clone(), required_size: size, arguments }
    }
}

/// Where the host puts the argument that is named at `at`, as names and numbers.
pub(super) fn slots(db: &dyn Db, file: File, at: Anchor) -> Option<Vec<(&'static str, u32)>> {
    let all = kernels(db, file);
    let kernel = all.kernels.iter().find(|kernel| kernel.signature.at.item == at.item)?;
    let index = kernel.signature.parameters.iter().position(|parameter| parameter.token == Some(at.tokens.start))?;
    let bound = |binding| vec![("set", all.shared.set), ("binding", binding)];
    Some(match kernel.arguments[index] {
        Argument::Buffer { binding, .. } | Argument::Image { binding, .. } | Argument::Sampler { binding } => {
            bound(binding)
        }
        Argument::Local { length_id, .. } => vec![("length by constant id", length_id)],
        Argument::Data { cluster: Cluster::PushConstants, offset, .. } => vec![("push constant offset", offset)],
        Argument::Data { cluster: Cluster::Uniform(binding) | Cluster::Storage(binding), offset, .. } => {
            [bound(binding), vec![("offset", offset)]].concat()
        }
    })
}
