//! Atomic operations, barriers and fences.

use ir::{Id, Op};
use sema::opencl::layout::size_of;
use sema::types::Ty;
use spirv::{Capability, MemorySemantics, Scope, StorageClass};

use super::builtins::Call;
use super::emitter::{Emitter, Value};
use super::memory::Access;
use super::objects::Root;
use super::types::unsigned;

/// The values of `CLK_LOCAL_MEM_FENCE` and its like.
pub(super) const LOCAL_FENCE: u32 = 1;
pub(super) const GLOBAL_FENCE: u32 = 2;
const IMAGE_FENCE: u32 = 4;

/// By the values of `memory_order_relaxed` and its like. Vulkan has no single total order.
fn ordering(order: u32, op: Op) -> MemorySemantics {
    match (order, op) {
        (0, _) => MemorySemantics::empty(),
        (2, _) | (_, Op::AtomicLoad) => MemorySemantics::ACQUIRE,
        (3, _) | (_, Op::AtomicStore) => MemorySemantics::RELEASE,
        _ => MemorySemantics::ACQUIRE_RELEASE,
    }
}

/// By the values of `memory_scope_work_item` and its like.
fn scope_of(scope: u32) -> Scope {
    match scope {
        0 | 4 => Scope::Subgroup,
        1 => Scope::Workgroup,
        _ => Scope::Device,
    }
}

fn widest_scope(class: StorageClass) -> Scope {
    if class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device }
}

impl Emitter<'_> {
    pub fn relaxed_atomic(&mut self, op: Op, spot: &Root, value: Id) {
        let operands = [self.chain(spot), self.word(widest_scope(spot.class) as i64), self.word(0), value];
        self.emit(op, spot.ty, &operands);
    }

    fn constant_argument(&mut self, call: &Call, name: &str) -> Option<u32> {
        if let Value::Data(id) = call.named(name)? { self.known(*id) } else { None }
    }

    /// An overload with no order is one of OpenCL 1's, which order nothing. Floats go by their bits.
    pub fn atomic(&mut self, call: &Call, op: Op) -> Id {
        let (Some(Value::Pointer(address)), Some(pointer)) =
            (call.named("object"), call.overload.parameters[0].ty.pointer())
        else {
            return self.unexpected("an atomic operation on no pointer");
        };
        let (ty, size) = (pointer.pointee, size_of(pointer.pointee));
        let (bits, order) = (unsigned(size), self.constant_argument(call, "order").unwrap_or(0));
        if size == 8 {
            self.b.capability(Capability::Int64Atomics);
        }
        self.orders_buffers |= order != 0;
        let scope = self.constant_argument(call, "scope").map(scope_of);
        let given = ["value", "expected"].into_iter().filter_map(|name| call.named(name).cloned());
        let values: Vec<Id> = given.map(|value| self.data_of_value(value)).collect();
        let values: Vec<Id> = values.into_iter().map(|value| self.reinterpret(value, ty, bits)).collect();
        let result = if op == Op::AtomicStore { Ty::void() } else { bits };
        let old = self.with_target(address, result, |emitter, object| {
            emitter.facts.note_atomic(object, size);
            let known = &emitter.facts.objects[object];
            if !known.is_shared() {
                return emitter.unsupported("an atomic operation on private memory");
            } else if known.unit().is_some_and(|unit| unit != size) {
                return emitter.unsupported("mixing atomic operations of two widths in memory that is cast");
            }
            let access = Access { object, is_volatile: false, is_unaligned: false };
            let Some(spot) = emitter.part_at(access, &address.offset, bits) else {
                emitter.facts.make_raw(object, size);
                return ir::NO_ID;
            };
            let scope = scope.filter(|&scope| scope != Scope::Device).unwrap_or(widest_scope(spot.class));
            let mut operands = vec![emitter.chain(&spot), emitter.word(scope as i64)];
            // Where a comparison fails, nothing is written.
            let failure =
                (op == Op::AtomicCompareExchange).then(|| ordering(if order == 3 { 0 } else { order }, Op::AtomicLoad));
            for ordering in [ordering(order, op)].into_iter().chain(failure) {
                let memory = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY;
                operands.push(emitter.word(if ordering.is_empty() { 0 } else { (ordering | memory).bits().into() }));
            }
            operands.extend(&values);
            emitter.emit(op, result, &operands)
        });
        if result.is_void() { old } else { self.reinterpret(old, bits, ty) }
    }

    /// Flags that are not constant count as all that a buffer or local memory could need.
    pub fn barrier(&mut self, call: &Call, op: Op) -> Id {
        let name = call.overload.name;
        let flags = self.constant_argument(call, "flags").unwrap_or(LOCAL_FENCE | GLOBAL_FENCE);
        let kinds = [
            (LOCAL_FENCE, MemorySemantics::WORKGROUP_MEMORY),
            (GLOBAL_FENCE, MemorySemantics::UNIFORM_MEMORY),
            (IMAGE_FENCE, MemorySemantics::IMAGE_MEMORY),
        ];
        let memory: MemorySemantics = kinds.into_iter().filter(|(flag, _)| flags & flag != 0).map(|it| it.1).collect();
        self.orders_buffers |= flags & GLOBAL_FENCE != 0;
        let implied =
            [("read_mem_fence", 2), ("write_mem_fence", 3)].into_iter().find(|it| it.0 == name).map_or(4, |it| it.1);
        let order = ordering(self.constant_argument(call, "order").unwrap_or(implied), op);
        let semantics = if memory.is_empty() || order.is_empty() { 0 } else { (order | memory).bits() };
        let waiting = if name.starts_with("sub_group") { Scope::Subgroup } else { Scope::Workgroup };
        // Programs use a fence on global memory to publish to other work-groups.
        let usual = if op == Op::MemoryBarrier && flags & GLOBAL_FENCE != 0 { Scope::Device } else { waiting };
        let scope = self.constant_argument(call, "scope").map_or(usual, scope_of);
        let operands = [waiting as u32, scope as u32, semantics].map(|number| self.word(number.into()));
        if op == Op::ControlBarrier {
            self.b.emit_void(op, &operands);
        } else if semantics != 0 {
            self.b.emit_void(op, &operands[1..]);
        }
        ir::NO_ID
    }
}
