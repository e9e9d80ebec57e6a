//! `--emit glsl`, `essl`, `hlsl`, `msl` and `wgsl`.

use serde_json::json;

use crate::support::client::Client;
use crate::support::{FRAGMENT, Project, WGSL};

const TEXTURED: &str = "#version 450
layout(location = 0) in Surface { vec2 uv; flat int layer; } surface;
layout(location = 0, index = 0) out vec4 color;
struct Tint { vec3 rgb; vec4 extra[2]; };
layout(binding = 0) uniform Material { Tint tint; } material;
layout(binding = 1) uniform sampler2DArray albedo;
vec4 look_up(sampler2DArray from) { return texture(from, vec3(surface.uv, surface.layer)); }
void main() {
    Tint tint = material.tint;
    color = look_up(albedo) * vec4(tint.rgb, 0.625);
    if (color.a < 0.5) discard;
}
";

const PIXEL: &str = "cbuffer Grade : register(b0) { float3 lift; float gain; float2 scale; };
Texture2D scene : register(t1);
SamplerState smooth_sampler : register(s1);
[shader(\"pixel\")] float4 main(float2 uv : TEXCOORD0) : SV_Target {
    float4 seen = scene.Sample(smooth_sampler, uv * scale);
    clip(seen.a - 0.625);
    return float4(seen.rgb * gain + lift, 1);
}
";

const SAMPLING: &str = "struct Frame { scale: vec2f, seconds: f32 }
@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(0) var smoothly: sampler;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(scene, smoothly, uv * frame.scale) * frame.seconds * 0.625;
}
";

const SOURCES: [(&str, &str); 3] = [("a.frag", TEXTURED), ("a.hlsl", PIXEL), ("a.wgsl", SAMPLING)];

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    pieces.iter().for_each(|piece| assert!(text.contains(piece), "no `{piece}` in:\n{text}"));
}

#[test]
fn each_language_becomes_each_other() {
    let project = Project::new(&SOURCES);
    for (name, _) in SOURCES {
        for level in ["-O0", "-O"] {
            let translate = |kind: &str, file: &str| {
                project.output(&format!("compile {name} {level} --emit {kind} -o {file}"));
                let text = String::from_utf8(project.read(file)).unwrap();
                assert_has(&text, &["0.625"]);
                text
            };
            translate("glsl", "out.frag");
            project.tool(if name == "a.wgsl" { "glslang out.frag" } else { "glslang -V out.frag" });
            assert!(translate("essl", "out.frag").starts_with("#version 300 es\n"));
            project.tool("glslang out.frag");
            translate("hlsl", "out.hlsl");
            project.assert_compiles_validly("vulkan1.3", "out.hlsl --stage fragment --entry main");
            assert_has(&translate("msl", "out.metal"), &["#include <metal_stdlib>", "fragment ", ".sample("]);
            translate("wgsl", "out.wgsl");
            project.assert_compiles_validly("vulkan1.3", "out.wgsl");
        }
    }
}

#[test]
fn webgl_gets_std140_blocks_and_combined_samplers_under_their_names() {
    let project = Project::new(&SOURCES);
    let essl = |name: &str| project.output(&format!("compile {name} --emit essl"));
    assert_has(
        &essl("a.frag"),
        &[
            "layout(std140) uniform Material",
            "sampler2DArray albedo;",
            "(location = 0) out",
            "flat in int surface_layer;",
        ],
    );
    assert_has(&essl("a.hlsl"), &["layout(std140) uniform ", "vec3 lift;", "sampler2D scene;", "in vec2 varying0;"]);
    assert_has(&essl("a.wgsl"), &["layout(std140) uniform frame_block", "float seconds;", "sampler2D scene;"]);
}

