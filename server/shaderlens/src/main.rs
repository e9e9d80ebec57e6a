//! The shaderlens binary: a language server, and the same compiler on the command line.

mod cli;
mod lsp;
mod memory;

use std::process::ExitCode;

fn main() -> ExitCode {
    // The main thread's stack is too small for deeply nested shaders, and cannot be chosen portably.
    let worker = std::thread::Builder::new().name("shaderlens".into()).stack_size(ide::STACK_BYTES).spawn(run);
    let status = match worker.map(|worker| worker.join()) {
        Ok(Ok(code)) => return code,
        Ok(Err(_panic)) => cli::Fault::internal("this is a bug in shaderlens, not a mistake in the shader").report(),
        Err(error) => cli::Fault::internal(format!("cannot start a thread: {error}")).report(),
    };
    ExitCode::from(status as u8)
}

fn run() -> ExitCode {
    #[cfg(feature = "spirv-cross")]
    if let Some(code) = cross::start() {
        return code;
    }
    // Returning would first free this thread's heap and stack.
    std::process::exit(cli::run() as i32)
}
