//! Runs the shaders in `cases/`. Adding one needs no Rust.
//!
//! - `//- name.frag` starts a shader. After the name may come a target, `hints` and `unlike-glslang`.
//! - `// ^^^ code: words` says that the line above has exactly this diagnostic, with these words in
//!   its message, help or related notes. A single `|` marks an empty range; `<-` means the whole
//!   line's first diagnostic starts in the first two columns. Any other diagnostic fails the case.
//! - `// spirv: words` and `// no spirv: words` are about the unoptimised listing.
//!
//! A shader with no error must compile to valid modules, and glslang must agree on whether it has one.

use std::path::Path;

use codegen::Optimisation;
use syntax::{Encoding, Severity};
use workspace::{Diagnostic, SourceOptions};

use crate::support::{glslang, listing, open, problems, tool, validate};

struct Expected<'a> {
    line: u32,
    /// `None` where the markers cannot reach.
    columns: Option<(u32, u32)>,
    code: &'a str,
    words: &'a str,
}

fn expectations(text: &str) -> Vec<Expected<'_>> {
    let (mut expected, mut code_line) = (Vec::new(), 0);
    for (number, line) in text.lines().enumerate() {
        let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
        let Some((marker, rest)) = comment.filter(|c| c.starts_with(['^', '|', '<'])).and_then(|c| c.split_once(' '))
        else {
            code_line = number as u32;
            continue;
        };
        let start = line.find(marker).unwrap() as u32;
        let columns = (marker != "<-").then(|| (start, start + marker.matches('^').count() as u32));
        let (code, words) = rest.split_once(": ").unwrap_or((rest, ""));
        expected.push(Expected { line: code_line, columns, code, words });
    }
    expected
}

fn run(heading: &str, text: &str) -> Result<(), String> {
    let words: Vec<&str> = heading.split(' ').collect();
    let target = words.iter().copied().find(|word| word.starts_with("vulkan") || *word == "opengl");
    let options =
        SourceOptions { target_env: target.map(|target| target.parse().unwrap()), ..SourceOptions::default() };
    let (db, file) = open(words[0], text, options);
    let source = file.contents(&db).as_ref().unwrap();
    let found = if words.contains(&"hints") { sema::diagnostics(&db, file) } else { problems(&db, file) };
    let place =
        |found: &Diagnostic| [found.at.range.start, found.at.range.end].map(|at| source.position(at, Encoding::Utf8));
    let fits = |(found, wanted): (&Diagnostic, &Expected<'_>)| {
        let [start, end] = place(found);
        (start.line, found.code.name) == (wanted.line, wanted.code)
            && wanted.columns.map_or(start.column < 2, |columns| columns == (start.column, end.column))
            && format!("{} {:?} {:?}", found.message, found.help, found.related).contains(wanted.words)
    };
    let expected = expectations(text);
    if found.len() != expected.len() || !found.iter().zip(&expected).all(fits) {
        let is_surprise = |found: &&Diagnostic| !expected.iter().any(|wanted| fits((found, wanted)));
        let describe = |found: &Diagnostic| {
            let [start, end] = place(found);
            let line = source.line(start.line).unwrap().1;
            format!(
                "{line}\n  {}..{} {}: {} {:?}\n",
                start.column, end.column, found.code.name, found.message, found.help
            )
        };
        let missing = expected.iter().filter(|wanted| !found.iter().any(|found| fits((found, wanted))));
        let missing: String =
            missing.map(|wanted| format!("missing {} on line {}\n", wanted.code, wanted.line + 1)).collect();
        return Err(found.iter().filter(is_surprise).map(describe).collect::<String>() + &missing);
    }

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
    let [plain, optimised] = [Optimisation::None, Optimisation::Speed].map(|level| listing(&db, file, level).unwrap());
    validate(&plain, target)?;
    validate(&optimised, target)?;
    for line in text.lines().map(str::trim_start) {
        for (prefix, is_wanted) in [("// spirv: ", true), ("// no spirv: ", false)] {
            if line.strip_prefix(prefix).is_some_and(|words| plain.contains(words) != is_wanted) {
                return Err(format!("`{line}` fails on:\n{plain}"));
            }
        }
    }
    Ok(())
}

fn run_file(name: &str) {
    let text =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl/cases").join(name)).unwrap();
    let cases: Vec<_> = text.split("//- ").skip(1).map(|case| case.split_once('\n').unwrap()).collect();
    let failures: Vec<_> =
        cases.iter().filter_map(|(heading, text)| Some(format!("{heading}:\n{}", run(heading, text).err()?))).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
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
