//! WGSL's imports, as files come, go and change.

use serde_json::json;

use super::compile::origin_of;
use crate::support::client::Client;

const MAIN: &str = "import package::paint::tint;
@fragment fn main(@location(0) x: f32) -> @location(0) f32 {
    return cos(tint(x));
}
";
const LIBRARY: &str = "const unused = 1;\n\nfn tint(x: f32) -> f32 {\n    return sqrt(x);\n}\n";

fn with_main_open(files: &[(&str, &str)]) -> Client {
    let mut client = Client::new(files);
    client.open_as("main.wesl", "wesl", MAIN);
    client
}

#[test]
fn the_source_map_leads_to_each_instructions_own_file() {
    let mut client = with_main_open(&[("paint.wesl", LIBRARY)]);
    let result = client.ask("shaderlens/compile", "main.wesl", json!({ "optimize": true, "sourceMap": true }));
    assert_eq!(origin_of(&result, " Sqrt "), (client.uri("paint.wesl"), 3));
    assert_eq!(origin_of(&result, " Cos "), (client.uri("main.wesl"), 2));
}

#[test]
fn a_modules_buffer_counts_and_its_mistakes_show_at_the_import() {
    let mut client = with_main_open(&[("paint.wesl", LIBRARY)]);
    client.open_as("paint.wesl", "wesl", LIBRARY);
    client.replace("paint.wesl", "sqrt", "nothing");
    let error = client.await_diagnostics("main.wesl", 1).remove(0);
    assert_eq!(error["range"], client.range_of("main.wesl", "paint"));
    let place = json!({ "uri": client.uri("paint.wesl"), "range": client.range_of("paint.wesl", "nothing") });
    assert_eq!(error["relatedInformation"][0]["location"], place);
    client.close("paint.wesl");
    client.await_diagnostics("main.wesl", 0);
}

#[test]
fn modules_and_manifests_on_the_disk_take_effect_at_once() {
    let mut client = with_main_open(&[]);
    assert_eq!(client.diagnostics("main.wesl")[0]["code"], "missing-module");
    client.project.write("paint.wesl", LIBRARY);
    client.await_diagnostics("main.wesl", 0);

    client.replace("main.wesl", "package", "tones");
    client.await_diagnostics("main.wesl", 1);
    client.project.write("wesl.toml", "[dependencies]\ntones = { path = '.' }\n[package]\nroot = '.'");
    client.await_diagnostics("main.wesl", 0);

    std::fs::remove_file(client.project.path("paint.wesl")).unwrap();
    assert_eq!(client.await_diagnostics("main.wesl", 1)[0]["code"], "missing-module");
}

#[test]
fn an_import_path_counts_as_soon_as_it_is_written() {
    let mut client = Client::new(&[]);
    client.open("main.wgsl", &MAIN.replace("import package::", "#import kit::"));
    assert_eq!(client.diagnostics("main.wgsl")[0]["code"], "missing-module");
    let library = format!("#define_import_path kit::paint\n{LIBRARY}");
    client.project.write("far/away.wgsl", &library);
    client.await_diagnostics("main.wgsl", 0);

    client.open("far/away.wgsl", &library);
    client.replace("far/away.wgsl", "kit::paint", "kit::other");
    client.await_diagnostics("main.wgsl", 1);
    client.replace("far/away.wgsl", "kit::other", "kit::paint");
    client.await_diagnostics("main.wgsl", 0);
}
