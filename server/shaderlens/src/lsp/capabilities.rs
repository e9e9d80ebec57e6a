//! What the client can take, and what we tell it that we offer.

use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::decorate::{TOKEN_MODIFIERS, TOKEN_TYPES};

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub utf8: bool,
    pub settings: bool,
    pub snippets: bool,
    /// A list of completions may state once what all its items share.
    pub completion_defaults: bool,
    /// It asks for a completion's detail and documentation when it needs them.
    pub completion_resolve: bool,
    /// A brief list may state once that its items are snippets.
    pub snippets_by_default: bool,
    pub parameter_offsets: bool,
    pub nested_symbols: bool,
    pub refresh_diagnostics: bool,
    pub refresh_tokens: bool,
    pub refresh_hints: bool,
    pub refresh_lenses: bool,
    pub progress: bool,
    prepare_rename: bool,
}

impl Abilities {
    /// They are read loosely: a capability that we cannot parse is no reason to refuse a client.
    pub fn read(capabilities: &Value) -> Abilities {
        let has = |pointer: &str| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        let lists = |pointer: &str, names: &[&str]| {
            let listed = capabilities.pointer(pointer).and_then(Value::as_array);
            listed.is_some_and(|listed| names.iter().all(|name| listed.iter().any(|it| it == name)))
        };
        let defaults = "/textDocument/completion/completionList/itemDefaults";
        let completion_defaults = lists(defaults, &["editRange", "data"]);
        let snippets = has("/textDocument/completion/completionItem/snippetSupport");
        let resolved = "/textDocument/completion/completionItem/resolveSupport/properties";
        let completion_resolve = completion_defaults && lists(resolved, &["detail", "documentation"]);
        Abilities {
            utf8: lists("/general/positionEncodings", &["utf-8"]),
            settings: has("/workspace/configuration"),
            snippets,
            completion_defaults,
            completion_resolve,
            snippets_by_default: snippets && completion_resolve && lists(defaults, &["insertTextFormat"]),
            parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            refresh_diagnostics: has("/workspace/diagnostics/refreshSupport"),
            refresh_tokens: has("/workspace/semanticTokens/refreshSupport"),
            refresh_hints: has("/workspace/inlayHint/refreshSupport"),
            refresh_lenses: has("/workspace/codeLens/refreshSupport"),
            progress: has("/window/workDoneProgress"),
            prepare_rename: has("/textDocument/rename/prepareSupport"),
        }
    }
}

pub fn offered(client: Abilities) -> Value {
    json!({
        "positionEncoding": if client.utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true },
        "diagnosticProvider": { "interFileDependencies": true, "workspaceDiagnostics": false },
        "hoverProvider": true,
        "completionProvider": {
            "triggerCharacters": [".", ":", "@", "#", "\"", "<", ">", "/", "%", "|"],
            "resolveProvider": client.completion_resolve,
        },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","], "retriggerCharacters": [")"] },
        "definitionProvider": true,
        "declarationProvider": true,
        "typeDefinitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "callHierarchyProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentLinkProvider": {},
        "renameProvider": if client.prepare_rename { json!({ "prepareProvider": true }) } else { json!(true) },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
            "range": true,
        },
        "inlayHintProvider": true,
        "codeLensProvider": { "resolveProvider": false },
        "colorProvider": true,
        "documentFormattingProvider": true,
        "documentRangeFormattingProvider": true,
        "foldingRangeProvider": true,
        "selectionRangeProvider": true,
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}
