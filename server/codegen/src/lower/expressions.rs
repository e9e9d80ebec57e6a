//! Expressions, evaluated left to right.

use ir::{Id, NO_ID, Op, Version};
use sema::constant::Value;
use sema::definitions::Global;
use sema::hir::{BinaryOp, ExprId, ExprKind, Operation};
use sema::qualifiers::Flags;
use sema::types::{Scalar, Ty};
use smallvec::SmallVec;
use spirv::SelectionControl;

use super::budget::MOST_IN_A_UNIT;
use super::operators::Typed;
use super::places::{Binding, Place};
use super::unit::Lowerer;

/// How many operations are worth running needlessly to save a branch.
const SPECULATION_BUDGET: u32 = 8;

impl Lowerer<'_> {
    pub fn typed(&mut self, id: ExprId) -> Typed {
        Typed { id: self.value(id), ty: self.body[id].ty }
    }

    pub fn value(&mut self, id: ExprId) -> Id {
        let expr = &self.body[id];
        if let ExprKind::Value(value) = &expr.kind {
            return self.constant_value(value, expr.ty);
        }
        self.at(expr.range, |this| this.evaluate(id))
    }

    /// Evaluates an expression whose value is not needed, and that may be one that cannot be loaded.
    pub fn discard(&mut self, id: ExprId) {
        if self.is_place(id) {
            self.at(self.body[id].range, |this| this.place(id));
        } else if !matches!(self.body[id].kind, ExprKind::Value(_)) {
            self.value(id);
        }
    }

    fn evaluate(&mut self, id: ExprId) -> Id {
        let ty = self.body[id].ty;
        if self.b.size() > MOST_IN_A_UNIT {
            return self.unsupported(&format!("a function of more than {MOST_IN_A_UNIT} instructions"));
        }
        if self.is_bound(id) {
            let resource = self.resource(id);
            return self.handle(resource, ty);
        }
        if self.is_place(id) && !matches!(self.body[id].kind, ExprKind::Assign { .. }) {
            let place = self.place(id);
            return self.load(&place);
        }
        match &self.body[id].kind {
            ExprKind::AddressOf(_) | ExprKind::Temporary(_) => self.unexpected("a pointer"),
            ExprKind::Value(value) => self.constant_value(value, ty),
            ExprKind::String(text) => self.b.string(text.as_str()),
            ExprKind::Local(local) if let Some(Binding::Value(value)) = self.locals[local.0 as usize] => value,
            ExprKind::Global(global) => self.derived_builtin(global),
            ExprKind::Retyped(inner) => self.value(*inner),
            ExprKind::Local(_)
            | ExprKind::Dereference(_)
            | ExprKind::Contents(_)
            | ExprKind::Counter(_)
            | ExprKind::Texel(_)
            | ExprKind::Bits(..) => self.unexpected("a place as a value"),
            ExprKind::Operation(operation, operands) => self.operation(*operation, ty, operands),
            ExprKind::RuntimeLength(array) => self.runtime_length(*array),
            ExprKind::NonUniform(inner) => {
                let value = self.value(*inner);
                let marked = if ty.is_opaque() { value } else { self.emit(Op::CopyObject, ty, &[value]) };
                self.mark_non_uniform(marked);
                marked
            }
            ExprKind::Assign { .. } => self.assign(id).1,
            ExprKind::Sequence(first, second) => {
                self.discard(*first);
                if ty.is_void() && matches!(self.body[*second].kind, ExprKind::Value(_)) {
                    NO_ID
                } else {
                    self.value(*second)
                }
            }
            ExprKind::Call(signature, arguments) => self.call(signature, arguments),
            ExprKind::Builtin(overload, arguments) => self.builtin(overload, arguments),
        }
    }

    /// Gives the target, and the value of the whole expression.
    pub fn assign(&mut self, id: ExprId) -> (Place, Id) {
        let (ExprKind::Assign { op, target, value, gives_old_value }, ty) = (&self.body[id].kind, self.body[id].ty)
        else {
            return (self.temporary(Ty::error()), NO_ID);
        };
        let (place, value) = (self.place(*target), self.typed(*value));
        let Some(operation) = *op else {
            self.store(&place, value.id);
            return (place, value.id);
        };
        let old = Typed { id: self.load(&place), ty };
        let is_shift = matches!(operation, Operation::Binary(BinaryOp::Shl | BinaryOp::Shr));
        let working =
            ty.numeric().zip(value.ty.scalar()).filter(|_| !is_shift).map_or(ty, |(shape, scalar)| shape.with(scalar));
        let left = Typed { id: self.convert(old, working), ty: working };
        let result = Typed { id: self.operate(operation, working, &[left, value]), ty: working };
        let new = self.convert(result, ty);
        self.store(&place, new);
        (place, if *gives_old_value { old.id } else { new })
    }

    fn derived_builtin(&mut self, global: &Global) -> Id {
        let derived = global.builtin.and_then(|builtin| {
            let source = self.features.dialect().library().source_of(builtin)?;
            Some((builtin.derived?.0, self.interface.variable(source.key)?))
        });
        let Some((instruction, source)) = derived else {
            return self.unexpected("a built-in with no source");
        };
        let (op, pointer) = (self.opcode(instruction), self.global_variable(source));
        let loaded = self.emit(Op::Load, source.ty, &[pointer]);
        let own_texel = (op == Op::ImageRead).then(|| self.filled(Scalar::I32, 2, 0));
        self.emit(op, global.ty, &std::iter::once(loaded).chain(own_texel).collect::<Vec<_>>())
    }

    fn operation(&mut self, operation: Operation, ty: Ty, operands: &[ExprId]) -> Id {
        let can_select = ty.numeric().is_some_and(|numeric| !numeric.is_matrix() || self.is_at_least(Version::V1_4));
        let is_cheap = |id: ExprId| self.is_speculable(id, &mut SPECULATION_BUDGET.clone());
        match (operation, operands) {
            (Operation::Select, &[condition, then, otherwise])
                if !(can_select && is_cheap(then) && is_cheap(otherwise)) =>
            {
                self.choose(ty, condition, [Some(then), Some(otherwise)])
            }
            (Operation::Binary(BinaryOp::And), &[left, right]) if !is_cheap(right) => {
                self.choose(ty, left, [Some(right), None])
            }
            (Operation::Binary(BinaryOp::Or), &[left, right]) if !is_cheap(right) => {
                self.choose(ty, left, [None, Some(right)])
            }
            _ => {
                let operands: SmallVec<[Typed; 4]> = operands.iter().map(|&operand| self.typed(operand)).collect();
                self.operate(operation, ty, &operands)
            }
        }
    }

    /// Whether it is short, and harmless to evaluate where the source would skip it.
    fn is_speculable(&self, id: ExprId, budget: &mut u32) -> bool {
        let expr = &self.body[id];
        match &expr.kind {
            ExprKind::Value(_) | ExprKind::Local(_) => true,
            ExprKind::Global(global) => !global.qualifiers.has(Flags::MEMORY) && !global.ty.is_unsized_array(),
            ExprKind::Operation(operation, operands) if *budget > 0 && !operands.is_empty() => {
                *budget -= 1;
                let base = self.body[operands[0]].ty;
                let is_safe = match operation {
                    Operation::Index => {
                        matches!(self.body[operands[1]].kind, ExprKind::Value(Value::Known(_)))
                            && base.part_count().is_some()
                    }
                    Operation::Member(index) => base
                        .as_struct()
                        .is_some_and(|owner| !owner.members[*index as usize].qualifiers.has(Flags::VOLATILE)),
                    Operation::Binary(BinaryOp::Div | BinaryOp::Rem)
                    | Operation::Lanewise(BinaryOp::Div | BinaryOp::Rem) => {
                        base.scalar().is_some_and(|scalar| scalar.is_float())
                    }
                    _ => true,
                };
                is_safe && operands.iter().all(|&operand| self.is_speculable(operand, budget))
            }
            _ => false,
        }
    }

    /// Evaluates one of two alternatives. A missing one stands for the condition itself.
    fn choose(&mut self, ty: Ty, condition: ExprId, alternatives: [Option<ExprId>; 2]) -> Id {
        let condition = self.value(condition);
        let merge = self.b.fresh_id();
        let labels = alternatives.map(|alternative| alternative.map_or(merge, |_| self.b.fresh_id()));
        self.b.emit_void(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.b.emit_void(Op::BranchConditional, &[condition, labels[0], labels[1]]);
        let header = self.b.current_block();
        let mut incoming = Vec::new();
        for (alternative, label) in alternatives.into_iter().zip(labels) {
            let Some(alternative) = alternative else {
                incoming.extend([condition, header]);
                continue;
            };
            self.b.begin_block(label);
            let value = self.value(alternative);
            self.b.emit_void(Op::Branch, &[merge]);
            incoming.extend([value, self.b.current_block()]);
        }
        self.b.begin_block(merge);
        if ty.is_void() { NO_ID } else { self.emit(Op::Phi, ty, &incoming) }
    }
}
