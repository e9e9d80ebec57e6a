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

/// Turns each use of a decoration group into plain decorations.
pub(crate) fn flatten_decoration_groups(module: &mut Module) {
    let groups = module.annotations.iter().filter(|inst| inst.op == Op::DecorationGroup);
    let mut groups: FxHashMap<Id, Vec<Inst>> = groups.map(|group| (group.id, Vec::new())).collect();
    if groups.is_empty() {
        return;
    }
    let mut applications = Vec::new();
    for inst in std::mem::take(&mut module.annotations) {
        match (inst.op, groups.get_mut(&inst.arg(0))) {
            (Op::DecorationGroup, _) => {}
            (Op::GroupDecorate | Op::GroupMemberDecorate, _) => applications.push(inst),
            (_, Some(group)) => group.push(inst),
            (_, None) => module.annotations.push(inst),
        }
    }
    for application in applications {
        let to_members = application.op == Op::GroupMemberDecorate;
        for target in application.args_from(1).chunks(1 + usize::from(to_members)) {
            for decoration in groups.get(&application.arg(0)).into_iter().flatten() {
                let op = match decoration.op {
                    Op::DecorateString if to_members => Op::MemberDecorateString,
                    Op::DecorateId if to_members => Op::MemberDecorateIdEXT,
                    _ if to_members => Op::MemberDecorate,
                    op => op,
                };
                module.annotations.push(Inst::void(op, &[target, decoration.args_from(1)].concat()));
            }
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
    module.names.retain(|inst| is_defined.get(inst.arg(0)));
    module.annotations.retain(|inst| is_defined.get(inst.arg(0)));
}
