//! Routes each message, and follows the session from `initialize` to `exit`.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Encoding, Goal, Language};
use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::{Value, json};

use super::capabilities::{self, Abilities};
use super::question::Question;
use super::rpc::{self, Error, ErrorCode, Id, Incoming};
use super::settings::{self, Settings};
use super::state::{Edit, Shared, State};
use super::tasks::{Attempt, Lane, contain_panic};
use super::transport::Client;
use super::{
    compile, completion, context, cost, decorate, describe, diagnostics, edits, indexing, layout, navigate, parent,
    preview, symbols, uri, watch,
};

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
    /// For what may lag behind the listing: costs, the interface and the control flow.
    view_lane: Lane,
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
        let shared = Arc::new(Shared {
            client: client.clone(),
            state,
            diagnostics_due: Condvar::new(),
            diagnostics_done: Condvar::new(),
            index_due: Condvar::new(),
            quick_requests: Arc::default(),
        });
        let threads = [
            ("diagnostics", diagnostics::push_forever as fn(&Shared)),
            ("watch", watch::poll_forever),
            ("index", indexing::index_forever),
        ];
        for (name, body) in threads {
            let shared = shared.clone();
            super::spawn(name, move || body(&shared))?;
        }
        Ok(Dispatcher {
            quick_lane: Lane::start("requests", client.clone(), shared.quick_requests.clone())?,
            compile_lane: Lane::start("compile", client.clone(), Arc::default())?,
            view_lane: Lane::start("views", client, Arc::default())?,
            shared,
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
        for lane in [self.quick_lane, self.compile_lane, self.view_lane] {
            if was_orderly { lane.finish() } else { lane.cancel_all() }
        }
        self.shared.remove_files();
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
            (_, "shaderlens/setIncluder") => {
                shared.client.respond(Some(id), rpc::reply(context::set_includer(shared, params)?))
            }
            (_, "shaderlens/setVariant") => {
                shared.client.respond(Some(id), rpc::reply(context::set_variant(shared, params)?))
            }
            (_, "shaderlens/setLanguage") => {
                shared.client.respond(Some(id), rpc::reply(context::set_language(shared, &params)?))
            }
            (_, "shaderlens/setStage") => {
                shared.client.respond(Some(id), rpc::reply(context::set_stage(shared, &params)?))
            }
            (_, "shaderlens/compile") => self.compile_lane.push(id.clone(), compile::compile(shared, params)?),
            (_, "shaderlens/passes") => self.compile_lane.push(id.clone(), preview::passes(shared, params)?),
            (_, "shaderlens/disassemble") => self.compile_lane.push(id.clone(), preview::disassemble(params)?),
            (_, "shaderlens/controlFlow") => self.view_lane.push(id.clone(), preview::control_flow(shared, params)?),
            (_, "shaderlens/interface") => self.view_lane.push(id.clone(), preview::interface(shared, params)?),
            (_, "textDocument/codeLens") => self.view_lane.push(id.clone(), cost::lenses(shared, params)?),
            _ => self.quick_lane.push(id.clone(), quick_request(shared, method, params)?),
        }
        Ok(())
    }

    fn notification(&mut self, method: &str, params: Value) -> Result<(), Error> {
        let shared = &self.shared;
        match method {
            _ if self.phase != Phase::Running => {}
            "initialized" => {
                shared.change(|state| state.is_initialised = true);
                self.ask_for_settings();
            }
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
            "textDocument/didSave" => {
                let uri = rpc::params::<lsp::DidSaveTextDocumentParams>(params)?.text_document.uri;
                let mut state = shared.state.lock();
                state.save(&uri)?;
                if state.abilities.refresh_lenses {
                    shared.client.request(&state.next_request_id(), "workspace/codeLens/refresh", None);
                }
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
                    let mut changed = state.host.inputs();
                    changed.retain(|(_, known)| {
                        paths.iter().any(|it| known.starts_with(it) || it.parent() == Some(known))
                    });
                    changed.into_iter().for_each(|(input, _)| state.reload(input));
                    state.is_index_due = true;
                });
            }
            "workspace/didChangeWorkspaceFolders" => {
                let [added, removed] = ["added", "removed"].map(|key| folder_paths(&params["event"][key]));
                shared.change(|state| {
                    let kept = state.index.roots().iter().filter(|folder| !removed.contains(folder));
                    state.set_folders(kept.cloned().chain(added).collect());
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
                self.view_lane.cancel(&id);
                if self.compile_lane.cancel(&id) {
                    shared.state.lock().interrupt();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let abilities = Abilities::read(&params["capabilities"]);
        let mut folders = folder_paths(&params["workspaceFolders"]);
        if folders.is_empty() {
            folders.extend(params["rootUri"].as_str().and_then(uri::to_path));
        }
        self.shared.change(|state| {
            state.abilities = abilities;
            state.encoding = if abilities.utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
            if let Some(root) = folders.first() {
                state.root = root.clone();
            }
            state.set_folders(folders);
        });
        if let Some(id) = params["processId"].as_i64() {
            parent::exit_with(id, self.shared.clone());
        }
        self.client_has_settings = abilities.settings;
        self.initial_settings = self.configure(&params["initializationOptions"]).unwrap_or_default();
        self.phase = Phase::Running;
        json!({
            "capabilities": capabilities::offered(abilities),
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
            self.shared
                .change(|state| settings.to_options(&state.root).map(|options| state.configure(options, &settings)))?;
            Ok(settings)
        });
        let warn = |fault| self.shared.client.show_warning(&format!("shaderlens ignores its settings: {fault}"));
        applied.map_err(warn).ok()
    }
}

fn quick_request(shared: &Arc<Shared>, method: &str, params: Value) -> Result<Attempt, Error> {
    let handler: fn(Question) -> Result<Attempt, Error> = match method {
        "textDocument/diagnostic" => return diagnostics::pull(shared, params),
        "completionItem/resolve" => return completion::resolve(shared, params),
        "workspace/symbol" => return symbols::of_workspace(shared, params),
        "callHierarchy/incomingCalls" => return symbols::incoming_calls(Question::of_item(shared, params)?),
        "callHierarchy/outgoingCalls" => return symbols::outgoing_calls(Question::of_item(shared, params)?),
        "textDocument/prepareCallHierarchy" => symbols::prepare_calls,
        "textDocument/documentSymbol" => symbols::of_document,
        "textDocument/completion" => completion::completion,
        "textDocument/hover" => describe::hover,
        "textDocument/signatureHelp" => describe::signature_help,
        "shaderlens/context" => context::context,
        "shaderlens/includers" => context::includers,
        "shaderlens/builtins" => describe::builtins,
        "textDocument/definition" => |question| navigate::go_to(question, Goal::Definition),
        "textDocument/declaration" => |question| navigate::go_to(question, Goal::Declaration),
        "textDocument/typeDefinition" => |question| navigate::go_to(question, Goal::TypeDefinition),
        "textDocument/references" => navigate::references,
        "textDocument/documentHighlight" => navigate::highlights,
        "textDocument/documentLink" => navigate::links,
        "textDocument/prepareRename" => edits::prepare_rename,
        "textDocument/rename" => edits::rename,
        "textDocument/codeAction" => edits::code_actions,
        "textDocument/semanticTokens/full" | "textDocument/semanticTokens/range" => decorate::semantic_tokens,
        "textDocument/inlayHint" => decorate::inlay_hints,
        "textDocument/documentColor" => decorate::colours,
        "textDocument/colorPresentation" => decorate::colour_presentations,
        "textDocument/formatting" | "textDocument/rangeFormatting" => layout::format,
        "textDocument/foldingRange" => layout::folding,
        "textDocument/selectionRange" => layout::selections,
        _ => return Err(ErrorCode::MethodNotFound.with(format!("`{method}` is not supported"))),
    };
    handler(Question::new(shared, params)?)
}

fn folder_paths(folders: &Value) -> Vec<PathBuf> {
    folders.as_array().into_iter().flatten().filter_map(|folder| uri::to_path(folder["uri"].as_str()?)).collect()
}

fn language_of_id(id: &str) -> Option<Language> {
    if id == "wesl" { Some(Language::Wgsl) } else { id.parse().ok() }
}
