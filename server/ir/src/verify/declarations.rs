//! Types, constants, variables, decorations and entry points refer to the right sort of thing.

use spirv::{Op, StorageClass};

use super::types::{Check, fault};
use super::{Rule, Verifier};
use crate::{Id, Inst, NumberType};

impl Verifier<'_> {
    pub(super) fn check_declarations(&mut self) {
        let module = self.module;
        for inst in [&module.names, &module.annotations, &module.globals].into_iter().flatten() {
            let outcome = self.declaration(inst);
            self.record(inst, outcome);
        }
        for entry in &module.entry_points {
            if self.op_of(entry.function) != Op::Function {
                self.report_id(Rule::Type, entry.position, entry.function, "is not a function");
            }
            for &id in &entry.interface {
                if !self.definitions.get(id).is_some_and(|inst| inst.is_variable() && !is_local(inst)) {
                    self.report_id(Rule::Type, entry.position, id, "is not a global variable");
                }
            }
        }
        for mode in module.execution_modes.iter().filter(|mode| mode.op != Op::SamplerImageAddressingModeNV) {
            if !module.entry_points.iter().any(|entry| entry.function == mode.arg(0)) {
                self.report_id(Rule::Type, mode.position, mode.arg(0), "is not an entry point");
            }
        }
    }

    fn declaration(&self, inst: &Inst) -> Check {
        let first = inst.arg(0);
        let all_types = |ids: &[u32]| ids.iter().try_for_each(|&id| fault(!self.is_type(id), id, "is not a type"));
        match inst.op {
            Op::TypeInt | Op::TypeFloat => fault(!(1..=64).contains(&first), inst.id, "has an impossible width"),
            Op::TypeVector => {
                let is_scalar =
                    matches!(self.op_of(first), Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypePointer);
                fault(!is_scalar, first, "is not a scalar type")?;
                let is_long = self.has_long_vectors() && (1..=u32::from(u16::MAX)).contains(&inst.arg(1));
                fault(
                    !is_long && !matches!(inst.arg(1), 2..=4 | 8 | 16),
                    inst.id,
                    "must have 2, 3, 4, 8 or 16 components",
                )
            }
            Op::TypeMatrix => {
                fault(self.op_of(first) != Op::TypeVector, first, "is not a vector type")?;
                fault(!matches!(inst.arg(1), 2..=4), inst.id, "must have 2, 3 or 4 columns")
            }
            Op::TypeArray => {
                all_types(&[first])?;
                let length = self.definitions.get(inst.arg(1)).filter(|length| length.op.is_constant());
                let is_integer = length.is_some_and(|length| self.op_of(length.ty) == Op::TypeInt);
                fault(!is_integer, inst.arg(1), "is not an integer constant")
            }
            Op::TypeRuntimeArray | Op::TypeImage | Op::TypeSampledImage => all_types(&[first]),
            Op::TypeStruct | Op::TypeFunction => all_types(&inst.args),
            Op::TypePointer => all_types(inst.args_from(1)),
            Op::TypeForwardPointer => fault(!self.is_pointer(first), first, "is not a pointer type"),
            Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                fault(self.op_of(inst.ty) != Op::TypeBool, inst.ty, "is not the boolean type")
            }
            Op::Constant | Op::SpecConstant => {
                let number = self.definitions.get(inst.ty).and_then(NumberType::of);
                fault(!matches!(self.op_of(inst.ty), Op::TypeInt | Op::TypeFloat), inst.ty, "is not a numeric type")?;
                let fits = number.is_none_or(|number| number.width.div_ceil(32) as usize == inst.args.len());
                fault(!fits, inst.id, "has a value of another width than its type")
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                let is_constant = |id| self.op_of(id).is_constant() || self.op_of(id) == Op::Undef;
                inst.args.iter().try_for_each(|&part| fault(!is_constant(part), part, "is not a constant"))?;
                self.constituents(inst)
            }
            Op::Variable => {
                fault(is_local(inst), inst.id, "has the Function storage class, outside a function")?;
                self.variable(inst)
            }
            Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                self.has_member(first, inst.arg(1))
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => self.group_application(inst),
            _ => Ok(()),
        }
    }

    fn has_member(&self, ty: Id, index: u32) -> Check {
        let members = self.definitions.get(ty).filter(|ty| ty.op == Op::TypeStruct).map(|ty| ty.args.len());
        fault(members.is_none_or(|count| index as usize >= count), ty, "is not a struct with this member")
    }

    fn group_application(&self, inst: &Inst) -> Check {
        let (is_group, targets) = (|id| self.op_of(id) == Op::DecorationGroup, inst.args_from(1));
        fault(!is_group(inst.arg(0)), inst.arg(0), "is not a decoration group")?;
        match inst.op {
            Op::GroupDecorate => targets.iter().try_for_each(|&id| fault(is_group(id), id, "is itself a group")),
            _ => targets.chunks_exact(2).try_for_each(|pair| self.has_member(pair[0], pair[1])),
        }
    }

    pub(super) fn variable(&self, inst: &Inst) -> Check {
        let pointer = self.definitions.get(inst.ty).filter(|ty| ty.op == Op::TypePointer && ty.arg(0) == inst.arg(0));
        fault(pointer.is_none(), inst.ty, "is not a pointer type of the variable's storage class")?;
        inst.args_from(1).iter().try_for_each(|&value| self.has_type(value, pointer.map_or(0, |ty| ty.arg(1))))
    }
}

pub(super) fn is_local(variable: &Inst) -> bool {
    variable.arg(0) == StorageClass::Function as u32
}
