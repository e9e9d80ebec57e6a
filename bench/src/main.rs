//! Internal to shaderlens: times it beside its peers in one run, and prints the tables of `docs/performance.md`.
//!
//! `scripts/bench` builds what it needs and runs it. With `--order-code` it does the work of `scripts/order-code`
//! instead. Whatever goes wrong is a panic.

mod client;
mod code_order;
mod editing;
mod generator;
mod growth;
mod peers;
mod session;
mod timing;

fn main() {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let orders_code = arguments.next_if_eq("--order-code").is_some();
    let mut paths = arguments.map(|path| std::path::absolute(path).expect("a current folder"));
    let binary = paths.next().expect("the path of shaderlens, and then those of any real shaders");
    let shaders: Vec<_> = paths.collect();
    if orders_code {
        return code_order::print(&binary, &shaders);
    }
    peers::print(&binary, &shaders);
    growth::print_memory(&binary);
    growth::print_scaling(&binary);
}
