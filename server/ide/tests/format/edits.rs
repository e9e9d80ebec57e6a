//! Indentation, line endings, ranges, and the size of edits.

use ide::format::{Indent, detect_indent, format_document, format_range};
use ide::{Language, TextRange};

use crate::support::{edited, formatted, formatted_with, slice};

#[test]
fn tabs_indent_and_spaces_line_up() {
    let text = "void f() {\n  g(a,\n    b);\n  if (c)\n  mixed(d,\n        e);\n}\n";
    let with_tabs = "void f() {\n\tg(a,\n\t  b);\n\tif (c)\n\t\tmixed(d,\n\t\t      e);\n}\n";
    assert_eq!(formatted_with(text, Language::Glsl, Indent::TAB), with_tabs);
    assert_eq!(formatted_with("{\n\ta;\n}\n", Language::Glsl, Indent::new(3, false)), "{\n   a;\n}\n");
}

#[test]
fn the_indentation_in_use_is_the_commonest() {
    assert_eq!(detect_indent("fn f() {\n  a();\n  b();\n\tc();\n}", Language::Wgsl), Indent::new(2, false));
    assert_eq!(detect_indent("struct A {\n\tint a;\n};", Language::Hlsl), Indent::TAB);
    assert_eq!(detect_indent("void f() {\na();\n}", Language::Glsl), Indent::default());
}

#[test]
fn line_endings_and_the_byte_order_mark_are_kept() {
    let text = "\u{feff}\r\n#define A \\\r\n  1 \r\nvoid f(){ \r\n\r\n\r\ng(); // é \n}";
    let expected = "\u{feff}#define A \\\r\n  1\r\nvoid f() {\r\n\r\n    g(); // é\n}\r\n";
    assert_eq!(formatted(text, Language::Glsl), expected);
    assert_eq!(formatted("{\ra;\r}", Language::Glsl), "{\r    a;\r}\r");
}

#[test]
fn no_backslash_comes_to_end_a_line() {
    for text in ["int a; // b \\ \nint   c;\n", "#define A \\", "#define A \\\n\nint a;\n"] {
        assert_eq!(formatted(text, Language::Glsl), text);
    }
}

#[test]
fn edits_touch_only_what_changes() {
    let text = "void f() {\n  a=b  + c; \n}\n";
    let edits = format_document(text, Language::Glsl, Indent::default());
    let changes: Vec<_> = edits.iter().map(|edit| (slice(text, edit.range), edit.new_text.as_str())).collect();
    assert_eq!(changes, [("", "  "), ("", " "), ("", " "), (" ", ""), (" ", "")]);
    assert_eq!(format_document(&edited(text, &edits), Language::Glsl, Indent::default()), []);
}

#[test]
fn a_range_formats_the_lines_that_it_touches() {
    for ending in ["\n", "\r\n"] {
        let text = "fn f() {\na=1; \nb=2; \nc=3; \n}\n".replace('\n', ending);
        let [b, c] = ["b=", "c="].map(|line| text.find(line).unwrap() as u32);
        for range in [TextRange::new(b, c), TextRange::new(b + 1, b + 2), TextRange::new(b, b)] {
            let edits = format_range(&text, Language::Wgsl, Indent::default(), range);
            assert_eq!(edited(&text, &edits), text.replace("b=2; ", "    b = 2;"));
        }
    }
}

#[test]
fn a_range_of_everything_formats_the_document() {
    let text = "\n\nint a;\n\n\n\n\nint   b;\n\n\n";
    let edits = format_range(text, Language::Glsl, Indent::default(), TextRange::new(0, u32::MAX));
    assert_eq!(edited(text, &edits), "int a;\n\n\nint b;\n");
}

#[test]
fn spirv_is_not_formatted() {
    assert_eq!(format_document("%a   =  OpTypeVoid", Language::SpirvAssembly, Indent::default()), []);
}

#[test]
fn deep_nesting_needs_no_stack_and_little_room() {
    const DEPTH: usize = 10_000;
    for (open, close) in [("{\n", "}\n"), ("f(\n", ")\n"), ("if (a)\n", "b;\n"), ("#if A\n", "#endif\n"), ("a<", ">")] {
        let text = format!("x=1;\n{}{}", open.repeat(DEPTH), close.repeat(DEPTH));
        let output = formatted_with(&text, Language::Hlsl, Indent::TAB);
        assert!(output.starts_with("x = 1;") && output.len() < 200 * DEPTH, "{open}");
    }
}
