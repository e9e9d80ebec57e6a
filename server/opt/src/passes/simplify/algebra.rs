//! Identities of integer, boolean and floating-point arithmetic.
//!
//! Floating-point expressions are never reassociated. The one liberty taken is with the sign of a
//! zero, and not for a `precise` result or under float controls.

use ir::{Id, Inst, NumberType, Op};

use super::{Code, Simpler};
use crate::context::{Context, mark};
use crate::fold::{Scalar, fold, splat, uniform_bits};

pub(super) fn simplify(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    use Op::*;
    let (a, b) = (inst.arg(0), inst.arg(1));
    match inst.op {
        FAdd | FSub | FMul | FDiv | VectorTimesScalar | MatrixTimesScalar => float(cx, code, inst),
        IAdd | ISub | IMul | UDiv | SDiv | UMod | BitwiseAnd | BitwiseOr | BitwiseXor => integer(cx, code, inst),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
            (uniform_bits(cx, b)? == 0).then_some(Simpler::Value(a))
        }
        LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => logical(cx, inst),
        LogicalNot => negated(code.def(a)?),
        FNegate | SNegate | Not | Transpose => Some(Simpler::Value(code.def_by(a, inst.op)?.arg(0))),
        IEqual | INotEqual | ULessThan | SLessThan | UGreaterThan | SGreaterThan | ULessThanEqual | SLessThanEqual
        | UGreaterThanEqual | SGreaterThanEqual => comparison(cx, code, inst),
        Select => select(cx, code, inst),
        Bitcast if cx.type_of(a) == inst.ty => Some(Simpler::Value(a)),
        Bitcast => {
            let inner = code.def_by(a, Bitcast)?.arg(0);
            Scalar::of(cx, cx.type_of(inner))
                .and(Scalar::of(cx, inst.ty))
                .and_then(|_| Simpler::inst(Bitcast, &[inner]))
        }
        _ => None,
    }
}

fn float(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let (a, b) = (inst.arg(0), inst.arg(1));
    if cx.has_float_controls {
        return None;
    }
    let is = |id: Id, number: f64| {
        uniform_bits(cx, id)
            .is_some_and(|bits| Scalar::of(cx, cx.type_of(id)).and_then(|ty| ty.to_float(bits)) == Some(number))
    };
    let is_loose = cx.marks(inst.id) & mark::PRECISE == 0;
    let negation = |id| code.def_by(id, Op::FNegate).map(|negate| negate.arg(0));
    match inst.op {
        Op::FAdd | Op::FSub if is_loose && is(b, 0.0) => Some(Simpler::Value(a)),
        Op::FAdd if is_loose && is(a, 0.0) => Some(Simpler::Value(b)),
        Op::FSub if is_loose && is(a, 0.0) => Simpler::inst(Op::FNegate, &[b]),
        Op::FAdd => negation(b)
            .map(|b| [a, b])
            .or_else(|| Some([b, negation(a)?]))
            .and_then(|args| Simpler::inst(Op::FSub, &args)),
        Op::FSub => Simpler::inst(Op::FAdd, &[a, negation(b)?]),
        _ if is(b, 1.0) => Some(Simpler::Value(a)),
        Op::FMul if is(a, 1.0) => Some(Simpler::Value(b)),
        Op::FMul | Op::VectorTimesScalar if is(b, -1.0) => Simpler::inst(Op::FNegate, &[a]),
        Op::FMul if is(a, -1.0) => Simpler::inst(Op::FNegate, &[b]),
        Op::FMul if cx.vector_size(inst.ty).is_some() => {
            let scaled =
                |vector, other| Simpler::inst(Op::VectorTimesScalar, &[vector, repeated_scalar(cx, code, other)?]);
            scaled(a, b).or_else(|| scaled(b, a))
        }
        _ => None,
    }
}

/// The scalar that a vector is constructed from in every component.
fn repeated_scalar(cx: &Context, code: Code, vector: Id) -> Option<Id> {
    let parts = &code.def_by(vector, Op::CompositeConstruct)?.args;
    let first = *parts.first()?;
    (cx.vector_size(cx.type_of(vector)) == Some(parts.len() as u32) && parts.iter().all(|&part| part == first))
        .then_some(first)
}

