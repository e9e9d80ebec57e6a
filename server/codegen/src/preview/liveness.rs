//! How many scalars a function must hold at once.

use ir::cfg::{Cfg, Edges};
use ir::{Function, Id, Inst, Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The scalars in a value of each type. Pointers and resources are left out: they take no ordinary register.
pub(super) struct Widths(FxHashMap<Id, u32>);

impl Widths {
    pub fn new(module: &Module) -> Widths {
        let (mut widths, definitions) = (Widths(FxHashMap::default()), module.definitions());
        for ty in &module.globals {
            let width = match ty.op {
                Op::TypeBool | Op::TypeInt | Op::TypeFloat => 1,
                Op::TypeVector | Op::TypeMatrix => widths.of(ty.arg(0)).saturating_mul(ty.arg(1)),
                Op::TypeArray => widths.of(ty.arg(0)).saturating_mul(definitions.constant(ty.arg(1)).unwrap_or(1)),
                Op::TypeStruct => ty.args.iter().map(|&member| widths.of(member)).fold(0, u32::saturating_add),
                _ => continue,
            };
            widths.0.insert(ty.id, width);
        }
        widths
    }

    pub fn of(&self, ty: Id) -> u32 {
        self.0.get(&ty).copied().unwrap_or(0)
    }
}

#[derive(Clone, Copy)]
struct Value {
    block: u32,
    width: u64,
}

/// The most scalars that are live at any one point. `inside` gives those that an instruction needs while it runs.
pub(super) fn peak(function: &Function, widths: &Widths, inside: impl Fn(&Inst) -> u32) -> u32 {
    let parameters = function.parameters.iter().map(|inst| (0, inst));
    let body = (0..).zip(&function.blocks).flat_map(|(index, block)| block.insts.iter().map(move |inst| (index, inst)));
    let value = |(block, inst): (u32, &Inst)| (inst.id, Value { block, width: widths.of(inst.ty).into() });
    let values: FxHashMap<Id, Value> = parameters.chain(body).map(value).filter(|(_, it)| it.width > 0).collect();
    let width = |id: Id| values.get(&id).map_or(0, |value| value.width);
    let mut most = 0;
    for (block, mut live) in function.blocks.iter().zip(live_at_ends(function, &values)) {
        let mut scalars: u64 = live.iter().copied().map(width).sum();
        for inst in block.insts.iter().rev().take_while(|inst| inst.op != Op::Phi) {
            most = most.max(scalars);
            scalars -= if live.remove(&inst.id) { width(inst.id) } else { 0 };
            most = most.max(scalars + u64::from(inside(inst)));
            inst.for_each_id(|id| scalars += if values.contains_key(&id) && live.insert(id) { width(id) } else { 0 });
        }
        most = most.max(scalars);
    }
    most.try_into().unwrap_or(u32::MAX)
}

/// Walks back from each use to the definition.
fn live_at_ends(function: &Function, values: &FxHashMap<Id, Value>) -> Vec<FxHashSet<Id>> {
    let cfg = Cfg::new(function, Edges::Branches);
    let mut live = vec![FxHashSet::default(); function.blocks.len()];
    let mut pending: Vec<(u32, Id)> = Vec::new();
    let enters = |block: u32, id: Id, pending: &mut Vec<(u32, Id)>| {
        if values.get(&id).is_some_and(|value| value.block != block) {
            pending.extend(cfg.predecessors.of(block).iter().map(|&earlier| (earlier, id)));
        }
    };
    for (index, block) in (0..).zip(&function.blocks) {
        for inst in &block.insts {
            if inst.op == Op::Phi {
                let incoming = inst.args.chunks_exact(2).filter(|pair| values.contains_key(&pair[0]));
                pending.extend(incoming.filter_map(|pair| Some((cfg.block(pair[1])?, pair[0]))));
            } else {
                inst.for_each_id(|id| enters(index, id, &mut pending));
            }
            while let Some((block, id)) = pending.pop() {
                if live[block as usize].insert(id) {
                    enters(block, id, &mut pending);
                }
            }
        }
    }
    live
}
