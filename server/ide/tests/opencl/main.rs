//! OpenCL C from text to diagnostics and SPIR-V, in process.

mod builtins;
mod cases;
mod incremental;
mod limits;
#[path = "../glsl/markers.rs"]
mod markers;
#[path = "../glsl/support.rs"]
#[allow(dead_code, reason = "glslang is no reference for OpenCL C")]
mod support;
