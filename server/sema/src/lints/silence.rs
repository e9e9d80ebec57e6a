//! `// shaderlens: allow(CODE)` on a lint's line or alone on the line above, and `allow-file(CODE)` anywhere.

use syntax::{Code, Encoding};
use workspace::{Db, Diagnostic};

const FOR_LINE: &str = "shaderlens: allow(";
const FOR_FILE: &str = "shaderlens: allow-file(";

pub fn silencing_comment(code: &Code) -> String {
    format!("// {FOR_LINE}{})", code.name)
}

fn allowed<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    let lists = text.split(marker).skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

/// `lints` all lie in one file.
pub(crate) fn unsilenced(db: &dyn Db, lints: &[Diagnostic]) -> Vec<Diagnostic> {
    let Some(first) = lints.first() else { return Vec::new() };
    let source = db.file_by_id(first.at.file).source(db);
    let text = source.text();
    let everywhere: Vec<&str> = allowed(&text, FOR_FILE).collect();
    let is_silenced = |lint: &Diagnostic| {
        let line = source.position(lint.at.range.start, Encoding::Utf8).line;
        let text_of = |line| source.line(line).map(|(_, text)| text.trim_start());
        let above =
            line.checked_sub(1).and_then(text_of).filter(|text| text.starts_with("//") || text.starts_with("/*"));
        let near = text_of(line).into_iter().chain(above).flat_map(|text| allowed(text, FOR_LINE));
        near.chain(everywhere.iter().copied()).any(|name| name == lint.code.name)
    };
    lints.iter().filter(|lint| !is_silenced(lint)).cloned().collect()
}
