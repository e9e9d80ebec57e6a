//! Internal to shaderlens: times it beside its peers in one run, and prints the tables of `docs/performance.md`.
//!
//! `scripts/bench` builds what it needs and runs it. Whatever goes wrong is a panic.

mod client;
mod editing;
mod generator;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use client::Client;
use editing::{Document, Edit};
use generator::Language::{self, Glsl, Hlsl, Wgsl};

const ROUNDS: usize = 100;

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

#[derive(Clone, Copy)]
struct Times {
    median: f64,
    high: f64,
}

impl Times {
    fn of(samples: impl Iterator<Item = f64>) -> Times {
        let mut samples: Vec<f64> = samples.collect();
        samples.sort_by(f64::total_cmp);
        Times { median: samples[samples.len() / 2], high: samples[samples.len() * 95 / 100] }
    }
}

/// Up to 21 runs, and fewer of what is slow.
fn runs(mut run: impl FnMut() -> f64) -> Times {
    let start = Instant::now();
    Times::of((0..21).take_while(|&count| count == 0 || start.elapsed().as_secs() < 5).map(|_| run()))
}

fn command(program: impl AsRef<Path>, arguments: &[&str], file: &Path) -> Times {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).arg(file).current_dir(file.parent().expect("a folder")).stdout(Stdio::null());
    runs(|| milliseconds(|| assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed")))
}

fn row(work: &str, ours: Times, (peer, theirs): (&str, Times)) {
    let digits = |time: f64| format!("{time:.*}", if time < 10.0 { 2 } else { 0 });
    let ratio = theirs.median / ours.median;
    let [median, high, other] = [ours.median, ours.high, theirs.median].map(digits);
    println!("| {work} | {median} | {high} | {peer} | {other} | {ratio:.*} |", usize::from(ratio < 10.0));
}

struct Bench {
    binary: PathBuf,
    folder: tempfile::TempDir,
}

/// A server with one shader open, and the headers of that.
struct Session {
    client: Client,
    document: Document,
    paths: Vec<PathBuf>,
}

impl Bench {
    fn open(&self, language: Language, lines: usize, headers: usize) -> Session {
        let paths = generator::write(self.folder.path(), language, lines, headers);
        let mut client = Client::start(&self.binary, self.folder.path());
        let document = Document::open(&mut client, &paths[0], language);
        document.await_verdict(&mut client, false);
        Session { client, document, paths }
    }

    fn diagnostics(&self) -> Times {
        let mut glsl = self.open(Glsl, 2000, 0);
        let (plain, glslc) = (glsl.time(Edit::Plain), ("`glslc`", glslc(&[], &glsl.paths[0])));
        row("Edit to diagnostics, GLSL", plain, glslc);
        row("The same, HLSL", self.open(Hlsl, 2000, 0).time(Edit::Plain), glslc);
        let mut wgsl = self.open(Wgsl, 2000, 0);
        row("The same, WGSL", wgsl.time(Edit::Plain), ("`naga`", command("naga", &[], &wgsl.paths[0])));
        let mut large = self.open(Glsl, 20_000, 0);
        row("The same, 20,000 lines of GLSL", large.time(Edit::Plain), ("`glslc`", self::glslc(&[], &large.paths[0])));
        row(
            "Edit to the optimised listing",
            glsl.time(Edit::Listing),
            ("`glslc -O`", self::glslc(&["-O"], &glsl.paths[0])),
        );
        for (work, edit) in [
            ("A new line at the top", Edit::NewLine),
            ("A new `#define` there", Edit::NewMacro),
            ("Edit to hover", Edit::Hover),
            ("Edit to completion", Edit::Completion),
        ] {
            row(work, glsl.time(edit), ("a plain edit", plain));
        }
        let cold = ("`check`", command(&self.binary, &["check"], &glsl.paths[0]));
        row("An unclosed brace", glsl.time(Edit::OpenBrace), cold);
        row("A changed signature", glsl.time(Edit::Signature), cold);
        plain
    }

    fn headers(&self, plain: Times) {
        let mut session = self.open(Glsl, 2000, 20);
        row("An edit under 20,000 lines of headers", session.time(Edit::Plain), ("a plain edit", plain));
        session.document = Document::open(&mut session.client, &session.paths[10], Glsl);
        let cold = ("`check`", command(&self.binary, &["check"], &session.paths[0]));
        row("An edit in one of those headers", session.time(Edit::Plain), cold);
    }

    fn cold_starts(&self) {
        for (lines, label) in [(200, "200"), (2000, "2,000"), (20_000, "20,000")] {
            let path = &generator::write(self.folder.path(), Glsl, lines, 0)[0];
            let ours = command(&self.binary, &["compile", "-O", "-o", "-"], path);
            row(&format!("`compile -O`, {label} lines"), ours, ("`glslc -O`", glslc(&["-O"], path)));
        }
        let path = &generator::write(self.folder.path(), Glsl, 200, 0)[0];
        let start = || {
            let mut client = None;
            milliseconds(|| {
                let client = client.insert(Client::start(&self.binary, self.folder.path()));
                Document::open(client, path, Glsl).await_verdict(client, false);
            })
        };
        row("Start to diagnostics, 200 lines", runs(start), ("`glslc`", glslc(&[], path)));
    }

    fn memory(&self) {
        for (lines, label) in [(2000, "2,000"), (20_000, "20,000")] {
            let Session { mut client, mut document, .. } = self.open(Glsl, lines, 0);
            let sizes = [1000, 9000].map(|edits| {
                (0..edits / 2).for_each(|_| _ = document.edit(&mut client, Edit::Plain));
                for edit in [Edit::Listing, Edit::Hover, Edit::Completion] {
                    document.edit(&mut client, edit);
                }
                client.megabytes().map_or("not known".to_owned(), |size| format!("{size:.0}"))
            });
            println!("| {label} | {} |", sizes.join(" | "));
        }
    }
}

impl Session {
    fn time(&mut self, edit: Edit) -> Times {
        Times::of((0..ROUNDS).flat_map(|_| self.document.edit(&mut self.client, edit)))
    }
}

fn glslc(options: &[&str], file: &Path) -> Times {
    command("glslc", &[options, &["--target-env=vulkan1.3", "-o", "-"]].concat(), file)
}

fn main() {
    let binary = std::env::args_os().nth(1).expect("the path of shaderlens as an argument");
    let binary = std::path::absolute(binary).expect("a current folder");
    let bench = Bench { binary, folder: tempfile::tempdir().expect("a temporary folder") };
    println!("| Work | Median, ms | 95th, ms | Against | Its median, ms | Times faster |\n|---|---|---|---|---|---|");
    let plain = bench.diagnostics();
    bench.headers(plain);
    bench.cold_starts();
    println!("\n| Lines open | MB after 1,000 edits | MB after 10,000 |\n|---|---|---|");
    bench.memory();
}
