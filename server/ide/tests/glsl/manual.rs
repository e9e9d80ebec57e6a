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
        compile: `check` passes, and `compile` fails. This page is generated from the codes' declarations.\n\n\
        A comment [silences](features.md#lints) a lint, and [`[lints]`](configuration.md#levels) sets the level of any warning or hint.\n";
    let tables: String = ide::CODES.iter().map(|(title, codes)| table(title, codes)).collect();
    expect_test::expect_file!["../../../../docs/diagnostics.md"].assert_eq(&format!("{introduction}{tables}"));
}
