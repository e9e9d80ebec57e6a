//! What is done with an input.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use ide::{File, Host, SourceOptions, TextRange};

use crate::questions::{ask_at_random, check, compile, reflect};

/// Panics if the input shows a fault.
pub fn run(target: &str, input: &[u8]) {
    let work = || match target {
        "preprocessor" => preprocess(&String::from_utf8_lossy(input)),
        "glsl" => analyse(&named_by(input, "glsl"), input),
        "hlsl" | "wgsl" | "cl" | "spvasm" | "spv" => analyse(&named(target), input),
        "sksl" => analyse(&named_by(input, "sksl"), input),
        "configuration" => configure(input),
        _ => match target.strip_prefix("type-") {
            Some(extension) => type_in(&named(extension), &String::from_utf8_lossy(input)),
            None => panic!("there is no target `{target}`"),
        },
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(ide::STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("a thread starts").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}

/// In a folder that does not exist, so that an include finds only the input itself.
fn named(extension: &str) -> PathBuf {
    PathBuf::from(format!("/shaderlens-fuzz/a.{extension}"))
}

/// A first line such as `//.vert` chooses the stage.
fn named_by(input: &[u8], usual: &str) -> PathBuf {
    let stated = input.strip_prefix(b"//.").and_then(|rest| rest.split(|byte| !byte.is_ascii_lowercase()).next());
    named(&stated.map_or(usual.into(), String::from_utf8_lossy))
}

fn open(path: &Path, input: &[u8]) -> (Host, File) {
    let mut host = Host::new(SourceOptions::default());
    let file = host.set_bytes(path, input);
    (host, file)
}

fn dice_for(input: &[u8]) -> Rng {
    Rng::with_seed(input.len() as u64)
}

fn text_of(host: &Host, file: File) -> String {
    host.contents(file).map(ide::Source::text).unwrap_or_default()
}

fn analyse(path: &Path, input: &[u8]) {
    let ((host, file), mut dice) = (open(path, input), dice_for(input));
    check(&host, file);
    let text = text_of(&host, file);
    (0..2).for_each(|_| ask_at_random(&host, file, &text, &mut dice));
    if compile(&host, file).is_some() {
        reflect(&host, file);
    }
}

/// After a piece is cut out, the runs that are replayed must give what a fresh start gives.
fn preprocess(text: &str) {
    let expand = |host: &Host, file| {
        let expansion = host.snapshot().expand(file).expect("nothing cancels it").value;
        let problems: Vec<_> = expansion.diagnostics.into_iter().map(|it| (it.at.range, it.message)).collect();
        (problems, expansion.text)
    };
    let (path, mut dice) = (named("frag"), dice_for(text.as_bytes()));
    let (mut host, file) = open(&path, text.as_bytes());
    expand(&host, file);
    let start = dice.u32(..=text.len() as u32);
    let cut = ide::Source::new(text).edited(TextRange::new(start, start + dice.u32(..9)), "").text();
    host.set_bytes(&path, cut.as_bytes());
    let (fresh, fresh_file) = open(&path, cut.as_bytes());
    assert_eq!(expand(&host, file), expand(&fresh, fresh_file));
}

fn configure(input: &[u8]) {
    let (mut host, file) = open(&named("toml").with_file_name("shaderlens.toml"), input);
    check(&host, file);
    for extension in ["frag", "hlsl", "wgsl"] {
        let shader = host.set_text(&named(extension), "");
        check(&host, shader);
    }
}

/// One character at a time, with requests in between. The end must equal a fresh start.
fn type_in(path: &Path, text: &str) {
    let ((mut host, file), mut dice) = (open(path, b""), dice_for(text.as_bytes()));
    let mut source = ide::Source::new("");
    for (at, character) in text.char_indices() {
        let typed = &text[..at + character.len_utf8()];
        source = source.edited(TextRange::new(at as u32, at as u32), &typed[at..]);
        host.set_source(file, source.clone());
        drop(host.snapshot().early_diagnostics(file));
        match dice.u8(..64) {
            0 => drop(compile(&host, file)),
            1..16 => ask_at_random(&host, file, typed, &mut dice),
            _ => {}
        }
    }
    let (mut fresh, fresh_file) = open(path, b"");
    fresh.set_text(path, text);
    assert_eq!(check(&host, file), check(&fresh, fresh_file));
    assert_eq!(compile(&host, file), compile(&fresh, fresh_file));
}
