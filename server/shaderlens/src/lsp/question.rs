//! What the quick requests share: reading their parameters, and asking a snapshot when their turn comes.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Across, Answer, Cancellable, Encoding, File, Snapshot, Source, TextRange};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::convert::{self, Places};
use super::rpc::{self, Error, ErrorCode, Reply};
use super::state::{Shared, State};
use super::tasks::Attempt;
use super::uri;

/// A request about one file.
pub struct Question {
    pub shared: Arc<Shared>,
    pub params: Value,
    pub file: File,
    /// The text that its positions refer to.
    pub source: Source,
    pub encoding: Encoding,
    /// It holds only for the version that it was asked of.
    version: Option<i32>,
}

impl Question {
    /// About the open document that `params` names.
    pub fn new(shared: &Arc<Shared>, params: Value) -> Result<Question, Error> {
        let document: lsp::TextDocumentIdentifier = rpc::params(params["textDocument"].clone())?;
        let state = shared.state.lock();
        Ok(Question::about(shared, &state, state.find(&document.uri)?, params))
    }

    /// About the file of an item that an earlier answer gave. It need not be open.
    pub fn of_item(shared: &Arc<Shared>, params: Value) -> Result<Question, Error> {
        let uri: lsp::Uri = rpc::params(params["item"]["uri"].clone())?;
        let state = shared.state.lock();
        Ok(Question::about(shared, &state, state.host.file(&uri::to_document_path(&uri.0, &state.root)), params))
    }

    fn about(shared: &Arc<Shared>, state: &State, file: File, params: Value) -> Question {
        let source = state.host.contents(file).map_or_else(|_| Source::new(""), Source::clone);
        let version = state.documents.get(&file).map(|document| document.version);
        Question { shared: shared.clone(), params, file, source, encoding: state.encoding, version }
    }

    /// For a request with no positions, which the newest text can answer.
    pub fn of_any_version(self) -> Question {
        Question { version: None, ..self }
    }

    /// `pointer` is a path into the parameters, such as `/item/range`.
    pub fn param<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, Error> {
        rpc::params(self.params.pointer(pointer).cloned().unwrap_or_default())
    }

    pub fn offset_of(&self, position: lsp::Position) -> u32 {
        convert::offset(&self.source, position, self.encoding)
    }

    pub fn offset(&self) -> Result<u32, Error> {
        Ok(self.offset_of(self.param("/position")?))
    }

    /// The whole text, if the request has no range.
    pub fn range(&self) -> Result<TextRange, Error> {
        let range: Option<lsp::Range> = self.param("/range")?;
        let [start, end] = range.map_or([0, self.source.len()], |it| [it.start, it.end].map(|end| self.offset_of(end)));
        Ok(TextRange::new(start.min(end), start.max(end)))
    }

    pub fn ask<T>(
        self,
        ask: impl Fn(Snapshot, File) -> Cancellable<Answer<T>> + Send + 'static,
        present: impl Fn(T, &Places) -> Reply + Send + 'static,
    ) -> Result<Attempt, Error> {
        let alone =
            |Answer { value, sources }| Answer { value: Across { found: value, programs: Vec::new() }, sources };
        self.ask_across(move |snapshot, file| ask(snapshot, file).map(alone), present)
    }

    pub fn ask_at_position<T>(
        self,
        ask: impl Fn(Snapshot, File, u32) -> Cancellable<Answer<T>> + Send + 'static,
        present: impl Fn(T, &Places) -> Reply + Send + 'static,
    ) -> Result<Attempt, Error> {
        let offset = self.offset()?;
        self.ask(move |snapshot, file| ask(snapshot, file, offset), present)
    }

    /// For an answer that may lie in other programs too.
    pub fn ask_across<T>(
        self,
        ask: impl Fn(Snapshot, File) -> Cancellable<Answer<Across<T>>> + Send + 'static,
        present: impl Fn(T, &Places) -> Reply + Send + 'static,
    ) -> Result<Attempt, Error> {
        let Question { shared, file, version, .. } = self;
        Ok(Box::new(move || {
            let state = shared.state.lock();
            if version.is_some() && version != state.documents.get(&file).map(|document| document.version) {
                return Some(Err(ErrorCode::ContentModified.with("the document has changed")));
            }
            let (snapshot, own) = (state.snapshot(Some(file)), state.host.id(file));
            drop(state);
            let Answer { value: Across { found, programs }, sources } = ask(snapshot, file).ok()?;
            let places = Places::across(&shared.state.lock(), &sources, &programs, own);
            Some(present(found, &places))
        }))
    }
}

/// A request about no file in particular.
pub fn ask_project<T>(
    shared: &Arc<Shared>,
    ask: impl Fn(Snapshot) -> Cancellable<Across<Vec<T>>> + Send + 'static,
    present: impl Fn(T, &Places) -> Value + Send + 'static,
) -> Attempt {
    let shared = shared.clone();
    Box::new(move || {
        let snapshot = shared.state.lock().snapshot(None);
        let Across { found, programs } = ask(snapshot).ok()?;
        let places =
            programs.first().map(|first| Places::across(&shared.state.lock(), first, &programs, first.root_id()));
        let presented = places.map(|places| found.into_iter().map(|it| present(it, &places)).collect::<Vec<_>>());
        Some(rpc::reply(presented.unwrap_or_default()))
    })
}
