//! Passes, changes, control flow, binaries, and the user's choice of language and stage.

use serde_json::{Value, json};

use super::compile::origin_of;
use crate::support::client::Client;
use crate::support::{FRAGMENT, SHADERS, WGSL};

const COMPILE: &str = "shaderlens/compile";
const INLINE: &str = "inline-entry-points-exhaustive";

fn lines(result: &Value) -> Vec<&str> {
    result["text"].as_str().unwrap().lines().collect()
}

fn has(result: &Value, needle: &str) -> bool {
    result["text"].as_str().unwrap().contains(needle)
}

#[test]
fn the_pipeline_can_stop_after_any_pass() {
    for (name, source) in SHADERS {
        let mut client = Client::new(&[]);
        client.open(name, source);
        let steps = client.ask("shaderlens/passes", name, json!({})).as_array().unwrap().clone();
        let inlining = steps.iter().position(|step| step["pass"] == INLINE).unwrap();
        assert_eq!(steps[inlining]["changed"], true);
        for (index, step) in steps.iter().enumerate() {
            let state = client.ask(COMPILE, name, json!({ "after": step }));
            assert_eq!(has(&state, "OpFunctionCall"), index < inlining, "{name}: {step}");
            let diff = client.ask(COMPILE, name, json!({ "after": step, "diff": true }));
            assert!(step["changed"] == true || !has(&diff, "@@"), "{name}: {step} {diff}");
        }
        let last = client.ask(COMPILE, name, json!({ "after": steps.last() }));
        assert_eq!(lines(&last).len(), lines(&client.ask(COMPILE, name, json!({ "optimize": true }))).len());
    }
}

#[test]
fn a_diff_has_only_what_the_pass_did() {
    let source = FRAGMENT.replace("    color", "    float dead = cos(shade);\n    color");
    let mut client = Client::new(&[]);
    client.open("a.frag", &source);
    let after = json!({ "pass": "eliminate-dead-code-aggressive" });
    let diff = client.ask(COMPILE, "a.frag", json!({ "after": after, "diff": true, "sourceMap": true }));
    let changed: Vec<_> = lines(&diff).into_iter().filter(|line| line.starts_with(['+', '-'])).collect();
    assert!(matches!(changed[..], [only] if only.starts_with('-') && only.contains(" Cos ")), "{changed:#?}");
    assert_eq!(origin_of(&diff, " Cos "), (client.uri("a.frag"), 5));

    let never = client.ask(COMPILE, "a.frag", json!({ "after": { "pass": INLINE, "run": 9 } }));
    assert!(never["reason"].as_str().unwrap().contains("no run 9"));
    for params in [json!({ "diff": true }), json!({ "after": { "pass": "polish" } }), json!({ "stage": "x" })] {
        assert_eq!(client.refusal(COMPILE, client.about("a.frag", params)), -32602);
    }
}

#[test]
fn a_new_statement_renames_nothing_around_it() {
    let mut client = Client::new(&[]);
    client.open("a.frag", FRAGMENT);
    let before = client.ask(COMPILE, "a.frag", json!({ "optimize": false }));
    client.replace("a.frag", "    color", "    float extra = sin(shade) * shade;\n    color");
    let after = client.ask(COMPILE, "a.frag", json!({ "optimize": false }));
    let lost: Vec<_> = lines(&before).into_iter().filter(|line| !lines(&after).contains(line)).collect();
    assert_eq!(lost, [""; 0]);
    assert!(has(&after, "%main_extra_2 = OpExtInst %float %GLSL_std_450 Sin %main_extra_1"), "{after}");
}

#[test]
fn the_lines_that_an_edit_changed_are_listed_until_the_next() {
    let mut client = Client::new(&[]);
    client.open("a.frag", FRAGMENT);
    let changed = |client: &mut Client| -> Vec<String> {
        let result = client.ask(COMPILE, "a.frag", json!({ "optimize": true, "changes": true }));
        let numbers: Vec<usize> = serde_json::from_value(result["changes"].clone()).unwrap();
        let opcode = |line: usize| lines(&result)[line].split(' ').find(|word| word.starts_with("Op")).unwrap().into();
        numbers.chunks(2).flat_map(|run| run[0]..run[0] + run[1]).map(opcode).collect()
    };
    assert_eq!(changed(&mut client), [""; 0]);
    client.replace("a.frag", "sqrt(shade)", "sqrt(-shade)");
    assert_eq!(changed(&mut client), ["OpFNegate"]);
    client.open("other.frag", FRAGMENT);
    assert_eq!(changed(&mut client), ["OpFNegate"]);
    client.replace("a.frag", "void main", "\nvoid main");
    assert_eq!(changed(&mut client), [""; 0]);
}

