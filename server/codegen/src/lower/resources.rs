//! HLSL's resources.
//!
//! As a value, a resource is a *handle*: two numbers, which say which variable it is and which element of that.
//! So it can be held in locals, structs and parameters like any other. Where code uses a resource that is not
//! plainly a global, it calls a function that no unit defines, and [`super::legalise`] puts the variable there.

use ir::{Id, Op};
use sema::hir::{ExprId, ExprKind, Operation};
use sema::objects::{Object, ObjectKind};
use sema::qualifiers::Qualifiers;
use sema::types::{Scalar, Ty};
use syntax::Symbol;

use super::operators::Typed;
use super::places::{Binding, Place};
use super::types::Form;
use super::unit::Lowerer;

/// The names of the functions that stand for a handle's contents and for its counter.
pub(super) const CONTENTS: &str = "<contents>";
pub(super) const COUNTER: &str = "<counter>";

/// A resource, or the first of an array of them.
#[derive(Clone, Copy)]
pub(super) enum Resource {
    Global { key: Symbol, index: Option<Id> },
    Handle(Id),
}

pub(super) fn handle_type() -> Ty {
    Ty::vector(Scalar::U32, 2)
}

impl Lowerer<'_> {
    /// Whether a resource or an array of them is computed as a handle, and not read from memory.
    pub fn is_bound(&self, id: ExprId) -> bool {
        let expr = &self.body[id];
        expr.ty.innermost().is_resource()
            && match &expr.kind {
                ExprKind::Global(global) => global.qualifiers.storage.is_laid_out(),
                ExprKind::Local(local) => matches!(self.locals[local.0 as usize], Some(Binding::Resource(_))),
                ExprKind::Operation(Operation::Index, operands) => {
                    self.is_bound(operands[0]) || self.body[operands[0]].ty.is_unsized_array()
                }
                ExprKind::Retyped(_) | ExprKind::NonUniform(_) => true,
                _ => false,
            }
    }

    pub fn resource(&mut self, id: ExprId) -> Resource {
        let expr = &self.body[id];
        match &expr.kind {
            _ if !self.is_bound(id) => {
                let mut first = self.typed(id);
                while first.ty.part_count().is_some() {
                    first = self.extract(first, 0);
                }
                Resource::Handle(first.id)
            }
            ExprKind::Global(global) => Resource::Global { key: global.key, index: None },
            ExprKind::Local(local) if let Some(Binding::Resource(resource)) = self.locals[local.0 as usize] => resource,
            ExprKind::Operation(_, operands) => {
                let (array, index) = (self.resource(operands[0]), self.typed(operands[1]));
                let (uint, mut index) = (Scalar::U32.ty(), index);
                if index.ty.scalar().is_none_or(|scalar| scalar.bits() != 32)
                    || expr.ty.leaf_count() > 1
                    || !matches!(array, Resource::Global { index: None, .. })
                {
                    index = Typed { id: self.convert(index, uint), ty: uint };
                }
                if expr.ty.leaf_count() > 1 {
                    let stride = self.b.constant_u32(expr.ty.leaf_count() as u32);
                    index.id = self.emit(Op::IMul, uint, &[index.id, stride]);
                }
                self.advanced(array, index.id)
            }
            ExprKind::Retyped(inner) | ExprKind::NonUniform(inner) => self.resource(*inner),
            _ => Resource::Handle(self.unexpected("a resource that is nowhere")),
        }
    }

    fn advanced(&mut self, resource: Resource, by: Id) -> Resource {
        let uint = Scalar::U32.ty();
        match resource {
            Resource::Global { key, index: None } => Resource::Global { key, index: Some(by) },
            Resource::Global { key, index: Some(index) } => {
                Resource::Global { key, index: Some(self.emit(Op::IAdd, uint, &[index, by])) }
            }
            Resource::Handle(handle) => {
                let index = self.emit(Op::CompositeExtract, uint, &[handle, 1]);
                let sum = self.emit(Op::IAdd, uint, &[index, by]);
                Resource::Handle(self.emit(Op::CompositeInsert, handle_type(), &[sum, handle, 1]))
            }
        }
    }

    /// The value of type `ty`. An array with a size holds a handle for each element.
    pub fn handle(&mut self, resource: Resource, ty: Ty) -> Id {
        if let Some(element) = ty.part_count().and(ty.part(0)) {
            let mut parts = Vec::new();
            for index in 0..self.unrolled_count(ty, "copying") {
                let offset = self.b.constant_u32(index * element.leaf_count() as u32);
                let next = self.advanced(resource, offset);
                parts.push(self.handle(next, element));
            }
            return self.composite(ty, &parts);
        }
        match resource {
            Resource::Handle(handle) => handle,
            Resource::Global { key, index } => {
                let variable = self.b.constant_u32(self.interface.variable(key).map_or(0, |variable| variable.handle));
                let (uint, index) = (self.ty(Scalar::U32.ty()), index.unwrap_or_else(|| self.b.constant_u32(0)));
                let index =
                    if self.b.type_of(index) == uint { index } else { self.emit_typed(Op::Bitcast, uint, &[index]) };
                self.composite(handle_type(), &[variable, index])
            }
        }
    }

    pub fn heap_element(&mut self, heap: Object, index: Id) -> Id {
        let is_of_samplers = matches!(heap.kind, ObjectKind::Heap { holds_samplers: true, .. });
        let heap = self.b.constant_u32(Object::HEAPS[usize::from(is_of_samplers)]);
        self.composite(handle_type(), &[heap, index])
    }

    pub fn contents(&mut self, resource: Resource, object: Object) -> Place {
        let Resource::Global { key, index } = resource else {
            return self.deferred(CONTENTS, resource, object.contents(), &object.qualifiers(&self.features.settings));
        };
        let Some(variable) = self.interface.variable(key) else { return self.temporary(Ty::error()) };
        let mut place = self.variable_place(variable);
        if let Some(index) = index {
            self.enter_element(&mut place, index);
        }
        place
    }

    /// Whether a buffer has a counter is known only once every use of it is.
    pub fn counter(&mut self, resource: Resource) -> Place {
        self.deferred(COUNTER, resource, Object::counter(), &Object::counter_qualifiers(&self.features.settings))
    }

    fn deferred(&mut self, name: &str, resource: Resource, ty: Ty, qualifiers: &Qualifiers) -> Place {
        let (handle, form, class) =
            (self.handle(resource, Ty::void()), Form::of(qualifiers), self.storage_class(qualifiers, ty));
        let (pointee, parameter) = (self.stored_ty(ty, form), self.ty(handle_type()));
        let pointer = self.b.type_pointer(class, pointee);
        let function = self.b.import_function(&format!("{name} {ty:?} {form:?}"), pointer, &[parameter]);
        self.b.name(function, name);
        Place::new(self.emit_typed(Op::FunctionCall, pointer, &[function, handle]), class, ty, form)
    }
}
