//! Values that are stored once, and then copied and compared by address.
//!
//! They are never freed. Only editing a type or a specialisation constant makes new ones, which is
//! cheap next to handing a database to everything that looks at a type.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

pub struct Interned<T: 'static>(pub(crate) &'static T);

pub(crate) struct Table<T: 'static>(Mutex<FxHashSet<&'static T>>);

impl<T: Hash + Eq> Table<T> {
    pub const fn new() -> Table<T> {
        Table(Mutex::new(FxHashSet::with_hasher(FxBuildHasher)))
    }

    pub fn intern(&self, value: T) -> Interned<T> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&stored) = values.get(&value) {
            return Interned(stored);
        }
        let stored = Box::leak(Box::new(value));
        values.insert(stored);
        Interned(stored)
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> Deref for Interned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T: fmt::Debug> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
