//! Places that no one pointer reaches: texels, bit-fields, scalars picked from a matrix, and a mesh shader's
//! outputs, whose members are variables of their own.

use std::rc::Rc;
use std::sync::Arc;

use ir::{Id, Op};
use sema::definitions::Global;
use sema::entry_points::mesh_output_key;
use sema::hir::Swizzle;
use sema::interface::Variable;
use sema::objects::Object;
use sema::qualifiers::{Flags, Qualifiers, Role, Storage};
use sema::types::{Bits, Length, Scalar, Ty};
use spirv::StorageClass;
use syntax::Symbol;

use super::operators::{Ids, Typed};
use super::places::Place;
use super::types::Form;
use super::unit::Lowerer;

pub(super) enum Indirect {
    /// `selector` is the level or the sample.
    Texel {
        image: Place,
        object: Object,
        position: Id,
        selector: Option<Id>,
    },
    Bits {
        holder: Place,
        bits: Bits,
    },
    Cells {
        matrix: Place,
        cells: Swizzle,
    },
    /// The array, one of its elements, or a struct within that.
    MeshOutput {
        role: Role,
        array: Ty,
        element: Option<Id>,
        members: Vec<u32>,
    },
}

impl Place {
    pub fn indirect(indirect: Indirect, ty: Ty) -> Place {
        Place {
            indirect: Some(Rc::new((indirect, ty))),
            ..Place::new(ir::NO_ID, StorageClass::Function, ty, Form::default())
        }
    }
}

