//! What each version has room for.

use std::fmt;

use serde::{Serialize, Serializer};

use super::instruction::{File, Instruction, Opcode, Stage};
use crate::Failure;
use crate::targets::obstacle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// For Stage3D's baseline profiles.
    V1 = 1,
    /// For the standard ones.
    V2 = 2,
    /// For the standard extended one.
    V3 = 3,
}

const VERSIONS: [Version; 3] = [Version::V1, Version::V2, Version::V3];

impl Version {
    pub const USUAL: Version = Version::V2;

    pub fn numbered(number: u8) -> Option<Version> {
        VERSIONS.into_iter().find(|&version| version as u8 == number)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AGAL {}", *self as u32)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(*self as u32)
    }
}

pub(super) fn check(
    instructions: &[Instruction],
    constants: u32,
    version: Version,
    stage: Stage,
) -> Result<(), Failure> {
    let registers = instructions.iter().flat_map(|it| {
        let sources = [Some(it.first), it.second].into_iter().flatten();
        let read = sources.flat_map(|source| [Some(source.register), source.index.map(|(register, _)| register)]);
        read.chain([it.destination.map(|(register, _)| register), it.sampling.map(|it| File::Sampler.at(it.sampler))])
    });
    let mut counts = [0; File::Depth as usize + 1];
    for register in registers.flatten() {
        counts[register.file as usize] = register.number.saturating_add(1).max(counts[register.file as usize]);
    }
    let count = |file: File| counts[file as usize];
    let derivatives = instructions.iter().filter(|it| matches!(it.opcode, Opcode::Ddx | Opcode::Ddy)).count();
    let needs = [
        ("instructions", instructions.len() as u32, [200, 1024, 2048]),
        ("temporary registers", count(File::Temporary), [8, 26, 26]),
        ("constant registers", constants, if stage == Stage::Vertex { [128, 250, 250] } else { [28, 64, 200] }),
        ("attributes", count(File::Attribute), [8, 8, 16]),
        ("varyings", count(File::Varying), [8, 10, 10]),
        ("samplers", count(File::Sampler), [8, 16, 16]),
        ("colour outputs", count(File::Output), [1, 4, 4]),
        ("depth outputs", count(File::Depth), [0, 1, 1]),
        ("derivatives", derivatives as u32, [0, u32::MAX, u32::MAX]),
    ];
    let limit = |limits: &[u32; 3], version: Version| limits[version as usize - 1];
    let excesses = needs.iter().filter(|(_, count, limits)| *count > limit(limits, version));
    let excesses: Vec<_> = excesses
        .map(|(what, count, limits)| format!("{what}: {count} needed, {} allowed", limit(limits, version)))
        .collect();
    if excesses.is_empty() {
        return Ok(());
    }
    let fits = |&version: &Version| needs.iter().all(|(_, count, limits)| *count <= limit(limits, version));
    let hint = VERSIONS.into_iter().find(fits).map(|version| format!(" (it fits {version})")).unwrap_or_default();
    Err(obstacle(excesses.join("; ") + &hint))
}
