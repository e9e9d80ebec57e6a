//! A table with an entry for every id.

use ir::Id;

/// Ids are unique across functions, so one table serves a whole pass and is never cleared.
#[derive(Default)]
pub(crate) struct IdMap<T>(Vec<T>);

impl<T: Copy + Default> IdMap<T> {
    pub fn new(bound: Id) -> Self {
        IdMap(vec![T::default(); bound as usize])
    }

    #[inline]
    pub fn get(&self, id: Id) -> T {
        self.0.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn entry(&mut self, id: Id) -> &mut T {
        if id as usize >= self.0.len() {
            self.grow(id);
        }
        &mut self.0[id as usize]
    }

    #[inline]
    pub fn set(&mut self, id: Id, value: T) {
        *self.entry(id) = value;
    }

    #[cold]
    fn grow(&mut self, id: Id) {
        self.0.resize(id as usize + 1 + id as usize / 4, T::default());
    }
}

impl IdMap<Id> {
    /// What `id` maps to, or `id` itself if it has no entry.
    #[inline]
    pub fn map(&self, id: Id) -> Id {
        match self.get(id) {
            ir::NO_ID => id,
            mapped => mapped,
        }
    }
}
