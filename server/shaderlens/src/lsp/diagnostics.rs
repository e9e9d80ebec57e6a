//! Diagnostics, pushed and pulled.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Answer, Diagnostic, FileRange, Severity};
use serde_json::{Value, json};

use super::convert::Places;
use super::rpc::{self, Error, Reply};
use super::state::{Moment, Shared, State};
use super::tasks::{Attempt, contain_panic};
use super::transport::Client;

/// The body of the thread that pushes.
pub fn push_forever(shared: &Shared) {
    loop {
        let mut state = shared.state.lock();
        let Some(&file) = state.unchecked.front() else {
            shared.diagnostics_due.wait(&mut state);
            continue;
        };
        let Ok((snapshot, moment)) = state.begin(file) else {
            state.unchecked.pop_front();
            continue;
        };
        drop(state);
        let outcome = contain_panic(|| snapshot.diagnostics(file));
        // Sending under the lock keeps a push from arriving after a later edit's, or after a close.
        let mut state = shared.state.lock();
        if moment.is_overtaken() || state.client_pulls {
            continue;
        }
        let diagnostics = match outcome {
            Ok(Ok(answer)) => contain_panic(|| accept(&mut state, &moment, answer)),
            Ok(Err(_cancelled)) => continue,
            Err(panic) => Err(panic),
        };
        let diagnostics = diagnostics.unwrap_or_else(|panic| vec![internal_error(panic)]);
        state.unchecked.retain(|&other| other != file);
        if let Ok(document) = state.document(file) {
            publish(&shared.client, &document.uri, Some(moment.version), diagnostics);
        }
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
        let begun = shared.state.lock().begin(file);
        let (snapshot, moment) = match begun {
            Ok(begun) => begun,
            Err(closed) => return Some(Err(closed)),
        };
        let answer = snapshot.diagnostics(file).ok()?;
        let mut state = shared.state.lock();
        let items = (!moment.is_overtaken()).then(|| accept(&mut state, &moment, answer))?;
        Some(full_report(items))
    }))
}

fn full_report(items: Vec<lsp::Diagnostic>) -> Reply {
    rpc::reply(json!({ "kind": "full", "items": items }))
}

/// Converts an answer that is up to date, and notes which files it depends on.
fn accept(state: &mut State, moment: &Moment, answer: Answer<Vec<Diagnostic>>) -> Vec<lsp::Diagnostic> {
    let places = Places::new(state, &answer.sources);
    let diagnostics = answer.value.iter().filter_map(|diagnostic| convert(diagnostic, &places)).collect();
    if let Ok(document) = state.document(moment.file) {
        document.sources = Some(answer.sources);
    }
    diagnostics
}

/// A mistake in an included file shows at the `#include`, and points to its real place.
fn convert(diagnostic: &Diagnostic, places: &Places) -> Option<lsp::Diagnostic> {
    let related = |at: FileRange, message: &str| lsp::DiagnosticRelatedInformation {
        location: places.location(at),
        message: message.to_owned(),
    };
    let mut information: Vec<_> = diagnostic.related.iter().map(|(at, message)| related(*at, message)).collect();
    let (mut at, mut message) = (diagnostic.at, diagnostic.message.clone());
    let file = places.sources.get(at.file);
    if let Some(include) = file.included_at {
        if diagnostic.severity == Severity::Hint {
            return None;
        }
        information.insert(0, related(at, &message));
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
        source: Some("shaderlens".to_owned()),
        message: lsp::Message::String(message),
        tags: None,
        related_information: None,
        data: None,
    }
}
