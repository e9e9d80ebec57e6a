//! Where things lie in memory. The rules are the same in every address space.

use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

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
        TyKind::Struct(structure) => placed(structure).extent,
        TyKind::Void | TyKind::Error => (1, 1),
        _ => (POINTER_SIZE, POINTER_SIZE),
    }
}

struct Placed {
    offsets: Vec<u64>,
    /// The size and the alignment.
    extent: (u64, u64),
    is_held_as_bytes: bool,
}

/// Every use of a member asks. The answer is kept as long as the type is, which is for good.
fn placed(structure: &'static Struct) -> &'static Placed {
    static BY_ADDRESS: Mutex<FxHashMap<usize, &'static Placed>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
    let (all, address) =
        (|| BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner), std::ptr::from_ref(structure).addr());
    let known = all().get(&address).copied();
    known.unwrap_or_else(|| {
        // Its members may be structs, so the lock is not held.
        let new = place_members(structure);
        *all().entry(address).or_insert_with(|| Box::leak(Box::new(new)))
    })
}

/// For one that is not yet a type.
pub(super) fn size_of_struct(structure: &Struct) -> u64 {
    place_members(structure).extent.0
}

pub fn offsets(structure: &'static Struct) -> &'static [u64] {
    &placed(structure).offsets
}

fn place_members(structure: &Struct) -> Placed {
    let (record, mut offsets) = (structure.record, Vec::with_capacity(structure.members.len()));
    let mut is_held_as_bytes = record.is_union || structure.members.is_empty();
    let (mut end, mut alignment) = (0u64, u64::from(record.alignment).max(1));
    let aligned = |offset: u64, alignment| offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
    for member in &structure.members {
        let (size, natural) = measure(member.ty);
        let least = if record.is_packed { 1 } else { natural };
        let own = least.max(member.qualifiers.get(Slot::Align).unwrap_or(1).into());
        let offset = if record.is_union { 0 } else { aligned(end, own) };
        offsets.push(offset);
        is_held_as_bytes |= size == 0 || least < natural;
        (end, alignment) = (end.max(offset.saturating_add(size)), alignment.max(own));
    }
    Placed { offsets, extent: (aligned(end, alignment), alignment), is_held_as_bytes }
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
    let members = structure.members.iter().zip(starts).zip(ends);
    let members = members
        .map(|((member, &start), end)| place(member.ty, Some(start), end.saturating_sub(start + size_of(member.ty))));
    let used: u64 = structure.members.iter().map(|member| size_of(member.ty)).sum();
    [place(ty, None, size.saturating_sub(used))].into_iter().chain(members).collect()
}

/// Whether SPIR-V has no struct like it, so that it is held as plain bytes: its members overlap, are out of
/// alignment, or take no room.
pub fn is_held_as_bytes(ty: Ty) -> bool {
    ty.as_struct().is_some_and(|structure| placed(structure).is_held_as_bytes)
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
            is_whole(ty) && !is_held_as_bytes(ty) && members.all(|(member, &at)| suits_uniform_buffer(member.ty, at))
        }
        _ => true,
    }
}
