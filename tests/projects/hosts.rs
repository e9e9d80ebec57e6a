use super::{NONE, findings};
use crate::support::Project;

const TOY: &str = "void mainImage(out vec4 color, in vec2 at) {
    color = texture(iChannel0, at / iResolution.xy) * sin(iTime) + iMouse * float(iFrame);
}";

#[track_caller]
fn assert_clean_and_compiles(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    assert_eq!(findings(&project, "."), NONE);
    for level in ["-O0", "-O"] {
        project.output(&format!("compile {level} -o out.spv {}", files[0].0));
        project.tool("spirv-val --target-env vulkan1.3 out.spv");
    }
    project
}

#[test]
fn main_image_makes_a_shadertoy_shader() {
    let project = assert_clean_and_compiles(&[("toy.glsl", TOY)]);
    let listing = project.output("compile --emit spvasm toy.glsl");
    assert!(listing.contains("OpEntryPoint Fragment") && listing.contains("BuiltIn FragCoord"), "{listing}");
    project.write("toy.glsl", TOY.replace("iTime", "iTmie"));
    assert_eq!(findings(&project, "."), ["toy.glsl:2 error unknown-name"]);
    assert_eq!(findings(&project, "--host none --stage fragment toy.glsl").len(), 6);
}

#[test]
fn a_shader_may_declare_a_host_s_names_itself() {
    let toy =
        format!("#version 300 es\nprecision highp float;\nuniform vec4 iDate, iMouse;\n#include \"time.glsl\"\n{TOY}");
    assert_clean_and_compiles(&[("toy.frag", &toy), ("time.glsl", "layout(std140) uniform Frame { float iTime; };")]);
}

#[test]
fn a_channel_s_kind_can_be_configured() {
    let sky = "void mainImage(out vec4 color, vec2 at) { color = texture(iChannel1, vec3(at, 1.0)); }";
    assert_clean_and_compiles(&[("sky.glsl", sky), ("shaderlens.toml", "defines.iChannel1_TYPE = 'samplerCube'")]);
}

#[test]
fn three_js_supplies_matrices_and_attributes() {
    let vertex = "varying vec2 at;\nstruct Light { vec3 position; };\nattribute vec4 color;
        void main() { at = uv * color.a; gl_Position = projectionMatrix * modelViewMatrix * vec4(position + normal, 1.0); }";
    assert_clean_and_compiles(&[("a.vert", vertex)]);
    assert_clean_and_compiles(&[("quad.glsl", "void main() { gl_Position = vec4(position, 1.0); }")]);
    assert_clean_and_compiles(&[("a.frag", "void main() { gl_FragColor = vec4(cameraPosition, 1.0); }")]);

    let project = Project::new(&[
        ("chunk.frag", "void main() {\n    gl_FragColor = vec4(PI);\n    #include <colorspace_fragment>\n}"),
        ("other.vert", "#version 300 es\nvoid main() { gl_Position = modelMatrix[0]; }"),
        ("plain.vert", "attribute vec3 pos;\nvoid main() { gl_Position = vec4(position, 1.0); }"),
    ]);
    let expected =
        ["chunk.frag:3 note host-include", "other.vert:2 error unknown-name", "plain.vert:2 error unknown-name"];
    assert_eq!(findings(&project, "."), expected);
}

#[test]
fn flutter_s_header_needs_no_sdk() {
    let effect = "#version 460 core\n#include <flutter/runtime_effect.glsl>\nuniform vec2 size;\nout vec4 color;
        void main() { color = vec4(FlutterFragCoord().xy / size, 0, 1); }";
    assert_clean_and_compiles(&[("effect.frag", effect)]);
}
