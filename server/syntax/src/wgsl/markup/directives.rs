//! naga_oil's directives, each of which takes a line.

use super::condition::Condition;
use super::pieces::is_word_character;
use super::{Branch, Reader};
use crate::{Symbol, TextRange, codes};

pub(super) struct Open {
    /// The `#` of the first directive.
    at: usize,
    branch: usize,
    /// The first piece of that branch.
    start: usize,
    has_else: bool,
}

impl Reader<'_> {
    /// The piece after the directive, if this `#` starts one that is known.
    pub(super) fn directive(&mut self, at: usize) -> Option<usize> {
        self.out.has_directives = true;
        if !self.pieces.starts_line(at) || self.pieces.starts_line(at + 1) {
            return None;
        }
        let mut end = self.pieces.next_line(at);
        match self.pieces.text(at + 1) {
            "import" => end = self.import_directive(at + 1),
            "define_import_path" if end > at + 2 => {
                let path = self.pieces.slice(self.pieces.span(at + 2, end)).trim_end_matches(';');
                self.out.import_path = Some(Symbol::new(path));
            }
            "define" if end > at + 2 && self.pieces.is_word(at + 2) => {
                let value = if end > at + 3 { self.pieces.slice(self.pieces.span(at + 3, end)) } else { "true" };
                self.out.defines.push((self.pieces.text(at + 2).to_owned(), value.to_owned()));
            }
            "define" | "define_import_path" => self.complain(codes::INVALID_DIRECTIVE, at, end, "expected a name"),
            "if" | "ifdef" | "ifndef" => {
                let condition = self.condition(at + 1, end);
                let branch = self.open_branch(condition, None, end);
                self.open.push(Open { at, branch, start: end, has_else: false });
            }
            "else" => self.alternative(at, end),
            "endif" => match self.open.pop() {
                Some(open) => self.close_branch(&open, at),
                None => self.complain(codes::UNBALANCED_CONDITIONAL, at, end, "this `#endif` has no `#if`"),
            },
            _ => return None,
        }
        self.mark(at, end);
        Some(end)
    }

    fn condition(&mut self, keyword: usize, end: usize) -> Condition {
        let has_name = end > keyword + 1 && self.pieces.text(keyword + 1).starts_with(is_word_character);
        let defined = has_name.then(|| Condition::Defined(self.pieces.text(keyword + 1).to_owned()));
        let (condition, expected) = match self.pieces.text(keyword) {
            "ifdef" => (defined, "expected a name"),
            "ifndef" => (defined.map(|defined| Condition::Not(Box::new(defined))), "expected a name"),
            _ => (
                Condition::comparison(&self.pieces, keyword + 1, end),
                "expected a name, a comparison and a value, as in `#if LIGHTS >= 4`",
            ),
        };
        condition.unwrap_or_else(|| {
            self.complain(codes::INVALID_DIRECTIVE, keyword, end, expected);
            Condition::Constant(false)
        })
    }

    fn alternative(&mut self, at: usize, end: usize) {
        let Some(open) = self.open.pop() else {
            return self.complain(codes::UNBALANCED_CONDITIONAL, at, end, "this `#else` has no `#if`");
        };
        if open.has_else {
            self.complain(codes::UNBALANCED_CONDITIONAL, at, end, "this follows another `#else`");
        }
        self.close_branch(&open, at);
        let has_condition = end > at + 2 && matches!(self.pieces.text(at + 2), "if" | "ifdef" | "ifndef");
        let condition = if has_condition { self.condition(at + 2, end) } else { Condition::Constant(true) };
        let branch = self.open_branch(condition, Some(open.branch), end);
        self.open.push(Open { branch, start: end, has_else: !has_condition, ..open });
    }

    /// It is empty until it is closed.
    fn open_branch(&mut self, condition: Condition, previous: Option<usize>, start: usize) -> usize {
        let offset = self.pieces.next_line_offset(start - 1);
        self.out.branches.push(Branch { range: TextRange::new(offset, offset), condition, previous, is_whole: true });
        self.out.branches.len() - 1
    }

    fn close_branch(&mut self, open: &Open, end: usize) {
        let (is_whole, offset) = (self.is_balanced(open.start, end), self.pieces.range(end).start);
        let branch = &mut self.out.branches[open.branch];
        (branch.range.end, branch.is_whole) = (offset, is_whole);
    }

    fn is_balanced(&self, mut index: usize, end: usize) -> bool {
        // Nested conditionals would make this quadratic.
        const MOST_NESTED: usize = 32;
        while index < end && self.open.len() < MOST_NESTED {
            index = match self.pieces.text(index) {
                "(" | "{" => self.pieces.after_group(index).unwrap_or(usize::MAX),
                ")" | "}" => return false,
                _ => index + 1,
            }
        }
        index == end
    }

    pub(super) fn close_conditionals(&mut self) {
        while let Some(open) = self.open.pop() {
            self.complain(codes::UNBALANCED_CONDITIONAL, open.at, open.at + 2, "this has no `#endif`");
            self.close_branch(&open, self.pieces.len());
        }
    }
}
