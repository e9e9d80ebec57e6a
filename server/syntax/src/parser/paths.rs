//! Names with scopes and template arguments, and the expressions that hold types.

use super::Parser;
use super::words::{Words, declares_variable};
use crate::tree::{BaseType, ExprId, ExprKind, Name};
use crate::{Symbol, TokenKind, codes};

/// Template arguments longer than this many tokens are not looked past, which keeps parsing linear.
const LONGEST_ARGUMENTS: u32 = 512;

impl Parser<'_> {
    /// Whether `::` and a word are there.
    pub(super) fn is_at_scope(&self, ahead: u32) -> bool {
        let second = self.nth(ahead + 1);
        self.has_classes
            && self.nth(ahead).kind == TokenKind::Colon
            && second.kind == TokenKind::Colon
            && !second.after_space
            && self.nth(ahead + 2).kind == TokenKind::Word
    }

    pub(super) fn own_words(&self) -> &Words {
        self.own_words.get_or_init(|| Words::declared_in(self.tokens))
    }

    pub(super) fn names_type(&self, word: Symbol) -> bool {
        self.own_words().types.contains(&word) || (self.grammar.is_type(word) && !declares_variable(self.tokens, word))
    }

    fn names_template(&self, word: Symbol) -> bool {
        self.own_words().templates.contains(&word) || self.grammar.is_template(word)
    }

    /// Just past the `>` that matches the `<` at `ahead`, and whether only names and numbers lie between.
    fn angles_end(&self, mut ahead: u32) -> Option<(u32, bool)> {
        let (mut angles, mut brackets, mut is_plain) = (0, 0, true);
        for _ in 0..LONGEST_ARGUMENTS {
            match self.nth(ahead).kind {
                TokenKind::Less if brackets == 0 => angles += 1,
                TokenKind::Greater if brackets == 0 => angles -= 1,
                TokenKind::Shr if brackets == 0 => angles -= 2,
                TokenKind::OpenParen | TokenKind::OpenBracket => brackets += 1,
                TokenKind::CloseParen | TokenKind::CloseBracket if brackets > 0 => brackets -= 1,
                TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::Semicolon | TokenKind::End => return None,
                TokenKind::OpenBrace | TokenKind::CloseBrace | TokenKind::Assign => return None,
                TokenKind::Word | TokenKind::Number | TokenKind::Comma | TokenKind::Colon => {}
                _ => is_plain = false,
            }
            ahead += 1;
            if angles <= 0 {
                return Some((ahead, is_plain));
            }
        }
        None
    }

    /// Just past what starts at `ahead`, if it could be the name of a type.
    pub(super) fn type_end(&self, mut ahead: u32) -> Option<u32> {
        ahead += u32::from(self.nth(ahead).is_word("typename"));
        ahead += if self.is_at_scope(ahead) { 2 } else { 0 };
        loop {
            ahead += u32::from(self.nth(ahead).is_word("template"));
            let name = self.is_name(ahead).then(|| self.nth(ahead).text)?;
            ahead += 1;
            if self.nth(ahead).kind == TokenKind::Less {
                ahead = self.angles_end(ahead).filter(|&(_, is_plain)| is_plain || self.names_template(name))?.0;
            }
            if !self.is_at_scope(ahead) {
                return Some(ahead);
            }
            ahead += 2;
        }
    }

    /// `a`, `a<b>`, `::a::b<c>::d`. Where a type must stand, every `<` opens arguments.
    pub(super) fn path(&mut self, is_type: bool) -> ExprId {
        let start = self.at;
        let is_type = self.eat_word("typename") || is_type;
        let mut path = None;
        loop {
            let is_scoped = self.is_at_scope(0);
            self.at += if is_scoped { 2 } else { 0 };
            let is_marked = is_scoped && self.eat_word("template");
            let Some(name) = self.member_name() else { return self.node(start, ExprKind::Error) };
            let kind = if is_scoped { ExprKind::Scoped { base: path, name } } else { ExprKind::Name(name.text) };
            let named = self.node(if is_scoped { start } else { name.token }, kind);
            let whole = self.with_arguments(start, named, name, is_type || is_marked);
            if !self.is_at_scope(0) {
                return whole;
            }
            path = Some(whole);
        }
    }

    /// A name, which may be that of an operator.
    fn member_name(&mut self) -> Option<Name> {
        let name = self.expect_name("a name")?;
        if name.text != "operator" || self.is_at(TokenKind::Word) {
            return Some(name);
        }
        let length = 1 + u32::from(matches!(self.kind(), TokenKind::OpenParen | TokenKind::OpenBracket));
        let spelling: String = (0..length).map(|ahead| self.nth(ahead).spelling()).collect();
        self.at = (self.at + length).min(self.tokens.len() as u32);
        Some(Name { text: Symbol::new(&format!("operator{spelling}")), ..name })
    }

    fn with_arguments(&mut self, start: u32, base: ExprId, name: Name, is_certain: bool) -> ExprId {
        if !self.is_at(TokenKind::Less) || self.is_at_annotation_list() && !self.names_template(name.text) {
            return base;
        }
        let fits = |(end, is_plain): (u32, bool)| (is_plain && self.is_at_scope(end)) || self.names_template(name.text);
        if !is_certain && !self.angles_end(0).is_some_and(fits) {
            return base;
        }
        self.at += 1;
        let outer = std::mem::replace(&mut self.in_angles, true);
        let mut arguments = Vec::new();
        let mut has_more = !matches!(self.kind(), TokenKind::Greater | TokenKind::Shr);
        while has_more {
            arguments.push(self.nested(Self::type_or_value));
            has_more = !self.has_split_shift && self.eat(TokenKind::Comma);
        }
        self.in_angles = outer;
        self.close_angle();
        self.node(start, ExprKind::Instance { base, arguments })
    }

    pub(super) fn close_angle(&mut self) {
        if self.is_at(TokenKind::Shr) && std::mem::take(&mut self.has_split_shift) {
            self.tree.split_shifts.push(self.at);
            self.at += 1;
        } else if self.is_at(TokenKind::Shr) && self.in_angles {
            self.has_split_shift = true;
        } else {
            self.expect(TokenKind::Greater);
        }
    }

    fn is_at_plain_type(&self) -> bool {
        let is_elaborated = matches!(self.nth(0).text.as_str(), "struct" | "class" | "enum" | "typename");
        is_elaborated
            || self.is_class_qualifier(0)
            || self.type_end(0).is_some_and(|end| self.nth(end).is_word("const"))
    }

    pub(super) fn type_or_value(&mut self) -> ExprId {
        if self.is_at_plain_type() { self.type_name() } else { self.conditional() }
    }

    /// A type with no name declared, as an expression.
    fn type_name(&mut self) -> ExprId {
        let start = self.at;
        let (mut qualifiers, ty) = (self.qualifiers(), self.type_spec());
        while self.nth(0).is_word("const") {
            qualifiers.extend(self.eat_name().map(crate::tree::Qualifier::Word));
        }
        let kind =
            if ty.base == BaseType::Error { ExprKind::Error } else { ExprKind::Type(Box::new((qualifiers, ty))) };
        self.node(start, kind)
    }

    /// At a `(`.
    pub(super) fn is_at_cast(&self) -> bool {
        if self.is_class_qualifier(1) || self.nth(1).is_word("struct") {
            return true;
        }
        let Some(name_end) = self.type_end(1) else { return false };
        let mut end = name_end + u32::from(self.nth(name_end).is_word("const"));
        while self.nth(end).kind == TokenKind::OpenBracket {
            let is_close = |&ahead: &u32| self.nth(ahead).kind == TokenKind::CloseBracket;
            let Some(close) = (end..end + 32).find(is_close) else { return false };
            end = close + 1;
        }
        let names_type = || {
            let first_angle = (1..name_end).find(|&ahead| self.nth(ahead).kind == TokenKind::Less);
            let last = self.nth(name_end - 1);
            self.names_type(if last.kind == TokenKind::Word {
                last.text
            } else {
                self.nth(first_angle.unwrap_or(1) - 1).text
            })
        };
        self.nth(end).kind == TokenKind::CloseParen
            && match self.nth(end + 1).kind {
                // A `;` may be missing before the next line.
                TokenKind::Word => self.is_name(end + 1) && (!self.nth(end + 1).starts_line || names_type()),
                TokenKind::Number | TokenKind::Not | TokenKind::Tilde | TokenKind::OpenParen | TokenKind::String => {
                    true
                }
                TokenKind::Plus
                | TokenKind::Minus
                | TokenKind::PlusPlus
                | TokenKind::MinusMinus
                | TokenKind::OpenBrace => names_type(),
                _ => self.is_at_scope(end + 1),
            }
    }

    pub(super) fn cast(&mut self) -> ExprId {
        let start = self.at;
        self.at += 1;
        let ty = self.enclosed(Self::type_name);
        self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        if self.is_at(TokenKind::OpenBrace) {
            self.report(
                codes::SYNTAX,
                self.since(start),
                "a list in braces cannot be cast; initialise a variable with it".into(),
            );
            self.skip_braces();
            return self.node(start, ExprKind::Error);
        }
        let value = self.nested(Self::unary);
        self.node(start, ExprKind::Cast { ty, value })
    }

    /// After the `sizeof` at `start`.
    pub(super) fn size_of(&mut self, start: u32) -> ExprId {
        let is_bracketed = self.eat(TokenKind::OpenParen);
        let operand = match is_bracketed {
            true if self.is_at_plain_type() => self.enclosed(Self::type_name),
            true => self.enclosed(Self::expression),
            false => self.nested(Self::unary),
        };
        if is_bracketed {
            self.close(TokenKind::OpenParen, TokenKind::CloseParen);
        }
        self.node(start, ExprKind::SizeOf(operand))
    }

    /// What follows the `.` after `base`.
    pub(super) fn class_member(&mut self, start: u32, base: ExprId) -> ExprId {
        if self.is_at_scope(1) {
            let path = self.nested(|parser| parser.path(false));
            return self.node(start, ExprKind::ScopedMember { base, path });
        }
        let is_marked = self.is_name(1) && self.eat_word("template");
        let Some(name) = self.member_name() else { return base };
        let member = self.node(start, ExprKind::Member { base, name });
        self.with_arguments(start, member, name, is_marked)
    }
}
