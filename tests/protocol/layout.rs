//! Formatting, folding and selection ranges.

use serde_json::{Value, json};

use crate::support::client::Client;

const MESSY: [(&str, &str); 3] = [
    ("a.frag", "void main() {\n/* é😀 */ int a=1;\nint b=2;\n}\n"),
    ("a.hlsl", "void main() {\n/* é😀 */ int a=1;\nint b=2;\n}\n"),
    ("a.wgsl", "fn main() {\n/* é😀 */ let a=1;\nlet b=2;\n}\n"),
];

/// None of the edits crosses a line.
fn applied(text: &str, edits: &Value) -> String {
    let mut lines: Vec<Vec<u16>> = text.split('\n').map(|line| line.encode_utf16().collect()).collect();
    for edit in edits.as_array().unwrap().iter().rev() {
        let [line, start, end] = ["/start/line", "/start/character", "/end/character"]
            .map(|pointer| edit["range"].pointer(pointer).unwrap().as_u64().unwrap() as usize);
        lines[line].splice(start..end, edit["newText"].as_str().unwrap().encode_utf16());
    }
    lines.iter().map(|line| String::from_utf16(line).unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn formatting_honours_the_editors_indentation_and_range() {
    for (name, text) in MESSY {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let tabs =
            client.ask("textDocument/formatting", name, json!({ "options": { "tabSize": 4, "insertSpaces": false } }));
        let expected = text
            .replace('=', " = ")
            .replace("\n/*", "\n\t/*")
            .replace(";\nint", ";\n\tint")
            .replace(";\nlet", ";\n\tlet");
        assert_eq!(applied(text, &tabs), expected);

        let params =
            json!({ "options": { "tabSize": 2, "insertSpaces": true }, "range": client.range_of(name, "a=1") });
        let part = client.ask("textDocument/rangeFormatting", name, params);
        assert_eq!(applied(text, &part), text.replace("a=1", "a = 1").replace("\n/*", "\n  /*"));
        assert_eq!(client.refusal("textDocument/formatting", client.about(name, json!({}))), -32602);
    }
}

#[test]
fn folds_are_lines_with_a_kind() {
    for (name, text) in MESSY {
        let mut client = Client::new(&[]);
        client.open(name, &format!("// One.\n// Two.\n{text}"));
        assert_eq!(
            client.ask("textDocument/foldingRange", name, json!({})),
            json!([{ "startLine": 0, "endLine": 1, "kind": "comment" }, { "startLine": 2, "endLine": 4 }])
        );
    }
}

#[test]
fn a_selection_grows_from_the_word_to_the_whole_text() {
    for (name, text) in MESSY {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let word = client.range_of(name, "b");
        let selections = client.ask("textDocument/selectionRange", name, json!({ "positions": [word["start"]] }));
        let steps: Vec<_> = std::iter::successors(Some(&selections[0]), |step| step.get("parent")).collect();
        assert_eq!((&steps[0]["range"], &steps[steps.len() - 1]["range"]), (&word, &client.range_of(name, text)));
        assert!(steps.len() > 3, "{selections}");
    }
}
