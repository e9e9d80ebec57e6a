//! The workspace around a document, as it changes.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::client::Client;

const HEADER: &str = "float f() { return GAIN; }";

fn shader(top: &str) -> String {
    format!("#version 450\n{top}\n#include \"f.glsl\"\nlayout(location = 0) out float c;\nvoid main() {{ c = f(); }}\n")
}

#[test]
fn a_header_has_an_includer_that_is_not_open_and_can_be_given_another() {
    let files =
        [("lib/f.glsl", HEADER), ("lib/near.frag", &shader("const float GAIN = 2.0;")), ("far/b.frag", &shader(""))];
    let mut client = Client::new(&files);
    client.open("lib/f.glsl", HEADER);
    assert_eq!(client.diagnostics("lib/f.glsl"), Vec::<Value>::new());
    let (near, far) = (client.uri("lib/near.frag"), client.uri("far/b.frag"));
    assert_eq!(client.ask("shaderlens/context", "lib/f.glsl", json!({}))["includer"], near);
    assert_eq!(client.ask("shaderlens/includers", "lib/f.glsl", json!({})), json!([near, far]));
    assert_eq!(client.ask_after("textDocument/definition", "lib/f.glsl", "GAI")[0]["uri"], near);

    client.ask("shaderlens/setIncluder", "lib/f.glsl", json!({ "includer": far }));
    let error = &client.await_diagnostics("lib/f.glsl", 1)[0];
    assert_eq!(error["range"], client.range_of("lib/f.glsl", "GAIN"));
    assert_eq!(error["relatedInformation"][0]["location"]["uri"], far);

    client.ask("shaderlens/setIncluder", "lib/f.glsl", json!({ "includer": client.uri("lib/f.glsl") }));
    assert_eq!(client.ask("shaderlens/context", "lib/f.glsl", json!({}))["includer"], Value::Null);
    let stranger = client.about("lib/f.glsl", json!({ "includer": client.uri("nothing.frag") }));
    assert_eq!(client.refusal("shaderlens/setIncluder", stranger), -32602);
}

#[test]
fn shaders_that_state_no_version_are_includers_too() {
    let web = "#include \"f.glsl\"\nvoid main() { gl_FragColor = vec4(f()); }";
    let mut client = Client::new(&[("f.glsl", HEADER), ("a.glsl", web), ("b.glsl", web)]);
    client.open("f.glsl", HEADER);
    let expected = json!([client.uri("a.glsl"), client.uri("b.glsl")]);
    assert_eq!(client.ask("shaderlens/includers", "f.glsl", json!({})), expected);
}

#[test]
fn a_header_follows_its_includer_s_buffer_and_new_includers() {
    let mut client = Client::new(&[("f.glsl", HEADER)]);
    client.open("f.glsl", HEADER);
    client.await_diagnostics("f.glsl", 0);
    client.project.write("new/a.frag", shader(""));
    client.await_diagnostics("f.glsl", 1);
    client.open("new/a.frag", &shader("#define GAIN 1.0"));
    client.await_diagnostics("f.glsl", 0);
    client.replace("new/a.frag", "GAIN", "LOSS");
    client.await_diagnostics("f.glsl", 1);
}

#[test]
fn the_search_follows_files_that_appear_move_and_vanish() {
    let mut client = Client::new(&[]);
    client.open("a.frag", &shader("#define GAIN 1.0"));
    assert_eq!(client.diagnostics("a.frag")[0]["code"], "missing-include");
    client.project.write("some/where/f.glsl", HEADER);
    client.await_diagnostics("a.frag", 0);
    std::fs::rename(client.project.path("some"), client.project.path(".hidden")).unwrap();
    client.await_diagnostics("a.frag", 1);
    std::fs::rename(client.project.path(".hidden"), client.project.path("other")).unwrap();
    client.await_diagnostics("a.frag", 0);
}

#[test]
fn the_configuration_is_reloaded_and_its_mistakes_are_pushed() {
    let mut client = Client::new(&[("f.glsl", HEADER)]);
    client.open("a.frag", &shader(""));
    client.await_diagnostics("a.frag", 1);
    let toml = client.uri("shaderlens.toml");
    client.project.write("shaderlens.toml", "defines = 'GAIN=1.0'\nstaeg = 'vertex'");
    client.await_diagnostics("a.frag", 0);
    let pushed = client.wait(|message| message["params"]["uri"] == toml);
    assert_eq!(pushed["params"]["diagnostics"][0]["range"]["start"], json!({ "line": 1, "character": 0 }));
    client.project.write("shaderlens.toml", "defines = 'GAIN=1.0'");
    assert_eq!(client.wait(|message| message["params"]["uri"] == toml)["params"]["diagnostics"], json!([]));

    client.open_as("shaderlens.toml", "toml", "defines = 'GAIN=1.0'");
    client.replace("shaderlens.toml", "defines", "define");
    assert_eq!(client.await_diagnostics("shaderlens.toml", 1)[0]["code"], "invalid-configuration");
    client.await_diagnostics("a.frag", 1);
    let options = json!({ "options": { "tabSize": 4, "insertSpaces": true } });
    assert_eq!(client.ask("textDocument/formatting", "shaderlens.toml", options), Value::Null);
}

#[test]
fn the_variant_is_switched_for_diagnostics_and_listings() {
    let configuration = "[variants.quiet]\ndefines = 'GAIN=0.125'\n[variants.loud]\ndefines = 'GAIN=8.5'";
    let mut client = Client::new(&[("f.glsl", HEADER), ("shaderlens.toml", configuration)]);
    client.open("a.frag", &shader(""));
    client.await_diagnostics("a.frag", 1);
    for (variant, value) in [("loud", "8.5"), ("quiet", "0.125")] {
        client.request("shaderlens/setVariant", json!({ "variant": variant }));
        client.await_diagnostics("a.frag", 0);
        let context = client.ask("shaderlens/context", "a.frag", json!({}));
        assert_eq!((&context["variant"], &context["variants"]), (&json!(variant), &json!(["quiet", "loud"])));
        for emit in ["spvasm", "preprocessed"] {
            let compiled = client.ask("shaderlens/compile", "a.frag", json!({ "optimize": true, "emit": emit }));
            assert!(compiled["text"].as_str().unwrap().contains(value), "{compiled}");
        }
    }
    assert_eq!(client.refusal("shaderlens/setVariant", json!({ "variant": "mute" })), -32602);
}

#[test]
fn every_folder_of_the_workspace_is_indexed_with_progress() {
    let mut client = Client::spawn(Project::new(&[("first/a.frag", &shader(""))]));
    let second = Project::new(&[("f.glsl", "float f() { return 1.0; }")]);
    client.initialize(json!({ "window": { "workDoneProgress": true } }), Value::Null);
    let token = client.wait(|message| message["method"] == "window/workDoneProgress/create")["params"]["token"].clone();
    for kind in ["begin", "report", "end"] {
        assert_eq!(client.wait(|message| message["params"]["token"] == token)["params"]["value"]["kind"], kind);
    }
    client.open("first/a.frag", &shader(""));
    client.await_diagnostics("first/a.frag", 1);
    let folder = json!([{ "uri": second.uri(""), "name": "second" }]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": folder, "removed": [] } }));
    client.await_diagnostics("first/a.frag", 0);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": [], "removed": folder } }));
    client.await_diagnostics("first/a.frag", 1);
}
