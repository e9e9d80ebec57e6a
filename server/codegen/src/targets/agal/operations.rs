//! The SPIR-V instructions that only compute a value. Integers are floats, and so are exact up to 2^24 and never wrap.

use ir::{Inst, Op};
use spirv::{Dim, ImageOperands};

use super::graph::{Graph, Lane, Lanes, Step};
use super::instruction::{Opcode, Sampling, Stage};
use super::interface::Interface;
use super::value::Value;
use super::vector::Vector;
use crate::Failure;
use crate::targets::obstacle;

const LARGEST_INTEGER: u32 = 1 << f32::MANTISSA_DIGITS;

pub(super) struct Operation<'a, 'i> {
    pub graph: &'a Graph,
    pub interface: &'i mut Interface<'a>,
    pub inst: &'i Inst,
    /// The values of the instruction's ids.
    pub operands: Vec<Value>,
}

impl<'a> Operation<'a, '_> {
    pub fn operand(&self, index: usize) -> Value {
        self.operands.get(index).cloned().unwrap_or(Value::Vector(Lanes::default()))
    }

    pub fn vector(&self, index: usize) -> Vector<'a> {
        self.graph.vector(self.operand(index).lanes())
    }

    pub fn evaluate(&mut self) -> Result<Value, Failure> {
        let (graph, inst, first) = (self.graph, self.inst, self.operand(0));
        let ty = self.interface.editor.global(inst.ty);
        self.interface.check_width(ty)?;
        let indices = |from| inst.args_from(from).iter().map(|&index| Lane::of(index as f32)).collect::<Vec<_>>();
        Ok(match inst.op {
            Op::Undef => self.interface.filled(inst.ty, Lane::Undefined)?,
            Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse => {
                self.interface.filled(inst.ty, Lane::of(0.0))?
            }
            Op::ConstantTrue | Op::SpecConstantTrue => graph.vector(1.0).into(),
            Op::Constant | Op::SpecConstant => graph.vector(number(ty.op, inst.arg(0))?).into(),
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => match ty.op {
                Op::TypeVector => Value::Vector(self.operands.iter().flat_map(|part| part.lanes().to_vec()).collect()),
                _ => self.operands.iter().cloned().collect(),
            },
            Op::CopyObject | Op::CopyLogical => first,
            Op::CompositeExtract => first.read(graph, &indices(1), false)?,
            Op::CompositeInsert => self.operand(1).with(graph, &indices(2), &first)?,
            Op::VectorExtractDynamic => first.read(graph, &self.vector(1).lanes, false)?,
            Op::VectorInsertDynamic => first.with(graph, &self.vector(2).lanes, &self.operand(1))?,
            Op::VectorShuffle => {
                let both = [&*first.lanes(), &*self.vector(1).lanes].concat();
                Value::Vector(
                    inst.args_from(2).iter().map(|&at| both.get(at as usize).copied().unwrap_or_default()).collect(),
                )
            }
            Op::AccessChain | Op::InBoundsAccessChain if let Value::Pointer(variable, start) = &first => {
                let rest = self.operands[1..].iter().map(|index| index.lanes().at(0));
                Value::Pointer(*variable, start.iter().copied().chain(rest).collect())
            }
            Op::Select => Value::select(self.vector(0), &self.operand(1), &self.operand(2))?,
            Op::SampledImage if let (Value::Handle(image), Value::Handle(sampler)) = (&first, self.operand(1)) => {
                Value::Sampled(*image, sampler)
            }
            Op::Image => first,
            Op::ImageSampleImplicitLod | Op::ImageSampleProjImplicitLod => self.sample()?.into(),
            Op::Transpose => transpose(&first.columns()).into_iter().map(Value::Vector).collect(),
            Op::MatrixTimesScalar => {
                first.columns().into_iter().map(|it| (graph.vector(it) * self.vector(1)).into()).collect()
            }
            Op::OuterProduct => self.vector(1).scalars().map(|scale| (self.vector(0) * scale).into()).collect(),
            Op::MatrixTimesVector => product(&transpose(&first.columns()), self.vector(1)).into(),
            Op::VectorTimesMatrix => product(&self.operand(1).columns(), self.vector(0)).into(),
            Op::MatrixTimesMatrix => matrix_product(graph, &first.columns(), &self.operand(1).columns()),
            Op::ExtInst => self.function()?,
            _ => self.arithmetic()?.into(),
        })
    }

    fn arithmetic(&self) -> Result<Vector<'a>, Failure> {
        use Op::*;
        let (op, a, b) = (self.inst.op, self.vector(0), self.vector(1));
        if matches!(
            op,
            UDiv | UMod
                | ULessThan
                | ULessThanEqual
                | UGreaterThan
                | UGreaterThanEqual
                | ConvertUToF
                | ShiftRightLogical
        ) {
            self.check_unsigned()?;
        }
        // A large constant may be compared with, as naga does to guard a division.
        let mut numbers = a.lanes.iter().chain(b.lanes.iter()).filter_map(|lane| lane.number());
        if self.is_integer(self.inst.ty)
            && self.is_integer(self.interface.type_of(self.inst.arg(0)))
            && let Some(large) = numbers.find(|number| number.abs() > LARGEST_INTEGER as f32)
        {
            return Err(too_large(large as i64));
        }
        Ok(match op {
            FNegate | SNegate => -a,
            FAdd | IAdd => a + b,
            FSub | ISub => a - b,
            FMul | IMul | VectorTimesScalar | LogicalAnd => a * b,
            FDiv => a / b,
            FMod => a - b * (a / b).floor(),
            FRem => a - b * (a / b).trunc(),
            UDiv => quotient(a, b),
            UMod => a - b * quotient(a, b),
            SDiv => quotient(a.abs(), b.abs()) * (a * b).sign(),
            SRem => (a.abs() - b.abs() * quotient(a.abs(), b.abs())) * a.sign(),
            SMod => a - b * quotient(a * b.sign(), b.abs()),
            Dot => a.dot(b),
            ConvertUToF | ConvertSToF => a,
            ConvertFToU => a.floor(),
            ConvertFToS => a.trunc(),
            Bitcast if self.is_integer(self.inst.ty) && self.is_integer(self.interface.type_of(self.inst.arg(0))) => a,
            FOrdEqual | FUnordEqual | IEqual | LogicalEqual => a.equals(b),
            FOrdNotEqual | FUnordNotEqual | INotEqual | LogicalNotEqual => a.binary(Opcode::Sne, b),
            FOrdLessThan | FUnordLessThan | SLessThan | ULessThan => a.less(b),
            FOrdGreaterThan | FUnordGreaterThan | SGreaterThan | UGreaterThan => b.less(a),
            FOrdLessThanEqual | FUnordLessThanEqual | SLessThanEqual | ULessThanEqual => b.at_least(a),
            FOrdGreaterThanEqual | FUnordGreaterThanEqual | SGreaterThanEqual | UGreaterThanEqual => a.at_least(b),
            LogicalOr => a.max(b),
            LogicalNot => !a,
            Any => a.scalars().reduce(Vector::max).unwrap_or(a),
            All => a.scalars().reduce(Vector::min).unwrap_or(a),
            IsNan => a.binary(Opcode::Sne, a),
            IsInf => self.graph.vector(f32::MAX).less(a.abs()),
            DPdx | DPdxFine | DPdxCoarse => a.unary(Opcode::Ddx),
            DPdy | DPdyFine | DPdyCoarse => a.unary(Opcode::Ddy),
            Fwidth | FwidthFine | FwidthCoarse => a.unary(Opcode::Ddx).abs() + a.unary(Opcode::Ddy).abs(),
            Not => -1.0 - a,
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic | BitwiseAnd | BitwiseOr | BitwiseXor => {
                let lanes = a.scalars().zip(b.scalars()).map(|(a, b)| bits(op, a, b).map(|result| result.lanes[0]));
                let lacking = "it has no operations on bits, but for shifts by a constant and `&` with one run of bits";
                self.graph.vector(lanes.collect::<Option<Lanes>>().ok_or_else(|| obstacle(lacking))?)
            }
            _ => return Err(obstacle(format!("it has {}", lacking(op)))),
        })
    }

    pub fn check_unsigned(&self) -> Result<(), Failure> {
        let mut numbers = self.operands.iter().flat_map(|it| it.lanes().to_vec()).filter_map(Lane::number);
        numbers
            .find(|&number| number < 0.0)
            .map_or(Ok(()), |number| Err(too_large((number as i32).cast_unsigned().into())))
    }

    fn is_integer(&self, ty: ir::Id) -> bool {
        let ty = self.interface.editor.global(ty);
        ty.op == Op::TypeInt || ty.op == Op::TypeVector && self.is_integer(ty.arg(0))
    }

    fn sample(&mut self) -> Result<Vector<'a>, Failure> {
        let editor = self.interface.editor;
        let image = editor.global(editor.global(self.interface.type_of(self.inst.arg(0))).arg(0));
        let is_cube = image.arg(1) == Dim::DimCube as u32;
        if !is_cube && image.arg(1) != Dim::Dim2D as u32 || image.arg(3) == 1 || self.is_integer(self.inst.ty) {
            return Err(obstacle("its only textures are 2D ones and cube maps, of floats"));
        }
        let bias = match ImageOperands::from_bits_retain(self.inst.arg(2)) {
            ImageOperands::NONE => Some(0),
            ImageOperands::BIAS => {
                self.vector(2).lanes.at(0).number().and_then(|it| i8::try_from((it * 8.0).round() as i32).ok())
            }
            _ => return Err(obstacle("it cannot sample with an offset or a clamped level")),
        };
        let bias = bias.ok_or_else(|| obstacle("a texture's bias must be a constant between -16 and 16"))?;
        let sampler = self.interface.sampler(&self.operand(0)).filter(|_| self.interface.stage == Stage::Fragment);
        let sampler = sampler.ok_or_else(|| obstacle("only a fragment shader can sample a texture"))?;
        let all = self.vector(1);
        let mut coordinates =
            self.graph.vector(all.lanes.iter().copied().take(2 + usize::from(is_cube)).collect::<Lanes>());
        if self.inst.op == Op::ImageSampleProjImplicitLod {
            coordinates = coordinates / all.lane(2);
        }
        let sampling = Some(Sampling { sampler, is_cube, bias });
        let step = Step { sampling, ..coordinates.whole(Opcode::Tex, Lanes::default()) };
        Ok(self.graph.vector(self.graph.compute_whole(step, 4)))
    }
}

