//! `docs/diagnostics.md` is generated from the codes. `UPDATE_EXPECT=1 cargo test` writes it.

use syntax::Code;

fn table(title: &str, codes: &[&[&Code]]) -> String {
    let mut codes = codes.concat();
    codes.sort_by_key(|code| code.name);
    let row = |code: &&Code| {
        format!("| `{}` | {} |{} |\n", code.name, format!("{:?}", code.severity).to_lowercase(), code.documentation)
    };
    format!("\n## {title}\n\n| Code | Level | Meaning |\n|---|---|---|\n{}", codes.iter().map(row).collect::<String>())
}

#[test]
fn the_manual_lists_every_code() {
    let introduction = "# Diagnostics\n\n\
        Every diagnostic has a stable code. A note marks source that may be valid but that shaderlens cannot\n\
        compile: `check` passes, and `compile` fails. This page is generated from the codes' declarations.\n";
    let tables = table("GLSL", &[syntax::codes::ALL, sema::codes::ALL])
        + &table("Lints", &[sema::lints::codes::ALL])
        + "\nA comment [silences](features.md#lints) any of these.\n"
        + &table("WGSL", &[codegen::wgsl::codes::ALL])
        + &table("SPIR-V", &[codegen::spirv_source::codes::ALL]);
    expect_test::expect_file!["../../../../docs/diagnostics.md"].assert_eq(&format!("{introduction}{tables}"));
}
