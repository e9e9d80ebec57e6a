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

#[test]
fn an_instances_name_counts_once_however_many_arguments_it_has() {
    let name = "N".repeat(64);
    let parameters = Vec::from_iter((0..100).map(|n| format!("typename T{n}"))).join(", ");
    let uses = format!("{{ S<{}> s; }}", ["A"; 100].join(", ")).repeat(1000);
    let text =
        format!("struct {name} {{}}; typedef {name} A; template <{parameters}> struct S {{}}; void f() {{ {uses} }}");
    assert_eq!(codes(&text), [""; 0]);
}

/// `T3` is an instance whose name has some 32,000 bytes.
fn with_long_instance(rest: &str) -> String {
    let (name, aliases) = ("N".repeat(4000), (0..3).map(|n| format!("typedef Pair<T{n}, T{n}> T{};", n + 1)));
    let pair = "template <typename A, typename B> struct Pair {};";
    format!("struct {name} {{}}; typedef {name} T0; {pair} {} {rest}", String::from_iter(aliases))
}

#[test]
fn an_instances_name_counts_again_for_each_member() {
    let members = String::from_iter((0..5000).map(|n| format!("typedef T M{n};")));
    let text = |argument| format!("template <typename T> struct S {{ {members} }}; static S<{argument}> s;");
    assert_eq!(codes(&with_long_instance(&text("int"))), [""; 0]);
    assert_eq!(codes(&with_long_instance(&text("T3"))), ["limit-exceeded"]);
}

#[test]
fn what_follows_too_long_a_name_is_not_blamed_on_depth() {
    let text = with_long_instance("void f() { Pair<Pair<T3, T3>, T3> a; Pair<int, int> b; }");
    let (db, file) = open("a.hlsl", &text, Default::default());
    let blames_name = Vec::from_iter(problems(&db, file).iter().map(|it| it.message.contains("bytes long")));
    assert_eq!(blames_name, [true; 2]);
}
