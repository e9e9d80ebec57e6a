//! From TOML to a [`Configuration`]. Whatever is wrong is reported and left out.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use syntax::TextRange;
use syntax::preprocess::{FileId, FileRange};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::codes::INVALID_CONFIGURATION;
use super::settings::SOURCE_KEYS;
use super::{Configuration, Section};
use crate::{Diagnostic, normalise};

pub(super) type Key<'a> = Spanned<DeString<'a>>;
pub(super) type Value<'a> = Spanned<DeValue<'a>>;

const FORMAT_VERSION: &str = "1";
pub(super) const TOP_KEYS: [&str; 6] = ["version", "exclude", "compile-commands", "files", "variants", "pipelines"];

pub(super) struct Reader {
    file: FileId,
    pub result: Configuration,
    /// Each `variant = "..."`, to be checked once all are declared.
    pub chosen_variants: Vec<Spanned<String>>,
}

pub(super) fn configuration(file: FileId, folder: &Path, text: Result<String, &String>) -> Configuration {
    let result = Configuration { folder: folder.to_owned(), ..Configuration::default() };
    let mut reader = Reader { file, result, chosen_variants: Vec::new() };
    match text {
        Ok(text) => reader.document(&text),
        Err(reason) => _ = reader.report(0..0, format!("cannot read this file: {reason}")),
    }
    reader.result.problems.sort_by_key(|problem| problem.at);
    reader.result
}

/// As they are written, for the table sorts them.
pub(super) fn entries<'t, 'a>(table: &'t DeTable<'a>) -> Vec<(&'t Key<'a>, &'t Value<'a>)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

impl Reader {
    fn document(&mut self, text: &str) {
        let (table, errors) = DeTable::parse_recoverable(text);
        for error in errors {
            self.report(error.span().unwrap_or_default(), error.message().to_owned());
        }
        let malformed: Vec<usize> = self.result.problems.iter().map(|it| it.at.range.start as usize).collect();
        self.result.sections.push(Section::default());
        for (key, value) in entries(table.get_ref()) {
            self.top_entry(key, value);
        }
        for chosen in std::mem::take(&mut self.chosen_variants) {
            let names: Vec<String> = self.result.variants.iter().map(|(name, _)| name.clone()).collect();
            if !names.contains(chosen.get_ref()) {
                let help = suggestion(chosen.get_ref(), names.iter().map(String::as_str));
                self.report(chosen.span(), format!("there is no variant `{}`", chosen.get_ref())).help = help;
            }
        }
        // What the parser made of a broken line is no second mistake.
        let line_of = |offset: usize| text.as_bytes()[..offset.min(text.len())].iter().rposition(|&byte| byte == b'\n');
        let mut broken_lines: Vec<_> = malformed.iter().map(|&offset| line_of(offset)).collect();
        broken_lines.sort_unstable();
        let (mut index, mut previous) = (0, None);
        self.result.problems.retain(|problem| {
            let line = line_of(problem.at.range.start as usize);
            index += 1;
            if index <= malformed.len() {
                previous.replace(line) != Some(line)
            } else {
                broken_lines.binary_search(&line).is_err()
            }
        });
    }

    fn top_entry(&mut self, key: &Key<'_>, value: &Value<'_>) {
        match key.get_ref().as_ref() {
            "version" => {
                if value.get_ref().as_integer().is_none_or(|number| number.as_str() != FORMAT_VERSION) {
                    self.report(value.span(), format!("this shaderlens reads version {FORMAT_VERSION} of the format"));
                }
            }
            "exclude" => self.result.exclude = Some(self.glob(value)),
            "compile-commands" => self.result.compile_commands = self.string(value).map(|path| self.path(path)),
            "files" => {
                for (span, table) in self.tables(value) {
                    let section = self.section(table, true);
                    if section.glob.is_some() {
                        self.result.sections.push(section);
                    } else {
                        self.report(span, "this has no `glob` to say which files it is for".into());
                    }
                }
            }
            "variants" => {
                for (name, value) in self.table(value).map(entries).unwrap_or_default() {
                    let variant = self.table(value).map(|table| self.section(table, false));
                    self.result.variants.extend(variant.map(|variant| (name.get_ref().to_string(), variant)));
                }
            }
            "pipelines" => {
                for (_, table) in self.tables(value) {
                    self.pipeline(table);
                }
            }
            _ => {
                let mut options = std::mem::take(&mut self.result.sections[0].options);
                if !self.source_option(&mut options, key, value) {
                    self.unknown(key, SOURCE_KEYS.into_iter().chain(TOP_KEYS));
                }
                self.result.sections[0].options = options;
            }
        }
    }

