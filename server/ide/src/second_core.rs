//! Shares the first check and lowering of a program between two threads.
//!
//! The second asks for the same functions as the first, from the other end, and salsa computes each once.

use std::panic::AssertUnwindSafe;

use workspace::{Db, File, Language};

use crate::{Request, STACK_BYTES, Snapshot, blocks_compilation};

const FEWEST_ITEMS: usize = 64;

impl Snapshot {
    /// Runs `ask`, which will check `file` and compile it. It only pays where nothing is cached.
    pub fn with_second_core<T>(self, file: File, request: &Request, ask: impl FnOnce(Snapshot) -> T) -> T {
        if !is_worth_sharing(&self.db, file) {
            return ask(self);
        }
        let db = self.db.clone();
        std::thread::scope(|scope| {
            let help = move || salsa::Cancelled::catch(AssertUnwindSafe(|| work_ahead(&db, file, request)));
            // Without it, the answer only takes longer.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help);
            ask(self)
        })
    }
}

/// For a short shader, starting a thread and filling its heap costs more than it saves.
fn is_worth_sharing(db: &dyn Db, file: File) -> bool {
    let language = workspace::language(db, file);
    matches!(language, Language::Glsl | Language::Hlsl | Language::Sksl | Language::OpenCl)
        && workspace::preprocessed(db, file).items.len() >= FEWEST_ITEMS
}

fn work_ahead(db: &dyn Db, file: File, request: &Request) {
    sema::queries::check_from_the_end(db, file);
    if !sema::diagnostics(db, file).iter().any(blocks_compilation) {
        codegen::lower::lower_from_the_start(db, file, request.optimisation.is_pipeline());
    }
}
