//! What an edit makes salsa run again, and that the result never depends on the edits before it.

use std::path::Path;
use std::sync::{Arc, Mutex};

use codegen::Optimisation;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use salsa::{Database as _, DatabaseKeyIndex, EventKind};
use syntax::TextRange;
use workspace::{Database, File, SourceOptions};

use crate::support::{listing, on_large_stack, open, problems};

const HEADER: &str = "#pragma once
#define GAIN 0.5
struct Light { vec3 way; float power; };
float falloff(float d) { return GAIN / (d * d); }
";

const SHADER: &str = "#version 450
#include \"light.glsl\"
layout(binding = 0) uniform Scene { Light light; int count; };
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 color;
const float bias = 0.125;
float lambert(vec3 n) {
    return max(dot(n, light.way), 0.25);
}
#ifdef FOG
float fog = gl_FragCoord.z;
#endif
float shade(vec3 n) {
    float sum = bias;
    for (int i = 0; i < count; i++) sum += lambert(n) * falloff(float(i + __LINE__));
    return sum;
}
void main() {
    color = vec4(shade(normal) * GAIN);
}
";

/// How many heads and bodies are checked, and how many units lowered, after one replacement.
fn work_after(name: &str, old: &str, new: &str) -> [usize; 3] {
    let executed: Arc<Mutex<Vec<DatabaseKeyIndex>>> = Arc::default();
    let log = executed.clone();
    let observer = move |event: salsa::Event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key);
        }
    };
    let mut db = Database::observed(SourceOptions::default(), Box::new(observer));
    let shader = SHADER.replace("__LINE__", "1");
    db.set_text(Path::new("light.glsl"), HEADER);
    let file = db.set_text(Path::new("a.frag"), &shader);
    let compile = |db: &Database| {
        assert_eq!(problems(db, file), []);
        listing(db, file, Optimisation::Speed).unwrap();
    };
    compile(&db);
    executed.lock().unwrap().clear();
    let text = if name == "a.frag" { &shader } else { HEADER };
    assert!(text.contains(old));
    db.set_text(Path::new(name), &text.replace(old, new));
    compile(&db);
    let names: Vec<_> = executed
        .lock()
        .unwrap()
        .iter()
        .map(|key| db.ingredient_debug_name(key.ingredient_index()).into_owned())
        .collect();
    ["checked_head", "body", "item_unit"].map(|query| names.iter().filter(|name| *name == query).count())
}

#[test]
fn an_edit_in_a_body_checks_and_lowers_that_body_alone() {
    assert_eq!(work_after("a.frag", "0.25", "0.75"), [0, 1, 1]);
    assert_eq!(work_after("a.frag", "0.25", "bias * gl_FragCoord.x + falloff(n.x)"), [0, 1, 1]);
    assert_eq!(work_after("light.glsl", "d * d", "d"), [0, 1, 1]);
}

#[test]
fn moving_text_checks_nothing() {
    assert_eq!(work_after("a.frag", "450\n", "450\n// A comment.\n\n#define UNUSED 1\n"), [0, 0, 0]);
}

#[test]
fn a_new_function_costs_only_itself() {
    assert_eq!(work_after("a.frag", "float lambert", "void spare() {}\nfloat lambert"), [1, 1, 0]);
}

#[test]
fn a_changed_declaration_reaches_only_its_users() {
    assert_eq!(work_after("a.frag", "0.125", "0.375"), [1, 1, 1]);
    assert_eq!(work_after("light.glsl", "0.5", "2.0"), [0, 2, 2]);
}

/// Everything that a user can see.
fn outcome(db: &Database, file: File) -> (String, Option<[String; 2]>) {
    let found = sema::diagnostics(db, file);
    let levels = [Optimisation::None, Optimisation::Speed];
    let listings =
        (!found.iter().any(ide::blocks_compilation)).then(|| levels.map(|level| listing(db, file, level).unwrap()));
    (format!("{found:#?}"), listings)
}

const PIECES: &[&str] = &[
    "",
    "\n",
    " ",
    ";",
    "{",
    "}",
    "\n}\n",
    "(",
    ")",
    "/*",
    "*/",
    "//",
    "\\\n",
    "7",
    "x",
    "bias",
    "GAIN",
    "\n#define FOG\n",
    "\n#undef GAIN\n",
    "\n#if 0\n",
    "\n#else\n",
    "\n#endif\n",
    "\n#define lambert(n) n.x\n",
    "\n#include \"light.glsl\"\n",
    "float extra = 1.0;",
    "\nfloat shade(float n) { return n; }\n",
    "\nvoid main() {}\n",
    "color.x += 1.0;",
    "if (count > 1) ",
];

#[test]
fn any_edits_give_the_result_of_a_fresh_start() {
    on_large_stack(|| {
        let config =
            ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() };
        let edit =
            (0..4usize, any::<prop::sample::Index>(), any::<bool>(), 0..6usize, prop::sample::select(PIECES), 0..3u8);
        let compiled = std::cell::Cell::new(0);
        let result = TestRunner::new(config).run(&prop::collection::vec(edit, 1..8), |edits| {
            let names = ["a.frag", "light.glsl"];
            let mut texts = [SHADER.to_owned(), HEADER.to_owned()];
            let (mut db, root) = open(names[0], SHADER, SourceOptions::default());
            let files = [root, db.set_text(Path::new(names[1]), HEADER)];
            outcome(&db, root);
            for (which, at, at_line_start, removed, piece, keeps) in edits {
                let which = usize::from(which == 0);
                let anywhere = at.index(texts[which].len() + 1);
                let start =
                    if at_line_start { texts[which][..anywhere].rfind('\n').map_or(0, |at| at + 1) } else { anywhere };
                let end = if at_line_start { start } else { (start + removed).min(texts[which].len()) };
                let replaced = texts[which][start..end].to_owned();
                // Most edits are taken back, so that later ones meet a shader that compiles.
                for (end, text) in
                    [(end, piece), (start + piece.len(), &replaced)].into_iter().take(if keeps == 0 { 1 } else { 2 })
                {
                    texts[which].replace_range(start..end, text);
                    let edited = files[which]
                        .contents(&db)
                        .as_ref()
                        .unwrap()
                        .edited(TextRange::new(start as u32, end as u32), text);
                    db.set_source(files[which], edited);
                    let (mut fresh, fresh_root) = open(names[0], &texts[0], SourceOptions::default());
                    fresh.set_text(Path::new(names[1]), &texts[1]);
                    let expected = outcome(&fresh, fresh_root);
                    compiled.set(compiled.get() + usize::from(expected.1.is_some()));
                    prop_assert_eq!(outcome(&db, root), expected, "{:#?}", texts);
                }
            }
            Ok(())
        });
        result.unwrap();
        assert!(compiled.get() > 100, "too few edits left a shader that compiles: {}", compiled.get());
    });
}
