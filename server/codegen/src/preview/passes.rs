//! The optimiser's steps, and what one of them changes.

use std::fmt::Write;
use std::sync::atomic::AtomicBool;

use ir::{Listing, NO_POSITION};
use opt::Step;
use similar::{DiffOp, DiffTag};

use super::changes::compare;
use super::poll;
use crate::{Artifact, Failure, Job, Optimisation, emit};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 3;

impl Job {
    /// Every run of a pass in the usual pipeline. The program must not have been prepared for that pipeline.
    pub fn steps(self, cancelled: &AtomicBool) -> Result<Vec<Step>, Failure> {
        let (mut linked, request) = self.link()?;
        let options = opt::Options { cancelled: &poll(cancelled), preserve_bindings: request.preserve_bindings };
        Ok(Step::trace(&mut linked.module, usize::MAX, options)?)
    }

    /// What the pass at the request's checkpoint does, as a unified diff of listings.
    pub fn diff(self, cancelled: &AtomicBool) -> Result<Artifact, Failure> {
        let (linked, request) = self.link()?;
        let Optimisation::Until(checkpoint) = request.optimisation else {
            return Err(Failure::BadRequest("a diff needs a pass".into()));
        };
        let options = opt::Options { cancelled: &poll(cancelled), preserve_bindings: request.preserve_bindings };
        let earlier = checkpoint.steps_before(&linked.module, options)?;
        let (mut before, mut after) = (linked.module.clone(), linked.module.clone());
        Step::trace(&mut before, earlier, options)?;
        Step::trace(&mut after, earlier + 1, options)?;
        let Listing { text, positions, .. } = unified(&Listing::pair(&before, &after));
        Ok(Artifact::Text(text, if request.source_map { emit::source_runs(&positions, &linked) } else { Vec::new() }))
    }
}

fn unified(listings: &[Listing; 2]) -> Listing {
    let lines = listings.each_ref().map(|listing| listing.text.lines().collect::<Vec<_>>());
    let mut diff = Listing::default();
    for hunk in similar::group_diff_ops(compare(&lines[0], &lines[1]), CONTEXT) {
        let [old, new] = [DiffOp::old_range, DiffOp::new_range].map(|range| {
            let start = hunk.iter().map(range).find(|lines| !lines.is_empty()).map_or(0, |lines| lines.start + 1);
            format!("{start},{}", hunk.iter().map(|step| range(step).len()).sum::<usize>())
        });
        _ = writeln!(diff.text, "@@ -{old} +{new} @@");
        diff.positions.push(NO_POSITION);
        for (tag, old, new) in hunk.iter().map(DiffOp::as_tag_tuple) {
            let parts = if tag == DiffTag::Equal { [('-', 0..0), (' ', new)] } else { [('-', old), ('+', new)] };
            for (side, (sign, range)) in parts.into_iter().enumerate() {
                for line in range {
                    _ = writeln!(diff.text, "{sign}{}", lines[side][line]);
                    diff.positions.push(listings[side].positions.get(line).copied().unwrap_or(NO_POSITION));
                }
            }
        }
    }
    if diff.text.is_empty() {
        diff.text.push_str("The pass changes nothing here.\n");
    }
    diff
}
