//! Links GNU's C++ library statically where there is an archive of it. Loading it takes a millisecond at every start.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const ARCHIVE: &str = "libstdc++.a";

fn find_archive() -> Option<PathBuf> {
    let target = env::var("TARGET").ok().filter(|target| target.ends_with("linux-gnu"))?;
    let compiler = env::var_os("CXX").unwrap_or_else(|| "c++".into());
    let output = Command::new(compiler).arg(format!("-print-file-name={ARCHIVE}")).output().ok()?;
    let path = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    (env::var("HOST").ok()? == target && path.is_absolute()).then_some(path)
}

fn main() {
    println!("cargo::rerun-if-env-changed=CXX");
    // The linker takes the first folder that has the library in any form.
    if let Some((archive, folder)) = find_archive().zip(env::var("OUT_DIR").ok())
        && fs::copy(archive, Path::new(&folder).join(ARCHIVE)).is_ok()
    {
        println!("cargo::rustc-link-search=native={folder}");
    }
}
