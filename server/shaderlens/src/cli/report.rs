//! Diagnostics for people and for scripts.

use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use ide::{Code, Diagnostic, Encoding, FileId, FileRange, Severity, Sources};
use serde::Serialize;

/// In bytes. A longer one was written by a program, and quoting it for each of its mistakes takes quadratic time.
const LONGEST_QUOTED_LINE: usize = 4096;

pub struct Reporter<'a> {
    pub sources: &'a Sources,
    /// The root file's name, as the user wrote it.
    pub root_name: &'a str,
    /// Other files are named from here.
    pub folder: &'a Path,
}

/// One element of `--format json`.
#[derive(Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub place: Place,
    pub severity: &'static str,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
    /// Those in which it occurs, when all are checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    #[serde(skip)]
    pub declared_code: &'static Code,
}

#[derive(Serialize)]
pub struct Related {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

/// Counted from 1, in characters.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

pub fn variants_note(variants: &[String]) -> Option<String> {
    let plural = if variants.len() > 1 { "s" } else { "" };
    (!variants.is_empty()).then(|| format!("in the variant{plural} `{}`", variants.join("`, `")))
}

/// An error with no source to show.
pub fn headline(message: &str) -> String {
    Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]) + "\n"
}

impl Reporter<'_> {
    pub fn record(&self, diagnostic: &Diagnostic) -> Record {
        let related = |(at, message): (FileRange, &str)| Related { place: self.place(at), message: message.to_owned() };
        Record {
            place: self.place(diagnostic.at),
            severity: match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note | Severity::Hint => "note",
            },
            code: diagnostic.code.name,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            related: self.related(diagnostic).map(related).collect(),
            variants: Vec::new(),
            declared_code: diagnostic.code,
        }
    }

    /// With colour, which the output stream removes where it is not wanted.
    pub fn render(&self, diagnostic: &Diagnostic, variants: &[String]) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note | Severity::Hint => Level::NOTE,
        };
        let main = level.primary_title(&diagnostic.message).id(diagnostic.code.name).element(self.show(diagnostic.at));
        let main = main.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
        let main = main.elements(variants_note(variants).map(|note| Level::NOTE.message(note)));
        let notes = self.related(diagnostic).map(|(at, text)| Level::NOTE.primary_title(text).element(self.show(at)));
        Renderer::styled().render(&std::iter::once(main).chain(notes).collect::<Vec<_>>()) + "\n\n"
    }

    fn related<'a>(&self, diagnostic: &'a Diagnostic) -> impl Iterator<Item = (FileRange, &'a str)> {
        let include = self.sources.get(diagnostic.at.file).included_at.map(|at| (at, "the file is included here"));
        diagnostic.related.iter().map(|(at, message)| (*at, message.as_str())).chain(include)
    }

    fn name(&self, file: FileId) -> String {
        let is_root = file == self.sources.root_id();
        if is_root { self.root_name.to_owned() } else { self.sources.get(file).name_from(self.folder) }
    }

    fn place(&self, at: FileRange) -> Place {
        let source = &self.sources.get(at.file).source;
        let [start, end] = [at.range.start, at.range.end].map(|offset| source.position(offset, Encoding::Characters));
        let file = self.name(at.file);
        Place {
            file,
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        }
    }

    fn show<'a>(&self, at: FileRange) -> Element<'a> {
        let (file, place) = (self.sources.get(at.file), self.place(at));
        if file.is_binary {
            Origin::path(place.file).into()
        } else if file.source.line(place.line - 1).is_some_and(|(_, text)| text.len() > LONGEST_QUOTED_LINE) {
            Origin::path(place.file).line(place.line as usize).char_column(place.column as usize).into()
        } else {
            self.snippet(at).into()
        }
    }

    /// Only the lines concerned, joined anew: the renderer does not take a lone CR for a line break.
    fn snippet<'a>(&self, at: FileRange) -> Snippet<'a, Annotation<'a>> {
        let source = &self.sources.get(at.file).source;
        let [start, end] = [at.range.start, at.range.end].map(|offset| source.position(offset, Encoding::Utf8));
        let lines: Vec<_> =
            (start.line..=end.line).map(|line| source.line(line).map_or("", |(_, text)| text)).collect();
        let text = lines.join("\n");
        let last_line = text.len() - lines.last().map_or(0, |line| line.len());
        let span =
            text.floor_char_boundary(start.column as usize)..text.floor_char_boundary(last_line + end.column as usize);
        Snippet::source(text + "\n")
            .path(self.name(at.file))
            .line_start(start.line as usize + 1)
            .annotation(AnnotationKind::Primary.span(span))
    }
}
