use ide::format::{Edit, Indent, apply, format_document};
use ide::{Language, TextRange};

pub fn edited(text: &str, edits: &[Edit]) -> String {
    String::from_utf8(apply(text.as_bytes(), edits)).unwrap()
}

pub fn formatted_with(text: &str, language: Language, indent: Indent) -> String {
    edited(text, &format_document(text, language, indent))
}

pub fn formatted(text: &str, language: Language) -> String {
    formatted_with(text, language, Indent::default())
}

pub fn slice(text: &str, range: TextRange) -> &str {
    &text[range.start as usize..range.end as usize]
}
