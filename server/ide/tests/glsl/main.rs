//! GLSL from text to diagnostics, SPIR-V and hover, in process.

mod builtins;
mod cases;
mod describe;
mod incremental;
mod limits;
mod manual;
mod support;
