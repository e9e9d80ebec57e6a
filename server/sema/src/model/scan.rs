//! Reads a file's [`Text`], and after an edit only the declarations that it touched.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use syntax::{Source, TextRange};
use workspace::{Db, File, Language};

use super::runs::{PlacedRun, Run};
use super::{Lexeme, LexemeKind, Text};

/// In lexemes. A run ends with the first declaration that makes it so long.
const SHORTEST_RUN: usize = if cfg!(test) { 4 } else { 96 };

#[derive(Default)]
struct Scanned {
    source: Option<Source>,
    comments_nest: bool,
    text: Arc<Text>,
    /// The one before. Its string is used again, since fresh memory for a long file takes longer than all the rest.
    spare: Option<Arc<Text>>,
}

/// A query cannot see its own previous result.
#[salsa::tracked(no_eq)]
fn latest(_db: &dyn Db, _file: File) -> Mutex<Scanned> {
    Mutex::default()
}

#[salsa::tracked(no_eq, returns(deref))]
pub fn text(db: &dyn Db, file: File) -> Arc<Text> {
    let (source, comments_nest) = (file.source(db), workspace::language(db, file) == Language::Wgsl);
    let mut latest = latest(db, file).lock().unwrap_or_else(PoisonError::into_inner);
    *latest = scan(source, comments_nest, &mut latest);
    latest.text.clone()
}

pub(super) fn line_length(rest: &str) -> usize {
    rest.find(['\r', '\n']).unwrap_or(rest.len())
}

