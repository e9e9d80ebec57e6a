//! The start and the end of a session, and messages that break the rules.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{Project, SHADERS, WGSL};

#[test]
fn requests_belong_between_initialize_and_shutdown() {
    let mut client = Client::spawn(Project::new(&[]));
    assert_eq!(client.refusal("textDocument/hover", json!({})), -32002);
    client.initialize(json!({}), Value::Null);
    assert_eq!(client.refusal("initialize", json!({})), -32600);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.refusal("textDocument/hover", json!({})), -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.hang_up(), 0);
}

#[test]
fn leaving_without_a_shutdown_is_a_failure() {
    let mut client = Client::new(&[]);
    client.notify("exit", Value::Null);
    assert_eq!(client.hang_up(), 1);
    assert_eq!(Client::new(&[]).hang_up(), 1);
}

#[test]
fn the_server_exits_when_its_client_dies_with_the_input_open() {
    let mut client = Client::spawn(Project::new(&[]));
    // Any process that waits will do.
    let mut editor = client.project.command("lsp").stdin(std::process::Stdio::piped()).spawn().unwrap();
    client.request("initialize", json!({ "processId": editor.id(), "capabilities": {} }));
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.await_exit(), 1);
}

#[test]
fn a_client_outside_the_servers_container_is_not_taken_for_dead() {
    let mut client = Client::spawn(Project::new(&[]));
    client.request("initialize", json!({ "processId": i32::MAX, "capabilities": {} }));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
}

#[test]
fn every_position_gets_an_answer() {
    let mut client = Client::new(&[]);
    for (name, text) in SHADERS {
        client.open(name, &format!("/*😀*/\n{text}"));
        for (line, character) in [(0, 3), (0, 900), (900, 0), (i32::MAX, i32::MAX)] {
            let position = json!({ "line": line, "character": character });
            for method in ["hover", "completion", "signatureHelp", "definition", "documentHighlight"] {
                client.ask(&format!("textDocument/{method}"), name, json!({ "position": position }));
            }
        }
        assert_eq!(client.ask_after("textDocument/documentHighlight", name, "scal").as_array().unwrap().len(), 2);
    }
}

#[test]
fn malformed_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::new(&[]);
    for (bytes, code) in [
        (&b"Content-Length: 5\r\n\r\n{oops"[..], -32700),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", -32700),
        (b"Content-Length: many\r\n\r\n{}", -32700),
        (b"Content-Length: 9000000000\r\n\r\n{}", -32700),
        (b"Content-Length: 3\r\n\r\n{\"too\": \"short\"}", -32700),
        (b"content-length: 2\r\nContent-Type: text/plain\r\n\r\n[]", -32600),
        (b"Content-Length: 2\n\n{}", -32600),
    ] {
        client.send_bytes(bytes);
        let response = client.wait(|message| message.get("error").is_some());
        assert_eq!((&response["id"], &response["error"]["code"]), (&Value::Null, &code.into()));
        assert_eq!(client.refusal("no/such/method", json!({})), -32601);
    }
}

#[test]
fn wrong_parameters_fail_one_message() {
    let mut client = Client::new(&[]);
    assert_eq!(client.refusal("textDocument/hover", json!({ "textDocument": 3 })), -32602);
    assert_eq!(client.refusal("shaderlens/compile", client.about("closed.wgsl", json!({}))), -32602);

    client.open("a.wgsl", WGSL);
    let nowhere = json!({ "line": -1, "character": 0 });
    client.change("a.wgsl", json!([{ "range": { "start": nowhere, "end": nowhere }, "text": "?" }]), WGSL);
    client.wait(|message| message["method"] == "window/logMessage");
    assert_eq!(client.ask("shaderlens/compile", "a.wgsl", json!({}))["stale"], false);
}

#[test]
fn half_a_surrogate_pair_keeps_its_width() {
    let mut client = Client::new(&[]);
    let text = r"/* \ud83d \ud83d\ude00 \\ud83d */ const a = b;";
    let document = format!(r#"{{"uri":"untitled:1","languageId":"wgsl","version":1,"text":"{text}"}}"#);
    client.send_body(&format!(r#"{{"method":"textDocument/didOpen","params":{{"textDocument":{document}}}}}"#));
    let push = client.wait(|message| message["method"] == "textDocument/publishDiagnostics");
    assert_eq!(push["params"]["diagnostics"][0]["range"]["start"]["character"], 28);
}

#[test]
fn in_a_flood_every_request_is_answered_once() {
    for (name, text) in SHADERS {
        let mut client = Client::new(&[]);
        client.open(name, &text.replace("0.25", "0.5"));
        let mut requests = Vec::new();
        for round in 0..200 {
            client.replace(name, &format!("{round}.5"), &format!("{}.5", round + 1));
            let position = client.range_of(name, "sqrt")["start"].clone();
            for method in ["shaderlens/compile", "textDocument/hover", "shaderlens/builtins"] {
                let id = client.start_request(method, client.about(name, json!({ "position": position })));
                requests.push(id);
                if id % 2 == 0 {
                    client.notify("$/cancelRequest", json!({ "id": id }));
                }
            }
        }
        for id in requests {
            let code = client.response(id)["error"]["code"].as_i64();
            assert!(matches!(code, None | Some(-32801)) || (code == Some(-32800) && id % 2 == 0), "{code:?}");
        }
        assert!(client.diagnostics(name).is_empty());
        assert!(client.ask("shaderlens/compile", name, json!({}))["text"].as_str().unwrap().contains("200.5"));
        client.hang_up();
        let versions: Vec<_> = client.unread.iter().map(|message| message["params"]["version"].as_i64()).collect();
        assert!(versions.is_sorted() && !versions.contains(&None), "{:#?}", client.unread);
    }
}
