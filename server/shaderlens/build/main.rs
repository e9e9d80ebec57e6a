//! Links the binary so that it starts quickly on Linux. None of this changes what it does.

mod code_order;
mod static_libraries;

use std::path::PathBuf;
use std::{env, io};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn pass_to_linker(argument: &str) {
    println!("cargo::rustc-link-arg-bins={argument}");
}

/// The one way of linking that has been tried: Rust's own lld, with no choice of the user's in the way.
fn is_usual_link() -> bool {
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    variable("TARGET") == "x86_64-unknown-linux-gnu"
        && variable("RUSTC_LINKER").is_empty()
        && !["link", "crt-static", "relocation-model", "sanitizer"].iter().any(|word| flags.contains(word))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let (target, folder) = (variable("TARGET"), PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()));
    if !target.ends_with("linux-gnu") || variable("HOST") != target {
        return Ok(());
    }
    static_libraries::link(&folder, is_usual_link())?;
    if is_usual_link() && variable("PROFILE") == "release" {
        code_order::apply(&folder)?;
    }
    Ok(())
}
