use super::{NONE, findings, result, shader};
use crate::support::Project;

fn including(path: &str) -> String {
    shader(&format!("#include {path}"), "VALUE")
}

#[test]
fn the_search_goes_from_beside_the_file_to_the_whole_workspace() {
    let project =
        Project::new(&[("shaderlens.toml", "include-dirs = 'lib'"), ("src/a.frag", &including("\"v.glsl\""))]);
    for (value, place) in ["far/away/v.glsl", "src/near/v.glsl", "lib/v.glsl", "src/v.glsl"].into_iter().enumerate() {
        project.write(place, format!("#define VALUE {value}.5"));
        assert_eq!(result(&project, "src/a.frag"), format!("{value}.5"), "{place}");
    }
}

#[test]
fn the_longest_virtual_prefix_wins_and_one_can_be_guessed() {
    let project = Project::new(&[
        ("a.frag", &including("\"/Engine/Private/v.glsl\"")),
        ("engine/Shaders/Private/v.glsl", "#define VALUE 1.5"),
        ("one/Private/v.glsl", "#define VALUE 2.5"),
        ("two/v.glsl", "#define VALUE 3.5"),
    ]);
    std::fs::rename(project.path("one"), project.path(".one")).unwrap();
    assert_eq!(result(&project, "a.frag"), "1.5");
    project.write("shaderlens.toml", "[include-prefixes]\n'/Engine/' = '.one'\n'/Eng' = 'two'");
    assert_eq!(result(&project, "a.frag"), "2.5");
    project.write("shaderlens.toml", "[include-prefixes]\n'/Engine' = '.one'\n'/Engine/Private' = 'two'");
    assert_eq!(result(&project, "a.frag"), "3.5");
}

#[test]
fn a_namesake_in_another_folder_or_an_ignored_one_is_not_taken() {
    let project = Project::new(&[
        ("a.frag", &including("<lib/v.glsl>")),
        ("other/v.glsl", "#define VALUE 1.5"),
        ("out/lib/v.glsl", "#define VALUE 1.5"),
        (".gitignore", "out/"),
    ]);
    assert_eq!(findings(&project, "a.frag"), ["a.frag:2 error missing-include"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the file system may ignore letter case")]
fn backslashes_resolve_and_wrong_case_does_with_a_warning() {
    let project = Project::new(&[
        ("src/a.frag", &including(r#""..\Lib\Value.glsl""#)),
        ("src/b.frag", &including(r#""../lib/VALUE.glsl""#)),
        ("src/c.frag", &including("<value.glsl>")),
        ("Lib/Value.glsl", "#define VALUE 1.5"),
    ]);
    assert_eq!(findings(&project, "src"), ["src/b.frag:2 warning include-case", "src/c.frag:2 warning include-case"]);
    assert!(project.output("check src/b.frag").contains("`../Lib/Value.glsl`"));
    assert_eq!(result(&project, "src/b.frag"), "1.5");
}

#[test]
fn a_header_is_checked_with_what_its_includer_gives_it() {
    let project = Project::new(&[
        (
            "passes/a.frag",
            &shader("#define TYPE float\nconst float BASE = 2.0;\n#include \"../lib/all.glsl\"", "f() + typo"),
        ),
        ("lib/all.glsl", "#include \"f.glsl\""),
        ("lib/f.glsl", "TYPE f() { return BASE; }"),
        ("lib/alone.glsl", "float g() { return supplied; }"),
    ]);
    assert_eq!(findings(&project, "lib"), NONE);
    project.write("lib/f.glsl", "TYPE f() {\n return BAZE; }");
    assert_eq!(findings(&project, "lib/f.glsl"), ["lib/f.glsl:2 error unknown-name"]);
    assert_eq!(findings(&project, "lib/all.glsl"), ["lib/f.glsl:2 error unknown-name"]);
    assert_eq!(findings(&project, "."), ["lib/f.glsl:2 error unknown-name", "passes/a.frag:6 error unknown-name"]);
}

#[test]
fn a_file_not_named_as_a_header_is_one_if_it_is_no_whole_shader() {
    let project = Project::new(&[
        ("a.comp", "#version 450\n#define SIZE 8\n#include \"body.glsl\""),
        ("body.glsl", "layout(local_size_x = SIZE) in;\nvoid main() {}"),
        (
            "b.hlsl",
            "static const float K = 2;\n#include \"library.hlsl\"\nfloat4 main() : SV_Target { return twice(1); }",
        ),
        ("library.hlsl", "float twice(float x) { return K * x; }"),
    ]);
    assert_eq!(findings(&project, "."), NONE);
    assert_eq!(findings(&project, "--stage compute body.glsl"), ["body.glsl:1 error unknown-name"]);
}

#[test]
fn a_header_of_statements_is_checked_only_inside_a_function() {
    let main = "#version 450\nvoid main() {\n#ifdef FOG\n#include \"fog.glsl\"\n#endif\n}";
    let project = Project::new(&[
        ("a.frag", main),
        ("fog.glsl", "float depth = gl_FragCoord.z;\nif (depth > 0.5) { discard; }\ndepth *= thickness;"),
        ("stray.glsl", "float f(float x) { x = 1.0; }\nreturn x;"),
    ]);
    assert_eq!(findings(&project, "fog.glsl"), NONE);
    assert_eq!(findings(&project, "-DFOG fog.glsl"), ["fog.glsl:3 error unknown-name"]);
    assert_ne!(findings(&project, "stray.glsl"), NONE);
}

#[test]
fn a_distant_shader_counts_for_more_than_many_near_headers() {
    let project = Project::new(&[
        ("shaders/far/a.frag", &shader("#define TYPE float\n#include \"../../lib/f.glsl\"", "f()")),
        ("lib/f.glsl", "TYPE f() { return vec2(1.0); }"),
    ]);
    (0..80).for_each(|number| project.write(&format!("lib/user{number}.glsl"), "#include \"f.glsl\""));
    assert_eq!(findings(&project, "lib/f.glsl"), ["lib/f.glsl:1 error type-mismatch"]);
}

#[test]
fn a_missing_include_hides_what_may_follow_from_it() {
    let top =
        "#include \"macros.glsl\"\nBLOCK(Frame, 0) { float time; };\nUNIFORM(1) Light light;\nint wrong = vec2(1);";
    let project = Project::new(&[("a.frag", &shader(top, "time * light.power"))]);
    assert_eq!(findings(&project, "."), ["a.frag:2 error missing-include", "a.frag:5 error type-mismatch"]);
}
