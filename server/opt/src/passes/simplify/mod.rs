//! Rewrites each instruction from what defines its operands. No rule adds an instruction.

mod algebra;
mod composites;
mod vectors;

use ir::{Function, Id, Inst, NO_ID, Op, Words};

use crate::context::{Context, Outcome, mark, rewrite};
use crate::fold::fold;
use crate::id_map::IdMap;
use crate::memory::is_chain;

/// One rewrite can open the way to another.
const MOST_REWRITES: usize = 16;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    // The rules count a vector's components, and there the count can be a specialisation constant.
    if cx.has(spirv::Capability::LongVectorEXT) {
        return Ok(false);
    }
    let mut sites = cx.id_map();
    cx.each_function(functions, |cx, function| {
        let mut changed = false;
        for at in 0..function.blocks.len() {
            for index in 0..function.blocks[at].insts.len() {
                cx.resolve_operands(&mut function.blocks[at].insts[index]);
                changed |= simplify_at(cx, function, &sites, at, index);
                let id = function.blocks[at].insts[index].id;
                if id != NO_ID {
                    sites.set(id, (at as u32 + 1, index as u32));
                }
            }
        }
        if changed {
            cx.commit(function);
        }
        changed
    })
}

fn simplify_at(cx: &mut Context, function: &mut Function, sites: &IdMap<(u32, u32)>, at: usize, index: usize) -> bool {
    for done in 0..MOST_REWRITES {
        let inst = &function.blocks[at].insts[index];
        let simpler = simplify(cx, Code { function, sites }, inst);
        let inst = &mut function.blocks[at].insts[index];
        match simpler {
            Some(Simpler::Value(value))
                if cx.type_of(value) == inst.ty
                    && (inst.op != Op::CopyObject || cx.keeps_uniformity(inst.id, value)) =>
            {
                cx.replace_inst(inst, value);
                return true;
            }
            Some(Simpler::Inst(op, args))
                if (op != inst.op || args != inst.args) && cx.marks(inst.id) & mark::OTHER == 0 =>
            {
                rewrite(inst, op, &args);
            }
            _ => return done > 0,
        }
    }
    true
}

/// A simpler way to an instruction's result.
enum Simpler {
    Value(Id),
    Inst(Op, Words),
}

impl Simpler {
    fn inst(op: Op, args: &[u32]) -> Option<Simpler> {
        Some(Simpler::Inst(op, Words::from_slice(args)))
    }

    /// An instruction whose operands are `head`, then `tail`.
    fn joined(op: Op, head: &[u32], tail: &[u32]) -> Option<Simpler> {
        Some(Simpler::Inst(op, head.iter().chain(tail).copied().collect()))
    }
}

/// The instructions simplified so far.
#[derive(Clone, Copy)]
struct Code<'a> {
    function: &'a Function,
    /// One more than each value's block, and its index there.
    sites: &'a IdMap<(u32, u32)>,
}

impl<'a> Code<'a> {
    #[inline]
    fn def(self, id: Id) -> Option<&'a Inst> {
        let (block, index) = self.sites.get(id);
        self.function.blocks.get((block as usize).wrapping_sub(1))?.insts.get(index as usize)
    }

    #[inline]
    fn def_by(self, id: Id, op: Op) -> Option<&'a Inst> {
        self.def(id).filter(|inst| inst.op == op)
    }
}

fn simplify(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let first = inst.arg(0);
    match inst.op {
        Op::Load | Op::Store | Op::Branch | Op::Variable => None,
        Op::CopyObject => Some(Simpler::Value(first)),
        Op::Phi => phi(cx, inst),
        Op::AccessChain | Op::InBoundsAccessChain => chain(cx, code, inst),
        Op::Image => Some(Simpler::Value(code.def_by(first, Op::SampledImage)?.arg(0))),
        Op::BranchConditional if inst.args.len() == 3 => {
            Simpler::inst(inst.op, &[code.def_by(first, Op::LogicalNot)?.arg(0), inst.arg(2), inst.arg(1)])
        }
        _ => fold(cx, inst).map(Simpler::Value).or_else(|| match inst.op {
            Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle if cx.vector_size(inst.ty).is_some() => {
                vectors::rebuild(cx, code, inst)
            }
            Op::CompositeExtract => composites::extract(cx, code, inst),
            Op::CompositeInsert => composites::insert(cx, code, inst),
            Op::CompositeConstruct => composites::construct(cx, code, inst),
            Op::CopyLogical => composites::copy_logical(cx, code, inst),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => composites::constant_lane(cx, inst),
            _ => algebra::simplify(cx, code, inst),
        }),
    }
}

fn phi(cx: &Context, phi: &Inst) -> Option<Simpler> {
    let values = || phi.args.iter().copied().step_by(2).filter(|&value| value != phi.id);
    let first = values().find(|&value| !cx.is_undef(value)).or_else(|| values().next())?;
    // An undefined value can be taken to be `first`, provided that `first` exists along its edge.
    let is_everywhere = cx.global(first).is_some();
    values().all(|value| value == first || (is_everywhere && cx.is_undef(value))).then_some(Simpler::Value(first))
}

fn chain(cx: &Context, code: Code, chain: &Inst) -> Option<Simpler> {
    if chain.args.len() == 1 {
        return Some(Simpler::Value(chain.arg(0)));
    }
    let base = code.def(chain.arg(0)).filter(|base| is_chain(base) && cx.marks(base.id) & !cx.marks(chain.id) == 0)?;
    Simpler::joined(if base.op == chain.op { chain.op } else { Op::AccessChain }, &base.args, chain.args_from(1))
}