fn integer(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    use Op::*;
    let commutes = matches!(inst.op, IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor);
    let constant_last = |cx: &Context, inst: &Inst| match [inst.arg(0), inst.arg(1)] {
        [a, b] if commutes && cx.is_constant(a) => (b, a),
        [a, b] => (a, b),
    };
    let (a, b) = constant_last(cx, inst);
    let ones = NumberType::of(cx.scalar_type(inst.ty)?)?.truncate(u64::MAX);
    // The operands may differ from the result in signedness.
    let same = |cx: &Context, value| {
        if cx.type_of(value) == inst.ty { Some(Simpler::Value(value)) } else { Simpler::inst(Bitcast, &[value]) }
    };
    match (inst.op, uniform_bits(cx, b)) {
        (IAdd | ISub | BitwiseOr | BitwiseXor, Some(0)) | (IMul | UDiv | SDiv, Some(1)) => same(cx, a),
        (IMul | BitwiseAnd, Some(0)) | (UMod, Some(1)) => splat(cx, inst.ty, 0).map(Simpler::Value),
        (BitwiseAnd, Some(bits)) if bits == ones => same(cx, a),
        (BitwiseOr, Some(bits)) if bits == ones => same(cx, b),
        (BitwiseAnd | BitwiseOr, _) if a == b => same(cx, a),
        (ISub | BitwiseXor, _) if a == b => splat(cx, inst.ty, 0).map(Simpler::Value),
        (ISub, None) => {
            let sum = code.def_by(a, IAdd)?;
            same(cx, if sum.arg(1) == b { sum.arg(0) } else { Some(sum.arg(1)).filter(|_| sum.arg(0) == b)? })
        }
        _ if cx.is_constant(b) && (commutes || inst.op == ISub) => {
            // (x op c) op d is x op (c op d), and additions and subtractions of constants combine.
            let is_sum = |op| matches!(op, IAdd | ISub);
            let inner = code.def(a).filter(|inner| inner.op == inst.op || (is_sum(inner.op) && is_sum(inst.op)))?;
            let (x, c) = if inner.op != ISub && cx.is_constant(inner.arg(0)) {
                (inner.arg(1), inner.arg(0))
            } else {
                (inner.arg(0), inner.arg(1))
            };
            let combine = match (is_sum(inst.op), inner.op == inst.op) {
                (true, true) => IAdd,
                (true, false) => ISub,
                (false, _) => inst.op,
            };
            Simpler::inst(inner.op, &[x, fold(cx, &Inst::new(combine, inst.ty, ir::NO_ID, &[c, b]))?])
        }
        _ => None,
    }
}

fn logical(cx: &Context, inst: &Inst) -> Option<Simpler> {
    let (a, b) = if cx.is_constant(inst.arg(0)) { (inst.arg(1), inst.arg(0)) } else { (inst.arg(0), inst.arg(1)) };
    match (inst.op, uniform_bits(cx, b)) {
        (Op::LogicalAnd | Op::LogicalOr, _) if a == b => Some(Simpler::Value(a)),
        (Op::LogicalAnd | Op::LogicalEqual, Some(1)) | (Op::LogicalOr | Op::LogicalNotEqual, Some(0)) => {
            Some(Simpler::Value(a))
        }
        (Op::LogicalAnd | Op::LogicalOr, Some(_)) => Some(Simpler::Value(b)),
        (_, Some(_)) => Simpler::inst(Op::LogicalNot, &[a]),
        _ => None,
    }
}

/// The opposite of what `def` computes.
fn negated(def: &Inst) -> Option<Simpler> {
    use Op::*;
    const OPPOSITES: [(Op, Op); 12] = [
        (IEqual, INotEqual),
        (LogicalEqual, LogicalNotEqual),
        (ULessThan, UGreaterThanEqual),
        (SLessThan, SGreaterThanEqual),
        (UGreaterThan, ULessThanEqual),
        (SGreaterThan, SLessThanEqual),
        (FOrdEqual, FUnordNotEqual),
        (FOrdNotEqual, FUnordEqual),
        (FOrdLessThan, FUnordGreaterThanEqual),
        (FOrdGreaterThan, FUnordLessThanEqual),
        (FOrdLessThanEqual, FUnordGreaterThan),
        (FOrdGreaterThanEqual, FUnordLessThan),
    ];
    if def.op == LogicalNot {
        return Some(Simpler::Value(def.arg(0)));
    }
    let opposite = OPPOSITES.iter().find_map(|&(x, y)| (x == def.op).then_some(y).or((y == def.op).then_some(x)))?;
    Simpler::inst(opposite, &def.args)
}

