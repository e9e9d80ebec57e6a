//! What the server's threads share: the database, the open documents and the work that is due.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gen_lsp_types as lsp;
use ide::{
    Encoding, File, HintKind, Host, Index, Input, Language, Project, Snapshot, Source, SourceOptions, Sources,
    TextRange,
};
use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::capabilities::Abilities;
use super::compile::Compiled;
use super::cost::CostHistory;
use super::rpc::{Error, ErrorCode, Id};
use super::settings::Settings;
use super::tasks::Unanswered;
use super::transport::Client;
use super::{context, convert, uri};

pub struct Shared {
    pub client: Client,
    /// A change holds this lock while it waits for snapshots, so never take it while holding one.
    pub state: Mutex<State>,
    /// Signalled when [`State::unchecked`] may have grown, or there is something to tidy.
    pub diagnostics_due: Condvar,
    /// Signalled when a document has been checked.
    pub diagnostics_done: Condvar,
    /// Signalled when [`State::is_index_due`] is set.
    pub index_due: Condvar,
    pub quick_requests: Arc<Unanswered>,
}

impl Shared {
    /// Makes a change, and sets going the diagnostics that it calls for.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        if std::mem::take(&mut state.affects_other_documents) {
            let refreshes = [
                ("workspace/diagnostic/refresh", state.abilities.refresh_diagnostics && state.client_pulls),
                ("workspace/semanticTokens/refresh", state.abilities.refresh_tokens),
                ("workspace/inlayHint/refresh", state.abilities.refresh_hints),
                ("workspace/codeLens/refresh", state.abilities.refresh_lenses),
            ];
            for (method, _) in refreshes.into_iter().filter(|(_, is_taken)| *is_taken) {
                self.client.request(&state.next_request_id(), method, None);
            }
        }
        if std::mem::take(&mut state.may_affect_configuration) {
            context::publish_configuration_problems(&self.client, &mut state);
        }
        if state.is_index_due {
            self.index_due.notify_one();
        }
        let is_due = !state.unchecked.is_empty();
        drop(state);
        if is_due {
            self.diagnostics_due.notify_one();
        }
        result
    }

    /// For work that has just let go of its snapshot, and may have replaced many results.
    pub fn tidy_soon(&self) {
        self.diagnostics_due.notify_one();
    }

    /// For the end of the process. The threads that share the state never end, so it is never dropped.
    pub fn remove_files(&self) {
        self.state.lock().builtin_pages = None;
    }
}

pub struct State {
    pub host: Host,
    pub root: PathBuf,
    /// Of the workspace's folders.
    pub index: Arc<Index>,
    /// The index should be compared with the disk now.
    pub is_index_due: bool,
    /// The client has said `initialized`, so it takes requests.
    pub is_initialised: bool,
    /// For a header, the shader that the user chose to read it with.
    pub includers: FxHashMap<File, File>,
    /// As last pushed for each `shaderlens.toml` that is not open.
    pub configuration_problems: Vec<(File, Vec<lsp::Diagnostic>)>,
    pub encoding: Encoding,
    pub documents: FxHashMap<File, Document>,
    /// The documents whose diagnostics are to be pushed, the most urgent first.
    pub unchecked: VecDeque<File>,
    /// The client has asked for diagnostics, so pushing them would show them twice.
    pub client_pulls: bool,
    pub abilities: Abilities,
    /// The inlay hints that are turned on.
    pub hints: Vec<HintKind>,
    pub shows_costs: bool,
    /// Counts the times that the saved shaders may have come to mean something else.
    pub saves: u64,
    /// Made when a built-in's declaration is first asked for.
    pub builtin_pages: Option<tempfile::TempDir>,
    /// Set, and replaced, by every change.
    overtaken: Arc<AtomicBool>,
    affects_other_documents: bool,
    may_affect_configuration: bool,
    requests_sent: i64,
}

pub struct Document {
    /// As the client spells it.
    pub uri: lsp::Uri,
    pub version: i32,
    source: Source,
    /// What it was made of when it was last checked.
    pub sources: Option<Sources>,
    /// The last good output for each set of options, the most recent last.
    pub compiled: Vec<Compiled>,
    pub costs: CostHistory,
    /// It was edited since it was opened or saved.
    pub is_unsaved: bool,
}