#[test]
fn wgsl_gets_a_binding_for_each_sampler_and_a_location_for_each_vector() {
    let vertex = "#version 450
        layout(location = 2) in mat2 turn;
        layout(location = 3) out Passed { int id; vec2 corners[2]; } passed;
        void main() { passed.id = gl_VertexIndex; passed.corners = vec2[](turn[1], turn[0]); gl_Position = vec4(1); }";
    let project = Project::new(&[SOURCES[0], SOURCES[1], ("a.vert", vertex)]);
    let wgsl = |name: &str| {
        project.output(&format!("compile {name} --emit wgsl")).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_has(&wgsl("a.frag"), &["@binding(1) var albedo:", "@binding(501) var albedo_sampler:", "discard;"]);
    assert_has(&wgsl("a.hlsl"), &["@binding(1) var scene:", "@binding(501) var smooth_sampler:", "discard;"]);
    assert_has(&wgsl("a.vert"), &["@location(3) turn_1", "@location(3) @interpolate(flat)", "@location(5)"]);
    project.output("compile a.vert --emit wgsl -o out.wgsl");
    project.assert_compiles_validly("vulkan1.3", "out.wgsl");
}

#[test]
fn a_layout_that_std140_lacks_is_redone_for_webgl() {
    let project = Project::new(&[("a.hlsl", &PIXEL.replace("float3 lift; float gain;", "float gain; float3 lift;"))]);
    project.output("compile a.hlsl --emit essl -o out.frag");
    project.tool("glslang out.frag");
}

#[test]
fn wgsl_keeps_every_offset() {
    let glsl = "#version 450
        struct Small { float x; };
        layout(binding = 0) uniform U { float a; layout(offset = 32) float b; Small list[2]; Small one; float c; };
        layout(location = 0) out vec4 color;
        void main() { color = vec4(a, b, list[1].x + one.x, c); }";
    let wgsl = "struct U { a: f32, @align(32) b: f32, @size(64) c: vec2f, d: f32 }
        @group(0) @binding(0) var<uniform> u: U;
        @fragment fn main() -> @location(0) vec4f { return vec4f(u.a, u.b, u.c.x, u.d); }";
    let project = Project::new(&[("a.frag", glsl), ("a.wgsl", wgsl)]);
    let layout = |name: &str| -> Vec<String> {
        let reflection = project.output(&format!("reflect {name}"));
        let lines = reflection.lines().map(|line| line.trim().trim_end_matches(','));
        // naga wraps a uniform in a struct, whose member is at 0.
        let is_kept =
            |line: &&str| line.starts_with("\"offset") && !line.ends_with(" 0") || line.starts_with("\"arrayStride");
        lines.filter(is_kept).map(str::to_owned).collect()
    };
    for name in ["a.frag", "a.wgsl"] {
        project.output(&format!("compile {name} --emit wgsl -o out.wgsl"));
        assert!(layout(name).len() >= 3);
        assert_eq!(layout("out.wgsl"), layout(name));
    }
}

#[test]
fn wgsl_keeps_the_gap_before_push_constants() {
    let glsl = FRAGMENT.replace(
        "float scaled",
        "layout(push_constant) uniform P { layout(offset = 12) float gain; vec2 more; };\nfloat scaled",
    );
    let project = Project::new(&[("a.frag", &glsl.replace("0.25", "gain"))]);
    project.output("compile a.frag --emit wgsl -o out.wgsl");
    let reflection = project.output("reflect out.wgsl");
    assert_has(&reflection, &["\"offset\": 12,", "\"offset\": 16,"]);
}

#[test]
fn what_a_target_lacks_is_named() {
    let fragment = |declarations: &str, value: &str| {
        format!(
            "#version 450\n{declarations}\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = vec4({value}); }}"
        )
    };
    let attachment = "layout(input_attachment_index = 0, binding = 0) uniform subpassInput below;";
    let cases = [
        ("essl", "a.frag", fragment("layout(binding = 0) buffer B { float all[]; };", "all[0]"), "no storage buffers"),
        ("essl", "a.frag", fragment("", "gl_PrimitiveID"), "no built-in PrimitiveId"),
        ("essl", "a.frag", fragment("", "bitCount(int(gl_FragCoord.x))"), "no functions on bit fields"),
        ("essl", "a.frag", fragment("layout(location = 0, index = 1) out vec4 more;", "more = vec4(1)"), "dual-source"),
        ("essl", "a.comp", "#version 450\nvoid main() {}".into(), "only vertex and fragment shaders"),
        ("wgsl", "a.frag", fragment(attachment, "subpassLoad(below)"), "WGSL: it has no input attachments"),
        ("wgsl", "a.frag", fragment("", "gl_PointCoord.x"), "PointCoord"),
        ("wgsl", "a.frag", fragment("layout(binding = 0) uniform U { float f[2]; };", "f[1]"), "16 bytes apart"),
        ("hlsl", "a.frag", fragment("", "gl_PointCoord.x"), "HLSL: it has no built-in PointCoord"),
        ("msl", "a.frag", fragment("layout(binding = 0) uniform U { double d; };", "d"), "double"),
        (
            "msl",
            "a.rmiss",
            "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}".into(),
            "no miss shaders",
        ),
        ("glsl", "a.wgsl", WGSL.into(), "choose among `place` (vertex), `paint` (fragment)"),
    ];
    for (kind, name, source, complaint) in cases {
        let outcome = Project::new(&[(name, &source)]).run(&format!("compile {name} --emit {kind}"));
        assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""), "{complaint}: {outcome:#?}");
        assert_has(&outcome.stderr, &["cannot write this as", complaint]);
    }
}

