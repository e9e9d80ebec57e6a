//! Macro expansion.

use std::sync::Arc;

use super::macros::Macro;
use super::run::{Expansion, Origin, Runner};
use crate::lexer::{Lexeme, lex_single};
use crate::{LONGEST_WORD, Symbol, TextRange, Token, TokenKind, codes};

const MAX_EXPANDED_TOKENS: usize = 1 << 21;
/// A long string is read again wherever a macro puts it.
const BYTES_FOR_A_TOKEN: usize = 64;
const MAX_ARGUMENT_NESTING: u32 = 200;
/// How many macros may each be used by the one before.
const MAX_CHAIN: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Traced {
    pub token: Token,
    pub origin: Origin,
    /// It named a macro inside that macro's own expansion, and so is never expanded.
    is_inert: bool,
}

impl From<Lexeme> for Traced {
    fn from(lexeme: Lexeme) -> Traced {
        Traced { token: lexeme.token, origin: Origin { range: lexeme.range, expansion: None }, is_inert: false }
    }
}

pub(super) enum Pending {
    Token(Traced),
    EndOfMacro,
}

impl Runner<'_> {
    fn next_unexpanded(&mut self, may_leave_chunk: bool) -> Option<Traced> {
        loop {
            match self.pending.pop() {
                Some(Pending::Token(mut next)) => {
                    next.is_inert |= self.expanding.contains(&next.token.text);
                    return Some(next);
                }
                Some(Pending::EndOfMacro) => {
                    self.expanding.pop();
                }
                None if self.isolation > 0 => return None,
                None => return self.next_in_source(may_leave_chunk).map(Traced::from),
            }
        }
    }

    fn next_is_open_paren(&self) -> bool {
        let pending = self.pending.iter().rev().find_map(|pending| match pending {
            Pending::Token(next) => Some(next.token.kind),
            Pending::EndOfMacro => None,
        });
        pending.or_else(|| self.peek_source().filter(|_| self.isolation == 0)) == Some(TokenKind::OpenParen)
    }

    pub(super) fn next_expanded(&mut self) -> Option<Traced> {
        loop {
            let next = self.next_unexpanded(false)?;
            if next.token.kind != TokenKind::Word || next.is_inert {
                return Some(next);
            }
            if let Some(token) = self.computed_macro(next) {
                return Some(Traced { token: Token { kind: token.kind, text: token.text, ..next.token }, ..next });
            }
            match self.lookup(next.token.text) {
                Some(definition) if definition.parameters.is_none() || self.next_is_open_paren() => {
                    self.expand(next, definition);
                }
                _ => return Some(next),
            }
        }
    }

    /// Expands tokens without reading past their end.
    pub(super) fn expand_alone(&mut self, tokens: &[Traced]) -> Vec<Traced> {
        let own = tokens.iter().rev().map(|&token| Pending::Token(token)).collect();
        let outer = std::mem::replace(&mut self.pending, own);
        self.isolation += 1;
        let expanded = std::iter::from_fn(|| self.next_expanded()).collect();
        self.isolation -= 1;
        self.pending = outer;
        expanded
    }

    fn computed_macro(&mut self, name: Traced) -> Option<Token> {
        let number = |value: i64| Token::new(TokenKind::Number, Symbol::new(&value.max(0).to_string()));
        match name.token.text.as_str() {
            "__LINE__" => Some(number(self.line_of(name.origin.range.start) + self.start.numbering.line_shift)),
            "__FILE__" => {
                self.is_repeatable = false;
                let file = self.start.numbering.file.unwrap_or(number(0));
                self.count(file);
                Some(if self.is_within_limits(name.origin.range) { file } else { number(0) })
            }
            "defined" if self.in_condition => Some(number(self.defined_operator(name.origin.range).into())),
            _ => None,
        }
    }

    fn defined_operator(&mut self, at: TextRange) -> bool {
        let has_parens = self.next_is_open_paren() && self.next_unexpanded(false).is_some();
        let name = self.next_unexpanded(false).map(|name| name.token).filter(|name| name.kind == TokenKind::Word);
        let is_closed =
            !has_parens || self.next_unexpanded(false).is_some_and(|next| next.token.kind == TokenKind::CloseParen);
        if name.is_none() || !is_closed {
            self.report(codes::INVALID_DIRECTIVE, at, "expected `defined NAME` or `defined(NAME)`".into());
        }
        name.is_some_and(|name| self.is_defined(name.text))
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> bool {
        name == "__LINE__" || name == "__FILE__" || self.lookup(name).is_some()
    }

    fn expand(&mut self, name: Traced, definition: Arc<Macro>) {
        let mut range = name.origin.range;
        let arguments = match &definition.parameters {
            Some(_) => self.arguments(&definition, &mut range),
            None => Some(Vec::new()),
        };
        self.expanded_tokens += 1 + arguments.iter().flatten().map(Vec::len).sum::<usize>();
        let expansion = Some(self.effects.expansions.len() as u32);
        let origin = Origin { range, expansion };
        self.effects.expansions.push(Expansion { definition: definition.clone(), name: name.origin });
        let mut replacement = match arguments {
            Some(arguments) if self.is_within_limits(range) => self.substitute(&definition, &arguments, origin),
            // An `Invalid` token with no text stands for an error that is already reported.
            _ => vec![Traced { token: Token::new(TokenKind::Invalid, Symbol::empty()), origin, is_inert: true }],
        };
        for traced in &mut replacement {
            traced.token.starts_line = false;
        }
        if let Some(first) = replacement.first_mut() {
            first.token = Token { kind: first.token.kind, text: first.token.text, ..name.token };
        }
        self.expanding.push(definition.name);
        self.pending.push(Pending::EndOfMacro);
        self.pending.extend(replacement.into_iter().rev().map(Pending::Token));
    }

    /// One that a macro gives.
    fn count(&mut self, token: Token) {
        let bulk = token.text.as_str().len() / BYTES_FOR_A_TOKEN;
        self.effects.bulk += bulk;
        self.expanded_tokens += 1 + bulk;
    }

    fn is_within_limits(&mut self, range: TextRange) -> bool {
        let message = match () {
            _ if self.expanded_tokens > MAX_EXPANDED_TOKENS => format!("expands to over {MAX_EXPANDED_TOKENS} tokens"),
            _ if self.isolation > MAX_ARGUMENT_NESTING => format!("nests over {MAX_ARGUMENT_NESTING} deep"),
            _ if self.expanding.len() > MAX_CHAIN => format!("goes through over {MAX_CHAIN} others"),
            _ => return true,
        };
        if !self.effects.problems.iter().any(|problem| problem.code == codes::LIMIT_EXCEEDED) {
            self.report(codes::LIMIT_EXCEEDED, range, format!("this macro {message}"));
        }
        false
    }

    /// Reads the parenthesised arguments, and extends `range` over them.
    fn arguments(&mut self, definition: &Macro, range: &mut TextRange) -> Option<Vec<Vec<Traced>>> {
        let (name, wanted) = (definition.name, definition.parameters.as_ref().map_or(0, Vec::len));
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let mut swallowed = Vec::new();
        self.next_unexpanded(false);
        loop {
            let Some(next) = self.next_unexpanded(true) else {
                self.report(
                    codes::MACRO_USE,
                    *range,
                    format!("the arguments of the macro `{name}` have no closing `)`"),
                );
                self.resume_after_statement(&swallowed);
                return None;
            };
            swallowed.push(next);
            match next.token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen if depth == 0 => {
                    *range = range.cover(next.origin.range);
                    break;
                }
                TokenKind::CloseParen => depth -= 1,
                TokenKind::Comma if depth == 0 && !(definition.is_variadic() && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                _ => {}
            }
            current.push(next);
        }
        if wanted > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if definition.is_variadic() && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("the macro `{name}` takes {wanted} argument{plural}, but got {}", arguments.len());
            self.report(codes::MACRO_USE, *range, message).related =
                definition.defined_at.map(|at| (at, "defined here"));
            return None;
        }
        Some(arguments)
    }

    /// An unclosed call has swallowed the rest of the file. Gives back what follows its statement.
    fn resume_after_statement(&mut self, swallowed: &[Traced]) {
        let end = swallowed.iter().position(|next| next.token.kind == TokenKind::Semicolon);
        self.expanded_tokens += swallowed.len();
        if let Some(end) = end.filter(|_| self.expanded_tokens <= MAX_EXPANDED_TOKENS) {
            self.pending.extend(swallowed[end..].iter().rev().map(|&next| Pending::Token(next)));
        }
    }

    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Traced>], origin: Origin) -> Vec<Traced> {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let parameter = |token: &Token| parameters.iter().position(|&name| name == token.text);
        let from_body = |token: Token| Traced { token, origin, is_inert: false };
        let mut expanded: Vec<Option<Vec<Traced>>> = vec![None; arguments.len()];
        let mut result: Vec<Traced> = Vec::new();
        // Where the left operand of a `##` would start: an empty argument leaves nothing to paste to.
        let (mut operand_start, mut pastes) = (0, false);
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.kind == TokenKind::HashHash {
                pastes = true;
                continue;
            }
            let start = result.len();
            let quoted = body.peek().filter(|_| token.kind == TokenKind::Hash).and_then(|next| parameter(next));
            if let Some(index) = quoted {
                body.next();
                result.push(from_body(stringify(&arguments[index])));
            } else if let Some(index) = parameter(token) {
                let is_pasted = pastes || body.peek().is_some_and(|next| next.kind == TokenKind::HashHash);
                let argument = &arguments[index];
                result.extend(
                    if is_pasted {
                        argument
                    } else {
                        expanded[index].get_or_insert_with(|| self.expand_alone(argument))
                    }
                    .iter(),
                );
            } else {
                result.push(from_body(*token));
            }
            result[start..].iter().for_each(|traced| self.count(traced.token));
            if !self.is_within_limits(origin.range) {
                return vec![from_body(Token::new(TokenKind::Invalid, Symbol::empty()))];
            }
            if !std::mem::take(&mut pastes) {
                operand_start = start;
            } else if operand_start < start && start < result.len() {
                let right = result.remove(start);
                result[start - 1] = from_body(self.paste(result[start - 1].token, right.token, origin.range));
            }
        }
        result
    }

    fn paste(&mut self, left: Token, right: Token, at: TextRange) -> Token {
        let (left, right) = (left.spelling(), right.spelling());
        let joined = (left.len() + right.len() <= LONGEST_WORD).then(|| format!("{left}{right}"));
        joined.as_deref().and_then(lex_single).unwrap_or_else(|| {
            self.report(
                codes::MACRO_USE,
                at,
                format!("pasting `{left:.40}` and `{right:.40}` does not give one token"),
            );
            Token::new(TokenKind::Invalid, Symbol::empty())
        })
    }
}

fn stringify(tokens: &[Traced]) -> Token {
    let mut text = String::new();
    for Traced { token, .. } in tokens {
        if !text.is_empty() && (token.after_space || token.starts_line) {
            text.push(' ');
        }
        text.push_str(token.spelling());
    }
    Token::new(TokenKind::String, Symbol::new(&format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))))
}
