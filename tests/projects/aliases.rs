//! Files that have several paths: through symbolic links, or in another letter case.

use serde_json::json;

use super::{result, shader};
use crate::support::client::Client;

const HEADER: &str = "#pragma once\nconst float K = 0.75;\n";

fn including(paths: &[&str]) -> String {
    shader(&String::from_iter(paths.iter().map(|path| format!("#include \"{path}\"\n"))), "K")
}

#[track_caller]
fn assert_listing_has(client: &mut Client, name: &str, value: &str) {
    let compiled = client.ask("shaderlens/compile", name, json!({}));
    assert!(compiled["stale"] == false && compiled["text"].as_str().unwrap().contains(value), "{compiled}");
}

/// `a.frag` includes `lib/k.glsl` by another path.
fn assert_buffer_counts_while_open(client: &mut Client) {
    client.open("lib/k.glsl", HEADER);
    client.replace("lib/k.glsl", "0.75", "0.125");
    client.open("a.frag", &String::from_utf8(client.project.read("a.frag")).unwrap());
    assert_listing_has(client, "a.frag", "0.125");
    client.close("lib/k.glsl");
    assert_listing_has(client, "a.frag", "0.75");
    client.open("lib/k.glsl", &HEADER.replace("0.75", "0.375"));
    assert_listing_has(client, "a.frag", "0.375");
}

#[test]
fn a_header_in_another_letter_case_is_the_same_header() {
    let mut client = Client::new(&[("a.frag", &including(&["Lib/K.glsl", "LIB/k.glsl"])), ("lib/k.glsl", HEADER)]);
    assert_eq!(result(&client.project, "a.frag"), "0.75");
    assert_buffer_counts_while_open(&mut client);
}

/// The files that renaming `K` from `a.frag` would change, each with its number of edits.
fn renamed(client: &mut Client) -> Vec<(String, usize)> {
    let params = json!({ "position": client.range_of("a.frag", "K;")["start"], "newName": "GAIN" });
    let answer = client.ask("textDocument/rename", "a.frag", params);
    let name = |uri: &str| uri.rsplit('/').next().unwrap().to_lowercase();
    answer["changes"].as_object().unwrap().iter().map(|(uri, all)| (name(uri), all.as_array().unwrap().len())).collect()
}

fn one_edit_each(names: &[&str]) -> Vec<(String, usize)> {
    names.iter().map(|name| (name.to_string(), 1)).collect()
}

#[test]
fn rename_reaches_a_shader_that_spells_the_header_otherwise() {
    let mut client = Client::new(&[("b.frag", &including(&["LIB/K.glsl"])), ("lib/k.glsl", HEADER)]);
    client.open("a.frag", &including(&["lib/k.glsl"]));
    assert_eq!(renamed(&mut client), one_edit_each(&["a.frag", "b.frag", "k.glsl"]));
}

#[cfg(unix)]
mod links {
    use super::*;
    use crate::support::Project;

