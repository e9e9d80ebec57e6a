//! For memory that cannot be promoted: a load takes the value last loaded or stored there, and a
//! store goes if another overwrites it before anything can see it.

use ir::{Function, Id, Inst, Op, Words};
use rustc_hash::FxHashMap;
use spirv::{Decoration, StorageClass};

use crate::context::{Context, Outcome, delete, mark, rewrite};
use crate::effects::{Effect, effect};
use crate::memory::{Memory, Roots, is_chain};

/// How many places are tracked at once, which keeps the pass linear.
const MOST_FACTS: usize = 32;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut roots = Roots::new(cx);
    cx.each_function(functions, |cx, function| {
        let mut accesses = 0;
        for inst in function.body() {
            roots.note(inst);
            accesses +=
                usize::from(matches!(inst.op, Op::Load | Op::Store) && roots.memory(cx, inst) == Memory::Ordinary);
        }
        accesses > 1 && Forwarder { roots: &roots, paths: FxHashMap::default(), changed: false }.forward(cx, function)
    })
}

/// What memory is known to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    pointer: Id,
    value: Id,
    /// The index in this block of the store that put it there, while nothing can have seen it.
    unseen_store: Option<usize>,
}

struct Forwarder<'a> {
    roots: &'a Roots,
    /// The ids of the indices from each access chain's root.
    paths: FxHashMap<Id, Words>,
    changed: bool,
}

impl Forwarder<'_> {
    fn forward(mut self, cx: &mut Context, function: &mut Function) -> bool {
        let cfg = cx.graphs.cfg(function);
        let mut at_end: Vec<Vec<Fact>> = Vec::with_capacity(function.blocks.len());
        for (block, at) in function.blocks.iter_mut().zip(0..) {
            // A back edge has no facts yet, so a loop starts with none.
            let mut incoming =
                cfg.predecessors.of(at).iter().map(|&from| at_end.get(from as usize).map_or(&[][..], Vec::as_slice));
            let mut facts = incoming.next().unwrap_or_default().to_vec();
            incoming.for_each(|others| facts.retain(|fact| others.contains(fact)));
            for index in 0..block.insts.len() {
                self.step(cx, &mut block.insts, index, &mut facts);
            }
            facts.iter_mut().for_each(|fact| fact.unseen_store = None);
            at_end.push(facts);
        }
        if self.changed {
            cx.commit_walked(function);
        }
        self.changed
    }

    fn step(&mut self, cx: &mut Context, insts: &mut [Inst], index: usize, facts: &mut Vec<Fact>) {
        let inst = &mut insts[index];
        cx.resolve_operands(inst);
        if is_chain(inst) {
            self.paths.insert(inst.id, [self.path(inst.arg(0)), inst.args_from(1)].concat().into());
        }
        match effect(cx, inst) {
            Effect::Load | Effect::Store => match self.roots.memory(cx, inst) {
                Memory::ReadOnly => {}
                Memory::Ordinary if inst.op == Op::Load => self.load(cx, inst, facts),
                Memory::Ordinary => self.store(cx, insts, index, facts),
                Memory::Coherent | Memory::Volatile => facts.clear(),
            },
            Effect::Observes => facts.iter_mut().for_each(|fact| fact.unseen_store = None),
            Effect::Unknown => facts.clear(),
            _ => {}
        }
        if facts.len() > MOST_FACTS {
            facts.remove(0);
        }
    }

    fn load(&mut self, cx: &mut Context, load: &mut Inst, facts: &mut Vec<Fact>) {
        let pointer = load.arg(0);
        let known = facts.iter().rev().filter(|fact| cx.marks(fact.value) & mark::OTHER == 0);
        let known = known
            .filter_map(|fact| Some((fact.value, self.part_of(cx, fact, pointer)?)))
            .min_by_key(|(_, path)| path.len());
        match known.filter(|_| cx.is_data(load.ty)) {
            Some((value, path)) if path.is_empty() => cx.replace_inst(load, value),
            Some((value, path)) => rewrite(load, Op::CompositeExtract, &[&[value], &path[..]].concat()),
            None => {
                facts
                    .iter_mut()
                    .filter(|fact| self.may_overlap(cx, fact.pointer, pointer))
                    .for_each(|fact| fact.unseen_store = None);
                return facts.push(Fact { pointer, value: load.id, unseen_store: None });
            }
        }
        self.changed = true;
    }

    fn store(&mut self, cx: &Context, insts: &mut [Inst], index: usize, facts: &mut Vec<Fact>) {
        let (pointer, value) = (insts[index].arg(0), insts[index].arg(1));
        for fact in facts.iter().filter(|fact| self.remainder(fact.pointer, pointer) == Some(&[])) {
            if let Some(earlier) = fact.unseen_store {
                delete(&mut insts[earlier]);
                self.changed = true;
                break;
            }
        }
        facts.retain(|fact| !self.may_overlap(cx, fact.pointer, pointer));
        facts.push(Fact { pointer, value, unseen_store: Some(index) });
    }

    fn path(&self, pointer: Id) -> &[Id] {
        self.paths.get(&pointer).map_or(&[], |path| path)
    }

    /// The indices that lead on from `outer` to `inner`, if `inner` is certainly within it.
    fn remainder(&self, outer: Id, inner: Id) -> Option<&[Id]> {
        (self.roots.of(outer) == self.roots.of(inner)).then(|| self.path(inner).strip_prefix(self.path(outer)))?
    }

    /// The literal indices of what `pointer` points to, within the value of `fact`.
    fn part_of(&self, cx: &Context, fact: &Fact, pointer: Id) -> Option<Words> {
        let mut ty = cx.type_of(fact.value);
        let step = |&index: &Id| {
            let part = cx.index(index)?;
            ty = cx.part_type(ty, part)?;
            // Narrow types may be allowed in loads and stores, and nowhere else.
            cx.scalar_type(ty)
                .is_some_and(|ty| !matches!(ty.op, Op::TypeInt | Op::TypeFloat) || ty.arg(0) >= 32)
                .then_some(part)
        };
        self.remainder(fact.pointer, pointer)?.iter().map(step).collect()
    }

    fn may_overlap(&self, cx: &Context, a: Id, b: Id) -> bool {
        let (root_a, root_b) = (self.roots.of(a), self.roots.of(b));
        if root_a == root_b {
            // Two elements of an array of buffers can be one buffer.
            let is_array = matches!(cx.global_op(cx.pointee(cx.type_of(root_a))), Op::TypeArray | Op::TypeRuntimeArray);
            let skipped = usize::from(is_array && is_buffer(cx, a));
            let differ = |(&x, &y): (&Id, &Id)| cx.scalar(x).zip(cx.scalar(y)).is_some_and(|(x, y)| x != y);
            return !self.path(a).iter().zip(self.path(b)).skip(skipped).any(differ);
        }
        let is_own_memory = |root| {
            self.roots.local(root) == root
                || (cx.global_op(root) == Op::Variable && cx.decoration(root, Decoration::Aliased).is_none())
        };
        let is_generic = |pointer| cx.storage_class(pointer) == Some(StorageClass::Generic);
        let may_share_class = cx.storage_class(a) == cx.storage_class(b) || is_generic(a) || is_generic(b);
        (is_buffer(cx, a) && is_buffer(cx, b)) || (may_share_class && !(is_own_memory(root_a) && is_own_memory(root_b)))
    }
}

