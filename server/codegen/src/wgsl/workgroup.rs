//! Gives workgroup variables types that have no layout.
//!
//! naga decorates every array and struct with strides and offsets, and Vulkan forbids those in
//! workgroup memory. Each such type gets a bare twin there, and whole values are converted as they
//! are loaded and stored.

use ir::{Id, Inst, Module, Op, Version};
use rustc_hash::FxHashMap;
use spirv::StorageClass;

pub(super) fn remove_layouts(module: &mut Module) {
    let is_workgroup_pointer =
        |inst: &Inst| inst.op == Op::TypePointer && inst.arg(0) == StorageClass::Workgroup as u32;
    if !module.globals.iter().any(is_workgroup_pointer) {
        return;
    }
    let globals = std::mem::take(&mut module.globals);
    let declared = globals.iter().map(|inst| (inst.id, inst.clone())).collect();
    let mut twins = Twins { module, declared, of: FxHashMap::default() };
    // What each changed pointer type pointed to before.
    let mut pointees = FxHashMap::default();
    for mut inst in globals {
        if is_workgroup_pointer(&inst) && twins.is_aggregate(inst.arg(1)) {
            pointees.insert(inst.id, inst.arg(1));
            inst.args[1] = twins.declare(inst.arg(1));
        }
        twins.module.globals.push(inst);
    }
    let pointers = twins.module.insts().filter_map(|inst| Some((inst.id, *pointees.get(&inst.ty)?)));
    let pointee_of: FxHashMap<Id, Id> = pointers.collect();

    let mut functions = std::mem::take(&mut twins.module.functions);
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for inst in std::mem::take(&mut block.insts) {
            match pointee_of.get(&inst.arg(0)) {
                Some(&ty) if matches!(inst.op, Op::Load | Op::Store) => twins.access(inst, ty, &mut block.insts),
                _ => block.insts.push(inst),
            }
        }
    }
    module.functions = functions;
}

struct Twins<'a> {
    module: &'a mut Module,
    /// The types and constants, twins included.
    declared: FxHashMap<Id, Inst>,
    of: FxHashMap<Id, Id>,
}

impl Twins<'_> {
    fn is_aggregate(&self, ty: Id) -> bool {
        matches!(self.declared[&ty].op, Op::TypeArray | Op::TypeStruct)
    }

    fn declare(&mut self, ty: Id) -> Id {
        if !self.is_aggregate(ty) {
            return ty;
        }
        if let Some(&twin) = self.of.get(&ty) {
            return twin;
        }
        let mut twin = self.declared[&ty].clone();
        // An array's length is a constant, and so stays as it is.
        twin.args.iter_mut().for_each(|part| *part = self.declare(*part));
        twin.id = self.module.fresh_id();
        self.of.insert(ty, twin.id);
        self.declared.insert(twin.id, twin.clone());
        self.module.globals.push(twin);
        self.of[&ty]
    }

    /// Rewrites a load or a store of a whole `ty`.
    fn access(&mut self, mut inst: Inst, ty: Id, code: &mut Vec<Inst>) {
        let (twin, first, position) = (self.of[&ty], code.len(), inst.position);
        let fresh = self.module.fresh_id();
        if inst.op == Op::Load {
            let result = std::mem::replace(&mut inst.id, fresh);
            code.push(Inst { ty: twin, ..inst });
            self.convert(fresh, twin, result, ty, code);
        } else {
            let value = std::mem::replace(&mut inst.args[1], fresh);
            // This is how naga clears a variable, however large.
            if self.declared.get(&value).is_some_and(|constant| constant.op == Op::ConstantNull) {
                self.module.globals.push(Inst::new(Op::ConstantNull, twin, fresh, &[]));
            } else {
                self.convert(value, ty, fresh, twin, code);
            }
            code.push(inst);
        }
        code[first..].iter_mut().for_each(|inst| inst.position = position);
    }

    fn convert(&mut self, value: Id, from: Id, result: Id, to: Id, code: &mut Vec<Inst>) {
        if self.module.version >= Version::V1_4 {
            return code.push(Inst::new(Op::CopyLogical, to, result, &[value]));
        }
        let mut parts = Vec::new();
        for (index, (from, to)) in (0..).zip(self.parts(from).into_iter().zip(self.parts(to))) {
            let part = self.module.fresh_id();
            code.push(Inst::new(Op::CompositeExtract, from, part, &[value, index]));
            let converted = if from == to { part } else { self.module.fresh_id() };
            if from != to {
                self.convert(part, from, converted, to, code);
            }
            parts.push(converted);
        }
        code.push(Inst::new(Op::CompositeConstruct, to, result, &parts));
    }

    fn parts(&self, ty: Id) -> Vec<Id> {
        let ty = &self.declared[&ty];
        // No instruction has room for more, and writing the module will say so.
        let length = || self.declared[&ty.arg(1)].arg(0).min(u16::MAX.into()) as usize;
        if ty.op == Op::TypeArray { vec![ty.arg(0); length()] } else { ty.args.to_vec() }
    }
}
