//! Where values lie in buffers and how many locations they take.

use crate::qualifiers::{Flags, Packing, Slot};
use crate::types::{Guise, Member, Numeric, Struct, Ty, TyKind};

/// The rules in force for one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub packing: Packing,
    pub is_row_major: bool,
}

/// In bytes. Sizes saturate, and the checker refuses a block that is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: u32,
    pub align: u32,
}

fn round_up(value: u32, align: u32) -> u32 {
    value.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Packing {
    /// Whether everything is aligned as its scalars are.
    fn is_tight(self) -> bool {
        matches!(self, Packing::Scalar | Packing::Direct3dStructured)
    }

    /// Whether what follows an array or a struct may begin in the padding at its end.
    fn shares_padding(self) -> bool {
        matches!(self, Packing::Scalar | Packing::Direct3dConstant)
    }
}

impl Layout {
    pub fn new(packing: Packing) -> Layout {
        Layout { packing, is_row_major: false }
    }

    pub fn of_member(self, member: &Member) -> Layout {
        let qualifiers = &member.qualifiers;
        let is_row_major =
            if qualifiers.has(Flags::MAJORNESS) { qualifiers.has(Flags::ROW_MAJOR) } else { self.is_row_major };
        Layout { is_row_major, ..self }
    }

    pub fn extent(self, ty: Ty) -> Extent {
        match ty.kind() {
            TyKind::Numeric(matrix) if matrix.is_matrix() => {
                let (vector, count) = self.matrix_vectors(*matrix);
                self.array_extent(vector, count)
            }
            TyKind::Numeric(vector) if self.spreads(*vector) => {
                self.array_extent(vector.scalar.ty(), vector.rows.into())
            }
            TyKind::Numeric(Numeric { scalar, rows, .. }) => {
                let (bytes, rows) = (scalar.bits() / 8, u32::from(*rows));
                let is_tight = self.packing.is_tight() || self.packing == Packing::Direct3dConstant;
                let slots = if is_tight { 1 } else { rows.next_power_of_two() };
                Extent { size: bytes * rows, align: bytes * slots }
            }
            TyKind::Array(element, length) => self.array_extent(*element, length.known().unwrap_or(0)),
            TyKind::Struct(structure) => self.place_members(structure).1,
            TyKind::Reference(_) => Extent { size: 8, align: 8 },
            _ => Extent { size: 0, align: 1 },
        }
    }

    /// Whether it is a matrix of one row or column that takes a register for each scalar.
    pub fn spreads(self, vector: Numeric) -> bool {
        let across = if self.is_row_major { Guise::Row } else { Guise::Column };
        self.packing == Packing::Direct3dConstant && vector.is_vector() && vector.guise == across
    }

    fn aggregate_align(self, align: u32) -> u32 {
        let takes_registers = matches!(self.packing, Packing::Std140 | Packing::Relaxed140 | Packing::Direct3dConstant);
        if takes_registers { align.max(16) } else { align }
    }

    /// The first offset from `next` on at which a member can lie.
    fn aligned(self, next: u32, ty: Ty, extent: Extent) -> u32 {
        let is_relaxed = matches!(self.packing, Packing::Relaxed140 | Packing::Relaxed430 | Packing::Direct3dConstant);
        let Some(vector) = ty.numeric().filter(|&numeric| is_relaxed && numeric.is_vector() && !self.spreads(numeric))
        else {
            return round_up(next, extent.align);
        };
        let offset = round_up(next, if vector.scalar.bits() > 32 { extent.align } else { vector.scalar.bits() / 8 });
        if offset % 16 + extent.size > 16 { round_up(offset, 16) } else { offset }
    }

    fn array_extent(self, element: Ty, count: u32) -> Extent {
        let element = self.extent(element);
        let align = self.aggregate_align(element.align);
        let stride = round_up(element.size, align);
        let last = if self.packing.shares_padding() { element.size } else { stride };
        Extent {
            size: count.checked_sub(1).map_or(0, |others| stride.saturating_mul(others).saturating_add(last)),
            align,
        }
    }

    pub fn array_stride(self, element: Ty) -> u32 {
        let extent = self.extent(element);
        // SPIR-V has no stride of 0, which an empty struct would give.
        round_up(extent.size.max(1), self.aggregate_align(extent.align))
    }

    fn matrix_vectors(self, matrix: Numeric) -> (Ty, u32) {
        let (width, count) =
            // One that is not of floats is an array of its columns, which cannot be turned.
            if self.is_row_major && matrix.scalar.is_float() { (matrix.columns, matrix.rows) } else { (matrix.rows, matrix.columns) };
        (Ty::vector(matrix.scalar, width), count.into())
    }

    pub fn matrix_stride(self, matrix: Numeric) -> u32 {
        self.array_stride(self.matrix_vectors(matrix).0)
    }

    pub fn offsets(self, structure: &Struct) -> Vec<u32> {
        self.place_members(structure).0
    }

    fn place_members(self, structure: &Struct) -> (Vec<u32>, Extent) {
        let (mut next, mut end, mut align) = (0u32, 0, self.aggregate_align(1));
        let place = |member: &Member| {
            let extent = self.of_member(member).extent(member.ty);
            let (stated, forced) =
                (member.qualifiers.get(Slot::Offset), member.qualifiers.get(Slot::Align).unwrap_or(1));
            let offset =
                round_up(stated.unwrap_or_else(|| self.of_member(member).aligned(next, member.ty, extent)), forced);
            next = offset.saturating_add(extent.size);
            (end, align) = (next.max(end), align.max(extent.align));
            offset
        };
        let offsets = structure.members.iter().map(place).collect();
        let size = if self.packing.shares_padding() { end } else { round_up(end, align) };
        (offsets, Extent { size, align })
    }
}

/// How many input or output locations a value takes.
pub fn locations(ty: Ty) -> u32 {
    match ty.kind() {
        TyKind::Numeric(numeric) => {
            u32::from(numeric.columns) * (numeric.scalar.bits().max(32) * u32::from(numeric.rows)).div_ceil(128)
        }
        TyKind::Array(element, length) => locations(*element).saturating_mul(length.known().unwrap_or(1)),
        TyKind::Struct(structure) => {
            structure.members.iter().fold(0, |sum, member| sum.saturating_add(locations(member.ty)))
        }
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use syntax::Symbol;

    use super::*;
    use crate::qualifiers::Qualifiers;
    use crate::types::{Length, Scalar};

    fn structure(types: &[Ty]) -> Ty {
        let member = |&ty: &Ty| Member { name: Symbol::empty(), ty, qualifiers: Qualifiers::default() };
        Ty::structure(Symbol::empty(), types.iter().map(member).collect(), false)
    }

    #[test]
    fn each_packing_places_members_its_own_way() {
        let (float, vec3) = (Scalar::F32.ty(), Ty::vector(Scalar::F32, 3));
        let members = [
            float,
            vec3,
            float,
            Ty::array(float, Length::Fixed(2)),
            Ty::matrix(Scalar::F32, 2, 2),
            structure(&[float]),
            float,
        ];
        let offsets = |packing| Layout::new(packing).offsets(structure(&members).as_struct().unwrap());
        assert_eq!(offsets(Packing::Std140), [0, 16, 28, 32, 64, 96, 112]);
        assert_eq!(offsets(Packing::Std430), [0, 16, 28, 32, 40, 56, 60]);
        assert_eq!(offsets(Packing::Scalar), [0, 4, 16, 20, 28, 44, 48]);
    }

    #[test]
    fn direct3d_and_the_relaxed_rules_pack_vectors_tightly() {
        let (float, vec2, vec3) = (Scalar::F32.ty(), Ty::vector(Scalar::F32, 2), Ty::vector(Scalar::F32, 3));
        let members = [float, vec3, vec3, vec2, Ty::array(float, Length::Fixed(2)), float, structure(&[float]), float];
        let offsets = |packing| Layout::new(packing).offsets(structure(&members).as_struct().unwrap());
        assert_eq!(offsets(Packing::Relaxed140), [0, 4, 16, 32, 48, 80, 96, 112]);
        assert_eq!(offsets(Packing::Relaxed430), [0, 4, 16, 32, 40, 48, 52, 56]);
        assert_eq!(offsets(Packing::Direct3dConstant), [0, 4, 16, 32, 48, 68, 80, 84]);
        assert_eq!(offsets(Packing::Direct3dStructured), [0, 4, 16, 28, 36, 44, 48, 52]);
    }

    #[test]
    fn a_row_major_matrix_is_an_array_of_rows() {
        let matrix = Ty::matrix(Scalar::F32, 2, 3);
        assert_eq!(Layout::new(Packing::Std430).extent(matrix), Extent { size: 32, align: 16 });
        assert_eq!(
            Layout { packing: Packing::Std430, is_row_major: true }.extent(matrix),
            Extent { size: 24, align: 8 }
        );
    }

    #[test]
    fn wide_double_vectors_take_two_locations() {
        assert_eq!(locations(Ty::array(Ty::matrix(Scalar::F64, 2, 3), Length::Fixed(3))), 12);
    }
}
