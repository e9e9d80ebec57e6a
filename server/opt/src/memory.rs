//! Which variable a pointer leads into, and who else can change that memory.

use ir::{Function, Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Capability, Decoration, MemoryAccess, StorageClass};

use crate::context::Context;
use crate::id_map::IdMap;

/// From the easiest to optimise to the hardest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Memory {
    ReadOnly,
    /// Changes only by this invocation's stores, between one barrier and the next.
    #[default]
    Ordinary,
    /// Others' stores may show at any time.
    Coherent,
    /// Every access must happen.
    Volatile,
}

#[derive(Default)]
pub(crate) struct Sharing {
    variables: FxHashMap<Id, Memory>,
    /// The worst that a pointer of unknown root can lead to.
    unknown: Memory,
}

fn qualifier(annotation: &Inst) -> Memory {
    let operands = match annotation.op {
        Op::Decorate => annotation.args_from(1),
        Op::MemberDecorate => annotation.args_from(2),
        _ => &[],
    };
    match operands.first().and_then(|&word| Decoration::from_u32(word)) {
        Some(Decoration::Volatile) => Memory::Volatile,
        Some(Decoration::Coherent) => Memory::Coherent,
        _ => Memory::ReadOnly,
    }
}

pub(crate) fn classify(cx: &Context) -> Sharing {
    // The strictest qualifier on each type, or on anything inside it.
    let mut qualifiers: FxHashMap<Id, Memory> = FxHashMap::default();
    for annotation in cx.module.annotations.iter().filter(|inst| qualifier(inst) != Memory::ReadOnly) {
        let known = qualifiers.entry(annotation.arg(0)).or_insert(Memory::Coherent);
        *known = qualifier(annotation).max(*known);
    }
    for application in cx.module.annotations.iter().filter(|inst| inst.op == Op::GroupMemberDecorate) {
        if qualifiers.contains_key(&application.arg(0)) {
            qualifiers.extend(application.args_from(1).iter().step_by(2).map(|&ty| (ty, Memory::Volatile)));
        }
    }
    let mut sharing = Sharing { unknown: qualifiers.values().copied().max().unwrap_or_default(), ..Sharing::default() };
    for inst in &cx.module.globals {
        let inner: &[Id] = match inst.op {
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => &inst.args,
            Op::Variable => &[cx.pointee(inst.ty)],
            _ => continue,
        };
        let strictest = inner.iter().chain([&inst.id]).filter_map(|id| qualifiers.get(id)).copied().max();
        qualifiers.extend(strictest.map(|memory| (inst.id, memory)));
        if inst.op == Op::Variable {
            sharing.variables.insert(inst.id, strictest.unwrap_or_else(|| unqualified(cx, inst)));
        }
    }
    sharing
}

fn unqualified(cx: &Context, variable: &Inst) -> Memory {
    let mut block = cx.pointee(variable.ty);
    while let Some(array) = cx.global(block).filter(|ty| matches!(ty.op, Op::TypeArray | Op::TypeRuntimeArray)) {
        block = array.arg(0);
    }
    let is_read_only = match StorageClass::from_u32(variable.arg(0)) {
        Some(StorageClass::Input) if changes_by_itself(cx, variable.id) => return Memory::Coherent,
        Some(StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant) => true,
        Some(StorageClass::ShaderRecordBufferKHR) => true,
        Some(StorageClass::Uniform) if cx.decoration(block, Decoration::Block).is_some() => true,
        Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
            let forbids_writes =
                |inst: &&Inst| inst.op == Op::MemberDecorate && inst.arg(2) == Decoration::NonWritable as u32;
            let mut members: Vec<u32> = cx.annotations(block).filter(forbids_writes).map(|inst| inst.arg(1)).collect();
            members.sort_unstable();
            members.dedup();
            let whole = cx.decoration(variable.id, Decoration::NonWritable).is_some();
            (whole || cx.part_count(block) == Some(members.len() as u32))
                && cx.decoration(variable.id, Decoration::Aliased).is_none()
        }
        _ => false,
    };
    if is_read_only { Memory::ReadOnly } else { Memory::Ordinary }
}

