//! An edit lints one function again, and a request about a cursor checks no other.

use std::path::Path;
use std::sync::{Arc, Mutex};

use salsa::{Database as _, EventKind};
use syntax::TextRange;
use workspace::{Database, SourceOptions};

const SHADERS: [(&str, &str); 2] = [
    ("a.frag", "float f() { float a; return 1.0; }\nfloat g() { float b; return 2.0; }\nvoid main() { f(); g(); }"),
    ("a.wgsl", "fn f() -> f32 { var a = 0; return 1.0; }\nfn g() -> f32 { var b = 0; return 2.0; }"),
];

/// A database, and a function that says how often a query has run since it was last asked.
fn observed() -> (Database, impl Fn(&Database, &str) -> usize) {
    let executed = Arc::new(Mutex::new(Vec::new()));
    let log = executed.clone();
    let observer = move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key.ingredient_index());
        }
    };
    let runs = move |db: &Database, query: &str| {
        executed.lock().unwrap().drain(..).filter(|&index| db.ingredient_debug_name(index) == query).count()
    };
    (Database::observed(SourceOptions::default(), Box::new(observer)), runs)
}

#[test]
fn an_edit_in_a_body_lints_that_body_alone() {
    for (name, text) in SHADERS {
        let (mut db, runs) = observed();
        let file = db.set_text(Path::new(name), text);
        assert_eq!(sema::lints::diagnostics(&db, file).len(), 2);
        assert!(runs(&db, "item_lints") >= 2);
        db.set_text(Path::new(name), &text.replace("1.0", "1.0 + 3.0"));
        assert_eq!((sema::lints::diagnostics(&db, file).len(), runs(&db, "item_lints")), (2, 1), "{name}");
    }
}

#[test]
fn what_is_under_a_cursor_is_found_by_checking_one_body() {
    for (name, text) in SHADERS {
        let (mut db, runs) = observed();
        let file = db.set_text(Path::new(name), text);
        let cursor = text.find(" b").unwrap() as u32 + 1;
        let found = sema::model::model(&db, file).unwrap().occurrences(file.id(&db), TextRange::new(cursor, cursor));
        assert_eq!((found.len(), runs(&db, "body")), (1, 1), "{name}");
    }
}
