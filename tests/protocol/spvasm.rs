//! Editing SPIR-V assembly, and asking about a listing.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{ASSEMBLY, FRAGMENT};

const REQUEST_FAILED: i64 = -32803;

fn editing(name: &str, text: &str) -> Client {
    let mut client = Client::new(&[]);
    client.open_as(name, "spvasm", text);
    client
}

/// Parameters that suit every request, for the end of `word`.
fn params(client: &Client, name: &str, word: &str, new_name: &str) -> Value {
    let position = client.range_of(name, word)["end"].clone();
    client.about(name, json!({ "position": position, "newName": new_name, "context": { "includeDeclaration": false } }))
}

#[track_caller]
fn ask(client: &mut Client, method: &str, name: &str, word: &str) -> Value {
    client.request(&format!("textDocument/{method}"), params(client, name, word, "fresh"))
}

#[test]
fn diagnostics_and_the_listing_follow_the_text() {
    let name = "untitled:1";
    let mut client = editing(name, ASSEMBLY);
    assert_eq!(client.diagnostics(name), [Value::Null; 0]);
    let compiled = client.ask("shaderlens/compile", name, json!({ "optimize": true, "sourceMap": true }));
    assert_eq!(compiled["entryPoints"], json!([{ "name": "main", "stage": "fragment" }]));
    let line = compiled["text"].as_str().unwrap().lines().position(|line| line.contains("Sqrt")).unwrap();
    let run = compiled["sourceMap"]["runs"].as_array().unwrap().chunks(7).find(|run| run[0] == line).unwrap();
    assert_eq!(run[3], client.range_of(name, "Sqrt")["start"]["line"]);

    client.replace(name, "Sqrt %dull", "Sqrt %nothing");
    let found = client.diagnostics(name);
    assert_eq!(
        (&found[0]["code"], &found[0]["range"]),
        (&json!("spirv-undefined-id"), &client.range_of(name, "%nothing"))
    );
}

#[test]
fn ids_are_found_and_renamed() {
    let name = "a.spvasm";
    let mut client = editing(name, "OpName %late \"é😀\" %early = OpTypeVoid\n%late = OpBroken %early\n");
    let (uri, definition) = (client.uri(name), client.range_of(name, "%early"));
    let usage = json!({ "start": { "line": 1, "character": 17 }, "end": { "line": 1, "character": 23 } });
    let mut about_use = |method| ask(&mut client, method, name, "Broken %ear");
    assert_eq!(about_use("definition"), json!([{ "uri": uri, "range": definition }]));
    assert_eq!(about_use("references"), json!([{ "uri": uri, "range": usage }]));
    assert_eq!(
        about_use("documentHighlight"),
        json!([{ "range": definition, "kind": 3 }, { "range": usage, "kind": 2 }])
    );
    assert_eq!(about_use("prepareRename")["start"], json!({ "line": 1, "character": 18 }));
    let edits = [definition, usage].map(|range| json!({ "range": range, "newText": "%fresh" }));
    assert_eq!(about_use("rename"), json!({ "changes": { uri: edits } }));
    for (word, new_name) in [("%early", "late"), ("%early", "a b"), ("OpName", "fresh")] {
        assert_eq!(client.refusal("textDocument/rename", params(&client, name, word, new_name)), REQUEST_FAILED);
    }
}

#[test]
fn a_completion_replaces_the_word_being_typed() {
    let name = "a.spvasm";
    let mut client = editing(name, ASSEMBLY);
    client.replace(name, "%glsl Sqrt", "%gx");
    let items = ask(&mut client, "completion", name, "%gx");
    assert_eq!(items[0]["textEdit"], json!({ "range": client.range_of(name, "%gx"), "newText": "%glsl" }));
    assert_eq!(items[0]["detail"], "OpExtInstImport \"GLSL.std.450\"");
}

#[test]
fn a_listing_answers_questions_but_is_neither_checked_nor_renamed() {
    let (mut client, name) = (Client::new(&[]), "shaderlens://1/a.frag.spvasm");
    client.open("a.frag", FRAGMENT);
    let listing = client.ask("shaderlens/compile", "a.frag", json!({ "optimize": true }));
    client.open_as(name, "spvasm", listing["text"].as_str().unwrap());
    client.replace(name, "OpReturn", "OpBroken");
    let hover = ask(&mut client, "hover", name, "OpStore %color");
    assert!(hover["contents"]["value"].as_str().unwrap().contains("`Location 0`"), "{hover}");
    for method in ["textDocument/prepareRename", "textDocument/rename"] {
        assert_eq!(client.refusal(method, params(&client, name, "%color", "fresh")), REQUEST_FAILED);
    }
    assert_eq!(client.ask("textDocument/diagnostic", name, json!({}))["items"], json!([]));

    client.replace("a.frag", "0.25", "nothing");
    assert_eq!(client.diagnostics("a.frag").len(), 1);
    client.hang_up();
    assert!(client.unread.iter().all(|message| message["params"]["uri"] != name), "{:#?}", client.unread);
}
