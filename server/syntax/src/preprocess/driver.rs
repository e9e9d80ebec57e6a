//! Walks a file and its includes, run by run.

use std::sync::Arc;

use super::FileId;
use super::macros::Macros;
use super::output::{Directive, FileProblem, FileRange, PlacedRun, Preprocessed};
use super::run::{Conditional, Numbering, Run, Start, run};
use crate::items::Collector;
use crate::{Anchor, Code, Source, TextRange, TokenRange, codes};

const MAX_INCLUDE_DEPTH: usize = 200;
const MAX_CONDITIONAL_DEPTH: usize = 1000;
/// Macros that expand to nothing cost as much as any.
const MAX_EXPANSIONS: usize = 1 << 22;
const MAX_RUNS: usize = 1 << 21;
const MAX_TOKENS: u32 = 1 << 25;
/// How often a file may be open at once, for those that include themselves under a condition.
const MAX_SELF_INCLUDES: usize = 8;

pub struct Found {
    pub file: FileId,
    pub source: Source,
    /// The path as it should have been written, if its letter case was wrong.
    pub true_spelling: Option<String>,
}

/// Why a file cannot be included.
pub type Missing = (&'static Code, String);

/// Finds files for the preprocessor.
pub trait Includer {
    /// The file that an `#include` in `from` names, or why there is none.
    fn resolve(&mut self, from: FileId, path: &str, is_angled: bool) -> Result<Found, Missing>;

    /// The files to read at the top of the root, after its `#version` and `#extension` lines.
    fn preludes(&mut self) -> Vec<Result<Found, Missing>> {
        Vec::new()
    }

    /// The file to read after the root.
    fn epilogue(&mut self) -> Option<Found> {
        None
    }

    /// The same for all the paths that lead to one file.
    fn identity(&mut self, file: FileId) -> FileId {
        file
    }

    fn name(&self, file: FileId) -> String;
}

pub fn preprocess(file: FileId, source: &Source, predefined: &Macros, includer: &mut dyn Includer) -> Preprocessed {
    let mut driver = Driver {
        includer,
        output: Preprocessed {
            start: FileRange { file, range: TextRange::default() },
            macros: predefined.clone(),
            ..Preprocessed::default()
        },
        items: Collector::default(),
        token_count: 0,
        expansion_count: 0,
        open: Vec::new(),
        once: Vec::new(),
        is_halted: false,
    };
    driver.file(file, source);
    if let Some(epilogue) = driver.includer.epilogue().filter(|_| !driver.is_halted) {
        driver.read_unasked(vec![Ok(epilogue)]);
    }
    let (mut output, (items, unclosed)) = (driver.output, driver.items.finish());
    output.set_items(items);
    for opener in unclosed {
        let anchor = Anchor { item: output.items[opener].0, tokens: TokenRange::single(0) };
        let at = output.locate(anchor).map_or(output.start, |located| located.at);
        let message = "this namespace has no closing `}`".to_owned();
        output.problems.push(FileProblem { code: codes::MISSING_TOKEN, at, message, related: Vec::new() });
    }
    output
}

/// An `#include` that is being read.
struct OpenInclude {
    at: FileRange,
    is_conditional: bool,
}

struct Driver<'a> {
    includer: &'a mut dyn Includer,
    output: Preprocessed,
    items: Collector,
    token_count: u32,
    expansion_count: usize,
    open: Vec<OpenInclude>,
    /// The identities of the files that said `#pragma once`.
    once: Vec<FileId>,
    is_halted: bool,
}

