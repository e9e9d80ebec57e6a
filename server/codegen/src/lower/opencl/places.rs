//! Expressions that stand for memory.

use ir::{Id, NO_ID};
use sema::hir::{ExprId, ExprKind, LocalId, Operation};
use sema::opencl::layout::{is_held_as_bytes, offsets, size_of};
use sema::qualifiers::Flags;
use sema::types::Ty;
use smallvec::SmallVec;

use super::addresses::{Address, Offset};
use super::constants::bytes_of;
use super::emitter::{Binding, Emitter, Value};
use super::facts::{Home, ObjectId};
use super::memory::Access;
use super::objects::Root;
use super::types::held;
use super::vectors::lane_type;

#[derive(Clone)]
pub(super) struct Place {
    pub address: Address,
    pub ty: Ty,
    /// The whole that it is a part of, with that whole's offset and the indices that lead here. An offset alone
    /// could not say which member of a struct a computed index stays in.
    whole: (Ty, Offset),
    indices: SmallVec<[Id; 4]>,
    /// The components that it is made of, with the vector's type. The address is then the vector's.
    components: Option<(Ty, Vec<u8>)>,
    is_volatile: bool,
    is_unaligned: bool,
}

impl Place {
    pub fn at(address: Address, ty: Ty) -> Place {
        let whole = (ty, address.offset.clone());
        Place {
            address,
            ty,
            whole,
            indices: SmallVec::new(),
            components: None,
            is_volatile: false,
            is_unaligned: false,
        }
    }

    pub fn of(object: ObjectId, ty: Ty) -> Place {
        Place::at(Address::of(object), ty)
    }

    /// `offset` is the part's. `index` leads to it unless the whole is held as something else.
    fn part(mut self, ty: Ty, offset: Offset, index: Id) -> Place {
        let has_own_parts = !is_held_as_bytes(self.ty) && (self.ty.numeric().is_none() || held(self.ty).lanes() > 1);
        if has_own_parts {
            self.indices.push(index);
        } else {
            (self.whole, self.indices) = ((ty, offset.clone()), SmallVec::new());
        }
        self.is_unaligned |= self.ty.as_struct().is_some_and(|structure| structure.record.is_packed);
        Place { address: Address { offset, ..self.address }, ty, ..self }
    }

    fn access(&self, object: ObjectId) -> Access {
        Access { object, is_volatile: self.is_volatile, is_unaligned: self.is_unaligned }
    }
}

