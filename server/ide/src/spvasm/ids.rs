//! Where an id is mentioned, and renaming it.

use codegen::spirv_source::AssembledText;
use ir::Id;
use ir::assemble::{Token, TokenKind};
use syntax::TextRange;

use super::instruction::id_of;
use crate::{Occurrence, Refusal, TextEdit};

fn id_at(text: &AssembledText, offset: usize) -> Result<(&Token, Id), Refusal> {
    // A comment may touch the id that ends at the cursor.
    let mut touching = [offset, offset.saturating_sub(1)].into_iter().filter_map(|at| text.assembly.token_at(at));
    let found = touching.find_map(|token| id_of(token).filter(|_| offset <= token.range.end).map(|id| (token, id)));
    found.ok_or_else(|| Refusal("only an id, such as `%main`, can be renamed".into()))
}

pub(crate) fn occurrences(text: &AssembledText, offset: usize) -> Vec<Occurrence> {
    let Ok((_, id)) = id_at(text, offset) else { return Vec::new() };
    let describe = |token: &Token| Occurrence {
        at: text.at(&token.range),
        is_definition: token.kind == TokenKind::Definition(id),
        is_write: token.kind == TokenKind::Definition(id),
    };
    text.assembly.occurrences(id).map(describe).collect()
}

/// The name without its `%`.
pub(crate) fn prepare_rename(text: &AssembledText, offset: usize) -> Result<TextRange, Refusal> {
    id_at(text, offset).map(|(token, _)| text.at(&(token.range.start + 1..token.range.end)).range)
}

/// `new_name` may have its `%` or not.
pub(crate) fn rename(text: &AssembledText, offset: usize, new_name: &str) -> Result<Vec<TextEdit>, Refusal> {
    let (_, id) = id_at(text, offset)?;
    let name = new_name.strip_prefix('%').unwrap_or(new_name);
    // Our assembler also takes `.` and `-`, but `spirv-as` does not.
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(Refusal(format!("`{new_name}` is not a name for an id: use ASCII letters, digits and `_`")));
    }
    let new_text = format!("%{name}");
    if (0..).zip(&text.assembly.id_names).any(|(other, spelling)| other != id && *spelling == new_text) {
        return Err(Refusal(format!("`{new_text}` is already the name of another id")));
    }
    let edit = |token: &Token| TextEdit { at: text.at(&token.range), new_text: new_text.clone() };
    Ok(text.assembly.occurrences(id).map(edit).collect())
}
