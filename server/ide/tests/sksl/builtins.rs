//! Calls every overload under `grammar/sksl`. Each must be accepted and make a valid module.

use std::fmt::Write;

use codegen::Optimisation;
use sema::definitions::Passing;
use workspace::{SourceOptions, Stage};

use crate::support::{listing, open, problems, validate};

/// `head` opens `main`, and `tail` closes it.
fn call_all(head: &str, tail: &str, stage: Stage) -> usize {
    let (db, file) = open("a.sksl", &[head, tail].concat(), SourceOptions::default());
    let dialect = sema::features(&db, file).dialect();
    let overloads = dialect.library().names().flat_map(|name| &dialect.library().get(name).unwrap().overloads);
    let usable = overloads.filter(|it| it.availability.stages.is_empty() || it.availability.stages.contains(&stage));
    let (mut globals, mut statements, mut count) = (String::new(), String::new(), 0);
    // `cases/` has `makeSampler2D`, whose result must be used at once.
    for overload in usable.filter(|overload| !overload.result.is_opaque()) {
        let (mut locals, mut arguments) = (String::new(), Vec::new());
        for (index, parameter) in overload.parameters.iter().enumerate() {
            let (ty, name) = (dialect.type_name(parameter.ty), format!("a{count}_{index}"));
            match parameter.passing {
                Passing::Place => writeln!(globals, "buffer Of{name} {{ {ty} {name}; }};"),
                _ if ty == "texture2D" => writeln!(globals, "layout(rgba8) {ty} {name};"),
                _ if parameter.ty.is_opaque() => writeln!(globals, "uniform {ty} {name};"),
                _ => write!(locals, "{ty} {name}; "),
            }
            .unwrap();
            arguments.push(name);
        }
        let result =
            if overload.result.is_void() { String::new() } else { dialect.type_name(overload.result) + " r = " };
        writeln!(statements, "{{ {locals}{result}{}({}); }}", overload.name, arguments.join(", ")).unwrap();
        count += 1;
    }
    let (version, head) = head.split_once('\n').unwrap();
    let text = format!("{version}\n{globals}{head}\n{statements}{tail}");
    let (db, file) = open("a.sksl", &text, SourceOptions::default());
    let show =
        |found: &workspace::Diagnostic| format!("{}: {}", &text[found.at.range.start as usize..][..40], found.message);
    assert_eq!(problems(&db, file).iter().map(show).collect::<Vec<_>>(), [""; 0]);
    validate(&listing(&db, file, Optimisation::None).unwrap(), "vulkan1.3").unwrap();
    count
}

#[test]
fn those_of_runtime_effects() {
    assert!(call_all("#version 300\nhalf4 main(float2 p) {", "return half4(1); }", Stage::Fragment) > 500);
}

#[test]
fn those_of_full_programs() {
    assert!(call_all("\nvoid main() {", "}", Stage::Fragment) > 600);
    assert!(call_all("\nlayout(local_size_x = 1) in; void main() {", "}", Stage::Compute) > 600);
}
