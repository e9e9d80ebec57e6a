//! Included files, and the settings that steer the preprocessor.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::client::Client;

const INCLUDER: &str = "#version 450
#include \"tint.glsl\"
layout(location = 0) out float color;
void main() { color = tint(); }
";
const HEADER: &str = "\nfloat tint() { return 0.75; }\n";

fn with_includer_open(files: &[(&str, &str)]) -> Client {
    let mut client = Client::new(files);
    client.open("a.frag", INCLUDER);
    client
}

#[test]
fn a_mistake_in_a_header_shows_at_its_include() {
    let mut client = with_includer_open(&[("tint.glsl", &HEADER.replace("0.75", "nothing"))]);
    let [error] = &client.diagnostics("a.frag")[..] else { panic!("expected one diagnostic") };
    assert_eq!(error["range"]["start"]["line"], 1);
    assert!(error["message"].as_str().unwrap().starts_with("in tint.glsl:2: "), "{error}");
    let place = &error["relatedInformation"][0]["location"];
    assert_eq!(place["uri"], client.uri("tint.glsl"));
    assert_eq!(place["range"]["start"], json!({ "line": 1, "character": 22 }));
}

#[test]
fn a_headers_buffer_counts_until_it_is_closed() {
    let mut client = with_includer_open(&[("tint.glsl", HEADER)]);
    client.await_diagnostics("a.frag", 0);
    client.open("tint.glsl", HEADER);
    client.await_diagnostics("a.frag", 0);

    client.replace("tint.glsl", "0.75", "0.125");
    assert!(client.ask("shaderlens/compile", "a.frag", json!({}))["text"].as_str().unwrap().contains("0.125"));
    client.replace("tint.glsl", "tint", "hue");
    assert_eq!(client.await_diagnostics("a.frag", 1)[0]["code"], "unknown-name");
    client.close("tint.glsl");
    client.await_diagnostics("a.frag", 0);
}

#[test]
fn changes_on_the_disk_are_noticed_with_or_without_the_clients_help() {
    let mut client = with_includer_open(&[]);
    assert_eq!(client.diagnostics("a.frag")[0]["code"], "missing-include");
    client.project.write("tint.glsl", HEADER);
    client.await_diagnostics("a.frag", 0);

    client.project.write("tint.glsl", HEADER.replace("0.75", "0.25"));
    let changes = json!([{ "uri": client.uri("tint.glsl"), "type": 2 }]);
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    assert!(client.ask("shaderlens/compile", "a.frag", json!({}))["text"].as_str().unwrap().contains("0.25"));

    std::fs::remove_file(client.project.path("tint.glsl")).unwrap();
    assert_eq!(client.await_diagnostics("a.frag", 1)[0]["code"], "missing-include");
}

#[test]
fn a_client_that_pulls_is_told_to_pull_again() {
    let mut client = Client::spawn(Project::new(&[]));
    client.initialize(json!({ "workspace": { "diagnostics": { "refreshSupport": true } } }), Value::Null);
    client.open("tint.glsl", HEADER);
    client.open("a.frag", INCLUDER);
    assert_eq!(client.ask("textDocument/diagnostic", "a.frag", json!({}))["items"], json!([]));
    client.replace("tint.glsl", "tint", "hue");
    client.wait(|message| message["method"] == "workspace/diagnostic/refresh");
    assert_eq!(client.ask("textDocument/diagnostic", "a.frag", json!({}))["items"][0]["code"], "unknown-name");
}

#[test]
fn an_unsaved_buffer_includes_from_the_workspaces_root() {
    let mut client = Client::new(&[("tint.glsl", HEADER)]);
    client.open("untitled:Untitled-1", INCLUDER);
    assert!(client.diagnostics("untitled:Untitled-1").is_empty());
}

#[test]
fn settings_come_at_the_start_or_later() {
    let mut client = Client::spawn(Project::new(&[("lib/tint.glsl", &HEADER.replace("0.75", "TINT"))]));
    client.initialize(json!({ "workspace": { "configuration": true } }), json!({ "includeDirs": ["lib"] }));
    client.open("a.frag", INCLUDER);
    assert_eq!(client.diagnostics("a.frag")[0]["code"], "unknown-name");

    let question = client.wait(|message| message["method"] == "workspace/configuration");
    assert_eq!(question["params"]["items"], json!([{ "section": "shaderlens" }]));
    client.send_body(&json!({ "id": question["id"], "result": [{ "defines": ["TINT=0.375"] }] }).to_string());
    assert!(client.diagnostics("a.frag").is_empty());

    for settings in [json!({ "defines": ["TINT=0.125"], "targetEnv": "vulkan1.1" }), json!({ "targetEnv": "glide" })] {
        client.notify("workspace/didChangeConfiguration", json!({ "settings": { "shaderlens": settings } }));
    }
    let warning = client.wait(|message| message["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("`glide` is not a target"));
    let result = client.ask("shaderlens/compile", "a.frag", json!({}));
    assert!(["0.125", "Version: 1.3"].iter().all(|part| result["text"].as_str().unwrap().contains(part)), "{result}");
}

#[test]
fn the_source_map_reaches_into_headers() {
    let mut client = with_includer_open(&[("tint.glsl", "\nfloat tint() { return sin(gl_FragCoord.x); }\n")]);
    let result = client.ask("shaderlens/compile", "a.frag", json!({ "sourceMap": true }));
    assert_eq!(super::compile::origin_of(&result, " Sin "), (client.uri("tint.glsl"), 1));
}
