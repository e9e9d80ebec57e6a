//! Declarations in branches that are not taken, which the checker never sees. They are told by their shape.

use sema::model::{LexemeKind, encloses};
use syntax::TextRange;

use super::Program;

impl Program<'_> {
    /// The names that switched-off code declares where a switched-off lexeme could see them, the nearest first.
    pub fn switched_off_names(&self, before: usize) -> Vec<usize> {
        let (text, inactive) = (self.text, self.model.inactive(self.file));
        let is_off = |range: TextRange| inactive.iter().any(|&lines| encloses(lines, range));
        let here = text.range(before).start;
        if !is_off(TextRange::new(here, here)) {
            return Vec::new();
        }
        let declares =
            |&index: &usize| is_off(text.range(index)) && self.looks_declared(index) && self.reaches(index, before);
        (0..before).rev().filter(declares).collect()
    }

    pub fn switched_off_declaration(&self, index: usize) -> Option<usize> {
        let mut names = self.switched_off_names(index).into_iter().filter(|_| !self.is_qualified(index));
        names.find(|&it| self.text.spelling(it) == self.text.spelling(index))
    }

    fn looks_declared(&self, index: usize) -> bool {
        let (text, before) = (self.text, self.text.before(index));
        let is_followed = matches!(text.spelling(index + 1), "=" | ";" | "," | "(" | ")" | "[" | ":" | "{");
        text.is(index, LexemeKind::Word)
            && match text.directive_of(index) {
                Some(directive) => before == "define" && index == directive.start + 2,
                None => {
                    let is_after_word =
                        index > 0 && text.is(index - 1, LexemeKind::Word) && text.directive_of(index - 1).is_none();
                    is_followed && is_after_word && !matches!(before, "return" | "else" | "case" | "do")
                }
            }
    }

    /// Whether the scope of a declaration holds a later lexeme.
    fn reaches(&self, declaration: usize, later: usize) -> bool {
        let text = self.text;
        let Some(mut closer) = text.parent(declaration).and_then(|opener| text.partner(opener)) else {
            return true;
        };
        // Parameters and a loop's variables are seen in the block that follows.
        if text.spelling(closer) == ")" && text.spelling(closer + 1) == "{" {
            closer = text.partner(closer + 1).unwrap_or(usize::MAX);
        }
        later <= closer
    }
}
