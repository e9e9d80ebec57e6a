//! Runs the projects in `cases/`. Adding one needs no Rust.
//!
//! - `//= title` starts a project, and `//- name` one of its files.
//! - A title that ends in `(listed)` gets a `shaderlens.toml` with all the shaders as one pipeline.
//! - `//~ text` says that its line has a diagnostic that starts so, when written as
//!   `level code [marked text] other-file[its marked text]: message help: ...`. Within one file, the other end goes
//!   by its line number. Any other error, and any other diagnostic about stages, fails the case.

use std::path::Path;

use ide::{Diagnostic, Encoding, FileRange, Host, Severity, SourceOptions, Sources};

fn describe(found: &Diagnostic, sources: &Sources) -> (usize, String) {
    let line = |at: FileRange| sources.get(at.file).source.position(at.range.start, Encoding::Utf8).line as usize;
    let marked =
        |at: FileRange| sources.get(at.file).source.text()[at.range.start as usize..at.range.end as usize].to_owned();
    let other_end = |&(at, _): &(FileRange, String)| match at.file == found.at.file {
        true => format!(" {}[{}]", line(at) + 1, marked(at)),
        false => format!(" {}[{}]", sources.get(at.file).path.file_name().unwrap().display(), marked(at)),
    };
    let (level, related) = (format!("{:?}", found.severity).to_lowercase(), found.related.iter().map(other_end));
    let help = found.help.as_ref().map(|help| format!(" help: {help}")).unwrap_or_default();
    let ends = format!("[{}]{}", marked(found.at), related.collect::<String>());
    (line(found.at), format!("{level} {} {ends}: {}{help}", found.code.name, found.message))
}

/// What is unexpected, and what is missing.
fn run(title: &str, text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let files: Vec<_> = text.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()).collect();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let is_shader = |name: &str| !name.ends_with(".toml") && !name.ends_with(".h");
    if title.ends_with("(listed)") {
        let names: Vec<_> = files.iter().map(|(name, _)| name).filter(|name| is_shader(name)).collect();
        let path = folder.path().join("shaderlens.toml");
        let options = std::fs::read_to_string(&path).unwrap_or_default();
        std::fs::write(path, format!("{options}[[pipelines]]\nshaders = {names:?}\n")).unwrap();
    }
    let (host, mut complaints) = (Host::new(SourceOptions::default()), Vec::new());
    for (name, text) in files.iter().filter(|(name, _)| is_shader(name)) {
        let answer = host.snapshot().diagnostics(host.file(&folder.path().join(name))).unwrap();
        let lines = text.lines().enumerate();
        let mut expected: Vec<_> =
            lines.flat_map(|(number, line)| line.split("//~").skip(1).map(move |it| (number, it.trim()))).collect();
        let matters = |it: &&Diagnostic| it.severity == Severity::Error || sema::stages::codes::ALL.contains(&it.code);
        for (line, found) in answer.value.iter().filter(matters).map(|it| describe(it, &answer.sources)) {
            match expected.iter().position(|&(number, start)| number == line && found.starts_with(start)) {
                Some(index) => _ = expected.remove(index),
                None => complaints.push(format!("{title}: {name}:{} has {found}", line + 1)),
            }
        }
        complaints.extend(expected.iter().map(|(line, start)| format!("{title}: {name}:{} lacks {start}", line + 1)));
    }
    complaints
}

fn run_file(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stages/cases").join(name);
    let all = std::fs::read_to_string(path).unwrap();
    let projects: Vec<_> = all.split("//= ").skip(1).filter_map(|project| project.split_once('\n')).collect();
    let complaints: Vec<_> = projects.iter().flat_map(|(title, text)| run(title, text)).collect();
    assert!(!projects.is_empty() && complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn opengl() {
    run_file("opengl.txt");
}

#[test]
fn vulkan() {
    run_file("vulkan.txt");
}

#[test]
fn hlsl() {
    run_file("hlsl.txt");
}

#[test]
fn wgsl() {
    run_file("wgsl.txt");
}

#[test]
fn pairing() {
    run_file("pairing.txt");
}