impl Lowerer<'_> {
    /// Goes to an element or a member, if the place is a mesh shader's output that is not one variable yet.
    pub fn enter_mesh_output(&mut self, place: &mut Place, index: Id, member: Option<u32>) -> bool {
        let Some((Indirect::MeshOutput { role, array, element, members }, _)) = place.indirect.as_deref() else {
            return false;
        };
        let (role, array, element) = (*role, *array, element.unwrap_or(index));
        let members: Vec<u32> = members.iter().copied().chain(member).collect();
        let declared =
            member.and_then(|member| place.ty.as_struct().map(|class| &class.members[member as usize].qualifiers));
        let ty = place.ty.part(member.unwrap_or(0) as usize).unwrap_or(place.ty);
        if ty.as_struct().is_some() {
            *place = Place::indirect(Indirect::MeshOutput { role, array, element: Some(element), members }, ty);
            return true;
        }
        // The entry point's unit declares it too, with its name and decorations.
        let (key, whole) = (
            mesh_output_key(role, array, &members),
            Ty::array(ty, array.as_array().map_or(Length::Unsized, |(_, length)| length)),
        );
        let mut variable = Variable::new(&Arc::new(Global::new(
            Symbol::empty(),
            key,
            whole,
            Qualifiers::of(Storage::Output, Flags::empty()),
        )));
        let is_builtin_flag =
            declared.and_then(|qualifiers| qualifiers.semantic).is_some_and(|semantic| semantic.is("SV_CullPrimitive"));
        variable.qualifiers.builtin = is_builtin_flag.then(|| Symbol::new("CullPrimitiveEXT"));
        *place = self.variable_place(&variable);
        self.enter_element(place, element);
        true
    }

    fn mesh_parts(&mut self, place: &Place) -> Vec<Place> {
        let part = |index| {
            let (mut part, constant) = (place.clone(), self.b.constant_u32(index));
            self.enter_mesh_output(&mut part, constant, place.ty.as_struct().map(|_| index));
            part
        };
        (0..place.ty.part_count().unwrap_or(0) as u32).map(part).collect()
    }

    /// The same part of a copy of the whole, and that copy.
    fn in_copy(&mut self, place: &Place, indirect: &Indirect, ty: Ty) -> (Place, Place) {
        let (copy, whole) = (self.temporary(ty), self.read_whole(place, indirect, ty));
        self.store(&copy, whole);
        (place.rooted_at(&copy), copy)
    }

    pub fn load_indirect(&mut self, place: &Place, (indirect, ty): &(Indirect, Ty)) -> Id {
        if place.is_whole() {
            return self.read_whole(place, indirect, *ty);
        }
        let part = self.in_copy(place, indirect, *ty).0;
        self.load(&part)
    }

    pub fn store_indirect(&mut self, place: &Place, (indirect, ty): &(Indirect, Ty), mut value: Id) {
        if !place.is_whole() {
            let (part, copy) = self.in_copy(place, indirect, *ty);
            self.store(&part, value);
            value = self.load(&copy);
        }
        let value = Typed { id: value, ty: *ty };
        match indirect {
            Indirect::Texel { image, object, position, selector } => {
                self.write_texel(image, *object, *position, *selector, value)
            }
            Indirect::Bits { holder, bits } => {
                let old = Typed { id: self.load(holder), ty: holder.ty };
                let new = self.insert_bits(old, *bits, value);
                self.store(holder, new);
            }
            Indirect::Cells { matrix, cells } => {
                for (&cell, index) in cells.components().iter().zip(0..) {
                    let (target, scalar) = (self.cell(matrix, cell), self.extract(value, index));
                    self.store(&target, scalar.id);
                }
            }
            Indirect::MeshOutput { .. } => {
                for (part, index) in self.mesh_parts(place).into_iter().zip(0..) {
                    let given = self.extract(value, index);
                    self.store(&part, given.id);
                }
            }
        }
    }

    fn read_whole(&mut self, place: &Place, indirect: &Indirect, ty: Ty) -> Id {
        let parts = match indirect {
            Indirect::Texel { image, object, position, selector } => {
                return self.read_texel(image, *object, *position, *selector);
            }
            Indirect::Bits { holder, bits } => {
                let holder = Typed { id: self.load(holder), ty: holder.ty };
                return self.extract_bits(holder, *bits, ty);
            }
            Indirect::Cells { matrix, cells } => {
                cells.components().iter().map(|&cell| self.cell(matrix, cell)).collect()
            }
            Indirect::MeshOutput { .. } => self.mesh_parts(place),
        };
        let values: Ids = parts.iter().map(|part| self.load(part)).collect();
        self.composite(ty, &values)
    }

    /// One scalar of a matrix, counted column by column.
    pub fn cell(&mut self, matrix: &Place, cell: u8) -> Place {
        let (mut place, rows) = (matrix.clone(), matrix.ty.numeric().map_or(1, |numeric| numeric.rows));
        for index in [cell / rows, cell % rows] {
            let index = self.b.constant_i32(index.into());
            self.enter_element(&mut place, index);
        }
        place
    }

    fn shifted(&mut self, op: Op, value: Typed, distance: u32) -> Typed {
        let distance_id = self.b.constant_u32(distance);
        if distance == 0 { value } else { Typed { id: self.emit(op, value.ty, &[value.id, distance_id]), ..value } }
    }

    pub fn extract_bits(&mut self, holder: Typed, bits: Bits, ty: Ty) -> Id {
        let scalar = holder.ty.scalar().unwrap_or(Scalar::U32);
        let unused = scalar.bits() - u32::from(bits.width);
        let high = self.shifted(Op::ShiftLeftLogical, holder, unused - u32::from(bits.offset));
        let low = self.shifted(
            if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical },
            high,
            unused,
        );
        self.convert(low, ty)
    }

    pub fn insert_bits(&mut self, holder: Typed, bits: Bits, value: Typed) -> Id {
        let (ty, scalar) = (holder.ty, holder.ty.scalar().unwrap_or(Scalar::U32));
        let mask = ((u64::MAX >> (64 - u32::from(bits.width))) << bits.offset) as i64;
        let [inside, outside] = [mask, !mask].map(|mask| self.filled(scalar, 1, mask));
        let value = Typed { id: self.convert(value, ty), ty };
        let moved = self.shifted(Op::ShiftLeftLogical, value, bits.offset.into());
        let parts =
            [self.emit(Op::BitwiseAnd, ty, &[holder.id, outside]), self.emit(Op::BitwiseAnd, ty, &[moved.id, inside])];
        self.emit(Op::BitwiseOr, ty, &parts)
    }
}
