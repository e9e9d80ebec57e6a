//! The code lens of costs.

use serde_json::{Value, json};

use crate::support::client::Client;
use crate::support::{FRAGMENT, Project, SHADERS};

const METHOD: &str = "textDocument/codeLens";

const LOOPING: &str = "#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
vec4 tap(vec2 at);
float spare(float a, float b, float c) { return a * b + c * (2.0 + 3.0); }
vec4 tap(vec2 at) { return texture(image, at) * 0.25; }
void main() {
    vec4 sum = vec4(0.0);
    for (float x = uv.x; x < uv.y; x += 0.5) sum += tap(vec2(x));
    color = sum;
}
";

/// Each as its line, and its title without the label.
fn lenses(client: &mut Client, name: &str) -> Vec<String> {
    let describe = |lens: &Value| {
        let title = lens["command"]["title"].as_str().unwrap();
        format!("{} {}", lens["range"]["start"]["line"], title.strip_prefix("SPIR-V: ").unwrap())
    };
    client.ask(METHOD, name, json!({})).as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_function_is_counted_after_optimising() {
    let mut client = Client::new(&[]);
    client.open("a.frag", LOOPING);
    assert_eq!(
        lenses(&mut client, "a.frag"),
        [
            "5 3 arithmetic, 0 texture, 0 memory, 0 branch · 3 scalars live at peak",
            "6 1 arithmetic, 1 texture, 0 memory, 0 branch · 4 scalars live at peak",
            // In the loop: the sum, the texel and `x`.
            "7 4 arithmetic, 1 texture, 3 memory, 1 branch · 9 scalars live at peak",
        ]
    );
}

#[test]
fn changes_count_from_the_last_save() {
    for (name, source) in SHADERS {
        let mut client = Client::new(&[(name, source)]);
        client.open(name, source);
        // The saved text has never been measured when the edit comes.
        client.replace(name, "x * 0.25", "sin(x) * cos(x)");
        let edited = lenses(&mut client, name);
        assert!(edited[0].contains(" 3 arithmetic (+2), 0 texture,"), "{edited:?}");
        assert!(edited.last().unwrap().contains(" 4 arithmetic (+2),"), "{edited:?}");

        client.project.write(name, source.replace("x * 0.25", "sin(x) * cos(x)"));
        client.notify("textDocument/didSave", client.about(name, json!({})));
        assert!(lenses(&mut client, name).iter().all(|lens| !lens.contains('(')));

        client.replace(name, "sin(x) * cos(x)", "x");
        assert!(lenses(&mut client, name)[0].contains(" 0 arithmetic (-3),"));
    }
}

#[test]
fn the_last_costs_stay_with_their_functions_while_there_are_errors() {
    let mut client = Client::new(&[("a.frag", FRAGMENT)]);
    client.open("a.frag", FRAGMENT);
    let good = lenses(&mut client, "a.frag");
    client.replace("a.frag", "float scaled", "float broken = nothing;\nfloat scaled");
    assert_eq!(lenses(&mut client, "a.frag")[0], format!("4{} (stale)", &good[0][1..]));
}

#[test]
fn a_header_is_measured_through_its_includer() {
    let shader = FRAGMENT.replace("float scaled(float x) { return x * 0.25; }", "#include \"scale.glsl\"");
    let header = "float scaled(float x) { return x * shade; }\n";
    let mut client = Client::new(&[("a.frag", &shader), ("scale.glsl", header)]);
    client.open("a.frag", &shader);
    client.open("scale.glsl", header);
    assert_eq!(
        lenses(&mut client, "scale.glsl"),
        ["0 1 arithmetic, 0 texture, 1 memory, 0 branch · 2 scalars live at peak"]
    );
    client.replace("scale.glsl", "x * shade", "x * shade + x");
    assert!(lenses(&mut client, "a.frag")[0].contains("3 arithmetic (+1)"));
}

#[test]
fn an_hlsl_entry_point_includes_its_inputs_and_outputs() {
    let source =
        "float spare(float x) { return x + 1; }\nfloat4 main(float4 c : COLOR) : SV_Target { return c * c; }\n";
    let mut client = Client::new(&[]);
    client.open("a.hlsl", source);
    assert_eq!(
        lenses(&mut client, "a.hlsl"),
        ["0 not compiled", "1 1 arithmetic, 0 texture, 2 memory, 0 branch · 4 scalars live at peak"]
    );
}

#[test]
fn a_long_chain_of_calls_is_counted_without_inlining_each() {
    let chain = (1..400).map(|n| format!("float f{n}(float x) {{ return sin(f{}(x)); }}\n", n - 1));
    let functions = format!("float f0(float x) {{ return sin(x); }}\n{}void main", chain.collect::<String>());
    let mut client = Client::new(&[]);
    client.open("a.frag", &FRAGMENT.replace("void main", &functions));
    assert!(lenses(&mut client, "a.frag")[400].contains(" 400 arithmetic,"));
}

#[test]
fn diagnostics_come_first() {
    let mut client = Client::new(&[]);
    client.open("a.frag", LOOPING);
    for (old, new) in [("0.25", "0.75"), ("0.75", "0.125"), ("0.125", "0.375")] {
        client.replace("a.frag", old, new);
        lenses(&mut client, "a.frag");
        let version = client.version("a.frag");
        assert!(client.unread.iter().any(|message| message["params"]["version"] == version));
    }
}

#[test]
fn a_setting_turns_it_off() {
    let mut client = Client::spawn(Project::new(&[]));
    client.initialize(json!({}), json!({ "costLens": false }));
    client.open("a.frag", LOOPING);
    assert_eq!(lenses(&mut client, "a.frag"), [""; 0]);
}
