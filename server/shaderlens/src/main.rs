//! The shaderlens binary: a language server, and the same compiler on the command line.

mod cli;
mod lsp;
mod memory;

use std::process::ExitCode;

fn main() -> ExitCode {
    // The main thread's own stack is too small for deeply nested shaders, and starting another thread takes longer.
    std::panic::catch_unwind(|| stacker::grow(ide::STACK_BYTES, run)).unwrap_or_else(|_panic| {
        ExitCode::from(cli::Fault::internal("this is a bug in shaderlens, not a mistake in the shader").report() as u8)
    })
}

fn run() -> ExitCode {
    #[cfg(feature = "spirv-cross")]
    if let Some(code) = cross::start() {
        return code;
    }
    // Returning would first free the stack.
    std::process::exit(cli::run() as i32)
}
