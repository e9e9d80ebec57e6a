//! The language server, driven over standard input and output.

mod builtins;
mod compile;
mod cost;
mod diagnostics;
mod editing;
mod includes;
mod interface;
mod layout;
mod navigation;
mod preview;
mod projects;
mod session;
mod spvasm;
mod stages;
mod unused;
mod wgsl_modules;
