//! Reads a file's [`Text`], and after an edit only the declarations that it touched.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use syntax::{Source, TextRange};
use workspace::{Db, File, Language};

use super::{Lexeme, LexemeKind, Text};

/// In lexemes.
const ROOM_TO_GROW: usize = 4096;

#[derive(Default)]
struct Scanned {
    source: Option<Source>,
    comments_nest: bool,
    text: Arc<Text>,
    /// The one before, whose memory serves for the next. Fresh memory would cost more than the scan.
    spare: Arc<Text>,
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
    *latest = scan(source, comments_nest, std::mem::take(&mut latest));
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

fn scan(source: Source, comments_nest: bool, earlier: Scanned) -> Scanned {
    let Text { mut lexemes, brackets, .. } = Arc::into_inner(earlier.spare).unwrap_or_default();
    let comparable = earlier.source.as_ref().filter(|_| earlier.comments_nest == comments_nest);
    let mut shared = comparable.map(|old| source.shared_with(old)).unwrap_or_default().into_iter().peekable();
    let (string, earlier) = (source.text(), earlier.text);
    let expected = if earlier.lexemes.is_empty() { string.len() / 3 } else { earlier.lexemes.len() };
    let expected = (expected + 1).next_multiple_of(ROOM_TO_GROW);
    lexemes.clear();
    lexemes.reserve_exact(expected);
    let mut text = Text { lexemes, brackets: brackets.emptied(expected), ..Text::default() };
    let (mut starts_line, mut is_in_directive) = (true, false);
    let mut at = string.len() - string.trim_start_matches('\u{feff}').len();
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
                let ((kind, length), index) = (lexeme(&string[at..]), text.lexemes.len());
                if std::mem::take(&mut starts_line) && bytes[0] == b'#' {
                    is_in_directive = true;
                    text.directives.push(index..index);
                }
                text.lexemes.push(Lexeme { kind, range: range(length) });
                text.brackets.push(&bytes[..length]);
                if is_in_directive && let Some(directive) = text.directives.last_mut() {
                    directive.end += 1;
                }
                let is_seam =
                    matches!(bytes[0], b';' | b'}') && !is_in_directive && text.brackets.parent(index).is_none();
                while is_seam && shared.next_if(|(now, _)| now.end as usize <= at).is_some() {}
                match shared.peek().filter(|(now, _)| is_seam && now.start as usize <= at) {
                    Some(&(now, old_start)) => {
                        let rest = TextRange::new(at as u32 - now.start, now.len()).shifted(old_start);
                        length + text.continue_as(&earlier, rest)
                    }
                    None => length,
                }
            }
        };
    }
    Scanned { source: Some(source), comments_nest, text: Arc::new(Text { string, ..text }), spare: earlier }
}

impl Text {
    /// Whether nothing up to this lexeme bears on how the text after it is read.
    fn is_seam(&self, index: usize) -> bool {
        self.brackets.parent(index).is_none()
            && matches!(self.spelling(index), ";" | "}")
            && self.directive_of(index).is_none()
    }

    /// The last lexeme is a seam, and from there the text is as `other` has it at `same`. Copies up to the last seam
    /// in that, and returns how many bytes that covers.
    fn continue_as(&mut self, other: &Text, same: TextRange) -> usize {
        let (twin, count) = (other.index_from(same.start), self.lexemes.len());
        if other.range(twin).start != same.start || !other.is_seam(twin) {
            return 0;
        }
        let last = (twin..other.index_from(same.end)).rfind(|&index| other.is_seam(index)).unwrap_or(twin);
        let (copied, end) = (twin + 1..last + 1, other.range(last).start);
        let shift = self.lexemes[count - 1].range.start.wrapping_sub(same.start);
        let moved = |it: TextRange| TextRange { start: it.start.wrapping_add(shift), end: it.end.wrapping_add(shift) };
        let [first_comment, end_comment] =
            [same.start, end].map(|at| other.comments.partition_point(|it| it.start < at));
        let [first_directive, end_directive] =
            [twin, last].map(|at| other.directives.partition_point(|it| it.start < at));
        let renumbered = |it: &Range<usize>| it.start - copied.start + count..it.end - copied.start + count;
        self.comments.extend(other.comments[first_comment..end_comment].iter().copied().map(moved));
        self.directives.extend(other.directives[first_directive..end_directive].iter().map(renumbered));
        self.lexemes.extend(other.lexemes[copied.clone()].iter().map(|it| Lexeme { range: moved(it.range), ..*it }));
        self.brackets.copy(&other.brackets, copied);
        (end - same.start) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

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
                    scanned = scan(source.clone(), comments_nest, scanned);
                    prop_assert_eq!(&scanned.text, &scan(source.clone(), comments_nest, Scanned::default()).text);
                }
            }
        }
    }
}
