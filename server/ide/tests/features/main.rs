//! Editor features, from the text files in a folder for each language. Adding a case needs no Rust.
//!
//! ```text
//! === What the case shows
//! --- a.frag
//! void main() { float x; $0x = 1.0; }
//! ? highlights $0
//! a.frag
//! void main() { float x; x = 1.0; }
//! //                  ^ definition
//! //                     ^ write
//! ```
//!
//! `---` starts a file, in which `$0` to `$9` mark cursors. `?` asks a question, about a cursor or else
//! about the first file; `answers.rs` lists them. `UPDATE_EXPECT=1 cargo test` writes the answers.

mod answers;
mod case;
mod documentation;
mod incremental;
mod robustness;

use std::path::{Path, PathBuf};

use case::Case;

const FEATURES: [&str; 10] = [
    "colours",
    "completion",
    "fixes",
    "hover",
    "inlay-hints",
    "lints",
    "navigation",
    "rename",
    "semantic-tokens",
    "signature-help",
];

const LANGUAGES: [&str; 5] = ["glsl", "hlsl", "opencl", "sksl", "wgsl"];

fn fixture(language: &str, feature: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/features/{language}/{feature}.txt"))
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// WGSL's imports touch every feature, so they have a file of their own.
fn fixtures(language: &str) -> impl Iterator<Item = PathBuf> {
    FEATURES.into_iter().chain((language == "wgsl").then_some("modules")).map(|feature| fixture(language, feature))
}

fn check(language: &str) {
    for path in fixtures(language) {
        let text = read(&path);
        let answered: Vec<String> = Case::all(&text).map(|case| case.answered()).collect();
        assert!(!answered.is_empty(), "{} has no cases", path.display());
        expect_test::expect_file![path].assert_eq(&answered.join("\n"));
        for line_break in ["\r\n", "\r"] {
            for (case, expected) in Case::all_saved_with(&text, line_break).zip(&answered) {
                assert_eq!(case.answered(), *expected, "with {line_break:?}");
            }
        }
    }
}

#[test]
fn glsl() {
    check("glsl");
}

#[test]
fn hlsl() {
    check("hlsl");
}

#[test]
fn opencl() {
    check("opencl");
}

#[test]
fn sksl() {
    check("sksl");
}

#[test]
fn wgsl() {
    check("wgsl");
}
