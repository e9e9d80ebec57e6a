//! The branches of `#if` that were not taken, judged by what became of their contents.
//!
//! A branch that leaves no trace either way, and whose alternatives leave none, counts as taken.

use std::ops::Range;

use syntax::preprocess::{FileId, FileRange};
use syntax::{Symbol, TextRange};

use super::CFamily;
use crate::model::encloses;

struct Branch {
    lines: TextRange,
    is_taken: Option<bool>,
}

impl CFamily<'_> {
    pub(super) fn skipped_branches(&self, file: FileId) -> Vec<TextRange> {
        let text = self.text(file);
        let (mut open, mut skipped) = (Vec::<Vec<Branch>>::new(), Vec::new());
        for (index, directive) in text.directives.iter().enumerate() {
            let name = text.directive_name(directive);
            let mut current = open.last_mut().and_then(|branches| branches.last_mut());
            if let Some(branch) = &mut current {
                branch.lines.end = text.line_start(text.range(directive.start).start).max(branch.lines.start);
                branch.is_taken = branch.is_taken.or_else(|| self.was_obeyed(file, directive));
            }
            let start = text.next_line_start(text.range(directive.end - 1).end);
            let next = Branch { lines: TextRange::new(start, start), is_taken: None };
            match (name, open.last_mut()) {
                ("if" | "ifdef" | "ifndef", _) => open.push(vec![next]),
                ("elif" | "else", Some(branches)) => branches.push(next),
                ("endif", _) => {
                    let branches = open.pop().unwrap_or_default();
                    let has_taken = branches.iter().any(|branch| branch.is_taken == Some(true));
                    let not_taken = branches.iter().filter(|branch| !branch.is_taken.unwrap_or(!has_taken));
                    skipped.extend(not_taken.map(|branch| branch.lines).filter(|lines| !lines.is_empty()));
                    if let Some(outer) = open.last_mut().and_then(|branches| branches.last_mut()).filter(|_| has_taken)
                    {
                        outer.is_taken = Some(true);
                    }
                }
                _ => {}
            }
            let code_follows = text.directives.get(index + 1).is_some_and(|next| next.start > directive.end);
            if let Some(branch) = open.last_mut().and_then(|branches| branches.last_mut())
                && code_follows
                && branch.is_taken.is_none()
            {
                let at = text.range(directive.end).start;
                let is_read = !self.program.tokens_at(file, at).is_empty() || self.program.macro_at(file, at).is_some();
                branch.is_taken = Some(is_read);
            }
        }
        skipped.sort_by_key(|lines| lines.start);
        skipped.dedup_by(|inner, outer| encloses(*outer, *inner));
        skipped
    }

    /// `None` if nothing shows whether the directive was reached.
    fn was_obeyed(&self, file: FileId, directive: &Range<usize>) -> Option<bool> {
        let text = self.text(file);
        let whole = text.span(directive.start, directive.end - 1);
        let is_here = |at: FileRange| at.file == file && encloses(whole, at.range);
        let was_reported = || self.program.problems.iter().any(|problem| is_here(problem.at));
        match text.directive_name(directive) {
            "define" => {
                let name = text.spelling(directive.start + 2);
                let last = self.last_macro(Symbol::new(name)).and_then(|definition| self.macro_place(definition));
                if last.is_some_and(is_here) { Some(true) } else { (!self.is_ever_undefined(name)).then_some(false) }
            }
            "include" if text.is(directive.start + 2, crate::model::LexemeKind::Word) => None,
            "include" if self.include(file, directive).is_none() => Some(was_reported()),
            "error" | "warning" => Some(was_reported()),
            "extension" | "pragma" => Some(self.program.directives.iter().any(|obeyed| is_here(obeyed.at))),
            _ => None,
        }
    }

    fn is_ever_undefined(&self, name: &str) -> bool {
        self.program.sources.keys().map(|&file| self.text(file)).any(|text| {
            text.directives.iter().any(|it| text.directive_name(it) == "undef" && text.spelling(it.start + 2) == name)
        })
    }
}
