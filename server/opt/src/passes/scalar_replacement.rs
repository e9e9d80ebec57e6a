//! Splits a local struct or array into a variable for each part, when every index into it is constant.

use ir::{Function, Id, Inst, NO_ID, Op, Words};
use spirv::Capability;

use crate::context::{Context, Outcome, statement};
use crate::id_map::IdMap;
use crate::memory::{self, is_chain};

/// Longer arrays stay in memory.
pub(super) const MOST_PARTS: u32 = 128;
/// Each round splits one level of nesting.
const MOST_LEVELS: usize = 8;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    // With pointer arithmetic, a pointer to one part can reach the others.
    if cx.has(Capability::Addresses) {
        return Ok(false);
    }
    let mut numbers = IdMap::default();
    cx.each_function(functions, |cx, function| {
        (0..MOST_LEVELS).take_while(|_| split(cx, function, &mut numbers)).count() > 0
    })
}

struct Candidate {
    variable: Inst,
    /// The variable for each part, once something has asked for it.
    parts: Vec<Id>,
    is_indexed: bool,
    is_stuck: bool,
}

impl Candidate {
    fn new(cx: &mut Context, variable: &Inst) -> Option<Self> {
        let ty = cx.pointee(variable.ty);
        let is_aggregate = matches!(cx.global_op(ty), Op::TypeStruct | Op::TypeArray);
        let count = cx.part_count(ty).filter(|&count| is_aggregate && count <= MOST_PARTS)?;
        let divides =
            |cx: &mut Context, &initializer: &Id| (0..count).all(|part| cx.constant_part(initializer, part).is_some());
        let can_start = variable.args.get(1).is_none_or(|initializer| divides(cx, initializer));
        can_start.then(|| Candidate {
            variable: variable.clone(),
            parts: vec![NO_ID; count as usize],
            is_indexed: false,
            is_stuck: false,
        })
    }

    /// The variable for a part, and the part's type.
    fn part(&mut self, cx: &mut Context, index: u32, variables: &mut Vec<Inst>) -> (Id, Id) {
        let ty = cx.part_type(cx.pointee(self.variable.ty), index).unwrap_or(NO_ID);
        if self.parts[index as usize] == NO_ID {
            let mut part = cx.new_variable(ty, &self.variable);
            cx.copy_decorations(self.variable.id, part.id);
            let initializer = self.variable.args.get(1).and_then(|&whole| cx.constant_part(whole, index));
            part.args.extend(initializer.filter(|&value| !cx.is_undef(value)));
            self.parts[index as usize] = part.id;
            variables.push(part);
        }
        (self.parts[index as usize], ty)
    }
}

/// `numbers` holds one more than each candidate's index, and is left empty.
fn split(cx: &mut Context, function: &mut Function, numbers: &mut IdMap<u32>) -> bool {
    let variables = function.blocks[0].insts.iter().take_while(|inst| inst.is_variable());
    let mut candidates: Vec<Candidate> = variables.filter_map(|variable| Candidate::new(cx, variable)).collect();
    if candidates.is_empty() {
        return false;
    }
    candidates.iter().zip(1..).for_each(|(candidate, number)| numbers.set(candidate.variable.id, number));
    let index = |numbers: &IdMap<u32>, id| (numbers.get(id) as usize).wrapping_sub(1);
    for inst in function.body() {
        memory::for_each_escape(inst, |id| {
            candidates.get_mut(index(numbers, id)).into_iter().for_each(|c| c.is_stuck = true)
        });
        if let Some(candidate) = candidates.get_mut(index(numbers, inst.arg(0))).filter(|_| is_chain(inst)) {
            candidate.is_indexed = true;
            candidate.is_stuck |= cx.index(inst.arg(1)).is_none_or(|part| part as usize >= candidate.parts.len());
        }
    }
    // One that is only ever copied whole does better as a single value.
    let splits = |candidate: &Candidate| candidate.is_indexed && !candidate.is_stuck;
    candidates
        .iter()
        .filter(|candidate| !splits(candidate))
        .for_each(|candidate| numbers.set(candidate.variable.id, 0));
    if !candidates.iter().any(splits) {
        return false;
    }
    let mut variables = Vec::new();
    for block in &mut function.blocks {
        let mut code = Vec::with_capacity(block.insts.len());
        for inst in block.insts.drain(..).filter(|inst| numbers.get(inst.id) == 0) {
            let is_access = matches!(inst.op, Op::Load | Op::Store) || is_chain(&inst);
            match candidates.get_mut(index(numbers, inst.arg(0))).filter(|_| is_access) {
                Some(candidate) => split_access(cx, inst, candidate, &mut code, &mut variables),
                None => code.push(inst),
            }
        }
        block.insts = code;
    }
    candidates.iter().for_each(|candidate| numbers.set(candidate.variable.id, 0));
    function.blocks[0].insts.splice(0..0, variables);
    cx.commit(function);
    true
}

fn split_access(
    cx: &mut Context,
    mut inst: Inst,
    whole: &mut Candidate,
    code: &mut Vec<Inst>,
    variables: &mut Vec<Inst>,
) {
    if is_chain(&inst) {
        let (part, _) = whole.part(cx, cx.index(inst.args.remove(1)).unwrap_or_default(), variables);
        inst.args[0] = part;
        return if inst.args.len() == 1 { cx.replace(inst.id, part) } else { code.push(inst) };
    }
    let mut values = Words::new();
    for index in 0..whole.parts.len() as u32 {
        let (part, ty) = whole.part(cx, index, variables);
        if inst.op == Op::Load {
            let load = cx.new_inst(Op::Load, ty, &[part], &inst);
            values.push(load.id);
            code.push(load);
        } else {
            let value = cx.new_inst(Op::CompositeExtract, ty, &[inst.arg(1), index], &inst);
            let store = statement(Op::Store, &[part, value.id], &inst);
            code.extend([value, store]);
        }
    }
    if inst.op == Op::Load {
        code.push(Inst { op: Op::CompositeConstruct, args: values, ..inst });
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn splits_an_array_and_its_initialiser() {
        let declarations = "%table = OpConstantComposite %array %i1 %i2 %i3";
        let body = "
            %v = OpVariable %p_array Function %table  %p = OpAccessChain %p_int %v %i1  OpStore %p %i0
            %all = OpLoad %array %v  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check(
            "scalar-replacement",
            expect![[r#"
            %_entry = OpLabel
            %_v_1 = OpVariable %ptr_Function_int Function %int_2
            %_v_2 = OpVariable %ptr_Function_int Function %int_1
            %_v_3 = OpVariable %ptr_Function_int Function %int_3
            OpStore %_v_1 %int_0
            %_1 = OpLoad %int %_v_2
            %_2 = OpLoad %int %_v_1
            %_3 = OpLoad %int %_v_3
            %_all = OpCompositeConstruct %array_int_int_3 %_1 %_2 %_3
            OpReturn
        "#]],
        );
    }

    #[test]
    fn an_array_with_a_variable_index_stays() {
        let body = "
            %v = OpVariable %p_array Function  %i = OpLoad %int %in_i
            %p = OpAccessChain %p_int %v %i  OpStore %p %i0  OpReturn";
        Shader::with_body(body).check_unchanged("scalar-replacement");
    }
}
