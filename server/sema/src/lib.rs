//! Internal to shaderlens: names, types, overloads, constants, layout, built-ins and diagnostics.
//!
//! The checker is a plain function from an item's tokens and the definitions that it can see to
//! [`hir`]. [`queries`] caches it item by item, and what a language does its own way is behind
//! [`Dialect`].

pub mod builtins;
pub mod call_graph;
mod check;
pub mod codes;
pub mod constant;
pub mod definitions;
mod dialect;
mod each_item;
pub mod entry_points;
mod glsl;
pub mod hir;
mod hlsl;
pub mod interface;
mod intern;
pub mod layout;
pub mod lints;
pub mod model;
pub mod modes;
mod name_index;
pub mod objects;
pub mod opencl;
pub mod qualifiers;
pub mod queries;
mod reach;
mod report;
pub mod scope;
pub mod sksl;
pub mod stages;
mod suggestion;
pub mod types;
mod unused;
pub mod wgsl;

pub use dialect::{Coherence, Dialect, Features, features};
pub use glsl::sampler_structs;
pub use report::diagnostics;
pub use unused::unused_member;

/// For spelling types that come from no source.
pub const GLSL: &dyn Dialect = &glsl::Glsl;
