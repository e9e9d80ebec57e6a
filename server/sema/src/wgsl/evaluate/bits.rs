//! The built-in functions that work on the bits of constants.

use half::f16;

use super::{Evaluation, Value, float, wrapped};
use crate::wgsl::types::{Scalar, Ty};

pub(super) fn unknown(name: &str) -> String {
    format!("`{name}` cannot be evaluated")
}

fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

fn sign_extended(field: u128, bits: u32) -> i128 {
    (field as i128).checked_shl(128 - bits).map_or(0, |high| high >> (128 - bits))
}

pub(super) fn of_integers(name: &str, [a, b, c, d]: [i128; 4], scalar: Scalar) -> Result<i128, String> {
    let width = scalar.bits();
    let pattern = a as u128 & mask(width);
    let field = |offset: i128, count: i128| {
        let offset = offset.clamp(0, width.into()) as u32;
        (offset, count.clamp(0, (width - offset).into()) as u32)
    };
    Ok(match name {
        "countOneBits" => pattern.count_ones().into(),
        "countLeadingZeros" => (pattern.leading_zeros() - (128 - width)).into(),
        "countTrailingZeros" => pattern.trailing_zeros().min(width).into(),
        "reverseBits" => (pattern.reverse_bits() >> (128 - width)) as i128,
        "firstTrailingBit" if a == 0 => -1,
        "firstTrailingBit" => pattern.trailing_zeros().into(),
        "firstLeadingBit" => 127 - i128::from(if a < 0 { !a } else { a }.leading_zeros()),
        "extractBits" => {
            let (offset, count) = field(b, c);
            let bits = pattern >> offset & mask(count);
            if scalar.is_unsigned() { bits as i128 } else { sign_extended(bits, count) }
        }
        "insertBits" => {
            let (offset, count) = field(c, d);
            (pattern & !(mask(count) << offset) | (b as u128 & mask(count)) << offset) as i128
        }
        _ => return Err(unknown(name)),
    })
}

/// `pack4x8snorm` and its kin, their inverses, and the dot products of packed bytes.
pub(super) fn packing(name: &str, arguments: &[&Value]) -> Evaluation {
    let (count, width) = if name.contains("2x16") { (2, 16) } else { (4, 8) };
    let is_signed = name.contains("snorm") || name.contains("I8");
    let most = mask(width - u32::from(is_signed)) as f64;
    let least = if is_signed { -1.0 } else { 0.0 };
    let fields = |word: &Value| {
        let word = word.integer().unwrap_or(0) as u128;
        let bits = move |index| word >> (index * width) & mask(width);
        (0..count).map(move |index| if is_signed { sign_extended(bits(index), width) } else { bits(index) as i128 })
    };
    match arguments {
        [left, right] => Ok(Value::Integer(fields(left).zip(fields(right)).map(|(a, b)| a * b).sum())),
        [word] if name.starts_with("unpack") => Value::try_list(fields(word).map(|field| match name {
            "unpack2x16float" => float(f16::from_bits(field as u16).to_f64(), Scalar::F32),
            _ if name.ends_with("norm") => float((field as f64 / most).max(least), Scalar::F32),
            _ => Ok(Value::Integer(field)),
        })),
        [vector] => {
            let mut word = 0;
            for component in vector.parts().iter().rev().map(Value::number) {
                let field = match name {
                    "pack2x16float" => f16::from_f64(float(component, Scalar::F16)?.number()).to_bits().into(),
                    _ if name.ends_with("norm") => (0.5 + most * component.clamp(least, 1.0)).floor() as i128,
                    _ if name.ends_with("Clamp") => component.clamp(least * (most + 1.0), most) as i128,
                    _ => component as i128,
                };
                word = word << width | field & mask(width) as i128;
            }
            Ok(Value::Integer(word))
        }
        _ => Err(unknown(name)),
    }
}

/// `bitcast`, between concrete scalars or vectors of one size.
pub fn reinterpret(value: &Value, from: Scalar, to: Ty) -> Evaluation {
    let bytes_of = |component: &Value| {
        let bits = match (component.integer(), from) {
            (Some(integer), _) => integer as u64,
            (_, Scalar::F16) => f16::from_f64(component.number()).to_bits().into(),
            (_, Scalar::F32) => (component.number() as f32).to_bits().into(),
            _ => component.number().to_bits(),
        };
        bits.to_le_bytes().into_iter().take(from.bits() as usize / 8)
    };
    let bytes: Vec<u8> = value.parts().iter().flat_map(bytes_of).collect();
    let scalar = to.scalar().unwrap_or(from);
    let components = Value::try_list(bytes.chunks(scalar.bits() as usize / 8).map(|chunk| {
        let bits = chunk.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        match scalar {
            Scalar::F16 => float(f16::from_bits(bits as u16).to_f64(), scalar),
            Scalar::F32 => float(f32::from_bits(bits as u32).into(), scalar),
            Scalar::F64 => float(f64::from_bits(bits), scalar),
            _ => Ok(wrapped(bits.into(), scalar)),
        }
    }))?;
    Ok(if to.width() == Some(1) { components.part(0).clone() } else { components })
}
