//! Conversions, and taking the bits of one type as another.

use ir::{Id, Op};
use sema::constant::Value as Known;
use sema::hir::{ExprId, ExprKind, Operation};
use sema::opencl::layout::size_of;
use sema::opencl::types::integer;
use sema::types::{Scalar, Ty};

use super::emitter::{Emitter, Value};
use super::types::held;
use super::vectors::{chunk_type, is_packed, lane_type};

/// As an integer, a pointer has its object's number above this many bits of offset.
const OFFSET_BITS: i64 = 24;

fn is_byte(ty: Ty) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.bits() == 8)
}

/// The 32-bit integers that a packed vector's components are extended to.
fn words_of(ty: Ty) -> Ty {
    Ty::vector(integer(32, ty.scalar().is_some_and(Scalar::is_signed)), ty.lanes())
}

impl Emitter<'_> {
    pub fn conversion(&mut self, operand: ExprId, to: Ty) -> Value {
        let (body, truth) = (self.frame.body, Scalar::Bool.ty());
        let from = body[operand].ty;
        match &body[operand].kind {
            // C's conditions are integers, and SPIR-V's are not.
            ExprKind::Operation(Operation::Convert, inner) if to == truth && body[inner[0]].ty == truth => {
                return self.value(inner[0]);
            }
            _ if to.numeric().is_some()
                && !is_byte(to)
                && let Some(word) = self.extended_component(operand) =>
            {
                return Value::Data(self.convert(word, words_of(from), to));
            }
            _ => {}
        }
        match self.value(operand) {
            _ if to.is_void() => Value::Nothing,
            Value::Pointer(address) if to.is_pointer() => {
                self.note_cast(from, to);
                Value::Pointer(self.narrowed(address, to))
            }
            Value::Pointer(address) => {
                let mut number = self.object_number(&address);
                if to != truth {
                    let parts =
                        [self.with_word(Op::ShiftLeftLogical, number, OFFSET_BITS), self.in_units(&address.offset, 1)];
                    number = self.emit_word(Op::IAdd, &parts);
                }
                Value::Data(self.convert(number, Scalar::U32.ty(), to))
            }
            Value::Data(data) => Value::Data(self.convert(data, from, to)),
            other => other,
        }
    }

    /// If the expression picks one component of a packed vector, that as a word.
    fn extended_component(&mut self, id: ExprId) -> Option<Id> {
        let body = self.frame.body;
        let ExprKind::Operation(Operation::Swizzle(swizzle), operands) = &body[id].kind else { return None };
        let (&[lane], ty) = (swizzle.components(), body[operands[0]].ty) else { return None };
        let vector = is_packed(ty).then(|| self.data(operands[0]))?;
        Some(self.packed_lane(vector, ty, lane))
    }

    /// A word whose low byte is the value of a `char` expression.
    pub fn low_byte(&mut self, id: ExprId) -> Id {
        let body = self.frame.body;
        let source = match &body[id].kind {
            ExprKind::Value(Known::Known(known)) => return self.word(known.lanes[0].0 as i64),
            ExprKind::Operation(Operation::Convert, inner) if body[inner[0]].ty.numeric().is_some() => inner[0],
            _ => id,
        };
        self.extended_component(source).unwrap_or_else(|| {
            let value = self.data(source);
            self.convert(value, body[source].ty, Scalar::I32.ty())
        })
    }

    /// Between scalars, or vectors of one length. Any other type stays as it is.
    pub fn convert(&mut self, value: Id, from: Ty, to: Ty) -> Id {
        let Some((source, target)) =
            from.scalar().zip(to.scalar()).filter(|_| held(lane_type(from)) != held(lane_type(to)))
        else {
            return value;
        };
        if is_packed(from) {
            let words: Vec<Id> = (0..from.lanes()).map(|lane| self.packed_lane(value, from, lane)).collect();
            let words = self.gather(&words, words_of(from));
            return self.convert(words, words_of(from), to);
        }
        if is_packed(to) {
            let words = self.convert(value, from, words_of(to));
            let words = self.lanes(words, words_of(to));
            return self.pack(&words, to);
        }
        self.by_chunks(to, &[(value, from)], |emitter, ty, ids| {
            let op = match (source.is_float(), target.is_float()) {
                _ if source == Scalar::Bool => {
                    let operands = [ids[0], emitter.native_number(ty, 1), emitter.native_number(ty, 0)];
                    return emitter.emit(Op::Select, ty, &operands);
                }
                (is_float, _) if target == Scalar::Bool => {
                    let operands = [ids[0], emitter.native_number(chunk_type(from), 0)];
                    return emitter.emit(if is_float { Op::FUnordNotEqual } else { Op::INotEqual }, ty, &operands);
                }
                (true, true) => Op::FConvert,
                (true, false) if target.is_signed() => Op::ConvertFToS,
                (true, false) => Op::ConvertFToU,
                (false, true) if source.is_signed() => Op::ConvertSToF,
                (false, true) => Op::ConvertUToF,
                (false, false) if source.is_signed() => Op::SConvert,
                (false, false) => Op::UConvert,
            };
            emitter.emit(op, ty, ids)
        })
    }

    /// Both take as many bytes, counting a vector of three as one of four.
    pub fn reinterpret(&mut self, value: Id, from: Ty, to: Ty) -> Id {
        let padded = |ty: Ty| ty.scalar().filter(|_| ty.lanes() == 3).map(|scalar| Ty::vector(scalar, 4));
        match (padded(from), padded(to)) {
            _ if held(from) == held(to) => value,
            (Some(four), None) => {
                let value = self.swizzle(value, from, &[0, 1, 2, 3], four);
                self.reinterpret(value, four, to)
            }
            (None, Some(four)) => {
                let value = self.reinterpret(value, from, four);
                self.swizzle(value, four, &[0, 1, 2], to)
            }
            _ if from.lanes() <= 4 && to.lanes() <= 4 => self.emit(Op::Bitcast, held(to), &[value]),
            _ => {
                // Through words, of which a long vector has at least two.
                let words = |ty: Ty| Ty::vector(Scalar::U32, (size_of(ty) / 4) as u8);
                let piece = |ty: Ty| if size_of(chunk_type(ty)) > 16 { lane_type(ty) } else { chunk_type(ty) };
                let pieces = if piece(from).lanes() == 1 {
                    self.lanes(value, from)
                } else {
                    self.held_chunks(value, from).to_vec()
                };
                let mut all = Vec::new();
                for part in pieces {
                    let part = self.reinterpret(part, piece(from), words(piece(from)));
                    all.extend(self.lanes(part, words(piece(from))));
                }
                let rebuild = |group: &[Id]| {
                    let group = self.gather(group, words(piece(to)));
                    self.reinterpret(group, words(piece(to)), piece(to))
                };
                let pieces: Vec<Id> = all.chunks(words(piece(to)).lanes().into()).map(rebuild).collect();
                if piece(to).lanes() == 1 { self.gather(&pieces, to) } else { self.join_held(&pieces, to) }
            }
        }
    }
}
