//! Internal to shaderlens: SPIRV-Cross, in a child process.
//!
//! It is C++, so it can neither be cancelled nor be kept from ending its process. The child is our own binary.

mod child;
mod compile;
mod parent;

use std::process::ExitCode;

/// The child's first argument. Its second names the target, and the module comes on standard input.
const CHILD_COMMAND: &str = "--run-spirv-cross";
/// The child's exit status when its standard output says why there is no translation.
const REFUSED: u8 = 1;

/// For the binary to call first. A child does its work and gets an exit status; any other process can now start one.
pub fn start() -> Option<ExitCode> {
    codegen::targets::use_cross_compiler(parent::translate);
    child::serve_if_child()
}
