//! WGSL on the command line: our checker, and then naga.

use serde_json::Value;

use crate::support::{Project, SHADERS};

fn project_of(source: &str) -> Project {
    Project::new(&[("a.wgsl", source)])
}

/// `«` and `»` mark the span.
#[track_caller]
fn assert_diagnostic(marked: &str, code: &str, words: &str) {
    let (_, diagnostics) = project_of(&marked.replace(['«', '»'], "")).check("a.wgsl");
    let [diagnostic] = &diagnostics[..] else { panic!("{marked}: {diagnostics:#?}") };
    let column = |mark| marked.chars().position(|character| character == mark).unwrap();
    let found = ["code", "column", "endColumn"].map(|key| diagnostic[key].clone());
    assert_eq!(found, [Value::from(code), (column('«') + 1).into(), column('»').into()], "{marked}: {diagnostic:#}");
    assert!(diagnostic["message"].as_str().unwrap().contains(words), "{marked}: {diagnostic:#}");
}

#[test]
fn mistakes_have_codes_and_exact_spans() {
    assert_diagnostic("fn f() { let a = «b»; }", "unknown-name", "`b`");
    assert_diagnostic("fn f() { let _a = 1«» /* ; */ let _b = 2; }", "missing-token", "expected `;`");
    assert_diagnostic("fn f() { let a = «;» }", "syntax", "expected an expression, found `;`");
    assert_diagnostic("const a = «99999999999u»;", "invalid-literal", "literal");
    assert_diagnostic("fn f() { let a: u32 = «1.0f»; }", "type-mismatch", "`u32`");
    assert_diagnostic("var<private> a: «f16»;", "missing-extension", "`f16`");
    assert_diagnostic("fn f() { «break;» }", "invalid-control-flow", "in a loop");
}

#[test]
fn what_only_naga_rejects_is_marked_as_wgpus() {
    let source = "var<workgroup> total: u32; fn add(sum: ptr<workgroup, u32>) { *sum += 1; }";
    let (status, diagnostics) = project_of(source).check("a.wgsl");
    let [objection] = &diagnostics[..] else { panic!("{diagnostics:#?}") };
    assert_eq!((status, &objection["code"]), (1, &"wgpu".into()));
    assert!(objection["message"].as_str().unwrap().starts_with("wgpu rejects this: "));
}

#[test]
fn an_override_without_a_value_is_a_note_until_it_is_defined() {
    let project = project_of("override width: u32; @compute @workgroup_size(width) fn main() {}");
    let (status, diagnostics) = project.check("a.wgsl");
    assert_eq!(
        (status, &diagnostics[0]["severity"], &diagnostics[0]["code"]),
        (0, &"note".into(), &"unset-override".into())
    );
    let refusal = project.run("compile a.wgsl --emit spvasm");
    assert!(refusal.status == 1 && refusal.stderr.contains("error[unset-override]"), "{refusal:#?}");
    assert!(project.output("compile a.wgsl --emit spvasm -D width=48").contains("LocalSize 48 1 1"));
    assert_eq!(project.check("a.wgsl -D width=wide").0, 1);
}

#[test]
fn entry_points_are_chosen_by_name_or_by_stage() {
    let project = Project::new(&SHADERS);
    let models = |flags| -> Vec<String> {
        let listing = project.output(&format!("compile a.wgsl --emit spvasm {flags}"));
        listing.split("OpEntryPoint ").skip(1).map(|rest| rest.split(' ').next().unwrap().to_owned()).collect()
    };
    assert_eq!(models(""), ["Vertex", "Fragment"]);
    assert_eq!(models("--entry paint"), ["Fragment"]);
    assert_eq!(models("--stage vertex"), ["Vertex"]);
}

#[test]
fn the_position_is_not_flipped() {
    assert!(!Project::new(&SHADERS).output("compile a.wgsl -O0 --emit spvasm").contains("OpFNegate"));
}

#[test]
fn subgroups_can_be_enabled() {
    for directive in ["enable subgroups;", "enable subgroups, f16;", "enable f16, subgroups;"] {
        let source = "@compute @workgroup_size(8) fn main() { _ = subgroupAdd(1u); }";
        project_of(&format!("{directive} {source}")).assert_compiles_validly("vulkan1.3", "a.wgsl");
    }
}

#[test]
fn f64_without_its_directive_is_only_a_warning() {
    let (status, diagnostics) = project_of("var<private> a: f64;").check("a.wgsl");
    assert_eq!((status, &diagnostics[0]["severity"], &diagnostics[0]["column"]), (0, &"warning".into(), &17.into()));
    assert_eq!(project_of("enable wgpu_f64; var<private> a: f64;").check("a.wgsl"), (0, vec![]));
}

#[test]
fn one_type_serves_a_buffer_and_workgroup_memory() {
    let project = project_of(
        "struct Cell { weights: array<f32, 3>, turn: mat2x2f }
        @group(0) @binding(0) var<storage, read_write> cells: array<Cell>;
        var<workgroup> shared_cells: array<Cell, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) lane: u32) {
            shared_cells[lane] = cells[lane];
            workgroupBarrier();
            cells[lane] = shared_cells[3 - lane];
        }",
    );
    for (target, level) in [("vulkan1.3", "-O0"), ("vulkan1.3", "-O"), ("vulkan1.0", "-O0"), ("vulkan1.0", "-O")] {
        project.assert_compiles_validly(target, &format!("a.wgsl {level}"));
    }
}

fn in_main(statements: &str) -> String {
    format!("@fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ {statements} return x; }}")
}

#[test]
fn long_chains_compile() {
    for statements in [format!("_ = x{};", "+x".repeat(7_900)), "if x > 0 { return 1; } else ".repeat(790) + "{}"] {
        project_of(&in_main(&statements)).assert_compiles_validly("vulkan1.3", "a.wgsl -g");
    }
}

#[test]
fn what_would_overflow_the_stack_is_refused() {
    for source in [
        in_main(&format!("_ = x{};", "+x".repeat(500_000))),
        in_main(&format!("_ = x{};", "+array<f32,1>(x)[0]".repeat(100_000))),
        in_main(&format!("_ = {}x;", "- ".repeat(500_000))),
        in_main(&format!("_ = {}x;", "(".repeat(500_000))),
        in_main(&("if x > 0 {} else ".repeat(100_000) + "{}")),
        format!("alias a = {}f32{};", "array<".repeat(1_000), ",1>".repeat(1_000)),
        (0..200_000).map(|index| format!("const a{index} = a{};", index + 1)).collect(),
    ] {
        let (status, diagnostics) = project_of(&source).check("a.wgsl");
        assert_eq!((status, &diagnostics[0]["code"]), (1, &"limit-exceeded".into()), "{}", &source[..120]);
    }
}
