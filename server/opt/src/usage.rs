//! Which functions, global variables and struct members a module uses.

use ir::{Function, Id, Inst, Module, NO_ID, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, StorageClass};

use crate::id_map::IdMap;

/// What the entry points use, directly or through calls. Code counts whether or not its result does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    ids: FxHashSet<Id>,
    members: FxHashSet<(Id, u32)>,
}

impl Usage {
    /// For all the module's entry points and exports together.
    pub fn of(module: &Module) -> Self {
        let mut ids = reachable_from(&module.functions, root_functions(module, &module.functions));
        let mut members = Members::new(module, &module.functions);
        let mut is_used = IdMap::<bool>::new(module.bound);
        let code = module.functions.iter().filter(|function| ids.contains(&function.id())).flat_map(Function::insts);
        for inst in code.chain(&module.execution_modes) {
            members.note(inst);
            inst.for_each_id(|id| is_used.set(id, true));
            is_used.set(inst.ty, true);
        }
        // A declaration comes after everything that it names.
        for inst in module.globals.iter().rev() {
            if inst.id != NO_ID && is_used.get(inst.id) {
                ids.insert(inst.id);
                members.note_declaration(inst);
                inst.for_each_id(|id| is_used.set(id, true));
                is_used.set(inst.ty, true);
            }
        }
        Usage { ids, members: members.used }
    }

    /// Whether a function, global variable, constant or type is used.
    pub fn is_used(&self, id: Id) -> bool {
        self.ids.contains(&id)
    }

    /// Whether a member of a struct type is accessed, alone or as part of the whole struct.
    pub fn is_member_used(&self, struct_type: Id, member: u32) -> bool {
        self.members.contains(&(struct_type, member))
    }
}

/// The functions that something other than code refers to: entry points, exports and a unit's own.
pub(crate) fn root_functions(module: &Module, functions: &[Function]) -> impl Iterator<Item = Id> {
    let is_linked = |inst: &&Inst| inst.op == Op::Decorate && inst.arg(1) == Decoration::LinkageAttributes as u32;
    let mut named: FxHashSet<Id> = module.annotations.iter().filter(is_linked).map(|inst| inst.arg(0)).collect();
    named.extend(module.entry_points.iter().map(|entry| entry.function));
    named.extend(module.symbols.iter().map(|(id, _)| id));
    for inst in module.globals.iter().filter(|inst| inst.is_extended()).chain(&module.trailer) {
        inst.for_each_id(|id| _ = named.insert(id));
    }
    // With nothing to start from, every function is taken to be wanted.
    let has_roots = functions.iter().any(|function| named.contains(&function.id()));
    functions.iter().map(Function::id).filter(move |id| !has_roots || named.contains(id))
}

pub(crate) fn reachable_functions(module: &Module, functions: &[Function]) -> FxHashSet<Id> {
    reachable_from(functions, root_functions(module, functions))
}

fn reachable_from(functions: &[Function], roots: impl Iterator<Item = Id>) -> FxHashSet<Id> {
    let mut unreached: FxHashMap<Id, &Function> = functions.iter().map(|function| (function.id(), function)).collect();
    let mut pending: Vec<&Function> = roots.filter_map(|id| unreached.remove(&id)).collect();
    let mut reached = FxHashSet::default();
    while let Some(function) = pending.pop() {
        reached.insert(function.id());
        // Besides calls, only kernels' and vendors' instructions name functions.
        let may_name = |inst: &&Inst| {
            matches!(inst.op, Op::FunctionCall | Op::ExtInst) || inst.op as u32 >= Op::EnqueueKernel as u32
        };
        for inst in function.body().filter(may_name) {
            inst.for_each_id(|id| pending.extend(unreached.remove(&id)));
        }
    }
    reached
}

/// Collects the members that instructions use.
pub(crate) struct Members<'a> {
    globals: FxHashMap<Id, &'a Inst>,
    types: IdMap<Id>,
    /// The types that are used whole.
    whole: IdMap<bool>,
    pub used: FxHashSet<(Id, u32)>,
}

impl<'a> Members<'a> {
    pub fn new(module: &'a Module, functions: &[Function]) -> Self {
        let mut types = IdMap::new(module.bound);
        module
            .globals
            .iter()
            .chain(functions.iter().flat_map(Function::insts))
            .for_each(|inst| types.set(inst.id, inst.ty));
        let globals = module.globals.iter().map(|inst| (inst.id, inst)).collect();
        Members { globals, types, whole: IdMap::new(module.bound), used: FxHashSet::default() }
    }

    fn pointee(&self, pointer: Id) -> Id {
        self.globals.get(&self.types.get(pointer)).filter(|ty| ty.op == Op::TypePointer).map_or(NO_ID, |ty| ty.arg(1))
    }

