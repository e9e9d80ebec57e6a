//! What a case says of itself in comments.
//!
//! - `// ^^^ code: words` says that the line above has exactly this diagnostic, with these words in
//!   its message, help or related notes. A single `|` marks an empty range; `<-` means the whole
//!   line's first diagnostic starts in the first two columns. Any other diagnostic fails the case.
//! - `// spirv: words` and `// no spirv: words` are about the unoptimised listing.

use codegen::Optimisation;
use syntax::{Encoding, Source};
use workspace::{Database, Diagnostic, File};

use crate::support::{listing, validate};

struct Expected<'a> {
    line: u32,
    /// `None` where the markers cannot reach.
    columns: Option<(u32, u32)>,
    code: &'a str,
    words: &'a str,
}

fn expectations(text: &str) -> Vec<Expected<'_>> {
    let (mut expected, mut code_line) = (Vec::new(), 0);
    for (number, line) in text.lines().enumerate() {
        let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
        let Some((marker, rest)) = comment.filter(|c| c.starts_with(['^', '|', '<'])).and_then(|c| c.split_once(' '))
        else {
            code_line = number as u32;
            continue;
        };
        let start = line.find(marker).unwrap() as u32;
        let columns = (marker != "<-").then(|| (start, start + marker.matches('^').count() as u32));
        let (code, words) = rest.split_once(": ").unwrap_or((rest, ""));
        expected.push(Expected { line: code_line, columns, code, words });
    }
    expected
}

pub fn check_diagnostics(text: &str, found: &[Diagnostic]) -> Result<(), String> {
    let source = Source::new(text);
    let place =
        |found: &Diagnostic| [found.at.range.start, found.at.range.end].map(|at| source.position(at, Encoding::Utf8));
    let fits = |(found, wanted): (&Diagnostic, &Expected<'_>)| {
        let [start, end] = place(found);
        (start.line, found.code.name) == (wanted.line, wanted.code)
            && wanted.columns.map_or(start.column < 2, |columns| columns == (start.column, end.column))
            && format!("{} {:?} {:?}", found.message, found.help, found.related).contains(wanted.words)
    };
    let expected = expectations(text);
    if found.len() != expected.len() || !found.iter().zip(&expected).all(fits) {
        let is_surprise = |found: &&Diagnostic| !expected.iter().any(|wanted| fits((found, wanted)));
        let describe = |found: &Diagnostic| {
            let [start, end] = place(found);
            let line = source.line(start.line).unwrap().1;
            format!(
                "{line}\n  {}..{} {}: {} {:?}\n",
                start.column, end.column, found.code.name, found.message, found.help
            )
        };
        let missing = expected.iter().filter(|wanted| !found.iter().any(|found| fits((found, wanted))));
        let missing: String =
            missing.map(|wanted| format!("missing {} on line {}\n", wanted.code, wanted.line + 1)).collect();
        return Err(found.iter().filter(is_surprise).map(describe).collect::<String>() + &missing);
    }
    Ok(())
}

/// The modules must be valid too.
pub fn check_listings(db: &Database, file: File, text: &str, target: &str) -> Result<(), String> {
    let compile = |level| listing(db, file, level).map_err(|failure| format!("{failure:?}"));
    let (plain, optimised) = (compile(Optimisation::None)?, compile(Optimisation::Speed)?);
    validate(&plain, target)?;
    validate(&optimised, target)?;
    for line in text.lines().map(str::trim_start) {
        for (prefix, is_wanted) in [("// spirv: ", true), ("// no spirv: ", false)] {
            if line.strip_prefix(prefix).is_some_and(|words| plain.contains(words) != is_wanted) {
                return Err(format!("`{line}` fails on:\n{plain}"));
            }
        }
    }
    Ok(())
}

/// Runs each case of a file, which starts at `//- ` and a heading.
pub fn run_all(text: &str, run: fn(&str, &str) -> Result<(), String>) {
    let cases: Vec<_> = text.split("//- ").skip(1).map(|case| case.split_once('\n').unwrap()).collect();
    let failures: Vec<_> =
        cases.iter().filter_map(|(heading, text)| Some(format!("{heading}:\n{}", run(heading, text).err()?))).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}
