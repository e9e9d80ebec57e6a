//! Builds a value of any type from the scalars of others, in order.

use ir::Id;
use sema::constant::Value;
use sema::types::{BitField, Ty, TyKind};

use super::operators::Typed;
use super::unit::Lowerer;

/// What is left to take, last first.
pub(super) struct Supply {
    pending: Vec<Typed>,
    splits_bit_fields: bool,
}

impl Supply {
    pub fn new(values: &[Typed], splits_bit_fields: bool) -> Supply {
        Supply { pending: values.iter().rev().copied().collect(), splits_bit_fields }
    }

    fn fields(&self, owner: Ty, member: u32) -> Vec<BitField> {
        let all = owner.as_struct().filter(|_| self.splits_bit_fields).into_iter().flat_map(|class| &class.bit_fields);
        all.filter(|field| field.member == member).copied().collect()
    }
}

fn is_leaf(ty: Ty) -> bool {
    ty.element().is_none() && !matches!(ty.kind(), TyKind::Struct(_))
}

impl Lowerer<'_> {
    pub fn flatten(&mut self, ty: Ty, values: &[Typed], splits_bit_fields: bool) -> Id {
        let mut supply = Supply::new(values, splits_bit_fields);
        match values {
            [only] if only.ty.leaf_count() == 1 && !splits_bit_fields => match self.next_leaf(&mut supply) {
                Some(scalar) => self.spread(ty, scalar),
                None => self.constant_value(&Value::Zero, ty),
            },
            _ => self.take(ty, &mut supply),
        }
    }

    fn spread(&mut self, ty: Ty, scalar: Typed) -> Id {
        if is_leaf(ty) {
            return if ty.is_object() && ty != scalar.ty && !scalar.ty.is_object() {
                self.constant_value(&Value::Zero, ty)
            } else {
                self.convert(scalar, ty)
            };
        }
        let count = self.unrolled_count(ty, "filling") as usize;
        let parts = match ty.element() {
            Some((element, _)) => vec![self.spread(element, scalar); count],
            None => (0..count).filter_map(|index| ty.part(index)).map(|member| self.spread(member, scalar)).collect(),
        };
        self.composite(ty, &parts)
    }

    /// Replaces the next value with its parts.
    fn split(&mut self, supply: &mut Supply) {
        let Some(whole) = supply.pending.pop() else { return };
        let mut parts = Vec::new();
        for index in 0..self.unrolled_count(whole.ty, "taking apart") {
            let (part, fields) = (self.extract(whole, index), supply.fields(whole.ty, index));
            parts.extend(fields.is_empty().then_some(part));
            parts.extend(
                fields
                    .into_iter()
                    .map(|field| Typed { id: self.extract_bits(part, field.bits, field.ty), ty: field.ty }),
            );
        }
        supply.pending.extend(parts.into_iter().rev());
    }

    pub fn next_leaf(&mut self, supply: &mut Supply) -> Option<Typed> {
        while !is_leaf(supply.pending.last()?.ty) {
            self.split(supply);
        }
        supply.pending.pop()
    }

    /// Zeros follow the end of the supply.
    pub fn take(&mut self, ty: Ty, supply: &mut Supply) -> Id {
        // Whole parts are moved where they line up.
        while let Some(&next) = supply.pending.last() {
            let is_same_shape = next.ty.numeric().zip(ty.numeric()).is_some_and(|(a, b)| a.has_shape_of(b));
            if next.ty == ty || is_same_shape || (is_leaf(ty) && is_leaf(next.ty)) {
                supply.pending.pop();
                return self.convert(next, ty);
            }
            if is_leaf(next.ty)
                || (next.ty.leaf_count() < ty.leaf_count() && next.ty.leaf_count() > 0)
                || ty.leaf_count() == 0
            {
                break;
            }
            self.split(supply);
        }
        if supply.pending.is_empty() {
            return self.constant_value(&Value::Zero, ty);
        }
        let mut parts = Vec::new();
        for index in 0..self.unrolled_count(ty, "filling") {
            let (part, fields) = (ty.part(index as usize).unwrap_or(ty), supply.fields(ty, index));
            let mut id =
                if fields.is_empty() { self.take(part, supply) } else { self.constant_value(&Value::Zero, part) };
            for field in fields {
                let value = Typed { id: self.take(field.ty, supply), ty: field.ty };
                id = self.insert_bits(Typed { id, ty: part }, field.bits, value);
            }
            parts.push(id);
        }
        self.composite(ty, &parts)
    }
}
