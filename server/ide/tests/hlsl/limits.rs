//! Unbounded and unfinished input gets diagnostics, never a crash.

use crate::cases::{VALID, options};
use crate::support::{on_large_stack, open, problems};

fn codes(text: &str) -> Vec<&'static str> {
    let (db, file) = open("a.hlsl", text, Default::default());
    problems(&db, file).iter().map(|diagnostic| diagnostic.code.name).collect()
}

#[test]
fn templates_that_never_end_are_stopped() {
    on_large_stack(|| {
        for text in [
            "template <int N> int f() { return f<N + 1>(); }\nstatic int x = f<0>();",
            "template <int N> int f() { return f<2 * N>() + f<2 * N + 1>(); }\nstatic int x = f<1>();",
            "template <int N> struct S { S<N + 1> next; };\nstatic S<0> x;",
            "template <typename T> struct S { S<S<T> > a; S<S<S<T> > > b; };\nstatic S<int> x;",
        ] {
            assert!(codes(text).contains(&"limit-exceeded"), "{text}: {:?}", codes(text));
        }
    });
}

#[test]
fn nesting_is_bounded() {
    on_large_stack(|| {
        let depth = 20 * syntax::parser::MAX_DEPTH as usize;
        for (start, before, middle, after) in [
            ("static int x = ", "(int)", "1", ""),
            ("static int x = ", "{", "1", "}"),
            ("", "struct S { ", "int x;", " } s;"),
            ("", "Buffer<", "int", " >"),
            ("static int x = ", "a::", "b", ""),
        ] {
            let text = format!("{start}{}{middle}{};", before.repeat(depth), after.repeat(depth));
            assert!((1..=3).contains(&codes(&text).len()), "{before}: {:?}", codes(&text));
        }
        assert_eq!(codes(&format!("{} int x; {}", "namespace a {".repeat(100), "}".repeat(100))), [""; 0]);
    });
}

#[test]
fn every_prefix_of_a_shader_is_checked_without_a_panic() {
    for (heading, text) in VALID.concat().split("//- ").skip(1).map(|case| case.split_once('\n').unwrap()) {
        let (mut db, file) = open("a.hlsl", "", options(heading));
        for end in (0..text.len()).step_by(3) {
            db.set_text(std::path::Path::new("a.hlsl"), &text[..end]);
            let found = problems(&db, file);
            assert!(found.iter().all(|diagnostic| diagnostic.at.range.end as usize <= end), "{found:?}");
        }
    }
}

#[test]
fn a_default_argument_of_a_local_class_is_no_error() {
    let text = "int f() { struct Local { int get(int by = 2 + 3) { return by; } }; Local it; return it.get(); }";
    assert_eq!(codes(text), ["not-supported"]);
}

#[test]
fn only_different_namespaces_count_towards_the_limit_on_using_them() {
    let usings = |count| String::from_iter((0..count).map(|n| format!("namespace N{n} {{}} using namespace N{n};\n")));
    assert_eq!(codes(&(usings(256) + &"using namespace N7;\n".repeat(300))), [""; 0]);
    assert_eq!(codes(&usings(257)), ["limit-exceeded"]);
}
