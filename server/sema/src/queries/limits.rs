//! Names that are declared too often to be checked, since each item that mentions one looks at all its declarations.

use rustc_hash::FxHashMap;
use syntax::Symbol;
use workspace::{Db, File, preprocessed};

const MOST_DECLARERS: usize = 2000;
/// Up to so many, the work only grows in step with the program, and mentions are not counted.
const FEW_DECLARERS: usize = 256;
/// Of an item that declares a name and one that mentions it, over all names that have more than a few declarers.
const MOST_PAIRS: usize = if cfg!(test) { 257 * 258 } else { 5_000_000 };

#[derive(PartialEq, Eq)]
pub(crate) struct Crowded {
    /// The index of one that declares it.
    pub item: usize,
    pub message: String,
}

/// Removes them from `declarers`, the costliest first, until the rest is within the limits.
pub(super) fn take_crowded(db: &dyn Db, file: File, declarers: &mut FxHashMap<Symbol, Vec<usize>>) -> Vec<Crowded> {
    let mut crowded: Vec<Crowded> = declarers
        .extract_if(|_, items| items.len() > MOST_DECLARERS)
        .map(|(name, items)| Crowded {
            item: items[MOST_DECLARERS],
            message: format!("`{name}` is declared more than {MOST_DECLARERS} times"),
        })
        .collect();
    let common = declarers.iter().filter(|(_, items)| items.len() > FEW_DECLARERS).map(|(&name, _)| name);
    let mut costs: Vec<(usize, Symbol)> =
        mentioners(db, file, common).map(|(name, count)| (count * declarers[&name].len(), name)).collect();
    costs.sort_by_key(|&(cost, name)| (cost, name.as_str()));
    let mut pairs = 0;
    for (cost, name) in costs {
        pairs += cost;
        if pairs > MOST_PAIRS
            && let Some(items) = declarers.remove(&name)
        {
            let message =
                format!("`{name}` is declared {} times, too many for a program with so many uses", items.len());
            crowded.push(Crowded { item: items[FEW_DECLARERS], message });
        }
    }
    crowded.sort_by(|a, b| (a.item, &a.message).cmp(&(b.item, &b.message)));
    crowded
}

/// How many items mention each name. With no names it reads no tokens, so that the caller outlives edits to bodies.
fn mentioners(db: &dyn Db, file: File, names: impl Iterator<Item = Symbol>) -> impl Iterator<Item = (Symbol, usize)> {
    let mut counts: FxHashMap<Symbol, (usize, Option<usize>)> = names.map(|name| (name, (0, None))).collect();
    let items = if counts.is_empty() { &[][..] } else { &preprocessed(db, file).items };
    for (index, (_, item)) in items.iter().enumerate() {
        for token in item.tokens.iter() {
            if let Some((count, last_item)) = counts.get_mut(&token.text) {
                *count += usize::from(last_item.replace(index) != Some(index));
            }
        }
    }
    counts.into_iter().map(|(name, (count, _))| (name, count))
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
