//! The branches that are switched off: their lines, and the declarations in them that stand for one thing.

use syntax::preprocess::FileId;
use syntax::wgsl::ModuleId;
use syntax::{ItemKey, Symbol, TextRange};

use super::entities::Inner;
use super::{Analysis, Thing};
use crate::model::{Declaration, text};
use crate::wgsl::checked::{Local, Target};
use crate::wgsl::queries::{self, Item};
use crate::wgsl::types::Ty;

impl<'db> Analysis<'db> {
    /// Blanks before and after are taken in where that makes whole lines.
    pub(super) fn inactive_lines(&self, file: FileId) -> Vec<TextRange> {
        let widen = |range: &TextRange| {
            let text = text(self.db, self.db.file_by_id(file));
            let is_blank = |start, end| text.slice(TextRange::new(start, end)).trim().is_empty();
            let (first, last) = (text.line_start(range.start), text.line_start(range.end));
            let start = if is_blank(first, range.start) { first } else { range.start };
            let end = match text.line_end(range.end) {
                _ if is_blank(last, range.end) => last.max(start),
                end if is_blank(range.end, end) => text.next_line_start(end),
                _ => range.end,
            };
            TextRange::new(start, end)
        };
        self.selected(file).left_out(self.db).iter().map(widen).filter(|range| !range.is_empty()).collect()
    }

    /// The items of that name in every branch of its file.
    fn namesakes(&self, key: ItemKey) -> impl Iterator<Item = Item<'db>> {
        let module = ModuleId::new(key.module.file(), true);
        (0..).map_while(move |ordinal| self.item(ItemKey { name: key.name, ordinal, module }))
    }

    fn local_namesakes(&self, function: ItemKey, index: u32) -> Option<Vec<Thing>> {
        let name = match self.inner(function, index)? {
            Inner::Parameter(_, parameter) => parameter.name,
            Inner::Local(local) => local.name,
        };
        // Two locals share a scope if their scopes end at one place.
        let end =
            |key, local: &Local| self.locate(syntax::Anchor { item: key, tokens: local.scope }).map(|it| it.range.end);
        let locals = |item| queries::body(self.db, item).map_or(&[][..], |body| &body.checked.locals);
        let own = end(function, locals(self.item(function)?).get(index as usize)?);
        let mut found = Vec::new();
        for item in self.namesakes(function) {
            let key = item.key(self.db);
            let alike = locals(item).iter().zip(0..).filter(|(local, _)| local.name == name && end(key, local) == own);
            found.extend(alike.map(|(_, index)| Thing { function: Some(key), ..Thing::of(Target::Local(index)) }));
        }
        Some(found)
    }

    fn member_namesakes(&self, owner: ItemKey, name: Symbol) -> Vec<Thing> {
        let members = |ty: Ty| {
            let alike = ty.members().iter().zip(0..).filter(move |(member, _)| member.name == name);
            alike.map(move |(_, index)| Thing::of(Target::Member(ty, index)))
        };
        self.namesakes(owner).flat_map(|item| members(queries::global(self.db, item).ty)).collect()
    }

    /// Its own first. Those of other branches count as definitions only if its own is switched off too.
    pub(super) fn declarations_in_all_branches(&self, thing: Thing) -> Vec<Declaration> {
        let Some(own) = self.declaration(thing) else { return Vec::new() };
        let module = self.selected(own.name.file);
        let others = match thing.target {
            _ if !module.markup(self.db).has_branches() => Vec::new(),
            Target::Global(key) => self.namesakes(key).map(|it| Thing::of(Target::Global(it.key(self.db)))).collect(),
            Target::Member(Ty::Struct(definition), index) => (definition.item)
                .map(|owner| self.member_namesakes(owner, definition.members[index as usize].name))
                .unwrap_or_default(),
            Target::Local(index) => thing.function.and_then(|it| self.local_namesakes(it, index)).unwrap_or_default(),
            _ => Vec::new(),
        };
        let is_definition = module.is_left_out(self.db, own.name.range.start);
        let others = others.into_iter().filter_map(|other| self.declaration(other)).filter(|it| it.name != own.name);
        std::iter::once(own).chain(others.map(|other| Declaration { is_definition, ..other })).collect()
    }
}
