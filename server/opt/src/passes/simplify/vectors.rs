//! Traces each component of a built vector to its source, and builds it again in one step.

use ir::{Id, Inst, NO_ID, Op, Words};
use smallvec::SmallVec;

use super::{Code, Simpler};
use crate::context::Context;

/// How many inserts, shuffles and constructions a component is traced through.
const LONGEST_TRACE: usize = 8;

/// Where a component can be had. It is undefined if neither is known.
#[derive(Clone, Copy, Default)]
struct Lane {
    scalar: Option<Id>,
    /// A vector that no rule here can see into, and the component's index in it.
    from: Option<(Id, u32)>,
}

type Lanes = SmallVec<[Lane; 4]>;

pub(super) fn rebuild(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let lanes: Lanes = (0..cx.vector_size(inst.ty)?).map(|lane| trace(cx, code, inst, lane)).collect::<Option<_>>()?;
    let is_undefined = |lane: &Lane| lane.scalar.is_none() && lane.from.is_none();
    if lanes.iter().all(is_undefined) {
        return Some(Simpler::Value(cx.undef(inst.ty)));
    }
    shuffle(cx, inst.ty, &lanes).or_else(|| construct(cx, inst.ty, &lanes))
}

/// One step back from component `lane` of `inst`: a scalar, or a vector and an index.
fn step(cx: &Context, inst: &Inst, mut lane: u32) -> Option<(Id, Option<u32>)> {
    let parts = match inst.op {
        Op::CompositeInsert if inst.args.len() == 3 => {
            return Some(if inst.arg(2) == lane { (inst.arg(0), None) } else { (inst.arg(1), Some(lane)) });
        }
        Op::CompositeConstruct => &inst.args[..],
        Op::VectorShuffle => {
            lane = inst.arg(2 + lane as usize);
            inst.args.get(..2)?
        }
        _ => return None,
    };
    for &part in parts {
        let size = cx.vector_size(cx.type_of(part));
        match lane.checked_sub(size.unwrap_or(1)) {
            Some(rest) => lane = rest,
            None => return Some((part, size.map(|_| lane))),
        }
    }
    Some((NO_ID, None))
}

fn trace(cx: &mut Context, code: Code, inst: &Inst, lane: u32) -> Option<Lane> {
    let (mut source, mut index) = step(cx, inst, lane)?;
    for _ in 0..LONGEST_TRACE {
        let Some(next) = index.and_then(|index| step(cx, code.def(source)?, index)) else { break };
        (source, index) = next;
    }
    if let Some(part) = index.and_then(|index| cx.constant_part(source, index)) {
        (source, index) = (part, None);
    }
    Some(match index {
        _ if source == NO_ID || cx.is_undef(source) => Lane::default(),
        Some(index) => Lane { scalar: None, from: Some((source, index)) },
        None => {
            let extract = code
                .def_by(source, Op::CompositeExtract)
                .filter(|extract| cx.vector_size(cx.type_of(extract.arg(0))).is_some());
            Lane { scalar: Some(source), from: extract.map(|extract| (extract.arg(0), extract.arg(1))) }
        }
    })
}

/// The vector itself, a constant, or a shuffle of two vectors of which one may be constant.
fn shuffle(cx: &mut Context, ty: Id, lanes: &[Lane]) -> Option<Simpler> {
    let mut sources: SmallVec<[Id; 4]> = SmallVec::new();
    let mut constant = None;
    for lane in lanes {
        match (lane.from, lane.scalar) {
            (Some((source, _)), _) if !sources.contains(&source) => sources.push(source),
            (None, Some(scalar)) if cx.is_constant(scalar) => constant = Some(scalar),
            (None, Some(_)) => return None,
            _ => {}
        }
    }
    if sources.len() + usize::from(constant.is_some()) > 2 {
        return None;
    }
    if let Some(filler) = constant {
        // Whole vectors and constants read better as a construction, which is no dearer.
        if let Some(simpler) = construct(cx, ty, lanes).filter(|_| !sources.is_empty() && is_in_whole_runs(cx, lanes)) {
            return Some(simpler);
        }
        let parts: Words =
            lanes.iter().map(|lane| lane.scalar.filter(|_| lane.from.is_none()).unwrap_or(filler)).collect();
        sources.push(cx.intern(Op::ConstantComposite, ty, &parts));
    }
    let (first, second) = (*sources.first()?, *sources.last()?);
    let first_size = cx.vector_size(cx.type_of(first))?;
    let mut args = Words::from_slice(&[first, second]);
    for (lane, at) in lanes.iter().zip(0..) {
        args.push(match (lane.from, lane.scalar) {
            (Some((source, index)), _) if source == first => index,
            (Some((_, index)), _) => first_size + index,
            (None, Some(_)) if first != second => first_size + at,
            (None, _) => at.min(first_size - 1),
        });
    }
    let is_identity = cx.type_of(first) == ty && args[2..].iter().copied().eq(0..first_size);
    Some(if is_identity { Simpler::Value(first) } else { Simpler::Inst(Op::VectorShuffle, args) })
}

/// The vector that fills the start of `lanes` with all its components in order, and its size.
fn whole_run(cx: &Context, lanes: &[Lane]) -> Option<(Id, usize)> {
    let (source, _) = lanes.first()?.from?;
    let run = lanes.get(..cx.vector_size(cx.type_of(source))? as usize)?;
    run.iter().zip(0..).all(|(lane, index)| lane.from == Some((source, index))).then_some((source, run.len()))
}

/// Whether every component that comes from a vector comes with the whole of it.
fn is_in_whole_runs(cx: &Context, mut lanes: &[Lane]) -> bool {
    while let Some(lane) = lanes.first() {
        match whole_run(cx, lanes) {
            Some((_, size)) => lanes = &lanes[size..],
            None if lane.from.is_none() => lanes = &lanes[1..],
            None => return false,
        }
    }
    true
}

/// A construction from scalars and whole vectors.
fn construct(cx: &mut Context, ty: Id, mut lanes: &[Lane]) -> Option<Simpler> {
    let mut parts = Words::new();
    while let Some(lane) = lanes.first() {
        let (part, size) = match (whole_run(cx, lanes), lane.scalar, lane.from) {
            (Some(run), ..) => run,
            (None, Some(scalar), _) => (scalar, 1),
            (None, None, None) => (cx.undef(cx.part_type(ty, 0)?), 1),
            (None, None, Some(_)) => return None,
        };
        parts.push(part);
        lanes = &lanes[size..];
    }
    Some(Simpler::Inst(Op::CompositeConstruct, parts))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn extracts_and_inserts_become_one_shuffle() {
        let body = "
            %v = OpLoad %v4 %in_v  %x = OpCompositeExtract %float %v 0  %w = OpCompositeExtract %float %v 3
            %a = OpCompositeInsert %v4 %x %v 3  %b = OpCompositeInsert %v4 %w %a 0  %c = OpCompositeInsert %v4 %f1 %b 1
            OpStore %out_v %c  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_v = OpLoad %v4float %in_v
            %_c = OpVectorShuffle %v4float %_v %v4float_1 3 5 2 0
            OpStore %out_v %_c
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_vector_put_back_together_is_the_vector() {
        let body = "
            %v = OpLoad %v4 %in_v  %xy = OpVectorShuffle %v2 %v %v 0 1  %zw = OpVectorShuffle %v2 %v %v 2 3
            %same = OpCompositeConstruct %v4 %xy %zw  OpStore %out_v %same  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_v = OpLoad %v4float %in_v
            OpStore %out_v %_v
            OpReturn
        "#]],
        );
    }
}
