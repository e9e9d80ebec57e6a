//! Which expressions are constant, and their values.

use smallvec::SmallVec;
use syntax::{TokenRange, tree};

use super::Checker;
use super::effort::SCALARS_FOR_AN_EXPRESSION;
use crate::codes;
use crate::constant::{self, Const, Spec, Value};
use crate::hir::{ExprId, ExprKind, Operands, Operation};
use crate::qualifiers::Flags;
use crate::types::{Scalar, Ty};

impl Checker<'_> {
    pub fn known(&self, id: ExprId) -> Option<&Const> {
        if let ExprKind::Value(Value::Known(known)) = &self.body[id].kind { Some(known) } else { None }
    }

    pub fn all_known(&self, ids: &[ExprId]) -> Option<SmallVec<[&Const; 4]>> {
        ids.iter().map(|&id| self.known(id)).collect()
    }

    pub fn push_known(&mut self, known: Const, range: TokenRange) -> ExprId {
        let ty = known.ty;
        self.push(ExprKind::Value(Value::Known(known)), ty, range)
    }

    /// Adds an operation, or its result if the operands are known.
    pub fn operate(&mut self, operation: Operation, operands: &[ExprId], ty: Ty, range: TokenRange) -> ExprId {
        if operation == Operation::Convert
            && ty.is_integer_scalar()
            && let Some(address) = self.known_address(operands[0])
        {
            return self.operate(operation, &[address], ty, range);
        }
        let is_copied = ty.numeric().is_none() && operands.iter().all(|&operand| self.known(operand).is_some());
        if is_copied && !self.affords(constant::lanes_held(ty).unwrap_or(0) / SCALARS_FOR_AN_EXPRESSION) {
            return self.error(range);
        }
        match self.all_known(operands).and_then(|known| constant::apply(operation, ty, &known)) {
            Some(result) => self.push_known(result, range),
            None => self.push(ExprKind::Operation(operation, Operands::from_slice(operands)), ty, range),
        }
    }

    /// The constant from which a reference was made. Its arithmetic is how shaders get the size of a block.
    fn known_address(&self, reference: ExprId) -> Option<ExprId> {
        match &self.body[reference].kind {
            ExprKind::Operation(Operation::Convert, from) if self.ty(reference).is_reference() => {
                let is_address = self.known(from[0]).is_some_and(|known| known.ty.is_integer_scalar());
                if is_address { Some(from[0]) } else { self.known_address(from[0]) }
            }
            _ => None,
        }
    }

    /// The expression's value, if it can be had without running the shader.
    pub fn constant(&self, id: ExprId) -> Option<Value> {
        match &self.body[id].kind {
            ExprKind::Value(value) => Some(value.clone()),
            _ if self.contains_value(id, |value| *value == Value::Error) => Some(Value::Error),
            _ => self.specialised(id).map(Value::Specialised),
        }
    }

    fn contains_value(&self, id: ExprId, test: fn(&Value) -> bool) -> bool {
        match &self.body[id].kind {
            ExprKind::Value(value) => test(value),
            other => other.operands().iter().any(|&operand| self.contains_value(operand, test)),
        }
    }

    fn specialised(&self, id: ExprId) -> Option<Spec> {
        match &self.body[id].kind {
            ExprKind::Value(Value::Known(known)) => Some(Spec::fixed(known.clone())),
            ExprKind::Value(Value::Specialised(spec)) => Some(*spec),
            // Interning is for good, so nothing is interned unless all of it is constant.
            ExprKind::Operation(operation, operands) if self.is_constant_expression(id) => Spec::operation(
                *operation,
                self.ty(id),
                operands.iter().map(|&operand| self.specialised(operand)).collect::<Option<_>>()?,
            ),
            _ => None,
        }
    }

    /// Whether the language calls it constant. We may still leave the computing to the shader.
    pub fn is_constant_expression(&self, id: ExprId) -> bool {
        let all = |operands: &Operands| operands.iter().all(|&operand| self.is_constant_expression(operand));
        match &self.body[id].kind {
            ExprKind::Value(_) => true,
            ExprKind::Global(global) => global.qualifiers.has(Flags::CONST),
            ExprKind::Operation(_, operands) => all(operands),
            ExprKind::Builtin(overload, operands) => overload.is_pure() && all(operands),
            _ => false,
        }
    }

    /// For what has no value yet: whether it is still a constant expression. Calls and floating-point
    /// arithmetic are not, once they involve a specialisation constant.
    pub fn is_deferred_constant(&self, id: ExprId) -> bool {
        let kind = &self.body[id].kind;
        let is_float = |id: &ExprId| self.ty(*id).scalar().is_some_and(Scalar::is_float);
        let computes = match kind {
            ExprKind::Operation(
                Operation::Unary(_) | Operation::Binary(_) | Operation::Lanewise(_) | Operation::Convert,
                operands,
            ) => is_float(&id) || operands.iter().any(is_float),
            other => matches!(other, ExprKind::Builtin(..)),
        };
        self.is_constant_expression(id)
            && match computes {
                true => !self.contains_value(id, |value| matches!(value, Value::Specialised(_))),
                false => kind.operands().iter().all(|&operand| self.is_deferred_constant(operand)),
            }
    }

    /// The value of what must be constant. `None` once the reason why not is reported.
    pub fn required_constant(&mut self, id: ExprId, what: &str) -> Option<Value> {
        match self.constant(id) {
            Some(Value::Error) => {}
            Some(value) => return Some(value),
            None if self.is_deferred_constant(id) => {
                let message = format!("{what} must be known at compile time, and computing this one is not supported");
                self.report(codes::NOT_SUPPORTED, self.range(id), message);
            }
            None => {
                self.report(codes::NOT_CONSTANT, self.range(id), format!("{what} must be a constant expression"));
            }
        }
        None
    }

    /// A value where an integer is needed. A dialect whose conversions are free gets one.
    pub fn integer(&mut self, written: tree::ExprId) -> ExprId {
        let id = self.value(written);
        let is_other_scalar =
            self.ty(id).numeric().is_some_and(|numeric| numeric.is_scalar() && !numeric.scalar.is_integer());
        if is_other_scalar && self.rules.conversions().is_some() { self.coerce(id, Scalar::I32.ty()) } else { id }
    }

    pub fn constant_integer(&mut self, written: tree::ExprId, what: &str) -> Option<(Value, TokenRange)> {
        let id = self.integer(written);
        let (ty, at) = (self.ty(id), self.range(id));
        if !ty.is_integer_scalar() && !ty.is_error() {
            self.report(codes::TYPE_MISMATCH, at, format!("{what} must be an integer, not {}", self.show(ty)));
            return None;
        }
        Some((self.required_constant(id, what)?, at))
    }

    /// A number for a qualifier: not negative, and not left to specialisation.
    pub fn natural_number(&mut self, written: tree::ExprId, what: &str) -> Option<u32> {
        let (value, at) = self.constant_integer(written, what)?;
        let Value::Known(known) = value else {
            self.report(codes::NOT_CONSTANT, at, format!("{what} cannot be a specialisation constant"));
            return None;
        };
        let number = known.as_index().filter(|&number| number <= i32::MAX as u32);
        if number.is_none() {
            self.report(codes::INVALID_LAYOUT, at, format!("{what} must be between 0 and {}", i32::MAX));
        }
        number
    }
}
