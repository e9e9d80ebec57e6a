//! What each token of one item names, and what it does to it.

use std::cell::LazyCell;

use syntax::{Symbol, Token, TokenKind, TokenRange};

use super::CFamily;
use super::things::Thing;
use crate::definitions::{DefinitionKind, Parameter, Passing, Signature};
use crate::hir::{Body, ExprId, ExprKind, Operation, Purpose, Target};
use crate::model::{Access, EntityId};
use crate::qualifiers::Flags;
use crate::queries::{bodies, declared, head};

#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub token: u32,
    pub entity: EntityId,
    pub access: Access,
}

pub(super) fn is_written(parameter: &Parameter) -> bool {
    match parameter.passing {
        Passing::Out | Passing::InOut => true,
        Passing::Place => parameter.flags.is_empty(),
        Passing::In | Passing::Constant => parameter.flags & Flags::MEMORY == Flags::WRITE_ONLY,
    }
}

/// The steps from a place such as `a.b[i]` to its variable.
pub(super) fn place_chain(body: &Body, place: ExprId) -> impl Iterator<Item = ExprId> {
    std::iter::successors(Some(place), |&part| match &body[part].kind {
        ExprKind::Operation(Operation::Member(_) | Operation::Swizzle(_) | Operation::Index, operands) => {
            operands.first().copied()
        }
        ExprKind::Texel(operands) => operands.first().copied(),
        ExprKind::NonUniform(inner)
        | ExprKind::Contents(inner)
        | ExprKind::Retyped(inner)
        | ExprKind::Bits(inner, _) => Some(*inner),
        _ => None,
    })
}

/// The places that a body assigns to or lets a callee write.
pub(super) fn written_places(body: &Body) -> impl Iterator<Item = ExprId> {
    body.exprs.iter().flat_map(|expr| {
        let target = if let ExprKind::Assign { target, .. } = expr.kind { Some(target) } else { None };
        target.into_iter().chain(expr.kind.passed().filter(|(_, it)| is_written(it)).map(|(argument, _)| argument))
    })
}

/// For each token: whether it names a place that is written, and whether it is part of an expression.
fn token_uses(body: &Body, tokens: &[Token]) -> (Vec<bool>, Vec<bool>) {
    let mut is_written = vec![false; tokens.len()];
    for part in written_places(body).flat_map(|place| place_chain(body, place)) {
        let TokenRange { start, end } = body[part].range;
        let is_kind = |index: usize, kind| tokens.get(index).is_some_and(|token| token.kind == kind);
        let last = (start as usize..end as usize).rfind(|&index| !is_kind(index, TokenKind::CloseParen));
        if let Some(name) = last.filter(|&last| is_kind(last, TokenKind::Word)) {
            is_written[name] = true;
        }
    }
    let mut reach = vec![0; tokens.len()];
    for expr in &body.exprs {
        if let Some(end) = reach.get_mut(expr.range.start as usize) {
            *end = expr.range.end.max(*end);
        }
    }
    let covered = (0..).zip(reach).scan(0, |furthest, (index, end)| {
        *furthest = end.max(*furthest);
        Some(index < *furthest)
    });
    (is_written, covered.collect())
}

/// `this` is declared by no token, and a template's parameter stands for the error type in its pattern.
fn is_spelled(body: &Body, tokens: &[Token], token: u32, target: &Target) -> bool {
    tokens.get(token as usize).is_some_and(|token| match target {
        Target::Local(id) => body[*id].name == token.text,
        Target::Type(ty) if ty.is_error() => false,
        _ => token.kind == TokenKind::Word,
    })
}

fn is_declaration(_token: u32, access: Access) -> bool {
    access == Access::Declare
}

