//! One case of a fixture: its files on disk, its cursors and its questions.

use std::collections::BTreeMap;

use ide::{Encoding, File, FileId, FileRange, Host, Project, Snapshot, SourceOptions, TextEdit};
use tempfile::TempDir;

pub struct Case {
    /// The title and the files, as they are written.
    preamble: String,
    questions: Vec<String>,
    folder: TempDir,
    /// What the shaders' lines end in. Answers always have LF.
    line_break: &'static str,
    pub host: Host,
    /// Each with its name and its text.
    pub files: Vec<(File, String, String)>,
    pub cursors: BTreeMap<String, (File, u32)>,
}

impl Case {
    pub fn all(fixture: &str) -> impl Iterator<Item = Case> {
        Case::all_saved_with(fixture, "\n")
    }

    pub fn all_saved_with(fixture: &str, line_break: &'static str) -> impl Iterator<Item = Case> {
        fixture.split("=== ").skip(1).map(move |text| Case::new(text, line_break))
    }

    fn new(text: &str, line_break: &'static str) -> Case {
        let (preamble, _) = text.split_once("\n? ").unwrap_or_else(|| panic!("no question in {text}"));
        let mut case = Case {
            preamble: format!("=== {preamble}\n"),
            questions: text.lines().filter_map(|line| line.strip_prefix("? ")).map(str::to_owned).collect(),
            folder: tempfile::tempdir().unwrap(),
            line_break,
            host: Host::new(SourceOptions::default()),
            files: Vec::new(),
            cursors: BTreeMap::new(),
        };
        case.host.set_index(ide::Index::new(vec![case.folder.path().to_owned()]).into());
        for file in preamble.split("\n--- ").skip(1) {
            let (name, marked) = file.split_once('\n').unwrap_or((file, ""));
            // TOML has no lone CR.
            let line_break = if name.ends_with(".toml") { "\n" } else { line_break };
            case.add(name, &format!("{marked}\n").replace('\n', line_break));
        }
        case
    }

    fn add(&mut self, name: &str, marked: &str) {
        let (mut pieces, mut cursors) = (marked.split('$'), Vec::new());
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            cursors.push((format!("${}", &piece[..1]), text.len() as u32));
            text += &piece[1..];
        }
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, &text).unwrap();
        let file = self.host.file(&path);
        self.cursors.extend(cursors.into_iter().map(|(name, offset)| (name, (file, offset))));
        self.files.push((file, name.to_owned(), text));
    }

    pub fn answered(mut self) -> String {
        let questions = std::mem::take(&mut self.questions);
        let answer =
            |question: &String| format!("? {question}\n{}\n", crate::answers::answer(&self, question).trim_end());
        let answers: String = questions.iter().map(answer).collect();
        self.preamble + &answers
    }

    /// As an editor that has the first file open would ask.
    pub fn ask(&self) -> Snapshot {
        self.host.snapshot().within(Project { open: vec![self.files[0].0], includer: None })
    }

    fn file(&self, id: FileId) -> &(File, String, String) {
        self.files.iter().find(|(file, ..)| self.host.id(*file) == id).unwrap()
    }

    pub fn name(&self, id: FileId) -> &str {
        &self.file(id).1
    }

    pub fn text(&self, at: FileRange) -> &str {
        &self.file(at.file).2[at.range.start as usize..at.range.end as usize]
    }

    /// A break of another kind than the files' own stays visible.
    fn with_lf(&self, text: &str) -> String {
        Vec::from_iter(text.split(self.line_break).map(|line| line.replace(['\r', '\n'], "␤"))).join("\n")
    }

    /// The lines that have marks, each mark under its line.
    pub fn marked(&self, mut marks: Vec<(FileRange, String)>) -> String {
        marks.sort_by_key(|(at, _)| (self.name(at.file), at.range.start));
        let (mut result, mut last) = (String::new(), None);
        for (at, note) in marks {
            let source = self.host.contents(self.file(at.file).0).unwrap();
            let start = source.position(at.range.start, Encoding::Characters);
            let line = source.line(start.line).unwrap().1;
            if last.is_none_or(|(file, _)| file != at.file) {
                result += &format!("{}\n", self.name(at.file));
            }
            if last.replace((at.file, start.line)) != Some((at.file, start.line)) {
                result += &format!("  {line}\n");
            }
            let carets =
                "^".repeat(self.with_lf(self.text(at)).lines().next().map_or(1, |first| first.chars().count()));
            result += format!("//{}{carets} {note}", " ".repeat(start.column as usize)).trim_end();
            result += "\n";
        }
        result
    }

    /// The lines that the edits remove and add.
    pub fn edited(&self, edits: &[TextEdit]) -> String {
        let mut result = String::new();
        for (file, name, old) in &self.files {
            let mut new = old.clone();
            for TextEdit { at, new_text } in edits.iter().rev().filter(|edit| edit.at.file == self.host.id(*file)) {
                new.replace_range(at.range.start as usize..at.range.end as usize, new_text);
            }
            let (old, new) = (self.with_lf(old), self.with_lf(&new));
            for (sign, text, other) in [('-', &old, &new), ('+', &new, &old)] {
                let changed = text.lines().enumerate().filter(|(_, line)| !other.lines().any(|other| other == *line));
                result.extend(changed.map(|(index, line)| format!("{name}:{} {sign} {line}\n", index + 1)));
            }
        }
        result
    }
}
