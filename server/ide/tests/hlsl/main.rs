//! HLSL from text to diagnostics and SPIR-V, in process.

mod cases;
mod incremental;
mod intrinsics;
mod limits;
#[path = "../glsl/markers.rs"]
mod markers;
#[path = "../glsl/support.rs"]
#[allow(dead_code, reason = "glslang is no reference for HLSL")]
mod support;