    /// Takes note of an instruction in a function.
    pub fn note(&mut self, inst: &Inst) {
        let first = inst.arg(0);
        match inst.op {
            // These only move a struct along. What is done with it later decides.
            Op::Load | Op::CompositeInsert | Op::CompositeConstruct | Op::Variable => {}
            Op::CompositeExtract => self.use_path(self.types.get(first), inst.args_from(1).iter().copied()),
            Op::ArrayLength => self.use_path(self.pointee(first), [inst.arg(1)].into_iter()),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let value = |index: &Id| self.globals.get(index).map_or(0, |constant| constant.arg(0));
                let path: ir::Words = inst.args_from(first_chain_index(inst.op)).iter().map(value).collect();
                self.use_path(self.pointee(first), path.into_iter());
            }
            Op::Store
            | Op::FunctionCall
            | Op::Function
            | Op::FunctionParameter
            | Op::Phi
            | Op::Select
            | Op::CopyObject => {
                self.use_whole(inst.ty);
                inst.for_each_id(|id| self.use_whole(self.types.get(id)));
            }
            // Anything else may go through a pointer, or name a type outright.
            _ => {
                self.use_whole(inst.ty);
                if inst.op == Op::Bitcast {
                    self.use_whole(self.pointee(inst.id));
                }
                inst.for_each_id(|id| {
                    [id, self.types.get(id), self.pointee(id)].into_iter().for_each(|ty| self.use_whole(ty))
                });
            }
        }
    }

    /// Takes note of a global declaration.
    pub fn note_declaration(&mut self, inst: &Inst) {
        if inst.op == Op::SpecConstantOp {
            let op = Op::from_u32(inst.arg(0)).unwrap_or(Op::Nop);
            if matches!(op, Op::CompositeExtract | Op::CompositeInsert) {
                self.note(&Inst::new(op, inst.ty, inst.id, inst.args_from(1)));
            } else {
                self.note(inst);
            }
        } else if inst.is_extended() || inst.op == Op::UntypedVariableKHR {
            self.note(inst);
        }
    }

    /// Keeps whole what is laid out or matched by someone who expects every member: the interfaces
    /// between stages, storage buffers, and whatever an address can point to.
    pub fn note_interfaces(&mut self, module: &Module) {
        use StorageClass::*;
        let decorated = |decoration: Decoration| -> FxHashSet<Id> {
            let has_it = |inst: &&Inst| inst.op == Op::Decorate && inst.arg(1) == decoration as u32;
            module.annotations.iter().filter(has_it).map(|inst| inst.arg(0)).collect()
        };
        decorated(Decoration::BufferBlock).into_iter().for_each(|ty| self.use_whole(ty));
        let linked = decorated(Decoration::LinkageAttributes);
        for inst in &module.globals {
            let class = StorageClass::from_u32(inst.arg(0));
            let is_own = matches!(class, Some(Uniform | UniformConstant | PushConstant | Private | Workgroup));
            match inst.op {
                Op::Variable if !is_own || linked.contains(&inst.id) => self.use_whole(self.pointee(inst.id)),
                Op::TypePointer if class == Some(PhysicalStorageBuffer) => self.use_whole(inst.arg(1)),
                _ => {}
            }
        }
    }

    fn use_path(&mut self, mut ty: Id, path: impl Iterator<Item = u32>) {
        for index in path {
            let Some(declaration) = self.globals.get(&ty) else { return };
            let is_struct = declaration.op == Op::TypeStruct;
            self.used.extend(is_struct.then_some((ty, index)));
            ty = declaration.arg(if is_struct { index as usize } else { 0 });
        }
    }

    #[inline]
    fn use_whole(&mut self, ty: Id) {
        if self.whole.get(ty) {
            return;
        }
        let mut pending = ir::Words::from_slice(&[ty]);
        while let Some(ty) = pending.pop() {
            match self.globals.get(&ty).filter(|_| !std::mem::replace(self.whole.entry(ty), true)) {
                Some(declaration) if declaration.op == Op::TypeStruct => {
                    self.used.extend((0..declaration.args.len() as u32).map(|member| (ty, member)));
                    pending.extend_from_slice(&declaration.args);
                }
                Some(array) if matches!(array.op, Op::TypeArray | Op::TypeRuntimeArray) => pending.push(array.arg(0)),
                _ => {}
            }
        }
    }
}

/// Where the indices into the pointee start. A pointer chain first steps over whole pointees.
pub(crate) fn first_chain_index(op: Op) -> usize {
    if matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) { 2 } else { 1 }
}

#[cfg(test)]
mod tests {
    use crate::testing::{BUFFERS, Shader};

    #[test]
    fn only_what_an_entry_point_reaches_is_used() {
        let declarations = &format!(
            "{}
            %f = OpFunction %void None %fn_void  %start = OpLabel
            %q = OpAccessChain %ps_int %b %i0  OpStore %q %i1  OpReturn  OpFunctionEnd",
            BUFFERS.declarations
        );
        let body = "%p = OpAccessChain %ps_int %a %i1  OpStore %p %i1  OpReturn";
        let module = Shader { declarations, body, ..BUFFERS }.module();
        let usage = super::Usage::of(&module);
        let is_used =
            |name: &str| usage.is_used(module.names.iter().find(|inst| inst.string(1) == name).unwrap().arg(0));
        assert_eq!(["main", "a", "f", "b"].map(is_used), [true, true, false, false]);
        let data = module.globals.iter().find(|inst| inst.op == ir::Op::TypeStruct).unwrap().id;
        assert_eq!([0, 1].map(|member| usage.is_member_used(data, member)), [false, true]);
    }
}
