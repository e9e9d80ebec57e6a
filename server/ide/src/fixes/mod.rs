//! Quick fixes. Each kind answers diagnostics of certain codes, as `sema::model` lists them.

mod directives;
mod names;

use sema::lints;
use sema::model::{Access, Conversion, touches};
use syntax::TextRange;
use workspace::{Diagnostic, File};

use crate::program::Program;
use crate::{Answer, Cancellable, Snapshot, TextEdit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edit: TextEdit,
    /// What it mends.
    pub diagnostic: Diagnostic,
    pub is_preferred: bool,
}

/// Editors ask whenever text is selected, and one fix may take a search of the workspace.
const MOST_DIAGNOSTICS: usize = 32;

/// A title, and the text to put in a range.
type Change = (String, TextRange, String);

impl Snapshot {
    /// For the first diagnostics that touch `range`.
    pub fn fixes(self, file: File, range: TextRange) -> Cancellable<Answer<Vec<Fix>>> {
        self.at(range.start).analyse(file, |program| {
            let mut diagnostics = crate::host::front_end_diagnostics(program.db, program.root);
            diagnostics.extend(lints::diagnostics(program.db, program.root));
            diagnostics.extend(sema::stages::diagnostics(program.db, file));
            diagnostics.retain(|it| it.at.file == program.file && touches(it.at.range, range));
            diagnostics.dedup();
            diagnostics.iter().take(MOST_DIAGNOSTICS).flat_map(|diagnostic| fixes(program, diagnostic)).collect()
        })
    }
}

fn fixes(program: &Program<'_>, diagnostic: &Diagnostic) -> Vec<Fix> {
    let range = diagnostic.at.range;
    let mends = match diagnostic.code.name {
        "unknown-name" => {
            directives::includes(program, range).into_iter().chain(names::nearest(program, range)).collect()
        }
        "unknown-member" => names::nearest(program, range),
        "missing-token" => Vec::from_iter(missing_token(diagnostic)),
        "missing-extension" => Vec::from_iter(directives::extension(program, diagnostic)),
        "type-mismatch" => Vec::from_iter(conversion(program, diagnostic)),
        "unused" | "unused-variable" => Vec::from_iter(removal(program, range)),
        "glsl-habit" => Vec::from_iter(habit(diagnostic)),
        "es2-limit" => Vec::from_iter(version(program, diagnostic)),
        "unreachable-code" => Vec::from_iter(dead_code(program, range)),
        _ => Vec::new(),
    };
    let mend_count = mends.len();
    let can_be_silenced = [lints::codes::ALL, sema::stages::codes::ALL].iter().any(|it| it.contains(&diagnostic.code));
    let silence = can_be_silenced.then(|| silence(program, diagnostic));
    let fix = |(index, (title, range, new_text)): (usize, Change)| Fix {
        title,
        edit: TextEdit { at: program.place(range), new_text },
        diagnostic: diagnostic.clone(),
        is_preferred: index == 0 && mend_count > 0,
    };
    mends.into_iter().chain(silence).enumerate().map(fix).collect()
}

/// What stands between the first pair of backticks.
fn quoted(text: &str) -> Option<&str> {
    text.split('`').nth(1)
}

fn missing_token(diagnostic: &Diagnostic) -> Option<Change> {
    let token = quoted(&diagnostic.message).filter(|token| !token.contains(char::is_alphabetic))?;
    diagnostic.at.range.is_empty().then(|| (format!("Insert `{token}`"), diagnostic.at.range, token.to_owned()))
}

fn habit(diagnostic: &Diagnostic) -> Option<Change> {
    let (help, range) = (diagnostic.help.as_deref()?, diagnostic.at.range);
    if help.starts_with("remove it") {
        return Some(("Remove it".into(), range, String::new()));
    }
    let text = quoted(help.strip_prefix("replace it with ")?)?;
    Some((format!("Replace with `{text}`"), range, text.to_owned()))
}

fn version(program: &Program<'_>, diagnostic: &Diagnostic) -> Option<Change> {
    let line = quoted(diagnostic.help.as_deref()?).filter(|_| !program.text.string.contains("#version"))?;
    Some((format!("Add `{line}`"), TextRange::default(), format!("{line}{}", line_break(program))))
}

fn conversion(program: &Program<'_>, diagnostic: &Diagnostic) -> Option<Change> {
    let (model, range) = (program.model, diagnostic.at.range);
    let wanted = quoted(diagnostic.message.strip_prefix("expected ")?)?;
    let (found, value) = (model.type_of(diagnostic.at)?, program.text.slice(range));
    let expected = program.expected(program.text.index_from(range.start)).types.into_iter();
    let named = model.builtin(wanted).and_then(|id| model.entity(id).ty);
    let target = named.into_iter().chain(expected).find(|&ty| model.ty(ty).name == wanted)?;
    let is_possible = model.conversion(found, target) == Conversion::Explicit;
    is_possible.then(|| (format!("Convert to `{wanted}`"), range, model.converted(value, found, wanted)))
}

fn removal(program: &Program<'_>, name: TextRange) -> Option<Change> {
    let model = program.model;
    let (_, id) = program.name_at(name.start)?;
    let (entity, removed) = (model.entity(id), model.removal(id)?);
    let is_used_outside = |it: &sema::model::Occurrence| {
        it.access != Access::Declare && !sema::model::encloses(removed.range, it.at.range)
    };
    // A block without a name of its own is used through its members.
    let members =
        entity.ty.filter(|_| crate::program::is_type(&entity)).map(|ty| model.members(ty)).unwrap_or_default();
    let is_used =
        |id| model.occurrences_of(&model.entity(id).name).iter().any(|it| it.entity == id && is_used_outside(it));
    let is_free = removed.file == program.file && !is_used(id) && !members.into_iter().any(is_used);
    is_free.then(|| (format!("Remove `{}`", entity.name), program.with_comments(removed.range), String::new()))
}

fn dead_code(program: &Program<'_>, range: TextRange) -> Option<Change> {
    let text = program.text;
    let (first, end) = (text.index_from(range.start), text.index_from(range.end));
    let is_whole_statements = matches!(text.before(first), ";" | "}")
        && matches!(text.before(end), ";" | "}")
        && text.parent(first) == text.parent(end - 1)
        && (first..end).all(|index| text.directive_of(index).is_none());
    is_whole_statements.then(|| ("Remove the unreachable code".into(), program.with_comments(range), String::new()))
}

fn silence(program: &Program<'_>, diagnostic: &Diagnostic) -> Change {
    let text = program.text;
    let start = text.line_start(diagnostic.at.range.start);
    let line = text.slice(TextRange::new(start, text.line_end(start)));
    let indentation = &line[..line.len() - line.trim_start().len()];
    let comment = format!("{indentation}{}{}", lints::silencing_comment(diagnostic.code), line_break(program));
    (format!("Allow `{}` on this line", diagnostic.code.name), TextRange::new(start, start), comment)
}

fn line_break<'a>(program: &Program<'a>) -> &'a str {
    syntax::lines::line_breaks(&program.text.string).next().unwrap_or("\n")
}
