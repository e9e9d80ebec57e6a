//! Diagnostics, pushed and pulled.
//!
//! Neither waits for naga. It runs on a thread of its own, and if it then has something new to say, the
//! document is pushed again or the client is asked to pull again.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use gen_lsp_types as lsp;
use ide::{Answer, Diagnostic, File, FileRange, Severity};
use parking_lot::MutexGuard;
use serde_json::{Value, json};

use super::convert::Places;
use super::rpc::{self, Error, Reply};
use super::state::{Moment, Shared, State};
use super::tasks::{Attempt, TIME_TO_DELIVER, contain_panic};
use super::transport::Client;

/// A version of a document that naga has yet to see.
struct Unsettled {
    file: File,
    version: i32,
    settle: Box<dyn FnOnce() -> bool + Send>,
}

/// The body of the thread that pushes.
pub fn push_forever(shared: &Shared) {
    let (unsettled, queue) = mpsc::channel();
    std::thread::scope(|scope| {
        let naga = std::thread::Builder::new().name("naga".to_owned()).stack_size(ide::STACK_BYTES);
        if let Err(error) = naga.spawn_scoped(scope, || settle_forever(shared, queue)) {
            eprintln!("shaderlens: what only wgpu rejects will not be shown: {error}");
        }
        check_forever(shared, &unsettled);
    });
}

fn settle_forever(shared: &Shared, queue: Receiver<Unsettled>) {
    for Unsettled { file, version, settle } in queue {
        let is_newest = |state: &State| state.documents.get(&file).is_some_and(|document| document.version == version);
        if !is_newest(&shared.state.lock()) {
            continue;
        }
        shared.quick_requests.give_way();
        let start = std::time::Instant::now();
        let differs = is_newest(&shared.state.lock()) && contain_panic(settle).unwrap_or(false);
        crate::memory::release_after_work_since(start);
        if !differs {
            continue;
        }
        shared.change(|state| match state.client_pulls {
            _ if !is_newest(state) => {}
            true => shared.client.request(&state.next_request_id(), "workspace/diagnostic/refresh", None),
            false => state.unchecked.push_back(file),
        });
    }
}

fn check_forever(shared: &Shared, unsettled: &Sender<Unsettled>) {
    loop {
        let mut state = shared.state.lock();
        let Some(&file) = state.unchecked.front() else {
            rest(shared, &mut state);
            continue;
        };
        let Ok((snapshot, moment)) = state.begin(file) else {
            state.unchecked.pop_front();
            continue;
        };
        drop(state);
        let outcome = contain_panic(|| snapshot.early_diagnostics(file));
        // Sending under the lock keeps a push from arriving after a later edit's, or after a close.
        let mut state = shared.state.lock();
        if moment.is_overtaken() {
            continue;
        }
        let (diagnostics, settle) = match outcome {
            Ok(Ok((answer, settle))) => (contain_panic(|| accept(&mut state, &moment, answer)), settle),
            Ok(Err(_cancelled)) => continue,
            Err(panic) => (Err(panic), None),
        };
        let diagnostics = diagnostics.unwrap_or_else(|panic| vec![internal_error(panic)]);
        state.unchecked.retain(|&other| other != file);
        let client_pulls = state.client_pulls;
        if let Some(document) = state.documents.get(&file).filter(|_| !client_pulls) {
            publish(&shared.client, &document.uri, Some(moment.version), diagnostics);
        }
        shared.diagnostics_done.notify_all();
        if let Some(settle) = settle.filter(|_| !client_pulls || state.abilities.refresh_diagnostics) {
            // It fails only if the thread never started, which has been reported.
            let _ = unsettled.send(Unsettled { file, version: moment.version, settle });
        }
    }
}

/// Until this thread is next woken. A quiet moment is used to take work off the next edit.
fn rest(shared: &Shared, state: &mut MutexGuard<'_, State>) {
    if shared.diagnostics_due.wait_for(state, TIME_TO_DELIVER).timed_out() && state.unchecked.is_empty() {
        state.host.free_replaced_results();
        shared.diagnostics_due.wait(state);
    }
}

pub fn publish(client: &Client, uri: &lsp::Uri, version: Option<i32>, diagnostics: Vec<lsp::Diagnostic>) {
    let params = lsp::PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics };
    client.notify("textDocument/publishDiagnostics", params);
}