impl Emitter<'_> {
    /// Whether it lies in an object, as opposed to being computed or having a variable of its own kind.
    pub fn is_place(&mut self, id: ExprId) -> bool {
        match &self.frame.body[id].kind {
            ExprKind::Local(local) => matches!(self.binding(*local), Binding::Object(_)),
            ExprKind::Global(_) | ExprKind::String(_) | ExprKind::Temporary(_) | ExprKind::Dereference(_) => true,
            ExprKind::Operation(Operation::Member(_) | Operation::Index | Operation::Swizzle(_), operands) => {
                self.is_place(operands[0])
            }
            _ => false,
        }
    }

    pub fn place(&mut self, id: ExprId) -> Place {
        let body = self.frame.body;
        let ty = body[id].ty;
        match &body[id].kind {
            ExprKind::Local(local) if let Binding::Object(object) = self.binding(*local) => {
                Place { is_volatile: body[*local].flags.contains(Flags::VOLATILE), ..Place::of(object, ty) }
            }
            ExprKind::Global(global) => Place::of(self.global_object(global), ty),
            ExprKind::String(text) => Place::of(self.string_object(*text, ty), ty),
            ExprKind::Temporary(inner) => {
                let (value, place) = (self.value(*inner), Place::of(self.temporary(ty), ty));
                self.store(&place, value);
                place
            }
            ExprKind::Dereference(pointer) => {
                let is_volatile = body[*pointer].ty.pointer().is_some_and(|it| it.flags.contains(Flags::VOLATILE));
                Place { is_volatile, ..Place::at(self.address(*pointer), ty) }
            }
            ExprKind::Operation(Operation::Member(index), operands) => {
                let owner = self.place(operands[0]);
                self.member_place(owner, *index as usize)
            }
            ExprKind::Operation(Operation::Index, operands) => {
                let (owner, index) = (self.place(operands[0]), self.data(operands[1]));
                match (owner.components.clone(), self.known(index)) {
                    (None, _) => self.element_place(owner, index, ty),
                    (Some(_), Some(lane)) => components(owner, &[lane as u8], ty),
                    (Some(_), None) => {
                        self.unsupported("a computed index into several components of a vector");
                        components(owner, &[0], ty)
                    }
                }
            }
            ExprKind::Operation(Operation::Swizzle(swizzle), operands) => {
                components(self.place(operands[0]), swizzle.components(), ty)
            }
            _ => {
                self.unexpected("a value where memory is needed");
                Place::at(Address::default(), ty)
            }
        }
    }

    pub fn member_place(&mut self, owner: Place, index: usize) -> Place {
        let Some(structure) = owner.ty.as_struct() else { return owner };
        let (member, offset) = (&structure.members[index], owner.address.offset.plus(offsets(structure)[index]));
        let is_volatile = owner.is_volatile || member.qualifiers.has(Flags::VOLATILE);
        Place { is_volatile, ..owner.part(member.ty, offset, self.word(index as i64)) }
    }

    pub fn element_place(&mut self, owner: Place, index: Id, ty: Ty) -> Place {
        let mut offset = owner.address.offset.clone();
        self.advance(&mut offset, index, size_of(ty) as i64);
        owner.part(ty, offset, index)
    }

    fn typed_part(&mut self, place: &Place, object: ObjectId) -> Option<Root> {
        let (whole, offset) = &place.whole;
        let is_part = !place.indices.is_empty() && self.facts.objects[object].unit().is_none();
        let mut spot = is_part.then(|| self.part_at(place.access(object), offset, held(*whole)))??;
        spot.indices.extend(&place.indices);
        Some(Root { ty: held(place.ty), ..spot })
    }

    pub fn load(&mut self, place: &Place) -> Value {
        let data = self.load_data(place);
        self.value_of_data(data, place.ty)
    }

    pub fn load_data(&mut self, place: &Place) -> Id {
        if let Some((vector, picked)) = &place.components {
            let whole = self.load_data(&Place { ty: *vector, components: None, ..place.clone() });
            return self.swizzle(whole, *vector, picked, place.ty);
        }
        if size_of(place.ty) == 0 {
            return self.zero(place.ty);
        }
        self.with_target(&place.address, place.ty, |emitter, object| match emitter.typed_part(place, object) {
            Some(spot) => emitter.load_part(&spot, place.is_volatile),
            None => emitter.load_at(place.access(object), &place.address.offset, held(place.ty)),
        })
    }

    pub fn store(&mut self, place: &Place, value: Value) {
        let data = self.stored_form(value, place.ty);
        self.store_data(place, data);
    }

    /// Components are stored one by one, since other work-items may be writing the others.
    pub fn store_data(&mut self, place: &Place, data: Id) {
        if let Some((vector, picked)) = &place.components {
            let whole = Place { ty: *vector, components: None, ..place.clone() };
            for (&lane, value) in
                picked.iter().zip(self.lanes(data, place.ty)).filter(|(lane, _)| **lane < vector.lanes())
            {
                let index = self.word(lane.into());
                let component = self.element_place(whole.clone(), index, lane_type(*vector));
                self.store_data(&component, value);
            }
        } else if size_of(place.ty) > 0 {
            self.with_target(&place.address, Ty::void(), |emitter, object| {
                match emitter.typed_part(place, object) {
                    Some(spot) => emitter.store_part(&spot, data, place.is_volatile),
                    None => emitter.store_at(place.access(object), &place.address.offset, held(place.ty), data),
                }
                NO_ID
            });
        }
    }

    /// What a local stands for. One whose declaration was jumped over gets its memory here.
    pub fn binding(&mut self, id: LocalId) -> Binding {
        if let Some(binding) = &self.frame.locals[id.0 as usize] {
            return binding.clone();
        }
        let (body, local) = (self.frame.body, &self.frame.body[id]);
        let binding = if local.ty.is_pointer() && !local.flags.contains(Flags::LOCAL_SPACE) && !body.has_address_of(id)
        {
            Binding::Pointer(self.pointer_variable(local.name.as_str()))
        } else {
            let home = match local.flags.contains(Flags::LOCAL_SPACE) {
                true => Home::Workgroup { length_id: None },
                false => Home::Function,
            };
            Binding::Object(self.new_object(local.name, local.ty, space_of(local.flags), home))
        };
        self.frame.locals[id.0 as usize].insert(binding).clone()
    }

    /// Gives a parameter or a variable its first value.
    pub fn initialise(&mut self, id: LocalId, value: Value, is_parameter: bool) {
        let local = &self.frame.body[id];
        let is_plain = local.ty.is_pointer() || (is_parameter && local.ty.lanes() == 1 && local.ty.numeric().is_some());
        let dominates_uses = is_parameter || !self.frame.skips_declarations;
        let slot = &mut self.frame.locals[id.0 as usize];
        if local.ty.is_opaque() || (is_plain && !local.is_written && dominates_uses && slot.is_none()) {
            *slot = Some(Binding::Fixed(value));
            return;
        }
        match (self.binding(id), value) {
            (Binding::Pointer(variable), Value::Pointer(address)) => self.set_pointer(variable, &address),
            (Binding::Object(object), value) => self.store(&Place::of(object, local.ty), value),
            _ => _ = self.unexpected("a variable that cannot be set"),
        }
    }

    pub fn declare_local(&mut self, id: LocalId, initial: Option<ExprId>) {
        let (body, local) = (self.frame.body, &self.frame.body[id]);
        let is_table = local.flags.contains(Flags::CONST) && local.ty.numeric().is_none() && !local.ty.is_opaque();
        // A table is filled once, and not in each call.
        if let Some(bytes) = initial.filter(|_| is_table).and_then(|initial| bytes_of(body, initial)) {
            let object = self.new_object(local.name, local.ty, space_of(local.flags), Home::Constant(bytes.into()));
            self.frame.locals[id.0 as usize] = Some(Binding::Object(object));
        } else if let Some(initial) =
            initial.filter(|_| local.value.is_none() || local.is_written || local.ty.lanes() > 1)
        {
            let value = self.value(initial);
            self.initialise(id, value, false);
        }
    }
}

fn space_of(flags: Flags) -> Flags {
    if flags.intersects(Flags::SPACES) { flags & Flags::SPACES } else { Flags::PRIVATE_SPACE }
}

fn components(owner: Place, picked: &[u8], ty: Ty) -> Place {
    let components = match &owner.components {
        Some((vector, outer)) => {
            (*vector, picked.iter().map(|&at| outer.get(usize::from(at)).copied().unwrap_or(u8::MAX)).collect())
        }
        None => (owner.ty, picked.to_vec()),
    };
    Place { ty, components: Some(components), ..owner }
}
