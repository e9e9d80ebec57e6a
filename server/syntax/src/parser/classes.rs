//! The declarations that HLSL took from C++, and its own: buffers and effects.

use std::sync::Arc;

use super::Parser;
use crate::tree::{
    BaseType, Block, Class, Declaration, DeclarationKind, Declarator, Enum, ExprId, ExprKind, Name, Qualifier,
    Template, TemplateParameter,
};
use crate::{Symbol, TokenKind};

impl Parser<'_> {
    pub(super) fn is_at_class_declaration(&self) -> bool {
        let is_keyword = matches!(
            self.nth(0).text.as_str(),
            "struct" | "class" | "enum" | "using" | "template" | "_Static_assert" | "static_assert"
        );
        is_keyword
            || self.is_class_qualifier(0)
            || self.type_end(0).is_some_and(|end| self.is_declared_name(end) || self.nth(end).is_word("const"))
    }

    pub(super) fn class_declaration(&mut self, at_file_scope: bool) -> Declaration {
        let start = self.at;
        let mut qualifiers = self.qualifiers();
        let opens_block =
            |ahead| matches!(self.nth(ahead).kind, TokenKind::OpenBrace | TokenKind::Colon | TokenKind::Less);
        let is_block = opens_block(1) || (self.is_name(1) && opens_block(2));
        let kind = match self.nth(0).text.as_str() {
            "namespace" if at_file_scope => self.namespace(),
            "template" => self.template(),
            "using" => self.using(&mut qualifiers),
            "cbuffer" | "tbuffer" => self.buffer(&mut qualifiers),
            "_Static_assert" | "static_assert" if self.nth(1).kind == TokenKind::OpenParen => {
                self.at += 2;
                DeclarationKind::Assertion(self.arguments())
            }
            word if is_block && crate::items::is_effect_keyword(word) => {
                while !matches!(self.kind(), TokenKind::OpenBrace | TokenKind::End) {
                    self.at += 1;
                }
                self.skip_braces();
                DeclarationKind::Ignored
            }
            _ => self.declarators(&mut qualifiers, at_file_scope),
        };
        Declaration { qualifiers, kind, range: self.since(start) }
    }

    fn namespace(&mut self) -> DeclarationKind {
        self.at += 1;
        let mut names = Vec::from_iter(self.eat_name());
        while self.is_at_scope(0) {
            self.at += 2;
            names.extend(self.eat_name());
        }
        self.expect(TokenKind::OpenBrace);
        DeclarationKind::Namespace(names)
    }

    fn using(&mut self, qualifiers: &mut Vec<Qualifier>) -> DeclarationKind {
        let keyword = Name { text: Symbol::new("typedef"), token: self.at };
        self.at += 1;
        if self.nth(1).kind == TokenKind::Assign
            && let Some(name) = self.eat_name()
        {
            self.at += 1;
            qualifiers.push(Qualifier::Word(keyword));
            qualifiers.extend(self.qualifiers());
            return DeclarationKind::Variables {
                ty: self.type_spec(),
                declarators: vec![Declarator::new(name, Vec::new())],
            };
        }
        DeclarationKind::Using { is_namespace: self.eat_word("namespace"), path: self.path(true) }
    }

    fn buffer(&mut self, qualifiers: &mut Vec<Qualifier>) -> DeclarationKind {
        let keyword = Name { text: self.nth(0).text, token: self.at };
        self.at += 1;
        qualifiers.push(Qualifier::Word(keyword));
        let name = self.expect_name("the buffer's name").unwrap_or(keyword);
        self.annotations(qualifiers);
        DeclarationKind::Block(Block { name, members: self.members(), instance: None })
    }

    fn template(&mut self) -> DeclarationKind {
        self.at += 1;
        if !self.eat(TokenKind::Less) {
            // An explicit instantiation adds nothing to a shader.
            while !self.is_at(TokenKind::End) && !self.eat(TokenKind::Semicolon) {
                self.at += 1;
            }
            return DeclarationKind::Ignored;
        }
        let outer = std::mem::replace(&mut self.in_angles, true);
        let mut parameters = Vec::new();
        let mut has_more = !self.is_at(TokenKind::Greater);
        while has_more {
            let is_type = !self.is_at_scope(2)
                && self.nth(2).kind != TokenKind::Less
                && (self.eat_word("typename") || self.eat_word("class"));
            let ty = (!is_type).then(|| {
                self.qualifiers();
                self.type_spec()
            });
            let name = self.eat_name();
            let default = self.eat(TokenKind::Assign).then(|| self.nested(Self::type_or_value));
            parameters.push(TemplateParameter { name, ty, default });
            has_more = self.eat(TokenKind::Comma);
        }
        self.in_angles = outer;
        self.close_angle();
        let declaration = self.descend().then(|| self.class_declaration(false));
        self.depth -= 1;
        declaration.map_or(DeclarationKind::Ignored, |declaration| {
            DeclarationKind::Template(Arc::new(Template { parameters, declaration }))
        })
    }

    /// `public:` and its kin, which mean nothing in HLSL.
    pub(super) fn eat_access_label(&mut self) -> bool {
        let is_label = self.has_classes && self.nth(1).kind == TokenKind::Colon && self.eat_access_word();
        self.at += u32::from(is_label);
        is_label
    }

    fn eat_access_word(&mut self) -> bool {
        ["public", "protected", "private"].iter().any(|word| self.eat_word(word))
    }

    pub(super) fn class_base_type(&mut self) -> BaseType {
        if ["struct", "class", "interface"].iter().any(|word| self.eat_word(word)) {
            return self.class();
        }
        if self.eat_word("enum") {
            return self.enumeration();
        }
        if !self.is_name(0) && !self.is_at_scope(0) {
            self.unexpected("a type");
            return BaseType::Error;
        }
        let path = self.nested(|parser| parser.path(true));
        self.base_type(path)
    }

    fn base_type(&self, path: ExprId) -> BaseType {
        match self.tree[path].kind {
            ExprKind::Name(text) => BaseType::Named(Name { text, token: self.tree[path].range.start }),
            ExprKind::Error => BaseType::Error,
            _ => BaseType::Path(path),
        }
    }

    fn class(&mut self) -> BaseType {
        self.attributes();
        let path = self.is_name(0).then(|| self.path(true));
        self.eat_word("final");
        let mut bases = Vec::new();
        let mut has_more = self.eat(TokenKind::Colon);
        while has_more {
            self.eat_access_word();
            if self.descend() {
                bases.push(self.type_spec());
            }
            self.depth -= 1;
            has_more = self.eat(TokenKind::Comma);
        }
        let is_defined = path.is_none() || !bases.is_empty() || self.is_at(TokenKind::OpenBrace);
        if let Some(path) = path.filter(|_| !is_defined && !self.is_at(TokenKind::Semicolon)) {
            return self.base_type(path);
        }
        let name = path.and_then(|path| self.tree.name_of(path));
        BaseType::Class(Arc::new(Class {
            name,
            path: self.beyond_name(path),
            bases,
            members: is_defined.then(|| self.members()),
        }))
    }

    /// The path, if it is more than a name.
    pub(super) fn beyond_name(&self, path: Option<ExprId>) -> Option<ExprId> {
        path.filter(|&path| !matches!(self.tree[path].kind, ExprKind::Name(_)))
    }

    fn enumeration(&mut self) -> BaseType {
        let is_scoped = self.eat_word("class") || self.eat_word("struct");
        let name = self.eat_name();
        if let Some(name) = name.filter(|_| self.is_name(0)) {
            return BaseType::Named(name);
        }
        let has_underlying = self.descend() && self.eat(TokenKind::Colon);
        let underlying = has_underlying.then(|| {
            self.qualifiers();
            self.type_spec()
        });
        self.depth -= 1;
        let mut enumerators = Vec::new();
        if self.eat(TokenKind::OpenBrace) {
            while let Some(name) = self.eat_name() {
                enumerators.push((name, self.eat(TokenKind::Assign).then(|| self.conditional())));
                self.limit_list(enumerators.len());
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.close(TokenKind::OpenBrace, TokenKind::CloseBrace);
        }
        BaseType::Enum(Box::new(Enum { name, is_scoped, underlying, enumerators }))
    }
}