/// Some built-in inputs change on demotion, on a reported hit, or when a ray's invocations regroup.
fn changes_by_itself(cx: &Context, input: Id) -> bool {
    use BuiltIn::*;
    // A unit doesn't yet know which stages will use it.
    let may_trace =
        cx.has(Capability::RayTracingKHR) || cx.has(Capability::RayTracingNV) || !cx.module.symbols.is_empty();
    match cx.decoration(input, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
        Some(HelperInvocation | RayTmaxKHR | HitTNV) => true,
        Some(SubgroupSize | SubgroupLocalInvocationId | SubgroupEqMask | SubgroupGeMask | SubgroupGtMask) => may_trace,
        Some(SubgroupLeMask | SubgroupLtMask | SMIDNV | WarpIDNV) => may_trace,
        _ => false,
    }
}

pub(crate) fn is_chain(inst: &Inst) -> bool {
    matches!(inst.op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// What the memory operands of a load or a store demand.
pub(crate) fn demanded(access: &Inst) -> Memory {
    let flags = MemoryAccess::from_bits_retain(access.arg(if access.op == Op::Store { 2 } else { 1 }));
    if flags.contains(MemoryAccess::VOLATILE) {
        Memory::Volatile
    } else if (MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL).contains(flags) {
        Memory::ReadOnly
    } else {
        Memory::Coherent
    }
}

/// The pointer that each access chain starts from, learned during a forward walk.
pub(crate) struct Roots {
    roots: IdMap<Id>,
    is_local: IdMap<bool>,
}

impl Roots {
    pub fn new(cx: &Context) -> Self {
        Roots { roots: cx.id_map(), is_local: cx.id_map() }
    }

    #[inline]
    pub fn note(&mut self, inst: &Inst) {
        if is_chain(inst) {
            self.roots.set(inst.id, self.of(inst.arg(0)));
        } else if inst.op == Op::Variable {
            self.is_local.set(inst.id, true);
        }
    }

    #[inline]
    pub fn of(&self, pointer: Id) -> Id {
        self.roots.map(pointer)
    }

    /// The function's own variable that `pointer` leads into, or [`NO_ID`].
    pub fn local(&self, pointer: Id) -> Id {
        let root = self.of(pointer);
        if self.is_local.get(root) { root } else { NO_ID }
    }

    /// The memory that a load or a store touches.
    pub fn memory(&self, cx: &Context, access: &Inst) -> Memory {
        let root = self.of(access.arg(0));
        let memory = match cx.sharing.variables.get(&root) {
            Some(&memory) => memory,
            None if !self.is_local.get(root) => cx.sharing.unknown,
            None if cx.decoration(root, Decoration::Volatile).is_some() => Memory::Volatile,
            None => Memory::Ordinary,
        };
        memory.max(demanded(access))
    }
}

/// Calls `visit` with each id that `inst` uses other than as the address of a plain load or store,
/// or as the base of an access chain. A pointer used so is out of a pass's sight.
#[inline]
pub(crate) fn for_each_escape(inst: &Inst, mut visit: impl FnMut(Id)) {
    match inst.op {
        Op::Load if demanded(inst) == Memory::ReadOnly => {}
        Op::Store if demanded(inst) == Memory::ReadOnly => visit(inst.arg(1)),
        Op::AccessChain | Op::InBoundsAccessChain => {}
        _ => inst.for_each_id(visit),
    }
}

/// Retypes the access chains whose base a pass has moved to another storage class.
pub(crate) fn retype_chains(cx: &mut Context, function: &mut Function) {
    for chain in function.body_mut().filter(|inst| is_chain(inst)) {
        let Some(class) = cx.storage_class(chain.arg(0)).filter(|&class| Some(class) != cx.storage_class(chain.id))
        else {
            continue;
        };
        let step = |ty, &index: &Id| match cx.global(ty) {
            Some(ty) if ty.op == Op::TypeStruct => ty.arg(cx.index(index).unwrap_or_default() as usize),
            other => other.map_or(NO_ID, |ty| ty.arg(0)),
        };
        let pointee = chain.args_from(1).iter().fold(cx.pointee(cx.type_of(chain.arg(0))), step);
        let ty = cx.pointer(class as u32, pointee);
        cx.retype(chain, ty);
    }
}
