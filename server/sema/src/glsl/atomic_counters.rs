//! `atomic_uint`. Vulkan has none, so each is a `uint` at its offset in the storage buffer of its binding.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::{Anchor, Problem, Symbol};

use crate::codes;
use crate::definitions::Global;
use crate::interface::{Interface, Variable};
use crate::qualifiers::{Flags, Packing, Qualifiers, Slot, Storage};
use crate::types::{Image, Member, Scalar, Ty, TyKind};

const COUNTER_BYTES: u32 = 4;

pub(super) fn ty() -> Ty {
    Ty::new(TyKind::Image(Image::ATOMIC_COUNTER))
}

pub(super) fn layout_fault(global: &Global) -> Option<&'static str> {
    let (qualifiers, offset) = (&global.qualifiers, global.qualifiers.get(Slot::Offset));
    Some(match offset {
        _ if global.ty.innermost() != ty() => {
            offset.map(|_| "`offset` is for a block's members and atomic counters")?
        }
        _ if qualifiers.get(Slot::Binding).is_none() => "an atomic counter needs a `binding`",
        _ if qualifiers.get(Slot::Location).is_some() => "an atomic counter has no `location`",
        _ if global.ty.is_unsized_array() => "an array of atomic counters needs a size",
        Some(offset) if offset % COUNTER_BYTES != 0 => "an atomic counter's offset must be a multiple of 4",
        _ => return None,
    })
}

/// Makes each counter a block of its own. One with no offset follows the one before it in its binding.
pub(super) fn place(interface: &mut Interface) {
    let mut next: FxHashMap<Option<u32>, u32> = FxHashMap::default();
    for (index, variable) in interface.variables.iter_mut().enumerate() {
        for (_, defaults) in interface.counter_defaults.iter().filter(|(before, _)| *before == index) {
            next.extend(defaults.get(Slot::Offset).map(|offset| (defaults.get(Slot::Binding), offset)));
        }
        if !variable.ty.innermost().is_atomic_counter() {
            continue;
        }
        let next = next.entry(variable.qualifiers.get(Slot::Binding)).or_default();
        let mut qualifiers = Qualifiers::of(Storage::Buffer, Flags::empty());
        let offset = variable.qualifiers.get(Slot::Offset).unwrap_or(*next);
        qualifiers.set(Slot::Offset, offset);
        *next = bytes(variable.ty, offset).end;
        let name = variable.declared.name;
        let member = Member { name, ty: variable.ty.with_innermost(Scalar::U32.ty()), qualifiers };
        variable.ty = Ty::structure(Symbol::new(&format!("{name}.counter")), vec![member], true);
        (variable.qualifiers.storage, variable.qualifiers.packing) = (Storage::Buffer, Some(Packing::Std430));
        variable.qualifiers.set(Slot::Offset, offset);
    }
}

fn bytes(ty: Ty, start: u32) -> Range<u32> {
    let count = u32::try_from(ty.leaf_count()).unwrap_or(u32::MAX);
    start..start.saturating_add(count.saturating_mul(COUNTER_BYTES))
}

pub(super) fn overlaps(interface: &Interface) -> Vec<(Option<Anchor>, Problem)> {
    let mut taken: FxHashMap<Option<u32>, Vec<Range<u32>>> = FxHashMap::default();
    let mut problems = Vec::new();
    for Variable { declared, qualifiers, .. } in &interface.variables {
        let is_counter = declared.ty.innermost().is_atomic_counter() && !qualifiers.has(Flags::FAULTY);
        let (Some(at), Some(start), true) = (declared.at, qualifiers.get(Slot::Offset), is_counter) else { continue };
        let (earlier, bytes) = (taken.entry(qualifiers.get(Slot::Binding)).or_default(), bytes(declared.ty, start));
        if earlier.iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
            let message = format!("at offset {start}, `{}` overlaps another atomic counter", declared.name);
            problems.push((Some(at), Problem::new(codes::INVALID_LAYOUT, at.tokens, message)));
        }
        earlier.push(bytes);
    }
    problems
}
