//! Hover on a built-in, and `shaderlens/builtins`.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{SHADERS, WGSL};

fn hover(client: &mut Client, name: &str, word: &str) -> Value {
    let position = client.range_of(name, word)["start"].clone();
    client.ask("textDocument/hover", name, json!({ "position": position }))
}

#[test]
fn hover_gives_the_overload_and_its_spirv() {
    for ((name, text), overload) in SHADERS.into_iter().zip(["float sqrt(float", "fn sqrt(value: f32) -> f32"]) {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let answer = hover(&mut client, name, "sqrt");
        let markdown = answer["contents"]["value"].as_str().unwrap();
        assert!(markdown.contains(overload) && markdown.contains("GLSL.std.450 Sqrt"), "{markdown}");
        assert_eq!(answer["range"], client.range_of(name, "sqrt"));

        client.replace(name, "0.25", "nothing");
        assert!(hover(&mut client, name, "sqrt")["contents"]["value"].as_str().unwrap().contains("Sqrt"));
        let past_the_end = json!({ "position": { "line": 900, "character": 9 } });
        assert_eq!(client.ask("textDocument/hover", name, past_the_end), Value::Null);
    }
}

#[test]
fn each_use_of_a_builtin_is_listed() {
    for (name, text) in SHADERS {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let list = client.ask("shaderlens/builtins", name, json!({}));
        let becomes = |spirv| list.as_array().unwrap().iter().find(|builtin| builtin["spirv"] == spirv).unwrap();
        let root = becomes("GLSL.std.450 Sqrt");
        assert_eq!(
            (&root["name"], &root["kind"], &root["implicit"]),
            (&json!("sqrt"), &json!("function"), &json!(false))
        );
        assert_eq!(root["uses"], json!([{ "uri": client.uri(name), "range": client.range_of(name, "sqrt") }]));
        assert_eq!(becomes("BuiltIn FragCoord")["kind"], "variable");
    }
}

#[test]
fn an_entry_point_narrows_the_list() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", WGSL);
    let list = client.ask("shaderlens/builtins", "a.wgsl", json!({ "entryPoint": "place" }));
    let forms: Vec<_> = list.as_array().unwrap().iter().map(|builtin| builtin["spirv"].as_str().unwrap()).collect();
    assert_eq!(forms, ["BuiltIn Position", "BuiltIn VertexIndex", "GLSL.std.450 UMax"]);
}

#[test]
fn a_function_that_hides_a_builtin_is_not_one() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", "fn f() { step(); }\nfn step() {}");
    assert_eq!(client.ask("shaderlens/builtins", "a.wgsl", json!({})), json!([]));
}
