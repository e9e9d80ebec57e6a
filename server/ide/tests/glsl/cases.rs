//! Runs the shaders in `cases/`. Adding one needs no Rust.
//!
//! - `//- name.frag` starts a shader. After the name may come a target, `hints` and `unlike-glslang`.
//! - [`crate::markers`] say what it must give.
//!
//! A shader with no error must compile to valid modules, and glslang must agree on whether it has one.

use std::path::Path;

use syntax::Severity;
use workspace::SourceOptions;

use crate::markers::{check_diagnostics, check_listings, run_all};
use crate::support::{glslang, open, problems, tool};

fn run(heading: &str, text: &str) -> Result<(), String> {
    let words: Vec<&str> = heading.split(' ').collect();
    let target = words.iter().copied().find(|word| word.starts_with("vulkan") || *word == "opengl");
    let options =
        SourceOptions { target_env: target.map(|target| target.parse().unwrap()), ..SourceOptions::default() };
    let (db, file) = open(words[0], text, options);
    let found = if words.contains(&"hints") { sema::diagnostics(&db, file) } else { problems(&db, file) };
    check_diagnostics(text, &found)?;

    let is_opengl = target == Some("opengl");
    let target = target.filter(|target| *target != "opengl").unwrap_or("vulkan1.3");
    let has_errors = found.iter().any(|found| found.severity == Severity::Error);
    let stage = words[0].rsplit('.').next().unwrap();
    let verdict = match is_opengl {
        true => tool("glslang", &["--stdin", "-S", stage], text.as_bytes()).map(drop),
        false => glslang(text, stage, target),
    };
    if (verdict.is_err() != has_errors) != words.contains(&"unlike-glslang") {
        return Err(format!("glslang says {verdict:?}"));
    }
    if found.iter().any(ide::blocks_compilation) {
        return Ok(());
    }
    check_listings(&db, file, text, target)
}

fn run_file(name: &str) {
    let text =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl/cases").join(name)).unwrap();
    run_all(&text, run);
}

#[test]
fn syntax_errors() {
    run_file("syntax.txt");
}

#[test]
fn errors_in_code() {
    run_file("code.txt");
}

#[test]
fn errors_in_declarations() {
    run_file("declarations.txt");
}

#[test]
fn the_language_compiles() {
    run_file("language.txt");
}

#[test]
fn every_stage_compiles() {
    run_file("stages.txt");
}

#[test]
fn old_and_embedded_versions_compile() {
    run_file("old-versions.txt");
}

#[test]
fn each_version_has_its_own_rules() {
    run_file("version-rules.txt");
}
