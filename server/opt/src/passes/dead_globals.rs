//! Drops the variables, types, constants and strings that nothing uses, and trims each entry
//! point's interface to match.

use ir::{Function, Id, Inst, Listed, Op};
use spirv::{BuiltIn, Decoration, StorageClass};

use crate::context::{Context, Outcome};
use crate::id_map::IdMap;

pub(super) fn run(cx: &mut Context, functions: &mut Vec<Function>) -> Outcome {
    let size = |cx: &Context| cx.module.globals.len() + cx.module.debug.len() + cx.module.imports.len();
    let (size_before, entries_before) = (size(cx), cx.module.entry_points.clone());
    trim_interfaces(cx, functions);
    let is_live = mark(cx, functions);
    let declared = |inst: &Inst| if inst.op == Op::TypeForwardPointer { inst.arg(0) } else { inst.id };
    for section in [&mut cx.module.globals, &mut cx.module.debug, &mut cx.module.imports] {
        section.retain(|inst| declared(inst) == ir::NO_ID || is_live.get(declared(inst)));
    }
    cx.index_declarations();
    Ok(size(cx) < size_before || cx.module.entry_points != entries_before)
}

fn trim_interfaces(cx: &mut Context, functions: &mut Vec<Function>) {
    let mut entries = std::mem::take(&mut cx.module.entry_points);
    for entry in &mut entries {
        entry.interface.retain(|&id| cx.global(id).is_some_and(|variable| stays_listed(cx, variable)));
    }
    cx.module.entry_points = entries;
    std::mem::swap(&mut cx.module.functions, functions);
    ir::update_interfaces(cx.module, Listed::Keep);
    std::mem::swap(&mut cx.module.functions, functions);
}

/// Whether a variable matters to an entry point that lists it and never touches it.
fn stays_listed(cx: &Context, variable: &Inst) -> bool {
    let has = |decoration| cx.decoration(variable.id, decoration);
    match StorageClass::from_u32(variable.arg(0)) {
        // The next stage may declare it as an input.
        Some(StorageClass::Output) => true,
        // These make the shader run once a sample.
        Some(StorageClass::Input) => {
            let built_in = has(Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            has(Decoration::Sample).is_some() || matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
        }
        _ => is_pinned(cx, variable),
    }
}

/// Whether a declaration stays though no instruction names it.
fn is_pinned(cx: &Context, inst: &Inst) -> bool {
    let has = |decoration| cx.decoration(inst.id, decoration).is_some();
    let class = StorageClass::from_u32(inst.arg(0)).filter(|_| inst.is_variable());
    let is_binding = has(Decoration::Binding) || has(Decoration::SpecId) || class == Some(StorageClass::PushConstant);
    // NVIDIA's ray tracing names a payload by its location.
    let is_payload = cx.has(spirv::Capability::RayTracingNV) && class.is_some() && has(Decoration::Location);
    inst.is_extended()
        || is_payload
        || (is_binding && cx.options.preserve_bindings)
        || (inst.op.is_constant() && has(Decoration::BuiltIn))
        || has(Decoration::LinkageAttributes)
}

fn mark(cx: &Context, functions: &[Function]) -> IdMap<bool> {
    let module = &*cx.module;
    let mut is_live: IdMap<bool> = cx.id_map();
    let mut pending: Vec<Id> = Vec::new();
    let mut reach = |id: Id, pending: &mut Vec<Id>| {
        if !std::mem::replace(is_live.entry(id), true) && (cx.global(id).is_some() || cx.marks(id) != 0) {
            pending.push(id);
        }
    };
    let pinned = module.globals.iter().filter(|inst| is_pinned(cx, inst));
    for inst in
        functions.iter().flat_map(Function::insts).chain(&module.execution_modes).chain(&module.trailer).chain(pinned)
    {
        reach(inst.id, &mut pending);
        reach(inst.ty, &mut pending);
        inst.for_each_id(|id| reach(id, &mut pending));
    }
    let listed = module.entry_points.iter().flat_map(|entry| &entry.interface);
    listed.chain(module.symbols.iter().map(|(id, _)| id)).for_each(|&id| reach(id, &mut pending));
    while let Some(id) = pending.pop() {
        for inst in cx.global(id).into_iter().chain(cx.annotations(id)) {
            reach(inst.ty, &mut pending);
            inst.for_each_id(|id| reach(id, &mut pending));
        }
    }
    is_live
}

#[cfg(test)]
mod tests {
    use crate::testing::{BUFFERS, Shader, lines};

    #[test]
    fn unused_resources_go_unless_bindings_are_preserved() {
        let body = "%p = OpAccessChain %ps_int %a %i0  OpStore %p %i1  OpReturn";
        let bindings = |preserve_bindings| {
            let mut module = Shader { body, ..BUFFERS }.module();
            let options = crate::Options { preserve_bindings, ..Default::default() };
            crate::run_passes(&mut module, &[&super::super::DEAD_GLOBALS], options).unwrap();
            crate::testing::assert_valid(&module);
            lines(&module, |line| line.contains("OpVariable"), "").lines().count()
        };
        assert_eq!((bindings(false), bindings(true)), (1, 2));
    }
}