fn block_comment_length(rest: &str, comments_nest: bool) -> usize {
    let (bytes, mut at, mut depth) = (rest.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match &bytes[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if comments_nest => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    let continues = |&at: &usize| match bytes[at] {
        b'.' => bytes[..at].iter().all(u8::is_ascii_digit),
        b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric(),
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

fn word_length(rest: &str) -> usize {
    let ascii = rest.bytes().take_while(|&byte| byte == b'_' || byte.is_ascii_alphanumeric()).count();
    if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    rest.find(|character: char| character != '_' && !character.is_alphanumeric()).unwrap_or(rest.len())
}

/// The lexeme that starts `rest`, and its length.
fn lexeme(rest: &str) -> (LexemeKind, usize) {
    match rest.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (LexemeKind::Number, number_length(rest)),
        [b'"', ..] => {
            let line = &rest[..line_length(rest)];
            let closer = line.match_indices('"').skip(1).find(|(at, _)| !line[..*at].ends_with('\\'));
            (LexemeKind::String, closer.map_or(line.len(), |(at, _)| at + 1))
        }
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/', b'=', ..] | [b'-', b'>', ..] => {
            (LexemeKind::Punctuation, 2)
        }
        [first @ (b':' | b'&' | b'|' | b'#'), second, ..] if first == second => (LexemeKind::Punctuation, 2),
        _ => match word_length(rest) {
            0 => (LexemeKind::Punctuation, rest.ceil_char_boundary(1)),
            length => (LexemeKind::Word, length),
        },
    }
}

/// A shared stretch is whole lines. With the line break before it, it may reach back to a seam.
fn widened((now, old_start): (TextRange, u32), text: &str, old_text: &str) -> (TextRange, u32) {
    let [new, old] =
        [(text, now.start), (old_text, old_start)].map(|(it, end)| it.as_bytes()[..end as usize].iter().rev());
    let same = new.zip(old).take_while(|(new, old)| new == old && new.is_ascii_whitespace()).count() as u32;
    (TextRange::new(now.start - same, now.end), old_start - same)
}

fn scan(source: Source, comments_nest: bool, earlier: &mut Scanned) -> Scanned {
    let mut string = earlier.spare.take().and_then(Arc::into_inner).map(|spare| spare.string).unwrap_or_default();
    source.copy_into(&mut string);
    let comparable = earlier.source.as_ref().filter(|_| earlier.comments_nest == comments_nest);
    let (spare, earlier) = (Some(earlier.text.clone()), &*earlier.text);
    let shared = comparable.map(|old| source.shared_with(old)).unwrap_or_default();
    let mut shared = shared.into_iter().map(|it| widened(it, &string, &earlier.string)).peekable();
    let mut kept_from = |seam: u32| {
        while shared.next_if(|(now, _)| now.end <= seam).is_some() {}
        let holder = shared.peek().filter(|(now, _)| now.start <= seam);
        let old = holder.map(|&(now, old_start)| TextRange::new(seam - now.start, now.len()).shifted(old_start));
        // The first run starts a line, and the others follow a seam.
        old.filter(|old| (old.start == 0) == (seam == 0)).map_or(&[][..], |old| earlier.runs_within(old))
    };
    let (mut text, mut run) = (Text::default(), Run::default());
    text.continue_as(earlier, kept_from(0));
    let (mut starts_line, mut is_in_directive) = (text.runs.end() == 0, false);
    let mut at = (string.len() - string.trim_start_matches('\u{feff}').len()).max(text.runs.end() as usize);
    loop {
        let range = |length: usize| TextRange::new(at as u32, (at + length) as u32);
        at += match &string.as_bytes()[at..] {
            [] => break,
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\r' | b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => {
                (starts_line, is_in_directive) = (true, false);
                1
            }
            [b'/', second @ (b'/' | b'*'), ..] => {
                let rest = &string[at..];
                let length =
                    if *second == b'/' { line_length(rest) } else { block_comment_length(rest, comments_nest) };
                text.comments.push(range(length));
                length
            }
            bytes => {
                let ((kind, length), index) = (lexeme(&string[at..]), run.lexemes.len());
                if std::mem::take(&mut starts_line) && bytes[0] == b'#' {
                    is_in_directive = true;
                    text.directives.push(text.runs.count + index..text.runs.count + index);
                }
                let start = at as u32 - text.runs.end();
                run.lexemes.push(Lexeme { kind, range: TextRange::new(start, start + length as u32) });
                run.brackets.push(&bytes[..length]);
                if is_in_directive && let Some(directive) = text.directives.last_mut() {
                    directive.end += 1;
                }
                // At a seam, nothing before it bears on how the rest is read.
                if matches!(bytes[0], b';' | b'}') && !is_in_directive && run.brackets.parent(index).is_none() {
                    let seam = at as u32 + 1;
                    let kept = kept_from(seam);
                    if !kept.is_empty() || run.lexemes.len() >= SHORTEST_RUN {
                        text.end_run(&mut run, seam);
                        text.continue_as(earlier, kept);
                        at = text.runs.end() as usize;
                        continue;
                    }
                }
                length
            }
        };
    }
    text.end_run(&mut run, string.len() as u32);
    Scanned { source: Some(source), comments_nest, text: Arc::new(Text { string, ..text }), spare }
}

impl Text {
    fn end_run(&mut self, run: &mut Run, end: u32) {
        self.runs.push(Arc::new(run.clone()), end - self.runs.end());
        run.lexemes.clear();
        run.brackets.clear();
    }

    /// Those that end at a seam, if one starts where `range` does.
    fn runs_within(&self, range: TextRange) -> &[PlacedRun] {
        let inner = self.runs.placed.split_last().map_or(&[][..], |(_, others)| others);
        let Ok(first) = inner.binary_search_by_key(&range.start, |it| it.range.start) else { return &[] };
        &inner[first..first + inner[first..].partition_point(|it| it.range.end <= range.end)]
    }

    /// Appends runs of `other`, with their comments and directives.
    fn continue_as(&mut self, other: &Text, runs: &[PlacedRun]) {
        let Some((first, last)) = runs.first().zip(runs.last()) else { return };
        let (start, count) = (self.runs.end(), self.runs.count);
        let moved =
            |it: &TextRange| TextRange::new(it.start - first.range.start, it.end - first.range.start).shifted(start);
        let renumbered = |it: &Range<usize>| it.start - first.first + count..it.end - first.first + count;
        let [first_comment, end_comment] =
            [first.range.start, last.range.end].map(|at| other.comments.partition_point(|it| it.start < at));
        let [first_directive, end_directive] = [first.first, last.first + last.run.lexemes.len()]
            .map(|at| other.directives.partition_point(|it| it.start < at));
        self.comments.extend(other.comments[first_comment..end_comment].iter().map(moved));
        self.directives.extend(other.directives[first_directive..end_directive].iter().map(renumbered));
        runs.iter().for_each(|it| self.runs.push(it.run.clone(), it.range.len()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// All that features can ask of it.
    fn reading(text: &Text) -> impl PartialEq + std::fmt::Debug {
        let lexeme = |index| (text.runs.lexeme(index), text.partner(index), text.parent(index));
        (text.indices().map(lexeme).collect::<Vec<_>>(), &text.comments, &text.directives)
    }

    #[test]
    fn an_edit_keeps_the_runs_of_other_declarations() {
        let source = Source::new(&"void f() {\n  g(1);\n}\n".repeat(8));
        let mut before = scan(source.clone(), false, &mut Scanned::default());
        let after = scan(source.edited(TextRange::new(78, 79), "h(2)"), false, &mut before);
        let pairs = before.text.runs.placed.iter().zip(&after.text.runs.placed);
        let kept: Vec<_> = pairs.map(|(old, new)| Arc::ptr_eq(&old.run, &new.run)).collect();
        assert_eq!(kept, [true, true, true, false, true, true, true, true, false]);
    }

    const PIECES: &str = r#"(a;\n|f\(x\) \{ y; \}\n|\{|\}|\(|\)|for|/\*|\*/|//|\n|\\|é|#if x;|"| ){0,40}"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn edits_give_the_text_of_a_fresh_start(edits in prop::collection::vec((0..400usize, 0..9usize, PIECES), 1..12), comments_nest: bool) {
            let (mut source, mut scanned) = (Source::new(""), Scanned::default());
            for (at, length, replacement) in edits {
                let start = (at % (source.len() as usize + 1)) as u32;
                source = source.edited(TextRange::new(start, start + length as u32), &replacement);
                // Several edits may come between two questions.
                if at % 3 > 0 {
                    scanned = scan(source.clone(), comments_nest, &mut scanned);
                    let (text, fresh) = (&scanned.text, scan(source.clone(), comments_nest, &mut Scanned::default()).text);
                    prop_assert_eq!(reading(text), reading(&fresh));
                    for cursor in (0..=source.len()).map(|offset| TextRange::new(offset, offset)) {
                        let touched = text.indices().filter(|&index| crate::model::touches(text.range(index), cursor));
                        prop_assert!(text.touching(cursor).eq(touched));
                    }
                }
            }
        }
    }
}
