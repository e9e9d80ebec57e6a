//! Memory: the variables and parts of variables that code loads and stores.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Id, Op};
use sema::constant::{Const, Lane, Value};
use sema::definitions::Global;
use sema::entry_points::payload;
use sema::hir::{ExprId, ExprKind, Operation, Swizzle};
use sema::interface::Variable;
use sema::qualifiers::{Flags, Storage};
use sema::sampler_structs;
use sema::types::{Dimension, ImageClass, Scalar, Ty};
use spirv::{Capability, Decoration, MemoryAccess, StorageClass};
use syntax::Symbol;

use super::indirect::Indirect;
use super::operators::{Ids, Typed};
use super::resources::Resource;
use super::types::Form;
use super::unit::Lowerer;

#[derive(Clone)]
pub(super) enum Binding {
    /// A parameter that is never written needs no memory.
    Value(Id),
    Place(Place),
    /// An argument in the definition of a built-in.
    Resource(Resource),
    /// A struct that holds samplers, member by member.
    Split(Vec<Place>),
}

#[derive(Clone)]
pub(super) struct Place {
    pub root: Id,
    pub indices: Ids,
    pub class: StorageClass,
    /// What stands in for the root, with its type.
    pub indirect: Option<Rc<(Indirect, Ty)>>,
    /// Before the swizzle.
    pub ty: Ty,
    pub form: Form,
    /// Of two components or more.
    pub swizzle: Option<Swizzle>,
    /// What the address is known to be a multiple of, for memory behind a reference.
    pub align: Option<u32>,
    pub flags: Flags,
}

impl Place {
    pub fn new(root: Id, class: StorageClass, ty: Ty, form: Form) -> Place {
        Place {
            root,
            indices: Ids::new(),
            class,
            indirect: None,
            ty,
            form,
            swizzle: None,
            align: None,
            flags: Flags::empty(),
        }
    }

    pub fn with_flags(self, flags: Flags) -> Place {
        Place { flags, ..self }
    }

    pub fn aligned(self, align: u32) -> Place {
        Place { align: Some(align), ..self }
    }

    /// The same part of another variable.
    pub fn rooted_at(&self, variable: &Place) -> Place {
        Place { root: variable.root, indirect: None, ..self.clone() }
    }

    pub fn is_whole(&self) -> bool {
        self.indices.is_empty() && self.swizzle.is_none()
    }

    pub fn is_local_variable(&self) -> bool {
        self.class == StorageClass::Function && self.indirect.is_none() && self.is_whole()
    }

    pub fn is_shared_by_group(&self) -> bool {
        matches!(self.class, StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT)
    }

    pub fn is_writable(&self) -> bool {
        !self.flags.intersects(Flags::READ_ONLY | Flags::CONST)
    }

    fn step(&mut self, index: Id, ty: Ty, bytes: u32) {
        self.indices.push(index);
        self.ty = ty;
        self.align = self.align.map(|align| 1 << (align | bytes).trailing_zeros());
    }
}