/// `textDocument/diagnostic`.
pub fn pull(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let params: lsp::DocumentDiagnosticParams = rpc::params(params)?;
    let mut state = shared.state.lock();
    let file = state.find(&params.text_document.uri)?;
    if state.document(file)?.is_listing() {
        return Ok(Box::new(|| Some(full_report(Vec::new()))));
    }
    if !std::mem::replace(&mut state.client_pulls, true) {
        state.unchecked.clear();
        for document in state.documents.values().filter(|document| document.sources.is_some()) {
            publish(&shared.client, &document.uri, None, Vec::new());
        }
    }
    let shared = shared.clone();
    Ok(Box::new(move || {
        let mut state = shared.state.lock();
        let (can_refresh, begun) = (state.abilities.refresh_diagnostics, state.begin(file));
        drop(state);
        let (snapshot, moment) = match begun {
            Ok(begun) => begun,
            Err(closed) => return Some(Err(closed)),
        };
        // A client that cannot be told to ask again must get everything now.
        let (answer, settle) =
            if can_refresh { snapshot.early_diagnostics(file).ok()? } else { (snapshot.diagnostics(file).ok()?, None) };
        shared.tidy_soon();
        shared.change(|state| {
            let items = (!moment.is_overtaken()).then(|| accept(state, &moment, answer))?;
            // The thread that pushes hands it on to naga's.
            state.unchecked.extend(settle.map(|_| file));
            Some(full_report(items))
        })
    }))
}

fn full_report(items: Vec<lsp::Diagnostic>) -> Reply {
    rpc::reply(json!({ "kind": "full", "items": items }))
}

/// Converts an answer that is up to date, and notes which files it depends on.
fn accept(state: &mut State, moment: &Moment, answer: Answer<Vec<Diagnostic>>) -> Vec<lsp::Diagnostic> {
    let places = Places::new(state, &answer.sources);
    let diagnostics = answer.value.iter().filter_map(|diagnostic| convert(diagnostic, &places)).collect();
    state.note_sources(moment.file, answer.sources);
    diagnostics
}

/// A mistake in an included file shows at the `#include`, and points to its real place.
pub fn convert(diagnostic: &Diagnostic, places: &Places) -> Option<lsp::Diagnostic> {
    let related = |at: FileRange, message: &str| lsp::DiagnosticRelatedInformation {
        location: places.location(at),
        message: message.to_owned(),
    };
    let is_on_disk = |at: FileRange| !places.sources.get(at.file).is_built_in;
    let mut information: Vec<_> = diagnostic
        .related
        .iter()
        .filter(|(at, _)| is_on_disk(*at))
        .map(|(at, message)| related(*at, message))
        .collect();
    let (mut at, mut message) = (diagnostic.at, diagnostic.message.clone());
    let file = places.sources.get(at.file);
    if let Some(include) = file.included_at {
        if diagnostic.severity == Severity::Hint {
            return None;
        }
        information.splice(0..0, is_on_disk(at).then(|| related(at, &message)));
        let name = file.path.file_name().unwrap_or_default().display();
        (at, message) = (include, format!("in {name}:{}: {message}", places.range(at).start.line + 1));
    }
    message.extend(diagnostic.help.iter().flat_map(|help| ["\nhelp: ", help]));
    Some(lsp::Diagnostic {
        range: places.range(at),
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Information,
            Severity::Hint => lsp::DiagnosticSeverity::Hint,
        }),
        tags: (diagnostic.severity == Severity::Hint).then(|| vec![lsp::DiagnosticTag::Unnecessary]),
        related_information: (!information.is_empty()).then_some(information),
        ..bare(diagnostic.code.name, message)
    })
}

/// Silence would look like a clean file.
fn internal_error(panic: Error) -> lsp::Diagnostic {
    bare("internal-error", panic.message)
}

fn bare(code: &str, message: String) -> lsp::Diagnostic {
    lsp::Diagnostic {
        range: lsp::Range::default(),
        severity: Some(lsp::DiagnosticSeverity::Error),
        code: Some(lsp::Code::String(code.to_owned())),
        code_description: None,
        source: Some(if code == "wgpu" { code } else { "shaderlens" }.to_owned()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}
