//! What WESL and naga_oil add to WGSL: imports, and conditions on parts of the text.
//!
//! Reading it takes no knowledge of the defines. [`Markup::translate`] then gives plain WGSL in which
//! every byte stays where it was, so nothing after it needs a map.

mod attributes;
mod condition;
mod directives;
mod imports;
mod pieces;

use std::sync::Arc;

use condition::Condition;
pub use imports::{Import, Segment, Slot};
use pieces::Pieces;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Code, Symbol, TextRange};

/// Names and values. The last of a name counts.
pub type Defines = [(String, String)];

pub fn defined<'a>(defines: &'a Defines, name: &str) -> Option<&'a str> {
    defines.iter().rfind(|(defined, _)| defined == name).map(|(_, value)| value.as_str())
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Markup {
    /// Those of every branch, with their groups flattened.
    pub imports: Vec<Import>,
    pub slots: Vec<Slot>,
    /// Each different path such as `a::b` outside the imports, with where it first stands.
    pub inline_paths: Vec<(Symbol, TextRange)>,
    /// What `#define_import_path` says.
    pub import_path: Option<Symbol>,
    pub defines: Vec<(String, String)>,
    /// It has a directive or a placeholder of naga_oil's.
    pub has_directives: bool,
    /// Where naga_oil's `override fn` stands. Those functions are left out.
    pub overriding: Vec<TextRange>,
    pub problems: Vec<(&'static Code, TextRange, String)>,
    /// What is no part of the WGSL under any defines.
    markers: Vec<TextRange>,
    branches: Vec<Branch>,
    /// The names that seem to be declared in some branch, in order: variables, members and parameters too.
    declared: Vec<TextRange>,
}

#[derive(Debug, PartialEq, Eq)]
struct Branch {
    range: TextRange,
    condition: Condition,
    /// The branch that it is the `else` of.
    previous: Option<usize>,
    /// Its brackets match, so it can stand beside its alternatives.
    is_whole: bool,
}

fn merged(mut ranges: Vec<TextRange>) -> Vec<TextRange> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            *earlier = earlier.cover(*later);
        }
        overlaps
    });
    ranges
}

impl Markup {
    pub fn of(text: &str) -> Markup {
        if !pieces::may_have_markup(text) {
            return Markup::default();
        }
        Reader { pieces: Pieces::of(text), ..Reader::default() }.read()
    }

    pub fn is_plain(&self) -> bool {
        self.markers.is_empty() && self.inline_paths.is_empty() && !self.has_directives
    }

    pub fn has_branches(&self) -> bool {
        !self.branches.is_empty()
    }

    /// What the defines switch off, in order and not overlapping.
    pub fn inactive(&self, defines: &Defines) -> Vec<TextRange> {
        self.left_out(defines, |_| true)
    }

    /// What must still be left out to see as many branches at once as can be parsed.
    pub fn conflicting(&self, defines: &Defines) -> Vec<TextRange> {
        self.left_out(defines, |branch| !branch.is_whole)
    }

    fn left_out(&self, defines: &Defines, counts: impl Fn(&Branch) -> bool) -> Vec<TextRange> {
        // For each branch, whether it or an earlier alternative is taken.
        let (mut settled, mut ranges) = (Vec::<bool>::new(), Vec::new());
        for branch in &self.branches {
            let (is_late, holds) = (branch.previous.is_some_and(|it| settled[it]), branch.condition.holds(defines));
            settled.push(is_late || holds);
            ranges.extend(((is_late || !holds) && counts(branch) && !branch.range.is_empty()).then_some(branch.range));
        }
        merged(ranges)
    }

    /// Where names are declared within a range.
    pub fn declared_in(&self, range: TextRange) -> &[TextRange] {
        let [first, end] = [range.start, range.end].map(|at| self.declared.partition_point(|name| name.start < at));
        &self.declared[first..end]
    }

    /// The text with blanks for the markup and for the ranges. Its lines stay.
    pub fn translate(&self, text: &Arc<String>, left_out: &[TextRange]) -> Arc<String> {
        if self.markers.is_empty() {
            return text.clone();
        }
        let mut bytes = text.as_bytes().to_vec();
        for range in self.markers.iter().chain(left_out) {
            let blanked = bytes[range.start as usize..range.end as usize].iter_mut();
            blanked.filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
        }
        // Each range starts and ends between characters.
        Arc::new(String::from_utf8(bytes).unwrap_or_default())
    }
}

#[derive(Default)]
struct Reader<'a> {
    pieces: Pieces<'a>,
    out: Markup,
    /// Each `#if` that has not ended, with its latest branch and the piece where that starts.
    open: Vec<directives::Open>,
    /// The branch of each `@if` and `@elif`, by the piece after it.
    continuable: FxHashMap<usize, usize>,
    /// The braces that only group declarations under an `@if`.
    grouping: FxHashSet<usize>,
    /// How many other braces are open.
    depth: usize,
    has_declarations: bool,
    seen_paths: FxHashSet<Symbol>,
}

impl Reader<'_> {
    fn read(mut self) -> Markup {
        let mut index = 0;
        while index < self.pieces.len() {
            index = match self.pieces.text(index) {
                "#" => self.directive(index).unwrap_or(index + 1),
                "@" => self.attributes(index),
                "import" if self.depth == 0 && self.starts_import(index) => self.import_statement(index),
                _ => self.code(index),
            };
        }
        self.close_conditionals();
        let conditional = merged(self.out.branches.iter().map(|branch| branch.range).collect());
        let names =
            conditional.iter().flat_map(|&it| self.pieces.within(it)).filter_map(|it| self.pieces.declared_by(it));
        self.out.declared = names.map(|name| self.pieces.range(name)).collect();
        self.out.declared.dedup();
        self.out
    }

    fn code(&mut self, index: usize) -> usize {
        let (piece, next) = (self.pieces.text(index), self.pieces.text(index + 1));
        match piece {
            "{" | "}" if self.grouping.contains(&index) => return index + 1,
            "{" => self.depth += 1,
            "}" => self.depth = self.depth.saturating_sub(1),
            // They are never nested, so a brace that is missing above does no more harm.
            "fn" | "struct" => self.depth = 0,
            "virtual" if next == "fn" => self.mark(index, index + 1),
            "override" if next == "fn" => {
                let end = self.after_block(index + 1).unwrap_or(index + 1);
                self.out.overriding.push(self.pieces.span(index, index + 2));
                self.mark(index, end);
                return end;
            }
            _ if next == "::" && self.pieces.is_word(index) => return self.inline_path(index),
            _ => {}
        }
        self.has_declarations = true;
        index + 1
    }

    fn inline_path(&mut self, first: usize) -> usize {
        let mut end = first + 1;
        while self.pieces.text(end) == "::" {
            end += 1 + usize::from(self.pieces.is_word(end + 1));
        }
        let path = Symbol::new(&(first..end).map(|index| self.pieces.text(index)).collect::<String>());
        if self.seen_paths.insert(path) {
            self.out.inline_paths.push((path, self.pieces.span(first, end)));
        }
        end
    }

    fn mark(&mut self, first: usize, end: usize) {
        self.out.markers.push(self.pieces.span(first, end));
    }

    fn complain(&mut self, code: &'static Code, first: usize, end: usize, message: &str) {
        self.out.problems.push((code, self.pieces.span(first, end), message.to_owned()));
    }
}
