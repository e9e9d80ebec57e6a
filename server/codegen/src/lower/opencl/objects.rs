//! Objects, and the variables that hold them.

use std::sync::Arc;

use ir::{Id, Op};
use sema::definitions::Global;
use sema::hir::{ExprKind, StmtKind};
use sema::opencl::kernels::definer;
use sema::opencl::layout::size_of;
use sema::qualifiers::Flags;
use sema::queries::head;
use sema::types::{Length, Scalar, Ty};
use spirv::{Decoration, StorageClass};
use syntax::Symbol;
use workspace::items;

use super::constants::bytes_of;
use super::emitter::{Emitter, Frame};
use super::facts::{Home, Object, ObjectId};
use super::places::Place;
use super::types::{held, unsigned};

/// The start of an access chain into an object.
#[derive(Clone)]
pub(super) struct Root {
    pub variable: Id,
    pub class: StorageClass,
    pub indices: Vec<Id>,
    /// Held.
    pub ty: Ty,
}

impl Root {
    pub fn is_laid_out(&self) -> bool {
        matches!(self.class, StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant)
    }
}

/// An array of `element` with room for as many bytes as `ty` has.
fn array_over(ty: Ty, element: Ty, unit: u64) -> Ty {
    let length = Length::Fixed(size_of(ty).div_ceil(unit).max(1) as u32);
    Ty::array(element, if ty.is_unsized_array() { Length::Unsized } else { length })
}

