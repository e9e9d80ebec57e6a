//! Constants, specialisable or not.

use ir::Id;
use sema::constant::{Const, Spec, SpecKind, Value};
use sema::types::{Numeric, Scalar, Ty};

use super::operators::Typed;
use super::unit::Lowerer;

impl Lowerer<'_> {
    pub fn constant_value(&mut self, value: &Value, ty: Ty) -> Id {
        match value {
            Value::Known(known) => self.constant(known),
            Value::Specialised(spec) => self.specialised(*spec),
            Value::Zero => {
                let ty = self.ty(ty);
                self.b.constant_null(ty)
            }
            Value::Error => self.unexpected("an error"),
        }
    }

    pub fn constant(&mut self, known: &Const) -> Id {
        let ty = self.ty(known.ty);
        if let Some(Numeric { scalar, columns: 1, rows: 1, .. }) = known.ty.numeric() {
            return self.b.constant(ty, known.lanes[0].bits(scalar));
        }
        let parts = (0..known.ty.default_part_count().unwrap_or(0)).filter_map(|index| known.part(index));
        let parts: Vec<Id> = parts.map(|part| self.constant(&part)).collect();
        self.b.constant_composite(ty, &parts)
    }

    /// A whole number in every component of a scalar or vector.
    pub fn filled(&mut self, scalar: Scalar, width: u8, number: i64) -> Id {
        let lane = Const::number(scalar, number).lanes[0];
        self.constant(&Const::new(Ty::vector(scalar, width), vec![lane; width.into()]))
    }

    pub fn specialised(&mut self, spec: Spec) -> Id {
        if let Some(&id) = self.specs.get(&spec) {
            return id;
        }
        let ty = spec.default.ty;
        let id = match &spec.kind {
            SpecKind::Fixed => self.constant(&spec.default),
            SpecKind::Declared { name, id } => {
                let (bits, ty) = (ty.scalar().map_or(0, |scalar| spec.default.lanes[0].bits(scalar)), self.ty(ty));
                let constant = self.b.spec_constant(&format!("{name}={id}"), ty, bits, Some(*id));
                self.b.name(constant, name.as_str());
                constant
            }
            SpecKind::Operation(operation, operands) => {
                let operands: Vec<Typed> = operands
                    .iter()
                    .map(|&operand| Typed { id: self.specialised(operand), ty: operand.default.ty })
                    .collect();
                let outer = std::mem::replace(&mut self.is_specialising, true);
                let id = self.operate(*operation, ty, &operands);
                self.is_specialising = outer;
                id
            }
        };
        self.specs.insert(spec, id);
        id
    }

    /// The number that an id stands for, if it is a plain constant.
    pub fn literal(&self, id: Id) -> Option<u32> {
        self.b.global(id).filter(|inst| inst.op == ir::Op::Constant).map(|inst| inst.arg(0))
    }
}
