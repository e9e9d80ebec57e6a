//! Reads a binary module.

use std::fmt;

use crate::decode::{Decoder, MAX_BOUND};
use crate::load::Loader;
use crate::{Module, Version};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// The offset of the offending word, counted from 0.
    pub word: usize,
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at word {}: {}", self.word, self.message)
    }
}

impl std::error::Error for ReadError {}

const HEADER_WORDS: usize = 5;

fn error(word: usize, message: impl Into<String>) -> ReadError {
    ReadError { word, message: message.into() }
}

/// Reads a binary of either byte order. Each instruction's position is its word offset, and
/// [`Module::source`] maps positions to the lines that `OpLine` gave them.
///
/// This checks the encoding only. Verify the module before handing it to a pass.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let big_endian = chunks.first().is_some_and(|&first| u32::from_be_bytes(first) == spirv::MAGIC_NUMBER);
    let word = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
    let words: Vec<u32> = chunks.iter().map(|&chunk| word(chunk)).collect();
    if !rest.is_empty() && words.first() == Some(&spirv::MAGIC_NUMBER) {
        return Err(error(words.len(), "the module ends in the middle of a word"));
    }
    read_words(&words)
}

/// As [`read`], from words.
pub fn read_words(words: &[u32]) -> Result<Module, ReadError> {
    if words.first() != Some(&spirv::MAGIC_NUMBER) {
        return Err(error(0, "this is not SPIR-V: it doesn't start with the magic number"));
    }
    let &[_, version, _, bound, _, ..] = words else { return Err(error(words.len(), "the header is cut short")) };
    let version = Version::new((version >> 16) as u8, (version >> 8) as u8);
    if !(Version::V1_0..=Version::V1_6).contains(&version) {
        return Err(error(1, format!("unknown SPIR-V version {version}")));
    }
    if bound > MAX_BOUND {
        return Err(error(3, format!("the id bound {bound} is above the limit of {MAX_BOUND}")));
    }
    let (mut decoder, mut loader) = (Decoder::default(), Loader::new(version));
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at) {
        let length = (first >> 16) as usize;
        let operands = match words.get(at + 1..at + length) {
            Some(operands) => operands,
            None if length == 0 => return Err(error(at, "an instruction has a word count of 0")),
            None => return Err(error(at, format!("an instruction of {length} words runs past the module's end"))),
        };
        let inst = decoder.decode(first & 0xFFFF, operands, bound).map_err(|message| error(at, message))?;
        loader.push(inst.at(at as u32)).map_err(|message| error(at, message))?;
        at += length;
    }
    match loader.finish(decoder.highest_id + 1) {
        (module, None) => Ok(module),
        (_, Some(complaint)) => Err(error(words.len(), complaint)),
    }
}