impl Lowerer<'_> {
    /// Whether an expression is reached through a pointer. A part of a value is, if only memory can be
    /// indexed that way.
    pub fn is_place(&self, id: ExprId) -> bool {
        match &self.body[id].kind {
            _ if self.is_bound(id) => false,
            ExprKind::Contents(_) | ExprKind::Counter(_) | ExprKind::Texel(_) | ExprKind::Bits(..) => true,
            ExprKind::Retyped(inner) | ExprKind::Assign { target: inner, gives_old_value: false, .. } => {
                self.is_place(*inner)
            }
            ExprKind::Local(local) => !matches!(self.locals[local.0 as usize], Some(Binding::Value(_))),
            ExprKind::Global(global) => global.builtin.is_none_or(|builtin| builtin.derived.is_none()),
            ExprKind::Dereference(_) => true,
            ExprKind::NonUniform(inner) => {
                self.is_place(*inner) && (self.body[id].ty.is_block() || self.body[id].ty.is_opaque())
            }
            ExprKind::Operation(Operation::Member(_), operands) => self.is_place(operands[0]),
            ExprKind::Operation(Operation::Swizzle(swizzle), operands) => {
                (self.body[operands[0]].ty.element().is_some() || swizzle.components().len() == 1)
                    && self.is_place(operands[0])
            }
            ExprKind::Operation(Operation::Index, operands) => {
                let is_known = matches!(self.body[operands[1]].kind, ExprKind::Value(Value::Known(_)));
                let is_vector = self.body[operands[0]].ty.numeric().is_some_and(|numeric| numeric.is_vector());
                !(is_known || is_vector) || self.is_place(operands[0])
            }
            _ => false,
        }
    }

    /// Evaluates the indices now. What is no place is first copied to one.
    pub fn place(&mut self, id: ExprId) -> Place {
        let expr = &self.body[id];
        match &expr.kind {
            _ if sampler_structs::is_one(expr.ty) => Place::new(
                self.unsupported("this use of a struct that holds samplers"),
                StorageClass::Function,
                Ty::void(),
                Form::default(),
            ),
            ExprKind::Operation(Operation::Member(_), operands)
                if sampler_structs::is_one(self.body[operands[0]].ty) =>
            {
                self.split_places(id).pop().unwrap_or_else(|| self.temporary(expr.ty))
            }
            _ if !self.is_place(id) => self.spill(id),
            ExprKind::Local(local) if let Some(Binding::Place(place)) = &self.locals[local.0 as usize] => place.clone(),
            ExprKind::Global(global) => self.global_place(global),
            ExprKind::Contents(resource) | ExprKind::Counter(resource)
                if let Some(object) = self.body[*resource].ty.object() =>
            {
                let resource = self.resource(*resource);
                if matches!(expr.kind, ExprKind::Counter(_)) {
                    self.counter(resource)
                } else {
                    self.contents(resource, object)
                }
            }
            ExprKind::Texel(operands) if let Some(object) = self.body[operands[0]].ty.object() => {
                let resource = self.resource(operands[0]);
                let (image, position) = (self.contents(resource, object), self.value(operands[1]));
                let selector = operands.get(2).map(|&selector| self.value(selector));
                Place::indirect(Indirect::Texel { image, object, position, selector }, expr.ty)
            }
            ExprKind::Bits(holder, bits) => {
                Place::indirect(Indirect::Bits { holder: self.place(*holder), bits: *bits }, expr.ty)
            }
            ExprKind::Retyped(inner) => {
                let place = self.place(*inner);
                let is_alike = self.stored_ty(place.ty, place.form) == self.stored_ty(expr.ty, place.form);
                match place.swizzle {
                    Some(_) => place,
                    None if is_alike => Place { ty: expr.ty, ..place },
                    // Only a constant buffer stores the two apart, and nothing writes to one.
                    None => {
                        let (copy, value) = (self.temporary(expr.ty), self.load(&place));
                        self.store(&copy, value);
                        copy
                    }
                }
            }
            ExprKind::Assign { .. } => self.assign(id).0,
            ExprKind::Dereference(reference) => {
                let (form, align) = self.referent_form(self.body[*reference].ty);
                // What holds a reference may qualify the memory behind it.
                let holder = match &self.body[*reference].kind {
                    ExprKind::Local(local) => self.body[*local].flags,
                    ExprKind::Global(global) => global.qualifiers.flags,
                    _ => Flags::empty(),
                };
                let flags = (holder | self.referent_flags(self.body[*reference].ty))
                    & (Flags::COHERENT | Flags::VOLATILE | Flags::NON_PRIVATE);
                Place {
                    align: Some(align),
                    flags,
                    ..Place::new(self.value(*reference), StorageClass::PhysicalStorageBuffer, expr.ty, form)
                }
            }
            ExprKind::NonUniform(inner) => {
                let place = self.place(*inner);
                self.allow_non_uniform(&place);
                place.with_flags(Flags::NON_UNIFORM)
            }
            ExprKind::Operation(operation, operands) => {
                let mut place = self.place(operands[0]);
                match *operation {
                    Operation::Member(index) => self.enter_member(&mut place, index),
                    Operation::Swizzle(swizzle) => self.enter_swizzle(&mut place, swizzle),
                    _ => {
                        let index = self.value(operands[1]);
                        self.enter_element(&mut place, index);
                    }
                }
                place
            }
            _ => Place::new(
                self.unexpected("a variable before its declaration"),
                StorageClass::Function,
                expr.ty,
                Form::default(),
            ),
        }
    }

    fn spill(&mut self, id: ExprId) -> Place {
        let (body, ty) = (self.body, self.body[id].ty);
        let ExprKind::Value(Value::Known(known)) = &body[id].kind else {
            let (value, place) = (self.value(id), self.temporary(ty));
            self.store(&place, value);
            return place;
        };
        let key = (known.lanes.as_ptr(), ty);
        let table = self.tables.get(&key).copied().unwrap_or_else(|| self.table(known, ty));
        self.tables.insert(key, table);
        Place::new(table, StorageClass::Private, ty, Form::default())
    }

    /// A constant table is filled once, not on each use. Equal tables are one variable.
    fn table(&mut self, known: &Const, ty: Ty) -> Id {
        let value = self.constant(known);
        let symbol = format!(
            "{} {:x?}",
            self.features.dialect().type_name(ty),
            known.lanes.iter().map(|lane| lane.0).collect::<Vec<_>>()
        );
        let symbol = if ty.innermost().as_struct().is_some() { format!("{symbol} {ty:?}") } else { symbol };
        let pointee = self.ty(ty);
        let table = self.b.global_variable(&symbol, StorageClass::Private, pointee, Some(value));
        self.b.name(table, "table");
        table
    }

    pub fn temporary(&mut self, ty: Ty) -> Place {
        let pointee = self.ty(ty);
        let variable = self.b.local_variable(pointee);
        self.mark_aliased(variable, ty, Decoration::AliasedPointer);
        Place::new(variable, StorageClass::Function, ty, Form::default())
    }

    pub fn global_place(&mut self, global: &Global) -> Place {
        let variable = self.interface.variable(global.key);
        let loose_index = variable.and_then(|variable| variable.loose_index);
        let Some(variable) = loose_index.map_or(variable, |_| self.interface.loose_uniforms()) else {
            // No interface has the statics of functions and templates, nor what the definitions of built-ins read.
            let key = global.builtin.map_or(global.key, |builtin| builtin.key_in(self.context.stage));
            let name = global.builtin.map_or(global.name, |builtin| Symbol::new(builtin.spirv));
            return self.variable_place(&Variable::new(&Arc::new(Global { name, key, ..global.clone() })));
        };
        let mut place = self.variable_place(variable);
        if let Some(index) = loose_index.or(global.ty.innermost().is_atomic_counter().then_some(0)) {
            self.enter_member(&mut place, index);
        }
        place
    }

    pub fn variable_place(&mut self, variable: &Variable) -> Place {
        let (qualifiers, root) = (&variable.qualifiers, self.global_variable(variable));
        let is_constant =
            matches!(qualifiers.storage, Storage::Uniform | Storage::PushConstant | Storage::ShaderRecord);
        let mut flags = qualifiers.flags | if is_constant { Flags::READ_ONLY } else { Flags::empty() };
        if self.follows_vulkan_model()
            && variable.declared.builtin.is_some_and(|builtin| self.changes_while_running(builtin))
        {
            flags |= Flags::VOLATILE;
        }
        Place::new(root, self.storage_class(qualifiers, variable.ty), variable.ty, Form::of_variable(variable))
            .with_flags(flags)
    }

    /// The variable in which values of one type pass between shaders.
    pub fn payload_place(&mut self, storage: Storage, ty: Ty) -> Place {
        self.variable_place(&Variable::new(&Arc::new(payload(storage, ty, self.features))))
    }

    pub fn enter_member(&mut self, place: &mut Place, index: u32) {
        if self.enter_mesh_output(place, ir::NO_ID, Some(index)) {
            return;
        }
        let Some(structure) = place.ty.as_struct() else { return };
        let (member, layout) = (&structure.members[index as usize], place.form.layout);
        let offset = layout.filter(|_| place.align.is_some()).map_or(0, |layout| {
            self.offsets.entry((place.ty, layout)).or_insert_with(|| layout.offsets(structure))[index as usize]
        });
        place.form.layout = layout.map(|layout| layout.of_member(member));
        place.form.block = None;
        place.flags |= member.qualifiers.flags;
        place.step(self.b.constant_i32(index as i32), member.ty, offset);
    }

    pub fn enter_element(&mut self, place: &mut Place, mut index: Id) {
        if self.enter_mesh_output(place, index, None) {
            return;
        }
        let Some((element, _)) = place.ty.element() else { return };
        if let Some(swizzle) = place.swizzle.take() {
            let picked = swizzle.components();
            let table = Const::new(
                Ty::vector(Scalar::I32, picked.len() as u8),
                picked.iter().map(|&component| Lane(component.into())),
            );
            index = match self.literal(index).and_then(|index| table.part(index as usize)) {
                Some(component) => self.constant(&component),
                None => {
                    let table = self.constant(&table);
                    self.emit(Op::VectorExtractDynamic, Scalar::I32.ty(), &[table, index])
                }
            };
        }
        let stride = match (place.form.layout, place.ty.scalar()) {
            (_, Some(scalar)) => scalar.bits() / 8,
            (Some(layout), None) if place.align.is_some() => layout.array_stride(element),
            _ => 0,
        };
        place.step(index, element, stride);
        if self.is_non_uniform(index) {
            self.allow_non_uniform(place);
        }
    }

    fn enter_swizzle(&mut self, place: &mut Place, mut swizzle: Swizzle) {
        if let Some(outer) = place.swizzle.take() {
            swizzle =
                Swizzle::new(swizzle.components().iter().map(|&component| outer.components()[usize::from(component)]));
        }
        let is_matrix = place.ty.numeric().is_some_and(|numeric| numeric.is_matrix());
        match *swizzle.components() {
            [only] if is_matrix => *place = self.cell(place, only),
            ref cells if is_matrix => {
                let ty = Ty::vector(place.ty.scalar().unwrap_or(Scalar::F32), cells.len() as u8);
                *place = Place::indirect(Indirect::Cells { matrix: place.clone(), cells: swizzle }, ty);
            }
            [only] => {
                let index = self.b.constant_i32(only.into());
                self.enter_element(place, index);
            }
            _ => place.swizzle = Some(swizzle),
        }
    }

    /// Declares that this kind of resource is picked by an index that differs between invocations.
    fn allow_non_uniform(&mut self, place: &Place) {
        use Capability::*;
        let resource = place.ty.innermost();
        let is_buffer =
            resource.as_struct().and_then(|block| block.members.first()).map(|first| first.qualifiers.storage);
        let is_buffer = place.form.block.or(is_buffer);
        self.b.capability(
            match (resource.image().map(|image| (image.dimension, image.class == ImageClass::Storage)), is_buffer) {
                (Some((Dimension::Subpass, _)), _) => InputAttachmentArrayNonUniformIndexing,
                (Some((Dimension::Buffer, true)), _) => StorageTexelBufferArrayNonUniformIndexing,
                (Some((Dimension::Buffer, false)), _) => UniformTexelBufferArrayNonUniformIndexing,
                (Some((_, true)), _) => StorageImageArrayNonUniformIndexing,
                (_, Some(Storage::Buffer)) => StorageBufferArrayNonUniformIndexing,
                (_, Some(Storage::Uniform)) => UniformBufferArrayNonUniformIndexing,
                _ if resource.image().is_some() || matches!(resource.kind(), sema::types::TyKind::Sampler { .. }) => {
                    SampledImageArrayNonUniformIndexing
                }
                _ => return,
            },
        );
    }

    /// The pointer, to the whole vector if there is a swizzle.
    pub fn pointer(&mut self, place: &Place) -> Id {
        if place.indices.is_empty() {
            return place.root;
        }
        let pointee = self.stored_ty(place.ty, place.form);
        let ty = self.b.type_pointer(place.class, pointee);
        let operands: Ids = std::iter::once(place.root).chain(place.indices.iter().copied()).collect();
        let pointer = self.emit_typed(Op::AccessChain, ty, &operands);
        if place.flags.contains(Flags::NON_UNIFORM) {
            self.mark_non_uniform(pointer);
        }
        pointer
    }

    fn access(&mut self, place: &Place, value: Option<Id>) -> Ids {
        let mut operands = Ids::from_slice(&[self.pointer(place)]);
        operands.extend(value);
        let (mut mask, scope) = self.modelled_access(place, value.is_some());
        let align = place.align.map(|align| {
            mask |= MemoryAccess::ALIGNED;
            mask.set(MemoryAccess::VOLATILE, place.flags.contains(Flags::VOLATILE));
            align.max(sema::layout::Layout::new(sema::qualifiers::Packing::Scalar).extent(place.ty).align)
        });
        operands.extend((!mask.is_empty()).then_some(mask.bits()).into_iter().chain(align).chain(scope));
        operands
    }

    pub fn load(&mut self, place: &Place) -> Id {
        if let Some(indirect) = &place.indirect {
            return self.load_indirect(place, indirect);
        }
        if place.class == StorageClass::Output
            && self.context.stage == workspace::Stage::Mesh
            && self.features.settings.language == workspace::Language::Glsl
        {
            return self.unsupported("reading an output of the mesh stage, which Vulkan forbids,");
        }
        let (stored, operands) = (self.stored_ty(place.ty, place.form), self.access(place, None));
        let loaded = self.emit_typed(Op::Load, stored, &operands);
        if place.flags.contains(Flags::NON_UNIFORM) {
            self.mark_non_uniform(loaded);
        }
        let id = self.reform(loaded, place.ty, place.form, Form { format: place.form.format, ..Form::default() });
        place.swizzle.map_or(id, |swizzle| self.swizzle(Typed { id, ty: place.ty }, swizzle))
    }

    pub fn store(&mut self, place: &Place, value: Id) {
        if let Some(indirect) = &place.indirect {
            return self.store_indirect(place, indirect, value);
        }
        let (Some(swizzle), Some(vector)) = (place.swizzle, place.ty.numeric()) else {
            let stored = self.reform(value, place.ty, Form::default(), place.form);
            let operands = self.access(place, Some(stored));
            return self.b.emit_void(Op::Store, &operands);
        };
        let (whole, picked) = (Place { swizzle: None, ..place.clone() }, swizzle.components());
        let covers_all = picked.len() == vector.count();
        if covers_all || matches!(place.class, StorageClass::Function | StorageClass::Private) {
            let (old, skipped) = if covers_all { (value, 0) } else { (self.load(&whole), vector.count()) };
            let source = |component: u8| {
                picked
                    .iter()
                    .position(|&written| written == component)
                    .map_or(component.into(), |at| (skipped + at) as u32)
            };
            let operands: Ids = [old, value].into_iter().chain((0..vector.rows).map(source)).collect();
            let merged = self.emit(Op::VectorShuffle, place.ty, &operands);
            return self.store(&whole, merged);
        }
        // Other invocations may be writing the other components.
        for (at, &component) in picked.iter().enumerate() {
            let mut part = whole.clone();
            self.enter_swizzle(&mut part, Swizzle::new([component]));
            let scalar = self.emit(Op::CompositeExtract, part.ty, &[value, at as u32]);
            self.store(&part, scalar);
        }
    }

    pub fn runtime_length(&mut self, array: ExprId) -> Id {
        let ExprKind::Operation(Operation::Member(member), operands) = &self.body[array].kind else {
            return self.unexpected("the length of what is no member");
        };
        let block = self.place(operands[0]);
        let pointer = self.pointer(&block);
        let length = self.emit(Op::ArrayLength, Scalar::U32.ty(), &[pointer, *member]);
        self.emit(Op::Bitcast, Scalar::I32.ty(), &[length])
    }
}
