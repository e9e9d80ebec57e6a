//! `shaderlens/compile`.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{SHADERS, WGSL};

const METHOD: &str = "shaderlens/compile";

fn text(result: &Value) -> &str {
    result["text"].as_str().unwrap()
}

/// The file and the line that the source map gives for the first instruction with `needle` in it.
pub fn origin_of(result: &Value, needle: &str) -> (String, usize) {
    let line = text(result).lines().position(|line| line.contains(needle)).unwrap();
    let numbers: Vec<usize> = serde_json::from_value(result["sourceMap"]["runs"].clone()).unwrap();
    let (runs, []) = numbers.as_chunks::<7>() else { panic!("a run has seven numbers") };
    let [_, _, file, source_line, ..] = runs.iter().find(|run| (run[0]..run[0] + run[1]).contains(&line)).unwrap();
    (result["sourceMap"]["uris"][file].as_str().unwrap().to_owned(), *source_line)
}

#[test]
fn the_last_good_listing_stays_until_the_source_is_mended() {
    for (name, source) in SHADERS {
        let mut client = Client::new(&[(name, source)]);
        client.open(name, source);
        let good = client.ask(METHOD, name, json!({ "optimize": true }));
        assert_eq!((&good["version"], &good["stale"], good.get("sourceMap")), (&json!(1), &json!(false), None));
        assert_eq!(text(&good), client.project.output(&format!("compile --emit spvasm {name}")));

        client.replace(name, "0.25", "nothing");
        let stale = client.ask(METHOD, name, json!({ "optimize": true }));
        assert_eq!((&stale["version"], &stale["stale"], text(&stale)), (&json!(1), &json!(true), text(&good)));
        assert!(stale["reason"].as_str().unwrap().contains("`nothing`"));

        client.replace(name, "nothing", "0.75");
        let mended = client.ask(METHOD, name, json!({ "optimize": true }));
        assert_eq!((&mended["version"], &mended["stale"]), (&json!(3), &json!(false)));
        assert!(text(&mended).contains("0.75") && !text(&mended).contains("0.25"));
    }
}

#[test]
fn a_source_that_never_compiled_has_no_text() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", "?");
    let result = client.ask(METHOD, "a.wgsl", json!({ "optimize": true }));
    assert_eq!((&result["stale"], text(&result), &result["entryPoints"]), (&json!(true), "", &json!([])));
}

#[test]
fn options_choose_the_output() {
    let mut client = Client::new(&[]);
    client.open("a.wgsl", WGSL);
    let mut compile = |params| client.ask(METHOD, "a.wgsl", params);
    assert!(text(&compile(json!({ "optimize": false }))).contains("OpFunctionCall"));
    assert!(text(&compile(json!({ "optimize": true, "passes": [] }))).contains("OpFunctionCall"));
    assert!(!text(&compile(json!({ "optimize": true }))).contains("OpFunctionCall"));
    assert!(text(&compile(json!({ "emit": "c" }))).starts_with("{\n    0x07230203,"));
    let one = compile(json!({ "entryPoint": "place" }));
    assert_eq!(text(&one).matches("OpEntryPoint").count(), 1);
    assert_eq!(
        one["entryPoints"],
        json!([{ "name": "place", "stage": "vertex" }, { "name": "paint", "stage": "fragment" }])
    );

    for params in [
        json!({ "emit": "spv" }),
        json!({ "emit": "dxil" }),
        json!({ "passes": ["polish"] }),
        json!({ "entryPoint": "x" }),
    ] {
        assert_eq!(client.refusal(METHOD, client.about("a.wgsl", params)), -32602);
    }
}

#[test]
fn the_source_map_survives_inlining() {
    for (name, source) in SHADERS {
        let mut client = Client::new(&[]);
        client.open(name, source);
        let result = client.ask(METHOD, name, json!({ "optimize": true, "sourceMap": true }));
        for (instruction, written) in [(" Sqrt ", "sqrt("), ("OpFMul", "x * 0.25")] {
            let line = source.lines().position(|line| line.contains(written)).unwrap();
            assert_eq!(origin_of(&result, instruction), (client.uri(name), line), "{name}: {instruction}");
        }
    }
}
