use ide::Language;
use ide::folding::FoldKind::{self, Block, Comment, Imports, Region};

/// The first and last line of each fold, counted from 1.
fn folds(text: &str, language: Language) -> Vec<(usize, usize, FoldKind)> {
    let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
    let folds = ide::folding::folds(text, language);
    folds.iter().map(|fold| (line(fold.range.start), line(fold.range.end), fold.kind)).collect()
}

#[test]
fn glsl_folds_comments_includes_branches_and_blocks() {
    let text = "// one
// two
#include \"a.glsl\"

#include \"b.glsl\"
#ifdef A
void f(int a) {
#else
void f() {
#endif
    g(); // not
    h(); // a run
}
#define TWO \\
    2";
    let expected = [(1, 2, Comment), (3, 5, Imports), (6, 7, Region), (7, 12, Block), (8, 9, Region), (14, 15, Block)];
    assert_eq!(folds(text, Language::Glsl), expected);
}

#[test]
fn hlsl_folds_regions_and_a_brace_into_its_heading() {
    let text = "#pragma region Buffers\r\ncbuffer A\r\n{\r\n  int a;\r\n};\r\n#pragma endregion\r\nvoid f() {\r\n}";
    assert_eq!(folds(text, Language::Hlsl), [(1, 6, Region), (2, 4, Block)]);
}

#[test]
fn wgsl_folds_nested_comments_imports_and_lists() {
    let text = "import a::b;
import c::d;
/* one /* two */
   three */
// #region Shading
fn f(
    a: f32,
) {
    g();
}
// #endregion";
    let expected = [(1, 2, Imports), (3, 4, Comment), (5, 11, Region), (6, 7, Block), (8, 9, Block)];
    assert_eq!(folds(text, Language::Wgsl), expected);
}

#[test]
fn what_balances_in_broken_code_still_folds() {
    let text = "void f() {\n  if (a) {\n    b();\n  }\n  c(;\n}\nvoid g() {\n  d();\n}";
    assert_eq!(folds(text, Language::OpenCl), [(2, 3, Block), (7, 8, Block)]);
}
