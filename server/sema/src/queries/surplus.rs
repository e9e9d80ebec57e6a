//! Shares out the [effort](crate::check::MOST_SURPLUS) that a program may take beyond what its length explains.
//!
//! Every item has an equal share. One that needs more gets it, unless those before it have used up the whole. Only
//! such an item comes to depend on the others.

use workspace::{Db, File, Item, items};

use super::environment::aligned_parts;
use super::names::file_scope;
use super::{body, head};
use crate::check::MOST_SURPLUS;

/// The sum over fewer items than this is not worth caching.
const SHORTEST_SPLIT: usize = 16;

/// Heads and bodies are counted apart, since a body may look at later heads.
pub(super) fn allowed(db: &dyn Db, item: Item<'_>, is_body: bool, needed: usize) -> usize {
    let share = equal_share(db, item.root(db));
    if needed <= share || is_used_up_before(db, item, is_body) { share } else { MOST_SURPLUS }
}

pub(crate) fn surplus_of_body(db: &dyn Db, item: Item<'_>) -> usize {
    body(db, item).map_or(0, |body| body.surplus)
}

/// It is rounded, so that a new item seldom changes it.
#[salsa::tracked(returns(copy))]
fn equal_share(db: &dyn Db, file: File) -> usize {
    MOST_SURPLUS / items(db, file).len().next_power_of_two()
}

#[salsa::tracked(returns(copy))]
fn is_used_up_before<'db>(db: &'db dyn Db, item: Item<'db>, is_body: bool) -> bool {
    let file = item.root(db);
    let index = file_scope(db, file).indices.get(&item.key(db)).copied().unwrap_or(0);
    aligned_parts(index).map(|part| surplus_in(db, file, part.start, part.end, is_body)).sum::<usize>() > MOST_SURPLUS
}

#[salsa::tracked(returns(copy))]
fn surplus_in(db: &dyn Db, file: File, start: usize, end: usize, is_body: bool) -> usize {
    if end - start > SHORTEST_SPLIT {
        let middle = start.midpoint(end);
        return surplus_in(db, file, start, middle, is_body) + surplus_in(db, file, middle, end, is_body);
    }
    let surplus = |&item| if is_body { surplus_of_body(db, item) } else { head(db, item).surplus };
    items(db, file).get(start..end).into_iter().flatten().map(surplus).sum()
}

#[cfg(test)]
mod tests {
    use syntax::Severity;
    use workspace::{Database, SourceOptions};

    fn errors(db: &mut Database, name: &str, text: &str) -> Vec<(&'static str, usize)> {
        let file = db.set_text(&std::env::temp_dir().join(name), text);
        let all = crate::diagnostics(db, file).into_iter().filter(|it| it.severity == Severity::Error);
        all.map(|it| (it.code.name, text[..it.at.range.start as usize].matches('\n').count())).collect()
    }

    fn fresh(name: &str, text: &str) -> Vec<(&'static str, usize)> {
        errors(&mut Database::new(SourceOptions::default()), name, text)
    }

    #[test]
    fn what_a_few_tokens_expand_to_is_bounded_over_the_whole_program() {
        let sum = " + 1".repeat(100);
        let textures = String::from_iter((0..100).map(|n| format!("Texture2D t{n}; ")));
        for (name, first, each) in [
            ("a.hlsl", String::new(), "static const float a@[4000] = (float[4000])@;"),
            ("a.hlsl", format!("template <class T> T f(T a) {{ return a{sum}; }}"), "int g@() { return f(@); }"),
            ("a.hlsl", format!("int f(int a = 0{sum}) {{ return a; }}"), "int g@() { return f(); }"),
            ("a.hlsl", format!("struct M {{ {textures} }}; M m; void f(M a) {{}}"), "void g@() { f(m); }"),
            ("a.cl", String::new(), "void g@() { int a[] = { [400] = @ }; }"),
        ] {
            let program = |count: usize| {
                (1..=count).fold(first.clone(), |text, n| text + "\n" + &each.replace('@', &n.to_string()))
            };
            assert_eq!(fresh(name, &program(50)), [], "{each}");
            let found = fresh(name, &program(1000));
            assert!(found.first().is_some_and(|&(_, line)| line > 50), "{each}: {found:?}");
            assert!(found.iter().all(|&(code, _)| code == "limit-exceeded"), "{each}: {found:?}");
        }
    }

    #[test]
    fn one_item_is_bounded_too() {
        let text = format!("void f() {{ {} }}", "(float[4000])1; ".repeat(200));
        assert_eq!(fresh("a.hlsl", &text), [("limit-exceeded", 0)]);
    }

    #[test]
    fn an_edit_of_one_body_changes_what_is_left_for_later_ones() {
        let function = |name: &str, count| format!("void {name}() {{ {} }}\n", "(float[4000])1; ".repeat(count));
        let mut db = Database::new(SourceOptions::default());
        let refused = vec![("limit-exceeded", 2)];
        for (count, expected) in [(1, vec![]), (100, refused.clone()), (1, vec![]), (100, refused)] {
            let text = function("a", count) + &function("b", 100) + &function("c", 100);
            assert_eq!(errors(&mut db, "a.hlsl", &text), expected);
        }
    }
}
