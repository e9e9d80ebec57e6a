//! Routes each message, and follows the session from `initialize` to `exit`.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Encoding, Language};
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::{self, Error, ErrorCode, Id, Incoming};
use super::settings::{self, Settings};
use super::state::{Edit, Shared, State};
use super::tasks::{Attempt, Lane, contain_panic};
use super::transport::Client;
use super::{compile, diagnostics, features, navigate, uri, watch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialised,
    Running,
    ShutDown,
}

pub struct Dispatcher {
    shared: Arc<Shared>,
    quick_lane: Lane,
    compile_lane: Lane,
    phase: Phase,
    /// From `initializationOptions`. They hold wherever later settings are silent.
    initial_settings: Settings,
    client_has_settings: bool,
    /// Our newest `workspace/configuration` request.
    settings_request: Option<Id>,
}

impl Dispatcher {
    pub fn start(client: Client) -> io::Result<Dispatcher> {
        let state = Mutex::new(State::new());
        let shared = Arc::new(Shared { client: client.clone(), state, diagnostics_due: Condvar::new() });
        for (name, body) in [("diagnostics", diagnostics::push_forever as fn(&Shared)), ("watch", watch::poll_forever)]
        {
            let shared = shared.clone();
            super::spawn(name, move || body(&shared))?;
        }
        Ok(Dispatcher {
            shared,
            quick_lane: Lane::start("requests", client.clone())?,
            compile_lane: Lane::start("compile", client)?,
            phase: Phase::Uninitialised,
            initial_settings: Settings::default(),
            client_has_settings: false,
            settings_request: None,
        })
    }

    /// Breaks on `exit`.
    pub fn receive(&mut self, frame: Result<Vec<u8>, &str>) -> ControlFlow<()> {
        let client = self.shared.client.clone();
        match frame.map_err(|fault| ErrorCode::Parse.with(fault)).and_then(|body| rpc::parse(&body)) {
            Ok(Incoming { method: Some(method), .. }) if method == "exit" => return ControlFlow::Break(()),
            Ok(Incoming { id: Some(id), method: Some(method), params, .. }) => {
                if let Err(error) = contain_panic(|| self.request(&id, &method, params)).flatten() {
                    client.respond(Some(&id), Err(error));
                }
            }
            Ok(Incoming { id: None, method: Some(method), params, .. }) => {
                if let Err(error) = contain_panic(|| self.notification(&method, params)).flatten() {
                    client.log_error(&format!("{method}: {}", error.message));
                }
            }
            Ok(Incoming { id: Some(id), result, .. }) => {
                if self.settings_request.as_ref() == Some(&id) && result.is_array() {
                    self.configure(&result[0]);
                }
            }
            Ok(_) => client.respond(None, Err(ErrorCode::InvalidRequest.with("the message has no method"))),
            Err(error) => client.respond(None, Err(error)),
        }
        ControlFlow::Continue(())
    }

    /// Returns whether the client asked for a shutdown. If so, it gets its answers first.
    pub fn finish(self) -> bool {
        let was_orderly = self.phase == Phase::ShutDown;
        for lane in [self.quick_lane, self.compile_lane] {
            if was_orderly { lane.finish() } else { lane.cancel_all() }
        }
        was_orderly
    }

