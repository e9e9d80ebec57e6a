//! Numeric literals, as words and as text.

use std::fmt::Write;

use spirv::{FPEncoding, Op};

use crate::{Inst, Words};

/// A scalar integer or floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberType {
    /// From 1 to 64 bits.
    pub width: u32,
    pub signed: bool,
    /// 0 for an integer.
    exponent_bits: u32,
}

impl NumberType {
    pub const U32: NumberType = NumberType { width: 32, signed: false, exponent_bits: 0 };
    pub const I32: NumberType = NumberType { width: 32, signed: true, exponent_bits: 0 };
    pub const F32: NumberType = NumberType { width: 32, signed: true, exponent_bits: 8 };

    /// The type that an `OpTypeInt` or `OpTypeFloat` declares.
    pub fn of(ty: &Inst) -> Option<NumberType> {
        let width = ty.arg(0);
        let exponent_bits = match (ty.op, width, ty.args.get(1).and_then(|&word| FPEncoding::from_u32(word))) {
            (Op::TypeInt, 1..=64, _) => return Some(NumberType { width, signed: ty.arg(1) != 0, exponent_bits: 0 }),
            (Op::TypeFloat, 8, Some(FPEncoding::Float8E4M3EXT)) => 4,
            (Op::TypeFloat, 8, Some(FPEncoding::Float8E5M2EXT)) | (Op::TypeFloat, 16, None) => 5,
            (Op::TypeFloat, 16, Some(FPEncoding::BFloat16KHR)) | (Op::TypeFloat, 32, None) => 8,
            (Op::TypeFloat, 64, None) => 11,
            _ => return None,
        };
        Some(NumberType { width, signed: true, exponent_bits })
    }

    pub fn is_float(self) -> bool {
        self.exponent_bits != 0
    }