fn lacking(op: Op) -> String {
    let name = format!("{op:?}");
    match op {
        Op::AccessChain | Op::ConvertUToPtr => "no buffer references".into(),
        Op::Bitcast => "no way to read a float's bits".into(),
        Op::ImageSampleExplicitLod => "no sampling at a given level, and so none in a vertex shader".into(),
        Op::ImageFetch | Op::ImageRead | Op::ImageWrite => "no access to single texels".into(),
        _ if name.contains("Dref") => "no shadow samplers".into(),
        _ if name.starts_with("ImageQuery") => "no queries of a texture's size or levels".into(),
        _ => format!("nothing for Op{name}"),
    }
}

fn too_large(integer: i64) -> Failure {
    obstacle(format!(
        "its integers are floats, and {integer} is beyond the {LARGEST_INTEGER} up to which those are exact"
    ))
}

fn number(ty: Op, bits: u32) -> Result<f32, Failure> {
    // An unsigned constant near 2^32 is most often added, to subtract.
    let (integer, float) = (bits.cast_signed(), f32::from_bits(bits));
    match ty {
        Op::TypeInt if i64::from(integer) != integer as f32 as i64 => Err(too_large(integer.into())),
        Op::TypeInt => Ok(integer as f32),
        _ if float.is_nan() => Err(obstacle("a constant is not a number")),
        _ => Ok(float.clamp(f32::MIN, f32::MAX)),
    }
}

