//! The files in `cases/`. A case is `=== name`, the text, `---`, and what it becomes. With no `---`,
//! the text must stay as it is.

use ide::Language;

use crate::support::formatted;

pub const FILES: [(Language, &str); 5] = [
    (Language::Glsl, include_str!("cases/glsl.txt")),
    (Language::Hlsl, include_str!("cases/hlsl.txt")),
    (Language::Wgsl, include_str!("cases/wgsl.txt")),
    (Language::Sksl, include_str!("cases/sksl.txt")),
    (Language::OpenCl, include_str!("cases/opencl.txt")),
];

pub struct Case {
    pub name: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

pub fn cases(file: &'static str) -> Vec<Case> {
    let case = |case: &'static str| {
        let (name, body) = case.split_once('\n').unwrap();
        let (before, after) = body.split_once("---\n").unwrap_or((body, body));
        Case { name, before, after }
    };
    file.split("=== ").skip(1).map(case).collect()
}

#[test]
fn each_case_comes_out_as_written_and_stays_so() {
    let mut failures = String::new();
    for (language, file) in FILES {
        assert!(!cases(file).is_empty());
        for Case { name, before, after } in cases(file) {
            let outputs = [before, after].map(|text| formatted(text, language));
            if let Some(wrong) = outputs.iter().find(|output| *output != after) {
                failures += &format!("{language}: {name}\n{wrong}");
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
