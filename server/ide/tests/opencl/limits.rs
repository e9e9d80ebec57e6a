//! No text makes the compiler panic, hang or write an invalid module.

use codegen::{Failure, Optimisation};

use crate::cases::VALID;
use crate::support::{listing, on_large_stack, open, problems};

/// Whether it compiles. A debug build verifies the module, and each pass's result.
fn compiles(text: &str) -> bool {
    let (db, file) = open("a.cl", text, Default::default());
    if problems(&db, file).iter().any(ide::blocks_compilation) {
        return false;
    }
    match listing(&db, file, Optimisation::Speed) {
        Err(Failure::Internal(fault)) => panic!("{text}\n{fault}"),
        outcome => outcome.is_ok(),
    }
}

#[test]
fn a_missing_word_or_sign_is_survived() {
    on_large_stack(|| {
        for case in VALID.iter().flat_map(|cases| cases.split("//- ").skip(1)) {
            let code = case.lines().skip(1).filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n");
            let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
            let mut start = 0;
            while let Some(first) = code[start..].chars().next() {
                let length = if is_word(first) { code[start..].find(|it| !is_word(it)).unwrap_or(1) } else { 1 };
                if !first.is_whitespace() {
                    compiles(&[&code[..start], &code[start + length..]].join(" "));
                }
                start += length;
            }
        }
    });
}

#[test]
fn what_is_too_deep_is_refused() {
    on_large_stack(|| {
        let deep = |open: &str, middle: &str, close: &str| [&open.repeat(5000), middle, &close.repeat(5000)].concat();
        for statement in [
            format!("int {};", deep("(*", "p", ")")),
            format!("int {};", deep("*", "p", "")),
            format!("*out = {};", deep("(int)", "1", "")),
            format!("*out = {};", deep("*&", "*out", "")),
            format!("int a = {};", deep("{", "1", "}")),
            deep("label: ", ";", ""),
        ] {
            assert!(!compiles(&format!("kernel void k(global int *out) {{ {statement} }}")));
        }
        let chain: String = (0..300).map(|n| format!("void f{}(global int *p) {{ f{n}(p); }}\n", n + 1)).collect();
        assert!(!compiles(&format!(
            "void f0(global int *p) {{}}\n{chain}kernel void k(global int *out) {{ f300(out); }}"
        )));
    });
}

#[test]
fn calls_that_double_without_end_are_refused() {
    let chain: String = (0..60).map(|n| format!("void f{}(global int *p) {{ f{n}(p); f{n}(p); }}\n", n + 1)).collect();
    let text = format!("void f0(global int *p) {{}}\n{chain}kernel void k(global int *out) {{ f60(out); }}");
    on_large_stack(move || assert!(!compiles(&text)));
}
