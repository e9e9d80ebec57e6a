//! Implicit conversions.

use super::Checker;
use crate::codes;
use crate::constant::Value;
use crate::hir::{ExprId, ExprKind, Operation};
use crate::types::{Length, Scalar, Ty};

/// Whether `ty` is `pattern` with some of its missing array sizes filled in.
pub fn fills(ty: Ty, pattern: Ty) -> bool {
    ty == pattern
        || match (ty.as_array(), pattern.as_array()) {
            (Some((a, length)), Some((b, wanted))) => (wanted == Length::Unsized || wanted == length) && fills(a, b),
            _ => false,
        }
}

impl Checker<'_> {
    /// 0 for the same type, more for a worse conversion, `None` if there is none.
    pub fn rank(&self, from: Ty, to: Ty) -> Option<u8> {
        if from == to {
            return Some(0);
        }
        if let Some(conversions) = self.rules.conversions() {
            return conversions.rank(self, from, to);
        }
        let (from, to) = (from.numeric()?, to.numeric()?);
        self.rules.conversion_rank(from.scalar, to.scalar, self.features).filter(|_| from.has_shape_of(to))
    }

    pub fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        [(a, b), (b, a)].into_iter().find(|(from, to)| self.rank(from.ty(), to.ty()).is_some()).map(|(_, to)| to)
    }

    /// Converts whether or not that is implicit.
    pub fn convert(&mut self, id: ExprId, to: Ty) -> ExprId {
        if self.ty(id) == to { id } else { self.operate(Operation::Convert, &[id], to, self.range(id)) }
    }

    pub fn convert_scalars(&mut self, id: ExprId, to: Scalar) -> ExprId {
        self.ty(id).numeric().map_or(id, |numeric| self.convert(id, numeric.with(to)))
    }

    /// Converts implicitly, or reports that it cannot.
    pub fn coerce(&mut self, id: ExprId, to: Ty) -> ExprId {
        let (from, at) = (self.ty(id), self.range(id));
        if from.is_error() || to.is_error() || fills(from, to) {
            self.literals.remove(&id);
            return id;
        }
        if self.rank(from, to).is_some() {
            return match self.rules.conversions() {
                Some(conversions) => conversions.convert(self, id, to),
                None => self.convert(id, to),
            };
        }
        let message = format!("expected {}, found {}", self.show(to), self.show(from));
        let help = from.numeric().zip(to.numeric()).and_then(|(source, target)| {
            if source.has_shape_of(target) || source.is_scalar() {
                Some(format!("convert it with `{}(...)`", self.rules.type_name(to)))
            } else {
                let can_swizzle = source.is_vector() && !target.is_matrix() && target.rows < source.rows;
                can_swizzle
                    .then(|| format!("pick the components that you need, as with `.{}`", &"xyz"[..target.rows.into()]))
            }
        });
        self.report(codes::TYPE_MISMATCH, at, message).help = help;
        let ty = if to.contains(&Ty::is_unsized_array) { Ty::error() } else { to };
        self.push(ExprKind::Value(Value::Error), ty, at)
    }
}
