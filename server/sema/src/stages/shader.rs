//! What one entry point shows to the other stages, whatever its language.
//!
//! It holds no positions and, of the code, only what is used, so most edits leave it as it was.

use syntax::{Anchor, Symbol};
use workspace::Stage;

use super::api::Api;
use crate::qualifiers::Semantic;
use crate::types::Ty;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Shader {
    pub name: Symbol,
    pub stage: Stage,
    pub api: Api,
    pub at: Place,
    /// In order of declaration, with blocks and structs of semantics taken apart.
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub resources: Vec<Resource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub anchor: Anchor,
    /// A member of a type, which is looked for only once there is something to say. `anchor` stands in for it.
    pub member: Option<(Ty, u32)>,
}

impl From<Anchor> for Place {
    fn from(anchor: Anchor) -> Place {
        Place { anchor, member: None }
    }
}

/// What is declared with a name and a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub name: Symbol,
    pub ty: Ty,
    /// As its language spells it.
    pub type_name: String,
    pub at: Place,
    /// Code that the entry point reaches names it.
    pub is_used: bool,
}

/// An input or output. Its type lacks the dimension that counts vertices.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Varying {
    pub declared: Declaration,
    pub block: Option<Symbol>,
    pub location: Option<u32>,
    /// The location follows from the order of declaration.
    pub is_location_implied: bool,
    pub component: u32,
    pub semantic: Option<Semantic>,
    pub interpolation: Interpolation,
    /// `None` where the language does not say.
    pub rate: Option<Rate>,
    /// The pipeline itself writes or reads it, as with a position or an output that is captured.
    pub is_for_pipeline: bool,
}

impl Varying {
    pub fn new(declared: Declaration, interpolation: Interpolation) -> Varying {
        Varying {
            declared,
            block: None,
            location: None,
            is_location_implied: false,
            component: 0,
            semantic: None,
            interpolation,
            rate: None,
            is_for_pipeline: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interpolation {
    pub method: Method,
    /// Where a sample is taken, if that is not the default.
    pub sampling: Option<&'static str>,
    /// The method, as its language spells it.
    pub word: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Perspective,
    Linear,
    Flat,
    /// The fragment shader gets the value of each vertex.
    None,
}

/// What has one value of a varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rate {
    Vertex,
    Patch,
    Primitive,
}

/// What the host supplies. A block goes by the block's name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resource {
    pub declared: Declaration,
    pub kind: Kind,
    /// The set and the number, unless they are left to the compiler.
    pub binding: Option<(u32, u32)>,
    /// The binding comes from a register, and the build may shift each kind of register apart.
    pub may_be_shifted: bool,
    /// The members of a buffer.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A uniform outside any block.
    Value,
    UniformBuffer,
    StorageBuffer,
    PushConstants,
    Texture,
    Sampler,
    TextureWithSampler,
    StorageImage,
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub declared: Declaration,
    pub bytes: std::ops::Range<u32>,
    /// For matrices, whether they are stored row by row, as SPIR-V counts rows.
    pub is_row_major: bool,
}