    pub fn truncate(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.width)
    }

    /// The value of the low bits as a two's complement number.
    pub fn sign_extend(self, bits: u64) -> i64 {
        (bits << (64 - self.width)) as i64 >> (64 - self.width)
    }

    /// The literal for the low bits of `bits`.
    pub fn words(self, bits: u64) -> Words {
        let bits = if self.signed && !self.is_float() { self.sign_extend(bits) as u64 } else { self.truncate(bits) };
        Words::from_slice(&[bits as u32, (bits >> 32) as u32][..self.width.div_ceil(32) as usize])
    }

    /// The bits of a literal, with zeros above the type's width.
    pub fn bits(self, words: &[u32]) -> u64 {
        self.truncate(words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
    }

    fn fraction_bits(self) -> u32 {
        self.width - 1 - self.exponent_bits
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// Appends text that [`NumberType::parse`] and `spirv-as` turn back into the same bits.
    pub(crate) fn format(self, bits: u64, out: &mut String) {
        if !self.is_float() {
            _ = if self.signed { write!(out, "{}", self.sign_extend(bits)) } else { write!(out, "{bits}") };
            return;
        }
        let fraction = bits & ((1 << self.fraction_bits()) - 1);
        let exponent = (bits >> self.fraction_bits()) as i64 & (2 * self.bias() + 1);
        let is_ordinary = (1..=2 * self.bias()).contains(&exponent) || (exponent == 0 && fraction == 0);
        _ = match (self.width, self.exponent_bits) {
            (16, 5) if is_ordinary => write!(out, "{:?}", half::f16::from_bits(bits as u16).to_f32()),
            (32, _) if is_ordinary => write!(out, "{:?}", f32::from_bits(bits as u32)),
            (64, _) if is_ordinary => write!(out, "{:?}", f64::from_bits(bits)),
            _ => return self.format_hexadecimal(bits >> (self.width - 1) != 0, exponent, fraction, out),
        };
        if out.ends_with(".0") {
            out.truncate(out.len() - 2);
        }
    }

    /// Infinities and NaNs take the exponent just past the largest finite one.
    fn format_hexadecimal(self, negative: bool, exponent: i64, fraction: u64, out: &mut String) {
        let sign = if negative { "-" } else { "" };
        let (mut exponent, mut fraction) = (exponent - self.bias(), fraction << (64 - self.fraction_bits()));
        if exponent == -self.bias() {
            if fraction == 0 {
                _ = write!(out, "{sign}0x0p+0");
                return;
            }
            exponent -= i64::from(fraction.leading_zeros());
            fraction = fraction << fraction.leading_zeros() << 1;
        }
        let digits = format!(".{fraction:016x}");
        _ = write!(out, "{sign}0x1{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'));
    }

    /// The bits of a literal in assembly text, if it is one and fits.
    pub(crate) fn parse(self, text: &str) -> Option<u64> {
        let negative = text.starts_with('-');
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let hexadecimal = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"));
        if self.is_float() {
            let magnitude =
                hexadecimal.map_or_else(|| self.parse_decimal_float(digits), |hex| self.parse_hex_float(hex));
            return Some(magnitude? | u64::from(negative) << (self.width - 1));
        }
        let magnitude = match hexadecimal {
            Some(hex) => u64::from_str_radix(hex, 16),
            None if digits.starts_with('0') => u64::from_str_radix(digits, 8),
            None => digits.parse(),
        };
        let (magnitude, sign_bit) = (magnitude.ok()?, 1 << (self.width - 1));
        let fits = match (self.signed, negative) {
            (true, true) => magnitude <= sign_bit,
            // A hexadecimal literal gives the bits, the sign bit included.
            (true, false) if hexadecimal.is_none() => magnitude < sign_bit,
            _ => !negative && self.truncate(magnitude) == magnitude,
        };
        fits.then(|| self.truncate(if negative { magnitude.wrapping_neg() } else { magnitude }))
    }

    fn parse_decimal_float(self, text: &str) -> Option<u64> {
        if self.width == 64 {
            return text.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits);
        }
        let bits = u64::from(text.parse::<f32>().ok().filter(|value| value.is_finite())?.to_bits());
        let (exponent, fraction) = ((bits >> 23) as i64, bits & 0x7F_FFFF);
        let significand = if exponent == 0 { fraction << 1 } else { fraction | 1 << 23 };
        // The format with four exponent bits has no infinity, and uses that exponent for numbers.
        let highest = self.bias() + i64::from(self.exponent_bits == 4);
        self.encode(u128::from(significand), exponent - 150, highest)
    }

    fn parse_hex_float(self, text: &str) -> Option<u64> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let fraction = fraction.trim_end_matches('0');
        let significand = u128::from_str_radix(&format!("0{whole}{fraction}"), 16).ok()?;
        self.encode(significand, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64, self.bias() + 1)
    }

    /// The bits of `significand * 2^scale`, rounded towards zero, unless its exponent is above `highest`.
    fn encode(self, significand: u128, scale: i64, highest: i64) -> Option<u64> {
        let Some(top) = significand.checked_ilog2() else { return Some(0) };
        let exponent = scale + i64::from(top);
        let biased = (exponent + self.bias()).max(0);
        let shift = i64::from(127 - self.fraction_bits()) + (1 - self.bias() - exponent).max(0);
        let kept = (significand << (127 - top)).checked_shr(shift.min(128) as u32).unwrap_or(0) as u64;
        (exponent <= highest)
            .then(|| (biased as u64) << self.fraction_bits() | kept & ((1 << self.fraction_bits()) - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn float(width: u32) -> NumberType {
        NumberType::of(&Inst::new(Op::TypeFloat, 0, 1, &[width])).unwrap()
    }

    fn survives(ty: NumberType, bits: u64) {
        let mut text = String::new();
        ty.format(bits, &mut text);
        assert_eq!(ty.parse(&text), Some(bits), "{text}");
    }

    #[test]
    fn every_half_survives_as_text() {
        (0..=0xFFFF).for_each(|bits| survives(float(16), bits));
    }

    #[test]
    fn unusual_floats_survive_as_text() {
        for bits in [0, 1, 0x7F_FFFF, 0x80_0000, 0x7F80_0000, 0x7FC0_0001, 0x8000_0000, 0xFF7F_FFFF, 0x3DCC_CCCD] {
            survives(float(32), bits);
            survives(float(64), bits << 32 | bits);
        }
    }

    #[test]
    fn integers_must_fit() {
        assert_eq!(NumberType::I32.parse("-2147483648"), Some(0x8000_0000));
        assert_eq!(NumberType::I32.parse("2147483648"), None);
        assert_eq!(NumberType::I32.parse("0xFFFFFFFF"), Some(0xFFFF_FFFF));
        assert_eq!(NumberType::U32.parse("-1"), None);
        assert_eq!(NumberType::F32.parse("1e39"), None);
        assert_eq!(NumberType::F32.parse("inf"), None);
    }
}
