//! `shaderlens reflect`, and what a module keeps of its source.

use serde_json::{Value, json};

use crate::support::{Project, WGSL};

const SHADER: &str = "#version 450
#include \"scale.glsl\"
struct Light { vec3 way; float power; };
layout(set = 1, binding = 2) uniform Scene { layout(row_major) mat3x2 basis; Light lights[2]; float spare; } scene;
layout(binding = 0) uniform sampler2DShadow shadows[3];
layout(binding = 1) buffer Log { uint entries[]; };
layout(push_constant) uniform Push { layout(offset = 16) vec2 shift; };
layout(constant_id = 5) const float gain = 0.1;
layout(constant_id = 2) const int steps = -3;
layout(location = 2, component = 1) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color.xy = scene.basis * scene.lights[1].way * scaled(gain) + shift + gl_FragCoord.xy;
}
";

fn project() -> Project {
    Project::new(&[("a.frag", SHADER), ("scale.glsl", "float scaled(float x) { return sqrt(x); }\n"), ("a.wgsl", WGSL)])
}

fn reflect(project: &Project, arguments: &str) -> Value {
    serde_json::from_str(&project.output(&format!("reflect {arguments}"))).unwrap()
}

#[test]
fn describes_the_whole_interface_and_what_is_used() {
    let found = reflect(&project(), "a.frag");
    assert_eq!(found["entryPoints"], json!([{ "name": "main", "stage": "fragment" }]));
    let uv =
        json!({ "name": "uv", "type": "vec2", "location": 2, "component": 1, "entryPoints": ["main"], "used": false });
    assert_eq!((&found["inputs"], &found["outputs"][0]["used"]), (&json!([uv]), &json!(true)));
    let light = json!([
        { "name": "way", "type": "vec3", "used": true, "offset": 0, "size": 12 },
        { "name": "power", "type": "float", "used": false, "offset": 12, "size": 4 },
    ]);
    let resources = json!([
        { "kind": "combined-image-sampler", "set": 0, "binding": 0, "count": 3, "name": "shadows", "type": "sampler2DShadow", "used": false },
        { "kind": "storage-buffer", "set": 0, "binding": 1, "count": 1, "name": "Log", "type": "Log", "used": false, "size": 0,
          "members": [{ "name": "entries", "type": "uint[]", "used": false, "offset": 0, "size": 0, "arrayStride": 4 }] },
        { "kind": "uniform-buffer", "set": 1, "binding": 2, "count": 1, "name": "scene", "type": "Scene", "used": true, "size": 68,
          "members": [
            { "name": "basis", "type": "mat3x2", "used": true, "offset": 0, "size": 32, "matrixStride": 16, "rowMajor": true },
            { "name": "lights", "type": "Light[2]", "used": true, "offset": 32, "size": 32, "arrayStride": 16, "members": light },
            { "name": "spare", "type": "float", "used": false, "offset": 64, "size": 4 },
          ] },
    ]);
    assert_eq!(found["resources"], resources);
    assert_eq!(
        (&found["pushConstants"][0]["size"], &found["pushConstants"][0]["members"][0]["offset"]),
        (&json!(24), &json!(16))
    );
    let constants = json!([
        { "name": "steps", "type": "int", "id": 2, "default": -3, "used": false },
        { "name": "gain", "type": "float", "id": 5, "default": 0.1, "used": true },
    ]);
    assert_eq!(found["specConstants"], constants);
    let root = &found["builtins"][1];
    assert_eq!((&root["signature"], &root["spirv"]), (&json!("float sqrt(float x)"), &json!("GLSL.std.450 Sqrt")));
    assert!(root["uses"][0]["uri"].as_str().unwrap().ends_with("/scale.glsl"));
    assert_eq!(root["uses"][0]["range"]["start"], json!({ "line": 0, "character": 31 }));
}

#[test]
fn a_source_and_its_module_give_the_same() {
    let project = project();
    for source in ["a.frag", "a.wgsl"] {
        project.output(&format!("compile -O0 -g {source} -o a.spv"));
        project.output(&format!("compile -O0 -g {source} --emit spvasm -o a.spvasm"));
        project.tool("spirv-val --target-env vulkan1.3 a.spv");
        assert_eq!(reflect(&project, "a.spv"), reflect(&project, source));
        assert_eq!(reflect(&project, "a.spvasm"), reflect(&project, source));
    }
}

#[test]
fn writing_a_module_again_doubles_nothing() {
    let project = project();
    project.output("compile -O0 -g a.frag -o once.spv");
    project.output("compile -O0 -g once.spv -o twice.spv");
    assert!(project.read("once.spv") == project.read("twice.spv"));
    let listing = project.output("compile -O -g twice.spv --emit spvasm");
    assert!(listing.contains("OpSource GLSL 450") && listing.contains("return sqrt(x);") && listing.contains("OpLine"));
}

