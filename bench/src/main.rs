//! Internal to shaderlens: times it beside its peers in one run, and prints the tables of `docs/performance.md`.
//!
//! `scripts/bench` builds what it needs and runs it. Whatever goes wrong is a panic.

mod client;
mod editing;
mod generator;
mod growth;
mod peers;
mod session;
mod timing;

fn main() {
    let mut paths = std::env::args_os().skip(1).map(|path| std::path::absolute(path).expect("a current folder"));
    let binary = paths.next().expect("the path of shaderlens, and then those of any real shaders");
    peers::print(&binary, &paths.collect::<Vec<_>>());
    growth::print_memory(&binary);
    growth::print_scaling(&binary);
}
