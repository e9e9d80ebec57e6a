//! Expressions.

use ir::{Id, Op};
use sema::constant::Value as Known;
use sema::hir::{BinaryOp, ExprId, ExprKind, Operation};
use sema::opencl::layout::{is_held_as_bytes, size_of};
use sema::types::{Scalar, Ty};

use super::addresses::Address;
use super::constants::bytes_of;
use super::emitter::{Binding, Emitter, Slot, Value};
use super::places::Place;
use super::types::{has_too_many_parts, held, parts};
use super::vectors::is_packed;

impl Emitter<'_> {
    pub fn value(&mut self, id: ExprId) -> Value {
        self.at(self.frame.body[id].range, |emitter| emitter.evaluate(id))
    }

    pub fn data(&mut self, id: ExprId) -> Id {
        let value = self.value(id);
        self.stored_form(value, self.frame.body[id].ty)
    }

    pub fn stored_form(&mut self, value: Value, ty: Ty) -> Id {
        match value {
            Value::Pointer(address) => self.pointer_as_data(&address, ty),
            other => self.data_of_value(other),
        }
    }

    pub fn address(&mut self, id: ExprId) -> Address {
        match self.value(id) {
            Value::Pointer(address) => address,
            _ => {
                self.unexpected("something else where a pointer is needed");
                Address::default()
            }
        }
    }

    pub fn data_of_value(&mut self, value: Value) -> Id {
        match value {
            Value::Data(id) => id,
            Value::Pointer(_) => self.unexpected("a pointer where a number is needed"),
            _ => self.unsupported("choosing among images or samplers"),
        }
    }

    pub fn value_of_data(&mut self, data: Id, ty: Ty) -> Value {
        match ty {
            _ if ty.is_void() => Value::Nothing,
            _ if ty.is_pointer() => Value::Pointer(self.pointer_of_data(data, ty)),
            _ => Value::Data(data),
        }
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let body = self.frame.body;
        let ty = body[id].ty;
        match &body[id].kind {
            _ if ty.numeric().is_some() && self.is_too_large() => Value::Data(ir::NO_ID),
            ExprKind::Value(Known::Known(bits)) if ty.is_sampler() => Value::LiteralSampler(bits.lanes[0].0 as u32),
            ExprKind::Value(Known::Known(known)) => Value::Data(self.constant(known)),
            ExprKind::Value(_) if ty.is_pointer() => Value::Pointer(Address::default()),
            ExprKind::Value(_) => Value::Data(self.zero(ty)),
            ExprKind::Dereference(pointer) if ty.is_void() => {
                self.value(*pointer);
                Value::Nothing
            }
            ExprKind::Temporary(inner) => self.value(*inner),
            _ if self.is_place(id) => {
                let place = self.place(id);
                self.load(&place)
            }
            ExprKind::Local(local) => match self.binding(*local) {
                Binding::Pointer(variable) => Value::Pointer(self.get_pointer(variable)),
                Binding::Fixed(value) => value,
                Binding::Object(_) => Value::Nothing,
            },
            ExprKind::AddressOf(place) => Value::Pointer(self.place(*place).address),
            ExprKind::Sequence(first, second) => {
                self.value(*first);
                self.value(*second)
            }
            &ExprKind::Assign { op, target, value, gives_old_value } => {
                self.assign(op, target, value, gives_old_value, ty)
            }
            ExprKind::Call(signature, arguments) => self.call(signature, arguments),
            ExprKind::Builtin(overload, arguments) => self.builtin(overload, arguments),
            ExprKind::Operation(operation, operands) => self.operation(id, *operation, operands),
            _ => Value::Data(self.unexpected("an expression of another language")),
        }
    }

    fn operation(&mut self, id: ExprId, operation: Operation, operands: &[ExprId]) -> Value {
        let body = self.frame.body;
        let (ty, from) = (body[id].ty, operands.first().map_or(body[id].ty, |&first| body[first].ty));
        let data = match (operation, operands) {
            (Operation::Convert, &[operand]) => return self.conversion(operand, ty),
            (Operation::Select, &[condition, then, otherwise]) => {
                let condition = self.data(condition);
                return self.choose(condition, ty, |emitter| emitter.value(then), |emitter| emitter.value(otherwise));
            }
            (Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[left, right]) => {
                let left = self.data(left);
                let (decided, rest) = (|_: &mut Self| Value::Data(left), |emitter: &mut Self| emitter.value(right));
                return if op == BinaryOp::And {
                    self.choose(left, ty, rest, decided)
                } else {
                    self.choose(left, ty, decided, rest)
                };
            }
            (Operation::Binary(op), &[left, right]) => {
                let (left, right) = (self.address(left), self.value(right));
                return self.on_pointer(op, left, right, from);
            }
            (Operation::Lanewise(op), &[left, right]) => {
                let operands = [self.data(left), self.data(right)];
                self.binary(op, operands, from, ty)
            }
            (Operation::Unary(op), &[operand]) => {
                let operand = self.data(operand);
                self.unary(op, operand, ty)
            }
            (Operation::Blend, &[mask, a, b]) => {
                let operands = [(self.data(mask), from), (self.data(a), ty), (self.data(b), ty)];
                self.by_chunks(ty, &operands, |emitter, ty, ids| emitter.emit(Op::Select, ty, ids))
            }
            (Operation::Swizzle(swizzle), &[vector]) => {
                let vector = self.data(vector);
                self.swizzle(vector, from, swizzle.components(), ty)
            }
            (Operation::Member(index), &[owner]) => {
                let (owner, member) = (self.data(owner), self.value_type(ty));
                self.extract(owner, index as usize, member)
            }
            (Operation::Construct, _) if ty.numeric().is_some() => self.vector(operands, ty),
            (Operation::Construct, _) if self.is_too_large() => ir::NO_ID,
            (Operation::Construct, _) => match bytes_of(body, id) {
                Some(bytes) => self.constant_of_bytes(ty, &bytes),
                None => self.aggregate(operands, ty),
            },
            _ => self.unexpected("an operation of another language"),
        };
        self.value_of_data(data, ty)
    }

    fn vector(&mut self, operands: &[ExprId], ty: Ty) -> Id {
        let body = self.frame.body;
        let is_scalar = |&operand: &ExprId| body[operand].ty.lanes() == 1;
        let mut lanes = Vec::new();
        let is_of_words = is_packed(ty) && operands.iter().all(is_scalar);
        for &operand in operands {
            if is_of_words {
                lanes.push(self.low_byte(operand));
            } else {
                let part = self.data(operand);
                lanes.extend(self.lanes(part, body[operand].ty));
            }
        }
        lanes = lanes.into_iter().cycle().take(ty.lanes().into()).collect();
        if is_of_words { self.pack(&lanes, ty) } else { self.gather(&lanes, ty) }
    }

    /// The parts after the last operand are zero.
    fn aggregate(&mut self, operands: &[ExprId], ty: Ty) -> Id {
        if is_held_as_bytes(ty) || has_too_many_parts(ty) {
            let (whole, zero) = (Place::of(self.temporary(ty), ty), self.zero(ty));
            self.store_data(&whole, zero);
            for (index, &operand) in
                operands.iter().enumerate().skip(if ty.is_union() { operands.len().saturating_sub(1) } else { 0 })
            {
                let (value, position) = (self.value(operand), self.word(index as i64));
                let part = match ty.as_array() {
                    Some((element, _)) => self.element_place(whole.clone(), position, element),
                    None => self.member_place(whole.clone(), index),
                };
                self.store(&part, value);
            }
            return self.load_data(&whole);
        }
        let mut given: Vec<Id> = operands.iter().map(|&operand| self.data(operand)).collect();
        for (part, _) in parts(held(ty)).into_iter().skip(given.len()) {
            given.push(self.zero(part));
        }
        let ty = self.value_type(ty);
        self.compose(ty, &given)
    }

    pub fn slot(&mut self, ty: Ty) -> Slot {
        match ty {
            _ if ty.is_void() => Slot::Nothing,
            _ if ty.is_pointer() => Slot::Pointer(self.pointer_variable("")),
            _ => {
                let pointee = self.value_type(ty);
                Slot::Data(self.b.local_variable(pointee), ty)
            }
        }
    }

    pub fn fill(&mut self, slot: Slot, value: Value) {
        match (slot, value) {
            (Slot::Pointer(variable), Value::Pointer(address)) => self.set_pointer(variable, &address),
            (Slot::Data(variable, _), Value::Data(data)) => self.b.emit_void(Op::Store, &[variable, data]),
            _ => {}
        }
    }

    pub fn take(&mut self, slot: Slot) -> Value {
        match slot {
            Slot::Nothing => Value::Nothing,
            Slot::Pointer(variable) => Value::Pointer(self.get_pointer(variable)),
            Slot::Data(variable, ty) => {
                let ty = self.value_type(ty);
                Value::Data(self.b.emit(Op::Load, ty, &[variable]))
            }
        }
    }

    fn choose(
        &mut self,
        condition: Id,
        ty: Ty,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let slot = self.slot(ty);
        let first = |emitter: &mut Self| {
            let value = then(emitter);
            emitter.fill(slot, value);
        };
        let second = |emitter: &mut Self| {
            let value = otherwise(emitter);
            emitter.fill(slot, value);
        };
        self.branch(condition, first, Some(second));
        self.take(slot)
    }

    fn assign(&mut self, op: Option<Operation>, target: ExprId, value: ExprId, gives_old_value: bool, ty: Ty) -> Value {
        let body = self.frame.body;
        let (operand, working) = (self.value(value), body[value].ty);
        let variable = match body[target].kind {
            ExprKind::Local(local) if let Binding::Pointer(variable) = self.binding(local) => Ok(variable),
            _ => Err(self.place(target)),
        };
        let old = op.map(|_| match &variable {
            Ok(variable) => Value::Pointer(self.get_pointer(*variable)),
            Err(place) => self.load(place),
        });
        let new = match (op, old.clone(), operand) {
            (Some(Operation::Binary(op)), Some(Value::Pointer(old)), step) => self.on_pointer(op, old, step, ty),
            (Some(Operation::Lanewise(op)), Some(Value::Data(old)), Value::Data(operand)) => {
                let operands = [self.convert(old, ty, working), operand];
                let result = self.binary(op, operands, working, working);
                Value::Data(self.convert(result, working, ty))
            }
            (.., operand) => operand,
        };
        match (variable, &new) {
            (Ok(variable), Value::Pointer(address)) => self.set_pointer(variable, address),
            (Err(place), _) => self.store(&place, new.clone()),
            _ => _ = self.unexpected("something else where a pointer is needed"),
        }
        old.filter(|_| gives_old_value).unwrap_or(new)
    }

    /// `ty` is the left operand's.
    fn on_pointer(&mut self, op: BinaryOp, mut left: Address, right: Value, ty: Ty) -> Value {
        let size = ty.pointer().map_or(1, |pointer| size_of(pointer.pointee)) as i64;
        let right = match right {
            Value::Pointer(right) => right,
            step => {
                let step = self.data_of_value(step);
                self.advance(&mut left.offset, step, if op == BinaryOp::Sub { -size } else { size });
                return Value::Pointer(left);
            }
        };
        if op == BinaryOp::Sub {
            return Value::Data(self.distance(&right, &left, size.max(1)));
        }
        let (operands, truth) = ([self.distance(&right, &left, 1), self.word(0)], Scalar::Bool.ty());
        let by_offset = self.binary(op, operands, Scalar::I32.ty(), truth);
        if !matches!(op, BinaryOp::Eq | BinaryOp::NotEq) {
            return Value::Data(by_offset);
        }
        let objects = [self.object_number(&left), self.object_number(&right)];
        let by_object = self.binary(op, objects, Scalar::U32.ty(), truth);
        Value::Data(
            self.emit_truth(if op == BinaryOp::Eq { Op::LogicalAnd } else { Op::LogicalOr }, &[by_object, by_offset]),
        )
    }
}
