//! One run of the preprocessor: what it read, what it changed and the tokens that it made.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::FileId;
use super::expand::Pending;
use super::macros::{ChunkRange, Macro, Macros};
use crate::items::Split;
use crate::lexer::Lexeme;
use crate::source::{Chunk, PlacedChunk};
use crate::{Code, Encoding, Source, Symbol, TextRange, Token, TokenKind};

/// One chunk in so many starts a group. Its text decides, so that an edit leaves the other groups as they were.
const CHUNKS_A_GROUP: u64 = 8;
/// A group takes no more chunks once it has so many tokens and expansions.
const FULL_GROUP: usize = 4096;

/// Where a token came from. Offsets count from the start of the run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// Where it is written; for a token of a macro's body, the outermost use of a macro.
    pub range: TextRange,
    /// For a token of a macro's body, an index into the run's expansions.
    pub expansion: Option<u32>,
}

pub(super) struct Expansion {
    pub definition: Arc<Macro>,
    /// The origin of the macro's name where it was used.
    pub name: Origin,
}

pub(super) struct RunProblem {
    pub code: &'static Code,
    pub range: TextRange,
    pub message: String,
    pub related: Option<(ChunkRange, &'static str)>,
}

/// A directive that the driver or the dialect acts on.
pub(super) struct RunDirective {
    pub name: Symbol,
    pub range: TextRange,
    pub arguments: Vec<Lexeme>,
    pub tokens_before: u32,
}

pub(super) struct Include {
    pub path: String,
    pub is_angled: bool,
    pub range: TextRange,
}

/// The state of one open `#if`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Conditional {
    pub is_active: bool,
    /// No later branch can be taken: one was, or the whole `#if` is skipped.
    pub is_settled: bool,
    pub has_else: bool,
}

/// What `#line` did to `__LINE__` and `__FILE__`. Diagnostics ignore it, to point at the real text.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    pub line_shift: i64,
    pub file: Option<Token>,
}

#[derive(Default)]
pub(super) struct Effects {
    pub reads: Vec<(Symbol, Option<Arc<Macro>>)>,
    pub writes: Vec<(Symbol, Option<Arc<Macro>>)>,
    pub conditionals_before: Vec<Conditional>,
    pub conditionals: Vec<Conditional>,
    /// The `#if` of each conditional that this run opened and left open.
    pub opened: Vec<TextRange>,
    pub origins: Vec<Origin>,
    pub expansions: Vec<Expansion>,
    /// How many more tokens the long ones that macros gave count as.
    pub bulk: usize,
    pub problems: Vec<RunProblem>,
    pub directives: Vec<RunDirective>,
    pub include: Option<Include>,
}

pub(super) struct Run {
    pub effects: Effects,
    pub tokens: Arc<[Token]>,
    pub split: Split,
    pub chunk_count: usize,
}

struct CachedRun {
    run: Arc<Run>,
    /// The stamps of the macros before and after its latest use. While the first holds, nothing need be compared.
    stamps: [u64; 2],
    /// See [`Start::deciding_chunks`].
    deciding_chunks: Box<[u64]>,
}

/// A chunk's latest runs: a header may be read under different macros by different programs.
#[derive(Default)]
pub(crate) struct RunCache(Mutex<Vec<CachedRun>>);

impl RunCache {
    const CAPACITY: usize = 4;

    /// Finds a run that started in the same state, and does to the macros what it did.
    fn replay(&self, start: &mut Start<'_>) -> Option<Arc<Run>> {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = start.macros.stamp;
        let CachedRun { run, stamps, .. } =
            runs.iter_mut().rev().find(|CachedRun { run, stamps, deciding_chunks }| {
                let reads_the_same =
                    || run.effects.reads.iter().all(|(name, seen)| start.macros.get(*name) == seen.as_ref());
                start.deciding_chunks(run).eq(deciding_chunks.iter().copied())
                    && run.effects.conditionals_before.iter().eq(start.conditionals)
                    && (stamps[0] == before || reads_the_same())
            })?;
        let macros = &mut *start.macros;
        for (name, definition) in &run.effects.writes {
            macros.set(*name, definition.clone());
        }
        if stamps[0] == before {
            macros.stamp = stamps[1];
        }
        *stamps = [before, macros.stamp];
        Some(run.clone())
    }

