//! Stages that are checked together.

mod cases;
mod incremental;
