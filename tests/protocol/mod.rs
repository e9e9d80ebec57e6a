//! The language server, driven over standard input and output.

mod builtins;
mod compile;
mod diagnostics;
mod includes;
mod session;
mod spvasm;
mod unused;
