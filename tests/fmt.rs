//! `shaderlens fmt`.

use crate::support::{Project, SHADERS, finish};

const UNTIDY: &str = "void main(){\nint a=1;\n}\n";
const TIDY: &str = "void main() {\n    int a = 1;\n}\n";

#[test]
fn a_folder_is_formatted_in_place_and_only_its_shaders() {
    let shaders = ["s/a.frag", "s/deep/b.hlsl", "s/c.cl", "s/d.sksl"];
    let others = ["s/.hidden/e.frag", "s/f.txt", "s/g.spvasm"];
    let project = Project::new(&[("s/h.wgsl", "fn f()->f32{return 1;}")]);
    shaders.iter().chain(&others).for_each(|name| project.write(name, UNTIDY));
    assert_eq!(project.output("fmt s"), "");
    assert_eq!(shaders.map(|name| project.read(name)), [TIDY.as_bytes(); 4]);
    assert_eq!(others.map(|name| project.read(name)), [UNTIDY.as_bytes(); 3]);
    assert_eq!(project.read("s/h.wgsl"), b"fn f() -> f32 { return 1; }\n");
}

#[test]
fn check_lists_what_would_change_and_changes_nothing() {
    let project = Project::new(&[("a.frag", UNTIDY), ("b.frag", TIDY)]);
    let outcome = project.run("fmt a.frag --check b.frag");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "a.frag\n"));
    assert_eq!(project.read("a.frag"), UNTIDY.as_bytes());
    assert_eq!(project.output("fmt --check b.frag"), "");
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new(&[]);
    let run = |arguments: &str, input: &str| {
        let outcome = finish(&mut project.command(arguments), input);
        (outcome.status, outcome.stdout)
    };
    assert_eq!(run("fmt -", UNTIDY), (0, TIDY.into()));
    assert_eq!(run("fmt -", TIDY), (0, TIDY.into()));
    assert_eq!(run("fmt -", "fn f(a:f32){}"), (0, "fn f(a: f32) {}\n".into()));
    assert_eq!(run("fmt --language wgsl -", "var a:f32;"), (0, "var a: f32;\n".into()));
    assert_eq!(run("fmt --check -", UNTIDY), (1, "<stdin>\n".into()));
    assert_eq!(run("fmt --check -", TIDY), (0, String::new()));
}

#[test]
fn a_file_keeps_its_indentation_unless_one_is_given() {
    let project = Project::new(&[("a.frag", "void main(){\n\tint a=1;\n}\n")]);
    project.output("fmt a.frag");
    assert_eq!(project.read("a.frag"), TIDY.replace("    ", "\t").as_bytes());
    project.output("fmt --indent 2 a.frag");
    assert_eq!(project.read("a.frag"), TIDY.replace("    ", "  ").as_bytes());
    assert_eq!(project.run("fmt --indent 0 a.frag").status, 2);
}

#[test]
fn a_formatted_file_is_not_written() {
    let project = Project::new(&[("a.frag", TIDY)]);
    let file = std::fs::File::options().write(true).open(project.path("a.frag")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    project.output("fmt a.frag");
    assert_eq!(project.path("a.frag").metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
}

#[test]
fn other_encodings_come_back_as_they_were() {
    let utf16 = |text: &str, encode: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}// 𝜋\n{text}").encode_utf16().flat_map(encode).collect()
    };
    let latin1 = |text: &str| [b"/* caf\xe9 \xff */\n", text.as_bytes()].concat();
    let encodings = |text| [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes), latin1(text)];
    let project = Project::new(&[]);
    for (before, after) in encodings(UNTIDY).into_iter().zip(encodings(TIDY)) {
        project.write("a.frag", before);
        project.output("fmt a.frag");
        assert_eq!(project.read("a.frag"), after);
    }
}

#[test]
fn what_cannot_be_formatted_is_untouched_and_the_rest_goes_on() {
    let project = Project::new(&[("Makefile", UNTIDY), ("a.spvasm", UNTIDY), ("locked.frag", UNTIDY)]);
    project.write("module.frag", b"\x03\x02\x23\x07\0\0 a=b");
    project.write("cut.frag", b"\xff\xfea\0=\0b");
    let mut permissions = project.path("locked.frag").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("locked.frag"), permissions).unwrap();
    for (name, reason) in [
        ("Makefile", "--language"),
        ("a.spvasm", "no formatter"),
        ("locked.frag", "read-only"),
        ("module.frag", "not text"),
        ("cut.frag", "not text"),
    ] {
        let before = project.read(name);
        project.write("good.frag", UNTIDY);
        let outcome = project.run(&format!("fmt {name} good.frag"));
        assert!(outcome.status == 2 && outcome.stderr.contains(name) && outcome.stderr.contains(reason), "{outcome:?}");
        assert_eq!((project.read(name), project.read("good.frag")), (before, TIDY.into()));
    }
    assert_eq!(project.run("fmt missing.frag").status, 2);
    assert_eq!(Project::new(&[]).run("fmt .").status, 2);
}

#[test]
fn an_unbalanced_part_is_named() {
    let broken = "void f(){\n  g( ;\n}\n";
    let project = Project::new(&[("a.frag", &format!("{UNTIDY}{broken}"))]);
    let outcome = project.run("fmt a.frag");
    assert!(outcome.status == 0 && outcome.stderr.contains("a.frag: left lines 4 to 6 alone"), "{outcome:?}");
    assert_eq!(project.read("a.frag"), format!("{TIDY}{broken}").as_bytes());
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_when_it_is_named() {
    let project = Project::new(&[("real.frag", UNTIDY), ("s/a.frag", TIDY)]);
    std::os::unix::fs::symlink("../real.frag", project.path("s/link.frag")).unwrap();
    project.output("fmt s");
    assert_eq!(project.read("real.frag"), UNTIDY.as_bytes());
    project.output("fmt s/link.frag");
    assert_eq!(project.read("real.frag"), TIDY.as_bytes());
    assert!(project.path("s/link.frag").is_symlink());
}

#[test]
fn the_module_is_the_same_after_formatting() {
    for (name, text) in SHADERS {
        let project = Project::new(&[(name, &text.replace(", ", ",").replace("    ", ""))]);
        project.output(&format!("compile -O0 -o before.spv {name}"));
        project.output(&format!("fmt {name}"));
        project.output(&format!("compile -O0 -o after.spv {name}"));
        assert_eq!(project.read(name), text.as_bytes());
        assert_eq!(project.read("after.spv"), project.read("before.spv"));
    }
}