/// Rounded down, by a positive divisor. The half keeps an inexact division from falling short of a whole number.
fn quotient<'g>(dividend: Vector<'g>, divisor: Vector<'g>) -> Vector<'g> {
    ((dividend + 0.5) / divisor).floor()
}

fn bits<'g>(op: Op, a: Vector<'g>, b: Vector<'g>) -> Option<Vector<'g>> {
    let [x, y] = [a, b].map(|scalar| scalar.lanes[0].number().map(|number| number as i32));
    let run_of_bits = |value: Vector<'g>, mask: i32| {
        let mask = u32::try_from(mask).ok().filter(|&mask| mask > 0)?;
        let lowest = 1 << mask.trailing_zeros();
        let below = |bit: u32| {
            if bit == 1 { value * 0.0 } else { (value * (bit as f32).recip()).unary(Opcode::Frc) * bit as f32 }
        };
        (mask + lowest).is_power_of_two().then(|| below(mask + lowest) - below(lowest))
    };
    match (op, x, y) {
        (Op::BitwiseAnd, Some(x), Some(y)) => Some(a.graph.vector((x & y) as f32)),
        (Op::BitwiseOr, Some(x), Some(y)) => Some(a.graph.vector((x | y) as f32)),
        (Op::BitwiseXor, Some(x), Some(y)) => Some(a.graph.vector((x ^ y) as f32)),
        (Op::BitwiseAnd, _, Some(mask)) => run_of_bits(a, mask),
        (Op::BitwiseAnd, Some(mask), _) => run_of_bits(b, mask),
        (Op::ShiftLeftLogical, _, Some(count @ 0..24)) => Some(a * (1 << count) as f32),
        (Op::ShiftRightLogical | Op::ShiftRightArithmetic, _, Some(count @ 0..32)) => {
            Some((a * 0.5f32.powi(count)).floor())
        }
        _ => None,
    }
}

pub(super) fn transpose(vectors: &[Lanes]) -> Vec<Lanes> {
    let count = vectors.first().map_or(0, |vector| vector.len());
    (0..count).map(|at| vectors.iter().map(|vector| vector.at(at)).collect()).collect()
}

/// The dot product with each row, in whichever way reads the matrix as it lies.
fn product<'g>(rows: &[Lanes], vector: Vector<'g>) -> Vector<'g> {
    let columns = transpose(rows);
    let lie_well = |vectors: &[Lanes]| vectors.iter().all(Lanes::share_a_home);
    if lie_well(rows) && (columns.len() > 2 || !lie_well(&columns)) {
        return vector.dots(rows);
    }
    vector.scalars().zip(columns).fold(vector.graph.vector(0.0), |sum, (scale, column)| sum + scale * column)
}

fn matrix_product(graph: &Graph, left: &[Lanes], right: &[Lanes]) -> Value {
    let left_rows = transpose(left);
    let columns: Vec<Lanes> = if right.iter().all(Lanes::share_a_home) {
        right.iter().map(|&column| product(&left_rows, graph.vector(column)).lanes).collect()
    } else {
        transpose(&left_rows.iter().map(|&row| product(right, graph.vector(row)).lanes).collect::<Vec<_>>())
    };
    columns.into_iter().map(Value::Vector).collect()
}
