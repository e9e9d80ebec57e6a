//! The functions of GLSL.std.450.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use spirv::GlslStd450Op;

use super::graph::{Graph, Lanes};
use super::instruction::Opcode;
use super::operations::Operation;
use super::value::Value;
use super::vector::Vector;
use crate::Failure;
use crate::targets::obstacle;

/// Of the odd powers, highest first, in a polynomial that is within 2e-5 of `atan` from 0 to 1.
const ARCTANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];

impl Operation<'_, '_> {
    pub fn function(&self) -> Result<Value, Failure> {
        use GlslStd450Op::*;
        let function = GlslStd450Op::from_u32(self.inst.arg(1)).ok_or_else(|| obstacle("a function is unknown"))?;
        let (graph, [x, y, z]) = (self.graph, [0, 1, 2].map(|index| self.vector(index)));
        if matches!(function, UMin | UMax | UClamp) {
            self.check_unsigned()?;
        }
        let is_unit_range =
            || y.lanes.iter().all(|it| it.number() == Some(0.0)) && z.lanes.iter().all(|it| it.number() == Some(1.0));
        Ok(Value::from(match function {
            Round | RoundEven => round_even(x),
            Trunc => x.trunc(),
            FAbs | SAbs => x.abs(),
            FSign | SSign => x.sign(),
            Floor => x.floor(),
            Ceil => x + (-x).unary(Opcode::Frc),
            Fract => x.unary(Opcode::Frc),
            Radians => x * (PI / 180.0),
            Degrees => x * (180.0 / PI),
            Sin => x.unary(Opcode::Sin),
            Cos => x.unary(Opcode::Cos),
            Tan => x.unary(Opcode::Sin) / x.unary(Opcode::Cos),
            Asin => angle(x, (1.0 - x * x).sqrt()),
            Acos => FRAC_PI_2 - angle(x, (1.0 - x * x).sqrt()),
            Atan => angle(x, graph.vector(1.0)),
            Atan2 => angle(x, y),
            Sinh => (exp(x) - exp(-x)) * 0.5,
            Cosh => (exp(x) + exp(-x)) * 0.5,
            Tanh => 1.0 - 2.0 / (exp(x * 2.0) + 1.0),
            Asinh => log(x.abs() + (x * x + 1.0).sqrt()) * x.sign(),
            Acosh => log(x + (x * x - 1.0).sqrt()),
            Atanh => log((1.0 + x) / (1.0 - x)) * 0.5,
            Pow => x.binary(Opcode::Pow, y),
            Exp => exp(x),
            Log => log(x),
            Exp2 => x.unary(Opcode::Exp),
            Log2 => x.unary(Opcode::Log),
            Sqrt => x.sqrt(),
            InverseSqrt => x.unary(Opcode::Rsq),
            Ldexp => x * y.unary(Opcode::Exp),
            FMin | UMin | SMin | NMin => x.min(y),
            FMax | UMax | SMax | NMax => x.max(y),
            FClamp | NClamp if is_unit_range() => x.unary(Opcode::Sat),
            FClamp | UClamp | SClamp | NClamp => x.max(y).min(z),
            FMix => x + (y - x) * z,
            Step => y.at_least(x),
            SmoothStep => {
                let t = ((z - x) / (y - x)).unary(Opcode::Sat);
                t * t * (3.0 - (t + t))
            }
            Fma => x * y + z,
            Length => length(x),
            Distance => length(x - y),
            Cross if !is_known(x) || !is_known(y) => {
                graph.vector(graph.compute_whole(x.whole(Opcode::Crs, y.lanes), 3))
            }
            Cross => turned(x, 1) * turned(y, 2) - turned(x, 2) * turned(y, 1),
            Normalize if x.lanes.len() == 3 && !is_known(x) => {
                graph.vector(graph.compute_whole(x.whole(Opcode::Nrm, Lanes::default()), 3))
            }
            Normalize => x * x.dot(x).unary(Opcode::Rsq),
            FaceForward => x * (z.dot(y).less(0.0) * 2.0 - 1.0),
            Reflect => x - y * (y.dot(x) * 2.0),
            Refract => {
                let cosine = y.dot(x);
                let k = 1.0 - z * z * (1.0 - cosine * cosine);
                (z * x - (z * cosine + k.max(0.0).sqrt()) * y) * k.at_least(0.0)
            }
            Determinant => determinant(graph, &self.operand(0).columns()),
            MatrixInverse => return Ok(inverse(graph, &self.operand(0).columns())),
            ModfStruct => return Ok([x - x.trunc(), x.trunc()].into_iter().map(Value::from).collect()),
            other => return Err(obstacle(format!("it has nothing for the function {other:?}"))),
        }))
    }
}

fn is_known(vector: Vector) -> bool {
    vector.lanes.iter().all(|lane| lane.number().is_some())
}

fn turned(vector: Vector, by: usize) -> Vector {
    vector.graph.vector((0..3).map(|at| vector.lanes.at((at + by) % 3)).collect::<Lanes>())
}

fn exp(x: Vector) -> Vector {
    (x * LOG2_E).unary(Opcode::Exp)
}

fn log(x: Vector) -> Vector {
    x.unary(Opcode::Log) * LN_2
}

fn length(x: Vector) -> Vector {
    if x.lanes.len() == 1 { x.abs() } else { x.dot(x).sqrt() }
}

fn round_even(x: Vector) -> Vector {
    // Halved, a tie above an even number has a quarter left over.
    (x + 0.5).floor() - (x * 0.5).unary(Opcode::Frc).equals(0.25)
}

/// `atan(y, x)`, from the angle in the first eighth of the circle.
fn angle<'g>(y: Vector<'g>, x: Vector<'g>) -> Vector<'g> {
    let ratio = y.abs().min(x.abs()) / y.abs().max(x.abs()).max(f32::MIN_POSITIVE);
    let square = ratio * ratio;
    let eighth = ARCTANGENT.iter().fold(y.graph.vector(0.0), |sum, &coefficient| sum * square + coefficient) * ratio;
    let quarter = (x.abs().less(y.abs()) * FRAC_PI_2 - eighth).abs();
    (x.less(0.0) * PI - quarter).abs() * (y.at_least(0.0) * 2.0 - 1.0)
}

fn cofactor<'g>(graph: &'g Graph, columns: &[Lanes], column: usize, row: usize) -> Vector<'g> {
    let without_row =
        |lanes: &Lanes| lanes.iter().enumerate().filter(|(at, _)| *at != row).map(|(_, lane)| *lane).collect();
    let minor: Vec<Lanes> =
        columns.iter().enumerate().filter(|(at, _)| *at != column).map(|(_, it)| without_row(it)).collect();
    if (column + row).is_multiple_of(2) { determinant(graph, &minor) } else { -determinant(graph, &minor) }
}

fn determinant<'g>(graph: &'g Graph, columns: &[Lanes]) -> Vector<'g> {
    match columns {
        [only] => graph.vector(*only),
        [left, right] => graph.vector(left.at(0)) * right.at(1) - graph.vector(left.at(1)) * right.at(0),
        _ => (0..columns.len())
            .fold(graph.vector(0.0), |sum, row| sum + cofactor(graph, columns, 0, row) * columns[0].at(row)),
    }
}

fn inverse(graph: &Graph, columns: &[Lanes]) -> Value {
    let (all, scale) = (0..columns.len(), 1.0 / determinant(graph, columns));
    let adjugate = |row| all.clone().map(|column| cofactor(graph, columns, column, row).lanes[0]).collect::<Lanes>();
    all.clone().map(|row| (scale * adjugate(row)).into()).collect()
}
