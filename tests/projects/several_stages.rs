use super::{NONE, findings};
use crate::support::Project;

const COMMON: &str = "#version 450\nfloat half_of(float x) { return x / 2.0; }\n";
const VERTEX: &str =
    "layout(location = 0) out float v;\nvoid main() { v = half_of(1.0); gl_Position = vec4(gl_VertexIndex); }\n";
const FRAGMENT: &str =
    "layout(location = 0) in float v; layout(location = 0) out float c;\nvoid main() { c = half_of(dFdx(v)); }\n";

fn styles() -> [String; 5] {
    [
        format!("{COMMON}#ifdef VERTEX\n{VERTEX}#else\n{FRAGMENT}#endif"),
        format!("{COMMON}#if defined(_VERTEX_)\n{VERTEX}#elif defined(COMPILING_FS)\n{FRAGMENT}#endif"),
        format!("{COMMON}#ifndef FRAGMENT_SHADER\n{VERTEX}#else\n{FRAGMENT}#endif"),
        format!("{COMMON}#pragma stage vertex\n{VERTEX}#pragma stage fragment\n{FRAGMENT}"),
        format!("#shader vertex\n{COMMON}{VERTEX}#shader fragment\n{COMMON}{FRAGMENT}"),
    ]
}

fn stages(project: &Project, flags: &str) -> Vec<String> {
    project.assert_compiles_validly("vulkan1.3", &format!("-g {flags} a.glsl"));
    let listing = project.output(&format!("compile --emit spvasm {flags} a.glsl"));
    listing
        .lines()
        .filter_map(|line| Some(line.trim().strip_prefix("OpEntryPoint ")?.split(' ').next()?.to_owned()))
        .collect()
}

#[test]
fn each_stage_is_checked_and_compiled() {
    for source in styles() {
        let project = Project::new(&[("a.glsl", &source)]);
        assert_eq!(findings(&project, "a.glsl"), NONE, "{source}");
        assert_eq!(stages(&project, ""), ["Vertex", "Fragment"], "{source}");
        assert_eq!(stages(&project, "--stage fragment"), ["Fragment"], "{source}");

        let broken = source.replace("gl_VertexIndex", "gl_FragCoord").replace("dFdx(v)", "w");
        project.write("a.glsl", &broken);
        let line = |word: &str| broken[..broken.find(word).unwrap()].lines().count();
        let expected = [
            format!("a.glsl:{} error wrong-stage", line("gl_FragCoord")),
            format!("a.glsl:{} error unknown-name", line("(w)")),
        ];
        assert_eq!(findings(&project, "a.glsl"), expected, "{source}");
    }
}

#[test]
fn a_shared_mistake_is_reported_once_and_a_macro_chooses_a_stage() {
    let project = Project::new(&[("a.glsl", &styles()[1].replace("x / 2.0", "y"))]);
    assert_eq!(findings(&project, "a.glsl"), ["a.glsl:2 error unknown-name"]);
    project.write("a.glsl", &styles()[1]);
    assert_eq!(stages(&project, "-DCOMPILING_FS"), ["Fragment"]);
}

#[test]
fn a_feature_s_switch_is_no_stage() {
    let project = Project::new(&[]);
    for switch in ["VERTEX_COLORS", "VERTEX"] {
        project.write("a.glsl", format!("{COMMON}#ifdef {switch}\n#error on\n#endif\n{FRAGMENT}"));
        assert_eq!(stages(&project, ""), ["Fragment"]);
    }
}

#[test]
fn the_body_of_several_shaders_is_checked_through_them() {
    let body =
        "#ifdef VERTEX\nvoid main() { gl_Position = vec4(cameraPosition, SCALE); }\n#else\nvoid main() {}\n#endif";
    let top = "#version 130\n#define VERTEX\n#define SCALE 2\nuniform vec3 cameraPosition;\n#include \"body.glsl\"";
    assert_eq!(findings(&Project::new(&[("body.glsl", body), ("a.vsh", top)]), "."), NONE);
}
