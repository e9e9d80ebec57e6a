//! Where structs and their members lie in the buffers that the program declares.

use rustc_hash::FxHashMap;

use super::CFamily;
use crate::interface::{Interface, interface};
use crate::layout::Layout;
use crate::model::Placement;
use crate::qualifiers::Packing;
use crate::types::Ty;

/// The rules by which each struct or block is laid out somewhere.
pub(super) type Layouts = FxHashMap<Ty, Vec<Layout>>;

pub(super) fn layouts(interface: &Interface) -> Layouts {
    fn add(layouts: &mut Layouts, ty: Ty, layout: Layout, interface: &Interface) {
        let ty = ty.innermost().object().map_or(ty, |object| object.contents()).innermost();
        if let crate::types::TyKind::Reference(name) = ty.kind()
            && let Some(referent) = interface.referent(*name)
            && let Some(packing) = referent.qualifiers.packing
        {
            return add(layouts, referent.block, Layout::new(packing), interface);
        }
        let Some(structure) = ty.as_struct() else { return };
        let known = layouts.entry(ty).or_default();
        if !known.contains(&layout) {
            known.push(layout);
            structure.members.iter().for_each(|member| add(layouts, member.ty, layout.of_member(member), interface));
        }
    }
    let mut layouts = Layouts::default();
    for variable in &interface.variables {
        if let Some(packing) = variable.qualifiers.packing.filter(|_| variable.qualifiers.storage.is_laid_out()) {
            add(&mut layouts, variable.declared.ty, Layout::new(packing), interface);
        }
    }
    layouts
}

/// The placement of a struct, and then those of its members.
pub(super) fn placements(ty: Ty, layout: Layout) -> Vec<Placement> {
    let rules = match layout.packing {
        Packing::Std140 => "std140",
        Packing::Std430 => "std430",
        Packing::Scalar => "scalar",
        Packing::Relaxed140 | Packing::Relaxed430 => "Vulkan",
        Packing::Direct3dConstant | Packing::Direct3dStructured => "Direct3D",
    };
    let (whole, members) = (layout.extent(ty), ty.as_struct().map_or(&[][..], |structure| &structure.members));
    let offsets = ty.as_struct().map(|structure| layout.offsets(structure)).unwrap_or_default();
    // Stated offsets need not be in order.
    let mut starts = offsets.clone();
    starts.sort_unstable();
    let place = |(member, &offset): (&crate::types::Member, &u32)| {
        let extent = layout.of_member(member).extent(member.ty);
        let next = starts.get(starts.partition_point(|&start| start <= offset)).copied().unwrap_or(whole.size);
        let padding = if extent.size == 0 { 0 } else { next.saturating_sub(offset.saturating_add(extent.size)) };
        Placement { rules: rules.to_owned(), offset: Some(offset), size: extent.size, align: extent.align, padding }
    };
    let placed: Vec<Placement> = members.iter().zip(&offsets).map(place).collect();
    let padding = placed.iter().fold(0u32, |sum, member| sum.saturating_add(member.padding));
    let whole = Placement { rules: rules.to_owned(), offset: None, size: whole.size, align: whole.align, padding };
    [whole].into_iter().chain(placed).collect()
}

impl CFamily<'_> {
    /// Of the struct itself, or of one member.
    pub(super) fn placements(&self, ty: Ty, member: Option<u32>) -> Vec<Placement> {
        // Inlay hints ask about each member in turn.
        let mut known = self.placed_structs.borrow_mut();
        let by_rules = known.entry(ty).or_insert_with(|| self.placements_by_rules(ty));
        by_rules.iter().filter_map(|all| all.get(member.map_or(0, |index| index as usize + 1))).cloned().collect()
    }

    fn placements_by_rules(&self, ty: Ty) -> Vec<Vec<Placement>> {
        if let Some(own) = self.dialect.own_placements(ty) {
            return vec![own];
        }
        let used = self.layouts.get_or_init(|| layouts(interface(self.db, self.root))).get(&ty);
        // A header does not know which buffers its structs will lie in.
        let is_open =
            self.features.settings.is_header && !ty.is_block() && !ty.contains(&|it| it.is_opaque() || it.is_object());
        let usual = self.language.usual_packings.map(Layout::new);
        let layouts = used.map_or(if is_open && ty.as_struct().is_some() { &usual[..] } else { &[] }, Vec::as_slice);
        let is_ambiguous = layouts.iter().any(|it| it.packing == Packing::Relaxed140)
            && layouts.iter().any(|it| it.packing == Packing::Relaxed430);
        let place = |layout: Layout| {
            let mut all = placements(ty, layout);
            let is_constant = matches!(layout.packing, Packing::Relaxed140 | Packing::Direct3dConstant);
            for placed in all.iter_mut().filter(|_| is_ambiguous) {
                placed.rules += if is_constant { " constant buffer" } else { " structured buffer" };
            }
            all
        };
        let for_each_api = |&layout: &Layout| {
            let packings = self.dialect.packings(layout.packing, &self.features.settings);
            packings.into_iter().map(move |(_, packing)| Layout { packing, ..layout })
        };
        layouts.iter().flat_map(for_each_api).map(place).collect()
    }
}
