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
    /// One of Skia's runtime effects. It is named in place of a stage, and becomes a fragment shader.
    Effect, "a runtime effect" {
        Shader = "shader",
        ColorFilter = "color-filter",
        Blender = "blender",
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

named_values! {
    /// A program that adds declarations to the shaders that it is given.
    HostPreset, "a host" {
        None = "none",
        Shadertoy = "shadertoy",
        Three = "three",
        Flutter = "flutter",
        Libretro = "libretro",
    }
}

named_values! {
    /// What to make of a warning or a hint.
    Level, "a level" {
        Allow = "allow",
        Hint = "hint",
        Warning = "warning",
        Error = "error",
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
    pub effect: Option<Effect>,
    pub has_rt_flip: Option<bool>,
    pub declares_clockwise: Option<bool>,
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
    pub has_16_bit_types: Option<bool>,
    pub shifts: Vec<Shift>,
    /// The folder that each start of an include's path stands for.
    pub include_prefixes: Vec<(String, PathBuf)>,
    /// Files that are read as if included at the top.
    pub preludes: Vec<PathBuf>,
    pub host: Option<HostPreset>,
    pub variant: Option<String>,
    /// By the name of the code.
    pub levels: Vec<(String, Level)>,
}

impl SourceOptions {
    /// Takes the name of a stage or of a runtime effect.
    pub fn set_stage(&mut self, name: &str) -> Result<(), String> {
        (self.stage, self.effect) = match name.parse() {
            Ok(effect) => (None, Some(effect)),
            Err(_) => (Some(name.parse()?), None),
        };
        Ok(())
    }

    /// These options, and those of `below` wherever these are silent. Lists are joined.
    pub fn over(&self, below: &SourceOptions) -> SourceOptions {
        fn joined<T: Clone>(first: &[T], second: &[T]) -> Vec<T> {
            [first, second].concat()
        }
        fn by_name<T: Clone>(above: &[(String, T)], below: &[(String, T)]) -> Vec<(String, T)> {
            let kept = below.iter().filter(|(name, _)| above.iter().all(|(other, _)| other != name));
            kept.chain(above).cloned().collect()
        }
        let same_registers =
            |shift: &&Shift| self.shifts.iter().any(|it| (it.register, it.space) == (shift.register, shift.space));
        SourceOptions {
            language: self.language.or(below.language),
            // A profile names a stage too.
            stage: self.stage.or(below.stage.filter(|_| self.profile.is_none())),
            effect: self.effect.or(below.effect.filter(|_| self.stage.is_none())),
            has_rt_flip: self.has_rt_flip.or(below.has_rt_flip),
            declares_clockwise: self.declares_clockwise.or(below.declares_clockwise),
            std: self.std.clone().or_else(|| below.std.clone()),
            target_env: self.target_env.or(below.target_env),
            defines: by_name(&self.defines, &below.defines),
            include_dirs: joined(&self.include_dirs, &below.include_dirs),
            entry_point: self.entry_point.clone().or_else(|| below.entry_point.clone()),
            profile: self.profile.or(below.profile),
            layout: self.layout.or(below.layout),
            has_16_bit_types: self.has_16_bit_types.or(below.has_16_bit_types),
            shifts: below.shifts.iter().filter(|shift| !same_registers(shift)).chain(&self.shifts).copied().collect(),
            include_prefixes: by_name(&self.include_prefixes, &below.include_prefixes),
            preludes: joined(&below.preludes, &self.preludes),
            host: self.host.or(below.host),
            variant: self.variant.clone().or_else(|| below.variant.clone()),
            levels: by_name(&self.levels, &below.levels),
        }
    }
}

/// `NAME[=VALUE]`.
pub fn parse_define(text: &str) -> Result<(String, String), String> {
    let (head, value) = text.split_once('=').unwrap_or((text, "1"));
    // A function-like macro has its parameters before the `=`.
    let name = head.split('(').next().unwrap_or_default();
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character == '_' || character.is_alphanumeric());
    if is_name { Ok((head.to_owned(), value.to_owned())) } else { Err(format!("`{text}` does not start with a name")) }
}

/// The version of any language.
pub fn parse_standard(text: &str) -> Result<String, String> {
    const HLSL_AND_OPENCL: [&str; 7] = ["2016", "2017", "2018", "2021", "CL1.2", "CL2.0", "CL3.0"];
    if !HLSL_AND_OPENCL.contains(&text) && text != crate::sksl::UNLIMITED_VERSION {
        text.parse::<crate::glsl::Version>()?;
    }
    Ok(text.to_owned())
}
