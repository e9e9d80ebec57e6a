//! Address spaces, and how types are laid out in them.

use super::{Member, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Function,
    Private,
    Workgroup,
    Uniform,
    Storage,
    Immediate,
    Handle,
    TaskPayload,
    RayPayload,
    IncomingRayPayload,
}

impl Space {
    /// Those that a program can spell.
    pub const NAMED: [Space; 9] = {
        use Space::*;
        [Function, Private, Workgroup, Uniform, Storage, Immediate, TaskPayload, RayPayload, IncomingRayPayload]
    };

    pub fn name(self) -> &'static str {
        match self {
            Space::Function => "function",
            Space::Private => "private",
            Space::Workgroup => "workgroup",
            Space::Uniform => "uniform",
            Space::Storage => "storage",
            Space::Immediate => "immediate",
            Space::Handle => "handle",
            Space::TaskPayload => "task_payload",
            Space::RayPayload => "ray_payload",
            Space::IncomingRayPayload => "incoming_ray_payload",
        }
    }

    pub fn default_access(self) -> Access {
        if self.is_bound() || self == Space::Immediate { Access::Read } else { Access::ReadWrite }
    }

    /// Whether its variables have a group and a binding.
    pub fn is_bound(self) -> bool {
        matches!(self, Space::Uniform | Space::Storage | Space::Handle)
    }

    /// Whether the host sees its bytes.
    pub fn is_shared_with_host(self) -> bool {
        matches!(self, Space::Uniform | Space::Storage | Space::Immediate)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    /// naga's, for storage textures.
    Atomic,
}

impl Access {
    pub const ALL: [Access; 4] = [Access::Read, Access::Write, Access::ReadWrite, Access::Atomic];

    pub fn name(self) -> &'static str {
        match self {
            Access::Read => "read",
            Access::Write => "write",
            Access::ReadWrite => "read_write",
            Access::Atomic => "atomic",
        }
    }
}

/// In bytes. A size stops growing at `u32::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
}

fn aligned(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Layout {
    pub fn stride(self) -> u32 {
        aligned(self.size, self.align)
    }

    pub(super) fn repeated(self, count: u32) -> Layout {
        Layout { size: self.stride().saturating_mul(count), ..self }
    }
}

/// Gives each member its offset, and returns the layout of them all.
pub(super) fn place(members: &mut [Member]) -> Layout {
    let (mut end, mut align) = (0, 1);
    for member in members {
        member.offset = aligned(end, member.layout.align);
        end = member.offset.saturating_add(member.layout.size);
        align = align.max(member.layout.align);
    }
    Layout { size: aligned(end, align), align }
}

impl Ty {
    /// An array whose length is not known counts as empty.
    pub fn layout(self) -> Layout {
        match self {
            Ty::Scalar(scalar) | Ty::Atomic(scalar) => Layout { size: scalar.bits() / 8, align: scalar.bits() / 8 },
            Ty::Vector(width, scalar) => {
                let (width, bytes) = (u32::from(width), scalar.bits() / 8);
                Layout { size: width * bytes, align: width.next_power_of_two() * bytes }
            }
            Ty::Matrix(columns, rows, scalar) => Ty::Vector(rows, scalar).layout().repeated(columns.into()),
            Ty::Array(array) => array.facts.layout,
            Ty::Struct(definition) => definition.facts.layout,
            Ty::Buffer(bytes) => Layout { size: bytes.fixed().unwrap_or(0), align: 4 },
            _ => Layout { size: 0, align: 1 },
        }
    }
}
