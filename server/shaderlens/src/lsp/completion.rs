//! `textDocument/completion` and `completionItem/resolve`.

use std::sync::Arc;

use gen_lsp_types as lsp;
use ide::{Completion, CompletionKind, CompletionOptions, Completions, Described, Snapshot};
use serde::Serialize;
use serde_json::{Value, json};

use super::capabilities::Abilities;
use super::convert::markdown;
use super::question::Question;
use super::rpc::{self, Error};
use super::state::Shared;
use super::tasks::Attempt;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    is_incomplete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    item_defaults: Option<lsp::CompletionItemDefaults>,
    items: Vec<Item<'a>>,
}

/// The library's is several times as large and owns its texts, which a list of hundreds would feel.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item<'a> {
    label: &'a str,
    kind: lsp::CompletionItemKind,
    #[serde(skip_serializing_if = "str::is_empty")]
    detail: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    documentation: Option<lsp::MarkupContent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sort_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    insert_text_format: Option<lsp::InsertTextFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_edit: Option<lsp::TextEdit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_edit_text: Option<&'a str>,
}

pub fn completion(question: Question) -> Result<Attempt, Error> {
    let (client, params) = (question.shared.state.lock().abilities, &question.params);
    let options = CompletionOptions {
        follows_trigger: params["context"]["triggerCharacter"].is_string(),
        described: if client.completion_resolve { Described::First } else { Described::All },
    };
    let place = json!({ "textDocument": params["textDocument"], "position": params["position"] });
    let complete = move |snapshot: Snapshot, file, offset| snapshot.completions_with(file, offset, &options);
    question.ask_at_position(complete, move |completions, places| {
        let (range, is_incomplete) = (places.own_range(completions.replaces), completions.is_incomplete);
        let ordered = completions.items.iter().zip(sort_texts(&completions, client));
        let items: Vec<_> = ordered.map(|(it, sort_text)| convert(it, sort_text, range, client)).collect();
        let item_defaults = client.completion_defaults.then(|| lsp::CompletionItemDefaults {
            edit_range: Some(range.into()),
            insert_text_format: client.snippets_by_default.then_some(lsp::InsertTextFormat::Snippet),
            data: client.completion_resolve.then(|| place.clone()),
            ..Default::default()
        });
        let is_plain = !is_incomplete && item_defaults.is_none();
        if is_plain { rpc::reply(items) } else { rpc::reply(List { is_incomplete, item_defaults, items }) }
    })
}

/// An item with none is sorted by its label, which comes after digits and before `zzz`.
fn sort_texts(completions: &Completions, client: Abilities) -> impl Iterator<Item = Option<String>> {
    let count = completions.items.len();
    let by_label = if client.completion_resolve { completions.alphabetical.clone() } else { 0..0 };
    // All have as many digits, since they are compared as text.
    let ranks = 10usize.pow(count.checked_ilog10().unwrap_or(0) + 1)..;
    (0..count).zip(ranks).map(move |(index, rank)| {
        let prefix = if by_label.is_empty() || index < by_label.start { "" } else { "zzz" };
        (!by_label.contains(&index)).then(|| [prefix, itoa::Buffer::new().format(rank)].concat())
    })
}

fn convert(item: &Completion, sort_text: Option<String>, range: lsp::Range, client: Abilities) -> Item<'_> {
    let snippet = item.snippet.as_deref().filter(|_| client.snippets);
    let new_text = snippet.unwrap_or(&item.label);
    // Older Neovim, which resolves no details, does not fall back on the label.
    let is_implied = snippet.is_none() && client.completion_resolve;
    let insert_text_format = match (snippet, client.snippets_by_default) {
        (Some(_), false) => Some(lsp::InsertTextFormat::Snippet),
        // Any other label means the same as a snippet.
        (None, true) if new_text.contains(['$', '}', '\\']) => Some(lsp::InsertTextFormat::PlainText),
        _ => None,
    };
    Item {
        label: &item.label,
        kind: item_kind(item.kind),
        detail: &item.detail,
        documentation: item.documentation.clone().map(markdown),
        sort_text,
        insert_text_format,
        text_edit: (!client.completion_defaults).then(|| lsp::TextEdit { range, new_text: new_text.to_owned() }),
        text_edit_text: (client.completion_defaults && !is_implied).then_some(new_text),
    }
}

/// The item is looked for again at the place in its `data`. One that is no longer offered there comes back as it was.
pub fn resolve(shared: &Arc<Shared>, item: Value) -> Result<Attempt, Error> {
    let label: String = rpc::params(item["label"].clone())?;
    let question = Question::new(shared, item["data"].clone())?;
    let options = CompletionOptions { follows_trigger: false, described: Described::Only(label.clone()) };
    let complete = move |snapshot: Snapshot, file, offset| snapshot.completions_with(file, offset, &options);
    question.ask_at_position(complete, move |completions, _| {
        let mut item = item.clone();
        if let Some(found) = completions.items.into_iter().find(|it| it.label == label) {
            item["detail"] = found.detail.into();
            if let Some(text) = found.documentation {
                item["documentation"] = json!(markdown(text));
            }
        }
        rpc::reply(item)
    })
}

fn item_kind(kind: CompletionKind) -> lsp::CompletionItemKind {
    match kind {
        CompletionKind::Keyword => lsp::CompletionItemKind::Keyword,
        CompletionKind::Function => lsp::CompletionItemKind::Function,
        CompletionKind::Method => lsp::CompletionItemKind::Method,
        CompletionKind::Type => lsp::CompletionItemKind::Struct,
        CompletionKind::Constant | CompletionKind::Macro => lsp::CompletionItemKind::Constant,
        CompletionKind::Variable => lsp::CompletionItemKind::Variable,
        CompletionKind::Member => lsp::CompletionItemKind::Field,
        CompletionKind::Label => lsp::CompletionItemKind::Reference,
        CompletionKind::Enumerant => lsp::CompletionItemKind::EnumMember,
        CompletionKind::Module => lsp::CompletionItemKind::Module,
        CompletionKind::File => lsp::CompletionItemKind::File,
        CompletionKind::Folder => lsp::CompletionItemKind::Folder,
    }
}
