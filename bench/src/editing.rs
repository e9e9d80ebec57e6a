//! Edits to an open document, each timed until the answer that reflects it. No text repeats.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, uri};
use crate::generator::{EDITED_NUMBER, Language};
use crate::timing::milliseconds;

const COMPILE: &str = "shaderlens/compile";

pub struct Document {
    uri: String,
    text: String,
    version: u64,
    /// Where the number stands that most edits replace.
    site: Range<usize>,
    /// Before each change.
    pub gap: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// A number becomes an unknown name, or that a number.
    Plain,
    NewLine,
    NewMacro,
    OpenBrace,
    Signature,
    Listing,
    Hover,
    /// With so many letters of a name typed.
    Completion(usize),
    /// The same for an unfinished argument, where names are ranked by type and calls come with their placeholders.
    Argument(usize),
    /// After the pause that the busy ones make, but with the optimiser at rest.
    AfterPause,
    BusyHover,
    BusyCompletion,
}

/// The one that the generator marks, or else the last of the form `1.5` that is an operand and not in a comment.
fn edited_number(text: &str) -> Option<Range<usize>> {
    let in_real_code = || {
        text.rmatch_indices(" * ").find_map(|(at, operator)| {
            let start = at + operator.len();
            let length = text[start..].find([' ', ';', ')', ','])?;
            let (number, line) = (&text[start..start + length], text[..at].rsplit('\n').next()?);
            (number.contains('.') && number.parse::<f32>().is_ok() && !line.contains("//"))
                .then_some(start..start + length)
        })
    };
    text.find(EDITED_NUMBER).map(|start| start..start + EDITED_NUMBER.len()).or_else(in_real_code)
}

impl Document {
    pub fn open(client: &mut Client, path: &Path, language: Language) -> Document {
        let (uri, text) = (uri(path), std::fs::read_to_string(path).expect("a readable file"));
        let document = json!({ "uri": uri, "languageId": language.id(), "version": 1, "text": text });
        client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let site = edited_number(&text).unwrap_or_else(|| panic!("{uri} has no product such as `x * 1.5` to edit"));
        Document { uri, text, version: 1, site, gap: Duration::ZERO }
    }

    fn position(&self, offset: usize) -> Value {
        let before = &self.text.as_bytes()[..offset];
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count();
        json!({ "line": before.iter().filter(|&&byte| byte == b'\n').count(), "character": column })
    }

    /// Gives the notification, so that making it is not timed.
    fn replace(&mut self, client: &Client, range: Range<usize>, text: &str) -> Value {
        std::thread::sleep(self.gap);
        let span = json!({ "start": self.position(range.start), "end": self.position(range.end) });
        if range == self.site {
            self.site.end = range.start + text.len();
        } else if range.end <= self.site.start {
            self.site = self.site.start + text.len() - range.len()..self.site.end + text.len() - range.len();
        }
        self.text.replace_range(range, text);
        self.version += 1;
        let change =
            if client.takes_ranges { json!({ "range": span, "text": text }) } else { json!({ "text": self.text }) };
        json!({ "textDocument": { "uri": self.uri, "version": self.version }, "contentChanges": [change] })
    }

    pub fn await_verdict(&self, client: &mut Client, is_broken: bool) {
        client.wait(|message| {
            let params = &message["params"];
            let has_error = params["diagnostics"].as_array().map(|all| all.iter().any(|it| it["severity"] == 1));
            params["uri"] == self.uri
                && params.get("version").is_none_or(|version| version.is_null() || *version == self.version)
                && has_error == Some(is_broken)
        });
    }

    fn change(&mut self, client: &mut Client, range: Range<usize>, text: &str, is_broken: bool) -> f64 {
        let change = self.replace(client, range, text);
        milliseconds(|| {
            client.notify("textDocument/didChange", change);
            self.await_verdict(client, is_broken);
        })
    }

    /// A request after a change that writes a call of `sqrt`, or starts to.
    fn ask(&mut self, client: &mut Client, edit: Edit) -> f64 {
        let (method, expected) = match edit {
            Edit::Listing => (COMPILE, "OpEntryPoint"),
            Edit::Hover | Edit::BusyHover => ("textDocument/hover", "sqrt"),
            _ => ("textDocument/completion", "sqrt"),
        };
        let is_busy = matches!(edit, Edit::BusyHover | Edit::BusyCompletion);
        let (before, name, letters) = match edit {
            Edit::Argument(letters) => ("max(depth, ", format!("sq{})", self.version), letters),
            Edit::Completion(letters) => ("", format!("sqrt(0.{})", self.version), letters),
            _ => ("", format!("sqrt(0.{})", self.version), 2),
        };
        let change = self.replace(client, self.site.clone(), &format!("{before}{name}"));
        let position = self.position(self.site.start + before.len() + letters);
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position, "optimize": true });
        let mut answer = Value::Null;
        let time = milliseconds(|| {
            client.notify("textDocument/didChange", change);
            if is_busy {
                client.post(COMPILE, params.clone());
            }
            answer = client.request(method, params);
        });
        assert!(answer.to_string().contains(expected) && answer["stale"] != true, "{method} gave {answer}");
        if is_busy {
            self.pause();
        }
        time
    }

    /// So that the next change lands in the middle of the optimiser's work.
    fn pause(&self) {
        std::thread::sleep(Duration::from_millis(self.version % 8));
    }

    /// The milliseconds that each change took. Only an unfinished argument leaves the document invalid.
    pub fn edit(&mut self, client: &mut Client, edit: Edit) -> Vec<f64> {
        let (fresh, site) = (self.version, self.site.clone());
        let second_line = self.text.find('\n').map_or(0, |at| at + 1);
        match edit {
            Edit::Plain => vec![
                self.change(client, site, &format!("unknown{fresh}"), true),
                self.change(client, self.site.clone(), &format!("0.{fresh}"), false),
            ],
            Edit::AfterPause => {
                self.pause();
                vec![self.change(client, site, &format!("0.{fresh}"), false)]
            }
            Edit::NewLine => vec![self.change(client, second_line..second_line, &format!("// {fresh}\n"), false)],
            Edit::NewMacro => {
                vec![self.change(client, second_line..second_line, &format!("#define M{fresh}\n"), false)]
            }
            Edit::OpenBrace => vec![
                self.change(client, site, &format!("0.{fresh}; {{ height = 1.0"), true),
                self.change(client, self.site.clone(), &format!("1.{fresh}"), false),
            ],
            Edit::Signature => {
                let at = self.text[..site.start].rfind('(').expect("the function's parameters") + 1;
                let extra = format!("int extra{fresh}, ");
                vec![self.change(client, at..at, &extra, true), self.change(client, at..at + extra.len(), "", false)]
            }
            _ => vec![self.ask(client, edit)],
        }
    }
}
