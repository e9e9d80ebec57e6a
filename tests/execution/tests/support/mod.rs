//! Ways to state a test, for any source language.

/// The bytes of some [`Value`]s, with no padding between them.
macro_rules! bytes {
    ($($value:expr),* $(,)?) => { [$($crate::support::Value::bytes($value)),*].concat() };
}

mod case;
mod picture;
mod value;

pub use case::{Case, UNTOUCHED, distinct_modules};
pub use picture::{BACKGROUND, check_picture, texel};
pub use value::{Value, pack, unpack};
