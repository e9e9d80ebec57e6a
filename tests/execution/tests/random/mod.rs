//! Random programs, which must compute the same at every level and with glslang.
//!
//! `SHADERLENS_SEEDS=100..500 cargo test -p execution random` tries other programs.
//! When every level differs from glslang, suspect glslang too: it can fold `==` of boolean constants wrongly.

mod expressions;
mod program;
mod scope;
mod statements;
mod types;

use std::ops::Range;

use execution::{Buffer, Dispatch, Module, Shader, Usage};
use fastrand::Rng;

use crate::support::{distinct_modules, pack, unpack};
use program::{INPUT_WORDS, LANES, generate};

const DEFAULT_SEEDS: Range<u64> = 0..10;

/// More than any program's outputs or state need.
const BUFFER_BYTES: usize = 16 << 10;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("SHADERLENS_SEEDS") else { return DEFAULT_SEEDS };
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).expect("SHADERLENS_SEEDS is a range such as 100..500")
}

/// The words of a program's digests, and of the state that it keeps in a buffer.
fn outcome(module: &Module, seed: u64) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    // Small numbers make comparisons come out both ways, and large ones overflow.
    let inputs = pack((0..LANES * INPUT_WORDS).map(|_| if rng.bool() { rng.i32(-4..8) } else { rng.i32(..) }));
    let buffers =
        [inputs, vec![0; BUFFER_BYTES], vec![0; BUFFER_BYTES]].map(|bytes| Buffer { usage: Usage::Storage, bytes });
    let buffers = Dispatch { buffers: buffers.into(), ..Dispatch::default() }.run(module);
    // GLSL leaves the sign of a zero open. An integer with the same bits still counts in the digests.
    let state = unpack(&buffers[2]).into_iter().map(|word: u32| if word == (-0f32).to_bits() { 0 } else { word });
    unpack(&buffers[1]).into_iter().chain(state).collect()
}

/// The levels at which `shader` does not compute what `reference` does.
fn disagreements(shader: &Shader, reference: &Module, seed: u64) -> Vec<String> {
    let expected = outcome(reference, seed);
    let differing = distinct_modules(shader).into_iter().filter(|(_, module)| outcome(module, seed) != expected);
    differing.map(|(level, _)| level.to_string()).collect()
}

#[test]
fn every_level_agrees_with_glslang() {
    let mut failures = String::new();
    for seed in seeds() {
        let text = generate(seed);
        let shader = Shader::new("comp", &text);
        let levels = disagreements(&shader, &shader.compile_with_glslang(), seed);
        if !levels.is_empty() {
            let path = format!("{}/seed-{seed}.comp", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, text).expect("a writable target folder");
            failures += &format!("\n{path} differs from glslang at {}", levels.join(", "));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// Guards against programs whose results never reach a buffer.
#[test]
fn a_miscompiled_operator_would_be_noticed() {
    let seed = DEFAULT_SEEDS.start;
    let text = generate(seed);
    let (declarations, functions) = text.split_at(text.find(" function0(").expect("a function"));
    let corrupted = Shader::new("comp", format!("{declarations}{}", functions.replace(" ^ ", " | ")));
    let reference = Shader::new("comp", text).compile_with_glslang();
    assert_eq!(disagreements(&corrupted, &reference, seed).len(), distinct_modules(&corrupted).len());
}
