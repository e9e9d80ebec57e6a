//! What naga last said of a file, kept in place while the text around it changes.
//!
//! It depends on the history of edits, so it only ever stands in for a verdict that is on its way.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use syntax::TextRange;
use syntax::preprocess::FileId;
use syntax::wgsl::{Outline, Unchanged};
use workspace::{Db, Diagnostic, File};

use super::Checked;

#[derive(Default)]
pub(super) struct Memory {
    objection: Mutex<Option<(Arc<Outline>, Diagnostic)>>,
    module: Mutex<Option<Arc<Checked>>>,
}

/// It reads nothing, so it outlives every edit.
#[salsa::tracked(no_eq)]
pub(super) fn of(_db: &dyn Db, _file: File) -> Arc<Memory> {
    Arc::default()
}

impl Memory {
    /// Before making the next, so that the two are never held at once.
    pub fn free_module(&self) {
        self.module.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    /// If each version owned its module, an edit would have to wait while that was freed.
    pub fn own(&self, module: Checked) -> Weak<Checked> {
        Arc::downgrade(self.module.lock().unwrap_or_else(PoisonError::into_inner).insert(Arc::new(module)))
    }

    /// With the text of the file that it lies in.
    pub fn keep(&self, objection: Option<(Arc<Outline>, Diagnostic)>) {
        *self.objection.lock().unwrap_or_else(PoisonError::into_inner) = objection;
    }

    /// The objection as it lies in a newer text, unless all that it was about has been replaced.
    pub fn recall(&self, newest: impl FnOnce(FileId) -> Arc<Outline>) -> Option<Diagnostic> {
        let file = self.objection.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.1.at.file;
        let outline = &newest(file);
        let mut kept = self.objection.lock().unwrap_or_else(PoisonError::into_inner);
        let (earlier, mut objection) = kept.take().filter(|(_, objection)| objection.at.file == file)?;
        let Unchanged { prefix, suffix } = Unchanged::between(&earlier.text, &outline.text);
        let [old_end, new_end] = [&earlier, outline].map(|it| it.text.len() as u32 - suffix);
        let moved = |offset: u32| if offset >= old_end { offset - old_end + new_end } else { offset.min(prefix) };
        let carry = |range: &mut TextRange| {
            let is_replaced = prefix <= range.start && range.end <= old_end && prefix < old_end;
            *range = TextRange::new(moved(range.start), moved(range.end));
            !is_replaced
        };
        objection.related.retain_mut(|(at, _)| at.file != file || carry(&mut at.range));
        *kept = carry(&mut objection.at.range).then(|| (outline.clone(), objection));
        kept.as_ref().map(|(_, objection)| objection.clone())
    }
}
