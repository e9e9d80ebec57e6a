//! Turns local variables into SSA values, placing phis at iterated dominance frontiers (Cytron et al.).
//!
//! An access chain with constant indices becomes an extract or an insert, so vectors and matrices
//! need no splitting first.

use ir::cfg::{Adjacency, Cfg, Dominators, NO_BLOCK};
use ir::{Function, Id, Inst, NO_ID, Op, Origin, Words};
use spirv::Decoration;

use super::scalar_replacement::MOST_PARTS;
use crate::context::{Context, Outcome, delete, rewrite};
use crate::id_map::IdMap;
use crate::memory::{self, is_chain};
use crate::repair;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut tables = None;
    cx.each_function(functions, |cx, function| {
        if function.blocks[0].insts.first().is_none_or(|first| !first.is_variable()) {
            return false;
        }
        let (numbers, origins) = tables.get_or_insert_with(|| (cx.id_map(), cx.id_map()));
        Promoter { numbers, origins, places: Vec::new(), variables: Vec::new() }.promote(cx, function)
    })
}

struct Variable {
    ty: Id,
    position: ir::Position,
    origin: Origin,
    /// Its value at the point that the walk has reached, or [`NO_ID`] if undefined.
    value: Id,
    is_stuck: bool,
    /// The last block seen to store it, and to need its value from before.
    last_store: u32,
    last_need: u32,
}

/// What a pointer into a variable points to.
struct Place {
    variable: u32,
    path: Words,
    /// The id of an index into a vector variable that isn't constant.
    lane: Option<Id>,
}

struct Promoter<'a> {
    /// One more than each pointer's index in `places`.
    numbers: &'a mut IdMap<u32>,
    /// The variable that each value was first stored to, for the listing to name it after.
    origins: &'a mut IdMap<Origin>,
    places: Vec<Place>,
    variables: Vec<Variable>,
}

/// Pairs of a variable and a block.
type Sites = Vec<(u32, u32)>;

