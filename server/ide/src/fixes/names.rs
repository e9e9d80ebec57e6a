//! The names that a misspelt one may have been meant for.

use sema::model::{Filter, WordKind};
use syntax::TextRange;

use super::Change;
use crate::completion::builtin_names;
use crate::program::Program;

const MOST_OFFERED: usize = 3;

pub(super) fn nearest(program: &Program<'_>, range: TextRange) -> Vec<Change> {
    let (model, written) = (program.model, program.text.slice(range));
    let index = program.text.index_from(range.start);
    let (ids, builtins) = program.qualified_names(index).map(|ids| (ids, Vec::new())).unwrap_or_else(|| {
        let visible = model.visible(program.file, range.start, Filter::default());
        (visible.into_iter().map(|it| it.entity).collect(), builtin_names(program))
    });
    let types = model.vocabulary().words(WordKind::Type).filter(|_| !program.is_qualified(index));
    let fixed = builtins.into_iter().chain(types.map(|word| word.text.as_str()));
    let names = ids.into_iter().map(|id| model.entity(id).name).chain(fixed.map(str::to_owned));
    // Letter case only decides between names that are otherwise as near.
    let distance = |name: &str| {
        (strsim::osa_distance(&name.to_lowercase(), &written.to_lowercase()), strsim::osa_distance(name, written))
    };
    let mut near: Vec<_> = names.map(|name| (distance(&name), name)).collect();
    near.retain(|((distance, _), name)| *distance <= (written.len() / 3).min(3) && name != written);
    near.sort();
    near.dedup();
    let best = near.first().map_or((0, 0), |(distance, _)| *distance);
    let nearest = near.into_iter().take_while(|(distance, _)| *distance == best).take(MOST_OFFERED);
    nearest.map(|(_, name)| (format!("Change to `{name}`"), range, name)).collect()
}
