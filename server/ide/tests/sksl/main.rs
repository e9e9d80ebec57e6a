//! SkSL from text to diagnostics and SPIR-V, in process.

mod builtins;
mod cases;
mod interface;
#[path = "../glsl/markers.rs"]
mod markers;
#[path = "../glsl/support.rs"]
#[allow(dead_code, reason = "glslang is no reference for SkSL")]
mod support;
