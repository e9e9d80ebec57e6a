//! Gathers one result from every item of a program, without salsa visiting every item after every edit.
//!
//! To trust a cached result, salsa walks all that it was computed from, which for a thousand items takes longer than
//! checking the one that was edited. But what is known of an item follows from its own tokens, the program's heads and
//! its features alone. So while the last two stay, only an item with other tokens is asked again. The exception is a
//! program whose bodies take too much effort together, where each depends on those before it.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use syntax::Tokens;
use workspace::{Db, File, Item, items, outline, preprocessed};

use crate::check::MOST_SURPLUS;
use crate::features;
use crate::queries::{excesses, surplus_of_body};

/// In the order of the items.
pub(crate) type OfEach<T> = Arc<Vec<T>>;

struct Gathered<T> {
    /// Those that each result is of.
    tokens: Vec<Tokens>,
    results: OfEach<T>,
    /// That of each body, if the results are of bodies.
    surpluses: Vec<usize>,
    surplus: usize,
}

/// A [`Gathered`] for each question.
type Memory = Mutex<FxHashMap<TypeId, Box<dyn Any + Send>>>;

/// It starts empty whenever a head or a feature changes.
#[salsa::tracked(no_eq)]
fn memory_of_syntax(db: &dyn Db, file: File) -> Memory {
    outline(db, file);
    features(db, file);
    Mutex::default()
}

/// It also does when a name comes to be over its limits, which a mention in any body can bring about.
#[salsa::tracked(no_eq)]
fn memory(db: &dyn Db, file: File) -> Memory {
    memory_of_syntax(db, file);
    excesses(db, file);
    Mutex::default()
}

/// Call it from a query that does nothing else, since that query runs after every edit.
pub(crate) fn of_each_item<T: Answer>(db: &dyn Db, file: File, ask: impl Question<T>) -> OfEach<T> {
    gather(db, file, memory(db, file), ask, surplus_of_body)
}

/// The same, for a question that looks at no body.
pub(crate) fn of_each_head<T: Answer>(db: &dyn Db, file: File, ask: impl Question<T>) -> OfEach<T> {
    gather(db, file, memory(db, file), ask, |_, _| 0)
}

/// The same, for a question that looks up no name. All that parsing and listing names ask must use this one.
pub(crate) fn of_each_items_syntax<T: Answer>(db: &dyn Db, file: File, ask: impl Question<T>) -> OfEach<T> {
    gather(db, file, memory_of_syntax(db, file), ask, |_, _| 0)
}

pub(crate) trait Answer: PartialEq + Clone + Send + Sync + 'static {}
impl<T: PartialEq + Clone + Send + Sync + 'static> Answer for T {}

pub(crate) trait Question<T: 'static>: for<'db> Fn(&'db dyn Db, Item<'db>) -> &'db T + 'static {}
impl<T: 'static, Ask: for<'db> Fn(&'db dyn Db, Item<'db>) -> &'db T + 'static> Question<T> for Ask {}

type Surplus = fn(&dyn Db, Item<'_>) -> usize;

fn gather<T: Answer, Ask: Question<T>>(
    db: &dyn Db,
    file: File,
    memory: &Memory,
    ask: Ask,
    surplus: Surplus,
) -> OfEach<T> {
    let (memory, question) = (|| memory.lock().unwrap_or_else(PoisonError::into_inner), TypeId::of::<Ask>());
    let mut earlier = memory().remove(&question).and_then(|earlier| earlier.downcast::<Gathered<T>>().ok());
    earlier.iter_mut().for_each(|earlier| earlier.update(db, file, &ask, surplus));
    let gathered =
        earlier.filter(|it| it.are_independent()).unwrap_or_else(|| Box::new(Gathered::new(db, file, &ask, surplus)));
    let results = gathered.results.clone();
    if gathered.are_independent() {
        memory().insert(question, gathered);
    }
    results
}

impl<T: Answer> Gathered<T> {
    fn new(db: &dyn Db, file: File, ask: &impl Question<T>, surplus: Surplus) -> Gathered<T> {
        let tokens = preprocessed(db, file).items.iter().map(|(_, item)| item.tokens.clone()).collect();
        let results = Arc::new(items(db, file).iter().map(|&item| ask(db, item).clone()).collect());
        let surpluses = Vec::from_iter(items(db, file).iter().map(|&item| surplus(db, item)));
        Gathered { tokens, results, surplus: surpluses.iter().sum(), surpluses }
    }

    fn update(&mut self, db: &dyn Db, file: File, ask: &impl Question<T>, surplus: Surplus) {
        let (program, items) = (preprocessed(db, file), items(db, file));
        for (index, (_, now)) in program.items.iter().enumerate() {
            if !self.tokens[index].is_same_memory(&now.tokens) {
                let result = ask(db, items[index]);
                if self.results[index] != *result {
                    Arc::make_mut(&mut self.results)[index] = result.clone();
                }
                self.tokens[index] = now.tokens.clone();
                let earlier = std::mem::replace(&mut self.surpluses[index], surplus(db, items[index]));
                self.surplus = self.surplus - earlier + self.surpluses[index];
            }
        }
    }

    fn are_independent(&self) -> bool {
        self.surplus <= MOST_SURPLUS
    }
}
