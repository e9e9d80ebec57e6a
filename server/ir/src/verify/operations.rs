//! The operand types of matrix, image and atomic instructions.

use spirv::Op;

use super::Verifier;
use super::types::{Check, fault};
use crate::{Id, Inst};

fn is_within(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}

impl Verifier<'_> {
    /// `None` for an instruction of another kind.
    pub(super) fn operation(&self, inst: &Inst) -> Option<Check> {
        use Op::*;
        let op = inst.op;
        let samples = is_within(op, ImageSampleImplicitLod, ImageSampleProjDrefExplicitLod)
            || is_within(op, ImageSparseSampleImplicitLod, ImageSparseSampleProjDrefExplicitLod)
            || matches!(op, ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather | ImageQueryLod);
        Some(match op {
            // Cooperative and long types reuse these opcodes, with rules of their own.
            _ if self.has_long_vectors() => return None,
            Transpose | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix | OuterProduct => self.product(inst),
            SampledImage => {
                self.is_a(inst.arg(0), TypeImage, "an image").and(self.is_a(inst.arg(1), TypeSampler, "a sampler"))
            }
            Image => self.is_a(inst.arg(0), TypeSampledImage, "a sampled image"),
            _ if samples => {
                self.is_a(inst.arg(0), TypeSampledImage, "a sampled image").and(self.coordinates(inst.arg(1)))
            }
            ImageFetch | ImageRead | ImageWrite | ImageSparseFetch | ImageSparseRead => {
                self.is_a(inst.arg(0), TypeImage, "an image").and(self.coordinates(inst.arg(1)))
            }
            ImageQuerySizeLod | ImageQuerySize | ImageQueryLevels | ImageQuerySamples => {
                self.is_a(inst.arg(0), TypeImage, "an image")
            }
            AtomicFMinEXT | AtomicFMaxEXT | AtomicFAddEXT => self.atomic(inst),
            _ if is_within(op, AtomicLoad, AtomicXor) => self.atomic(inst),
            _ => return None,
        })
    }

    fn is_a(&self, value: Id, ty: Op, noun: &str) -> Check {
        fault(self.op_of(self.type_of(value)?) != ty, value, &format!("is not {noun}"))
    }

    fn coordinates(&self, value: Id) -> Check {
        let is_numeric = self.is_of(value, Op::TypeFloat).or(self.is_of(value, Op::TypeInt)).is_ok();
        fault(!is_numeric, value, "is not a number or a vector of numbers")
    }

    /// Columns and rows, with a vector as one column. `blamed` is what has the type.
    fn dimensions(&self, ty: Id, is_matrix: bool, blamed: Id) -> Check<(u32, u32)> {
        let of = |ty, op| self.definitions.get(ty).filter(|ty| ty.op == op);
        let found = match is_matrix {
            true => of(ty, Op::TypeMatrix)
                .and_then(|matrix| Some((matrix.arg(1), of(matrix.arg(0), Op::TypeVector)?.arg(1)))),
            false => of(ty, Op::TypeVector).map(|vector| (1, vector.arg(1))),
        };
        found.ok_or_else(|| (blamed, format!("is not a {}", if is_matrix { "matrix" } else { "vector" })))
    }

    fn product(&self, inst: &Inst) -> Check {
        let operand = |index, is_matrix| self.dimensions(self.type_of(inst.arg(index))?, is_matrix, inst.arg(index));
        let (columns, rows) = operand(0, !matches!(inst.op, Op::VectorTimesMatrix | Op::OuterProduct))?;
        let (fits, result) = match inst.op {
            Op::Transpose => (true, (rows, columns)),
            Op::OuterProduct => (true, (operand(1, false)?.1, rows)),
            Op::VectorTimesMatrix => operand(1, true).map(|right| (rows == right.1, (1, right.0)))?,
            _ => operand(1, inst.op == Op::MatrixTimesMatrix).map(|right| (columns == right.1, (right.0, rows)))?,
        };
        fault(!fits, inst.arg(1), "has the wrong size to be multiplied by the first operand")?;
        fault(self.dimensions(inst.ty, result.0 > 1, inst.ty)? != result, inst.ty, "has the wrong size for this result")
    }

    fn atomic(&self, inst: &Inst) -> Check {
        let compares = matches!(inst.op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak);
        let (scopes, values) = inst.args_from(1).split_at(inst.args_from(1).len().min(2 + usize::from(compares)));
        scopes.iter().try_for_each(|&operand| self.is_a(operand, Op::TypeInt, "an integer"))?;
        let Some(pointee) = self.pointee(inst.arg(0))? else { return Ok(()) };
        values.iter().try_for_each(|&value| self.has_type(value, pointee))?;
        if inst.op == Op::AtomicStore { Ok(()) } else { self.result_is(inst, pointee) }
    }
}
