//! Works out which components of each vector are read, and cuts the links that only feed the rest.

use ir::{Function, Id, Inst, Op};

use crate::context::{Context, Outcome};
use crate::effects::{Effect, effect};
use crate::fold::is_component_wise;
use crate::id_map::IdMap;

/// A bit for each component.
type Mask = u16;
const ALL: Mask = Mask::MAX;

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    if cx.has(spirv::Capability::LongVectorEXT) {
        return Ok(false);
    }
    let mut read: IdMap<Mask> = cx.id_map();
    cx.each_function(functions, |cx, function| {
        // Walking backwards meets every use before its definition, except along a back edge.
        let is_structured = !cx.has(spirv::Capability::Kernel);
        for header in function.blocks.iter().filter(|block| block.loop_merge().is_some() || !is_structured) {
            header.insts[..header.phi_count()].iter().for_each(|phi| phi.for_each_id(|id| read.set(id, ALL)));
        }
        let mut changed = false;
        for inst in function.blocks.iter_mut().rev().flat_map(|block| block.insts.iter_mut().rev()) {
            changed |= visit(cx, inst, &mut read);
        }
        if changed {
            cx.commit(function);
        }
        changed
    })
}

fn bit(lane: u32) -> Mask {
    (1 as Mask).checked_shl(lane).unwrap_or(0)
}

fn visit(cx: &mut Context, inst: &mut Inst, read: &mut IdMap<Mask>) -> bool {
    let wanted = read.get(inst.id);
    let is_vector = cx.vector_size(inst.ty).is_some();
    let size_of = |cx: &Context, value: Id| cx.vector_size(cx.type_of(value));
    match inst.op {
        Op::CompositeExtract if size_of(cx, inst.arg(0)).is_some() && inst.args.len() == 2 => {
            *read.entry(inst.arg(0)) |= bit(inst.arg(1));
            false
        }
        // What nothing reads at all is left for dead-code elimination.
        _ if is_vector && wanted == 0 && effect(cx, inst) == Effect::Pure => false,
        Op::CompositeInsert if is_vector && inst.args.len() == 3 => {
            let (lane, base) = (bit(inst.arg(2)), inst.arg(1));
            let is_useless = wanted & lane == 0;
            let changed = need(cx, &mut inst.args[1], wanted & !lane, read);
            if is_useless {
                cx.replace_inst(inst, base);
            }
            changed || is_useless
        }
        Op::VectorShuffle if is_vector => {
            let first_size = size_of(cx, inst.arg(0)).unwrap_or(0);
            let lanes = inst.args_from(2).iter().zip(0..).filter(|&(_, at)| wanted & bit(at) != 0);
            let masks = lanes.fold([0, 0], |[first, second], (&lane, _)| match lane.checked_sub(first_size) {
                Some(lane) => [first, second | bit(lane)],
                None => [first | bit(lane), second],
            });
            if inst.arg(0) == inst.arg(1) {
                *read.entry(inst.arg(0)) |= masks[0] | masks[1];
                return false;
            }
            need(cx, &mut inst.args[0], masks[0], read) | need(cx, &mut inst.args[1], masks[1], read)
        }
        Op::CompositeConstruct if is_vector => {
            let (mut rest, mut changed) = (u32::from(wanted), false);
            for part in &mut inst.args {
                let size = size_of(cx, *part).unwrap_or(1);
                changed |= need(cx, part, (rest & ((1 << size) - 1)) as Mask, read);
                rest >>= size;
            }
            changed
        }
        _ => {
            // An integer division must not be handed an undefined divisor, even in an unread component.
            let by_lane = is_vector
                && (matches!(inst.op, Op::Phi | Op::Select | Op::VectorTimesScalar)
                    || (is_component_wise(cx, inst) && effect(cx, inst) == Effect::Pure));
            inst.for_each_id(|id| *read.entry(id) |= if by_lane { wanted } else { ALL });
            false
        }
    }
}

/// Records that `mask` of an operand is read. If none of it is, the operand becomes undefined.
fn need(cx: &mut Context, operand: &mut Id, mask: Mask, read: &mut IdMap<Mask>) -> bool {
    *read.entry(*operand) |= mask;
    let is_cut = mask == 0 && cx.global(*operand).is_none();
    if is_cut {
        *operand = cx.undef(cx.type_of(*operand));
    }
    is_cut
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn an_insert_that_nothing_reads_goes() {
        let body = "
            %v = OpLoad %v4 %in_v  %x = OpLoad %float %in_f  %a = OpCompositeInsert %v4 %x %v 3  %b = OpFAdd %v4 %a %a
            %r = OpCompositeExtract %float %b 0  OpStore %out_f %r  OpReturn";
        Shader::with_body(body).check(
            "vector-dce eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_v = OpLoad %v4float %in_v
            %_b = OpFAdd %v4float %_v %_v
            %_r = OpCompositeExtract %float %_b 0
            OpStore %out_f %_r
            OpReturn
        "#]],
        );
    }
}
