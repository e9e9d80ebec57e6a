//! Every id is defined once and in scope, and every instruction is well formed and in its place.

use spirv::{Capability, Op};

use super::{Rule, Verifier};
use crate::{Block, Id, Inst, NO_ID, NO_POSITION, Position, grammar};

/// Where an id is defined.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Nowhere,
    Module,
    /// A type, constant or global variable, with its index.
    Global(usize),
    Function(Id),
}

/// Whether a set of extended instructions only describes the code, and so may name any id.
pub(super) fn describes(set: &str) -> bool {
    set.starts_with("NonSemantic.") || set.contains("DebugInfo")
}

impl Verifier<'_> {
    pub(super) fn check_ids(&mut self) {
        let module = self.module;
        let mut scopes = self.define_all();
        for inst in [&module.execution_modes, &module.names, &module.annotations, &module.trailer].into_iter().flatten()
        {
            self.check_uses(inst, &scopes, |_| None);
            if inst.op != Op::GroupDecorate && !inst.is_extended() {
                self.check_extra_operands(inst, &scopes);
            }
        }
        for (index, inst) in module.globals.iter().enumerate() {
            if inst.op == Op::TypeForwardPointer
                && let Some(scope @ Scope::Global(_)) = scopes.get_mut(inst.arg(0) as usize)
            {
                *scope = Scope::Module;
            }
            let only_describes = self.only_describes(inst);
            if !may_be_global(inst) && !only_describes {
                self.report_inst(Rule::Layout, inst, "must be inside a function");
            }
            self.check_uses(inst, &scopes, |scope| match scope {
                _ if only_describes => None,
                Scope::Global(at) if at >= index => Some("is used before its definition"),
                Scope::Function(_) => Some("belongs to a function"),
                _ => None,
            });
        }
        for function in &module.functions {
            let foreign = |scope| matches!(scope, Scope::Function(owner) if owner != function.id());
            for inst in function.insts() {
                let only_describes = self.only_describes(inst);
                self.check_uses(inst, &scopes, |scope| {
                    (foreign(scope) && !only_describes).then_some("belongs to another function")
                });
            }
            function.blocks.iter().enumerate().for_each(|(index, block)| self.check_block(block, index == 0));
        }
        for entry in &module.entry_points {
            for &id in entry.interface.iter().chain([&entry.function]) {
                self.check_use(id, entry.position, &scopes, &|_| None);
            }
        }
        self.check_completeness();
    }

    /// Of a decoration or an execution mode, only the target may be a function or a function's own.
    fn check_extra_operands(&mut self, inst: &Inst, scopes: &[Scope]) {
        let mut is_target = true;
        inst.for_each_id(|id| match scopes.get(id as usize) {
            _ if std::mem::take(&mut is_target) => {}
            Some(Scope::Function(_)) => self.report_id(Rule::UndefinedId, inst.position, id, "belongs to a function"),
            _ if self.op_of(id) == Op::Function => self.report_id(Rule::Type, inst.position, id, "is not a value"),
            _ => {}
        });
    }

    /// An extended instruction that computes nothing. It may stand anywhere, and name any id.
    fn only_describes(&self, inst: &Inst) -> bool {
        inst.is_extended() && self.definitions.get(inst.arg(0)).is_some_and(|set| describes(&set.string(0)))
    }

    fn define_all(&mut self) -> Vec<Scope> {
        let module = self.module;
        let mut scopes = vec![Scope::Nowhere; module.bound as usize];
        let mut define = |id: Id, position, scope| match scopes.get_mut(id as usize) {
            _ if id == NO_ID => {}
            Some(slot @ Scope::Nowhere) => *slot = scope,
            Some(_) => self.report_id(Rule::DuplicateId, position, id, "is already defined"),
            None => self.report_id(Rule::Layout, position, id, "is above the module's id bound"),
        };
        for inst in [&module.imports, &module.debug, &module.annotations, &module.trailer].into_iter().flatten() {
            define(inst.id, inst.position, Scope::Module);
        }
        module
            .globals
            .iter()
            .enumerate()
            .for_each(|(index, inst)| define(inst.id, inst.position, Scope::Global(index)));
        for function in &module.functions {
            let local = Scope::Function(function.id());
            define(function.id(), function.def.position, Scope::Module);
            function.insts().skip(1).for_each(|inst| define(inst.id, inst.position, local));
            function.blocks.iter().for_each(|block| define(block.label, block.position, local));
        }
        scopes
    }

    fn check_uses(&mut self, inst: &Inst, scopes: &[Scope], objection: impl Fn(Scope) -> Option<&'static str>) {
        let opcode = grammar::describe(inst.op);
        if let Err(malformed) = grammar::for_each_operand(inst, |_| {}) {
            self.report_inst(Rule::Layout, inst, &malformed.to_string());
        }
        if opcode.has_type != (inst.ty != NO_ID) || opcode.has_result != (inst.id != NO_ID) {
            self.report_inst(Rule::Layout, inst, "has a result or type where it takes none, or lacks one");
        }
        if inst.ty != NO_ID && self.check_use(inst.ty, inst.position, scopes, &objection) && !self.is_type(inst.ty) {
            self.report_id(Rule::Type, inst.position, inst.ty, "is not a type");
        }
        inst.for_each_id(|id| _ = self.check_use(id, inst.position, scopes, &objection));
    }

    fn check_use(
        &mut self,
        id: Id,
        position: Position,
        scopes: &[Scope],
        objection: &impl Fn(Scope) -> Option<&'static str>,
    ) -> bool {
        let complaint = match scopes.get(id as usize) {
            None | Some(Scope::Nowhere) => Some("is not defined"),
            Some(&scope) => objection(scope),
        };
        complaint.inspect(|complaint| self.report_id(Rule::UndefinedId, position, id, complaint)).is_none()
    }

    fn check_block(&mut self, block: &Block, is_entry: bool) {
        let count = block.insts.len();
        if !block.insts.iter().any(Inst::is_terminator) {
            self.report_id(Rule::Layout, block.position, block.label, "doesn't end with a branch or a return");
        }
        // Debug instructions may come among the variables and phis.
        let lead = |op| block.insts.iter().take_while(|inst| inst.op == op || self.only_describes(inst)).count();
        let variables = block.insts.iter().take_while(|inst| inst.is_variable() || self.only_describes(inst)).count();
        let phis = lead(Op::Phi);
        for (index, inst) in block.insts.iter().enumerate() {
            let next = block.insts.get(index + 1).map(|next| next.op);
            let complaint = match inst.op {
                _ if inst.is_terminator() && index + 1 != count => "must be the last instruction of its block",
                _ if inst.is_variable() && !(is_entry && index < variables) => {
                    "must be at the start of the function's first block"
                }
                Op::Phi if is_entry || index >= phis => "must be at the start of a block other than the first",
                Op::SelectionMerge if !matches!(next, Some(Op::BranchConditional | Op::Switch)) => {
                    "must be followed by OpBranchConditional or OpSwitch"
                }
                Op::LoopMerge if !matches!(next, Some(Op::Branch | Op::BranchConditional)) => {
                    "must be followed by OpBranch or OpBranchConditional"
                }
                Op::FunctionParameter => "must come before the function's first block",
                op if op.is_type() || op.is_constant() => "must be outside functions",
                _ => continue,
            };
            self.report_inst(Rule::Layout, inst, complaint);
        }
    }

    fn check_completeness(&mut self) {
        let module = self.module;
        if module.capabilities.contains(&Capability::Linkage) || !module.symbols.is_empty() {
            return;
        }
        if module.entry_points.is_empty() {
            self.report(
                Rule::Layout,
                NO_POSITION,
                "a module needs an entry point, or the Linkage capability".to_owned(),
            );
        }
        for import in module.functions.iter().filter(|function| function.is_import()) {
            self.report_id(Rule::Layout, import.def.position, import.id(), "has no body");
        }
    }
}

fn may_be_global(inst: &Inst) -> bool {
    // Vendors' extensions add declarations of other sorts.
    let is_vendors = inst.op as u32 >= grammar::FIRST_VENDOR_OPCODE && !inst.is_terminator();
    inst.op.is_type() || inst.op.is_constant() || is_vendors || matches!(inst.op, Op::Variable | Op::Undef)
}
