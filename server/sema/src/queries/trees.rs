//! Parses items in the program's dialect.

use std::sync::Arc;

use syntax::parser::{Grammar, Words, parse_head};
use syntax::tree::{self, Tree};
use syntax::{Symbol, Token};
use workspace::{Db, File, Item};

use crate::each_item::{OfEach, of_each_items_syntax};
use crate::{Dialect, features};

#[salsa::tracked]
fn item_words<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Words> {
    Arc::new(Words::declared_in(item.head(db)))
}

#[salsa::tracked]
fn words_of_each(db: &dyn Db, file: File) -> OfEach<Arc<Words>> {
    of_each_items_syntax(db, file, item_words)
}

#[salsa::tracked]
fn program_words(db: &dyn Db, file: File) -> Words {
    let mut words = Words::default();
    words_of_each(db, file).iter().for_each(|own| words.extend(own));
    words
}

/// A dialect's grammar, with the program's own types. Only an item that asks of those depends on them.
pub(super) struct Reader<'db> {
    db: &'db dyn Db,
    file: File,
    dialect: &'static dyn Dialect,
}

impl<'db> Reader<'db> {
    pub fn new(db: &'db dyn Db, file: File) -> Reader<'db> {
        Reader { db, file, dialect: features(db, file).dialect() }
    }
}

impl Grammar for Reader<'_> {
    fn is_qualifier(&self, word: &str) -> bool {
        self.dialect.is_qualifier(word)
    }

    fn is_statement(&self, word: &str) -> bool {
        self.dialect.is_statement(word)
    }

    fn has_classes(&self) -> bool {
        self.dialect.has_classes()
    }

    fn has_skia_syntax(&self) -> bool {
        self.dialect.has_skia_syntax()
    }

    fn has_pointers(&self) -> bool {
        self.dialect.has_pointers()
    }

    fn is_contextual(&self, word: &str) -> bool {
        self.dialect.is_contextual(word)
    }

    fn is_type(&self, word: Symbol) -> bool {
        self.dialect.is_type(word) || {
            let words = program_words(self.db, self.file);
            if self.has_pointers() { &words.aliases } else { &words.types }.contains(&word)
        }
    }

    fn is_template(&self, word: Symbol) -> bool {
        self.dialect.is_template(word) || program_words(self.db, self.file).templates.contains(&word)
    }
}

#[salsa::tracked]
pub(super) fn head_tree<'db>(db: &'db dyn Db, item: Item<'db>) -> (Tree, Vec<tree::Declaration>) {
    let tokens: &[Token] = if item.surroundings(db).closes_namespace { &[] } else { item.head(db) };
    parse_head(tokens, &Reader::new(db, item.root(db)))
}
