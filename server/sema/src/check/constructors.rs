//! Constructors and initialiser lists.

use syntax::{TokenRange, tree};

use super::{Checker, counted};
use crate::codes;
use crate::constant::{Const, Lane, Value};
use crate::dialect::{Construct, Versioned};
use crate::hir::{ExprId, ExprKind, Operands, Operation};
use crate::types::{Image, ImageClass, Length, Numeric, Scalar, Ty, TyKind};

impl Checker<'_> {
    /// `range` is the whole call. A failed constructor keeps its type, so its uses are still checked.
    pub fn construct(&mut self, ty: Ty, arguments: &[tree::ExprId], range: TokenRange) -> ExprId {
        let arguments: Operands = arguments.iter().map(|&argument| self.value(argument)).collect();
        if ty.is_error() || arguments.iter().any(|&argument| self.ty(argument).is_error()) {
            return self.stand_in(ty, range);
        }
        if ty.as_array().is_some() {
            self.require_version(Versioned::ArrayValue, range);
        }
        let built = match ty.kind() {
            _ if self.is_address_conversion(ty, &arguments) => {
                Ok(self.operate(Operation::Convert, &arguments, ty, range))
            }
            TyKind::Numeric(numeric) => self.construct_numeric(*numeric, &arguments, range),
            TyKind::Array(..) | TyKind::Struct(_) if !ty.contains(&Ty::is_opaque) => {
                self.construct_parts(ty, arguments, range)
            }
            TyKind::Image(image) if image.class == ImageClass::Combined => self.combine(*image, &arguments, range),
            TyKind::Reference(_) | TyKind::AccelerationStructure => {
                Err(format!("{} is made from one address", self.show(ty)))
            }
            _ => Err(format!("{} has no constructor", self.show(ty))),
        };
        built.unwrap_or_else(|message| {
            self.report(codes::INVALID_CONSTRUCTOR, range, message);
            self.stand_in(ty, range)
        })
    }

    pub fn stand_in(&mut self, ty: Ty, range: TokenRange) -> ExprId {
        let ty = if ty.contains(&Ty::is_unsized_array) { Ty::error() } else { ty };
        self.push(ExprKind::Value(Value::Error), ty, range)
    }

    fn is_address_conversion(&self, to: Ty, arguments: &[ExprId]) -> bool {
        let is_address = |ty: Ty| ty.is_reference() || ty == Scalar::U64.ty() || ty == Ty::vector(Scalar::U32, 2);
        let &[only] = arguments else { return false };
        let from = self.ty(only);
        let to_handle = *to.kind() == TyKind::AccelerationStructure && !from.is_reference();
        is_address(from) && (to_handle || (is_address(to) && (from.is_reference() || to.is_reference())))
    }

    pub fn construct_numeric(
        &mut self,
        target: Numeric,
        arguments: &[ExprId],
        range: TokenRange,
    ) -> Result<ExprId, String> {
        let (ty, needed) = (target.with(target.scalar), target.count());
        let (mut given, mut has_unused) = (0, false);
        for &argument in arguments {
            let Some(numeric) = self.ty(argument).numeric() else {
                return Err(format!("{} cannot be made from {}", self.show(ty), self.show(self.ty(argument))));
            };
            if numeric.is_matrix() && target.is_matrix() && arguments.len() > 1 {
                return Err("a matrix that is made from a matrix takes no other arguments".into());
            }
            has_unused |= given >= needed;
            given += numeric.count();
        }
        let only = if let [only] = arguments { self.ty(*only).numeric() } else { None };
        let fills_itself = only.is_some_and(|only| only.is_scalar() || (only.is_matrix() && target.is_matrix()));
        if target.is_matrix() && only.is_some_and(Numeric::is_matrix) {
            self.require_version(Versioned::MatrixFromMatrix, range);
        }
        if has_unused || (given < needed && !fills_itself) {
            return Err(format!(
                "{} has {}, but the arguments give {given}",
                self.show(ty),
                counted(needed, "component")
            ));
        }
        let converted: Operands =
            arguments.iter().map(|&argument| self.convert_parts(argument, target.scalar)).collect();
        Ok(self.operate(Operation::Construct, &converted, ty, range))
    }

    /// Only floats make matrices, so a matrix is cut down to a vector before it becomes anything else.
    fn convert_parts(&mut self, mut argument: ExprId, to: Scalar) -> ExprId {
        if let Some(matrix) = self.ty(argument).numeric().filter(|numeric| numeric.is_matrix() && !to.is_float()) {
            argument =
                self.operate(Operation::Construct, &[argument], Ty::vector(matrix.scalar, 4), self.range(argument));
        }
        self.convert_scalars(argument, to)
    }

    /// An array, struct, matrix or vector from exactly its parts, each converted implicitly.
    pub fn construct_parts(&mut self, ty: Ty, parts: Operands, range: TokenRange) -> Result<ExprId, String> {
        let ty = match (ty.as_array(), parts.first()) {
            (Some((element, length)), Some(&first)) => {
                let element = if super::conversions::fills(self.ty(first), element) { self.ty(first) } else { element };
                Ty::array(element, if length == Length::Unsized { Length::Fixed(parts.len() as u32) } else { length })
            }
            _ => ty,
        };
        let noun = if ty.as_struct().is_some() { "member" } else { "element" };
        match ty.default_part_count() {
            Some(count) if count == parts.len() => {}
            Some(count) => {
                return Err(format!("{} has {}, but is given {}", self.show(ty), counted(count, noun), parts.len()));
            }
            None => return Err("an array needs at least one element".into()),
        }
        let wanted = (0..).map_while(|index| ty.part(index));
        let converted: Operands =
            parts.into_iter().zip(wanted).map(|(part, wanted)| self.coerce(part, wanted)).collect();
        Ok(if ty.contains(&Ty::is_unsized_array) {
            self.error(range)
        } else {
            self.operate(Operation::Construct, &converted, ty, range)
        })
    }

    fn combine(&mut self, image: Image, arguments: &[ExprId], range: TokenRange) -> Result<ExprId, String> {
        let ty = Ty::new(TyKind::Image(image));
        let texture = Ty::new(TyKind::Image(Image { class: ImageClass::Texture, is_shadow: false, ..image }));
        match *arguments {
            [a, b] if self.ty(a) == texture && matches!(self.ty(b).kind(), TyKind::Sampler { .. }) => {
                Ok(self.push(ExprKind::Operation(Operation::Construct, arguments.into()), ty, range))
            }
            _ => Err(format!("{} is made from a {} and a sampler", self.show(ty), self.show(texture))),
        }
    }

    /// The initialiser of a variable or of one of its parts. `ty` may have arrays with no size yet.
    pub fn initialiser(&mut self, written: tree::ExprId, ty: Ty) -> ExprId {
        let tree::Expr { kind: tree::ExprKind::List(elements), range, .. } = &self.tree[written] else {
            let value = self.value(written);
            return self.coerce(value, ty);
        };
        if elements.is_empty() && !ty.contains(&|part| part.is_opaque() || part.is_unsized_array()) {
            self.require_construct(Construct::EmptyInitialiser, "{}", *range);
            return match ty.numeric() {
                Some(numeric) => self.push_known(Const::new(ty, vec![Lane(0); numeric.count()]), *range),
                None => self.push(ExprKind::Value(Value::Zero), ty, *range),
            };
        }
        let part = |(index, &element): (usize, &tree::ExprId)| {
            self.initialiser(element, ty.part(index).unwrap_or_else(Ty::error))
        };
        let parts: Operands = elements.iter().enumerate().map(part).collect();
        let built = match ty.part(0) {
            _ if ty.is_error() => return self.error(*range),
            Some(_) => self.construct_parts(ty, parts, *range),
            None => Err(format!("{} cannot be initialised with braces", self.show(ty))),
        };
        built.unwrap_or_else(|message| {
            self.report(codes::INVALID_CONSTRUCTOR, *range, message);
            self.stand_in(ty, *range)
        })
    }
}
