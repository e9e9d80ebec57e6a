//! Variables and functions as HLSL declares them: with scopes, annotations, and bodies inside classes.

use super::Parser;
use crate::tree::{BaseType, DeclarationKind, Declarator, ExprId, Function, Name, Qualifier, TypeSpec};
use crate::{Symbol, TokenKind, codes};

impl Parser<'_> {
    pub(super) fn is_class_qualifier(&self, ahead: u32) -> bool {
        let (word, next) = (self.nth(ahead).text.as_str(), self.nth(ahead + 1));
        let is_before_attribute =
            next.kind == TokenKind::OpenBracket && self.nth(ahead + 2).kind == TokenKind::OpenBracket;
        if !(next.kind == TokenKind::Word || is_before_attribute || self.is_at_scope(ahead + 1))
            || !self.grammar.is_qualifier(word)
        {
            return false;
        }
        // In `payload p;` and `unsigned n;` the word is the type.
        let is_before_type = || self.is_name(ahead + 2) || self.is_at_scope(ahead + 2) || self.names_type(next.text);
        !self.grammar.is_contextual(word) || (next.kind == TokenKind::Word && is_before_type())
    }

    pub(super) fn class_qualifiers(&mut self) -> Vec<Qualifier> {
        let mut qualifiers = Vec::new();
        loop {
            if self.is_at_leading_attribute() {
                qualifiers.extend(self.attributes().into_iter().map(Qualifier::Attribute));
            } else if self.is_at_qualifier() {
                qualifiers.extend(self.eat_name().map(Qualifier::Word));
            } else {
                return qualifiers;
            }
        }
    }

    /// Those between a type and a name, as in `float const x`.
    pub(super) fn trailing_qualifiers(&mut self, qualifiers: &mut Vec<Qualifier>) {
        while self.has_classes
            && self.is_name(1)
            && !self.nth(0).starts_line
            && self.grammar.is_qualifier(self.nth(0).text.as_str())
        {
            qualifiers.extend(self.eat_name().map(Qualifier::Word));
        }
    }

    /// `< string label = "...";>`, which only effects read.
    pub(super) fn is_at_annotation_list(&self) -> bool {
        self.is_at(TokenKind::Less) && self.is_name(1) && self.is_name(2) && self.nth(3).kind == TokenKind::Assign
    }

    pub(super) fn annotations(&mut self, qualifiers: &mut Vec<Qualifier>) {
        loop {
            if self.is_at_attribute() {
                qualifiers.extend(self.attributes().into_iter().map(Qualifier::Attribute));
            } else if self.is_at(TokenKind::Less) && self.nth(1).kind == TokenKind::Greater {
                self.at += 2;
            } else if self.is_at_annotation_list() {
                while !(self.is_at(TokenKind::End) || (self.eat(TokenKind::Semicolon) && self.eat(TokenKind::Greater)))
                {
                    self.at += u32::from(!self.is_at(TokenKind::End));
                }
            } else if self.is_at(TokenKind::Colon) && self.nth(1).kind == TokenKind::Word {
                let name = Name { text: self.nth(1).text, token: self.at + 1 };
                self.at += 2;
                let arguments = self.eat(TokenKind::OpenParen).then(|| self.arguments());
                qualifiers.push(Qualifier::Annotation { name, arguments });
            } else {
                return;
            }
        }
    }

    /// A type and what it declares. `qualifiers` gains those that come later.
    pub(super) fn declarators(&mut self, qualifiers: &mut Vec<Qualifier>, at_file_scope: bool) -> DeclarationKind {
        if self.nth(0).is_word("operator") && self.is_name(1) {
            return self.conversion_operator();
        }
        let ty = self.type_spec();
        self.trailing_qualifiers(qualifiers);
        let mut declarators = Vec::new();
        let defines_type = matches!(ty.base, BaseType::Class(_) | BaseType::Enum(_));
        if self.is_at(TokenKind::Semicolon) || (defines_type && !self.is_at_declarator()) {
            return DeclarationKind::Variables { ty, declarators };
        }
        loop {
            let named = self.declared_name();
            if let Some((name, path)) = named.filter(|_| declarators.is_empty() && self.is_at_parameters()) {
                return DeclarationKind::Function(self.class_function(ty, name, path, qualifiers, at_file_scope));
            }
            declarators.extend(named.map(|(name, path)| self.class_declarator(name, path)));
            self.limit_list(declarators.len());
            if !self.eat(TokenKind::Comma) {
                return DeclarationKind::Variables { ty, declarators };
            }
        }
    }

    fn is_at_parameters(&self) -> bool {
        self.is_at(TokenKind::OpenParen) && self.nth(1).kind != TokenKind::Number
    }

    fn conversion_operator(&mut self) -> DeclarationKind {
        self.report(
            codes::SYNTAX,
            self.since(self.at).to(crate::TokenRange::single(self.at + 1)),
            "HLSL has no conversion operators".into(),
        );
        while !matches!(self.kind(), TokenKind::OpenBrace | TokenKind::Semicolon | TokenKind::End) {
            self.at += 1;
        }
        self.skip_braces();
        DeclarationKind::Ignored
    }

    fn declared_name(&mut self) -> Option<(Name, Option<ExprId>)> {
        if self.is_at(TokenKind::Colon) && !self.is_at_scope(0) {
            return Some((Name { text: Symbol::empty(), token: self.at }, None));
        }
        let starts_another = self.nth(0).starts_line && self.is_name(1) && !self.nth(1).starts_line;
        if starts_another || !self.is_name(0) {
            self.unexpected("a name");
            return None;
        }
        let path = self.path(false);
        Some((self.tree.name_of(path)?, self.beyond_name(Some(path))))
    }

    fn class_declarator(&mut self, name: Name, path: Option<ExprId>) -> Declarator {
        let mut declarator = Declarator { path, ..Declarator::new(name, self.dimensions()) };
        self.annotations(&mut declarator.annotations);
        if self.eat(TokenKind::Colon) {
            declarator.width = Some(self.conditional());
            self.annotations(&mut declarator.annotations);
        }
        // The state of a sampler or of another object of an effect.
        if self.is_at(TokenKind::Assign) && self.nth(1).is_word("sampler_state") {
            self.at += 2;
        }
        if self.is_at(TokenKind::OpenBrace) && self.is_at_state_block() {
            self.skip_braces();
        } else if self.eat(TokenKind::Assign) {
            declarator.initialiser = Some(self.initialiser());
        }
        declarator
    }

    fn is_at_state_block(&self) -> bool {
        let assigns = self.is_name(1) && matches!(self.nth(2).kind, TokenKind::Assign | TokenKind::OpenBracket);
        assigns || matches!(self.nth(1).kind, TokenKind::CloseBrace | TokenKind::OpenBrace)
    }

    fn class_function(
        &mut self,
        result: TypeSpec,
        name: Name,
        path: Option<ExprId>,
        qualifiers: &mut Vec<Qualifier>,
        at_file_scope: bool,
    ) -> Function {
        let (parameters, dimensions) = (self.parameters(), self.dimensions());
        self.eat_word("const");
        self.annotations(qualifiers);
        // An item's head ends with the `{` of its body.
        let is_head = at_file_scope && self.nth(1).kind == TokenKind::End && self.eat(TokenKind::OpenBrace);
        let body = self.is_at(TokenKind::OpenBrace).then(|| {
            self.recover(name.token);
            self.block().into()
        });
        Function {
            result,
            name,
            parameters,
            dimensions,
            attributes: Vec::new(),
            has_body: is_head || body.is_some(),
            path,
            body,
        }
    }
}