    fn section(&mut self, table: &DeTable<'_>, may_choose_variant: bool) -> Section {
        let mut section = Section::default();
        for (key, value) in entries(table) {
            match key.get_ref().as_ref() {
                "glob" => section.glob = Some(self.glob(value)),
                "variant" if !may_choose_variant => _ = self.report(key.span(), "a variant cannot choose one".into()),
                name if TOP_KEYS.contains(&name) => {
                    self.report(key.span(), format!("`{name}` belongs at the top of the file, before any `[table]`"));
                }
                _ if self.source_option(&mut section.options, key, value) => {}
                _ => self.unknown(key, SOURCE_KEYS.into_iter().chain(["glob"])),
            }
        }
        section
    }

    fn pipeline(&mut self, table: &DeTable<'_>) {
        for (key, value) in entries(table) {
            if key.get_ref() == "shaders" {
                let listed = self.strings(value).into_iter().map(|it| (self.path(it.get_ref()), self.place(it.span())));
                let listed: Vec<_> = listed.collect();
                self.result.pipelines.push(listed.iter().map(|(path, _)| path.clone()).collect());
                self.result.listed_shaders.extend(listed);
            } else {
                self.unknown(key, ["shaders"].into_iter());
            }
        }
    }

    fn glob(&mut self, value: &Value<'_>) -> Gitignore {
        let mut builder = GitignoreBuilder::new("");
        for pattern in self.strings(value) {
            let line = pattern.get_ref();
            let anchored = line.strip_prefix("./").map(|rest| format!("/{rest}"));
            if let Err(error) = builder.add_line(None, anchored.as_deref().unwrap_or(line)) {
                self.report(pattern.span(), error.to_string());
            }
        }
        builder.build().unwrap_or_else(|error| {
            self.report(value.span(), error.to_string());
            Gitignore::empty()
        })
    }

    pub fn place(&self, span: Range<usize>) -> FileRange {
        FileRange { file: self.file, range: TextRange::new(span.start as u32, span.end as u32) }
    }

    pub fn report(&mut self, span: Range<usize>, message: String) -> &mut Diagnostic {
        let at = self.place(span);
        self.result.problems.push_mut(Diagnostic::new(INVALID_CONFIGURATION, at, message))
    }

    fn unknown<'k>(&mut self, key: &Key<'_>, known: impl Iterator<Item = &'k str>) {
        self.report(key.span(), format!("unknown key `{}`", key.get_ref())).help = suggestion(key.get_ref(), known);
    }

    pub fn expected<T>(&mut self, found: Option<T>, what: &str, value: &Value<'_>) -> Option<T> {
        if found.is_none() {
            self.report(value.span(), format!("expected {what}, not this {}", value.get_ref().type_str()));
        }
        found
    }

    pub fn string<'v>(&mut self, value: &'v Value<'_>) -> Option<&'v str> {
        self.expected(value.get_ref().as_str(), "a string", value)
    }

    pub fn table<'v, 'a>(&mut self, value: &'v Value<'a>) -> Option<&'v DeTable<'a>> {
        self.expected(value.get_ref().as_table(), "a table", value)
    }

    /// One value stands for a list of one.
    fn list<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
        value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
    }

    fn tables<'v, 'a>(&mut self, value: &'v Value<'a>) -> Vec<(Range<usize>, &'v DeTable<'a>)> {
        Reader::list(value).iter().filter_map(|value| Some((value.span(), self.table(value)?))).collect()
    }

    pub fn strings<'v>(&mut self, value: &'v Value<'_>) -> Vec<Spanned<&'v str>> {
        Reader::list(value).iter().filter_map(|value| Some(Spanned::new(value.span(), self.string(value)?))).collect()
    }

    pub fn accepted<T>(&mut self, span: Range<usize>, outcome: Result<T, impl Display>) -> Option<T> {
        outcome.map_err(|reason| self.report(span, reason.to_string())).ok()
    }

    pub fn parsed<T: FromStr<Err: Display>>(&mut self, value: &Value<'_>) -> Option<T> {
        let outcome = self.string(value)?.parse::<T>();
        self.accepted(value.span(), outcome)
    }

    pub fn path(&self, written: &str) -> PathBuf {
        normalise(&self.result.folder.join(written.replace('\\', "/")))
    }

    pub fn paths(&mut self, value: &Value<'_>) -> Vec<PathBuf> {
        self.strings(value).iter().map(|path| self.path(path.get_ref())).collect()
    }
}

/// Help for a name that is nearly one of `known`.
pub fn suggestion<'k>(written: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let plain = |name: &str| name.to_ascii_lowercase().replace(['-', '_'], "");
    let (distance, nearest) = known.map(|name| (strsim::osa_distance(&plain(written), &plain(name)), name)).min()?;
    (distance <= nearest.len().div_ceil(3)).then(|| format!("did you mean `{nearest}`?"))
}
