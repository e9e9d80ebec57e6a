//! The formatter, for every language.
