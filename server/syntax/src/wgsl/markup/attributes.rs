//! WESL's `@if`, `@elif` and `@else`, and how much text each governs.

use super::condition::Condition;
use super::{Branch, Reader};
use crate::{TextRange, codes};

impl Reader<'_> {
    fn is_conditional(&self, index: usize) -> bool {
        self.pieces.text(index) == "@" && matches!(self.pieces.text(index + 1), "if" | "elif" | "else")
    }

    fn after_attribute(&self, at: usize) -> usize {
        let arguments = at + 1 + usize::from(self.pieces.is_word(at + 1));
        // The statement after an `@else` may start with a parenthesis.
        let has_arguments = self.pieces.text(arguments) == "(" && self.pieces.text(at + 1) != "else";
        has_arguments.then(|| self.pieces.after_group(arguments)).flatten().unwrap_or(arguments)
    }

    /// Reads a run of attributes, which belong to one node in whatever order they come.
    pub(super) fn attributes(&mut self, first: usize) -> usize {
        let (mut conditionals, mut node) = (Vec::new(), first);
        while self.pieces.text(node) == "@" {
            let end = self.after_attribute(node);
            if self.is_conditional(node) {
                self.mark(node, end);
                conditionals.push(node);
            } else if self.pieces.text(node + 1) == "publish" && self.pieces.text(end) == "import" {
                self.mark(node, end);
            } else {
                self.paths_in(node, end);
            }
            node = end;
        }
        if let Some(&second) = conditionals.get(1) {
            self.complain(codes::INVALID_DIRECTIVE, second, second + 2, "only one condition is allowed; use `&&`");
        }
        if let Some(&at) = conditionals.first() {
            self.branch(first, at, node);
        }
        node
    }

    fn paths_in(&mut self, mut index: usize, end: usize) {
        while index < end {
            let starts_path = self.pieces.is_word(index) && self.pieces.text(index + 1) == "::";
            index = if starts_path { self.inline_path(index) } else { index + 1 };
        }
    }

    /// The attributes start at `first`, the conditional one at `at`, and what they belong to at `node`.
    fn branch(&mut self, first: usize, at: usize, node: usize) {
        let keyword = self.pieces.text(at + 1);
        if !self.may_be_conditional(first, node) {
            let message = format!("`@{keyword}` belongs before a declaration, member, parameter, statement or case");
            return self.complain(codes::INVALID_DIRECTIVE, at, at + 2, &message);
        }
        let condition = match keyword {
            "else" => Condition::Constant(true),
            _ => Condition::parenthesised(&self.pieces, at + 2).unwrap_or_else(|misfit| {
                let message = "a condition is made of flags, `!`, `&&`, `||` and parentheses";
                self.complain(codes::SYNTAX, misfit, misfit + 1, message);
                Condition::Constant(false)
            }),
        };
        let previous = self.continuable.get(&first).copied().filter(|_| keyword != "if");
        if keyword != "if" && previous.is_none() {
            let message = format!("`@{keyword}` must follow what has an `@if` or `@elif`");
            self.complain(codes::UNBALANCED_CONDITIONAL, at, at + 2, &message);
        }
        // What has no end stays, for the parser to say what is missing.
        let Some(end) = self.node_end(node) else { return };
        if self.depth == 0 && self.pieces.text(node) == "{" {
            self.grouping.extend([node, end - 1]);
            self.mark(node, node + 1);
            self.mark(end - 1, end);
        }
        if keyword != "else" {
            self.continuable.insert(end, self.out.branches.len());
        }
        let range = TextRange::new(self.pieces.range(first).start, self.pieces.range(end - 1).end);
        self.out.branches.push(Branch { range, condition, previous, is_whole: true });
    }

    fn is_field(&self, node: usize) -> bool {
        self.pieces.is_word(node) && self.pieces.text(node + 1) == ":" && self.pieces.text(node) != "default"
    }

    fn may_be_conditional(&self, first: usize, node: usize) -> bool {
        match self.pieces.before(first) {
            _ if matches!(self.pieces.text(node), "" | "}" | ")") => false,
            "" | ";" | "{" | "}" => true,
            "(" | "," => self.is_field(node) || self.pieces.before(first - 1) == "for",
            // Only a `;` may be missing.
            _ => self.pieces.starts_line(first),
        }
    }

    /// The piece after a node. `None` if it has a bracket that is never closed.
    fn node_end(&self, node: usize) -> Option<usize> {
        match self.pieces.text(node) {
            "{" => self.pieces.after_group(node),
            "fn" | "struct" | "switch" | "loop" | "for" | "while" | "case" | "default" | "continuing" => {
                self.after_block(node)
            }
            "if" => {
                let mut end = self.after_block(node)?;
                while self.pieces.text(end) == "else" {
                    end = self.after_block(end)?;
                }
                Some(end)
            }
            _ => self.after_separator(node),
        }
    }

    fn starts_other_node(&self, index: usize) -> bool {
        matches!(self.pieces.text(index), "" | "}" | ")" | "fn" | "struct") || self.is_conditional(index)
    }

    pub(super) fn after_block(&self, keyword: usize) -> Option<usize> {
        let mut index = keyword + 1;
        loop {
            index = match self.pieces.text(index) {
                "{" => return self.pieces.after_group(index),
                "(" => self.pieces.after_group(index)?,
                text if text == ";" || self.starts_other_node(index) => return None,
                _ => index + 1,
            }
        }
    }

    /// A field ends with a `,` outside its type's template, and all else with a `;`.
    fn after_separator(&self, node: usize) -> Option<usize> {
        let (is_field, mut index, mut templates) = (self.is_field(node), node, 0usize);
        loop {
            match self.pieces.text(index) {
                ";" => return Some(index + 1),
                "," if is_field && templates == 0 => return Some(index + 1),
                "(" | "{" => index = self.pieces.after_group(index)? - 1,
                "<" => templates += 1,
                ">" => templates = templates.saturating_sub(1),
                _ if self.starts_other_node(index) => return Some(index),
                _ => {}
            }
            index += 1;
        }
    }
}