/// The application can bind the same memory to any two of these.
fn is_buffer(cx: &Context, pointer: Id) -> bool {
    use StorageClass::*;
    matches!(cx.storage_class(pointer), Some(Uniform | StorageBuffer | PhysicalStorageBuffer | CrossWorkgroup))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{BUFFERS, Shader};

    #[test]
    fn forwards_past_a_store_to_another_member() {
        let body = "
            %p = OpAccessChain %ps_int %a %i0  %q = OpAccessChain %ps_int %a %i1
            OpStore %p %i1  OpStore %p %i2  OpStore %q %i3  %r = OpLoad %int %p  OpStore %out_i %r  OpReturn";
        Shader { body, ..BUFFERS }.check(
            "forward-loads-and-stores",
            expect![[r#"
            %_entry = OpLabel
            %_p = OpAccessChain %ptr_StorageBuffer_int %a %int_0
            %_q = OpAccessChain %ptr_StorageBuffer_int %a %int_1
            OpStore %_p %int_2
            OpStore %_q %int_3
            OpStore %out_i %int_2
            OpReturn
        "#]],
        );
    }

    #[test]
    fn stops_at_another_buffer_and_at_a_barrier() {
        let declarations = &format!(
            "{}
            %release = OpConstant %int 0x48",
            BUFFERS.declarations
        );
        let body = "
            %p = OpAccessChain %ps_int %a %i0  %q = OpAccessChain %ps_int %b %i1
            OpStore %p %i1  OpStore %q %i3  %r = OpLoad %int %p  OpMemoryBarrier %i1 %release  %s = OpLoad %int %p
            OpReturn";
        Shader { declarations, body, ..BUFFERS }.check_unchanged("forward-loads-and-stores");
    }

    #[test]
    fn coherent_memory_is_read_again() {
        let decorations = &format!("{} OpMemberDecorate %Data 0 Coherent", BUFFERS.decorations);
        let body = "
            %p = OpAccessChain %ps_int %a %i0  OpStore %p %i1  %r = OpLoad %int %p  OpStore %p %r  OpReturn";
        Shader { decorations, body, ..BUFFERS }.check_unchanged("forward-loads-and-stores");
    }
}
