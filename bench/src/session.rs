//! A server with one shader open.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::client::Client;
use crate::editing::{Document, Edit};
use crate::generator::{self, Language};
use crate::timing::Times;

/// A generated shader, in a folder of its own.
pub struct Shader {
    pub folder: TempDir,
    pub path: PathBuf,
    pub headers: Vec<PathBuf>,
    pub language: Language,
}

impl Shader {
    pub fn new(language: Language, lines: usize, headers: usize) -> Shader {
        let folder = TempDir::with_prefix("bench").expect("a temporary folder");
        let mut headers = generator::write(folder.path(), language, lines, headers);
        Shader { folder, path: headers.remove(0), headers, language }
    }

    pub fn open(&self, server: &Path) -> Session {
        Session::new(server, &self.path, self.language)
    }
}

pub struct Session {
    pub client: Client,
    pub document: Document,
}

impl Session {
    /// Returns once the first diagnostics are there.
    pub fn new(server: &Path, path: &Path, language: Language) -> Session {
        Session::with(Client::start(server, path.parent().expect("a folder")), path, language)
    }

    pub fn with(mut client: Client, path: &Path, language: Language) -> Session {
        let document = Document::open(&mut client, path, language);
        document.await_verdict(&mut client, false);
        Session { client, document }
    }

    /// Unlike edits in quick succession, each then finds the processor's caches cold.
    pub fn at_typing_pace(mut self) -> Session {
        self.document.gap = Duration::from_millis(80);
        self
    }

    pub fn edit(&mut self, edit: Edit) -> Vec<f64> {
        self.document.edit(&mut self.client, edit)
    }

    pub fn time(&mut self, edit: Edit) -> Times {
        Times::repeat(100, || self.edit(edit))
    }

    /// Resident, at rest after three of each kind of request, by when their caches are full.
    pub fn megabytes(&mut self) -> f64 {
        for edit in [Edit::Listing, Edit::Hover, Edit::Completion(2)].repeat(3) {
            self.edit(edit);
        }
        std::thread::sleep(Duration::from_millis(200));
        self.client.megabytes()
    }
}
