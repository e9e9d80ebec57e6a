use super::{result, shader};
use crate::support::Project;

#[test]
fn a_depfile_lists_what_was_read() {
    let project = Project::new(&[
        ("shaderlens.toml", ""),
        ("a.frag", &shader("#include \"my lib/$v.glsl\"", "VALUE")),
        ("my lib/$v.glsl", "#define VALUE 1.5"),
    ]);
    project.output("compile -o a.spv --depfile a.d a.frag");
    assert_eq!(String::from_utf8(project.read("a.d")).unwrap(), "a.spv: a.frag my\\ lib/$$v.glsl shaderlens.toml\n");
    assert_eq!(project.run("compile -o a.spv --depfile a.frag a.frag").status, 2);
    assert_eq!(project.run("compile --emit spvasm --depfile a.d a.frag").status, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_depfile_keeps_a_name_that_is_not_utf_8() {
    let project = Project::new(&[]);
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9.frag");
    std::fs::write(project.path("").join(name), shader("", "1.5")).unwrap();
    assert!(project.command("compile -o a.spv --depfile a.d").arg(name).status().unwrap().success());
    assert_eq!(project.read("a.d"), b"a.spv: caf\xe9.frag\n");
}

#[test]
fn preprocessed_text_compiles_to_the_same() {
    let top = "#extension GL_EXT_control_flow_attributes : require\n#include \"v.glsl\" // gone\n#include \"v.glsl\"";
    let header = "#pragma once\n#define MINUS(x) -x\nfloat f() {\n  return MINUS(-2.5);\n}";
    let project = Project::new(&[("a.frag", &shader(top, "f()")), ("v.glsl", header)]);
    let text = project.output("compile --emit preprocessed a.frag");
    let expected = "#version 450\n#extension GL_EXT_control_flow_attributes : require\nfloat f() {\n    return - -2.5;\n}\n\
                    layout(location = 0) out float result;\nvoid main() { result = f(); }\n";
    assert_eq!(text, expected);
    project.write("b.frag", text);
    assert_eq!(result(&project, "b.frag"), "2.5");

    project.write("v.glsl", "this is not GLSL");
    assert!(project.output("compile --emit preprocessed a.frag").contains("this is not GLSL"));
    project.write("v.glsl", "#error stop");
    assert_eq!(project.run("compile --emit preprocessed a.frag").status, 1);
}
