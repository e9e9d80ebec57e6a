//! Texture types and texel formats.

use std::fmt;

use super::{Access, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub class: TextureClass,
    pub dimension: Dimension,
    pub is_arrayed: bool,
    pub texel: Scalar,
    pub access: Access,
    /// For a storage texture, an index into [`FORMATS`].
    format: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureClass {
    Sampled,
    Multisampled,
    Depth,
    DepthMultisampled,
    Storage,
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
}

/// Each with what follows `texture_` in its name.
const KINDS: [(&str, TextureClass, Dimension, bool); 17] = {
    use Dimension::*;
    use TextureClass::*;
    [
        ("1d", Sampled, One, false),
        ("2d", Sampled, Two, false),
        ("2d_array", Sampled, Two, true),
        ("3d", Sampled, Three, false),
        ("cube", Sampled, Cube, false),
        ("cube_array", Sampled, Cube, true),
        ("multisampled_2d", Multisampled, Two, false),
        ("depth_2d", Depth, Two, false),
        ("depth_2d_array", Depth, Two, true),
        ("depth_cube", Depth, Cube, false),
        ("depth_cube_array", Depth, Cube, true),
        ("depth_multisampled_2d", DepthMultisampled, Two, false),
        ("storage_1d", Storage, One, false),
        ("storage_2d", Storage, Two, false),
        ("storage_2d_array", Storage, Two, true),
        ("storage_3d", Storage, Three, false),
        ("external", External, Two, false),
    ]
};

#[rustfmt::skip]
const FORMATS: [&str; 41] = [
    "r8unorm", "r8snorm", "r8uint", "r8sint", "rg8unorm", "rg8snorm", "rg8uint", "rg8sint",
    "rgba8unorm", "rgba8snorm", "rgba8uint", "rgba8sint", "bgra8unorm",
    "r16unorm", "r16snorm", "r16uint", "r16sint", "r16float",
    "rg16unorm", "rg16snorm", "rg16uint", "rg16sint", "rg16float",
    "rgba16unorm", "rgba16snorm", "rgba16uint", "rgba16sint", "rgba16float",
    "r32uint", "r32sint", "r32float", "rg32uint", "rg32sint", "rg32float", "rgba32uint", "rgba32sint", "rgba32float",
    "rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat", "r64uint",
];

/// What a shader reads from a texel of this format, if it is one.
pub fn texel_of_format(format: &str) -> Option<Scalar> {
    FORMATS.contains(&format).then(|| match format {
        "r64uint" => Scalar::U64,
        _ if format.ends_with("uint") => Scalar::U32,
        _ if format.ends_with("sint") => Scalar::I32,
        _ => Scalar::F32,
    })
}

impl Texture {
    /// One of `f32` that can be read, until its template says otherwise.
    pub fn named(name: &str) -> Option<Texture> {
        let suffix = name.strip_prefix("texture_")?;
        let &(_, class, dimension, is_arrayed) = KINDS.iter().find(|kind| kind.0 == suffix)?;
        Some(Texture { class, dimension, is_arrayed, texel: Scalar::F32, access: Access::Read, format: 0 })
    }

    pub fn with_format(self, format: &str, access: Access) -> Option<Texture> {
        let index = FORMATS.iter().position(|known| *known == format)?;
        Some(Texture { texel: texel_of_format(format)?, access, format: index as u8, ..self })
    }

    /// Whether the two differ in their templates at most.
    pub fn is_like(self, other: Texture) -> bool {
        (self.class, self.dimension, self.is_arrayed) == (other.class, other.dimension, other.is_arrayed)
    }

    pub fn is_depth(self) -> bool {
        matches!(self.class, TextureClass::Depth | TextureClass::DepthMultisampled)
    }

    pub fn has_template(self) -> bool {
        !self.is_depth() && self.class != TextureClass::External
    }
}

impl fmt::Display for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = KINDS.iter().find(|kind| (kind.1, kind.2, kind.3) == (self.class, self.dimension, self.is_arrayed));
        write!(f, "texture_{}", kind.map_or("", |kind| kind.0))?;
        match self.class {
            TextureClass::Storage => write!(f, "<{}, {}>", FORMATS[usize::from(self.format)], self.access.name()),
            _ if self.has_template() => write!(f, "<{}>", self.texel.name()),
            _ => Ok(()),
        }
    }
}
