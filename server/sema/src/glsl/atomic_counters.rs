//! `atomic_uint`. Its rules are checked, but Vulkan cannot express it, so it never reaches a module.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::{Anchor, Problem};

use crate::codes;
use crate::definitions::Global;
use crate::interface::Interface;
use crate::qualifiers::{Flags, Slot};
use crate::types::{Dimension, Image, ImageClass, Scalar, Ty, TyKind};

const COUNTER_BYTES: u32 = 4;

/// It is opaque in every way that a sampler is, so a kind of sampler that cannot exist stands for it.
pub(super) fn ty() -> Ty {
    Ty::new(TyKind::Image(Image {
        class: ImageClass::Combined,
        scalar: Scalar::U32,
        dimension: Dimension::Buffer,
        is_arrayed: true,
        is_multisampled: false,
        is_shadow: false,
        may_be_shadow: false,
    }))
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

/// A counter with no offset follows the one before it in its binding.
pub(super) fn overlaps(interface: &Interface) -> Vec<(Option<Anchor>, Problem)> {
    let mut taken: FxHashMap<u32, Vec<Range<u32>>> = FxHashMap::default();
    let mut problems = Vec::new();
    // A default offset moves the counters after it, and the interface does not say which those are.
    if interface.defaults.iter().any(|defaults| defaults.get(Slot::Offset).is_some()) {
        return problems;
    }
    for counter in interface.variables.iter().map(|variable| &variable.declared) {
        let is_counter = counter.ty.innermost() == ty() && !counter.qualifiers.has(Flags::FAULTY);
        let (Some(at), Some(binding), true) = (counter.at, counter.qualifiers.get(Slot::Binding), is_counter) else {
            continue;
        };
        let earlier = taken.entry(binding).or_default();
        let start = counter.qualifiers.get(Slot::Offset).or(earlier.last().map(|last| last.end)).unwrap_or(0);
        let count = u32::try_from(counter.ty.leaf_count()).unwrap_or(u32::MAX);
        let bytes = start..start.saturating_add(count.saturating_mul(COUNTER_BYTES));
        if earlier.iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
            let message = format!("at offset {start}, `{}` overlaps another atomic counter", counter.name);
            problems.push((Some(at), Problem::new(codes::INVALID_LAYOUT, at.tokens, message)));
        }
        earlier.push(bytes);
    }
    problems
}