impl Document {
    /// A listing is never checked and no shader reads it, so a change to it calls for no work and stops none.
    pub fn is_listing(&self) -> bool {
        uri::is_listing(&self.uri.0)
    }
}

#[derive(Deserialize)]
pub struct Edit {
    /// Without one, the text is the whole document.
    range: Option<lsp::Range>,
    text: String,
}

/// The state as some piece of work found it.
pub struct Moment {
    pub file: File,
    pub version: i32,
    pub overtaken: Arc<AtomicBool>,
}

impl Moment {
    pub fn is_overtaken(&self) -> bool {
        self.overtaken.load(Ordering::Relaxed)
    }
}

impl State {
    pub fn new() -> State {
        State {
            host: Host::new(SourceOptions::default()),
            root: std::env::current_dir().unwrap_or_default(),
            index: Arc::default(),
            is_index_due: false,
            is_initialised: false,
            includers: FxHashMap::default(),
            configuration_problems: Vec::new(),
            encoding: Encoding::Utf16,
            documents: FxHashMap::default(),
            unchecked: VecDeque::new(),
            client_pulls: false,
            abilities: Abilities::default(),
            hints: Settings::default().hints(),
            shows_costs: true,
            saves: 0,
            builtin_pages: None,
            overtaken: Arc::default(),
            affects_other_documents: false,
            may_affect_configuration: false,
            requests_sent: 0,
        }
    }

    pub fn next_request_id(&mut self) -> Id {
        self.requests_sent += 1;
        Id::Number(self.requests_sent)
    }

    pub fn find(&self, uri: &lsp::Uri) -> Result<File, Error> {
        let path = uri::to_document_path(&uri.0, &self.root);
        let found = self.documents.keys().copied().find(|&file| self.host.path(file) == path);
        found.ok_or_else(|| ErrorCode::InvalidParams.with(format!("{} is not open", uri.0)))
    }

    pub fn document(&mut self, file: File) -> Result<&mut Document, Error> {
        self.documents.get_mut(&file).ok_or_else(|| ErrorCode::ContentModified.with("the document was closed"))
    }

    pub fn begin(&mut self, file: File) -> Result<(Snapshot, Moment), Error> {
        let moment = Moment { file, version: self.document(file)?.version, overtaken: self.overtaken.clone() };
        Ok((self.snapshot(Some(file)), moment))
    }

    /// For a question about `file`.
    pub fn snapshot(&self, file: Option<File>) -> Snapshot {
        let open =
            self.documents.iter().filter(|(_, document)| !document.is_listing()).map(|(&file, _)| file).collect();
        self.host
            .snapshot()
            .within(Project { open, includer: file.and_then(|file| self.includers.get(&file).copied()) })
    }

