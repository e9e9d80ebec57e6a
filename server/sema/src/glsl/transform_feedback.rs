//! Rules for the outputs that transform feedback captures.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::{Anchor, Problem};

use crate::codes;
use crate::interface::Interface;
use crate::layout::Layout;
use crate::qualifiers::{Packing, Qualifiers, Slot};
use crate::types::Ty;

fn buffer(qualifiers: &Qualifiers) -> u32 {
    qualifiers.get(Slot::XfbBuffer).unwrap_or(0)
}

pub(super) fn check(interface: &Interface) -> Vec<(Option<Anchor>, Problem)> {
    // Collected last first, so that the first stride of each buffer stands.
    let stated =
        interface.defaults.iter().chain(interface.variables.iter().map(|variable| &variable.declared.qualifiers));
    let strides: FxHashMap<u32, u32> =
        stated.rev().filter_map(|stated| Some((buffer(stated), stated.get(Slot::XfbStride)?))).collect();
    let (mut taken, mut problems) = (FxHashMap::<u32, Vec<Range<u32>>>::default(), Vec::new());
    for variable in &interface.variables {
        let (own, Some(at)) = (&variable.declared.qualifiers, variable.declared.at) else { continue };
        let stride = strides.get(&buffer(own)).copied();
        let mut capture = |ty: Ty, qualifiers: &Qualifiers| {
            let (offset, extent) = (qualifiers.get(Slot::XfbOffset)?, Layout::new(Packing::Scalar).extent(ty));
            let (earlier, bytes) = (taken.entry(buffer(own)).or_default(), offset..offset.saturating_add(extent.size));
            let fault = if [offset, stride.unwrap_or(0)].iter().any(|number| number % extent.align.max(1) != 0) {
                Some(format!("`xfb_offset` and `xfb_stride` must be multiples of {} here", extent.align))
            } else if earlier.iter().any(|other| other.start < bytes.end && bytes.start < other.end) {
                Some(format!("at offset {offset}, this overlaps another captured output"))
            } else {
                stride
                    .filter(|&stride| stride < bytes.end)
                    .map(|stride| format!("this does not fit in a stride of {stride}"))
            };
            earlier.push(bytes);
            fault
        };
        let fault = match variable.ty.block() {
            _ if own.get(Slot::XfbStride).is_some_and(|own| Some(own) != stride) => {
                Some("this buffer has another `xfb_stride` too".into())
            }
            Some(block) => block.members.iter().find_map(|member| capture(member.ty, &member.qualifiers)),
            None => capture(variable.ty, own),
        };
        problems.extend(fault.map(|message| (Some(at), Problem::new(codes::INVALID_LAYOUT, at.tokens, message))));
    }
    problems
}