    fn remember(&self, run: CachedRun) {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if runs.len() == RunCache::CAPACITY {
            runs.remove(0);
        }
        runs.push(run);
    }
}

/// Where a run starts, and the state that it starts in.
pub(super) struct Start<'a> {
    pub file: FileId,
    pub source: &'a Source,
    pub chunk: usize,
    pub conditionals: &'a [Conditional],
    pub numbering: &'a mut Numbering,
    pub macros: &'a mut Macros,
    /// The run may take a group of chunks. Replaying it is then quicker, and an edit within it slower.
    pub may_group: bool,
}

impl Start<'_> {
    /// The ids of a group's chunks, and of the one that it stopped at.
    fn deciding_chunks(&self, run: &Run) -> impl Iterator<Item = u64> {
        let count = if self.may_group { run.chunk_count + 1 } else { 0 };
        self.source.chunks[self.chunk..].iter().take(count).map(|placed| placed.id)
    }
}

/// Preprocesses from `start`, or replays an earlier run, and updates the macros.
pub(super) fn run(mut start: Start<'_>) -> Arc<Run> {
    let cache = &start.source.chunks[start.chunk].chunk.runs;
    if let Some(run) = cache.replay(&mut start) {
        return run;
    }
    let before = start.macros.stamp;
    let mut runner = Runner::new(start);
    let mut tokens = Vec::with_capacity(runner.current_chunk().0.lexemes.len());
    runner.effects.origins.reserve_exact(tokens.capacity());
    loop {
        while let Some(next) = runner.next_expanded() {
            tokens.push(next.token);
            runner.effects.origins.push(next.origin);
        }
        if !runner.group_goes_on() {
            break;
        }
        (runner.chunk, runner.lexeme, runner.expanded_tokens) = (runner.chunk + 1, 0, 0);
    }
    let tokens: Arc<[Token]> = tokens.into();
    let chunk_count = runner.chunk - runner.start.chunk + 1;
    runner.effects.origins.shrink_to_fit();
    let run = Arc::new(Run { split: Split::new(&tokens), tokens, chunk_count, effects: runner.effects });
    if runner.is_repeatable {
        let (stamps, deciding_chunks) =
            ([before, runner.start.macros.stamp], runner.start.deciding_chunks(&run).collect());
        cache.remember(CachedRun { run: run.clone(), stamps, deciding_chunks });
    }
    run
}

pub(super) struct Runner<'a> {
    pub start: Start<'a>,
    pub effects: Effects,
    chunk: usize,
    lexeme: usize,
    seen: FxHashSet<Symbol>,
    /// False once the result depends on more than its own chunks' text and the macros.
    pub is_repeatable: bool,
    /// Tokens to read before the source, last first.
    pub pending: Vec<Pending>,
    /// The macros being expanded, which are not expanded again.
    pub expanding: Vec<Symbol>,
    /// How many token lists are being expanded on their own, cut off from the source.
    pub isolation: u32,
    pub in_condition: bool,
    pub expanded_tokens: usize,
}

