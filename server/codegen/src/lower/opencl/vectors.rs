//! Taking vectors apart and putting them together, however they are held.

use ir::{Id, Op};
use sema::types::{Scalar, Ty};
use smallvec::{SmallVec, smallvec};

use super::emitter::Emitter;
use super::types::held;

pub(super) type Ids = SmallVec<[Id; 4]>;

/// The type of the parts in which a vector is computed with.
pub(super) fn chunk_type(ty: Ty) -> Ty {
    ty.scalar().map_or(ty, |scalar| Ty::vector(scalar, ty.lanes().min(4)))
}

pub(super) fn lane_type(ty: Ty) -> Ty {
    ty.scalar().map_or(ty, Scalar::ty)
}

/// Whether its components are bytes of words.
pub(super) fn is_packed(ty: Ty) -> bool {
    ty.lanes() >= 4 && ty.scalar().is_some_and(|scalar| scalar.bits() == 8)
}

impl Emitter<'_> {
    pub fn extract(&mut self, whole: Id, index: usize, ty: Id) -> Id {
        match self.b.global(whole) {
            Some(constant) if constant.op == Op::ConstantComposite => constant.arg(index),
            _ => self.b.emit(Op::CompositeExtract, ty, &[whole, index as u32]),
        }
    }

    pub fn compose(&mut self, ty: Id, parts: &[Id]) -> Id {
        match parts.iter().all(|&part| self.b.is_constant(part) && !self.b.is_spec_constant(part)) {
            true => self.b.constant_composite(ty, parts),
            false => self.b.emit(Op::CompositeConstruct, ty, parts),
        }
    }

    /// Its vectors of four as they are held, or itself if it is no longer.
    pub fn held_chunks(&mut self, value: Id, ty: Ty) -> Ids {
        if ty.lanes() <= 4 {
            return smallvec![value];
        }
        let chunk = self.value_type(chunk_type(ty));
        (0..usize::from(ty.lanes() / 4)).map(|index| self.extract(value, index, chunk)).collect()
    }

    pub fn join_held(&mut self, chunks: &[Id], ty: Ty) -> Id {
        match chunks {
            [only] => *only,
            _ => {
                let ty = self.value_type(ty);
                self.compose(ty, chunks)
            }
        }
    }

    fn chunks(&mut self, value: Id, ty: Ty) -> Ids {
        let chunks = self.held_chunks(value, ty);
        chunks
            .into_iter()
            .map(|it| if is_packed(ty) { self.emit(Op::Bitcast, chunk_type(ty), &[it]) } else { it })
            .collect()
    }

    fn join(&mut self, chunks: Ids, ty: Ty) -> Id {
        let chunks: Ids =
            chunks.into_iter().map(|it| if is_packed(ty) { self.emit_word(Op::Bitcast, &[it]) } else { it }).collect();
        self.join_held(&chunks, ty)
    }

    /// Computes a value four components at a time, from operands that have as many as it does.
    pub fn by_chunks(
        &mut self,
        result: Ty,
        operands: &[(Id, Ty)],
        mut compute: impl FnMut(&mut Self, Ty, &[Id]) -> Id,
    ) -> Id {
        let chunked: SmallVec<[Ids; 3]> = operands.iter().map(|&(value, ty)| self.chunks(value, ty)).collect();
        let each = |index: usize| {
            let ids: Ids = chunked.iter().map(|chunks| chunks[index.min(chunks.len() - 1)]).collect();
            compute(self, chunk_type(result), &ids)
        };
        let results = (0..usize::from(result.lanes().div_ceil(4))).map(each).collect();
        self.join(results, result)
    }

    pub fn lanes(&mut self, value: Id, ty: Ty) -> Vec<Id> {
        if ty.lanes() == 1 {
            return vec![value];
        }
        let (chunks, lane) = (self.chunks(value, ty), self.native_type(lane_type(ty)));
        (0..usize::from(ty.lanes())).map(|index| self.extract(chunks[index / 4], index % 4, lane)).collect()
    }

    pub fn gather(&mut self, lanes: &[Id], ty: Ty) -> Id {
        if let [only] = lanes {
            return *only;
        }
        let chunk = self.native_type(chunk_type(ty));
        let chunks = lanes.chunks(4).map(|lanes| self.compose(chunk, lanes)).collect();
        self.join(chunks, ty)
    }

    pub fn splat(&mut self, lane: Id, ty: Ty) -> Id {
        self.gather(&vec![lane; ty.lanes().into()], ty)
    }

    /// One past the end of a vector of three stands for any.
    pub fn swizzle(&mut self, value: Id, from: Ty, picked: &[u8], to: Ty) -> Id {
        let picked = picked.iter().map(|&lane| lane.min(from.lanes() - 1));
        if held(from).lanes() > 1 && held(to).lanes() > 1 {
            let operands: Vec<u32> = [value, value].into_iter().chain(picked.map(u32::from)).collect();
            return self.emit(Op::VectorShuffle, to, &operands);
        }
        let (chunks, lane) = (self.chunks(value, from), self.native_type(lane_type(from)));
        let lanes: Vec<Id> =
            picked.map(|at| self.extract(chunks[usize::from(at / 4)], (at % 4).into(), lane)).collect();
        self.gather(&lanes, to)
    }

    /// A component of a packed vector, extended to a word. It needs no 8-bit type.
    pub fn packed_lane(&mut self, value: Id, ty: Ty, lane: u8) -> Id {
        let word = self.held_chunks(value, ty)[usize::from(lane / 4)];
        let op = if ty.scalar().is_some_and(Scalar::is_signed) { Op::BitFieldSExtract } else { Op::BitFieldUExtract };
        let operands = [word, self.word(8 * i64::from(lane % 4)), self.word(8)];
        self.emit_word(op, &operands)
    }

    /// A packed vector from the low bytes of words.
    pub fn pack(&mut self, words: &[Id], ty: Ty) -> Id {
        let mut pack = |words: &[Id]| {
            words[1..].iter().zip(1..).fold(words[0], |packed, (&word, lane)| {
                let operands = [packed, word, self.word(8 * lane), self.word(8)];
                self.emit_word(Op::BitFieldInsert, &operands)
            })
        };
        let chunks: Ids = words.chunks(4).map(&mut pack).collect();
        self.join_held(&chunks, ty)
    }
}