impl Promoter<'_> {
    fn place(&self, pointer: Id) -> Option<&Place> {
        self.places.get((self.numbers.get(pointer) as usize).wrapping_sub(1))
    }

    fn add_place(&mut self, pointer: Id, place: Place) {
        self.places.push(place);
        self.numbers.set(pointer, self.places.len() as u32);
    }

    fn promote(mut self, cx: &mut Context, function: &mut Function) -> bool {
        let (stores, needs) = self.survey(cx, function);
        if self.variables.iter().all(|variable| variable.is_stuck) {
            return false;
        }
        let cfg = cx.graphs.cfg(function);
        let dominators = Dominators::new(&cfg);
        let sites = self.phi_sites(cx, &cfg, &dominators, &stores, &needs);
        self.rename(cx, function, &cfg, &dominators, &sites);
        for inst in function.body_mut().filter(|inst| inst.origin == 0) {
            inst.origin = self.origins.get(inst.id);
        }
        cx.commit_walked(function);
        repair::sampled_images(cx, function);
        self.variables.iter().any(|variable| !variable.is_stuck)
    }

    /// Finds the variables, the blocks that store each, and those that read it before storing it.
    fn survey(&mut self, cx: &Context, function: &Function) -> (Sites, Sites) {
        let (mut stores, mut needs) = (Sites::new(), Sites::new());
        for (block, at) in function.blocks.iter().zip(0..) {
            for inst in &block.insts {
                if inst.op == Op::Variable {
                    self.add_variable(cx, inst);
                    stores.extend((inst.args.len() > 1).then_some((self.variables.len() as u32 - 1, at)));
                } else if is_chain(inst) {
                    self.add_chain(cx, inst);
                } else if let Some(place) = self.place(inst.arg(0)).filter(|_| matches!(inst.op, Op::Load | Op::Store))
                {
                    let (number, is_whole) = (place.variable, place.path.is_empty() && place.lane.is_none());
                    let variable = &mut self.variables[number as usize];
                    if (inst.op == Op::Load || !is_whole) && variable.last_store != at && variable.last_need != at {
                        variable.last_need = at;
                        needs.push((number, at));
                    }
                    if inst.op == Op::Store && std::mem::replace(&mut variable.last_store, at) != at {
                        stores.push((number, at));
                    }
                }
                if inst.op != Op::Phi {
                    memory::for_each_escape(inst, |id| self.stick(id));
                }
            }
        }
        // A phi can name a pointer that is defined later.
        let phis = function.blocks.iter().flat_map(|block| &block.insts[..block.phi_count()]);
        phis.for_each(|phi| phi.for_each_id(|id| self.stick(id)));
        (stores, needs)
    }

    #[inline]
    fn stick(&mut self, pointer: Id) {
        if let Some(number) = self.place(pointer).map(|place| place.variable) {
            self.variables[number as usize].is_stuck = true;
        }
    }

    fn add_variable(&mut self, cx: &Context, inst: &Inst) {
        self.add_place(inst.id, Place { variable: self.variables.len() as u32, path: Words::new(), lane: None });
        self.variables.push(Variable {
            ty: cx.pointee(inst.ty),
            position: inst.position,
            origin: inst.origin,
            value: inst.arg(1),
            is_stuck: cx.decoration(inst.id, Decoration::Volatile).is_some(),
            last_store: NO_BLOCK,
            last_need: NO_BLOCK,
        });
    }

    fn add_chain(&mut self, cx: &Context, chain: &Inst) {
        let Some(base) = self.place(chain.arg(0)) else { return };
        let mut place = Place { variable: base.variable, path: base.path.clone(), lane: base.lane };
        let mut ty = cx.pointee(cx.type_of(chain.arg(0)));
        for &index in chain.args_from(1) {
            let is_short = cx.part_count(ty).is_some_and(|count| count <= MOST_PARTS);
            match cx.index(index).filter(|_| is_short).and_then(|part| Some((part, cx.part_type(ty, part)?))) {
                Some((part, part_type)) => {
                    place.path.push(part);
                    ty = part_type;
                }
                None if place.path.is_empty() && cx.vector_size(ty).is_some() => place.lane = Some(index),
                None => return self.stick(chain.arg(0)),
            }
        }
        self.add_place(chain.id, place);
    }

    /// Pairs of a block and a variable that needs a phi there.
    fn phi_sites(&mut self, cx: &Context, cfg: &Cfg, dominators: &Dominators, stores: &Sites, needs: &Sites) -> Sites {
        let [stores, needs] =
            [stores, needs].map(|sites| Adjacency::from_pairs(self.variables.len(), sites.iter().copied()));
        let frontiers = frontiers(cfg, dominators);
        let mut last_given = vec![u32::MAX; cfg.rank.len()];
        let (mut sites, mut pending) = (Sites::new(), Vec::new());
        for (variable, number) in self.variables.iter_mut().zip(0..).filter(|(variable, _)| !variable.is_stuck) {
            let sees_one_store = |&need: &u32| match stores.of(number) {
                [] => true,
                &[store] => store != need && dominators.dominates(store, need),
                _ => false,
            };
            if needs.of(number).iter().all(sees_one_store) {
                continue;
            }
            if !cx.is_data(variable.ty) {
                variable.is_stuck = true;
                continue;
            }
            pending.extend_from_slice(stores.of(number));
            while let Some(block) = pending.pop() {
                for &join in frontiers.of(block) {
                    if std::mem::replace(&mut last_given[join as usize], number) != number {
                        sites.push((join, number));
                        pending.push(join);
                    }
                }
            }
        }
        sites
    }

    fn rename(&mut self, cx: &mut Context, function: &mut Function, cfg: &Cfg, dominators: &Dominators, sites: &Sites) {
        let phis_at =
            Adjacency::from_pairs(cfg.rank.len(), sites.iter().zip(0..).map(|(&(block, _), phi)| (block, phi)));
        let new_phi = |&(_, number): &(u32, u32)| {
            let Variable { ty, position, origin, .. } = self.variables[number as usize];
            Inst { position, origin, ..Inst::new(Op::Phi, ty, cx.fresh(ty), &[]) }
        };
        let mut phis: Vec<Inst> = sites.iter().map(new_phi).collect();
        // The values to restore on leaving a block's subtree, and where each open block's begin.
        let mut undo: Vec<(u32, Id)> = Vec::new();
        let mut open: Vec<(u32, usize)> = Vec::new();
        for at in dominators.preorder() {
            while let Some((_, start)) = open.pop_if(|(block, _)| !dominators.dominates(*block, at)) {
                undo.drain(start..).rev().for_each(|(number, value)| self.variables[number as usize].value = value);
            }
            open.push((at, undo.len()));
            for &phi in phis_at.of(at) {
                self.assign(sites[phi as usize].1, phis[phi as usize].id, &mut undo);
            }
            let block = &mut function.blocks[at as usize];
            block.insts.iter_mut().for_each(|inst| self.rewrite(cx, inst, &mut undo));
            for &phi in cfg.successors.of(at).iter().flat_map(|&next| phis_at.of(next)) {
                let value = self.value(cx, sites[phi as usize].1);
                phis[phi as usize].args.extend([value, block.label]);
            }
        }
        for (phi, &(at, _)) in phis.iter_mut().zip(sites) {
            for &parent in cfg.predecessors.of(at).iter().filter(|&&parent| !cfg.is_reachable(parent)) {
                phi.args.extend([cx.undef(phi.ty), function.blocks[parent as usize].label]);
            }
        }
        for (block, at) in function.blocks.iter_mut().zip(0..).filter(|&(_, at)| !phis_at.of(at).is_empty()) {
            block.insts.splice(0..0, phis_at.of(at).iter().map(|&phi| phis[phi as usize].clone()));
        }
    }

    fn value(&self, cx: &mut Context, number: u32) -> Id {
        let variable = &self.variables[number as usize];
        if variable.value == NO_ID { cx.undef(variable.ty) } else { variable.value }
    }

    fn assign(&mut self, number: u32, value: Id, undo: &mut Vec<(u32, Id)>) {
        let variable = &mut self.variables[number as usize];
        undo.push((number, std::mem::replace(&mut variable.value, value)));
        if self.origins.get(value) == 0 {
            self.origins.set(value, variable.origin);
        }
    }

    fn rewrite(&mut self, cx: &mut Context, inst: &mut Inst, undo: &mut Vec<(u32, Id)>) {
        cx.resolve_operands(inst);
        let is_access = matches!(inst.op, Op::Load | Op::Store);
        let place = self.place(if is_access { inst.arg(0) } else { inst.id });
        let Some(place) = place.filter(|place| !self.variables[place.variable as usize].is_stuck) else { return };
        if !is_access {
            return delete(inst);
        }
        let (number, stored) = (place.variable, inst.arg(1));
        if inst.op == Op::Store && place.path.is_empty() && place.lane.is_none() {
            delete(inst);
            return self.assign(number, stored, undo);
        }
        let (whole, is_store) = (self.value(cx, number), inst.op == Op::Store);
        match (is_store, place.lane.map(|lane| cx.resolve(lane))) {
            (false, None) if place.path.is_empty() => cx.replace_inst(inst, whole),
            (false, None) => rewrite(inst, Op::CompositeExtract, &[whole]),
            (false, Some(lane)) => rewrite(inst, Op::VectorExtractDynamic, &[whole, lane]),
            (true, None) => rewrite(inst, Op::CompositeInsert, &[stored, whole]),
            (true, Some(lane)) => rewrite(inst, Op::VectorInsertDynamic, &[whole, stored, lane]),
        }
        inst.args.extend_from_slice(&place.path);
        if is_store {
            inst.ty = self.variables[number as usize].ty;
            inst.id = cx.fresh(inst.ty);
            self.assign(number, inst.id, undo);
        }
    }
}

