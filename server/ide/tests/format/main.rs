//! Formatting, folding and selection ranges, from text alone.

mod cases;
mod edits;
mod folding;
mod properties;
mod selection;
mod support;
