//! Brings a module into the form that passes assume, and back out of it.

use ir::{Function, Id, Inst, Module, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::context::{Context, delete, is_internable};
use crate::flow;
use crate::id_map::IdMap;

/// Drops the instructions of the debug-information sets. They describe variables and scopes that
/// passes dissolve, and stale ones would mislead a debugger. Lines are kept, as positions.
pub(crate) fn strip_debug_sets(module: &mut Module) {
    let is_debug = |import: &&Inst| import.string(0).contains("DebugInfo");
    let mut gone: FxHashSet<Id> = module.imports.iter().filter(is_debug).map(|import| import.id).collect();
    if gone.is_empty() {
        return;
    }
    module.imports.retain(|import| !gone.contains(&import.id));
    let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks).map(|block| &mut block.insts);
    for insts in [&mut module.globals].into_iter().chain(blocks).chain([&mut module.trailer]) {
        insts.retain(|inst| {
            let mut goes = false;
            if inst.is_extended() {
                inst.for_each_id(|id| goes |= gone.contains(&id));
            }
            gone.extend(goes.then_some(inst.id));
            !goes
        });
    }
}

/// Gives each target of an `OpGroupDecorate` its own decorations, since passes copy and delete
/// targets one by one. Groups that decorate members stay.
pub(crate) fn flatten_decoration_groups(module: &mut Module) {
    let annotations = &mut module.annotations;
    let applications: Vec<Inst> = annotations.extract_if(.., |inst| inst.op == Op::GroupDecorate).collect();
    let mut groups: FxHashMap<Id, Vec<Inst>> = applications.iter().map(|inst| (inst.arg(0), Vec::new())).collect();
    for decoration in annotations.iter().filter(|inst| inst.op != Op::GroupMemberDecorate) {
        groups.get_mut(&decoration.arg(0)).into_iter().for_each(|group| group.push(decoration.clone()));
    }
    for application in &applications {
        for &target in application.args_from(1) {
            let own = |shared: &Inst| Inst::void(shared.op, &[&[target], shared.args_from(1)].concat());
            annotations.extend(groups.get(&application.arg(0)).into_iter().flatten().map(own));
        }
    }
}

/// Makes equal constants one id, and puts each function's control flow in normal form.
pub(crate) fn normalise(cx: &mut Context, functions: &mut [Function]) {
    let mut replaced = false;
    for index in 0..cx.module.globals.len() {
        let inst = &cx.module.globals[index];
        if inst.ty != NO_ID && is_internable(inst.op) && cx.marks(inst.id) == 0 {
            let Inst { op, ty, id, args, .. } = inst.clone();
            let first = cx.intern(op, ty, &args);
            replaced |= first != id;
            cx.replace(id, first);
        }
    }
    for function in functions.iter_mut().filter(|function| !function.is_import()) {
        let mut needs_commit = replaced;
        for block in &mut function.blocks {
            for inst in block.insts.iter_mut().filter(|inst| matches!(inst.op, Op::Undef | Op::Nop)) {
                if inst.op == Op::Undef {
                    let undef = cx.undef(inst.ty);
                    cx.replace(inst.id, undef);
                }
                delete(inst);
                needs_commit = true;
            }
            // Non-semantic instructions may come among the phis and variables.
            let is_leading = |inst: &Inst| inst.op == Op::Phi || inst.is_variable();
            if block.insts.iter().skip_while(|inst| is_leading(inst)).any(is_leading) {
                block.insts.sort_by_key(|inst| !is_leading(inst));
            }
        }
        if needs_commit {
            cx.commit(function);
        }
        flow::normalise(cx, function);
    }
}

/// Records in each function and named variable what it was called, for the values that outlive it.
pub(crate) fn record_origins(cx: &mut Context, functions: &mut [Function]) {
    let names = std::mem::take(&mut cx.module.names);
    let by_id: FxHashMap<Id, &Inst> =
        names.iter().filter(|inst| inst.op == Op::Name).map(|inst| (inst.arg(0), inst)).collect();
    let name = |id| by_id.get(&id).map(|inst| inst.string(1)).filter(|name| !name.is_empty());
    for function in functions {
        let (Some(signature), Some(entry)) = (name(function.def.id), function.blocks.first_mut()) else { continue };
        let function_name = signature.split('(').next().unwrap_or_default();
        for variable in entry.insts.iter_mut().take_while(|inst| inst.is_variable()).filter(|inst| inst.origin == 0) {
            variable.origin = name(variable.id).map_or(0, |name| cx.origin([function_name, "_", &name].concat()));
        }
        if function.def.origin == 0 {
            function.def.origin = cx.origin(function_name.to_owned());
        }
    }
    cx.module.names = names;
}

/// Passes delete instructions without a thought for their names and decorations, which go here.
pub(crate) fn drop_dangling_descriptions(module: &mut Module) {
    let mut is_defined: IdMap<bool> = IdMap::new(module.bound);
    module.insts().for_each(|inst| is_defined.set(inst.id, true));
    module.functions.iter().flat_map(|function| &function.blocks).for_each(|block| is_defined.set(block.label, true));
    module
        .annotations
        .iter()
        .filter(|inst| inst.op == Op::DecorationGroup)
        .for_each(|group| is_defined.set(group.id, false));
    for application in module.annotations.iter_mut().filter(|inst| inst.op == Op::GroupMemberDecorate) {
        update_group_members(application, |ty, member| is_defined.get(ty).then_some(member));
        *is_defined.entry(application.arg(0)) |= application.args.len() > 1;
    }
    let target = |inst: &Inst| if inst.op == Op::DecorationGroup { inst.id } else { inst.arg(0) };
    module.names.retain(|inst| is_defined.get(target(inst)));
    module.annotations.retain(|inst| is_defined.get(target(inst)) && inst.args.len() != 1);
}

/// Renumbers the members that an `OpGroupMemberDecorate` lists, and drops those with no new number.
pub(crate) fn update_group_members(application: &mut Inst, renumber: impl Fn(Id, u32) -> Option<u32>) {
    let kept = application.args_from(1).chunks_exact(2).filter_map(|pair| Some([pair[0], renumber(pair[0], pair[1])?]));
    application.args = std::iter::once(application.arg(0)).chain(kept.flatten()).collect();
}
