//! How memory grows with edits, and how time and memory grow with the input.

use std::path::Path;

use serde_json::json;

use crate::editing::Edit;
use crate::generator::Language::{Glsl, Hlsl, Wgsl};
use crate::peers::{COMPILE, start};
use crate::session::Shader;
use crate::timing::{command, digits, heading, milliseconds};

pub fn print_memory(binary: &Path) {
    heading(&["Open", "MB after 1,000 edits", "MB after 10,000"]);
    for (label, language, lines) in [
        ("2,000 lines of GLSL", Glsl, 2000),
        ("2,000 lines of HLSL", Hlsl, 2000),
        ("2,000 lines of WGSL", Wgsl, 2000),
        ("20,000 lines of GLSL", Glsl, 20_000),
    ] {
        let shader = Shader::new(language, lines, 0);
        let mut session = shader.open(binary);
        let sizes = [1000, 9000].map(|edits| {
            (0..edits / 2).for_each(|_| drop(session.edit(Edit::Plain)));
            digits(session.megabytes())
        });
        println!("| {label} | {} |", sizes.join(" | "));
    }
}

type Figures = Vec<(&'static str, f64)>;

fn one_file(binary: &Path, lines: usize) -> Figures {
    let shader = Shader::new(Glsl, lines, 0);
    let mut session = shader.open(binary);
    vec![
        ("edit to diagnostics, ms", session.time(Edit::Plain).median),
        ("server, MB", session.megabytes()),
        ("`compile -O`, ms", command(binary, &COMPILE, &shader.path).median),
    ]
}

fn headers(binary: &Path, count: usize) -> Figures {
    let shader = Shader::new(Glsl, 2000, count);
    let mut session = shader.open(binary);
    vec![("edit to diagnostics, ms", session.time(Edit::Plain).median), ("server, MB", session.megabytes())]
}

fn workspace(binary: &Path, count: usize) -> Figures {
    let shader = Shader::new(Glsl, 200, 0);
    for index in 1..count {
        let folder = shader.folder.path().join(format!("part{}", index / 50));
        let copy = |()| std::fs::copy(&shader.path, folder.join(format!("terrain{index}.frag")));
        std::fs::create_dir_all(&folder).and_then(copy).expect("a writable folder");
    }
    let mut figures = vec![
        ("`check` of all, ms", command(binary, &["check"], shader.folder.path()).median),
        ("start to diagnostics, ms", start(binary, &shader).median),
    ];
    let mut session = shader.open(binary);
    let search = || {
        let found = session.client.request("workspace/symbol", json!({ "query": "field_7" }));
        assert!(found[0]["name"] == "field_7", "the search gave {found}");
    };
    figures.push(("first search for a symbol, ms", milliseconds(search)));
    figures.push(("edit to diagnostics after that, ms", session.time(Edit::Plain).median));
    figures.push(("server, MB", session.megabytes()));
    figures
}

pub fn print_scaling(binary: &Path) {
    heading(&["Input", "Figure", "Smaller", "Larger", "Growth"]);
    let compare = |input: &str, measure: fn(&Path, usize) -> Figures, size: usize| {
        for ((figure, small), (_, large)) in measure(binary, size).into_iter().zip(measure(binary, 10 * size)) {
            println!("| {input} | {figure} | {} |", [small, large, large / small].map(digits).join(" | "));
        }
    };
    compare("20,000 and 200,000 lines", one_file, 20_000);
    compare("20 and 200 headers", headers, 20);
    compare("500 and 5,000 shaders", workspace, 500);
}
