//! Counting and finding the bits of 64-bit integers, which Vulkan does only for 32 at a time.

use ir::{Id, Op};
use sema::builtins::Overload;
use sema::types::Scalar;

use super::operators::Typed;
use super::unit::Lowerer;

impl Lowerer<'_> {
    pub fn by_halves(&mut self, overload: &Overload, value: Typed) -> Id {
        let Some(shape) = value.ty.numeric() else { return self.unexpected("the bits of what is no number") };
        let (half, mut whole) = (shape.with(Scalar::U32), value.id);
        let [sign_shift, half_width] = [63, 32].map(|number| self.filled(Scalar::U32, shape.rows, number));
        if overload.instruction == "FindSMsb" {
            let sign = self.emit(Op::ShiftRightArithmetic, value.ty, &[whole, sign_shift]);
            whole = self.emit(Op::BitwiseXor, value.ty, &[whole, sign]);
        }
        let upper = self.emit(Op::ShiftRightLogical, value.ty, &[whole, half_width]);
        let halves = [whole, upper].map(|id| self.emit(Op::UConvert, half, &[id]));
        // A search that finds nothing gives all ones. `| 32` keeps that, and moves any other position up.
        let combined = match overload.instruction {
            "OpBitCount" => {
                let counts = halves.map(|id| self.emit(Op::BitCount, half, &[id]));
                self.emit(Op::IAdd, half, &counts)
            }
            search => {
                let (find, pick) = if search == "FindILsb" { (search, "UMin") } else { ("FindUMsb", "SMax") };
                let ty = self.ty(half);
                let [low, high] = halves.map(|id| self.extended("GLSL.std.450", find, ty, &[id]));
                let high = self.emit(Op::BitwiseOr, half, &[high, half_width]);
                self.extended("GLSL.std.450", pick, ty, &[low, high])
            }
        };
        self.emit(Op::SConvert, overload.result, &[combined])
    }
}
