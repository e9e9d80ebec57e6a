//! Internal to shaderlens. `scripts/fuzz` builds it for libFuzzer. Built plainly, it replays files: `fuzz TARGET FILE...`.

#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
mod engine;
#[cfg(test)]
mod findings;
#[cfg(fuzzing)]
mod mutate;
mod questions;
mod targets;

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let target = arguments.next().unwrap_or_default();
    for path in arguments {
        println!("{path}");
        targets::run(&target, &std::fs::read(path)?);
    }
    Ok(())
}
