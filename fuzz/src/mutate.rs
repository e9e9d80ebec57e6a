//! Changes that keep most of an input meaningful. A changed byte seldom gets past the lexer.

use std::ops::Range;

use fastrand::Rng;

const EDGES: &str = "0 1 -1 2 3 4 5 32 64 65536 2147483647 2147483648 4294967295u 0xffffffffffffffff 1e39 0.0 true [] \
    [0] [2] () {} , ; = * & . .x .xy ## :: < > ? : \\ \" é 😀";

/// Runs of word characters, and each other character that is not white space.
fn words(text: &[u8]) -> Vec<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%".contains(byte);
    let mut words = pieces(text.chunk_by(|a, b| is_word(a) && is_word(b)));
    words.retain(|word| !text[word.start].is_ascii_whitespace());
    words
}

fn pieces<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |part: &[u8]| {
        end += part.len();
        end - part.len()..end
    };
    parts.map(next).collect()
}

/// Replaces, repeats or drops a word or a line.
pub fn text(input: &[u8], dice: &mut Rng) -> Option<Vec<u8>> {
    let parts = if dice.u8(..4) == 0 { pieces(input.split_inclusive(|&byte| byte == b'\n')) } else { words(input) };
    let at = dice.choice(&parts)?.clone();
    let is_name = |part: &Range<usize>| input[part.start].is_ascii_alphabetic();
    let alike: Vec<_> = parts.iter().filter(|part| is_name(part) == is_name(&at)).collect();
    let (old, other) = (&input[at.clone()], &input[dice.choice(alike)?.clone()]);
    let edge = dice.choice(EDGES.split(' ').collect::<Vec<_>>())?.as_bytes();
    let new = match dice.u8(..8) {
        0 => Vec::new(),
        1 => [other, b" ", old].concat(),
        2 => [old, b" ", edge].concat(),
        3 => edge.to_vec(),
        _ => other.to_vec(),
    };
    Some([&input[..at.start], &new, &input[at.end..]].concat())
}

/// Replaces a word of a SPIR-V module with another of its words, or with a small number.
pub fn module(input: &[u8], dice: &mut Rng) -> Option<Vec<u8>> {
    let mut words = input.as_chunks::<4>().0.to_vec();
    let new = if dice.bool() { *dice.choice(&words)? } else { dice.u32(..48).to_le_bytes() };
    let at = dice.choice(0..words.len())?;
    words[at] = new;
    Some(words.concat())
}
