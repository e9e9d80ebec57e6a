//! Navigation and rename across the files of a workspace, open or not.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::client::Client;

const HEADER: &str = "struct Light { float power; };\nfloat shade(Light light) { return light.power * gain; }\n";
const OPEN: &str =
    "const float gain = 2.0;\n#include \"lib.glsl\"\nvoid main() { Light sun = Light(1.0); shade(sun); sqrt(2.0); }\n";
const CLOSED: &str = "const float gain = 1.0;\n#include \"../lib.glsl\"\nvoid main() { /* é */ shade(Light(0.5)); }\n";

fn workspace() -> Client {
    let mut client = Client::new(&[("lib.glsl", HEADER), ("other/b.vert", CLOSED)]);
    client.open("a.frag", OPEN);
    client
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn definitions_and_links_lead_into_included_files() {
    let mut client = workspace();
    let header = client.uri("lib.glsl");
    for (method, name, range) in [
        ("textDocument/definition", "shade", range(1, 6, 11)),
        ("textDocument/declaration", "shade", range(1, 6, 11)),
        ("textDocument/typeDefinition", "sun", range(0, 7, 12)),
    ] {
        assert_eq!(client.ask_after(method, "a.frag", name), json!([{ "uri": header, "range": range }]));
    }
    let links = client.ask("textDocument/documentLink", "a.frag", json!({}));
    assert_eq!(links, json!([{ "range": client.range_of("a.frag", "lib.glsl"), "target": header }]));
}

#[test]
fn a_builtins_declaration_is_a_file_that_lasts_for_the_session() {
    let mut client = workspace();
    let location = client.ask_after("textDocument/definition", "a.frag", "sqrt")[0].clone();
    let uri = location["uri"].as_str().unwrap();
    let path = uri.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }).unwrap();
    let page = std::fs::read_to_string(path).unwrap();
    let line = page.lines().nth(location["range"]["start"]["line"].as_u64().unwrap() as usize);
    assert_eq!(line, Some("float sqrt(float x);"));

    client.open(uri, &page);
    assert_eq!(client.ask("textDocument/diagnostic", uri, json!({}))["items"], json!([]));
    client.hang_up();
    assert!(!std::path::Path::new(path).exists());
}

#[test]
fn references_and_rename_reach_shaders_that_are_not_open() {
    let mut client = workspace();
    let position = client.range_of("a.frag", "shade")["start"].clone();
    let params = json!({ "position": position, "newName": "lit", "context": { "includeDeclaration": false } });
    let (here, there) = (client.range_of("a.frag", "shade"), range(2, 22, 27));
    let found = client.ask("textDocument/references", "a.frag", params.clone());
    let (open, closed) = (client.uri("a.frag"), client.uri("other/b.vert"));
    assert_eq!(found, json!([{ "uri": open, "range": here }, { "uri": closed, "range": there }]));

    assert_eq!(client.ask("textDocument/prepareRename", "a.frag", params.clone()), here);
    let edit = |range| json!([{ "range": range, "newText": "lit" }]);
    let changes = json!({ open: edit(here), closed: edit(there), client.uri("lib.glsl"): edit(range(1, 6, 11)) });
    assert_eq!(client.ask("textDocument/rename", "a.frag", params), json!({ "changes": changes }));
    let clash = client.about("a.frag", json!({ "position": position, "newName": "gain" }));
    assert_eq!(client.refusal("textDocument/rename", clash), -32803);
}

#[test]
fn searches_read_any_encoding_and_pass_over_a_pipe() {
    let mut client = Client::spawn(Project::new(&[("lib.glsl", HEADER)]));
    let utf_16 = Vec::from_iter(format!("\u{feff}{CLOSED}").encode_utf16().flat_map(u16::to_le_bytes));
    client.project.write("other/b.vert", utf_16);
    #[cfg(unix)]
    client.project.tool("mkfifo pipe.frag");
    client.initialize(json!({}), Value::Null);
    client.open("a.frag", OPEN);
    let params = json!({ "position": client.range_of("a.frag", "shade")["start"], "newName": "lit" });
    let changes = &client.ask("textDocument/rename", "a.frag", params)["changes"];
    assert_eq!(changes[client.uri("other/b.vert")][0]["range"], range(2, 22, 27));
    assert_eq!(client.request("workspace/symbol", json!({ "query": "gain" })).as_array().unwrap().len(), 2);
}

#[test]
fn highlights_tell_writes_from_reads() {
    let highlights = workspace().ask_after("textDocument/documentHighlight", "a.frag", "sun");
    assert_eq!(highlights, json!([{ "range": range(2, 20, 23), "kind": 3 }, { "range": range(2, 44, 47), "kind": 2 }]));
}

#[test]
fn an_open_header_sees_what_its_open_includer_declares() {
    let mut client = workspace();
    client.diagnostics("a.frag");
    client.open("lib.glsl", HEADER);
    let hover = client.ask_after("textDocument/hover", "lib.glsl", "gain");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("gain = 2.0"), "{hover}");
    assert_eq!(hover["range"], client.range_of("lib.glsl", "gain"));
}

#[test]
fn the_call_hierarchy_goes_through_files_that_are_not_open() {
    let mut client = workspace();
    let main = client.ask_after("textDocument/prepareCallHierarchy", "a.frag", "main")[0].clone();
    let outgoing = client.request("callHierarchy/outgoingCalls", json!({ "item": main }));
    let [call] = &outgoing.as_array().unwrap()[..] else { panic!("{outgoing}") };
    assert_eq!((&call["to"]["name"], &call["fromRanges"][0]), (&json!("shade"), &client.range_of("a.frag", "shade")));
    let incoming = client.request("callHierarchy/incomingCalls", json!({ "item": call["to"] }));
    let callers: Vec<_> = incoming.as_array().unwrap().iter().map(|call| call["from"]["uri"].clone()).collect();
    assert_eq!(callers, [client.uri("a.frag"), client.uri("other/b.vert")]);
}

#[test]
fn symbols_are_nested_only_for_a_client_that_takes_that() {
    for nests in [true, false] {
        let mut client = Client::spawn(Project::new(&[]));
        let symbol = json!({ "hierarchicalDocumentSymbolSupport": nests });
        client.initialize(json!({ "textDocument": { "documentSymbol": symbol } }), Value::Null);
        client.open("lib.glsl", HEADER);
        let symbols = client.ask("textDocument/documentSymbol", "lib.glsl", json!({}));
        let (member, range) = match nests {
            true => (&symbols[0]["children"][0], &symbols[0]["children"][0]["selectionRange"]),
            false => (&symbols[1], &symbols[1]["location"]["range"]),
        };
        assert_eq!((&member["name"], range), (&json!("power"), &client.range_of("lib.glsl", "power")));
    }
}

#[test]
fn workspace_symbols_follow_the_folders() {
    let mut client = workspace();
    let location = json!({ "uri": client.uri("lib.glsl"), "range": range(0, 21, 26) });
    let found = client.request("workspace/symbol", json!({ "query": "pwr" }));
    assert_eq!(found, json!([{ "name": "power", "kind": 8, "location": location, "containerName": "Light" }]));
    let event = json!({ "added": [{ "uri": client.uri("other") }], "removed": [{ "uri": client.uri("") }] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    assert_eq!(client.request("workspace/symbol", json!({ "query": "pwr" })), json!([]));
}
