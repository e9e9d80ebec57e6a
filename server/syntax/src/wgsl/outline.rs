//! A file as a list of items, made from the list before the edit.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::LexedItem;
use crate::preprocess::FileId;
use crate::{Anchor, ItemKey, MOST_ITEMS, TextRange, TokenRange};

/// A file of WGSL, read either as its defines select or with all branches at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);

impl ModuleId {
    pub fn new(file: FileId, has_all_branches: bool) -> ModuleId {
        ModuleId(file.0 << 1 | u32::from(has_all_branches))
    }

    pub fn file(self) -> FileId {
        FileId(self.0 >> 1)
    }

    pub fn has_all_branches(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedItem {
    pub key: ItemKey,
    pub start: u32,
    pub lexed: Arc<LexedItem>,
}

impl PlacedItem {
    /// An empty range of tokens stands at the end of the token before it.
    pub fn range(&self, tokens: TokenRange) -> TextRange {
        let ranges = &self.lexed.ranges;
        let end = ranges[..ranges.len().min(tokens.end as usize)].last().map(|last| last.end);
        let first = ranges.get(tokens.start as usize).map(|first| first.start);
        let end = end.or(first).unwrap_or(0);
        TextRange::new(first.map_or(end, |start| start.min(end)), end).shifted(self.start)
    }
}

#[derive(Debug, Default)]
pub struct Outline {
    pub module: ModuleId,
    pub text: Arc<String>,
    pub items: Vec<PlacedItem>,
    indices: FxHashMap<ItemKey, usize>,
}

impl Outline {
    pub fn empty(module: ModuleId) -> Outline {
        Outline { module, ..Outline::default() }
    }

    /// A newer text of the same module. `previous` otherwise only saves lexing what the two texts share.
    pub fn new(text: impl Into<Arc<String>>, previous: &Outline) -> Outline {
        let text = text.into();
        let unchanged = Unchanged::between(&previous.text, &text);
        let is_untouched = |item: &&PlacedItem| item.start + item.lexed.examined <= unchanged.prefix;
        let mut lexed: Vec<_> = previous.items.iter().take_while(is_untouched).map(|item| item.lexed.clone()).collect();
        let mut start: u32 = lexed.iter().map(|item| item.length()).sum();
        // The one item too many is reported, and the rest are left out.
        while lexed.len() <= MOST_ITEMS {
            let remaining = text.len() as u32 - start;
            if remaining <= unchanged.suffix
                && previous.items.len() <= MOST_ITEMS
                && let old_start = previous.text.len() as u32 - remaining
                && let Ok(index) = previous.items.binary_search_by_key(&old_start, |item| item.start)
            {
                lexed.extend(previous.items[index..].iter().map(|item| item.lexed.clone()));
                break;
            }
            let Some(item) = LexedItem::first_of(&text[start as usize..]) else { break };
            start += item.length();
            lexed.push(Arc::new(item));
        }
        Outline::of_items(previous.module, text, lexed)
    }

    fn of_items(module: ModuleId, text: Arc<String>, lexed: Vec<Arc<LexedItem>>) -> Outline {
        let mut counts = FxHashMap::with_capacity_and_hasher(lexed.len(), Default::default());
        let mut end = 0;
        let place = |lexed: Arc<LexedItem>| {
            let count = counts.entry(lexed.name).or_insert(0);
            let (key, start) = (ItemKey { name: lexed.name, ordinal: *count, module }, end);
            *count += 1;
            end += lexed.length();
            PlacedItem { key, start, lexed }
        };
        let items: Vec<PlacedItem> = lexed.into_iter().map(place).collect();
        let indices = items.iter().enumerate().map(|(index, item)| (item.key, index)).collect();
        Outline { module, text, items, indices }
    }

    pub fn index_of(&self, key: ItemKey) -> Option<usize> {
        self.indices.get(&key).copied()
    }

    pub fn locate(&self, anchor: Anchor) -> Option<TextRange> {
        Some(self.items[self.index_of(anchor.item)?].range(anchor.tokens))
    }
}

/// How many bytes two texts share at their start and, apart from those, at their end.
#[derive(Clone, Copy, Debug)]
pub struct Unchanged {
    pub prefix: u32,
    pub suffix: u32,
}

impl Unchanged {
    pub fn between(old: &str, new: &str) -> Unchanged {
        // Whole blocks compare many times faster than single bytes.
        const BLOCK: usize = 256;
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
        let prefix = blocks + old[blocks..].iter().zip(&new[blocks..]).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[prefix..], &new[prefix..]);
        let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count() * BLOCK;
        let [old, new] = [old, new].map(|text| text[..text.len() - blocks].iter().rev());
        let bytes = old.zip(new).take_while(|(a, b)| a == b).count();
        Unchanged { prefix: prefix as u32, suffix: (blocks + bytes) as u32 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn names(text: &str) -> Vec<&'static str> {
        Outline::new(text.to_owned(), &Outline::default()).items.iter().map(|item| item.key.name.as_str()).collect()
    }

    #[test]
    fn a_mistake_stays_inside_its_item() {
        assert_eq!(names("const a = 1\n@id(1) override b: u32;"), ["a", "b"]);
        assert_eq!(names("fn f() {\n  if x {\n}\nvar<private> g: u32;\n@compute fn h() {}"), ["f", "g", "h"]);
        assert_eq!(names("fn f() {\n  if x\n    y();\n  }\n  var z = 1;\n}\nconst c = 1;"), ["f", "c"]);
        assert_eq!(names("fn f() {\n  let a = 1;\nconst b = 2;"), ["f", "b"]);
        assert_eq!(names("void f() {\n  let a = 1;\n}\nconst b = 2;"), ["", "b"]);
        assert_eq!(names("struct S { a: u32,\nvar<private> v: S;"), ["S", "v"]);
    }

    #[test]
    fn an_edit_keeps_the_other_items() {
        let text = "const a = 1;\nconst b = 2;\nconst c = 333;\nconst d = 4;";
        let before = Outline::new(text.to_owned(), &Outline::default());
        let after = Outline::new(text.replace("333", "3"), &before);
        let kept: Vec<_> =
            before.items.iter().zip(&after.items).map(|(a, b)| Arc::ptr_eq(&a.lexed, &b.lexed)).collect();
        assert_eq!(kept, [true, true, false, true]);
    }

    const PIECES: &str = r#"(fn f\(\) |var |a|;|\{|\n\}\n| \}|/\*|\*/|//|\n|é|@b|<|>|=|#|"| ){0,12}"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn edits_give_the_items_of_a_fresh_start(edits in prop::collection::vec((0..200usize, 0..9usize, PIECES), 1..12)) {
            let mut outline = Outline::default();
            for (at, length, replacement) in edits {
                let mut text = outline.text.to_string();
                let start = text.floor_char_boundary(at % (text.len() + 1));
                text.replace_range(start..text.floor_char_boundary(start + length), &replacement);
                outline = Outline::new(text.clone(), &outline);
                prop_assert_eq!(&outline.items, &Outline::new(text, &Outline::default()).items);
            }
        }
    }
}
