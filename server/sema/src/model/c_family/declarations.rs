//! Where things are declared, and how far each declaration reaches.

use std::ops::Range;

use rustc_hash::FxHashMap;
use syntax::preprocess::{FileId, FileRange};
use syntax::{Anchor, Symbol, TextRange, Token, TokenKind, TokenRange};

use super::CFamily;
use super::definitions::scope_of;
use super::mentions::Mention;
use super::things::Thing;
use crate::hir::ExprKind;
use crate::model::{Access, Declaration, EntityId, Kind, Model, Node, Traits, Written};
use crate::queries::{bodies, declarers};

impl CFamily<'_> {
    /// The names of all that is declared outside functions.
    fn file_scope(&self) -> &FxHashMap<EntityId, Vec<Anchor>> {
        self.file_scope.get_or_init(|| {
            let mut scope: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for item in 0..self.items.len() {
                for Mention { token, entity, .. } in self.head_declarations(item) {
                    scope.entry(entity).or_default().push(self.anchor(item, TokenRange::single(token)));
                }
            }
            scope
        })
    }

    fn declarations_of_function(&self, name: Symbol, id: EntityId) -> Vec<Anchor> {
        let in_item = |&item: &usize| {
            let own = self.head_declarations(item).filter(move |mention| mention.entity == id);
            own.map(move |mention| self.anchor(item, TokenRange::single(mention.token)))
        };
        declarers(self.db, self.root, name).iter().flat_map(in_item).collect()
    }

    pub(super) fn declared_names(&self, id: EntityId) -> Vec<Anchor> {
        let thing = self.thing(id);
        if let Thing::Local(at, _) | Thing::Parameter(at, _) = thing {
            return vec![at];
        }
        let entity = self.summary(&thing);
        if entity.traits.contains(Traits::BUILTIN) {
            return Vec::new();
        }
        let name = Symbol::new(&entity.name);
        // Most names that are asked about are functions', which are found without reading every head.
        if let Thing::Function(signature) = &thing
            && signature.scope.is_none()
            && let names @ [_, ..] = &self.declarations_of_function(name, id)[..]
        {
            return names.to_vec();
        }
        if let Some(names) = self.file_scope().get(&id) {
            return names.clone();
        }
        // An instance of a template, and what it has, are declared by the template's text.
        match thing {
            Thing::Function(signature) => return vec![signature.at],
            Thing::Named(definition) => return vec![definition.at],
            Thing::Global(global) if global.at.is_some() => return Vec::from_iter(global.at),
            Thing::Type(_, ty) | Thing::Member(ty, _) | Thing::BitField(ty, _)
                if let Some(template) =
                    scope_of(ty).and_then(|scope| scope.outwards().find_map(|it| self.template_of(it)))
                    && let Some(item) = self.program.item_index(template.at.item) =>
            {
                let mut declared =
                    self.head_declarations(item).filter(|it| self.entity(it.entity).kind != Kind::Parameter);
                let found = declared.find(|it| self.tokens(item)[it.token as usize].text == name);
                return Vec::from_iter(found.map(|it| self.anchor(item, TokenRange::single(it.token))));
            }
            _ => {}
        }
        // A function may declare a struct or a prototype of its own.
        let items = (0..self.items.len()).filter(|&item| self.tokens(item).iter().any(|token| token.text == name));
        let in_item = |item| {
            let own = self.all_declarations(item).filter(move |it| it.entity == id);
            own.map(move |mention| self.anchor(item, TokenRange::single(mention.token)))
        };
        items.flat_map(in_item).collect()
    }

    pub(super) fn declarations_of(&self, id: EntityId) -> Vec<Declaration> {
        match self.thing(id) {
            Thing::Macro(name, definition) => {
                let in_force = definition.and_then(|definition| self.macro_place(definition));
                let defines = self.defines_of(name.as_str()).iter();
                defines.map(|define| define.declaration(in_force.is_none_or(|at| at == define.at()))).collect()
            }
            Thing::MacroParameter(_, at) => vec![Declaration { name: at, whole: at, is_definition: true }],
            _ => {
                let declaration = |at: Anchor| self.declaration(self.program.item_index(at.item)?, at.tokens.start, id);
                self.declared_names(id).into_iter().filter_map(declaration).collect()
            }
        }
    }

    fn declaration(&self, item: usize, token: u32, entity: EntityId) -> Option<Declaration> {
        let name = self.placed(item, Mention { token, entity, access: Access::Declare }).into_iter().next()?;
        let extent = self.extent(item, token as usize);
        let is_prototype = matches!(self.thing(entity), Thing::Function(_))
            && self.tokens(item)[extent.end - 1].kind == TokenKind::Semicolon;
        let whole = if name.written == Written::InPlace { self.place_of(item, extent)? } else { name.at };
        Some(Declaration { name: name.at, whole, is_definition: !is_prototype })
    }

    fn place_of(&self, item: usize, tokens: Range<usize>) -> Option<FileRange> {
        self.place(item, TokenRange::new(tokens.start as u32, tokens.end as u32))
    }

    /// The tokens of the declaration whose name is at `name`.
    pub(super) fn extent(&self, item: usize, name: usize) -> Range<usize> {
        let tokens = self.tokens(item);
        // Pairing a long function's brackets would be felt in a list of names.
        if tokens[..name].iter().all(|token| token.kind == TokenKind::Word) {
            return 0..tokens.len();
        }
        let brackets = self.brackets(item);
        let Some(parent) = brackets.parent(name) else { return 0..tokens.len() };
        let is_parameter = match tokens[parent].kind {
            TokenKind::OpenParen => !tokens[..parent].last().is_some_and(is_for),
            // Enumerants are listed as parameters are.
            _ => tokens[..parent]
                .iter()
                .rev()
                .take_while(|it| it.kind == TokenKind::Word || it.kind == TokenKind::Colon)
                .any(|it| it.is_word("enum")),
        };
        let is_own = |index: usize| brackets.parent(index) == Some(parent);
        let separates = |index: usize| {
            is_own(index)
                && (tokens[index].kind == TokenKind::Semicolon
                    || (is_parameter && tokens[index].kind == TokenKind::Comma))
        };
        let ends_block = |index: usize| {
            let continues = |next: &Token| matches!(next.kind, TokenKind::Semicolon | TokenKind::Comma);
            let before_name = index + 1 == name || tokens.get(index + 1).is_some_and(continues);
            is_own(index) && tokens[index].kind == TokenKind::CloseBrace && !before_name
        };
        let is_label = |index: usize| is_own(index) && tokens[index].kind == TokenKind::Colon;
        let start =
            (parent + 1..name).rfind(|&it| separates(it) || ends_block(it) || is_label(it)).unwrap_or(parent) + 1;
        let limit = brackets.partner(parent).unwrap_or(tokens.len());
        let last = (name..limit).find(|&index| separates(index) || ends_block(index));
        start..last.map_or(limit, |last| last + usize::from(!is_parameter)).max(name + 1)
    }

    /// A namespace's opening, each thing in it and its `}` are items of their own.
    pub(super) fn nodes_in(&self, file: FileId) -> Vec<Node> {
        let (mut nodes, mut open) = (Vec::new(), Vec::<Node>::new());
        let close = |open: &mut Vec<Node>, nodes: &mut Vec<Node>, end: u32| {
            let Some(mut namespace) = open.pop() else { return };
            namespace.declaration.whole.range.end = end;
            open.last_mut().map_or(nodes, |outer| &mut outer.children).push(namespace);
        };
        let mut end = 0;
        for item in self.items_touching(file, TextRange::new(0, u32::MAX)) {
            end = self.item_extent(item).map_or(end, |at| at.range.end);
            let mut own = self.nodes(item);
            if self.items[item].surroundings(self.db).closes_namespace {
                close(&mut open, &mut nodes, end);
            }
            let opened = own.pop_if(|last| self.entity(last.entity).kind == Kind::Namespace);
            open.last_mut().map_or(&mut nodes, |outer| &mut outer.children).extend(own);
            open.extend(opened);
        }
        while !open.is_empty() {
            close(&mut open, &mut nodes, end);
        }
        nodes
    }

    fn nodes(&self, item: usize) -> Vec<Node> {
        let (brackets, mut nodes) = (self.brackets(item), Vec::<Node>::new());
        for Mention { token, entity, .. } in self.head_declarations(item) {
            let declaration = self.declaration(item, token, entity).filter(|_| !self.is_parameter(entity));
            let Some(mut declaration) = declaration else { continue };
            // What a macro declares is listed where the macro is used.
            if declaration.whole == declaration.name {
                let used_at = self.place(item, TokenRange::single(token)).unwrap_or(declaration.name);
                (declaration.name, declaration.whole) = (used_at, used_at);
            }
            // The name of a `typedef struct {...}` follows its members.
            let is_outer = brackets.parent(token as usize).is_none();
            if is_outer && self.dialect.has_pointers() && self.entity(entity).kind == Kind::Struct {
                let children = nodes.extract_if(.., |node| self.entity(node.entity).kind == Kind::Member).collect();
                nodes.push(Node { entity, declaration, children });
                continue;
            }
            let mut siblings = &mut nodes;
            for _ in brackets.ancestors(token as usize) {
                match siblings.len().checked_sub(1) {
                    Some(last) if matches!(self.entity(siblings[last].entity).kind, Kind::Struct | Kind::Enum) => {
                        siblings = &mut siblings[last].children;
                    }
                    _ => break,
                }
            }
            siblings.push(Node { entity, declaration, children: Vec::new() });
        }
        nodes
    }

    /// Of a function or of a template.
    fn is_parameter(&self, id: EntityId) -> bool {
        let entity = self.entity(id);
        entity.kind == Kind::Parameter || (entity.kind == Kind::Type && entity.ty.is_none())
    }

    pub(super) fn removable_text(&self, id: EntityId) -> Option<FileRange> {
        let names = self.declared_names(id);
        let at = names.last()?;
        let (item, name) = (self.program.item_index(at.item)?, at.tokens.start as usize);
        let (tokens, brackets, extent) = (self.tokens(item), self.brackets(item), self.extent(item, name));
        let is_comma =
            |&index: &usize| tokens[index].kind == TokenKind::Comma && brackets.parent(index) == brackets.parent(name);
        let (before, after) = ((extent.start..name).rfind(is_comma), (name..extent.end).find(is_comma));
        let is_in_header = brackets.parent(name).is_some_and(|parent| tokens[parent].kind == TokenKind::OpenParen);
        let removed = match (self.thing(id), before, after) {
            (Thing::Function(_), ..) => return self.written_place(item, extent),
            (Thing::Global(global), ..) if global.builtin.is_some() => return None,
            (Thing::Type(_, ty), ..) if ty.is_block() => extent,
            (Thing::Local(..) | Thing::Global(_), Some(comma), _) => comma..after.unwrap_or(extent.end - 1),
            (Thing::Local(..) | Thing::Global(_), None, Some(comma)) => name..comma + 1,
            (Thing::Local(..) | Thing::Global(_), None, None) if !is_in_header => extent,
            _ => return None,
        };
        let declares_type =
            tokens[removed.clone()].iter().any(|token| token.is_word("struct") || token.is_word("union"));
        let has_effect = bodies(self.db, self.items[item]).flat_map(|body| &body.exprs).any(|expr| {
            let is_effect = match &expr.kind {
                ExprKind::Assign { .. } => expr.range.start as usize != name,
                ExprKind::Call(..) => true,
                kind => kind.passed().any(|(_, parameter)| super::mentions::is_written(parameter)),
            };
            is_effect && removed.contains(&(expr.range.start as usize))
        });
        self.written_place(item, removed).filter(|_| !declares_type && !has_effect)
    }

    /// `None` if a macro supplies the last token, since its use may stand for more than these.
    fn written_place(&self, item: usize, tokens: Range<usize>) -> Option<FileRange> {
        let last = self.program.locate(self.anchor(item, TokenRange::single(tokens.end as u32 - 1)))?;
        self.place_of(item, tokens).filter(|_| last.macros.is_empty())
    }
}

fn is_for(token: &Token) -> bool {
    token.is_word("for")
}
