//! Which words name types and templates, as far as tokens alone can tell.
//!
//! The parser needs to know before anything is parsed. Scopes are ignored, so the answer may be a false yes;
//! it is asked only where the rest of the syntax already fits a type.

use rustc_hash::FxHashSet;

use crate::{Symbol, Token, TokenKind};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub types: FxHashSet<Symbol>,
    /// The types that a `typedef` names. In C, a struct's tag is no type by itself.
    pub aliases: FxHashSet<Symbol>,
    pub templates: FxHashSet<Symbol>,
}

impl Words {
    pub fn declared_in(tokens: &[Token]) -> Words {
        let mut words = Words::default();
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word) {
            let rest = &tokens[at + 1..];
            match token.text.as_str() {
                "struct" | "class" | "enum" | "typename" | "using" => {
                    words.types.extend(rest.first().map(|name| name.text))
                }
                "typedef" => words
                    .aliases
                    .extend(outer_names(rest, &[TokenKind::Comma, TokenKind::OpenBracket, TokenKind::Semicolon])),
                "template" if rest.first().is_some_and(|next| next.kind == TokenKind::Less) => {
                    let ends = [
                        TokenKind::OpenParen,
                        TokenKind::OpenBrace,
                        TokenKind::Assign,
                        TokenKind::Colon,
                        TokenKind::Semicolon,
                    ];
                    words.templates.extend(outer_names(rest, &ends).next());
                }
                _ => {}
            }
        }
        words.types.extend(&words.aliases);
        words
    }

    pub fn extend(&mut self, other: &Words) {
        self.types.extend(&other.types);
        self.aliases.extend(&other.aliases);
        self.templates.extend(&other.templates);
    }
}

/// The words outside all brackets that one of `ends` follows, up to the end of the declaration.
fn outer_names<'a>(tokens: &'a [Token], ends: &'a [TokenKind]) -> impl Iterator<Item = Symbol> + 'a {
    const FARTHEST: usize = 4096;
    let (mut depth, mut angles) = (0, 0);
    let outer = tokens.windows(3).take(FARTHEST).filter(move |window| {
        match window[0].kind {
            TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => depth += 1,
            TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => depth -= 1,
            TokenKind::Less if depth == 0 => angles += 1,
            TokenKind::Greater if depth == 0 => angles -= 1,
            TokenKind::Shr if depth == 0 => angles -= 2,
            _ => {}
        }
        depth == 0 && angles <= 0
    });
    let is_scope = |window: &[Token]| window[1].kind == TokenKind::Colon && window[2].kind == TokenKind::Colon;
    let last = tokens
        .last_chunk()
        .filter(|[name, end]| name.kind == TokenKind::Word && end.kind == TokenKind::Semicolon)
        .map(|[name, _]| name.text);
    let mut is_whole = true;
    outer.map(Some).chain([None]).filter_map(move |window| match window {
        _ if !is_whole => None,
        None => last,
        Some(window) => {
            is_whole = window[0].kind != TokenKind::Semicolon;
            let is_last = ends.contains(&window[1].kind) || super::is_attribute_word(window[1].text.as_str());
            (window[0].kind == TokenKind::Word && is_last && !is_scope(window)).then_some(window[0].text)
        }
    })
}

/// Whether the tokens declare a variable of this name, which hides a type.
pub(super) fn declares_variable(tokens: &[Token], name: Symbol) -> bool {
    tokens.windows(3).any(|window| {
        window[1].text == name
            && window[0].kind == TokenKind::Word
            && !matches!(
                window[0].text.as_str(),
                "const" | "typename" | "class" | "struct" | "enum" | "using" | "return" | "unsigned"
            )
            && matches!(window[2].kind, TokenKind::Assign | TokenKind::Comma | TokenKind::CloseParen)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared(text: &str) -> (Vec<&'static str>, Vec<&'static str>) {
        let words = Words::declared_in(&crate::tokens_of(text));
        let sorted = |set: &FxHashSet<Symbol>| {
            let mut names: Vec<_> = set.iter().map(|name| name.as_str()).collect();
            names.sort_unstable();
            names
        };
        (sorted(&words.types), sorted(&words.templates))
    }

    #[test]
    fn finds_the_names_and_not_what_they_are_made_of() {
        assert_eq!(declared("typedef vector<real, N> A, B[M];").0, ["A", "B"]);
        assert_eq!(declared("typedef int A; int b, c;").0, ["A"]);
        assert_eq!(declared("template<typename T, int N = 2> n::Box<T> wrap(T x);"), (vec!["T"], vec!["wrap"]));
    }
}
