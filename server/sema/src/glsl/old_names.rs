//! Built-in names that OpenGL's GLSL has, or had, and Vulkan's does not.

use syntax::Code;

use crate::codes;
use crate::dialect::Features;

/// The version from which the core profile lacks the fixed-function names.
const REMOVED_IN: u32 = 420;

pub(super) fn explain(name: &str, features: &Features) -> Option<(&'static Code, String)> {
    if matches!(name, "atomic_uint" | "memoryBarrierAtomicCounter") || name.starts_with("atomicCounter") {
        return Some((codes::NOT_EXPRESSIBLE, "Vulkan has no atomic counters; use a `uint` in a buffer".into()));
    }
    if matches!(name, "gl_DepthRange" | "gl_NumSamples" | "noise1" | "noise2" | "noise3" | "noise4") {
        return Some((codes::NOT_EXPRESSIBLE, format!("Vulkan has no `{name}`")));
    }
    let is_sampling = ["texture", "shadow"].iter().filter_map(|stem| name.strip_prefix(stem)).any(|rest| {
        ["1D", "2D", "3D", "Cube"].iter().filter_map(|shape| rest.strip_prefix(shape)).any(|variant| {
            variant.is_empty() || ["Rect", "Proj", "Lod", "Grad"].iter().any(|start| variant.starts_with(start))
        })
    });
    let instead = match name {
        "gl_FragColor" | "gl_FragData" => "declare an output, such as `layout(location = 0) out vec4 color;`",
        "gl_ClipVertex" => "write `gl_ClipDistance`",
        _ if is_sampling => "call `texture` or one of its variants",
        _ => return None,
    };
    let version = features.settings.version;
    Some(if version.number < REMOVED_IN && !version.is_es() {
        (codes::NOT_SUPPORTED, format!("`{name}` is not supported yet; {instead}"))
    } else {
        (codes::UNKNOWN_NAME, format!("`{name}` is not in {version}; {instead}"))
    })
}
