//! Links the system's libraries statically, where there are archives of them. Loading C++'s takes a millisecond at
//! every start, and the others a tenth of a short command.
//!
//! Cargo cannot set `crt-static` for one binary, and setting it for all would stop macros from building.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each library that the linker is asked for, with the archives that stand for it.
type Library = (&'static str, &'static [&'static str]);

const CXX: Library = ("stdc++", &["libstdc++.a"]);
const SYSTEM: [Library; 7] = [
    ("c", &["libc.a", "libgcc_eh.a", "libgcc.a"]),
    ("gcc_s", &["libgcc_eh.a", "libgcc.a"]),
    ("m", &["libm.a"]),
    ("dl", &["libdl.a"]),
    ("pthread", &["libpthread.a"]),
    ("rt", &["librt.a"]),
    ("util", &["libutil.a"]),
];
/// The start-up code of a static executable that keeps address randomisation.
const STARTER: &str = "rcrt1.o";

fn find(file: &str) -> Option<PathBuf> {
    // C++'s library must be that of the compiler that built SPIRV-Cross.
    let compiler = if CXX.1.contains(&file) { env::var_os("CXX").unwrap_or_else(|| "c++".into()) } else { "cc".into() };
    let output = Command::new(compiler).arg(format!("-print-file-name={file}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}

/// The name and the text of a linker's script that can take the library's place.
fn stand_in((name, archives): Library) -> Option<(String, String)> {
    let quoted = archives.iter().map(|archive| Some(format!("\"{}\" ", find(archive)?.display())));
    Some((format!("lib{name}.a"), format!("GROUP({})\n", quoted.collect::<Option<String>>()?)))
}

pub fn link(folder: &Path, takes_all: bool) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=CXX");
    let mut scripts = Vec::from_iter(stand_in(CXX));
    let has_cxx = !scripts.is_empty() || crate::variable("CARGO_FEATURE_SPIRV_CROSS").is_empty();
    let system: Option<Vec<_>> = SYSTEM.into_iter().map(stand_in).collect();
    if let Some(system) = system.filter(|_| takes_all && has_cxx && find(STARTER).is_some()) {
        scripts.extend(system);
        crate::pass_to_linker("-static-pie");
    }
    // The linker takes the first folder that has a library in any form, so none may be left from another build.
    let folder = folder.join("libraries");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder)?;
    crate::pass_to_linker(&format!("-L{}", folder.display()));
    scripts.into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}
