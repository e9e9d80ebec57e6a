//! What an edit makes salsa do again, and that the result is that of a fresh start.

use std::path::Path;
use std::sync::{Arc, Mutex};

use codegen::Optimisation;
use salsa::{Database as _, EventKind};
use workspace::Database;

use crate::support::{listing, open, problems};

const PROGRAM: &str = "constant float bias = 0.125f;
typedef struct { float power; } Light;
float lit(global Light *light) { return light->power + bias; }
kernel void first(global float *out, global Light *lights) { *out = lit(lights) * 2; }
kernel void second(global float *out) { *out = 0.25f; }
";

/// How many heads and bodies are checked, and how many kernels lowered, after one replacement.
fn work_after(old: &str, new: &str) -> [usize; 3] {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let mut db = Database::observed(
        Default::default(),
        Box::new(move |event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key.ingredient_index());
            }
        }),
    );
    let edited = PROGRAM.replace(old, new);
    let [_, incremental] = [PROGRAM, &edited].map(|text| {
        executed.lock().unwrap().clear();
        let file = db.set_text(Path::new("a.cl"), text);
        assert_eq!(problems(&db, file), []);
        listing(&db, file, Optimisation::Speed).unwrap()
    });
    let (fresh, file) = open("a.cl", &edited, Default::default());
    assert_eq!(Ok(incremental), listing(&fresh, file, Optimisation::Speed));
    let runs = |query| executed.lock().unwrap().iter().filter(|&&it| db.ingredient_debug_name(it) == query).count();
    ["checked_head", "body", "kernel_unit"].map(runs)
}

#[test]
fn an_edit_reaches_only_what_depends_on_it() {
    assert_eq!(work_after("0.25f", "0.75f"), [0, 1, 1]);
    assert_eq!(work_after("constant", "// A comment.\n\nconstant"), [0, 0, 0]);
    assert_eq!(work_after("power + bias", "power - bias"), [0, 1, 1]);
    assert_eq!(work_after("0.125f", "0.375f"), [1, 1, 1]);
}
