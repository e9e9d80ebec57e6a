//! Gives each entry point its own local copy of a private variable that only entry points use, so
//! that it can be split and promoted.

use ir::{Function, Id, Inst, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, StorageClass};

use crate::context::{Context, Outcome};
use crate::memory::{self, Roots};

pub(super) fn run(cx: &mut Context, functions: &mut [Function]) -> Outcome {
    let is_private = |inst: &&Inst| inst.op == Op::Variable && inst.arg(0) == StorageClass::Private as u32;
    let is_own = |inst: &&Inst| cx.decoration(inst.id, Decoration::LinkageAttributes).is_none();
    let mut movable: FxHashSet<Id> =
        cx.module.globals.iter().filter(is_private).filter(is_own).map(|inst| inst.id).collect();
    if movable.is_empty() {
        return Ok(false);
    }
    let entries = retain_movable(cx, functions, &mut movable);
    cx.each_function(functions, |cx, function| {
        entries.contains(&function.id()) && !localise(cx, function, &movable).is_empty()
    })
}

/// Keeps the variables that are only loaded and stored, and only by entry points that nobody calls.
/// Returns those entry points.
pub(super) fn retain_movable(cx: &Context, functions: &[Function], variables: &mut FxHashSet<Id>) -> FxHashSet<Id> {
    let mut entries: FxHashSet<Id> = cx.module.entry_points.iter().map(|entry| entry.function).collect();
    for call in functions.iter().flat_map(Function::body).filter(|inst| inst.op == Op::FunctionCall) {
        entries.remove(&call.arg(0));
    }
    let mut is_stuck = cx.id_map::<bool>();
    let mut roots = Roots::new(cx);
    for function in functions {
        let is_entry = entries.contains(&function.id());
        for inst in function.body() {
            roots.note(inst);
            let stick = |id| is_stuck.set(roots.of(id), true);
            if is_entry { memory::for_each_escape(inst, stick) } else { inst.for_each_id(stick) }
        }
    }
    // Another unit may use anything.
    let shared = cx.module.symbols.iter().map(|(id, _)| *id);
    let initialisers = cx.module.globals.iter().filter(|inst| inst.op == Op::Variable).map(|inst| inst.arg(1));
    shared.chain(initialisers).for_each(|id| is_stuck.set(id, true));
    variables.retain(|&variable| !is_stuck.get(variable));
    entries
}

/// Makes `function` use a new local variable for each of `globals`. Returns the pairs that it made.
pub(super) fn localise(cx: &mut Context, function: &mut Function, globals: &FxHashSet<Id>) -> Vec<(Id, Inst)> {
    let mut locals: FxHashMap<Id, Id> = FxHashMap::default();
    let mut made = Vec::new();
    for inst in function.body_mut().filter(|inst| matches!(inst.op, Op::Load | Op::Store) || memory::is_chain(inst)) {
        let Some(global) = cx.global(inst.arg(0)).filter(|global| globals.contains(&global.id)).cloned() else {
            continue;
        };
        inst.args[0] = *locals.entry(global.id).or_insert_with(|| {
            let mut local = cx.new_variable(cx.pointee(global.ty), &global);
            local.args.extend_from_slice(global.args_from(1));
            if global.arg(0) == StorageClass::Private as u32 {
                cx.copy_decorations(global.id, local.id);
            }
            let id = local.id;
            made.push((global.id, local));
            id
        });
    }
    if !made.is_empty() {
        let is_name = |inst: &&Inst| inst.op == Op::Name && locals.contains_key(&inst.arg(0));
        let mut names: FxHashMap<Id, String> =
            cx.module.names.iter().filter(is_name).map(|inst| (inst.arg(0), inst.string(1))).collect();
        for (global, local) in &mut made {
            local.origin = names.remove(global).filter(|name| !name.is_empty()).map_or(0, |name| cx.origin(name));
        }
        function.blocks[0].insts.splice(0..0, made.iter().map(|(_, local)| local.clone()));
        memory::retype_chains(cx, function);
    }
    made
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::Shader;

    #[test]
    fn the_entry_point_gets_its_own_copy() {
        let declarations = "
            %pp_array = OpTypePointer Private %array  %pp_int = OpTypePointer Private %int
            %zeros = OpConstantNull %array  %g = OpVariable %pp_array Private %zeros";
        let body = "
            %p = OpAccessChain %pp_int %g %i1  %r = OpLoad %int %p  OpStore %out_i %r  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check(
            "private-to-local",
            expect![[r#"
            %_entry = OpLabel
            %g_1 = OpVariable %ptr_Function_array_int_int_3 Function %null_array_int_int_3
            %_p = OpAccessChain %ptr_Function_int %g_1 %int_1
            %_r = OpLoad %int %_p
            OpStore %out_i %_r
            OpReturn
        "#]],
        );
    }

    #[test]
    fn a_variable_shared_with_a_callee_stays() {
        let declarations = "
            %pp_int = OpTypePointer Private %int  %g = OpVariable %pp_int Private
            %f = OpFunction %void None %fn_void  %start = OpLabel  OpStore %g %i1  OpReturn  OpFunctionEnd";
        let body = "
            %call = OpFunctionCall %void %f  %r = OpLoad %int %g  OpStore %out_i %r  OpReturn";
        Shader { declarations, body, ..Shader::default() }.check_unchanged("private-to-local");
    }
}
