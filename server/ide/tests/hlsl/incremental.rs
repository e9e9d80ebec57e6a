//! What an edit makes salsa check again, and that the result is that of a fresh start.

use std::path::Path;
use std::sync::{Arc, Mutex};

use codegen::Optimisation;
use salsa::{Database as _, EventKind};
use workspace::Database;

use crate::support::{listing, open, problems};

const SHADER: &str = "namespace tone { static const float bias = 0.125; }
template <typename T> T twice(T x) { return x + x; }
struct Light { float power; float at(float d) { return power / (d * d); } };
cbuffer Scene { Light light; };
float lit(float d) { return light.at(d) + tone::bias; }
float other(float x) { return twice(x) * 0.25; }
float4 main(float d : DISTANCE) : SV_Target { return lit(d) + other(d); }
";

/// How many heads and bodies are checked after one replacement.
fn work_after(old: &str, new: &str) -> [usize; 2] {
    let (executed, path) = (Arc::<Mutex<Vec<_>>>::default(), Path::new("a.hlsl"));
    let log = executed.clone();
    let observer = move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key.ingredient_index());
        }
    };
    let mut db = Database::observed(Default::default(), Box::new(observer));
    let file = db.set_text(path, SHADER);
    listing(&db, file, Optimisation::Speed).unwrap();
    assert_eq!(problems(&db, file), []);
    executed.lock().unwrap().clear();

    let edited = SHADER.replace(old, new);
    db.set_text(path, &edited);
    assert_eq!(problems(&db, file), []);
    let (fresh, fresh_file) = open("a.hlsl", &edited, Default::default());
    assert_eq!(listing(&db, file, Optimisation::Speed), listing(&fresh, fresh_file, Optimisation::Speed));
    let executed = executed.lock().unwrap();
    ["checked_head", "body"].map(|query| executed.iter().filter(|&&it| db.ingredient_debug_name(it) == query).count())
}

#[test]
fn an_edit_reaches_only_what_depends_on_it() {
    assert_eq!(work_after("0.25", "0.75"), [0, 1]);
    assert_eq!(work_after("namespace tone", "// A comment.\n\nnamespace tone"), [0, 0]);
    assert_eq!(work_after("0.125", "0.375"), [1, 1]);
    assert_eq!(work_after("x + x", "x * 3"), [1, 1]);
    assert_eq!(work_after("d * d", "d"), [1, 1]);
}
