//! Places the functions that common work runs side by side.
//!
//! Linux maps code in pieces of 64 KiB. Scattered, those functions bring in most of the binary, which costs a short
//! command up to a tenth of its time and the server megabytes. A line of the list that matches nothing does no harm.

use std::path::Path;
use std::{fs, io};

pub fn apply(folder: &Path) -> io::Result<()> {
    let prefixes = include_str!("code-order.txt").lines().filter(|line| !line.starts_with('#'));
    let rules: String = prefixes.map(|it| format!("*(.text.{it}* .text.unlikely.{it}*)\n")).collect();
    let script = folder.join("code-order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n*(.text.startup*)\n{rules}}} }} INSERT BEFORE .text;\n"))?;
    crate::pass_to_linker(&format!("-T{}", script.display()));
    Ok(())
}
