//! Fading what no entry point uses.

use serde_json::json;

use crate::support::client::Client;

const GLSL: &str = "#version 450
layout(binding = 0) uniform Scene { vec3 spare; float gain; } scene;
layout(binding = 1) uniform sampler2D albedo;
layout(location = 0) in float shade;
float helper() { return scene.gain; }
void main() { gl_FragDepth = scene.gain + 0.5; }
";

const WGSL: &str = "struct Scene { spare: vec3f, gain: f32 }
@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@fragment fn main(@location(0) shade: f32) -> @builtin(frag_depth) f32 { return scene.gain + 0.5; }
fn helper() -> f32 { return scene.gain; }
";

#[test]
fn unused_declarations_are_faded_until_they_are_used() {
    for (name, text) in [("a.frag", GLSL), ("a.wgsl", WGSL)] {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let hints = client.diagnostics(name);
        let ranges: Vec<_> = hints.iter().map(|hint| hint["range"].clone()).collect();
        assert_eq!(ranges, ["spare", "albedo", "shade", "helper"].map(|word| client.range_of(name, word)), "{name}");
        assert!(hints.iter().all(|hint| (&hint["severity"], &hint["tags"]) == (&json!(4), &json!([1]))));
        assert_eq!(hints[0]["message"], "no entry point uses `spare`, which takes 12 bytes");

        client.replace(name, "0.5", "scene.spare.x * shade * helper()");
        let [left] = &client.diagnostics(name)[..] else { panic!("expected one hint") };
        assert_eq!(left["range"], client.range_of(name, "albedo"));
    }
}

#[test]
fn a_struct_that_is_copied_whole_keeps_its_members() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", &WGSL.replace("return scene.gain + 0.5;", "let copy = scene; return copy.gain;"));
    assert!(client.diagnostics("a.wgsl").iter().all(|hint| hint["range"]["start"]["line"] != 0));
}
