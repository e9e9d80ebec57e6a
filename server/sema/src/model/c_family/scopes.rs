//! The names in scope at a place.
//!
//! Scopes are read from the brackets rather than from the tree, which a half-written statement upsets.

use rustc_hash::FxHashSet;
use syntax::preprocess::FileId;
use syntax::{Symbol, TextRange, TokenKind};

use super::CFamily;
use super::definitions::with_bases;
use super::things::Thing;
use crate::definitions::Ambient;
use crate::model::{Filter, Kind, Model, Visible};
use crate::queries::declarations;
use crate::scope::Scope;

impl CFamily<'_> {
    pub(super) fn in_scope(&self, file: FileId, offset: u32, filter: Filter<'_>) -> Vec<Visible> {
        let start_in_file = |item| self.item_extent(item).filter(|at| at.file == file).map(|at| at.range.start);
        let later = self.program.items_near(file, TextRange::new(offset, u32::MAX));
        let next = later.into_iter().find(|&item| start_in_file(item).is_some_and(|start| start >= offset));
        let begun = (0..next.unwrap_or(self.items.len())).rfind(|&item| start_in_file(item).is_some());
        let current = begun.filter(|&item| self.is_open_at(item, offset));
        let after_last = if file == self.root.id(self.db) { None } else { begun.map(|item| item + 1) };
        let end = current.or(next).or(after_last).unwrap_or(self.items.len());

        let own = current.map(|item| self.declared_around(item, offset)).unwrap_or_default();
        let function = own.iter().rev().find_map(|it| match self.thing(it.entity) {
            Thing::Function(signature) => Some(signature),
            _ => None,
        });
        // The item that opens a namespace is not inside it, and the one that closes it is.
        let neighbour =
            current.filter(|&item| self.tokens(item).last().is_none_or(|it| it.kind != TokenKind::OpenBrace)).or(next);
        let namespace = neighbour.and_then(|item| Scope::namespace(self.items[item].surroundings(self.db).namespace));
        let paths = self.open_paths(function.as_ref().and_then(|it| it.scope).or(namespace), end);

        let mut visible = self.macros_before(file, offset);
        let earlier = declarations(self.db, self.root).take(end).flat_map(|declared| &declared.definitions);
        let reachable =
            earlier.filter(|definition| paths.contains(&definition.scope) && filter.passes(definition.name.as_str()));
        visible.extend(reachable.map(|definition| Visible { entity: self.id(Thing::defined(definition)), depth: 0 }));
        if let Some((receiver, function)) = function.and_then(|it| Some((it.receiver?, it))) {
            // Just outside the parameters, which lie one bracket deeper if the method stands in its class.
            let depth =
                own.iter().find(|it| it.entity == self.id(Thing::Function(function.clone()))).map_or(0, |it| it.depth);
            visible.extend(self.members_of(receiver).into_iter().map(|it| Visible { entity: self.id(it), depth }));
        }
        visible.extend(own);
        let mut seen = FxHashSet::default();
        visible.retain(|it| seen.insert(it.entity));
        visible
    }

    /// The scopes whose names need no `::` inside `scope`, after the first `count` items.
    fn open_paths(&self, scope: Option<Scope>, count: usize) -> Vec<Symbol> {
        let around = scope.into_iter().flat_map(Scope::outwards).flat_map(with_bases);
        let mut paths: Vec<Symbol> = around.map(|scope| scope.path).chain([Symbol::empty()]).collect();
        for ambient in declarations(self.db, self.root).take(count).flat_map(|declared| &declared.ambient) {
            if let Ambient::Using { within, namespace } = ambient
                && paths.contains(within)
            {
                paths.push(namespace.path);
            }
        }
        paths
    }

    /// An item that lacks its end goes on until the next one.
    fn is_open_at(&self, item: usize, offset: u32) -> bool {
        let (tokens, brackets) = (self.tokens(item), self.brackets(item));
        let last = tokens.len() - 1;
        let is_closed = brackets.parent(last).is_none()
            && matches!(tokens[last].kind, TokenKind::Semicolon | TokenKind::CloseBrace);
        !is_closed || self.item_extent(item).is_some_and(|at| offset < at.range.end)
    }

    fn macros_before(&self, file: FileId, offset: u32) -> Vec<Visible> {
        let is_earlier = |define: &super::macros::Define<'_>| define.file != file || define.at().range.end < offset;
        let written =
            self.defines().iter().filter(|(_, defines)| defines.iter().any(is_earlier)).map(|(name, _)| *name);
        let predefined =
            workspace::options(self.db, self.root).defines.iter().filter_map(|(name, _)| name.split('(').next());
        let mut names: Vec<&str> = written.chain(predefined).collect();
        names.sort_unstable();
        let in_force = names.into_iter().filter_map(|name| self.last_macro(Symbol::new(name)));
        in_force.map(|it| Visible { entity: self.id(Thing::Macro(it.name, Some(it))), depth: 0 }).collect()
    }

    /// What the item itself declares before `offset`, in the scopes that are still open there.
    fn declared_around(&self, item: usize, offset: u32) -> Vec<Visible> {
        let brackets = self.brackets(item);
        let before = self.program.token_places(item).zip(1..).filter(|(at, _)| at.range.end <= offset);
        let cursor = before.last().map_or(0, |(_, count)| count);
        let visible = self.all_declarations(item).take_while(|it| (it.token as usize) < cursor).filter_map(|mention| {
            let name = mention.token as usize;
            let is_open = brackets.parent(name).is_none_or(|opener| cursor <= self.scope_end(item, opener));
            let is_finished = name + 1 < cursor && !self.is_in_own_initialiser(item, name, cursor);
            let entity = self.entity(mention.entity);
            let is_hidden =
                entity.kind == Kind::Member || (!matches!(entity.kind, Kind::Function | Kind::Method) && !is_finished);
            let depth = brackets.ancestors(name).count() as u32;
            (is_open && !is_hidden).then_some(Visible { entity: mention.entity, depth })
        });
        visible.collect()
    }

    fn is_in_own_initialiser(&self, item: usize, name: usize, cursor: usize) -> bool {
        let (tokens, brackets) = (self.tokens(item), self.brackets(item));
        let ends_it = |index: usize| {
            matches!(tokens[index].kind, TokenKind::Semicolon | TokenKind::Comma)
                && brackets.parent(index) == brackets.parent(name)
        };
        tokens[name + 1].kind == TokenKind::Assign && !(name..cursor).any(ends_it)
    }

    /// The last token that can see what is declared inside the bracket at `opener`. For parentheses,
    /// that is the last of the statement or body that follows them.
    fn scope_end(&self, item: usize, opener: usize) -> usize {
        let (tokens, brackets) = (self.tokens(item), self.brackets(item));
        let Some(closer) = brackets.partner(opener) else { return tokens.len() };
        if tokens[opener].kind == TokenKind::OpenBrace {
            return closer;
        }
        let ends_statement = |&index: &usize| {
            matches!(tokens[index].kind, TokenKind::Semicolon | TokenKind::CloseBrace)
                && brackets.parent(index) == brackets.parent(opener)
                && !tokens.get(index + 1).is_some_and(|next| next.is_word("else"))
        };
        (closer..tokens.len()).find(ends_statement).unwrap_or(tokens.len())
    }
}
