//! What the user can say about how a source is to be read.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::hlsl::{Profile, Shift};

/// An enum whose values have fixed names on the command line and in the protocol.
macro_rules! named_values {
    ($(#[$attribute:meta])* $name:ident, $what:literal { $($value:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($value),*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$value),*];

            pub fn name(self) -> &'static str {
                match self {
                    $($name::$value => $text),*
                }
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<$name, String> {
                match text {
                    $($text => Ok($name::$value),)*
                    _ => Err(format!("`{text}` is not {}; expected one of {}", $what, [$($text),*].join(", "))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

named_values! {
    Language, "a language" {
        Glsl = "glsl",
        Hlsl = "hlsl",
        Wgsl = "wgsl",
        Sksl = "sksl",
        OpenCl = "opencl",
        SpirvAssembly = "spvasm",
        SpirvBinary = "spv",
    }
}

named_values! {
    Stage, "a stage" {
        Vertex = "vertex",
        TessControl = "tess-control",
        TessEval = "tess-eval",
        Geometry = "geometry",
        Fragment = "fragment",
        Compute = "compute",
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "raygen",
        Intersection = "intersection",
        AnyHit = "any-hit",
        ClosestHit = "closest-hit",
        Miss = "miss",
        Callable = "callable",
    }
}

named_values! {
    TargetEnv, "a target" {
        Vulkan10 = "vulkan1.0",
        Vulkan11 = "vulkan1.1",
        Vulkan12 = "vulkan1.2",
        Vulkan13 = "vulkan1.3",
        Vulkan14 = "vulkan1.4",
        OpenGl = "opengl",
        Direct3d = "d3d",
        Spirv10 = "spv1.0",
        Spirv11 = "spv1.1",
        Spirv12 = "spv1.2",
        Spirv13 = "spv1.3",
        Spirv14 = "spv1.4",
        Spirv15 = "spv1.5",
        Spirv16 = "spv1.6",
    }
}

named_values! {
    /// HLSL's choices besides the default, which is std140 and std430 with vectors packed more tightly.
    BufferLayout, "a layout" {
        Direct3d = "dx",
        OpenGl = "gl",
        Scalar = "scalar",
    }
}

impl Stage {
    pub fn is_ray_tracing(self) -> bool {
        use Stage::*;
        matches!(self, RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable)
    }

    pub fn has_workgroups(self) -> bool {
        matches!(self, Stage::Compute | Stage::Task | Stage::Mesh)
    }
}

impl TargetEnv {
    pub const DEFAULT: TargetEnv = TargetEnv::Vulkan13;

    /// The `x` of the SPIR-V 1.x that is written for this target.
    pub fn spirv_minor_version(self) -> u8 {
        use TargetEnv::*;
        match self {
            Vulkan10 | Spirv10 => 0,
            Spirv11 => 1,
            Spirv12 => 2,
            Vulkan11 | Spirv13 => 3,
            Spirv14 => 4,
            Vulkan12 | Spirv15 => 5,
            Vulkan13 | Vulkan14 | OpenGl | Direct3d | Spirv16 => 6,
        }
    }

    pub fn is_vulkan(self) -> bool {
        self.name().starts_with("vulkan")
    }
}

/// Whatever is `None` is inferred from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceOptions {
    pub language: Option<Language>,
    pub stage: Option<Stage>,
    /// The language's version, for a file that does not state one.
    pub std: Option<String>,
    pub target_env: Option<TargetEnv>,
    /// Names and replacements.
    pub defines: Vec<(String, String)>,
    /// Absolute paths.
    pub include_dirs: Vec<PathBuf>,
    /// Any function of HLSL's can be one, so the checker must know.
    pub entry_point: Option<String>,
    pub profile: Option<Profile>,
    pub layout: Option<BufferLayout>,
    pub has_16_bit_types: bool,
    pub shifts: Vec<Shift>,
}
