//! Input that is far too deep or too large gets one diagnostic, and input just within the limits compiles.

use codegen::Optimisation;
use syntax::parser::MAX_DEPTH;
use workspace::SourceOptions;

use crate::support::{listing, on_large_stack, open, problems};

fn codes(text: &str) -> Vec<&'static str> {
    let (db, file) = open("a.frag", text, SourceOptions::default());
    let found = problems(&db, file);
    if found.is_empty() {
        listing(&db, file, Optimisation::None).unwrap();
    }
    found.iter().map(|diagnostic| diagnostic.code.name).collect()
}

#[test]
fn nesting_is_bounded() {
    on_large_stack(|| {
        let shapes = [
            ("(", "x", ")"),
            ("x + ", "x", ""),
            ("- ", "x", ""),
            ("abs(", "x", ")"),
            ("x = ", "x", ""),
            ("{", "x;", "}"),
            ("if (x > 0.0) x = 1.0; else ", "x", ""),
        ];
        for (before, middle, after) in shapes {
            let nested = |depth: u32| {
                format!(
                    "void main() {{ float x; {}{middle}{}; }}",
                    before.repeat(depth as usize),
                    after.repeat(depth as usize)
                )
            };
            assert_eq!(codes(&nested(MAX_DEPTH - 10)), [""; 0], "{before}");
            assert_eq!(codes(&nested(MAX_DEPTH * 20)), ["limit-exceeded"], "{before}");
        }
    });
}

#[test]
fn types_that_double_are_bounded() {
    let structs: String = (0..60).map(|n| format!("struct S{} {{ S{n} a, b; }};\n", n + 1)).collect();
    let found = codes(&format!("struct S0 {{ int a; }};\n{structs}void main() {{ S60 s; }}"));
    assert!(!found.is_empty() && found.iter().all(|code| *code == "limit-exceeded"), "{found:?}");
    assert_eq!(codes("uniform U { mat4 a[2000000000][2000000000]; }; void main() {}"), ["limit-exceeded"]);
}

#[test]
fn every_prefix_of_a_shader_is_checked_without_a_panic() {
    let cases = [include_str!("cases/language.txt"), include_str!("cases/stages.txt")].concat();
    for (heading, text) in cases.split("//- ").skip(1).map(|case| case.split_once('\n').unwrap()) {
        let name = heading.split(' ').next().unwrap();
        let (mut db, file) = open(name, "", SourceOptions::default());
        for end in (0..text.len()).step_by(3) {
            db.set_text(std::path::Path::new(name), &text[..end]);
            let found = problems(&db, file);
            assert!(found.iter().all(|diagnostic| diagnostic.at.range.end as usize <= end), "{found:?}");
        }
    }
}
