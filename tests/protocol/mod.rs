//! The language server, driven over standard input and output.

mod builtins;
mod compile;
mod diagnostics;
mod editing;
mod includes;
mod layout;
mod navigation;
mod projects;
mod session;
mod spvasm;
mod stages;
mod unused;
mod wgsl_modules;
