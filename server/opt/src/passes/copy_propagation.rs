//! Removes the copy into a local array that is made only so that it can be indexed.
//!
//! A variable that is stored once, whole, holds that value or nothing defined. If the value came
//! from read-only memory, reads go there. If it is a constant, it becomes the initialiser, and equal
//! tables share one variable.

use ir::{Function, Id, Inst, NO_ID, Op, Words};
use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::context::{Context, Outcome, delete};
use crate::memory::{self, Memory, Roots, is_chain};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let mut roots = None;
    cx.each_function(functions, |cx, function| {
        function.blocks[0].insts.first().is_some_and(Inst::is_variable)
            && propagate(cx, function, roots.get_or_insert_with(|| Roots::new(cx)))
    })
}

/// A fixed place in read-only memory: a variable, then constant indices.
type Address = Words;

#[derive(Default)]
struct Uses {
    stored: Vec<Id>,
    is_stuck: bool,
    /// Whether a struct or an array is loaded from it. Those have other types in a buffer.
    loads_aggregate: bool,
}

fn propagate(cx: &mut Context, function: &mut Function, roots: &mut Roots) -> bool {
    let (uses, sources) = survey(cx, function, roots);
    let mut tables: FxHashMap<Id, Id> = FxHashMap::default();
    let mut moved: FxHashMap<Id, Option<&Address>> = FxHashMap::default();
    for variable in function.blocks[0].insts.iter_mut().take_while(|inst| inst.is_variable()) {
        let Some(uses) = uses.get(&variable.id).filter(|uses| !uses.is_stuck) else { continue };
        let [value] = uses.stored[..] else { continue };
        if cx.global_op(value).is_constant() {
            let first = *tables.entry(value).or_insert(variable.id);
            if first != variable.id {
                moved.insert(variable.id, None);
                cx.replace_inst(variable, first);
            } else if variable.args.len() == 1 {
                moved.insert(variable.id, None);
                variable.args.push(value);
            }
        } else if let Some(address) = sources.get(&value).filter(|_| !uses.loads_aggregate) {
            moved.insert(variable.id, Some(address));
        }
    }
    if moved.is_empty() {
        return false;
    }
    for inst in function.body_mut() {
        match moved.get(&inst.arg(0)) {
            Some(_) if inst.op == Op::Store => delete(inst),
            Some(Some(address)) if is_chain(inst) => inst.args = [address, inst.args_from(1)].concat().into(),
            _ => {}
        }
    }
    cx.commit(function);
    memory::retype_chains(cx, function);
    true
}

/// How each local variable is used, and the address that each value is a copy of.
fn survey(cx: &mut Context, function: &Function, roots: &mut Roots) -> (FxHashMap<Id, Uses>, FxHashMap<Id, Address>) {
    let mut uses: FxHashMap<Id, Uses> = FxHashMap::default();
    let mut addresses: FxHashMap<Id, Address> = FxHashMap::default();
    let mut sources: FxHashMap<Id, Address> = FxHashMap::default();
    let is_aggregate = |cx: &Context, ty| matches!(cx.global_op(ty), Op::TypeStruct | Op::TypeArray);
    function.body().for_each(|inst| roots.note(inst));
    for inst in function.body() {
        memory::for_each_escape(inst, |id| {
            if roots.local(id) != NO_ID {
                uses.entry(roots.local(id)).or_default().is_stuck = true;
            }
        });
        let (first, local) = (inst.arg(0), roots.local(inst.arg(0)));
        let address = |cx: &Context| match cx.storage_class(first).filter(|_| cx.global_op(first) == Op::Variable) {
            // Inputs and push constants have rules of their own about indices that vary.
            Some(StorageClass::Uniform | StorageClass::StorageBuffer) => Some(Address::from_slice(&[first])),
            Some(_) => None,
            None => addresses.get(&first).cloned(),
        };
        match inst.op {
            Op::Variable => uses.entry(inst.id).or_default().stored.extend_from_slice(inst.args_from(1)),
            Op::Load | Op::Store if local != NO_ID => {
                let uses = uses.entry(local).or_default();
                uses.is_stuck |= (inst.op == Op::Store && local != first) || roots.memory(cx, inst) != Memory::Ordinary;
                uses.loads_aggregate |= inst.op == Op::Load && (local == first || is_aggregate(cx, inst.ty));
                uses.stored.extend((inst.op == Op::Store).then(|| inst.arg(1)));
            }
            _ if is_chain(inst) && inst.args_from(1).iter().all(|&index| cx.is_constant(index)) => {
                let extended = address(cx).map(|base| [&base, inst.args_from(1)].concat().into());
                addresses.extend(extended.map(|address| (inst.id, address)));
            }
            Op::Load if is_aggregate(cx, inst.ty) && roots.memory(cx, inst) == Memory::ReadOnly => {
                sources.extend(address(cx).map(|address| (inst.id, address)));
            }
            Op::CopyLogical | Op::CompositeExtract if is_aggregate(cx, inst.ty) => {
                if let Some(mut address) = sources.get(&first).cloned() {
                    address.extend(inst.args_from(1).iter().map(|&index| cx.uint(index)));
                    sources.insert(inst.id, address);
                }
            }
            _ => {}
        }
    }
    (uses, sources)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn equal_tables_share_one_initialised_variable() {
        let declarations = "%table = OpConstantComposite %array %i1 %i2 %i0";
        let body = "
            %t = OpVariable %p_array Function  %u = OpVariable %p_array Function  %i = OpLoad %int %in_i
            OpStore %t %table  %p = OpAccessChain %p_int %t %i  %j = OpLoad %int %p
            OpStore %u %table  %q = OpAccessChain %p_int %u %j  %k = OpLoad %int %q  OpStore %out_i %k  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check(
            "copy-propagate-arrays",
            expect![[r#"
            %_entry = OpLabel
            %_t = OpVariable %ptr_Function_array_int_int_3 Function %array_int_int_3_1_2_0
            %_i = OpLoad %int %in_i
            %_p = OpAccessChain %ptr_Function_int %_t %_i
            %_j = OpLoad %int %_p
            %_q = OpAccessChain %ptr_Function_int %_t %_j
            %_k = OpLoad %int %_q
            OpStore %out_i %_k
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_copy_of_a_uniform_array_is_read_in_place() {
        let decorations = "
            OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0  OpDecorate %strided ArrayStride 16
            OpDecorate %data DescriptorSet 0  OpDecorate %data Binding 0";
        let declarations = "
            %strided = OpTypeArray %int %i3  %Data = OpTypeStruct %strided
            %pu_Data = OpTypePointer Uniform %Data  %data = OpVariable %pu_Data Uniform";
        let body = "
            %t = OpVariable %p_array Function  %i = OpLoad %int %in_i
            %block = OpLoad %Data %data  %laid = OpCompositeExtract %strided %block 0
            %plain = OpCopyLogical %array %laid
            OpStore %t %plain  %p = OpAccessChain %p_int %t %i  %r = OpLoad %int %p  OpStore %out_i %r  OpReturn";
        Shader { decorations, declarations, body }.check(
            "copy-propagate-arrays eliminate-dead-code-aggressive",
            expect![[r#"
                %_entry = OpLabel
                %_i = OpLoad %int %in_i
                %_p = OpAccessChain %ptr_Uniform_int %data %uint_0 %_i
                %_r = OpLoad %int %_p
                OpStore %out_i %_r
                OpReturn
            "#]],
        );
    }
}
