//! What an edit makes salsa run again, and that the result never depends on the edits before it.

use std::path::Path;
use std::sync::mpsc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use salsa::{Database as _, EventKind};
use workspace::{Database, SourceOptions};

use crate::{open, problems};

const SHADER: &str = "struct Light { way: vec3f, power: f32 }
@group(0) @binding(0) var<uniform> light: Light;
const bias = 0.125;
fn lambert(n: vec3f) -> f32 {
    return max(dot(n, light.way), 0.25);
}
fn shade(n: vec3f) -> f32 {
    var sum = bias;
    for (var i = 0; i < 4; i++) { sum += lambert(n); }
    return sum;
}
@fragment fn main(@location(0) normal: vec3f) -> @location(0) vec4f {
    return vec4f(shade(normal));
}
";

/// How many heads and bodies are checked, and how many functions analysed for uniformity, after one replacement.
fn work_after(old: &str, new: &str) -> [usize; 3] {
    work_in(&[("a.wgsl", SHADER)], old, new)
}

/// The first file is the root.
fn work_in(files: &[(&str, &str)], old: &str, new: &str) -> [usize; 3] {
    let (log, executed) = mpsc::channel();
    let observer = move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.send(database_key.ingredient_index()).unwrap();
        }
    };
    let mut db = Database::observed(SourceOptions::default(), Box::new(observer));
    assert!(files.iter().any(|(_, text)| text.contains(old)));
    let folder = tempfile::tempdir().unwrap();
    let [_, names] = [old, new].map(|new| {
        let set = |(name, text): &(&str, &str)| db.set_text(&folder.path().join(name), &text.replace(old, new));
        let opened = Vec::from_iter(files.iter().map(set));
        assert_eq!(problems(&db, opened[0]), []);
        executed.try_iter().map(|query| db.ingredient_debug_name(query).into_owned()).collect::<Vec<_>>()
    });
    ["checked_head", "body", "uniformity"].map(|query| names.iter().filter(|name| *name == query).count())
}

#[test]
fn an_edit_in_a_function_checks_only_that_function() {
    assert_eq!(work_after("0.25", "0.5 * 0.75"), [0, 1, 1]);
}

#[test]
fn comments_and_blank_lines_check_nothing() {
    assert_eq!(work_after("const bias", "\n// Keeps shadows from being black.\nconst  bias"), [0, 0, 0]);
}

#[test]
fn a_new_function_checks_only_itself() {
    assert_eq!(work_after("const bias", "fn spare() {}\nconst bias"), [1, 1, 1]);
}

#[test]
fn a_changed_constant_checks_its_users() {
    assert_eq!(work_after("0.125", "0.5"), [1, 1, 1]);
}

#[test]
fn callers_are_analysed_but_not_checked_when_a_function_starts_to_need_uniformity() {
    assert_eq!(work_after("0.25", "fwidth(n.x)"), [0, 1, 3]);
}

const MODULES: [(&str, &str); 2] = [
    (
        "main.wesl",
        "import package::lib::{lambert, bias};
        fn idle() {}
        @if(FOG) fn fog() -> f32 { return 0.375; }
        @fragment fn main(@location(0) n: vec3f) -> @location(0) f32 { @if(FOG) _ = fog(); return lambert(n) * 2.5; }",
    ),
    ("lib.wesl", "const bias = 0.125; fn other() {} fn lambert(n: vec3f) -> f32 { return max(n.x + bias, 0.25); }"),
];

#[test]
fn across_modules_an_edit_in_a_function_checks_only_that_function() {
    assert_eq!(work_in(&MODULES, "0.25", "0.5 * 0.75"), [0, 1, 1]);
    assert_eq!(work_in(&MODULES, "2.5", "1 + 1.5"), [0, 1, 1]);
}

#[test]
fn moving_the_imports_or_editing_an_inactive_branch_checks_nothing() {
    assert_eq!(work_in(&MODULES, "import", "// Lighting.\nimport"), [0, 0, 0]);
    assert_eq!(work_in(&MODULES, "0.375", "0.5 + 0.25"), [0, 0, 0]);
}

const MARKUP: &str = r#"(import |#import |\n#ifdef A\n|\n#else\n|\n#endif\n|@if\(A\) |@else |::|#\{|#|"|é|super|lib|bias|,|;|\{|\}|\(|\)|/\*|fn |\n){0,3}"#;

const PIECES: &str = r"(bias|light|shade\(n\)|fn |const |dpdx|;|\{|\}|\(|\)|/\*|\*/|\n|<|>|@|1| ){0,3}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_give_the_diagnostics_of_a_fresh_start(edits in prop::collection::vec((0..SHADER.len(), 0..8usize, PIECES), 1..8)) {
        let (mut text, (mut db, file)) = (SHADER.to_owned(), open(SHADER));
        for (at, length, replacement) in edits {
            text.replace_range(at.min(text.len())..(at + length).min(text.len()), &replacement);
            db.set_text(Path::new("a.wgsl"), &text);
            let (fresh, fresh_file) = open(&text);
            prop_assert_eq!(sema::wgsl::diagnostics(&db, file), sema::wgsl::diagnostics(&fresh, fresh_file));
        }
    }

    #[test]
    fn so_do_edits_of_modules(edits in prop::collection::vec((0..2usize, 0..250usize, 0..8usize, MARKUP), 1..8)) {
        let folder = tempfile::tempdir().unwrap();
        let check = |db: &mut Database, texts: &[String; 2]| {
            let [root, _] = [0, 1].map(|it| db.set_text(&folder.path().join(MODULES[it].0), &texts[it]));
            codegen::wgsl::shader(db, root).diagnostics()
        };
        let (mut texts, mut db) = (MODULES.map(|(_, text)| text.to_owned()), Database::new(SourceOptions::default()));
        for (file, at, length, replacement) in edits {
            let text = &mut texts[file];
            let start = text.floor_char_boundary(at % (text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &replacement);
            prop_assert_eq!(check(&mut db, &texts), check(&mut Database::new(SourceOptions::default()), &texts));
        }
    }
}

#[test]
fn a_version_still_compiles_after_naga_has_seen_a_newer_one() {
    let (mut db, file) = open(SHADER);
    let older = codegen::wgsl::shader(&db, file);
    older.settle();
    db.set_text(Path::new("a.wgsl"), &SHADER.replace("fn main", "fn renamed"));
    let newer = codegen::wgsl::shader(&db, file);
    newer.settle();
    let names = [older, newer].map(|shader| shader.program().unwrap().entry_points().remove(0).name);
    assert_eq!(names, ["main", "renamed"]);
}
