//! Constants, by way of their bytes: those can be read as any type.

use ir::Id;
use sema::constant::{Const, Value};
use sema::hir::{Body, ExprId, ExprKind, Operation};
use sema::opencl::layout::{offsets, size_of};
use sema::types::{Scalar, Ty};

use super::emitter::Emitter;
use super::types::{has_too_many_parts, held, parts};
use super::vectors::lane_type;

/// A larger value is not spelled out.
const MOST_BYTES: u64 = 1 << 24;

fn write_known(known: &Const, bytes: &mut [u8]) -> Option<()> {
    let (scalar, size) = (known.ty.scalar()?, size_of(lane_type(known.ty)) as usize);
    for (lane, room) in known.lanes.iter().zip(bytes.chunks_mut(size)) {
        room.copy_from_slice(&lane.bits(scalar).to_le_bytes()[..size]);
    }
    Some(())
}

fn write(body: &Body, id: ExprId, bytes: &mut [u8]) -> Option<()> {
    match &body[id].kind {
        ExprKind::Value(Value::Zero) => Some(()),
        ExprKind::Value(Value::Known(known)) => write_known(known, bytes),
        ExprKind::Temporary(inner) => write(body, *inner, bytes),
        ExprKind::Operation(Operation::Construct, operands) if body[id].ty.numeric().is_none() => {
            let members = body[id].ty.as_struct().map(offsets);
            operands.iter().enumerate().try_for_each(|(index, &part)| {
                let size = size_of(body[part].ty) as usize;
                let start = members.as_ref().map_or(index * size, |offsets| offsets[index] as usize);
                write(body, part, bytes.get_mut(start..start + size)?)
            })
        }
        _ => None,
    }
}

/// `None` unless the checker knows every part of it, and none is a pointer.
pub(super) fn bytes_of(body: &Body, id: ExprId) -> Option<Vec<u8>> {
    let ty = body[id].ty;
    let is_refused = ty.contains(&|part| part.is_pointer() || has_too_many_parts(part));
    let size = Some(size_of(ty)).filter(|&size| size <= MOST_BYTES && !is_refused)?;
    let mut bytes = vec![0; size as usize];
    write(body, id, &mut bytes).map(|()| bytes)
}

impl Emitter<'_> {
    pub fn constant(&mut self, known: &Const) -> Id {
        let mut bytes = vec![0; size_of(known.ty) as usize];
        write_known(known, &mut bytes);
        self.constant_of_bytes(known.ty, &bytes)
    }

    /// Bytes that are missing at the end are zero.
    pub fn constant_of_bytes(&mut self, ty: Ty, bytes: &[u8]) -> Id {
        let (id, ty) = (self.value_type(ty), held(ty));
        let bytes = &bytes[..bytes.len().min(size_of(ty) as usize)];
        if ty.numeric().is_some_and(|numeric| numeric.is_scalar()) {
            return self.b.constant(id, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        }
        if ty.numeric().is_none() && bytes.iter().all(|&byte| byte == 0) {
            return self.b.constant_null(id);
        }
        let part =
            |(ty, offset): (Ty, u64)| self.constant_of_bytes(ty, bytes.get(offset as usize..).unwrap_or_default());
        let parts: Vec<Id> = parts(ty).into_iter().map(part).collect();
        self.b.constant_composite(id, &parts)
    }

    pub fn zero(&mut self, ty: Ty) -> Id {
        self.constant_of_bytes(ty, &[])
    }

    /// The same whole number in each component of a vector of up to four, none of them packed.
    pub fn native_number(&mut self, ty: Ty, value: i64) -> Id {
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        let (lane, whole) = (self.constant(&Const::number(scalar, value)), self.native_type(ty));
        if ty.lanes() == 1 { lane } else { self.b.constant_composite(whole, &vec![lane; ty.lanes().into()]) }
    }
}