#[test]
fn agal_is_bytecode_in_a_file_named_for_it() {
    let source = FRAGMENT.replace("gl_FragCoord.x", "shade");
    let mut client = Client::new(&[("a.frag", &source)]);
    let text = client.project.output("compile a.frag --emit agal");
    assert_has(&text, &["// AGAL 2, fragment\n", "// v0.x      shade\n", "\nsqt ft0.x, v0.x\n"]);
    client.project.output("compile a.frag --emit agal --agal-version 1 -o a.agalbin");
    let (bytecode, instructions) =
        (client.project.read("a.agalbin"), text.lines().filter(|it| !it.starts_with("//")).count());
    assert_eq!((&bytecode[..7], bytecode.len()), (&[0xa0, 1, 0, 0, 0, 0xa1, 1][..], 7 + 24 * instructions));
    assert_has(&client.project.output("compile a.frag --emit agal-map"), &["\"register\": \"v0\"", "0.25"]);
    assert_eq!(client.project.run("compile a.frag --emit glsl --agal-version 1").status, 2);

    client.open("a.frag", &source);
    let listing = client.ask("shaderlens/compile", "a.frag", json!({ "emit": "agal", "sourceMap": true }));
    assert_eq!(listing["text"], text);
    let line = text.lines().position(|line| line.starts_with("sqt")).unwrap();
    let runs: Vec<usize> = serde_json::from_value(listing["sourceMap"]["runs"].clone()).unwrap();
    assert_eq!(runs.chunks(7).find(|run| run[0] == line).map(|run| run[3]), Some(5));
}

#[test]
fn the_server_translates_too() {
    let mut client = Client::new(&[("a.frag", FRAGMENT)]);
    client.open("a.frag", FRAGMENT);
    let good = client.ask("shaderlens/compile", "a.frag", json!({ "emit": "essl" }));
    assert_eq!(good["text"], client.project.output("compile a.frag --emit essl"));

    client.replace("a.frag", "gl_FragCoord.x", "gl_SampleID");
    let stale = client.ask("shaderlens/compile", "a.frag", json!({ "emit": "essl" }));
    assert_eq!((&stale["stale"], &stale["text"]), (&json!(true), &good["text"]));
    assert_has(stale["reason"].as_str().unwrap(), &["no built-in SampleId"]);
}
