//! The rule that tells Make and Ninja when to compile again.

use std::path::Path;

/// Bytes, since a name need not be UTF-8.
pub fn rule<'a>(target: &Path, inputs: impl Iterator<Item = &'a Path>) -> Vec<u8> {
    let mut rule = Vec::new();
    push_escaped(&mut rule, target);
    rule.push(b':');
    for input in inputs {
        rule.push(b' ');
        push_escaped(&mut rule, input);
    }
    rule.push(b'\n');
    rule
}

fn push_escaped(rule: &mut Vec<u8>, path: &Path) {
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b' ' | b'#' => rule.extend([b'\\', byte]),
            b'$' => rule.extend(b"$$"),
            b'\\' if cfg!(windows) => rule.push(b'/'),
            _ => rule.push(byte),
        }
    }
}
