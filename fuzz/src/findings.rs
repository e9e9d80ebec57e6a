//! Inputs that once showed a fault, and the examples typed in.

use std::path::{Path, PathBuf};

use crate::targets::run;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty(), "{} is empty", folder.display());
    files
}

fn extension(path: &Path) -> &str {
    path.extension().unwrap().to_str().unwrap()
}

/// A finding's extension is its target.
#[test]
fn what_was_found_stays_mended() {
    for path in files_in(Path::new("findings")) {
        println!("{}", path.display());
        run(extension(&path), &std::fs::read(&path).unwrap());
    }
}

#[test]
fn an_example_that_is_typed_in_ends_as_a_fresh_start_does() {
    for path in files_in(Path::new("../examples")).into_iter().filter(|path| path.is_file()) {
        println!("{}", path.display());
        run(&format!("type-{}", extension(&path)), &std::fs::read(&path).unwrap());
    }
}
