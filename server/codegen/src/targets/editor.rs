//! Changes to a finished module, with its globals at hand by id.

use ir::{Id, Inst, Module, NO_ID, Op};
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, StorageClass};

pub(super) struct Editor<'a> {
    pub module: &'a mut Module,
    globals: FxHashMap<Id, Inst>,
    missing: Inst,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a mut Module) -> Editor<'a> {
        let globals = module.globals.iter().map(|inst| (inst.id, inst.clone())).collect();
        Editor { module, globals, missing: Inst::void(Op::Nop, &[]) }
    }

    /// What is no global reads as an `OpNop`.
    pub fn global(&self, id: Id) -> &Inst {
        self.globals.get(&id).unwrap_or(&self.missing)
    }

    pub fn variables(&self, class: StorageClass) -> Vec<Inst> {
        self.module
            .globals
            .iter()
            .filter(|inst| inst.op == Op::Variable && inst.arg(0) == class as u32)
            .cloned()
            .collect()
    }

    /// Those that are variables of their own.
    pub fn builtins(&self) -> impl Iterator<Item = BuiltIn> {
        let variables = self.module.entry_points.iter().flat_map(|entry| &entry.interface);
        variables.filter_map(|&id| BuiltIn::from_u32(self.number(id, Decoration::BuiltIn)?))
    }

    pub fn pointee(&self, pointer_type: Id) -> Id {
        self.global(pointer_type).arg(1)
    }

    pub fn without_arrays(&self, mut ty: Id) -> &Inst {
        while matches!(self.global(ty).op, Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.global(ty).arg(0);
        }
        self.global(ty)
    }

    /// The types of an array's elements or of a struct's members.
    pub fn parts(&self, ty: Id) -> Vec<Id> {
        let ty = self.global(ty);
        // No instruction has room for more, and writing the module will say so.
        let length = || self.global(ty.arg(1)).arg(0).min(u16::MAX.into()) as usize;
        if ty.op == Op::TypeArray { vec![ty.arg(0); length()] } else { ty.args.to_vec() }
    }

    pub fn declare(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let inst = Inst::new(op, ty, self.module.fresh_id(), args);
        let id = inst.id;
        self.globals.insert(id, inst.clone());
        self.module.globals.push(inst);
        id
    }

    /// A type or a constant, made if there is none like it.
    pub fn intern(&mut self, op: Op, ty: Id, args: &[u32]) -> Id {
        let known = self.module.globals.iter().find(|inst| inst.op == op && inst.ty == ty && *inst.args == *args);
        known.map(|inst| inst.id).unwrap_or_else(|| self.declare(op, ty, args))
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, NO_ID, &[class as u32, pointee])
    }

    pub fn number(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.module.decoration(id, decoration)?.first().copied()
    }

    /// Replaces the decoration's operands, if it is there.
    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.annotate(Op::Decorate, &[id, decoration as u32], operands);
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.annotate(Op::MemberDecorate, &[id, member, decoration as u32], operands);
    }

    fn annotate(&mut self, op: Op, subject: &[u32], operands: &[u32]) {
        self.module.annotations.retain(|inst| inst.op != op || !inst.args.starts_with(subject));
        self.module.annotations.push(Inst::void(op, &[subject, operands].concat()));
    }

    /// Empty if it has none.
    pub fn name(&self, id: Id) -> String {
        self.module.name(id).unwrap_or_default()
    }

    pub fn rename(&mut self, id: Id, name: &str) {
        self.module.names.retain(|inst| inst.op != Op::Name || inst.arg(0) != id);
        self.module.names.push(Inst::void(Op::Name, &[id]).with_string(name));
    }

    /// Drops global variables, and what describes them.
    pub fn remove(&mut self, ids: &[Id]) {
        self.module.globals.retain(|inst| !ids.contains(&inst.id));
        for descriptions in [&mut self.module.names, &mut self.module.annotations] {
            descriptions.retain(|inst| !ids.contains(&inst.arg(0)));
        }
        self.module.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|id| !ids.contains(id)));
    }

    /// Gives each instruction of each function to `rewrite`, which appends what takes its place.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, Inst, &mut Vec<Inst>)) {
        let mut functions = std::mem::take(&mut self.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for inst in std::mem::take(&mut block.insts) {
                rewrite(self, inst, &mut block.insts);
            }
        }
        self.module.functions = functions;
    }

    /// Appends an instruction with a new result, and returns that.
    pub fn emit(&mut self, code: &mut Vec<Inst>, op: Op, ty: Id, args: &[u32]) -> Id {
        let id = self.module.fresh_id();
        code.push(Inst::new(op, ty, id, args));
        id
    }
}