fn comparison(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    use Op::*;
    let (a, b) = (inst.arg(0), inst.arg(1));
    if a == b {
        let holds = matches!(inst.op, IEqual | ULessThanEqual | SLessThanEqual | UGreaterThanEqual | SGreaterThanEqual);
        return splat(cx, inst.ty, u64::from(holds)).map(Simpler::Value);
    }
    // A boolean that went through an integer: `(c ? 1 : 0) != 0`.
    let choice = code.def_by(a, Select).filter(|choice| cx.type_of(choice.arg(0)) == inst.ty)?;
    let mut outcome = |value| fold(cx, &Inst::new(inst.op, inst.ty, ir::NO_ID, &[value, b]));
    Simpler::inst(Select, &[choice.arg(0), outcome(choice.arg(1))?, outcome(choice.arg(2))?])
}

fn select(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let (condition, a, b) = (inst.arg(0), inst.arg(1), inst.arg(2));
    if let Some(bits) = uniform_bits(cx, condition) {
        return Some(Simpler::Value(if bits != 0 { a } else { b }));
    } else if a == b || cx.is_undef(b) {
        return Some(Simpler::Value(a));
    } else if cx.is_undef(a) {
        return Some(Simpler::Value(b));
    } else if let Some(not) = code.def_by(condition, Op::LogicalNot) {
        return Simpler::inst(inst.op, &[not.arg(0), b, a]);
    }
    let decided = |value, arm| {
        code.def_by(value, Op::Select).filter(|inner| inner.arg(0) == condition).map_or(value, |inner| inner.arg(arm))
    };
    if (decided(a, 1), decided(b, 2)) != (a, b) {
        return Simpler::inst(inst.op, &[condition, decided(a, 1), decided(b, 2)]);
    }
    if cx.type_of(condition) != inst.ty {
        let scalar = repeated_scalar(cx, code, condition).filter(|_| cx.module.version >= ir::Version::V1_4)?;
        return Simpler::inst(inst.op, &[scalar, a, b]);
    }
    let known = |value, if_condition| if value == condition { Some(if_condition) } else { uniform_bits(cx, value) };
    match (known(a, 1), known(b, 0)) {
        (Some(0), Some(1)) => Simpler::inst(Op::LogicalNot, &[condition]),
        (_, Some(0)) => Simpler::inst(Op::LogicalAnd, &[condition, a]),
        (Some(1), _) => Simpler::inst(Op::LogicalOr, &[condition, b]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn constants_in_a_sum_combine() {
        let body = "
            %i = OpLoad %int %in_i  %a = OpIAdd %int %i3 %i  %b = OpISub %int %a %i1  %c = OpIMul %int %b %i1
            OpStore %out_i %c  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            %_b = OpIAdd %int %_i %int_2
            OpStore %out_i %_b
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_negated_float_comparison_holds_for_nan() {
        let body = "
            %x = OpLoad %float %in_f  %less = OpFOrdLessThan %bool %x %f1  %not = OpLogicalNot %bool %less
            %r = OpSelect %float %not %x %f2  OpStore %out_f %r  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_x = OpLoad %float %in_f
            %_not = OpFUnordGreaterThanEqual %bool %_x %float_1
            %_r = OpSelect %float %_not %_x %float_2
            OpStore %out_f %_r
            OpReturn
        "#]],
        );
    }

    #[test]
    fn precise_sums_and_products_with_zero_stay() {
        let decorations = "OpDecorate %sum NoContraction";
        let body = "
            %x = OpLoad %float %in_f  %sum = OpFAdd %float %x %f0  %product = OpFMul %float %sum %f0
            OpStore %out_f %product  OpReturn";
        Shader { decorations, body, ..Shader::default() }.check_unchanged("simplify-instructions");
    }
}
