//! The map, how few instructions and registers are used, and the limits.

use ide::Optimisation;
use serde_json::json;

use crate::compare::{function, source};
use crate::interpreter::{self, register};
use crate::program::Program;

fn compiled(extension: &str, source: &str) -> Program {
    Program::new(extension, source, &Optimisation::Speed)
}

#[track_caller]
fn assert_refused(version: u8, extension: &str, source: &str, complaint: &str) {
    let reason = Program::of_version(version, extension, source, &Optimisation::Speed).map(|it| it.text).unwrap_err();
    assert!(
        reason.starts_with(&format!("cannot write this as AGAL {version}: ")) && reason.contains(complaint),
        "{reason}"
    );
}

#[test]
fn the_usual_vertex_shader_is_two_instructions_in_each_language() {
    let glsl = "#version 450\nlayout(binding = 0) uniform Camera { mat4 project; };
        layout(location = 0) in vec4 position;\nlayout(location = 1) in vec4 tint;\nlayout(location = 0) out vec4 passed;
        void main() { gl_Position = project * position; passed = tint; }";
    let hlsl = "cbuffer Camera { float4x4 project; };
        [shader(\"vertex\")] float4 main(float4 position : POSITION, float4 tint : COLOR, out float4 passed : COLOR) : SV_Position {
            passed = tint; return mul(project, position);
        }";
    let wgsl = "@group(0) @binding(0) var<uniform> project: mat4x4f;
        struct Out { @builtin(position) at: vec4f, @location(0) passed: vec4f }
        @vertex fn main(@location(0) position: vec4f, @location(1) tint: vec4f) -> Out { return Out(project * position, tint); }";
    for (extension, source) in [("vert", glsl), ("hlsl", hlsl), ("wgsl", wgsl)] {
        let program = compiled(extension, source);
        assert_eq!(program.code(), ["m44 op, va0, vc0", "mov v0, va1"], "{source}");
        assert_eq!(
            program.map["uniforms"],
            json!([{ "name": "project", "register": "vc0", "components": "xyzw", "rows": 4 }])
        );
    }
}

#[test]
fn scalars_share_registers_and_give_them_up() {
    let sines: String = (1..=12).map(|n| format!("float s{n} = sin(a.x * {n}.5);\n")).collect();
    let combine = |operator: &str| (1..=12).map(|n| format!("s{n}")).collect::<Vec<_>>().join(operator);
    // All twelve are needed after their sum is known.
    let body = format!("{sines}float sum = {}; return vec4(sum * {});", combine(" + "), combine(" * "));
    let text = compiled("frag", &source("frag", &function(&body))).text;
    assert!(text.contains("ft3") && !text.contains("ft4"), "{text}");

    let body = "for (int i = 0; i < 60; i++) a = sin(a * b + a.yzwx); return a;";
    assert!(!compiled("frag", &source("frag", &function(body))).text.contains("ft2"));

    let program = compiled("frag", &source("frag", &function("return a * u.gain + u.shift.x + u.lights[1].power;")));
    let places: Vec<_> = program
        .entries("uniforms")
        .map(|it| format!("{} {} {}", it["name"], it["register"], it["components"]))
        .collect();
    assert_eq!(places, [r#""u.lights[1].power" "fc0" "x""#, r#""u.shift" "fc0" "yz""#, r#""u.gain" "fc0" "w""#]);
}

#[test]
fn a_vertex_shader_indexes_its_constants() {
    let program = compiled("vert", &source("vert", &function("return u.palette[int(a.x)];")));
    assert!(program.text.contains("mov v0, vc[vt0."), "{}", program.text);
    let skinned = compiled("vert", &source("vert", &function("return vec4(u.bones[int(a.x)] * b, 1.0);"))).text;
    assert_eq!((skinned.matches("vc[").count(), skinned.matches("dp4").count()), (3, 3), "{skinned}");
}

#[test]
fn samplers_and_further_outputs() {
    let program = compiled(
        "frag",
        "#version 450\nlayout(binding = 5) uniform sampler2D plain;\nlayout(binding = 2) uniform samplerCube sky;
        layout(location = 3) in vec3 ray;\nlayout(location = 0) out vec4 color;\nlayout(location = 1) out vec2 extra;
        void main() { color = texture(plain, ray.zy, -1.5); extra = texture(sky, ray).zw; gl_FragDepth = ray.z * 0.5; }",
    );
    assert_eq!(
        program.map["samplers"],
        json!([{ "name": "sky", "register": "fs0" }, { "name": "plain", "register": "fs1" }])
    );
    assert!(
        program.text.contains("v3.zy, fs1 <2d, ignoresampler, -1.5>") && program.text.contains("fs0 <cube,"),
        "{}",
        program.text
    );
    let mut invocation = [program.invocation(|_| vec![[1.0, 2.0, 3.0, 0.0]])];
    interpreter::run(&program.bytecode, &mut invocation, &|it| {
        [it.sampler.into(), it.bias, it.is_cube.into(), it.at[1]]
    });
    assert_eq!(program.output(&invocation[0], "color"), [1.0, -1.5, 0.0, 2.0]);
    assert_eq!(program.output(&invocation[0], "extra"), [1.0, 2.0]);
    assert_eq!(invocation[0].registers[&register("fd")], [Some(1.5), None, None, None]);
}

#[test]
fn an_exceeded_limit_comes_with_its_count() {
    let fragment = |body: &str| source("frag", &function(body));
    let sines = |count: u32| fragment(&format!("for (int i = 0; i < {count}; i++) a = sin(a); return a;"));
    assert_eq!(Program::of_version(1, "frag", &sines(200), &Optimisation::Speed).unwrap().code().len(), 200);
    assert_refused(1, "frag", &sines(201), "instructions: 201 needed, 200 allowed (it fits AGAL 2)");
    assert_refused(2, "frag", &sines(1025), "instructions: 1025 needed, 1024 allowed (it fits AGAL 3)");

    let kept = "vec4 all[10]; for (int i = 0; i < 10; i++) all[i] = a = sin(a); for (int i = 8; i >= 0; i--) a *= all[i]; return a;";
    assert_refused(1, "frag", &fragment(kept), "temporary registers: 10 needed, 8 allowed");
    let numbers = "for (int i = 0; i < 120; i++) a *= float(i + 2); return a;";
    assert_refused(1, "frag", &fragment(numbers), "constant registers: 30 needed, 28 allowed");
    assert_refused(1, "frag", &fragment("return dFdx(a);"), "derivatives: 1 needed, 0 allowed");
    assert_refused(
        2,
        "frag",
        &fragment("return b;").replace("location = 1", "location = 10"),
        "varyings: 11 needed, 10 allowed",
    );
    assert_refused(
        2,
        "vert",
        &source("vert", &function("return a;")).replace("location = 1", "location = 8"),
        "attributes: 9 needed",
    );
}

#[test]
fn what_agal_lacks_is_named() {
    let texture = "layout(binding = 1) uniform sampler2D image;";
    let cases = [
        ("frag", "", "for (int i = 0; i < u.count; i++) a *= b; return a;", "give it a constant bound"),
        ("frag", "", "return gl_FragCoord;", "no built-in FragCoord"),
        ("frag", "", "return vec4(floatBitsToInt(a));", "a float's bits"),
        ("frag", "", "return vec4(int(a.x) ^ int(b.x));", "no operations on bits"),
        ("frag", "", "return vec4(int(a.x) * 747796405);", "747796405 is beyond"),
        ("frag", "", "return vec4(int(a.x) * 1073741824);", "1073741824 is beyond"),
        ("frag", "", "return vec4(dvec4(a) * dvec4(b));", "64-bit"),
        ("frag", "layout(location = 2) flat in vec4 c;", "return c;", "`c` is Flat"),
        ("frag", "layout(binding = 1) buffer B { vec4 all[]; };", "return all[0];", "no storage buffers"),
        ("frag", texture, "return texture(image, a.xy, a.z);", "bias must be a constant"),
        ("frag", texture, "return textureOffset(image, a.xy, ivec2(1));", "with an offset"),
        ("vert", texture, "return texture(image, a.xy);", "none in a vertex shader"),
        ("vert", "", "gl_PointSize = 2.0; return a;", "no built-in PointSize"),
    ];
    for (extension, declarations, body, complaint) in cases {
        assert_refused(2, extension, &source(extension, &format!("{declarations}\n{}", function(body))), complaint);
    }
    assert_refused(2, "comp", "#version 450\nvoid main() {}", "only vertex and fragment shaders");
}
