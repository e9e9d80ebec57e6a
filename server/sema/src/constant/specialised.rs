//! Expressions over specialisation constants. They stand alone, so that a type can hold one.

use syntax::Symbol;

use super::{Const, Value, apply};
use crate::hir::{BinaryOp, Operation};
use crate::intern::{Interned, Table};
use crate::modes::{Aspect, Modes};
use crate::types::{Scalar, Ty};

const MAX_DEPTH: u32 = 4000;

pub type Spec = Interned<SpecNode>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct SpecNode {
    pub kind: SpecKind,
    /// Its value when the host overrides nothing.
    pub default: Const,
    depth: u32,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SpecKind {
    Fixed,
    Declared { name: Symbol, id: u32 },
    Operation(Operation, Vec<Spec>),
}

static SPECS: Table<SpecNode> = Table::new();

impl Spec {
    pub(crate) fn fixed(value: Const) -> Spec {
        SPECS.intern(SpecNode { kind: SpecKind::Fixed, default: value, depth: 0 })
    }

    pub(crate) fn declared(name: Symbol, id: u32, default: Const) -> Spec {
        SPECS.intern(SpecNode { kind: SpecKind::Declared { name, id }, default, depth: 0 })
    }

    /// Its name if it has one, and else its default value.
    pub fn describe(self) -> String {
        match self.kind {
            SpecKind::Declared { name, .. } => name.to_string(),
            _ => format!("{} by default", self.default.as_integer().unwrap_or(0)),
        }
    }

    /// `None` for what a shader cannot compute while it is specialised, such as float arithmetic.
    pub(crate) fn operation(operation: Operation, ty: Ty, operands: Vec<Spec>) -> Option<Spec> {
        let defaults: Vec<&Const> = operands.iter().map(|operand| &operand.0.default).collect();
        let is_plain = |ty: Ty| ty.numeric().is_some_and(|numeric| !numeric.is_matrix());
        let is_whole = |ty: Ty| is_plain(ty) && ty.scalar().is_some_and(|scalar| !scalar.is_float());
        let first = defaults.first()?.ty;
        let is_expressible = match operation {
            Operation::Binary(BinaryOp::Eq | BinaryOp::NotEq) => is_whole(first) && first.element().is_none(),
            Operation::Unary(_) | Operation::Binary(_) => is_whole(first),
            Operation::Convert => is_plain(first) && is_plain(ty) && is_whole(first) == is_whole(ty),
            Operation::Lanewise(_) => is_whole(first),
            Operation::Select | Operation::Blend => is_plain(ty),
            Operation::Flatten { .. } => false,
            Operation::Index => operands[1].kind == SpecKind::Fixed,
            Operation::Construct | Operation::Swizzle(_) | Operation::Member(_) => true,
        };
        let depth = operands.iter().map(|operand| operand.depth + 1).max()?;
        let default = apply(operation, ty, &defaults).filter(|_| is_expressible && depth <= MAX_DEPTH)?;
        Some(SPECS.intern(SpecNode { kind: SpecKind::Operation(operation, operands), default, depth }))
    }
}

impl Modes {
    /// The three sizes. An axis with an id is a specialisation constant.
    pub fn workgroup_axes(&self) -> [Spec; 3] {
        [0, 1, 2].map(|axis| {
            let size = Const::number(Scalar::U32, self.value(Aspect::WorkgroupSize(axis)).unwrap_or(1).into());
            match self.value(Aspect::WorkgroupSizeId(axis)) {
                Some(id) => Spec::declared(Symbol::new(["size_x", "size_y", "size_z"][usize::from(axis)]), id, size),
                None => Spec::fixed(size),
            }
        })
    }

    pub fn workgroup_size(&self) -> Value {
        let axes = self.workgroup_axes();
        match Spec::operation(Operation::Construct, Ty::vector(Scalar::U32, 3), axes.to_vec()) {
            Some(size) if axes.iter().all(|axis| axis.kind == SpecKind::Fixed) => Value::Known(size.default.clone()),
            size => size.map_or(Value::Error, Value::Specialised),
        }
    }
}
