//! Numbers a front end's own values, so that a model can hand them out as ids.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Values with equal keys get one number.
pub struct Table<K, V = K> {
    numbers: RefCell<FxHashMap<K, u32>>,
    values: RefCell<Vec<V>>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { numbers: RefCell::default(), values: RefCell::default() }
    }
}

impl<K: Eq + Hash, V: Clone> Table<K, V> {
    /// The first value given for a key is kept.
    pub fn number(&self, key: K, value: V) -> u32 {
        *self.numbers.borrow_mut().entry(key).or_insert_with(|| {
            let mut values = self.values.borrow_mut();
            values.push(value);
            values.len() as u32 - 1
        })
    }

    /// `number` must come from this table.
    pub fn get(&self, number: u32) -> V {
        self.values.borrow()[number as usize].clone()
    }
}