impl<'db> CFamily<'db> {
    /// Those of some tokens, which are given in order.
    pub(super) fn mentions_of(&self, item: usize, chosen: &[u32]) -> Vec<Mention> {
        let tokens = self.tokens(item);
        let is_wanted = |token, access| access == Access::Declare || chosen.binary_search(&token).is_ok();
        let found = self.resolved(item, bodies(self.db, self.items[item]), tokens, &is_wanted);
        let is_parameter = |it: &&Mention| {
            it.access == Access::Declare
                && matches!(self.thing(it.entity), Thing::Named(it) if matches!(it.kind, DefinitionKind::Alias(ty, _) if ty.is_error()))
        };
        let template_parameters = LazyCell::new(|| Vec::from_iter(found.iter().flatten().filter(is_parameter)));
        let unchecked = |index: usize| {
            let is_it =
                |it: &&&Mention| tokens[it.token as usize].text == tokens[index].text && it.token < index as u32;
            let parameter =
                template_parameters.iter().rfind(is_it).filter(|_| tokens[index - 1].kind != TokenKind::Dot);
            let entity = parameter.map(|it| it.entity).or_else(|| self.unresolved(tokens, index));
            let entity = entity.or_else(|| self.semantic(item, &found, index))?;
            Some(Mention { token: index as u32, entity, access: Access::Read })
        };
        let words = chosen.iter().map(|&token| token as usize).filter(|&index| tokens[index].kind == TokenKind::Word);
        words.filter_map(|index| found[index].or_else(|| unchecked(index))).collect()
    }

    /// The built-in that the word at `index` makes of what is declared before its `:`.
    fn semantic(&self, item: usize, found: &[Option<Mention>], index: usize) -> Option<EntityId> {
        let tokens = self.tokens(item);
        let mut owner = index.checked_sub(2).filter(|_| tokens[index - 1].kind == TokenKind::Colon)?;
        while matches!(tokens[owner].kind, TokenKind::CloseParen | TokenKind::CloseBracket) {
            owner = self.brackets(item).partner(owner)?.checked_sub(1)?;
        }
        let declared = found[owner].filter(|mention| mention.access == Access::Declare)?;
        let builtin = self.varyings_of(&self.thing(declared.entity)).iter().find_map(|it| it.declared.builtin)?;
        Some(self.id(Thing::variable(builtin)))
    }

    /// All that an item declares, in the order of the tokens.
    pub(super) fn all_declarations(&self, item: usize) -> impl Iterator<Item = Mention> {
        let find = || {
            let slots = self.resolved(item, bodies(self.db, self.items[item]), self.tokens(item), &is_declaration);
            slots.into_iter().flatten().collect()
        };
        self.item_declarations.borrow_mut().entry(item).or_insert_with(find).clone().into_iter()
    }

    /// What an item declares outside its function's body.
    pub(super) fn head_declarations(&self, item: usize) -> impl Iterator<Item = Mention> {
        let own = self.items[item];
        self.resolved(item, std::iter::once(head(self.db, own)), own.head(self.db), &is_declaration)
            .into_iter()
            .flatten()
    }

