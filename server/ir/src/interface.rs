//! Works out the variables that each entry point must list.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use crate::{Id, Inst, Module, Version};

/// What becomes of a variable that an entry point lists and doesn't use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listed {
    Keep,
    Drop,
}

/// Lists for each entry point the global variables that its calls reach, in order of declaration:
/// all of them from SPIR-V 1.4, and before that only inputs and outputs.
pub fn update_interfaces(module: &mut Module, listed: Listed) {
    let variables: Vec<&Inst> = module.globals.iter().filter(|inst| inst.is_variable()).collect();
    let mut is_linkable = vec![false; module.bound as usize];
    for id in variables.iter().map(|variable| variable.id).chain(module.functions.iter().map(|f| f.id())) {
        is_linkable[id as usize] = true;
    }
    let references = |insts: &mut dyn Iterator<Item = &Inst>| {
        let mut found = Vec::new();
        insts.for_each(|inst| {
            inst.for_each_id(|id| found.extend(is_linkable.get(id as usize).filter(|&&is| is).map(|_| id)))
        });
        found
    };
    let mut uses: FxHashMap<Id, Vec<Id>> =
        module.functions.iter().map(|f| (f.id(), references(&mut f.body()))).collect();
    uses.extend(variables.iter().map(|&variable| (variable.id, references(&mut std::iter::once(variable)))));

    let lists_all = module.version >= Version::V1_4;
    let is_varying = |class| class == StorageClass::Input as u32 || class == StorageClass::Output as u32;
    for entry in &mut module.entry_points {
        let mut pending = vec![entry.function];
        if listed == Listed::Keep {
            pending.append(&mut entry.interface);
        }
        let mut reached: FxHashSet<Id> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            pending.extend(uses.get(&id).into_iter().flatten().filter(|&&used| reached.insert(used)));
        }
        let belongs = |variable: &&&Inst| reached.contains(&variable.id) && (lists_all || is_varying(variable.arg(0)));
        entry.interface = variables.iter().filter(belongs).map(|variable| variable.id).collect();
    }
}
