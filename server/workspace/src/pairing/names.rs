//! The word in a file's name that tells its stage, and the rest, which its siblings share.

use crate::Stage;

/// The stages that pass values on, with the words for each.
const WORDS: [(Stage, &[&str]); 7] = [
    (Stage::Vertex, &["vert", "vertex", "vs", "vsh"]),
    (Stage::TessControl, &["tesc", "tcs", "tesscontrol", "hs", "hull"]),
    (Stage::TessEval, &["tese", "tes", "tesseval", "ds", "domain"]),
    (Stage::Geometry, &["geom", "geometry", "gs", "gsh"]),
    (Stage::Task, &["task", "as"]),
    (Stage::Mesh, &["mesh", "ms"]),
    (Stage::Fragment, &["frag", "fragment", "fs", "fsh", "ps", "pixel"]),
];

/// What stands before and after the stage's word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Family(String, String);

/// The last such word counts: `vertex_colours.frag` is a fragment shader.
pub(super) fn split(name: &str) -> Option<(Family, Stage)> {
    let lower = name.to_ascii_lowercase();
    let words = WORDS.iter().flat_map(|&(stage, words)| words.iter().map(move |&word| (stage, word)));
    let found = words.flat_map(|(stage, word)| lower.match_indices(word).map(move |(at, _)| (at, word, stage)));
    let parts =
        found.map(|(at, word, stage)| (&name[..at], &name[at..][..word.len()], &name[at + word.len()..], stage));
    let (before, _, after, stage) = parts
        .filter(|&(before, word, after, stage)| {
            stands_apart(before, word, after) && !is_plain_english(before, word, stage)
        })
        .max_by_key(|(before, ..)| before.len())?;
    Some((Family(before.to_owned(), after.to_owned()), stage))
}

fn stands_apart(before: &str, word: &str, after: &str) -> bool {
    let is_in_capitals = !word.contains(char::is_lowercase);
    let starts = !before.ends_with(char::is_alphabetic) || word.starts_with(char::is_uppercase);
    let ends = !after.starts_with(char::is_alphabetic)
        || (after.starts_with(char::is_uppercase) && (!is_in_capitals || before.is_empty()));
    starts && ends
}

/// `skinned_mesh.glsl` is no mesh shader.
fn is_plain_english(before: &str, word: &str, stage: Stage) -> bool {
    stage.has_workgroups() && !before.ends_with('.') && word.contains(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_siblings(a: &str, b: &str) -> bool {
        split(a).zip(split(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)
    }

    #[test]
    fn siblings_differ_in_the_stage_alone() {
        for (a, b) in [
            ("a.vert", "a.tesc"),
            ("a.vs", "a.fs"),
            ("A.VERT", "A.FRAG"),
            ("a_vert.glsl", "a_frag.glsl"),
            ("a.vert.wgsl", "a.frag.wgsl"),
            ("vs-água.glsl", "fs-água.glsl"),
            ("vertex.glsl", "fragment.glsl"),
            ("skyVertex.glsl", "skyFragment.glsl"),
            ("SSAOVS.hlsl", "SSAOPS.hlsl"),
            ("VSSky.hlsl", "PSSky.hlsl"),
            ("GrassMS.hlsl", "GrassPS.hlsl"),
            ("VertexShader.hlsl", "PixelShader.hlsl"),
            ("vertex_colours.vert", "vertex_colours.frag"),
            ("mesh.mesh", "mesh.frag"),
        ] {
            assert!(are_siblings(a, b), "{a} {b}");
        }
    }

    #[test]
    fn other_names_are_strangers() {
        for (a, b) in [
            ("a.vert", "b.frag"),
            ("a.vert", "a.frag.glsl"),
            ("a.vert", "a.vs"),
            ("invert.glsl", "infrag.glsl"),
            ("vertical.glsl", "fragical.glsl"),
            ("skinned_mesh.glsl", "skinned_frag.glsl"),
        ] {
            assert!(!are_siblings(a, b), "{a} {b}");
        }
    }
}
