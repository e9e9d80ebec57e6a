//! Loading and storing any type at any offset of an object.
//!
//! Where the object has a part of that type there, it is one access chain. Otherwise the value is moved scalar by
//! scalar, and each scalar bit by bit. Where not even that can be found, the object becomes raw.

use ir::{Id, NO_ID, Op, Version};
use sema::opencl::layout::{offsets, size_of};
use sema::types::{Scalar, Ty, TyKind};
use spirv::{MemoryAccess, StorageClass};

use super::addresses::Offset;
use super::emitter::Emitter;
use super::facts::ObjectId;
use super::objects::Root;
use super::types::{MOST_PARTS, has_too_many_parts, held, parts, unsigned};

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub object: ObjectId,
    pub is_volatile: bool,
    /// It lies in a packed struct.
    pub is_unaligned: bool,
}

fn is_leaf(ty: Ty) -> bool {
    ty.is_pointer() || ty.numeric().is_some_and(|numeric| numeric.is_scalar())
}

impl Emitter<'_> {
    /// Follows an offset down to a part of type `wanted`, or else to a scalar. It gives what is left of the offset.
    fn descend(&mut self, object: ObjectId, offset: &Offset, wanted: Ty) -> Option<(Root, Offset)> {
        let (mut spot, mut rest) = (self.root(object, wanted.is_pointer()), offset.clone());
        let is_outside = |at: i64| !(0..size_of(spot.ty) as i64).contains(&at);
        if spot.ty.as_array().is_none() && rest.known().is_some_and(is_outside) {
            return None;
        }
        while !is_leaf(spot.ty) && (spot.ty != wanted || rest.known() != Some(0)) {
            let index;
            (spot.ty, index, rest) = match spot.ty.kind() {
                TyKind::Struct(structure) => {
                    let (at, starts) = (rest.known()? as u64, offsets(structure));
                    let member = starts.partition_point(|&start| start <= at).checked_sub(1)?;
                    let (ty, within) = (held(structure.members[member].ty), at - starts[member]);
                    (within < size_of(ty)).then(|| (ty, self.word(member as i64), Offset::default().plus(within)))?
                }
                _ => {
                    let (element, _) = spot.ty.element()?;
                    let (index, rest) = self.divide(&rest, size_of(element).max(1) as i64);
                    // A vector of three has room for a fourth, but no such component.
                    if spot.ty.lanes() == 3 && self.known(index).is_none_or(|index| index > 2) {
                        return None;
                    }
                    (element, index, rest)
                }
            };
            spot.indices.push(index);
        }
        Some((spot, rest))
    }

    /// The part of a held type that starts at an offset, if there is one.
    pub fn part_at(&mut self, access: Access, offset: &Offset, ty: Ty) -> Option<Root> {
        let (spot, rest) = self.descend(access.object, offset, ty)?;
        // A scalar is aligned, so it starts where one of its size does.
        let is_at_start = rest.known().map_or(is_leaf(ty) && !access.is_unaligned, |rest| rest == 0);
        (spot.ty == ty && is_at_start).then_some(spot)
    }

    pub fn chain(&mut self, spot: &Root) -> Id {
        if spot.indices.is_empty() {
            return spot.variable;
        }
        let pointee = self.stored_type(spot.ty, spot.is_laid_out());
        let ty = self.b.type_pointer(spot.class, pointee);
        self.b.emit(Op::AccessChain, ty, &[&[spot.variable], &spot.indices[..]].concat())
    }

    fn memory_operands(spot: &Root, is_volatile: bool) -> Option<u32> {
        let is_shared = matches!(spot.class, StorageClass::StorageBuffer | StorageClass::Workgroup);
        (is_volatile && is_shared).then_some(MemoryAccess::VOLATILE.bits())
    }

    pub fn load_part(&mut self, spot: &Root, is_volatile: bool) -> Id {
        let (pointer, ty) = (self.chain(spot), self.stored_type(spot.ty, spot.is_laid_out()));
        let operands: Vec<u32> = [pointer].into_iter().chain(Self::memory_operands(spot, is_volatile)).collect();
        let value = self.b.emit(Op::Load, ty, &operands);
        if spot.is_laid_out() { self.change_layout(value, spot.ty, false) } else { value }
    }

    pub fn store_part(&mut self, spot: &Root, value: Id, is_volatile: bool) {
        let value = if spot.is_laid_out() { self.change_layout(value, spot.ty, true) } else { value };
        let operands = [self.chain(spot), value].into_iter().chain(Self::memory_operands(spot, is_volatile));
        self.b.emit_void(Op::Store, &operands.collect::<Vec<_>>());
    }

    /// Between a held type as a value and as the host sees it.
    fn change_layout(&mut self, value: Id, ty: Ty, is_laid_out: bool) -> Id {
        let (to, byte, truth) = (self.stored_type(ty, is_laid_out), unsigned(1), Scalar::Bool.ty());
        match ty.kind() {
            _ if ty == truth && is_laid_out => self.convert(value, truth, byte),
            _ if ty == truth => self.convert(value, byte, truth),
            TyKind::Numeric(_) => value,
            TyKind::Pointer(_) => self.unsupported("a pointer in a buffer"),
            _ if self.is_at_least(Version::V1_4) && !ty.contains(&|part| part == truth || part.is_pointer()) => {
                self.b.emit(Op::CopyLogical, to, &[value])
            }
            _ if self.cannot_take_apart(ty) => NO_ID,
            _ => {
                let part = |(index, (part, _)): (usize, (Ty, u64))| {
                    let from = self.stored_type(part, !is_laid_out);
                    let value = self.b.emit(Op::CompositeExtract, from, &[value, index as u32]);
                    self.change_layout(value, part, is_laid_out)
                };
                let parts: Vec<Id> = parts(ty).into_iter().enumerate().map(part).collect();
                self.b.emit(Op::CompositeConstruct, to, &parts)
            }
        }
    }

    fn cannot_take_apart(&mut self, ty: Ty) -> bool {
        if has_too_many_parts(ty) {
            self.unsupported(&format!("copying an array of more than {MOST_PARTS} elements as another type"));
        }
        has_too_many_parts(ty) || self.is_too_large()
    }

    /// For an access that the object's declaration does not allow. The next round will declare it otherwise.
    fn retry_raw(&mut self, object: ObjectId, ty: Ty) -> Id {
        self.facts.make_raw(object, size_of(ty));
        let ty = self.value_type(ty);
        self.b.undef(ty)
    }

    pub fn load_at(&mut self, access: Access, offset: &Offset, ty: Ty) -> Id {
        if let Some(spot) = self.part_at(access, offset, ty) {
            return self.load_part(&spot, access.is_volatile);
        }
        if ty.is_pointer() {
            return self.retry_raw(access.object, ty);
        }
        if is_leaf(ty) {
            let bits = self.load_bits(access, offset, size_of(ty));
            return self.of_bits(bits, ty);
        }
        if self.cannot_take_apart(ty) {
            return NO_ID;
        }
        let loaded: Vec<Id> =
            parts(ty).into_iter().map(|(part, at)| self.load_at(access, &offset.plus(at), part)).collect();
        let ty = self.value_type(ty);
        self.b.emit(Op::CompositeConstruct, ty, &loaded)
    }

    pub fn store_at(&mut self, access: Access, offset: &Offset, ty: Ty, value: Id) {
        if let Some(spot) = self.part_at(access, offset, ty) {
            self.store_part(&spot, value, access.is_volatile);
        } else if ty.is_pointer() {
            self.retry_raw(access.object, ty);
        } else if is_leaf(ty) {
            let bits = self.bits_of(value, ty);
            self.store_bits(access, offset, size_of(ty), bits);
        } else if !self.cannot_take_apart(ty) {
            for (index, (part, at)) in parts(ty).into_iter().enumerate() {
                let part_type = self.value_type(part);
                let value = self.extract(value, index, part_type);
                self.store_at(access, &offset.plus(at), part, value);
            }
        }
    }

    fn of_bits(&mut self, bits: Id, ty: Ty) -> Id {
        let from = unsigned(size_of(ty));
        if ty.scalar().is_some_and(Scalar::is_float) {
            self.emit(Op::Bitcast, ty, &[bits])
        } else {
            self.convert(bits, from, ty)
        }
    }

    fn bits_of(&mut self, value: Id, ty: Ty) -> Id {
        let to = unsigned(size_of(ty));
        if ty.scalar().is_some_and(Scalar::is_float) {
            self.emit(Op::Bitcast, to, &[value])
        } else {
            self.convert(value, ty, to)
        }
    }

    /// The scalar in which some bytes start and, if they all lie in it, how far into it they do.
    fn scalar_around(&mut self, access: Access, offset: &Offset, size: u64) -> Option<(Root, Option<Offset>)> {
        let (spot, rest) =
            self.descend(access.object, offset, unsigned(size)).filter(|(spot, _)| !spot.ty.is_pointer())?;
        let room = size_of(spot.ty);
        let rest = match rest.known() {
            Some(start) => (start as u64 + size <= room).then_some(rest),
            None if size > room || (access.is_unaligned && size > 1) => None,
            None => Some(if size == room { Offset::default() } else { rest }),
        };
        Some((spot, rest))
    }

    fn bit_position(&mut self, rest: &Offset) -> Id {
        let terms = rest.terms.iter().map(|&(value, stride)| (value, 8 * stride)).collect();
        self.in_units(&Offset { constant: 8 * rest.constant, terms }, 1)
    }

    fn load_bits(&mut self, access: Access, offset: &Offset, size: u64) -> Id {
        let ty = unsigned(size);
        match self.scalar_around(access, offset, size) {
            None => self.retry_raw(access.object, ty),
            Some((spot, Some(rest))) => {
                let (loaded, whole) = (self.load_part(&spot, access.is_volatile), unsigned(size_of(spot.ty)));
                let mut bits = self.bits_of(loaded, spot.ty);
                if rest.known() != Some(0) {
                    let position = self.bit_position(&rest);
                    bits = self.emit(Op::ShiftRightLogical, whole, &[bits, position]);
                }
                self.convert(bits, whole, ty)
            }
            Some((_, None)) => {
                let halves = [0, size / 2].map(|at| self.load_bits(access, &offset.plus(at), size / 2));
                let pair = self.emit(Op::CompositeConstruct, pair_of(size / 2), &halves);
                self.emit(Op::Bitcast, ty, &[pair])
            }
        }
    }

    fn store_bits(&mut self, access: Access, offset: &Offset, size: u64, bits: Id) {
        match self.scalar_around(access, offset, size) {
            None => _ = self.retry_raw(access.object, unsigned(size)),
            Some((spot, Some(_))) if size == size_of(spot.ty) => {
                let value = self.of_bits(bits, spot.ty);
                self.store_part(&spot, value, access.is_volatile);
            }
            Some((spot, Some(rest))) => self.store_within(access, &spot, &rest, size, bits),
            Some((_, None)) => {
                let pair = self.emit(Op::Bitcast, pair_of(size / 2), &[bits]);
                for index in [0, 1] {
                    let half = self.emit(Op::CompositeExtract, unsigned(size / 2), &[pair, index]);
                    self.store_bits(access, &offset.plus(u64::from(index) * size / 2), size / 2, half);
                }
            }
        }
    }

    /// Other work-items may be writing the rest of the scalar, which must not be undone.
    fn store_within(&mut self, access: Access, spot: &Root, rest: &Offset, size: u64, bits: Id) {
        let object = &self.facts.objects[access.object];
        let (is_shared, whole) = (object.is_shared(), unsigned(size_of(spot.ty)));
        if is_shared && object.unit().and(object.atomic_unit).is_none() {
            return self.facts.make_raw(access.object, size);
        }
        let (position, widened) = (self.bit_position(rest), self.convert(bits, unsigned(size), whole));
        let ones = self.native_number(whole, (1 << (8 * size)) - 1);
        let [placed, mask] = [widened, ones].map(|it| self.emit(Op::ShiftLeftLogical, whole, &[it, position]));
        let others = self.emit(Op::Not, whole, &[mask]);
        if is_shared {
            self.relaxed_atomic(Op::AtomicAnd, spot, others);
            return self.relaxed_atomic(Op::AtomicOr, spot, placed);
        }
        let old = self.load_part(spot, false);
        let old = self.bits_of(old, spot.ty);
        let kept = self.emit(Op::BitwiseAnd, whole, &[old, others]);
        let new = self.emit(Op::BitwiseOr, whole, &[kept, placed]);
        let new = self.of_bits(new, spot.ty);
        self.store_part(spot, new, false);
    }
}

fn pair_of(bytes: u64) -> Ty {
    Ty::vector(unsigned(bytes).scalar().unwrap_or(Scalar::U32), 2)
}