    /// It replaces a link that is there in one step.
    fn link(project: &Project, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, project.path("new link")).unwrap();
        std::fs::rename(project.path("new link"), project.path(name)).unwrap();
    }

    #[test]
    fn they_are_followed_and_a_loop_of_them_ends() {
        let project = Project::new(&[("real/a.frag", &including(&["shared/k.glsl"])), ("library/k.glsl", HEADER)]);
        for (name, target) in [("real/shared", "../library"), ("linked", "real"), ("real/loop", ".."), ("x.h", "x.h")] {
            link(&project, name, target);
        }
        assert_eq!(result(&project, "linked/a.frag"), "0.75");
        assert_eq!(project.check("."), (0, vec![]));
    }

    #[test]
    fn pragma_once_and_a_prelude_hold_for_every_path() {
        let text = including(&["lib/k.glsl", "alias/k.glsl", "renamed.glsl"]);
        let project = Project::new(&[("a.frag", &text), ("lib/k.glsl", HEADER)]);
        link(&project, "alias", "lib");
        link(&project, "renamed.glsl", "lib/k.glsl");
        assert_eq!(result(&project, "a.frag"), "0.75");
        project.write("lib/k.glsl", HEADER.replace("#pragma once", ""));
        assert_eq!(project.check("a.frag").1[0]["code"], "redefinition");
        project.write("shaderlens.toml", "preludes = ['alias/k.glsl']");
        assert_eq!(result(&project, "a.frag"), "0.75");
    }

    #[test]
    fn two_dots_lead_to_the_parent_of_the_target() {
        let project = Project::new(&[
            ("deep/src/a.frag", &including(&["../lib/k.glsl"])),
            ("deep/lib/k.glsl", HEADER),
            ("lib/k.glsl", &HEADER.replace("0.75", "2.5")),
            ("b.frag", &including(&["linked/../lib/k.glsl"])),
            ("c.frag", &including(&["k.glsl"])),
        ]);
        link(&project, "linked", "deep/src");
        for arguments in ["linked/a.frag", "linked/../src/a.frag", "b.frag", "-I linked/../lib c.frag"] {
            assert_eq!(result(&project, arguments), "0.75", "{arguments}");
        }
    }

    #[test]
    fn a_link_that_is_turned_elsewhere_is_noticed() {
        for (path, targets) in [("linked/../k.glsl", ["one/src", "two/src"]), ("two/k.glsl", ["two", "one"])] {
            let mut client = Client::new(&[("one/k.glsl", HEADER), ("one/src/x", ""), ("two/k.glsl", "")]);
            link(&client.project, "linked", targets[0]);
            client.open("linked/k.glsl", HEADER);
            client.open("a.frag", &including(&[path]));
            client.await_diagnostics("a.frag", 0);
            // The watcher goes by the times of the targets.
            client.project.write(&format!("{}/newer", targets[1]), "");
            link(&client.project, "linked", targets[1]);
            assert_eq!(client.await_diagnostics("a.frag", 1)[0]["code"], "unknown-name");
        }
    }

    #[test]
    fn a_buffer_counts_for_the_paths_through_a_linked_folder() {
        let mut client = Client::new(&[("a.frag", &including(&["alias/k.glsl"])), ("lib/k.glsl", HEADER)]);
        link(&client.project, "alias", "lib");
        assert_buffer_counts_while_open(&mut client);
    }

    #[test]
    fn rename_reaches_every_path_and_edits_each_file_once() {
        let (own, other) = (including(&["lib/k.glsl"]), including(&["alias/k.glsl"]));
        let mut client = Client::spawn(Project::new(&[("a.frag", &own), ("b.frag", &other), ("lib/k.glsl", HEADER)]));
        for (name, target) in [("alias", "lib"), ("0.frag", "a.frag"), ("c.frag", "b.frag")] {
            link(&client.project, name, target);
        }
        client.initialize(json!({}), json!(null));
        client.open("a.frag", &own);
        assert_eq!(renamed(&mut client), one_edit_each(&["a.frag", "b.frag", "k.glsl"]));
        client.replace("a.frag", "void", "/* unsaved */ void");
        assert_eq!(renamed(&mut client), one_edit_each(&["a.frag", "b.frag", "k.glsl"]));
    }

    #[test]
    fn a_build_s_flags_hold_by_any_path_to_the_folder() {
        let project = Project::new(&[("real/a.frag", &shader("", "Q"))]);
        link(&project, "linked", "real");
        for (built, opened) in [("real", "linked"), ("linked", "real")] {
            let commands = json!([{ "directory": built, "file": "a.frag", "command": "glslc -DQ=6.5 a.frag" }]);
            project.write("compile_commands.json", commands.to_string());
            assert_eq!(result(&project, &format!("{opened}/a.frag")), "6.5");
        }
    }

    #[test]
    fn output_goes_through_a_link_whose_target_is_missing() {
        let project = Project::new(&[("a.frag", &shader("", "1.5")), ("out/x", "")]);
        for (name, target) in [("a.spv", "out/b.spv"), ("out/b.spv", "c.spv"), ("loop.spv", "loop.spv")] {
            link(&project, name, target);
        }
        project.output("compile a.frag -o a.spv");
        assert!(project.path("a.spv").is_symlink() && project.path("out/c.spv").is_file());
        assert_eq!(project.run("compile a.frag -o loop.spv").status, 2);
    }

    #[test]
    fn a_linked_file_keeps_its_own_neighbours_while_its_target_is_open() {
        let (header, text) = ("#include \"value.glsl\"\n", including(&["own/k.glsl"]));
        let other = HEADER.replace("0.75", "2.5");
        let mut client = Client::new(&[("lib/k.glsl", header), ("lib/value.glsl", &other), ("own/value.glsl", HEADER)]);
        link(&client.project, "own/k.glsl", "../lib/k.glsl");
        client.open("lib/k.glsl", header);
        client.open("a.frag", &text);
        assert_listing_has(&mut client, "a.frag", "0.75");
    }
}
