//! The values of number and string tokens. What a suffix means is up to the dialect.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(u64),
    Float(f64),
}

/// How HLSL spells infinity. The parser joins its three tokens.
pub(crate) const INFINITY: &str = "1.#INF";

/// A number's value and its suffix, or what is wrong with it. A character's suffix is its closing quote.
pub fn number(text: &str) -> Result<(Number, &str), &'static str> {
    let digits_end =
        |from: usize, radix: u32| text[from..].find(|c: char| !c.is_digit(radix)).map_or(text.len(), |n| from + n);
    let integer = |digits: &str, radix: u32| {
        u64::from_str_radix(digits, radix).map(Number::Integer).map_err(|error| match error.kind() {
            std::num::IntErrorKind::PosOverflow => "it does not fit in 64 bits",
            std::num::IntErrorKind::Empty => "it has no digits",
            _ => "a number that starts with 0 is octal, and has no digit 8 or 9",
        })
    };
    if let Some(inner) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        let code = string(inner).chars().next().ok_or("it has no character")?;
        return Ok((Number::Integer(code.into()), "'"));
    }
    if text == INFINITY {
        return Ok((Number::Float(f64::INFINITY), ""));
    }
    if text.starts_with("0x") || text.starts_with("0X") {
        let end = digits_end(2, 16);
        if let Some(mark) = text.find(['p', 'P']).filter(|&mark| mark == end || text[end..].starts_with('.')) {
            let end = digits_end(mark + 1 + usize::from(text[mark + 1..].starts_with(['+', '-'])), 10);
            return Ok((Number::Float(hexadecimal_float(&text[2..mark], &text[mark + 1..end])?), &text[end..]));
        }
        return Ok((integer(&text[2..end], 16)?, &text[end..]));
    }
    let whole = digits_end(0, 10);
    let mut end = if text[whole..].starts_with('.') { digits_end(whole + 1, 10) } else { whole };
    if text[end..].starts_with(['e', 'E']) {
        end = digits_end(end + 1 + usize::from(text[end + 1..].starts_with(['+', '-'])), 10);
    }
    let value = if end > whole {
        Number::Float(text[..end].parse().map_err(|_| "its exponent has no digits")?)
    } else {
        integer(&text[..end], if text.starts_with('0') { 8 } else { 10 })?
    };
    Ok((value, &text[end..]))
}

fn hexadecimal_float(digits: &str, exponent: &str) -> Result<f64, &'static str> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let add_digit = |value: f64, digit: char| Some(value * 16.0 + f64::from(digit.to_digit(16)?));
    let value = whole.chars().chain(fraction.chars()).try_fold(0.0, add_digit).ok_or("it has two points")?;
    let exponent = exponent.parse::<i32>().map_err(|_| "its exponent has no digits")?;
    let exponent = exponent.saturating_sub(4 * fraction.len() as i32).clamp(-2000, 2000);
    // In two steps, since the power alone may not fit where the product does.
    Ok(value * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// The contents of a string token, with its escapes replaced.
pub fn string(token: &str) -> String {
    let inner = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(token);
    let (mut characters, mut contents) = (inner.chars().peekable(), String::new());
    while let Some(character) = characters.next() {
        if character != '\\' {
            contents.push(character);
            continue;
        }
        let is_hex = characters.next_if_eq(&'x').is_some();
        let (radix, most) = if is_hex { (16, 2) } else { (8, 3) };
        let digits = std::iter::from_fn(|| characters.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        let code = digits.take(most).reduce(|value, digit| value * radix + digit);
        contents.extend(match code {
            Some(code) => char::from_u32(code),
            None => characters.next().map(|escaped| match escaped {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                other => other,
            }),
        });
    }
    contents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_base_and_leaves_the_suffix() {
        assert_eq!(number("0x1Fu"), Ok((Number::Integer(31), "u")));
        assert_eq!(number("017"), Ok((Number::Integer(15), "")));
        assert_eq!(number("09.5e1lf"), Ok((Number::Float(95.0), "lf")));
        assert_eq!(number("1."), Ok((Number::Float(1.0), "")));
        assert_eq!(number("0x1.8p-1f"), Ok((Number::Float(0.75), "f")));
        assert_eq!(number("0x1p-1074"), Ok((Number::Float(f64::from_bits(1)), "")));
        assert!(number("09").is_err() && number("1e+").is_err() && number("0x").is_err());
    }

    #[test]
    fn replaces_escapes() {
        assert_eq!(string(r#""a\n\x41\101\"""#), "a\nAA\"");
    }
}
