//! What each item can see of the items before it.

use std::ops::Range;
use std::sync::Arc;

use syntax::{Symbol, Token, TokenKind};
use workspace::{Db, File, Item, items};

use super::names::file_scope;
use super::{declared, declarers, limits};
use crate::definitions::{Ambient, Definitions, Earlier, Environment};

/// Every item would otherwise have its own copy of a long list, and depend on each entry.
const SHORTEST_SHARED: usize = 16;

#[salsa::tracked]
pub(super) fn head_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    environment(db, item, item.head(db), false)
}

#[salsa::tracked]
pub(super) fn body_environment<'db>(db: &'db dyn Db, item: Item<'db>) -> Environment {
    environment(db, item, item.definition(db).map_or(&[], |tokens| tokens), true)
}

/// What `tokens` can see of `item`'s predecessors, and of `item` itself if `includes_own`.
fn environment(db: &dyn Db, item: Item<'_>, tokens: &[Token], includes_own: bool) -> Environment {
    let file = item.root(db);
    let (items, scope) = (items(db, file), file_scope(db, file));
    let end = scope.indices.get(&item.key(db)).map_or(0, |index| index + usize::from(includes_own));
    let mut environment = Environment::default();
    for name in tokens.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text) {
        if let all @ [_, ..] = limits::checked_declarers(db, file, scope, name) {
            environment.names.entry(name).or_insert_with(|| {
                let share = |part: Range<usize>| shared_definitions(db, file, name, part.start, part.end);
                earlier(all, end, share, |rest| definitions(db, items, name, rest))
            });
        }
    }
    environment.names.retain(|_, definitions| definitions.iter().next().is_some());
    let share = |part: Range<usize>| shared_ambient(db, file, part.start, part.end);
    environment.ambient = earlier(limits::checked_ambient(scope), end, share, |rest| ambient(db, items, rest));
    environment
}

/// What the items in `indices` give, up to the item `end`.
fn earlier<List>(
    indices: &[usize],
    end: usize,
    share: impl Fn(Range<usize>) -> Arc<List>,
    copy: impl FnOnce(&[usize]) -> List,
) -> Earlier<List> {
    let count = indices.partition_point(|&index| index < end);
    let shared = count - count % SHORTEST_SHARED;
    Earlier { shared: aligned_parts(shared).map(share).collect(), rest: copy(&indices[shared..count]) }
}

/// One for each bit of `length`, so that lists of other lengths have the same parts.
pub(super) fn aligned_parts(length: usize) -> impl Iterator<Item = Range<usize>> {
    let part_from = move |start: usize| Some(start..start + (1 << (length - start).checked_ilog2()?));
    std::iter::successors(part_from(0), move |part| part_from(part.end))
}

fn definitions<'db>(db: &'db dyn Db, items: &[Item<'db>], name: Symbol, indices: &[usize]) -> Definitions {
    let all = indices.iter().flat_map(|&index| &declared(db, items[index]).definitions);
    all.filter(|definition| definition.name == name).cloned().collect()
}

fn ambient<'db>(db: &'db dyn Db, items: &[Item<'db>], indices: &[usize]) -> Vec<Ambient> {
    indices.iter().flat_map(|&index| &declared(db, items[index]).ambient).cloned().collect()
}

#[salsa::tracked(returns(clone))]
fn shared_definitions(db: &dyn Db, file: File, name: Symbol, start: usize, end: usize) -> Arc<Definitions> {
    Arc::new(definitions(db, items(db, file), name, declarers(db, file, name).get(start..end).unwrap_or_default()))
}

#[salsa::tracked(returns(clone))]
fn shared_ambient(db: &dyn Db, file: File, start: usize, end: usize) -> Arc<Vec<Ambient>> {
    Arc::new(ambient(db, items(db, file), file_scope(db, file).ambient.get(start..end).unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_list_start_those_of_a_longer_one() {
        assert_eq!(aligned_parts(0).count(), 0);
        assert_eq!(Vec::from_iter(aligned_parts(96)), [0..64, 64..96]);
        assert_eq!(Vec::from_iter(aligned_parts(112)), [0..64, 64..96, 96..112]);
    }
}
