//! End-to-end tests of the real binary. They are one crate, so that there is one thing to link.
//!
//! They need `spirv-val` and `spirv-as` on `PATH`, which `scripts/test` sees to.

mod command_line;
mod fmt;
mod projects;
mod protocol;
mod reflect;
mod robustness;
mod spirv;
mod support;
mod targets;
mod wgsl;
mod wgsl_modules;
