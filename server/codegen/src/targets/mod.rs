//! Other languages than SPIR-V.
//!
//! naga writes WGSL, and a WGSL source as wgpu would. SPIRV-Cross writes the rest, and is not linked here.

pub mod agal;
mod discards;
mod editor;
mod essl;
mod naga_writers;
mod spirv_cross;
mod split_samplers;
mod std140;
mod varyings;
mod wgsl;
mod wgsl_layout;

use std::fmt;
use std::sync::atomic::AtomicBool;

use ir::{DebugInfo, Module};

use crate::Failure;
pub(crate) use naga_writers::write as from_naga;
pub use spirv_cross::{CrossCompiler, use_cross_compiler};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Glsl,
    /// GLSL ES 3.00, for WebGL2.
    Essl,
    Hlsl,
    Msl,
    Wgsl,
}

impl Target {
    pub const ALL: [Target; 5] = [Target::Glsl, Target::Essl, Target::Hlsl, Target::Msl, Target::Wgsl];

    /// As `--emit` has it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Glsl => "glsl",
            Target::Essl => "essl",
            Target::Hlsl => "hlsl",
            Target::Msl => "msl",
            Target::Wgsl => "wgsl",
        }
    }

    pub fn named(name: &str) -> Option<Target> {
        Target::ALL.into_iter().find(|target| target.name() == name)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Essl => f.write_str("GLSL ES 3.00"),
            _ => f.write_str(&self.name().to_uppercase()),
        }
    }
}

pub(crate) fn from_spirv(module: Module, target: Target, cancelled: &AtomicBool) -> Result<String, Failure> {
    let text = match target {
        Target::Wgsl => wgsl::translate(module, cancelled),
        _ => spirv_cross::translate(module, target, cancelled),
    };
    text.map_err(|failure| blame(target, failure))
}

fn to_bytes(module: &Module) -> Result<Vec<u8>, Failure> {
    ir::write(module, DebugInfo::Omit).map(|words| ir::to_bytes(&words)).map_err(obstacle)
}

fn only_one<'a>(entry_points: impl Iterator<Item = (&'a str, Option<workspace::Stage>)>) -> Result<(), Failure> {
    let describe = |(name, stage): (_, Option<_>)| stage.map_or(format!("`{name}`"), |it| format!("`{name}` ({it})"));
    match entry_points.map(describe).collect::<Vec<_>>().as_slice() {
        [] => Err(obstacle("it has no entry point")),
        [_] => Ok(()),
        several => Err(obstacle(format!("one entry point is written at a time; choose among {}", several.join(", ")))),
    }
}

/// What is in the way. [`blame`] adds of what.
fn obstacle(reason: impl fmt::Display) -> Failure {
    Failure::Uncompilable(reason.to_string())
}

fn blame(target: impl fmt::Display, failure: Failure) -> Failure {
    match failure {
        Failure::Uncompilable(reason) => Failure::Uncompilable(format!("cannot write this as {target}: {reason}")),
        other => other,
    }
}
