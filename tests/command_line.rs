//! `check`, `compile` and `passes`.

use serde_json::json;

use crate::support::{FRAGMENT, Project, SHADERS, WGSL, finish};

#[test]
fn a_clean_file_prints_nothing() {
    let project = Project::new(&SHADERS);
    assert_eq!(project.output("check a.frag a.wgsl"), "");
    assert_eq!(project.output("check a.frag --format json a.wgsl"), "[]\n");
}

#[test]
fn json_counts_characters_from_one() {
    let project = Project::new(&[("a.frag", "#version 450\nvoid main() { /* 😀 */ nothing; }\n")]);
    let (status, mut diagnostics) = project.check("a.frag");
    let message = diagnostics[0].as_object_mut().unwrap().remove("message").unwrap();
    assert!(message.as_str().unwrap().contains("`nothing`"));
    let expected = json!({
        "file": "a.frag", "line": 2, "column": 23, "endLine": 2, "endColumn": 30,
        "severity": "error", "code": "unknown-name",
    });
    assert_eq!((status, diagnostics), (1, vec![expected]));
}

#[test]
fn people_get_a_snippet_with_colour_only_where_it_is_wanted() {
    let project = Project::new(&[("a.wgsl", "const a = 1;\rconst a = 2;\r")]);
    let expected = "\
error[redefinition]: redefinition of `a`
 --> a.wgsl:2:7
  |
2 | const a = 2;
  |       ^
  |
note: previous definition of `a`
 --> a.wgsl:1:7
  |
1 | const a = 1;
  |       ^

";
    assert_eq!(project.run("check a.wgsl").stdout, expected);
    assert!(finish(project.command("check a.wgsl").env("CLICOLOR_FORCE", "1"), "").stdout.contains("\x1b["));
}

#[test]
fn a_folder_is_searched_and_a_shared_mistake_is_reported_once() {
    let includer = "#version 450\n#include \"../common.h\"\nvoid main() {}\n";
    let project = Project::new(&[
        ("src/common.h", "float f() { return nothing; }\n"),
        ("src/deep/a.frag", includer),
        ("src/deep/b.VERT", includer),
        ("src/z.wgsl", "const a = b;"),
        ("src/.cache/old.frag", "?"),
        ("src/notes.txt", "?"),
    ]);
    let (status, diagnostics) = project.check("src");
    let files: Vec<_> = diagnostics.iter().map(|it| it["file"].as_str().unwrap().replace('\\', "/")).collect();
    assert_eq!((status, files), (1, vec!["src/common.h".to_owned(), "src/z.wgsl".to_owned()]));
    assert_eq!(diagnostics[0]["related"][0]["line"], 2);
}

#[test]
fn an_unreadable_file_does_not_hide_the_others() {
    let (status, diagnostics) = Project::new(&[("a.wgsl", "const a = b;")]).check("missing.frag a.wgsl");
    assert_eq!((status, diagnostics.len()), (2, 1));
}

#[test]
fn standard_input_is_a_file() {
    let project = Project::new(&[]);
    let listing = |arguments, text| finish(&mut project.command(arguments), text).stdout;
    assert!(listing("compile - --emit spvasm --stage fragment", FRAGMENT).contains("OpEntryPoint Fragment"));
    assert!(listing("compile - --emit spvasm", WGSL).contains("OpEntryPoint Vertex"));
    assert!(listing("check - --language wgsl", "const a = b;").contains("<stdin>:1:11"));
}

#[test]
fn defines_and_include_folders_are_taken_with_or_without_a_space() {
    let source = "#version 450\n#include <size.h>\nlayout(local_size_x = SIZE * ON) in;\nvoid main() {}\n";
    let project = Project::new(&[("a.comp", source), ("lib/size.h", "#define SIZE (2 * HALF)\n")]);
    for options in ["-I lib -D HALF=21 -D ON", "-Ilib -DHALF=21 -DON"] {
        assert!(project.output(&format!("compile a.comp {options} --emit spvasm")).contains("LocalSize 42 1 1"));
    }
    assert_eq!(project.check("a.comp").1[0]["code"], "unknown-name");
}

#[test]
fn options_of_other_languages_are_accepted() {
    let options = "--profile ps_6_0 --layout dx --enable-16bit-types --std 2021";
    assert_eq!(Project::new(&SHADERS).check(&format!("a.frag {options}")), (0, vec![]));
}

