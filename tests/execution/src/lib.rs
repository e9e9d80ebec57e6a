//! Internal to shaderlens: runs compiled shaders on lavapipe, the CPU Vulkan driver.
//!
//! Compile a [`Shader`] to a [`Module`], then give that to a [`Dispatch`] or a [`Draw`]. A kernel is
//! given to a [`Launch`], which can also run it on a [`Reference`]. Nothing but the shader knows the source language.
//! This serves tests, so whatever goes wrong is a panic.

mod kernel;
// OpenCL is a C API, and every call to it is `unsafe`.
#[allow(unsafe_code)]
mod pocl;
mod shader;
mod tools;
// Vulkan is a C API, and every call to it is `unsafe`.
#[allow(unsafe_code)]
mod vulkan;

pub use kernel::{Argument, Channels, Image, Launch};
pub use pocl::Reference;
pub use shader::{LEVELS, Level, Module, Shader};
pub use vulkan::{Buffer, Dispatch, Draw, Filter, Texel, Usage, subgroup_size};
