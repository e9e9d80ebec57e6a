//! What each `#` line does.

use std::sync::Arc;

use super::condition::{Arithmetic, evaluate};
use super::expand::Traced;
use super::macros::Macro;
use super::run::{Conditional, Include, RunDirective, Runner};
use crate::lexer::Lexeme;
use crate::literal::{self, Number};
use crate::{Symbol, TextRange, Token, TokenKind, codes};

impl Runner<'_> {
    /// `line` holds what follows the `#`.
    pub(super) fn directive(&mut self, hash: TextRange, line: &[Lexeme]) {
        let Some((name, arguments)) = line.split_first() else { return };
        let head = hash.cover(name.range);
        let whole = arguments.last().map_or(head, |last| head.cover(last.range));
        match name.token.spelling() {
            word @ ("if" | "ifdef" | "ifndef") => {
                let is_skipped = !self.is_active();
                let is_active = !is_skipped && self.holds(word, head, arguments);
                let is_settled = is_skipped || is_active;
                self.effects.conditionals.push(Conditional { is_active, is_settled, has_else: false });
                self.effects.opened.push(head);
            }
            word @ ("elif" | "else" | "endif") => self.continue_conditional(word, head, arguments),
            _ if !self.is_active() => {}
            "define" => self.define(head, arguments),
            "undef" => {
                if let Some(name) = self.only_name(head, arguments) {
                    if self.is_reserved(name) {
                        self.report(
                            codes::INVALID_DIRECTIVE,
                            arguments[0].range,
                            format!("`{name}` cannot be undefined"),
                        );
                    }
                    self.set_macro(name, None);
                }
            }
            "include" => self.include(head, arguments),
            "line" => self.renumber(whole, arguments),
            word @ ("error" | "warning") => {
                let code = if word == "error" { codes::ERROR_DIRECTIVE } else { codes::WARNING_DIRECTIVE };
                self.report(code, whole, self.text(whole).to_owned());
            }
            word => self.effects.directives.push(RunDirective {
                name: Symbol::new(word),
                range: whole,
                arguments: arguments.to_vec(),
                tokens_before: self.effects.origins.len() as u32,
            }),
        }
    }

    fn is_predefined(&mut self, name: &str) -> bool {
        self.lookup(Symbol::new(name)).is_some_and(|definition| definition.defined_at.is_none())
    }

    /// GLSL, the one dialect that has `__VERSION__`, keeps its own macros for itself.
    fn is_reserved(&mut self, name: Symbol) -> bool {
        let name = name.as_str();
        (name.starts_with("GL_") || matches!(name, "__LINE__" | "__FILE__" | "__VERSION__"))
            && self.is_predefined("__VERSION__")
    }

    fn continue_conditional(&mut self, word: &str, head: TextRange, arguments: &[Lexeme]) {
        let Some(open) = self.effects.conditionals.pop() else {
            self.report(codes::UNBALANCED_CONDITIONAL, head, format!("`#{word}` has no `#if`"));
            return;
        };
        if word != "elif" && self.is_active() {
            self.expect_end(arguments);
        }
        if word == "endif" {
            self.effects.opened.pop();
            return;
        }
        if open.has_else {
            self.report(codes::UNBALANCED_CONDITIONAL, head, format!("`#{word}` cannot follow `#else`"));
        }
        let has_else = word == "else";
        let is_active = !open.is_settled && (has_else || self.holds(word, head, arguments));
        self.effects.conditionals.push(Conditional { is_active, is_settled: open.is_settled || is_active, has_else });
    }

    fn holds(&mut self, word: &str, head: TextRange, arguments: &[Lexeme]) -> bool {
        if word == "ifdef" || word == "ifndef" {
            return self.only_name(head, arguments).is_some_and(|name| self.is_defined(name) == (word == "ifdef"));
        }
        let problems_before = self.effects.problems.len();
        self.in_condition = true;
        let tokens = self.expanded(arguments);
        self.in_condition = false;
        let is_strict = tokens.iter().any(|next| next.token.kind == TokenKind::Word) && self.is_predefined("GL_ES");
        let arithmetic = Arithmetic { is_strict, has_32_bits: self.is_predefined("__VERSION__") };
        evaluate(&tokens, head, arithmetic).map(|value| value != 0).unwrap_or_else(|(range, message)| {
            if self.effects.problems.len() == problems_before {
                self.report(codes::INVALID_DIRECTIVE, range, message);
            }
            false
        })
    }

    fn expanded(&mut self, arguments: &[Lexeme]) -> Vec<Traced> {
        self.expand_alone(&arguments.iter().map(|&lexeme| lexeme.into()).collect::<Vec<_>>())
    }

    fn only_name(&mut self, head: TextRange, arguments: &[Lexeme]) -> Option<Symbol> {
        let Some((name, rest)) = arguments.split_first().filter(|(name, _)| name.token.kind == TokenKind::Word) else {
            let range = arguments.first().map_or(head, |first| first.range);
            self.report(codes::INVALID_DIRECTIVE, range, "expected a macro's name".into());
            return None;
        };
        self.expect_end(rest);
        Some(name.token.text)
    }

    fn expect_end(&mut self, rest: &[Lexeme]) {
        if let (Some(first), Some(last)) = (rest.first(), rest.last()) {
            self.report(codes::INVALID_DIRECTIVE, first.range.cover(last.range), super::TRAILING_TEXT.into());
        }
    }

    fn define(&mut self, head: TextRange, arguments: &[Lexeme]) {
        let tokens: Vec<Token> = arguments.iter().map(|lexeme| lexeme.token).collect();
        let mut definition = match Macro::parse(&tokens) {
            Ok(definition) => definition,
            Err((index, message)) => {
                let range = arguments.get(index).or(arguments.last()).map_or(head, |lexeme| lexeme.range);
                self.report(codes::INVALID_DIRECTIVE, range, message);
                return;
            }
        };
        let (name, range) = (definition.name, arguments[0].range);
        if matches!(name.as_str(), "defined" | "__LINE__" | "__FILE__") || self.is_reserved(name) {
            self.report(codes::INVALID_DIRECTIVE, range, format!("`{name}` cannot be defined"));
            return;
        }
        if let Some(earlier) = self.lookup(name).filter(|earlier| !earlier.means_the_same(&definition)) {
            let message = format!("the macro `{name}` is already defined differently; `#undef` it first");
            self.report(codes::MACRO_REDEFINED, range, message).related =
                earlier.defined_at.map(|at| (at, "the earlier definition"));
        }
        definition.defined_at = Some(self.lasting(range));
        self.set_macro(name, Some(Arc::new(definition)));
    }

    fn include(&mut self, head: TextRange, arguments: &[Lexeme]) {
        let range = arguments.iter().map(|lexeme| lexeme.range).reduce(TextRange::cover).unwrap_or(head);
        let written: String = match arguments.first().map(|first| first.token.kind) {
            Some(TokenKind::Word) => self.expanded(arguments).iter().map(|next| next.token.spelling()).collect(),
            _ => self.text(range).to_owned(),
        };
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        match between('"', '"').or(between('<', '>')) {
            Some(path) => {
                self.effects.include =
                    Some(Include { path: path.to_owned(), is_angled: written.starts_with('<'), range });
            }
            None => {
                self.report(codes::INVALID_DIRECTIVE, range, "expected `\"file\"` or `<file>` after `#include`".into());
            }
        }
    }

    fn renumber(&mut self, whole: TextRange, arguments: &[Lexeme]) {
        let next_line = self.line_of(whole.end) + 1;
        let mut tokens = self.expanded(arguments);
        // The line may be an expression, so the last token is the file only if the rest stands alone.
        let names_file = tokens.split_last().is_some_and(|(last, line)| {
            let is_number = matches!(literal::number(last.token.spelling()), Ok((Number::Integer(_), _)));
            (is_number || last.token.kind == TokenKind::String) && evaluate(line, whole, Arithmetic::default()).is_ok()
        });
        if names_file {
            self.start.numbering.file = tokens.pop().map(|file| file.token);
        }
        match evaluate(&tokens, whole, Arithmetic::default()) {
            Ok(line) => self.start.numbering.line_shift = line.clamp(0, i32::MAX.into()) - next_line,
            Err((range, message)) => {
                self.report(codes::INVALID_DIRECTIVE, range, message);
            }
        }
    }
}
