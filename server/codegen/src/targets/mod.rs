//! Other languages than SPIR-V.
//!
//! naga writes WGSL, and a WGSL source as wgpu would. SPIRV-Cross writes the rest, and is not linked here.

mod editor;
mod essl;
mod naga_writers;
mod split_samplers;
mod std140;
mod wgsl;

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use ir::{DebugInfo, Module};

use crate::Failure;
pub(crate) use naga_writers::write as from_naga;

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

/// Runs SPIRV-Cross on a binary module with one entry point, and gives up soon after the flag is set.
pub type CrossCompiler = fn(&[u8], Target, &AtomicBool) -> Result<String, Failure>;

static CROSS_COMPILER: OnceLock<CrossCompiler> = OnceLock::new();

/// For the binary to call as it starts, so that no other crate needs a C++ compiler.
pub fn use_cross_compiler(compiler: CrossCompiler) {
    CROSS_COMPILER.get_or_init(|| compiler);
}

pub(crate) fn from_spirv(module: Module, target: Target, cancelled: &AtomicBool) -> Result<String, Failure> {
    let text = match target {
        Target::Wgsl => wgsl::translate(module, cancelled),
        _ => cross_compile(module, target, cancelled),
    };
    text.map_err(|failure| blame(target, failure))
}

fn cross_compile(mut module: Module, target: Target, cancelled: &AtomicBool) -> Result<String, Failure> {
    let absent = "this shaderlens was built without its `spirv-cross` feature";
    let compiler = CROSS_COMPILER.get().ok_or_else(|| obstacle(absent))?;
    only_one(module.entry_points.iter().map(|entry| (entry.name.as_str(), crate::stage_of(entry.model))))?;
    if target != Target::Essl {
        return compiler(&to_bytes(&module)?, target, cancelled);
    }
    essl::adapt(&mut module)?;
    essl::without_extensions(compiler(&to_bytes(&module)?, target, cancelled)?)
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
