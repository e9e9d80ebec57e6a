//! Files and folders, inside an `#include`.

use syntax::TextRange;
use workspace::includes::configured_places;
use workspace::index::may_be_included;

use super::{Completion, CompletionKind, Completions};
use crate::program::Program;

/// `None` unless the cursor is in an include's path.
pub(super) fn completions(program: &Program<'_>, offset: u32) -> Option<Completions> {
    let (db, text) = (program.db, program.text);
    let line = text.slice(TextRange::new(text.line_start(offset), offset));
    let path = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    let typed = path.strip_prefix(['"', '<']).filter(|typed| !typed.contains(['"', '>']))?;
    let (folder, name) = typed.rsplit_once(['/', '\\']).unwrap_or(("", typed));
    let rest = text.slice(TextRange::new(offset, text.line_end(offset)));
    let end = offset + rest.find(['"', '>', '/', '\\']).unwrap_or(0) as u32;

    let own_path = db.file_by_id(program.file).path(db);
    let folder = folder.replace('\\', "/");
    let mut folders = configured_places(workspace::options(db, program.root), &folder);
    folders.push(own_path.with_file_name("").join(&folder));
    let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let item = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().ok().filter(|it| !it.starts_with('.'))?);
        let kind = if path.is_dir() { CompletionKind::Folder } else { CompletionKind::File };
        let is_wanted = kind == CompletionKind::Folder || (may_be_included(&path) && path != own_path);
        is_wanted.then(|| Completion::new(name, kind, String::new()))
    };
    let mut items: Vec<Completion> = entries.filter_map(item).collect();
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.dedup();
    Some(Completions { replaces: TextRange::new(offset - name.len() as u32, end), items, ..Completions::default() })
}