impl Driver<'_> {
    fn report(&mut self, code: &'static Code, at: FileRange, message: String) -> &mut FileProblem {
        self.output.problems.push_mut(FileProblem { code, at, message, related: Vec::new() })
    }

    fn file(&mut self, file: FileId, source: &Source) {
        self.output.sources.entry(file).or_insert_with(|| source.clone());
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut opened: Vec<TextRange> = Vec::new();
        let (mut chunk, mut numbering) = (0, Numbering::default());
        let mut preludes = if self.open.is_empty() { self.includer.preludes() } else { Vec::new() };
        while chunk < source.chunks.len() && !self.is_halted {
            if !preludes.is_empty() && !source.is_preamble(chunk) {
                self.read_unasked(std::mem::take(&mut preludes));
            }
            // An included file is replayed far more often than it is edited.
            let (macros, may_group) = (&mut self.output.macros, !self.open.is_empty());
            let run = run(Start {
                file,
                source,
                chunk,
                conditionals: &conditionals,
                numbering: &mut numbering,
                macros,
                may_group,
            });
            let offset = source.chunks[chunk].start;
            conditionals.clone_from(&run.effects.conditionals);
            opened.truncate(conditionals.len() - run.effects.opened.len());
            opened.extend(run.effects.opened.iter().map(|range| range.shifted(offset)));
            let end = source.chunks.get(chunk + run.chunk_count).map_or(source.len(), |next| next.start);
            self.place(&run, file, TextRange::new(offset, end));
            if let Some(&range) = opened.get(MAX_CONDITIONAL_DEPTH) {
                let message = format!("conditionals nest more than {MAX_CONDITIONAL_DEPTH} deep");
                self.halt(codes::LIMIT_EXCEEDED, FileRange { file, range }, message);
            }
            if let Some(include) = &run.effects.include {
                let at = FileRange { file, range: include.range.shifted(offset) };
                self.open.push(OpenInclude { at, is_conditional: !conditionals.is_empty() });
                let found = self.includer.resolve(file, &include.path, include.is_angled);
                self.include(found, at);
                self.open.pop();
            }
            chunk += run.chunk_count;
        }
        for range in opened.into_iter().filter(|_| !self.is_halted).collect::<Vec<_>>() {
            self.report(codes::UNBALANCED_CONDITIONAL, FileRange { file, range }, "this has no `#endif`".into());
        }
    }

    fn place(&mut self, run: &Arc<Run>, file: FileId, TextRange { start: offset, end }: TextRange) {
        let in_file = |range: TextRange| FileRange { file, range: range.shifted(offset) };
        for problem in &run.effects.problems {
            let related = problem.related.and_then(|(at, text)| Some((self.output.resolve(at)?, text.to_owned())));
            self.report(problem.code, in_file(problem.range), problem.message.clone()).related.extend(related);
        }
        for directive in &run.effects.directives {
            if directive.name == "pragma"
                && directive.arguments.first().is_some_and(|first| first.token.is_word("once"))
            {
                self.once.push(self.includer.identity(file));
            }
            self.output.directives.push(Directive {
                name: directive.name,
                at: in_file(directive.range),
                arguments: directive.arguments.iter().map(|lexeme| (lexeme.token, in_file(lexeme.range))).collect(),
                tokens_before: self.token_count + directive.tokens_before,
            });
        }
        self.items.push(&run.tokens, &run.split);
        self.output.runs.push(PlacedRun { run: run.clone(), file, offset, end, first_token: self.token_count });
        self.token_count += run.tokens.len() as u32;
        if self.token_count > MAX_TOKENS || self.output.runs.len() > MAX_RUNS {
            let message = format!("the program has over {MAX_TOKENS} tokens or {MAX_RUNS} declarations and directives");
            self.halt(codes::LIMIT_EXCEEDED, in_file(TextRange::default()), message);
        }
        if self.items.is_overfull() {
            let message = format!("the program has over {} declarations", crate::MOST_ITEMS);
            self.halt(codes::LIMIT_EXCEEDED, in_file(TextRange::default()), message);
        }
        self.expansion_count += run.effects.expansions.len() + run.effects.bulk;
        if self.expansion_count > MAX_EXPANSIONS {
            let message = format!("the program expands macros over {MAX_EXPANSIONS} times, or to too much text");
            self.halt(codes::LIMIT_EXCEEDED, in_file(TextRange::default()), message);
        }
    }

    fn halt(&mut self, code: &'static Code, at: FileRange, message: String) {
        self.report(code, at, message);
        self.is_halted = true;
        self.output.is_incomplete = true;
    }

    fn read_unasked(&mut self, files: Vec<Result<Found, Missing>>) {
        let at = self.output.start;
        self.open.push(OpenInclude { at, is_conditional: false });
        for found in files {
            let file = found.as_ref().ok().map(|found| found.file);
            self.include(found, at);
            // The shader may well include it too.
            self.once.extend(file.map(|file| self.includer.identity(file)));
        }
        self.open.pop();
    }

    fn include(&mut self, found: Result<Found, Missing>, at: FileRange) {
        let Found { file, source, true_spelling } = match found {
            Ok(found) => found,
            Err((code, reason)) => {
                self.report(code, at, reason);
                self.output.is_incomplete = true;
                return;
            }
        };
        if let Some(path) = true_spelling {
            self.report(
                codes::INCLUDE_CASE,
                at,
                format!("the file is spelled `{path}`, which matters on some systems"),
            );
        }
        self.output.includes.push((at, file));
        self.output.included_at.entry(file).or_insert(self.open[0].at);
        if !self.once.is_empty() && self.once.contains(&self.includer.identity(file)) {
            return;
        }
        if let Some(start) = self.open.iter().rposition(|open| open.at.file == file) {
            let cycle = &self.open[start..];
            let is_endless = cycle.iter().all(|open| !open.is_conditional);
            if is_endless || self.open.iter().filter(|open| open.at.file == file).count() >= MAX_SELF_INCLUDES {
                let files = cycle.iter().map(|open| open.at.file).chain([file]);
                let chain: Vec<_> = files.map(|file| self.includer.name(file)).collect();
                let message = format!("these files include each other without end: {}", chain.join(" → "));
                if is_endless {
                    self.report(codes::INCLUDE_CYCLE, at, message);
                } else {
                    self.halt(codes::INCLUDE_CYCLE, at, message);
                }
                return;
            }
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return self.halt(codes::LIMIT_EXCEEDED, at, format!("includes nest more than {MAX_INCLUDE_DEPTH} deep"));
        }
        self.file(file, &source);
    }
}
