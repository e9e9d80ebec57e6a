//! Macro definitions.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::FileId;
use crate::lexer::lex_chunk;
use crate::{Symbol, TextRange, Token, TokenKind};

const MOST_PARAMETERS: usize = 1024;

/// A place that stays valid while the text above it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ChunkRange {
    pub file: FileId,
    pub chunk: u64,
    pub range: TextRange,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Macro {
    pub name: Symbol,
    /// `None` for a macro that is used without parentheses. A `...` is listed as `__VA_ARGS__`.
    pub parameters: Option<Vec<Symbol>>,
    pub body: Vec<Token>,
    /// `None` for a predefined macro.
    pub(super) defined_at: Option<ChunkRange>,
}

impl Macro {
    pub(super) const VARIADIC: &str = "__VA_ARGS__";

    pub(super) fn is_variadic(&self) -> bool {
        self.parameters.iter().flatten().last().is_some_and(|&last| last == Macro::VARIADIC)
    }

    pub(super) fn means_the_same(&self, other: &Macro) -> bool {
        let spelled = |token: &Token| (token.kind, token.text);
        self.parameters == other.parameters && self.body.iter().map(spelled).eq(other.body.iter().map(spelled))
    }

    /// Reads what follows `#define`. An error comes with the index of the token at fault.
    pub(super) fn parse(tokens: &[Token]) -> Result<Macro, (usize, String)> {
        let kind = |index: usize| tokens.get(index).map_or(TokenKind::End, |token| token.kind);
        if kind(0) != TokenKind::Word {
            return Err((0, "expected the macro's name".into()));
        }
        let (mut parameters, mut at) = (None, 1);
        if kind(1) == TokenKind::OpenParen && !tokens[1].after_space {
            let names: &mut Vec<Symbol> = parameters.insert(Vec::new());
            at += usize::from(kind(2) == TokenKind::CloseParen);
            while kind(at) != TokenKind::CloseParen {
                let name = match kind(at + 1) {
                    TokenKind::Word => tokens[at + 1].text,
                    TokenKind::Ellipsis if kind(at + 2) == TokenKind::CloseParen => Symbol::new(Macro::VARIADIC),
                    _ => return Err((at + 1, "expected the name of a parameter".into())),
                };
                if names.contains(&name) {
                    return Err((at + 1, format!("the parameter `{name}` is listed twice")));
                }
                if names.len() == MOST_PARAMETERS {
                    return Err((at + 1, format!("a macro can have at most {MOST_PARAMETERS} parameters")));
                }
                names.push(name);
                at += 2;
                if !matches!(kind(at), TokenKind::Comma | TokenKind::CloseParen) {
                    return Err((at, "expected `,` or `)` after the parameter".into()));
                }
            }
            at += 1;
        }
        let body = &tokens[at..];
        if let Some(&end) = [at, tokens.len() - 1].iter().find(|&&end| kind(end) == TokenKind::HashHash) {
            return Err((end, "`##` needs a token on each side".into()));
        }
        Ok(Macro { name: tokens[0].text, parameters, body: body.to_vec(), defined_at: None })
    }
}

/// The macros in force.
#[derive(Clone, Debug, Default, Eq)]
pub struct Macros {
    by_name: FxHashMap<Symbol, Arc<Macro>>,
    /// Two sets with the same stamp are equal.
    pub(super) stamp: u64,
}

impl PartialEq for Macros {
    fn eq(&self, other: &Macros) -> bool {
        self.by_name == other.by_name
    }
}

impl Macros {
    /// Defines a macro as `#define name value` would. `name` may have a parameter list.
    pub fn predefine(&mut self, name: &str, value: &str) -> Result<(), String> {
        let line = format!("{name} {value}").replace(['\r', '\n'], " ");
        let tokens: Vec<_> = lex_chunk(&line).lexemes.iter().map(|lexeme| lexeme.token).collect();
        let definition = Macro::parse(&tokens).map_err(|(_, message)| message)?;
        self.set(definition.name, Some(Arc::new(definition)));
        Ok(())
    }

    /// Defines each of these words as `1`. There may be hundreds, so they are not lexed.
    pub fn predefine_flags<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let one = Token { after_space: true, ..Token::new(TokenKind::Number, Symbol::new("1")) };
        for name in names.map(Symbol::new) {
            self.set(name, Some(Arc::new(Macro { name, parameters: None, body: vec![one], defined_at: None })));
        }
    }

    pub fn get(&self, name: Symbol) -> Option<&Arc<Macro>> {
        self.by_name.get(&name)
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Arc<Macro>>) {
        static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);
        self.stamp = NEXT_STAMP.fetch_add(1, Ordering::Relaxed);
        match definition {
            Some(definition) => self.by_name.insert(name, definition),
            None => self.by_name.remove(&name),
        };
    }
}
