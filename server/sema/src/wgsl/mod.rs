//! WGSL's checker.
//!
//! [`check`] is a plain function of one item's tree and the declarations that it names. [`queries`]
//! caches it item by item. The analyses that follow calls, [`aliasing`] and [`uniformity`], keep a
//! summary of each function, so an edit reaches a caller only if it changes that.

mod aliasing;
mod builtins;
mod check;
mod checked;
pub mod codes;
mod cycles;
mod directives;
mod evaluate;
mod extensions;
mod model;
mod module;
mod predeclared;
mod queries;
mod report;
pub(crate) mod stages;
mod types;
mod uniformity;
mod unused;
mod uses;

use std::sync::LazyLock;

pub use model::model;
pub use queries::outline;
pub use report::diagnostics;

use crate::model::Vocabulary;

fn vocabulary() -> &'static Vocabulary {
    static WORDS: LazyLock<Vocabulary> =
        LazyLock::new(|| Vocabulary::embedded("wgsl", include_str!("../../../../grammar/wgsl/vocabulary.txt")));
    &WORDS
}
