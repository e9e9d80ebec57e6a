//! What C has and the shading languages lack: declarators, pointers, designated initialisers and `goto`.

use super::Parser;
use crate::c::{Base, Declaration, Declarator, Derivation, Designator, Parameters, Record};
use crate::tree::{Attribute, DeclarationKind, ExprId, ExprKind, Name, StmtKind};
use crate::{Symbol, Token, TokenKind, TokenRange, codes};

fn is_basic_word(word: &str) -> bool {
    matches!(word, "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool")
}

fn is_tag_word(word: &str) -> bool {
    matches!(word, "struct" | "union" | "enum")
}

fn is_type_of(word: &str) -> bool {
    matches!(word, "__typeof__" | "__typeof")
}

pub(crate) fn is_attribute_word(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute")
}

impl Parser<'_> {
    fn word(&self, ahead: u32) -> &'static str {
        self.nth(ahead).text.as_str()
    }

    fn is_c_qualifier(&self, ahead: u32) -> bool {
        let word = self.word(ahead);
        let goes_on = || self.nth(ahead + 1).kind == TokenKind::Word;
        self.grammar.is_qualifier(word) && (!self.grammar.is_contextual(word) || goes_on())
    }

    /// Whether a word stands there that only a type can start with.
    fn is_specifier(&self, ahead: u32) -> bool {
        let word = self.word(ahead);
        is_basic_word(word)
            || is_tag_word(word)
            || is_type_of(word)
            || is_attribute_word(word)
            || self.is_c_qualifier(ahead)
    }

    /// A variable of the item's may hide a type of the program's.
    fn names_c_type(&self, word: Symbol) -> bool {
        let declares_variable = |window: &[Token]| {
            use TokenKind::*;
            let before = window[0].text.as_str();
            let follows_type = window[0].kind == Star
                || (window[0].kind == Word
                    && !self.grammar.is_qualifier(before)
                    && !is_tag_word(before)
                    && !is_basic_word(word.as_str()));
            window[1].text == word
                && follows_type
                && matches!(window[2].kind, Assign | Comma | CloseParen | Semicolon | OpenBracket)
        };
        self.own_words().aliases.contains(&word)
            || (self.grammar.is_type(word) && !self.is_hidden(word, declares_variable))
    }

    fn is_hidden(&self, word: Symbol, declares: impl Fn(&[Token]) -> bool) -> bool {
        *self.hidden_types.borrow_mut().entry(word).or_insert_with(|| self.tokens.windows(3).any(declares))
    }

    fn after_stars(&self, ahead: u32) -> u32 {
        (ahead..).find(|&at| self.nth(at).kind != TokenKind::Star).unwrap_or(ahead)
    }

    /// As in `T (*rows)[4]`, which could also be a call.
    fn is_type_before_grouped_pointer(&self, ahead: u32) -> bool {
        self.nth(ahead + 1).kind == TokenKind::OpenParen
            && self.nth(ahead + 2).kind == TokenKind::Star
            && self.names_c_type(self.nth(ahead).text)
    }

    pub(super) fn is_at_c_declaration(&self) -> bool {
        if !self.is_name(0) || matches!(self.word(0), "goto" | "sizeof") {
            return false;
        }
        if self.is_specifier(0) || self.word(0) == "_Static_assert" {
            return true;
        }
        match self.after_stars(1) {
            1 => self.is_declared_name(1) || self.is_type_before_grouped_pointer(0),
            // A product that nothing uses is no statement that anyone writes.
            name => {
                let ends =
                    matches!(self.nth(name + 1).kind, TokenKind::Assign | TokenKind::Semicolon | TokenKind::Comma);
                self.is_c_qualifier(name) || (self.is_name(name) && (ends || self.names_c_type(self.nth(0).text)))
            }
        }
    }

    /// Whether a type stands there that could be no expression.
    fn is_plainly_type(&self, ahead: u32) -> bool {
        if !self.is_name(ahead) || self.word(ahead) == "sizeof" {
            return false;
        }
        let next = self.after_stars(ahead + 1);
        self.is_specifier(ahead)
            || self.is_c_qualifier(next)
            || (next > ahead + 1 && self.nth(next).kind == TokenKind::CloseParen)
            || self.is_type_before_grouped_pointer(ahead)
            || (self.nth(next).kind == TokenKind::OpenBracket && self.names_c_type(self.nth(ahead).text))
    }

    fn is_at_c_cast(&self) -> bool {
        if self.is_plainly_type(1) {
            return true;
        }
        if !self.is_name(1) || self.nth(2).kind != TokenKind::CloseParen {
            return false;
        }
        use TokenKind::*;
        match self.nth(3).kind {
            Word if !self.nth(3).starts_line => self.is_name(3),
            Number | String | Not | Tilde | OpenBrace => true,
            Word | OpenParen | Plus | Minus | Star | And | PlusPlus | MinusMinus => self.names_c_type(self.nth(1).text),
            _ => false,
        }
    }

    pub(super) fn c_declaration(&mut self, at_file_scope: bool) -> DeclarationKind {
        if self.eat_word("_Static_assert") {
            let arguments = if self.expect(TokenKind::OpenParen) { self.arguments() } else { Vec::new() };
            return DeclarationKind::Assertion(arguments);
        }
        let mut declaration = self.specifiers();
        let defines_type = matches!(declaration.base, Base::Record(_) | Base::Enum { .. });
        let lacks_semicolon = defines_type && self.nth(0).starts_line && self.is_at_c_declaration();
        let mut has_more = !self.is_at(TokenKind::Semicolon) && !lacks_semicolon;
        while has_more {
            let mut declarator = self.declarator_or_width();
            declarator.initialiser = self.eat(TokenKind::Assign).then(|| self.initialiser());
            declaration.declarators.push(declarator);
            self.limit_list(declaration.declarators.len());
            has_more = self.eat(TokenKind::Comma);
        }
        let last = declaration.declarators.last();
        if let Some(name) = last.filter(|it| matches!(it.derivations.last(), Some(Derivation::Function(_))))
            && let Some(name) = name.name
            && self.is_at(TokenKind::OpenBrace)
        {
            // An item's head ends with the `{` of its body.
            declaration.has_body =
                at_file_scope && self.nth(1).kind == TokenKind::End && self.eat(TokenKind::OpenBrace);
            if !at_file_scope {
                self.report(codes::SYNTAX, name.range(), "a function cannot be defined inside another".into());
                self.skip_braces();
                declaration.has_body = true;
            }
        }
        DeclarationKind::C(Box::new(declaration))
    }

    fn declarator_or_width(&mut self) -> Declarator {
        let starts_another = self.nth(0).starts_line && self.is_name(1) && !self.nth(1).starts_line;
        let mut declarator = if starts_another && !is_attribute_word(self.word(1)) {
            Declarator::default()
        } else {
            self.c_declarator()
        };
        if self.eat(TokenKind::Colon) {
            declarator.width = Some(self.conditional());
        } else if declarator.name.is_none() {
            self.unexpected("a name");
        }
        declarator
    }

    fn specifiers(&mut self) -> Declaration {
        let start = self.at;
        let (mut qualifiers, mut attributes, mut base) = (Vec::new(), Vec::new(), Base::Missing);
        while self.is_name(0) {
            let name = Name { text: self.nth(0).text, token: self.at };
            let word = name.text.as_str();
            match &mut base {
                _ if is_attribute_word(word) => attributes.extend(self.c_attributes()),
                // On a line of its own after a `}`, it starts the next declaration.
                Base::Record(_) | Base::Enum { .. } if self.nth(0).is_unindented() => break,
                _ if self.is_c_qualifier(0) => qualifiers.extend(self.eat_name()),
                Base::Words(words) if is_basic_word(word) => words.extend(self.eat_name()),
                Base::Missing => {
                    self.at += 1;
                    base = match word {
                        "struct" | "union" => Base::Record(self.record(word == "union")),
                        "enum" => self.c_enum(),
                        _ if is_type_of(word) => Base::TypeOf(self.parenthesised_type_or_value()),
                        _ if is_basic_word(word) => Base::Words(vec![name]),
                        _ => Base::Named(name),
                    }
                }
                _ => break,
            }
        }
        if base == Base::Missing {
            self.unexpected("a type");
        }
        Declaration { qualifiers, attributes, base, range: self.since(start), declarators: Vec::new(), has_body: false }
    }

    fn record(&mut self, is_union: bool) -> Record {
        let mut attributes = self.c_attributes();
        let tag = self.eat_name();
        let members = (tag.is_none() || self.is_at(TokenKind::OpenBrace)).then(|| self.members());
        if members.is_some() {
            attributes.extend(self.c_attributes());
        }
        Record { is_union, tag, attributes, members }
    }

    fn c_enum(&mut self) -> Base {
        self.c_attributes();
        let tag = self.eat_name();
        if (tag.is_some() && !self.is_at(TokenKind::OpenBrace)) || !self.expect(TokenKind::OpenBrace) {
            return Base::Enum { tag, enumerators: None };
        }
        let mut enumerators = Vec::new();
        while !self.is_at(TokenKind::CloseBrace)
            && let Some(name) = self.expect_name("an enumerator")
        {
            enumerators.push((name, self.eat(TokenKind::Assign).then(|| self.conditional())));
            self.limit_list(enumerators.len());
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::OpenBrace, TokenKind::CloseBrace);
        Base::Enum { tag, enumerators: Some(enumerators) }
    }

    /// `__attribute__((a, b(1)))`, any number of times.
    pub(super) fn c_attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while is_attribute_word(self.word(0)) {
            self.at += 1;
            if !(self.expect(TokenKind::OpenParen) && self.expect(TokenKind::OpenParen)) {
                break;
            }
            while let Some(name) = self.eat_name() {
                let arguments = if self.eat(TokenKind::OpenParen) { self.arguments() } else { Vec::new() };
                attributes.push(Attribute { name, arguments });
                if !self.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        }
        attributes
    }

    /// It may lack a name.
    fn c_declarator(&mut self) -> Declarator {
        let mut declarator = Declarator::default();
        if self.descend() {
            self.fill_declarator(&mut declarator);
        }
        self.depth -= 1;
        declarator
    }

    fn fill_declarator(&mut self, declarator: &mut Declarator) {
        while self.eat(TokenKind::Star) {
            let mut qualifiers = Vec::new();
            loop {
                declarator.attributes.extend(self.c_attributes());
                if !self.is_c_qualifier(0) {
                    break;
                }
                qualifiers.extend(self.eat_name());
            }
            declarator.derivations.push(Derivation::Pointer(qualifiers));
            self.is_within_depth(declarator.derivations.len() as u32);
        }
        let is_grouped = self.is_at(TokenKind::OpenParen)
            && (self.nth(1).kind == TokenKind::Star
                || (self.is_name(1) && self.nth(2).kind == TokenKind::CloseParen && !self.is_specifier(1)));
        let mut inner = Declarator::default();
        if is_grouped {
            self.at += 1;
            inner = self.c_declarator();
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        } else if !self.is_specifier(0) {
            inner.name = self.eat_name();
        }
        let mut suffixes = Vec::new();
        loop {
            let start = self.at;
            if self.eat(TokenKind::OpenBracket) {
                while self.is_c_qualifier(0) {
                    self.at += 1;
                }
                suffixes.push(Derivation::Array(self.bracketed(), self.since(start)));
            } else if self.eat(TokenKind::OpenParen) {
                suffixes.push(Derivation::Function(self.c_parameters(start)));
            } else {
                break;
            }
            self.is_within_depth(suffixes.len() as u32);
        }
        declarator.name = inner.name;
        declarator.derivations.extend(suffixes.into_iter().rev().chain(inner.derivations));
        declarator.attributes.extend(inner.attributes.into_iter().chain(self.c_attributes()));
    }

    fn c_parameters(&mut self, start: u32) -> Parameters {
        self.at += u32::from(self.word(0) == "void" && self.nth(1).kind == TokenKind::CloseParen);
        let (mut listed, mut is_variadic) = (Vec::new(), false);
        let mut has_more = !matches!(self.kind(), TokenKind::CloseParen | TokenKind::OpenBrace);
        while has_more {
            is_variadic = self.eat(TokenKind::Ellipsis);
            if is_variadic {
                break;
            }
            listed.push(self.single_declaration());
            self.limit_list(listed.len());
            has_more = self.eat(TokenKind::Comma);
            if !has_more && self.is_at_c_declaration() && !self.nth(0).is_unindented() {
                has_more = !self.expect(TokenKind::Comma);
            }
        }
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        Parameters { listed, is_variadic, range: self.since(start) }
    }

    fn single_declaration(&mut self) -> Declaration {
        let mut declaration = self.specifiers();
        declaration.declarators.push(self.c_declarator());
        declaration
    }

    fn c_type_name(&mut self) -> ExprId {
        let start = self.at;
        let declaration = self.single_declaration();
        if let Some(name) = declaration.declarators.iter().find_map(|declarator| declarator.name) {
            self.report(codes::MISSING_TOKEN, TokenRange::new(name.token, name.token), "expected `)`".into());
        }
        self.node(start, ExprKind::TypeName(Box::new(declaration)))
    }

    /// A lone word is left for the checker to tell.
    pub(super) fn c_type_or_value(&mut self) -> ExprId {
        if self.is_plainly_type(0) { self.c_type_name() } else { self.assignment() }
    }

    fn parenthesised_type_or_value(&mut self) -> ExprId {
        self.expect(TokenKind::OpenParen);
        let inner = self.nested(Self::c_type_or_value);
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        inner
    }

    /// `None` if what stands here starts no operator of C's own.
    pub(super) fn c_unary(&mut self) -> Option<ExprId> {
        let start = self.at;
        let kind = if self.eat(TokenKind::And) {
            ExprKind::AddressOf(self.nested(Self::unary))
        } else if self.eat(TokenKind::Star) {
            ExprKind::Dereference(self.nested(Self::unary))
        } else if self.eat_word("sizeof") {
            let is_lone_word = self.is_name(1) && self.nth(2).kind == TokenKind::CloseParen;
            let is_whole = self.is_at(TokenKind::OpenParen) && (is_lone_word || self.is_plainly_type(1));
            ExprKind::SizeOf(if is_whole { self.parenthesised_type_or_value() } else { self.nested(Self::unary) })
        } else if self.is_at(TokenKind::OpenParen) && self.is_at_c_cast() {
            self.at += 1;
            let ty = self.nested(Self::c_type_name);
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
            if self.is_at(TokenKind::OpenBrace) {
                let value = self.nested(Self::initialiser);
                let literal = self.node(start, ExprKind::Cast { ty, value });
                return Some(self.suffixes(start, literal));
            }
            ExprKind::Cast { ty, value: self.nested(Self::unary) }
        } else {
            return None;
        };
        Some(self.node(start, kind))
    }

    /// Returns whether one stood here.
    pub(super) fn skip_statement_expression(&mut self) -> bool {
        let is_there = self.nth(1).kind == TokenKind::OpenBrace && self.eat(TokenKind::OpenParen);
        if is_there {
            self.skip_braces();
            self.expect(TokenKind::CloseParen);
        }
        is_there
    }

    /// An initialiser between braces, perhaps after `.member =` or `[index] =`.
    pub(super) fn designated(&mut self) -> ExprId {
        let (start, mut path) = (self.at, Vec::new());
        loop {
            if self.eat(TokenKind::Dot) {
                path.extend(self.expect_name("a member's name").map(Designator::Member));
            } else if self.eat(TokenKind::OpenBracket) {
                path.push(Designator::Element(self.nested(Self::conditional)));
                self.close(TokenKind::OpenBracket, TokenKind::CloseBracket);
            } else if self.at == start {
                return self.initialiser();
            } else {
                self.expect(TokenKind::Assign);
                let value = self.initialiser();
                return self.node(start, ExprKind::Designated { path, value });
            }
        }
    }

    /// `goto`, a label, or assembly. `None` for any other statement.
    pub(super) fn c_statement(&mut self) -> Option<StmtKind> {
        let start = self.at;
        let kind = if self.eat_word("goto") {
            self.expect_name("a label").map_or(StmtKind::Empty, StmtKind::Goto)
        } else if self.is_name(0) && self.nth(1).kind == TokenKind::Colon {
            let name = self.eat_name()?;
            self.at += 1;
            return Some(StmtKind::Labelled(name, Box::new(self.statement())));
        } else if matches!(self.word(0), "__asm" | "__asm__") {
            let name = self.eat_name()?;
            while !matches!(self.kind(), TokenKind::Semicolon | TokenKind::CloseBrace | TokenKind::End) {
                self.at += 1;
            }
            StmtKind::Keyword(name)
        } else {
            return None;
        };
        self.finish_statement(start);
        Some(kind)
    }

    /// Attributes before a declaration are its own, so they are left for it.
    pub(super) fn c_statement_attributes(&mut self) -> Vec<Attribute> {
        if !is_attribute_word(self.word(0)) {
            return Vec::new();
        }
        let mut depth = 0;
        let closes = |&ahead: &u32| {
            let kind = self.nth(ahead).kind;
            depth += i32::from(kind == TokenKind::OpenParen) - i32::from(kind == TokenKind::CloseParen);
            depth <= 0 || kind == TokenKind::End
        };
        let end = (1..).find(closes).unwrap_or(0);
        if self.is_name(end + 1) { Vec::new() } else { self.c_attributes() }
    }
}
