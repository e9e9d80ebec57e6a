//! Sparse conditional constant propagation (Wegman and Zadeck).
//!
//! It assumes that a block is unreachable and a value constant until shown otherwise, so it finds
//! constants that go round a loop. It only replaces values: dead-branch elimination does the rest.

use std::rc::Rc;

use ir::cfg::Cfg;
use ir::{Function, Id, Inst, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dead_branches::taken;
use crate::context::{Context, Outcome};
use crate::effects::{Effect, effect};
use crate::fold::fold;
use crate::id_map::IdMap;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut constants = cx.id_map();
    cx.each_function(functions, |cx, function| {
        let mut solver = Solver {
            function,
            cfg: cx.graphs.cfg(function),
            constants: &mut constants,
            is_reached: vec![false; function.blocks.len()],
            edges: FxHashSet::default(),
            users: FxHashMap::default(),
            pending_edges: Vec::new(),
            pending_sites: Vec::new(),
        };
        solver.solve(cx);
        let mut changed = false;
        for inst in function.body_mut().filter(|inst| constants.get(inst.id) != NO_ID) {
            cx.replace_inst(inst, constants.get(inst.id));
            changed = true;
        }
        if changed {
            cx.commit(function);
        }
        changed
    })
}

/// A block's index, and an instruction's index in it.
type Site = (u32, u32);

struct Solver<'a> {
    function: &'a Function,
    cfg: Rc<Cfg>,
    /// The constant that each value is so far taken to be, or [`NO_ID`] if it varies. A block is
    /// visited after those that dominate it, so no value is asked for before it has been visited.
    constants: &'a mut IdMap<Id>,
    is_reached: Vec<bool>,
    /// The pairs of labels that execution can go between.
    edges: FxHashSet<(Id, Id)>,
    /// Who relied on each assumed constant. Those who already vary need no second look.
    users: FxHashMap<Id, Vec<Site>>,
    pending_edges: Vec<(Id, Id)>,
    pending_sites: Vec<Site>,
}

impl Solver<'_> {
    fn solve(&mut self, cx: &mut Context) {
        self.pending_edges.push((NO_ID, self.function.blocks[0].label));
        loop {
            if let Some(site) = self.pending_sites.pop() {
                self.visit(cx, site, false);
                continue;
            }
            let Some(edge) = self.pending_edges.pop() else { return };
            let Some(at) = self.cfg.block(edge.1).filter(|_| self.edges.insert(edge)) else { continue };
            let block = &self.function.blocks[at as usize];
            let is_first = !std::mem::replace(&mut self.is_reached[at as usize], true);
            let count = if is_first { block.insts.len() } else { block.phi_count() };
            (0..count as u32).for_each(|index| self.visit(cx, (at, index), is_first));
        }
    }

    fn visit(&mut self, cx: &mut Context, site: Site, is_first: bool) {
        let block = &self.function.blocks[site.0 as usize];
        let inst = &block.insts[site.1 as usize];
        if inst.id == NO_ID {
            let is_conditional = matches!(inst.op, Op::BranchConditional | Op::Switch);
            let condition = if is_conditional { self.constant(cx, inst.arg(0), site) } else { None };
            match condition.and_then(|condition| taken(cx, inst, condition)) {
                Some(target) => self.pending_edges.push((block.label, target)),
                None => self.pending_edges.extend(inst.targets().map(|target| (block.label, target))),
            }
            return;
        }
        let before = self.constants.get(inst.id);
        if !is_first && before == NO_ID {
            return;
        }
        let now = self.evaluate(cx, inst, block.label, site).unwrap_or(NO_ID);
        if is_first {
            self.constants.set(inst.id, now);
        } else if now != before {
            self.constants.set(inst.id, NO_ID);
            self.pending_sites.extend(self.users.remove(&inst.id).into_iter().flatten());
        }
    }

    /// The constant that `id` is for now. `user` is visited again if that changes.
    fn constant(&mut self, cx: &Context, id: Id, user: Site) -> Option<Id> {
        match self.constants.get(id) {
            NO_ID => cx.is_constant(id).then_some(id),
            constant => {
                self.users.entry(id).or_default().push(user);
                Some(constant)
            }
        }
    }

    fn evaluate(&mut self, cx: &mut Context, inst: &Inst, label: Id, site: Site) -> Option<Id> {
        if inst.op == Op::Phi {
            let mut agreed = None;
            for pair in inst.args.chunks_exact(2) {
                if self.edges.contains(&(pair[1], label)) {
                    let constant = self.constant(cx, pair[0], site)?;
                    if *agreed.get_or_insert(constant) != constant {
                        return None;
                    }
                }
            }
            return agreed;
        }
        let first = inst.arg(if inst.op == Op::ExtInst { 2 } else { 0 });
        if (self.constants.get(first) == NO_ID && !cx.is_constant(first))
            || !matches!(effect(cx, inst), Effect::Pure | Effect::Guarded)
        {
            return None;
        }
        let mut known = inst.clone();
        known.for_each_id_mut(|id| *id = self.constant(cx, *id, site).unwrap_or(*id));
        fold(cx, &known)
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn finds_a_constant_that_goes_round_a_loop() {
        let body = "
            %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2  OpBranch %head
            %head = OpLabel  %one = OpPhi %int %i1 %entry %square %head  %n = OpPhi %int %i0 %entry %n1 %head
            %square = OpIMul %int %one %one  %n1 = OpIAdd %int %n %square
            OpLoopMerge %done %head None  OpBranchConditional %c %head %done
            %done = OpLabel  OpStore %out_i %n1  OpReturn";
        Shader::with_body(body).check(
            "ccp",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            OpBranch %_head
            %_head = OpLabel
            %_n = OpPhi %int %int_0 %_entry %_n1 %_head
            %_n1 = OpIAdd %int %_n %int_1
            OpLoopMerge %_done %_head None
            OpBranchConditional %_c %_head %_done
            %_done = OpLabel
            OpStore %out_i %_n1
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_specialisation_constant_is_not_a_constant() {
        let declarations = "%spec = OpSpecConstant %int 1";
        let body = "%r = OpIAdd %int %spec %i1  OpStore %out_i %r  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check_unchanged("ccp");
    }
}
