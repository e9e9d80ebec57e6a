//! Mends uses that a change of control flow has cut off from their definitions.

use ir::cfg::Dominators;
use ir::{Function, Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;

use crate::context::{Context, statement};
use crate::memory::is_chain;

/// Pointers and handles are rebuilt from at most this many instructions in a row.
const DEEPEST_REBUILD: usize = 16;

/// Gives each block its own copy of the `OpSampledImage`s that it uses, as SPIR-V demands.
pub(crate) fn sampled_images(cx: &mut Context, function: &mut Function) {
    if cx.combines_samplers && function.blocks.len() > 1 && function.body().any(|inst| inst.op == Op::SampledImage) {
        dominance(cx, function);
    }
}

/// A value that no longer dominates a use reaches it through a new variable. A pointer or a handle
/// cannot, and is computed again.
pub(crate) fn dominance(cx: &mut Context, function: &mut Function) {
    let cfg = cx.graphs.cfg(function);
    let mut repair = Repair {
        dominators: Dominators::new(&cfg),
        homes: FxHashMap::default(),
        recipes: FxHashMap::default(),
        spills: FxHashMap::default(),
        variables: Vec::new(),
    };
    for (block, at) in function.blocks.iter().zip(0..) {
        for inst in block.insts.iter().filter(|inst| inst.id != NO_ID) {
            repair.homes.insert(inst.id, at);
            let is_recipe =
                is_chain(inst) || matches!(inst.op, Op::Load | Op::CopyObject | Op::Image | Op::SampledImage);
            if (is_recipe || inst.op == Op::ImageTexelPointer) && !cx.is_data(inst.ty) {
                repair.recipes.insert(inst.id, inst.clone());
            }
        }
    }
    let mut at_ends: Vec<Vec<Inst>> = vec![Vec::new(); function.blocks.len()];
    for &at in &cfg.order {
        let block = &mut function.blocks[at as usize];
        let mut insts = Vec::with_capacity(block.insts.len());
        let end = block.body_end();
        let mut tail = block.insts.split_off(end);
        for mut inst in block.insts.drain(..) {
            if inst.op == Op::Phi {
                for pair in inst.args.chunks_exact_mut(2) {
                    if let Some(parent) = cfg.block(pair[1]).filter(|&parent| cfg.is_reachable(parent)) {
                        pair[0] = repair.reach(cx, pair[0], parent, &mut at_ends[parent as usize], 0);
                    }
                }
            } else {
                inst.for_each_id_mut(|id| *id = repair.reach(cx, *id, at, &mut insts, 0));
            }
            insts.push(inst);
        }
        tail.iter_mut().for_each(|inst| inst.for_each_id_mut(|id| *id = repair.reach(cx, *id, at, &mut insts, 0)));
        insts.append(&mut tail);
        block.insts = insts;
    }
    for (block, loads) in function.blocks.iter_mut().zip(at_ends) {
        let spill = |inst: &Inst| Some(statement(Op::Store, &[*repair.spills.get(&inst.id)?, inst.id], inst));
        let added: Vec<Inst> = block.insts.iter().filter_map(spill).chain(loads).collect();
        let end = block.body_end();
        block.insts.splice(end..end, added);
    }
    function.blocks[0].insts.splice(0..0, repair.variables);
}

struct Repair {
    dominators: Dominators,
    homes: FxHashMap<Id, u32>,
    recipes: FxHashMap<Id, Inst>,
    /// The variable that carries each value that needs one.
    spills: FxHashMap<Id, Id>,
    variables: Vec<Inst>,
}

impl Repair {
    /// An id for `value` that can be used in `block`, after whatever this adds to `code`.
    fn reach(&mut self, cx: &mut Context, value: Id, block: u32, code: &mut Vec<Inst>, depth: usize) -> Id {
        let Some(&home) = self.homes.get(&value).filter(|&&home| home != block) else { return value };
        let recipe = self.recipes.get(&value);
        if self.dominators.dominates(home, block) && recipe.is_none_or(|recipe| recipe.op != Op::SampledImage) {
            return value;
        }
        let inst = match recipe.filter(|_| depth < DEEPEST_REBUILD).cloned() {
            Some(mut copy) => {
                copy.for_each_id_mut(|id| *id = self.reach(cx, *id, block, code, depth + 1));
                Inst { id: cx.fresh_like(value), ..copy }
            }
            None => {
                let (ty, nowhere) = (cx.type_of(value), Inst::void(Op::Nop, &[]));
                let variable = *self.spills.entry(value).or_insert_with(|| {
                    let variable = cx.new_variable(ty, &nowhere);
                    self.variables.push(variable.clone());
                    variable.id
                });
                cx.new_inst(Op::Load, ty, &[variable], &nowhere)
            }
        };
        let id = inst.id;
        code.push(inst);
        id
    }
}
