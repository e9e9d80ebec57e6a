//! What a numeric literal says, before it is fitted to its type.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    Integer {
        value: u64,
        suffix: &'a str,
    },
    /// `is_hexadecimal` numbers with a suffix must fit their type exactly.
    Float {
        value: f64,
        suffix: &'a str,
        is_hexadecimal: bool,
    },
}

/// naga adds `li`, `lu` and `lf` for 64 bits.
const INTEGER_SUFFIXES: [&str; 5] = ["", "i", "u", "li", "lu"];
const FLOAT_SUFFIXES: [&str; 4] = ["", "f", "h", "lf"];

/// The error completes "this number ...".
pub fn parse(text: &str) -> Result<Number<'_>, &'static str> {
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let (radix, exponent_marks) = if hexadecimal.is_some() { (16, ['p', 'P']) } else { (10, ['e', 'E']) };
    let (whole, rest) = digits(hexadecimal.unwrap_or(text), radix);
    let has_point = rest.starts_with('.');
    let (fraction, rest) = if has_point { digits(&rest[1..], radix) } else { ("", rest) };
    let (exponent, suffix) = match rest.strip_prefix(exponent_marks) {
        Some(signed) => match digits(signed.strip_prefix(['+', '-']).unwrap_or(signed), 10) {
            ("", _) => return Err("has no digits in its exponent"),
            (_, suffix) => (Some(&signed[..signed.len() - suffix.len()]), suffix),
        },
        None => (None, rest),
    };
    if whole.is_empty() && fraction.is_empty() {
        return Err("has no digits");
    }
    let is_whole = !has_point && exponent.is_none();
    if is_whole && radix == 10 && whole.len() > 1 && whole.starts_with('0') {
        return Err("starts with a zero");
    }
    if is_whole && INTEGER_SUFFIXES.contains(&suffix) {
        let value = u64::from_str_radix(whole, radix).map_err(|_| "is too large for any integer type")?;
        return Ok(Number::Integer { value, suffix });
    }
    if !FLOAT_SUFFIXES.contains(&suffix) || (radix == 16 && exponent.is_none() && !suffix.is_empty()) {
        return Err("has a suffix that does not suit it");
    }
    let value = match radix {
        16 => hexadecimal_value(whole, fraction, exponent.unwrap_or("0")),
        _ => text[..text.len() - suffix.len()].parse().map_err(|_| "is malformed")?,
    };
    Ok(Number::Float { value, suffix, is_hexadecimal: radix == 16 })
}

fn digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|character: char| !character.is_digit(radix)).unwrap_or(text.len()))
}

fn hexadecimal_value(whole: &str, fraction: &str, exponent: &str) -> f64 {
    let overflowed = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let mut exponent = i64::from(exponent.parse().unwrap_or(overflowed)) - 4 * fraction.len() as i64;
    let mut significand = 0u64;
    for digit in whole.chars().chain(fraction.chars()).filter_map(|digit| digit.to_digit(16)) {
        match significand >> 60 {
            0 => significand = significand << 4 | u64::from(digit),
            _ => exponent += 4,
        }
    }
    scaled(significand as f64, exponent)
}

/// `value` times two to the `exponent`, with no overflow on the way.
pub fn scaled(value: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-2400, 2400) as i32;
    let third = 2f64.powi(exponent / 3);
    value * 2f64.powi(exponent % 3) * third * third * third
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_has_its_value() {
        let float =
            |text| if let Ok(Number::Float { value, suffix, .. }) = parse(text) { (value, suffix) } else { panic!() };
        assert_eq!(parse("0x1f"), Ok(Number::Integer { value: 31, suffix: "" }));
        assert_eq!(parse("7lu"), Ok(Number::Integer { value: 7, suffix: "lu" }));
        assert_eq!(
            ["1f", "01.", ".5e1h", "0x1.8p1f", "0x.f"].map(float),
            [(1.0, "f"), (1.0, ""), (5.0, "h"), (3.0, "f"), (0.9375, "")]
        );
        assert_eq!(float("0x1p-1074").0, f64::from_bits(1));
        assert_eq!(float("0x1.fffffffffffffp1023").0, f64::MAX);
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["01", "00f", "0x", "1e", "1.0u", "1F", "0x1.0h", "1_000", "99999999999999999999"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
