//! Decides which of a pipeline's shaders feed which, where there may be several of a stage.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use workspace::Stage;

use super::compare::{Fault, Matching, Side, resources, varyings};

/// The order in which they run.
const ORDER: [Stage; 7] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Task, Stage::Mesh, Stage::Fragment];

/// Two shaders, by their indices among the sides, and what is wrong between them.
pub(super) struct Link {
    pub ends: [usize; 2],
    pub faults: Vec<Fault>,
    /// There are several of some stage, so another could have been meant.
    pub is_ambiguous: bool,
}

/// Two shaders of which the first could feed the second.
pub(super) struct Reading {
    pub ends: [usize; 2],
    /// The outputs that would be read, by index.
    pub read: FxHashSet<usize>,
    /// Nothing suggests that the two do not run together.
    pub is_pair: bool,
    pub is_ambiguous: bool,
}

pub(super) struct Links {
    pub links: Vec<Link>,
    pub readings: Vec<Reading>,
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
    let mut matchings: Vec<_> = feeds.map(|ends @ [a, b]| (ends, varyings(&sides[a], &sides[b]))).collect();
    matchings.sort_by_key(|(ends, matching)| {
        let [a, b] = ends.map(|end| sides[end].shader.name.as_str());
        let shared_start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
        (!matching.shares_a_name, matching.faults.len(), Reverse(shared_start))
    });

    let fitting: Vec<_> = matchings.iter().filter(|(_, it)| it.faults.is_empty()).map(|(ends, _)| *ends).collect();
    let mut settled: FxHashSet<usize> = fitting.iter().map(|&[_, consumer]| consumer).collect();
    let (mut links, mut readings) = (Vec::new(), Vec::new());
    for (ends @ [producer, consumer], Matching { faults, read, shares_a_name }) in matchings {
        let (is_within, is_ambiguous) = (producer.max(consumer) < count, !is_one_chain);
        // It has nothing in common with a shader that serves another, so its partner is elsewhere.
        let is_stranger = || !shares_a_name && fitting.iter().any(|&[a, b]| a == producer && b < count);
        let is_pair = is_within && (faults.is_empty() || (settled.insert(consumer) && !is_stranger()));
        links.extend(is_pair.then_some(Link { ends, faults, is_ambiguous }));
        readings.push(Reading { ends, read, is_pair, is_ambiguous });
    }
    for ends @ [a, b] in pairs().filter(|&[a, b]| a.max(b) < count && may_share_pipeline(stage(a), stage(b))) {
        if is_only(a) && is_only(b) {
            links.push(Link { ends, faults: resources(&sides[a], &sides[b]), is_ambiguous: false });
        }
    }
    Links { links, readings }
}
