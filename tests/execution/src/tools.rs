//! Finds and runs the outside tools.

use std::path::PathBuf;
use std::process::Command;

pub const HOW_TO_INSTALL: &str = "`source scripts/tools.sh` installs the tests' tools and puts them on PATH";

/// A shared library that was installed along with the `spirv-val` on `PATH`.
pub fn library(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let programs = std::env::split_paths(&folders).find(|folder| folder.join("spirv-val").is_file())?;
    Some(programs.parent()?.join("lib").join(name)).filter(|path| path.is_file())
}

/// `Err` is what the tool said when it refused.
pub fn run(command: &mut Command) -> Result<(), String> {
    let name = command.get_program().display().to_string();
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {name}: {error}; {HOW_TO_INSTALL}"));
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{name}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat())))
}
