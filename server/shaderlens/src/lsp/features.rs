//! The quick requests about one document.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Answer, BuiltinKind, Cancellable, File, Snapshot};
use serde::Deserialize;
use serde_json::{Value, json};

use super::convert::Places;
use super::rpc::{self, Error, ErrorCode, Reply};
use super::state::Shared;
use super::tasks::Attempt;

/// `textDocument/hover`.
pub fn hover(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    at_position(shared, params, Snapshot::hover, |hover, places| {
        rpc::reply(hover.map(|hover| lsp::Hover {
            range: Some(places.own_range(hover.range)),
            contents: lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: hover.markdown }.into(),
        }))
    })
}

/// `shaderlens/builtins`.
pub fn builtins(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        text_document: lsp::TextDocumentIdentifier,
        entry_point: Option<String>,
    }
    let Params { text_document, entry_point } = rpc::params(params)?;
    let file = shared.state.lock().find(&text_document.uri)?;
    let ask = move |snapshot: Snapshot| snapshot.builtins(file, entry_point.as_deref());
    Ok(question(shared, file, None, ask, |builtins, places| {
        let describe = |builtin: ide::BuiltinUse| {
            json!({
                "name": builtin.name,
                "kind": if builtin.kind == BuiltinKind::Variable { "variable" } else { "function" },
                "signature": builtin.signature,
                "spirv": builtin.spirv,
                "implicit": builtin.implicit,
                "uses": builtin.uses.iter().map(|&at| places.location(at)).collect::<Vec<_>>(),
            })
        };
        rpc::reply(builtins.into_iter().map(describe).collect::<Vec<_>>())
    }))
}

/// A request whose parameters name a document and a position in it.
pub fn at_position<T>(
    shared: &Arc<Shared>,
    params: Value,
    ask: impl Fn(Snapshot, File, u32) -> Cancellable<Answer<T>> + Send + 'static,
    present: impl Fn(T, &Places) -> Reply + Send + 'static,
) -> Result<Attempt, Error> {
    let params: lsp::TextDocumentPositionParams = rpc::params(params)?;
    let mut state = shared.state.lock();
    let file = state.find(&params.text_document.uri)?;
    let offset = state.offset(file, params.position)?;
    let version = Some(state.document(file)?.version);
    Ok(question(shared, file, version, move |snapshot| ask(snapshot, file, offset), present))
}

/// A question about a position holds only for the `version` that it was asked of.
fn question<T>(
    shared: &Arc<Shared>,
    file: File,
    version: Option<i32>,
    ask: impl Fn(Snapshot) -> Cancellable<Answer<T>> + Send + 'static,
    present: impl Fn(T, &Places) -> Reply + Send + 'static,
) -> Attempt {
    let shared = shared.clone();
    Box::new(move || {
        let begun = shared.state.lock().begin(file);
        let snapshot = match begun {
            Ok((snapshot, moment)) if version.is_none_or(|version| version == moment.version) => snapshot,
            Ok(_) => return Some(Err(ErrorCode::ContentModified.with("the document has changed"))),
            Err(closed) => return Some(Err(closed)),
        };
        let Answer { value, sources } = ask(snapshot).ok()?;
        let places = Places::new(&shared.state.lock(), &sources);
        Some(present(value, &places))
    })
}
