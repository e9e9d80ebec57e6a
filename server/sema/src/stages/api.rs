//! Whose rules link two shaders.

use workspace::glsl::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    OpenGl(Version),
    Vulkan,
    /// GLSL that both accept. Only what both refuse is a fault.
    OpenGlOrVulkan,
    Direct3d,
    /// HLSL with no sign of Vulkan. What Vulkan would let pass is a fault only if semantics disagree.
    LikelyDirect3d,
    WebGpu,
}

impl Api {
    /// What one shader shows for certain holds for its partner too.
    pub fn shared_with(self, other: Api) -> Api {
        use Api::*;
        match (self, other) {
            (OpenGl(a), OpenGl(b)) => OpenGl(if a.number > b.number { a } else { b }),
            _ if self == other => self,
            (OpenGl(version), OpenGlOrVulkan) | (OpenGlOrVulkan, OpenGl(version)) => OpenGl(version),
            (OpenGl(_), _) | (_, OpenGl(_)) => OpenGlOrVulkan,
            (Direct3d, LikelyDirect3d) | (LikelyDirect3d, Direct3d) => Direct3d,
            // Different languages meet only as SPIR-V.
            _ => Vulkan,
        }
    }

    pub fn matches_semantics(self) -> bool {
        matches!(self, Api::Direct3d | Api::LikelyDirect3d)
    }

    /// Whether an input may leave out the last components of its output.
    pub fn lets_inputs_be_narrower(self) -> bool {
        match self {
            Api::OpenGl(version) => !version.is_es(),
            other => other != Api::WebGpu,
        }
    }

    /// Elsewhere the fragment shader's word counts.
    pub fn needs_same_interpolation(self) -> bool {
        match self {
            Api::OpenGl(version) => version.number < if version.is_es() { 320 } else { 440 },
            other => other == Api::WebGpu,
        }
    }

    /// Whether an input needs no output so long as no code reads it.
    pub fn ignores_unused_inputs(self) -> bool {
        matches!(self, Api::OpenGl(_) | Api::OpenGlOrVulkan)
    }
}
