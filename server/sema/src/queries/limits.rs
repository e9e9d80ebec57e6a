//! Limits on what one item must look at: all declarations of each name that it mentions, and all ambient ones.

use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Symbol;
use workspace::{Db, File, Item};

use super::names::{FileScope, file_scope};
use crate::each_item::{OfEach, of_each_items_syntax};

const MOST_AMBIENT: usize = 10_000;
const MOST_DECLARERS: usize = 2000;
/// Up to so many, the work only grows in step with the program, and mentions are not counted.
const FEW_DECLARERS: usize = 256;
/// Of an item that declares a name and one that mentions it, over all names that have more than a few declarers.
const MOST_PAIRS: usize = if cfg!(test) { 257 * 258 } else { 5_000_000 };

#[derive(PartialEq, Eq)]
pub(crate) struct Excess {
    /// The index of one that goes too far.
    pub item: usize,
    pub message: String,
    /// All its declarations are left out.
    name: Option<Symbol>,
}

/// The items that declare a name, by their indices; none if they are too many.
pub(crate) fn declarers(db: &dyn Db, file: File, name: Symbol) -> &[usize] {
    checked_declarers(db, file, file_scope(db, file), name)
}

pub(super) fn checked_declarers<'a>(db: &dyn Db, file: File, scope: &'a FileScope, name: Symbol) -> &'a [usize] {
    let is_left_out = || excesses(db, file).iter().any(|it| it.name == Some(name));
    scope.declarers.get(&name).filter(|all| all.len() <= FEW_DECLARERS || !is_left_out()).map_or(&[], Vec::as_slice)
}

pub(super) fn checked_ambient(scope: &FileScope) -> &[usize] {
    &scope.ambient[..scope.ambient.len().min(MOST_AMBIENT)]
}

/// Of the names that are over their joint limit, the costliest are left out.
#[salsa::tracked(returns(deref))]
pub(crate) fn excesses(db: &dyn Db, file: File) -> Vec<Excess> {
    let FileScope { declarers, ambient, .. } = file_scope(db, file);
    let mut found = Vec::from_iter(ambient.get(MOST_AMBIENT).map(|&item| Excess {
        item,
        message: format!("more than {MOST_AMBIENT} declarations apply to all that follows them, as this one does"),
        name: None,
    }));
    found.extend(declarers.iter().filter_map(|(&name, items)| {
        let item = *items.get(MOST_DECLARERS)?;
        Some(Excess {
            item,
            message: format!("`{name}` is declared more than {MOST_DECLARERS} times"),
            name: Some(name),
        })
    }));
    let mut pairs_of: FxHashMap<Symbol, usize> = FxHashMap::default();
    // Without such names, this outlives edits to bodies.
    if !common_names(db, file).is_empty() {
        for name in mentions_of_each(db, file).iter().flatten() {
            *pairs_of.entry(*name).or_default() += declarers[name].len();
        }
    }
    let (mut cheapest_first, mut pairs) = (Vec::from_iter(pairs_of), 0);
    cheapest_first.sort_by_key(|&(name, cost)| (cost, name.as_str()));
    for (name, cost) in cheapest_first {
        pairs += cost;
        if pairs > MOST_PAIRS {
            let items = &declarers[&name];
            let message =
                format!("`{name}` is declared {} times, too many for a program with so many uses", items.len());
            found.push(Excess { item: items[FEW_DECLARERS], message, name: Some(name) });
        }
    }
    found.sort_by(|a, b| (a.item, &a.message).cmp(&(b.item, &b.message)));
    found
}

#[salsa::tracked]
fn common_names(db: &dyn Db, file: File) -> FxHashSet<Symbol> {
    let is_common = |items: &[usize]| (FEW_DECLARERS + 1..=MOST_DECLARERS).contains(&items.len());
    file_scope(db, file).declarers.iter().filter(|(_, items)| is_common(items)).map(|(&name, _)| name).collect()
}

/// Which of the common names an item has.
#[salsa::tracked]
fn mentions<'db>(db: &'db dyn Db, item: Item<'db>) -> FxHashSet<Symbol> {
    let (common, tokens) = (common_names(db, item.root(db)), item.definition(db).unwrap_or(item.head(db)));
    tokens.iter().map(|token| token.text).filter(|name| common.contains(name)).collect()
}

#[salsa::tracked]
fn mentions_of_each(db: &dyn Db, file: File) -> OfEach<FxHashSet<Symbol>> {
    of_each_items_syntax(db, file, mentions)
}

#[cfg(test)]
mod tests {
    use workspace::{Database, SourceOptions};

    #[test]
    fn counting_declarers_may_parse_a_head_that_needs_the_programs_own_words() {
        let mut db = Database::new(SourceOptions::default());
        let text = "template <class T> static const int size = 1;\ntemplate <> static const int size<float> = 4;\n\
                    static const int four = size<float>;\nfloat main() : SV_Target { return four; }";
        let file = db.set_text(&std::env::temp_dir().join("a.ps.hlsl"), text);
        assert!(crate::diagnostics(&db, file).iter().all(|it| it.severity != syntax::Severity::Error));
    }

    #[test]
    fn an_edit_of_one_body_can_bring_all_within_the_limit() {
        let overloads: String = (1..=257).map(|length| format!("void take(int a[{length}]) {{}}\n")).collect();
        let problems = |db: &mut Database, statement: &str| {
            let users = format!("void give() {{ take(int[1](0)); }}\nvoid main() {{ give(); {statement} }}");
            let file = db.set_text(&std::env::temp_dir().join("a.frag"), &format!("#version 450\n{overloads}{users}"));
            crate::diagnostics(db, file).into_iter().map(|it| it.message).collect::<Vec<_>>()
        };
        let [mut edited, mut fresh] = [(); 2].map(|()| Database::new(SourceOptions::default()));
        let over = problems(&mut edited, "take(int[1](1));");
        assert_eq!(over, ["`take` is declared 257 times, too many for a program with so many uses"]);
        let within = problems(&mut edited, "");
        assert!(!within.contains(&over[0]));
        assert_eq!(within, problems(&mut fresh, ""));
    }
}
