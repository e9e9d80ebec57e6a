//! What a host of SkSL needs to know besides the module.

pub use sema::sksl::host::Description;
use workspace::File;

use crate::{Cancellable, Snapshot};

impl Snapshot {
    /// `None` for another language.
    pub fn sksl_description(self, file: File) -> Cancellable<Option<Description>> {
        self.look(|db, _| sema::sksl::host::describe(db, file))
    }
}
