//! Swizzles. A vector has hundreds, so the list holds the usual ones and those that continue what is typed.

use sema::model::{Vector, WordKind};

use super::{Completion, CompletionKind, List};

pub(super) fn add(list: &mut List<'_>, vector: Vector, typed: &str) {
    let model = list.program.model;
    let sets = model.vocabulary().words(WordKind::Swizzle).filter_map(|set| set.text.get(..vector.width.into()));
    let mut swizzles: Vec<String> = Vec::new();
    for letters in sets.filter(|letters| typed.chars().all(|letter| letters.contains(letter))) {
        swizzles.extend((!typed.is_empty()).then(|| typed.to_owned()));
        if typed.is_empty() {
            swizzles.extend(letters.chars().map(String::from));
        }
        // Runs of neighbouring components, such as `xy`, `xyz` and `zw`.
        for length in 2..=letters.len() {
            let runs = (0..=letters.len() - length).filter_map(|start| letters.get(start..start + length));
            swizzles.extend(runs.filter(|run| run.starts_with(typed)).map(str::to_owned));
        }
        swizzles.extend(letters.chars().map(|letter| format!("{typed}{letter}")));
    }
    let methods = std::mem::take(&mut list.items);
    for swizzle in swizzles {
        if let Some(&ty) = vector.swizzled.get(swizzle.len() - 1) {
            let item = Completion::new(swizzle, CompletionKind::Member, model.ty(ty).name);
            list.items.push((list.fit(Some(ty)), item));
        }
    }
    list.items.extend(methods);
}
