//! What every feature starts from: a program's model, and the text of one of its files.

mod calls;
mod comments;
mod expected;
mod names;
mod switched_off;
mod words;

pub(crate) use calls::Call;
use sema::model::{Entity, Kind, Model, Node, Text, Traits, encloses, text};
use syntax::TextRange;
use syntax::preprocess::{FileId, FileRange};
use workspace::{Db, File};

use crate::Project;

#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub db: &'a dyn Db,
    pub model: &'a dyn Model,
    pub project: &'a Project,
    pub root: File,
    /// The file in question: the root, or one that it includes.
    pub file: FileId,
    pub text: &'a Text,
}

impl<'a> Program<'a> {
    pub fn in_file(&self, file: FileId) -> Program<'a> {
        Program { file, text: text(self.db, self.db.file_by_id(file)), ..*self }
    }

    /// Asks this program, or each stage's if the file holds several.
    pub fn each_stage<T>(&self, ask: impl Fn(&Program<'_>) -> T) -> Vec<T> {
        match workspace::stage_roots(self.db, self.root.whole(self.db)) {
            roots if roots.len() > 1 && self.file == self.root.id(self.db) => {
                roots.iter().filter_map(|&root| self.project.read(self.db, root, &ask)).collect()
            }
            _ => vec![ask(self)],
        }
    }

    pub fn files(&self) -> Vec<FileId> {
        std::iter::once(self.root.id(self.db)).chain(self.model.included_files()).collect()
    }

    pub fn place(&self, range: TextRange) -> FileRange {
        FileRange { file: self.file, range }
    }

    pub fn fenced(&self, code: &str) -> String {
        crate::markdown::block(self.model.vocabulary().language, code)
    }

    /// The file's functions and methods.
    pub fn functions(&self) -> Vec<Node> {
        let (mut pending, mut functions) = (self.model.outline(self.file), Vec::new());
        while let Some(mut node) = pending.pop() {
            pending.append(&mut node.children);
            functions.extend(is_function(&self.model.entity(node.entity)).then_some(node));
        }
        functions
    }

    /// The last function that starts before `offset`: one that lacks its end still counts.
    pub fn function_at(&self, offset: u32) -> Option<Node> {
        let begun = self.functions().into_iter().filter(|node| node.declaration.whole.range.start <= offset);
        begun.max_by_key(|node| node.declaration.whole.range.start)
    }

    pub fn is_switched_off(&self, index: usize) -> bool {
        self.model.inactive(self.file).into_iter().any(|lines| encloses(lines, self.text.range(index)))
    }

    pub fn is_in_comment(&self, offset: u32) -> bool {
        let comments = &self.text.comments;
        let last = comments[..comments.partition_point(|comment| comment.start < offset)].last();
        last.is_some_and(|&comment| {
            let has_ended = offset == comment.end && self.text.slice(comment).starts_with("/*");
            encloses(comment, TextRange::new(offset, offset)) && !has_ended
        })
    }
}

pub(crate) fn is_function(entity: &Entity) -> bool {
    matches!(entity.kind, Kind::Function | Kind::Method)
}

pub(crate) fn is_type(entity: &Entity) -> bool {
    matches!(entity.kind, Kind::Struct | Kind::Type | Kind::Enum)
}

pub(crate) fn is_builtin(entity: &Entity) -> bool {
    entity.traits.contains(Traits::BUILTIN)
}
