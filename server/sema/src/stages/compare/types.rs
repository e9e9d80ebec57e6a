//! How alike two types are, when each comes from its own program.

use crate::layout::locations;
use crate::types::{Length, Scalar, Ty, TyKind};

/// More than any device has. It bounds the work for a huge array.
const MOST_LOCATIONS: u32 = 256;

/// The scalar as it passes between stages or lies in memory.
fn stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::U32 } else { scalar.stored() }
}

/// A length that the linker or the host decides equals any other.
pub(super) fn are_same(a: Ty, b: Ty) -> bool {
    match (a.kind(), b.kind()) {
        (TyKind::Numeric(a), TyKind::Numeric(b)) => a.scalar.stored() == b.scalar.stored() && a.has_shape_of(*b),
        (TyKind::Array(_, Length::Fixed(a)), TyKind::Array(_, Length::Fixed(b))) if a != b => false,
        (TyKind::Array(a, _), TyKind::Array(b, _)) => are_same(*a, *b),
        (TyKind::Struct(a), TyKind::Struct(b)) => {
            (a.name, a.members.len()) == (b.name, b.members.len())
                && a.members.iter().zip(&b.members).all(|(a, b)| a.name == b.name && are_same(a.ty, b.ty))
        }
        _ => a == b,
    }
}

/// Whether both make the same of the bytes that both cover.
pub(super) fn read_alike(a: Ty, b: Ty) -> bool {
    match (a.kind(), b.kind()) {
        (TyKind::Numeric(a), TyKind::Numeric(b)) => {
            let class = |scalar: Scalar| (scalar.is_float(), scalar.bits());
            class(a.scalar) == class(b.scalar) && (a.has_shape_of(*b) || !(a.is_matrix() || b.is_matrix()))
        }
        (TyKind::Array(a, _), TyKind::Array(b, _)) => read_alike(*a, *b),
        (TyKind::Array(first, _), _) => read_alike(*first, b),
        (_, TyKind::Array(first, _)) => read_alike(a, *first),
        (TyKind::Struct(a), TyKind::Struct(b)) => a.members.iter().zip(&b.members).all(|(a, b)| read_alike(a.ty, b.ty)),
        (TyKind::Numeric(_), TyKind::Struct(_)) | (TyKind::Struct(_), TyKind::Numeric(_)) => false,
        _ => true,
    }
}

/// One component of one location, with what it holds.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub location: u32,
    pub component: u32,
    pub scalar: Scalar,
}

/// Those that a value fills when it starts at a location and a component.
pub(super) fn cells(ty: Ty, location: u32, component: u32) -> Vec<Cell> {
    let mut cells = Vec::new();
    add_cells(ty, location..location.saturating_add(MOST_LOCATIONS), component, &mut cells);
    cells
}

fn add_cells(ty: Ty, mut room: std::ops::Range<u32>, component: u32, cells: &mut Vec<Cell>) {
    if let Some(vector) = ty.numeric().filter(|numeric| !numeric.is_matrix()) {
        let count = u32::from(vector.rows) * vector.scalar.bits().div_ceil(32);
        return cells.extend((component..component.saturating_add(count)).map(|at| Cell {
            location: room.start.saturating_add(at / 4),
            component: at % 4,
            scalar: stored(vector.scalar),
        }));
    }
    for part in (0..ty.default_part_count().unwrap_or(1)).map_while(|index| ty.part(index)) {
        if room.is_empty() {
            return;
        }
        add_cells(part, room.clone(), component, cells);
        room.start = room.start.saturating_add(locations(part).max(1));
    }
}
