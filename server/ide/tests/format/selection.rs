use ide::Language;
use ide::selection::selection_ranges;

use crate::support::slice;

/// `steps` are what is selected from the `$`, before the whole text.
#[track_caller]
fn assert_steps(language: Language, marked: &str, steps: &[&str]) {
    let text = marked.replace('$', "");
    let ranges = &selection_ranges(&text, language, &[marked.find('$').unwrap() as u32])[0];
    let selected: Vec<_> = ranges.iter().map(|&range| slice(&text, range)).collect();
    assert_eq!(selected, [steps, &[&text]].concat());
}

#[test]
fn glsl_grows_by_precedence_then_by_statement() {
    let steps = [
        "b",
        "b.x",
        "-b.x",
        "-b.x * c",
        "a + -b.x * c",
        "a + -b.x * c, 1",
        "(a + -b.x * c, 1)",
        "max(a + -b.x * c, 1)",
        "y = max(a + -b.x * c, 1)",
        "y = max(a + -b.x * c, 1);",
        "g(); y = max(a + -b.x * c, 1);",
        "{ g(); y = max(a + -b.x * c, 1); }",
        "void f() { g(); y = max(a + -b.x * c, 1); }",
    ];
    assert_steps(Language::Glsl, "int i;\nvoid f() { g(); y = max(a + -$b.x * c, 1); }", &steps);
}

#[test]
fn hlsl_selects_a_parameter_with_its_semantic() {
    let steps =
        ["uv", "float2 uv : UV", "int a, float2 uv : UV", "(int a, float2 uv : UV)", "f(int a, float2 uv : UV)"];
    assert_steps(Language::Hlsl, "f(int a, float2 u$v : UV);", &steps);
}

#[test]
fn wgsl_selects_a_branch_then_the_whole_if() {
    let steps = ["b", "b()", "b();", "{ b(); }", "if a { b(); }", "if a { b(); } else { c(); }"];
    assert_steps(Language::Wgsl, "if a { b$(); } else { c(); }\nd();", &steps);
}

#[test]
fn a_comment_gives_its_word_first() {
    assert_steps(Language::Glsl, "// the ré$sumé here\n", &["résumé", "// the résumé here"]);
}

#[test]
fn an_empty_text_gives_one_range() {
    assert_steps(Language::Wgsl, "$", &[]);
}
