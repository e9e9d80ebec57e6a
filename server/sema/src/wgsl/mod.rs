//! WGSL's checker.
//!
//! [`check`] is a plain function of one item's tree and the declarations that it names. [`queries`]
//! caches it item by item. The analyses that follow calls, [`aliasing`] and [`uniformity`], keep a
//! summary of each function, so an edit reaches a caller only if it changes that.
//!
//! A program is a root [`module`] and what it imports. [`lookup`] follows names from one to another, and
//! [`mod@link`] makes one text of them for naga.

mod aliasing;
mod builtins;
mod check;
mod checked;
pub mod codes;
mod cycles;
mod directives;
mod environment;
mod evaluate;
mod extensions;
mod imports;
mod link;
mod lookup;
mod model;
mod module;
mod predeclared;
mod program;
mod queries;
mod report;
pub(crate) mod stages;
mod types;
mod uniformity;
mod unused;
mod uses;

use std::sync::{Arc, LazyLock};

pub use link::{Excerpt, Link, link};
pub use model::model;
pub use report::diagnostics;

use syntax::wgsl::Outline;
use workspace::{Db, File};

use crate::model::Vocabulary;

/// A file's text as the defines of the program at `root` select it.
pub fn outline(db: &dyn Db, root: File, file: File) -> Arc<Outline> {
    module::root(db, root).imported(db, file).outline(db).clone()
}

/// Those of the configuration, and then the root's own.
pub fn defines(db: &dyn Db, root: File) -> Vec<(String, String)> {
    module::root(db, root).defines(db).to_vec()
}

fn vocabulary() -> &'static Vocabulary {
    static WORDS: LazyLock<Vocabulary> =
        LazyLock::new(|| Vocabulary::embedded("wgsl", include_str!("../../../../grammar/wgsl/vocabulary.txt")));
    &WORDS
}
