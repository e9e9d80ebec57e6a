//! `shaderlens/interface`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{FRAGMENT, WGSL};

const METHOD: &str = "shaderlens/interface";

/// One line a node, which ends with the line and the text that the node leads to.
fn outline(nodes: &Value, source: &str, depth: usize, out: &mut String) {
    for node in nodes.as_array().unwrap() {
        let [label, detail] = ["label", "detail"].map(|key| node[key].as_str().unwrap());
        write!(out, "{}{label}", "  ".repeat(depth)).unwrap();
        if node["kind"] != "group" {
            let number = |path| node["location"]["range"].pointer(path).unwrap().as_u64().unwrap() as usize;
            let line = number("/start/line");
            let text = &source.lines().nth(line).unwrap()[number("/start/character")..number("/end/character")];
            write!(out, ": {detail} -> {line} {text}").unwrap();
        }
        out.push('\n');
        outline(&node["children"], source, depth + 1, out);
    }
}

#[track_caller]
fn assert_tree_has(name: &str, source: &str, parts: &[&str]) {
    let (mut client, mut tree) = (Client::new(&[]), String::new());
    client.open(name, source);
    outline(&client.ask(METHOD, name, json!({}))["nodes"], source, 0, &mut tree);
    for part in parts {
        assert!(tree.contains(part), "no\n{part}\nin\n{tree}");
    }
}

#[test]
fn a_buffer_shows_its_padding_and_dead_members() {
    let source = "#version 450
struct Light { vec3 color; };
layout(set = 1, binding = 2) uniform Scene {
    float exposure;
    vec3 fog;
    Light lights[2];
} scene;
layout(constant_id = 7) const float GAIN = 1.0;
layout(location = 3) out vec4 color;
void main() { color = vec4(scene.lights[1].color * scene.exposure * GAIN, gl_FragCoord.x); }
";
    let bindings = "Bindings
  scene: set 1, binding 2, uniform buffer, Scene, 64 bytes -> 6 scene
    exposure: float, offset 0, 4 bytes -> 3 exposure
    (padding): offset 4, 12 bytes -> 4 fog
    fog: unused, vec3, offset 16, 12 bytes -> 4 fog
    (padding): offset 28, 4 bytes -> 5 lights
    lights: Light[2], offset 32, 32 bytes, stride 16 -> 5 lights
      color: vec3, offset 0, 12 bytes -> 1 color
      (padding): offset 12, 4 bytes -> 1 color
";
    let others = [
        "main: fragment -> 9 main",
        "Outputs\n  color: vec4, location 3 -> 8 color",
        "GAIN: float, id 7 -> 7 GAIN",
        "gl_FragCoord: BuiltIn FragCoord",
        "-> 9 gl_FragCoord",
    ];
    assert_tree_has("a.frag", source, &[&[bindings], &others[..]].concat());
}

#[test]
fn an_hlsl_semantic_is_found_on_its_own_side() {
    let source = "struct Out { float4 position : SV_Position; float2 uv : TEXCOORD0; };
struct In { float2 uv : TEXCOORD0; };
float scale;
Out main(In vertex, float depth : FOG) { Out o = { float4(vertex.uv, depth, scale), vertex.uv }; return o; }
";
    let parts = [
        "Inputs\n  TEXCOORD: vec2, location 0 -> 1 TEXCOORD0\n  FOG: float, location 1 -> 3 FOG",
        "Outputs\n  TEXCOORD: vec2, location 0 -> 0 TEXCOORD0",
        "-> 2 scale\n    scale: float, offset 0, 4 bytes -> 2 scale",
    ];
    assert_tree_has("a.vert.hlsl", source, &parts);
}

#[test]
fn wgsl_has_arguments_and_results() {
    let parts = ["shade: float, location 0, of paint -> 4 shade", "(result): vec4, location 0, of paint -> 4 paint"];
    assert_tree_has("a.wgsl", WGSL, &parts);
}

#[test]
fn each_kernel_has_its_own_arguments() {
    let source = "kernel void scale(global float *values, float factor) { values[0] *= factor; }
kernel void copy(global float *out, global float *values) { out[0] = values[0]; }
";
    let parts = [
        "    values: buffer, set 0, binding 0 -> 0 values\n    factor: pod_pushconstant, offset 0, 4 bytes -> 0 factor",
        "    values: buffer, set 0, binding 1 -> 1 values",
    ];
    assert_tree_has("a.cl", source, &parts);
}

#[test]
fn broken_code_still_has_its_built_ins() {
    let mut client = Client::new(&[]);
    client.open("a.frag", &FRAGMENT.replace("0.25", "nothing"));
    let tree = client.ask(METHOD, "a.frag", json!({}));
    assert!(tree["reason"].as_str().unwrap().contains("`nothing`"));
    assert_eq!(tree["nodes"][0]["label"], "Built-ins");
}
