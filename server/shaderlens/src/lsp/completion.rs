//! `textDocument/completion`.

use gen_lsp_types as lsp;
use ide::{Completion, CompletionKind, Completions, Snapshot};
use serde::Serialize;

use super::convert::markdown;
use super::question::Question;
use super::rpc::{self, Error};
use super::tasks::Attempt;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Unfinished {
    is_incomplete: bool,
    items: Vec<lsp::CompletionItem>,
}

pub fn completion(question: Question) -> Result<Attempt, Error> {
    let follows_trigger = question.params["context"]["triggerCharacter"].is_string();
    let takes_snippets = question.shared.state.lock().abilities.snippets;
    let complete = if follows_trigger { Snapshot::completions_after_trigger } else { Snapshot::completions };
    question.ask_at_position(complete, move |completions, places| {
        let Completions { replaces, items, is_incomplete } = completions;
        let range = places.own_range(replaces);
        let convert = |(rank, item): (usize, Completion)| {
            let snippet = item.snippet.filter(|_| takes_snippets);
            lsp::CompletionItem {
                kind: Some(item_kind(item.kind)),
                detail: Some(item.detail),
                documentation: item.documentation.map(|text| markdown(text).into()),
                sort_text: Some(format!("{rank:05}")),
                insert_text_format: snippet.is_some().then_some(lsp::InsertTextFormat::Snippet),
                text_edit: Some(
                    lsp::TextEdit { range, new_text: snippet.unwrap_or_else(|| item.label.clone()) }.into(),
                ),
                label: item.label,
                ..Default::default()
            }
        };
        let items: Vec<_> = items.into_iter().enumerate().map(convert).collect();
        if is_incomplete { rpc::reply(Unfinished { is_incomplete, items }) } else { rpc::reply(items) }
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
