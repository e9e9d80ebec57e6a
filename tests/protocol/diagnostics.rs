//! Text synchronisation, and diagnostics within one file.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{FRAGMENT, Project, SHADERS, WGSL};

#[test]
fn an_error_comes_and_goes_with_its_edit() {
    for (name, text) in SHADERS {
        let mut client = Client::new(&[]);
        client.open(name, text);
        assert!(client.diagnostics(name).is_empty());

        client.replace(name, "0.25", "/* é😀 */ nothing");
        let [error] = &client.diagnostics(name)[..] else { panic!("expected one diagnostic") };
        assert_eq!(error["range"], client.range_of(name, "nothing"));
        assert_eq!((&error["severity"], &error["code"]), (&json!(1), &json!("unknown-name")));

        client.replace(name, "nothing", "0.5");
        assert!(client.diagnostics(name).is_empty());
        // An edit that changes no diagnostic gets its push too.
        client.replace(name, "0.5", "0.5");
        assert!(client.diagnostics(name).is_empty());
    }
}

#[test]
fn columns_are_bytes_where_the_client_offers_that() {
    let mut client = Client::spawn(Project::new(&[]));
    let capabilities =
        client.initialize(json!({ "general": { "positionEncodings": ["utf-16", "utf-8"] } }), Value::Null);
    assert_eq!(capabilities["positionEncoding"], "utf-8");
    client.open("a.wgsl", "/*😀*/const a = 1;");
    let range = json!({ "start": { "line": 0, "character": 18 }, "end": { "line": 0, "character": 19 } });
    client.change("a.wgsl", json!([{ "range": range, "text": "b" }]), "/*😀*/const a = b;");
    assert_eq!(client.diagnostics("a.wgsl")[0]["range"], range);
}

#[test]
fn the_edits_of_one_message_apply_in_order() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", "?");
    let past_the_end = json!({ "line": 90, "character": 90 });
    let changes = json!([
        { "text": "const a = 1;\r\n" },
        { "range": { "start": past_the_end, "end": past_the_end }, "text": "const b = a + c;" },
    ]);
    client.change("a.wgsl", changes, "const a = 1;\r\nconst b = a + c;");
    assert_eq!(client.diagnostics("a.wgsl")[0]["range"]["start"], json!({ "line": 1, "character": 14 }));
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", "?");
    assert_eq!(client.diagnostics("a.wgsl").len(), 1);
    client.close("a.wgsl");
    assert_eq!(client.wait(|_| true)["params"], json!({ "uri": client.uri("a.wgsl"), "diagnostics": [] }));
}

#[test]
fn a_client_that_pulls_gets_no_more_pushes() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", "const a = b;");
    let pushed = client.diagnostics("a.wgsl");
    assert_eq!(client.ask("textDocument/diagnostic", "a.wgsl", json!({})), json!({ "kind": "full", "items": pushed }));
    assert_eq!(client.wait(|_| true)["params"]["diagnostics"], json!([]));

    client.replace("a.wgsl", "b;", "1;");
    assert_eq!(client.ask("textDocument/diagnostic", "a.wgsl", json!({}))["items"], json!([]));
    client.hang_up();
    assert_eq!(client.unread, [] as [Value; 0]);
}

#[test]
fn any_uri_will_do_and_comes_back_as_it_was_spelled() {
    let mut client = Client::new(&[]);
    for (name, language, text) in [
        ("untitled:Untitled-1", "glsl", FRAGMENT),
        ("untitled:Untitled-2", "wgsl", WGSL),
        ("my [new] shaders/é.frag", "glsl", FRAGMENT),
        ("a%20b%5B.wgsl", "wgsl", WGSL),
    ] {
        client.open_as(name, language, &text.replace("0.25", "nothing"));
        assert_eq!(client.diagnostics(name)[0]["range"], client.range_of(name, "nothing"));
    }
}

/// Valid WGSL, but naga takes no pointer into workgroup memory as a parameter.
const REJECTED_BY_WGPU: &str = "const gain = 1;\nfn add(sum: ptr<workgroup, u32>) { *sum += 1; }";

fn sources(diagnostics: &[Value]) -> Vec<(&str, u64)> {
    diagnostics
        .iter()
        .map(|it| (it["source"].as_str().unwrap(), it["range"]["start"]["line"].as_u64().unwrap()))
        .collect()
}

#[test]
fn what_only_wgpu_rejects_comes_second_and_stays_until_it_is_mended() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", REJECTED_BY_WGPU);
    assert!(client.diagnostics("a.wgsl").is_empty());
    assert_eq!(sources(&client.diagnostics("a.wgsl")), [("wgpu", 1)]);

    // The first push after each edit has it, in its new place, beside any errors of our own.
    client.replace("a.wgsl", "1;\n", "nothing;\n\n");
    assert_eq!(sources(&client.diagnostics("a.wgsl")), [("shaderlens", 0), ("wgpu", 2)]);
    client.replace("a.wgsl", "nothing", "2");
    assert_eq!(sources(&client.diagnostics("a.wgsl")), [("wgpu", 2)]);

    client.replace("a.wgsl", "workgroup", "function");
    client.await_diagnostics("a.wgsl", 0);
    client.hang_up();
    assert_eq!(client.unread, [] as [Value; 0], "naga's agreeing with what is shown calls for no push");
}

#[test]
fn a_client_that_pulls_is_told_when_wgpu_has_spoken_or_else_waits_for_it() {
    let pull = |client: &mut Client| {
        client.ask("textDocument/diagnostic", "a.wgsl", json!({}))["items"].as_array().unwrap().clone()
    };
    for can_refresh in [true, false] {
        let mut client = Client::spawn(Project::new(&[]));
        client.initialize(json!({ "workspace": { "diagnostics": { "refreshSupport": can_refresh } } }), Value::Null);
        client.open("a.wgsl", "?");
        pull(&mut client);
        client.replace("a.wgsl", "?", REJECTED_BY_WGPU);
        if can_refresh {
            assert!(pull(&mut client).is_empty());
            client.wait(|message| message["method"] == "workspace/diagnostic/refresh");
        }
        assert_eq!(sources(&pull(&mut client)), [("wgpu", 1)]);
    }
}
