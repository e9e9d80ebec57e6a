//! Computes an instruction whose operands are all constants.
//!
//! It declines whatever SPIR-V leaves undefined or to the device: division by zero, shifts and
//! conversions out of range, and floating-point values that are infinite, NaN or subnormal.

mod extended;
mod scalar;

use ir::{Id, Inst, Op, Words};
use smallvec::SmallVec;

use crate::context::{Context, mark};
pub(crate) use scalar::Scalar;

/// The bits of each component of a scalar or a vector.
type Lanes = SmallVec<[u64; 4]>;

/// The constant that `inst` gives.
#[inline]
pub(crate) fn fold(cx: &mut Context, inst: &Inst) -> Option<Id> {
    let is_extended = inst.op == Op::ExtInst && inst.arg(0) == cx.glsl;
    let first = inst.arg(if is_extended { 2 } else { 0 });
    (cx.is_constant(first) && cx.marks(inst.id) & mark::OTHER == 0 && inst.ty != ir::NO_ID)
        .then(|| fold_constants(cx, inst))?
}

fn fold_constants(cx: &mut Context, inst: &Inst) -> Option<Id> {
    let first = inst.arg(0);
    let all_constant = |cx: &Context, ids: &[Id]| ids.iter().all(|&id| cx.is_constant(id));
    match inst.op {
        Op::CopyObject => Some(first),
        Op::CompositeExtract => inst
            .args_from(1)
            .iter()
            .try_fold(first, |whole, &index| cx.constant_part(whole, index))
            .filter(|&part| cx.is_constant(part)),
        Op::CompositeConstruct if cx.vector_size(inst.ty).is_none() => (cx.part_count(inst.ty).is_some()
            && all_constant(cx, &inst.args))
        .then(|| cx.intern(Op::ConstantComposite, inst.ty, &inst.args)),
        _ => {
            let result = Scalar::of(cx, inst.ty)?;
            let lanes = compute(cx, inst, result)?;
            constant(cx, inst.ty, &lanes)
        }
    }
}

fn compute(cx: &Context, inst: &Inst, result: Scalar) -> Option<Lanes> {
    let ids = match inst.op {
        Op::ExtInst => inst.args_from(2),
        Op::VectorShuffle | Op::CompositeInsert => inst.args.get(..2)?,
        _ => &inst.args,
    };
    let operands: SmallVec<[Lanes; 3]> = ids.iter().map(|&id| lanes(cx, id)).collect::<Option<_>>()?;
    let ty = Scalar::of(cx, cx.type_of(*ids.first()?))?;
    let count = cx.vector_size(inst.ty).unwrap_or(1) as usize;
    // A scalar operand stands for the same value in every component.
    let at = |operand: usize, lane: usize| {
        operands.get(operand).and_then(|lanes| lanes.get(lane).or(lanes.first())).copied().unwrap_or(0)
    };
    let is_float = matches!(ty, Scalar::Float(_)) || matches!(result, Scalar::Float(_));
    match (inst.op, &operands[..]) {
        (Op::CompositeConstruct, _) => Some(operands.iter().flatten().copied().collect()),
        (Op::VectorShuffle, _) => {
            inst.args_from(2).iter().map(|&lane| operands.iter().flatten().nth(lane as usize).copied()).collect()
        }
        (Op::CompositeInsert, [part, whole]) => {
            Some(whole.iter().zip(0..).map(|(&old, lane)| if lane == inst.arg(2) { part[0] } else { old }).collect())
        }
        (Op::Select, _) => Some((0..count).map(|lane| at(if at(0, lane) != 0 { 1 } else { 2 }, lane)).collect()),
        (Op::Any, [vector]) => Some(Lanes::from_slice(&[u64::from(vector.contains(&1))])),
        (Op::All, [vector]) => Some(Lanes::from_slice(&[u64::from(!vector.contains(&0))])),
        (Op::Bitcast, [value]) => (ty.width() == result.width()).then(|| value.clone()),
        _ if is_float && cx.has_float_controls => None,
        (Op::Dot, [a, b]) if cx.marks(inst.id) & mark::PRECISE == 0 => {
            Some(Lanes::from_slice(&[result.encode_float(extended::dot(&floats(ty, a)?, &floats(ty, b)?))?]))
        }
        (Op::ExtInst, _) if matches!(ty, Scalar::Float(_)) && ty == result => {
            let operands = operands.iter().map(|lanes| floats(ty, lanes)).collect::<Option<Vec<_>>>()?;
            let is_precise = cx.marks(inst.id) & mark::PRECISE != 0;
            extended::float(inst.arg(1), &operands, is_precise)?
                .iter()
                .map(|&value| result.encode_float(value))
                .collect()
        }
        (Op::ExtInst, _) => (0..count)
            .map(|lane| extended::integer(inst.arg(1), ty, [0, 1, 2].map(|operand| at(operand, lane))))
            .collect(),
        _ => (0..count).map(|lane| scalar::compute(inst.op, ty, result, at(0, lane), at(1, lane))).collect(),
    }
}

