//! Where things lie in memory. The rules are the same in every address space.

use crate::model::Placement;
use crate::qualifiers::Slot;
use crate::types::{Scalar, Struct, Ty, TyKind};

/// `size_t` has 32 bits.
const POINTER_SIZE: u64 = 4;

pub fn size_of(ty: Ty) -> u64 {
    measure(ty).0
}

pub fn align_of(ty: Ty) -> u64 {
    measure(ty).1
}

/// The size and the alignment. `void` counts as one byte, for arithmetic on pointers to it.
fn measure(ty: Ty) -> (u64, u64) {
    match ty.kind() {
        TyKind::Numeric(numeric) => {
            let scalar = if numeric.scalar == Scalar::Bool { 1 } else { u64::from(numeric.scalar.bits() / 8) };
            let size = scalar * u64::from(numeric.rows).next_power_of_two();
            (size, size)
        }
        TyKind::Array(element, length) => {
            let (size, alignment) = measure(*element);
            (size.saturating_mul(length.known().unwrap_or(0).into()), alignment)
        }
        TyKind::Struct(structure) => place_members(structure, |_| {}),
        TyKind::Void | TyKind::Error => (1, 1),
        _ => (POINTER_SIZE, POINTER_SIZE),
    }
}

pub(super) fn size_of_struct(structure: &Struct) -> u64 {
    place_members(structure, |_| {}).0
}

pub fn offsets(structure: &Struct) -> Vec<u64> {
    let mut offsets = Vec::with_capacity(structure.members.len());
    place_members(structure, |offset| offsets.push(offset));
    offsets
}

fn place_members(structure: &Struct, mut place: impl FnMut(u64)) -> (u64, u64) {
    let record = structure.record;
    let (mut end, mut alignment) = (0u64, u64::from(record.alignment).max(1));
    let aligned = |offset: u64, alignment| offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    for member in &structure.members {
        let (size, natural) = measure(member.ty);
        let least = if record.is_packed { 1 } else { natural };
        let own = least.max(member.qualifiers.get(Slot::Align).unwrap_or(1).into());
        let offset = if record.is_union { 0 } else { aligned(end, own) };
        place(offset);
        (end, alignment) = (end.max(offset.saturating_add(size)), alignment.max(own));
    }
    (aligned(end, alignment), alignment)
}

/// That of a struct, and then those of its members.
pub(super) fn placements(ty: Ty) -> Vec<Placement> {
    let Some(structure) = ty.as_struct().filter(|structure| structure.is_complete) else { return Vec::new() };
    let (starts, size) = (offsets(structure), size_of(ty));
    let place = |ty: Ty, offset: Option<u64>, padding: u64| Placement {
        rules: String::new(),
        offset: offset.map(|offset| offset as u32),
        size: size_of(ty) as u32,
        align: align_of(ty) as u32,
        padding: if structure.record.is_union { 0 } else { padding as u32 },
    };
    let ends = starts.iter().skip(1).chain([&size]);
    let members = structure.members.iter().zip(&starts).zip(ends);
    let members = members
        .map(|((member, &start), end)| place(member.ty, Some(start), end.saturating_sub(start + size_of(member.ty))));
    let used: u64 = structure.members.iter().map(|member| size_of(member.ty)).sum();
    [place(ty, None, size.saturating_sub(used))].into_iter().chain(members).collect()
}

/// Whether SPIR-V has no struct like it, so that it is held as plain bytes: its members overlap, are out of
/// alignment, or take no room.
pub fn is_held_as_bytes(ty: Ty) -> bool {
    ty.as_struct().is_some_and(|structure| {
        let is_empty = structure.members.is_empty() || structure.members.iter().any(|it| size_of(it.ty) == 0);
        let is_unaligned = structure.record.is_packed && structure.members.iter().any(|it| align_of(it.ty) > 1);
        structure.record.is_union || is_unaligned || is_empty
    })
}

/// Whether a uniform buffer can hold it at this offset, where arrays and structs take multiples of 16 bytes.
pub(super) fn suits_uniform_buffer(ty: Ty, offset: u64) -> bool {
    let is_whole = |ty: Ty| offset.is_multiple_of(16) && size_of(ty).is_multiple_of(16);
    match ty.kind() {
        // A longer vector is held as an array of vectors of four.
        TyKind::Numeric(vector) => vector.rows <= 4 || vector.scalar.bits() >= 32,
        TyKind::Array(element, _) => is_whole(*element) && suits_uniform_buffer(*element, 0),
        TyKind::Struct(structure) => {
            let mut members = structure.members.iter().zip(offsets(structure));
            is_whole(ty) && !is_held_as_bytes(ty) && members.all(|(member, at)| suits_uniform_buffer(member.ty, at))
        }
        _ => true,
    }
}
