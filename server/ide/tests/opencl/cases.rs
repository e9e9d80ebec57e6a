//! Runs the programs in `cases/`, each of which starts at `//- ` and a file name.
//!
//! A version such as `CL2.0` and a target may follow the name. [`crate::markers`] say what a case must give, and
//! the lines that start with `// map: ` are the whole of its descriptor map.

use codegen::reflect::descriptor_map;
use workspace::SourceOptions;

use crate::markers::{check_diagnostics, check_listings, run_all};
use crate::support::{open, problems};

pub const VALID: [&str; 2] = [include_str!("cases/interface.txt"), include_str!("cases/code.txt")];

fn run(heading: &str, text: &str) -> Result<(), String> {
    let word = |start: &str| heading.split(' ').skip(1).find(|word| word.starts_with(start));
    let target_env = word("vulkan").map(|target| target.parse().unwrap());
    let options = SourceOptions { std: word("CL").map(str::to_owned), target_env, ..SourceOptions::default() };
    let (db, file) = open(heading.split(' ').next().unwrap(), text, options);
    let found = problems(&db, file);
    check_diagnostics(text, &found)?;
    if found.iter().any(ide::blocks_compilation) {
        return Ok(());
    }
    let wanted: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("// map: ")).collect();
    let program = codegen::lower::program(&db, file, false).unwrap();
    let kernels = program.entry_points();
    let map = descriptor_map(&program.link(&kernels, false).map_err(|failure| format!("{failure:?}"))?.module).unwrap();
    if !wanted.is_empty() && !map.lines().eq(wanted) {
        return Err(format!("the descriptor map is:\n{map}"));
    }
    check_listings(&db, file, text, word("vulkan").unwrap_or("vulkan1.3"))
}

#[test]
fn kernels_have_the_interface_of_clspv() {
    run_all(VALID[0], run);
}

#[test]
fn code_compiles() {
    run_all(VALID[1], run);
}

#[test]
fn mistakes_are_reported() {
    run_all(include_str!("cases/mistakes.txt"), run);
}
