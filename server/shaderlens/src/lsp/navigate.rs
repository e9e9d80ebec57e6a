//! Definition, references, highlights, rename and completion.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Completion, CompletionKind, Completions, Occurrence, Refusal, Snapshot, TextEdit};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::convert::Places;
use super::features::at_position;
use super::rpc::{self, Error, ErrorCode};
use super::state::Shared;
use super::tasks::Attempt;
use super::uri;

/// `textDocument/definition`.
pub fn definition(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    locations(shared, params, |occurrence| occurrence.is_definition)
}

/// `textDocument/references`.
pub fn references(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    let with_definition = params["context"]["includeDeclaration"] == true;
    locations(shared, params, move |occurrence| with_definition || !occurrence.is_definition)
}

fn locations(
    shared: &Arc<Shared>,
    params: Value,
    is_wanted: impl Fn(&Occurrence) -> bool + Send + 'static,
) -> Result<Attempt, Error> {
    at_position(shared, params, Snapshot::occurrences, move |occurrences, places| {
        rpc::reply(occurrences.into_iter().filter(&is_wanted).map(|it| places.location(it.at)).collect::<Vec<_>>())
    })
}

/// `textDocument/documentHighlight`.
pub fn highlights(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    at_position(shared, params, Snapshot::occurrences, |occurrences, places| {
        let highlight = |Occurrence { at, is_definition }| lsp::DocumentHighlight {
            range: places.range(at),
            kind: Some(if is_definition {
                lsp::DocumentHighlightKind::Write
            } else {
                lsp::DocumentHighlightKind::Read
            }),
        };
        let own = occurrences.into_iter().filter(|occurrence| occurrence.at.file == places.sources.root_id());
        rpc::reply(own.map(highlight).collect::<Vec<_>>())
    })
}

/// `textDocument/prepareRename`.
pub fn prepare_rename(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    refuse_in_listing(&params)?;
    at_position(shared, params, Snapshot::prepare_rename, |range, places| {
        rpc::reply(range.transpose().map_err(refused)?.map(|range| places.own_range(range)))
    })
}

/// `textDocument/rename`.
pub fn rename(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        new_name: String,
    }
    refuse_in_listing(&params)?;
    let Params { new_name } = rpc::params(params.clone())?;
    let ask = move |snapshot: Snapshot, file, offset| snapshot.rename(file, offset, &new_name);
    at_position(shared, params, ask, |edits, places| {
        rpc::reply(edits.transpose().map_err(refused)?.map(|edits| workspace_edit(&edits, places)))
    })
}

fn workspace_edit(edits: &[TextEdit], places: &Places) -> Value {
    let convert = |edit: &TextEdit| json!({ "range": places.range(edit.at), "newText": edit.new_text });
    let of_file = |edits: &[TextEdit]| (places.uri(edits[0].at.file).0, edits.iter().map(convert).collect());
    json!({ "changes": edits.chunk_by(|a, b| a.at.file == b.at.file).map(of_file).collect::<Map<_, _>>() })
}

fn refuse_in_listing(params: &Value) -> Result<(), Error> {
    if params["textDocument"]["uri"].as_str().is_some_and(uri::is_listing) {
        return Err(refused(Refusal("a listing is made from its shader; rename there, or save it as a file".into())));
    }
    Ok(())
}

fn refused(Refusal(reason): Refusal) -> Error {
    ErrorCode::RequestFailed.with(reason)
}

/// `textDocument/completion`.
pub fn completion(shared: &Arc<Shared>, params: Value) -> Result<Attempt, Error> {
    at_position(shared, params, Snapshot::completions, |Completions { replaces, items }, places| {
        let range = places.own_range(replaces);
        let convert = |Completion { label, kind, detail, documentation }| lsp::CompletionItem {
            kind: Some(item_kind(kind)),
            detail: Some(detail),
            documentation: documentation
                .map(|text| lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: text.to_owned() }.into()),
            text_edit: Some(lsp::TextEdit { range, new_text: label.clone() }.into()),
            label,
            ..Default::default()
        };
        rpc::reply(items.into_iter().map(convert).collect::<Vec<_>>())
    })
}

fn item_kind(kind: CompletionKind) -> lsp::CompletionItemKind {
    match kind {
        CompletionKind::Keyword => lsp::CompletionItemKind::Keyword,
        CompletionKind::Function => lsp::CompletionItemKind::Function,
        CompletionKind::Type => lsp::CompletionItemKind::Struct,
        CompletionKind::Constant => lsp::CompletionItemKind::Constant,
        CompletionKind::Variable => lsp::CompletionItemKind::Variable,
        CompletionKind::Label => lsp::CompletionItemKind::Reference,
        CompletionKind::Enumerant => lsp::CompletionItemKind::EnumMember,
    }
}
