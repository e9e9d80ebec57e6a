//! WESL and naga_oil on the command line, from the cases in this folder. Adding one needs no Rust.
//!
//! ```text
//! === What the case shows
//! --- main.wesl
//! import package::«nowhere»::value;
//! = : error missing-module: words of the message
//! = -D FLAG : stores 42
//! ```
//!
//! `---` starts a file, and the first is checked once for each `=` line, with the flags before the ` : `.
//! The verdict is `ok`, or a diagnostic for each span that `«` and `»` mark, parted by ` | `, or `stores N`.
//! That last says that the file compiles to a valid module, which optimises to a store of that number.
//! `STORE(value)` stands for an entry point that stores a value.

use serde_json::Value;

use crate::support::Project;

const OUTPUT: &str =
    "@group(0) @binding(0) var<storage, read_write> output: u32; @compute @workgroup_size(1) fn main()";

/// The file, the line, and the first and the last column.
type Span = (String, u64, u64, u64);

fn unmarked(name: &str, marked: &str, spans: &mut Vec<Span>) -> String {
    let mut text = String::new();
    for (line, number) in marked.lines().zip(1..) {
        let line = line.strip_prefix("STORE").map_or(line.to_owned(), |it| format!("{OUTPUT} {{ output = {it}; }}"));
        let mut column = 1;
        for character in line.chars().chain(['\n']) {
            match character {
                '«' => spans.push((name.to_owned(), number, column, 0)),
                '»' => spans.last_mut().unwrap().3 = column,
                _ => (_, column) = (text.push(character), column + 1),
            }
        }
    }
    text
}

fn fits(found: &Value, span: &Span, expected: &str) -> bool {
    let (label, words) = expected.split_once(": ").unwrap_or((expected, ""));
    let text = |key: &str| found[key].as_str().unwrap();
    let [line, column, end] = ["line", "column", "endColumn"].map(|key| found[key].as_u64().unwrap());
    (text("file").to_owned(), line, column, end) == *span
        && format!("{} {}", text("severity"), text("code")) == label
        && found.to_string().contains(words)
}

fn judge(project: &Project, arguments: &str, spans: &[Span], verdict: &str) -> Result<(), String> {
    let (_, found) = project.check(arguments);
    let expected = Vec::from_iter(verdict.split(" | ").filter(|it| *it != "ok" && !it.starts_with("stores ")));
    let is_met = found.iter().zip(spans).zip(&expected).all(|((found, span), expected)| fits(found, span, expected));
    if found.len() != expected.len() || spans.len() < expected.len() || !is_met {
        return Err(format!("found {}", Value::from(found)));
    }
    if expected.iter().any(|it| !it.starts_with("warning"))
        && project.run(&format!("compile {arguments} -o a.spv")).status != 1
    {
        return Err("it compiles".to_owned());
    }
    let Some(number) = verdict.strip_prefix("stores ") else { return Ok(()) };
    project.assert_compiles_validly("vulkan1.3", &format!("{arguments} -O0"));
    let listing = project.output(&format!("compile {arguments} --emit spvasm"));
    let mut stored = listing.lines().filter(|line| line.contains("OpStore")).filter_map(|line| line.rsplit(' ').next());
    let is_right = stored.any(|id| listing.contains(&format!("{id} = OpConstant %uint {number}\n")));
    if is_right { Ok(()) } else { Err(listing) }
}

fn run(cases: &str) {
    let mut failures = Vec::new();
    for case in cases.split("=== ").skip(1) {
        let (files, runs) = case.split_once("\n= ").unwrap();
        let (project, mut spans) = (Project::new(&[]), Vec::new());
        let files = Vec::from_iter(files.split("\n--- ").skip(1).map(|it| it.split_once('\n').unwrap_or((it, ""))));
        files.iter().for_each(|(name, marked)| project.write(name, unmarked(name, marked, &mut spans)));
        for run in runs.trim_end().split("\n= ") {
            let (flags, verdict) = run.split_once(": ").unwrap();
            let failure = judge(&project, format!("{} {flags}", files[0].0).trim_end(), &spans, verdict).err();
            failures.extend(failure.map(|failure| format!("{}\n  {run}\n  {failure}", case.lines().next().unwrap())));
        }
    }
    assert!(cases.starts_with("=== ") && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn imports() {
    run(include_str!("imports.txt"));
}

#[test]
fn packages() {
    run(include_str!("packages.txt"));
}

#[test]
fn conditions() {
    run(include_str!("conditions.txt"));
}

#[test]
fn linking() {
    run(include_str!("linking.txt"));
}

#[test]
fn naga_oil() {
    run(include_str!("naga_oil.txt"));
}

#[test]
fn a_chain_through_many_files_ends_in_one_error() {
    let project = Project::new(&[("main.wesl", "const first = package::m0::c0;")]);
    for file in 0..30 {
        let chain: String = (0..99).map(|index| format!("const c{index} = c{};\n", index + 1)).collect();
        project.write(&format!("m{file}.wesl"), format!("{chain}const c99 = package::m{}::c0;", file + 1));
    }
    project.write("m30.wesl", "const c0 = 1;");
    let (status, found) = project.check("main.wesl");
    assert_eq!((status, found.len(), &found[0]["code"]), (1, 1, &"limit-exceeded".into()), "{found:#?}");
}

#[test]
fn a_locked_crate_is_found_where_cargo_unpacked_it() {
    let project = Project::new(&[
        ("game/Cargo.toml", "[package]\nname = 'game'\n[dependencies]\nengine = '2'"),
        ("game/Cargo.lock", "[[package]]\nname = 'fog-kit'\nversion = '2.1.0'"),
        ("game/assets/a.wesl", "import fog_kit::fog::depth; const_assert depth == 2;"),
        ("game/assets/b.wgsl", "#import fog_kit::haze::depth\nconst_assert depth == 5;"),
        ("home/registry/src/index/fog-kit-2.1.0/Cargo.toml", "[package]\nname = 'fog-kit'"),
        ("home/registry/src/index/fog-kit-2.1.0/src/fog.wesl", "const depth = 2;"),
        ("home/registry/src/index/fog-kit-2.1.0/src/old/x.wgsl", "#define_import_path fog_kit::haze\nconst depth = 5;"),
    ]);
    let mut command = project.command("check --format json assets");
    let outcome =
        crate::support::finish(command.current_dir(project.path("game")).env("CARGO_HOME", project.path("home")), "");
    assert_eq!((outcome.status, outcome.stdout.trim()), (0, "[]"));
}