    fn request(&mut self, id: &Id, method: &str, params: Value) -> Result<(), Error> {
        let shared = &self.shared.clone();
        match (self.phase, method) {
            (Phase::Uninitialised, "initialize") => {
                shared.client.respond(Some(id), rpc::reply(self.initialize(&params)))
            }
            (Phase::Uninitialised, _) => return Err(ErrorCode::NotInitialized.with("`initialize` must come first")),
            (Phase::ShutDown, _) => return Err(ErrorCode::InvalidRequest.with("the server is shut down")),
            (_, "initialize") => return Err(ErrorCode::InvalidRequest.with("the server is already initialised")),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                shared.client.respond(Some(id), rpc::reply(()));
            }
            (_, "shaderlens/compile") => self.compile_lane.push(id.clone(), compile::compile(shared, params)?),
            _ => self.quick_lane.push(id.clone(), quick_request(shared, method, params)?),
        }
        Ok(())
    }

    fn notification(&mut self, method: &str, params: Value) -> Result<(), Error> {
        let shared = &self.shared;
        match method {
            _ if self.phase != Phase::Running => {}
            "initialized" => self.ask_for_settings(),
            "textDocument/didOpen" => {
                let language = params["textDocument"]["languageId"].as_str().and_then(language_of_id);
                let item = rpc::params::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                shared.change(|state| state.open(item.uri, language, item.version, &item.text));
            }
            "textDocument/didChange" => {
                // The library's type would take an edit with a malformed range for a whole new text.
                #[derive(Deserialize)]
                #[serde(rename_all = "camelCase")]
                struct Params {
                    text_document: lsp::VersionedTextDocumentIdentifier,
                    content_changes: Vec<Edit>,
                }
                let Params { text_document: document, content_changes } = rpc::params(params)?;
                let uri = &document.text_document_identifier.uri;
                shared.change(|state| state.edit(uri, document.version, &content_changes))?;
            }
            "textDocument/didClose" => {
                let uri = rpc::params::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                shared.change(|state| state.close(&uri))?;
                diagnostics::publish(&shared.client, &uri, None, Vec::new());
            }
            "workspace/didChangeWatchedFiles" => {
                let changes = rpc::params::<lsp::DidChangeWatchedFilesParams>(params)?.changes;
                let paths: Vec<_> = changes.iter().filter_map(|change| uri::to_path(&change.uri.0)).collect();
                shared.change(|state| {
                    let mut changed = state.host.known_files();
                    changed.retain(|&file| paths.iter().any(|path| path == state.host.path(file)));
                    changed.into_iter().for_each(|file| state.reload(file));
                });
            }
            "workspace/didChangeConfiguration" if params["settings"].is_null() => self.ask_for_settings(),
            "workspace/didChangeConfiguration" => {
                self.settings_request = None;
                self.configure(&params["settings"]);
            }
            "$/cancelRequest" => {
                let id = rpc::params(params["id"].clone())?;
                self.quick_lane.cancel(&id);
                if self.compile_lane.cancel(&id) {
                    shared.state.lock().interrupt();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The parameters are read loosely: a capability that we cannot parse is no reason to refuse a client.
    fn initialize(&mut self, params: &Value) -> Value {
        let capabilities = &params["capabilities"];
        let encodings = capabilities["general"]["positionEncodings"].as_array();
        let is_utf8 = encodings.is_some_and(|encodings| encodings.iter().any(|encoding| encoding == "utf-8"));
        let can_prepare_rename = capabilities["textDocument"]["rename"]["prepareSupport"] == true;
        let folder = params["workspaceFolders"][0]["uri"].as_str().or(params["rootUri"].as_str());
        self.shared.change(|state| {
            state.encoding = if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
            state.client_can_refresh = capabilities["workspace"]["diagnostics"]["refreshSupport"] == true;
            if let Some(root) = folder.and_then(uri::to_path) {
                state.root = root;
            }
        });
        self.client_has_settings = capabilities["workspace"]["configuration"] == true;
        self.initial_settings = self.configure(&params["initializationOptions"]).unwrap_or_default();
        self.phase = Phase::Running;
        json!({
            "capabilities": {
                "positionEncoding": if is_utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental },
                "diagnosticProvider": { "interFileDependencies": true, "workspaceDiagnostics": false },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": if can_prepare_rename { json!({ "prepareProvider": true }) } else { json!(true) },
                "completionProvider": { "triggerCharacters": ["%", "|"] },
            },
            "serverInfo": { "name": "shaderlens", "version": env!("CARGO_PKG_VERSION") },
        })
    }

    fn ask_for_settings(&mut self) {
        if self.client_has_settings {
            let id = self.shared.state.lock().next_request_id();
            let params = json!({ "items": [{ "section": settings::SECTION }] });
            self.shared.client.request(self.settings_request.insert(id), "workspace/configuration", Some(params));
        }
    }

    /// Returns the settings that are now in force. Faulty ones change nothing.
    fn configure(&self, value: &Value) -> Option<Settings> {
        let applied = Settings::parse(value).and_then(|settings| {
            let settings = settings.or(self.initial_settings.clone());
            self.shared.change(|state| settings.to_options(&state.root).map(|options| state.configure(options)))?;
            Ok(settings)
        });
        let warn = |fault| self.shared.client.show_warning(&format!("shaderlens ignores its settings: {fault}"));
        applied.map_err(warn).ok()
    }
}

fn quick_request(shared: &Arc<Shared>, method: &str, params: Value) -> Result<Attempt, Error> {
    let handler = match method {
        "textDocument/diagnostic" => diagnostics::pull,
        "textDocument/hover" => features::hover,
        "textDocument/definition" => navigate::definition,
        "textDocument/references" => navigate::references,
        "textDocument/documentHighlight" => navigate::highlights,
        "textDocument/prepareRename" => navigate::prepare_rename,
        "textDocument/rename" => navigate::rename,
        "textDocument/completion" => navigate::completion,
        "shaderlens/builtins" => features::builtins,
        _ => return Err(ErrorCode::MethodNotFound.with(format!("`{method}` is not supported"))),
    };
    handler(shared, params)
}

fn language_of_id(id: &str) -> Option<Language> {
    if id == "wesl" { Some(Language::Wgsl) } else { id.parse().ok() }
}