/// For each block, the joins where its dominance ends.
fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Adjacency {
    let mut pairs = Vec::new();
    let mut last_join = vec![NO_BLOCK; cfg.rank.len()];
    for &join in &cfg.order {
        for &parent in cfg.predecessors.of(join).iter().filter(|&&parent| cfg.is_reachable(parent)) {
            let mut block = parent;
            while block != dominators.parent[join as usize]
                && std::mem::replace(&mut last_join[block as usize], join) != join
            {
                pairs.push((block, join));
                block = dominators.parent[block as usize];
            }
        }
    }
    Adjacency::from_pairs(cfg.rank.len(), pairs.iter().copied())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn a_variable_set_in_one_arm_gets_a_phi() {
        let body = "
            %v = OpVariable %p_int Function %i1  %i = OpLoad %int %in_i  %c = OpSLessThan %bool %i %i2
            OpSelectionMerge %end None  OpBranchConditional %c %then %end
            %then = OpLabel  OpStore %v %i  OpBranch %end
            %end = OpLabel  %r = OpLoad %int %v  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check(
            "ssa-rewrite",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_c = OpSLessThan %bool %_i %int_2
            OpSelectionMerge %_end None
            OpBranchConditional %_c %_then %_end
            %_then = OpLabel
            OpBranch %_end
            %_end = OpLabel
            %_v_1 = OpPhi %int %int_1 %_entry %_i %_then
            OpStore %out_i %_v_1
            OpReturn
        "#]],
        );
    }

    #[test]
    fn components_become_inserts_and_extracts() {
        let body = "
            %v = OpVariable %p_v4 Function  %i = OpLoad %int %in_i  %w = OpLoad %v4 %in_v  OpStore %v %w
            %y = OpAccessChain %p_float %v %i1  OpStore %y %f2
            %any = OpAccessChain %p_float %v %i  %r = OpLoad %float %any  OpStore %out_f %r  OpReturn";
        Shader::with_body(body).check(
            "ssa-rewrite",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_w = OpLoad %v4float %in_v
            %_v_1 = OpCompositeInsert %v4float %float_2 %_w 1
            %_r = OpVectorExtractDynamic %float %_v_1 %_i
            OpStore %out_f %_r
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_non_uniform_load_leaves_a_decorated_copy() {
        let decorations = "OpDecorate %r NonUniform";
        let body = "
            %v = OpVariable %p_int Function  %i = OpLoad %int %in_i  OpStore %v %i
            %r = OpLoad %int %v  OpStore %out_i %r  OpReturn";
        Shader { decorations, body, ..Shader::default() }.check(
            "ssa-rewrite",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_r = OpCopyObject %int %_i
            OpStore %out_i %_r
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_variable_whose_address_is_passed_on_stays() {
        let body = "
            %v = OpVariable %p_float Function  %part = OpExtInst %float %glsl Modf %f2 %v
            %whole = OpLoad %float %v  OpStore %out_f %whole  OpReturn";
        Shader::with_body(body).check_unchanged("ssa-rewrite");
    }
}
