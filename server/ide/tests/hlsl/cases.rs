//! Runs the shaders in `cases/`, each of which starts at `//- ` and a file name.
//!
//! Options may follow the name, as in `profile=ps_6_0`. [`crate::markers`] say what a case must give.

use workspace::SourceOptions;

use crate::markers::{check_diagnostics, check_listings, run_all};
use crate::support::{open, problems};

pub const VALID: [&str; 2] = [include_str!("cases/stages.txt"), include_str!("cases/resources.txt")];

pub fn options(heading: &str) -> SourceOptions {
    let mut options = SourceOptions::default();
    for option in heading.split(' ').skip(1) {
        match option.split_once('=').unwrap_or((option, "")) {
            ("profile", profile) => options.profile = Some(profile.parse().unwrap()),
            ("entry", name) => options.entry_point = Some(name.into()),
            ("std", year) => options.std = Some(year.into()),
            ("target", target) => options.target_env = Some(target.parse().unwrap()),
            ("shift", shift) => options.shifts.push(shift.parse().unwrap()),
            ("16-bit", _) => options.has_16_bit_types = Some(true),
            _ => panic!("unknown option {option}"),
        }
    }
    options
}

fn run(heading: &str, text: &str) -> Result<(), String> {
    let (db, file) = open(heading.split(' ').next().unwrap(), text, options(heading));
    let found = problems(&db, file);
    check_diagnostics(text, &found)?;
    if found.iter().any(ide::blocks_compilation) { Ok(()) } else { check_listings(&db, file, text, "vulkan1.3") }
}

#[test]
fn every_stage_compiles() {
    run_all(VALID[0], run);
}

#[test]
fn resources_are_bound_and_laid_out() {
    run_all(VALID[1], run);
}

#[test]
fn mistakes_are_reported() {
    run_all(include_str!("cases/mistakes.txt"), run);
}
