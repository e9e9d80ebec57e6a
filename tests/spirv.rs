//! SPIR-V text and binaries as inputs of the command line.

use std::fs::File;

use serde_json::json;

use crate::support::{ASSEMBLY, Project, SHADERS};

/// With `a.spvasm`, and `a.spv` as `spirv-as` makes it.
fn project() -> Project {
    let project = Project::new(&[("a.spvasm", ASSEMBLY)]);
    project.tool("spirv-as --target-env spv1.0 a.spvasm -o a.spv");
    project
}

/// Without the header, which names the generator.
fn instructions(project: &Project, name: &str) -> Vec<u8> {
    project.read(name).split_off(20)
}

#[test]
fn text_and_binary_give_the_same_valid_module() {
    let project = project();
    for flags in ["-O0", "-O", "-Os", "--passes eliminate-dead-members"] {
        project.output(&format!("compile {flags} a.spv -o from-binary.spv"));
        project.assert_compiles_validly("vulkan1.0", &format!("{flags} a.spvasm"));
        assert_eq!(project.read("out.spv"), project.read("from-binary.spv"), "{flags}");
    }
    let listing = |flags| project.output(&format!("compile a.spv --emit spvasm {flags}"));
    assert!(listing("-O0").contains("OpFunctionCall") && !listing("-O").contains("OpFunctionCall"));
    assert!(listing("-O").contains(" 1 Offset 16") && listing("-Os").contains(" 0 Offset 16"));
    assert!(project.output("compile a.spv --emit c").contains("0x07230203, 0x00010000,"));
}

#[test]
fn what_we_print_assembles_to_the_same_module() {
    let project = project();
    project.output("compile -O0 a.spv --emit spvasm -o printed.spvasm");
    project.tool("spirv-as --target-env spv1.0 printed.spvasm -o theirs.spv");
    project.output("compile -O0 printed.spvasm -o ours.spv");
    for name in ["theirs.spv", "ours.spv"] {
        assert_eq!(instructions(&project, name), instructions(&project, "a.spv"), "{name}");
    }
}

#[test]
fn a_pipeline_can_be_saved_as_text_and_resumed() {
    let project = Project::new(&[SHADERS[0], SHADERS[1], ("a.spvasm", ASSEMBLY)]);
    let passes = ["inline-entry-points-exhaustive", "ssa-rewrite", "eliminate-dead-code-aggressive", "merge-blocks"];
    for name in ["a.frag", "a.wgsl", "a.spvasm"] {
        for debug in ["", "-g"] {
            project.output(&format!("compile {name} {debug} --passes {} -o whole.spv", passes.join(",")));
            for stop in 1..passes.len() {
                let [first, rest] = [&passes[..stop], &passes[stop..]].map(|part| part.join(","));
                project.output(&format!("compile {name} {debug} --passes {first} --emit spvasm -o saved.spvasm"));
                project.output(&format!("compile saved.spvasm {debug} --passes {rest} -o resumed.spv"));
                assert!(project.read("resumed.spv") == project.read("whole.spv"), "{name} {debug} after {first}");
            }
        }
    }
}

#[test]
fn standard_input_takes_text_and_either_byte_order() {
    let project = project();
    project.write(
        "swapped",
        project.read("a.spv").chunks(4).flat_map(|word| word.iter().rev()).copied().collect::<Vec<_>>(),
    );
    project.output("compile a.spv -o out.spv");
    for name in ["a.spvasm", "a.spv", "swapped"] {
        let output = project.command("compile -").stdin(File::open(project.path(name)).unwrap()).output().unwrap();
        assert_eq!(output.stdout, project.read("out.spv"), "{name}");
    }
}

#[test]
fn every_mistake_in_the_text_is_reported_in_its_place() {
    let text = "OpCapability Shadr\nOpMemoryModel Logical GLSL450\n%int = OpTypeInt 32 1\n%x = OpConstant %int 1.5\n";
    let project = Project::new(&[("a.spvasm", text)]);
    let (status, found) = project.check("a.spvasm");
    let places: Vec<_> =
        found.iter().map(|it| json!([it["code"], it["line"], it["column"], it["endColumn"]])).collect();
    assert_eq!((status, json!(places)), (1, json!([["spirv-assembly", 1, 14, 19], ["spirv-assembly", 4, 22, 25]])));
    assert_eq!(project.run("compile a.spvasm -o a.spv").status, 1);
    assert!(!project.path("a.spv").exists());
}

