//! What editors show of a program besides its output: costs, control flow, and what passes and edits change.

mod changes;
mod control_flow;
mod cost;
mod liveness;
mod passes;

use std::sync::atomic::{AtomicBool, Ordering};

pub use changes::changed_lines;
pub use control_flow::{BasicBlock, Edge, FlowGraph};
pub use cost::{Cost, FunctionCost};

fn poll(cancelled: &AtomicBool) -> impl Fn() -> bool {
    || cancelled.load(Ordering::Relaxed)
}
