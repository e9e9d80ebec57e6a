//! Decides which of a pipeline's shaders feed which, where there may be several of a stage.

use workspace::Stage;

use super::compare::{Fault, Matching, Side, resources, varyings};

/// The order in which they run.
const ORDER: [Stage; 7] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Task, Stage::Mesh, Stage::Fragment];

/// Two shaders, by their indices among the sides, and what is wrong between them.
pub(super) struct Link {
    pub ends: [usize; 2],
    pub faults: Vec<Fault>,
    /// Either could have been another of its stage.
    pub is_ambiguous: bool,
}

#[derive(Default)]
pub(super) struct Links {
    pub links: Vec<Link>,
    /// Each pair that could run together, with the outputs that it would read. Faults that are left here, rather
    /// than moved to a link, show that the two are no pair.
    pub readings: Vec<([usize; 2], Matching)>,
}

fn rank(stage: Stage) -> Option<usize> {
    ORDER.iter().position(|&other| other == stage)
}

fn may_feed(producer: Stage, consumer: Stage) -> bool {
    use Stage::*;
    matches!(
        (producer, consumer),
        (Vertex, TessControl | TessEval | Geometry | Fragment)
            | (TessControl, TessEval)
            | (TessEval, Geometry | Fragment)
            | (Geometry | Mesh, Fragment)
    )
}

/// Mesh shaders replace all the stages before the fragment shader.
fn may_share_pipeline(earlier: Stage, later: Stage) -> bool {
    rank(earlier).zip(rank(later)).is_some_and(|(earlier, later)| earlier < later)
        && (later == Stage::Fragment || earlier.has_workgroups() == later.has_workgroups())
}

/// The first `count` sides make up the pipeline. The rest only may come between those, and are never blamed.
pub(super) fn link(sides: &[Side<'_>], count: usize) -> Links {
    let stage = |index: usize| sides[index].shader.stage;
    let is_only = |index: usize| (0..count).filter(|&other| stage(other) == stage(index)).count() == 1;
    let is_one_chain = (0..count).all(is_only);
    let is_bypassed = |[producer, consumer]: [usize; 2]| {
        let is_between =
            |it| may_share_pipeline(stage(producer), stage(it)) && may_share_pipeline(stage(it), stage(consumer));
        is_one_chain && producer.max(consumer) < count && (0..count).any(is_between)
    };
    let pairs = || (0..sides.len()).flat_map(|later| (0..sides.len()).map(move |earlier| [earlier, later]));
    let feeds = pairs().filter(|&ends @ [a, b]| a.min(b) < count && may_feed(stage(a), stage(b)) && !is_bypassed(ends));
    let mut readings: Vec<_> = feeds.map(|ends @ [a, b]| (ends, varyings(&sides[a], &sides[b]))).collect();
    readings.sort_by_key(|(_, matching)| (!matching.shares_a_name, matching.faults.len()));

    let fitting: Vec<[usize; 2]> =
        readings.iter().filter(|(_, it)| it.faults.is_empty()).map(|(ends, _)| *ends).collect();
    let mut links = Vec::new();
    for consumer in (0..count).filter(|&consumer| fitting.iter().all(|ends| ends[1] != consumer)) {
        let mut candidates = readings.iter_mut().filter(|([a, b], _)| *a < count && *b == consumer);
        let Some((ends, matching)) = candidates.next() else { continue };
        let is_ambiguous = candidates.next().is_some() || !is_only(consumer);
        // It has nothing in common with a shader that serves another, so its partner is elsewhere.
        let is_stranger = !matching.shares_a_name && fitting.iter().any(|&[a, b]| a == ends[0] && b < count);
        if !is_stranger {
            links.push(Link { ends: *ends, faults: std::mem::take(&mut matching.faults), is_ambiguous });
        }
    }
    for ends @ [a, b] in pairs().filter(|&[a, b]| a.max(b) < count && may_share_pipeline(stage(a), stage(b))) {
        if is_only(a) && is_only(b) {
            links.push(Link { ends, faults: resources(&sides[a], &sides[b]), is_ambiguous: false });
        }
    }
    Links { links, readings }
}