#[test]
fn a_damaged_binary_is_an_error_that_names_the_word() {
    let project = project();
    let whole = project.read("a.spv");
    let with_word =
        |index: usize, word: u32| [&whole[..4 * index], &word.to_le_bytes(), &whole[4 * index + 4..]].concat();
    for (bytes, complaint) in [
        (Vec::new(), "at word 0: this is not SPIR-V"),
        (ASSEMBLY.into(), "at word 0: this is not SPIR-V"),
        (whole[..12].into(), "at word 3: the header is cut short"),
        (whole[..26].into(), "at word 6: the module ends in the middle of a word"),
        (whole[..36].into(), "at word 7: an instruction of 6 words runs past"),
        (with_word(5, 0x0002_FFFF), "at word 5: unknown opcode"),
    ] {
        project.write("bad.spv", bytes);
        let outcome = project.run("check bad.spv");
        assert!(
            outcome.status == 1 && outcome.stdout.contains(&format!("[spirv-binary]: {complaint}")),
            "{outcome:#?}"
        );
    }

    project.write("bad.spvasm", ASSEMBLY.replace("OpReturnValue %root", "OpReturnValue %one"));
    project.tool("spirv-as bad.spvasm -o bad.spv");
    let (_, found) = project.check("bad.spv");
    let last_but_one_instruction = format!("at word {}: ", whole.len() / 4 - 3);
    assert_eq!(found[0]["code"], "spirv-type");
    assert!(found[0]["message"].as_str().unwrap().starts_with(&last_but_one_instruction), "{found:#?}");
}

#[test]
fn the_target_gives_the_version_of_a_text_that_states_none() {
    let headed = |line| ASSEMBLY.replace("; Version: 1.0", line);
    let project = Project::new(&[("stated.spvasm", &headed("; Version: 1.3")), ("bare.spvasm", &headed(""))]);
    let listing = |arguments| project.output(&format!("compile --emit spvasm {arguments}"));
    assert!(listing("bare.spvasm --target-env vulkan1.0").contains("; Version: 1.0"));
    assert!(listing("stated.spvasm --target-env vulkan1.3").contains("; Version: 1.3"));
    project.write("mentioned.spvasm", headed("; It was ; Version: 1.3"));
    assert!(listing("mentioned.spvasm --target-env vulkan1.0").contains("; Version: 1.0"));
    let (status, found) = project.check("stated.spvasm --target-env vulkan1.0");
    assert_eq!((status, &found[0]["code"], &found[0]["line"]), (0, &json!("spirv-version"), &json!(2)));
}

#[test]
fn libraries_and_kernels_compile() {
    let function =
        |name| format!("%{name} = OpFunction %void None %type %{name}_body = OpLabel OpReturn OpFunctionEnd ");
    let code = format!("%void = OpTypeVoid %type = OpTypeFunction %void {}{}", function("f"), function("g"));
    let library = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 \
                   OpDecorate %f LinkageAttributes \"f\" Export";
    let kernels = "OpCapability Kernel OpCapability Addresses OpMemoryModel Physical64 OpenCL \
                   OpEntryPoint Kernel %f \"first\" OpEntryPoint Kernel %g \"second\" \
                   OpExecutionMode %f LocalSize 2 1 1 OpExecutionMode %g LocalSize 4 1 1";
    let project = Project::new(&[]);
    for (header, flags, functions) in [(library, "", 1), (kernels, "", 2), (kernels, "--entry second", 1)] {
        project.write("a.spvasm", format!("{header} {code}"));
        project.assert_compiles_validly("spv1.2", &format!("a.spvasm -O0 {flags}"));
        project.assert_compiles_validly("spv1.2", &format!("a.spvasm {flags}"));
        assert_eq!(project.output("compile out.spv -O0 --emit spvasm").matches("OpFunctionEnd").count(), functions);
    }
    assert!(project.output("compile out.spv --emit spvasm").contains("LocalSize 4 1 1"));
    assert_eq!(project.run("compile a.spvasm --entry third -o out.spv").status, 2);
}

#[test]
fn a_folder_is_searched_for_text_but_not_for_binaries() {
    let (_, found) = Project::new(&[("in/a.spvasm", "OpNothing"), ("in/b.spv", "junk")]).check("in");
    assert_eq!(found.iter().map(|it| &it["code"]).collect::<Vec<_>>(), ["spirv-assembly"]);
}
