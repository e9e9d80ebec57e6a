//! A preprocessed program as text that a compiler can read again.

use super::{Directive, Preprocessed};
use crate::{Source, Token};

/// Two tokens that a macro brought together may need a space to stay two.
fn would_merge(first: Token, second: Token) -> bool {
    Source::new(&format!("{}{}", first.spelling(), second.spelling())).tokens().count() != 2
}

fn write_directive(text: &mut String, directive: &Directive) {
    text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
    *text += &format!("#{}", directive.name);
    for (token, _) in &directive.arguments {
        text.extend(token.after_space.then_some(' '));
        *text += token.spelling();
    }
    text.push('\n');
}

impl Preprocessed {
    /// Lines break where the source's do, and are indented by their braces. Comments are gone.
    pub fn text(&self) -> String {
        let is_spent =
            |it: &&Directive| it.name == "pragma" && it.arguments.first().is_some_and(|it| it.0.is_word("once"));
        let mut directives = self.directives.iter().filter(|it| !is_spent(it)).peekable();
        let (mut text, mut depth, mut previous, mut last_line) = (String::new(), 0usize, None, None);
        for placed in &self.runs {
            let tokens = placed.run.tokens.iter().zip(&placed.run.effects.origins);
            for (index, (&token, origin)) in (placed.first_token..).zip(tokens) {
                while let Some(directive) = directives.next_if(|it| it.tokens_before <= index) {
                    write_directive(&mut text, directive);
                    previous = None;
                }
                let offset = placed.offset + origin.range.start;
                let line = Some((placed.file, self.sources[&placed.file].position(offset, crate::Encoding::Utf8).line));
                depth = depth.saturating_sub(usize::from(token.spelling() == "}"));
                match previous {
                    Some(previous)
                        if line <= last_line
                            && line.map(|it| it.0) == last_line.map(|it| it.0)
                            && !token.starts_line =>
                    {
                        let is_apart = token.after_space || would_merge(previous, token);
                        text.extend(is_apart.then_some(' '));
                    }
                    _ => {
                        text.extend(previous.map(|_| '\n'));
                        text += &"    ".repeat(depth.min(32));
                    }
                }
                text += token.spelling();
                depth += usize::from(token.spelling() == "{");
                (previous, last_line) = (Some(token), line);
            }
        }
        text.extend(previous.map(|_| '\n'));
        directives.for_each(|directive| write_directive(&mut text, directive));
        text
    }
}
