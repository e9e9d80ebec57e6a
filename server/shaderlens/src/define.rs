//! `NAME[=VALUE]`, as both `-D` and the editor's settings take it.

pub fn parse(text: &str) -> Result<(String, String), String> {
    let (head, value) = text.split_once('=').unwrap_or((text, "1"));
    // A function-like macro has its parameters before the `=`.
    let name = head.split('(').next().unwrap_or_default();
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character == '_' || character.is_alphanumeric());
    if is_name { Ok((head.to_owned(), value.to_owned())) } else { Err(format!("`{text}` does not start with a name")) }
}
