//! Finds the functions that common work runs, for the release build to place side by side.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::client::Client;
use crate::editing::Edit;
use crate::generator::Language::{self, Glsl, Hlsl, Wgsl};
use crate::session::{Session, Shader};

/// Of the code that a prefix brings with it, so much must be run.
const LEAST_SHARE: f64 = 0.7;

struct Function {
    symbol: String,
    bytes: f64,
    is_placed: bool,
}

/// The work that is quickest comes first, since finding its code is the largest share of it.
pub fn print(binary: &Path, examples: &[PathBuf]) {
    println!("# Made by scripts/order-code. Each line starts the symbols of functions that common work runs.");
    let mut functions = functions(binary);
    for language in [Glsl, Hlsl, Wgsl] {
        let shader = Shader::new(language, 200, 0);
        println!("# Each keystroke in {}", language.id());
        place(&mut functions, &trace(binary, |command| type_on(command, &shader.path, language)));
    }
    for (language, extensions) in [(Glsl, &["vert", "frag", "comp"][..]), (Hlsl, &["hlsl"]), (Wgsl, &["wgsl"])] {
        let shader = Shader::new(language, 200, 0);
        let own = examples.iter().filter(|path| extensions.iter().any(|&it| path.extension() == Some(it.as_ref())));
        println!("# Compiling {}", language.id());
        let compiled = own.chain([&shader.path]).flat_map(|path| trace(binary, |command| compile(command, path)));
        place(&mut functions, &compiled.collect());
        println!("# Editing {}", language.id());
        place(&mut functions, &trace(binary, |command| edit(command, &shader.path, language)));
    }
}

/// In order of their symbols.
fn functions(binary: &Path) -> Vec<Function> {
    let table = Command::new("nm").args(["--portability", "--radix=d"]).arg(binary).output().expect("binutils' nm");
    let function = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [symbol, "t" | "T" | "w" | "W", _, bytes] => {
            Some(Function { symbol: symbol.to_owned(), bytes: bytes.parse().ok()?, is_placed: false })
        }
        _ => None,
    };
    let mut functions: Vec<_> = String::from_utf8_lossy(&table.stdout).lines().filter_map(function).collect();
    functions.sort_by(|a, b| a.symbol.cmp(&b.symbol));
    functions
}

/// The symbols of the functions that run.
fn trace(binary: &Path, run: impl FnOnce(Command)) -> HashSet<String> {
    let folder = TempDir::new().expect("a temporary folder");
    let profile = folder.path().join("profile");
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    command.arg(format!("--callgrind-out-file={}", profile.display())).arg(binary);
    run(command);
    let profile = std::fs::read_to_string(profile).expect("callgrind's profile");
    profile.lines().filter_map(|line| line.strip_prefix("fn=")).map(str::to_owned).collect()
}

fn compile(mut command: Command, shader: &Path) {
    let folder = TempDir::new().expect("a temporary folder");
    let output = folder.path().join("out.spv");
    std::fs::write(&output, "").expect("a file to replace");
    command.args(["compile", "-O", "-o"]).arg(output).arg(shader);
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
}

fn open(command: Command, shader: &Path, language: Language) -> Session {
    Session::with(Client::run(command, shader.parent().expect("a folder")), shader, language)
}

fn edit(command: Command, shader: &Path, language: Language) {
    let mut session = open(command, shader, language);
    for edit in [Edit::Plain, Edit::NewLine, Edit::Hover, Edit::Completion(2), Edit::Listing].repeat(3) {
        session.edit(edit);
    }
    session.client.exit();
}

/// Leaves out what runs only the first time.
fn type_on(command: Command, shader: &Path, language: Language) {
    let mut session = open(command, shader, language);
    for _ in 0..2 {
        let forgotten =
            Command::new("callgrind_control").arg("--zero").arg(session.client.process().to_string()).output();
        assert!(forgotten.is_ok_and(|output| output.status.success()), "callgrind_control failed");
        for edit in [Edit::NewLine, Edit::Hover, Edit::Completion(2), Edit::NewLine] {
            session.edit(edit);
        }
    }
    session.client.exit();
}

/// Prints the shortest prefixes that do, since those outlast most changes to the code and to the compiler.
fn place(functions: &mut [Function], run: &HashSet<String>) {
    for index in 0..functions.len() {
        if functions[index].is_placed || !run.contains(&functions[index].symbol) {
            continue;
        }
        let symbol = functions[index].symbol.clone();
        let prefixes = prefixes(&symbol);
        for (nth, prefix) in prefixes.iter().enumerate() {
            let first = functions.partition_point(|it| it.symbol.as_str() < *prefix);
            let count = functions[first..].partition_point(|it| it.symbol.starts_with(prefix));
            let matched = &mut functions[first..first + count];
            let unplaced = || matched.iter().filter(|it| !it.is_placed);
            let used: f64 = unplaced().filter(|it| run.contains(&it.symbol)).map(|it| it.bytes).sum();
            if nth + 1 == prefixes.len() || used >= LEAST_SHARE * unplaced().map(|it| it.bytes).sum::<f64>() {
                matched.iter_mut().for_each(|it| it.is_placed = true);
                println!("{prefix}");
                break;
            }
        }
    }
}

/// A mangled path up to each of its parts, the last of which is a hash. Any other symbol is only whole.
fn prefixes(symbol: &str) -> Vec<&str> {
    let after_part = |&start: &usize| {
        let digits = symbol.get(start..)?.find(|character: char| !character.is_ascii_digit())?;
        Some(start + digits + symbol[start..start + digits].parse::<usize>().ok()?)
    };
    let ends = std::iter::successors(symbol.starts_with("_ZN").then_some("_ZN".len()), after_part).skip(1);
    let parts: Vec<&str> = ends.filter_map(|end| symbol.get(..end)).collect();
    if parts.is_empty() { symbol.split('.').take(1).collect() } else { parts }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_is_cut_after_each_part_and_loses_its_suffix() {
        let expected = ["_ZN2ir", "_ZN2ir3cfg", "_ZN2ir3cfg17h0123456789abcdef"];
        assert_eq!(prefixes("_ZN2ir3cfg17h0123456789abcdefE.llvm.42"), expected);
        assert_eq!(prefixes("mi_free.constprop.0"), ["mi_free"]);
    }
}
