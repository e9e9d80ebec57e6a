//! The way a file was saved, named or compiled changes nothing.

use crate::support::{ASSEMBLY, FRAGMENT, Project, WGSL, finish};

const SHADERS: [(&str, &str); 5] = [
    ("a.frag", FRAGMENT),
    ("a.wgsl", WGSL),
    ("a.hlsl", "#define K \\\n 0.25\nfloat4 main(float x : X) : SV_Target {\n    return x * K;\n}\n"),
    ("a.sksl", "uniform half x;\nhalf4 main(float2 p) {\n    return half4(x * 0.25);\n}\n"),
    ("a.cl", "kernel void scale(global float *x) {\n    x[get_global_id(0)] *= 0.25;\n}\n"),
];

fn savings(text: &str) -> [Vec<u8>; 9] {
    let marked = format!("\u{feff}{text}");
    let (first, rest) = text.split_at(text.rfind("\n    ").unwrap());
    let with_comment = |comment: &[u8]| [first.as_bytes(), b" // ", comment, rest.as_bytes()].concat();
    [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        with_comment(b"caf\xe9"),
        // Shift-JIS. Each ends in the byte of a backslash, and the second also passes for UTF-8 there.
        with_comment(b"\x89\xc2\x94\x5c"),
        with_comment(b"\x82\xa0\x95\x5c"),
    ]
}

#[test]
fn line_ends_and_encodings_change_neither_code_nor_diagnostics() {
    let project = Project::new(&SHADERS);
    for (name, text) in SHADERS {
        let listing = || project.output(&format!("compile {name} --emit spvasm"));
        let expected = listing();
        for bytes in savings(text) {
            project.write(name, &bytes);
            assert_eq!(listing(), expected, "{}", bytes.escape_ascii());
        }
        let broken = text.replace("0.25", "nothing");
        project.write(name, &broken);
        let expected = project.check(name);
        assert_eq!(expected.0, 1);
        for bytes in savings(&broken) {
            project.write(name, &bytes);
            assert_eq!(project.check(name), expected, "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn assembly_keeps_its_version_however_it_is_saved() {
    let project = Project::new(&[]);
    for line_break in ["\n", "\r\n", "\r"] {
        project.write("a.spvasm", ASSEMBLY.replace('\n', line_break));
        assert!(project.output("compile a.spvasm --emit spvasm").contains("; Version: 1.0\n"), "{line_break:?}");
    }
}

#[test]
fn any_name_will_do() {
    let project = Project::new(&SHADERS);
    for (name, text) in SHADERS {
        let expected = project.output(&format!("compile {name} --emit spvasm"));
        let odd = format!("my [new] shaders (é)/{}", name.to_uppercase());
        project.write(&odd, text);
        assert_eq!(finish(project.command("compile --emit spvasm").arg(odd), "").stdout, expected, "{name}");
    }
}

#[test]
fn output_is_the_same_from_run_to_run() {
    let project = Project::new(&SHADERS);
    let examples = ["lit.frag", "blur.hlsl", "histogram.comp", "ripples.wgsl", "waves.sksl", "tint.spvasm"]
        .map(|name| format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR")));
    for path in examples.iter().map(String::as_str).chain(["a.cl"]) {
        let module = || {
            assert_eq!(finish(project.command("compile -g -o out.spv").arg(path), "").status, 0, "{path}");
            project.read("out.spv")
        };
        let first = module();
        assert!((0..3).all(|_| module() == first), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_and_never_written_in_place() {
    let untidy = FRAGMENT.replace("    ", "  \t");
    for (command, name) in [("fmt a.frag", "a.frag"), ("compile a.frag -o a.spv", "a.spv")] {
        let project = Project::new(&[("a.frag", &untidy), ("a.spv", &untidy)]);
        let reader = std::fs::File::open(project.path(name)).unwrap();
        project.output(command);
        assert_ne!(project.read(name), untidy.as_bytes());
        assert_eq!(std::io::read_to_string(reader).unwrap(), untidy);
    }
}
