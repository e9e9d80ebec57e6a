//! Padding that another order of members would save.

use super::{Finding, codes};
use crate::model::Placement;
use crate::model::flow::Span;

const LEAST_BYTES_SAVED: u32 = 16;
/// The search is quadratic.
const MOST_MEMBERS: usize = 256;

/// For a struct or block that lies in a buffer, is named at `at`, and whose members have no offsets
/// or alignments of the author's choosing.
pub fn padding(name: &str, at: Span, whole: &Placement, members: &[(&str, Placement)]) -> Option<Finding> {
    if members.len() > MOST_MEMBERS || members.iter().any(|(_, member)| member.size == 0) {
        return None;
    }
    let aligned = |offset: u32, align: u32| offset.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
    let (mut left, mut order, mut end) = (Vec::from_iter(members), Vec::new(), 0);
    // Each step takes the member that leaves the least gap, and of those the hardest to place.
    while let Some(next) = (0..left.len()).min_by_key(|&index| {
        let align = left[index].1.align;
        (aligned(end, align), std::cmp::Reverse(align))
    }) {
        let (name, member) = left.remove(next);
        end = aligned(end, member.align).saturating_add(member.size);
        order.push(*name);
    }
    let smallest = aligned(end, whole.align);
    let saved = whole.size.saturating_sub(smallest);
    (saved >= LEAST_BYTES_SAVED && saved >= whole.size / 4).then(|| Finding {
        help: Some(format!("order the members `{}`, here and in the host's code", order.join("`, `"))),
        ..Finding::new(
            codes::WASTED_PADDING,
            at,
            format!("`{name}` takes {} bytes, and would take {smallest} with its members reordered", whole.size),
        )
    })
}
