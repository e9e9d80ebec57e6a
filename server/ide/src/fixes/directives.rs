//! The line that enables an extension, or that includes the file which declares a name.

use std::path::{Component, Path};

use sema::model::{Filter, Traits};
use syntax::TextRange;
use workspace::Diagnostic;

use super::{Change, line_break, quoted};
use crate::program::Program;

const MOST_OFFERED: usize = 5;

pub(super) fn extension(program: &Program<'_>, diagnostic: &Diagnostic) -> Option<Change> {
    let line = quoted(diagnostic.help.as_ref()?)?;
    Some(new_line(program, line, &["version", "extension"], diagnostic.at.range.start))
}

/// Adds a line after the last directive of these kinds that is outside any `#if` and before `limit`.
fn new_line(program: &Program<'_>, line: &str, after: &[&str], limit: u32) -> Change {
    let text = program.text;
    let (mut offset, mut depth) = (0, 0);
    for directive in text.directives.iter().take_while(|directive| text.range(directive.start).start < limit) {
        match text.directive_name(directive) {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            name if depth == 0 && after.contains(&name) && text.parent(directive.start).is_none() => {
                offset = text.next_line_start(text.range(directive.end - 1).end);
            }
            _ => {}
        }
    }
    (format!("Add `{line}`"), TextRange::new(offset, offset), format!("{line}{}", line_break(program)))
}

pub(super) fn includes(program: &Program<'_>, range: TextRange) -> Vec<Change> {
    let (db, name, own) = (program.db, program.text.slice(range), program.files());
    if program.model.include_line("").is_none() {
        return Vec::new();
    }
    let offers_it = |header: &Program<'_>| {
        let is_shader =
            header.functions().iter().any(|it| header.model.entity(it.entity).traits.contains(Traits::ENTRY_POINT));
        let mut visible =
            header.model.visible(header.file, u32::MAX, Filter::new(name)).into_iter().map(|it| it.entity);
        let is_declared_here = |id| header.model.declarations(id).iter().any(|it| it.name.file == header.file);
        !is_shader
            && header.model.vocabulary().language == program.model.vocabulary().language
            && visible.any(|id| header.model.entity(id).name == name && is_declared_here(id))
    };
    let mut candidates = program.project.shaders(db, Some(program.root), |text| text.contains(name));
    candidates.retain(|&file| !own.contains(&file.id(db)) && program.project.read(db, file, offers_it) == Some(true));
    let folder = db.file_by_id(program.file).path(db).parent();
    let folders =
        || folder.into_iter().chain(workspace::options(db, program.root).include_dirs.iter().map(|dir| dir.as_path()));
    let shortest = |header: &Path| folders().map(|folder| relative(header, folder)).min_by_key(String::len);
    let mut paths: Vec<String> = candidates.iter().filter_map(|file| shortest(file.path(db))).collect();
    paths.sort_by_key(String::len);
    let lines = paths.iter().take(MOST_OFFERED).filter_map(|path| program.model.include_line(path));
    lines.map(|line| new_line(program, &line, &["version", "extension", "include", "pragma"], range.start)).collect()
}

fn relative(path: &Path, folder: &Path) -> String {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(path.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    parts.join("/")
}
