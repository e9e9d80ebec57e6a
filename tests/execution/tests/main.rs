//! Runs what the compiler makes, and checks what it computes.

#[macro_use]
mod support;

mod glsl;
mod hlsl;
mod opencl;
mod random;
mod sksl;
mod wgsl;
