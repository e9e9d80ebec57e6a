//! Lays a block out anew, for a language that cannot state offsets.

use ir::{Id, Op};
use rustc_hash::FxHashMap;
use spirv::Decoration;

use super::editor::Editor;

const VEC4: u32 = 16;

/// The alignment and the size.
type Extent = (u32, u32);

pub(super) fn lay_out(editor: &mut Editor, block: Id) {
    Layout { editor, structs: FxHashMap::default() }.extent(block, false);
}

struct Layout<'a, 'm> {
    editor: &'a mut Editor<'m>,
    structs: FxHashMap<Id, Extent>,
}

fn round_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(offset)
}

impl Layout<'_, '_> {
    fn extent(&mut self, ty: Id, is_row_major: bool) -> Extent {
        let inst = self.editor.global(ty).clone();
        match inst.op {
            Op::TypeVector => (4 * inst.arg(1).next_power_of_two(), 4 * inst.arg(1)),
            Op::TypeMatrix if is_row_major => (VEC4, VEC4 * self.editor.global(inst.arg(0)).arg(1)),
            Op::TypeMatrix => (VEC4, VEC4 * inst.arg(1)),
            Op::TypeArray => {
                let stride = round_up(self.extent(inst.arg(0), is_row_major).1, VEC4);
                self.editor.decorate(ty, Decoration::ArrayStride, &[stride]);
                (VEC4, stride.saturating_mul(self.editor.global(inst.arg(1)).arg(0)))
            }
            Op::TypeStruct => self.structs.get(&ty).copied().unwrap_or_else(|| self.members(ty, &inst.args)),
            _ => (4, 4),
        }
    }

    fn members(&mut self, ty: Id, members: &[Id]) -> Extent {
        let mut end = 0;
        for (index, &member) in (0..).zip(members) {
            let is_row_major = self.editor.module.member_decoration(ty, index, Decoration::RowMajor).is_some();
            let (alignment, size) = self.extent(member, is_row_major);
            let offset = round_up(end, alignment);
            self.editor.decorate_member(ty, index, Decoration::Offset, &[offset]);
            if self.editor.without_arrays(member).op == Op::TypeMatrix {
                self.editor.decorate_member(ty, index, Decoration::MatrixStride, &[VEC4]);
            }
            end = offset.saturating_add(size);
        }
        *self.structs.entry(ty).or_insert((VEC4, round_up(end, VEC4)))
    }
}