    /// One slot for each token.
    fn resolved(
        &self,
        item: usize,
        bodies: impl Iterator<Item = &'db Body>,
        tokens: &[Token],
        is_wanted: &dyn Fn(u32, Access) -> bool,
    ) -> Vec<Option<Mention>> {
        self.db.unwind_if_revision_cancelled();
        let mut found: Vec<Option<Mention>> = vec![None; tokens.len()];
        let mut is_met = vec![false; tokens.len()];
        let mut note = |token: u32, thing: Thing<'db>, access| {
            let Some(slot) = found.get_mut(token as usize) else { return };
            let (is_wanted, is_parameter) = (is_wanted(token, access), matches!(thing, Thing::Parameter(..)));
            let entity = (is_wanted || is_parameter).then(|| self.id(thing));
            *slot = entity.filter(|_| is_wanted).map(|entity| Mention { token, entity, access });
            is_met[token as usize] = true;
        };
        for body in bodies {
            // A thing keeps the form that it is first noted in, and a body has its parameters as locals.
            for function in body.functions.iter().filter(|function| function.purpose != Purpose::Instance) {
                let is_here = function.signature.at.item == self.program.items[item].0;
                self.parameters(item, &function.signature)
                    .filter(|_| is_here)
                    .for_each(|(token, it)| note(token, it, Access::Declare));
            }
            let (is_written, is_in_expression) = token_uses(body, tokens);
            for &(token, ref target) in
                body.references.iter().filter(|(token, target)| is_spelled(body, tokens, *token, target))
            {
                let (thing, is_declaration) = self.meaning(item, body, token, target, is_in_expression[token as usize]);
                if let Target::Function(signature) = target
                    && is_declaration
                {
                    self.parameters(item, signature).for_each(|(token, it)| note(token, it, Access::Declare));
                }
                let access = if is_written[token as usize] { Access::Write } else { Access::Read };
                note(token, thing, if is_declaration { Access::Declare } else { access });
            }
        }
        // A block's name is in no scope, so the checker does not refer to it.
        for global in declared(self.db, self.items[item]).globals.iter().filter(|global| global.builtin.is_none()) {
            let Some(block) = global.ty.block() else { continue };
            let name = tokens.iter().position(|token| token.text == block.name);
            if let Some(index) = name.filter(|&index| !is_met[index] && is_wanted(index as u32, Access::Declare)) {
                let entity = self.id(Thing::Type(block.name, global.ty.innermost()));
                found[index].get_or_insert(Mention { token: index as u32, entity, access: Access::Declare });
            }
        }
        found
    }

    fn parameters(&self, item: usize, signature: &Signature) -> impl Iterator<Item = (u32, Thing<'db>)> {
        signature.parameters.iter().filter_map(move |parameter| {
            let token = parameter.token?;
            Some((token, Thing::Parameter(self.anchor(item, TokenRange::single(token)), parameter.clone())))
        })
    }

    /// What a reference stands for, and whether it is its declaration.
    fn meaning(
        &self,
        item: usize,
        body: &'db Body,
        token: u32,
        target: &Target,
        is_in_expression: bool,
    ) -> (Thing<'db>, bool) {
        let (tokens, here) = (self.tokens(item), self.anchor(item, TokenRange::single(token)));
        let name = tokens[token as usize].text;
        let spelling = |index: u32| tokens.get(index as usize).map_or("", Token::spelling);
        let is_defined = || declared(self.db, self.items[item]).definitions.iter().any(|it| it.at == here);
        let follows_keyword = matches!(spelling(token.wrapping_sub(1)), "struct" | "union" | "class" | "enum")
            && matches!(spelling(token + 1), "{" | ":");
        let names_member = !is_in_expression && !matches!(spelling(token.wrapping_sub(1)), "." | "->");
        match target {
            Target::Local(id) => {
                let local = &body[*id];
                (Thing::Local(self.anchor(item, TokenRange::single(local.token)), local), local.token == token)
            }
            Target::Global(global) => {
                (Thing::Global(global.clone()), global.builtin.is_none() && (global.at == Some(here) || is_defined()))
            }
            Target::Member(owner, index) => (Thing::Member(*owner, *index), names_member),
            Target::BlockMember(block, index) => (Thing::Member(block.ty, *index), names_member),
            Target::BitField(owner, index) => (Thing::BitField(*owner, *index), names_member),
            Target::Named(definition) => (Thing::Named(definition.clone()), definition.at == here || is_defined()),
            Target::Swizzle(ty) => (Thing::Swizzle(name, *ty), false),
            Target::Type(ty) => (Thing::Type(name, *ty), ty.is_block() || is_defined() || follows_keyword),
            Target::Function(signature) => (Thing::Function(signature.clone()), signature.at == here),
            Target::Builtin(overload) => (Thing::Builtin(overload), false),
        }
    }

    /// What the checker does not refer to: a call that fits no overload, and a few built-ins.
    fn unresolved(&self, tokens: &[Token], index: usize) -> Option<EntityId> {
        let name: Symbol = tokens[index].text;
        let follows_dot = index > 0 && tokens[index - 1].kind == TokenKind::Dot;
        match tokens.get(index + 1)?.kind {
            TokenKind::OpenParen if follows_dot => {
                (name == "length" && self.language.has_length).then(|| self.id(Thing::Length))
            }
            TokenKind::OpenParen => self.functions_named(name, None).first().copied(),
            TokenKind::OpenBracket | TokenKind::Dot if !follows_dot => {
                let block = self.usable_builtin(name.as_str()).filter(|it| matches!(it, Thing::BuiltinBlock(..)));
                block.map(|block| self.id(block))
            }
            _ => None,
        }
    }
}