    pub fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.set_index(Arc::new(Index::new(folders)));
        self.is_index_due = true;
    }

    pub fn set_index(&mut self, index: Arc<Index>) {
        self.index = index.clone();
        self.host.set_index(index);
        self.recheck_all();
    }

    /// Notes which files a document was made of. An open header that it now includes may be read with it.
    pub fn note_sources(&mut self, file: File, sources: Sources) {
        let earlier = self.documents.get_mut(&file).and_then(|document| document.sources.replace(sources.clone()));
        let is_newly_read = |id| sources.contains(id) && earlier.as_ref().is_some_and(|earlier| !earlier.contains(id));
        let headers =
            self.documents.keys().copied().filter(|&other| other != file && is_newly_read(self.host.id(other)));
        for header in headers.filter(|header| !self.unchecked.contains(header)).collect::<Vec<_>>() {
            self.affects_other_documents = true;
            self.unchecked.extend((!self.client_pulls).then_some(header));
        }
    }

    pub fn open(&mut self, uri: lsp::Uri, language: Option<Language>, version: i32, text: &str) {
        let is_listing = uri::is_listing(&uri.0);
        if !is_listing {
            self.interrupt();
        }
        let file = self.host.set_text(&uri::to_document_path(&uri.0, &self.root), text);
        self.host.set_language_hint(file, language);
        let source = self.host.contents(file).map_or_else(|_| Source::new(text), Source::clone);
        let (compiled, costs) = Default::default();
        self.documents
            .insert(file, Document { uri, version, source, sources: None, compiled, costs, is_unsaved: false });
        if !is_listing {
            self.may_affect_configuration = true;
            self.recheck_readers_of(file, true);
        }
    }

    pub fn edit(&mut self, uri: &lsp::Uri, version: i32, edits: &[Edit]) -> Result<(), Error> {
        let (file, encoding) = (self.find(uri)?, self.encoding);
        let is_listing = uri::is_listing(&uri.0);
        if !is_listing {
            self.interrupt();
        }
        let document = self.document(file)?;
        document.version = version;
        document.is_unsaved = true;
        for Edit { range, text } in edits {
            let source = &document.source;
            document.source = match range {
                Some(range) => {
                    let [start, end] = [range.start, range.end].map(|end| convert::offset(source, end, encoding));
                    source.edited(TextRange::new(start.min(end), start.max(end)), text)
                }
                None => source.replaced(text).unwrap_or_else(|| source.clone()),
            };
        }
        let source = document.source.clone();
        let routing = self.host.import_routing(file);
        self.host.set_source(file, source);
        if !is_listing {
            let reroutes = routing != self.host.import_routing(file);
            self.recheck_readers_of(file, reroutes || ide::is_configuration(self.host.path(file)));
        }
        Ok(())
    }

    pub fn save(&mut self, uri: &lsp::Uri) -> Result<(), Error> {
        let file = self.find(uri)?;
        self.document(file)?.is_unsaved = false;
        self.forget_saved_costs();
        Ok(())
    }

    fn forget_saved_costs(&mut self) {
        self.saves += 1;
        self.documents.values_mut().for_each(|document| document.costs.saved = None);
    }

    /// From now on the disk's text counts.
    pub fn close(&mut self, uri: &lsp::Uri) -> Result<(), Error> {
        let file = self.find(uri)?;
        if self.documents.remove(&file).is_some_and(|document| document.is_listing()) {
            self.host.reload(Input::File(file));
            return Ok(());
        }
        self.interrupt();
        self.unchecked.retain(|&other| other != file);
        self.may_affect_configuration = true;
        self.reload(Input::File(file));
        // A header that was read with it may now have a nearer shader.
        self.recheck_readers_of(file, false);
        Ok(())
    }

    /// Reads from the disk again, unless it is an open document.
    pub fn reload(&mut self, input: Input) {
        let is_open = matches!(input, Input::File(file) if self.documents.contains_key(&file));
        if !is_open && self.host.reload(input) {
            self.recheck_all();
        }
    }

    pub fn recheck_all(&mut self) {
        self.interrupt();
        self.forget_saved_costs();
        self.may_affect_configuration = true;
        self.recheck(None, |_| true);
    }

    pub fn configure(&mut self, options: SourceOptions, settings: &Settings) {
        let (hints, shows_costs) = (settings.hints(), settings.shows_costs());
        let looks_different = self.hints != hints || self.shows_costs != shows_costs;
        self.affects_other_documents |= looks_different && !self.documents.is_empty();
        (self.hints, self.shows_costs) = (hints, shows_costs);
        if self.host.set_editor_settings(options) {
            self.recheck_all();
        }
    }

    /// Stops the work in progress. What is still wanted starts again from the state as it is then.
    pub fn interrupt(&mut self) {
        std::mem::take(&mut self.overtaken).store(true, Ordering::Relaxed);
    }

    /// A file that `may_be_new` could be the one that any document's `#include` is looking for.
    fn recheck_readers_of(&mut self, changed: File, may_be_new: bool) {
        let id = self.host.id(changed);
        let reads_it = |document: &Document| document.sources.as_ref().is_none_or(|sources| sources.depends_on(id));
        self.recheck(Some(changed), |document| may_be_new || reads_it(document));
    }

    fn recheck(&mut self, changed: Option<File>, is_affected: impl Fn(&Document) -> bool) {
        for (&file, document) in &self.documents {
            let is_other = changed != Some(file);
            if document.is_listing() || (is_other && !is_affected(document)) {
                continue;
            }
            self.affects_other_documents |= is_other;
            if !self.client_pulls {
                self.unchecked.retain(|&queued| queued != file);
                if is_other { self.unchecked.push_back(file) } else { self.unchecked.push_front(file) }
            }
        }
    }
}
