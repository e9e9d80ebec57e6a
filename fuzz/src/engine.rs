//! libFuzzer's entry points. `$FUZZ_TARGET` names the target, and `$FUZZ_FOUND` the folder for what is found.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use crate::{mutate, targets};

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));
/// The place and the message.
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// libFuzzer's own hook would abort, even on a panic that is caught and reported, as naga's are.
fn record_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        let line = panic.location().map(|at| format!("{}-{}", at.file().replace(['/', '\\'], "-"), at.line()));
        // Internal errors are all raised in one line, and only their words tell them apart.
        let words: String = message.chars().filter(char::is_ascii_alphabetic).take(60).collect();
        *LAST_PANIC.lock().expect("no panic under the lock") = (line.unwrap_or_default() + &words, panic.to_string());
    }));
}

/// Keeps the shortest input for each place, so that one fault does not end the run.
fn keep(input: &[u8]) -> std::io::Result<()> {
    let (place, message) = LAST_PANIC.lock().expect("no panic under the lock").clone();
    let folder = PathBuf::from(std::env::var_os("FUZZ_FOUND").expect("FUZZ_FOUND is set"));
    let path = folder.join(format!("{place}.{}", *TARGET));
    if path.metadata().is_ok_and(|known| known.len() <= input.len() as u64) {
        return Ok(());
    }
    std::fs::write(path.with_added_extension("txt"), message)?;
    std::fs::write(path, input)
}

libfuzzer_sys::fuzz_target!(init: record_panics(), |input: &[u8]| {
    if std::panic::catch_unwind(|| targets::run(&TARGET, input)).is_err() {
        keep(input).expect("FUZZ_FOUND can be written");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = fastrand::Rng::with_seed(seed.into());
    let change = if *TARGET == "spv" { mutate::module } else { mutate::text };
    match change(&data[..size], &mut dice).filter(|changed| changed.len() <= max_size && dice.u8(..6) > 0) {
        Some(changed) => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
