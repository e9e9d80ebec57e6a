//! "Did you mean", for every language.

/// Past these, many mistakes among many names would take time that grows with the square.
pub(crate) const MOST_NAMES: usize = 4096;
pub(crate) const MOST_PER_ITEM: usize = 20;

/// Which letters a name has, whatever their case. Some characters share a bit.
fn letters(name: &str) -> u32 {
    name.bytes().fold(0, |set, byte| set | 1 << (byte % 32))
}

/// Offers the nearest of `candidates`, if one is near enough to be a slip of the hand.
pub(crate) fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let (tolerance, own) = ((name.len() / 3).min(3), letters(name));
    // Each letter that only one of them has takes an edit, and that is far quicker to count.
    let may_be_near = |candidate: &&str| {
        let lacked = |a: u32, b: u32| (a & !b).count_ones() as usize;
        let of_letters = |other| lacked(own, other).max(lacked(other, own));
        candidate.len().abs_diff(name.len()) <= tolerance && of_letters(letters(candidate)) <= tolerance
    };
    let distance =
        |candidate: &str| if candidate.eq_ignore_ascii_case(name) { 0 } else { strsim::osa_distance(name, candidate) };
    let (distance, nearest) = candidates.into_iter().filter(may_be_near).map(|it| (distance(it), it)).min()?;
    (distance <= tolerance).then(|| format!("did you mean `{nearest}`?"))
}
