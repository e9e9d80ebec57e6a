//! Settings of a whole stage, such as its workgroup size or the primitive that it takes.

use syntax::Anchor;
use workspace::Stage;

use crate::qualifiers::{Flags, Qualifiers, Storage};
use crate::types::{Length, Ty};

const MAX_PATCH_VERTICES: u32 = 32;

/// What a mode decides. Two modes of one aspect must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    WorkgroupSize(u8),
    /// The id of the specialisation constant that overrides one axis of the size.
    WorkgroupSizeId(u8),
    InputPrimitive,
    OutputPrimitive,
    OutputVertices,
    OutputPrimitives,
    Invocations,
    Spacing,
    Winding,
    Depth,
    Interlock,
    /// A mode that is simply on.
    Switch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub aspect: Aspect,
    /// The SPIR-V execution mode, if it has one of its own.
    pub spirv: &'static str,
    pub value: Option<u32>,
    pub at: Anchor,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Modes(pub Vec<Mode>);

impl Modes {
    pub fn find(&self, aspect: Aspect) -> Option<&Mode> {
        self.0.iter().find(|mode| mode.aspect == aspect)
    }

    pub fn value(&self, aspect: Aspect) -> Option<u32> {
        self.find(aspect)?.value
    }

    /// For a variable with one element for each vertex or primitive: how many, once that is declared.
    pub fn arrayed_length(&self, stage: Option<Stage>, qualifiers: &Qualifiers) -> Option<Length> {
        let length = match (stage?, qualifiers.storage) {
            _ if qualifiers.has(Flags::PATCH) => return None,
            (Stage::TessControl | Stage::TessEval, Storage::Input) => Some(MAX_PATCH_VERTICES),
            (Stage::Geometry, Storage::Input) => self.find(Aspect::InputPrimitive).map(|mode| match mode.spirv {
                "InputPoints" => 1,
                "InputLines" => 2,
                "InputLinesAdjacency" => 4,
                "InputTrianglesAdjacency" => 6,
                _ => 3,
            }),
            (Stage::Mesh, Storage::Output) if qualifiers.has(Flags::PER_PRIMITIVE) => {
                self.value(Aspect::OutputPrimitives)
            }
            (Stage::TessControl | Stage::Mesh, Storage::Output) => self.value(Aspect::OutputVertices),
            (Stage::Fragment, Storage::Input) if qualifiers.has(Flags::PER_VERTEX) => Some(3),
            _ => return None,
        };
        Some(length.map_or(Length::Unsized, |length| Length::Fixed(length.max(1))))
    }

    /// The type with its outer dimension filled in, where the stage decides it.
    pub fn sized(&self, stage: Option<Stage>, qualifiers: &Qualifiers, ty: Ty) -> Ty {
        match (ty.as_array(), self.arrayed_length(stage, qualifiers)) {
            (Some((element, Length::Unsized)), Some(length)) => Ty::array(element, length),
            _ => ty,
        }
    }
}
