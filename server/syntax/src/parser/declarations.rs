//! Declarations, types and qualifiers.

use super::Parser;
use crate::tree::{
    BaseType, Block, Declaration, DeclarationKind, Declarator, Dimension, Function, Name, Parameter, Qualifier,
    TypeSpec,
};
use crate::{TokenKind, codes};

impl Parser<'_> {
    pub(super) fn file_scope(&mut self) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        while !self.is_at(TokenKind::End) {
            let start = self.at;
            if self.is_name(0) || self.is_at_leading_attribute() || self.is_at_scope(0) {
                declarations.push(self.declaration(true));
            } else if !self.eat(TokenKind::Semicolon) {
                // The `{` of a function whose signature was beyond repair is no second mistake.
                self.is_recovering = start > 0 && !self.tree.problems.is_empty();
                self.unexpected("a declaration");
                self.at += 1;
                while !self.is_at(TokenKind::End) && !self.is_at_declaration() {
                    self.at += 1;
                }
                self.recover(start);
            }
        }
        declarations
    }

    /// A qualifier that later versions reserve may be a variable's name, so what follows decides.
    pub(super) fn is_at_qualifier(&self) -> bool {
        if self.has_classes {
            return self.is_class_qualifier(0);
        }
        let (word, next) = (self.nth(0), self.nth(1).kind);
        (word.is_word("layout") && next == TokenKind::OpenParen)
            || self.is_at_subroutine_list()
            || (matches!(next, TokenKind::Word | TokenKind::Semicolon) && self.grammar.is_qualifier(word.text.as_str()))
    }

    /// `subroutine(A, B)` before a type. Old versions may call a function of that name.
    fn is_at_subroutine_list(&self) -> bool {
        let is_start = self.nth(0).is_word("subroutine") && self.nth(1).kind == TokenKind::OpenParen;
        let end =
            || (2..).find(|&ahead| !matches!(self.nth(ahead).kind, TokenKind::Word | TokenKind::Comma)).unwrap_or(0);
        is_start && self.nth(end()).kind == TokenKind::CloseParen && self.is_name(end() + 1)
    }

    pub(super) fn is_at_declaration(&self) -> bool {
        if self.has_classes {
            return self.is_at_class_declaration();
        } else if self.has_pointers {
            return self.is_at_c_declaration();
        }
        if !self.is_name(0) {
            return false;
        }
        if self.is_at_qualifier() || self.nth(0).is_word("struct") {
            return true;
        }
        let (mut ahead, mut depth) = (1, 0);
        loop {
            match self.nth(ahead).kind {
                TokenKind::OpenBracket => depth += 1,
                TokenKind::CloseBracket if depth > 0 => depth -= 1,
                TokenKind::Semicolon | TokenKind::End => return false,
                _ if depth == 0 => break,
                _ => {}
            }
            ahead += 1;
        }
        self.is_declared_name(ahead)
    }

    /// A word alone on its line, above a declaration, is an unfinished statement and no type.
    pub(super) fn is_declared_name(&self, ahead: u32) -> bool {
        self.is_name(ahead) && !(self.nth(ahead).starts_line && self.is_name(ahead + 1))
    }

    pub(super) fn declaration(&mut self, at_file_scope: bool) -> Declaration {
        let start = self.at;
        let declaration = self.unterminated_declaration(at_file_scope);
        if self.needs_semicolon(&declaration) {
            self.finish_statement(start);
        } else {
            self.recover(start);
        }
        declaration
    }

    fn needs_semicolon(&self, declaration: &Declaration) -> bool {
        match &declaration.kind {
            DeclarationKind::Function(function) => !function.has_body,
            DeclarationKind::C(declaration) => !declaration.has_body,
            DeclarationKind::Template(template) => self.needs_semicolon(&template.declaration),
            DeclarationKind::Block(_) => !self.has_classes,
            DeclarationKind::Namespace(_) | DeclarationKind::Ignored => false,
            _ => true,
        }
    }

    pub(super) fn unterminated_declaration(&mut self, at_file_scope: bool) -> Declaration {
        if self.has_classes {
            return self.class_declaration(at_file_scope);
        }
        let start = self.at;
        if self.has_pointers {
            let kind = self.c_declaration(at_file_scope);
            return Declaration { qualifiers: Vec::new(), kind, range: self.since(start) };
        }
        let attributes = self.attributes();
        let is_precision = self.is_name(1) && self.eat_word("precision");
        let qualifiers = self.qualifiers();
        let after_name = if self.is_name(0) { self.nth(1).kind } else { TokenKind::End };
        let is_bare_block = after_name == TokenKind::OpenBrace && at_file_scope && self.grammar.has_skia_syntax();
        let mut kind = if is_precision {
            DeclarationKind::Precision(self.type_spec())
        } else if (qualifiers.is_empty() && !is_bare_block) || self.nth(0).is_word("struct") {
            self.typed_declaration(at_file_scope)
        } else if self.is_at(TokenKind::Semicolon) || matches!(after_name, TokenKind::Comma | TokenKind::Semicolon) {
            DeclarationKind::Qualifiers { names: self.names() }
        } else if after_name == TokenKind::OpenBrace
            && let Some(name) = self.eat_name()
        {
            let members = self.members();
            let instance = self.is_at_declarator().then(|| self.declarator()).flatten();
            DeclarationKind::Block(Block { name, members, instance })
        } else {
            self.typed_declaration(at_file_scope)
        };
        if let DeclarationKind::Function(function) = &mut kind {
            function.attributes.extend(attributes);
        }
        Declaration { qualifiers, kind, range: self.since(start) }
    }

    fn names(&mut self) -> Vec<Name> {
        let mut names = Vec::from_iter(self.eat_name());
        while self.eat(TokenKind::Comma) {
            names.extend(self.expect_name("a name"));
        }
        names
    }

    /// After a `}`: tells an instance's name from the next declaration when the `;` is missing.
    pub(super) fn is_at_declarator(&self) -> bool {
        self.is_name(0) && !(self.nth(0).starts_line && self.is_at_declaration())
    }

    fn typed_declaration(&mut self, at_file_scope: bool) -> DeclarationKind {
        let ty = self.type_spec();
        let mut declarators = Vec::new();
        if self.is_at(TokenKind::Semicolon) || (matches!(ty.base, BaseType::Struct { .. }) && !self.is_at_declarator())
        {
            return DeclarationKind::Variables { ty, declarators };
        }
        if self.nth(1).kind == TokenKind::OpenParen
            && self.is_at_declarator()
            && let Some(name) = self.eat_name()
        {
            return DeclarationKind::Function(self.function(ty, name, at_file_scope));
        }
        loop {
            declarators.extend(self.declarator());
            self.limit_list(declarators.len());
            if !self.eat(TokenKind::Comma) {
                return DeclarationKind::Variables { ty, declarators };
            }
        }
    }

    fn declarator(&mut self) -> Option<Declarator> {
        if self.nth(0).starts_line && self.is_name(1) && !self.nth(1).starts_line {
            self.unexpected("a name");
            return None;
        }
        let name = self.expect_name("a name")?;
        let dimensions = self.dimensions();
        let initialiser = self.eat(TokenKind::Assign).then(|| self.initialiser());
        Some(Declarator { initialiser, ..Declarator::new(name, dimensions) })
    }

    /// From the `(` through the `)`.
    pub(super) fn parameters(&mut self) -> Vec<Parameter> {
        self.at += 1;
        if self.nth(0).is_word("void") && self.nth(1).kind == TokenKind::CloseParen {
            self.at += 1;
        }
        let mut parameters = Vec::new();
        let mut has_more = !matches!(self.kind(), TokenKind::CloseParen | TokenKind::OpenBrace);
        while has_more {
            let (qualifiers, ty) = (self.qualifiers(), self.type_spec());
            let mut parameter = Parameter { qualifiers, ty, name: None, dimensions: Vec::new(), default: None };
            self.trailing_qualifiers(&mut parameter.qualifiers);
            (parameter.name, parameter.dimensions) = (self.eat_name(), self.dimensions());
            if self.has_classes {
                self.annotations(&mut parameter.qualifiers);
                parameter.default = self.eat(TokenKind::Assign).then(|| self.initialiser());
            }
            parameters.push(parameter);
            self.limit_list(parameters.len());
            has_more = self.eat(TokenKind::Comma);
            if !has_more && self.is_name(0) && self.is_name(1) && !self.nth(0).is_unindented() {
                has_more = !self.expect(TokenKind::Comma);
            }
        }
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        parameters
    }

    fn function(&mut self, result: TypeSpec, name: Name, at_file_scope: bool) -> Function {
        let (parameters, attributes) = (self.parameters(), self.attributes());
        // An item's head ends with the `{` of its body.
        let mut has_body = at_file_scope && self.nth(1).kind == TokenKind::End && self.eat(TokenKind::OpenBrace);
        if self.is_at(TokenKind::OpenBrace) && !at_file_scope {
            self.report(codes::SYNTAX, name.range(), "a function cannot be defined inside another".into());
            self.skip_braces();
            has_body = true;
        }
        Function { result, name, parameters, dimensions: Vec::new(), attributes, has_body, path: None, body: None }
    }

    pub(super) fn skip_braces(&mut self) {
        let mut depth = 0;
        while !self.is_at(TokenKind::End) {
            depth += i32::from(self.is_at(TokenKind::OpenBrace)) - i32::from(self.is_at(TokenKind::CloseBrace));
            self.at += 1;
            if depth == 0 {
                return;
            }
        }
    }

    pub(super) fn qualifiers(&mut self) -> Vec<Qualifier> {
        if self.has_classes {
            return self.class_qualifiers();
        }
        let mut qualifiers = Vec::new();
        while self.is_at_qualifier()
            && let Some(word) = self.eat_name()
        {
            if word.text == "subroutine" && self.eat(TokenKind::OpenParen) {
                qualifiers.extend(self.names().into_iter().map(|name| Qualifier::Annotation { name, arguments: None }));
                self.close(TokenKind::OpenParen, TokenKind::CloseParen);
            }
            if word.text != "layout" || !self.eat(TokenKind::OpenParen) {
                qualifiers.push(Qualifier::Word(word));
                continue;
            }
            while let Some(name) = self.expect_name("a layout qualifier") {
                let value = self.eat(TokenKind::Assign).then(|| self.conditional());
                qualifiers.push(Qualifier::Layout { name, value });
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        }
        qualifiers
    }

    pub(super) fn type_spec(&mut self) -> TypeSpec {
        let start = self.at;
        let base = if self.has_classes {
            self.class_base_type()
        } else if self.eat_word("struct") {
            BaseType::Struct { name: self.eat_name(), members: self.members() }
        } else {
            self.expect_name("a type").map_or(BaseType::Error, BaseType::Named)
        };
        TypeSpec { base, dimensions: self.dimensions(), range: self.since(start) }
    }

    pub(super) fn dimensions(&mut self) -> Vec<Dimension> {
        let mut dimensions = Vec::new();
        while !self.is_at_attribute() && self.eat(TokenKind::OpenBracket) {
            let start = self.at - 1;
            dimensions.push(Dimension { length: self.bracketed(), range: self.since(start) });
            self.is_within_depth(dimensions.len() as u32);
        }
        dimensions
    }

    pub(super) fn members(&mut self) -> Vec<Declaration> {
        let mut members = Vec::new();
        if self.descend() && self.expect(TokenKind::OpenBrace) {
            self.recover(0);
            while !self.is_at(TokenKind::CloseBrace) && !self.is_at(TokenKind::End) {
                if !self.eat(TokenKind::Semicolon) && !self.eat_access_label() {
                    members.push(self.declaration(false));
                    self.limit_list(members.len());
                }
            }
            self.expect(TokenKind::CloseBrace);
        }
        self.depth -= 1;
        members
    }
}
