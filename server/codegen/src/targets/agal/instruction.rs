//! The instruction set. Each enumeration's values are those of the bytecode.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Stage {
    Vertex = 0,
    Fragment = 1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Opcode {
    Mov = 0x00,
    Add = 0x01,
    Sub = 0x02,
    Mul = 0x03,
    Div = 0x04,
    Min = 0x06,
    Max = 0x07,
    Frc = 0x08,
    Sqt = 0x09,
    Rsq = 0x0a,
    Pow = 0x0b,
    Log = 0x0c,
    Exp = 0x0d,
    Nrm = 0x0e,
    Sin = 0x0f,
    Cos = 0x10,
    Crs = 0x11,
    Dp3 = 0x12,
    Dp4 = 0x13,
    Abs = 0x14,
    Neg = 0x15,
    Sat = 0x16,
    M33 = 0x17,
    M44 = 0x18,
    M34 = 0x19,
    Ddx = 0x1a,
    Ddy = 0x1b,
    Kil = 0x27,
    Tex = 0x28,
    Sge = 0x29,
    Slt = 0x2a,
    Seq = 0x2c,
    Sne = 0x2d,
}

impl Opcode {
    /// Whether each component of the result has a meaning of its own, and so cannot be put in another.
    pub fn has_fixed_result(self) -> bool {
        matches!(self, Opcode::Nrm | Opcode::Crs | Opcode::Tex)
    }

    pub fn is_componentwise(self) -> bool {
        !self.has_fixed_result() && !matches!(self, Opcode::Dp3 | Opcode::Dp4 | Opcode::Kil)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum File {
    Attribute = 0,
    Constant = 1,
    Temporary = 2,
    Output = 3,
    Varying = 4,
    Sampler = 5,
    Depth = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Register {
    pub file: File,
    pub number: u32,
}

impl File {
    pub fn at(self, number: u32) -> Register {
        Register { file: self, number }
    }
}

impl Register {
    pub fn name(self, stage: Stage) -> String {
        let initial = if stage == Stage::Vertex { 'v' } else { 'f' };
        match (self.file, self.number) {
            (File::Attribute, number) => format!("va{number}"),
            (File::Constant, number) => format!("{initial}c{number}"),
            (File::Temporary, number) => format!("{initial}t{number}"),
            (File::Output, _) if stage == Stage::Vertex => "op".into(),
            (File::Output, 0) => "oc".into(),
            (File::Output, number) => format!("oc{number}"),
            (File::Varying, number) => format!("v{number}"),
            (File::Sampler, number) => format!("fs{number}"),
            (File::Depth, _) => "fd".into(),
        }
    }
}

/// `x` is 0.
pub(super) type Component = u8;

pub(super) const IDENTITY: [Component; 4] = [0, 1, 2, 3];
pub(super) const ALL: u8 = 0b1111;

pub(super) fn letters(components: impl IntoIterator<Item = Component>) -> String {
    components.into_iter().map(|component| ['x', 'y', 'z', 'w'][usize::from(component)]).collect()
}

pub(super) fn components(mask: u8) -> impl Iterator<Item = Component> {
    IDENTITY.into_iter().filter(move |component| mask >> component & 1 == 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub register: Register,
    pub swizzle: [Component; 4],
    /// What is added to a constant register's number.
    pub index: Option<(Register, Component)>,
}

/// Filtering and wrapping are left to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sampling {
    pub sampler: u32,
    pub is_cube: bool,
    /// Of the level of detail, in eighths.
    pub bias: i8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    /// With the mask of the components that are written.
    pub destination: Option<(Register, u8)>,
    pub first: Source,
    pub second: Option<Source>,
    pub sampling: Option<Sampling>,
    pub position: ir::Position,
}
