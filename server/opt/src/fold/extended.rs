//! The instructions of GLSL.std.450.

use smallvec::{SmallVec, smallvec};
use spirv::GlslStd450Op as Glsl;

use super::Scalar;

pub(super) type Floats = SmallVec<[f64; 4]>;

pub(super) fn is_component_wise(number: u32) -> bool {
    let within = |first: Glsl, last: Glsl| (first as u32..=last as u32).contains(&number);
    within(Glsl::Round, Glsl::InverseSqrt) || within(Glsl::FMin, Glsl::Fma) || within(Glsl::NMin, Glsl::NClamp)
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// For a `precise` result, only what no device rounds differently.
pub(super) fn float(number: u32, operands: &[Floats], is_precise: bool) -> Option<Floats> {
    let instruction = Glsl::from_u32(number)?;
    let length = |vector: &[f64]| dot(vector, vector).sqrt();
    match (instruction, operands) {
        _ if is_component_wise(number) => {
            let at = |operand: usize, lane: usize| {
                operands.get(operand).and_then(|lanes| lanes.get(lane)).copied().unwrap_or(0.0)
            };
            let component = |lane| {
                let [x, y, z] = [0, 1, 2].map(|operand| at(operand, lane));
                exact(instruction, x, y, z).or_else(|| approximate(instruction, x, y, z).filter(|_| !is_precise))
            };
            (0..operands.first()?.len()).map(component).collect()
        }
        _ if is_precise => None,
        (Glsl::Length, [x]) => Some(smallvec![length(x)]),
        (Glsl::Distance, [x, y]) => Some(smallvec![length(&x.iter().zip(y).map(|(x, y)| x - y).collect::<Floats>())]),
        (Glsl::Normalize, [x]) => Some(x.iter().map(|component| component / length(x)).collect()),
        (Glsl::Cross, [x, y]) if x.len() == 3 && y.len() == 3 => {
            Some([(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| x[i] * y[j] - x[j] * y[i]).collect())
        }
        _ => None,
    }
}

fn exact(instruction: Glsl, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match instruction {
        // The device chooses which way a half goes.
        Glsl::Round if x.fract().abs() != 0.5 => x.round(),
        Glsl::RoundEven => x.round_ties_even(),
        Glsl::Trunc => x.trunc(),
        Glsl::Floor => x.floor(),
        Glsl::Ceil => x.ceil(),
        Glsl::FAbs => x.abs(),
        Glsl::FSign if x == 0.0 => 0.0,
        Glsl::FSign => x.signum(),
        Glsl::FMin | Glsl::NMin => x.min(y),
        Glsl::FMax | Glsl::NMax => x.max(y),
        Glsl::FClamp | Glsl::NClamp if y <= z => x.clamp(y, z),
        Glsl::Step => f64::from(u8::from(y >= x)),
        _ => return None,
    })
}

fn approximate(instruction: Glsl, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match instruction {
        Glsl::Fract => x - x.floor(),
        Glsl::Radians => x.to_radians(),
        Glsl::Degrees => x.to_degrees(),
        Glsl::Sin => x.sin(),
        Glsl::Cos => x.cos(),
        Glsl::Tan => x.tan(),
        Glsl::Asin => x.asin(),
        Glsl::Acos => x.acos(),
        Glsl::Atan => x.atan(),
        Glsl::Sinh => x.sinh(),
        Glsl::Cosh => x.cosh(),
        Glsl::Tanh => x.tanh(),
        Glsl::Atan2 if x != 0.0 || y != 0.0 => x.atan2(y),
        Glsl::Pow if x > 0.0 || (x == 0.0 && y > 0.0) => x.powf(y),
        Glsl::Exp => x.exp(),
        Glsl::Exp2 => x.exp2(),
        Glsl::Log => x.ln(),
        Glsl::Log2 => x.log2(),
        Glsl::Sqrt => x.sqrt(),
        Glsl::InverseSqrt => x.sqrt().recip(),
        Glsl::FMix => x * (1.0 - z) + y * z,
        Glsl::Fma => x.mul_add(y, z),
        Glsl::SmoothStep if x < y => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}

pub(super) fn integer(number: u32, ty: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(|bits| ty.signed(bits));
    let top_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    let bits = match Glsl::from_u32(number).filter(|_| matches!(ty, Scalar::Int(_)))? {
        Glsl::SAbs => x.unsigned_abs(),
        Glsl::SSign => x.signum() as u64,
        Glsl::UMin => a.min(b),
        Glsl::UMax => a.max(b),
        Glsl::SMin => x.min(y) as u64,
        Glsl::SMax => x.max(y) as u64,
        Glsl::UClamp if b <= c => a.clamp(b, c),
        Glsl::SClamp if y <= z => x.clamp(y, z) as u64,
        Glsl::FindILsb => top_bit(a & a.wrapping_neg()),
        Glsl::FindUMsb => top_bit(a),
        Glsl::FindSMsb => top_bit(if x < 0 { !x } else { x } as u64),
        _ => return None,
    };
    Some(ty.truncate(bits))
}
