//! Keeps what has an effect, what that needs, and the selections and loops that control it. A loop
//! with no effect is assumed to end.

use ir::cfg::{Adjacency, NO_BLOCK};
use ir::{Function, Id, Inst, NO_ID, Op};
use rustc_hash::FxHashMap;

use crate::context::{Context, Outcome};
use crate::effects::{Effect, effect};
use crate::flow::{self, Structure};
use crate::id_map::IdMap;
use crate::memory::{Memory, Roots};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let (mut roots, mut unmarked) = (Roots::new(cx), cx.id_map());
    cx.each_function(functions, |cx, function| {
        let structure = cx.graphs.structure(function);
        let mut marker = Marker::new(function, &structure, &mut unmarked);
        marker.mark_effects(cx, &mut roots);
        marker.propagate();
        let Marker { is_live, starts, is_construct_live, .. } = marker;
        let before = function.size();
        let mut has_dead_construct = false;
        for (at, block) in function.blocks.iter_mut().enumerate() {
            let (end, mut index) = (block.body_end(), 0);
            block.insts.retain(|_| {
                index += 1;
                index > end || is_live[starts[at] as usize + index - 1]
            });
            if let Some(merge) = block.merge().map(|merge| merge.arg(0)).filter(|_| !is_construct_live[at]) {
                flow::remove_merge(block);
                flow::branch_to(block, merge);
                has_dead_construct = true;
            }
        }
        if has_dead_construct {
            flow::normalise(cx, function);
        }
        function.size() < before
    })
}

/// A block's index, and an instruction's index in it.
type Site = (u32, u32);

enum Work {
    Inst(Site),
    Construct(u32),
}

struct Marker<'a> {
    function: &'a Function,
    structure: &'a Structure,
    /// For each value not yet marked, one more than its block, and its index there.
    unmarked: &'a mut IdMap<Site>,
    /// Where each block's instructions start in `is_live`.
    starts: Vec<u32>,
    is_live: Vec<bool>,
    is_construct_live: Vec<bool>,
    /// For each header, the blocks whose branches matter once its construct does.
    branches: Adjacency,
    /// The stores to each local variable, which matter once anything else uses it.
    stores: FxHashMap<Id, Vec<Site>>,
    pending: Vec<Work>,
}

