//! Directives, top-level declarations and attributes.

use super::Parser;
use crate::wgsl::TokenKind;
use crate::wgsl::tree::{
    Attribute, Binder, Declaration, DeclarationKind, ExprId, ExprKind, Field, Function, Name, Variable,
};
use crate::{Symbol, TokenRange, codes};

/// Their arguments are fixed words, which no declaration can hide.
const WORDED_ATTRIBUTES: [&str; 4] = ["builtin", "interpolate", "diagnostic", "early_depth_test"];

impl Parser<'_> {
    pub(super) fn declaration(&mut self, has_body: bool) -> Declaration {
        let attributes = self.attributes();
        let start = self.position;
        let kind = self.declaration_kind(has_body);
        let ends_itself = matches!(kind, DeclarationKind::Struct(..) | DeclarationKind::Function(_));
        if !ends_itself {
            self.semicolon();
        } else if self.peek() != TokenKind::End {
            // After an error in the parameters, what is left over follows from it.
            self.is_recovering |= !self.tree.problems.is_empty();
            self.unexpected("`{`");
        }
        self.position = self.tokens.len() as u32;
        self.recover(0);
        Declaration { attributes, kind, at: self.since(start) }
    }

    fn declaration_kind(&mut self, has_body: bool) -> DeclarationKind {
        use TokenKind::*;
        match self.peek() {
            Var | Let | Const | Override => return DeclarationKind::Variable(self.variable()),
            Diagnostic => return DeclarationKind::Diagnostic(self.attribute(self.position)),
            _ => {}
        }
        if self.eat(Enable) {
            DeclarationKind::Enable(self.extension_names())
        } else if self.eat(Requires) {
            DeclarationKind::Requires(self.extension_names())
        } else if self.eat(ConstAssert) {
            DeclarationKind::Assert(self.expression())
        } else if self.eat(Alias) {
            let name = self.name();
            self.expect(Assign);
            DeclarationKind::Alias(name, self.ty())
        } else if self.eat(Struct) {
            let name = self.name();
            self.expect(OpenBrace);
            DeclarationKind::Struct(name, self.fields(CloseBrace))
        } else if self.eat(Fn) {
            DeclarationKind::Function(self.function(has_body))
        } else {
            if self.peek() != Semicolon {
                self.unexpected("a declaration");
            }
            DeclarationKind::Empty
        }
    }

    fn extension_names(&mut self) -> Vec<Name> {
        let mut names = vec![self.name()];
        while self.eat(TokenKind::Comma) && self.peek() != TokenKind::Semicolon {
            names.push(self.name());
        }
        names
    }

    pub(super) fn variable(&mut self) -> Variable {
        let binder = match self.peek() {
            TokenKind::Let => Binder::Let,
            TokenKind::Const => Binder::Const,
            TokenKind::Override => Binder::Override,
            _ => Binder::Var,
        };
        self.position += 1;
        let template = if binder == Binder::Var { self.template(true) } else { Vec::new() };
        let name = self.name();
        let ty = self.eat(TokenKind::Colon).then(|| self.ty());
        let needs_value = matches!(binder, Binder::Let | Binder::Const);
        let has_value = if needs_value { self.expect(TokenKind::Assign) } else { self.eat(TokenKind::Assign) };
        Variable { binder, template, name, ty, value: has_value.then(|| self.expression()) }
    }

    fn function(&mut self, has_body: bool) -> Function {
        let name = self.name();
        let parameters = if self.expect(TokenKind::OpenParen) { self.fields(TokenKind::CloseParen) } else { vec![] };
        let has_result = self.eat(TokenKind::Arrow);
        let result_attributes = if has_result { self.attributes() } else { Vec::new() };
        let result = has_result.then(|| self.ty());
        let body_attributes = self.attributes();
        if !has_body {
            self.expect(TokenKind::OpenBrace);
        }
        Function { name, parameters, result_attributes, result, body_attributes }
    }

    /// A mistake in one field costs none of the others.
    fn fields(&mut self, close: TokenKind) -> Vec<Field> {
        use TokenKind::*;
        let mut fields = Vec::new();
        let is_over = |parser: &Self| matches!(parser.peek(), End | Arrow) || parser.peek() == close;
        let starts_field = |parser: &Self| parser.peek() == At || (parser.peek(), parser.peek_past(1)) == (Word, Colon);
        while !is_over(self) {
            let start = self.position;
            let (attributes, name) = (self.attributes(), self.name());
            let ty = if self.expect(Colon) { self.ty() } else { self.add(ExprKind::Error, self.position) };
            fields.push(Field { attributes, name, ty, at: self.since(start) });
            self.limit_list(fields.len(), crate::parser::MOST_IN_LIST);
            if self.peek() == Semicolon {
                self.complain(codes::SYNTAX, TokenRange::single(self.position), "expected `,`, found `;`".to_owned());
                self.position += 1;
            } else if !is_over(self) && !self.expect(Comma) {
                while !is_over(self) && (!starts_field(self) || self.position == start) {
                    self.position += 1;
                }
            }
            if self.peek() != End {
                self.recover(start);
            }
        }
        self.expect(close);
        fields
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.eat(TokenKind::At) {
            attributes.push(self.attribute(self.position - 1));
        }
        attributes
    }

    fn attribute(&mut self, start: u32) -> Attribute {
        let (token, was_recovering) = (self.token(), self.is_recovering);
        let is_keyword = self.eat(TokenKind::Const) || self.eat(TokenKind::Diagnostic);
        let name = if is_keyword { Name { text: token.text, token: self.position - 1 } } else { self.name() };
        let argument = if WORDED_ATTRIBUTES.contains(&name.text.as_str()) { Parser::word } else { Parser::expression };
        let arguments =
            if self.eat(TokenKind::OpenParen) { self.list(TokenKind::CloseParen, argument) } else { vec![] };
        if self.is_recovering && !was_recovering {
            let is_inside = |kind: TokenKind| {
                matches!(kind, TokenKind::Word | TokenKind::Number | TokenKind::Comma | TokenKind::Operator(_))
            };
            let rest = &self.tokens[self.position as usize..];
            let inside = rest.iter().take_while(|token| is_inside(token.kind)).count();
            if self.peek_past(inside) == TokenKind::CloseParen {
                self.position += inside as u32 + 1;
            }
            self.recover(start);
        }
        Attribute { name, arguments, at: self.since(start) }
    }

    /// A diagnostic's rule may have two parts.
    fn word(&mut self) -> ExprId {
        let mut name = self.name();
        if self.eat(TokenKind::Dot) {
            name.text = Symbol::new(&format!("{}.{}", name.text, self.name().text));
        }
        self.add(if name.is_missing() { ExprKind::Error } else { ExprKind::Word(name) }, name.token)
    }
}