impl Emitter<'_> {
    pub fn new_object(&mut self, name: Symbol, ty: Ty, space: Flags, home: Home) -> ObjectId {
        self.object_count += 1;
        if self.facts.objects.len() < self.object_count {
            let has_no_type = ty.as_array().is_some_and(|(element, _)| element.is_void() || size_of(element) == 0);
            let raw_unit = has_no_type.then_some(4);
            self.facts.objects.push(Object { name, ty, space, home, raw_unit, atomic_unit: None });
        }
        self.object_count - 1
    }

    pub fn temporary(&mut self, ty: Ty) -> ObjectId {
        let space = if self.initialising.is_empty() { Flags::PRIVATE_SPACE } else { Flags::CONSTANT_SPACE };
        self.new_object(Symbol::empty(), ty, space, Home::Function)
    }

    /// A raw object keeps its pointers apart, in an array with one for each word: they are wider than their room.
    pub fn root(&mut self, id: ObjectId, is_for_pointers: bool) -> Root {
        let object = self.facts.objects[id].clone();
        let is_apart = is_for_pointers && object.unit().is_some();
        let ty = match object.unit() {
            Some(_) if is_apart => array_over(object.ty, held(self.any_pointer()), 4),
            Some(unit) => array_over(object.ty, unsigned(unit), unit),
            None => held(object.ty),
        };
        let class = match object.home {
            Home::Function => StorageClass::Function,
            Home::Constant(_) => StorageClass::Private,
            Home::Workgroup { .. } => StorageClass::Workgroup,
            Home::Buffer { .. } => StorageClass::StorageBuffer,
        };
        let variable = self.variables.get(&(id, is_apart)).copied().unwrap_or_else(|| {
            let variable = self.declare(&object, &self.symbol(format_args!("{id} {is_apart}")), ty, class);
            self.variables.insert((id, is_apart), variable);
            variable
        });
        let indices = Vec::from_iter((class == StorageClass::StorageBuffer).then(|| self.word(0)));
        Root { variable, class, indices, ty }
    }

    fn any_pointer(&self) -> Ty {
        sema::opencl::types::Pointer { pointee: Ty::void(), flags: Flags::GENERIC_SPACE }.ty()
    }

    fn declare(&mut self, object: &Object, symbol: &str, ty: Ty, class: StorageClass) -> Id {
        let variable = match &object.home {
            Home::Function => {
                let ty = self.value_type(ty);
                self.b.local_variable(ty)
            }
            Home::Constant(bytes) => {
                let (initial, ty) = (self.constant_of_bytes(ty, bytes), self.value_type(ty));
                self.b.global_variable(symbol, class, ty, Some(initial))
            }
            Home::Workgroup { length_id } => {
                let ty = match length_id.zip(ty.as_array()) {
                    Some((id, (element, _))) => self.local_array(object, id, element),
                    None => self.value_type(ty),
                };
                self.b.global_variable(symbol, class, ty, None)
            }
            &Home::Buffer { binding } => {
                let elements = self.member("", ty, Some(0));
                let block = self.block_type("", &[elements]);
                let variable = self.b.global_variable(symbol, class, block, None);
                self.bind(variable, self.shared.set, binding);
                if object.space == Flags::CONSTANT_SPACE {
                    self.b.decorate(variable, Decoration::NonWritable, &[]);
                }
                variable
            }
        };
        if object.name != "" {
            self.b.name(variable, object.name.as_str());
        }
        variable
    }

    /// The host counts elements of the declared type, whatever the array is made of.
    fn local_array(&mut self, object: &Object, length_id: u32, element: Ty) -> Id {
        let (word, declared) = (self.value_type(Scalar::U32.ty()), object.ty.part(0).map_or(1, size_of).max(1));
        let mut length = self.specialised(length_id, 1, &format!("{}.length", object.name));
        let (unit, element) = (size_of(element), self.value_type(element));
        let steps = match declared % unit {
            0 => vec![(Op::IMul, declared / unit)],
            _ => vec![(Op::IMul, declared), (Op::IAdd, unit - 1), (Op::UDiv, unit)],
        };
        for (op, operand) in steps.into_iter().filter(|&step| step != (Op::IMul, 1)) {
            let operand = self.word(operand as i64);
            length = self.b.spec_constant_op(op, word, &[length, operand]);
        }
        self.b.type_array(element, Some(length), None)
    }

    pub fn specialised(&mut self, id: u32, default: u64, name: &str) -> Id {
        let word = self.value_type(Scalar::U32.ty());
        let constant = self.b.spec_constant(&format!("SpecId {id}"), word, default, Some(id));
        self.b.name(constant, name);
        constant
    }

    pub fn bind(&mut self, variable: Id, set: u32, binding: u32) {
        self.b.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.b.decorate(variable, Decoration::Binding, &[binding]);
    }

    pub fn string_object(&mut self, text: Symbol, ty: Ty) -> ObjectId {
        self.named_objects.get(&(text, true)).copied().unwrap_or_else(|| {
            let home = Home::Constant(sema::opencl::bytes_of(text).into());
            let object = self.new_object(Symbol::empty(), ty, Flags::CONSTANT_SPACE, home);
            self.named_objects.insert((text, true), object);
            object
        })
    }

    /// A constant whose bytes are not known, as when it holds a pointer, is made anew for each use.
    pub fn global_object(&mut self, global: &Arc<Global>) -> ObjectId {
        let (db, name) = (self.db, global.name);
        let open = self.initialising.iter().find(|(own, _)| *own == name).map(|(_, object)| object);
        if let Some(&object) = self.named_objects.get(&(name, false)).or(open) {
            return object;
        }
        let item = definer(db, self.file, name).map(|index| items(db, self.file)[index]);
        let initial = item.and_then(|item| {
            let body = head(db, item);
            body.statements.iter().find_map(|statement| match statement.kind {
                StmtKind::Expr(id)
                    if let ExprKind::Assign { target, value, .. } = body[id].kind
                        && matches!(&body[target].kind, ExprKind::Global(own) if own.name == name) =>
                {
                    Some((body, item.key(db), value))
                }
                _ => None,
            })
        });
        let ty = initial.map_or(global.ty, |(body, _, value)| body[value].ty);
        let bytes = initial.map_or(Some(Vec::new()), |(body, _, value)| bytes_of(body, value));
        let space = global.qualifiers.flags & Flags::SPACES;
        let Some((body, item, value)) = initial.filter(|_| bytes.is_none()) else {
            let object = self.new_object(name, ty, space, Home::Constant(bytes.unwrap_or_default().into()));
            self.named_objects.insert((name, false), object);
            return object;
        };
        let object = self.new_object(name, ty, space, Home::Function);
        if !self.is_too_large() {
            self.initialising.push((name, object));
            let value = self.in_frame(Frame::new(body, Some(item)), |emitter| emitter.value(value));
            self.store(&Place::of(object, ty), value);
            self.initialising.pop();
        }
        object
    }
}
