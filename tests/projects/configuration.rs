use super::{NONE, findings, result, shader};
use crate::support::Project;

const VARIANTS: &str = "variant = 'low'\n[variants.low]\ndefines = { Q = 1.5 }\n[variants.high]\ndefines = ['Q=9.5', 'FANCY']\n\
                        [variants.ultra]\ndefines = ['Q=9.5', 'FANCY']";

#[test]
fn a_variant_is_chosen_by_flag_or_by_default() {
    let project = Project::new(&[("shaderlens.toml", VARIANTS), ("deep/a.frag", &shader("", "Q"))]);
    let results =
        ["", "--variant high", "--variant high -DQ=3.5"].map(|flags| result(&project, &format!("{flags} deep/a.frag")));
    assert_eq!(results, ["1.5", "9.5", "3.5"]);
    for command in ["check", "compile --emit spvasm", "reflect"] {
        let outcome = project.run(&format!("{command} --variant hihg deep/a.frag"));
        assert!(outcome.status == 2 && outcome.stderr.contains("variant `hihg`"), "{outcome:?}");
    }
}

#[test]
fn all_variants_are_checked_and_each_mistake_names_its_own() {
    let source = shader("#ifdef FANCY\nfloat extra = nothing;\n#endif", "Q");
    let project = Project::new(&[("shaderlens.toml", VARIANTS), ("a.frag", &source)]);
    assert_eq!(findings(&project, "."), NONE);
    let (status, found) = project.check("--all-variants .");
    assert_eq!((status, found.len(), &found[0]["variants"]), (1, 1, &serde_json::json!(["high", "ultra"])));
    assert!(project.run("check --all-variants a.frag").stdout.contains("in the variants `high`, `ultra`"));
}

#[test]
fn a_typo_is_reported_once_and_the_rest_applies() {
    let configuration = "defnes = 'A'\ndefines = 'Q=2.5'\n[lints]\nunused-varaible = 'allow'\nsyntax = 'allow'";
    let project =
        Project::new(&[("shaderlens.toml", configuration), ("a.frag", &shader("", "Q")), ("b.frag", &shader("", "Q"))]);
    let expected = [1, 4, 5].map(|line| format!("shaderlens.toml:{line} warning invalid-configuration"));
    assert_eq!(findings(&project, "."), expected);
    assert_eq!(findings(&project, "shaderlens.toml"), expected);
    assert_eq!(result(&project, "a.frag"), "2.5");
    assert!(project.run("compile -o a.spv a.frag").stderr.contains("did you mean `unused-variable`?"));
}

#[test]
fn levels_change_warnings_and_the_exit_status() {
    let project = Project::new(&[("a.frag", &shader("float f() { float idle = 1.0; return 2.0; }", "f()"))]);
    assert_eq!(findings(&project, "."), ["a.frag:2 warning unused-variable"]);
    project.write("shaderlens.toml", "lints.unused-variable = 'error'");
    assert_eq!((findings(&project, "."), project.check(".").0), (vec!["a.frag:2 error unused-variable".into()], 1));
    project.write(
        "shaderlens.toml",
        "lints.unused-variable = 'error'\n[[files]]\nglob = 'a.*'\nlints.unused-variable = 'allow'",
    );
    assert_eq!(findings(&project, "."), NONE);
}

#[test]
fn a_prelude_comes_after_the_version_and_only_once() {
    let project = Project::new(&[
        ("shaderlens.toml", "preludes = ['engine.glsl']"),
        ("engine.glsl", "const float GAIN = 4.5;"),
        ("a.frag", &shader("#extension GL_EXT_control_flow_attributes : require", "GAIN")),
        ("b.frag", &shader("#include \"engine.glsl\"", "GAIN")),
    ]);
    assert_eq!(findings(&project, "."), NONE);
    assert_eq!(result(&project, "a.frag"), "4.5");
    std::fs::remove_file(project.path("engine.glsl")).unwrap();
    assert_eq!(findings(&project, "a.frag"), ["a.frag:1 error missing-include"]);
}

#[test]
fn a_section_makes_shaders_of_any_files_and_picks_their_entry_point() {
    let project = Project::new(&[
        ("shaderlens.toml", "[[files]]\nglob = '*.shader'\nlanguage = 'hlsl'\nentry = 'Second'"),
        ("a.shader", "float First() : SV_Target { return 1.5; }\nfloat Second() : SV_Target { return 2.5; }"),
        ("b.shader", "float Second() : SV_Target { return typo; }"),
    ]);
    assert_eq!(findings(&project, "."), ["b.shader:1 error unknown-name"]);
    assert_eq!([result(&project, "a.shader"), result(&project, "--entry First a.shader")], ["2.5", "1.5"]);
}

#[test]
fn a_build_s_flags_are_picked_up_and_its_commands_never_run() {
    let commands = r#"[{ "directory": ".", "file": "../a.frag", "command": "touch ran && glslc -DQ=6.5 ../a.frag" }]"#;
    let project = Project::new(&[("build/compile_commands.json", commands), ("a.frag", &shader("", "Q"))]);
    assert_eq!(result(&project, "a.frag"), "6.5");
    assert!(!project.path("ran").exists() && !project.path("build/ran").exists());
    project.write("shaderlens.toml", "defines = 'Q=7.5'");
    assert_eq!(result(&project, "a.frag"), "7.5");
    project.write("out/commands.json", commands.replace("6.5", "8.5"));
    project.write("shaderlens.toml", "compile-commands = 'out/commands.json'");
    assert_eq!(result(&project, "a.frag"), "8.5");
    project.write("out/commands.json", "[{");
    assert_eq!(findings(&project, "a.frag"), ["a.frag:4 error unknown-name"]);
}
