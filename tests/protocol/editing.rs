//! The shapes of the answers that help with typing. What they say is tested in `server/ide/tests/features`.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{FRAGMENT, Project};

fn client_with(capabilities: Value) -> (Client, Value) {
    let mut client = Client::spawn(Project::new(&[]));
    let offered = client.initialize(capabilities, Value::Null);
    (client, offered)
}

fn whole() -> Value {
    json!({ "range": { "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } } })
}

#[test]
fn completion_has_snippets_only_for_a_client_that_takes_them() {
    for (takes_snippets, inserted) in [(true, "scaled(${1:x})$0"), (false, "scaled")] {
        let item = json!({ "completionItem": { "snippetSupport": takes_snippets } });
        let (mut client, _) = client_with(json!({ "textDocument": { "completion": item } }));
        client.open("a.frag", &FRAGMENT.replace("0.0, 1.0", "sca"));
        let typed = client.range_of("a.frag", "sca);");
        let items = client.ask("textDocument/completion", "a.frag", json!({ "position": typed["start"] }));
        let items = items.as_array().unwrap();
        assert!(items.is_sorted_by_key(|item| item["sortText"].as_str()));
        let edit = &items.iter().find(|item| item["label"] == "scaled").unwrap()["textEdit"];
        assert_eq!((&edit["newText"], &edit["range"]["start"]), (&json!(inserted), &typed["start"]));
    }
}

#[test]
fn a_brief_list_of_completions_resolves_to_the_full_one() {
    let text = "/// Twice as much.\nfloat twice(float x) { return x + x; }\nvoid main() { int i = ; }";
    let ask = |resolved: &[&str], defaults: &[&str]| {
        let item = json!({ "snippetSupport": true, "resolveSupport": { "properties": resolved } });
        let completion = json!({ "completionItem": item, "completionList": { "itemDefaults": defaults } });
        let (mut client, offered) = client_with(json!({ "textDocument": { "completion": completion } }));
        client.open("a.frag", text);
        let list = client.ask_after("textDocument/completion", "a.frag", "i = ");
        (client, offered["completionProvider"]["resolveProvider"] == true, list)
    };
    let (_, resolves, full) = ask(&["detail", "documentation"], &[]);
    let full = full.as_array().unwrap();
    let twice = full.iter().position(|item| item["label"] == "twice").unwrap();
    assert!(!resolves && full[twice]["documentation"]["value"] == "Twice as much.");

    let (_, resolves, described) = ask(&["documentation"], &["editRange", "data"]);
    assert!(described["items"].as_array().unwrap().iter().all(|item| item["textEditText"].is_string()));
    assert!(!resolves && described["items"][twice]["detail"] == "float twice(float x)");

    let (mut client, resolves, brief) = ask(&["detail", "documentation"], &["editRange", "data"]);
    let (defaults, items) = (&brief["itemDefaults"], brief["items"].as_array().unwrap());
    assert!(resolves && items.len() == full.len() && items[twice]["detail"].is_null());
    assert_eq!(items[0]["detail"], full[0]["detail"]);
    assert!(items.iter().any(|item| item["sortText"].is_null()));
    assert!(items.is_sorted_by_key(|item| item.get("sortText").unwrap_or(&item["label"]).as_str()));
    for index in (0..full.len()).step_by(10).chain([twice]) {
        let mut item = items[index].clone();
        item["data"] = defaults["data"].clone();
        let mut item = client.request("completionItem/resolve", item);
        let new_text = item.get("textEditText").unwrap_or(&item["label"]);
        item["textEdit"] = json!({ "range": defaults["editRange"], "newText": new_text });
        item["sortText"] = full[index]["sortText"].clone();
        item.as_object_mut().unwrap().retain(|key, _| key != "data" && key != "textEditText");
        assert_eq!(item, full[index]);
    }

    let gone = json!({ "label": "thrice", "data": defaults["data"] });
    assert_eq!(client.request("completionItem/resolve", gone.clone()), gone);
    for malformed in [json!(7), json!({ "label": "twice" }), json!({ "label": "twice", "data": [] })] {
        assert_eq!(client.refusal("completionItem/resolve", malformed), -32602);
    }
}

#[test]
fn where_snippets_are_the_default_a_label_that_would_read_as_one_is_plain() {
    let item = json!({ "snippetSupport": true, "resolveSupport": { "properties": ["detail", "documentation"] } });
    let list = json!({ "itemDefaults": ["editRange", "insertTextFormat", "data"] });
    let completion = json!({ "completionItem": item, "completionList": list });
    let (mut client, _) = client_with(json!({ "textDocument": { "completion": completion } }));
    client.project.write("$1.glsl", "");
    client.project.write("plain.glsl", "");
    client.open("a.frag", "#include \"\"");
    let list = client.ask_after("textDocument/completion", "a.frag", "e \"");
    let format =
        |label| &list["items"].as_array().unwrap().iter().find(|it| it["label"] == label).unwrap()["insertTextFormat"];
    let formats = [&list["itemDefaults"]["insertTextFormat"], format("$1.glsl"), format("plain.glsl")];
    assert_eq!(formats, [&json!(2), &json!(1), &Value::Null]);
}

#[test]
fn punctuation_triggers_only_what_belongs_after_it() {
    let mut client = Client::new(&[]);
    client.open("a.frag", "void main() { vec2 v; v.; v /; }");
    let mut after = |text: &str| {
        let context = json!({ "triggerKind": 2, "triggerCharacter": &text[text.len() - 1..] });
        let params = json!({ "position": client.range_of("a.frag", text)["end"], "context": context });
        client.ask("textDocument/completion", "a.frag", params)
    };
    assert_eq!(after("v /"), json!([]));
    let swizzles = after("v.");
    assert_eq!((&swizzles["isIncomplete"], &swizzles["items"][0]["label"]), (&json!(true), &json!("x")));
}

#[test]
fn signature_help_marks_parameters_as_the_client_prefers() {
    for (takes_offsets, label) in [(true, json!([21, 30])), (false, json!("float low"))] {
        let information = json!({ "parameterInformation": { "labelOffsetSupport": takes_offsets } });
        let (mut client, _) =
            client_with(json!({ "textDocument": { "signatureHelp": { "signatureInformation": information } } }));
        client.open("a.frag", "void main() { clamp(1.0, \n}");
        let help = client.ask_after("textDocument/signatureHelp", "a.frag", "1.0, ");
        let active = &help["signatures"][help["activeSignature"].as_u64().unwrap() as usize];
        assert_eq!(active["label"], "float clamp(float x, float low, float high)");
        assert_eq!((&help["activeParameter"], &active["parameters"][1]["label"]), (&json!(1), &label));
        assert_eq!(client.ask_after("textDocument/signatureHelp", "a.frag", "{"), Value::Null);
    }
}

#[test]
fn semantic_tokens_follow_the_legend_and_the_encoding() {
    let (mut client, offered) = client_with(json!({}));
    let legend = &offered["semanticTokensProvider"]["legend"];
    client.open("a.frag", "/* é😀 */ uniform float fog;\n#if 0\nskipped\n#endif\n");
    let decoded = |answer: Value| -> Vec<String> {
        let data: Vec<usize> = serde_json::from_value(answer["data"].clone()).unwrap();
        let describe = |token: &[usize]| {
            let modifiers = legend["tokenModifiers"].as_array().unwrap().iter().enumerate();
            let set = modifiers.filter(|(bit, _)| token[4] >> bit & 1 == 1).map(|(_, name)| name);
            let words: Vec<_> =
                [&legend["tokenTypes"][token[3]]].into_iter().chain(set).flat_map(Value::as_str).collect();
            format!("{:?} {}", &token[..3], words.join(" "))
        };
        data.chunks(5).map(describe).collect()
    };
    assert_eq!(
        decoded(client.ask("textDocument/semanticTokens/full", "a.frag", json!({}))),
        [
            "[0, 18, 5] type defaultLibrary",
            "[0, 6, 3] variable declaration readonly uniform",
            "[2, 0, 7] comment inactive"
        ]
    );
    let range = json!({ "range": client.range_of("a.frag", "skipped") });
    assert_eq!(
        decoded(client.ask("textDocument/semanticTokens/range", "a.frag", range)),
        ["[2, 0, 7] comment inactive"]
    );
}

#[test]
fn each_kind_of_inlay_hint_can_be_turned_off() {
    let (mut client, _) = client_with(json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }));
    client.open("a.frag", "uniform U { float a; };\nint n[] = {1};\nvoid main() { step(0.5, a); }");
    let labels = |client: &mut Client| -> Vec<Value> {
        let hints = client.ask("textDocument/inlayHint", "a.frag", whole());
        hints.as_array().unwrap().iter().map(|hint| hint["label"].clone()).collect()
    };
    let all = [("offsets", "offset 0"), ("bindings", "binding 0"), ("types", ": int[1]"), ("parameterNames", "edge:")];
    assert_eq!(labels(&mut client), all.map(|(_, label)| label));
    for (setting, label) in all {
        client.notify("workspace/didChangeConfiguration", json!({ "settings": { "inlayHints": { setting: false } } }));
        client.wait(|message| message["method"] == "workspace/inlayHint/refresh");
        assert_eq!(labels(&mut client), Vec::from_iter(all.iter().map(|it| it.1).filter(|other| *other != label)));
    }
}

#[test]
fn a_quick_fix_names_the_diagnostic_that_it_mends() {
    let mut client = Client::new(&[]);
    client.open("a.frag", &FRAGMENT.replace("sqrt(shade)", "sqrt(shdae)"));
    let (diagnostics, range) = (client.diagnostics("a.frag"), client.range_of("a.frag", "shdae"));
    let actions = client.ask(
        "textDocument/codeAction",
        "a.frag",
        json!({ "range": range, "context": { "diagnostics": diagnostics } }),
    );
    let edit = json!({ "changes": { client.uri("a.frag"): [{ "range": range, "newText": "shade" }] } });
    let action = json!({ "title": "Change to `shade`", "kind": "quickfix", "isPreferred": true, "diagnostics": diagnostics, "edit": edit });
    assert_eq!(actions, json!([action]));
    let other_kinds = json!({ "range": range, "context": { "diagnostics": [], "only": ["refactor"] } });
    assert_eq!(client.ask("textDocument/codeAction", "a.frag", other_kinds), json!([]));
}

#[test]
fn lints_are_warnings_in_the_editor_and_in_check() {
    let text = FRAGMENT.replace("    color =", "    float spare;\n    color =");
    let mut client = Client::new(&[("a.frag", &text)]);
    client.open("a.frag", &text);
    let [lint] = &client.diagnostics("a.frag")[..] else { panic!("expected one lint") };
    assert_eq!((&lint["code"], &lint["severity"]), (&json!("unused-variable"), &json!(2)));
    let (status, found) = client.project.check("a.frag");
    assert_eq!((status, &found[0]["code"], &found[0]["severity"]), (0, &json!("unused-variable"), &json!("warning")));
}

#[test]
fn a_swatch_can_be_given_another_colour() {
    let mut client = Client::new(&[]);
    client.open("a.frag", "const vec3 tint = vec3(1.0, 0.5, 0.0);");
    let range = client.range_of("a.frag", "vec3(1.0, 0.5, 0.0)");
    let color = json!({ "red": 1.0, "green": 0.5, "blue": 0.0, "alpha": 1.0 });
    assert_eq!(
        client.ask("textDocument/documentColor", "a.frag", json!({})),
        json!([{ "range": range, "color": color }])
    );
    let grey = json!({ "range": range, "color": { "red": 0.25, "green": 0.25, "blue": 0.25, "alpha": 1 } });
    assert_eq!(
        client.ask("textDocument/colorPresentation", "a.frag", grey),
        json!([{ "label": "vec3(0.25, 0.25, 0.25)" }])
    );
}
