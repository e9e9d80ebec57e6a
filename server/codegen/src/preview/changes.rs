//! Which lines of an output an edit changed.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp, DiffTag};

/// After this long, a comparison settles for a coarser answer.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) fn compare<T: std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Instant::now().checked_add(PATIENCE))
}

/// The lines of `new` that `old` lacks. One whose temporaries were only renumbered is not among them.
pub fn changed_lines(old: &str, new: &str) -> Vec<Range<usize>> {
    let steps = compare(&without_ordinals(old), &without_ordinals(new));
    steps
        .iter()
        .filter(|step| matches!(step.tag(), DiffTag::Insert | DiffTag::Replace))
        .map(DiffOp::new_range)
        .collect()
}

fn without_ordinals(text: &str) -> Vec<String> {
    // The digits in the name of a type or a constant say what it is.
    let code = text.find(" = OpFunction ").map_or("", |start| &text[start..]);
    let locals: FxHashSet<&str> =
        code.lines().filter_map(|line| Some(line.trim_start().split_once(" = ")?.0)).collect();
    let is_in_word = |c: char| c == '%' || c == '_' || c.is_ascii_alphanumeric();
    let comparable = |line: &str| {
        let mut kept = String::with_capacity(line.len());
        for piece in line.trim_start().split_inclusive(|c| !is_in_word(c)) {
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
            // SPIRV-Cross writes `_12`, and naga `_e12`.
            let is_temporary = matches!(stem, "_" | "_e") || (stem.ends_with('_') && locals.contains(word));
            kept.extend([if is_temporary { stem.trim_end_matches('_') } else { word }, &piece[word.len()..]]);
        }
        kept
    };
    text.lines().map(comparable).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed<'a>(old: &str, new: &'a str) -> Vec<&'a str> {
        changed_lines(old, new).into_iter().flatten().filter_map(|line| new.lines().nth(line)).collect()
    }

    #[test]
    fn renumbering_is_no_change_but_another_constant_is() {
        let old = "%f = OpFunction %void\n%f_1 = OpLoad %a\n%f_2 = OpFAdd %f_1 %float_2\n%f_3 = OpFMul %f_2 %float_2";
        let new = "%f = OpFunction %void\n%f_1 = OpLoad %b\n%f_2 = OpLoad %a\n%f_3 = OpFAdd %f_2 %float_2\n\
                   %f_4 = OpFMul %f_3 %float_3";
        assert_eq!(changed(old, new), ["%f_1 = OpLoad %b", "%f_4 = OpFMul %f_3 %float_3"]);
    }

    #[test]
    fn other_languages_temporaries_are_ignored_too() {
        assert_eq!(changed("vec2 _12 = a;\nb = _12 * 2;", "vec2 _15 = a;\nb = _15 * 3;"), ["b = _15 * 3;"]);
    }
}
