//! The names that a misspelt one may have been meant for.

use sema::model::{Filter, WordKind};
use syntax::TextRange;

use super::Change;
use crate::program::Program;

const MOST_OFFERED: usize = 3;

pub(super) fn nearest(program: &Program<'_>, range: TextRange) -> Vec<Change> {
    let (model, written) = (program.model, program.text.slice(range));
    let index = program.text.index_from(range.start);
    let ids = program.qualified_names(index).unwrap_or_else(|| {
        let visible = model.visible(program.file, range.start, Filter::default()).into_iter().rev();
        visible.map(|it| it.entity).chain(model.builtins()).collect()
    });
    let types = model.vocabulary().words(WordKind::Type).filter(|_| !program.is_qualified(index));
    let names = ids.into_iter().map(|id| model.entity(id).name).chain(types.map(|word| word.text.clone()));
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
