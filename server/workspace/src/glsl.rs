//! What must be known of a GLSL file before it is preprocessed: version, stage and predefined macros.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use syntax::Source;
use syntax::preprocess::Macros;

use crate::{Settings, Stage, TargetEnv};

const EXTENSIONS: &str = include_str!("../../../grammar/glsl/extensions.txt");
const UNSUPPORTED_EXTENSIONS: &str = include_str!("../../../grammar/glsl/unsupported-extensions.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub number: u32,
    pub profile: Profile,
}

impl Version {
    pub(crate) const NEWEST: Version = Version { number: 460, profile: Profile::Core };

    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    /// Whether it has the fixed-function names and the qualifiers that Vulkan's GLSL lacks.
    pub fn is_legacy(self) -> bool {
        self.number < 140 || self.profile == Profile::Compatibility
    }
}

impl FromStr for Version {
    type Err = String;

    /// Takes `450`, `450 core` and `310es`.
    fn from_str(text: &str) -> Result<Version, String> {
        let (digits, profile) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let number = digits.parse().unwrap_or(0);
        let is_desktop = matches!(number, 110 | 120 | 130 | 140 | 150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460);
        let profile = match (number, profile.trim()) {
            (100, "") | (300 | 310 | 320, "es") => Profile::Es,
            (_, "") if is_desktop => Profile::Core,
            (150.., "core") if is_desktop => Profile::Core,
            (150.., "compatibility") if is_desktop => Profile::Compatibility,
            _ => return Err(format!("`{text}` is not a version of GLSL, such as `460` or `310 es`")),
        };
        Ok(Version { number, profile })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, suffix) = match self.profile {
            Profile::Core => ("", ""),
            Profile::Compatibility => ("", " with the compatibility profile"),
            Profile::Es => ("ES ", ""),
        };
        write!(f, "GLSL {prefix}{}.{:02}{suffix}", self.number / 100, self.number % 100)
    }
}

/// The extensions that we compile. Each line is one, and then those that it turns on.
pub fn extensions() -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    // Every edit asks.
    static SPLIT: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let lines = EXTENSIONS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
    });
    SPLIT.iter().map(|(name, implied)| (*name, implied.split_ascii_whitespace()))
}

/// Whether a compiler for this version would offer the extension: ES and desktop GLSL each have their own.
pub fn is_offered(extension: &str, version: Version) -> bool {
    const FOR_ES: &[&str] = &[
        "blend_func_extended",
        "clip_cull_distance",
        "conservative_depth",
        "draw_buffers",
        "frag_depth",
        "geometry_point_size",
        "geometry_shader",
        "gpu_shader5",
        "shader_implicit_conversions",
        "shader_io_blocks",
        "shader_texture_lod",
        "shadow_samplers",
        "tessellation_point_size",
        "tessellation_shader",
        "texture_buffer",
        "texture_cube_map_array",
    ];
    match extension.strip_prefix("GL_").and_then(|name| name.split_once('_')) {
        Some(("ARB" | "AMD", _)) | Some(("EXT", "texture_array" | "draw_instanced")) => !version.is_es(),
        Some(("OES" | "ANDROID" | "ANGLE", _)) => version.is_es(),
        Some(("EXT", name)) => version.is_es() || !FOR_ES.contains(&name),
        _ => true,
    }
}

pub fn is_unsupported_extension(name: &str) -> bool {
    UNSUPPORTED_EXTENSIONS.lines().any(|line| line == name)
}

/// A malformed `#version`, which the checker reports, counts as the newest.
pub(crate) fn stated_version(source: &Source) -> Option<Version> {
    let directive =
        source.outer_directives().find(|tokens| tokens.first().is_some_and(|name| name.is_word("version")))?;
    let words: Vec<_> = directive[1..].iter().map(|token| token.spelling()).collect();
    Some(words.join(" ").parse().unwrap_or(Version::NEWEST))
}

pub(crate) fn version_of_contents(source: &Source) -> Version {
    let is_legacy = source.tokens().zip(source.tokens().skip(1)).any(|(token, next)| match token.spelling() {
        "attribute" | "varying" | "gl_FragColor" | "gl_FragData" | "gl_Vertex" | "gl_TexCoord" | "ftransform" => true,
        "texture2D" | "textureCube" => next.spelling() == "(",
        _ => false,
    });
    if is_legacy { Version { number: 120, profile: Profile::Core } } else { Version::NEWEST }
}

/// The stage that the file's words point to. Where several do, the most particular wins.
pub(crate) fn stage_of_contents(source: &Source) -> Option<Stage> {
    const TELLTALES: &[(Stage, &[&str])] = &[
        (Stage::Mesh, &["SetMeshOutputsEXT"]),
        (Stage::Task, &["EmitMeshTasksEXT"]),
        (Stage::Intersection, &["reportIntersectionEXT"]),
        (Stage::AnyHit, &["ignoreIntersectionEXT", "terminateRayEXT"]),
        (Stage::Callable, &["callableDataInEXT"]),
        (Stage::ClosestHit, &["hitAttributeEXT", "gl_HitTEXT", "gl_InstanceCustomIndexEXT"]),
        (Stage::Miss, &["rayPayloadInEXT"]),
        (Stage::RayGeneration, &["traceRayEXT", "gl_LaunchIDEXT"]),
        (Stage::Geometry, &["EmitVertex", "EmitStreamVertex"]),
        (Stage::TessEval, &["gl_TessCoord"]),
        (Stage::TessControl, &["gl_out", "gl_TessLevelOuter"]),
        (Stage::Compute, &["local_size_x", "local_size_x_id", "gl_GlobalInvocationID", "gl_LocalInvocationID"]),
        (Stage::Vertex, &["gl_Position", "gl_VertexIndex", "gl_VertexID", "attribute"]),
        (Stage::Fragment, &["gl_FragCoord", "gl_FragColor", "gl_FragData", "gl_FragDepth", "discard"]),
    ];
    let rank = |word: &str| TELLTALES.iter().position(|(_, words)| words.contains(&word));
    let long_words = source.tokens().map(|token| token.text.as_str()).filter(|word| word.len() > 5);
    long_words.filter_map(rank).min().map(|rank| TELLTALES[rank].0)
}

pub(crate) fn predefined_macros(settings: &Settings) -> Macros {
    let version = settings.version;
    let profile = match version.profile {
        Profile::Es => &["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"][..],
        Profile::Core if version.number < 130 => &[],
        Profile::Core if version.number < 150 => &["GL_FRAGMENT_PRECISION_HIGH"],
        Profile::Core => &["GL_core_profile", "GL_FRAGMENT_PRECISION_HIGH"],
        Profile::Compatibility => &["GL_core_profile", "GL_compatibility_profile", "GL_FRAGMENT_PRECISION_HIGH"],
    };
    let offered =
        extensions().map(|(name, _)| name).filter(|name| settings.is_version_inferred || is_offered(name, version));
    let flags = profile.iter().copied().chain(settings.stage.map(stage_macro)).chain(offered);
    let number = version.number.to_string();
    let vulkan = (settings.target_env != Some(TargetEnv::OpenGl) && !version.is_legacy()).then_some(("VULKAN", "100"));
    let mut macros = Macros::default();
    macros.predefine_flags(flags);
    for (name, value) in [("__VERSION__", number.as_str())].into_iter().chain(vulkan) {
        let defined = macros.predefine(name, value);
        debug_assert_eq!(defined, Ok(()));
    }
    macros
}

fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEval => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}
