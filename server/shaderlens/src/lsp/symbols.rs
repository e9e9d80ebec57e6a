//! Symbols of a document and of the workspace, and the call hierarchy.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Calls, Kind, Snapshot, Symbol};
use serde_json::{Value, json};

use super::convert::Places;
use super::question::{Question, ask_project};
use super::rpc::{self, Error, Reply};
use super::state::Shared;
use super::tasks::Attempt;

fn kind(kind: Kind) -> lsp::SymbolKind {
    match kind {
        Kind::Local | Kind::Parameter | Kind::Global => lsp::SymbolKind::Variable,
        Kind::Constant | Kind::Macro => lsp::SymbolKind::Constant,
        Kind::Member | Kind::Swizzle => lsp::SymbolKind::Field,
        Kind::Function => lsp::SymbolKind::Function,
        Kind::Method => lsp::SymbolKind::Method,
        Kind::Struct => lsp::SymbolKind::Struct,
        Kind::Type => lsp::SymbolKind::TypeParameter,
        Kind::Enum => lsp::SymbolKind::Enum,
        Kind::Enumerant => lsp::SymbolKind::EnumMember,
        Kind::Namespace => lsp::SymbolKind::Namespace,
    }
}

/// What a document symbol and an item of the call hierarchy share.
fn item(symbol: &Symbol, places: &Places) -> Value {
    json!({
        "name": symbol.name,
        "kind": kind(symbol.kind),
        "detail": symbol.detail,
        "range": places.range(symbol.whole),
        "selectionRange": places.range(symbol.at),
    })
}

fn nested(symbol: &Symbol, places: &Places) -> Value {
    let mut value = item(symbol, places);
    value["children"] = symbol.children.iter().map(|child| nested(child, places)).collect();
    value
}

fn flat(symbol: &Symbol, container: &str, places: &Places) -> Value {
    let location = places.location(symbol.at);
    json!({ "name": symbol.name, "kind": kind(symbol.kind), "location": location, "containerName": container })
}

/// `textDocument/documentSymbol`.
pub fn of_document(question: Question) -> Result<Attempt, Error> {
    let nests = question.shared.state.lock().abilities.nested_symbols;
    question.ask(Snapshot::symbols, move |symbols, places| {
        let (mut pending, mut values) = (Vec::from_iter(symbols.iter().rev().map(|it| (it, ""))), Vec::new());
        while let Some((symbol, container)) = pending.pop() {
            values.push(if nests { nested(symbol, places) } else { flat(symbol, container, places) });
            pending.extend(symbol.children.iter().rev().filter(|_| !nests).map(|child| (child, symbol.name.as_str())));
        }
        rpc::reply(values)
    })
}

/// `workspace/symbol`.
pub fn of_workspace(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let query: String = rpc::params(params["query"].clone())?;
    let ask = move |snapshot: Snapshot| snapshot.project_symbols(&query);
    Ok(ask_project(shared, ask, |symbol, places| flat(&symbol, &symbol.detail, places)))
}

fn function(symbol: &Symbol, places: &Places) -> Value {
    let mut value = item(symbol, places);
    value["uri"] = json!(places.uri(symbol.at.file));
    value
}

/// `textDocument/prepareCallHierarchy`.
pub fn prepare_calls(question: Question) -> Result<Attempt, Error> {
    question.ask_at_position(Snapshot::function, |symbol, places| rpc::reply(symbol.map(|it| [function(&it, places)])))
}

/// `callHierarchy/incomingCalls`.
pub fn incoming_calls(question: Question) -> Result<Attempt, Error> {
    let offset = question.offset_of(question.param("/item/selectionRange/start")?);
    question
        .ask_across(move |snapshot, file| snapshot.callers(file, offset), |found, places| calls("from", found, places))
}

/// `callHierarchy/outgoingCalls`.
pub fn outgoing_calls(question: Question) -> Result<Attempt, Error> {
    let offset = question.offset_of(question.param("/item/selectionRange/start")?);
    question.ask(move |snapshot, file| snapshot.callees(file, offset), |found, places| calls("to", found, places))
}

fn calls(direction: &str, found: Vec<Calls>, places: &Places) -> Reply {
    let convert = |calls: Calls| {
        let ranges: Vec<_> = calls.places.iter().map(|&at| places.range(at)).collect();
        json!({ direction: function(&calls.other, places), "fromRanges": ranges })
    };
    rpc::reply(found.into_iter().map(convert).collect::<Vec<_>>())
}
