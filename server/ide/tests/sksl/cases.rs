//! Runs the programs in `cases/`, each of which starts at `//- ` and a file name.
//!
//! A stage, `flip` or `no-clockwise` may follow the name. [`crate::markers`] say what a case must give.

use workspace::SourceOptions;

use crate::markers::{check_diagnostics, check_listings, run_all};
use crate::support::{open, problems};

fn run(heading: &str, text: &str) -> Result<(), String> {
    let (mut words, mut options) = (heading.split(' '), SourceOptions::default());
    let name = words.next().unwrap();
    for option in words {
        match option {
            "flip" => options.has_rt_flip = Some(true),
            "no-clockwise" => options.declares_clockwise = Some(false),
            stage => options.set_stage(stage).unwrap(),
        }
    }
    let (db, file) = open(name, text, options);
    let found = problems(&db, file);
    check_diagnostics(text, &found)?;
    if found.iter().any(ide::blocks_compilation) { Ok(()) } else { check_listings(&db, file, text, "vulkan1.3") }
}

#[test]
fn every_kind_of_program_compiles() {
    run_all(include_str!("cases/kinds.txt"), run);
}

#[test]
fn mistakes_are_reported() {
    run_all(include_str!("cases/mistakes.txt"), run);
}
