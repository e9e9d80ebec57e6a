//! Splits assembly text into words.

use std::ops::Range;

/// The byte ranges of the words of `text`, comments included. A word ends at white space or a `;`,
/// except inside quotes or after a backslash.
pub(super) fn words(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut words = Vec::new();
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    while let Some(&first) = bytes.get(at) {
        let rest = &bytes[at..];
        let length = match first {
            b';' => rest.iter().position(|&byte| byte == b'\n' || byte == b'\r').unwrap_or(rest.len()),
            _ => word_length(rest),
        };
        if length > 0 {
            words.push(at..at + length);
        }
        at += length.max(1);
    }
    words
}

fn word_length(bytes: &[u8]) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    let ends_word = |&byte: &u8| {
        let was_escaped = std::mem::take(&mut escaped);
        match byte {
            _ if was_escaped => {}
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ => return !quoted && (byte == b';' || byte.is_ascii_whitespace()),
        }
        false
    };
    bytes.iter().position(ends_word).unwrap_or(bytes.len())
}

/// The contents of a quoted string, if `word` is exactly one.
pub(super) fn unquote(word: &str) -> Option<String> {
    let mut chars = word.strip_prefix('"')?.chars();
    let mut contents = String::new();
    loop {
        match chars.next()? {
            '"' => return chars.next().is_none().then_some(contents),
            '\\' => contents.push(chars.next()?),
            c => contents.push(c),
        }
    }
}
