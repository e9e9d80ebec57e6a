//! What `Program3D.upload` takes: a header of 7 bytes, and 24 for each instruction.

use super::Version;
use super::instruction::{File, Instruction, Sampling, Source, Stage};

const MAGIC: u8 = 0xa0;
const STAGE_TAG: u8 = 0xa1;
const IS_INDIRECT: u64 = 1 << 63;
const IS_CUBE: u64 = 1 << 44;
/// The host's `setSamplerStateAt` decides.
const IGNORE_SAMPLER: u64 = 4 << 48;

pub(super) fn write(instructions: &[Instruction], version: Version, stage: Stage) -> Vec<u8> {
    let mut bytes = vec![MAGIC];
    bytes.extend((version as u32).to_le_bytes());
    bytes.extend([STAGE_TAG, stage as u8]);
    for instruction in instructions {
        let destination =
            instruction.destination.map(|(to, mask)| to.number | u32::from(mask) << 16 | (to.file as u32) << 24);
        bytes.extend((instruction.opcode as u32).to_le_bytes());
        bytes.extend(destination.unwrap_or(0).to_le_bytes());
        bytes.extend(source(instruction.first).to_le_bytes());
        bytes.extend(instruction.second.map(source).or(instruction.sampling.map(sampler)).unwrap_or(0).to_le_bytes());
    }
    bytes
}

fn source(Source { register, swizzle, index }: Source) -> u64 {
    let swizzle = swizzle.iter().rev().fold(0, |bits, &component| bits << 2 | u64::from(component));
    let address = match index {
        None => u64::from(register.number),
        Some((index, component)) => {
            let index = u64::from(index.number) | (index.file as u64) << 40 | u64::from(component) << 48;
            index | u64::from(register.number) << 16 | IS_INDIRECT
        }
    };
    address | swizzle << 24 | (register.file as u64) << 32
}

fn sampler(Sampling { sampler, is_cube, bias }: Sampling) -> u64 {
    let flags = IGNORE_SAMPLER | if is_cube { IS_CUBE } else { 0 };
    u64::from(sampler) | u64::from(bias.cast_unsigned()) << 16 | (File::Sampler as u64) << 32 | flags
}
