//! Diagnostics as SARIF 2.1.0, for code scanning.

use std::path::Path;

use serde_json::{Value, json};

use super::report::{Place, Record};
use crate::lsp::uri;

const ROOT: &str = "SRCROOT";

/// Files below `root` are named from there, as a repository's host expects.
pub fn log(records: &[Record], root: &Path, was_complete: bool) -> Value {
    let mut codes: Vec<_> = records.iter().map(|record| record.declared_code).collect();
    codes.sort_by_key(|code| code.name);
    codes.dedup();
    let rule =
        |code: &&ide::Code| json!({ "id": code.name, "shortDescription": { "text": code.documentation.trim() } });
    let base = format!("{}/", uri::from_path(root).trim_end_matches('/'));
    let location = |place: &Place| {
        let absolute = uri::from_path(&ide::normalise(&root.join(&place.file)));
        let artifact = absolute
            .strip_prefix(&base)
            .map_or_else(|| json!({ "uri": absolute }), |uri| json!({ "uri": uri, "uriBaseId": ROOT }));
        let region = json!({
            "startLine": place.line, "startColumn": place.column, "endLine": place.end_line, "endColumn": place.end_column,
        });
        json!({ "artifactLocation": artifact, "region": region })
    };
    let result = |record: &Record| {
        let related = record.related.iter().enumerate().map(
            |(id, it)| json!({ "id": id, "physicalLocation": location(&it.place), "message": { "text": it.message } }),
        );
        let help = record.help.iter().map(|help| format!("\nhelp: {help}"));
        let variants = super::report::variants_note(&record.variants).map(|note| format!("\nnote: {note}"));
        json!({
            "ruleId": record.code,
            "level": record.severity,
            "message": { "text": record.message.clone() + &help.chain(variants).collect::<String>() },
            "locations": [{ "physicalLocation": location(&record.place) }],
            "relatedLocations": related.collect::<Vec<_>>(),
        })
    };
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "shaderlens", "version": env!("CARGO_PKG_VERSION"), "rules": codes.iter().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{ "executionSuccessful": was_complete }],
            "originalUriBaseIds": { ROOT: { "uri": base } },
            "columnKind": "unicodeCodePoints",
            "results": records.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