#[test]
fn a_wrong_call_says_what_is_wrong() {
    let project = Project::new(&[SHADERS[0], SHADERS[1], ("empty/notes.txt", "")]);
    for (arguments, complaint) in [
        ("check", "PATH"),
        ("check missing.frag", "cannot read missing.frag: there is no such file"),
        ("check empty", "there are no shaders in empty"),
        ("check a.frag --stage pixel", "fragment"),
        ("check a.frag --stage blender", "only SkSL"),
        ("check a.frag --std 455", "not a version of GLSL"),
        ("check a.frag --target-env vulkan2", "vulkan1.3"),
        ("check a.frag --profile ps6", "ps_6_0"),
        ("check a.frag --layout std140", "scalar"),
        ("check a.frag -D =1", "does not start with a name"),
        ("check a.wgsl --entry main", "no entry point named `main`; the file has `place` (vertex), `paint` (fragment)"),
        ("compile a.frag --entry other", "the file has `main` (fragment)"),
        ("compile a.frag --emit dxil", "invalid value 'dxil'"),
        ("compile a.frag -Ofast", "-Os"),
        ("compile a.frag --passes polish", "no pass named `polish`"),
        ("compile a.frag -o missing/a.spv", "cannot write"),
        ("compile a.frag -o ./a.frag", "not overwritten"),
        ("compile empty", "not a regular file"),
    ] {
        let outcome = project.run(arguments);
        assert!(outcome.status == 2 && outcome.stderr.contains(complaint), "{arguments}: {outcome:#?}");
    }
    assert_eq!(project.read("a.frag"), FRAGMENT.as_bytes());
}

#[test]
fn every_example_compiles_to_valid_spirv() {
    let project = Project::new(&[]);
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let files = ide::walk(&examples).map(Result::unwrap).filter(|it| it.path().is_file());
    let mut shaders = Vec::new();
    for file in files {
        let name = file.path().strip_prefix(&examples).unwrap().to_str().unwrap().to_owned();
        project.write(&name, std::fs::read(file.path()).unwrap());
        shaders.extend((file.depth() == 1).then_some(name));
    }
    assert_eq!(project.output("check ."), "");
    assert!(!shaders.is_empty());
    for name in shaders {
        for (target, flags) in [("vulkan1.3", "-O0"), ("vulkan1.3", "-O -g"), ("vulkan1.3", "-Os"), ("vulkan1.0", "-O")]
        {
            project.assert_compiles_validly(target, &format!("{flags} {name}"));
        }
    }
}

#[test]
fn optimisation_is_the_default() {
    let project = Project::new(&SHADERS);
    for (name, _) in SHADERS {
        let listing = |flags| project.output(&format!("compile --emit spvasm {flags} {name}"));
        assert!(listing("-O0").contains("OpFunctionCall"));
        assert!(!listing("").contains("OpFunctionCall"));
        assert_eq!(listing("-O0 -O"), listing(""));
    }
}

#[test]
fn each_listed_pass_can_run_alone() {
    let project = Project::new(&SHADERS);
    let list = project.output("passes");
    let passes: Vec<_> = list.lines().map(|line| line.split(' ').next().unwrap()).collect();
    passes.iter().for_each(|pass| project.assert_compiles_validly("vulkan1.3", &format!("a.frag --passes {pass}")));
    let inline = passes.iter().find(|pass| pass.starts_with("inline")).unwrap();
    assert!(!project.output(&format!("compile a.frag --emit spvasm --passes {inline}")).contains("OpFunctionCall"));
}

#[test]
fn the_three_kinds_of_output_hold_the_same_words() {
    let project = Project::new(&SHADERS);
    project.output("compile a.frag -o a.spv");
    let binary = project.read("a.spv");

    let list = project.output("compile a.frag --emit c");
    let words = list.split([' ', ',', '\n']).filter_map(|word| word.strip_prefix("0x"));
    assert_eq!(words.flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect::<Vec<_>>(), binary);

    project.output("compile a.frag --emit spvasm -o a.spvasm");
    project.tool("spirv-as --target-env vulkan1.3 a.spvasm -o again.spv");
    const HEADER_BYTES: usize = 20;
    assert_eq!(project.read("again.spv")[HEADER_BYTES..], binary[HEADER_BYTES..]);
}

#[test]
fn debug_information_gives_the_line_of_an_operation() {
    let project = Project::new(&SHADERS);
    for (name, _) in SHADERS {
        let listing = project.output(&format!("compile {name} -g --emit spvasm"));
        assert!(listing.contains(&format!("OpString \"{name}\"")) && listing.contains("return x * 0.25;"), "{listing}");
        let (_, marker) = listing.split_once(" Sqrt ").unwrap().0.rsplit_once("OpLine").unwrap();
        assert_eq!(marker.split_whitespace().nth(1), Some("6"), "{listing}");
        assert!(!project.output(&format!("compile {name} --emit spvasm")).contains("OpLine"));
    }
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let project = Project::new(&[("bad.frag", &FRAGMENT.replace("0.25", "nothing")), ("a.spv", "old"), SHADERS[0]]);
    let outcome = project.run("compile bad.frag -o a.spv");
    assert!(outcome.status == 1 && outcome.stderr.contains("error[unknown-name]"), "{outcome:#?}");
    assert_eq!(project.read("a.spv"), b"old");
    project.output("compile a.frag -o a.spv");
    project.tool("spirv-val a.spv");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[test]
fn a_file_with_no_entry_point_checks_but_does_not_compile() {
    let project =
        Project::new(&[("a.glsl", "float one() { return 1.0; }"), ("a.wgsl", "fn one() -> f32 { return 1; }")]);
    for name in ["a.glsl", "a.wgsl"] {
        assert_eq!(project.check(name), (0, vec![]));
        assert_eq!(project.run(&format!("compile {name} -o a.spv")).status, 1);
    }
}
