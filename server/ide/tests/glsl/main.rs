//! GLSL from text to diagnostics and SPIR-V, in process.

mod builtins;
mod cases;
mod incremental;
mod limits;
mod manual;
mod markers;
mod support;
