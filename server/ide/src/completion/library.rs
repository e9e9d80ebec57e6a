//! The built-ins and fixed words that stand wherever a name does.
//!
//! They are most of any list, and edits seldom change them. So their items are made once for each [`Environment`].

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use sema::model::{Conversion, Environment, Letters, Model, TypeId, WordKind};
use syntax::Symbol;

use super::items::{self, Subject};
use super::{Completion, CompletionKind};
use crate::program::{Program, is_builtin};

const LIBRARIES_KEPT: usize = 8;
const TYPES_KEPT: usize = 256;

pub(super) struct Library {
    environment: Environment,
    /// The built-ins in the order of their names, and then the words.
    pub entries: Vec<Entry>,
    /// By the name of a type, how well each entry suits it.
    fits: Mutex<FxHashMap<String, Arc<[Conversion]>>>,
}

pub(super) struct Entry {
    pub label: &'static str,
    pub letters: Letters,
    pub kind: CompletionKind,
    pub snippet: Option<&'static str>,
    pub subject: Subject,
    pub starts_values: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Those of [`Model::builtins`], which would read the whole library again.
pub(crate) fn builtin_names(program: &Program<'_>) -> Vec<&'static str> {
    let library = Library::of(program);
    library.entries.iter().filter(|entry| matches!(entry.subject, Subject::Builtin)).map(|entry| entry.label).collect()
}

impl Entry {
    fn new(item: Completion, subject: Subject, starts_values: bool) -> Entry {
        let lasting = |text: &str| Symbol::new(text).as_str();
        let (label, snippet) = (lasting(&item.label), item.snippet.as_deref().map(lasting));
        Entry { label, letters: Letters::of(label), kind: item.kind, snippet, subject, starts_values }
    }

    /// Its type, or what each of its overloads gives.
    fn types(&self, model: &dyn Model) -> Vec<TypeId> {
        let has_type = matches!(self.subject, Subject::Builtin) || self.kind == CompletionKind::Type;
        let Some(id) = has_type.then(|| model.builtin(self.label)).flatten() else { return Vec::new() };
        if self.kind != CompletionKind::Function {
            return Vec::from_iter(model.entity(id).ty);
        }
        // The program's own overloads are no part of its environment.
        model.overloads(id).into_iter().map(|it| model.entity(it)).filter(is_builtin).filter_map(|it| it.ty).collect()
    }

    /// A type's name suits only that very type.
    fn fit(&self, model: &dyn Model, own: &[TypeId], wanted: TypeId) -> Conversion {
        let worst = if self.kind == CompletionKind::Type { Conversion::Same } else { Conversion::Implicit };
        let best = own.iter().map(|&ty| model.conversion(ty, wanted)).min();
        best.filter(|&best| best <= worst).unwrap_or(Conversion::None)
    }
}

impl Library {
    pub fn of(program: &Program<'_>) -> Arc<Library> {
        // The newest is last.
        static KEPT: Mutex<Vec<Arc<Library>>> = Mutex::new(Vec::new());
        let environment = program.model.environment();
        let known = lock(&KEPT).iter().find(|it| it.environment == environment).cloned();
        known.unwrap_or_else(|| {
            let library = Arc::new(Library::new(program, environment));
            let mut kept = lock(&KEPT);
            if kept.len() == LIBRARIES_KEPT {
                kept.remove(0);
            }
            kept.push(library.clone());
            library
        })
    }

    fn new(program: &Program<'_>, environment: Environment) -> Library {
        let (model, stage) = (program.model, program.model.stage());
        let builtin = |id| Entry::new(items::of_entity(model, id, model.entity(id), true), Subject::Builtin, true);
        let mut entries = Vec::from_iter(model.builtins().into_iter().map(builtin));
        for section in program.common_sections() {
            let is_disabled = |item: &Completion| section.kind == WordKind::Type && model.is_disabled_type(&item.label);
            let words = items::of_section(section, stage).filter(|(item, _)| !is_disabled(item));
            entries.extend(words.map(|(item, subject)| Entry::new(item, subject, section.starts_values)));
        }
        Library { environment, entries, fits: Mutex::default() }
    }

    /// For each entry, the best for any of the types.
    pub fn fits(&self, model: &dyn Model, expected: &[TypeId]) -> Vec<Conversion> {
        let types = std::cell::LazyCell::new(|| Vec::from_iter(self.entries.iter().map(|entry| entry.types(model))));
        let mut best = vec![Conversion::None; self.entries.len()];
        for &wanted in expected {
            let name = model.ty(wanted).name;
            let known = lock(&self.fits).get(&name).cloned();
            let fits = known.unwrap_or_else(|| {
                let fits: Arc<[_]> =
                    self.entries.iter().zip(&*types).map(|(entry, own)| entry.fit(model, own, wanted)).collect();
                let mut kept = lock(&self.fits);
                if kept.len() == TYPES_KEPT {
                    kept.clear();
                }
                kept.insert(name, fits.clone());
                fits
            });
            best.iter_mut().zip(&*fits).for_each(|(best, &fit)| *best = fit.min(*best));
        }
        best
    }
}
