//! Conversions between types, and between a type's forms in memory and as a value.

use ir::{Id, Op, Version};
use sema::types::{Guise, Numeric, Scalar, Ty, TyKind};

use super::operators::Typed;
use super::types::Form;
use super::unit::Lowerer;

fn unsigned(bits: u32) -> Scalar {
    Scalar::ALL
        .into_iter()
        .find(|scalar| scalar.is_integer() && !scalar.is_signed() && scalar.bits() == bits)
        .unwrap_or(Scalar::U32)
}

impl Lowerer<'_> {
    pub fn convert(&mut self, value: Typed, to: Ty) -> Id {
        if value.ty == to {
            return value.id;
        }
        match (value.ty.numeric(), to.numeric()) {
            (Some(from), Some(shape)) if !from.has_shape_of(shape) => {
                let cut = if from.is_matrix() && shape.is_matrix() {
                    Typed { id: self.construct(shape.with(from.scalar), &[value]), ty: shape.with(from.scalar) }
                } else {
                    value
                };
                self.flatten(to, &[cut], false)
            }
            (Some(from), Some(shape)) if from.scalar.stored() == shape.scalar.stored() => value.id,
            _ if value.ty.is_object() && to.is_object() => value.id,
            _ if to.as_array().is_some() || to.as_struct().is_some() => self.flatten(to, &[value], false),
            (Some(_), Some(matrix)) if matrix.is_matrix() => {
                self.by_columns(matrix, &[value], &|this, columns| this.convert(columns[0], matrix.column()))
            }
            (Some(from), Some(to)) => self.convert_numbers(value.id, from, to.scalar),
            _ if *to.kind() == TyKind::AccelerationStructure => {
                self.emit(Op::ConvertUToAccelerationStructureKHR, to, &[value.id])
            }
            (None, Some(integer)) if integer.is_scalar() => {
                let ty = Scalar::U64.ty();
                let id = self.emit(Op::ConvertPtrToU, ty, &[value.id]);
                self.convert(Typed { id, ty }, to)
            }
            (Some(integer), None) if integer.is_scalar() => {
                let address = self.convert(value, Scalar::U64.ty());
                self.emit(Op::ConvertUToPtr, to, &[address])
            }
            _ => self.emit(Op::Bitcast, to, &[value.id]),
        }
    }

    fn convert_numbers(&mut self, value: Id, shape: Numeric, to: Scalar) -> Id {
        let (from, width, ty) = (shape.scalar, shape.rows, shape.with(to));
        let op = match (from.is_float(), to.is_float()) {
            _ if from == Scalar::Bool => {
                let operands = [value, self.filled(to, width, 1), self.filled(to, width, 0)];
                return self.emit(Op::Select, ty, &operands);
            }
            (is_float, _) if to == Scalar::Bool => {
                let zero = self.filled(from, width, 0);
                return self.emit(if is_float { Op::FUnordNotEqual } else { Op::INotEqual }, ty, &[value, zero]);
            }
            (true, true) => Op::FConvert,
            (true, false) if to.is_signed() => Op::ConvertFToS,
            (true, false) => Op::ConvertFToU,
            (false, true) if from.is_signed() => Op::ConvertSToF,
            (false, true) => Op::ConvertUToF,
            // A specialisation constant cannot be made by `OpBitcast`.
            _ if from.bits() == to.bits() && self.is_specialising => {
                let zero = self.filled(to, width, 0);
                return self.emit(Op::IAdd, ty, &[value, zero]);
            }
            _ if from.bits() == to.bits() => Op::Bitcast,
            _ if from.is_signed() || (to.is_signed() && to.bits() < from.bits()) => Op::SConvert,
            _ if to.is_signed() => {
                let widened = Numeric { scalar: unsigned(to.bits()), ..shape };
                let value = self.convert_numbers(value, shape, widened.scalar);
                return self.convert_numbers(value, widened, to);
            }
            _ if self.is_specialising && !self.is_at_least(Version::V1_4) => {
                // Nor, in older versions, by `OpUConvert`: extend the sign, then clear it.
                let extended = self.emit(Op::SConvert, ty, &[value]);
                let mask = self.filled(to, width, (1 << from.bits().min(to.bits())) - 1);
                return self.emit(Op::BitwiseAnd, ty, &[extended, mask]);
            }
            _ => Op::UConvert,
        };
        self.emit(op, ty, &[value])
    }

    /// The same value of `ty`, moved from one form to another.
    pub fn reform(&mut self, value: Id, ty: Ty, from: Form, to: Form) -> Id {
        let target = self.stored_ty(ty, to);
        if (Form { format: to.format, ..from }) == to || self.stored_ty(ty, from) == target {
            return value;
        }
        let is_array = |numeric: Numeric| {
            numeric.is_matrix()
                || [from, to].iter().any(|form| form.layout.is_some_and(|layout| layout.spreads(numeric)))
        };
        if let Some(booleans) = ty.numeric().filter(|&numeric| !is_array(numeric)) {
            let stored = Numeric { scalar: Scalar::U32, ..booleans };
            return if to.holds_only_numbers() {
                self.convert_numbers(value, booleans, Scalar::U32)
            } else {
                self.convert_numbers(value, stored, Scalar::Bool)
            };
        }
        let may_differ = |part: Ty| {
            part.numeric().is_some_and(|numeric| {
                numeric.scalar == Scalar::Bool || matches!(numeric.guise, Guise::Row | Guise::Column)
            })
        };
        if self.is_at_least(Version::V1_4) && !ty.contains(&may_differ) {
            return self.emit_typed(Op::CopyLogical, target, &[value]);
        }
        let mut parts = Vec::new();
        for index in 0..self.unrolled_count(ty, "copying to or from a buffer") {
            let member = ty.as_struct().map(|structure| &structure.members[index as usize]);
            let inner = |form: Form| Form {
                layout: form.layout.map(|layout| member.map_or(layout, |member| layout.of_member(member))),
                block: None,
                ..form
            };
            let part_ty = ty.part(index as usize).unwrap_or(ty);
            let stored = self.stored_ty(part_ty, inner(from));
            let part = self.emit_typed(Op::CompositeExtract, stored, &[value, index]);
            parts.push(self.reform(part, part_ty, inner(from), inner(to)));
        }
        self.emit_typed(Op::CompositeConstruct, target, &parts)
    }
}
