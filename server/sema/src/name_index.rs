//! Finds a member by its name, without reading all the others.

use syntax::Symbol;

/// Each name's address, which is all that tells symbols apart, with its place in the list. Sorted.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NameIndex(Box<[(usize, usize)]>);

fn address(name: Symbol) -> usize {
    name.as_str().as_ptr().addr()
}

impl NameIndex {
    pub fn of(names: impl Iterator<Item = Symbol>) -> NameIndex {
        let mut entries: Box<[_]> = names.map(address).zip(0..).collect();
        entries.sort_unstable();
        NameIndex(entries)
    }

    /// In order.
    pub fn places(&self, name: Symbol) -> impl Iterator<Item = usize> {
        let from_first = &self.0[self.0.partition_point(|entry| entry.0 < address(name))..];
        from_first.iter().take_while(move |entry| entry.0 == address(name)).map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_of_a_name_is_found_in_order() {
        let index = NameIndex::of(["b", "", "ab", "a", "", "b"].into_iter().map(Symbol::new));
        let places = |name| Vec::from_iter(index.places(Symbol::new(name)));
        assert_eq!(["a", "b", "", "c"].map(places), [vec![3], vec![0, 5], vec![1, 4], vec![]]);
    }
}
