//! What an edit makes salsa run again, and that compiling knows nothing of partners.

use std::sync::mpsc;

use ide::{Host, Request, SourceOptions};
use salsa::{Database as _, EventKind};
use workspace::Database;

const VERTEX: &str = "#version 450
layout(location = 0) out vec2 uv;
void main() { uv = vec2(0.25); }
";
const FRAGMENT: &str = "#version 450
layout(location = 0) in vec3 uv;
layout(location = 0) out vec3 colour;
void main() { colour = uv * 0.5; }
";

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.vert", VERTEX), ("a.frag", FRAGMENT)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// How many programs are described or matched again after a replacement in the fragment shader, and how many faults remain.
fn after_edit(old: &str, new: &str) -> (usize, usize) {
    let (folder, (log, events)) = (project(), mpsc::channel());
    let observer = move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.send(database_key.ingredient_index()).unwrap();
        }
    };
    let (mut db, path) =
        (Database::observed(SourceOptions::default(), Box::new(observer)), folder.path().join("a.frag"));
    let mut check = |text: &str| {
        let file = db.set_text(&path, text);
        let faults = sema::stages::diagnostics(&db, file).len();
        (
            events
                .try_iter()
                .filter(|&query| ["shaders", "findings"].contains(&&*db.ingredient_debug_name(query)))
                .count(),
            faults,
        )
    };
    assert_eq!(check(FRAGMENT), (3, 1));
    check(&FRAGMENT.replace(old, new))
}

#[test]
fn an_edit_inside_a_function_describes_nothing_again() {
    assert_eq!(after_edit("0.5", "sqrt(0.75)"), (0, 1));
    assert_eq!(after_edit("#version 450\n", "#version 450\n\n// Moves everything down.\n"), (0, 1));
}

#[test]
fn an_edit_to_an_input_describes_that_program_alone() {
    assert_eq!(after_edit("in vec3", "in float"), (2, 0));
}

#[test]
fn a_fault_between_stages_is_not_in_the_way_of_compiling() {
    let folder = project();
    std::fs::write(folder.path().join("shaderlens.toml"), "[[pipelines]]\nshaders = ['a.vert', 'a.frag']\n").unwrap();
    let host = Host::new(SourceOptions::default());
    let fragment = host.file(&folder.path().join("a.frag"));
    let prepared = host.snapshot().prepare(fragment, &Request::default()).unwrap();
    assert!(prepared.value.program.is_some_and(|program| program.is_ok()));
    assert!(host.inputs().iter().all(|(_, path)| !path.ends_with("a.vert")));
    assert!(host.snapshot().diagnostics(fragment).unwrap().value.iter().any(ide::blocks_compilation));
}
