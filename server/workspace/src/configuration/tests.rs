use super::*;
use crate::{Database, Level, Stage, TargetEnv};

fn with(text: &str) -> Database {
    let mut db = Database::new(SourceOptions::default());
    db.set_text(Path::new("/project/shaderlens.toml"), text);
    db
}

fn options_of(db: &Database, name: &str) -> SourceOptions {
    options(db, db.file(&Path::new("/project").join(name))).clone()
}

fn defines(db: &Database, name: &str) -> String {
    options_of(db, name).defines.iter().map(|(name, value)| format!("{name}={value} ")).collect()
}

/// Each with the text that it points at.
fn problems(text: &str) -> Vec<String> {
    let db = with(text);
    let describe = |problem: &Diagnostic| {
        let place = &text[problem.at.range.start as usize..problem.at.range.end as usize];
        format!("{place} | {} {}", problem.message, problem.help.as_deref().unwrap_or_default()).trim().to_owned()
    };
    governing(&db, Path::new("/project/a")).unwrap().problems.iter().map(describe).collect()
}

/// Every key of version 1 of the format. It must stay as it is, and open without complaint.
const VERSION_1: &str = r#"
version = 1
exclude = ["vendor", "*.generated.glsl"]
compile-commands = "out/compile_commands.json"
target-env = "vulkan1.2"
std = 450
defines = ["A", "B=2"]
include-dirs = "lib"
preludes = ["lib/engine.glsl"]
variant = "low"

[include-prefixes]
"/Engine" = "../engine"

[lints]
unused-variable = "allow"

[[files]]
glob = ["post/*.glsl", "!post/util.glsl"]
stage = "fragment"
host = "shadertoy"
defines = { B = 3, C = true, D = "x y", E = 0.5 }

[[files]]
glob = "*.{fx,usf}"
language = "hlsl"
profile = "ps_6_2"
layout = "dx"
enable-16bit-types = true
shifts = ["t=10"]

[variants.low]
defines = ["Q=0"]

[variants.high]
glob = "./post"
entry = "fine"
target-env = "vulkan1.4"
defines = ["Q=9", "A=7"]

[[pipelines]]
shaders = ["a.vert", "post/blur.glsl"]
"#;

#[test]
fn version_1_opens_whole() {
    assert_eq!(problems(VERSION_1), [""; 0]);
    let db = with(VERSION_1);
    let plain = options_of(&db, "a.vert");
    assert_eq!((plain.stage, plain.target_env, plain.std.as_deref()), (None, Some(TargetEnv::Vulkan12), Some("450")));
    assert_eq!(
        (plain.include_dirs, plain.preludes),
        (vec!["/project/lib".into()], vec!["/project/lib/engine.glsl".into()])
    );
    assert_eq!(plain.include_prefixes, [("/Engine".into(), "/engine".into())]);
    assert_eq!(plain.levels, [("unused-variable".into(), Level::Allow)]);
    let effect = options_of(&db, "deep/down/a.usf");
    assert_eq!((effect.language, effect.profile), ("hlsl".parse().ok(), "ps_6_2".parse().ok()));
    assert_eq!((effect.layout, effect.has_16_bit_types, effect.shifts.len()), ("dx".parse().ok(), Some(true), 1));
    assert_eq!(options_of(&db, "post/blur.glsl").host, "shadertoy".parse().ok());
    let configuration = governing(&db, Path::new("/project/a")).unwrap();
    assert_eq!(configuration.pipelines, [["/project/a.vert", "/project/post/blur.glsl"].map(PathBuf::from)]);
    assert_eq!(configuration.compile_commands, Some("/project/out/compile_commands.json".into()));
}

#[test]
fn globs_are_read_as_git_reads_them() {
    let db = with(VERSION_1);
    let stages =
        ["post/blur.glsl", "post/util.glsl", "post/more/a.glsl", "a/post/b.glsl"].map(|it| options_of(&db, it).stage);
    assert_eq!(stages, [Some(Stage::Fragment), None, None, None]);
    let paths = ["/project/a/vendor/b.frag", "/project/a/b.generated.glsl", "/project/vendors.frag", "/vendor/a.frag"];
    assert_eq!(paths.map(|path| is_excluded(&db, Path::new(path))), [true, true, false, false]);
}