impl<'a> Runner<'a> {
    fn new(start: Start<'a>) -> Runner<'a> {
        let conditionals = start.conditionals.to_vec();
        Runner {
            effects: Effects { conditionals_before: conditionals.clone(), conditionals, ..Effects::default() },
            chunk: start.chunk,
            lexeme: 0,
            seen: FxHashSet::default(),
            is_repeatable: true,
            pending: Vec::new(),
            expanding: Vec::new(),
            isolation: 0,
            in_condition: false,
            expanded_tokens: 0,
            start,
        }
    }

    /// A chunk with a directive stays alone, since the driver acts on those between runs.
    fn group_goes_on(&self) -> bool {
        let is_code = |chunk: &Chunk| chunk.lexemes.iter().all(|lexeme| lexeme.token.kind != TokenKind::Hash);
        let starts_group = |chunk: &Chunk| FxBuildHasher.hash_one(&chunk.text).is_multiple_of(CHUNKS_A_GROUP);
        let next = self.start.source.chunks.get(self.chunk + 1).map(|placed| &*placed.chunk);
        self.start.may_group
            && self.is_repeatable
            && self.effects.origins.len() + self.effects.expansions.len() < FULL_GROUP
            && (self.chunk > self.start.chunk || is_code(self.current_chunk().0))
            && next.is_some_and(|next| is_code(next) && !starts_group(next))
    }

    fn first_chunk(&self) -> &'a PlacedChunk {
        &self.start.source.chunks[self.start.chunk]
    }

    fn current_chunk(&self) -> (&'a Chunk, u32) {
        let placed = &self.start.source.chunks[self.chunk];
        (&placed.chunk, placed.start - self.first_chunk().start)
    }

    pub fn report(&mut self, code: &'static Code, range: TextRange, message: String) -> &mut RunProblem {
        self.effects.problems.push_mut(RunProblem { code, range, message, related: None })
    }

    pub fn lookup(&mut self, name: Symbol) -> Option<Arc<Macro>> {
        let definition = self.start.macros.get(name).cloned();
        if self.seen.insert(name) {
            self.effects.reads.push((name, definition.clone()));
        }
        definition
    }

    pub fn set_macro(&mut self, name: Symbol, definition: Option<Arc<Macro>>) {
        self.seen.insert(name);
        self.start.macros.set(name, definition.clone());
        self.effects.writes.push((name, definition));
    }

    pub fn lasting(&self, range: TextRange) -> ChunkRange {
        ChunkRange { file: self.start.file, chunk: self.first_chunk().id, range }
    }

    /// The text of a range within the current chunk.
    pub fn text(&self, range: TextRange) -> &'a str {
        let (chunk, offset) = self.current_chunk();
        &chunk.text[(range.start - offset) as usize..(range.end - offset) as usize]
    }

    /// The real line of an offset, counted from 1.
    pub fn line_of(&mut self, offset: u32) -> i64 {
        self.is_repeatable = false;
        i64::from(self.start.source.position(self.first_chunk().start + offset, Encoding::Utf8).line) + 1
    }

    pub fn is_active(&self) -> bool {
        self.effects.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    pub fn peek_source(&self) -> Option<TokenKind> {
        self.current_chunk().0.lexemes.get(self.lexeme).map(|lexeme| lexeme.token.kind)
    }

    /// The next active token of the source, after obeying the directives before it.
    pub fn next_in_source(&mut self, may_leave_chunk: bool) -> Option<Lexeme> {
        loop {
            let (chunk, offset) = self.current_chunk();
            let shifted = |lexeme: &Lexeme| Lexeme { token: lexeme.token, range: lexeme.range.shifted(offset) };
            let Some(lexeme) = chunk.lexemes.get(self.lexeme) else {
                if !may_leave_chunk {
                    return None;
                }
                self.is_repeatable = false;
                if self.effects.include.is_some() || self.chunk + 1 == self.start.source.chunks.len() {
                    return None;
                }
                (self.chunk, self.lexeme) = (self.chunk + 1, 0);
                continue;
            };
            self.lexeme += 1;
            if lexeme.token.kind == TokenKind::Hash && lexeme.token.starts_line {
                let rest = chunk.lexemes[self.lexeme..].iter().take_while(|lexeme| !lexeme.token.starts_line);
                let line: Vec<_> = rest.map(shifted).collect();
                self.lexeme += line.len();
                self.directive(shifted(lexeme).range, &line);
            } else if self.is_active() {
                return Some(shifted(lexeme));
            }
        }
    }
}