impl<'a> Marker<'a> {
    fn new(function: &'a Function, structure: &'a Structure, unmarked: &'a mut IdMap<Site>) -> Self {
        let Structure { cfg, nesting, header_of } = structure;
        let (mut starts, mut total, mut branches) = (Vec::new(), 0, Vec::new());
        for (block, at) in function.blocks.iter().zip(0..) {
            starts.push(total);
            total += block.insts.len() as u32;
            let own = nesting.innermost(at);
            if own != NO_BLOCK && block.insts.last().is_some_and(|last| last.op != Op::Branch) {
                branches.push((own, at));
            }
            let headers = cfg.successors.of(at).iter().map(|&target| header_of[target as usize]);
            branches.extend(
                headers
                    .filter(|&header| header != NO_BLOCK && header != own && header <= at)
                    .map(|header| (header, at)),
            );
        }
        Marker {
            function,
            structure,
            unmarked,
            starts,
            is_live: vec![false; total as usize],
            is_construct_live: vec![false; function.blocks.len()],
            branches: Adjacency::from_pairs(function.blocks.len(), branches.iter().copied()),
            stores: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    fn mark_effects(&mut self, cx: &Context, roots: &mut Roots) {
        let Structure { cfg, nesting, .. } = self.structure;
        for (block, at) in self.function.blocks.iter().zip(0..) {
            for (inst, index) in block.insts.iter().zip(0..) {
                roots.note(inst);
                if inst.id != NO_ID {
                    self.unmarked.set(inst.id, (at + 1, index));
                }
                match effect(cx, inst) {
                    Effect::Load | Effect::Store if roots.memory(cx, inst) == Memory::Volatile => {
                        self.mark((at, index))
                    }
                    Effect::Store if roots.local(inst.arg(0)) != NO_ID => {
                        self.stores.entry(roots.local(inst.arg(0))).or_default().push((at, index));
                    }
                    Effect::Store | Effect::Unknown => self.mark((at, index)),
                    _ => {}
                }
            }
            // Skipping a construct that never ends would run into its unreachable merge block.
            let merge = nesting.merge[at as usize];
            if nesting.innermost(at) == NO_BLOCK || (merge != NO_BLOCK && !cfg.is_reachable(merge)) {
                self.mark_branch(at);
            }
        }
    }

    fn mark(&mut self, site: Site) {
        if !std::mem::replace(&mut self.is_live[(self.starts[site.0 as usize] + site.1) as usize], true) {
            self.pending.push(Work::Inst(site));
        }
    }

    fn mark_branch(&mut self, block: u32) {
        self.mark((block, self.function.blocks[block as usize].insts.len() as u32 - 1));
    }

    fn mark_construct(&mut self, header: u32) {
        if self.is_construct_live.get_mut(header as usize).is_some_and(|is_live| !std::mem::replace(is_live, true)) {
            self.pending.push(Work::Construct(header));
        }
    }

    fn propagate(&mut self) {
        let (function, nesting) = (self.function, &self.structure.nesting);
        while let Some(work) = self.pending.pop() {
            match work {
                Work::Inst((at, index)) => {
                    let insts = &function.blocks[at as usize].insts;
                    // A selection's header runs outside the selection, and a loop's inside the loop.
                    let is_inside = index as usize + 1 == insts.len() || nesting.is_loop(at);
                    self.mark_construct(if is_inside { nesting.innermost(at) } else { nesting.parent[at as usize] });
                    self.mark_needs(&insts[index as usize]);
                }
                Work::Construct(header) => {
                    self.mark_construct(nesting.parent[header as usize]);
                    (0..self.branches.of(header).len()).for_each(|nth| self.mark_branch(self.branches.of(header)[nth]));
                }
            }
        }
    }

    fn mark_needs(&mut self, inst: &Inst) {
        inst.for_each_id(|id| {
            if let (block @ 1.., index) = self.unmarked.get(id) {
                self.unmarked.set(id, (0, 0));
                self.mark((block - 1, index));
            }
        });
        if inst.op == Op::Phi {
            let cfg = &self.structure.cfg;
            inst.args
                .iter()
                .skip(1)
                .step_by(2)
                .filter_map(|&parent| cfg.block(parent))
                .for_each(|parent| self.mark_branch(parent));
        } else if inst.op == Op::Variable {
            self.stores.remove(&inst.id).into_iter().flatten().for_each(|store| self.mark(store));
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{Shader, squaring_loop};

    #[test]
    fn a_loop_without_effects_goes() {
        let body = &squaring_loop("%x", "None", "OpBranch %next").replace("%out_i %sum", "%out_i %x");
        Shader::with_body(body).check(
            "eliminate-dead-code-aggressive merge-blocks",
            expect![[r#"
            %_entry = OpLabel
            %_x = OpLoad %int %in_i
            OpStore %out_i %_x
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_break_from_a_live_loop_stays() {
        let end_of_body = "
            %big = OpSLessThan %bool %i3 %sum1
            OpSelectionMerge %stay None  OpBranchConditional %big %leave %stay
            %leave = OpLabel  OpBranch %done
            %stay = OpLabel  OpBranch %next";
        let body = &squaring_loop("%i2", "None", end_of_body);
        Shader::with_body(body).check_unchanged("eliminate-dead-code-aggressive");
    }

    #[test]
    fn stores_to_an_unread_local_go_and_a_volatile_load_stays() {
        let body = "
            %v = OpVariable %p_int Function  %i = OpLoad %int %in_i  OpStore %v %i
            %x = OpLoad %float %in_f Volatile  OpReturn";
        Shader::with_body(body).check(
            "eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_x = OpLoad %float %in_f Volatile
            OpReturn
        "#]],
        );
    }
}