#[test]
fn recovers_the_interface_of_another_compilers_module() {
    let project = project();
    project.write("b.frag", SHADER.replace("#include \"scale.glsl\"", "#define scaled sqrt"));
    project.tool("glslang -V -g b.frag -o theirs.spv");
    let (theirs, ours) = (reflect(&project, "theirs.spv"), reflect(&project, "b.frag"));
    for key in ["entryPoints", "inputs", "outputs", "specConstants"] {
        assert_eq!(theirs[key], ours[key], "{key}");
    }
    assert_eq!(theirs["resources"][2], ours["resources"][2]);
    let names: Vec<_> = theirs["builtins"].as_array().unwrap().iter().map(|builtin| &builtin["spirv"]).collect();
    assert_eq!(names, ["BuiltIn FragCoord", "GLSL.std.450 Sqrt"]);
    assert_eq!(theirs["builtins"][1]["uses"][0]["range"]["start"]["line"], 12);
}

#[test]
fn unused_bindings_stay_only_on_request() {
    let project = project();
    let bindings = |flags: &str| {
        project.assert_compiles_validly("vulkan1.3", &format!("{flags} a.frag"));
        reflect(&project, "out.spv")["resources"].as_array().unwrap().len()
    };
    assert_eq!([bindings("-O"), bindings("-O --preserve-bindings"), bindings("-Os --preserve-bindings")], [1, 3, 3]);
}

#[test]
fn wgsl_keeps_the_resources_that_it_declares() {
    let text = "struct Scene { gain: f32, spare: vec3f }
        override scale: f32 = 2.0;
        @group(0) @binding(0) var<uniform> scene: Scene;
        @group(0) @binding(1) var albedo: texture_2d<f32>;
        @group(1) @binding(0) var<storage> data: array<u32>;
        @fragment fn paint() -> @location(0) vec4f { return vec4f(scene.gain * scale); }
        @compute @workgroup_size(1) fn idle() {}";
    let project = Project::new(&[("a.wgsl", text)]);
    project.assert_compiles_validly("vulkan1.3", "-O --preserve-bindings --entry paint a.wgsl");
    for arguments in ["a.wgsl", "--entry paint a.wgsl", "out.spv"] {
        let found = reflect(&project, arguments);
        let summary: Vec<_> =
            found["resources"].as_array().unwrap().iter().map(|r| json!([r["name"], r["type"], r["used"]])).collect();
        assert_eq!(
            json!(summary),
            json!([["scene", "Scene", true], ["albedo", "texture2D", false], ["data", "uint[]", false]])
        );
        assert_eq!(
            found["resources"][0]["members"][1],
            json!({ "name": "spare", "type": "vec3", "used": false, "offset": 16, "size": 12 })
        );
    }
}

#[test]
fn a_shader_with_errors_has_no_interface() {
    let outcome = Project::new(&[("a.frag", "void main() { oops; }")]).run("reflect a.frag");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
    assert!(outcome.stderr.contains("oops"));
}

#[test]
fn sksl_adds_what_skia_would_be_told() {
    let project = Project::new(&[("a.sksl", include_str!("../examples/waves.sksl"))]);
    let reflect =
        |options: &str| serde_json::from_str::<Value>(&project.output(&format!("reflect a.sksl {options}"))).unwrap();
    let plain = reflect("");
    assert_eq!(
        (&plain["sksl"]["uniforms"][1]["offset"], &plain["sksl"]["children"][0]["binding"]),
        (&json!(4), &json!(1))
    );
    let colour = plain["builtins"].as_array().unwrap().iter().find(|it| it["name"] == "sk_FragColor").unwrap();
    assert!(colour["implicit"] == true && colour["reason"].as_str().unwrap().contains("main"), "{colour}");
    assert_eq!([&plain, &reflect("--rt-flip")].map(|it| it["sksl"]["needs"]["rtFlip"] == true), [false, true]);
}

#[test]
fn only_kernels_have_a_descriptor_map() {
    let kernel = "kernel void scale(global float *data, float by) { data[get_global_id(0)] *= by; }";
    let project = Project::new(&[("a.cl", kernel), ("a.wgsl", WGSL)]);
    let map = project.output("compile a.cl --emit descriptor-map");
    assert!(map.contains("kernel,scale,arg,data,argOrdinal,0,descriptorSet,0,binding,0,"), "{map}");
    let refusal = project.run("compile a.wgsl --emit descriptor-map");
    assert!(refusal.status == 2 && refusal.stderr.contains("only OpenCL kernels"), "{refusal:#?}");
}
