//! The smallest edits between two texts that differ only in white space.

use crate::TextRange;
use crate::lines::split_line;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: TextRange,
    pub new_text: String,
}

/// `text` with edits that are in order. It is bytes so that a caller can keep those that are not UTF-8.
pub fn apply(text: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (mut out, mut at) = (Vec::with_capacity(text.len()), 0);
    for edit in edits {
        out.extend_from_slice(&text[at..edit.range.start as usize]);
        out.extend_from_slice(edit.new_text.as_bytes());
        at = edit.range.end as usize;
    }
    out.extend_from_slice(&text[at..]);
    out
}

/// `None` if anything but white space differs.
pub(super) fn between(old: &str, new: &str) -> Option<Vec<Edit>> {
    let run_end = |text: &str, from: usize| {
        from + text.as_bytes()[from..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count()
    };
    let (mut edits, mut in_old, mut in_new) = (Vec::new(), 0, 0);
    loop {
        let (old_end, new_end) = (run_end(old, in_old), run_end(new, in_new));
        if old.as_bytes()[in_old..old_end] != new.as_bytes()[in_new..new_end] {
            push_lines(&mut edits, in_old, old.get(in_old..old_end)?, new.get(in_new..new_end)?);
        }
        match (old.as_bytes().get(old_end), new.as_bytes().get(new_end)) {
            (None, None) => return Some(edits),
            (a, b) if a == b => (in_old, in_new) = (old_end + 1, new_end + 1),
            _ => return None,
        }
    }
}

/// Edits one run of white space line by line, so that a range of lines can take its own edits alone.
fn push_lines(edits: &mut Vec<Edit>, mut at: usize, mut old: &str, mut new: &str) {
    while let (Some((old_line, old_rest)), Some((new_line, new_rest))) = (split_line(old), split_line(new)) {
        push_difference(edits, at, old_line, new_line);
        at += old_line.len();
        (old, new) = (old_rest, new_rest);
    }
    let surplus = old.rfind(['\r', '\n']).map_or(0, |last| last + 1);
    push_difference(edits, at, &old[..surplus], "");
    push_difference(edits, at + surplus, &old[surplus..], new);
}

fn push_difference(edits: &mut Vec<Edit>, at: usize, old: &str, new: &str) {
    if old != new {
        let suffix = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - suffix], &new[..new.len() - suffix]);
        let prefix = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let range = TextRange::new((at + prefix) as u32, (at + old.len()) as u32);
        edits.push(Edit { range, new_text: new[prefix..].to_owned() });
    }
}
