//! Swizzles. A vector has hundreds, so the list holds the usual ones and those that continue what is typed.

use sema::model::{Vector, WordKind};

use super::list::List;
use super::{Completion, CompletionKind};

pub(super) fn add(list: &mut List<'_>, vector: Vector, typed: &str) {
    let model = list.program.model;
    let all_sets = || model.vocabulary().words(WordKind::Swizzle);
    let width = usize::from(vector.width);
    let sets = all_sets().filter(|set| !set.text.starts_with("s0")).filter_map(|set| set.text.get(..width.min(4)));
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
            list.push(list.fit(Some(ty)), item);
        }
    }
    // OpenCL C also numbers components, and takes halves.
    if let Some(digits) = all_sets().find_map(|set| set.text.strip_prefix('s').filter(|rest| rest.starts_with('0'))) {
        let detail = |lanes: usize| {
            let scalar = model.ty(vector.swizzled[0]).name;
            if lanes == 1 { scalar } else { format!("{scalar}{lanes}") }
        };
        let numbered = digits.chars().take(width).map(|digit| (format!("s{digit}"), 1));
        let halves = ["lo", "hi", "even", "odd"].map(|name| (name.to_owned(), width.div_ceil(2)));
        for (name, lanes) in halves.into_iter().chain(numbered).filter(|_| width > 1) {
            let fit = list.fit(vector.swizzled.get(lanes - 1).copied());
            list.push(fit, Completion::new(name, CompletionKind::Member, detail(lanes)));
        }
    }
    list.items.extend(methods);
}
