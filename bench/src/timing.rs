//! Samples, and the rows that they are printed as.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

#[derive(Clone, Copy)]
pub struct Times {
    pub median: f64,
    high: f64,
}

impl Times {
    pub fn of(samples: impl Iterator<Item = f64>) -> Times {
        let mut samples: Vec<f64> = samples.collect();
        samples.sort_by(f64::total_cmp);
        Times { median: samples[samples.len() / 2], high: samples[samples.len() * 95 / 100] }
    }

    /// Of our work and of the other's. They take turns, so that a change in the machine's speed meets both.
    pub fn in_turns(mut round: impl FnMut(bool) -> Vec<f64>) -> [Times; 2] {
        let mut samples = [Vec::new(), Vec::new()];
        for side in [0, 1].repeat(10) {
            let start = Instant::now();
            let rounds = (0..20).take_while(|_| start.elapsed().as_millis() < 800);
            samples[side].extend(rounds.flat_map(|_| round(side == 0)));
        }
        samples.map(|it| Times::of(it.into_iter()))
    }

    /// Up to `rounds` rounds, and fewer of what is slow.
    pub fn repeat<T: IntoIterator<Item = f64>>(rounds: usize, mut round: impl FnMut() -> T) -> Times {
        let start = Instant::now();
        Times::of((0..rounds).take_while(|&count| count == 0 || start.elapsed().as_secs() < 5).flat_map(|_| round()))
    }
}

/// One run, in the folder of `file`.
pub fn run(program: &Path, arguments: &[&str], file: &Path) -> f64 {
    let mut command = Command::new(program);
    command.args(arguments).arg(file).current_dir(file.parent().expect("a folder"));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    milliseconds(|| assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed"))
}

pub fn command(program: impl AsRef<Path>, arguments: &[&str], file: &Path) -> Times {
    Times::repeat(21, || [run(program.as_ref(), arguments, file)])
}

pub fn digits(figure: f64) -> String {
    format!("{figure:.*}", if figure < 10.0 { 2 } else { 0 })
}

pub fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(work: &str, ours: Times, (peer, theirs): (&str, Times)) {
    let figures = [ours.median, ours.high, theirs.median, theirs.median / ours.median];
    let [median, high, other, ratio] = figures.map(digits);
    println!("| {work} | {median} | {high} | {peer} | {other} | {ratio} |");
}
