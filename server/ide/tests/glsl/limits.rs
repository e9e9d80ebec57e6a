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

#[test]
fn declarations_that_apply_to_all_later_ones_are_bounded() {
    let program = |count| format!("#version 450\n{}void main() {{}}", "precision highp float;\n".repeat(count));
    assert_eq!(codes(&program(10_000)), [""; 0]);
    assert_eq!(codes(&program(10_001)), ["limit-exceeded"]);
}

#[test]
fn an_item_sees_just_the_earlier_entries_of_a_long_list() {
    let reference = |n| format!("layout(buffer_reference) buffer R{n} {{ int a{n}; }}; void take(int a[{n}]) {{}}\n");
    let user = |n, m| format!("int use{n}(R{m} r) {{ int a[{m}]; take(a); return r.a{m}; }}\n");
    let program = |pick: &dyn Fn(usize) -> usize| {
        let items: String = (1..=70).map(|n| reference(n) + &user(n, pick(n))).collect();
        format!("#version 450\n#extension GL_EXT_buffer_reference : require\n{items}void main() {{}}")
    };
    for pick in [|n| n, |_| 1, |n: usize| n.div_ceil(2)] {
        assert_eq!(codes(&program(&pick)), [""; 0]);
    }
    let too_early = program(&|n| n).replace("int a[32]; take", "int a[33]; take");
    assert_eq!(codes(&too_early), ["no-matching-overload"]);
}

#[test]
fn an_edit_among_many_overloads_reaches_their_callers() {
    let program = |lengths: std::ops::RangeInclusive<usize>| {
        let overloads: String = lengths.map(|n| format!("void take(int a[{n}]) {{}}\n")).collect();
        format!("#version 450\n{overloads}void main() {{ int a[3]; take(a); }}")
    };
    let (mut db, file) = open("a.frag", "", SourceOptions::default());
    for (lengths, related) in [(1..=50, None), (4..=53, Some(16)), (3..=20, None), (4..=5, Some(2)), (1..=64, None)] {
        db.set_text(std::path::Path::new("a.frag"), &program(lengths));
        assert_eq!(problems(&db, file).pop().map(|it| it.related.len()), related);
    }
}
