//! Lines of a user's text, which end in LF, CRLF or a lone CR. `str::lines` does not know the last.

/// The first line with its break, and the rest. `None` if there is no break.
pub(crate) fn split_line(text: &str) -> Option<(&str, &str)> {
    let end = text.find(['\r', '\n'])?;
    Some(text.split_at(end + if text[end..].starts_with("\r\n") { 2 } else { 1 }))
}

/// Without their breaks. There is one more than there are breaks, so the last may be empty.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let starts = std::iter::successors(Some(text), |rest| Some(split_line(rest)?.1));
    starts.map(|rest| &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())])
}

pub fn line_breaks(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(['\r', '\n']).filter_map(|(at, found)| match found {
        "\r" if text[at..].starts_with("\r\n") => Some("\r\n"),
        "\n" if text[..at].ends_with('\r') => None,
        _ => Some(found),
    })
}