#[test]
fn flags_beat_the_variant_the_sections_and_the_editor_in_turn() {
    let mut db = with(VERSION_1);
    let defining = |text: &str| SourceOptions {
        defines: text.split(' ').map(|it| crate::parse_define(it).unwrap()).collect(),
        ..SourceOptions::default()
    };
    db.set_editor_settings(defining("B=0 Z=0"));
    assert_eq!(defines(&db, "post/blur.glsl"), "Z=0 A=1 B=3 C=1 D=x y E=0.5 Q=0 ");
    db.set_flags(SourceOptions { variant: Some("high".into()), ..defining("Q=5") });
    assert_eq!(defines(&db, "post/util.glsl"), "Z=0 B=2 A=7 Q=5 ");
    assert_eq!(options_of(&db, "post/util.glsl").entry_point.as_deref(), Some("fine"));
    assert_eq!(options_of(&db, "a.vert").variant.as_deref(), Some("low"), "`high` is not for this file");
    assert_eq!(variants(&db, db.file(Path::new("/project/post/a.glsl"))), ["low", "high"]);
}

#[test]
fn only_the_nearest_file_counts() {
    let mut db = with("defines = 'OUTER'");
    assert_eq!(defines(&db, "inner/a.frag"), "OUTER=1 ");
    db.set_text(Path::new("/project/inner/shaderlens.toml"), "defines = 'INNER'");
    assert_eq!([defines(&db, "inner/a.frag"), defines(&db, "a.frag")], ["INNER=1 ", "OUTER=1 "]);
}

#[test]
fn a_mistake_is_placed_and_the_rest_applies() {
    let text = "include_dirs = []\nlayout = 'd3d'\nstd = 4 5 0\ndefines = ['A', 3, '1B']\nvariant = 'fst'\nversion = 2\n\
                [variants.fast]\nexclude = 'a'\n[[files]]\nstage = 'vertex'\n[[files]]\nglob = '{a'\n";
    expect_test::expect![[r#"
        include_dirs | unknown key `include_dirs` did you mean `include-dirs`?
        'd3d' | `d3d` is not a layout; expected one of dx, gl, scalar
        4 5 0 | string values must be quoted, expected literal string
        3 | expected a string, not this integer
        '1B' | `1B` does not start with a name
        'fst' | there is no variant `fst` did you mean `fast`?
        2 | this shaderlens reads version 1 of the format
        exclude | `exclude` belongs at the top of the file, before any `[table]`
        [[files]] | this has no `glob` to say which files it is for
        '{a' | error parsing glob '{a': unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)"#]]
    .assert_eq(&problems(text).join("\n"));
    assert_eq!((defines(&with(text), "a.frag").as_str(), options_of(&with(text), "a.frag").stage), ("A=1 ", None));
}

#[test]
fn every_start_of_a_file_can_be_read() {
    for end in 0..VERSION_1.len() {
        assert!(problems(&VERSION_1[..end]).len() <= 3, "{:?}", problems(&VERSION_1[..end]));
    }
    assert_eq!(problems(&format!("defines = {}", "[".repeat(100_000))).len(), 1);
}

#[test]
fn the_schema_has_the_keys_that_are_read() {
    let schema: serde_json::Value =
        serde_json::from_str(include_str!("../../../../grammar/shaderlens.schema.json")).unwrap();
    let keys = |value: &serde_json::Value| value["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let sorted = |mut keys: Vec<&'static str>| {
        keys.sort_unstable();
        keys
    };
    assert_eq!(keys(&schema), sorted([&settings::SOURCE_KEYS[..], &read::TOP_KEYS].concat()));
    assert_eq!(keys(&schema["definitions"]["section"]), sorted([&settings::SOURCE_KEYS[..], &["glob"]].concat()));
    let values = |key: &str| schema["properties"][key]["enum"].as_array().unwrap().len();
    let stages = Stage::ALL.len() + crate::Effect::ALL.len();
    let counts = [crate::Language::ALL.len(), stages, TargetEnv::ALL.len(), crate::HostPreset::ALL.len()];
    assert_eq!(["language", "stage", "target-env", "host"].map(values), counts);
}