#[test]
fn a_header_shows_its_includer() {
    let shader = FRAGMENT.replace("float scaled(float x) { return x * 0.25; }", "#include \"scale.glsl\"");
    let header = "\nfloat scaled(float x) { return x * 0.25; }\n";
    let mut client = Client::new(&[("a.frag", &shader), ("scale.glsl", header)]);
    client.open("a.frag", &shader);
    client.open("scale.glsl", header);
    let result = client.ask(COMPILE, "scale.glsl", json!({ "optimize": true, "sourceMap": true }));
    assert_eq!(result["sourceMap"]["uris"][0], client.uri("scale.glsl"));
    assert_eq!(origin_of(&result, "OpFMul"), (client.uri("scale.glsl"), 1));
    assert_eq!(origin_of(&result, " Sqrt "), (client.uri("a.frag"), 5));
}

#[test]
fn one_entry_point_can_be_taken_without_naming_it() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", WGSL);
    for (stage, name) in [(None, "place"), (Some("fragment"), "paint")] {
        let result = client.ask(COMPILE, "a.wgsl", json!({ "single": true, "stage": stage }));
        assert_eq!(result["entryPoint"]["name"], name);
        assert_eq!(lines(&result).iter().filter(|line| line.contains("OpEntryPoint")).count(), 1);
    }
}

#[test]
fn control_flow_names_each_edge() {
    let body = "for (int i = 0; i < int(shade); i++) {
        switch (i) { case -1: case 2: color.x = 1.0; break; default: color.y = 1.0; }
    }
    color +=";
    let mut client = Client::new(&[]);
    client.open("a.frag", &FRAGMENT.replace("color =", body));
    let result = client.ask("shaderlens/controlFlow", "a.frag", json!({ "optimize": false }));
    let main = &result["functions"][1];
    assert_eq!((&main["name"], &main["entryPoint"]), (&json!("%main"), &json!(true)));
    assert_eq!(result["functions"][0]["name"], "%scaled");
    let blocks = main["blocks"].as_array().unwrap();
    let edges: Vec<_> = blocks.iter().flat_map(|block| block["edges"].as_array().unwrap()).collect();
    let target = |key: &str, value: Value| {
        &blocks[edges.iter().find(|edge| edge[key] == value).unwrap()["to"].as_u64().unwrap() as usize]
    };
    assert_eq!(target("back", true.into())["name"], "%main_loop");
    assert_eq!(target("label", "false".into())["name"], "%main_endloop");
    assert_eq!(target("label", "-1, 2".into())["location"]["range"]["start"]["line"], 6);
    assert_eq!(target("label", "default".into())["instructions"][2], "OpBranch %main_endswitch");

    client.replace("a.frag", "0.25", "nothing");
    assert!(client.ask("shaderlens/controlFlow", "a.frag", json!({}))["reason"].is_string());
}

#[test]
fn a_binary_is_disassembled_or_refused() {
    let mut client = Client::new(&[("a.frag", FRAGMENT), ("text.spv", "not a module")]);
    client.project.output("compile -o a.spv a.frag");
    let text = client.request("shaderlens/disassemble", json!({ "uri": client.uri("a.spv") }));
    assert!(text.as_str().unwrap().contains("OpEntryPoint Fragment %main"));
    for (name, code) in [("text.spv", -32803), ("missing.spv", -32602)] {
        assert_eq!(client.refusal("shaderlens/disassemble", json!({ "uri": client.uri(name) })), code);
    }
}

#[test]
fn the_language_and_the_stage_can_be_chosen() {
    let mut client = Client::new(&[]);
    client.open("a.frag", FRAGMENT);
    let context = |client: &mut Client| {
        let context = client.ask("shaderlens/context", "a.frag", json!({}));
        json!([context["language"], context["stages"]])
    };
    assert_eq!(context(&mut client), json!(["glsl", ["fragment"]]));
    client.ask("shaderlens/setStage", "a.frag", json!({ "stage": "vertex" }));
    assert_eq!(context(&mut client), json!(["glsl", ["vertex"]]));
    assert!(client.await_diagnostics("a.frag", 1)[0]["message"].as_str().unwrap().contains("gl_FragCoord"));
    client.ask("shaderlens/setStage", "a.frag", json!({ "stage": null }));
    client.ask("shaderlens/setLanguage", "a.frag", json!({ "language": "hlsl" }));
    assert_eq!(context(&mut client), json!(["hlsl", ["fragment"]]));
    for language in ["cobol", "spv"] {
        let params = client.about("a.frag", json!({ "language": language }));
        assert_eq!(client.refusal("shaderlens/setLanguage", params), -32602);
    }
}

#[test]
fn opengl_counts_rows_from_the_bottom() {
    let toy = "void mainImage(out vec4 color, in vec2 at) { color = vec4(at.y); }";
    for (name, source, origin) in
        [("a.glsl", toy, "bottom-left"), ("a.frag", FRAGMENT, "top-left"), ("a.wgsl", WGSL, "top-left")]
    {
        let mut client = Client::new(&[]);
        client.open(name, source);
        assert_eq!(client.ask("shaderlens/context", name, json!({}))["origin"], origin, "{name}");
    }
}