fn floats(ty: Scalar, lanes: &[u64]) -> Option<extended::Floats> {
    lanes.iter().map(|&bits| ty.to_float(bits)).collect()
}

fn lanes(cx: &Context, id: Id) -> Option<Lanes> {
    let constant = cx.global(id).filter(|_| cx.is_constant(id))?;
    match (constant.op, cx.vector_size(constant.ty)) {
        (Op::ConstantComposite, Some(_)) => constant.args.iter().map(|&part| cx.scalar(part)).collect(),
        (Op::ConstantNull, Some(size)) => Some(Lanes::from_elem(0, size as usize)),
        _ => Some(Lanes::from_slice(&[cx.scalar(id)?])),
    }
}

fn constant(cx: &mut Context, ty: Id, lanes: &[u64]) -> Option<Id> {
    let declaration = cx.scalar_type(ty)?;
    let (scalar_type, number) = (declaration.id, ir::NumberType::of(declaration));
    let scalar = |&bits: &u64| match number {
        Some(number) => cx.intern(Op::Constant, scalar_type, &number.words(bits)),
        None => cx.intern(if bits != 0 { Op::ConstantTrue } else { Op::ConstantFalse }, scalar_type, &[]),
    };
    let parts: Words = lanes.iter().map(scalar).collect();
    match cx.vector_size(ty) {
        Some(size) => (size as usize == parts.len()).then(|| cx.intern(Op::ConstantComposite, ty, &parts)),
        None => parts.first().copied(),
    }
}

/// The bits of a constant scalar, or of a constant vector whose components are all equal.
#[inline]
pub(crate) fn uniform_bits(cx: &Context, id: Id) -> Option<u64> {
    let lanes = cx.is_constant(id).then(|| lanes(cx, id))??;
    lanes.first().copied().filter(|&first| lanes.iter().all(|&bits| bits == first))
}

/// The scalar or vector constant that has `bits` in every component.
pub(crate) fn splat(cx: &mut Context, ty: Id, bits: u64) -> Option<Id> {
    Scalar::of(cx, ty)?;
    constant(cx, ty, &Lanes::from_elem(bits, cx.vector_size(ty).unwrap_or(1) as usize))
}

/// Whether each component of the result depends only on the same component of the operands.
pub(crate) fn is_component_wise(cx: &Context, inst: &Inst) -> bool {
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(inst.op as u32));
    within(Op::ConvertFToU, Op::QuantizeToF16)
        || within(Op::SNegate, Op::FMod)
        || within(Op::IsNan, Op::Not)
        || (inst.op == Op::ExtInst && inst.arg(0) == cx.glsl && extended::is_component_wise(inst.arg(1)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn folds_through_conversions_vectors_and_extended_instructions() {
        let body = "
            %three = OpConvertSToF %float %i3  %four = OpFMul %float %f2 %f2  %v = OpCompositeConstruct %v2 %three %four
            %five = OpExtInst %float %glsl Length %v  %minus = OpFNegate %float %five  %r = OpConvertFToS %int %minus
            %s = OpShiftRightArithmetic %int %r %i1  OpStore %out_i %s  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions",
            expect![[r#"
            %_entry = OpLabel
            OpStore %out_i %int_n3
            OpReturn
        "#]],
        );
    }

    #[test]
    fn leaves_undefined_results_to_the_device() {
        let declarations = "
            %lowest = OpConstant %int -2147483648  %minus_one = OpConstant %int -1  %huge = OpConstant %float 1e20";
        let body = "
            %a = OpSDiv %int %i1 %i0  %b = OpSDiv %int %lowest %minus_one  %c = OpShiftLeftLogical %int %i1 %lowest
            %d = OpFDiv %float %f1 %f0  %e = OpConvertFToS %int %huge  %f = OpExtInst %float %glsl Log %f0  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check_unchanged("simplify-instructions");
    }
}
