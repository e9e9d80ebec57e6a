//! What the interface blocks of all dialects share.

use syntax::Symbol;
use syntax::tree::{self, Name};

use super::Checker;
use crate::codes;
use crate::definitions::{DefinitionKind, Global};
use crate::layout::Layout;
use crate::qualifiers::{Packing, Qualifiers, Slot};
use crate::types::Ty;

impl Checker<'_> {
    pub fn check_offsets(&mut self, ty: Ty, names: &[Name], packing: Packing) {
        let (Some(block), layout) = (ty.as_struct(), Layout::new(packing)) else { return };
        let mut placed: Vec<(std::ops::Range<u32>, Symbol)> = Vec::new();
        for ((member, name), offset) in block.members.iter().zip(names).zip(layout.offsets(block)) {
            let extent = layout.of_member(member).extent(member.ty);
            let bytes = offset..offset.saturating_add(extent.size.max(1));
            let overlapped = placed.iter().find(|(other, _)| other.start < bytes.end && bytes.start < other.end);
            // Vulkan lets a vector lie anywhere that its components may, within 16 bytes.
            let vector = member.ty.numeric().filter(|vector| vector.is_vector() && offset % 16 + extent.size <= 16);
            let align = vector.map_or(extent.align, |vector| vector.scalar.bits() / 8);
            if bytes.end > i32::MAX as u32 {
                self.report(
                    syntax::codes::LIMIT_EXCEEDED,
                    name.range(),
                    "this makes the block larger than 2 GiB".into(),
                );
                return;
            } else if member.qualifiers.get(Slot::Offset).is_some_and(|stated| stated % align != 0) {
                let message = format!("the offset of `{}` must be a multiple of {}", member.name, extent.align);
                self.report(codes::INVALID_LAYOUT, name.range(), message);
            } else if let Some((_, other)) = overlapped.filter(|_| !member.ty.is_error()) {
                self.report(
                    codes::INVALID_LAYOUT,
                    name.range(),
                    format!("at offset {offset}, `{}` overlaps `{other}`", member.name),
                );
            }
            placed.extend((extent.size > 0).then_some((bytes, member.name)));
        }
    }

    /// Declares the block's variable, of type `full`, or else each of its members, which `names` are.
    pub fn add_block(&mut self, block: &tree::Block, full: Ty, qualifiers: Qualifiers, names: &[Name]) {
        let instance = block.instance.as_ref();
        let name = instance.map_or(block.name, |instance| instance.name);
        // Blocks of different kinds may share a name.
        let key = instance.map_or_else(
            || Symbol::new(&format!("{:?} {} {}", qualifiers.storage, name.text, self.item.ordinal)),
            |_| name.text,
        );
        let global_name = instance.map_or(Symbol::empty(), |_| name.text);
        let global = Global {
            name: global_name,
            key,
            ty: full,
            qualifiers,
            value: None,
            builtin: None,
            at: Some(self.anchor(block.name.range())),
        };
        if instance.is_some() {
            self.refer_to_members(full.innermost(), names);
            if self.check_new_name(name) || self.in_this_scope(name.text).is_none() {
                self.add_global(global, Some(name));
            }
            return;
        }
        let global = self.add_global(global, None);
        for (index, &member) in names.iter().enumerate() {
            match self.in_this_scope(member.text) {
                Some((_, earlier)) => self.report_redefinition(member, earlier),
                None => self.define(member, DefinitionKind::BlockMember(global.clone(), index as u32)),
            }
        }
    }
}
