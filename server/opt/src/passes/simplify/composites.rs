//! Takes parts straight from where a composite got them.

use ir::{Id, Inst, Op, Words};

use super::{Code, Simpler};
use crate::context::Context;

/// How many unrelated inserts an extract looks back through.
const LONGEST_SEARCH: usize = 256;
/// Inserts into a composite of up to this many parts become one construction of it.
const MOST_REBUILT_PARTS: u32 = 16;

fn extract_from(source: Id, path: &[u32]) -> Option<Simpler> {
    if path.is_empty() { Some(Simpler::Value(source)) } else { Simpler::joined(Op::CompositeExtract, &[source], path) }
}

pub(super) fn extract(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let (mut source, path) = (inst.arg(0), inst.args_from(1));
    let (&index, rest) = path.split_first()?;
    for _ in 0..LONGEST_SEARCH {
        let Some(insert) = code.def_by(source, Op::CompositeInsert) else { break };
        if let Some(within) = path.strip_prefix(insert.args_from(2)) {
            return extract_from(insert.arg(0), within);
        } else if insert.args_from(2).starts_with(path) {
            break;
        }
        source = insert.arg(1);
    }
    if source != inst.arg(0) {
        return extract_from(source, path);
    }
    let Some(def) = code.def(source) else { return extract_from(cx.constant_part(source, index)?, rest) };
    let size_of = |value| cx.vector_size(cx.type_of(value));
    match def.op {
        Op::CompositeExtract => Simpler::joined(Op::CompositeExtract, &def.args, path),
        // Only aggregates have another type on the other side.
        Op::CopyLogical if !matches!(cx.global_op(inst.ty), Op::TypeStruct | Op::TypeArray) => {
            extract_from(def.arg(0), path)
        }
        Op::CompositeConstruct if size_of(source).is_some() => lane_among(cx, &def.args, index),
        Op::CompositeConstruct => {
            extract_from(*def.args.get(index as usize).filter(|_| cx.part_count(def.ty).is_some())?, rest)
        }
        Op::VectorShuffle if size_of(source).is_some() => {
            lane_among(cx, def.args.get(..2)?, def.arg(2 + index as usize))
        }
        _ => None,
    }
}

/// Component `lane` of scalars and vectors laid end to end.
fn lane_among(cx: &Context, parts: &[Id], mut lane: u32) -> Option<Simpler> {
    for &part in parts {
        match cx.vector_size(cx.type_of(part)) {
            Some(size) if lane < size => return extract_from(part, &[lane]),
            None if lane == 0 => return Some(Simpler::Value(part)),
            size => lane -= size.unwrap_or(1),
        }
    }
    None
}

pub(super) fn insert(cx: &mut Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let (part, base, path) = (inst.arg(0), inst.arg(1), inst.args_from(2));
    if code.def_by(part, Op::CompositeExtract).is_some_and(|extract| extract.args[..] == inst.args[1..]) {
        return Some(Simpler::Value(base));
    }
    if let Some(overwritten) =
        code.def_by(base, Op::CompositeInsert).filter(|earlier| earlier.args_from(2).starts_with(path))
    {
        return Simpler::joined(inst.op, &[part, overwritten.arg(1)], path);
    }
    let (&[index], count) = (path, cx.part_count(inst.ty).filter(|&count| count <= MOST_REBUILT_PARTS)?) else {
        return None;
    };
    let mut parts: Words = match code.def_by(base, Op::CompositeConstruct) {
        Some(construct) => construct.args.clone(),
        None => (0..count).map(|at| cx.constant_part(base, at)).collect::<Option<_>>()?,
    };
    *parts.get_mut(index as usize)? = part;
    Some(Simpler::Inst(Op::CompositeConstruct, parts))
}

/// A composite rebuilt from all the parts of another, in order, is that other.
pub(super) fn construct(cx: &Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let (_, source) = code.def_by(inst.arg(0), Op::CompositeExtract)?.args.split_last()?;
    let is_in_place = |(&part, index): (&Id, u32)| {
        code.def_by(part, Op::CompositeExtract)
            .is_some_and(|extract| extract.args.split_last() == Some((&index, source)))
    };
    let (&root, path) = source.split_first()?;
    let ty = path.iter().try_fold(cx.type_of(root), |ty, &index| cx.part_type(ty, index))?;
    (ty == inst.ty && cx.part_count(ty).is_some() && inst.args.iter().zip(0..).all(is_in_place))
        .then(|| extract_from(root, path))?
}

pub(super) fn copy_logical(cx: &Context, code: Code, inst: &Inst) -> Option<Simpler> {
    let def = code.def(inst.arg(0))?;
    let fits = |(&part, index): (&Id, u32)| cx.part_type(inst.ty, index) == Some(cx.type_of(part));
    match def.op {
        Op::CopyLogical if cx.type_of(def.arg(0)) == inst.ty => Some(Simpler::Value(def.arg(0))),
        Op::CopyLogical => Simpler::inst(inst.op, &def.args),
        Op::CompositeConstruct if def.args.iter().zip(0..).all(fits) => Simpler::inst(def.op, &def.args),
        _ => None,
    }
}

/// A dynamic extract or insert whose index turned out constant.
pub(super) fn constant_lane(cx: &Context, inst: &Inst) -> Option<Simpler> {
    let vector = inst.arg(0);
    let lane = cx.index(*inst.args.last()?).filter(|&lane| Some(lane) < cx.vector_size(cx.type_of(vector)))?;
    match inst.op {
        Op::VectorExtractDynamic => extract_from(vector, &[lane]),
        _ => Simpler::inst(Op::CompositeInsert, &[inst.arg(1), vector, lane]),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn an_extract_sees_through_inserts_and_constructions() {
        let body = "
            %i = OpLoad %int %in_i  %a = OpCompositeConstruct %array %i0 %i %i2  %b = OpCompositeInsert %array %i3 %a 0
            %r = OpCompositeExtract %int %b 1  OpStore %out_i %r  OpReturn";
        Shader::with_body(body).check(
            "simplify-instructions eliminate-dead-code-aggressive",
            expect![[r#"
            %_entry = OpLabel
            %_i = OpLoad %int %in_i
            OpStore %out_i %_i
            OpReturn
        "#]],
        );
    }
}
